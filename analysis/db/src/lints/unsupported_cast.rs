//! Address space casts that the target does not have.

use irlens_base::{Diagnostics, code};
use irlens_llvm::{Inst, Module, Opcode, cfg::FunctionAnalyses};
use irlens_target::CastKind;

code! {
    /// The triple's target has no cast between these two address spaces, so the result is poison, or
    /// code generation fails. LLVM's verifier accepts it.
    UNSUPPORTED_CAST = "unsupported-cast", Warning, ll: concat!(
        "target triple = \"nvptx64-nvidia-cuda\"\n",
        "define ptr addrspace(3) @f(ptr addrspace(1) %p) {\n",
        "  %q = addrspacecast ptr addrspace(1) %p to ptr addrspace(3)\n  ret ptr addrspace(3) %q\n}"
    );
}

pub(super) fn check_casts(function: &FunctionAnalyses, out: &mut Diagnostics) {
    if function.module.target().address_spaces().is_empty() {
        return;
    }
    for inst in function.body.insts().chain(function.body.expressions()) {
        if inst.opcode() == Opcode::AddrSpaceCast && !inst.is_broken() {
            check_cast(function.module, inst, out);
        }
    }
}

fn check_cast(module: &Module, inst: Inst, out: &mut Diagnostics) {
    let from = inst.get_operand(0).and_then(|source| source.ty().scalar_type().address_space());
    let Some((from, to)) = from.zip(inst.ty().scalar_type().address_space()) else { return };
    let target = module.target();
    let cast = target.classify_cast(from, to);
    // Within an `as:` group, `cast-group-target` already reports it.
    if cast.kind == CastKind::Unsupported && !module.layout().is_noop_cast(from, to) {
        let (arch, from, to) = (target.arch(), target.format_space(from), target.format_space(to));
        let message =
            format!("{arch} has no cast from address space {from} to {to}: {}", cast.reason);
        out.report(&UNSUPPORTED_CAST, inst.range(), message);
    }
}
