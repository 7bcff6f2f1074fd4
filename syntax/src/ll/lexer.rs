//! Splits text into tokens, by the rules of LLVM's lexer.

use memchr::{memchr, memchr2, memmem};

use super::{
    Keyword,
    SyntaxKind::{self, *},
    keyword_index::{KEYWORD_INDEX, KeywordIndex},
};

/// A token of LLVM IR.
pub type Token = crate::parser::Token<SyntaxKind>;

/// The tokens of `text`, without whitespace and comments.
///
/// The parser assigns context-dependent kinds: here a type name is a `LocalName`, a field is a
/// `Label`, and a keyword in two tables (`add`, `weak`) has its more common kind.
pub fn lex(text: &str) -> impl Iterator<Item = Token> {
    let mut lexer = Lexer::new(text);
    std::iter::from_fn(move || Some(lexer.next_token()).filter(|token| token.kind != Eof))
}

/// Whether the line at the start of `text` begins a top-level item in its first column.
pub fn starts_item(text: &str) -> bool {
    if !text.starts_with(['d', 'a', '@', '!', '$', '^', '%']) {
        return false;
    }
    let line = &text[..memchr(b'\n', text.as_bytes()).unwrap_or(text.len())];
    let first = Lexer::new(line).next_token();
    let rest = &line[first.end as usize..];
    is_statement_boundary(first.kind, rest) && (first.kind != LocalName || defines_type(rest))
}

/// Whether a token that starts a line, with `rest` after it, can only begin an item or an
/// instruction.
#[inline]
pub(super) fn is_statement_boundary(kind: SyntaxKind, rest: &str) -> bool {
    match kind {
        Kw(Keyword::Define | Keyword::Declare | Keyword::Attributes) => true,
        LocalName | GlobalName | MdId | MdName | ComdatName | SummaryId => {
            strip_equals_sign(rest).is_some()
        }
        _ => false,
    }
}

/// Whether `rest`, which follows a `%name`, starts with `= type` or `= opaque`.
pub(super) fn defines_type(rest: &str) -> bool {
    strip_equals_sign(rest).is_some_and(|rest| {
        let word = skip_horizontal_whitespace(rest);
        let suffix = word.strip_prefix(b"type").or_else(|| word.strip_prefix(b"opaque"));
        suffix.is_some_and(|suffix| !suffix.first().is_some_and(|&byte| is_name_byte(byte)))
    })
}

#[inline]
fn strip_equals_sign(rest: &str) -> Option<&[u8]> {
    skip_horizontal_whitespace(rest.as_bytes()).strip_prefix(b"=")
}

#[inline]
fn skip_horizontal_whitespace(mut bytes: &[u8]) -> &[u8] {
    while let [b' ' | b'\t', rest @ ..] = bytes {
        bytes = rest;
    }
    bytes
}

/// The kind and length of the whitespace or comment that a gap between tokens starts with.
pub(super) fn lex_trivia(gap: &str) -> (SyntaxKind, usize) {
    let bytes = gap.as_bytes();
    match bytes {
        [b';', ..] => (Comment, measure_line(bytes)),
        [b'/', ..] => (Comment, measure_block_comment(bytes).unwrap_or(bytes.len())),
        _ => (Whitespace, memchr2(b';', b'/', bytes).unwrap_or(bytes.len())),
    }
}

fn measure_line(bytes: &[u8]) -> usize {
    memchr2(b'\n', b'\r', bytes).unwrap_or(bytes.len())
}

fn measure_block_comment(bytes: &[u8]) -> Option<usize> {
    memmem::find(&bytes[2..], b"*/").map(|body_length| body_length + 4)
}

const WORD: u8 = 1;
const NAME: u8 = 2;
const DIGIT: u8 = 4;
const HEX: u8 = 8;
const MD_NAME: u8 = 16;

const BYTE_CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < classes.len() {
        classes[byte] = match byte as u8 {
            b'0'..=b'9' => WORD | NAME | MD_NAME | HEX | DIGIT,
            b'a'..=b'f' | b'A'..=b'F' => WORD | NAME | MD_NAME | HEX,
            b'g'..=b'z' | b'G'..=b'Z' | b'_' => WORD | NAME | MD_NAME,
            b'-' | b'$' | b'.' => NAME | MD_NAME,
            b'\\' => MD_NAME,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

#[inline]
fn has_class(byte: u8, class: u8) -> bool {
    BYTE_CLASSES[usize::from(byte)] & class != 0
}

fn is_name_byte(byte: u8) -> bool {
    has_class(byte, NAME)
}

/// A token's kind and end offset. It fits in a register, which the lexer's speed depends on.
type KindAndEnd = (SyntaxKind, u32);

#[derive(Clone)]
pub(super) struct Lexer<'t> {
    text: &'t str,
    offset: u32,
    keywords: &'static KeywordIndex,
    /// The text ended inside a string or a block comment.
    pub(super) is_unterminated: bool,
}

impl<'t> Lexer<'t> {
    pub(super) fn new(text: &'t str) -> Self {
        Lexer {
            text,
            offset: crate::flat::skip_byte_order_mark(text) as u32,
            keywords: &KEYWORD_INDEX,
            is_unterminated: false,
        }
    }

    /// Lexes the token at the offset `start`, and continues from there.
    pub(super) fn lex_token_at(&mut self, start: u32) -> Token {
        self.offset = start;
        let starts_line = crate::flat::is_at_line_start(self.text, start as usize);
        Token { starts_line, ..self.next_token() }
    }

    #[inline(always)]
    pub(super) fn next_token(&mut self) -> Token {
        let mut starts_line = self.offset == 0;
        let mut start = self.offset + u32::from(self.get_byte_at(self.offset) == b' ');
        let (kind, end) = loop {
            let Some(&byte) = self.text.as_bytes().get(start as usize) else { break (Eof, start) };
            match byte {
                b' ' | b'\t' | 0 => start += 1,
                b'\n' | b'\r' => (start, starts_line) = (start + 1, true),
                b';' => start += measure_line(self.get_bytes_from(start)) as u32,
                b'/' if self.get_byte_at(start + 1) == b'*' => {
                    match measure_block_comment(self.get_bytes_from(start)) {
                        Some(length) => start += length as u32,
                        None => {
                            self.is_unterminated = true;
                            break (Invalid, self.text.len() as u32);
                        }
                    }
                }
                _ => break self.lex_token(byte, start),
            }
        };
        self.offset = end;
        Token { kind, start, end, starts_line }
    }

    #[inline(always)]
    fn lex_token(&mut self, first: u8, start: u32) -> KindAndEnd {
        let next = start + 1;
        match first {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => self.lex_word(start),
            b'0'..=b'9' | b'-' => self.lex_number_or_label(start),
            b'%' => self.lex_name(LocalName, next),
            b'@' => self.lex_name(GlobalName, next),
            b'!' => self.lex_metadata(next),
            b',' => (Comma, next),
            b'=' => (Equals, next),
            b'(' => (LParen, next),
            b')' => (RParen, next),
            b'[' => (LBracket, next),
            b']' => (RBracket, next),
            b'{' => (LBrace, next),
            b'}' => (RBrace, next),
            b'<' => (LAngle, next),
            b'>' => (RAngle, next),
            b'*' => (Star, next),
            b'|' => (Bar, next),
            b':' => (Colon, next),
            b'"' => match self.lex_quoted(String, start) {
                (String, end) if self.get_byte_at(end) == b':' => {
                    self.reject_nul_byte(start, (Label, end + 1))
                }
                token => token,
            },
            b'#' | b'^' if has_class(self.get_byte_at(next), DIGIT) => {
                (if first == b'#' { AttrGroupId } else { SummaryId }, self.skip_class(next, DIGIT))
            }
            b'#' => {
                let end = self.skip_class(next, WORD);
                (self.find_keyword(start, end).unwrap_or(Invalid), end)
            }
            b'$' => self.lex_label(start).unwrap_or_else(|| self.lex_name(ComdatName, next)),
            b'.' => self.lex_label(start).unwrap_or_else(|| {
                match self.get_bytes_from(start).starts_with(b"...") {
                    true => (Ellipsis, start + 3),
                    false => (Invalid, self.skip_class(start, NAME)),
                }
            }),
            b'+' => match self.lex_number(start) {
                (Int, end) => (Invalid, end),
                token => token,
            },
            _ => (Invalid, self.text.ceil_char_boundary(next as usize) as u32),
        }
    }

    /// The byte at `offset`, or zero past the end.
    #[inline]
    fn get_byte_at(&self, offset: u32) -> u8 {
        self.text.as_bytes().get(offset as usize).copied().unwrap_or(0)
    }

    #[inline]
    fn get_bytes_from(&self, offset: u32) -> &'t [u8] {
        &self.text.as_bytes()[offset as usize..]
    }

    #[inline]
    fn get_bytes_in_range(&self, start: u32, end: u32) -> &'t [u8] {
        &self.text.as_bytes()[start as usize..end as usize]
    }

    /// The end of the run of bytes of `class` that starts at `offset`.
    #[inline]
    fn skip_class(&self, mut offset: u32, class: u8) -> u32 {
        while has_class(self.get_byte_at(offset), class) {
            offset += 1;
        }
        offset
    }

    /// Lexes a label whose name continues at `offset`, if a colon follows the name.
    #[inline]
    fn lex_label(&self, offset: u32) -> Option<KindAndEnd> {
        let end = self.skip_class(offset, NAME);
        (self.get_byte_at(end) == b':').then_some((Label, end + 1))
    }

    #[inline(always)]
    fn find_keyword(&self, start: u32, end: u32) -> Option<SyntaxKind> {
        self.keywords.get(self.get_bytes_from(start), (end - start) as usize)
    }

    #[inline(always)]
    fn lex_word(&self, start: u32) -> KindAndEnd {
        let end = self.skip_class(start, WORD);
        if let Some(label) = self.lex_label(end) {
            return label;
        }
        match *self.get_bytes_in_range(start, end) {
            [b'i', b'0'..=b'9', ..] => (IntType, self.skip_class(start + 1, DIGIT)),
            [b'b', b'0'..=b'9', ..] if self.skip_class(start + 1, DIGIT) == end => (ByteType, end),
            [b'c', b'c', b'0'..=b'9', ..] => (Kw(Keyword::Cc), start + 2),
            [sign @ (b'u' | b's' | b'f'), b'0', b'x', _, ..]
                if self.skip_class(start + 3, HEX) == end =>
            {
                (if sign == b'f' { Float } else { Int }, end)
            }
            _ => (self.find_keyword(start, end).unwrap_or(Word), end),
        }
    }

    /// Lexes a name from `offset`, which is after its sigil.
    #[inline(always)]
    fn lex_name(&mut self, kind: SyntaxKind, offset: u32) -> KindAndEnd {
        match self.get_byte_at(offset) {
            b'"' => {
                let token = self.lex_quoted(kind, offset);
                self.reject_nul_byte(offset, token)
            }
            b'0'..=b'9' if kind != ComdatName => (kind, self.skip_class(offset, DIGIT)),
            byte if has_class(byte, NAME) && !has_class(byte, DIGIT) => {
                (kind, self.skip_class(offset, NAME))
            }
            _ => (Invalid, offset),
        }
    }

    fn reject_nul_byte(&self, quote_offset: u32, (kind, end): KindAndEnd) -> KindAndEnd {
        (
            if contains_nul(&self.text[quote_offset as usize..end as usize]) {
                Invalid
            } else {
                kind
            },
            end,
        )
    }

    /// Lexes from `next`, which is after a `!`. LLVM allows whitespace before a number or a string.
    #[inline]
    fn lex_metadata(&mut self, next: u32) -> KindAndEnd {
        let offset =
            (self.text.len() - skip_horizontal_whitespace(self.get_bytes_from(next)).len()) as u32;
        match self.get_byte_at(offset) {
            b'0'..=b'9' => (MdId, self.skip_class(offset, DIGIT)),
            b'"' => self.lex_quoted(MdString, offset),
            byte if offset == next && has_class(byte, MD_NAME) => {
                (MdName, self.skip_class(offset, MD_NAME))
            }
            _ => (Bang, next),
        }
    }

    #[inline]
    fn lex_number_or_label(&self, start: u32) -> KindAndEnd {
        let end = self.skip_class(start, DIGIT);
        match self.get_byte_at(end) {
            b':' => (Label, end + 1),
            byte if has_class(byte, NAME) => {
                self.lex_label(end).unwrap_or_else(|| self.lex_number(start))
            }
            _ => (Int, end),
        }
    }

    fn lex_number(&self, start: u32) -> KindAndEnd {
        let digits_start = start + u32::from(!has_class(self.get_byte_at(start), DIGIT));
        let end = self.skip_class(digits_start, DIGIT);
        match self.get_byte_at(end) {
            _ if end == digits_start => self.lex_special_float(digits_start),
            b'.' => (Float, self.skip_exponent(self.skip_class(end + 1, DIGIT), b'e')),
            b'x' if self.get_bytes_in_range(digits_start, end) == b"0" => {
                self.lex_hex_float(start, end + 1)
            }
            _ => (Int, end),
        }
    }

    /// Lexes from `offset`, which is after `0x`: a bit pattern with an optional format letter, or
    /// `1.fp13`.
    fn lex_hex_float(&self, start: u32, offset: u32) -> KindAndEnd {
        let digits_start = offset
            + u32::from(matches!(self.get_byte_at(offset), b'K' | b'L' | b'M' | b'H' | b'R'));
        let end = self.skip_class(digits_start, HEX);
        match self.get_byte_at(end) {
            _ if end == digits_start => (Invalid, end),
            b'.' => (Float, self.skip_exponent(self.skip_class(end + 1, HEX), b'p')),
            // A bit pattern has no sign.
            _ if offset != start + 2 => (Invalid, end),
            _ => (Float, end),
        }
    }

    fn skip_exponent(&self, offset: u32, letter: u8) -> u32 {
        let digits_start =
            offset + 1 + u32::from(matches!(self.get_byte_at(offset + 1), b'+' | b'-'));
        let has_exponent = self.get_byte_at(offset).eq_ignore_ascii_case(&letter)
            && has_class(self.get_byte_at(digits_start), DIGIT);
        if has_exponent { self.skip_class(digits_start, DIGIT) } else { offset }
    }

    /// Lexes `+inf`, `-qnan` or `+snan(0x1)` from `offset`, which is after the sign.
    fn lex_special_float(&self, offset: u32) -> KindAndEnd {
        let end = self.skip_class(offset, WORD);
        match self.get_bytes_in_range(offset, end) {
            b"inf" | b"qnan" => (Float, end),
            b"nan" | b"snan" if self.get_byte_at(end) == b'(' => {
                let close = self.skip_class(end + 1, WORD);
                if self.get_byte_at(close) == b')' { (Float, close + 1) } else { (Invalid, close) }
            }
            _ => (Invalid, end),
        }
    }

    /// Lexes a token whose opening quote is at `quote_offset`. An unterminated one ends with its
    /// line.
    fn lex_quoted(&mut self, kind: SyntaxKind, quote_offset: u32) -> KindAndEnd {
        let rest = self.get_bytes_from(quote_offset + 1);
        let compute_end = |length: usize| quote_offset + 1 + length as u32;
        let delimiter_index = memchr2(b'"', b'\n', rest).unwrap_or(rest.len());
        if rest.get(delimiter_index) == Some(&b'"') {
            return (kind, compute_end(delimiter_index + 1));
        }
        match memchr(b'"', &rest[delimiter_index..]).map(|length| delimiter_index + length + 1) {
            Some(end) if can_follow_string(&rest[end..]) => (kind, compute_end(end)),
            closing_end => {
                self.is_unterminated |= closing_end.is_none();
                (Invalid, compute_end(measure_line(rest)))
            }
        }
    }
}

/// Whether a quoted name contains a null byte, which LLVM rejects.
fn contains_nul(name: &str) -> bool {
    memchr2(0, b'\\', name.as_bytes()).is_some()
        && name.split("\\\\").any(|part| part.contains('\0') || part.contains("\\00"))
}

/// Whether the quote before `rest` closes a multi-line string. If not, it opens another string, and
/// the earlier one is unterminated.
fn can_follow_string(rest: &[u8]) -> bool {
    let rest = &rest[..measure_line(rest)];
    if rest.starts_with(b", \"") {
        return true;
    }
    if rest.first().is_some_and(|byte| !b" \t,;:=()]}>".contains(byte)) {
        return false;
    }
    let mut is_in_string = false;
    for &byte in rest {
        match byte {
            b'"' => is_in_string = !is_in_string,
            b';' if !is_in_string => break,
            _ => {}
        }
    }
    !is_in_string
}
