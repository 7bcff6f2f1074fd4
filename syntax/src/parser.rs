//! The recursive-descent parser core that the LLVM IR and FIR grammars share: token consumption,
//! nodes, lists, the nesting limit and error reporting.
//!
//! [`Language`] supplies the lexer and the error positions. It is a type parameter, so each grammar
//! is monomorphized with its own lexer.

use rowan::{TextRange, TextSize};

use crate::{
    SyntaxError, SyntaxFix,
    flat::{Marker, TreeBuilder},
};

/// A token and its byte range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<K> {
    pub kind: K,
    pub start: u32,
    pub end: u32,
    /// Whether this is the first token on its line.
    pub starts_line: bool,
}

impl<K> Token<K> {
    pub fn range(self) -> TextRange {
        TextRange::new(self.start.into(), self.end.into())
    }
}

/// A rule failed. It has reported the error and finished every node that it started.
pub(crate) struct ReportedError;

pub(crate) type ParseResult<T = ()> = Result<T, ReportedError>;

/// The language-specific state and operations of a [`Parser`].
pub(crate) trait Language<'t>: Sized {
    type Kind: Copy + PartialEq;

    const COMMA: Self::Kind;
    const WHITESPACE: Self::Kind;
    const EOF: Self::Kind;
    /// The maximum number of nested [`Parser::with_depth_limit`] calls.
    const MAX_DEPTH: usize;

    /// Adds the current token to the tree as `kind`, and lexes the next token.
    fn advance(p: &mut Parser<'t, Self>, kind: Self::Kind);

    /// Makes the token that starts at `offset` the current token.
    fn resume_at(p: &mut Parser<'t, Self>, offset: TextSize);

    /// Names a token of `kind` in an error message.
    fn describe_kind(kind: Self::Kind) -> String;

    /// Reports that the construct that `expected` describes is missing.
    fn report_missing(p: &mut Parser<'t, Self>, expected: &str) -> ReportedError;

    /// Reports that a token of `kind` is missing.
    #[cold]
    fn report_missing_token(p: &mut Parser<'t, Self>, kind: Self::Kind) -> ReportedError {
        Self::report_missing(p, &Self::describe_kind(kind))
    }

    /// Reports that nesting at the current token exceeds [`Self::MAX_DEPTH`].
    fn report_depth_overflow(p: &mut Parser<'t, Self>) -> ReportedError;
}

pub(crate) struct Parser<'t, L: Language<'t>> {
    pub(crate) text: &'t str,
    pub(crate) tree: TreeBuilder<'t, L::Kind>,
    pub(crate) token: Token<L::Kind>,
    /// The kind that rules see: `token.kind`, or [`Language::EOF`] if the language hides the token.
    pub(crate) kind: L::Kind,
    /// The kind of the last consumed token.
    pub(crate) previous_kind: L::Kind,
    /// The number of active [`Parser::with_depth_limit`] calls.
    pub(crate) depth: usize,
    pub(crate) state: L,
}

impl<'t, L: Language<'t>> Parser<'t, L> {
    pub(crate) fn from_first_token(
        text: &'t str,
        tree: TreeBuilder<'t, L::Kind>,
        token: Token<L::Kind>,
        state: L,
    ) -> Self {
        Parser { text, tree, token, kind: token.kind, previous_kind: L::EOF, depth: 0, state }
    }

    #[inline]
    pub(crate) fn token_text(&self) -> &'t str {
        self.get_token_text(self.token)
    }

    #[inline]
    pub(crate) fn get_token_text(&self, token: Token<L::Kind>) -> &'t str {
        &self.text[token.start as usize..token.end as usize]
    }

    /// The empty range at the end of the last consumed token.
    pub(crate) fn range_after_previous(&self) -> TextRange {
        TextRange::empty(self.tree.last_token_end().into())
    }

    #[inline]
    pub(crate) fn at(&self, kind: L::Kind) -> bool {
        self.kind == kind
    }

    #[inline]
    pub(crate) fn bump(&mut self) {
        self.bump_as(self.token.kind);
    }

    /// Consumes the current token, and records it as `kind`.
    #[inline]
    pub(crate) fn bump_as(&mut self, kind: L::Kind) {
        L::advance(self, kind);
    }

    /// Adds the current token, up to the offset `end`, to the tree as `kind`. It does not lex.
    #[inline(always)]
    pub(crate) fn record_token(&mut self, kind: L::Kind, end: u32) {
        debug_assert!((self.token.start..=self.token.end).contains(&end));
        self.tree.push_token(kind, self.token.start, end);
        self.previous_kind = kind;
    }

    #[inline]
    pub(crate) fn eat(&mut self, kind: L::Kind) -> bool {
        let is_match = self.at(kind);
        if is_match {
            self.bump();
        }
        is_match
    }

    #[inline]
    pub(crate) fn expect(&mut self, kind: L::Kind) -> ParseResult {
        self.expect_as(kind, kind)
    }

    /// Consumes a token of `kind`, and records it as `recorded_kind`.
    #[inline]
    pub(crate) fn expect_as(&mut self, kind: L::Kind, recorded_kind: L::Kind) -> ParseResult {
        if !self.at(kind) {
            return Err(L::report_missing_token(self, kind));
        }
        self.bump_as(recorded_kind);
        Ok(())
    }

    /// Skips one of the tree builder's skipped ranges, if it starts at the current token.
    #[inline]
    pub(crate) fn skip_requested_range(&mut self) {
        if let Some(end) = self.tree.push_skipped_range(L::WHITESPACE, self.token.start.into()) {
            L::resume_at(self, end);
        }
    }

    /// Parses one or more elements with `separator` between them.
    #[inline]
    pub(crate) fn parse_separated(
        &mut self,
        separator: L::Kind,
        mut parse_element: impl FnMut(&mut Self) -> ParseResult,
    ) -> ParseResult {
        loop {
            parse_element(self)?;
            if !self.eat(separator) {
                return Ok(());
            }
        }
    }

    /// Parses zero or more comma-separated elements, and then the delimiter `close`.
    #[inline]
    pub(crate) fn parse_list_elements(
        &mut self,
        close: L::Kind,
        parse_element: impl FnMut(&mut Self) -> ParseResult,
    ) -> ParseResult {
        if self.eat(close) {
            return Ok(());
        }
        self.parse_separated(L::COMMA, parse_element)?;
        if self.eat(close) { Ok(()) } else { Err(self.report_unclosed_list(close)) }
    }

    /// Runs `rule` inside a node of `kind`.
    #[inline]
    pub(crate) fn parse_node<T>(&mut self, kind: L::Kind, rule: impl FnOnce(&mut Self) -> T) -> T {
        let marker = self.tree.start_node(kind);
        self.finish_node_with(marker, rule)
    }

    /// Runs `rule` inside the node started at `marker`, and finishes that node.
    #[inline]
    pub(crate) fn finish_node_with<T>(
        &mut self,
        marker: Marker,
        rule: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let result = rule(self);
        self.tree.finish_node(marker);
        result
    }

    /// Runs `rule` one level deeper, or fails if that exceeds [`Language::MAX_DEPTH`].
    #[inline]
    pub(crate) fn with_depth_limit(
        &mut self,
        rule: impl FnOnce(&mut Self) -> ParseResult,
    ) -> ParseResult {
        if self.depth >= L::MAX_DEPTH {
            return Err(L::report_depth_overflow(self));
        }
        self.depth += 1;
        let result = rule(self);
        self.depth -= 1;
        result
    }

    pub(crate) fn report_error(
        &mut self,
        range: TextRange,
        message: String,
        fix: Option<SyntaxFix>,
    ) {
        self.tree.push_error(SyntaxError { range, message, fix });
    }

    /// Reports that the construct that `expected` describes is missing.
    #[cold]
    pub(crate) fn report_expected(&mut self, expected: &str) -> ReportedError {
        L::report_missing(self, expected)
    }

    #[cold]
    fn report_unclosed_list(&mut self, close: L::Kind) -> ReportedError {
        self.report_expected(&format!("`,` or {}", L::describe_kind(close)))
    }
}

/// The error message for nesting deeper than `max_depth`.
pub(crate) fn format_depth_overflow(max_depth: usize) -> String {
    format!("nesting depth exceeds the limit of {max_depth} levels")
}

/// Quotes the first line of `token` for an error message, truncated if it is long.
pub(crate) fn quote_token(token: &str) -> String {
    const MAX_QUOTED_LENGTH: usize = 40;
    let line = token.lines().next().unwrap_or_default();
    let prefix = &line[..line.floor_char_boundary(MAX_QUOTED_LENGTH)];
    let prefix = match prefix.chars().next() {
        Some(first) if first.is_control() || !first.is_ascii() => prefix.escape_debug().to_string(),
        _ => prefix.to_owned(),
    };
    if line.len() > MAX_QUOTED_LENGTH { format!("`{prefix}...`") } else { format!("`{prefix}`") }
}
