//! `licm`: hoists each invariant instruction out of as many loops as possible.

use irlens_llvm::{
    BlockId, Inst, Opcode, Value,
    cfg::{FunctionAnalyses, Loop, LoopId},
};
use irlens_memory::{
    alias::AliasAnalysis,
    hoist::{HoistAnalysis, HoistBlocker, HoistSafety},
};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    rewrite::{
        CodeFragment, InsertPoint, Rewrite, ValueRef, build_phi, code, format_debug_location,
    },
    speculate::iter_phis,
    speculative_execution::{self, format_inst_name},
};

pub(super) fn run(rewrite: &mut Rewrite) {
    let function = rewrite.function;
    let alias_analysis = AliasAnalysis::new(function);
    let mut planner = HoistPlanner {
        function,
        hoist_analysis: HoistAnalysis::new(&alias_analysis),
        exit_depths: FxHashMap::default(),
        preheader_cache: FxHashMap::default(),
    };
    let in_scope = rewrite.selected_inst().map(|focus| collect_loop_operands(function, focus));

    // Choose the target loop of each instruction, operands first.
    let mut moves = Vec::new();
    for &block in function.cfg().reverse_postorder() {
        let Some(innermost) = function.loops().get_innermost_loop(block) else { continue };
        for inst in function.body.iter_block_insts(block) {
            if in_scope.as_ref().is_none_or(|in_scope| in_scope.contains(&inst.value())) {
                moves.extend(
                    planner
                        .find_outermost_hoist(inst, innermost)
                        .map(|(target_loop, safety)| (inst, target_loop, safety)),
                );
            }
        }
    }
    if let Some(focus) =
        rewrite.selected_inst().filter(|focus| !planner.exit_depths.contains_key(&focus.value()))
    {
        return rewrite.report_missed_optimization(|| planner.format_hoist_blocker(focus));
    }

    // Poison fixes take an iteration of their own.
    let proofs = moves.iter().filter_map(|(_, _, safety)| match safety {
        HoistSafety::Speculated(verdict) => Some(verdict),
        HoistSafety::GuaranteedToExecute => None,
    });
    let poison_fixes =
        proofs.flat_map(|verdict| verdict.poison_fixes.iter().copied()).collect_vec();
    if !poison_fixes.is_empty() {
        return speculative_execution::apply_poison_fixes(rewrite, poison_fixes);
    }

    // Move the instructions, then terminate the new preheaders.
    let mut preheaders = FxHashMap::default();
    for (inst, target_loop, safety) in moves {
        let insert_point = *preheaders
            .entry(target_loop.header())
            .or_insert_with(|| get_or_insert_preheader(rewrite, target_loop));
        if let HoistSafety::Speculated(_) = safety {
            speculative_execution::drop_ub_implying_annotations(rewrite, inst);
        }
        rewrite.move_to(inst, insert_point);
    }
    for (header, insert_point) in preheaders
        .into_iter()
        .filter(|&(header, insert_point)| insert_point == InsertPoint::NewBlock(header))
    {
        let entering_terminator = function
            .dominators()
            .idom(header)
            .and_then(|predecessor| function.body.get_terminator(predecessor));
        let mut branch =
            code!["br ", CodeFragment::from_typed_value(function.body.get_label(header))];
        branch.extend(entering_terminator.map(format_debug_location));
        rewrite.insert_void(insert_point, branch);
    }
}

/// `inst` and its transitive operands that are defined in loops, excluding phis.
fn collect_loop_operands<'a>(
    function: &FunctionAnalyses<'a>,
    inst: Inst<'a>,
) -> FxHashSet<Value<'a>> {
    let (mut operands, mut worklist) = (FxHashSet::default(), vec![inst]);
    while let Some(inst) = worklist.pop() {
        let is_in_loop =
            inst.block().is_some_and(|block| function.loops().get_innermost_loop(block).is_some());
        if is_in_loop && inst.opcode() != Opcode::Phi && operands.insert(inst.value()) {
            worklist.extend(inst.operands().filter_map(Value::as_inst));
        }
    }
    operands
}

struct HoistPlanner<'f, 'a> {
    function: &'a FunctionAnalyses<'a>,
    hoist_analysis: HoistAnalysis<'f, 'a>,
    /// The depth of the outermost loop that each instruction is hoisted out of.
    exit_depths: FxHashMap<Value<'a>, u32>,
    preheader_cache: FxHashMap<LoopId, bool>,
}

impl<'a> HoistPlanner<'_, 'a> {
    fn find_outermost_hoist(
        &mut self,
        inst: Inst<'a>,
        innermost: Loop<'a>,
    ) -> Option<(Loop<'a>, HoistSafety<'a>)> {
        let mut best = None;
        let min_depth = match self.try_hoist_from_outside(inst, innermost) {
            Ok(hoist) => {
                best = Some(hoist);
                innermost.depth()
            }
            Err(min_depth) => min_depth,
        };
        let enclosing_loops = std::iter::successors(Some(innermost), |inner| inner.parent());
        for target_loop in enclosing_loops.take_while(|target_loop| target_loop.depth() > min_depth)
        {
            let Some(safety) = self.prove_hoist_safety(inst, target_loop) else { break };
            if self.can_have_preheader(target_loop) {
                best = Some((target_loop, safety));
            }
        }
        self.exit_depths
            .extend(best.as_ref().map(|(target_loop, _)| (inst.value(), target_loop.depth())));
        best
    }

    /// Checking a loop is linear in its size, so going outward through a deep nest is quadratic.
    /// This tries the outermost loop first. The error is the depth of a loop that `inst` cannot be
    /// hoisted out of.
    fn try_hoist_from_outside(
        &mut self,
        inst: Inst<'a>,
        innermost: Loop<'a>,
    ) -> Result<(Loop<'a>, HoistSafety<'a>), u32> {
        /// Nests up to this depth are checked from the inside out.
        const MAX_SHALLOW_DEPTH: u32 = 8;
        if innermost.depth() <= MAX_SHALLOW_DEPTH {
            return Err(0);
        }
        let mut min_depth = 0;
        for operand in inst.operands() {
            let Some(defining_block) = operand.as_inst().and_then(Inst::block) else { continue };
            let hoisted_depth = self.exit_depths.get(&operand).map_or(u32::MAX, |depth| depth - 1);
            min_depth =
                min_depth.max(innermost.count_common_loops(defining_block).min(hoisted_depth));
        }
        while let Some(target_loop) = innermost.get_ancestor_at_depth(min_depth + 1) {
            match self.hoist_analysis.check_hoistability(inst, target_loop) {
                Err(HoistBlocker::NotMovable | HoistBlocker::Ordered) => {
                    return Err(innermost.depth());
                }
                Err(HoistBlocker::Clobbered(clobber)) => {
                    let common_depth =
                        clobber.inst.block().map(|block| innermost.count_common_loops(block));
                    min_depth = target_loop.depth().max(common_depth.unwrap_or(0));
                }
                _ => {
                    let safety = self.prove_hoist_safety(inst, target_loop).ok_or(min_depth)?;
                    if !self.can_have_preheader(target_loop) {
                        return Err(min_depth);
                    }
                    return Ok((target_loop, safety));
                }
            }
        }
        Err(min_depth)
    }

    /// Returns `None` unless `inst` and its operands can be hoisted out of `target_loop`.
    fn prove_hoist_safety(&self, inst: Inst<'a>, target_loop: Loop<'a>) -> Option<HoistSafety<'a>> {
        let remains_in_loop = |operand: Value<'a>| {
            operand.as_inst().and_then(Inst::block).is_some_and(|block| target_loop.contains(block))
                && self.exit_depths.get(&operand).is_none_or(|&depth| depth > target_loop.depth())
        };
        if inst.operands().any(remains_in_loop) {
            return None;
        }
        self.hoist_analysis.check_hoistability(inst, target_loop).ok().filter(|safety| match safety
        {
            HoistSafety::Speculated(verdict) => {
                speculative_execution::is_proved_safe(self.function, verdict)
            }
            HoistSafety::GuaranteedToExecute => true,
        })
    }

    fn can_have_preheader(&mut self, target_loop: Loop<'a>) -> bool {
        *self
            .preheader_cache
            .entry(target_loop.id)
            .or_insert_with(|| can_have_preheader(self.function, target_loop))
    }

    fn format_hoist_blocker(&self, inst: Inst<'a>) -> String {
        let Some(target_loop) =
            inst.block().and_then(|block| self.function.loops().get_innermost_loop(block))
        else {
            return "it is not in a loop".into();
        };
        match self.hoist_analysis.check_hoistability(inst, target_loop) {
            Err(HoistBlocker::NotMovable) => {
                "it has side effects, or cannot be moved out of its block".into()
            }
            Err(HoistBlocker::Ordered) => "it is volatile or an ordered atomic".into(),
            Err(HoistBlocker::VariantOperand(operand)) => {
                format!("{} cannot leave the loop", format_inst_name(operand))
            }
            Err(HoistBlocker::Clobbered(clobber)) => {
                format!("`{}` may clobber the loaded memory", clobber.inst.text())
            }
            Err(HoistBlocker::TooManyWrites) => {
                "the loop has more writes than the clobber search checks".into()
            }
            Err(HoistBlocker::Conditional(_, verdict)) => {
                format!(
                    "it is not guaranteed to execute, and is not speculatable: {}",
                    speculative_execution::format_first_blocker(&verdict)
                )
            }
            Ok(_) => "a preheader cannot be inserted for the loop".into(),
        }
    }
}

/// The terminators that enter a loop, each once.
fn iter_entering_terminators<'a>(
    function: &'a FunctionAnalyses<'a>,
    target_loop: Loop<'a>,
) -> impl Iterator<Item = Inst<'a>> {
    let outside_edges = function
        .cfg()
        .get_predecessors(target_loop.header())
        .iter()
        .filter(move |&&predecessor| !target_loop.contains(predecessor));
    outside_edges.dedup().filter_map(|&predecessor| function.body.get_terminator(predecessor))
}

/// Edges to an exception pad, and those of `indirectbr` and `callbr`, cannot be redirected.
fn can_have_preheader<'a>(function: &'a FunctionAnalyses<'a>, target_loop: Loop<'a>) -> bool {
    iter_entering_terminators(function, target_loop).all(|terminator| match terminator.opcode() {
        Opcode::Br | Opcode::Switch | Opcode::CatchRet => true,
        Opcode::Invoke => terminator.successors().nth(1) != Some(target_loop.header()),
        _ => false,
    })
}

/// The insertion point at the end of the loop's preheader. The caller must terminate a new
/// preheader.
fn get_or_insert_preheader<'a>(
    rewrite: &mut Rewrite<'a>,
    target_loop: Loop<'a>,
) -> InsertPoint<'a> {
    let (function, header) = (rewrite.function, target_loop.header());
    let existing =
        target_loop.preheader(function.cfg()).and_then(|block| function.body.get_terminator(block));
    if let Some(branch) = existing.filter(|terminator| terminator.opcode() == Opcode::Br) {
        return InsertPoint::Before(branch);
    }
    let (label, insert_point) =
        (rewrite.insert_block_before(header, "preheader"), InsertPoint::NewBlock(header));
    iter_entering_terminators(function, target_loop)
        .for_each(|terminator| rewrite.redirect_edges(terminator, header, label));
    for header_phi in iter_phis(function, header) {
        let outside_edges =
            || header_phi.incoming().filter(|&(_, predecessor)| !target_loop.contains(predecessor));
        let mut start = Some(match outside_edges().map(|(value, _)| value).all_equal_value() {
            Ok(value) => ValueRef::from(value),
            Err(_) => {
                let entries = outside_edges().map(|(value, predecessor): (_, BlockId)| {
                    (value.into(), function.body.get_label(predecessor))
                });
                rewrite.insert_value(
                    insert_point,
                    header_phi.ty(),
                    (header_phi.value(), "start"),
                    build_phi(header_phi.ty(), entries),
                )
            }
        });
        rewrite.edit_incoming(header_phi, |value, predecessor| {
            match target_loop.contains(predecessor) {
                true => Some((value.into(), function.body.get_label(predecessor).into())),
                false => start.take().zip(Some(label)),
            }
        });
    }
    insert_point
}
