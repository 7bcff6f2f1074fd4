//! The function attributes of a function or call site.

use irlens_llvm::{AllocKinds, AttrArg, AttrKind::*, GlobalFlags, ModRef, Module, Signature};

use super::{
    ATTRIBUTE_CONFLICT, ATTRIBUTE_POSITION, ATTRIBUTE_VALUE, AttributeOwner, callee_has_fn_attr,
    set::{AttrKindSet, AttributeSet},
    strings,
};
use crate::{error::VerifierResult, versioned::VersionedCheck};

const MUTUALLY_EXCLUSIVE: &[AttrKindSet] = &[
    AttrKindSet::from_slice(&[NoInline, AlwaysInline]),
    AttrKindSet::from_slice(&[OptimizeNone, OptimizeForDebugging, OptimizeForSize]),
    AttrKindSet::from_slice(&[OptimizeNone, OptimizeForDebugging, MinSize]),
    AttrKindSet::from_slice(&[SanitizeRealtime, SanitizeRealtimeBlocking]),
];

/// Checks the rules that are independent of the function or call site that has `set`.
pub(super) fn check_attribute_set(set: &AttributeSet) -> VerifierResult {
    set.check_exclusive(MUTUALLY_EXCLUSIVE)?;
    if let Some(attribute) = set.get(OptimizeNone)
        && !set.kinds.contains(NoInline)
    {
        return Err(set.create_error(
            &ATTRIBUTE_CONFLICT,
            attribute,
            "`optnone` requires `noinline`",
        ));
    }
    if let Some((attribute, &AttrArg::Int(bits))) = set.get_with_argument(AllocKind)
        && let Some(reason) = find_allockind_error(AllocKinds::from_bits_truncate(bits))
    {
        return Err(set.create_error(&ATTRIBUTE_VALUE, attribute, reason));
    }
    check_vscale_range(set).and_check(|| strings::check_attribute_set(set))
}

fn check_vscale_range(set: &AttributeSet) -> VerifierResult {
    let Some((attribute, &AttrArg::Pair(min_vscale, max_vscale))) =
        set.get_with_argument(VScaleRange)
    else {
        return Ok(());
    };
    let Some((reason, first_version)) =
        find_vscale_range_error(min_vscale, max_vscale.unwrap_or(min_vscale))
    else {
        return Ok(());
    };
    let message = format!(
        "invalid `vscale_range({min_vscale}, {})`: {reason}",
        max_vscale.unwrap_or(min_vscale)
    );
    Err(set.create_error(&ATTRIBUTE_VALUE, attribute, message)).since(first_version)
}

fn find_allockind_error(kinds: AllocKinds) -> Option<&'static str> {
    let action = kinds & (AllocKinds::ALLOC | AllocKinds::REALLOC | AllocKinds::FREE);
    if action.bits().count_ones() != 1 {
        return Some("`allockind` needs exactly one of `alloc`, `realloc` and `free`");
    }
    if action == AllocKinds::FREE && kinds != action {
        return Some(
            "`allockind` cannot combine `free` with `uninitialized`, `zeroed` or `aligned`",
        );
    }
    let has_conflict = kinds.contains(AllocKinds::ZEROED | AllocKinds::UNINITIALIZED);
    has_conflict.then_some("`allockind` cannot be both `zeroed` and `uninitialized`")
}

/// Returns the violated rule and the first release that has it. A `max_vscale` of 0 means
/// unbounded, and `vscale_range(0, 0)` is ignored.
fn find_vscale_range_error(min_vscale: u32, max_vscale: u32) -> Option<(&'static str, u8)> {
    const INVALID_MINIMUM_MESSAGE: &str = "the minimum must be a power of two";
    match (min_vscale, max_vscale) {
        (0, 0) => None,
        (0, _) => Some((INVALID_MINIMUM_MESSAGE, 14)),
        (_, 1..) if max_vscale < min_vscale => Some(("the minimum cannot exceed the maximum", 14)),
        _ if !min_vscale.is_power_of_two() => Some((INVALID_MINIMUM_MESSAGE, 17)),
        (_, 0) => None,
        _ => (!max_vscale.is_power_of_two()).then_some(("the maximum must be a power of two", 17)),
    }
}

/// Checks the rules that depend on `owner` and its `signature`.
pub(super) fn check_against_owner(
    module: &Module,
    set: &AttributeSet,
    owner: AttributeOwner,
    signature: &Signature,
) -> VerifierResult {
    let check_position = |kind, is_invalid: &dyn Fn() -> bool, reason: &str| match set.get(kind) {
        Some(attribute) if is_invalid() => {
            Err(set.create_error(&ATTRIBUTE_POSITION, attribute, format!("`{kind}` {reason}")))
        }
        _ => Ok(()),
    };
    match owner {
        AttributeOwner::Function(function) => {
            check_position(Builtin, &|| true, "is only allowed on call sites")?;
            let has_address = || !function.flags.contains(GlobalFlags::UNNAMED_ADDR);
            check_position(JumpTable, &has_address, "needs a function that is `unnamed_addr`")?;
        }
        AttributeOwner::Call(call) => {
            check_position(Alignment, &|| true, "is not allowed on a call site")?;
            let is_missing_on_callee =
                || !callee_has_fn_attr(module, call, Speculatable) && !module.env.is_incomplete;
            check_position(
                Speculatable,
                &is_missing_on_callee,
                "is allowed on a call site only if the callee has it",
            )?;
            let is_other_callee = || call.intrinsic_name() != Some("call.preallocated.arg");
            check_position(
                Preallocated,
                &is_other_callee,
                "is allowed on a call site only for `@llvm.call.preallocated.arg`",
            )?;
        }
    }
    check_allocation_size(set, signature)?;
    check_writable(set, owner)?;
    strings::check_against_owner(module, set, owner, signature).and_check(|| match owner {
        AttributeOwner::Call(_) => {
            check_position(DenormalFPEnv, &|| true, "is not allowed on a call site")
        }
        AttributeOwner::Function(_) => Ok(()),
    })
}

fn check_allocation_size(set: &AttributeSet, signature: &Signature) -> VerifierResult {
    let Some((attribute, &AttrArg::Pair(size, count))) = set.get_with_argument(AllocSize) else {
        return Ok(());
    };
    for index in std::iter::once(size).chain(count) {
        let reason = match signature.parameters.get(index as usize) {
            None => "which is out of bounds (indices are zero-based)".into(),
            Some(ty) if !ty.is_int() => format!("which has type `{ty}`: expected an integer"),
            Some(_) => continue,
        };
        return Err(set.create_error(
            &ATTRIBUTE_VALUE,
            attribute,
            format!("`allocsize` refers to parameter {index}, {reason}"),
        ));
    }
    Ok(())
}

fn check_writable(set: &AttributeSet, owner: AttributeOwner) -> VerifierResult {
    if !set.kinds.contains(Memory)
        || !owner.attributes().iter().any(|attribute| attribute.kind() == Some(Writable))
    {
        return Ok(());
    }
    let forbids_argument_write = |argument: &AttrArg| match argument {
        AttrArg::Memory(effects) => !effects.argument.contains(ModRef::WRITE),
        _ => false,
    };
    let Some(attribute) =
        set.get(Memory).filter(|attribute| forbids_argument_write(attribute.argument()))
    else {
        return Ok(());
    };
    Err(set.create_error(
        &ATTRIBUTE_CONFLICT,
        attribute,
        "a parameter is `writable`, so `memory` must allow `argmem: write`",
    ))
}
