//! Folding ranges: sections, multi-line nodes, and runs of comments or of items of one kind.

use std::mem::discriminant;

use irlens_base::{Symbol, TextRange, TextSize};
use irlens_db::{Chunk, Document, Language};
use irlens_syntax::{Parse, fir, ll};
use itertools::Itertools;

use crate::{
    chunks::{collect_from_chunks, get_definitions, get_document_range},
    limited_list::LimitedList,
};

const MAX_FOLDS: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FoldKind {
    Code,
    Comment,
    /// A section, or a run of one-line items.
    Region,
}

/// Lines count from 0. Folding hides all but the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fold {
    pub first_line: u32,
    pub last_line: u32,
    pub kind: FoldKind,
}

/// At most one fold starts on each line, as editors can show no more.
pub fn compute_folds(document: &Document) -> LimitedList<Fold> {
    let language = document.language();
    let LimitedList { items: mut ranges, truncated_at } = collect_from_chunks(
        document,
        get_document_range(document),
        MAX_FOLDS,
        |chunk, requested_range| {
            let (code, comment) = match language {
                Language::Llvm => (
                    find_foldable_nodes(
                        &chunk.get_ll_parse(requested_range - chunk.start()),
                        is_foldable_in_llvm,
                    ),
                    ";",
                ),
                Language::Fir => {
                    (find_foldable_nodes(&fir::parse(chunk.text()), is_foldable_in_fir), "//")
                }
            };
            let code = code.into_iter().map(|range| (range, FoldKind::Code));
            let comments =
                find_comment_runs(chunk.text(), comment).map(|range| (range, FoldKind::Comment));
            code.chain(comments).map(|(range, kind)| (range + chunk.start(), kind)).collect()
        },
    );
    for section in document.sections() {
        ranges.extend(section.marker().map(|_| (section.range(), FoldKind::Region)));
        let chunks = section.chunks().inspect(|_| document.unwind_if_cancelled());
        ranges.extend(find_item_runs(chunks).map(|range| (range, FoldKind::Region)));
    }
    let line = |offset| document.get_line_number(offset) - 1;
    let mut folds: Vec<Fold> = (ranges.into_iter())
        .map(|(range, kind)| {
            let last_byte = range.end().checked_sub(1.into()).unwrap_or_default();
            Fold { first_line: line(range.start()), last_line: line(last_byte), kind }
        })
        .filter(|fold| fold.first_line < fold.last_line)
        .collect();
    folds.sort_by_key(|fold| (fold.first_line, std::cmp::Reverse(fold.last_line)));
    folds.dedup_by_key(|fold| fold.first_line);
    LimitedList { items: folds, truncated_at }
}

fn is_foldable_in_llvm(kind: ll::SyntaxKind) -> bool {
    use ll::SyntaxKind::*;
    matches!(kind, Function | Block | Inst | GlobalVar | TypeDef | AttrGroup | MdDef | NamedMd)
}

fn is_foldable_in_fir(kind: fir::SyntaxKind) -> bool {
    use fir::SyntaxKind::*;
    matches!(kind, Op | Region | Alias | Resources)
}

fn find_foldable_nodes<K: Copy + PartialEq>(
    parse: &Parse<K>,
    is_foldable: fn(K) -> bool,
) -> Vec<TextRange> {
    let nodes = parse.root().descendants().filter(|node| is_foldable(node.kind()));
    nodes.filter(|node| node.text().contains('\n')).map(|node| node.range()).collect()
}

/// Returns the runs of two or more comment-only lines.
fn find_comment_runs(text: &str, marker: &'static str) -> impl Iterator<Item = TextRange> {
    let lines = text.split_inclusive('\n').scan(TextSize::default(), |start, line| {
        let range = TextRange::at(*start, TextSize::of(line));
        *start = range.end();
        Some((range, line))
    });
    let comments = lines.filter(move |(_, line)| line.trim_start().starts_with(marker));
    let runs = comments.map(|(range, _)| (range, 1)).coalesce(|run, next| {
        let touches = run.0.end() == next.0.start();
        if touches { Ok((run.0.cover(next.0), run.1 + 1)) } else { Err((run, next)) }
    });
    runs.filter(|&(_, lines)| lines > 1).map(|(range, _)| range)
}

/// Runs of types, comdats, attribute groups, metadata nodes or aliases.
fn find_item_runs<'a>(chunks: impl Iterator<Item = Chunk<'a>>) -> impl Iterator<Item = TextRange> {
    let items = chunks.flat_map(|chunk| {
        let real = get_definitions(chunk)
            .iter()
            .filter(|definition| !matches!(definition.symbol, Symbol::Synthetic(..)));
        real.map(move |definition| (definition.symbol, definition.range + chunk.start()))
    });
    let runs = items.coalesce(|run, next| match discriminant(&run.0) == discriminant(&next.0) {
        true => Ok((run.0, run.1.cover(next.1))),
        false => Err((run, next)),
    });
    runs.filter(|(symbol, _)| !matches!(symbol, Symbol::Global(_))).map(|(_, range)| range)
}
