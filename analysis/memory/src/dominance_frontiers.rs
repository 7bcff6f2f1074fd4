//! Dominance frontiers, which determine where SSA construction places phis.

use cranelift_entity::SecondaryMap;
use irlens_llvm::{BlockId, cfg::FunctionAnalyses};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

/// Each frontier omits the blocks that iteration finds through a loop header, because in a deep
/// loop nest their number is quadratic. Only the iterated frontier is therefore exposed.
pub struct DominanceFrontiers {
    frontiers: SecondaryMap<BlockId, SmallVec<BlockId, 2>>,
}

impl DominanceFrontiers {
    pub fn new(function: &FunctionAnalyses) -> Self {
        let (cfg, dominators) = (function.cfg(), function.dominators());
        let mut frontiers: SecondaryMap<BlockId, SmallVec<_, _>> = SecondaryMap::new();
        // A strict dominator that is in a block's frontier: the header of an enclosing loop.
        let mut headers: SecondaryMap<BlockId, Option<BlockId>> = SecondaryMap::new();
        for &join in cfg.reverse_postorder().iter().rev() {
            let Some(idom) = dominators.idom(join) else { continue };
            for &from in cfg.get_predecessors(join).iter().filter(|&&from| cfg.is_reachable(from)) {
                let mut next = Some(from);
                while let Some(block) = next
                    && block != idom
                    && frontiers[block].last() != Some(&join)
                {
                    next = headers[block]
                        .filter(|&header| dominators.strictly_dominates(idom, header));
                    if next.is_none() {
                        frontiers[block].push(join);
                        if dominators.strictly_dominates(join, block) {
                            headers[block] = Some(join);
                        }
                        next = dominators.idom(block);
                    }
                }
            }
        }
        DominanceFrontiers { frontiers }
    }

    /// The blocks that need a phi for a variable that is defined in `defining_blocks`.
    pub fn compute_iterated_frontier(
        &self,
        defining_blocks: impl IntoIterator<Item = BlockId>,
    ) -> FxHashSet<BlockId> {
        let mut worklist = Vec::from_iter(defining_blocks);
        let mut phi_blocks = FxHashSet::default();
        while let Some(block) = worklist.pop() {
            worklist.extend(self.frontiers[block].iter().filter(|&&join| phi_blocks.insert(join)));
        }
        phi_blocks
    }
}
