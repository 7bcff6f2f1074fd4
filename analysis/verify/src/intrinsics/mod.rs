//! Calls of intrinsics: their signature, their `immarg` arguments, and each one's own rules.
//!
//! Before LLVM 23 an intrinsic is verified at its call sites, so an invalid declaration without
//! calls is accepted.

mod assume;
mod call_site;
mod control;
mod coroutines;
mod floating_point;
mod gc;
mod general;
mod release;
mod signature;
mod structured;
mod targets;
mod upgraded;
mod vectors;

use irlens_base::{Diagnostics, Name, code};
use irlens_llvm::{
    AttrArg, AttrKind, Attribute, AttributeIndex, Call, Intrinsic, Module, TypeKind, ValueKind,
    cfg::FunctionAnalyses,
    intrinsics::{Resolution, is_reserved},
};
use irlens_target::LlvmVersion;

pub(super) use self::signature::check_declaration;
use self::{
    call_site::CallSite,
    release::{ReleaseContext, check_releases},
};
use super::{
    constants::may_fold,
    error::{VerifierError, VerifierResult, ensure},
};

code! {
    /// The types of a call do not match the intrinsic's signature. The name's suffixes do not
    /// matter, because LLVM remangles them from the types, and older signatures that LLVM
    /// auto-upgrades are accepted.
    INTRINSIC_SIGNATURE = "intrinsic-signature", Error, ll:
        "define i32 @f(i32 %n) {\n  %a = call i32 @llvm.abs.i32(i32 %n)\n  ret i32 %a\n}";

    /// A call violates a rule of its intrinsic: an `immarg` argument is not a constant or is out of
    /// range, the types are inconsistent, or the call is not allowed at this position.
    INTRINSIC_CALL = "intrinsic-call", Error, ll:
        "define i32 @f(i32 %n, i1 %b) {\n  %a = call i32 @llvm.abs.i32(i32 %n, i1 %b)\n  ret i32 %a\n}";
}

/// Each check ignores the intrinsics of the other checks.
const INTRINSIC_CHECKS: &[fn(&CallSite) -> VerifierResult] = &[
    general::check_call,
    control::check_call,
    vectors::check_call,
    floating_point::check_call,
    gc::check_call,
    targets::check_call,
    coroutines::check_call,
    structured::check_call,
];

#[inline]
pub(super) fn check_call<'a>(
    function: &FunctionAnalyses<'a>,
    call: Call<'a>,
    diagnostics: &mut Diagnostics,
) {
    if let Some(name) = call.callee_name().filter(|&name| is_reserved(name)) {
        check_reserved_call(function, call, name, diagnostics);
    }
}

fn check_reserved_call<'a>(
    function: &FunctionAnalyses<'a>,
    call: Call<'a>,
    name: Name,
    diagnostics: &mut Diagnostics,
) {
    // Calls of `llvm.dbg.*` become debug records, whatever their types.
    if name.starts_with("llvm.dbg.") || !is_well_formed(call) {
        return;
    }
    let Some(resolution) = Resolution::resolve_name(name) else { return };
    check_releases(function.module, resolution, diagnostics, |release, diagnostics| {
        check_in_release(function, call, name, resolution, release, diagnostics);
    });
}

fn check_in_release<'a>(
    function: &FunctionAnalyses<'a>,
    call: Call<'a>,
    name: Name,
    resolution: &Resolution,
    release: &ReleaseContext,
    diagnostics: &mut Diagnostics,
) {
    if !signature::check_call_signature(function, call, name, release, diagnostics) {
        return;
    }
    let intrinsic = release.find_intrinsic();
    let result = check_arguments(function.module, call, intrinsic, release).and_then(|()| {
        let Some(intrinsic) = intrinsic else { return Ok(()) };
        // The rules index the parameters that LLVM 22 and later releases have.
        if intrinsic.releases.newest() < Some(LlvmVersion::from_clamped_major(22)) {
            let (current, _) = resolution.find_in_release(LlvmVersion::from_clamped_major(22));
            if current
                .is_none_or(|current| current.parameter_count() != intrinsic.parameter_count())
            {
                return upgraded::check_upgraded_call(function, call, name, current, release);
            }
        }
        let site = CallSite { function, call, name: intrinsic.name, release };
        INTRINSIC_CHECKS.iter().try_for_each(|check| check(&site))
    });
    if let Err(error) = result {
        error.report(&INTRINSIC_CALL, call.inst.uses().get_in_bounds(0).range, diagnostics);
    }
}

/// Whether the arguments match the function type of `call`. A mismatch is reported as
/// `call-arguments`.
fn is_well_formed(call: Call) -> bool {
    let Some(signature) = call.signature() else { return false };
    let mut arguments = call.arguments();
    !signature.result.is_unknown()
        && call
            .arguments()
            .all(|argument| argument.kind() != ValueKind::Invalid && !argument.ty().is_unknown())
        && signature
            .parameters
            .iter()
            .all(|&ty| arguments.next().is_some_and(|argument| argument.ty() == ty))
}

fn check_arguments<'a>(
    module: &Module<'a>,
    call: Call<'a>,
    intrinsic: Option<&Intrinsic>,
    release: &ReleaseContext,
) -> VerifierResult {
    let parameter_count = call.signature().map_or(0, |signature| signature.parameters.len());
    for (index, (value, operand)) in call.arguments().zip(call.argument_uses()).enumerate() {
        let slot = AttributeIndex::Parameter(index as u32);
        let find_call_attribute = |kind| {
            module
                .iter_attributes(call.attributes(), slot)
                .find(|attribute| attribute.kind() == Some(kind))
        };
        // LLVM replaces the declared attributes of an intrinsic that it knows.
        let (is_immarg, range) = match intrinsic
            .map(|intrinsic| intrinsic.properties.get_parameter(index))
        {
            Some(parameter) => (parameter.immarg, parameter.range),
            None => {
                let declared = |kind| module.get_attribute(module.get_callee(call)?, slot, kind);
                (
                    declared(AttrKind::ImmArg).is_some(),
                    declared(AttrKind::Range).and_then(get_range_bounds),
                )
            }
        };
        let position = index + 1;
        ensure!(
            *value.ty().kind() != TypeKind::X86Amx || !value.is_constant(),
            at operand.range,
            "an `x86_amx` argument cannot be a constant"
        );
        if !is_immarg {
            ensure!(
                index >= parameter_count || find_call_attribute(AttrKind::ImmArg).is_none(),
                at operand.typed_range(),
                "argument {position} cannot be `immarg`, because the intrinsic's parameter is not"
            );
            continue;
        }
        if may_fold(value) {
            // irlens does not fold the expression, so the remaining rules cannot be evaluated.
            return Err(VerifierError::already_reported());
        }
        ensure!(
            value.is_int_constant() || matches!(value.kind(), ValueKind::Float(_)),
            at operand.range,
            "argument {position} is `immarg`: expected an integer or floating-point literal, found `{value}`"
        );
        if let Some((low, high)) =
            find_call_attribute(AttrKind::Range).and_then(get_range_bounds).or(range)
            && let Some((number, bits)) = value.as_int().zip(value.ty().int_bits())
        {
            let mask = u64::MAX >> 64u32.saturating_sub(bits);
            let offset_from_low = |bound: i64| bound.wrapping_sub(low) as u64 & mask;
            ensure!(
                offset_from_low(number) < offset_from_low(high) || offset_from_low(high) == 0 || !release.is_since(21),
                at operand.range,
                "argument {position} is {number}: expected a value from {low} to {}",
                high.wrapping_sub(1)
            );
        }
    }
    Ok(())
}

fn get_range_bounds(range: &Attribute) -> Option<(i64, i64)> {
    let AttrArg::Ranges(ranges) = range.argument() else { return None };
    let (low, high) = ranges.bounds.first()?;
    low.try_into().ok().zip(high.try_into().ok())
}
