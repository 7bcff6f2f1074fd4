//! `speculate`: folds a diamond or triangle into `select`s.
//!
//! Branches are planned innermost first, and a folded branch then counts as straight-line code. A
//! nest of any depth is thus folded in one iteration, unless a proof inside it depends on the
//! program point.

use cranelift_entity::SecondaryMap;
use irlens_llvm::{BlockId, Inst, Opcode, Value, ValueId, cfg::FunctionAnalyses};
use irlens_memory::speculation::{PoisonFix, ProgramPoint, SpeculationAnalysis, is_pure};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    rewrite::{CodeFragment, InsertPoint, Rewrite, ValueRef, code, format_debug_location},
    speculative_execution::{self, format_inst_name},
    strip_debug::is_debug_statement,
};

struct BranchFold<'a> {
    branch: Inst<'a>,
    /// The blocks on the true path and on the false path to `merge`.
    arms: [Vec<BlockId>; 2],
    merge: BlockId,
    /// After the fold, `merge` has no other incoming edge.
    is_only_merge_predecessor: bool,
    /// Every instruction in the arms is speculatable at any program point.
    is_pure: bool,
}

pub(super) fn run(rewrite: &mut Rewrite) {
    let function = rewrite.function;
    let mut planner = FoldPlanner {
        function,
        speculation: SpeculationAnalysis::new(function),
        folds: FxHashMap::default(),
        removed_edge_counts: SecondaryMap::new(),
        is_absorbed: SecondaryMap::new(),
        poison_fixes: Vec::new(),
    };
    let mut branches = rewrite.collect_candidates(Opcode::Br);
    branches.retain(|branch| branch.uses().len() == 3);
    for &branch in branches.iter().rev() {
        planner.plan_fold(rewrite, branch);
    }
    if !planner.poison_fixes.is_empty() {
        return speculative_execution::apply_poison_fixes(rewrite, planner.poison_fixes);
    }
    let mut folder = BranchFolder {
        planner: &planner,
        rewrite,
        incoming_values: FxHashMap::default(),
        heads: FxHashMap::default(),
        shared_merges: Vec::new(),
    };
    for head in branches.iter().filter_map(|branch| branch.block()) {
        if let Some(fold) = planner.folds.get(&head)
            && !planner.is_absorbed[head]
        {
            folder.fold_outermost(head, fold);
        }
    }
    folder.update_shared_merge_phis();
}

struct FoldPlanner<'a> {
    function: &'a FunctionAnalyses<'a>,
    speculation: SpeculationAnalysis<'a, 'a>,
    /// Keyed by the block that the branch terminates.
    folds: FxHashMap<BlockId, BranchFold<'a>>,
    /// The number of incoming edges of each block that the folds remove.
    removed_edge_counts: SecondaryMap<BlockId, usize>,
    is_absorbed: SecondaryMap<BlockId, bool>,
    poison_fixes: Vec<PoisonFix<'a>>,
}

impl<'a> FoldPlanner<'a> {
    fn count_incoming_edges(&self, block: BlockId) -> usize {
        self.function.cfg().get_predecessors(block).len() - self.removed_edge_counts[block]
    }

    fn get_unique_successor(&self, block: BlockId) -> Option<BlockId> {
        let branch = self
            .function
            .body
            .get_terminator(block)
            .filter(|terminator| terminator.opcode() == Opcode::Br)?;
        self.folds
            .get(&block)
            .map(|fold| fold.merge)
            .or_else(|| branch.successors().exactly_one().ok())
    }

    /// The straight-line blocks starting at `next`, and the block that follows them.
    fn collect_arm_blocks(&self, rewrite: &Rewrite, mut next: BlockId) -> (Vec<BlockId>, BlockId) {
        let mut blocks = Vec::new();
        while self.count_incoming_edges(next) == 1
            && !rewrite.is_address_taken(next)
            && let Some(successor) = self.get_unique_successor(next)
        {
            blocks.push(std::mem::replace(&mut next, successor));
        }
        (blocks, next)
    }

    fn plan_fold(&mut self, rewrite: &mut Rewrite<'a>, branch: Inst<'a>) -> Option<()> {
        let (true_successor, false_successor) = branch.successors().collect_tuple()?;
        let ((true_arm, merge), (false_arm, false_merge)) = (
            self.collect_arm_blocks(rewrite, true_successor),
            self.collect_arm_blocks(rewrite, false_successor),
        );
        if merge != false_merge || true_successor == false_successor {
            rewrite.report_missed_optimization(|| {
                "its successors do not form a diamond or a triangle".to_owned()
            });
            return None;
        }
        let arms = [true_arm, false_arm];
        let blocks = || arms.iter().flatten().copied();
        let body = self.function.body;
        let insts_to_prove =
            blocks().flat_map(|block| body.iter_block_insts(block)).filter(|&inst| {
                !matches!(inst.opcode(), Opcode::Phi | Opcode::Br)
                    && !is_pure(inst.opcode())
                    && !is_debug_statement(inst)
            });
        let mut inner_folds = blocks().filter_map(|block| self.folds.get(&block));
        let is_nested = inner_folds.clone().next().is_some();
        let mut is_pure = inner_folds.all(|fold| fold.is_pure);
        let mut poison_fixes = Vec::new();
        for inst in insts_to_prove {
            // A speculatable call needs no proof. Any other proof must see the inner `select`s.
            is_pure &= inst.opcode() == Opcode::Call;
            let verdict = self
                .speculation
                .check_speculation_safety_at(inst, ProgramPoint::before_inst(branch));
            if !speculative_execution::is_proved_safe(self.function, &verdict) {
                rewrite.report_missed_optimization(|| {
                    format!(
                        "{} is not speculatable: {}",
                        format_inst_name(inst),
                        speculative_execution::format_first_blocker(&verdict)
                    )
                });
                return None;
            }
            poison_fixes.extend(verdict.poison_fixes);
        }
        if is_nested && !is_pure {
            return None;
        }
        self.poison_fixes.extend(poison_fixes);
        blocks().for_each(|block| self.is_absorbed[block] = true);
        self.removed_edge_counts[merge] += 1;
        let is_only_merge_predecessor = self.count_incoming_edges(merge) == 1;
        self.folds.insert(
            branch.block()?,
            BranchFold { branch, arms, merge, is_only_merge_predecessor, is_pure },
        );
        Some(())
    }
}

struct BranchFolder<'r, 'a> {
    planner: &'r FoldPlanner<'a>,
    rewrite: &'r mut Rewrite<'a>,
    /// The incoming value of each phi for each block, after the folds so far.
    incoming_values: FxHashMap<ValueId, FxHashMap<BlockId, ValueRef<'a>>>,
    /// The block that each folded block is merged into.
    heads: FxHashMap<BlockId, BlockId>,
    /// The merge blocks that had further predecessors.
    shared_merges: Vec<BlockId>,
}

impl<'a> BranchFolder<'_, 'a> {
    fn fold_outermost(&mut self, head: BlockId, fold: &BranchFold<'a>) {
        let body = self.planner.function.body;
        self.heads.insert(head, head);
        self.fold_branch(head, fold, fold.branch);
        let mut later_blocks = (head.as_u32() + 1..=fold.merge.as_u32()).map(BlockId::from_u32);
        let is_merge_adjacent =
            later_blocks.find(|&block| !self.planner.is_absorbed[block]) == Some(fold.merge);
        if fold.is_only_merge_predecessor
            && is_merge_adjacent
            && !self.rewrite.is_address_taken(fold.merge)
        {
            self.rewrite.delete(fold.branch);
            self.rewrite.merge_block(fold.merge, head);
        } else {
            self.rewrite.replace_operation(
                fold.branch,
                code!["br ", CodeFragment::from_typed_value(body.get_label(fold.merge))],
            );
            self.rewrite.drop_attachments(fold.branch, |attachment| {
                !["dbg", "llvm.loop"].contains(&attachment.kind())
            });
        }
    }

    /// Moves the arms, then the `select`s, to just before `outer_branch`.
    fn fold_branch(&mut self, head: BlockId, fold: &BranchFold<'a>, outer_branch: Inst<'a>) {
        for &block in fold.arms.iter().flatten() {
            stacker::maybe_grow(64 << 10, 1 << 20, || self.hoist_block(block, outer_branch));
        }
        let Some(condition) = fold.branch.get_operand(0) else { return };
        for phi in iter_phis(self.planner.function, fold.merge) {
            let incoming_values = self.incoming_values.entry(phi.value().id).or_insert_with(|| {
                phi.incoming().map(|(value, predecessor)| (predecessor, value.into())).collect()
            });
            let [true_value, false_value] =
                fold.arms.each_ref().map(|arm| incoming_values[arm.last().unwrap_or(&head)]);
            let build_select = || {
                code![
                    "select ",
                    CodeFragment::from_typed_value(condition),
                    ", ",
                    true_value.typed(),
                    ", ",
                    false_value.typed()
                ]
            };
            let value = match (true_value == false_value, fold.is_only_merge_predecessor) {
                (true, true) => {
                    self.rewrite.replace(phi, true_value);
                    true_value
                }
                (true, false) => true_value,
                (false, true) => {
                    self.rewrite.replace_operation(phi, build_select());
                    self.rewrite.move_to(phi, InsertPoint::Before(outer_branch));
                    phi.into()
                }
                (false, false) => {
                    let code = [build_select(), vec![format_debug_location(fold.branch)]].concat();
                    self.rewrite.insert_value(
                        InsertPoint::Before(outer_branch),
                        phi.ty(),
                        (phi.value(), "select"),
                        code,
                    )
                }
            };
            incoming_values.insert(head, value);
        }
        if !fold.is_only_merge_predecessor {
            self.shared_merges.push(fold.merge);
        }
    }

    fn hoist_block(&mut self, block: BlockId, outer_branch: Inst<'a>) {
        let function = self.planner.function;
        self.heads.extend(outer_branch.block().map(|head| (block, head)));
        for inst in function.body.iter_block_insts(block) {
            match inst.opcode() {
                // A phi with several entries belongs to an inner fold.
                Opcode::Phi if inst.uses().len() == 2 => {
                    self.rewrite.replace(inst, get_single_incoming_value(inst))
                }
                Opcode::Phi | Opcode::Br => {}
                // A hoisted debug record would wrongly apply to both paths, so it is dropped.
                _ if is_debug_statement(inst) => {}
                _ => {
                    speculative_execution::drop_ub_implying_annotations(self.rewrite, inst);
                    self.rewrite.move_to(inst, InsertPoint::Before(outer_branch));
                }
            }
        }
        if let Some(inner_fold) = self.planner.folds.get(&block) {
            self.fold_branch(block, inner_fold, outer_branch);
        }
        self.rewrite.delete_block(block);
    }

    /// Keeps one phi entry for each group of edges that were folded into one.
    fn update_shared_merge_phis(&mut self) {
        let function = self.planner.function;
        for &merge in self
            .shared_merges
            .iter()
            .unique()
            .filter(|&&merge| self.planner.count_incoming_edges(merge) > 1)
        {
            for phi in iter_phis(function, merge) {
                let (incoming_values, mut visited_heads) =
                    (&self.incoming_values[&phi.value().id], FxHashSet::default());
                self.rewrite.edit_incoming(phi, |value, predecessor| {
                    match self.heads.get(&predecessor) {
                        None => Some((value.into(), function.body.get_label(predecessor).into())),
                        Some(&head) => visited_heads.insert(head).then(|| {
                            (incoming_values[&head], function.body.get_label(head).into())
                        }),
                    }
                });
            }
        }
    }
}

fn get_single_incoming_value(phi: Inst<'_>) -> Value<'_> {
    phi.body.get_value(phi.uses().get_in_bounds(0).value)
}

pub(super) fn iter_phis<'a>(
    function: &FunctionAnalyses<'a>,
    block: BlockId,
) -> impl Iterator<Item = Inst<'a>> + use<'a> {
    function.body.iter_block_insts(block).take_while(|inst| inst.opcode() == Opcode::Phi)
}
