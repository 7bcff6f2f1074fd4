//! Every feature returns valid ranges at any offset of a mutated file.

use irlens_base::{TextRange, TextSize, apply_edits};
use irlens_db::{Document, DocumentOptions, Language};
use irlens_ide::{FunctionFilter, HintKind, graphs::GRAPHS};
use support::{document::open_chunked, get_case_count, get_repository_path, list_files};

const INSERTED_FRAGMENTS: &[&str] = &[
    "%",
    "@",
    "!",
    "#",
    "\"",
    "(",
    ")",
    "{",
    "}",
    "[",
    ",",
    "\n",
    "\r",
    "é",
    ";",
    "/*",
    ":",
    "\\",
    "%\"\"",
    "@llvm.",
    "define ",
    "call ",
    " ; preds = %",
];

const HINTS: &[HintKind] = &[
    HintKind::ImplicitNumber,
    HintKind::SourcePosition,
    HintKind::GepOffset,
    HintKind::TbaaType,
    HintKind::GuardedLoad,
];

#[test]
fn no_request_panics_on_mutated_files() {
    let files = list_files(&get_repository_path("tests/cases"), &["ll"]);
    for seed in 0..get_case_count("IRLENS_DAMAGED_FILES", 40) {
        let mut random = fastrand::Rng::with_seed(seed as u64);
        let mut text = std::fs::read_to_string(random.choice(&files).unwrap()).unwrap();
        let start = text.floor_char_boundary(random.usize(..=text.len()));
        let end = text.floor_char_boundary(start + random.choice([0, 3, 30, 100_000]).unwrap());
        let fragment = random.choice(INSERTED_FRAGMENTS).unwrap();
        text.replace_range(start..end, fragment);
        let chunk_size = random.choice([64, 32 << 10]).unwrap();
        let document = open_chunked(&text, Language::Llvm, chunk_size);
        let random_offsets = (0..8).map(|_| text.floor_char_boundary(random.usize(..=text.len())));
        let offsets: Vec<usize> = random_offsets.chain([start, start + fragment.len()]).collect();
        let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            check_document_requests(&document, &text);
            offsets.iter().for_each(|&offset| {
                check_position_requests(&document, &text, TextSize::new(offset as u32))
            });
        }));
        assert!(result.is_ok(), "seed {seed}, damaged at byte {start}");
    }
}

fn check_document_requests(document: &Document, text: &str) {
    let mut items = irlens_ide::build_outline(document).items;
    while let Some(item) = items.pop() {
        assert!(item.range.contains_range(item.name_range) && !item.name.is_empty(), "{item:?}");
        items.extend(item.children);
    }
    let tokens = irlens_ide::compute_semantic_tokens(document, None);
    assert!(tokens.is_sorted_by(|left, right| left.range.end() <= right.range.start()));
    assert!(irlens_ide::compute_folds(document).is_sorted());
    let hints = irlens_ide::compute_inlay_hints(document, TextRange::up_to(document.end()), HINTS);
    assert!(hints.iter().all(|hint| text.is_char_boundary(hint.offset.into())));
    assert!(
        irlens_ide::find_source_links(document)
            .iter()
            .all(|link| link.range.end() <= document.end())
    );
    if let Ok(edits) = irlens_ide::format_document(document, None) {
        let formatted = apply_edits(text, &edits);
        assert_eq!(
            formatted.split_whitespace().collect::<String>(),
            text.split_whitespace().collect::<String>()
        );
        let second_edits = irlens_ide::format_document(
            &Document::new(formatted, Language::Llvm, DocumentOptions::default()),
            None,
        );
        assert_eq!(second_edits, Ok(Vec::new()));
    }
}

fn check_position_requests(document: &Document, text: &str, offset: TextSize) {
    let occurrences = [
        irlens_ide::find_references(document, offset).items,
        irlens_ide::find_highlights(document, offset),
    ]
    .concat();
    let calls = [
        |document: &Document, offset| irlens_ide::find_incoming_calls(document, offset).items,
        irlens_ide::find_outgoing_calls,
    ]
    .map(|calls| calls(document, offset));
    let ranges = (occurrences.iter().map(|occurrence| occurrence.range))
        .chain(calls.into_iter().flatten().flat_map(|calls| calls.call_ranges))
        .chain(irlens_ide::find_definitions(document, offset))
        .chain(irlens_ide::compute_selection_ranges(document, offset))
        .chain(irlens_ide::compute_hover(document, offset).map(|hover| hover.range))
        .chain(irlens_ide::compute_completions(document, offset).map(|list| list.range));
    ranges.for_each(|range| assert!(text.get(std::ops::Range::from(range)).is_some()));
    let help = irlens_ide::compute_signature_help(document, offset).unwrap_or_default();
    assert!(help.parameters.into_iter().all(|range| help.label.get(range).is_some()));
    for edits in [
        irlens_ide::rename_symbol(document, offset, "fresh"),
        irlens_ide::format_document(document, Some(TextRange::empty(offset))),
    ] {
        apply_edits(text, &edits.unwrap_or_default());
    }
    for kind in GRAPHS.iter().filter(|kind| kind.language == Language::Llvm) {
        for graph in (kind.build)(document, FunctionFilter::Cursor(offset)) {
            assert!(graph.edges.iter().all(|edge| edge.from.max(edge.to) < graph.nodes.len()));
        }
    }
}
