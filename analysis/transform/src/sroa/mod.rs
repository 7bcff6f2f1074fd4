//! `sroa`: scalar replacement of aggregates. Promotes the bytes of an `alloca` to SSA values.
//!
//! `slices` collects the accesses to an `alloca`, `partitions` splits it where they start and end,
//! and `promote` rewrites each promotable partition in SSA form. The others stay in the `alloca`.
//! If the address passes through a phi or a select, `phi_select` first speculates the loads.

mod convert;
mod debug;
mod partitions;
mod phi_select;
mod promote;
mod slices;

use std::cell::OnceCell;

use irlens_llvm::{Inst, Opcode};

use self::{
    debug::DebugRecordIndex, partitions::Partitions, phi_select::PhiSelectSpeculator,
    slices::AllocaSlices,
};
use super::{Rewrite, ssa_updater::SsaContext};

pub(super) fn run(rewrite: &mut Rewrite) {
    let function = rewrite.function;
    let (ssa_context, records) = (OnceCell::new(), OnceCell::new());
    let mut speculator = PhiSelectSpeculator::new(function);
    let mut promotable = Vec::new();
    for alloca in rewrite.collect_candidates(Opcode::Alloca) {
        match AllocaSlices::from_alloca(function, alloca) {
            Ok(slices) if slices.phis_and_selects.is_empty() => promotable.push(slices),
            Ok(slices) => speculator.analyze_slices(rewrite, &slices),
            Err(error) => rewrite.report_missed_optimization(|| error.format_reason()),
        }
    }
    if speculator.apply_rewrites(rewrite) {
        return;
    }
    for slices in promotable {
        // A copy between two `alloca`s is rewritten for only one of them per iteration.
        if slices.accesses.iter().any(|slice| rewrite.is_deleted(slice.inst)) {
            continue;
        }
        let partitions = Partitions::from_slices(function, &slices);
        if let Some(reason) = partitions.get_refusal_reason() {
            rewrite.report_missed_optimization(|| reason.to_owned());
            continue;
        }
        let ssa_context = ssa_context.get_or_init(|| SsaContext::new(function));
        promote::promote_partitions(
            rewrite,
            ssa_context,
            records.get_or_init(|| DebugRecordIndex::new(function)),
            &slices,
            &partitions,
        );
    }
}

fn is_reachable(rewrite: &Rewrite, inst: Inst) -> bool {
    inst.block().is_some_and(|block| rewrite.function.cfg().is_reachable(block))
}
