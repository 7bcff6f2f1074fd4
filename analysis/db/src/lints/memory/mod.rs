//! The lints about memory accesses. They share one pass over the function, and one decomposition of
//! each address.

pub mod foreign_access;
mod length_dispatch;
pub mod pointer_as_integer;
mod prior_accesses;
mod psub_poison;
mod storage_reuse;
mod target_type_pun;
mod tbaa_conflict;

use irlens_base::Diagnostics;
use irlens_llvm::{Inst, Opcode, cfg::FunctionAnalyses};
use irlens_memory::{alias::AliasAnalysis, pointer_decomposition::decompose_shallow};

pub(super) use self::tbaa_conflict::TBAA_CONFLICT;
use self::{
    length_dispatch::LengthDispatch, pointer_as_integer::PointerLoads, prior_accesses::OverlapIndex,
};

pub(super) fn check_memory_accesses(function: &FunctionAnalyses, out: &mut Diagnostics) {
    let (body, cfg) = (function.body, function.cfg());
    let aliases = AliasAnalysis::new(function);
    let dispatch = LengthDispatch::new(function);
    let (mut pointer_loads, mut casts) = (PointerLoads::default(), Vec::new());
    let (mut overlap_index, blocks) =
        if body.insts().any(|inst| needs_prior_accesses(function, inst)) {
            (Some(OverlapIndex::default()), function.dominators().preorder())
        } else {
            (None, cfg.reverse_postorder())
        };

    let insts = blocks.iter().flat_map(|&block| body.iter_block_insts(block));
    for inst in insts.filter(|inst| !inst.is_broken()) {
        if let Some(call) = inst.as_call() {
            foreign_access::check_call(function, &dispatch, call, out);
            psub_poison::check_psub(function, inst, out);
        } else if inst.opcode() == Opcode::IntToPtr && pointer_as_integer::is_cast_of_load(inst) {
            casts.push(inst);
        }
        let Some((pointer, ty)) = inst.accessed_pointer_and_type() else { continue };
        let Some(size) = function.module.store_size(ty) else { continue };
        let address = decompose_shallow(function, pointer);
        foreign_access::check_access(function, &dispatch, inst, &address, size, out);
        if let Some(overlap_index) = &mut overlap_index {
            let prior_accesses = overlap_index.insert_access(function, inst, &address, size);
            tbaa_conflict::check_access(&aliases, inst, prior_accesses, out);
            target_type_pun::check_load(&aliases, inst, prior_accesses, out);
            pointer_loads.record_load(inst, prior_accesses);
        }
    }

    // Each load is reported with its first cast in reverse postorder.
    casts.sort_by_key(|cast| cast.block().and_then(|block| cfg.get_rpo_index(block)));
    for cast in casts {
        pointer_loads.check_cast(&aliases, cast, out);
    }
}

/// Whether a lint that compares two accesses may apply to `inst`.
fn needs_prior_accesses(function: &FunctionAnalyses, inst: Inst) -> bool {
    if inst.opcode() == Opcode::IntToPtr {
        return pointer_as_integer::is_cast_of_load(inst);
    }
    inst.accessed_pointer_and_type().is_some_and(|(_, ty)| {
        inst.get_attachment("tbaa").is_some() || function.module.find_target_type(ty).is_some()
    })
}
