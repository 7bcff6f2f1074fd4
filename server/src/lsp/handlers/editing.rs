//! Completion, signature help and formatting.

use irlens_ide::CompletionKind;
use lsp_types::*;
use tower_lsp::jsonrpc::Result;

use crate::lsp::{from_proto, session::Snapshot, to_proto};

pub(crate) fn handle_completion(
    snapshot: &Snapshot,
    position: Position,
) -> Result<Option<CompletionResponse>> {
    let offset = from_proto::convert_position(snapshot, position);
    let Some(list) = irlens_ide::compute_completions(&snapshot.document, offset) else {
        return Ok(None);
    };
    let client = snapshot.session.client.text_document.as_ref();
    let client = client.and_then(|client| client.completion.as_ref()?.completion_item.as_ref());
    let supports_snippets = client.is_some_and(|client| client.snippet_support == Some(true));
    let formats = client.and_then(|client| client.documentation_format.as_deref());
    let kinds = snapshot.session.get_capability(|capabilities| {
        capabilities.completion.as_ref()?.completion_item_kind.as_ref()?.value_set.as_deref()
    });
    let range = to_proto::convert_range(snapshot, list.range);
    let items = list.items.into_iter().enumerate().map(|(rank, item)| {
        let snippet = if supports_snippets { item.snippet } else { None };
        CompletionItem {
            kind: Some(convert_completion_kind(kinds, item.kind)),
            detail: Some(item.detail),
            documentation: item.documentation.map(|text| convert_documentation(formats, text)),
            sort_text: Some(format!("{rank:04}")),
            insert_text_format: snippet.as_ref().map(|_| InsertTextFormat::SNIPPET),
            text_edit: Some(TextEdit::new(range, snippet.unwrap_or(item.label.clone())).into()),
            additional_text_edits: item
                .additional_edit
                .and_then(|edit| to_proto::convert_text_edits(snapshot, vec![edit]).ok()),
            label: item.label,
            ..CompletionItem::default()
        }
    });
    Ok(Some(CompletionList { is_incomplete: list.is_incomplete, items: items.collect() }.into()))
}

/// `supported` is the client's list. Without one, it knows only the kinds of the first protocol
/// version.
fn convert_completion_kind(
    supported: Option<&[CompletionItemKind]>,
    kind: CompletionKind,
) -> CompletionItemKind {
    let choose_kind = |preferred, fallback| {
        if supported.is_some_and(|kinds| kinds.contains(&preferred)) { preferred } else { fallback }
    };
    match kind {
        CompletionKind::Instruction | CompletionKind::Keyword => CompletionItemKind::KEYWORD,
        CompletionKind::Attribute => CompletionItemKind::PROPERTY,
        CompletionKind::Type => choose_kind(CompletionItemKind::STRUCT, CompletionItemKind::CLASS),
        CompletionKind::Value | CompletionKind::Global => CompletionItemKind::VARIABLE,
        CompletionKind::Constant => {
            choose_kind(CompletionItemKind::CONSTANT, CompletionItemKind::VALUE)
        }
        CompletionKind::Label | CompletionKind::Metadata => CompletionItemKind::REFERENCE,
        CompletionKind::Function => CompletionItemKind::FUNCTION,
        CompletionKind::Field => CompletionItemKind::FIELD,
    }
}

pub(crate) fn handle_signature_help(
    snapshot: &Snapshot,
    position: Position,
) -> Result<Option<SignatureHelp>> {
    let offset = from_proto::convert_position(snapshot, position);
    let Some(help) = irlens_ide::compute_signature_help(&snapshot.document, offset) else {
        return Ok(None);
    };
    let client = snapshot.session.client.text_document.as_ref();
    let client = client.and_then(|capabilities| {
        capabilities.signature_help.as_ref()?.signature_information.as_ref()
    });
    let supports_offsets = client
        .and_then(|capabilities| capabilities.parameter_information.as_ref()?.label_offset_support);
    let count_utf16_units = |end: usize| help.label[..end].encode_utf16().count() as u32;
    let parameters = help.parameters.iter().map(|range| ParameterInformation {
        label: match supports_offsets {
            Some(true) => ParameterLabel::LabelOffsets([
                count_utf16_units(range.start),
                count_utf16_units(range.end),
            ]),
            _ => ParameterLabel::Simple(help.label[range.clone()].to_owned()),
        },
        documentation: None,
    });
    let parameters = Some(parameters.collect());
    // `None` would select the first parameter; an out-of-range index selects none.
    let active_parameter = Some(help.active.unwrap_or(help.parameters.len()) as u32);
    let formats = client.and_then(|client| client.documentation_format.as_deref());
    let documentation = help.documentation.map(|text| convert_documentation(formats, text));
    let signature =
        SignatureInformation { label: help.label, documentation, parameters, active_parameter };
    Ok(Some(SignatureHelp {
        signatures: vec![signature],
        active_signature: Some(0),
        active_parameter,
    }))
}

fn convert_documentation(formats: Option<&[MarkupKind]>, markdown: String) -> Documentation {
    Documentation::MarkupContent(to_proto::convert_markup(formats, markdown))
}

/// The editor's tab size and the like are ignored: the style is LLVM's.
pub(crate) fn handle_formatting(
    snapshot: &Snapshot,
    range: Option<Range>,
) -> Result<Option<Vec<TextEdit>>> {
    let range = range.map(|range| from_proto::convert_range(snapshot, range));
    // An error response would be shown on every save, and the syntax error is already published.
    let edits = irlens_ide::format_document(&snapshot.document, range).ok();
    edits.map(|edits| to_proto::convert_text_edits(snapshot, edits)).transpose()
}
