//! The conversions of `printf`.

use irlens_llvm::FloatKind;

use crate::{
    failure::{Result, Stop},
    machine::Machine,
    scalar::{Scalar, get_mask, sign_extend},
    shape::LeafKind,
};

const MAX_FIELD_WIDTH: i64 = 60_000;

struct Conversion<'f> {
    flags: &'f [u8],
    /// Negative for a left-justified field.
    width: i64,
    precision: Option<usize>,
    length_modifier: &'f [u8],
    specifier: u8,
}

impl Conversion<'_> {
    fn has_flag(&self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }

    fn get_sign(&self, is_negative: bool) -> &'static str {
        match (is_negative, self.has_flag(b'+'), self.has_flag(b' ')) {
            (true, ..) => "-",
            (_, true, _) => "+",
            (.., true) => " ",
            _ => "",
        }
    }

    fn pad(&self, prefix: &str, body: &[u8], allows_zeros: bool) -> Vec<u8> {
        let count = (self.width.unsigned_abs() as usize).saturating_sub(prefix.len() + body.len());
        if self.width < 0 || self.has_flag(b'-') {
            [prefix.as_bytes(), body, &vec![b' '; count]].concat()
        } else if allows_zeros && self.has_flag(b'0') {
            [prefix.as_bytes(), &vec![b'0'; count], body].concat()
        } else {
            [&vec![b' '; count], prefix.as_bytes(), body].concat()
        }
    }

    fn format_integer(&self, bits: u128, width: u32) -> Vec<u8> {
        let (signed, is_alternate) = (sign_extend(bits, width), self.has_flag(b'#'));
        let (prefix, digits) = match self.specifier {
            b'd' | b'i' => (self.get_sign(signed < 0), signed.unsigned_abs().to_string()),
            b'u' => ("", bits.to_string()),
            b'o' => ("", format!("{bits:o}")),
            b'x' => (if is_alternate && bits != 0 { "0x" } else { "" }, format!("{bits:x}")),
            _ => (if is_alternate && bits != 0 { "0X" } else { "" }, format!("{bits:X}")),
        };
        let mut digits =
            format!("{:0>1$}", digits.trim_start_matches('0'), self.precision.unwrap_or(1));
        if self.specifier == b'o' && is_alternate && !digits.starts_with('0') {
            digits.insert(0, '0');
        }
        self.pad(prefix, digits.as_bytes(), self.precision.is_none())
    }

    fn format_double(&self, value: f64) -> Vec<u8> {
        let mut text = match value.abs() {
            magnitude if magnitude.is_nan() => "nan".into(),
            f64::INFINITY => "inf".into(),
            magnitude => self.format_magnitude(magnitude),
        };
        if self.specifier.is_ascii_uppercase() {
            text.make_ascii_uppercase();
        }
        self.pad(self.get_sign(value.is_sign_negative()), text.as_bytes(), value.is_finite())
    }

    fn format_magnitude(&self, value: f64) -> String {
        let (specifier, precision) =
            (self.specifier.to_ascii_lowercase(), self.precision.unwrap_or(6));
        let fraction_length = if specifier == b'g' { precision.max(1) - 1 } else { precision };
        let scientific = format!("{value:.fraction_length$e}");
        let (significand, exponent) =
            scientific.split_once('e').expect("the `e` format has an exponent");
        let exponent: i64 = exponent.parse().expect("the exponent is an integer");
        let (mut digits, suffix) = match specifier {
            b'f' => (format!("{value:.precision$}"), String::new()),
            b'g' if (-4..=fraction_length as i64).contains(&exponent) => (
                format!("{value:.0$}", (fraction_length as i64 - exponent) as usize),
                String::new(),
            ),
            _ => (significand.to_owned(), format!("e{exponent:+03}")),
        };
        match (self.has_flag(b'#'), digits.contains('.')) {
            (true, false) => digits.push('.'),
            (false, true) if specifier == b'g' => {
                digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len())
            }
            _ => {}
        }
        digits + &suffix
    }
}

/// Removes and returns the longest prefix of `text` whose bytes are in `set`.
fn take_prefix<'f>(text: &mut &'f [u8], set: &[u8]) -> &'f [u8] {
    let prefix;
    (prefix, *text) = text.split_at(text.iter().take_while(|byte| set.contains(byte)).count());
    prefix
}

impl Machine<'_, '_> {
    /// Expands `format` with the variadic arguments at `cursor`.
    pub(super) fn format_arguments(
        &mut self,
        mut format: &[u8],
        mut cursor: Scalar,
    ) -> Result<Vec<u8>> {
        let mut text = Vec::new();
        while let Some(&byte) = format.split_off_first() {
            if byte != b'%' {
                text.push(byte);
                continue;
            }
            let flags = take_prefix(&mut format, b"-+ #0");
            let width = self.parse_count(&mut format, &mut cursor)?;
            let has_precision = !take_prefix(&mut format, b".").is_empty();
            let precision = if has_precision {
                self.parse_count(&mut format, &mut cursor)?.try_into().ok()
            } else {
                None
            };
            let length_modifier = take_prefix(&mut format, b"hljztL");
            let specifier = format.split_off_first().copied().unwrap_or(b' ');
            text.extend(self.format_conversion(
                &Conversion { flags, width, precision, length_modifier, specifier },
                &mut cursor,
            )?);
        }
        Ok(text)
    }

    fn read_number(&mut self, cursor: &mut Scalar, kind: LeafKind, width: u32) -> Result<u128> {
        self.read_variadic(cursor, kind, width)?.require_defined("a formatted argument")
    }

    /// Parses a field width or precision.
    fn parse_count(&mut self, format: &mut &[u8], cursor: &mut Scalar) -> Result<i64> {
        let count = if take_prefix(format, b"*").is_empty() {
            let digits = take_prefix(format, b"0123456789").iter();
            digits.fold(0i64, |count, digit| {
                count.saturating_mul(10).saturating_add((digit - b'0').into())
            })
        } else {
            (self.read_number(cursor, LeafKind::Integer, 32)? as i32).into()
        };
        if count.abs() > MAX_FIELD_WIDTH {
            return Err(Stop::unsupported(format_args!(
                "a field width or precision over {MAX_FIELD_WIDTH}"
            )));
        }
        Ok(count)
    }

    fn format_conversion(
        &mut self,
        conversion: &Conversion,
        cursor: &mut Scalar,
    ) -> Result<Vec<u8>> {
        let pointer = self.pointer_leaf;
        Ok(match (conversion.specifier, conversion.length_modifier) {
            (b'%', _) => b"%".to_vec(),
            (b'd' | b'i' | b'u' | b'o' | b'x' | b'X', modifier) => {
                let width = match modifier {
                    b"hh" => 8,
                    b"h" => 16,
                    b"" => 32,
                    b"l" if self.module.env.triple.contains("windows") => 32,
                    b"l" | b"z" | b"t" => pointer.width,
                    _ => 64,
                };
                conversion.format_integer(
                    self.read_number(cursor, LeafKind::Integer, width.max(32))? & get_mask(width),
                    width,
                )
            }
            (b'f' | b'F' | b'e' | b'E' | b'g' | b'G', b"" | b"l") => conversion.format_double(
                f64::from_bits(
                    self.read_number(cursor, LeafKind::Float(FloatKind::Double), 64)? as u64
                ),
            ),
            (b'c', b"") => {
                conversion.pad("", &[self.read_number(cursor, LeafKind::Integer, 32)? as u8], false)
            }
            (b's', b"") => {
                let string = self.read_variadic(cursor, pointer.kind, pointer.width)?;
                let max_length =
                    conversion.precision.map_or(u64::MAX, |precision| precision as u64);
                conversion.pad(
                    "",
                    &self.memory.read_until(string, max_length, |byte| byte == 0)?,
                    false,
                )
            }
            (b'p', b"") => match self.read_number(cursor, LeafKind::Integer, pointer.width)? {
                0 => conversion.pad("", b"(nil)", false),
                address => conversion.pad("0x", format!("{address:x}").as_bytes(), true),
            },
            (specifier, modifier) => {
                let (modifier, specifier) = (modifier.escape_ascii(), specifier.escape_ascii());
                return Err(Stop::unsupported(format_args!(
                    "the conversion `%{modifier}{specifier}`"
                )));
            }
        })
    }
}
