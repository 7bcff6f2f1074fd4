//! The hover's "can be hoisted" against the `licm` pass of LLVM 22 and 23.

use std::collections::HashMap;

use serde_json::json;
use support::{
    command::run_command,
    get_case_count, get_repository_path,
    llvm::{find_clang, find_mini_opt, find_tool, generate_csmith_ir},
    lsp::Client,
};

const URI: &str = "file:///loops.ll";
const VERSIONS: [u8; 2] = [22, 23];
const UNOPTIMIZED_FLAGS: [&str; 3] = ["-O2", "-Xclang", "-disable-llvm-passes"];

/// What LICM meets early in LLVM's pipeline, and later, once loops are rotated.
const PREPARATION_PIPELINES: [&str; 2] = [
    "sroa,loop-simplify,lcssa,instnamer",
    "sroa,early-cse,simplifycfg,loop(loop-rotate),simplifycfg,loop-simplify,lcssa,instnamer",
];

#[derive(Debug, Default)]
struct LicmComparison {
    version: u8,
    loads: usize,
    hoisted: usize,
    agreed: usize,
    explained: usize,
    unexplained: Vec<String>,
}

/// The line and block of each load, by its function and name.
fn locate_loads(text: &str) -> HashMap<(usize, &str), (usize, &str)> {
    let (mut locations, mut function, mut block) = (HashMap::new(), 0, "");
    for (number, line) in text.lines().enumerate() {
        if line.starts_with("define ") {
            function += 1;
        } else if let Some((name, _)) = line.split_once(" = load ") {
            locations.insert((function, name), (number, block));
        } else if let Some((label, _)) = line.split_once(':').filter(|_| !line.starts_with(' ')) {
            block = label;
        }
    }
    locations
}

impl LicmComparison {
    fn add_module(&mut self, name: &str, unoptimized: &str, preparation: &str) {
        let version = self.version;
        let opt = |passes: &str, text: &str| {
            let options = ["-S", "-disable-licm-promotion", &format!("-passes={passes}"), "-"];
            let mut command = if version == 22 { find_tool("opt") } else { find_mini_opt(version) };
            run_command(command.args(options), text).expect_success()
        };
        let before = opt(preparation, unoptimized);
        let after = opt("licm", &before);
        let (mut client, moved) = (Client::start_server(), locate_loads(&after));
        client.open_document(URI, &before);
        for (load, (line, block)) in locate_loads(&before) {
            // A load that is gone was dead, or was sunk out of the loop.
            let Some(&(_, new_block)) = moved.get(&load) else { continue };
            let hover =
                client.request_at("textDocument/hover", URI, json!({"line": line, "character": 3}));
            let hover = hover["contents"]["value"].as_str().unwrap();
            let Some(start) =
                hover.find("**This load can be hoisted").or(hover.find("**Why is this not"))
            else {
                assert_eq!(block, new_block, "{name}: {load:?} is in a loop");
                continue;
            };
            let verdict = hover[start..].split("\n---").next().unwrap();
            let is_hoisted = block != new_block;
            self.loads += 1;
            self.hoisted += usize::from(is_hoisted);
            if is_hoisted == verdict.starts_with("**This load can") {
                self.agreed += 1;
            } else if verdict.contains(&format!("**LLVM {version}")) {
                println!("{name}, line {}: {verdict}", line + 1);
                self.explained += 1;
            } else {
                self.unexplained
                    .push(format!("{name}, {preparation}, line {}: {verdict}", line + 1));
            }
        }
    }

    fn assert_agreement(&self) {
        let LicmComparison { version, loads, hoisted, agreed, explained, unexplained } = self;
        println!(
            "LLVM {version}: {loads} loads in loops, {hoisted} hoisted; {agreed} agree, {explained} are explained"
        );
        assert!(*hoisted > 0 && unexplained.is_empty(), "{}", unexplained.join("\n\n"));
    }
}

#[test]
fn c_and_opencl_hoisting_matches_llvm_or_is_explained() {
    VERSIONS.into_iter().for_each(compare_source_loops);
}

fn compare_source_loops(version: u8) {
    let mut comparison = LicmComparison { version, ..LicmComparison::default() };
    // `mini-opt` has no target machine, and so lacks the alias analysis of the GPU targets.
    let host = "x86_64-linux-gnu";
    let kernel_targets: &[&str] =
        if version == 22 { &["amdgcn-amd-amdhsa", "nvptx64-nvidia-cuda"] } else { &[host] };
    let kernels = kernel_targets.iter().map(|&target| ("kernels.cl", target));
    for (file, target) in kernels.chain([("loops.c", host)]) {
        let mut clang = find_clang(version);
        clang.args(UNOPTIMIZED_FLAGS).args([
            "-target",
            target,
            "-nogpulib",
            "-w",
            "-S",
            "-emit-llvm",
            "-o",
            "-",
        ]);
        let text = run_command(clang.arg(get_repository_path("tests/oracle/licm").join(file)), "")
            .expect_success();
        PREPARATION_PIPELINES
            .iter()
            .for_each(|preparation| comparison.add_module(target, &text, preparation));
    }
    comparison.assert_agreement();
}

#[test]
fn csmith_hoisting_matches_llvm_or_is_explained() {
    VERSIONS.into_iter().for_each(compare_csmith_loops);
}

fn compare_csmith_loops(version: u8) {
    let mut comparison = LicmComparison { version, ..LicmComparison::default() };
    for seed in 1..=get_case_count("IRLENS_LICM_PROGRAMS", 2) {
        // The producer string selects the release that the hover predicts.
        let text = generate_csmith_ir(seed, &[], &UNOPTIMIZED_FLAGS)
            .replace("clang version 22", &format!("clang version {version}"));
        comparison.add_module(&format!("seed {seed}"), &text, PREPARATION_PIPELINES[seed % 2]);
    }
    comparison.assert_agreement();
}
