//! Checks that the passes treat LF, CRLF and a lone CR as equivalent line endings.

use irlens_db::{Document, DocumentOptions, Language};

use crate::{TransformOptions, TransformResult, transform_document};

const LINE_ENDINGS: [&str; 3] = ["\n", "\r\n", "\r"];

fn run_with_line_ending(text: &str, passes: &[&str], line_ending: &str) -> TransformResult {
    let text = text.replace('\n', line_ending);
    let document = Document::new(text, Language::Llvm, DocumentOptions::default());
    transform_document(&document, passes, &TransformOptions::default()).unwrap()
}

#[test]
fn refusal_line_number_counts_every_line_ending() {
    let text = "; comment\ndefine i32 @f() {\n  %a = add i32 1, 2\n  ret i64 0\n}\n";
    for line_ending in LINE_ENDINGS {
        let notes = run_with_line_ending(text, &["dce"], line_ending).notes;
        assert!(notes[0].starts_with("refused `@f`: it has an error on line 4:"), "{notes:?}");
    }
}

#[test]
fn moved_and_deleted_lines_are_independent_of_the_line_ending() {
    let text = "define i32 @f(i1 %c, i32 %x) {
entry:
    %dead = add i32 %x, 1
    br i1 %c, label %then, label %merge

then:
    ; leading comment
    %y = add i32 %x, 2 ; trailing comment
    br label %merge

merge:
    %result = phi i32 [ %y, %then ], [ %x, %entry ]
    ret i32 %result
}
";
    let expected = [
        "define i32 @f(i1 %c, i32 %x) {",
        "entry:",
        "    ; leading comment",
        "    %y = add i32 %x, 2 ; trailing comment",
        "    %result = select i1 %c, i32 %y, i32 %x",
        "    ret i32 %result",
        "}",
    ];
    for line_ending in LINE_ENDINGS {
        let result = run_with_line_ending(text, &["dce", "speculate"], line_ending);
        let normalized = result.text.replace("\r\n", "\n").replace('\r', "\n");
        assert_eq!(normalized.lines().collect::<Vec<_>>(), expected, "{line_ending:?}");
    }
}
