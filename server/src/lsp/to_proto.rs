//! Converts the analysis's plain data to the protocol's types.

use irlens_base::{Edit, Severity, TextRange, TextSize};
use irlens_db::{Document, Encoding};
use irlens_ide::ReportedDiagnostic;
use lsp_types::*;
use tower_lsp::jsonrpc::Result;

use super::{
    handlers::create_request_error, plain_text::strip_markdown, session::Snapshot,
    transport::SUBSTITUTE_CHARACTERS,
};

pub(super) fn convert_offset(snapshot: &Snapshot, offset: TextSize) -> Position {
    convert_document_offset(&snapshot.document, snapshot.session.encoding(), offset)
}

fn convert_document_offset(document: &Document, encoding: Encoding, offset: TextSize) -> Position {
    let position = document.offset_to_position(offset, encoding);
    Position::new(position.line, position.column)
}

pub(super) fn convert_range(snapshot: &Snapshot, range: TextRange) -> Range {
    // An edit must not wait for a long list to be converted.
    snapshot.document.unwind_if_cancelled();
    convert_document_range(&snapshot.document, snapshot.session.encoding(), range)
}

pub(super) fn convert_document_range(
    document: &Document,
    encoding: Encoding,
    range: TextRange,
) -> Range {
    let convert = |offset| convert_document_offset(document, encoding, offset);
    Range::new(convert(range.start()), convert(range.end()))
}

pub(super) fn convert_location(snapshot: &Snapshot, text_range: TextRange) -> Location {
    Location::new(snapshot.uri.clone(), convert_range(snapshot, text_range))
}

/// `formats` is the client's list, in order of preference. Without one, the protocol's default for
/// hovers applies, which is Markdown.
pub(super) fn convert_markup(formats: Option<&[MarkupKind]>, markdown: String) -> MarkupContent {
    if formats.is_none_or(|formats| formats.first() == Some(&MarkupKind::Markdown)) {
        return MarkupContent { kind: MarkupKind::Markdown, value: markdown };
    }
    MarkupContent { kind: MarkupKind::PlainText, value: strip_markdown(&markdown) }
}

pub(super) fn format_file_name(uri: &Url) -> String {
    let name = uri.path().rsplit('/').next().unwrap_or_default();
    percent_encoding::percent_decode_str(name).decode_utf8_lossy().into_owned()
}

pub(super) fn format_out_of_sync_error(uri: &Url) -> String {
    let name = format_file_name(uri);
    format!(
        "irlens could not decode an edit to {name}, so its copy of the text is out of date. \
         Close and reopen the file."
    )
}

/// Sorts `edits`, since the protocol lets an insertion come only before a replacement with the same
/// start. Fails if applying them could corrupt the editor's text.
pub(super) fn convert_text_edits(
    snapshot: &Snapshot,
    mut edits: Vec<Edit>,
) -> Result<Vec<TextEdit>> {
    if snapshot.is_out_of_sync {
        return Err(create_request_error(format_out_of_sync_error(&snapshot.uri)));
    }
    if let Some(edit) = edits.iter().find(|edit| edit.text.contains(SUBSTITUTE_CHARACTERS)) {
        let line = snapshot.document.get_line_number(edit.range.start());
        return Err(create_request_error(format!(
            "the edit at line {line} would alter text that is not valid Unicode; \
             convert the file to UTF-8 first"
        )));
    }
    edits.sort_by_key(|edit| (edit.range.start(), edit.range.end()));
    Ok(edits
        .into_iter()
        .map(|edit| TextEdit::new(convert_range(snapshot, edit.range), edit.text))
        .collect())
}

pub(super) fn convert_workspace_edit(
    snapshot: &Snapshot,
    edits: Vec<Edit>,
) -> Result<WorkspaceEdit> {
    Ok(WorkspaceEdit::new([(snapshot.uri.clone(), convert_text_edits(snapshot, edits)?)].into()))
}

/// If the client does not support related information, the notes are appended to the message.
pub(super) fn convert_diagnostic(snapshot: &Snapshot, reported: &ReportedDiagnostic) -> Diagnostic {
    let supports_related = snapshot.session.get_capability(|capabilities| {
        capabilities.publish_diagnostics.as_ref()?.related_information
    });
    let (mut message, mut related) = (reported.diagnostic.message.clone(), Vec::new());
    for (range, note) in reported.related() {
        if supports_related == Some(true) {
            let (location, message) = (convert_location(snapshot, range), note.to_owned());
            related.push(DiagnosticRelatedInformation { location, message });
        } else {
            message +=
                &format!("\nline {}: {note}", snapshot.document.get_line_number(range.start()));
        }
    }
    Diagnostic {
        range: convert_range(snapshot, reported.diagnostic.range),
        severity: Some(match reported.severity {
            Severity::Error => DiagnosticSeverity::ERROR,
            Severity::Warning => DiagnosticSeverity::WARNING,
            Severity::Info => DiagnosticSeverity::INFORMATION,
            Severity::Hint => DiagnosticSeverity::HINT,
        }),
        code: Some(NumberOrString::String(reported.diagnostic.code.name.to_owned())),
        source: Some("irlens".to_owned()),
        message,
        related_information: Some(related).filter(|related| !related.is_empty()),
        ..Default::default()
    }
}

#[expect(deprecated, reason = "the protocol's type still has the field")]
pub(super) fn create_symbol(name: &str, kind: SymbolKind, location: Location) -> SymbolInformation {
    let name = name.to_owned();
    SymbolInformation { name, kind, tags: None, deprecated: None, location, container_name: None }
}

/// `supported` is the client's list. Without one, it knows only the kinds of the first protocol version.
pub(super) fn convert_symbol_kind(
    supported: Option<&[SymbolKind]>,
    kind: irlens_ide::SymbolKind,
) -> SymbolKind {
    let (preferred, fallback) = match kind {
        irlens_ide::SymbolKind::Module => return SymbolKind::MODULE,
        irlens_ide::SymbolKind::Function => return SymbolKind::FUNCTION,
        irlens_ide::SymbolKind::Variable => return SymbolKind::VARIABLE,
        irlens_ide::SymbolKind::Constant => return SymbolKind::CONSTANT,
        irlens_ide::SymbolKind::Comdat => return SymbolKind::NAMESPACE,
        irlens_ide::SymbolKind::Attributes => return SymbolKind::PROPERTY,
        irlens_ide::SymbolKind::Type => (SymbolKind::STRUCT, SymbolKind::CLASS),
        irlens_ide::SymbolKind::Metadata => (SymbolKind::OBJECT, SymbolKind::CONSTANT),
        irlens_ide::SymbolKind::Block => (SymbolKind::KEY, SymbolKind::FIELD),
    };
    if supported.is_some_and(|kinds| kinds.contains(&preferred)) { preferred } else { fallback }
}
