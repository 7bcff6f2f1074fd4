//! A result that reaches a size limit says so.

use serde_json::json;
use support::lsp::{Client, find_position, offset_to_position};

use super::*;

fn generate_globals(count: usize, initializer: &str) -> String {
    (0..count).map(|index| format!("@g{index} = global {initializer}\n")).collect()
}

#[test]
fn workspace_symbols_report_omitted_matches() {
    let mut client = Client::start_server();
    client.open_document(URI, &generate_globals(300, "i8 0"));
    assert!(
        search_symbols(&mut client, "g1")
            .iter()
            .all(|symbol| symbol.get("containerName").is_none())
    );
    assert_eq!(search_symbols(&mut client, "g")[255]["containerName"], "44 more matches not shown");
    assert_eq!(client.wait_for_shown_message(), "irlens shows only the best 256 matching symbols.");
}

#[test]
fn truncated_completion_list_is_incomplete() {
    let mut client = Client::start_server();
    for (global_count, expected) in [(3, false), (300, true)] {
        let text = generate_globals(global_count, "i8 0") + "@p = global ptr @g";
        client.open_document(URI, &text);
        let list = client.request_at(
            "textDocument/completion",
            URI,
            offset_to_position(&text, text.len()),
        );
        assert_eq!(list["isIncomplete"], expected);
    }
}

#[test]
fn truncated_references_and_callers_are_reported() {
    let mut client = Client::start_server();
    let calls = "  call void @callee()\n".repeat(4);
    let mut text = "declare void @callee()\n".to_owned();
    text.extend(
        (0..5001).map(|index| format!("define void @f{index}() {{\n{calls}  ret void\n}}\n")),
    );
    client.open_document(URI, &text);
    let mut params = create_document_params(URI);
    params["position"] = find_position(&text, "@callee");
    let item = client.request("textDocument/prepareCallHierarchy", params.clone())[0].take();
    params["context"] = json!({"includeDeclaration": true});
    for (method, params, noun) in [
        ("textDocument/references", params, "references"),
        ("callHierarchy/incomingCalls", json!({"item": item}), "callers"),
    ] {
        let count = client.request(method, params).as_array().unwrap().len();
        let expected = format!("irlens shows only the first {count} {noun} in protocol.ll.");
        assert_eq!(client.wait_for_shown_message(), expected);
    }
}

#[test]
fn truncated_inlay_hints_are_reported() {
    let mut client = Client::start_server();
    let text = String::from_iter(
        (0..20_001).map(|index| format!("define void @f{index}(i8) {{ unreachable }}\n")),
    );
    client.open_document(URI, &text);
    let mut params = create_document_params(URI);
    params["range"] = support::lsp::to_lsp_range(&text, 0..text.len());
    let count = client.request("textDocument/inlayHint", params).as_array().unwrap().len();
    let expected = format!("irlens shows only the first {count} inlay hints in protocol.ll.");
    assert_eq!(client.wait_for_shown_message(), expected);
}
