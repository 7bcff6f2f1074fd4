//! Summaries, SARIF, diff headers and the escaping of control characters.

use serde_json::{Value, json};
use support::{
    command::{create_directory, run_irlens, run_irlens_in},
    generate_text,
};

const INVALID: &[u8] = b"@g = global i32 1.5\n";
const WARNING: &str = "target datalayout = \"E\"\ntarget triple = \"x86_64-unknown-linux-gnu\"\n";

#[test]
fn finding_no_file_is_a_failure() {
    let directory = create_directory(&[(".gitignore", b"*.ll"), ("a.ll", b""), ("empty/a.c", b"")]);
    for command in ["check", "fmt --check"] {
        let output = run_irlens_in(directory.path(), &format!("{command} empty"));
        assert_eq!(output.status, Some(2));
        assert_eq!(output.stderr, "irlens: error: no LLVM IR or FIR file was found\n");

        let output = run_irlens_in(directory.path(), &format!("{command} ."));
        assert_eq!(output.status, Some(2));
        assert!(output.stderr.contains("skipped 1 file (see --no-ignore)"), "{output:#?}");
        run_irlens_in(directory.path(), &format!("{command} --no-ignore .")).expect_success();
    }
}

#[test]
fn summary_counts_checked_and_skipped_files() {
    let directory = create_directory(&[
        (".gitignore", b"out/"),
        ("a.ll", b""),
        ("out/b.ll", INVALID),
        (".hidden/c.ll", INVALID),
    ]);
    let get_summary = |arguments| run_irlens_in(directory.path(), arguments).stderr;
    assert_eq!(
        get_summary("check ."),
        "irlens: checked 1 file: 0 errors, 0 warnings; ignore rules skipped 2 files (see --no-ignore)\n"
    );
    assert_eq!(
        get_summary("check --no-ignore ."),
        "irlens: checked 3 files: 2 errors, 0 warnings\n"
    );
    assert!(get_summary("check a.ll missing.ll").ends_with("; could not check 1 path\n"));
}

#[test]
fn truncated_output_reports_truncation_and_counts_every_error() {
    let text = generate_text(1500, |index| format!("@g{index} = global i32 1.5\n"));
    let output = run_irlens(["check", "-"], &text);
    assert!(output.stderr.contains("1500 errors"), "{}", output.stderr);
    assert_eq!(output.stdout.matches("for only the first 100 problems").count(), 1);
    assert!(run_irlens(["analyze", "layout", "-"], &text).stderr.contains("1500 errors"));

    let long_line = format!("@g = global i32 1.5 ; {}", "x".repeat(5000));
    assert!(run_irlens(["check", "-"], long_line).stdout.contains("the line is not shown"));
}

#[test]
fn min_severity_filters_output_but_not_the_status() {
    let run_check = |flags: &str| {
        let output = run_irlens(format!("check --format json {flags} -").split(' '), WARNING);
        (output.parse_records().len(), output.status)
    };
    assert_eq!(run_check("--min-severity warning"), (1, Some(0)));
    assert_eq!(run_check("--min-severity error"), (0, Some(0)));
    assert_eq!(run_check("--min-severity error --deny-warnings"), (0, Some(1)));
}

fn get_sarif_run(text: &str, paths: &str) -> Value {
    let directory = create_directory(&[("a.ll", text.as_bytes())]);
    let output = run_irlens_in(directory.path(), &format!("check --format sarif {paths}"));
    serde_json::from_str::<Value>(&output.stdout).unwrap()["runs"][0].take()
}

#[test]
fn sarif_escapes_braces_and_has_rule_help() {
    let run = get_sarif_run("define i8 @f({ i8 } %s) {\n  ret i8 %s\n}\n", "a.ll");
    let message = run["results"][0]["message"]["text"].as_str().unwrap();
    assert!(message.contains("`{{ i8 }}`"), "{message}");
    for rule in run["tool"]["driver"]["rules"].as_array().unwrap() {
        assert!(rule["help"]["markdown"].as_str().unwrap().contains(rule["id"].as_str().unwrap()));
    }
    assert_eq!(run["invocations"][0]["executionSuccessful"], true);
}

#[test]
fn sarif_records_unreadable_files() {
    let invocation = &get_sarif_run("", "a.ll missing.ll")["invocations"][0];
    assert_eq!(invocation["executionSuccessful"], false);
    assert_eq!(
        invocation["toolExecutionNotifications"][0]["locations"],
        json!([{"physicalLocation": {"artifactLocation": {"uri": "missing.ll"}}}])
    );
}

#[test]
fn sarif_fingerprints_are_distinct_and_survive_moves() {
    let list_fingerprints = |text: &str| -> Vec<Value> {
        let results = get_sarif_run(text, "a.ll")["results"].take();
        results
            .as_array()
            .unwrap()
            .iter()
            .map(|result| result["partialFingerprints"].clone())
            .collect()
    };
    let text = generate_text(2, |index| format!("define i8 @f{index}() {{\n  ret i8 %x\n}}\n"));
    let fingerprints = list_fingerprints(&text);
    assert_ne!(fingerprints[0], fingerprints[1]);
    let moved = format!("; comment\n{}", text.replace("  ", "\t").replace('\n', "\r\n"));
    assert_eq!(list_fingerprints(&moved), fingerprints);
}

#[test]
fn diff_header_is_relative_for_any_path() {
    let text = b"define void @f() {\n  %unused = add i32 1, 1\n  ret void\n}\n";
    let directory = create_directory(&[("src/a.ll", text), ("build/b.ll", b"")]);
    let root = directory.path().canonicalize().unwrap();
    let absolute = root.join("src/a.ll");
    for (working_directory, path, expected_name, is_outside) in [
        ("", absolute.to_str().unwrap(), "src/a.ll", false),
        ("src", "../src/a.ll", "a.ll", false),
        ("build", "../src/a.ll", "src/a.ll", true),
    ] {
        let arguments = format!("transform --passes dce --diff {path}");
        let output = run_irlens_in(&root.join(working_directory), &arguments);
        let header = format!("--- {expected_name}\n+++ {expected_name}\n");
        assert!(output.stdout.starts_with(&header), "{output:#?}");
        let note = format!("apply this diff in {}\n", root.display());
        assert_eq!(output.stderr.ends_with(&note), is_outside, "{output:#?}");
    }
}

#[test]
fn binary_formats_are_named() {
    for (bytes, expected) in [
        (&b"\x1F\x8B\x08\0"[..], "compressed with gzip"),
        (b"\xFD7zXZ\0\0", "compressed with xz"),
        (b"\x28\xB5\x2F\xFD\x04", "compressed with zstd"),
        (b"BZh91AY&SY", "compressed with bzip2"),
        (b"\x7FELF\x02\x01", "an ELF object file"),
        (b"\xCF\xFA\xED\xFE\x07", "a Mach-O object file"),
        (b"\x64\x86\x05\0", "a COFF object file"),
        (b"\0asm\x01\0\0\0", "a WebAssembly object file"),
        (b"!<arch>\n/", "a static library"),
    ] {
        let output = run_irlens(["check", "-"], bytes);
        assert_eq!(output.status, Some(2));
        assert!(output.stderr.contains(expected), "{output:#?}");
    }
}

#[test]
fn control_characters_are_escaped_in_every_report() {
    let escaped = include_str!("cli_fixtures/control-characters.ll");
    let raw =
        escaped.replace("\\1B", "\x1b\x07\x7f\u{9b}\r").replace("ptr %p)", "ptr %p) ; \x1b[2J\n");
    let invalid =
        format!("{raw}define void @\"\x1b\u{9b}\"() {{\n  br label %\"\x1b\n::error::x\"\n}}\n");
    let target = "target triple = \"\\0A::error::x\"\ntarget datalayout = \"e-\\0A::error::x\"\n";
    let mut quoting_count = 0;
    for text in [escaped, &raw, &invalid, target] {
        let explain = (2..=text.lines().count()).map(|line| format!("explain -- -:{line}"));
        let commands = [
            "check -",
            "check --format json -",
            "check --format sarif -",
            "analyze layout -",
            "analyze alias -",
            "analyze alias --format json -",
            "analyze speculation -",
            "analyze provenance -",
            "graph tbaa -",
            "graph cfg -",
            "fmt --check -",
            "transform --passes dce --diff -",
        ];
        for command in commands.map(String::from).into_iter().chain(explain) {
            let output = run_irlens(command.split(' '), text);
            let output = output.stdout + &output.stderr;
            assert!(
                !output.contains(|c: char| c.is_control() && c != '\n'),
                "{command}: {output:?}"
            );
            let has_command = output.lines().any(|line| line.trim_start().starts_with("::error::"));
            assert!(!has_command, "{command}: {output}");
            quoting_count += usize::from(output.contains("int\\1B[31m\\0A::error::text"));
        }
    }
    assert!(quoting_count > 0);
}

#[test]
fn escaping_keeps_json_values_and_redirected_file_contents() {
    let text = "; \x1b\u{9b}\r\ndefine void @f() {\r\n  ret void\r\n}\r\n";
    assert_eq!(run_irlens(["transform", "--passes", "dce", "-"], text).expect_success(), text);

    let directory = create_directory(&[("a\u{9b}.ll", INVALID)]);
    let output = run_irlens_in(directory.path(), "check --format json a\u{9b}.ll");
    assert!(!output.stdout.contains('\u{9b}'));
    assert_eq!(output.parse_records()[0]["path"], "a\u{9b}.ll");
}
