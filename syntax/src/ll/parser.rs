//! The LLVM IR specialization of the shared parser: lookahead, error messages and recovery.
//!
//! A rule reports an unexpected token and returns [`ReportedError`]. That propagates to the enclosing
//! instruction or item, which skips to the next one, so one mistake produces one error.

use std::string::String;

use rowan::{TextRange, TextSize};

use super::{
    Flag, Keyword, ParseOptions,
    SyntaxKind::{self, *},
    keyword_index,
    lexer::{self, Lexer, Token},
    obsolete,
    reuse::ReusableBlocks,
};
use crate::{
    MAX_NESTING, Parse, SyntaxFix, find_closest_word,
    flat::{Marker, TreeBuilder},
    parser::{Language, ParseResult, ReportedError, format_depth_overflow, quote_token},
};

/// Its `kind` is `Eof` if the current token can only begin the next instruction or item, so an
/// incomplete line never consumes the next one. `begin_statement` restores the token's kind.
pub(super) type Parser<'t> = crate::parser::Parser<'t, LlvmParserState<'t>>;

pub(super) struct LlvmParserState<'t> {
    lexer: Lexer<'t>,
    /// The pointee of the last type, if that was a typed pointer: the `i32` of `i32*`.
    pub(super) pointee: Option<TextRange>,
    /// The maximum depth reached within the current type.
    peak_depth: usize,
    pub(super) options: ParseOptions<'t>,
    reusable_blocks: Option<ReusableBlocks<'t>>,
}

impl<'t> Language<'t> for LlvmParserState<'t> {
    type Kind = SyntaxKind;

    const COMMA: SyntaxKind = Comma;
    const WHITESPACE: SyntaxKind = Whitespace;
    const EOF: SyntaxKind = Eof;
    const MAX_DEPTH: usize = MAX_NESTING;

    #[inline(never)]
    fn advance(p: &mut Parser<'t>, kind: SyntaxKind) {
        p.record_token(kind, p.token.end);
        let token = p.state.lexer.next_token();
        (p.token, p.kind) = (token, p.get_visible_kind(token));
    }

    fn resume_at(p: &mut Parser<'t>, offset: TextSize) {
        p.token = p.state.lexer.lex_token_at(offset.into());
        p.kind = p.get_visible_kind(p.token);
    }

    fn describe_kind(kind: SyntaxKind) -> String {
        let description = match kind {
            Int => "an integer",
            SyntaxKind::String => "a string in double quotes",
            GlobalName => "a global name such as `@f`",
            LocalName => "a local name such as `%x`",
            ComdatName => "a comdat name such as `$c`",
            AttrGroupId => "an attribute group number such as `#0`",
            _ => return format!("`{}`", kind.spelling().unwrap_or_default()),
        };
        description.into()
    }

    #[cold]
    fn report_missing(p: &mut Parser<'t>, expected: &str) -> ReportedError {
        p.report_expected_one_of(expected, keyword_index::iter_keywords().map(|(word, _)| word))
    }

    #[cold]
    fn report_missing_token(p: &mut Parser<'t>, kind: SyntaxKind) -> ReportedError {
        p.report_expected_one_of(&Self::describe_kind(kind), kind.spelling())
    }

    #[cold]
    fn report_depth_overflow(p: &mut Parser<'t>) -> ReportedError {
        p.report_current_token(format_depth_overflow(MAX_NESTING))
    }
}

impl<'t> Parser<'t> {
    pub(super) fn new(
        text: &'t str,
        options: ParseOptions<'t>,
        reusable_blocks: Option<ReusableBlocks<'t>>,
    ) -> Self {
        let mut lexer = Lexer::new(text);
        let token = lexer.next_token();
        let tree = TreeBuilder::new(text, Module, options.skipped_ranges);
        let state =
            LlvmParserState { lexer, pointee: None, peak_depth: 0, options, reusable_blocks };
        Self::from_first_token(text, tree, token, state)
    }

    pub(super) fn into_parse(self) -> Parse<'t, SyntaxKind> {
        self.tree.build(self.state.lexer.is_unterminated)
    }

    /// Copies the unchanged blocks that start at the current token, if there are any.
    #[inline]
    pub(super) fn reuse_blocks(&mut self) {
        let Some(ReusableBlocks { parse, runs }) = &mut self.state.reusable_blocks else { return };
        let offset = self.token.range().start();
        *runs = &runs[runs.partition_point(|run| run.range.start() < offset)..];
        if let Some(run) = runs.first()
            && run.range.start() == offset
        {
            self.previous_kind = self.tree.copy_elements(parse, run.elements.clone(), offset);
            LlvmParserState::resume_at(self, run.range.end());
        }
    }

    /// Starts an instruction or an item at the current token, which is then no longer hidden.
    #[inline]
    pub(super) fn begin_statement(&mut self) {
        self.kind = self.token.kind;
    }

    /// The text of the last type's pointee, if that type was a typed pointer.
    pub(super) fn pointee_text(&self) -> Option<&'t str> {
        self.state.pointee.map(|range| &self.text[range])
    }

    /// The range of the current token's line without its comment, if the token is in the first
    /// column. A line that begins an item is excluded, as it may be in another chunk.
    pub(super) fn find_unindented_line(&self) -> Option<TextRange> {
        let (prefix, line) = self.text.split_at(self.token.start as usize);
        if !prefix.ends_with('\n') || lexer::starts_item(line) {
            return None;
        }
        let code = line.split([';', '\n']).next()?;
        Some(TextRange::at(TextSize::of(prefix), TextSize::of(code.trim_end())))
    }

    /// The text after the current token.
    #[inline]
    fn remaining_text(&self) -> &'t str {
        &self.text[self.token.end as usize..]
    }

    /// The kinds of the tokens that follow on this line.
    pub(super) fn lookahead(&self) -> impl Iterator<Item = SyntaxKind> + use<'t> {
        let mut lexer = self.state.lexer.clone();
        std::iter::repeat_with(move || lexer.next_token())
            .take_while(|token| !token.starts_line && token.kind != Eof)
            .map(|token| token.kind)
    }

    /// The visible kind of the next token, which may be on a later line.
    pub(super) fn peek(&self) -> SyntaxKind {
        self.get_visible_kind(self.state.lexer.clone().next_token())
    }

    #[inline]
    fn get_visible_kind(&self, token: Token) -> SyntaxKind {
        let is_hidden = token.starts_line
            && lexer::is_statement_boundary(token.kind, &self.text[token.end as usize..]);
        if is_hidden { Eof } else { token.kind }
    }

    /// Whether the next token is on this line and has `kind`.
    pub(super) fn is_next(&self, kind: SyntaxKind) -> bool {
        self.lookahead().next() == Some(kind)
    }

    /// Consumes the current token if it is one of `keywords`.
    pub(super) fn eat_any(&mut self, keywords: &[Keyword]) -> bool {
        keywords.iter().any(|&keyword| self.eat(Kw(keyword)))
    }

    /// Parses `(`, `rule` and `)`.
    pub(super) fn parse_parenthesized(
        &mut self,
        rule: impl FnOnce(&mut Self) -> ParseResult,
    ) -> ParseResult {
        self.expect(LParen)?;
        rule(self)?;
        self.expect(RParen)
    }

    /// Parses zero or more comma-separated elements between the delimiters `open` and `close`.
    #[inline]
    pub(super) fn parse_list(
        &mut self,
        [open, close]: [SyntaxKind; 2],
        mut parse_element: impl FnMut(&mut Self) -> ParseResult,
    ) -> ParseResult {
        self.expect(open)?;
        self.parse_list_elements(close, |p| {
            // The next instruction may follow a truncated list.
            if !p.state.options.skipped_ranges.is_empty() && !p.is_at_statement() {
                p.skip_requested_range();
            }
            parse_element(p)
        })
    }

    /// Parses a node of `kind` that consists of the current token, a keyword, and `rule`.
    #[inline]
    pub(super) fn parse_clause(
        &mut self,
        kind: SyntaxKind,
        rule: impl FnOnce(&mut Self) -> ParseResult,
    ) -> ParseResult {
        self.parse_node(kind, |p| {
            p.bump();
            rule(p)
        })
    }

    /// Runs a recursive `rule` inside a node of `kind`.
    #[inline]
    pub(super) fn parse_nested_node(
        &mut self,
        kind: SyntaxKind,
        rule: impl FnOnce(&mut Self) -> ParseResult,
    ) -> ParseResult {
        self.with_nesting(|p| p.parse_node(kind, rule))
    }

    /// Runs `rule` one level deeper, and updates `peak_depth`.
    #[inline]
    pub(super) fn with_nesting(
        &mut self,
        rule: impl FnOnce(&mut Self) -> ParseResult,
    ) -> ParseResult {
        self.with_depth_limit(|p| {
            p.state.peak_depth = p.state.peak_depth.max(p.depth);
            rule(p)
        })
    }

    /// Runs `rule` with a marker that it may pass to [`Self::wrap_in_node`].
    #[inline]
    pub(super) fn with_checkpoint(
        &mut self,
        rule: impl FnOnce(&mut Self, Marker) -> ParseResult,
    ) -> ParseResult {
        let outer_peak_depth = std::mem::replace(&mut self.state.peak_depth, self.depth);
        let result = rule(self, self.tree.checkpoint());
        self.state.peak_depth = self.state.peak_depth.max(outer_peak_depth);
        result
    }

    /// Wraps the elements since `checkpoint`, and those that `rule` parses, in a node of `kind`.
    pub(super) fn wrap_in_node(
        &mut self,
        checkpoint: Marker,
        kind: SyntaxKind,
        rule: impl FnOnce(&mut Self) -> ParseResult,
    ) -> ParseResult {
        if self.state.peak_depth >= MAX_NESTING {
            return Err(LlvmParserState::report_depth_overflow(self));
        }
        self.state.peak_depth += 1;
        let marker = self.tree.start_node_at(checkpoint, kind);
        self.finish_node_with(marker, |p| p.with_nesting(rule))
    }

    /// Whether the current token, even if hidden, begins a top-level item or is the end of the text.
    #[inline]
    pub(super) fn is_at_item(&self) -> bool {
        use Keyword as K;
        match self.token.kind {
            Eof | Kw(K::Define | K::Declare | K::Attributes | K::SourceFilename | K::Module) => {
                true
            }
            Kw(K::UseListOrderBb) => true,
            Kw(K::Target) => !self.is_next(LParen),
            LocalName => lexer::defines_type(self.remaining_text()),
            kind => lexer::is_statement_boundary(kind, self.remaining_text()),
        }
    }

    /// Whether the current token, even if hidden, can follow an instruction in a body.
    #[inline]
    pub(super) fn is_at_statement(&self) -> bool {
        match self.token.kind {
            Op(_) | Label | RBrace | Kw(Keyword::UseListOrder) => true,
            SyntaxKind::Flag(flag) => matches!(flag, Flag::Tail | Flag::MustTail | Flag::NoTail),
            LocalName => lexer::is_statement_boundary(LocalName, self.remaining_text()),
            _ => false,
        }
    }

    /// Consumes tokens into an `Error` node until `can_resume` is true or a line begins an item.
    pub(super) fn recover_until(&mut self, can_resume: impl Fn(&Self) -> bool) {
        self.parse_node(Error, |p| {
            while !(p.token.kind == Eof || p.token.starts_line && p.is_at_item() || can_resume(p)) {
                p.bump();
            }
        });
    }

    /// Reports `message` at the current token, or after the previous one if it is hidden.
    #[cold]
    pub(super) fn report_current_token(&mut self, message: impl Into<String>) -> ReportedError {
        let range = if self.at(Eof) { self.range_after_previous() } else { self.token.range() };
        self.report_error(range, message.into(), None);
        ReportedError
    }

    /// Reports that `expected` is missing. A misspelling is corrected to one of `candidates`.
    #[cold]
    pub(super) fn report_expected_one_of<'w>(
        &mut self,
        expected: &str,
        candidates: impl IntoIterator<Item = &'w str>,
    ) -> ReportedError {
        let is_past_line_end =
            self.token.starts_line && (self.is_at_statement() || self.is_at_item());
        if self.at(Eof) || is_past_line_end {
            self.report_error(self.range_after_previous(), format!("expected {expected}"), None);
            return ReportedError;
        }
        self.report_unexpected(expected, candidates)
    }

    /// Reports the current token, found instead of `expected`. A misspelling is corrected to one of
    /// `candidates`.
    #[cold]
    pub(super) fn report_unexpected<'w>(
        &mut self,
        expected: &str,
        candidates: impl IntoIterator<Item = &'w str>,
    ) -> ReportedError {
        let (actual, range) = (self.token_text(), self.token.range());
        let suggestion = if matches!(self.token.kind, Word | MdName) || actual.starts_with('#') {
            find_closest_word(actual, candidates.into_iter().filter(|word| word.len() > 1))
        } else {
            None
        };

        let (message, replacement) = match self.token.kind {
            Invalid if let Some(name) = crate::confusables::describe_confusable(actual) => {
                (format!("unexpected {name}"), None)
            }
            Invalid if actual.starts_with("/*") => {
                let opening = TextRange::at(range.start(), 2.into());
                self.report_error(opening, "this comment has no closing `*/`".into(), None);
                return ReportedError;
            }
            Invalid if actual.matches('"').count() == 2 => {
                ("a name cannot contain a null byte".into(), None)
            }
            Invalid if actual.contains('"') => ("this string has no closing `\"`".into(), None),
            Word if let Some((advice, replacement)) = obsolete::find_replacement(actual) => {
                (format!("`{actual}` no longer exists: {advice}"), replacement)
            }
            _ if let Some(word) = suggestion => (
                format!("expected {expected}, found `{actual}`; did you mean `{word}`?"),
                Some(word),
            ),
            _ => (format!("expected {expected}, found {}", quote_token(actual)), None),
        };

        let fix = replacement.map(|text| SyntaxFix {
            is_heuristic: replacement == suggestion,
            ..SyntaxFix::from_edit(format!("Write `{text}`"), range, text)
        });
        self.report_error(range, message, fix);
        ReportedError
    }
}
