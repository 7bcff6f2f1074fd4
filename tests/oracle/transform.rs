//! The passes against LLVM 22 and 23: their results assemble, and programs still print the same.
//!
//! `IRLENS_TRANSFORM_FILES` and `IRLENS_CSMITH_PROGRAMS` say how many corpus files and programs to try.

use std::{
    fs,
    panic::{self, AssertUnwindSafe},
    process::Command,
};

use irlens_db::{Document, Language};
use support::{
    command::{ProcessOutput, run_command},
    document::open_with_version,
    get_case_count, get_repository_path, list_files,
    llvm::{assemble_module, find_mini_opt, find_tool, generate_csmith_ir, sample_valid_files},
};

/// Every pass, in an order in which each finds work.
const FULL_PIPELINE: &str = "name-values,sroa,forward-loads,speculate,licm,pointer-copies,recover-geps,psub,\
                   ptrtoaddr,dce,strip-debug,renumber,export";

fn list_passes() -> impl Iterator<Item = &'static str> {
    irlens_transform::list_passes()
        .iter()
        .filter(|pass| pass.language == Language::Llvm)
        .map(|pass| pass.name)
}

/// What the parser and verifier of LLVM `version` say of `text`.
fn verify_with_llvm(text: &str, version: u8) -> ProcessOutput {
    if version == 22 {
        assemble_module(text)
    } else {
        run_command(find_mini_opt(version).arg("-"), text)
    }
}

fn run_passes(passes: &str, document: &Document) -> Result<String, String> {
    let options = irlens_transform::TransformOptions {
        assume_same_object: true,
        ..irlens_transform::TransformOptions::default()
    };
    let passes: Vec<&str> = passes.split(',').collect();
    let work =
        AssertUnwindSafe(|| irlens_transform::transform_document(document, &passes, &options));
    let outcome = panic::catch_unwind(work).map_err(|_| "it panics")?;
    Ok(outcome.map_err(|error| error.to_string())?.text)
}

/// Whether the pass changes a valid file, or what is wrong with its result.
fn try_pass(pass: &str, text: &str, document: &Document, version: u8) -> Result<bool, String> {
    let once = run_passes(pass, document)?;
    if once == text {
        return Ok(false);
    }
    let again = open_with_version(&once, version);
    if run_passes(pass, &again)? != once {
        return Err("a second run changes it".into());
    }
    let verdict = verify_with_llvm(&run_passes("export", &again)?, version);
    // LLVM only warns of broken debug information.
    let warns = |verdict: &ProcessOutput| verdict.stderr.contains("invalid debug");
    if verdict.is_success() && (!warns(&verdict) || warns(&verify_with_llvm(text, version))) {
        return Ok(true);
    }
    Err(format!("LLVM {version}: {}", verdict.stderr.lines().take(2).collect::<String>()))
}

#[test]
fn every_pass_gives_a_valid_fixed_point_for_llvm_22() {
    check_passes_on_corpus("ll", 22);
}

#[test]
fn every_pass_gives_a_valid_fixed_point_for_llvm_23() {
    check_passes_on_corpus("ll23", 23);
}

fn check_passes_on_corpus(corpus: &str, version: u8) {
    let paths = sample_valid_files(corpus, get_case_count("IRLENS_TRANSFORM_FILES", 40));
    let (mut files, mut changed, mut failures) = (0, 0, 0);
    // `irlens transform` refuses a file that is not UTF-8.
    for (path, text) in paths.iter().filter_map(|path| Some((path, fs::read_to_string(path).ok()?)))
    {
        let document = open_with_version(&text, version);
        files += 1;
        for pass in list_passes() {
            match try_pass(pass, &text, &document, version) {
                Ok(is_changed) => changed += usize::from(is_changed),
                Err(failure) => {
                    println!("file {files}, {}: {pass}: {failure}", path.display());
                    failures += 1;
                }
            }
        }
    }
    println!("{files} files, {changed} changed results, {failures} faults");
    assert!(failures == 0 && changed > 0);
}

#[test]
fn llvm_accepts_every_expected_result() {
    let files = list_files(&get_repository_path("tests/transform"), &["ll"]);
    for path in files.iter().filter(|path| path.to_string_lossy().ends_with(".after.ll")) {
        let text = fs::read_to_string(path).unwrap();
        let pinned = text.lines().find_map(|line| line.strip_prefix("; llvm-version: "));
        for version in pinned.map_or(vec![22, 23], |version| vec![version.parse().unwrap()]) {
            let exported = run_passes("export", &open_with_version(&text, version)).unwrap();
            let verdict = verify_with_llvm(&exported, version);
            assert!(
                verdict.is_success() && verdict.stderr.is_empty(),
                "LLVM {version}, {}: {}",
                path.display(),
                verdict.stderr
            );
        }
    }
}

/// Unoptimized IR of a small random program. Odd seeds have lifetime markers and alias tags, and every
/// eighth has debug information.
fn generate_program(seed: usize) -> String {
    let sizes = [
        "--max-funcs",
        "3",
        "--max-block-depth",
        "3",
        "--max-array-dim",
        "2",
        "--max-array-len-per-dim",
        "4",
    ];
    let level = match seed % 2 {
        0 => ["-O0", "-Xclang", "-disable-O0-optnone"],
        _ => ["-O2", "-Xclang", "-disable-llvm-passes"],
    };
    let debug: &[&str] = if seed.is_multiple_of(8) { &["-g"] } else { &[] };
    generate_csmith_ir(seed, &sizes, &[&level, debug].concat())
}

/// What the program prints, unless it runs for longer than `seconds`.
fn run_program(program: &str, seconds: u32) -> Option<String> {
    let lli = find_tool("lli");
    let mut command = Command::new("prlimit");
    command.arg(format!("--cpu={seconds}")).arg(lli.get_program()).args(["-O0", "-jit-kind=mcjit"]);
    let finished = run_command(&mut command, program);
    finished.is_success().then_some(finished.stdout)
}

fn count_loads(text: &str) -> usize {
    text.matches(" = load ").count()
}

#[test]
fn passes_preserve_csmith_checksums_and_remove_loads() {
    let programs = (1..).map(|seed| (seed, generate_program(seed)));
    let terminating =
        programs.filter_map(|(seed, program)| Some((seed, run_program(&program, 1)?, program)));
    let (mut irlens_removed, mut llvm_removed, mut runs) = (0, 0, 0);
    for (seed, expected, program) in terminating.take(get_case_count("IRLENS_CSMITH_PROGRAMS", 4)) {
        assert!(expected.starts_with("checksum = "), "seed {seed}: {expected}");
        let document = open_with_version(&program, 22);
        for pass in list_passes().chain([FULL_PIPELINE]) {
            let result = run_passes(&format!("{pass},export"), &document);
            let result = result.unwrap_or_else(|failure| panic!("seed {seed}, {pass}: {failure}"));
            if result != program {
                assert_eq!(
                    run_program(&result, 10).as_ref(),
                    Some(&expected),
                    "seed {seed}, {pass}"
                );
                runs += 1;
            }
            if pass == FULL_PIPELINE {
                irlens_removed += count_loads(&program) - count_loads(&result);
            }
        }
        let optimized =
            run_command(find_tool("opt").args(["-S", "-passes=sroa,early-cse,dce"]), &program)
                .expect_success();
        llvm_removed += count_loads(&program) - count_loads(&optimized);
    }
    println!(
        "{runs} changed programs ran; the pipeline removed {irlens_removed} loads, and opt {llvm_removed}"
    );
    assert!(irlens_removed * 10 >= llvm_removed * 9);
}
