//! `irlens run`. Each file in `tests/run` has its cases as comments:
//!
//! - `; run: ARGUMENT | ARGUMENT...` starts a case;
//! - `; status: N` is its exit status, which is 0 by default;
//! - `; stdout: TEXT` is a line of its exact output;
//! - `; stderr: TEXT` must occur in its messages, and without one there must be none.

use std::fs;

use support::{command::run_irlens, get_repository_path, list_files};

#[test]
fn files_run_as_their_comments_state() {
    let paths = list_files(&get_repository_path("tests/run"), &["ll"]);
    assert!(!paths.is_empty());
    for path in paths {
        let text = fs::read_to_string(&path).unwrap();
        assert!(text.contains("; run:"), "{} has no case", path.display());
        for case in text.split("; run:").skip(1) {
            let header = case.lines().next().unwrap();
            let get_values = |key| case.lines().filter_map(move |line| line.strip_prefix(key));
            let arguments =
                header.split('|').map(str::trim).filter(|argument| !argument.is_empty());
            let output =
                run_irlens(["run", path.to_str().unwrap()].into_iter().chain(arguments), "input\n");
            let context = format!("{}:{header}\n{}", path.display(), output.stderr);
            let status =
                get_values("; status: ").next().map_or(0, |status| status.parse().unwrap());
            assert_eq!(output.status, Some(status), "{context}");
            assert_eq!(
                output.stdout.lines().collect::<Vec<_>>(),
                get_values("; stdout: ").collect::<Vec<_>>(),
                "{context}"
            );
            assert_eq!(
                output.stderr.is_empty(),
                get_values("; stderr: ").next().is_none(),
                "{context}"
            );
            for expected in get_values("; stderr: ") {
                assert!(output.stderr.contains(expected), "missing {expected:?} in {context}");
            }
        }
    }
}

#[test]
fn module_with_errors_is_refused() {
    let output = run_irlens(["run", "-"], "define i32 @main() {\n  ret i32 %missing\n}\n");
    assert_eq!(output.status, Some(125));
    assert!(output.stderr.contains("has 1 error"), "{}", output.stderr);
}

#[test]
fn module_with_a_suppressed_error_is_refused() {
    let text =
        "; RUN: not llvm-as %s\ndefine i32 @main() {\n  %r = zext i64 1 to i32\n  ret i32 %r\n}\n";
    let output = run_irlens(["run", "-"], text);
    assert_eq!(output.status, Some(125));
    assert!(output.stderr.contains("has 1 error"), "{}", output.stderr);
}

#[test]
fn program_output_is_not_escaped() {
    let text = "declare i32 @putchar(i32)\ndefine i32 @main() {\n  call i32 @putchar(i32 27)\n  ret i32 0\n}\n";
    assert_eq!(run_irlens(["run", "-"], text).expect_success(), "\x1b");
}
