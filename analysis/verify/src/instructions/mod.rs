//! The checks that are local to one instruction or constant expression.

mod atomics;
pub(super) mod bundles;
pub(super) mod calls;
pub(super) mod casts;
mod inline_asm;
pub(super) mod memory;
pub(super) mod operators;
pub(super) mod special_arguments;
mod tail_calls;

use irlens_base::Diagnostics;
use irlens_llvm::{
    Body, Call, Flags, Inst, Module, Opcode, OutOfLineValue, Signature, Type, ValueKind,
    cfg::FunctionAnalyses,
};
use operators::INVALID_OPERAND;

use super::{
    attributes,
    control_flow::{phis, terminators},
    error::{VerifierResult, ensure},
    keywords::find_opcode_range,
    signatures,
    versioned::VersionedCheck,
};
use crate::error::RecordErrors;

/// Whether `inst` and its operands were lowered without an error.
#[inline]
fn is_fully_lowered(inst: Inst) -> bool {
    !inst.is_broken()
        && inst
            .operands()
            .all(|operand| !operand.ty().is_unknown() && operand.kind() != ValueKind::Invalid)
}

pub(super) fn check_expressions(module: &Module, body: &Body, diagnostics: &mut Diagnostics) {
    for expression in body.expressions().filter(|&expression| is_fully_lowered(expression)) {
        diagnostics.record_result(check_operator(module, expression));
    }
}

#[inline]
pub(super) fn check_inst(function: &FunctionAnalyses, inst: Inst, diagnostics: &mut Diagnostics) {
    if !is_fully_lowered(inst) {
        return;
    }
    let Some(call) = inst.as_call() else {
        diagnostics.record_result(
            check_non_call(function, inst).and_check(|| check_result(function.module, inst)),
        );
        return;
    };
    if let Some(signature) = call.signature().filter(|signature| !signature.result.is_unknown())
        && diagnostics.record_result(check_call(function, call, signature))
    {
        attributes::check_call(function.module, call, signature, diagnostics);
    }
}

#[inline]
fn check_non_call(function: &FunctionAnalyses, inst: Inst) -> VerifierResult {
    use Opcode::*;
    let module = function.module;
    match inst.opcode() {
        Load | Store => {
            memory::check_access(module, inst).and_check(|| atomics::check_inst(module, inst))
        }
        Fence | CmpXchg | AtomicRmw => atomics::check_inst(module, inst),
        Alloca => memory::check_alloca(module, inst)
            .and_check(|| special_arguments::check_alloca(function, inst).since(15)),
        Select => operators::check_select(inst).and_check(|| operators::check_fast_math(inst)),
        Phi => phis::check_type(inst).and_check(|| operators::check_fast_math(inst)),
        CatchPad => operators::check_catchpad_arguments(inst).since(23),
        ExtractValue | InsertValue => operators::check_aggregate_operation(module, inst),
        opcode if opcode.is_terminator() => terminators::check_terminator(function, inst),
        _ => check_operator(module, inst),
    }
}

/// Checks the operators, most of which may also be constant expressions.
#[inline]
fn check_operator(module: &Module, inst: Inst) -> VerifierResult {
    use Opcode::*;
    match inst.opcode() {
        GetElementPtr => memory::check_gep(module, inst),
        ICmp | FCmp => operators::check_comparison(inst),
        ExtractElement | InsertElement | ShuffleVector => operators::check_vector_operation(inst),
        opcode if opcode.is_binary() || opcode == FNeg => operators::check_arithmetic(inst),
        opcode if opcode.is_cast() => casts::check_cast(module, inst),
        _ => Ok(()),
    }
}

#[inline]
fn check_result(module: &Module, inst: Inst) -> VerifierResult {
    let (opcode, ty) = (inst.opcode(), inst.ty());
    ensure!(
        (ty != Type::METADATA || opcode.is_call())
            && ty.signature().is_none()
            && !operators::is_opaque(module, ty),
        INVALID_OPERAND,
        find_opcode_range(inst),
        "`{opcode}` cannot produce a value of type `{ty}`"
    );
    Ok(())
}

#[inline]
fn check_call(function: &FunctionAnalyses, call: Call, signature: &Signature) -> VerifierResult {
    let (module, inst) = (function.module, call.inst);
    calls::check_arguments(module, call, signature)
        .and_check(|| check_result(module, inst))
        .and_check(|| operators::check_fast_math(inst))
        .and_check(|| signatures::check_call(module, call, signature))
        .and_check(|| match call.callee().as_out_of_line() {
            Some(OutOfLineValue::InlineAsm { .. }) => {
                inline_asm::check_constraints(module, call, signature)
            }
            _ if inst.opcode() == Opcode::CallBr => calls::check_callbr(call),
            _ => Ok(()),
        })
        .and_check(|| match inst.flags().contains(Flags::MUSTTAIL) {
            true => tail_calls::check_musttail_call(function, call, signature),
            false => Ok(()),
        })
        .and_check(|| bundles::check_bundles(module, call))
        .and_check(|| special_arguments::check_call(function, call))
}
