//! Conversions from text to numbers, and `abs`.

use super::{ERANGE, Handled, LibraryCall, create_integer, ctype::is_space};
use crate::{
    failure::{Result, Stop},
    machine::Machine,
    scalar::{Scalar, get_mask, sign_extend},
};

impl Machine<'_, '_> {
    pub(super) fn call_numbers(&mut self, call: LibraryCall) -> Handled {
        let Some(width) = call.site.result_shape.leaves.first().map(|leaf| leaf.width) else {
            return Ok(None);
        };
        let name = call.name.trim_prefix("__isoc23_");
        let (value, length) = match name {
            "abs" | "labs" | "llabs" => {
                return Ok(Some(Scalar::new(sign_extend(call.get(0)?.bits, width).unsigned_abs())));
            }
            "atoi" | "atol" | "atoll" => self.parse_integer(call, 10, 64, true)?,
            "strtol" | "strtoll" | "strtoul" | "strtoull" => self.parse_integer(
                call,
                call.get_u64(2)? as u32,
                width.min(64),
                !name.contains('u'),
            )?,
            "strtod" | "atof" => self.parse_double(call.get(0)?)?,
            _ => return Ok(None),
        };
        if name.starts_with("strto") && call.get_u64(1)? != 0 {
            self.memory.store(
                call.get(1)?,
                self.pointer_leaf,
                call.get(0)?.add_offset(length as u64),
            )?;
        }
        Ok(Some(value))
    }

    /// Returns the value and the number of bytes that were parsed.
    fn parse_integer(
        &mut self,
        call: LibraryCall,
        mut base: u32,
        width: u32,
        is_signed: bool,
    ) -> Result<(Scalar, usize)> {
        if base == 1 || base > 36 {
            return Err(Stop::unsupported(format_args!("`{}` with base {base}", call.name)));
        }
        let text = self.memory.read_string(call.get(0)?)?;
        let (mut start, is_negative) = skip_sign(&text);
        let accepts_binary = call.name.starts_with("__isoc23_");
        match (base, &text[start..]) {
            (0 | 16, [b'0', b'x' | b'X', digit, ..]) if digit.is_ascii_hexdigit() => {
                (base, start) = (16, start + 2)
            }
            (0 | 2, [b'0', b'b' | b'B', b'0' | b'1', ..]) if accepts_binary => {
                (base, start) = (2, start + 2)
            }
            (0, [b'0', ..]) => base = 8,
            (0, _) => base = 10,
            _ => {}
        }
        let digits = text[start..].iter().map_while(|&byte| char::from(byte).to_digit(base));
        let digit_count = digits.clone().count();
        let magnitude = digits.fold(0u128, |value, digit| {
            value.saturating_mul(base.into()).saturating_add(digit.into())
        });
        let max_magnitude =
            if is_signed { get_mask(width - 1) + u128::from(is_negative) } else { get_mask(width) };
        let overflows = magnitude > max_magnitude;
        if overflows {
            self.set_errno(ERANGE)?;
        }
        let value = magnitude.min(max_magnitude) as i64;
        let value = if is_negative && !overflows { value.wrapping_neg() } else { value };
        Ok((create_integer(value), if digit_count == 0 { 0 } else { start + digit_count }))
    }

    fn parse_double(&mut self, pointer: Scalar) -> Result<(Scalar, usize)> {
        let text = self.memory.read_string(pointer)?.to_ascii_lowercase();
        let (start, is_negative) = skip_sign(&text);
        let rest = &text[start..];
        if rest.starts_with(b"0x") || rest.starts_with(b"nan(") {
            return Err(Stop::unsupported("`strtod` of a hexadecimal number or a NaN payload"));
        }
        let max_length =
            rest.iter().take_while(|byte| b"0123456789.e+-infatiy".contains(byte)).count();
        let parse_prefix =
            |length| Some((str::from_utf8(&rest[..length]).ok()?.parse::<f64>().ok()?, length));
        let Some((value, length)) =
            (1..=max_length).rev().find_map(parse_prefix).filter(|_| !b"+-".contains(&rest[0]))
        else {
            return Ok((Scalar::ZERO, 0));
        };
        let mut significand = rest[..length].iter().take_while(|&&byte| byte != b'e');
        if !value.is_normal() && significand.any(|byte| matches!(byte, b'1'..=b'9')) {
            self.set_errno(ERANGE)?;
        }
        Ok((Scalar::new(if is_negative { -value } else { value }.to_bits().into()), start + length))
    }
}

/// Returns the index after any white space and sign, and whether the sign is negative.
fn skip_sign(text: &[u8]) -> (usize, bool) {
    let start = text.iter().take_while(|byte| is_space(byte)).count();
    let sign = text.get(start);
    (start + usize::from(matches!(sign, Some(b'+' | b'-'))), sign == Some(&b'-'))
}
