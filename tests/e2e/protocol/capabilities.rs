//! The server sends only what the client declares that it supports.

use serde_json::{Value, json};
use support::lsp::{Client, apply_edits, find_position};

use super::*;

fn start_with_capabilities(text_document: Value) -> Client {
    Client::start_with(json!({"capabilities": {"textDocument": text_document}}))
}

#[test]
fn plain_text_clients_get_no_markdown() {
    let formats = json!(["plaintext"]);
    let mut client = start_with_capabilities(json!({
        "hover": {"contentFormat": formats},
        "completion": {"completionItem": {"documentationFormat": formats}},
        "signatureHelp": {"signatureInformation": {"documentationFormat": formats}},
    }));
    let text = "%\"a*b*\" = type { i8, i32 }\n\
        define void @f(ptr %p) {\n  %v = load i32, ptr %p\n  call void @llvm.assume(i1 true)\n  ret void\n}\n";
    client.open_document(URI, text);
    for (needle, expected) in [("%v", "line 3"), ("%\"a", "%\"a*b*\"")] {
        let hover = client.request_at("textDocument/hover", URI, find_position(text, needle));
        assert_eq!(hover["contents"]["kind"], "plaintext");
        let value = hover["contents"]["value"].as_str().unwrap();
        assert!(value.contains(expected), "{value}");
        assert!(["`", "**", "](", "|--"].iter().all(|markup| !value.contains(markup)), "{value}");
    }
    for (method, needle) in [("completion", "oad i32"), ("signatureHelp", "i1 true")] {
        let method = format!("textDocument/{method}");
        let result = client.request_at(&method, URI, find_position(text, needle)).to_string();
        assert!(result.contains("\"plaintext\"") && !result.contains("\"markdown\""), "{result}");
    }
}

#[test]
fn related_information_falls_back_to_the_message() {
    let text = "@g = global i8 0\n@g = global i8 1\n";
    let supported = Client::start_server().open_document(URI, text).remove(0);
    let unsupported = start_with_capabilities(json!({})).open_document(URI, text).remove(0);
    let [message, note] = [&supported, &supported["relatedInformation"][0]]
        .map(|diagnostic| diagnostic["message"].as_str().unwrap());
    assert_eq!(unsupported.get("relatedInformation"), None);
    assert_eq!(unsupported["message"], format!("{message}\nline 1: {note}"));
}

#[test]
fn kinds_fall_back_to_the_first_protocol_version() {
    const STRUCT: u64 = 23;
    const LAST_BASIC_KIND: u64 = 18;
    let text = "%T = type { i8 }\n@g = global %T zeroinitializer\n!n = !{}\n\
        define void @f() {\nentry:\n  ret void\n}\n";
    let get_max_kind = |items: &Value| {
        items.as_array().unwrap().iter().map(|item| item["kind"].as_u64().unwrap()).max().unwrap()
    };
    let get_max_kinds = |mut client: Client| {
        client.open_document(URI, text);
        let completions =
            client.request_at("textDocument/completion", URI, find_position(text, "T zero"));
        [
            get_max_kind(
                &client.request("textDocument/documentSymbol", create_document_params(URI)),
            ),
            get_max_kind(&search_symbols(&mut client, "").into()),
            get_max_kind(&completions["items"]),
        ]
    };
    let basic_kinds = get_max_kinds(start_with_capabilities(json!({})));
    assert!(basic_kinds.iter().all(|&kind| kind <= LAST_BASIC_KIND), "{basic_kinds:?}");

    let kinds = json!({"valueSet": Vec::from_iter(1..=26)});
    let client = Client::start_with(json!({"capabilities": {
        "workspace": {"symbol": {"symbolKind": kinds}},
        "textDocument": {"documentSymbol": {"symbolKind": kinds}, "completion": {"completionItemKind": kinds}},
    }}));
    assert_eq!(get_max_kinds(client), [STRUCT, STRUCT, 22]);
}

#[test]
fn clients_without_action_literals_get_commands() {
    let mut client =
        Client::start_with(json!({"capabilities": {"workspace": {"applyEdit": true}}}));
    assert_eq!(client.capabilities["codeActionProvider"], true);
    let text = TEXT.replace("load", "laod");
    client.open_document(URI, &text);
    let actions = client.request_code_actions(URI, find_position(&text, "laod"));
    assert!(actions.iter().all(|action| action["command"].is_string()), "{actions:?}");
    let command = client.find_code_action(URI, find_position(&text, "laod"), "load");
    client.request("workspace/executeCommand", command);
    let request = client.wait_for(|message| message["method"] == "workspace/applyEdit");
    assert_eq!(apply_edits(&text, &request["params"]["edit"]["changes"][URI]), TEXT);
}

#[test]
fn file_watchers_cover_triton_and_configuration_files() {
    let workspace = json!({"didChangeWatchedFiles": {"dynamicRegistration": true}});
    let mut client = Client::start_with(json!({"capabilities": {"workspace": workspace}}));
    let request = client.wait_for(|message| message["method"] == "client/registerCapability");
    let watchers = &request["params"]["registrations"][0]["registerOptions"]["watchers"];
    assert_eq!(
        collect_field(watchers.as_array().unwrap(), "globPattern"),
        ["**/*.{ll,llir,fir,hlfir,mlir}", "**/irlens.toml"]
    );
}
