//! The LLVM IR parser and lowering: their properties, messages and fixes.

use fastrand::Rng;
use irlens_base::{Diagnostic, apply_edits};
use irlens_db::{Document, DocumentOptions, Language};
use irlens_syntax::{
    MAX_NESTING, TextRange, TextSize,
    ll::{self, SyntaxKind, SyntaxNode},
};
use support::{document::collect_errors, get_case_count, get_repository_path, list_files};

fn check_with_chunk_size(text: &str, chunk_size: usize) -> Vec<Diagnostic> {
    let options = DocumentOptions { plain: true, chunk_size, ..DocumentOptions::default() };
    collect_errors(&Document::new(text, Language::Llvm, options))
}

fn collect_errors_in(text: &str) -> Vec<Diagnostic> {
    check_with_chunk_size(text, DocumentOptions::default().chunk_size)
}

fn collect_messages(errors: &[Diagnostic]) -> Vec<&str> {
    errors.iter().map(|diagnostic| diagnostic.message.as_str()).collect()
}

#[track_caller]
fn expect_single_error(text: &str) -> Diagnostic {
    let mut errors = collect_errors_in(text);
    assert_eq!(errors.len(), 1, "{text}\n{:#?}", collect_messages(&errors));
    errors.remove(0)
}

/// Seeded texts: the cases, with ranges deleted, copied and overwritten.
fn generate_mutated_texts(seed: u64) -> impl Iterator<Item = String> {
    const INSERTED_FRAGMENTS: &[&str] = &[
        "\"",
        "/*",
        "*/",
        ";",
        "\n",
        "\r\n",
        "{",
        "}",
        "(",
        ")",
        "<",
        "[",
        "!",
        "%",
        "@",
        ":",
        ",",
        "=",
        "*",
        "\0",
        "é",
        "😀",
        "\ndefine ",
        "\n%t = type ",
        "\n!0 = ",
        " metadata ",
        "0x",
        "-",
    ];
    let paths = list_files(&get_repository_path("tests/cases"), &["ll"]);
    let cases: Vec<_> = paths.iter().map(|path| std::fs::read_to_string(path).unwrap()).collect();
    let mut rng = Rng::with_seed(seed);
    let texts = std::iter::repeat_with(move || {
        let mut text = rng.choice(&cases).unwrap().clone();
        for _ in 0..rng.usize(1..8) {
            let mut choose_range = |text: &str| {
                let start = text.floor_char_boundary(rng.usize(..=text.len()));
                start..text.floor_char_boundary(start + rng.usize(..12) * rng.usize(..3))
            };
            let (target, moved) = (choose_range(&text), text[choose_range(&text)].to_owned());
            text.replace_range(
                target,
                rng.choice([&moved, "", INSERTED_FRAGMENTS[moved.len()]]).unwrap(),
            );
            let offset = text.floor_char_boundary(rng.usize(..=text.len()));
            text.insert_str(
                offset,
                if rng.u8(..3) == 0 { rng.choice(INSERTED_FRAGMENTS).unwrap() } else { "" },
            );
        }
        text
    });
    texts.take(get_case_count("IRLENS_TEXTS", 500))
}

#[test]
fn parsing_is_lossless() {
    for text in generate_mutated_texts(1) {
        assert_eq!(SyntaxNode::new_root(ll::parse(&text).build_green_tree()).to_string(), text);
    }
}

type ParseSummary = (Vec<(SyntaxKind, TextRange)>, Vec<(TextRange, String)>);

/// Adds the elements and errors of a parse that starts at `start`.
fn append_parse_summary(text: &str, start: usize, (elements, errors): &mut ParseSummary) {
    let (parse, start) = (ll::parse(text), TextSize::new(start as u32));
    elements.extend(
        parse.root().descendants().map(|element| (element.kind(), element.range() + start)),
    );
    errors.extend(parse.errors.iter().map(|error| (error.range + start, error.message.clone())));
}

#[test]
fn chunked_parse_matches_whole_parse() {
    for text in generate_mutated_texts(2) {
        let (mut whole, mut chunks, mut start) =
            (ParseSummary::default(), ParseSummary::default(), 0);
        append_parse_summary(&text, 0, &mut whole);
        for line in text.match_indices('\n').map(|(offset, _)| offset + 1) {
            if ll::starts_item(&text[line..]) && !ll::parse(&text[start..line]).is_unterminated {
                append_parse_summary(&text[start..line], start, &mut chunks);
                start = line;
            }
        }
        append_parse_summary(&text[start..], start, &mut chunks);
        assert!(whole == chunks, "{text:?}");
    }
}

#[test]
fn errors_do_not_depend_on_the_chunk_size() {
    for text in generate_mutated_texts(3) {
        assert_eq!(check_with_chunk_size(&text, 1), collect_errors_in(&text), "{text:?}");
    }
}

#[test]
fn item_keyword_without_colon_is_not_a_label() {
    for (word, is_label) in [("next", true), ("define", false), ("declare", false)] {
        let text = format!("define void @f() {{\n  %v =\n{word}\n");
        let errors = collect_errors_in(&text);
        assert_eq!(check_with_chunk_size(&text, 1), errors, "{word}");
        assert_eq!(
            errors.iter().any(|diagnostic| diagnostic.message.contains("a label ends")),
            is_label,
            "{word}"
        );
    }
}

const VALID_MODULE: &str = r#"%pair = type { i32, ptr }
@table = internal constant [2 x %pair] [%pair { i32 1, ptr null }, %pair zeroinitializer], section "s"
declare i32 @print(ptr noundef, ...) #0
define i32 @walk(ptr %start, i32 %count) {
entry:
  %slot = alloca %pair, align 8
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds %pair, ptr %start, i32 %i, i32 0
  %value = load i32, ptr %at, align 4, !range !0
  store i32 %value, ptr %slot, align 4
  %printed = tail call i32 (ptr, ...) @print(ptr noundef @table, i32 %value) #0
  %next = add nsw i32 %i, %printed
  %done = icmp sge i32 %next, %count
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %next
}
attributes #0 = { nounwind "frame-pointer"="all" memory(read, argmem: readwrite) }
!0 = !{i32 0, i32 10}
"#;

/// Every token but the names that are being defined, and the brace that closes the function.
fn iter_mutable_tokens() -> impl Iterator<Item = ll::Token> {
    let is_defined =
        |token: &ll::Token| token.starts_line && !matches!(token.kind, SyntaxKind::Op(_));
    ll::lex(VALID_MODULE).filter(move |token| !is_defined(token))
}

#[test]
fn truncated_line_reports_at_most_one_error() {
    assert_eq!(collect_errors_in(VALID_MODULE), []);
    for token in iter_mutable_tokens().filter(|token| !token.starts_line) {
        let (before, rest) = VALID_MODULE.split_at(token.start as usize);
        let line = before.rsplit('\n').next().unwrap();
        let has_no_name = line.starts_with("de") && !line.contains('@') || line == "attributes ";
        let text = format!("{before}{}", &rest[rest.find('\n').unwrap()..]);
        let errors = collect_errors_in(&text);
        assert!(errors.len() <= 1 || has_no_name, "{line}\n{:#?}", collect_messages(&errors));
    }
}

#[test]
fn missing_comma_or_misspelled_keyword_reports_one_error() {
    for token in iter_mutable_tokens() {
        let (before, after) =
            (&VALID_MODULE[..token.start as usize], &VALID_MODULE[token.end as usize..]);
        match token.kind {
            SyntaxKind::Comma => expect_single_error(&format!("{before}{after}")),
            kind if kind.is_word() => {
                expect_single_error(&format!("{before}q{}", &VALID_MODULE[before.len()..]))
            }
            _ => continue,
        };
    }
}

#[test]
fn fixes_repair_the_text() {
    let function = |code: &str| format!("define void @f(i32* %ptr) {{\n  {code}\n  ret void\n}}");
    let cases = [
        (function("%v = load i32* %ptr"), "%v = load i32, i32* %ptr"),
        (function("%q = getelementptr i32* %ptr, i8 1"), "getelementptr i32, i32* %ptr"),
        (function("%v = laod i32, ptr %ptr"), "%v = load i32"),
        (function("%v = load i32, ptr %prt"), "ptr %ptr"),
        (function("%v = store i32 0, ptr %ptr"), "\n  store i32 0"),
        (function("add i8 1, 2\n  %1 = add i8 3, 4"), "%unused1 = add i8 1, 2"),
        ("declare void @f(ptr*)".into(), "(ptr)"),
        ("declare void @f(x86_mmx)".into(), "(<1 x i64>)"),
        ("declare void @f({ i8 }* byval)".into(), "byval({ i8 })"),
        ("@g = global float 0x3FB999999999999A".into(), "float 0x3FB99999A0000000"),
        ("@g = global half 0x3FB999999999999A".into(), "half 0x3FB9980000000000"),
        ("@g = global double 2".into(), "double 2.0"),
        ("@g = global ptr 0".into(), "ptr null"),
        ("!0 = metadata !{}".into(), "!0 = !{}"),
        ("!0 = !DIBasicType(nmae: \"int\")".into(), "(name: "),
        ("!0 = !DIBasicType(encoding: DW_ATE_sigend)".into(), "DW_ATE_signed"),
    ];
    for (text, expected) in cases {
        let fixed = apply_edits(&text, &expect_single_error(&text).fixes[0].edits);
        assert!(fixed.contains(expected), "{fixed}");
        assert_eq!(collect_errors_in(&fixed), [], "{fixed}");
    }
}

#[test]
fn autofix_skips_unsafe_fixes() {
    assert!(!expect_single_error("@g = globl i8 0").fixes[0].is_safe);
    assert!(expect_single_error("@g = linker_private global i8 0").fixes[0].is_safe);
}

#[test]
fn duplicate_number_references_implicit_definition() {
    let text = "define void @f() {\n  add i8 1, 2\n  %1 = add i8 3, 4\n  ret void\n}";
    let error = expect_single_error(text);
    assert_eq!(&text[error.range], "%1");
    let definition_range = TextRange::at((text.find("add").unwrap() as u32).into(), 11.into());
    assert_eq!(error.related[0].0, definition_range.into());
}

#[test]
fn nesting_depth_is_limited() {
    let shapes = [
        ("@g = external global ", "{", "i8", "}"),
        ("@g = external global ", "", "i8", "*"),
        ("@g = global i8 ", "add (i8 1, i8 ", "1", ")"),
        ("!0 = ", "!{", "", "}"),
    ];
    for (start, open, inside, close) in shapes {
        let nested =
            |depth| format!("{start}{}{inside}{}", open.repeat(depth), close.repeat(depth));
        assert_eq!(collect_errors_in(&nested(MAX_NESTING - 1)), []);
        assert!(expect_single_error(&nested(100_000)).message.contains("256 levels"));
    }
}
