//! The `irlens/*` requests, on which the editor clients build their commands and pictures.

use irlens_base::TextSize;
use irlens_db::Language;
use irlens_ide::{
    FunctionFilter,
    graphs::{
        GRAPHS, Graph,
        storage_map::{StorageMap, build_storage_maps},
    },
};
use irlens_transform::{Scope, TransformOptions};
use lsp_types::{Position, TextDocumentIdentifier, TextEdit};
use serde::{Deserialize, Serialize};
use tower_lsp::jsonrpc::Result;

use super::create_request_error;
use crate::lsp::{from_proto, session::Snapshot, to_proto};

/// The parameters of every `irlens/*` request. Each handler reads a subset.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct CustomRequestParams {
    pub text_document: TextDocumentIdentifier,
    /// Without it, the request is about the whole file.
    position: Option<Position>,
    #[serde(default)]
    passes: Vec<String>,
    #[serde(default)]
    assume_same_object: bool,
    #[serde(default)]
    kind: String,
}

impl CustomRequestParams {
    fn get_cursor_offset(&self, snapshot: &Snapshot) -> Option<TextSize> {
        Some(
            snapshot
                .document
                .skip_indentation(from_proto::convert_position(snapshot, self.position?)),
        )
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Status {
    /// Such as `22` or `18 to 23`.
    llvm_versions: String,
}

/// `irlens/status`: the releases that the module at a position, or the first, is checked against.
pub(crate) fn get_status(
    snapshot: &Snapshot,
    parameters: CustomRequestParams,
) -> Result<Option<Status>> {
    let section = snapshot
        .document
        .get_chunk_at(parameters.get_cursor_offset(snapshot).unwrap_or_default())
        .section();
    Ok(Some(Status { llvm_versions: section.llvm_versions().range.to_string() }))
}

#[derive(Serialize)]
pub(crate) struct Pass {
    name: &'static str,
    description: &'static str,
}

/// `irlens/passes`: the passes for the document's language.
pub(crate) fn list_passes(snapshot: &Snapshot, _: CustomRequestParams) -> Result<Vec<Pass>> {
    let passes = irlens_transform::list_passes()
        .iter()
        .filter(|pass| pass.language == snapshot.document.language());
    Ok(passes.map(|pass| Pass { name: pass.name, description: pass.description }).collect())
}

/// One result in three forms, for clients to preview and apply.
#[derive(Default, Serialize)]
pub(crate) struct TransformResponse {
    text: String,
    diff: String,
    edits: Vec<TextEdit>,
    notes: Vec<String>,
}

/// `irlens/transform`: the result of running `passes` on the file, or on the function at
/// `position`.
pub(crate) fn run_transform(
    snapshot: &Snapshot,
    parameters: CustomRequestParams,
) -> Result<TransformResponse> {
    let offset = parameters.get_cursor_offset(snapshot);
    let scope = offset.map_or(Scope::File, Scope::FunctionAt);
    let options = TransformOptions { assume_same_object: parameters.assume_same_object, scope };
    let passes: Vec<&str> = parameters.passes.iter().map(String::as_str).collect();
    let result = irlens_transform::transform_document(&snapshot.document, &passes, &options)
        .map_err(create_request_error)?;
    let old_text = snapshot.document.text();
    Ok(TransformResponse {
        diff: irlens_ide::format_unified_diff(&old_text, &result.text, ["before", "after"]),
        edits: to_proto::convert_text_edits(
            snapshot,
            irlens_ide::compute_line_edits(&old_text, &result.text),
        )?,
        text: result.text,
        notes: result.notes,
    })
}

#[derive(Default, Serialize)]
pub(crate) struct Visualization {
    graphs: Vec<Graph>,
    maps: Vec<StorageMap>,
}

/// `irlens/picture`: the graphs or storage maps of one kind at a position.
pub(crate) fn build_visualization(
    snapshot: &Snapshot,
    parameters: CustomRequestParams,
) -> Result<Visualization> {
    let (document, language) = (&snapshot.document, snapshot.document.language());
    let offset = parameters.get_cursor_offset(snapshot);
    let filter = offset.map_or(FunctionFilter::File, FunctionFilter::Cursor);
    let kinds =
        GRAPHS.iter().filter(|graph| graph.name == parameters.kind && graph.language == language);
    let is_storage = parameters.kind == "storage" && language == Language::Fir;
    Ok(Visualization {
        graphs: kinds.flat_map(|kind| (kind.build)(document, filter)).collect(),
        maps: if is_storage { build_storage_maps(document, filter) } else { Vec::new() },
    })
}
