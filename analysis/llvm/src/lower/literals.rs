//! Numbers: integers of any width, alignments and address spaces.

use irlens_syntax::{
    VersionSet,
    ll::{CallingConv, Cursor, SyntaxKind},
};
use num_bigint::{BigInt, Sign};

use super::{INVALID_NUMBER, Lowerer, get_first_token, strip_quotes};
use crate::Align;

/// The value of an `Int` token. The top bit that is set in `s0x...` is its sign.
pub(super) fn parse_big_integer(text: &str) -> BigInt {
    let parse_hex = |digits: &str| BigInt::parse_bytes(digits.as_bytes(), 16).unwrap_or_default();
    if let Some(digits) = text.strip_prefix("u0x") {
        return parse_hex(digits);
    }
    match text.strip_prefix("s0x").map(parse_hex) {
        Some(bits) if bits.sign() == Sign::NoSign => bits,
        Some(bits) => &bits - (BigInt::from(1) << bits.bits()),
        None => text.parse().unwrap_or_default(),
    }
}

/// The value of an `Int` token, if it fits.
#[inline]
pub(super) fn parse_integer(text: &str) -> Option<i128> {
    match text.parse::<i64>() {
        Ok(value) => Some(value.into()),
        Err(_) => parse_big_integer(text).try_into().ok(),
    }
}

/// Truncates `value` to `bits` bits, and interprets it as signed.
pub(super) fn truncate_signed(value: BigInt, bits: u32) -> BigInt {
    if value.bits() < u64::from(bits) {
        return value;
    }
    let modulus = BigInt::from(1) << bits;
    let low = value & (&modulus - 1);
    if BigInt::bit(&low, u64::from(bits) - 1) { low - modulus } else { low }
}

/// Parses an `Int` token in `0..=limit`. `description` names the number in the error.
#[inline]
pub(super) fn parse_unsigned(
    cx: &mut Lowerer,
    token: Cursor,
    limit: u64,
    description: &str,
) -> Option<u64> {
    let value = parse_integer(token.text()).and_then(|value| u64::try_from(value).ok());
    let value = value.filter(|&value| value <= limit && !token.text().starts_with(['-', 's']));
    if value.is_none() {
        cx.report_error(
            &INVALID_NUMBER,
            token.range(),
            format!("{description} must be from 0 to {limit}"),
        );
    }
    value
}

#[inline]
pub(super) fn parse_u32(cx: &mut Lowerer, token: Cursor, description: &str) -> Option<u32> {
    parse_unsigned(cx, token, u32::MAX.into(), description).map(|value| value as u32)
}

/// The number of a token such as `!7` or `#7`.
#[inline]
pub(super) fn parse_id(cx: &mut Lowerer, token: Cursor) -> Option<u32> {
    let number = token.text()[1..].trim_ascii_start().parse().ok();
    if number.is_none() {
        cx.report_error(&INVALID_NUMBER, token.range(), "this number does not fit 32 bits");
    }
    number
}

/// Parses the alignment in a `node` that contains one `Int`.
#[inline]
pub(super) fn parse_alignment(cx: &mut Lowerer, node: Cursor) -> Option<Align> {
    const MAX_ALIGNMENT: i128 = 1 << 32;
    let token = node.find_child(SyntaxKind::Int)?;
    let message = match parse_integer(token.text()) {
        Some(bytes @ 1..=MAX_ALIGNMENT) if bytes.count_ones() == 1 => {
            return Some(Align { log2: bytes.trailing_zeros() as u8 });
        }
        Some(..=MAX_ALIGNMENT) => "an alignment must be a power of two",
        _ => "an alignment may be at most 4294967296 (2^32)",
    };
    cx.report_error(&INVALID_NUMBER, token.range(), message);
    None
}

pub(super) fn parse_address_space(cx: &mut Lowerer, node: Cursor) -> Option<u32> {
    let Some(name) = node.find_child(SyntaxKind::String) else {
        let number = parse_unsigned(
            cx,
            node.find_child(SyntaxKind::Int)?,
            (1 << 24) - 1,
            "an address space",
        );
        return number.map(|number| number as u32);
    };
    cx.require_versions(name, VersionSet::since(16), format_args!("named address spaces"));
    let space = cx.env.env.layout.find_named_space(strip_quotes(name));
    if space.is_none() {
        let message = format!(
            "the data layout names no address space {}; \"A\", \"G\" and \"P\" always exist",
            name.text()
        );
        cx.report_error(&INVALID_NUMBER, name.range(), message);
    }
    space
}

pub(super) fn parse_calling_convention(cx: &mut Lowerer, node: Cursor) -> u32 {
    let named = CallingConv::from_name(get_first_token(node).text());
    cx.require_word(get_first_token(node), named.map_or(VersionSet::ALL, CallingConv::versions));
    let Some(token) = node.find_child(SyntaxKind::Int) else { return named.unwrap_or_default().0 };
    let Some(number) = parse_u32(cx, token, "this number") else { return 0 };
    if named.is_none() {
        return number;
    }
    let convention = CallingConv::from_riscv_vlen(number.into());
    if convention.is_none() {
        let message = "the vector length must be a power of two from 32 to 65536";
        cx.report_error(&INVALID_NUMBER, token.range(), message);
    }
    convention.unwrap_or_default().0
}
