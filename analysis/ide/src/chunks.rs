//! Iteration over the chunks of a document, shared by all features.

use irlens_base::{ChunkId, TextRange};
use irlens_db::{Chunk, Document, FunctionFilter};
use irlens_fir::Function;

use crate::limited_list::LimitedList;

pub(crate) fn get_definitions(chunk: Chunk<'_>) -> &[irlens_base::Definition] {
    chunk.lowered().map_or(&[], |lowered| &lowered.definitions)
}

/// Concatenates the results of `callback` for each IR chunk in `range`. `callback` receives the
/// intersection of `range` and the chunk. Chunks run in parallel batches until there are `limit`
/// results.
pub(crate) fn collect_from_chunks<T: Send>(
    document: &Document,
    range: TextRange,
    limit: usize,
    callback: impl Fn(Chunk, TextRange) -> Vec<T> + Sync,
) -> LimitedList<T> {
    let code_chunks =
        document.iter_chunks_in_range(range).filter(|chunk| chunk.lowered().is_some());
    let ids: Vec<ChunkId> = code_chunks.map(|chunk| chunk.id).collect();
    let (mut items, mut remaining_ids, mut batch_size) = (Vec::new(), &ids[..], 16);
    while !remaining_ids.is_empty() && items.len() < limit {
        document.unwind_if_cancelled();
        let batch_ids;
        (batch_ids, remaining_ids) = remaining_ids.split_at(batch_size.min(remaining_ids.len()));
        let clamp_range = |chunk: Chunk| chunk.range().intersect(range).unwrap_or_default();
        let results = document.map_chunks(batch_ids, |chunk| callback(chunk, clamp_range(chunk)));
        items.extend(results.into_iter().flatten());
        batch_size *= 2;
    }
    let is_truncated = items.len() > limit || !remaining_ids.is_empty();
    items.truncate(limit);
    LimitedList { items, truncated_at: is_truncated.then_some(limit) }
}

pub(crate) fn get_document_range(document: &Document) -> TextRange {
    TextRange::up_to(document.end())
}

/// Calls `callback` on each FIR item that `filter` selects, and stops at the first error.
pub(crate) fn try_for_each_fir_function<E>(
    document: &Document,
    filter: FunctionFilter,
    mut callback: impl FnMut(Chunk, Function) -> Result<(), E>,
) -> Result<(), E> {
    for chunk in filter.iter_chunks(document) {
        let Some((lowered, module)) = chunk.fir_module() else { continue };
        for function in module.iter_functions(lowered) {
            let name = function.symbol_name();
            if filter.includes(name, function.item.range + chunk.start()) {
                document.unwind_if_cancelled();
                callback(chunk, function)?;
            }
        }
    }
    Ok(())
}
