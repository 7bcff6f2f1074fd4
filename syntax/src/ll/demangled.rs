//! Names that Compiler Explorer has demangled in place, such as `@geo::area(int) const`.
//!
//! The lexer does not recognize them. Only a text with a syntax error is searched, and it is then
//! parsed again from a copy in which each such name is an ordinary name of the same length.

use std::ops::Range;

use rowan::{TextRange, TextSize};

use super::{Keyword, Opcode, ParseOptions, SyntaxKind, lex};
use crate::{Parse, SyntaxError};

/// The message of the syntax error that covers a demangled name, with its sigil.
pub const DEMANGLED_NAME_MESSAGE: &str = "this name is demangled; LLVM reads it only in quotes";

const MAX_NAME_LENGTH: usize = 1 << 16;

/// The keywords that may follow a global's name in LLVM IR.
const FOLLOWING_KEYWORDS: [&str; 10] = [
    "to",
    "syncscope",
    "unordered",
    "monotonic",
    "acquire",
    "release",
    "acq_rel",
    "seq_cst",
    "prologue",
    "personality",
];

/// What may follow `operator`, longest first.
#[rustfmt::skip]
const OPERATORS: [&str; 39] = [
    "<=>", "<<=", ">>=", "->*", "()", "[]", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=",
    "&&", "||", "+=", "-=", "*=", "/=", "%=", "^=", "&=", "|=", "+", "-", "*", "/", "%", "^", "&",
    "|", "~", "!", "=", "<", ">", ",",
];

/// Parses `text` with each demangled name as one token. Returns `None` if it has none.
pub(super) fn reparse_demangled<'t>(
    text: &'t str,
    options: ParseOptions,
) -> Option<Parse<'t, SyntaxKind>> {
    let names = find_names(text);
    if names.is_empty() {
        return None;
    }
    let mut masked = String::with_capacity(text.len());
    for name in &names {
        masked.push_str(&text[masked.len()..=name.start]);
        masked.extend(std::iter::repeat_n('_', name.len() - 1));
    }
    masked.push_str(&text[masked.len()..]);

    let options = ParseOptions { previous_parse: None, ..options };
    let mut parse = super::parse_once(&masked, options).with_text(text);
    parse.errors.extend(names.into_iter().map(|name| SyntaxError {
        range: TextRange::new(TextSize::new(name.start as u32), TextSize::new(name.end as u32)),
        message: DEMANGLED_NAME_MESSAGE.to_owned(),
        fix: None,
    }));
    parse.errors.sort_by_key(|error| error.range.start());
    Some(parse)
}

fn find_names(text: &str) -> Vec<Range<usize>> {
    let (bytes, mut names, mut line_end) = (text.as_bytes(), Vec::new(), 0);
    while let Some(distance) = memchr::memchr2(b'@', b'$', &bytes[line_end..]) {
        let sigil = line_end + distance;
        let line_start = memchr::memrchr(b'\n', &bytes[..sigil]).map_or(0, |index| index + 1);
        line_end = memchr::memchr(b'\n', &bytes[sigil..]).map_or(text.len(), |index| sigil + index);
        find_names_in_line(&text[..line_end], line_start, &mut names);
    }
    names
}

/// The syntactic position of a name, which determines the meaning of a final parenthesized list.
#[derive(Clone, Copy, PartialEq)]
enum NamePosition {
    /// The last list contains the parameters or arguments of the IR.
    Callee,
    /// The last list is part of the name.
    Operand,
    /// No keyword on the line determines the position, so a list alone does not imply a demangled
    /// name.
    Unknown,
}

/// Searches the last line of `text`, which starts at `offset`.
fn find_names_in_line(text: &str, mut offset: usize, names: &mut Vec<Range<usize>>) {
    use SyntaxKind::{Kw, LParen, Op, RParen};
    let (mut position, mut depth) = (NamePosition::Unknown, 0usize);
    'restart: loop {
        for token in lex(&text[offset..]) {
            match token.kind {
                Kw(Keyword::Define | Keyword::Declare)
                | Op(Opcode::Call | Opcode::Invoke | Opcode::CallBr) => {
                    position = NamePosition::Callee;
                }
                Op(_) | Kw(Keyword::Global | Keyword::Constant | Keyword::Alias)
                    if position == NamePosition::Unknown =>
                {
                    position = NamePosition::Operand;
                }
                LParen => depth += 1,
                RParen => depth = depth.saturating_sub(1),
                _ => {}
            }
            let start = offset + token.start as usize;
            if !text[start..].starts_with(['@', '$']) {
                continue;
            }
            let name_position = if depth > 0 { NamePosition::Operand } else { position };
            if name_position == NamePosition::Callee {
                position = NamePosition::Operand;
            }
            let rest = &text.as_bytes()[start + 1..text.len().min(start + MAX_NAME_LENGTH)];
            if let Some(length) = measure_name(rest, name_position) {
                offset = text.ceil_char_boundary(start + 1 + length);
                names.push(start..offset);
                continue 'restart;
            }
        }
        return;
    }
}

/// The length of the demangled name that `text` starts with, or `None` if it is an ordinary name.
fn measure_name(text: &[u8], position: NamePosition) -> Option<usize> {
    let (mut index, mut is_demangled, mut previous_word) = (0, false, &b""[..]);
    loop {
        let rest = &text[index..];
        let length = match rest {
            [b':', b':', ..] => {
                is_demangled = true;
                2
            }
            [b'<', ..] => {
                let Some(length) = measure_brackets(rest) else { break };
                is_demangled = true;
                length
            }
            [b'[' | b'{', ..] if index > 0 => {
                let Some(length) = measure_brackets(rest) else { break };
                is_demangled |= rest.starts_with(b"[abi:");
                length
            }
            [b'(', ..] => {
                let Some(length) = measure_signature(rest) else { break };
                let suffix = &rest[length..];
                let is_inner = suffix.starts_with(b"(")
                    || suffix.starts_with(b"::")
                    || matches!(previous_word, b"decltype");
                if !is_inner && position == NamePosition::Callee {
                    break;
                }
                is_demangled |=
                    is_inner || position == NamePosition::Operand || suffix.starts_with(b" = ");
                previous_word = b"";
                length
            }
            [b'*' | b'&' | b'\'', ..] if index > 0 => 1,
            [b' ', next @ ..] if index > 0 && continues_after_space(previous_word, next) => 1,
            _ => {
                let word = take_word(rest);
                if word.is_empty() {
                    break;
                }
                let operator_length = measure_operator(word, &rest[word.len()..]);
                is_demangled |= index > 0 && (word == b"for" || word == b"thunk");
                // `@operator(...)` may be an ordinary function, so its list proves nothing.
                let is_ordinary = index == 0 && rest[word.len()..].starts_with(b"(");
                previous_word = word;
                word.len() + if is_ordinary { 0 } else { operator_length }
            }
        };
        index += length;
    }
    is_demangled.then(|| text[..index].trim_ascii_end().len())
}

fn continues_after_space(previous_word: &[u8], rest: &[u8]) -> bool {
    let word = take_word(rest);
    match rest {
        [b'<', ..] => previous_word == b"operator",
        [b'(', ..] => previous_word == b"decltype" || rest.starts_with(b"(anonymous namespace)"),
        [first, ..] if first.is_ascii_alphabetic() || *first == b'_' => {
            previous_word == b"thunk"
                || !FOLLOWING_KEYWORDS.iter().any(|keyword| keyword.as_bytes() == word)
        }
        _ => false,
    }
}

fn take_word(text: &[u8]) -> &[u8] {
    let is_word_byte =
        |byte: &&u8| byte.is_ascii_alphanumeric() || b"_$.-~".contains(byte) || **byte >= 0x80;
    &text[..text.iter().take_while(is_word_byte).count()]
}

/// If `word` is `operator`, the length of the operator symbol that `rest` starts with.
fn measure_operator(word: &[u8], rest: &[u8]) -> usize {
    // `operator-` and `operator~` end inside the word, whose `-` may start `->` or `-=`.
    let Some(symbol_prefix @ (b"" | b"-")) = word.strip_prefix(b"operator") else { return 0 };
    let mut symbols =
        OPERATORS.iter().filter_map(|symbol| symbol.as_bytes().strip_prefix(symbol_prefix));
    match symbols.find(|symbol| rest.starts_with(symbol)) {
        // `operator<` with template arguments, as in `operator<<int>`.
        Some(b"<<") if !take_word(&rest[2..]).is_empty() => 1,
        symbol => symbol.map_or(0, <[u8]>::len),
    }
}

/// The length of a C++ parameter list and its qualifiers. `None` if it is a list of LLVM IR.
fn measure_signature(text: &[u8]) -> Option<usize> {
    const QUALIFIERS: [&str; 5] = [" const", " volatile", " restrict", " &&", " &"];
    let is_llvm_ir = match take_word(&text[1..]) {
        b"ptr" | [b'0'..=b'9', ..] => true,
        [b'i', width @ ..] => !width.is_empty() && width.iter().all(u8::is_ascii_digit),
        _ => false,
    };
    if is_llvm_ir {
        return None;
    }
    let mut length = measure_brackets(text)?;
    loop {
        let rest = &text[length..];
        length += match QUALIFIERS.iter().find(|qualifier| rest.starts_with(qualifier.as_bytes())) {
            Some(qualifier) => qualifier.len(),
            None if rest.starts_with(b" (.") || rest.starts_with(b" [clone ") => {
                1 + measure_brackets(&rest[1..])?
            }
            None => return Some(length),
        };
    }
}

/// The length of the bracketed text that `text` starts with. `None` if it is unclosed, or contains
/// an IR name. Angle brackets inside parentheses are not counted, as they may be comparisons.
fn measure_brackets(text: &[u8]) -> Option<usize> {
    let (mut index, mut depth, mut parenthesis_depth) = (0, 0usize, 0usize);
    loop {
        let rest = &text[index..];
        let mut length = 1;
        match *rest {
            [] | [b'@' | b'%', ..] => return None,
            [b'(', ..] => parenthesis_depth += 1,
            [b')', ..] => parenthesis_depth = parenthesis_depth.checked_sub(1)?,
            [b'-', b'>', ..] => length = 2,
            [b'<' | b'[' | b'{', ..] if parenthesis_depth == 0 => depth += 1,
            [b'>' | b']' | b'}', ..] if parenthesis_depth == 0 => depth = depth.checked_sub(1)?,
            _ => {
                let word = take_word(rest);
                length = word.len().max(1) + measure_operator(word, &rest[word.len()..]);
            }
        }
        index += length;
        if depth == 0 && parenthesis_depth == 0 {
            return Some(index);
        }
    }
}
