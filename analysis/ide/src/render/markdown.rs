//! Writes Markdown in which the user's text stays text.

use std::fmt::Display;

use irlens_base::{
    LoweredChunk, TextRange, TextSize,
    wording::{capitalize, shorten_text},
};
use irlens_db::Document;
use itertools::Itertools;

use crate::cursor::{fir::FirCursorContext, llvm::CursorContext};

/// A longer code span is truncated, so that a large constant cannot dominate a hover.
const MAX_SPAN_BYTES: usize = 160;

/// A code span.
pub fn format_code(text: impl Display) -> String {
    let text = shorten_text(&text.to_string(), MAX_SPAN_BYTES);
    let text = text.replace("\r\n", " ").replace(['\r', '\n'], " ");
    let fence = "`".repeat(measure_backtick_run(&text) + 1);
    let pad = if fence.len() > 1 || text.is_empty() { " " } else { "" };
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// A code span for a table cell, where a bar would end the cell.
pub fn format_code_cell(text: impl Display) -> String {
    format_code(text).replace('|', "\\|")
}

/// A fenced code block.
pub fn format_code_block(language: &str, text: &str) -> String {
    let fence = "`".repeat(measure_backtick_run(text).max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end().replace("\r\n", "\n"))
}

/// A bulleted list, in which each item starts a sentence.
pub fn format_bullets(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().map(|item| format!("- {}", capitalize(item))).join("\n")
}

/// `line 7`, as a link if the document has an address.
pub fn format_line_link(document: &Document, offset: TextSize) -> String {
    let line = document.get_line_number(offset);
    match &document.options().uri {
        Some(uri) => {
            format!("[line {line}]({}#L{line})", uri.replace('(', "%28").replace(')', "%29"))
        }
        None => format!("line {line}"),
    }
}

fn measure_backtick_run(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

/// Further items of a bulleted list are only counted.
pub(crate) const MAX_BULLETS: usize = 6;

/// Renders the first [`MAX_BULLETS`] `items` with `describe`, and counts the rest.
pub(crate) fn format_limited_list<T>(items: &[T], describe: impl Fn(&T) -> String) -> String {
    let shown = items.iter().take(MAX_BULLETS).map(describe);
    let rest = items.len().checked_sub(MAX_BULLETS).filter(|&rest| rest > 0);
    format_bullets(shown.chain(rest.map(|rest| format!("and {rest} more"))))
}

impl CursorContext<'_> {
    /// `line 7` in Markdown, for a range of this chunk.
    pub(crate) fn format_line_link(&self, range: TextRange) -> String {
        format_line_link(self.document, self.to_absolute_range(range).start())
    }
}

impl FirCursorContext<'_, '_> {
    /// `line 7` in Markdown, for a range of any chunk.
    pub(crate) fn format_line_link(&self, chunk: &LoweredChunk, range: TextRange) -> String {
        format_line_link(self.document, self.document.to_absolute_range(chunk.chunk, range).start())
    }
}
