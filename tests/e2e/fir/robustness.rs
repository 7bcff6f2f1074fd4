//! Chunks, edits and mutated text.

use irlens_base::{TextRange, TextSize};
use irlens_db::{Document, Language};
use irlens_ide::FunctionFilter;
use support::{
    document::{collect_errors, open_chunked},
    get_case_count, get_repository_path, list_files,
};

use super::{build_function, read_example};

fn collect_diagnostics(document: &Document) -> Vec<(u32, u32, String)> {
    let diagnostics =
        irlens_ide::collect_diagnostics(document).into_iter().map(|reported| reported.diagnostic);
    let mut sorted: Vec<_> = diagnostics
        .map(|diagnostic| {
            (diagnostic.range.start().into(), diagnostic.range.end().into(), diagnostic.message)
        })
        .collect();
    sorted.sort();
    sorted
}

fn run_all_features(document: &Document, offset: TextSize) {
    let _ = (
        irlens_ide::compute_hover(document, offset),
        irlens_ide::find_references(document, offset),
        irlens_ide::rename_symbol(document, offset, "x"),
    );
    let _ = (
        irlens_ide::compute_completions(document, offset),
        irlens_ide::compute_signature_help(document, offset),
        irlens_ide::format_document(document, None),
    );
    let _ = (
        irlens_ide::build_outline(document),
        irlens_ide::compute_semantic_tokens(document, None),
        irlens_ide::graphs::storage_map::build_storage_maps(
            document,
            FunctionFilter::Cursor(offset),
        ),
    );
    let _ = (
        irlens_ide::collect_actions(document, TextRange::empty(offset)),
        irlens_ide::compute_folds(document),
        irlens_ide::find_source_links(document),
    );
    for graph in irlens_ide::graphs::GRAPHS.iter().filter(|graph| graph.language == Language::Fir) {
        (graph.build)(document, FunctionFilter::File);
    }
    for report in
        irlens_ide::reports::REPORTS.iter().filter(|report| report.language == Language::Fir)
    {
        (report.write)(
            document,
            FunctionFilter::File,
            &mut irlens_ide::reports::ReportWriter { writer: &mut std::io::sink(), is_json: false },
        )
        .unwrap();
    }
    irlens_transform::transform_document(
        document,
        &["export", "infer-storage", "alias-tags"],
        &irlens_transform::TransformOptions::default(),
    )
    .unwrap();
}

#[test]
fn incremental_edits_match_fresh_analysis() {
    const INSERTED_FRAGMENTS: [&str; 24] = [
        "",
        "",
        "{",
        "}",
        "(",
        ")",
        "<",
        ">",
        "\"",
        "\n",
        "%",
        "%0",
        "^b:",
        "@",
        ",",
        " : ",
        " = ",
        "é",
        "// ",
        "{-#",
        "\nmodule {\n",
        "\nfunc.func ",
        "\n#a = ",
        "99999999999999999999",
    ];
    let cases = list_files(&get_repository_path("tests/cases/flang"), &["fir"]);
    let texts: Vec<_> = cases
        .iter()
        .map(|path| std::fs::read_to_string(path).unwrap())
        .chain([read_example()])
        .collect();
    for seed in 0..get_case_count("FIR_EDITS", 60) {
        let mut rng = fastrand::Rng::with_seed(seed as u64);
        let mut text = texts[seed % texts.len()].clone();
        let mut edited = open_chunked(&text, Language::Fir, 1);
        for _ in 0..6 {
            let start = text.floor_char_boundary(rng.usize(..text.len()));
            let length = [0, 1, rng.usize(..60)][rng.usize(..3)];
            let (end, inserted) = (
                text.floor_char_boundary(start + length),
                INSERTED_FRAGMENTS[rng.usize(..INSERTED_FRAGMENTS.len())],
            );
            edited.edit(TextRange::new((start as u32).into(), (end as u32).into()), inserted);
            text.replace_range(start..end, inserted);
            assert_eq!(irlens_syntax::fir::parse(&text).build_green_tree().to_string(), text);
            assert_eq!(
                collect_diagnostics(&edited),
                collect_diagnostics(&open_chunked(&text, Language::Fir, usize::MAX / 4)),
                "seed {seed}:\n{text}"
            );
            run_all_features(&edited, ((start + inserted.len()) as u32).into());
        }
    }
}

#[test]
fn stray_scope_operator_does_not_affect_next_item() {
    for (text, undefined) in [
        ("@t::\nfunc.func private @f() loc(#later)\n#later = loc(unknown)\n", 0),
        ("@t\nfunc.func private @f() :: loc(#later)\n#later = loc(unknown)\n", 0),
        ("@t::\nfunc.func private @f(!later)\n!later = i8\n", 1),
    ] {
        let [split, whole] = [1, 1 << 15]
            .map(|chunk_size| collect_diagnostics(&open_chunked(text, Language::Fir, chunk_size)));
        assert_eq!(split, whole);
        assert_eq!(
            whole.iter().filter(|diagnostic| diagnostic.2.contains("the alias")).count(),
            undefined
        );
    }
}

#[test]
fn keyword_only_item_separates_value_scopes() {
    for keyword in ["func.func", "fir.global", "fir.type_info", "llvm.func", "llvm.mlir.global"] {
        let text = format!("%v\n{keyword} \n%w = a.b\n%v = a.b\n");
        let [split, whole] = [1, 1 << 15]
            .map(|chunk_size| collect_diagnostics(&open_chunked(&text, Language::Fir, chunk_size)));
        assert_eq!(split, whole, "{keyword}");
        assert!(
            whole.iter().any(|diagnostic| diagnostic.2 == "`%v` is already defined"),
            "{keyword}: {whole:?}"
        );
    }
}

#[test]
fn label_lookahead_stops_at_next_item() {
    let text = "a.b { call ) ^0( } ()()\nfir.global ):";
    let [split, whole] = [1, 1 << 15]
        .map(|chunk_size| collect_diagnostics(&open_chunked(text, Language::Fir, chunk_size)));
    assert_eq!(split, whole);
    assert!(
        whole.iter().any(|diagnostic| diagnostic.2 == "this region has no block `^0`"),
        "{whole:?}"
    );
}

#[test]
fn missing_brace_reanalyzes_one_chunk() {
    let functions: String =
        (0..50).map(|number| format!("  func.func @f{number}() {{\n    return\n  }}\n")).collect();
    let text = format!("module {{\n{functions}}}\n");
    let mut document = open_chunked(&text, Language::Fir, 1);
    assert_eq!(collect_diagnostics(&document), []);
    document.take_query_run_counts();
    let brace = TextSize::new(text.find("}\n  func.func @f20").unwrap() as u32);
    document.edit(TextRange::at(brace, 1.into()), "");
    assert_eq!(collect_diagnostics(&document).len(), 1);
    let runs = document.take_query_run_counts();
    assert!(runs.lowerings == 1 && runs.checks == 1, "{runs:?}");
}

#[test]
fn cycles_deep_nesting_and_overflow_terminate() {
    let doubling: String =
        (0..200).map(|level| format!("!t{} = tuple<!t{level}, !t{level}>\n", level + 1)).collect();
    let cycle = "  return\n^dead:\n  %x = fir.convert %y : (!fir.ref<i8>) -> !fir.ref<i8>\n  \
                 %y = fir.declare %x (storage %x+0) {uniq_name = \"y\"} : (!fir.ref<i8>) -> !fir.ref<i8>\n";
    let huge = "!fir.array<9223372036854775807xf128>";
    for (text, errors) in [
        (format!("!t0 = i8\n{doubling}{}", build_function(&[("a", 0, "!t200")], "")), 0),
        (format!("!t = !fir.array<2x!t>\n{}", build_function(&[("a", 0, "!t")], "")), 2),
        (build_function(&[("a", 0, huge)], cycle), 0),
        (format!("func.func private @f({}i8{})\n", "tuple<".repeat(5000), ">".repeat(5000)), 1),
        (build_function(&[], &format!("{}{}", "some.op {\n".repeat(5000), "}\n".repeat(5000))), 1),
    ] {
        // Dropping a tree recurses, so this needs the stack size of the binary's threads.
        let thread = std::thread::Builder::new().stack_size(32 << 20).spawn(move || {
            let document = open_chunked(&text, Language::Fir, 1 << 15);
            assert_eq!(
                collect_errors(&document).len(),
                errors,
                "{:?}",
                collect_diagnostics(&document)
            );
            run_all_features(&document, (text.len() as u32 - 20).into());
        });
        thread.unwrap().join().unwrap();
    }
}
