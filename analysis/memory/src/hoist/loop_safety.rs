//! Which instructions of a loop are guaranteed to execute once the loop is entered.

use std::collections::BTreeSet;

use irlens_llvm::{
    AttrKind, AttributeIndex, BlockId, Inst, InstId, ModRef, Opcode, Predicate, Value,
    cfg::{FunctionAnalyses, Loop},
};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::effects::{InstEffects, SideEffects, is_unordered};

/// How many dominators are searched for the branch that skips a block.
const MAX_ANCESTORS: usize = 16;

/// Why an instruction might not execute.
#[derive(Clone, Copy)]
pub enum MayNotExecuteReason<'a> {
    /// This terminator may bypass it, or exit the loop.
    Branch(Inst<'a>),
    /// This instruction precedes it, and may throw, trap or never return.
    MayNotReturn(Inst<'a>),
    /// The inner loop with this latch terminator precedes it, and may not terminate.
    MayLoopForever(Inst<'a>),
}

/// The variant of [`MayNotExecuteReason`] for an instruction that is stored by its id.
#[derive(Clone, Copy, PartialEq, Eq)]
enum BarrierKind {
    Branch,
    MayNotReturn,
    MayLoopForever,
}

pub(super) struct LoopSafetyInfo {
    /// The blocks that the first iteration is guaranteed to enter.
    guaranteed_blocks: FxHashSet<BlockId>,
    /// The first instruction after which nothing is guaranteed to execute.
    barrier: Option<(BarrierKind, InstId)>,
}

impl LoopSafetyInfo {
    /// Visits `loop_` in reverse postorder. A block is guaranteed to execute if every pending edge
    /// leads to it, and nothing before it can exit the loop, throw or diverge.
    pub(super) fn new(function: &FunctionAnalyses, loop_: Loop) -> Self {
        let cfg = function.cfg();
        let mut guaranteed_blocks = FxHashSet::default();
        let mut pending = BTreeSet::from([(cfg.get_rpo_index(loop_.header()), loop_.header())]);
        let mut has_observable_effect = false;
        let barrier = 'search: loop {
            let Some((_, block)) = pending.pop_first() else { break None };
            if pending.is_empty() {
                guaranteed_blocks.insert(block);
            }
            for inst in function.body.iter_block_insts(block) {
                let effects = InstEffects::from_inst(function.module, inst);
                if !effects.is_guaranteed_to_transfer_execution() {
                    break 'search Some((BarrierKind::MayNotReturn, inst));
                }
                has_observable_effect |= is_observable(inst, effects);
            }

            let Some(branch) = function.body.get_terminator(block) else { continue };
            for &successor in cfg.get_successors(block) {
                if !loop_.contains(successor) {
                    if !skips_exit_in_first_iteration(branch, loop_) {
                        break 'search Some((BarrierKind::Branch, branch));
                    }
                } else if successor == loop_.header() {
                    break 'search Some((BarrierKind::Branch, branch));
                } else if cfg.get_rpo_index(successor) > cfg.get_rpo_index(block) {
                    pending.insert((cfg.get_rpo_index(successor), successor));
                } else if !must_terminate(function, branch, has_observable_effect) {
                    break 'search Some((BarrierKind::MayLoopForever, branch));
                }
            }
        };
        let barrier = barrier.and_then(|(kind, inst)| Some((kind, inst.id()?)));
        LoopSafetyInfo { guaranteed_blocks, barrier }
    }

    pub(super) fn find_may_not_execute_reason<'a>(
        &self,
        function: &FunctionAnalyses<'a>,
        inst: Inst<'a>,
    ) -> Option<MayNotExecuteReason<'a>> {
        let block = inst.block()?;
        let is_block_guaranteed = self.guaranteed_blocks.contains(&block);
        let Some((kind, barrier)) = self.barrier else {
            return (!is_block_guaranteed).then_some(MayNotExecuteReason::MayNotReturn(inst));
        };
        let barrier = function.body.get_inst(barrier);
        let reason = match kind {
            BarrierKind::Branch => MayNotExecuteReason::Branch(barrier),
            BarrierKind::MayNotReturn => MayNotExecuteReason::MayNotReturn(barrier),
            BarrierKind::MayLoopForever => MayNotExecuteReason::MayLoopForever(barrier),
        };
        if is_block_guaranteed {
            let follows_barrier = kind == BarrierKind::MayNotReturn
                && barrier.block() == Some(block)
                && barrier.id() < inst.id();
            return follows_barrier.then_some(reason);
        }

        let cfg = function.cfg();
        if barrier.block().and_then(|block| cfg.get_rpo_index(block)) < cfg.get_rpo_index(block)
            && (function.inst_dominates(barrier, inst) || cfg.get_predecessors(block).len() > 1)
        {
            return Some(reason);
        }

        // Report the nearest dominating conditional branch.
        let mut ancestors = function.dominators().iter_ancestors(block).skip(1).take(MAX_ANCESTORS);
        let branching_block = ancestors.find(|&ancestor| cfg.get_successors(ancestor).len() > 1);
        let branch = branching_block.and_then(|block| function.body.get_terminator(block));
        Some(branch.map_or(reason, MayNotExecuteReason::Branch))
    }
}

/// Whether the inner loop with the terminator `latch` may be assumed to terminate. Under
/// `mustprogress` it may still be infinite if `has_observable_effect` is set.
fn must_terminate<'a>(
    function: &FunctionAnalyses<'a>,
    latch: Inst<'a>,
    has_observable_effect: bool,
) -> bool {
    let module = function.module;
    let has_attribute =
        |kind| module.get_attribute(function.global, AttributeIndex::Function, kind).is_some();
    let options = latch.get_attachment("llvm.loop").and_then(|md| module.get_node(md));
    let mut option_names = (options.into_iter().flat_map(|options| options.operands()))
        .filter_map(|option| module.get_node(option)?.get_operand(0)?.as_str());
    let must_progress = has_attribute(AttrKind::MustProgress)
        || option_names.any(|name| name == "llvm.loop.mustprogress");
    has_attribute(AttrKind::WillReturn) || (must_progress && !has_observable_effect)
}

/// Whether `inst` counts as progress: it is volatile or atomic, synchronizes, may do I/O, or is
/// `llvm.sideeffect`.
fn is_observable(inst: Inst, effects: InstEffects) -> bool {
    let is_observable_call = inst.as_call().is_some_and(|call| match call.intrinsic_name() {
        // A `nosync` callee may still use `monotonic` atomics, which are modeled as writes.
        None => effects.may_write(),
        // These write inaccessible memory only to keep their position.
        Some("assume" | "experimental.noalias.scope.decl" | "pseudoprobe") => false,
        Some(_) => effects.memory.inaccessible.contains(ModRef::WRITE),
    });
    is_observable_call
        || effects.side_effects.contains(SideEffects::SYNCS)
        || inst.access().is_some() && !is_unordered(inst)
}

/// Whether `branch` stays in `loop_` in the first iteration, as in `for (i = 0; i < 8; i++)`.
fn skips_exit_in_first_iteration(branch: Inst, loop_: Loop) -> bool {
    let get_initial_constant = |value: Value| {
        let Some(phi) = value.as_inst() else { return value.as_int().zip(value.as_uint()) };
        if phi.opcode() != Opcode::Phi || phi.block() != Some(loop_.header()) {
            return None;
        }
        let starts = phi.incoming().filter(|&(_, from)| !loop_.contains(from));
        let start = starts.map(|(start, _)| start).all_equal_value().ok()?;
        start.as_int().zip(start.as_uint())
    };
    let find_taken_successor = || {
        if branch.opcode() != Opcode::Br {
            return None;
        }
        let condition = branch.get_operand(0)?;
        let outcome = match condition.as_inst_with_opcode(Opcode::ICmp) {
            Some(compare) => {
                let left = get_initial_constant(compare.get_operand(0)?)?;
                let right = get_initial_constant(compare.get_operand(1)?)?;
                evaluate_icmp(compare.predicate()?, left, right)?
            }
            None => get_initial_constant(condition)?.0 != 0,
        };
        branch.successors().nth(usize::from(!outcome))
    };
    find_taken_successor().is_some_and(|successor| loop_.contains(successor))
}

/// `left` and `right` are each a constant's signed and unsigned value.
fn evaluate_icmp(predicate: Predicate, left: (i64, u64), right: (i64, u64)) -> Option<bool> {
    use Predicate::*;
    let is_signed = matches!(predicate, Sgt | Sge | Slt | Sle);
    let order = if is_signed { left.0.cmp(&right.0) } else { left.1.cmp(&right.1) };
    match predicate {
        Eq => Some(order.is_eq()),
        Ne => Some(order.is_ne()),
        Sgt | Ugt => Some(order.is_gt()),
        Sge | Uge => Some(order.is_ge()),
        Slt | Ult => Some(order.is_lt()),
        Sle | Ule => Some(order.is_le()),
        _ => None,
    }
}
