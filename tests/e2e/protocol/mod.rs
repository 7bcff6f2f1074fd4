//! Conformance to the Language Server Protocol, through the real binary.

mod capabilities;
mod documents;
#[cfg(debug_assertions)]
mod name_recycling;
mod settings;
mod transport;
mod truncation;

use std::path::Path;

use lsp_types::Url;
use serde_json::{Value, json};
use support::lsp::{Client, find_position};

const URI: &str = "file:///protocol.ll";
const TEXT: &str = "define i32 @f(ptr %p) {\n  %v = load i32, ptr %p\n  ret i32 %v\n}\n";

fn collect_field<'a>(items: &'a [Value], key: &str) -> Vec<&'a str> {
    items.iter().map(|item| item[key].as_str().unwrap()).collect()
}

fn create_document_params(uri: &str) -> Value {
    json!({"textDocument": {"uri": uri}})
}

fn create_uri(path: &Path) -> String {
    Url::from_file_path(path).unwrap().into()
}

fn generate_functions(count: usize) -> String {
    (0..count).map(|index| TEXT.replace("@f", &format!("@f{index}"))).collect()
}

fn search_symbols(client: &mut Client, query: &str) -> Vec<Value> {
    serde_json::from_value(client.request("workspace/symbol", json!({"query": query}))).unwrap()
}

/// Starts a server, and waits until it has indexed `directory`, which must hold an IR file.
fn start_in_workspace(directory: &Path) -> Client {
    let mut client = Client::start_with(json!({
        "capabilities": {"window": {"workDoneProgress": true}},
        "rootUri": create_uri(directory),
    }));
    client.wait_for(|message| message["params"]["value"]["kind"] == "end");
    client
}

/// `URI` must be open with `TEXT`.
#[track_caller]
fn assert_hover_works(client: &mut Client) {
    let hover = client.request_at("textDocument/hover", URI, find_position(TEXT, "load"));
    assert!(hover["contents"]["value"].as_str().unwrap().contains("load"), "{hover}");
}
