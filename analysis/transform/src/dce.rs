//! `dce`: removes unreachable blocks, and instructions that no side effect depends on.

use cranelift_entity::SecondaryMap;
use irlens_llvm::{BlockId, Inst, Opcode, ValueId};
use irlens_memory::effects;

use super::Rewrite;

pub(super) fn run(rewrite: &mut Rewrite) {
    let (function, body) = (rewrite.function, rewrite.function.body);
    let is_reachable = |block| function.cfg().is_reachable(block);
    // An address-taken block must be retained, and it may branch to any other block.
    let retains_all_blocks =
        !rewrite.context.address_taken.iter().all(|&block| is_reachable(block));
    let is_retained = |block| retains_all_blocks || is_reachable(block);
    let is_live = mark_live_values(rewrite, is_retained);
    if let Some(focus) = rewrite.selected_inst() {
        return remove_focused_inst(rewrite, focus, &is_live, is_retained);
    }
    remove_unreachable_blocks(rewrite, is_retained);
    for inst in body.insts().filter(|inst| !is_live[inst.value().id]) {
        rewrite.delete(inst);
    }
}

/// Propagates liveness backward from side effects, so that a cycle of phis with no other user is
/// dead.
fn mark_live_values(
    rewrite: &Rewrite,
    is_retained: impl Fn(BlockId) -> bool,
) -> SecondaryMap<ValueId, bool> {
    let body = rewrite.function.body;
    let insts = body
        .blocks()
        .filter(|&block| is_retained(block))
        .flat_map(|block| body.iter_block_insts(block));
    let mut worklist: Vec<Inst> = insts
        .filter(|&inst| !effects::is_trivially_removable(rewrite.function.module, inst))
        .collect();
    let mut is_live = SecondaryMap::with_capacity(body.values().len());
    worklist.iter().for_each(|inst| is_live[inst.value().id] = true);
    while let Some(inst) = worklist.pop() {
        for (index, operand) in inst.operands().enumerate() {
            let incoming_block =
                (inst.opcode() == Opcode::Phi).then(|| inst.get_operand(index + 1)?.as_block());
            if let Some(definition) = operand.as_inst()
                && incoming_block.flatten().is_none_or(&is_retained)
                && !std::mem::replace(&mut is_live[operand.id], true)
            {
                worklist.push(definition);
            }
        }
    }
    is_live
}

fn remove_unreachable_blocks(rewrite: &mut Rewrite, is_retained: impl Fn(BlockId) -> bool) {
    let (body, cfg) = (rewrite.function.body, rewrite.function.cfg());
    for block in body.blocks() {
        if !is_retained(block) {
            rewrite.delete_block(block);
        } else if !cfg.get_predecessors(block).iter().all(|&predecessor| is_retained(predecessor)) {
            for phi in body.iter_block_insts(block).filter(|inst| inst.opcode() == Opcode::Phi) {
                rewrite.edit_incoming(phi, |value, predecessor| {
                    is_retained(predecessor)
                        .then(|| (value.into(), body.get_label(predecessor).into()))
                });
            }
        }
    }
}

/// Removes `focus` and its users, which are also dead. Unreachable blocks may reference each other,
/// so they are removed together.
fn remove_focused_inst<'a>(
    rewrite: &mut Rewrite<'a>,
    focus: Inst<'a>,
    is_live: &SecondaryMap<ValueId, bool>,
    is_retained: impl Fn(BlockId) -> bool,
) {
    if !focus.block().is_some_and(&is_retained) {
        return remove_unreachable_blocks(rewrite, is_retained);
    }
    if is_live[focus.value().id] {
        let has_effect = !effects::is_trivially_removable(rewrite.function.module, focus);
        let reason = if has_effect { "it may have side effects" } else { "its result is used" };
        return rewrite.report_missed_optimization(|| reason.to_owned());
    }
    let mut worklist = vec![focus];
    while let Some(inst) = worklist.pop() {
        let is_dead = !is_live[inst.value().id] && inst.block().is_some_and(&is_retained);
        if is_dead && !rewrite.is_deleted(inst) {
            rewrite.delete(inst);
            worklist.extend(rewrite.function.iter_users(inst.value()));
        }
    }
}
