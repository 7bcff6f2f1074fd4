//! The command line's own behavior: statuses, formats, files and bad input.

use std::{
    fs,
    path::Path,
    process::{Command, Stdio},
};

use expect_test::expect;
use serde_json::{Value, json};
use support::command::{create_directory, get_binary_path, run_command, run_irlens, run_irlens_in};

const VALID: &str = "define i32 @f(i32 %n) {\n  ret i32 %n\n}\n";
const WRONG_TYPE: &str = "define i64 @f(i32 %n) {\n  ret i64 %n\n}\n";
const HAZARD: &str = "target datalayout = \"E\"\ntarget triple = \"x86_64-unknown-linux-gnu\"\n";

#[test]
fn exit_status_reflects_diagnostics() {
    let get_status =
        |arguments: &str, input: &str| run_irlens(arguments.split(' '), input).status.unwrap();
    assert_eq!(get_status("check -", VALID), 0);
    assert_eq!(get_status("check -", ""), 0);
    assert_eq!(get_status("check -", WRONG_TYPE), 1);
    assert_eq!(get_status("check -", HAZARD), 0);
    assert_eq!(get_status("check --deny-warnings -", HAZARD), 1);
    assert_eq!(get_status("check --deny-warnings --allow layout-triple-mismatch -", HAZARD), 0);
    assert_eq!(get_status("check --allow no-such-code -", VALID), 2);
    assert_eq!(get_status("check no-such-file.ll", ""), 2);
    assert_eq!(get_status("explain -- -:99", VALID), 2);
    assert_eq!(get_status("analyze speculation --function g -", VALID), 2);
    assert_eq!(get_status("analyze speculation --function @f -", VALID), 0);
    assert_eq!(get_status("analyze speculation -", WRONG_TYPE), 1);
    assert_eq!(get_status("transform --passes no-such-pass -", VALID), 2);
}

#[test]
fn human_output_marks_the_token_and_its_definition() {
    expect![[r#"
        error[operand-type]: `%n` has type `i32`, but is used here as `i64`
         --> -:2:11
          |
        2 |   ret i64 %n
          |           ^^
          |
         ::: -:1:19
          |
        1 | define i64 @f(i32 %n) {
          |                   -- defined here as `i32`

    "#]]
    .assert_eq(&run_irlens(["check", "-"], WRONG_TYPE).stdout);
}

#[test]
fn json_columns_count_characters_from_one() {
    let text = "define i64 @\"é😀\"(i32 %n) { ret i64 %n }";
    let record = &run_irlens(["check", "--format", "json", "-"], text).parse_records()[0];
    let location =
        ["line", "column", "end_line", "end_column"].map(|key| record[key].as_u64().unwrap());
    assert_eq!(location, [1, 36, 1, 38]);
    assert_eq!((&record["path"], &record["severity"]), (&json!("-"), &json!("error")));
}

#[test]
fn github_annotations_escape_the_files_text() {
    let directory = create_directory(&[(
        "a,b.ll",
        b"define void @f() {\n  br label %\"x%0A\n::error::y\"\n}\n",
    )]);
    let stdout = run_irlens_in(directory.path(), "check --format github .").stdout;
    assert_eq!(stdout.lines().count(), 1, "{stdout}");
    assert!(stdout.starts_with("::error file=a%2Cb.ll,line=2,endLine=3,title="), "{stdout}");
    assert!(stdout.contains("x%250A"), "{stdout}");
}

#[test]
fn sarif_has_one_result_per_diagnostic() {
    let directory =
        create_directory(&[("é 1.ll", WRONG_TYPE.as_bytes()), ("b.ll", HAZARD.as_bytes())]);
    let log: Value =
        serde_json::from_str(&run_irlens_in(directory.path(), "check --format sarif .").stdout)
            .unwrap();
    let summary = |result: &Value| {
        let location = &result["locations"][0]["physicalLocation"];
        json!([
            result["level"],
            location["artifactLocation"]["uri"],
            location["region"]["startLine"]
        ])
    };
    let results: Vec<_> =
        log["runs"][0]["results"].as_array().unwrap().iter().map(summary).collect();
    assert_eq!(results, [json!(["warning", "b.ll", 1]), json!(["error", "%C3%A9%201.ll", 2])]);
}

#[test]
fn directory_expands_to_unignored_ir_files() {
    let invalid_bytes = WRONG_TYPE.as_bytes();
    let directory = create_directory(&[
        (".gitignore", b"out/\n"),
        ("out/a.ll", invalid_bytes),
        ("src/b.ll", invalid_bytes),
        ("c.txt", invalid_bytes),
    ]);
    let records = run_irlens_in(directory.path(), "check --format json .").parse_records();
    let paths: Vec<_> =
        records.iter().map(|record| Path::new(record["path"].as_str().unwrap())).collect();
    assert_eq!(paths, [Path::new("./src/b.ll")]);
}

#[test]
fn binary_input_is_reported_and_other_files_are_checked() {
    let directory = create_directory(&[
        ("a.ll", b"BC\xC0\xDE\x35\x14"),
        ("b.ll", b"\xFF\xFE;\0"),
        ("c.ll", WRONG_TYPE.as_bytes()),
    ]);
    let output = run_irlens_in(directory.path(), "check a.ll b.ll gone.ll c.ll");
    assert_eq!(output.status, Some(2));
    for cause in
        ["a.ll is LLVM bitcode", "llvm-dis", "b.ll is saved as UTF-16", "cannot read gone.ll"]
    {
        assert!(output.stderr.contains(cause), "{output:#?}");
    }
    assert!(output.stdout.contains("c.ll:2:11"), "{output:#?}");
}

#[test]
fn byte_order_mark_is_one_error_that_fix_removes() {
    for (name, text) in [("a.ll", VALID), ("A.FIR", "func.func @f() {\n  return\n}\n")] {
        let directory = create_directory(&[(name, format!("\u{feff}{text}").as_bytes())]);
        let records = run_irlens_in(directory.path(), "check --format json .").parse_records();
        assert_eq!(records.len(), 1, "{records:?}");
        assert!(records[0]["message"].as_str().unwrap().contains("byte-order mark"));
        run_irlens_in(directory.path(), "check --fix .").expect_success();
        assert_eq!(fs::read_to_string(directory.path().join(name)).unwrap(), text);
    }
}

#[test]
fn latin_1_is_checked_but_never_rewritten() {
    let text = b"; caf\xE9\n@s   = constant [4 x i8] c\"caf\xE9\"\n";
    let directory = create_directory(&[("a.ll", text)]);
    assert_eq!(run_irlens_in(directory.path(), "check a.ll").expect_success(), "");
    for command in ["fmt a.ll", "check --fix a.ll", "transform --passes dce --in-place a.ll"] {
        let output = run_irlens_in(directory.path(), command);
        assert_eq!(output.status, Some(2));
        assert!(output.stderr.contains("a.ll:1: byte 0xE9 is not UTF-8"), "{output:#?}");
    }
    assert_eq!(fs::read(directory.path().join("a.ll")).unwrap(), text);
}

#[test]
fn diagnostic_count_is_capped() {
    let text: String = (0..1500).map(|n| format!("@g{n} = global i32 1.5\n")).collect();
    let records = run_irlens(["check", "--format", "json", "-"], text).parse_records();
    assert_eq!(records.len(), 1001);
    assert_eq!(records[1000]["code"], "too-many-problems");
    assert_eq!(records[1000]["message"], "500 more problems, from here on, are not shown");
}

#[test]
fn broken_pipe_exits_silently() {
    let text: String = (0..1000).map(|n| format!("@g{n} = global i32 1.5\n")).collect();
    let directory = create_directory(&[("a.ll", text.as_bytes())]);
    let mut command = Command::new(get_binary_path());
    command.arg("check").arg(directory.path()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(2), &b""[..]));
}

#[test]
fn no_color_disables_color() {
    let has_color = |variables: &[(&str, &str)]| {
        let mut command = Command::new(get_binary_path());
        command.args(["check", "-"]).env_remove("NO_COLOR").envs(variables.iter().copied());
        run_command(&mut command, WRONG_TYPE).stdout.contains('\x1b')
    };
    assert!(has_color(&[("CLICOLOR_FORCE", "1")]));
    assert!(!has_color(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn autofix_applies_safe_fixes_and_preserves_line_endings() {
    let old = "define i32 @f(ptr* %p) {\r\n  %v = load i32* %p\r\n  ret i32 %w\r\n}\r\n";
    let directory = create_directory(&[("a.ll", old.as_bytes())]);
    assert_eq!(run_irlens_in(directory.path(), "check --fix a.ll").status, Some(1));
    let new = "define i32 @f(ptr %p) {\r\n  %v = load i32, i32* %p\r\n  ret i32 %w\r\n}\r\n";
    assert_eq!(fs::read_to_string(directory.path().join("a.ll")).unwrap(), new);
}

const DEAD_CODE: &str = "define void @f(i32 %n) {\n  %unused = add i32 %n, 1\n  ret void\n}\n";

#[test]
fn transform_prints_a_diff() {
    expect![[r#"
        --- -
        +++ -
        @@ -1,4 +1,3 @@
         define void @f(i32 %n) {
        -  %unused = add i32 %n, 1
           ret void
         }
    "#]]
    .assert_eq(
        &run_irlens(["transform", "--passes", "dce", "--diff", "-"], DEAD_CODE).expect_success(),
    );
}

#[test]
fn diff_names_its_file_and_counts_lines_as_patch_does() {
    let directory =
        create_directory(&[("a b.ll", format!("; one\r; two\n{DEAD_CODE}").as_bytes())]);
    let mut command = Command::new(get_binary_path());
    command
        .args(["transform", "--passes", "dce", "--diff", "./a b.ll"])
        .current_dir(directory.path());
    let diff = run_command(&mut command, "").expect_success();
    let start = "--- a b.ll\t\n+++ a b.ll\t\n@@ -1,5 +1,4 @@\n ; one\r; two\n define";
    assert!(diff.starts_with(start), "{diff:?}");
}

#[cfg(unix)]
#[test]
fn writing_in_place_keeps_permissions_and_links() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let directory = create_directory(&[("a.ll", DEAD_CODE.as_bytes())]);
    let (file, link) = (directory.path().join("a.ll"), directory.path().join("link.ll"));
    fs::set_permissions(&file, fs::Permissions::from_mode(0o754)).unwrap();
    symlink(&file, &link).unwrap();
    run_irlens_in(directory.path(), "transform --passes dce --in-place link.ll").expect_success();
    assert_eq!(fs::read_to_string(&file).unwrap(), "define void @f(i32 %n) {\n  ret void\n}\n");
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o754);
    assert!(link.is_symlink());
}

#[test]
fn fmt_checks_and_writes_but_skips_invalid_files() {
    let (unformatted, broken) =
        (VALID.replace("  ret", "ret "), VALID.replace("  ret i32", "ret ,"));
    let directory =
        create_directory(&[("a.ll", unformatted.as_bytes()), ("b.ll", broken.as_bytes())]);
    let checked = run_irlens_in(directory.path(), "fmt --check a.ll");
    assert_eq!((checked.status, checked.stdout.starts_with("a.ll:")), (Some(1), true));
    assert_eq!(run_irlens_in(directory.path(), "fmt .").status, Some(1));
    let read = |name| fs::read_to_string(directory.path().join(name)).unwrap();
    assert_eq!((read("a.ll"), read("b.ll")), (VALID.to_owned(), broken));
    assert_eq!(run_irlens(["fmt", "-"], unformatted).expect_success(), VALID);
}

#[test]
fn triple_flag_applies_only_where_the_file_has_none() {
    let warns = |text: &str| {
        !run_irlens(["check", "--triple", "x86_64-pc-linux-gnu", "-"], text)
            .expect_success()
            .is_empty()
    };
    assert!(warns("target datalayout = \"E\"\n"));
    assert!(!warns("target datalayout = \"E\"\ntarget triple = \"powerpc64-linux\"\n"));
}

#[test]
fn prints_version_and_shell_completions() {
    assert_eq!(
        run_irlens(["--version"], "").expect_success(),
        format!("irlens {}\n", env!("CARGO_PKG_VERSION"))
    );
    assert!(run_irlens(["completions", "bash"], "").expect_success().contains("--deny-warnings"));
}
