//! A stateless lexer, so that the parser can look ahead and split the tokens of array extents.

use std::borrow::Cow;

use super::SyntaxKind::{self, *};

pub(super) type Token = crate::parser::Token<SyntaxKind>;

/// How the lexer treats a line for which [`starts_item`] is true.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum ItemLineMode {
    /// It produces a synthetic `Eof`, so nothing before the line can depend on what follows.
    #[default]
    EndOfInput,
    Continue,
}

const ITEM_OPERATIONS: [&str; 7] = [
    "func.func ",
    "fir.global ",
    "fir.type_info ",
    "llvm.func ",
    "llvm.mlir.global ",
    "\"func.func\"(",
    "\"fir.global\"(",
];

/// Whether the line that `rest` starts with begins a top-level item.
pub fn starts_item(rest: &str) -> bool {
    if rest.starts_with('#') {
        let end =
            skip_while(rest.as_bytes(), 1, |byte| byte.is_ascii_alphanumeric() || byte == b'_');
        return end > 1 && rest[end..].starts_with(" = ");
    }
    let line = rest.trim_prefix("  ");
    !line.starts_with(' ') && ITEM_OPERATIONS.iter().any(|name| line.starts_with(name))
}

/// Whether `name` can follow `@`, or be a dictionary key, without quotes.
pub fn is_bare_name(name: &str) -> bool {
    name.bytes().next().is_some_and(is_word_start) && name.bytes().all(is_word_continuation)
}

/// Whether `name` can follow `%`, `^`, `#` or `!`.
pub fn is_suffix_name(name: &str) -> bool {
    !name.is_empty() && skip_suffix_name(name.as_bytes(), 0) == name.len()
}

/// The string literal whose value is `text`.
pub fn quote(text: &str) -> std::string::String {
    let escaped = text.chars().map(|c| match c {
        '"' | '\\' | '\0'..='\x1f' => format!("\\{:02X}", c as u8),
        _ => c.to_string(),
    });
    format!("\"{}\"", escaped.collect::<std::string::String>())
}

/// The contents of a string literal. Text without quotes is returned as it is.
pub fn unquote(text: &str) -> Cow<'_, str> {
    let Some(contents) = text.strip_circumfix('"', '"') else {
        return text.into();
    };
    if !contents.contains('\\') {
        return contents.into();
    }
    let mut bytes = Vec::with_capacity(contents.len());
    let mut offset = 0;
    while let Some(&byte) = contents.as_bytes().get(offset) {
        let (value, length) = if byte == b'\\' {
            decode_escape(&contents[offset + 1..]).unwrap_or((byte, 0))
        } else {
            (byte, 0)
        };
        bytes.push(value);
        offset += 1 + length;
    }
    std::string::String::from_utf8_lossy_owned(bytes).into()
}

/// Decodes the escape sequence in `rest`, which follows a backslash, to its byte and its length.
fn decode_escape(rest: &str) -> Option<(u8, usize)> {
    match rest.as_bytes() {
        [b'n', ..] => Some((b'\n', 1)),
        [b't', ..] => Some((b'\t', 1)),
        [byte @ (b'"' | b'\\'), ..] => Some((*byte, 1)),
        [first, ..] if first.is_ascii_hexdigit() => {
            Some((u8::from_str_radix(rest.get(..2)?, 16).ok()?, 2))
        }
        _ => None,
    }
}

/// The first token at or after `start_offset`.
pub(super) fn lex_next_token(text: &str, start_offset: u32, item_line_mode: ItemLineMode) -> Token {
    let bytes = text.as_bytes();
    let mut start = start_offset as usize;
    let create_token = |kind, start: usize, length: usize, starts_line| Token {
        kind,
        start: start as u32,
        end: (start + length) as u32,
        starts_line,
    };
    let mut starts_line = start_offset == 0;
    loop {
        match bytes.get(start) {
            Some(b' ' | b'\t' | b'\r' | 0) => start += 1,
            Some(b'\n') => {
                start += 1;
                starts_line = true;
                if item_line_mode == ItemLineMode::EndOfInput && starts_item(&text[start..]) {
                    return create_token(Eof, start, 0, starts_line);
                }
            }
            Some(b'/') if bytes.get(start + 1) == Some(&b'/') => {
                start = memchr::memchr2(b'\n', b'\r', &bytes[start..])
                    .map_or(bytes.len(), |offset| start + offset);
            }
            Some(_) => break,
            None => return create_token(Eof, start, 0, true),
        }
    }
    let (kind, length) = lex_token(&text[start..]);
    create_token(kind, start, length, starts_line)
}

fn lex_token(text: &str) -> (SyntaxKind, usize) {
    let bytes = text.as_bytes();
    let lex_suffix_name = |kind| match skip_suffix_name(bytes, 1) {
        1 => (Invalid, 1),
        end => (kind, end),
    };
    let lex_alias_or_dialect = |alias, dialect| {
        let (kind, end) = lex_suffix_name(alias);
        let has_dialect = bytes[..end].contains(&b'.') || bytes.get(end) == Some(&b'<');
        (if kind == alias && has_dialect { dialect } else { kind }, end)
    };
    match bytes {
        [b'%', ..] => lex_suffix_name(ValueUse),
        [b'^', ..] => lex_suffix_name(BlockUse),
        [b'!', ..] => lex_alias_or_dialect(TypeAliasUse, TypeName),
        [b'#', ..] => lex_alias_or_dialect(AttrAliasUse, AttrName),
        [b'@', b'"', ..] => lex_string(text, 1, SymbolUse),
        [b'@', first, ..] if is_word_start(*first) => {
            (SymbolUse, skip_while(bytes, 1, is_word_continuation))
        }
        [b'"', ..] => lex_string(text, 0, String),
        [b'0'..=b'9', ..] => lex_number(bytes),
        [b'(', ..] => (LParen, 1),
        [b')', ..] => (RParen, 1),
        [b'[', ..] => (LBracket, 1),
        [b']', ..] => (RBracket, 1),
        [b'{', b'-', b'#', ..] => {
            text.find("#-}").map_or((Invalid, text.len()), |offset| (Resources, offset + 3))
        }
        [b'{', ..] => (LBrace, 1),
        [b'}', ..] => (RBrace, 1),
        [b'<', b'=', ..] | [b'<', b'-', b' ' | b'(' | b'%', ..] => (Punctuation, 2),
        [b'<', ..] => (LAngle, 1),
        [b'>', ..] => (RAngle, 1),
        [b',', ..] => (Comma, 1),
        [b':', b':', ..] => (ColonColon, 2),
        [b':', ..] => (Colon, 1),
        [b'=', ..] => (Equals, 1),
        [b'-', b'>', ..] => (Arrow, 2),
        [b'-', ..] => (Minus, 1),
        [b'+', ..] => (Plus, 1),
        [b'*', ..] => (Star, 1),
        [b'?', ..] => (Question, 1),
        [b'.', b'.', b'.', ..] => (Punctuation, 3),
        [b'|' | b'/', ..] => (Punctuation, 1),
        [first, ..] if is_word_start(*first) => (Word, skip_while(bytes, 1, is_word_continuation)),
        _ => (Invalid, text.chars().next().map_or(1, char::len_utf8)),
    }
}

/// A string cannot span lines. An invalid escape sequence makes the whole token `Invalid`.
fn lex_string(text: &str, quote_offset: usize, mut kind: SyntaxKind) -> (SyntaxKind, usize) {
    let bytes = text.as_bytes();
    let mut offset = quote_offset + 1;
    while let Some(distance) = memchr::memchr3(b'"', b'\\', b'\n', &bytes[offset..]) {
        offset += distance;
        match bytes[offset] {
            b'"' => return (kind, offset + 1),
            b'\n' => return (Invalid, text[..offset].trim_end_matches('\r').len()),
            _ => match decode_escape(&text[offset + 1..]) {
                Some((_, length)) => offset += 1 + length,
                None => (kind, offset) = (Invalid, offset + 1),
            },
        }
    }
    (Invalid, bytes.len())
}

fn lex_number(bytes: &[u8]) -> (SyntaxKind, usize) {
    if matches!(bytes, [b'0', b'x', digit, ..] if digit.is_ascii_hexdigit()) {
        return (Int, skip_while(bytes, 2, |byte| byte.is_ascii_hexdigit()));
    }
    let end = skip_digits(bytes, 0);
    if bytes.get(end) != Some(&b'.') {
        return (Int, end);
    }
    let end = skip_digits(bytes, end + 1);
    match bytes[end..] {
        [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => {
            (Float, skip_digits(bytes, end + 2))
        }
        _ => (Float, end),
    }
}

pub(super) fn skip_digits(bytes: &[u8], start_offset: usize) -> usize {
    skip_while(bytes, start_offset, |byte| byte.is_ascii_digit())
}

fn skip_suffix_name(bytes: &[u8], start_offset: usize) -> usize {
    if bytes.get(start_offset).is_some_and(u8::is_ascii_digit) {
        return skip_digits(bytes, start_offset);
    }
    skip_while(bytes, start_offset, |byte| is_word_continuation(byte) || byte == b'-')
}

fn is_word_start(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}

fn is_word_continuation(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.')
}

#[inline]
fn skip_while(bytes: &[u8], mut offset: usize, predicate: impl Fn(u8) -> bool) -> usize {
    while bytes.get(offset).is_some_and(|&byte| predicate(byte)) {
        offset += 1;
    }
    offset
}
