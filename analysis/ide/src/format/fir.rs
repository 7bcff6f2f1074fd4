//! Indents as MLIR's printer does: two spaces per region, and labels one level less. Spacing within
//! a line depends on the operation, so it is preserved, as are comments and continuation lines.

use irlens_base::{Edit, SYNTAX, TextRange, TextSize};
use irlens_db::Chunk;
use irlens_syntax::{
    fir,
    fir::{Cursor, SyntaxKind as K},
};

struct Indenter<'a> {
    text: &'a str,
    edits: Vec<Edit>,
}

pub(super) fn format_chunk(
    chunk: Chunk,
    requested_range: TextRange,
) -> Result<Vec<Edit>, TextSize> {
    let Some((lowered, module)) = chunk.fir_module() else { return Ok(Vec::new()) };
    // A line's depth depends on every brace in its section.
    let chunks = chunk
        .section()
        .chunks()
        .filter(|other| other.id == chunk.id || module.has_unmatched_brace(other.id));
    let mut errors = chunks.flat_map(|other| {
        other
            .diagnostics()
            .iter()
            .map(move |diagnostic| (diagnostic.code, diagnostic.range.start() + other.start()))
    });
    if let Some((_, start)) = errors.find(|(code, _)| **code == SYNTAX) {
        return Err(start);
    }
    let mut indenter = Indenter { text: chunk.text(), edits: Vec::new() };
    for node in fir::parse(chunk.text()).root().children() {
        let inside =
            if node.kind() == K::ModuleClose { node.range().end() } else { node.range().start() };
        indenter
            .indent_node(node, module.compute_table_depth(module.find_table_at(lowered, inside)));
    }
    let edits = indenter.edits.into_iter().map(|edit| edit.shift_by(chunk.start()));
    Ok(edits.filter(|edit| requested_range.contains_range(edit.range)).collect())
}

impl Indenter<'_> {
    fn indent_node(&mut self, node: Cursor, depth: usize) {
        self.indent_line(node.range().start(), depth);
        self.indent_regions(node, depth);
    }

    fn indent_regions(&mut self, node: Cursor, depth: usize) {
        for child in node.children() {
            match (node.kind(), child.kind()) {
                (K::Region, K::Op) => {
                    fir::ensure_sufficient_stack(|| self.indent_node(child, depth + 1))
                }
                (_, K::Label) | (K::Region, K::RBrace) => {
                    self.indent_line(child.range().start(), depth)
                }
                (_, K::Region | K::Group) => self.indent_regions(child, depth),
                _ => {}
            }
        }
    }

    /// Does nothing unless `start` is the first thing on its line.
    fn indent_line(&mut self, start: TextSize, depth: usize) {
        let before = self.text[..start.into()].trim_end_matches([' ', '\t']);
        let range = TextRange::new(TextSize::of(before), start);
        let expected = "  ".repeat(depth);
        if (before.is_empty() || before.ends_with('\n')) && self.text[range] != expected {
            self.edits.push(Edit::replace(range, expected));
        }
    }
}
