//! The range of LLVM releases that a module is checked against.

use irlens_base::{TextRange, TextSize};
use irlens_db::Language;
use support::{command::run_irlens, document::open_chunked};

const INEXACT: &str = "@a = global float 0.1\n@b = global float 0.2\n";
const INRANGE: &str = "@g = global [2 x ptr] zeroinitializer\n\
    @p = global ptr getelementptr ([2 x ptr], ptr @g, i32 0, inrange i32 1)\n";

fn add_producer(text: &str, producer: &str) -> String {
    format!("{text}!llvm.ident = !{{!0}}\n!0 = !{{!\"{producer}\"}}\n")
}

/// `SEVERITY CODE: MESSAGE` for each diagnostic.
fn run_check(flags: &[&str], text: &str) -> Vec<String> {
    let arguments = ["check", "--format", "json", "-"].iter().chain(flags);
    let records = run_irlens(arguments, text).parse_records();
    let describe = |record: &serde_json::Value| {
        let [severity, code, message] =
            ["severity", "code", "message"].map(|key| record[key].as_str().unwrap());
        format!("{severity} {code}: {message}")
    };
    records.iter().map(describe).collect()
}

#[test]
fn release_dependent_syntax_reports_one_info_per_kind() {
    assert_eq!(
        run_check(&[], INEXACT),
        ["info newer-syntax: `float` cannot represent `0.1` exactly; the nearest is \
          `0x3FB99999A0000000` (rejected by LLVM 22, accepted by LLVM 23)"]
    );
    assert_eq!(
        run_check(&[], "@a = global double 1.0e400"),
        ["info removed-syntax: `1.0e400` overflows `double` (rejected by LLVM 23, accepted by \
          LLVM 22)"]
    );
}

#[test]
fn text_that_the_producer_accepts_has_no_diagnostic() {
    assert_eq!(run_check(&[], &add_producer(INEXACT, "rustc version 1.100.1")), [""; 0]);
    assert_eq!(run_check(&[], &add_producer(INRANGE, "clang version 18.1.8")), [""; 0]);
}

#[test]
fn selected_release_overrides_the_producer_and_reports_every_error() {
    let errors =
        run_check(&["--llvm-version", "22"], &add_producer(INEXACT, "clang version 23.1.0"));
    assert_eq!(errors.len(), 2);
    for error in errors {
        assert!(error.starts_with("error invalid-constant"), "{error}");
        assert!(error.ends_with("(accepted by LLVM 23: use `--llvm-version 23`)"), "{error}");
    }
}

#[test]
fn error_names_the_closest_release_that_accepts_the_text() {
    let [error] = &run_check(&[], INRANGE)[..] else { panic!("expected one diagnostic") };
    assert!(error.starts_with("error unsupported-syntax: LLVM 19 removed `inrange`"), "{error}");
    assert!(error.ends_with("(accepted by LLVM 14 to 18: use `--llvm-version 18`)"), "{error}");
    assert_eq!(run_check(&["--llvm-version", "18"], INRANGE), [""; 0]);
}

#[test]
fn unsupported_release_is_a_usage_error() {
    let result = run_irlens(["check", "--llvm-version", "13", "-"], "");
    assert_eq!(result.status, Some(2));
    assert!(result.stderr.contains("expected a major version from 14 to 23"), "{}", result.stderr);
}

#[test]
fn fmt_and_passes_accept_the_output_of_other_releases() {
    let function = "define float @f() {\n  %unused = fadd float 0.1, 0.2\n  ret float 0.1\n}\n";
    let text = add_producer(&format!("{INRANGE}{function}"), "clang version 18.1.8");
    assert!(run_irlens(["fmt", "-"], &text).expect_success().contains("inrange i32 1"));
    assert!(
        !run_irlens(["transform", "--passes", "dce", "-"], &text).expect_success().contains("fadd")
    );
}

#[test]
fn editing_the_producer_rechecks_every_chunk() {
    let text = add_producer(INRANGE, "clang version 18.1.8");
    let mut document = open_chunked(&text, Language::Llvm, 1);
    assert_eq!(irlens_ide::collect_diagnostics(&document), []);

    let major = TextRange::at(TextSize::new(text.find("18").unwrap() as u32), 2.into());
    document.edit(major, "19");
    let codes: Vec<_> = irlens_ide::collect_diagnostics(&document)
        .iter()
        .map(|reported| reported.diagnostic.code.name)
        .collect();
    assert_eq!(codes, ["unsupported-syntax"]);
}

#[test]
fn passes_leave_no_numbering_gap_for_releases_that_reject_one() {
    let function =
        "define i8 @f(i8 %0) {\n  %2 = add i8 %0, 1\n  %3 = mul i8 %0, 3\n  ret i8 %3\n}\n";
    for (producer, expected) in [("17.0.6", "ret i8 %2"), ("18.1.8", "ret i8 %3")] {
        let text = add_producer(function, &format!("clang version {producer}"));
        let result = run_irlens(["transform", "--passes", "dce", "-"], &text).expect_success();
        assert!(result.contains(expected), "{producer}: {result}");
    }
}
