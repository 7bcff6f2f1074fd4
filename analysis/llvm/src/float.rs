//! Floating-point literals: their bit patterns, and the releases that accept each spelling.

use irlens_syntax::{VersionSet, ll::FloatKind};
use rustc_apfloat::{Float, FloatConvert, Round, Status, ieee, ppc};

/// The releases that round a literal to its type, and have the spellings `f0x3c00`, `0x1.8p3` and
/// `+inf`.
const ROUNDING_VERSIONS: VersionSet = VersionSet::since(23);

/// Evaluates `$body` with `$type` naming the `rustc_apfloat` type of a [`FloatKind`].
macro_rules! with_float_type {
    ($kind:expr, $type:ident => $body:expr) => {
        with_float_type!($kind, $type, $body; Half ieee::Half, BFloat ieee::BFloat,
            Float ieee::Single, Double ieee::Double, X86Fp80 ieee::X87DoubleExtended,
            Fp128 ieee::Quad, PpcFp128 ppc::DoubleDouble)
    };
    ($kind:expr, $type:ident, $body:expr; $($variant:ident $format:ty),*) => {
        match $kind {
            $(FloatKind::$variant => {
                type $type = $format;
                $body
            })*
        }
    };
}

/// A `Float` token, parsed as a constant of a given type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatLiteral {
    /// The bit pattern in that type, as `bitcast` to an integer gives it.
    pub bits: u128,
    pub accepted_by: VersionSet,
    /// Why the other releases reject it.
    pub error: Option<FloatError>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatError {
    /// The literal's `double` value is not representable in the type. The payload is the bits of
    /// the nearest `double` that is.
    Inexact(u64),
    Overflow,
    Underflow,
    /// The type is wider than `double`, and the literal is a `double`.
    WideType,
    /// The text is a bit pattern of this other type.
    OtherType(FloatKind),
    /// The text has the wrong number of digits for a bit pattern.
    DigitCount,
    NanPayload,
    NewerSpelling,
}

impl FloatLiteral {
    /// `Err` if no release accepts `text` as a constant of type `kind`.
    pub fn parse(text: &str, kind: FloatKind) -> Result<FloatLiteral, FloatError> {
        let newer_spelling =
            |bits| Self::new_for_rounding_versions(bits, FloatError::NewerSpelling);
        if let Some(digits) = text.strip_prefix("f0x") {
            (digits.len() as u32 == kind.bits() / 4).ok_or(FloatError::DigitCount)?;
            return parse_hex(digits).map(newer_spelling);
        }
        match text.strip_prefix("0x") {
            Some(digits) if !digits.contains('.') => parse_bit_pattern(digits, kind),
            _ if text.contains('n') => parse_special(text, kind).map(newer_spelling),
            _ if text.contains('x') => round_to_type(text, kind).map(newer_spelling),
            _ => parse_decimal(text, kind),
        }
    }

    fn new_for_all_versions(bits: u128) -> FloatLiteral {
        FloatLiteral { bits, accepted_by: VersionSet::ALL, error: None }
    }

    /// A literal that the releases before [`ROUNDING_VERSIONS`] reject with `error`.
    fn new_for_rounding_versions(bits: u128, error: FloatError) -> FloatLiteral {
        FloatLiteral { bits, accepted_by: ROUNDING_VERSIONS, error: Some(error) }
    }
}

fn parse_hex(digits: &str) -> Result<u128, FloatError> {
    u128::from_str_radix(digits, 16).map_err(|_| FloatError::DigitCount)
}

/// What follows `0x`: the bits of a `double`, or a letter and the bits of the type that it names.
fn parse_bit_pattern(digits: &str, kind: FloatKind) -> Result<FloatLiteral, FloatError> {
    let written = match digits.as_bytes().first() {
        Some(b'H') => FloatKind::Half,
        Some(b'R') => FloatKind::BFloat,
        Some(b'K') => FloatKind::X86Fp80,
        Some(b'L') => FloatKind::Fp128,
        Some(b'M') => FloatKind::PpcFp128,
        _ => {
            // LLVM reads a pattern of more than 64 bits as zero.
            let double = u64::from_str_radix(digits, 16).unwrap_or(0);
            return narrow_exactly(double, kind).map(FloatLiteral::new_for_all_versions);
        }
    };
    let pattern = parse_hex(&digits[1..])?;
    (pattern.bit_width() <= written.bits()).ok_or(FloatError::DigitCount)?;
    (written.bits() == kind.bits()).ok_or(FloatError::OtherType(written))?;

    // The 128-bit forms give their low half first.
    let bits = pattern.rotate_left(if kind.bits() == 128 { 64 } else { 0 });
    if written == kind {
        return Ok(FloatLiteral::new_for_all_versions(bits));
    }
    Ok(FloatLiteral::new_for_rounding_versions(bits, FloatError::OtherType(written)))
}

/// Older releases parse a decimal as a `double`, which must be exactly representable in the type.
fn parse_decimal(text: &str, kind: FloatKind) -> Result<FloatLiteral, FloatError> {
    let double: f64 = text.parse().map_err(|_| FloatError::DigitCount)?;
    let exact = narrow_exactly(double.to_bits(), kind);
    let rounded = match (exact, kind) {
        (Ok(bits), _) if double.is_normal() => Ok(bits),
        (_, FloatKind::Float)
            if let Ok(single) = text.parse::<f32>()
                && single.is_normal() =>
        {
            Ok(single.to_bits().into())
        }
        _ => round_to_type(text, kind),
    };
    match (exact, rounded) {
        (Ok(_), Ok(bits)) => Ok(FloatLiteral::new_for_all_versions(bits)),
        (Err(error), Ok(bits)) => Ok(FloatLiteral::new_for_rounding_versions(bits, error)),
        (Ok(bits), Err(error)) => {
            Ok(FloatLiteral { bits, accepted_by: !ROUNDING_VERSIONS, error: Some(error) })
        }
        (Err(_), Err(error)) => Err(error),
    }
}

/// Rounds a decimal or C-style hexadecimal literal to nearest, ties to even.
fn round_to_type(text: &str, kind: FloatKind) -> Result<u128, FloatError> {
    with_float_type!(kind, F => {
        let result = F::from_str_r(text, Round::NearestTiesToEven);
        let result = result.map_err(|_| FloatError::DigitCount)?;
        if result.value.is_infinite() {
            Err(FloatError::Overflow)
        } else if result.value.is_zero() && result.status.contains(Status::INEXACT) {
            Err(FloatError::Underflow)
        } else {
            Ok(result.value.to_bits())
        }
    })
}

/// `+inf`, `-qnan`, `+nan(0x1)` or `+snan(0x1)`.
fn parse_special(text: &str, kind: FloatKind) -> Result<u128, FloatError> {
    let (name, payload) = match text[1..].trim_suffix(')').split_once('(') {
        Some((name, payload)) => {
            let digits = payload.strip_prefix("0x").ok_or(FloatError::NanPayload)?;
            (name, Some(parse_hex(digits).map_err(|_| FloatError::NanPayload)?))
        }
        None => (&text[1..], None),
    };
    Ok(with_float_type!(kind, F => {
        let magnitude = match name {
            "inf" => F::INFINITY,
            "snan" => F::snan(payload),
            _ => F::qnan(payload),
        };
        if text.starts_with('-') { -magnitude } else { magnitude }.to_bits()
    }))
}

/// How many bits of a `double`'s fraction a narrower type lacks.
fn count_missing_fraction_bits(kind: FloatKind) -> u32 {
    with_float_type!(kind, F => ieee::Double::PRECISION.saturating_sub(F::PRECISION) as u32)
}

const DOUBLE_FRACTION_MASK: u64 = (1 << 52) - 1;

/// The bits in `kind` of the `double` whose bits are `double`. A signaling NaN stays signaling.
fn narrow_exactly(double: u64, kind: FloatKind) -> Result<u128, FloatError> {
    let value = f64::from_bits(double);
    let bits = match kind {
        FloatKind::Double => return Ok(double.into()),
        FloatKind::X86Fp80 | FloatKind::Fp128 | FloatKind::PpcFp128 => {
            return Err(FloatError::WideType);
        }
        _ if value.is_nan() => {
            let payload = (double & DOUBLE_FRACTION_MASK) >> count_missing_fraction_bits(kind);
            let sign = u128::from(double >> 63) << (kind.bits() - 1);
            with_float_type!(kind, F => F::INFINITY.to_bits()) | sign | u128::from(payload)
        }
        FloatKind::Float => (value as f32).to_bits().into(),
        FloatKind::Half => convert_bits::<ieee::Double, ieee::Half>(double.into()),
        FloatKind::BFloat => convert_bits::<ieee::Double, ieee::BFloat>(double.into()),
    };
    let nearest = to_nearest_double(bits, kind);
    if nearest == double { Ok(bits) } else { Err(FloatError::Inexact(nearest)) }
}

/// The bits of the `double` nearest to a value of type `kind`. For a type no wider than `double` it
/// is exact, and keeps a NaN's payload.
pub(super) fn to_nearest_double(bits: u128, kind: FloatKind) -> u64 {
    let double = match kind {
        // The low half of a `ppc_fp128` is its larger `double`.
        FloatKind::Double | FloatKind::PpcFp128 => return bits as u64,
        FloatKind::X86Fp80 => {
            return convert_bits::<ieee::X87DoubleExtended, ieee::Double>(bits) as u64;
        }
        FloatKind::Fp128 => return convert_bits::<ieee::Quad, ieee::Double>(bits) as u64,
        FloatKind::Float => f64::from(f32::from_bits(bits as u32)).to_bits(),
        FloatKind::Half => convert_bits::<ieee::Half, ieee::Double>(bits) as u64,
        FloatKind::BFloat => convert_bits::<ieee::BFloat, ieee::Double>(bits) as u64,
    };
    if !f64::from_bits(double).is_nan() {
        return double;
    }
    let payload = (bits as u64) << count_missing_fraction_bits(kind) & DOUBLE_FRACTION_MASK;
    let sign = (bits as u64) >> (kind.bits() - 1) << 63;
    sign | f64::INFINITY.to_bits() | payload
}

fn convert_bits<From: FloatConvert<To>, To: Float>(bits: u128) -> u128 {
    From::from_bits(bits).convert(&mut false).value.to_bits()
}

#[cfg(test)]
mod tests {
    use super::{FloatKind::*, *};

    /// The bits are what LLVM 23 prints, and the releases those that accept the literal.
    #[test]
    fn literals_have_llvm_bits_and_releases() {
        for (kind, text, bits, releases) in [
            (Float, "1.5", 0x3fc0_0000, "14 to 23"),
            (Float, "0.1", 0x3dcc_cccd, "23"),
            (Float, "1.0e-45", 1, "23"),
            (Float, "0x7FF0000020000000", 0x7f80_0001, "14 to 23"),
            (Float, "+snan(0x1)", 0x7f80_0001, "23"),
            (Float, "-qnan", 0xffc0_0000, "23"),
            (Float, "0x1.8p3", 0x4140_0000, "23"),
            (Half, "65519.0", 0x7bff, "23"),
            (BFloat, "0xH3C00", 0x3c00, "23"),
            (Double, "0.0", 0, "14 to 23"),
            (Double, "1.0e400", 0x7ff << 52, "14 to 22"),
            (Double, "1.0e-400", 0, "14 to 22"),
            (X86Fp80, "1.0", 0x3fff_8000 << 48, "23"),
            (Fp128, "0xL00000000000000013FFF000000000000", 0x3fff << 112 | 1, "14 to 23"),
            (PpcFp128, "1.5", 0x3ff8 << 48, "23"),
        ] {
            let literal = FloatLiteral::parse(text, kind).unwrap();
            assert_eq!(
                (literal.bits, &*literal.accepted_by.to_string()),
                (bits, releases),
                "{text}"
            );
        }
    }

    #[test]
    fn invalid_literals_name_their_cause() {
        for (kind, text, error) in [
            (Float, "1.0e39", FloatError::Overflow),
            (Float, "1.0e-46", FloatError::Underflow),
            (Float, "0x7FF0000000000001", FloatError::Inexact(0x7ff << 52)),
            (Float, "f0x3c00", FloatError::DigitCount),
            (Float, "+nan(1)", FloatError::NanPayload),
            (Float, "0xH3C00", FloatError::OtherType(Half)),
            (Fp128, "0x3FF0000000000000", FloatError::WideType),
        ] {
            assert_eq!(FloatLiteral::parse(text, kind), Err(error), "{text}");
        }
    }
}
