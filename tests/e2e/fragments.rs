//! Pasted fragments, and answers about incomplete text.

use irlens_base::{Severity, TextRange, TextSize, apply_edits};
use irlens_db::{Document, Language};
use support::{
    document::{collect_errors, open_chunked, open_plain},
    get_repository_path, list_files,
};

fn open_document(text: &str) -> Document {
    open_chunked(text, Language::Llvm, 1 << 15)
}

fn collect_codes(document: &Document) -> Vec<(&'static str, Severity)> {
    irlens_ide::collect_diagnostics(document)
        .iter()
        .map(|reported| (reported.diagnostic.code.name, reported.severity))
        .collect()
}

fn read_fragment(name: &str) -> String {
    std::fs::read_to_string(get_repository_path(&format!("tests/fragments/{name}.ll"))).unwrap()
}

fn apply_fix(text: &str) -> String {
    let document = open_document(text);
    let diagnostic = &irlens_ide::collect_diagnostics(&document)[0].diagnostic;
    let actions =
        irlens_ide::collect_actions(&document, TextRange::empty(diagnostic.range.start()));
    assert!(diagnostic.fixes.iter().all(|fix| !fix.is_safe));
    apply_edits(text, &actions[0].resolve_edits(&document).unwrap())
}

fn get_hover(text: &str, needle: &str) -> String {
    let offset = TextSize::new(text.find(needle).unwrap() as u32);
    irlens_ide::compute_hover(&open_document(text), offset).unwrap().markdown
}

#[test]
fn each_fragment_has_one_diagnostic_whose_fix_yields_valid_module() {
    let paths = list_files(&get_repository_path("tests/fragments"), &["ll"]);
    assert!(paths.len() >= 3);
    for path in paths {
        let original = std::fs::read_to_string(&path).unwrap();
        for text in [original.clone(), original.trim_end().replace('\n', "\r\n")] {
            for chunk_size in [1, 1 << 15] {
                let codes = collect_codes(&open_chunked(&text, Language::Llvm, chunk_size));
                assert_eq!(codes, [("pasted-fragment", Severity::Info)], "{path:?}");
            }
            assert_ne!(collect_errors(&open_plain(&text)), [], "{path:?}");
            let fixed = apply_fix(&text);
            assert_eq!(collect_errors(&open_plain(&fixed)), [], "{path:?}:\n{fixed}");
        }
    }
}

#[test]
fn demangled_names_are_quoted_whole() {
    for name in [
        "f()",
        "blend(float*, float const*, long)",
        "geo::Shape::area() const",
        "int max<int>(int, int)",
        "char const* name<std::vector<int, std::allocator<int>>>()",
        "operator new[](unsigned long)",
        "operator+(V const&, V const&)",
        "V::operator()(int) const &",
        "V::operator->()",
        "V::operator=(V&&)",
        "std::ostream& std::operator<<<std::char_traits<char>>(std::ostream&, char const*)",
        "(anonymous namespace)::run(void (*)(int))",
        "main::'lambda'(int)::operator()(int) const",
        "non-virtual thunk to B::~B()",
        "name[abi:cxx11](int) (.cold)",
        "<alloc::vec::Vec<[u8; 4]> as core::ops::drop::Drop>::drop",
        "example::main::{closure#0}",
    ] {
        let format_module = |name: &str| {
            format!(
                "@p = global ptr @{name}, align 8\ndefine void @{name}(ptr %a) {{\n  \
                 call void @{name}(ptr nonnull @{name})\n  ret void\n}}\n"
            )
        };
        assert_eq!(apply_fix(&format_module(name)), format_module(&format!("\"{name}\"")));
    }
}

#[test]
fn ordinary_errors_are_not_treated_as_fragments() {
    for (text, code) in [
        ("define void @f() {\n  call void @g()\n  ret void\n}", "undefined-global"),
        (
            "declare void @g()\ndefine void @f() #0 {\n  call void @h()\n  ret void\n}",
            "undefined-global",
        ),
        (
            "define void @f(ptr %p) {\n  store i8 0, ptr %p, !tbaa !5\n  ret void\n}",
            "undefined-metadata",
        ),
        ("define ptr @f() {\n  %p = cal ptr @f()\n  ret ptr %p\n}", "syntax"),
    ] {
        assert_eq!(collect_codes(&open_document(text)), [(code, Severity::Error)], "{text}");
    }
    let mistyped = read_fragment("filtered").replace("i64 %next, 500", "i64 %nxet, 500");
    assert_eq!(collect_errors(&open_document(&mistyped)).len(), 1);
    let truncated = format!("target triple = \"x86_64\"\n{}", read_fragment("filtered"));
    assert_eq!(collect_codes(&open_document(&truncated)), [("pasted-fragment", Severity::Error)]);
}

#[test]
fn hover_lists_undefined_names_and_gep_does_not_write() {
    let hover = get_hover(&read_fragment("filtered"), "%row = load");
    assert!(hover.contains("**Incomplete text.** This function uses `!5`, "), "{hover}");
    assert!(hover.contains("`%struct.grid`"), "{hover}");
    assert!(!hover.contains("The `getelementptr`"), "{hover}");
}

#[test]
fn broken_header_keeps_parameter_attributes() {
    for header in [
        "define i32 @f(i1 %c, ptr align 4 dereferenceable(4) %p) nounwnd {",
        "define dso_locl i32 @f(i1 %c, ptr align 4 dereferenceable(4) %p) {",
        "define i32 @f(i1 nondef %c, ptr align 4 dereferenceable(4) %p) {",
    ] {
        let text = format!(
            "{header}\n  br i1 %c, label %a, label %b\na:\n  %v = load i32, ptr %p, align 4\n  \
             ret i32 %v\nb:\n  ret i32 0\n}}\n"
        );
        assert_eq!(collect_codes(&open_document(&text)), [("syntax", Severity::Error)], "{header}");
        let hover = get_hover(&text, "%v = load");
        assert!(hover.contains("This load is speculatable"), "{hover}");
        assert!(hover.contains("There is a syntax error on line 1."), "{hover}");
    }
}

#[test]
fn non_breaking_space_is_named() {
    for text in [
        "define void @f() {\n\u{a0} ret void\n}",
        "@g =\u{a0}global i8 0",
        "\u{a0}@g = global i8 0",
    ] {
        let message = &collect_errors(&open_plain(text))[0].message;
        assert!(message.contains("non-breaking space (U+00A0)"), "{message}");
    }
}

#[test]
fn directories_include_triton_files() {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("kernel.llir"), "@g = global i8 @missing\n").unwrap();
    let arguments = ["check", "--format", "json", directory.path().to_str().unwrap()];
    let records = support::command::run_irlens(arguments, "").parse_records();
    assert!(records[0]["path"].as_str().unwrap().ends_with("kernel.llir"));
}

#[test]
fn names_with_bytes_that_are_not_utf8_stay_distinct() {
    let check_bytes = |bytes: &[u8]| {
        support::command::run_irlens(["check", "--format", "json", "-"], bytes).parse_records()
    };
    let distinct = b"@\"caf\xe9\" = global i8 0\n@\"caf\xe8\" = global [3 x i8] c\"\xe9\\\xe8\"\n";
    assert_eq!(check_bytes(distinct).len(), 0);
    let equal = b"@\"caf\xe9\" = global i8 0\n@\"caf\\E9\" = global i8 1\n";
    assert_eq!(check_bytes(equal)[0]["code"], "redefinition");
}
