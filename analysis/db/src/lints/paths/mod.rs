//! Which blocks provably never run. No lint reports a hazard in one.
//!
//! One pass in reverse postorder evaluates each branch condition. It uses constants, value ranges,
//! the stores that reach a load, the incoming values of live edges, and the dominating branches.

mod evaluate;
pub(super) mod forwarding;
pub(super) mod guards;

use irlens_llvm::{BlockId, Inst, Opcode, Value, cfg::FunctionAnalyses};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use self::{evaluate::Evaluator, forwarding::StoreToLoadForwarding};

pub(super) struct LivePaths<'f, 'a> {
    function: &'f FunctionAnalyses<'a>,
    forwarding: StoreToLoadForwarding<'f, 'a>,
    /// How many blocks of the reverse postorder have been evaluated.
    evaluated_count: usize,
    dead_blocks: FxHashSet<BlockId>,
    dead_edges: FxHashSet<(BlockId, BlockId)>,
    /// For each block with one entering edge, the condition of that edge's branch and its value.
    guards: FxHashMap<BlockId, (Value<'a>, i128)>,
}

impl<'f, 'a> LivePaths<'f, 'a> {
    pub(super) fn new(function: &'f FunctionAnalyses<'a>) -> Self {
        let (evaluated_count, dead_blocks, dead_edges, guards) = Default::default();
        let forwarding = StoreToLoadForwarding::new(function);
        LivePaths { function, forwarding, evaluated_count, dead_blocks, dead_edges, guards }
    }

    /// Whether `block` provably never runs. Only the blocks before it are evaluated.
    pub(super) fn is_dead(&mut self, block: BlockId) -> bool {
        let cfg = self.function.cfg();
        let Some(rpo_index) = cfg.get_rpo_index(block) else { return true };
        while self.evaluated_count <= rpo_index {
            self.evaluate_block(cfg.reverse_postorder()[self.evaluated_count]);
            self.evaluated_count += 1;
        }
        self.dead_blocks.contains(&block)
    }

    /// An edge that has not been evaluated yet counts as live.
    fn is_edge_live(&self, from: BlockId, to: BlockId) -> bool {
        self.function.cfg().is_reachable(from)
            && !self.dead_blocks.contains(&from)
            && !self.dead_edges.contains(&(from, to))
    }

    fn evaluate_block(&mut self, block: BlockId) {
        let function = self.function;
        let is_live_entry_edge = |&from: &BlockId| {
            self.is_edge_live(from, block) && !function.dominators().dominates(block, from)
        };
        if block != BlockId::ENTRY
            && !function.cfg().get_predecessors(block).iter().any(is_live_entry_edge)
        {
            self.dead_blocks.insert(block);
            return;
        }

        let terminator = function.body.get_terminator(block).filter(|inst| !inst.is_broken());
        let Some(branch) = terminator.and_then(Branch::from_terminator) else { return };
        let Some(condition_range) = Evaluator::new(self, block).compute_range(branch.condition)
        else {
            return;
        };
        let possible_cases =
            branch.cases.iter().filter(|(case_value, _)| condition_range.may_equal(*case_value));
        let mut live_targets = possible_cases.map(|&(_, to)| to).collect_vec();
        let value_count = (condition_range.unsigned.max - condition_range.unsigned.min)
            .min(condition_range.signed.max - condition_range.signed.min)
            + 1;
        if (live_targets.len() as i128) < value_count {
            live_targets.extend(branch.default);
        }
        let live_targets: FxHashSet<_> = live_targets.into_iter().collect();

        let targets = branch.cases.iter().map(|&(_, to)| to).chain(branch.default);
        let edge_counts = targets.clone().counts();
        self.dead_edges
            .extend(targets.filter(|to| !live_targets.contains(to)).map(|to| (block, to)));
        for &(case_value, to) in &branch.cases {
            if edge_counts[&to] == 1
                && function.dominators().get_unique_entering_predecessor(to) == Some(block)
            {
                self.guards.insert(to, (branch.condition, case_value));
            }
        }
    }
}

/// A conditional `br` or a `switch`.
struct Branch<'a> {
    condition: Value<'a>,
    cases: Vec<(i128, BlockId)>,
    default: Option<BlockId>,
}

impl<'a> Branch<'a> {
    fn from_terminator(terminator: Inst<'a>) -> Option<Self> {
        let get_target = |index| terminator.get_operand(index)?.as_block();
        let (cases, default) = match terminator.opcode() {
            Opcode::Br => (vec![(1, get_target(1)?), (0, get_target(2)?)], None),
            Opcode::Switch => {
                let cases =
                    terminator.operands().skip(2).tuples().map(|(case_value, to): (Value, _)| {
                        Some((i128::from(case_value.as_int()?), to.as_block()?))
                    });
                (cases.collect::<Option<_>>()?, Some(get_target(1)?))
            }
            _ => return None,
        };
        Some(Branch { condition: terminator.get_operand(0)?, cases, default })
    }
}
