//! Finds the blocks of the previous parse that an edit did not change, so that most of a large
//! function is not lexed again.
//!
//! How a block without errors parses depends only on its own text and on the line after it.

use std::ops::Range;

use itertools::Itertools;
use rowan::{TextRange, TextSize};

use super::SyntaxKind;
use crate::Parse;

/// The parse of the text before an edit, and the runs of its unchanged blocks.
#[derive(Clone, Copy)]
pub(super) struct ReusableBlocks<'t> {
    pub(super) parse: &'t Parse<'t, SyntaxKind>,
    pub(super) runs: &'t [BlockRun],
}

/// Consecutive blocks that are followed by another block.
pub(super) struct BlockRun {
    pub(super) elements: Range<usize>,
    /// In the new text, from the start of the first block to the start of the block after the run.
    pub(super) range: TextRange,
}

/// The runs of blocks of `previous_parse` that are unchanged in `text`, in order.
pub(super) fn find_unchanged_runs(previous_parse: &Parse<SyntaxKind>, text: &str) -> Vec<BlockRun> {
    let (old, new) = (previous_parse.text.as_bytes(), text.as_bytes());
    let prefix_length = measure_common_affix(old, new, <[u8]>::chunks);
    let suffix_length =
        measure_common_affix(&old[prefix_length..], &new[prefix_length..], <[u8]>::rchunks);
    // Shrink both to whole lines. The suffix includes the preceding line ending.
    let prefix_end = memchr::memrchr(b'\n', &old[..prefix_length]).unwrap_or(0);
    let suffix_start = old.len() - suffix_length
        + memchr::memchr(b'\n', &old[old.len() - suffix_length..]).unwrap_or(suffix_length);
    let to_text_size = |bytes: usize| TextSize::new(bytes as u32);

    let mut error_offsets: Vec<TextSize> =
        previous_parse.errors.iter().map(|error| error.range.start()).collect();
    error_offsets.sort_unstable();
    let has_error = |range: TextRange| {
        let first = error_offsets.partition_point(|&offset| offset < range.start());
        error_offsets.get(first).is_some_and(|&offset| offset <= range.end())
    };

    let mut runs: Vec<BlockRun> = Vec::new();
    for body in
        previous_parse.root().children().filter_map(|item| item.find_child(SyntaxKind::Body))
    {
        let blocks = body.children().filter(|child| child.kind() == SyntaxKind::Block);
        let mut previous_end = body.range().start();
        for (block, next) in blocks.tuple_windows() {
            let old_range = TextRange::new(block.range().start(), next.range().start());
            // A missing token is reported at the end of the preceding token.
            let preceding_end = std::mem::replace(&mut previous_end, block.range().end());
            let range = match old_range {
                _ if has_error(old_range.cover_offset(preceding_end)) => continue,
                _ if next.range().end() <= to_text_size(prefix_end) => old_range,
                _ if old_range.start() > to_text_size(suffix_start) => {
                    old_range + to_text_size(new.len()) - to_text_size(old.len())
                }
                _ => continue,
            };
            match runs.last_mut().filter(|run| run.elements.end == block.index()) {
                Some(run) => (run.elements.end, run.range) = (next.index(), run.range.cover(range)),
                None => runs.push(BlockRun { elements: block.index()..next.index(), range }),
            }
        }
    }
    runs
}

/// A lower bound on the length of the common prefix or suffix of `old` and `new`. The direction of
/// `split_chunks` selects which.
fn measure_common_affix<'a, Chunks: Iterator<Item = &'a [u8]>>(
    old: &'a [u8],
    new: &'a [u8],
    split_chunks: impl Fn(&'a [u8], usize) -> Chunks,
) -> usize {
    let stride = (old.len() >> 10).clamp(1, 1024);
    let equal_chunks = split_chunks(old, stride)
        .zip(split_chunks(new, stride))
        .take_while(|(old, new)| old == new);
    equal_chunks.map(|(old, _)| old.len()).sum()
}
