//! Formatting. It changes only white space between tokens.

mod fir;
mod llvm;

use irlens_base::{Edit, TextRange};
use irlens_db::{Document, Language};
use itertools::Itertools;

use crate::chunks::{collect_from_chunks, get_document_range};

/// Returns the edits that format the lines of `range`, or the whole document. Fails if that text
/// has a syntax error.
pub fn format_document(document: &Document, range: Option<TextRange>) -> Result<Vec<Edit>, String> {
    let (language, newline) = (document.language(), document.line_ending());
    let range =
        range.map_or(get_document_range(document), |range| expand_to_lines(document, range));
    let chunks = collect_from_chunks(document, range, usize::MAX, |chunk, requested_range| {
        vec![match language {
            Language::Llvm => llvm::format_chunk(chunk, requested_range, newline),
            Language::Fir => fir::format_chunk(chunk, requested_range),
        }]
    });
    chunks.into_iter().flatten_ok().try_collect().map_err(|error| {
        let line = document.get_line_number(error);
        format!("line {line} has a syntax error; fix it, then format again")
    })
}

/// A selection that ends at the start of a line does not take in that line.
fn expand_to_lines(document: &Document, range: TextRange) -> TextRange {
    let line = |offset| document.get_line_range_at(offset).unwrap_or(range);
    let last_byte = range.end().checked_sub(1.into()).unwrap_or_default().max(range.start());
    line(range.start()).cover(line(last_byte))
}
