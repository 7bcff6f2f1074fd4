//! Conservative reachability between instructions, in constant time per query.

use irlens_llvm::{
    BlockId, Inst, Value,
    cfg::{FunctionAnalyses, RpoInterval},
};

#[derive(Clone, Copy)]
pub struct Reachability<'f, 'a> {
    pub(super) function: &'f FunctionAnalyses<'a>,
    /// A call returns twice, which makes the whole function one cycle.
    pub(super) has_returns_twice_call: bool,
}

impl Reachability<'_, '_> {
    fn get_interval(&self, block: Option<BlockId>) -> Option<RpoInterval> {
        let interval = self.function.get_rpo_interval(block?)?;
        Some(if self.has_returns_twice_call {
            RpoInterval { first_rpo_index: 0, is_cyclic: true }
        } else {
            interval
        })
    }

    /// Whether `first` may have executed by the time that `second` completes. It is true if they
    /// are the same instruction.
    pub fn is_potentially_reachable(&self, first: Inst, second: Inst) -> bool {
        match (self.get_interval(first.block()), self.get_interval(second.block())) {
            (Some(from), Some(to)) if from.first_rpo_index == to.first_rpo_index => {
                from.is_cyclic || first.id() <= second.id()
            }
            (Some(from), Some(to)) => from.first_rpo_index < to.first_rpo_index,
            _ => true,
        }
    }

    /// Whether a value may be computed more than once in one call of the function.
    pub fn may_be_in_cycle(&self, value: Value) -> bool {
        let block = value.as_block().or_else(|| value.as_inst()?.block());
        block.is_some() && self.get_interval(block).is_none_or(|interval| interval.is_cyclic)
    }
}
