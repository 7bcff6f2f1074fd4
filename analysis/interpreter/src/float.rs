//! Floating-point arithmetic on bit patterns, with rounding to nearest, ties to even.

use std::cmp::Ordering;

use irlens_llvm::{Flags, FloatKind, Opcode, Predicate};
use rustc_apfloat::{Float, FloatConvert, Round, Status, ieee};

use crate::scalar::{Scalar, get_mask, sign_extend};

/// Evaluates `$body` with `$float` as the software type for `$kind`.
macro_rules! with_float_type {
    ($kind:expr, $float:ident => $body:expr) => {
        match $kind {
            FloatKind::Half => {
                type $float = ieee::Half;
                $body
            }
            FloatKind::BFloat => {
                type $float = ieee::BFloat;
                $body
            }
            FloatKind::Float => {
                type $float = ieee::Single;
                $body
            }
            FloatKind::Double => {
                type $float = ieee::Double;
                $body
            }
            FloatKind::X86Fp80 => {
                type $float = ieee::X87DoubleExtended;
                $body
            }
            FloatKind::Fp128 => {
                type $float = ieee::Quad;
                $body
            }
            FloatKind::PpcFp128 => unreachable!("`get_leaf` rejects ppc_fp128"),
        }
    };
}

pub(crate) fn compute_binary(opcode: Opcode, kind: FloatKind, left: u128, right: u128) -> u128 {
    macro_rules! apply {
        ($a:expr, $b:expr) => {
            match opcode {
                Opcode::FAdd => $a + $b,
                Opcode::FSub => $a - $b,
                Opcode::FMul => $a * $b,
                Opcode::FDiv => $a / $b,
                _ => $a % $b,
            }
        };
    }
    match kind {
        FloatKind::Float => {
            apply!(f32::from_bits(left as u32), f32::from_bits(right as u32)).to_bits().into()
        }
        FloatKind::Double => {
            apply!(f64::from_bits(left as u64), f64::from_bits(right as u64)).to_bits().into()
        }
        _ => {
            with_float_type!(kind, F => apply!(F::from_bits(left), F::from_bits(right)).value.to_bits())
        }
    }
}

pub(crate) fn compute_fma(kind: FloatKind, [a, b, c]: [u128; 3]) -> u128 {
    with_float_type!(kind, F => F::from_bits(a).mul_add(F::from_bits(b), F::from_bits(c)).value.to_bits())
}

pub(crate) fn round_to_integral(kind: FloatKind, bits: u128, round: Round) -> u128 {
    with_float_type!(kind, F => F::from_bits(bits).round_to_integral(round).value.to_bits())
}

pub(crate) fn get_ordering(kind: FloatKind, left: u128, right: u128) -> Option<Ordering> {
    if kind == FloatKind::Double {
        return f64::from_bits(left as u64).partial_cmp(&f64::from_bits(right as u64));
    }
    with_float_type!(kind, F => F::from_bits(left).partial_cmp(&F::from_bits(right)))
}

pub(crate) fn compare(predicate: Predicate, kind: FloatKind, left: u128, right: u128) -> bool {
    use Predicate::*;
    match get_ordering(kind, left, right) {
        None => matches!(predicate, True | Uno | Ueq | Une | Ugt | Uge | Ult | Ule),
        Some(Ordering::Less) => matches!(predicate, True | Ord | One | Une | Olt | Ole | Ult | Ule),
        Some(Ordering::Equal) => {
            matches!(predicate, True | Ord | Oeq | Ueq | Oge | Ole | Uge | Ule)
        }
        Some(Ordering::Greater) => {
            matches!(predicate, True | Ord | One | Une | Ogt | Oge | Ugt | Uge)
        }
    }
}

pub(crate) const NAN_CLASSES: u32 = 0b11;
pub(crate) const INFINITE_CLASSES: u32 = 1 << 2 | 1 << 9;

/// Returns the bit of the value's class, in the encoding of `llvm.is.fpclass`.
pub(crate) fn classify(kind: FloatKind, bits: u128) -> u32 {
    with_float_type!(kind, F => {
        let value = F::from_bits(bits);
        if value.is_nan() {
            return if value.is_signaling() { 1 } else { 2 };
        }
        let magnitude = if value.is_infinite() { 3 } else if value.is_zero() { 0 } else if value.is_denormal() { 1 } else { 2 };
        if value.is_negative() { 1 << (5 - magnitude) } else { 1 << (6 + magnitude) }
    })
}

/// Whether `nnan` or `ninf` in `flags` makes an operation on, or resulting in, `values` poison.
#[inline]
pub(crate) fn violates_flags(flags: Flags, kind: FloatKind, values: &[u128]) -> bool {
    let classes = if flags.contains(Flags::NNAN) { NAN_CLASSES } else { 0 }
        | if flags.contains(Flags::NINF) { INFINITE_CLASSES } else { 0 };
    classes != 0 && values.iter().any(|&bits| classify(kind, bits) & classes != 0)
}

pub(crate) fn convert(from: FloatKind, to: FloatKind, bits: u128) -> u128 {
    // Every supported format converts to `fp128` exactly.
    let exact: ieee::Quad =
        with_float_type!(from, F => F::from_bits(bits).convert(&mut false).value);
    with_float_type!(to, F => FloatConvert::<F>::convert(exact, &mut false).value.to_bits())
}

pub(crate) fn convert_from_integer(
    kind: FloatKind,
    bits: u128,
    width: u32,
    is_signed: bool,
) -> u128 {
    with_float_type!(kind, F => {
        if is_signed { F::from_i128(sign_extend(bits, width)) } else { F::from_u128(bits) }.value.to_bits()
    })
}

/// Returns the truncated, saturated integer, and whether the value was in range.
pub(crate) fn convert_to_integer(
    kind: FloatKind,
    bits: u128,
    width: u32,
    is_signed: bool,
) -> (Scalar, bool) {
    let result = with_float_type!(kind, F => {
        let value = F::from_bits(bits);
        if is_signed { value.to_i128(width as usize).map(|integer| integer as u128) } else { value.to_u128(width as usize) }
    });
    (Scalar::new(result.value & get_mask(width)), !result.status.contains(Status::INVALID_OP))
}

pub(crate) fn format(kind: FloatKind, bits: u128) -> String {
    match kind {
        FloatKind::Float => format!("{:?}", f32::from_bits(bits as u32)),
        FloatKind::Double => format!("{:?}", f64::from_bits(bits as u64)),
        _ => with_float_type!(kind, F => F::from_bits(bits).to_string()),
    }
}
