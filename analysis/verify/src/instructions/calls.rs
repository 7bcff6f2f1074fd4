//! A call's arguments against its function type, and what `callbr` may call.

use irlens_base::{code, wording::format_count};
use irlens_llvm::{
    BlockId, Body, Call, Inst, Module, Opcode, Signature, Type, intrinsics::is_reserved,
};

use crate::{
    error::{VerifierError, VerifierResult, check_condition, ensure},
    versioned::VersionedCheck,
};

code! {
    /// The arguments do not match the call's function type. LLVM does not compare that type with
    /// the callee's declared type.
    CALL_ARGUMENTS = "call-arguments", Error, ll:
        "define void @f(ptr %g) {\n  call void (i32, ...) %g(i64 1)\n  ret void\n}";

    /// `callbr` calls inline assembly that does not unwind, or `@llvm.amdgcn.kill`.
    INVALID_CALLBR = "invalid-callbr", Error, ll:
        "define void @f() {\n  callbr void @f() to label %a []\na:\n  ret void\n}";
}

#[inline]
pub(crate) fn check_arguments(
    module: &Module,
    call: Call,
    signature: &Signature,
) -> VerifierResult {
    let (uses, expected) = (call.argument_uses(), signature.parameters.len());
    let callee = call.inst.uses().get_in_bounds(0).range;
    for ((argument, operand), &ty) in call.arguments().zip(uses).zip(&signature.parameters) {
        let (actual, range) = (argument.ty(), operand.typed_range());
        ensure!(
            !actual.conflicts_with(ty),
            CALL_ARGUMENTS,
            range,
            "argument has type `{actual}`: the call's function type expects `{ty}`"
        );
    }
    ensure!(
        uses.len() == expected || uses.len() > expected && signature.variadic,
        CALL_ARGUMENTS,
        uses.get(expected).map_or(callee, |extra| extra.typed_range()),
        "`{}` takes {}{}, but this call has {}",
        call.function_type(),
        if signature.variadic { "at least " } else { "" },
        format_count(expected, "argument"),
        uses.len()
    );
    check_alignments(module, call, signature).since(15)
}

#[inline]
fn check_alignments(module: &Module, call: Call, signature: &Signature) -> VerifierResult {
    let is_intrinsic = || call.callee_name().is_some_and(is_reserved);
    for (operand, &ty) in call.argument_uses().iter().zip(&signature.parameters) {
        ensure!(
            !is_overaligned(module, ty) || is_intrinsic(),
            CALL_ARGUMENTS,
            operand.typed_range(),
            "the alignment of the argument type `{ty}` exceeds the maximum of 2^32 bytes"
        );
    }
    let result = signature.result;
    check_condition!(
        !is_overaligned(module, result) || is_intrinsic(),
        CALL_ARGUMENTS,
        call.inst.uses().get_in_bounds(0).range,
        "the alignment of the return type `{result}` exceeds the maximum of 2^32 bytes"
    )
}

#[inline]
fn is_overaligned(module: &Module, ty: Type) -> bool {
    (ty.is_vector() || ty.is_aggregate())
        && module.get_abi_align(ty).is_some_and(|align| align > 1 << 32)
}

/// Checks a `callbr` whose callee is not inline assembly.
pub(crate) fn check_callbr(call: Call) -> VerifierResult {
    let range = call.inst.uses().get_in_bounds(0).range;
    if call.intrinsic_name() != Some("amdgcn.kill") {
        let message = "`callbr` can only call inline assembly or `@llvm.amdgcn.kill`";
        return Err(VerifierError::new(&INVALID_CALLBR, range, message));
    }
    ensure!(
        call.bundles().is_empty(),
        INVALID_CALLBR,
        call.bundles()[0].range,
        "a `callbr` of an intrinsic takes no operand bundles"
    );
    let starts_with_unreachable = |block| {
        find_first_inst(call.inst.body, block).is_some_and(|first| {
            first.opcode() == Opcode::Unreachable
                || first.intrinsic_name() == Some("amdgcn.unreachable")
        })
    };
    let indirect_destinations: Vec<_> = call.inst.successors().skip(1).collect();
    ensure!(
        matches!(indirect_destinations[..], [block] if starts_with_unreachable(block)),
        INVALID_CALLBR,
        range,
        "this `callbr` needs one indirect destination, which starts with `unreachable`"
    );
    Ok(())
}

fn find_first_inst(body: &Body, block: BlockId) -> Option<Inst<'_>> {
    body.iter_block_insts(block).find(|&inst| !is_debug_info(inst))
}

/// Whether `inst` is a debug record, or a call that LLVM converts to one. Neither counts as an
/// instruction.
pub(crate) fn is_debug_info(inst: Inst) -> bool {
    inst.opcode().is_debug_record()
        || inst.intrinsic_name().is_some_and(|name| name.starts_with("dbg."))
}
