//! Floating-point intrinsics, and the constrained and predicated forms of casts and comparisons.

use std::cmp::Ordering;

use irlens_llvm::{Type, TypeKind};
use itertools::Itertools;

use super::call_site::CallSite;
use crate::error::{VerifierResult, ensure};

/// `round.dynamic` is last, so that a slice can exclude it.
const ROUNDING_MODES: &[&str] = &[
    "round.tonearest",
    "round.tonearestaway",
    "round.downward",
    "round.upward",
    "round.towardzero",
    "round.dynamic",
];
const EXCEPTION_BEHAVIORS: &[&str] = &["fpexcept.ignore", "fpexcept.maytrap", "fpexcept.strict"];
const FLOAT_PREDICATES: &[&str] = &[
    "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule",
    "une",
];
const INTEGER_PREDICATES: &[&str] =
    &["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"];
/// The formats of `llvm.convert.*.arbitrary.fp`. The digit after `Float` is the bit width.
#[rustfmt::skip]
const ARBITRARY_FORMATS: &[&str] = &[
    "Float8E5M2", "Float8E5M2FNUZ", "Float8E4M3", "Float8E4M3FN", "Float8E4M3FNUZ",
    "Float8E4M3B11FNUZ", "Float8E3M4", "Float8E8M0FNU", "Float6E3M2FN", "Float6E2M3FN",
    "Float4E2M1FN",
];
/// One bit for each class of floating-point value.
const ALL_FLOAT_CLASSES: u64 = 0x3ff;

pub(super) fn check_call(site: &CallSite) -> VerifierResult {
    match site.name {
        "is.fpclass" | "vp.is.fpclass" => {
            site.check_argument_max(1, ALL_FLOAT_CLASSES, "floating-point class mask")
        }
        "fptrunc.round" => {
            check_string_argument(site, 1, &ROUNDING_MODES[..ROUNDING_MODES.len() - 1])
        }
        "lrint" | "llrint" | "lround" | "llround" => site.check_same_shape(),
        "convert.from.arbitrary.fp" => {
            check_arbitrary_format(site, site.result_type(), site.get_argument_type(0))
        }
        "convert.to.arbitrary.fp" => {
            check_arbitrary_format(site, site.get_argument_type(0), site.result_type()).and_then(
                |()| check_string_argument(site, 2, &ROUNDING_MODES[..ROUNDING_MODES.len() - 1]),
            )
        }
        "vp.fcmp" => check_string_argument(site, 2, FLOAT_PREDICATES),
        "vp.icmp" => check_string_argument(site, 2, INTEGER_PREDICATES),
        name => match name.strip_prefix("experimental.constrained.") {
            Some(operation) => check_constrained(site, operation),
            None => {
                name.strip_prefix("vp.").map_or(Ok(()), |operation| check_cast(site, operation))
            }
        },
    }
}

/// Checks that the width of `integer` matches the format in argument 1.
fn check_arbitrary_format(site: &CallSite, float: Type, integer: Type) -> VerifierResult {
    if float.is_vector() {
        site.check_same_shape()?;
    }
    check_string_argument(site, 1, ARBITRARY_FORMATS)?;
    let format = site.get_string_argument(1).unwrap_or_default();
    let format_bits = format.chars().find_map(|character| character.to_digit(10));
    ensure!(
        integer.scalar_type().int_bits() == format_bits,
        "`{format}` has {} bits, so the integer cannot be `{}`",
        format_bits.unwrap_or_default(),
        integer.scalar_type()
    );
    Ok(())
}

fn check_string_argument(site: &CallSite, index: usize, allowed: &[&str]) -> VerifierResult {
    ensure!(
        site.get_string_argument(index).is_some_and(|text| allowed.contains(&&*text)),
        at site.get_argument_range(index),
        "invalid argument {} of `llvm.{}`: expected one of the metadata strings {}", index + 1, site.name,
        allowed.iter().map(|choice| format!("`{choice}`")).join(", ")
    );
    Ok(())
}

/// Checks a constrained intrinsic. The last argument is the exception behavior. A preceding
/// metadata argument is the predicate of a comparison, or else the rounding mode.
fn check_constrained(site: &CallSite, operation: &str) -> VerifierResult {
    let last_index = site.argument_count() - 1;
    if matches!(operation, "lrint" | "llrint" | "lround" | "llround") {
        let has_vector = site.get_argument_type(0).is_vector() || site.result_type().is_vector();
        ensure!(!has_vector, "`llvm.{}` does not take vectors", site.name);
    }
    // `constrained.trunc` is a rounding operation, not a cast.
    if operation != "trunc" {
        check_cast(site, operation)?;
    }
    if site.get_argument_type(last_index - 1) == Type::METADATA {
        let is_comparison = operation.starts_with("fcmp");
        check_string_argument(
            site,
            last_index - 1,
            if is_comparison { FLOAT_PREDICATES } else { ROUNDING_MODES },
        )?;
    }
    check_string_argument(site, last_index, EXCEPTION_BEHAVIORS)
}

/// A predicate on an element type, and its description.
type ElementClass = (fn(Type) -> bool, &'static str);

fn check_cast(site: &CallSite, operation: &str) -> VerifierResult {
    const INTEGER: ElementClass = (Type::is_int, "integers");
    const FLOAT: ElementClass = (Type::is_float, "floating-point numbers");
    const POINTER: ElementClass = (Type::is_pointer, "pointers");
    let (source, destination, width_ordering) = match operation {
        "trunc" => (INTEGER, INTEGER, Some(Ordering::Less)),
        "zext" | "sext" => (INTEGER, INTEGER, Some(Ordering::Greater)),
        "fptrunc" => (FLOAT, FLOAT, Some(Ordering::Less)),
        "fpext" => (FLOAT, FLOAT, Some(Ordering::Greater)),
        "fptoui" | "fptosi" | "lrint" | "llrint" => (FLOAT, INTEGER, None),
        "uitofp" | "sitofp" => (INTEGER, FLOAT, None),
        "ptrtoint" => (POINTER, INTEGER, None),
        "inttoptr" => (INTEGER, POINTER, None),
        _ => return Ok(()),
    };
    site.check_same_shape()?;
    let (from, to) = (site.get_argument_type(0).scalar_type(), site.result_type().scalar_type());
    ensure!(
        source.0(from) && destination.0(to),
        "`llvm.{}` converts {} to {}, not `{from}` to `{to}`",
        site.name,
        source.1,
        destination.1
    );
    ensure!(
        width_ordering.is_none_or(
            |width_ordering| get_bit_width(to).cmp(&get_bit_width(from)) == width_ordering
        ),
        "the result, `{to}`, must be {} than `{from}`",
        if width_ordering == Some(Ordering::Less) { "narrower" } else { "wider" }
    );
    Ok(())
}

fn get_bit_width(ty: Type) -> Option<u32> {
    if let TypeKind::Float(kind) = ty.kind() { Some(kind.bits()) } else { ty.int_bits() }
}
