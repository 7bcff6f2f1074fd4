//! The FIR specialization of the shared parser: regions, lookahead, error messages and recovery.

use std::string::String;

use super::{
    MAX_REGION_DEPTH,
    SyntaxKind::{self, *},
    lexer::{self, ItemLineMode, Token},
};
use crate::{
    MAX_NESTING, Parse, TextRange, TextSize,
    flat::{self, TreeBuilder},
    parser::{Language, ParseResult, ReportedError, format_depth_overflow, quote_token},
};

/// Its `depth` counts the open nodes other than operations and regions.
pub(super) type Parser<'t> = crate::parser::Parser<'t, FirParserState>;

#[derive(Default)]
pub(super) struct FirParserState {
    item_line_mode: ItemLineMode,
    /// Whether the parser is inside an operation whose regions may contain functions and globals.
    pub(super) is_in_container: bool,
    region_depth: usize,
    /// Set by an error and cleared by the next operation, so each operation has at most one error.
    is_recovering: bool,
    /// The number of braces that failed rules have left open.
    pub(super) open_brace_count: usize,
    /// The offset of the most recent operation.
    pub(super) operation_start: u32,
    /// The item's first `{` whose `}` is under-indented. A missing `}` is reported there.
    pub(super) misaligned_brace: Option<Token>,
    is_unterminated: bool,
}

impl<'t> Language<'t> for FirParserState {
    type Kind = SyntaxKind;

    const COMMA: SyntaxKind = Comma;
    const WHITESPACE: SyntaxKind = Whitespace;
    const EOF: SyntaxKind = Eof;
    // The node that reports the overflow takes the last level.
    const MAX_DEPTH: usize = MAX_NESTING - 1;

    #[inline]
    fn advance(p: &mut Parser<'t>, kind: SyntaxKind) {
        p.bump_until(kind, p.token.end);
    }

    fn resume_at(p: &mut Parser<'t>, offset: TextSize) {
        let starts_line = flat::is_at_line_start(p.text, offset.into());
        let token = lexer::lex_next_token(p.text, offset.into(), ItemLineMode::Continue);
        p.set_token(Token { starts_line, ..token });
    }

    fn describe_kind(kind: SyntaxKind) -> String {
        let description = match kind {
            Word => "a name",
            ValueUse => "a value such as `%0`",
            BlockUse => "a block such as `^bb1`",
            SymbolUse => "a symbol such as `@name`",
            Int => "an integer",
            LParen => "`(`",
            RParen => "`)`",
            LBracket => "`[`",
            RBracket => "`]`",
            LBrace => "`{`",
            RBrace => "`}`",
            LAngle => "`<`",
            RAngle => "`>`",
            Comma => "`,`",
            Colon => "`:`",
            Equals => "`=`",
            Arrow => "`->`",
            Plus => "`+`",
            _ => "a different token",
        };
        description.into()
    }

    /// The error is at the current token, or at the last character of an incomplete line.
    #[cold]
    fn report_missing(p: &mut Parser<'t>, expected: &str) -> ReportedError {
        if p.token.starts_line {
            let end = p.tree.last_token_end();
            let start = p.text.floor_char_boundary(end.saturating_sub(1) as usize) as u32;
            p.report_error_at(Token { start, end, ..p.token }, format!("expected {expected}"));
        } else {
            p.report_unexpected(expected);
        }
        ReportedError
    }

    #[cold]
    fn report_depth_overflow(p: &mut Parser<'t>) -> ReportedError {
        p.report_and_skip_nesting(MAX_NESTING)
    }
}

impl<'t> Parser<'t> {
    pub(super) fn new(text: &'t str, skipped_ranges: &'t [TextRange]) -> Self {
        let state = FirParserState::default();
        let offset = flat::skip_byte_order_mark(text) as u32;
        let token = lexer::lex_next_token(text, offset, state.item_line_mode);
        Self::from_first_token(text, TreeBuilder::new(text, Root, skipped_ranges), token, state)
    }

    pub(super) fn into_parse(self) -> Parse<'t, SyntaxKind> {
        self.tree.build(self.state.is_unterminated)
    }

    #[inline]
    fn set_token(&mut self, token: Token) {
        (self.token, self.kind) = (token, token.kind);
    }

    #[inline]
    pub(super) fn is_at_word(&self, word: &str) -> bool {
        self.at(Word) && self.token_text() == word
    }

    /// The token that follows `token`.
    #[inline]
    pub(super) fn lex_after(&self, token: Token) -> Token {
        if token.kind == Eof {
            return token;
        }
        lexer::lex_next_token(self.text, token.end, self.state.item_line_mode)
    }

    pub(super) fn peek(&self) -> Token {
        self.lex_after(self.token)
    }

    /// The indentation of the line that contains `offset`.
    pub(super) fn measure_indent_at(&self, offset: u32) -> usize {
        /// Keeps parsing linear in a text that is one long line.
        const MAX_LOOKBEHIND: usize = 1024;
        let offset = offset as usize;
        let window = &self.text.as_bytes()[offset.saturating_sub(MAX_LOOKBEHIND)..offset];
        let line = memchr::memrchr(b'\n', window).map_or(window, |newline| &window[newline + 1..]);
        line.iter().take_while(|byte| byte.is_ascii_whitespace()).count()
    }

    /// Skips the synthetic `Eof` before an item's first line. Returns false at the end of the text.
    pub(super) fn enter_item(&mut self) -> bool {
        if self.at(Eof) {
            let token = lexer::lex_next_token(self.text, self.token.start, ItemLineMode::Continue);
            self.set_token(Token { starts_line: true, ..token });
        }
        !self.at(Eof)
    }

    /// Runs `rule` on the contents of a region. In a container, item lines do not end the region.
    pub(super) fn parse_region_contents(&mut self, rule: impl FnOnce(&mut Self)) {
        let outer_mode = self.state.item_line_mode;
        if self.state.is_in_container {
            self.state.item_line_mode = ItemLineMode::Continue;
        }
        rule(self);
        self.state.is_unterminated |=
            self.at(Eof) && self.state.item_line_mode == ItemLineMode::Continue;
        self.state.item_line_mode = outer_mode;
    }

    /// Consumes the current token up to the offset `end` as `kind`, and lexes again from `end`.
    #[inline]
    pub(super) fn bump_until(&mut self, kind: SyntaxKind, end: u32) {
        self.record_token(kind, end);
        self.state.is_unterminated |= self.at(Invalid) && self.token_text().starts_with("{-#");
        self.set_token(lexer::lex_next_token(self.text, end, self.state.item_line_mode));
    }

    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        self.is_at_word(word) && self.eat(Word)
    }

    pub(super) fn expect_word(&mut self, word: &str) -> ParseResult {
        if self.eat_word(word) { Ok(()) } else { Err(self.report_expected(&format!("`{word}`"))) }
    }

    /// [`Self::parse_list_elements`], which also counts a brace that an error leaves open.
    pub(super) fn parse_list(
        &mut self,
        close: SyntaxKind,
        parse_element: impl FnMut(&mut Self) -> ParseResult,
    ) -> ParseResult {
        let brace_count = usize::from(close == RBrace);
        self.state.open_brace_count += brace_count;
        self.parse_list_elements(close, parse_element)?;
        self.state.open_brace_count = self.state.open_brace_count.saturating_sub(brace_count);
        Ok(())
    }

    /// Clears the error state of the previous operation.
    pub(super) fn reset_recovery_state(&mut self) {
        (self.state.is_recovering, self.state.open_brace_count) = (false, 0);
    }

    /// Runs `rule` inside a node of `kind`, which counts toward [`MAX_NESTING`].
    #[inline]
    pub(super) fn parse_nested_node(
        &mut self,
        kind: SyntaxKind,
        rule: impl FnOnce(&mut Self) -> ParseResult,
    ) -> ParseResult {
        self.parse_node(kind, |p| p.with_depth_limit(rule))
    }

    /// Runs `rule` inside a `Region` node, which counts toward [`MAX_REGION_DEPTH`] only.
    pub(super) fn parse_region_node(
        &mut self,
        rule: impl FnOnce(&mut Self) -> ParseResult,
    ) -> ParseResult {
        self.parse_node(Region, |p| {
            if p.state.region_depth >= MAX_REGION_DEPTH {
                return Err(p.report_and_skip_nesting(MAX_REGION_DEPTH));
            }
            p.state.region_depth += 1;
            let result = super::ensure_sufficient_stack(|| rule(p));
            p.state.region_depth -= 1;
            result
        })
    }

    /// Reports nesting beyond `max_depth`. Skips the current token, and through its matching
    /// delimiter if it opens one, without recursion.
    #[cold]
    fn report_and_skip_nesting(&mut self, max_depth: usize) -> ReportedError {
        self.report_error_at(self.token, format_depth_overflow(max_depth));
        let mut delimiter_depth = 0usize;
        while !self.at(Eof) {
            match self.token.kind {
                LParen | LBracket | LBrace | LAngle => delimiter_depth += 1,
                RParen | RBracket | RBrace | RAngle => {
                    delimiter_depth = delimiter_depth.saturating_sub(1);
                }
                _ => {}
            }
            self.bump_as(Invalid);
            if delimiter_depth == 0 {
                break;
            }
        }
        ReportedError
    }

    /// Reports the current token, found instead of `expected`.
    #[cold]
    pub(super) fn report_unexpected(&mut self, expected: &str) {
        if self.at(Invalid) {
            return self.report_invalid_token();
        }
        let actual = quote_token(self.token_text());
        self.report_error_at(self.token, format!("expected {expected}, found {actual}"));
    }

    #[cold]
    pub(super) fn report_invalid_token(&mut self) {
        let text = self.token_text();
        let message = match text.trim_prefix('@').as_bytes() {
            [b'"', .., b'"'] => {
                r#"invalid escape: expected `\n`, `\t`, `\"`, `\\` or two hexadecimal digits"#
                    .to_owned()
            }
            [b'"', ..] => "this string has no closing `\"` on its line".to_owned(),
            [b'{', ..] => "this resource section has no closing `#-}`".to_owned(),
            [] | [b'%' | b'^' | b'#' | b'!'] => format!("expected a name after `{text}`"),
            [b';'] => "unexpected `;`; comments start with `//`".to_owned(),
            _ if let Some(name) = crate::confusables::describe_confusable(text) => {
                format!("unexpected {name}")
            }
            _ => format!("unexpected character `{}`", text.escape_debug()),
        };
        self.report_error_at(self.token, message);
    }

    /// Reports `message` at `token`, unless the current operation already has an error.
    #[cold]
    pub(super) fn report_error_at(&mut self, token: Token, message: String) {
        if std::mem::replace(&mut self.state.is_recovering, true) {
            return;
        }
        // A synthetic `Eof` is on the next item's line, which may be in another chunk.
        let range =
            if token.start == token.end { self.range_after_previous() } else { token.range() };
        self.report_error(range, message, None);
    }
}
