//! Sends every supported request to a server.

use std::path::Path;

use serde_json::{Value, json};

use crate::lsp::{Client, offset_to_position};

pub const POSITION_METHODS: &[&str] = &[
    "hover",
    "definition",
    "completion",
    "codeAction",
    "documentHighlight",
    "references",
    "prepareRename",
    "rename",
    "signatureHelp",
    "selectionRange",
    "prepareCallHierarchy",
    "inlayHint",
    "semanticTokens/range",
    "rangeFormatting",
];

pub const DOCUMENT_METHODS: &[&str] =
    &["documentSymbol", "foldingRange", "documentLink", "semanticTokens/full", "formatting"];

/// Sends one of the requests above, and returns its id. A range covers 60 lines from `position`.
pub fn send_request_at(client: &mut Client, method: &str, uri: &str, position: &Value) -> u64 {
    let range_end = json!({"line": position["line"].as_u64().unwrap() + 60, "character": 0});
    let mut parameters = json!({
        "textDocument": {"uri": uri},
        "position": position,
        "positions": [position],
        "range": {"start": position, "end": if method == "codeAction" { position } else { &range_end }},
        "options": {"tabSize": 2, "insertSpaces": true},
        "newName": "renamed",
    });
    if method == "codeAction" || method == "references" {
        parameters["context"] = json!({"diagnostics": [], "includeDeclaration": true});
    }
    client.send_request(&format!("textDocument/{method}"), parameters)
}

/// Sends every request at up to `position_count` positions of `path`, and at the end of copies
/// truncated at a fifth of them. Only `RequestFailed` errors are allowed. Returns the number of
/// responses.
pub fn send_all_requests(path: &Path, position_count: usize) -> usize {
    const REQUEST_FAILED: i64 = -32803;
    let text = String::from_utf8_lossy_owned(std::fs::read(path).unwrap());
    let uri = format!(
        "file:///input.{}",
        if path.extension().is_some_and(|extension| extension == "ll") { "ll" } else { "fir" }
    );
    let mut offsets: Vec<usize> = text.char_indices().map(|(offset, _)| offset).collect();
    fastrand::Rng::with_seed(text.len() as u64).shuffle(&mut offsets);
    offsets.truncate(position_count);
    let truncations = offsets.iter().step_by(5).map(|&offset| {
        (&text[..offset], vec![offset, text.floor_char_boundary(offset.saturating_sub(20))])
    });
    // This client cannot resolve code actions later, so their edits are computed too.
    let code_action = json!({"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}});
    let mut client =
        Client::start_with(json!({"capabilities": {"textDocument": {"codeAction": code_action}}}));
    let mut response_count = 0;
    for (text, offsets) in [(&text[..], offsets.clone())].into_iter().chain(truncations) {
        client.open_document(&uri, text);
        let position_requests = offsets
            .iter()
            .flat_map(|&offset| POSITION_METHODS.iter().map(move |method| (method, offset)));
        for (method, offset) in
            position_requests.chain(DOCUMENT_METHODS.iter().map(|method| (method, 0)))
        {
            let id = send_request_at(&mut client, method, &uri, &offset_to_position(text, offset));
            let error = client.wait_for_response(id)["error"].take();
            let location = format!("{} cut to {} bytes, at {offset}", path.display(), text.len());
            assert!(
                error.is_null() || error["code"] == REQUEST_FAILED,
                "{method} in {location}: {error}"
            );
            response_count += 1;
        }
    }
    response_count
}
