//! LLVM IR text: the keyword tables, the lexer and the error-recovering parser.
//!
//! [`SyntaxKind`] documents the shape of the tree.
//!
//! A text may be split before any line for which [`starts_item`] is true. Such a line terminates
//! the current item, so the chunks parse exactly as the whole text does, unless a chunk is
//! [`Parse::is_unterminated`].

mod demangled;
mod grammar;
mod keyword_index;
mod kind;
mod lexer;
mod obsolete;
mod parser;
mod reuse;
mod spelling;
mod tables;

pub use demangled::DEMANGLED_NAME_MESSAGE;
pub use keyword_index::{SHORT_WORD_LENGTH, pack_word};
pub use kind::SyntaxKind;
pub use lexer::{Token, lex, starts_item};
pub use spelling::{canonicalize_name, quote, unescape, unescape_lossy};
pub use tables::*;

use crate::{Parse, RowanLanguage};

pub type SyntaxNode = rowan::SyntaxNode<RowanLanguage<SyntaxKind>>;
pub type SyntaxToken = rowan::SyntaxToken<RowanLanguage<SyntaxKind>>;
pub type SyntaxElement = rowan::SyntaxElement<RowanLanguage<SyntaxKind>>;
pub type Cursor<'a> = crate::Cursor<'a, SyntaxKind>;

/// The number of blocks between cancellation checks: about a millisecond of parsing.
pub const CANCELLATION_CHECK_INTERVAL: usize = 1024;

/// Options for parsing a long text.
#[derive(Clone, Copy)]
pub struct ParseOptions<'t> {
    /// It is called after every [`CANCELLATION_CHECK_INTERVAL`] blocks of a function, and may unwind.
    pub check_cancelled: &'t dyn Fn(),
    /// The ranges to treat as whitespace, sorted by offset. Each extends from the start of a block,
    /// an instruction or a list element to the start of a later sibling.
    pub skipped_ranges: &'t [rowan::TextRange],
    /// The parse of a similar text, without skipped ranges. Its unchanged blocks are reused; the
    /// result is the same as without it.
    pub previous_parse: Option<&'t Parse<'t, SyntaxKind>>,
}

impl Default for ParseOptions<'_> {
    fn default() -> Self {
        ParseOptions { check_cancelled: &|| {}, skipped_ranges: &[], previous_parse: None }
    }
}

/// Parses whole top-level items into a [`SyntaxKind::Module`].
pub fn parse(text: &str) -> Parse<'_, SyntaxKind> {
    parse_with(text, ParseOptions::default())
}

pub fn parse_with<'t>(text: &'t str, options: ParseOptions<'_>) -> Parse<'t, SyntaxKind> {
    let parse = parse_once(text, options);
    if parse.errors.is_empty() {
        return parse;
    }
    demangled::reparse_demangled(text, options).unwrap_or(parse)
}

fn parse_once<'t>(text: &'t str, options: ParseOptions<'_>) -> Parse<'t, SyntaxKind> {
    let runs = options
        .previous_parse
        .map_or_default(|previous_parse| reuse::find_unchanged_runs(previous_parse, text));
    let reusable_blocks =
        options.previous_parse.map(|parse| reuse::ReusableBlocks { parse, runs: &runs });
    let mut parser = parser::Parser::new(text, options, reusable_blocks);
    grammar::parse_module(&mut parser);
    parser.into_parse().with_text(text)
}
