//! The reference of diagnostic codes.

use irlens_base::{Code, Severity};
use irlens_db::{Document, DocumentOptions, Language};

#[test]
fn each_example_reports_its_code_and_no_other_error() {
    let mut mismatches = Vec::new();
    // A thousand errors would make a poor example; `cli::diagnostic_count_is_capped` covers that
    // code.
    // `other-dialect` depends on the file's extension; `fir_module::dialects` covers it.
    let has_example = |code: &&Code| !matches!(code.name, "too-many-problems" | "other-dialect");
    for code in Code::list_all().into_iter().filter(has_example) {
        let language = if code.language == "fir" { Language::Fir } else { Language::Llvm };
        let diagnostics = irlens_ide::collect_diagnostics(&Document::new(
            code.example,
            language,
            DocumentOptions::default(),
        ));
        let (matching, others): (Vec<_>, Vec<_>) =
            diagnostics.iter().partition(|reported| reported.diagnostic.code == code);
        if matching.is_empty() || others.iter().any(|other| other.severity == Severity::Error) {
            let messages: Vec<_> =
                diagnostics.iter().map(|reported| &reported.diagnostic.message).collect();
            mismatches.push(format!("{}: {messages:?}", code.name));
        }
    }
    assert!(mismatches.is_empty(), "\n{}", mismatches.join("\n"));
}

#[test]
fn code_names_are_unique() {
    for pair in Code::list_all().windows(2) {
        assert_ne!(pair[0].name, pair[1].name);
    }
}

#[test]
fn reference_page_is_current() {
    let mut page = "# Diagnostic codes\n\n\
        `irlens explain CODE` prints the same text. This page is generated from the checks' own\n\
        comments, and a test runs each example.\n"
        .to_owned();
    for code in Code::list_all() {
        page += &format!("\n{}", irlens_ide::describe_code(code));
    }
    expect_test::expect_file![support::get_repository_path("docs/diagnostics.md")].assert_eq(&page);
}
