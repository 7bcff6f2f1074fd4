//! The graph of MemoryDefs and MemoryPhis.

use std::{ops::Range, sync::OnceLock};

use cranelift_entity::SecondaryMap;
use irlens_llvm::{BlockId, Inst, InstId, cfg::FunctionAnalyses};
use itertools::Itertools;

use crate::dominance_frontiers::DominanceFrontiers;

/// A version of memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum MemoryAccess {
    /// The version on entry to the function, and at the start of an unreachable block.
    #[default]
    LiveOnEntry,
    /// A MemoryDef, by its index in [`DefGraph::defs`].
    Def(u32),
    /// The MemoryPhi of this block.
    Phi(BlockId),
}

/// The versions of memory at the two ends of a block.
#[derive(Clone, Copy, Default)]
struct BlockAccesses {
    entry: MemoryAccess,
    exit: MemoryAccess,
}

/// Minimal SSA form for a set of MemoryDefs. Phis are placed on the first query that leaves a block.
pub(crate) struct DefGraph {
    defs: Vec<InstId>,
    blocks: OnceLock<SecondaryMap<BlockId, BlockAccesses>>,
}

impl DefGraph {
    /// `defs` must be in ascending order.
    pub(super) fn new<'a>(defs: impl Iterator<Item = Inst<'a>>) -> Self {
        let defs = defs.filter_map(Inst::id).collect_vec();
        debug_assert!(defs.is_sorted());
        DefGraph { defs, blocks: OnceLock::new() }
    }

    pub(crate) fn defs(&self) -> &[InstId] {
        &self.defs
    }

    /// The first MemoryDef whose instruction index is in `range`.
    pub(crate) fn find_first_def(&self, range: Range<u32>) -> Option<InstId> {
        let first = self.defs.get(self.count_defs_before(range.start));
        first.copied().filter(|def| def.as_u32() < range.end)
    }

    fn count_defs_before(&self, inst_index: u32) -> usize {
        self.defs.partition_point(|def| def.as_u32() < inst_index)
    }

    /// The version of memory that `inst`, a MemoryUse or a MemoryDef, takes as its operand.
    pub(crate) fn get_defining_access(
        &self,
        function: &FunctionAnalyses,
        inst: Inst,
    ) -> MemoryAccess {
        let def_count = self.defs.partition_point(|&def| Some(def) < inst.id());
        self.get_access_after_defs(function, inst.block(), def_count)
    }

    /// The version of memory immediately after `inst`.
    pub(crate) fn get_access_after(&self, function: &FunctionAnalyses, inst: Inst) -> MemoryAccess {
        let def_count = self.defs.partition_point(|&def| Some(def) <= inst.id());
        self.get_access_after_defs(function, inst.block(), def_count)
    }

    /// The version of memory at the position in `block` that has `def_count` of [`Self::defs`]
    /// before it.
    pub(super) fn get_access_after_defs(
        &self,
        function: &FunctionAnalyses,
        block: Option<BlockId>,
        def_count: usize,
    ) -> MemoryAccess {
        match def_count.checked_sub(1) {
            Some(last) if function.body.get_inst(self.defs[last]).block() == block => {
                MemoryAccess::Def(last as u32)
            }
            _ => self.get_block_accesses(function, block.unwrap_or(BlockId::ENTRY)).entry,
        }
    }

    /// The version of memory at the end of `block`, which must be reachable.
    pub(crate) fn get_exit_access(
        &self,
        function: &FunctionAnalyses,
        block: BlockId,
    ) -> MemoryAccess {
        self.get_block_accesses(function, block).exit
    }

    fn get_block_accesses(&self, function: &FunctionAnalyses, block: BlockId) -> BlockAccesses {
        self.blocks.get_or_init(|| self.compute_block_accesses(function))[block]
    }

    fn compute_block_accesses(
        &self,
        function: &FunctionAnalyses,
    ) -> SecondaryMap<BlockId, BlockAccesses> {
        let mut blocks: SecondaryMap<BlockId, BlockAccesses> = SecondaryMap::new();
        if self.defs.is_empty() {
            return blocks;
        }

        // Record the last MemoryDef of each block, and place the phis.
        let def_blocks = self.defs.iter().filter_map(|&def| function.body.get_inst(def).block());
        for (block, index) in def_blocks.clone().zip(0..) {
            blocks[block].exit = MemoryAccess::Def(index);
        }
        let phi_blocks =
            DominanceFrontiers::new(function).compute_iterated_frontier(def_blocks.dedup());

        // A block without a phi starts with the version that its immediate dominator ends with.
        let dominators = function.dominators();
        for &block in dominators.preorder() {
            let entry = match dominators.idom(block) {
                None => MemoryAccess::LiveOnEntry,
                Some(_) if phi_blocks.contains(&block) => MemoryAccess::Phi(block),
                Some(idom) => blocks[idom].exit,
            };
            blocks[block].entry = entry;
            if blocks[block].exit == MemoryAccess::LiveOnEntry {
                blocks[block].exit = entry;
            }
        }
        blocks
    }
}
