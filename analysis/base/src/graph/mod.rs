//! Algorithms on a control-flow graph of either language: traversal orders, dominators and loops.
//!
//! All algorithms are iterative and take near-linear time.

mod cfg;
mod dominators;
mod flat_multimap;
mod loops;
mod rpo_intervals;
#[cfg(test)]
mod test_graphs;

pub use cfg::Cfg;
use cranelift_entity::entity_impl;
pub use dominators::DominatorTree;
pub use flat_multimap::FlatMultimap;
pub use loops::{Loop, LoopId, LoopInfo};
pub use rpo_intervals::{RpoInterval, RpoIntervals, compute_rpo_intervals};

/// Ids increase in source order; the entry block is [`BlockId::ENTRY`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BlockId(u32);
entity_impl!(BlockId, "block");

impl BlockId {
    pub const ENTRY: BlockId = BlockId(0);
}
