//! Detects the lines of a pass log that are not IR: remarks, warnings, timings and machine code.

use irlens_base::TextSize;
use irlens_db::Chunk;
use irlens_syntax::{fir, ll};

/// Whether the line at `offset`, which is relative to `chunk`, is such text.
pub(super) fn is_log_message(chunk: Chunk, offset: TextSize) -> bool {
    let text = chunk.text();
    let line = &text[text[..offset.into()].rfind('\n').map_or(0, |newline| newline + 1)..];
    let starts_item = if chunk.items().is_some() { ll::starts_item } else { fir::starts_item };
    let is_ir = line.starts_with("  ") || line.starts_with(['\t', '}', '^']) || starts_item(line);
    !is_ir && !is_label(line) || is_machine_code(chunk)
}

/// Unlike `warning:`, a label has its line to itself.
fn is_label(line: &str) -> bool {
    let line = line.lines().next().unwrap_or_default();
    ll::lex(line).map(|token| token.kind).eq([ll::SyntaxKind::Label])
}

/// Under `-print-changed`, `llc` gives machine code the same banner as IR.
fn is_machine_code(chunk: Chunk) -> bool {
    chunk.section().chunks().next().is_some_and(|first| first.text().starts_with("# Machine code"))
}
