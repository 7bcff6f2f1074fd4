//! Definitions, references, rename, the outline and the call hierarchy.

use irlens_ide::{CallEdge, FoldKind, OccurrenceRole, OutlineItem};
use lsp_types::*;
use tower_lsp::jsonrpc::Result;

use super::create_request_error;
use crate::lsp::{from_proto, session::Snapshot, to_proto, truncation};

/// The definitions of a name in one document.
#[derive(Default)]
pub(crate) struct Definitions {
    pub local_locations: Vec<Location>,
    /// The global that the cursor declares, which another file may define.
    pub imported: Option<String>,
}

pub(crate) fn handle_definition(snapshot: &Snapshot, position: Position) -> Result<Definitions> {
    let offset = from_proto::convert_position(snapshot, position);
    let ranges = irlens_ide::find_definitions(&snapshot.document, offset).into_iter();
    Ok(Definitions {
        local_locations: ranges.map(|range| to_proto::convert_location(snapshot, range)).collect(),
        imported: irlens_ide::find_import_at(&snapshot.document, offset),
    })
}

pub(crate) fn handle_references(
    snapshot: &Snapshot,
    parameters: ReferenceParams,
) -> Result<Option<Vec<Location>>> {
    let offset = from_proto::convert_position(snapshot, parameters.text_document_position.position);
    let occurrences = irlens_ide::find_references(&snapshot.document, offset);
    let occurrences = truncation::REFERENCES.report_truncation(snapshot, occurrences).into_iter();
    let requested = occurrences.filter(|occurrence| {
        parameters.context.include_declaration || occurrence.role == OccurrenceRole::Use
    });
    Ok(Some(
        requested
            .map(|occurrence| to_proto::convert_location(snapshot, occurrence.range))
            .collect(),
    ))
}

pub(crate) fn handle_highlights(
    snapshot: &Snapshot,
    position: Position,
) -> Result<Option<Vec<DocumentHighlight>>> {
    let occurrences = irlens_ide::find_highlights(
        &snapshot.document,
        from_proto::convert_position(snapshot, position),
    );
    let highlights = occurrences.into_iter().map(|occurrence| DocumentHighlight {
        range: to_proto::convert_range(snapshot, occurrence.range),
        kind: Some(match occurrence.role {
            OccurrenceRole::Definition => DocumentHighlightKind::WRITE,
            OccurrenceRole::Use => DocumentHighlightKind::READ,
            OccurrenceRole::Comment => DocumentHighlightKind::TEXT,
        }),
    });
    Ok(Some(highlights.collect()))
}

pub(crate) fn handle_prepare_rename(
    snapshot: &Snapshot,
    position: Position,
) -> Result<Option<PrepareRenameResponse>> {
    let range = irlens_ide::prepare_rename(
        &snapshot.document,
        from_proto::convert_position(snapshot, position),
    );
    let range = range.map_err(create_request_error)?;
    Ok(range.map(|range| PrepareRenameResponse::Range(to_proto::convert_range(snapshot, range))))
}

pub(crate) fn handle_rename(
    snapshot: &Snapshot,
    parameters: RenameParams,
) -> Result<Option<WorkspaceEdit>> {
    let offset = from_proto::convert_position(snapshot, parameters.text_document_position.position);
    let edits = irlens_ide::rename_symbol(&snapshot.document, offset, &parameters.new_name)
        .map_err(create_request_error)?;
    to_proto::convert_workspace_edit(snapshot, edits).map(Some)
}

pub(crate) fn handle_document_symbols(
    snapshot: &Snapshot,
    (): (),
) -> Result<Option<DocumentSymbolResponse>> {
    let items = irlens_ide::build_outline(&snapshot.document);
    // The children of a lit part or a pass dump count towards the limit, and blocks do not.
    let items = truncation::OUTLINE.report_truncation(snapshot, items);
    let client = snapshot.session.client.text_document.as_ref();
    let supports_hierarchy = client.and_then(|capabilities| {
        capabilities.document_symbol.as_ref()?.hierarchical_document_symbol_support
    });
    if supports_hierarchy == Some(true) {
        let symbols = items.into_iter().map(|item| convert_nested_symbol(snapshot, item));
        return Ok(Some(DocumentSymbolResponse::Nested(symbols.collect())));
    }
    let mut symbols = Vec::new();
    flatten_outline(snapshot, items, None, &mut symbols);
    Ok(Some(DocumentSymbolResponse::Flat(symbols)))
}

#[expect(deprecated, reason = "the protocol's type still has the field")]
fn convert_nested_symbol(snapshot: &Snapshot, item: OutlineItem) -> DocumentSymbol {
    let children = item.children.into_iter().map(|child| convert_nested_symbol(snapshot, child));
    DocumentSymbol {
        name: item.name,
        detail: Some(item.detail).filter(|detail| !detail.is_empty()),
        kind: to_proto::convert_symbol_kind(snapshot.session.document_symbol_kinds(), item.kind),
        tags: None,
        deprecated: None,
        range: to_proto::convert_range(snapshot, item.range),
        selection_range: to_proto::convert_range(snapshot, item.name_range),
        children: Some(Vec::from_iter(children)).filter(|children| !children.is_empty()),
    }
}

fn flatten_outline(
    snapshot: &Snapshot,
    items: Vec<OutlineItem>,
    parent: Option<&str>,
    symbols: &mut Vec<SymbolInformation>,
) {
    for item in items {
        let kind =
            to_proto::convert_symbol_kind(snapshot.session.document_symbol_kinds(), item.kind);
        let symbol = to_proto::create_symbol(
            &item.name,
            kind,
            to_proto::convert_location(snapshot, item.range),
        );
        symbols.push(SymbolInformation { container_name: parent.map(str::to_owned), ..symbol });
        flatten_outline(snapshot, item.children, Some(&item.name), symbols);
    }
}

pub(crate) fn handle_folding_ranges(
    snapshot: &Snapshot,
    (): (),
) -> Result<Option<Vec<FoldingRange>>> {
    let client = snapshot.session.client.text_document.as_ref();
    let limit = client.and_then(|client| client.folding_range.as_ref()?.range_limit);
    let folds = irlens_ide::compute_folds(&snapshot.document);
    let mut folds = truncation::FOLDS.report_truncation(snapshot, folds);
    if let Some(limit) = limit.filter(|&limit| folds.len() > limit as usize) {
        // The longest folds are the most useful.
        folds.sort_by_key(|fold| std::cmp::Reverse(fold.last_line - fold.first_line));
        folds.truncate(limit as usize);
        folds.sort();
    }
    let ranges = folds.into_iter().map(|fold| FoldingRange {
        start_line: fold.first_line,
        end_line: fold.last_line,
        kind: match fold.kind {
            FoldKind::Code => None,
            FoldKind::Comment => Some(FoldingRangeKind::Comment),
            FoldKind::Region => Some(FoldingRangeKind::Region),
        },
        ..FoldingRange::default()
    });
    Ok(Some(ranges.collect()))
}

pub(crate) fn handle_selection_ranges(
    snapshot: &Snapshot,
    positions: Vec<Position>,
) -> Result<Option<Vec<SelectionRange>>> {
    let build_selection = |position| {
        let offset = from_proto::convert_position(snapshot, position);
        let outermost_first =
            irlens_ide::compute_selection_ranges(&snapshot.document, offset).into_iter().rev();
        let innermost = outermost_first.fold(None, |parent: Option<SelectionRange>, range| {
            let range = to_proto::convert_range(snapshot, range);
            Some(SelectionRange { range, parent: parent.map(Box::new) })
        });
        innermost.unwrap_or_default()
    };
    Ok(Some(positions.into_iter().map(build_selection).collect()))
}

pub(crate) fn handle_prepare_call_hierarchy(
    snapshot: &Snapshot,
    position: Position,
) -> Result<Option<Vec<CallHierarchyItem>>> {
    let function = irlens_ide::find_callable(
        &snapshot.document,
        from_proto::convert_position(snapshot, position),
    );
    Ok(function.map(|function| vec![convert_call_item(snapshot, function)]))
}

pub(crate) fn handle_incoming_calls(
    snapshot: &Snapshot,
    position: Position,
) -> Result<Option<Vec<CallHierarchyIncomingCall>>> {
    let calls = irlens_ide::find_incoming_calls(
        &snapshot.document,
        from_proto::convert_position(snapshot, position),
    );
    let calls = truncation::CALLERS.report_truncation(snapshot, calls);
    let calls = calls.into_iter().map(|calls| convert_call_edge(snapshot, calls));
    Ok(Some(
        calls.map(|(from, from_ranges)| CallHierarchyIncomingCall { from, from_ranges }).collect(),
    ))
}

pub(crate) fn handle_outgoing_calls(
    snapshot: &Snapshot,
    position: Position,
) -> Result<Option<Vec<CallHierarchyOutgoingCall>>> {
    let calls = irlens_ide::find_outgoing_calls(
        &snapshot.document,
        from_proto::convert_position(snapshot, position),
    );
    let calls = calls.into_iter().map(|calls| convert_call_edge(snapshot, calls));
    Ok(Some(calls.map(|(to, from_ranges)| CallHierarchyOutgoingCall { to, from_ranges }).collect()))
}

fn convert_call_edge(snapshot: &Snapshot, calls: CallEdge) -> (CallHierarchyItem, Vec<Range>) {
    let sites =
        calls.call_ranges.into_iter().map(|site| to_proto::convert_range(snapshot, site)).collect();
    (convert_call_item(snapshot, calls.function), sites)
}

fn convert_call_item(snapshot: &Snapshot, function: OutlineItem) -> CallHierarchyItem {
    CallHierarchyItem {
        name: function.name,
        kind: SymbolKind::FUNCTION,
        tags: None,
        detail: Some(function.detail),
        uri: snapshot.uri.clone(),
        range: to_proto::convert_range(snapshot, function.range),
        selection_range: to_proto::convert_range(snapshot, function.name_range),
        data: None,
    }
}
