//! Values whose uses are restricted: `swifterror`, `inalloca`, `preallocated`, and the parameters
//! of a `naked` function.

use irlens_base::{Diagnostics, code};
use irlens_llvm::{
    AttrKind, AttributeIndex, Call, Flags, Inst, InstPayload, Module, Opcode, Value, ValueKind,
    cfg::FunctionAnalyses,
};
use irlens_target::VersionSet;

use super::bundles;
use crate::{
    error::{RecordErrors, VerifierError, VerifierResult, ensure},
    keywords::FindKeyword,
};

code! {
    /// A `swifterror` value is lowered to a register. It is a `swifterror` parameter or `alloca` of
    /// one pointer, and may only be loaded from, stored to, or passed as a `swifterror` argument.
    SWIFT_ERROR = "swifterror", Error, ll:
        "define ptr @f(ptr swifterror %error) {\n  ret ptr %error\n}";

    /// An `inalloca` argument must come from an `alloca inalloca`, and a `preallocated` argument
    /// from the `@llvm.call.preallocated.setup` in the call's `"preallocated"` bundle.
    STACK_ARGUMENT = "stack-argument", Error, ll:
        "define void @f(ptr %g) {\n  %p = alloca i8\n  call void %g(ptr inalloca(i8) %p)\n  ret void\n}";

    /// A `naked` function has no prologue, so its IR cannot use its parameters. Only its inline
    /// assembly can access them.
    NAKED_PARAMETER = "naked-parameter", Error, ll: "define i8 @f(i8 %n) naked {\n  ret i8 %n\n}";
}

pub(crate) fn check_parameters(function: &FunctionAnalyses, diagnostics: &mut Diagnostics) {
    let parameter =
        |index: usize| Some(function.body.get_value(function.body.parameters().get(index)?.value));
    for attribute in function.global.attributes() {
        if let (AttributeIndex::Parameter(index), Some(AttrKind::SwiftError)) =
            (attribute.index, attribute.kind())
        {
            diagnostics.record_result(
                parameter(index as usize).map_or(Ok(()), |swifterror_value| {
                    check_swifterror_uses(function, swifterror_value)
                }),
            );
        }
    }
    if function
        .module
        .get_attribute(function.global, AttributeIndex::Function, AttrKind::Naked)
        .is_some()
    {
        for use_ in (0..).map_while(parameter).filter_map(|value| function.uses(value).next()) {
            diagnostics
                .report(
                    &NAKED_PARAMETER,
                    use_.operand().range,
                    "a `naked` function cannot use its parameters",
                )
                .restrict_to_versions(VersionSet::since(20));
        }
    }
}

#[inline]
pub(crate) fn check_alloca(function: &FunctionAnalyses, alloca: Inst) -> VerifierResult {
    if !alloca.flags().contains(Flags::SWIFTERROR) {
        return Ok(());
    }
    let is_pointer = matches!(alloca.payload(), InstPayload::Alloca { ty, .. } if ty.is_pointer());
    let is_single = alloca.alloca_count() == Some(1);
    ensure!(
        is_pointer && is_single,
        SWIFT_ERROR,
        alloca.find_keyword("swifterror"),
        "a `swifterror` `alloca` must allocate exactly one pointer"
    );
    check_swifterror_uses(function, alloca.value())
}

fn has_attribute(module: &Module, call: Call, index: usize, kind: AttrKind) -> bool {
    module.find_call_attribute(call, AttributeIndex::Parameter(index as u32), kind).is_some()
}

fn check_swifterror_uses(function: &FunctionAnalyses, swifterror_value: Value) -> VerifierResult {
    for use_ in function.uses(swifterror_value).filter(|use_| !use_.inst.is_broken()) {
        let is_allowed = match (use_.inst.opcode(), use_.inst.as_call()) {
            (Opcode::Load, _) => true,
            (Opcode::Store, _) => use_.inst.get_operand(1) == Some(swifterror_value),
            (Opcode::Call | Opcode::Invoke, Some(call)) => {
                !(1..=call.argument_uses().len()).contains(&use_.index)
                    || has_attribute(function.module, call, use_.index - 1, AttrKind::SwiftError)
                    || function.module.env.is_incomplete
            }
            _ => false,
        };
        ensure!(
            is_allowed,
            SWIFT_ERROR,
            use_.operand().range,
            "`{swifterror_value}` is `swifterror`, so it can only be loaded from, stored to, or passed as `swifterror`"
        );
    }
    Ok(())
}

#[inline]
pub(crate) fn check_call(function: &FunctionAnalyses, call: Call) -> VerifierResult {
    let declared = function.module.get_callee(call).map_or(&[][..], |callee| callee.attributes());
    for attribute in call.attributes().iter().chain(declared) {
        if let (
            AttributeIndex::Parameter(index),
            Some(kind @ (AttrKind::SwiftError | AttrKind::InAlloca | AttrKind::Preallocated)),
        ) = (attribute.index, attribute.kind())
        {
            check_argument(function, call, index as usize, kind)?;
        }
    }
    Ok(())
}

fn check_argument(
    function: &FunctionAnalyses,
    call: Call,
    index: usize,
    kind: AttrKind,
) -> VerifierResult {
    let Some(argument) =
        call.get_argument(index).filter(|argument| argument.kind() != ValueKind::Invalid)
    else {
        return Ok(());
    };
    let range = call.argument_uses().get_in_bounds(index).range;
    let base = argument.strip_casts_and_geps(|gep| gep.flags().contains(Flags::INBOUNDS));
    let alloca = base.as_inst_with_opcode(Opcode::Alloca);
    let is_fixed = call.signature().is_some_and(|signature| index < signature.parameters.len());
    match kind {
        AttrKind::InAlloca if index + 1 == call.argument_uses().len() => {
            if let Some(alloca) = alloca.filter(|alloca| !alloca.flags().contains(Flags::INALLOCA))
            {
                let error = VerifierError::new(
                    &STACK_ARGUMENT,
                    range,
                    "an `inalloca` argument must come from an `alloca inalloca`",
                );
                return Err(error.with_related(alloca.range(), "allocated here"));
            }
        }
        AttrKind::SwiftError if is_fixed => {
            let is_swifterror = match (alloca, argument.kind()) {
                (Some(alloca), _) => alloca.flags().contains(Flags::SWIFTERROR),
                (_, ValueKind::Argument(parameter_index)) => function
                    .module
                    .get_attribute(
                        function.global,
                        AttributeIndex::Parameter(parameter_index),
                        kind,
                    )
                    .is_some(),
                _ => false,
            };
            ensure!(
                is_swifterror,
                SWIFT_ERROR,
                range,
                "invalid `swifterror` argument `{argument}`: expected a `swifterror` parameter or `alloca`"
            );
        }
        AttrKind::Preallocated if is_fixed => {
            ensure!(
                bundles::find_bundle_operand(call, "preallocated").is_some()
                    != call.inst.flags().contains(Flags::MUSTTAIL),
                STACK_ARGUMENT,
                range,
                "a `preallocated` argument needs either a \"preallocated\" bundle or a `musttail` call"
            );
        }
        _ => {}
    }
    Ok(())
}
