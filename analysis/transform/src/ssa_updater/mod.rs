//! On-demand SSA construction: finds the definition of a variable that reaches a program point.
//!
//! A variable costs time in proportion to its writes and their iterated dominance frontier,
//! regardless of how many blocks it is live in. The caller creates only the phis that it queries.

#[cfg(test)]
mod tests;

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use irlens_llvm::{BlockId, Inst, cfg::FunctionAnalyses};
use irlens_memory::dominance_frontiers::DominanceFrontiers;
use rustc_hash::FxHashSet;

/// The dominance information that all variables of one function share.
pub(crate) struct SsaContext<'a> {
    function: &'a FunctionAnalyses<'a>,
    /// For each block, the preorder indices of its subtree in the dominator tree.
    subtrees: SecondaryMap<BlockId, Range<u32>>,
    frontiers: DominanceFrontiers,
}

impl<'a> SsaContext<'a> {
    pub(crate) fn new(function: &'a FunctionAnalyses<'a>) -> Self {
        let dominators = function.dominators();
        let mut subtrees: SecondaryMap<BlockId, Range<u32>> =
            SecondaryMap::with_capacity(function.cfg().block_count());
        for (index, &block) in dominators.preorder().iter().enumerate().rev() {
            let start = index as u32;
            let end = dominators.get_children(block).iter().map(|&child| subtrees[child].end).max();
            subtrees[block] = start..end.unwrap_or(start + 1);
        }
        SsaContext { function, subtrees, frontiers: DominanceFrontiers::new(function) }
    }
}

/// The definition of a variable that reaches a program point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Definition {
    /// No write reaches the point.
    LiveOnEntry,
    /// The write with this index in the list given to [`SsaUpdater::new`].
    Write(usize),
    /// A phi at the start of this block.
    Phi(BlockId),
}

/// The reaching definitions of one variable.
pub(crate) struct SsaUpdater<'c, 'a> {
    context: &'c SsaContext<'a>,
    writes: Vec<Inst<'a>>,
    phi_blocks: FxHashSet<BlockId>,
    /// The live-out definition of each block, run-length encoded by dominator tree preorder index.
    live_out_runs: Vec<(u32, Definition)>,
}

impl<'c, 'a> SsaUpdater<'c, 'a> {
    /// `writes` must be reachable and in source order.
    pub(crate) fn new(context: &'c SsaContext<'a>, writes: Vec<Inst<'a>>) -> Self {
        debug_assert!(writes.is_sorted_by_key(|write| write.id()));

        // The last write of each block, then the phis.
        let mut definitions: Vec<(BlockId, Definition)> = (writes.iter().enumerate().rev())
            .filter_map(|(index, write)| Some((write.block()?, Definition::Write(index))))
            .collect();
        definitions.dedup_by_key(|&mut (block, _)| block);
        let defining_blocks = definitions.iter().map(|&(block, _)| block);
        let phi_blocks = context.frontiers.compute_iterated_frontier(defining_blocks);
        definitions.extend(phi_blocks.iter().map(|&block| (block, Definition::Phi(block))));

        // The sort is stable, so a block's last write takes precedence over its phi.
        definitions.sort_by_key(|&(block, _)| context.subtrees[block].start);
        definitions.dedup_by_key(|&mut (block, _)| block);
        let live_out_runs = flatten_nested_ranges(
            (definitions.into_iter())
                .map(|(block, definition)| (context.subtrees[block].clone(), definition)),
        );
        SsaUpdater { context, writes, phi_blocks, live_out_runs }
    }

    /// The definition that reaches the end of `block`, which must be reachable.
    pub(crate) fn get_definition_at_end(&self, block: BlockId) -> Definition {
        debug_assert!(self.context.function.cfg().is_reachable(block));
        let preorder_index = self.context.subtrees[block].start;
        let run_count = self.live_out_runs.partition_point(|&(start, _)| start <= preorder_index);
        self.live_out_runs[run_count - 1].1
    }

    /// The definition that reaches `inst`, which must be reachable.
    pub(crate) fn get_definition_before(&self, inst: Inst) -> Definition {
        let block = inst.block().unwrap_or(BlockId::ENTRY);
        let preceding_count = self.writes.partition_point(|write| write.id() < inst.id());
        match preceding_count.checked_sub(1) {
            Some(last) if self.writes[last].block() == Some(block) => Definition::Write(last),
            _ if self.phi_blocks.contains(&block) => Definition::Phi(block),
            _ => match self.context.function.dominators().idom(block) {
                Some(idom) => self.get_definition_at_end(idom),
                None => Definition::LiveOnEntry,
            },
        }
    }
}

/// Converts nested `ranges`, sorted by start, into runs that each have the innermost definition.
fn flatten_nested_ranges(
    ranges: impl Iterator<Item = (Range<u32>, Definition)>,
) -> Vec<(u32, Definition)> {
    let mut runs = vec![(0, Definition::LiveOnEntry)];
    let mut enclosing: Vec<(u32, Definition)> = Vec::new();
    let sentinel = (u32::MAX..u32::MAX, Definition::LiveOnEntry);
    for (range, definition) in ranges.chain([sentinel]) {
        while let Some((end, _)) = enclosing.pop_if(|innermost| innermost.0 <= range.start) {
            runs.push((end, enclosing.last().map_or(Definition::LiveOnEntry, |outer| outer.1)));
        }
        runs.push((range.start, definition));
        enclosing.push((range.end, definition));
    }
    runs
}
