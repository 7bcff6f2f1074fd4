//! MLIR text as Flang writes it: FIR, HLFIR and any other dialects in the same module.
//!
//! MLIR lets every operation define its own syntax, so no grammar covers them all. The operations
//! in [`forms`] are parsed exactly. Any other is parsed as balanced text in which values, blocks,
//! symbols, types, attributes and regions are still recognized, and it ends where the next
//! operation starts.
//!
//! The opening and the closing of a `module` are items of their own, so a text may begin or end in
//! the middle of a module. Whether they balance is checked once all chunks are known.

mod attributes;
mod balanced;
pub mod forms;
mod items;
mod kind;
mod lexer;
mod operations;
mod parser;
mod types;

pub use kind::SyntaxKind;
pub use lexer::{is_bare_name, is_suffix_name, quote, starts_item, unquote};

use crate::{Parse, RowanLanguage, TextRange};

pub type SyntaxNode = rowan::SyntaxNode<RowanLanguage<SyntaxKind>>;
pub type SyntaxToken = rowan::SyntaxToken<RowanLanguage<SyntaxKind>>;
pub type Cursor<'a> = crate::Cursor<'a, SyntaxKind>;

/// The maximum nesting depth of regions. Flang nests one region for each branch of an `ELSE IF`
/// chain.
pub const MAX_REGION_DEPTH: usize = 2048;

/// Runs `recurse` on a nested region, on a new stack segment if the current one is nearly full. The
/// red zone fits a type or an attribute of [`crate::MAX_NESTING`] levels.
pub fn ensure_sufficient_stack<T>(recurse: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(1 << 20, 8 << 20, recurse)
}

/// Parses whole items. Splitting `text` before a line for which [`starts_item`] is true does not
/// change the result, unless the first part is [`Parse::is_unterminated`].
pub fn parse(text: &str) -> Parse<'_, SyntaxKind> {
    parse_skipping(text, &[])
}

/// Parses `text` with `skipped_ranges` treated as whitespace. They are sorted, and each extends
/// from the start of an operation to the start of a later one in its region.
pub fn parse_skipping<'t>(text: &'t str, skipped_ranges: &[TextRange]) -> Parse<'t, SyntaxKind> {
    let mut parser = parser::Parser::new(text, skipped_ranges);
    items::parse_file(&mut parser);
    parser.into_parse().with_text(text)
}
