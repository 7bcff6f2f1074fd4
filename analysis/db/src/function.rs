//! The queries per function: control flow, MemorySSA, speculation verdicts and FIR storage subsets.
//!
//! Each depends on the lowering of its chunk through salsa. All but the control flow also read
//! symbols from the index, which salsa does not track, and some do so lazily, after the query has
//! returned. So they are reachable only together with a module whose resolver records the reads.
//! Those accumulate in the [`FunctionTable`], and a refresh increments the function's epoch when one
//! of the symbols has changed.

use std::{cell::OnceCell, ops::Deref, sync::Arc};

use irlens_base::{ChunkChange, ChunkId, DependencySet};
use irlens_fir::{address::AddressAnalysis, storage::StorageAnalysis};
use irlens_llvm::{
    Global, Inst, InstId, Module,
    cfg::{FunctionAnalyses, FunctionGraphs},
};
use irlens_memory::{
    alias::AliasAnalysis, memory_ssa::MemorySsa, speculation::SpeculationAnalysis,
};
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};
use salsa::Setter;

use super::{
    Chunk,
    queries::{self, ChunkInput, Database, Db},
};

/// Identifies a function by its chunk and its index among that chunk's globals or FIR items.
#[salsa::input]
struct FunctionInput {
    #[returns(copy)]
    chunk: ChunkInput,
    #[returns(copy)]
    index: u32,
    /// Incremented when a symbol that the function's cached analyses read has changed.
    #[returns(copy)]
    epoch: u32,
}

/// The functions that have been queried. Entries are reused, since salsa never frees an input.
pub(super) type FunctionTable = FxHashMap<(ChunkId, u32), FunctionEntry>;

pub(super) struct FunctionEntry {
    input: FunctionInput,
    /// The symbols read by the function's cached analyses, and by the requests that extended them.
    dependencies: DependencySet,
}

/// The CFG, dominators, loops and def-use lists of global `index`, each built on first use. They
/// depend only on the body.
///
/// They take less memory than the body itself, and inlay hints need them for every function on the
/// screen, so the limit covers several screens of short functions.
#[salsa::tracked(lru = 128, no_eq)]
pub(super) fn control_flow(db: &dyn Db, chunk: ChunkInput, _index: u32) -> FunctionGraphs {
    queries::lower(db, chunk);
    db.store().run_counts.lock().control_flows += 1;
    FunctionGraphs::default()
}

/// The MemorySSA of a function, whose parts are built on first use. With its write index per loop
/// it can exceed the size of the body, so the limit covers only one screen of short functions and
/// the few that a user moves between.
#[salsa::tracked(lru = 32, no_eq)]
fn memory_ssa(db: &dyn Db, function: FunctionInput) -> MemorySsa {
    let id = track_inputs(db, function);
    let (store, index) = (db.store(), function.index(db));
    store.run_counts.lock().memory_ssas += 1;
    let module = store.create_llvm_module(store.get_section(id), db);
    let items = store.llvm_items.get(id).expect("a queried chunk is lowered");
    let graphs = control_flow(db, function.chunk(db), index);
    let global = &items.globals[index as usize];
    let memory_ssa = MemorySsa::new(&FunctionAnalyses::with_graphs(&module, global, graphs));
    record_dependencies(db, function, &module.resolver.into_dependencies());
    memory_ssa
}

/// Whether each instruction that has been asked about is speculatable. A verdict's reasons borrow
/// the IR, so they are not stored; they are derived from the cached MemorySSA when displayed.
///
/// An entry takes a few bytes, so the limit is that of [`control_flow`], which has the same users.
#[salsa::tracked(lru = 128, no_eq)]
fn speculation_verdicts(db: &dyn Db, function: FunctionInput) -> SpeculationVerdicts {
    track_inputs(db, function);
    db.store().run_counts.lock().speculation_verdicts += 1;
    SpeculationVerdicts::default()
}

#[derive(Default)]
struct SpeculationVerdicts(Mutex<FxHashMap<InstId, bool>>);

/// The storage subsets of a FIR function.
///
/// A result has one entry per declared member, so it is small. The hover on a COMMON block compares
/// the functions that use it, and the limit leaves room for those.
#[salsa::tracked(lru = 256, no_eq, returns(clone))]
fn storage_analysis(db: &dyn Db, function: FunctionInput) -> Arc<StorageAnalysis> {
    let (store, id) = (db.store(), track_inputs(db, function));
    store.run_counts.lock().storage_analyses += 1;
    let module = store.create_fir_module(store.get_section(id), db);
    let (lowered, ..) = queries::lower(db, function.chunk(db));
    let item = module.iter_functions(lowered).nth(function.index(db) as usize);
    let item = item.expect("the index is that of an item of the chunk");
    let storages = StorageAnalysis::new(item, &mut AddressAnalysis::new(item));
    record_dependencies(db, function, &module.resolver.into_dependencies());
    Arc::new(storages)
}

/// Makes the running query depend on the lowering and the epoch of `function`, and returns its chunk.
fn track_inputs(db: &dyn Db, function: FunctionInput) -> ChunkId {
    let chunk = function.chunk(db);
    queries::lower(db, chunk);
    function.epoch(db);
    chunk.id(db)
}

fn record_dependencies(db: &dyn Db, function: FunctionInput, dependencies: &DependencySet) {
    let key = (function.chunk(db).id(db), function.index(db));
    add_dependencies(&mut db.store().functions.lock(), key, dependencies);
}

fn add_dependencies(table: &mut FunctionTable, key: (ChunkId, u32), dependencies: &DependencySet) {
    if let Some(entry) = table.get_mut(&key) {
        entry.dependencies.extend(dependencies);
        entry.dependencies = std::mem::take(&mut entry.dependencies).finish();
    }
}

impl Database {
    fn get_function_input(&self, id: ChunkId, index: u32) -> FunctionInput {
        let create_entry = || FunctionEntry {
            input: FunctionInput::new(self, self.store.get_slot(id).input, index, 0),
            dependencies: DependencySet::default(),
        };
        self.store.functions.lock().entry((id, index)).or_insert_with(create_entry).input
    }

    /// Invalidates the cached analyses in `section` that read one of `changes`. Salsa itself
    /// invalidates those of the `relowered` chunks, so only their dependencies are reset.
    pub(super) fn invalidate_functions(
        &mut self,
        section: usize,
        relowered: &[ChunkChange],
        changes: &DependencySet,
    ) {
        let relowered: FxHashSet<_> = relowered.iter().map(|change| change.lowered.chunk).collect();
        let mut stale = Vec::new();
        for (&(id, _), entry) in self.store.functions.lock().iter_mut() {
            if relowered.contains(&id) {
                entry.dependencies = DependencySet::default();
            } else if self.store.get_slot(id).section as usize == section
                && entry.dependencies.overlaps(changes)
            {
                entry.dependencies = DependencySet::default();
                stale.push(entry.input);
            }
        }
        for input in stale {
            let epoch = input.epoch(self).wrapping_add(1);
            input.set_epoch(self).to(epoch);
        }
    }
}

/// One LLVM function with its analyses, for the duration of a request. It dereferences to
/// [`FunctionAnalyses`], whose module records the symbols that the analyses read.
pub struct FunctionContext<'a> {
    analyses: FunctionAnalyses<'a>,
    /// `None` if the analyses are transient.
    queries: Option<(&'a Database, FunctionInput)>,
    transient_memory_ssa: OnceCell<MemorySsa>,
}

impl<'a> FunctionContext<'a> {
    /// Creates a context whose analyses are dropped with it.
    pub(super) fn new_transient(module: &'a Module<'a>, global: &'a Global) -> Self {
        let analyses = FunctionAnalyses::new(module, global);
        FunctionContext { analyses, queries: None, transient_memory_ssa: OnceCell::new() }
    }

    fn get_memory_ssa(&self) -> &MemorySsa {
        match self.queries {
            Some((db, input)) => memory_ssa(db, input),
            None => self.transient_memory_ssa.get_or_init(|| MemorySsa::new(&self.analyses)),
        }
    }

    /// Creates an alias analysis that uses the function's MemorySSA.
    pub fn create_alias_analysis(&self) -> AliasAnalysis<'_, 'a> {
        AliasAnalysis::with_memory_ssa(&self.analyses, self.get_memory_ssa())
    }

    /// Creates a speculation analysis that uses the function's MemorySSA.
    pub fn create_speculation_analysis(&self) -> SpeculationAnalysis<'_, 'a> {
        SpeculationAnalysis::with_memory_ssa(&self.analyses, self.get_memory_ssa())
    }

    /// Returns the cached verdict on `inst`, which `speculation` computes if there is none.
    /// `speculation` must come from [`FunctionContext::create_speculation_analysis`] on `self`.
    pub fn is_speculatable(
        &self,
        speculation: &SpeculationAnalysis<'_, 'a>,
        inst: Inst<'a>,
    ) -> bool {
        debug_assert!(std::ptr::eq(inst.body, self.body));
        let compute = || speculation.check_speculation_safety(inst).is_speculatable();
        let Some(((db, input), id)) = self.queries.zip(inst.id()) else { return compute() };
        let SpeculationVerdicts(verdicts) = speculation_verdicts(db, input);
        let cached = verdicts.lock().get(&id).copied();
        cached.unwrap_or_else(|| {
            let is_speculatable = compute();
            verdicts.lock().insert(id, is_speculatable);
            is_speculatable
        })
    }
}

impl<'a> Deref for FunctionContext<'a> {
    type Target = FunctionAnalyses<'a>;

    fn deref(&self) -> &FunctionAnalyses<'a> {
        &self.analyses
    }
}

/// Adds the reads of `module` to the dependencies of function `key` when it is dropped. That
/// includes unwinding: a canceled request may already have extended a cached analysis.
struct DependencyRecorder<'a> {
    db: &'a Database,
    key: (ChunkId, u32),
    module: Option<Module<'a>>,
}

impl Drop for DependencyRecorder<'_> {
    fn drop(&mut self) {
        if let Some(module) = self.module.take() {
            let dependencies = module.resolver.into_dependencies();
            add_dependencies(&mut self.db.store.functions.lock(), self.key, &dependencies);
        }
    }
}

impl<'a> Chunk<'a> {
    /// Calls `operation` with the cached analyses of `global`. Panics if `global` is not one of this
    /// chunk's [globals](Chunk::globals).
    pub fn with_function<T>(
        self,
        global: &'a Global,
        operation: impl FnOnce(&FunctionContext) -> T,
    ) -> T {
        let index = self.items().and_then(|items| items.globals.element_offset(global));
        let index = index.expect("the global belongs to this chunk") as u32;
        let (db, input) = (self.db, self.db.get_function_input(self.id, index));
        let graphs = control_flow(db, input.chunk(db), index);

        // A module caches type sizes and records their dependencies once, so each function needs
        // its own.
        let mut recorder = DependencyRecorder { db, key: (self.id, index), module: None };
        let module = recorder.module.insert(self.module());
        operation(&FunctionContext {
            analyses: FunctionAnalyses::with_graphs(module, global, graphs),
            queries: Some((db, input)),
            transient_memory_ssa: OnceCell::new(),
        })
    }

    /// The cached storage subsets of `function`, which may be in any chunk of the document.
    pub fn storage_analysis(self, function: irlens_fir::Function) -> Arc<StorageAnalysis> {
        let index = function.module.get_items(function.chunk).items.element_offset(function.item);
        let index = index.expect("a function's item belongs to its chunk") as u32;
        storage_analysis(self.db, self.db.get_function_input(function.chunk.chunk, index))
    }
}
