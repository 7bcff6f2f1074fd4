//! The ranges that "expand selection" steps through.

use irlens_base::{TextRange, TextSize};
use irlens_db::{Document, Language};
use irlens_syntax::{Kind, RowanLanguage, rowan::SyntaxNode};

use crate::chunks::get_document_range;

/// The protocol nests one JSON object for each range, and common JSON parsers stop at 128 levels.
const MAX_ENCLOSING_NODES: usize = 96;

/// Returns the nested ranges from the token at `offset` to the whole document, innermost first.
pub fn compute_selection_ranges(document: &Document, offset: TextSize) -> Vec<TextRange> {
    let chunk = document.get_chunk_at(offset);
    let inside = offset.min(chunk.range().end()) - chunk.start();
    let nodes = match document.language() {
        _ if chunk.lowered().is_none() => Vec::new(),
        Language::Llvm => find_enclosing_ranges(&chunk.get_ll_tree(inside), inside),
        Language::Fir => find_enclosing_ranges(&chunk.get_fir_tree(inside), inside),
    };
    let mut ranges: Vec<_> = nodes.into_iter().map(|range| range + chunk.start()).collect();
    if ranges.len() > MAX_ENCLOSING_NODES {
        // The innermost nodes and the top-level item remain.
        ranges.drain(MAX_ENCLOSING_NODES - 1..ranges.len() - 1);
    }
    ranges.extend([chunk.section().range(), get_document_range(document)]);
    ranges.dedup();
    ranges
}

/// The root is left out: where a chunk ends means nothing to the user.
fn find_enclosing_ranges<K: Kind>(
    root: &SyntaxNode<RowanLanguage<K>>,
    offset: TextSize,
) -> Vec<TextRange> {
    let rank = |text: &str| (text.contains(char::is_alphanumeric), !text.trim().is_empty());
    let Some(token) = root.token_at_offset(offset).max_by_key(|token| rank(token.text())) else {
        return Vec::new();
    };
    let token_range = (!token.text().trim().is_empty()).then(|| token.text_range());
    let nodes = token.parent_ancestors().filter(|node| node != root);
    token_range.into_iter().chain(nodes.map(|node| node.text_range())).collect()
}
