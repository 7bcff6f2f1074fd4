//! MemorySSA: all of memory as one SSA variable, and the walker that searches it for clobbers.
//!
//! As in LLVM, an instruction that may write is a *MemoryDef*, a *MemoryPhi* merges the versions of
//! memory at a join, and *liveOnEntry* is the version on entry. An instruction that only reads is a
//! *MemoryUse*. It is not stored: its defining access is found by binary search.
//!
//! [`MemorySsa`] holds only ids, so it can be cached per function. Each of its parts is computed on
//! first use, from the [`FunctionAnalyses`] that the query passes.

mod access_list;
mod access_table;
mod def_graph;
#[cfg(test)]
mod tests;
mod walker;
mod write_index;

use std::{cell::OnceCell, sync::OnceLock};

use cranelift_entity::EntityRef;
use irlens_llvm::{
    Inst, InstId, Module,
    cfg::{FunctionAnalyses, Loop},
};

pub use self::{
    access_table::AccessTable,
    walker::{ClobberWalker, DefsBetween, WalkStep},
};
pub(crate) use self::{def_graph::DefGraph, write_index::WriteIndex};
use crate::{
    effects::{InstEffects, returns_twice},
    hoist::LoopSummary,
    speculation::Deallocators,
    stack::{StackRestoreInfo, is_stackrestore},
};

const DEALLOCATOR_SET_COUNT: usize = Deallocators::all().bits() as usize + 1;

/// The memory analyses of one function whose cost is proportional to its size.
pub struct MemorySsa {
    inst_count: usize,
    all_defs: OnceLock<DefGraph>,
    /// Indexed by the bits of [`Deallocators`].
    deallocating_defs: [OnceLock<DefGraph>; DEALLOCATOR_SET_COUNT],
    writing_calls: OnceLock<DefGraph>,
    access_list: OnceLock<access_list::AccessList>,
    /// Indexed by loop id.
    loop_summaries: OnceLock<Vec<OnceLock<Box<LoopSummary>>>>,
    pub(crate) has_returns_twice_call: OnceLock<bool>,
    pub(crate) declares_scope_in_cycle: OnceLock<bool>,
    pub(crate) has_safepoints: OnceLock<bool>,
    pub(crate) stack_restores: StackRestoreInfo,
}

impl MemorySsa {
    /// Every later query must pass the same `function`.
    pub fn new(function: &FunctionAnalyses) -> Self {
        MemorySsa {
            inst_count: function.body.insts().len(),
            all_defs: OnceLock::new(),
            deallocating_defs: Default::default(),
            writing_calls: OnceLock::new(),
            access_list: OnceLock::new(),
            loop_summaries: OnceLock::new(),
            has_returns_twice_call: OnceLock::new(),
            declares_scope_in_cycle: OnceLock::new(),
            has_safepoints: OnceLock::new(),
            stack_restores: StackRestoreInfo::default(),
        }
    }

    /// Every MemoryDef, in ascending order.
    pub fn get_defs(&self, function: &FunctionAnalyses) -> &[InstId] {
        self.get_def_graph(function).defs()
    }

    fn get_def_graph(&self, function: &FunctionAnalyses) -> &DefGraph {
        debug_assert_eq!(self.inst_count, function.body.insts().len());
        self.all_defs.get_or_init(|| {
            let insts = function.body.insts();
            DefGraph::new(insts.filter(|&inst| is_memory_def(function.module, inst)))
        })
    }

    /// The graph restricted to the MemoryDefs of one of `kinds`.
    pub(crate) fn get_deallocation_graph(
        &self,
        function: &FunctionAnalyses,
        kinds: Deallocators,
    ) -> &DefGraph {
        self.deallocating_defs[usize::from(kinds.bits())].get_or_init(|| {
            let defs = self.get_defs(function).iter().map(|&id| function.body.get_inst(id));
            let get_kinds = |def| Deallocators::from_inst(function.module, def);
            DefGraph::new(defs.filter(|&def| get_kinds(def).intersects(kinds)))
        })
    }

    /// The graph restricted to the calls that may write, other than lifetime markers.
    pub(crate) fn get_call_def_graph(&self, function: &FunctionAnalyses) -> &DefGraph {
        self.writing_calls.get_or_init(|| {
            let calls = function.iter_calls().filter(|call| {
                InstEffects::from_inst(function.module, call.inst).may_write()
                    && !call.intrinsic_name().is_some_and(|name| name.starts_with("lifetime."))
            });
            DefGraph::new(calls.map(|call| call.inst))
        })
    }

    pub(crate) fn get_loop_summary(
        &self,
        function: &FunctionAnalyses,
        loop_: Loop,
    ) -> &LoopSummary {
        let allocate = || function.loops().iter().map(|_| OnceLock::new()).collect();
        self.loop_summaries.get_or_init(allocate)[loop_.id.index()].get_or_init(Box::default)
    }
}

/// A `returns_twice` call or an `llvm.stackrestore` changes memory regardless of its attributes.
fn is_memory_def<'a>(module: &Module<'a>, inst: Inst<'a>) -> bool {
    InstEffects::from_inst(module, inst).may_write()
        || inst.as_call().is_some_and(|call| is_stackrestore(inst) || returns_twice(module, call))
}

/// A borrowed [`MemorySsa`], or an owned one that is created on first use.
#[derive(Default)]
pub(crate) struct LazyMemorySsa<'f> {
    borrowed: Option<&'f MemorySsa>,
    owned: OnceCell<Box<MemorySsa>>,
}

impl<'f> LazyMemorySsa<'f> {
    pub(crate) fn from_borrowed(memory_ssa: &'f MemorySsa) -> Self {
        LazyMemorySsa { borrowed: Some(memory_ssa), owned: OnceCell::new() }
    }

    pub(crate) fn get_or_create(&self, function: &FunctionAnalyses) -> &MemorySsa {
        match self.borrowed {
            Some(memory_ssa) => memory_ssa,
            None => self.owned.get_or_init(|| Box::new(MemorySsa::new(function))),
        }
    }
}
