//! The operand bundles of `llvm.assume`.

use irlens_llvm::{AttrKind, Bundle, Value};
use irlens_syntax::ll::{AttrArgs, AttrPosition};
use smallvec::SmallVec;

use super::call_site::CallSite;
use crate::error::{VerifierError, VerifierResult, bail, ensure};

pub(super) fn check_assume(site: &CallSite) -> VerifierResult {
    let bundles = site.call.bundles();
    ensure!(
        bundles.is_empty() || site.get_argument(0).as_uint() == Some(1) || !site.is_since(22),
        at site.get_argument_range(0),
        "`llvm.assume` with operand bundles requires the condition `true`, not `{}`", site.get_argument(0)
    );
    bundles.iter().try_for_each(|bundle| check_assumption(site, bundle))
}

fn check_assumption(site: &CallSite, bundle: &Bundle) -> VerifierResult {
    let (tag, range) = (bundle.tag.as_str(), bundle.range);
    let operands = site.call.inst.operands().take(bundle.operands.end).skip(bundle.operands.start);
    let operands: SmallVec<Value, 3> = operands.collect();
    if operands.iter().any(|operand| operand.ty().is_unknown()) {
        return Err(VerifierError::already_reported());
    }
    let has_fixed_tags = site.is_since(23);
    let max_bits = if has_fixed_tags { 64 } else { u32::MAX };
    let is_integer = |operand: &Value| operand.ty().int_bits().is_some_and(|bits| bits <= max_bits);
    let is_pointer_then_integers =
        || operands[0].ty().is_pointer() && operands[1..].iter().all(is_integer);
    let count = operands.len();
    let (is_valid, expected) = match (tag, AttrKind::from_name(tag)) {
        ("ignore", _) => (count <= 2 || has_fixed_tags, "at most two operands"),
        ("separate_storage", _) => {
            (count == 2 && operands.iter().all(|operand| operand.ty().is_pointer()), "two pointers")
        }
        ("align", _) => (
            matches!(count, 2 | 3) && is_pointer_then_integers(),
            "a pointer, an integer alignment and an optional integer offset",
        ),
        ("dereferenceable", _) if site.is_since(21) => {
            (count == 2 && is_pointer_then_integers(), "a pointer and an integer")
        }
        ("dereferenceable_or_null", _) if has_fixed_tags => {
            (count == 2 && is_pointer_then_integers(), "a pointer and an integer")
        }
        ("nonnull", _) if has_fixed_tags => {
            (count == 1 && is_pointer_then_integers(), "one pointer")
        }
        ("noundef", _) => (count == 1, "one operand"),
        ("cold", _) => (count == 0, "no operands"),
        _ if has_fixed_tags => bail!(
            at range,
            "`{tag}` is not an assumption: expected `align`, `cold`, `dereferenceable`, `dereferenceable_or_null`, `ignore`, `nonnull`, `noundef` or `separate_storage`"
        ),
        (_, Some(kind)) if kind.is_legacy() && site.is_since(21) => {
            bail!(at range, "`{tag}` is no longer an attribute")
        }
        (_, Some(kind)) if has_integer_argument(kind) => {
            (count == 2 && operands[1].is_int_constant(), "a value and an integer constant")
        }
        (_, Some(kind)) if kind.is_allowed_at(AttrPosition::Param) => (count == 1, "one operand"),
        (_, Some(_)) => (count == 0, "no operands"),
        (_, None) => {
            bail!(at range, "invalid assume bundle tag `{tag}`: expected an attribute name")
        }
    };
    let is_too_wide =
        operands.iter().skip(1).any(|operand| operand.ty().int_bits() > Some(max_bits));
    let limit = if is_too_wide { " of at most 64 bits" } else { "" };
    ensure!(is_valid, at range, "invalid `{tag}` assume bundle: expected {expected}{limit}");
    Ok(())
}

fn has_integer_argument(kind: AttrKind) -> bool {
    !matches!(kind.args(), AttrArgs::None | AttrArgs::Type | AttrArgs::Range | AttrArgs::RangeList)
}
