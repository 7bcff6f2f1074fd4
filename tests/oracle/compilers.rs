//! Fresh output of clang and rustc, read with no flag. Correct programs have no error and no
//! warning, and the programs under `compilers/hazards` have exactly their warnings.

use std::process::Command;

use support::{
    command::{run_command, run_irlens},
    get_repository_path,
    llvm::find_clang,
    lsp::{Client, offset_to_position},
};

const URI: &str = "file:///output.ll";
const CLANG_VERSIONS: [u8; 5] = [14, 16, 19, 22, 23];
const LEVELS: [&str; 2] = ["-O0", "-O2 -g"];

const OPENCL: &str = "-cl-std=CL2.0 -nogpulib -target";
const HIP: &str = "-x hip -fgpu-rdc --cuda-device-only --offload-arch=gfx90a -nogpulib -nogpuinc";

fn compile_with_clang(version: u8, source: &str, options: &str) -> String {
    let mut clang = find_clang(version);
    clang.args(options.split_whitespace()).args(["-w", "-S", "-emit-llvm", "-o", "-"]);
    run_command(clang.arg(get_repository_path("tests/oracle/compilers").join(source)), "")
        .expect_success()
}

fn compile_with_rustc(source: &str, options: &str) -> String {
    let mut rustc = Command::new("rustc");
    rustc.args(options.split_whitespace());
    rustc.args(["--edition=2024", "--crate-type=lib", "--emit=llvm-ir", "-o", "-"]);
    run_command(rustc.arg(get_repository_path("tests/oracle/compilers").join(source)), "")
        .expect_success()
}

/// Each error and warning, as `code: message`.
fn list_problems(text: &str) -> Vec<String> {
    let records = run_irlens(["check", "--format", "json", "-"], text).parse_records();
    let serious =
        records.iter().filter(|it| it["severity"] == "error" || it["severity"] == "warning");
    serious.map(|it| format!("{}: {}", it["code"].as_str().unwrap(), it["message"])).collect()
}

#[track_caller]
fn assert_problem_codes(text: &str, expected: &[&str], label: &str) {
    let problems = list_problems(text);
    let codes: Vec<_> = problems.iter().map(|it| it.split(':').next().unwrap()).collect();
    assert_eq!(codes, expected, "{label}: {problems:#?}");
}

/// Checks that `text` has no problem, and that the hover gives a verdict on a load in it.
#[track_caller]
fn assert_clean_output(text: &str, label: &str) {
    assert_problem_codes(text, &[], label);
    let mut client = Client::start_server();
    client.open_document(URI, text);
    let load = offset_to_position(text, text.find("= load ").expect(label) + 2);
    let hover = client.request_at("textDocument/hover", URI, load);
    let markdown = hover["contents"]["value"].as_str().expect(label);
    assert!(markdown.contains("speculatable"), "{label}: {markdown}");
}

fn assert_clean_clang_output(source: &str, options: &str) {
    for version in CLANG_VERSIONS {
        for level in LEVELS {
            let text = compile_with_clang(version, source, &format!("{options} {level}"));
            assert_clean_output(&text, &format!("clang {version} {level} {source}"));
        }
    }
}

#[test]
fn c_output_is_clean() {
    assert_clean_clang_output("records.c", "");
}

#[test]
fn cpp_output_is_clean() {
    assert_clean_clang_output("containers.cpp", "-x c++ -std=c++17");
}

#[test]
fn opencl_output_is_clean() {
    for target in ["amdgcn-amd-amdhsa -mcpu=gfx90a", "nvptx64-nvidia-cuda"] {
        assert_clean_clang_output("kernels.cl", &format!("{OPENCL} {target}"));
    }
}

#[test]
fn hip_output_is_clean() {
    assert_clean_clang_output("kernels.hip", HIP);
}

#[test]
fn rust_output_is_clean() {
    for level in ["-Copt-level=0", "-Copt-level=2 -g"] {
        assert_clean_output(&compile_with_rustc("collections.rs", level), level);
    }
}

#[test]
fn unnamed_addr_hides_no_overrun() {
    for version in CLANG_VERSIONS {
        let text = compile_with_clang(version, "hazards/unnamed-addr.cpp", "-x c++ -O0");
        assert_problem_codes(&text, &["foreign-access"; 3], &format!("clang {version}"));
    }
    let text = compile_with_rustc("hazards/unnamed-addr.rs", "");
    assert_problem_codes(&text, &["foreign-access"], "rustc");
}

#[test]
fn guarded_cast_load_is_found_before_and_after_optimization() {
    for version in CLANG_VERSIONS {
        for level in LEVELS {
            let text = compile_with_clang(
                version,
                "hazards/already-speculated.hip",
                &format!("{HIP} {level}"),
            );
            assert_problem_codes(
                &text,
                &["speculated-cast-load"],
                &format!("clang {version} {level}"),
            );
        }
    }
}

#[test]
fn group_quick_fix_removes_the_warning() {
    for version in CLANG_VERSIONS {
        for level in LEVELS {
            let label = format!("clang {version} {level}");
            let text =
                compile_with_clang(version, "hazards/global-cast.hip", &format!("{HIP} {level}"));
            let mut client = Client::start_server();
            let diagnostics = client.open_document(URI, &text);
            let warning = diagnostics.iter().find(|it| it["code"] == "speculated-cast-load");
            let start = warning.expect(&label)["range"]["start"].clone();
            let action = client.find_code_action(URI, start, "Add `as:0:1`");
            assert_problem_codes(&client.apply_action(URI, &text, &action), &[], &label);
        }
    }
}
