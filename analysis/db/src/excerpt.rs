//! Parses only the text near a range in an oversized chunk, so that the cost of a request does not
//! depend on the length of the function.

use std::ops::RangeInclusive;

use cranelift_entity::EntityRef;
use irlens_base::{ChunkId, TextRange, TextSize};
use irlens_llvm::{BlockId, Body, Inst, InstId, Value};
use irlens_syntax::{Parse, fir::ensure_sufficient_stack, ll};
use itertools::Itertools;

use super::{
    DocumentOptions,
    queries::Db,
    store::{ChunkSlot, Store},
};

/// Expands `range` to whole cells, so that nearby offsets share one cached excerpt.
pub(super) fn align_to_cells(
    range: TextRange,
    length: TextSize,
    options: &DocumentOptions,
) -> TextRange {
    if !options.is_oversized(length) {
        return TextRange::up_to(length);
    }
    let cell_size = options.chunk_size as u32 / 4 + 1;
    // The margin includes the tokens adjacent to `range`.
    let margin = cell_size / 8 + 1;
    let start = u32::from(range.start()).saturating_sub(margin) / cell_size * cell_size;
    let end = (u32::from(range.end()) + margin).next_multiple_of(cell_size);
    TextRange::new(start.into(), end.into())
}

/// Parses the nodes that overlap `requested_range` and their ancestors, which keep their ranges.
pub(super) fn parse_llvm(
    db: &dyn Db,
    id: ChunkId,
    requested_range: TextRange,
) -> Parse<'_, ll::SyntaxKind> {
    let slot = db.store().get_slot(id);
    let skipped_ranges = collect_skipped_ranges(
        slot,
        db.store().llvm_items.get(id),
        requested_range,
        |items, skipped_ranges| {
            for global in &items.globals {
                if let Some(elements) = global.initial_value().map(Value::elements) {
                    skip_inner_siblings(
                        elements.len(),
                        |index| elements.get_in_bounds(index).start,
                        requested_range,
                        skipped_ranges,
                    );
                }
                skip_blocks(&global.body, requested_range, skipped_ranges);
            }
        },
    );
    let check_cancelled = &|| db.unwind_if_revision_cancelled();
    ll::parse_with(
        &slot.text,
        ll::ParseOptions { check_cancelled, skipped_ranges: &skipped_ranges, previous_parse: None },
    )
}

/// Like [`parse_llvm`], for FIR.
pub(super) fn parse_fir(
    store: &Store,
    id: ChunkId,
    requested_range: TextRange,
) -> Parse<'_, irlens_syntax::fir::SyntaxKind> {
    let slot = store.get_slot(id);
    let skipped_ranges = collect_skipped_ranges(
        slot,
        store.fir_items.get(id),
        requested_range,
        |items, skipped_ranges| {
            for item in &items.items {
                item.defining_op().into_iter().for_each(|root| {
                    skip_regions(&item.body, root, requested_range, skipped_ranges)
                });
            }
        },
    );
    irlens_syntax::fir::parse_skipping(&slot.text, &skipped_ranges)
}

/// The sorted ranges of sibling nodes that the parser may skip.
fn collect_skipped_ranges<I>(
    slot: &ChunkSlot,
    items: Option<&I>,
    requested_range: TextRange,
    collect: impl FnOnce(&I, &mut Vec<TextRange>),
) -> Vec<TextRange> {
    let mut skipped_ranges = Vec::new();
    let is_partial = !requested_range.contains_range(TextRange::up_to(slot.text.size()));
    if is_partial && let Some(items) = items {
        collect(items, &mut skipped_ranges);
    }
    skipped_ranges.retain(|range| !range.is_empty());
    skipped_ranges.sort_by_key(|range| range.start());
    skipped_ranges
}

/// The parser bounds the depth of regions, and so of this recursion.
fn skip_regions(
    body: &irlens_fir::Body,
    op: &irlens_fir::Op,
    requested_range: TextRange,
    skipped_ranges: &mut Vec<TextRange>,
) {
    for &region in &op.regions {
        let blocks = body.regions[region].blocks.iter();
        let ops = Vec::from_iter(blocks.flat_map(|&block| &body.blocks[block].ops).copied());
        let retained = skip_inner_siblings(
            ops.len(),
            |index| body.ops[ops[index]].range.start(),
            requested_range,
            skipped_ranges,
        );
        for index in retained {
            ensure_sufficient_stack(|| {
                skip_regions(body, &body.ops[ops[index]], requested_range, skipped_ranges)
            });
        }
    }
}

fn skip_blocks(body: &Body, requested_range: TextRange, skipped_ranges: &mut Vec<TextRange>) {
    let Some(last) = body.blocks().next_back() else { return };
    let start = |index| body.get_block_range(BlockId::new(index)).start();
    let retained = find_retained_indices(last.index(), start, requested_range);
    skipped_ranges.push(TextRange::new(start(0), start(*retained.start())));
    if *retained.end() < last.index() {
        // The last instruction decides how the function ends.
        let last_inst_start =
            body.iter_block_insts(last).next_back().map(|inst| inst.range().start());
        skipped_ranges.push(TextRange::new(
            start(retained.end() + 1),
            last_inst_start.unwrap_or(start(last.index())),
        ));
    }
    for mut insts in retained.map(|block| body.iter_block_insts(BlockId::new(block))) {
        let count = insts.len();
        let first = insts.next().and_then(Inst::id).map_or(0, InstId::index);
        skip_inner_siblings(
            count,
            |index| body.get_inst(InstId::new(first + index)).range().start(),
            requested_range,
            skipped_ranges,
        );
    }
}

/// Skips all of `count` siblings except the first, the last and those that
/// [`find_retained_indices`] selects. Returns the indices that are not skipped.
fn skip_inner_siblings(
    count: usize,
    start: impl Fn(usize) -> TextSize,
    requested_range: TextRange,
    skipped_ranges: &mut Vec<TextRange>,
) -> Vec<usize> {
    let Some(last) = count.checked_sub(1) else { return Vec::new() };
    let retained = find_retained_indices(last, &start, requested_range);
    for (from, to) in [(1, *retained.start()), (retained.end() + 1, last)] {
        if from < to {
            skipped_ranges.push(TextRange::new(start(from), start(to)));
        }
    }
    [0].into_iter().chain(retained).chain([last]).dedup().collect()
}

/// The indices, up to `last`, of the siblings that overlap `requested_range`, and of the next one.
fn find_retained_indices(
    last: usize,
    start: impl Fn(usize) -> TextSize,
    requested_range: TextRange,
) -> RangeInclusive<usize> {
    let find_sibling_at = |offset: TextSize| {
        let (mut low, mut high) = (0, last);
        while low < high {
            let middle = (low + high).div_ceil(2);
            (low, high) = if start(middle) <= offset { (middle, high) } else { (low, middle - 1) };
        }
        low
    };
    find_sibling_at(requested_range.start())..=last.min(find_sibling_at(requested_range.end()) + 1)
}
