//! The salsa database, and its queries per module and per chunk. The queries per function are in
//! [`super::function`].

use std::sync::{Arc, atomic::Ordering};

use irlens_base::{
    CancellationCheck, ChunkId, Diagnostics, LoweredChunk, SharedText, TextRange, TextSize,
};
use irlens_syntax::{Kind, Parse, ll, rowan::GreenNode};
use irlens_target::layout::DataLayout;
use line_index::LineIndex;
use rayon::prelude::*;
use salsa::Database as _;

use super::{Language, check, excerpt, function, store::Store};
use crate::lit::DirectiveCandidates;

#[salsa::db]
#[derive(Clone)]
pub(super) struct Database {
    /// Declared first, so that a snapshot drops it before `storage` unblocks a pending edit.
    pub(super) store: Arc<Store>,
    pub(super) storage: salsa::Storage<Self>,
}

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::db]
pub(super) trait Db: salsa::Database + CancellationCheck {
    /// Salsa does not track reads of the store. A query records them in a `DependencySet`, and
    /// `Database::refresh` increments an epoch input when one of them has changed.
    fn store(&self) -> &Store;
}

#[salsa::db]
impl Db for Database {
    fn store(&self) -> &Store {
        &self.store
    }
}

impl CancellationCheck for Database {
    fn unwind_if_cancelled(&self) {
        self.unwind_if_revision_cancelled();
    }
}

impl Database {
    pub(super) fn map_chunks<T: Send>(
        &self,
        ids: &[ChunkId],
        operation: impl Fn(&Database, ChunkId) -> T + Sync,
    ) -> Vec<T> {
        // Waking the thread pool takes longer than processing the few chunks of a keystroke.
        if ids.len() < 4 {
            return ids.iter().map(|&id| operation(self, id)).collect();
        }
        let token = self.cancellation_token();
        let operation = |db: &mut Database, &id| {
            if token.is_cancelled() {
                std::panic::resume_unwind(Box::new(salsa::Cancelled::Local));
            }
            db.unwind_if_cancelled();
            operation(db, id)
        };
        ids.par_iter().with_max_len(16).map_with(self.clone(), operation).collect()
    }
}

/// How many times each query has run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct QueryRunCounts {
    pub lowerings: usize,
    pub checks: usize,
    pub trees: usize,
    pub data_layouts: usize,
    pub control_flows: usize,
    pub memory_ssas: usize,
    pub speculation_verdicts: usize,
    pub storage_analyses: usize,
}

/// One module's effective layout string: the file's, or else the default of its triple.
#[salsa::input]
pub(super) struct LayoutInput {
    pub(super) text: String,
}

/// A module's parsed data layout, with its cast groups. It is compared by value, so respelling the
/// layout string invalidates no other chunk.
#[salsa::tracked(returns(clone))]
pub(super) fn data_layout(db: &dyn Db, input: LayoutInput) -> Arc<DataLayout> {
    db.store().run_counts.lock().data_layouts += 1;
    Arc::new(DataLayout::parse(input.text(db)).0)
}

#[salsa::input]
pub(super) struct ChunkInput {
    #[returns(copy)]
    pub(super) id: ChunkId,
    pub(super) text: SharedText,
    /// Incremented when a named type or target line that lowering read has changed.
    #[returns(copy)]
    pub(super) lower_epoch: u32,
    /// Incremented when a symbol that the checks read has changed.
    #[returns(copy)]
    pub(super) check_epoch: u32,
}

#[derive(Clone)]
pub(super) enum ChunkItems {
    Llvm(Arc<irlens_llvm::Items>),
    Fir(Arc<irlens_fir::Items>),
}

/// Returns the lowered chunk, its items, and whether it ends inside a string or comment, in which
/// case it must be merged with the next chunk.
#[salsa::tracked(no_eq)]
pub(super) fn lower(db: &dyn Db, input: ChunkInput) -> (Arc<LoweredChunk>, ChunkItems, bool) {
    let (store, id, text) = (db.store(), input.id(db), input.text(db));
    input.lower_epoch(db);
    store.run_counts.lock().lowerings += 1;
    let (lowered, items, is_unterminated) = match store.language {
        Language::Llvm => lower_llvm(store, id, text),
        Language::Fir => {
            let (lowered, items, is_unterminated) = irlens_fir::lower_chunk(id, text);
            (lowered, ChunkItems::Fir(Arc::new(items)), is_unterminated)
        }
    };
    (Arc::new(lowered), items, is_unterminated)
}

fn lower_llvm(store: &Store, id: ChunkId, text: &SharedText) -> (LoweredChunk, ChunkItems, bool) {
    let check_cancelled = &|| {
        if store.pending_edits.has_edits() {
            std::panic::resume_unwind(Box::new(salsa::Cancelled::PendingWrite));
        }
    };
    let retains_parse = store.is_edited_and_oversized(id);
    let parse = {
        let retained = if retains_parse { store.last_oversized_parse.lock().take() } else { None };
        let (old_text, old_parse) = retained.unzip();
        let previous_parse =
            old_parse.zip(old_text.as_deref()).map(|(parse, text)| parse.with_text(text));
        ll::parse_with(
            text,
            ll::ParseOptions {
                check_cancelled,
                skipped_ranges: &[],
                previous_parse: previous_parse.as_ref(),
            },
        )
    };
    let (lowered, items) =
        irlens_llvm::lower_chunk(id, text, &parse, &store.get_section(id).env, check_cancelled);
    let is_unterminated = parse.is_unterminated;
    if retains_parse {
        *store.last_oversized_parse.lock() = Some((text.clone(), parse.with_text("")));
    }
    (lowered, ChunkItems::Llvm(Arc::new(items)), is_unterminated)
}

#[salsa::tracked(no_eq)]
pub(super) fn diagnostics(db: &dyn Db, input: ChunkInput) -> Diagnostics {
    let (store, id) = (db.store(), input.id(db));
    input.check_epoch(db);
    store.run_counts.lock().checks += 1;
    let (lowered, ..) = lower(db, input);
    let (diagnostics, dependencies) = match store.language {
        Language::Llvm => {
            // Requests after a keystroke in a very large function reuse the check's graphs. Any
            // other check drops them, so that memory does not grow with the size of the file.
            let shares_graphs = store.is_edited_and_oversized(id);
            let get_graphs =
                |index| shares_graphs.then(|| function::control_flow(db, input, index));
            check::check_llvm_chunk(
                store.create_llvm_module(store.get_section(id), db),
                lowered,
                get_graphs,
            )
        }
        Language::Fir => {
            let section = store.get_section(id);
            check::check_fir_chunk(store.create_fir_module(section, db), &section.env, lowered)
        }
    };
    store.get_slot(id).is_clean.store(diagnostics.0.is_empty(), Ordering::Relaxed);
    _ = store.get_slot(id).check_dependencies.set(dependencies);
    diagnostics
}

/// A tree takes about ten times the memory of its text. Sixty-four cover the screens that a user
/// moves between.
#[salsa::tracked(lru = 64, no_eq, returns(clone))]
pub(super) fn cached_syntax_tree(
    db: &dyn Db,
    input: ChunkInput,
    requested_range: TextRange,
) -> GreenNode {
    db.store().run_counts.lock().trees += 1;
    input.text(db);
    build_syntax_tree(db, input.id(db), requested_range).0
}

/// Returns the tree of an excerpt, and the first offset after `requested_range` that it omits.
pub(super) fn build_syntax_tree(
    db: &dyn Db,
    id: ChunkId,
    requested_range: TextRange,
) -> (GreenNode, TextSize) {
    fn build_from_parse<K: Kind>(
        parse: Parse<K>,
        requested_range: TextRange,
    ) -> (GreenNode, TextSize) {
        (parse.build_green_tree(), parse.find_next_skipped_offset(requested_range.end()))
    }
    match db.store().language {
        Language::Llvm => {
            build_from_parse(excerpt::parse_llvm(db, id, requested_range), requested_range)
        }
        Language::Fir => {
            build_from_parse(excerpt::parse_fir(db.store(), id, requested_range), requested_range)
        }
    }
}

#[salsa::tracked(no_eq)]
pub(super) fn chunk_line_index(db: &dyn Db, input: ChunkInput) -> LineIndex {
    super::position::build_line_index(input.text(db))
}

#[salsa::tracked(no_eq)]
pub(super) fn directive_candidates(db: &dyn Db, input: ChunkInput) -> DirectiveCandidates {
    DirectiveCandidates::from_text(input.text(db))
}
