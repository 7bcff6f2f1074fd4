//! How names and strings are quoted and escaped.

use std::{borrow::Cow, fmt::Write};

/// The canonical form of a spelling that has no sigil.
#[inline]
pub fn canonicalize_name(spelling: &str) -> Cow<'_, str> {
    let Some(rest) = spelling.strip_prefix('"') else {
        let has_leading_zero = spelling.len() > 1 && spelling.starts_with('0');
        return match has_leading_zero.then(|| spelling.parse::<u64>()) {
            Some(Ok(number)) => number.to_string().into(),
            _ => spelling.into(),
        };
    };
    let contents = rest.trim_suffix('"');
    if is_bare_name(contents.as_bytes()) {
        contents.into()
    } else if contents.bytes().all(is_unescaped_byte) {
        spelling.into()
    } else {
        quote(&unescape(contents)).into()
    }
}

/// The spelling of `name` in LLVM IR, without the sigil.
pub fn quote(name: &[u8]) -> String {
    if is_bare_name(name) {
        return name.iter().map(|&byte| char::from(byte)).collect();
    }
    let mut spelling = String::from('"');
    for &byte in name {
        if is_unescaped_byte(byte) {
            spelling.push(byte.into());
        } else {
            let _ = write!(spelling, "\\{byte:02X}");
        }
    }
    spelling + "\""
}

/// [`unescape`] as text, with U+FFFD for invalid UTF-8.
pub fn unescape_lossy(contents: &str) -> Cow<'_, str> {
    match unescape(contents) {
        Cow::Borrowed(_) => contents.into(),
        Cow::Owned(bytes) => String::from_utf8_lossy_owned(bytes).into(),
    }
}

/// Decodes the contents of an LLVM string literal.
pub fn unescape(contents: &str) -> Cow<'_, [u8]> {
    if !contents.contains('\\') {
        return contents.as_bytes().into();
    }
    let decode_digit = |byte: u8| char::from(byte).to_digit(16).map(|hex_digit| hex_digit as u8);
    let mut bytes = Vec::with_capacity(contents.len());
    let mut rest = contents.as_bytes();
    loop {
        let (byte, length) = match *rest {
            [] => return bytes.into(),
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] => match (decode_digit(high), decode_digit(low)) {
                (Some(high), Some(low)) => (high << 4 | low, 3),
                _ => (b'\\', 1),
            },
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}

fn is_bare_name(name: &[u8]) -> bool {
    let is_name_byte = |byte: &u8| byte.is_ascii_alphanumeric() || b"-$._".contains(byte);
    name.first().is_some_and(|first| !first.is_ascii_digit()) && name.iter().all(is_name_byte)
}

fn is_unescaped_byte(byte: u8) -> bool {
    matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\'
}
