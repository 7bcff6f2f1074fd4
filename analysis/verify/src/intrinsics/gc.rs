//! Intrinsics for garbage collection: roots and barriers, statepoints and patch points.

use irlens_llvm::{
    AttrKind, Attribute, AttributeIndex, Call, InstPayload, Opcode, Type, Value, ValueKind,
};
use irlens_syntax::ll::CallingConv;

use super::call_site::{CallSite, as_intrinsic_call};
use crate::error::{VerifierError, VerifierResult, bail, ensure};

const STATEPOINT: &str = "experimental.gc.statepoint";
const GC_RESULT: &str = "experimental.gc.result";
const GC_RELOCATE: &str = "experimental.gc.relocate";

// The argument indices of a statepoint.
const PATCH_BYTES_INDEX: usize = 1;
const CALLEE_INDEX: usize = 2;
const ARGUMENT_COUNT_INDEX: usize = 3;
const FLAGS_INDEX: usize = 4;
const FIRST_ARGUMENT_INDEX: usize = 5;

/// The GC strategies that manage only pointers in address space 1.
const ADDRESS_SPACE_1_STRATEGIES: [&str; 2] = ["statepoint-example", "coreclr"];

pub(super) fn check_call(site: &CallSite) -> VerifierResult {
    match site.name {
        "gcroot" => check_gcroot(site).and_then(|()| require_gc_strategy(site)),
        "gcread" | "gcwrite" => require_gc_strategy(site),
        // LLVM 14 takes the callee's type from its typed pointer.
        STATEPOINT | GC_RESULT if !site.is_since(15) => require_gc_strategy(site),
        STATEPOINT => require_gc_strategy(site).and_then(|()| check_statepoint(site)),
        GC_RESULT => require_gc_strategy(site).and_then(|()| check_result(site)),
        GC_RELOCATE => check_relocation(site),
        "experimental.gc.get.pointer.base" => {
            ensure!(
                site.result_type() == site.get_argument_type(0),
                "invalid result type `{}`: expected the argument type `{}`",
                site.result_type(),
                site.get_argument_type(0)
            );
            Ok(())
        }
        "experimental.patchpoint" if site.call.calling_convention() == CallingConv::ANYREG.0 => {
            ensure!(
                !site.result_type().is_aggregate(),
                "invalid result type `{}` for an `anyregcc` patchpoint: expected a non-aggregate type",
                site.result_type()
            );
            Ok(())
        }
        _ => Ok(()),
    }
}

fn require_gc_strategy(site: &CallSite) -> VerifierResult {
    ensure!(
        site.function.global.gc.is_some(),
        "`llvm.{}` can only be called in a function with a GC strategy (`gc \"...\"`)",
        site.name
    );
    Ok(())
}

fn check_gcroot(site: &CallSite) -> VerifierResult {
    let slot = site.get_argument(0).strip_pointer_casts().as_inst();
    let Some(InstPayload::Alloca { ty, .. }) = slot.map(|slot| slot.payload()) else {
        bail!(at site.get_argument_range(0), "invalid `llvm.gcroot` root `{}`: expected an `alloca`", site.get_argument(0))
    };
    let description = site.get_argument(1);
    ensure!(description.is_constant(), at site.get_argument_range(1), "invalid `llvm.gcroot` metadata argument `{description}`: expected a constant");
    ensure!(
        ty.is_pointer() || description.kind() != ValueKind::Null,
        at site.get_argument_range(1),
        "an `llvm.gcroot` root of the non-pointer type `{ty}` requires a non-null metadata argument"
    );
    Ok(())
}

fn check_statepoint(site: &CallSite) -> VerifierResult {
    ensure!(site.get_signed_argument(PATCH_BYTES_INDEX) >= 0, at site.get_argument_range(PATCH_BYTES_INDEX), "invalid patch byte count {}: expected a non-negative integer", site.get_signed_argument(PATCH_BYTES_INDEX));
    let Some(callee) = site.require_element_type(CALLEE_INDEX)?.and_then(Type::signature) else {
        bail!(at site.get_argument_range(CALLEE_INDEX), "the callee's `elementtype` must be a function type")
    };
    let (count, parameter_count) =
        (site.get_signed_argument(ARGUMENT_COUNT_INDEX), callee.parameters.len() as i64);
    ensure!(
        count == parameter_count || (callee.variadic && count > parameter_count),
        at site.get_argument_range(ARGUMENT_COUNT_INDEX),
        "the statepoint's call argument count is {count}, but the callee takes {parameter_count}"
    );
    ensure!(
        !callee.variadic || callee.result == Type::VOID,
        at site.get_argument_range(CALLEE_INDEX),
        "a variadic callee of a statepoint must return `void`"
    );
    site.check_argument_max(FLAGS_INDEX, 3, "statepoint flags")?;

    // Check the call arguments and the two trailing operand counts.
    let end = FIRST_ARGUMENT_INDEX + count as usize;
    ensure!(
        site.argument_count() == end + 2,
        "after the callee's arguments, a statepoint takes exactly `i32 0, i32 0`"
    );
    for (index, &ty) in (FIRST_ARGUMENT_INDEX..).zip(&callee.parameters) {
        ensure!(site.get_argument_type(index) == ty, at site.get_argument_range(index), "argument has type `{}`: the statepoint's callee expects `{ty}`", site.get_argument_type(index));
        ensure!(
            !callee.variadic || site.find_argument_attribute(index, AttrKind::StructRet).is_none(),
            at site.get_argument_range(index),
            "a variadic callee cannot take an `sret` argument"
        );
    }
    for (index, bundle) in [(end, "gc-transition"), (end + 1, "deopt")] {
        ensure!(
            site.get_argument(index).as_int() == Some(0),
            at site.get_argument_range(index),
            "invalid inline operand count `{}`: expected 0, with the operands in a `\"{bundle}\"` bundle", site.get_argument(index)
        );
    }

    // Check the users of the token.
    let token = site.call.inst.value();
    for user in site.function.iter_users(token).filter(|user| !user.is_broken()) {
        ensure!(
            as_intrinsic_call(user.value(), GC_RESULT).or(as_intrinsic_call(user.value(), GC_RELOCATE)).is_some(),
            at user.range(),
            "only `llvm.{GC_RESULT}` and `llvm.{GC_RELOCATE}` can use a statepoint's token"
        );
    }
    Ok(())
}

fn check_result(site: &CallSite) -> VerifierResult {
    let token = site.get_argument(0);
    if token.is_undefined() || token.kind() == ValueKind::NoneToken {
        return Ok(());
    }
    let Some(statepoint) = as_intrinsic_call(token, STATEPOINT) else {
        bail!(at site.get_argument_range(0), "invalid token `{token}`: expected a statepoint")
    };
    let slot = AttributeIndex::Parameter(CALLEE_INDEX as u32);
    let callee = site.module().find_call_attribute(statepoint, slot, AttrKind::ElementType);
    let callee = callee.and_then(Attribute::as_type).and_then(Type::signature);
    let expected = callee.ok_or_else(VerifierError::already_reported)?.result;
    ensure!(
        site.result_type() == expected,
        "invalid result type `{}`: the statepoint's callee returns `{expected}`",
        site.result_type()
    );
    Ok(())
}

/// Returns the statepoint of `token`. On the unwind path, `token` is the `landingpad` of the
/// invoked statepoint.
fn find_statepoint<'a>(site: &CallSite<'a, '_>, token: Value<'a>) -> Option<Call<'a>> {
    let Some(pad) = token.as_inst_with_opcode(Opcode::LandingPad) else {
        return as_intrinsic_call(token, STATEPOINT);
    };
    let (&from, others) = site.function.cfg().get_predecessors(pad.block()?).split_first()?;
    if others.iter().any(|&predecessor| predecessor != from) {
        return None;
    }
    as_intrinsic_call(site.function.body.get_terminator(from)?.value(), STATEPOINT)
}

fn check_relocation(site: &CallSite) -> VerifierResult {
    let result = site.result_type();
    ensure!(
        result.scalar_type().is_pointer(),
        "invalid result type `{result}`: expected a pointer or a vector of pointers"
    );
    if site.get_argument(0).is_undefined() {
        return Ok(());
    }
    let Some(statepoint) = find_statepoint(site, site.get_argument(0)) else {
        bail!(at site.get_argument_range(0), "invalid token `{}`: expected a statepoint, or a `landingpad` whose unique predecessor invokes one", site.get_argument(0))
    };
    let live = statepoint.get_bundle("gc-live");
    let live =
        live.map_or(1..statepoint.argument_uses().len() + 1, |bundle| bundle.operands.clone());
    for index in [1, 2] {
        ensure!(
            site.get_unsigned_argument(index) < live.len() as u64,
            at site.get_argument_range(index),
            "index {} is out of range: expected less than {}, the number of the statepoint's live values", site.get_unsigned_argument(index),
            live.len()
        );
    }
    let derived = statepoint.inst.get_operand(live.start + site.get_unsigned_argument(2) as usize);
    let derived = derived
        .map(Value::ty)
        .filter(|ty| !ty.is_unknown())
        .ok_or_else(VerifierError::already_reported)?;
    ensure!(
        (derived.is_vector(), derived.scalar_type()) == (result.is_vector(), result.scalar_type()),
        "the relocated value is a `{derived}`, so the result cannot be a `{result}`"
    );
    let strategy =
        site.function.global.gc.filter(|name| ADDRESS_SPACE_1_STRATEGIES.contains(&name.as_str()));
    ensure!(
        strategy.is_none() || !site.is_since(16) || result.scalar_type().address_space() == Some(1),
        "invalid result type `{result}`: the function's GC strategy manages only pointers in address space 1"
    );
    Ok(())
}
