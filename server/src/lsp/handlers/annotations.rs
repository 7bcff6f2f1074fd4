//! Inlay hints and document links.

use lsp_types::*;
use tower_lsp::jsonrpc::Result;

use crate::lsp::{from_proto, session::Snapshot, to_proto, truncation};

pub(crate) fn handle_inlay_hints(
    snapshot: &Snapshot,
    range: Range,
) -> Result<Option<Vec<InlayHint>>> {
    let (range, enabled_kinds) = (
        from_proto::convert_range(snapshot, range),
        snapshot.settings.inlay_hints.collect_enabled_kinds(),
    );
    let hints = irlens_ide::compute_inlay_hints(&snapshot.document, range, &enabled_kinds);
    let hints = truncation::INLAY_HINTS.report_truncation(snapshot, hints);
    let formats = snapshot.session.hover_formats();
    let hints = hints.into_iter().map(|hint| InlayHint {
        position: to_proto::convert_offset(snapshot, hint.offset),
        label: InlayHintLabel::String(hint.label),
        kind: None,
        text_edits: None,
        tooltip: hint.tooltip.map(|text| to_proto::convert_markup(formats, text).into()),
        padding_left: Some(!hint.is_prefix),
        padding_right: Some(hint.is_prefix),
        data: None,
    });
    Ok(Some(hints.collect()))
}

pub(crate) fn handle_document_links(
    snapshot: &Snapshot,
    (): (),
) -> Result<Option<Vec<DocumentLink>>> {
    let document_path = snapshot.uri.to_file_path().unwrap_or_default();
    let directory = document_path.parent().unwrap_or(&document_path);
    let links = irlens_ide::find_source_links(&snapshot.document);
    let links = truncation::LINKS.report_truncation(snapshot, links);
    let links = links.into_iter().filter_map(|link| {
        let mut target = Url::from_file_path(directory.join(&link.path)).ok()?;
        let fragment = match (link.line, link.column) {
            (0, _) => None,
            (line, 0) => Some(format!("L{line}")),
            (line, column) => Some(format!("L{line},{column}")),
        };
        target.set_fragment(fragment.as_deref());
        let range = to_proto::convert_range(snapshot, link.range);
        Some(DocumentLink { range, target: Some(target), tooltip: None, data: None })
    });
    Ok(Some(links.collect()))
}
