//! Converts the protocol's positions to offsets. Out-of-range positions are clamped.

use irlens_base::{TextRange, TextSize};
use irlens_db::{Document, Encoding};
use lsp_types::{Position, Range};

use super::session::Snapshot;

pub(super) fn convert_position(snapshot: &Snapshot, position: Position) -> TextSize {
    convert_range(snapshot, Range::new(position, position)).start()
}

pub(super) fn convert_range(snapshot: &Snapshot, range: Range) -> TextRange {
    convert_document_range(&snapshot.document, snapshot.session.encoding(), range)
}

pub(super) fn convert_document_range(
    document: &Document,
    encoding: Encoding,
    range: Range,
) -> TextRange {
    let [start, end] = [range.start, range.end].map(|Position { line, character }| {
        document.position_to_offset(irlens_db::Position { line, column: character }, encoding)
    });
    TextRange::new(start.min(end), start.max(end))
}
