//! The server's lifecycle, synchronization and settings, through the real protocol.

use serde_json::{Value, json};
use support::lsp::{Client, find_position, to_lsp_range};

const URI: &str = "file:///a%20folder/%C3%A9t%C3%A9%20(1).ll";
const TEXT: &str = "define i32 @f(ptr %p) {\n  %v = load i32, ptr %p\n  ret i32 %v\n}\n";

fn collect_codes(diagnostics: &[Value]) -> Vec<&str> {
    diagnostics.iter().map(|diagnostic| diagnostic["code"].as_str().unwrap()).collect()
}

#[test]
fn server_exits_on_exit_notification_or_end_of_input() {
    let mut shutdown_client = Client::start_server();
    assert_eq!(shutdown_client.request("shutdown", Value::Null), Value::Null);
    shutdown_client.notify("exit", Value::Null);
    assert_eq!(shutdown_client.child.wait().unwrap().code(), Some(0));

    let mut exit_client = Client::start_server();
    exit_client.notify("exit", Value::Null);
    assert_eq!(exit_client.child.wait().unwrap().code(), Some(1));

    let mut disconnected_client = Client::start_server();
    disconnected_client.open_document(URI, TEXT);
    disconnected_client.stdin = None;
    assert!(disconnected_client.child.wait().unwrap().success());
}

#[test]
fn columns_use_negotiated_encoding() {
    let text = "define i64 @\"é😀\"(i32 %n) { ret i64 %n }";
    for (offered, negotiated, column) in
        [(json!(["utf-8", "utf-16"]), "utf-8", 39), (json!(["utf-16"]), "utf-16", 36)]
    {
        let mut client = Client::start_with(
            json!({"capabilities": {"general": {"positionEncodings": offered}}}),
        );
        assert_eq!(client.capabilities["positionEncoding"], negotiated);
        let error_range = client.open_document(URI, text).remove(0)["range"].take();
        assert_eq!(error_range["start"], json!({"line": 0, "character": column}));
        client.send_change(URI, error_range, "7");
        assert_eq!(collect_codes(&client.wait_for_diagnostics(URI)), [""; 0]);
    }
}

#[test]
fn versions_are_published_in_order_even_if_they_change_nothing() {
    const LAST: u64 = 20;
    let mut client = Client::start_server();
    let text: String = (0..2000).map(|n| TEXT.replace("@f", &format!("@f{n}"))).collect();
    let opening = client.build_open_message(URI, &text);
    client.send_text(&opening);
    for version in 2..=LAST {
        let document = json!({"uri": URI, "version": version});
        let change = json!({"textDocument": document, "contentChanges": []});
        client.notify("textDocument/didChange", change);
        // The answer shows that this version's analysis has begun.
        client.request_at("textDocument/hover", URI, find_position(&text, "define"));
    }
    let mut last_version = 0;
    while last_version < LAST {
        let message =
            client.wait_for(|message| message["method"] == "textDocument/publishDiagnostics");
        let version = message["params"]["version"].as_u64().unwrap();
        assert!(version > last_version, "version {version} came after {last_version}");
        last_version = version;
    }
}

#[test]
fn rapid_edits_and_canceled_requests_match_fresh_analysis() {
    let mut client = Client::start_server();
    let mut text = TEXT.to_owned();
    client.open_document(URI, &text);
    let typed = "  %a = add i32 %v, 1\n  %b = add i32 %a, %gone\n".repeat(4);
    let mut requests = Vec::new();
    for (offset, character) in (text.find("  ret").unwrap()..).zip(typed.chars()) {
        client.send_change(URI, to_lsp_range(&text, offset..offset), &character.to_string());
        text.insert(offset, character);
        let id = client.send_request(
            "textDocument/hover",
            json!({"textDocument": {"uri": URI}, "position": find_position(&text, "load")}),
        );
        if offset % 2 == 0 {
            client.notify("$/cancelRequest", json!({"id": id}));
        }
        requests.push(id);
    }
    let diagnostics = client.wait_for_diagnostics(URI);
    assert!(!diagnostics.is_empty());
    assert_eq!(diagnostics, Client::start_server().open_document(URI, &text));
    for id in requests {
        let response = client.wait_for_response(id);
        let cancelled = response["error"]["code"] == -32800;
        assert!(cancelled || response["result"]["contents"].is_object(), "{response}");
    }
}

#[test]
fn interleaved_large_responses_are_intact_and_keep_ids() {
    const FUNCTIONS: usize = 2000;
    let mut client = Client::start_server();
    let text: String = (0..FUNCTIONS).map(|n| TEXT.replace("@f", &format!("@\"é{n}\""))).collect();
    client.open_document(URI, &text);
    let parameters =
        json!({"textDocument": {"uri": URI}, "position": find_position(&text, "define")});
    let ids = [json!("a \"quoted\" id"), json!(-7), json!("é")];
    for id in &ids {
        client
            .send(json!({"id": id, "method": "textDocument/documentSymbol", "params": parameters}));
        client.send_request("textDocument/hover", parameters.clone());
    }
    for id in ids {
        let outline = client.wait_for(|message| message["id"] == id)["result"].take();
        assert_eq!(outline.as_array().unwrap().len(), FUNCTIONS);
    }
}

#[test]
fn closed_documents_and_out_of_range_positions_return_null() {
    let mut client = Client::start_server();
    let load = find_position(TEXT, "load");
    assert_eq!(client.request_at("textDocument/hover", URI, load.clone()), Value::Null);
    client.send_change(URI, to_lsp_range(TEXT, 0..0), "x");
    client.open_document("untitled:Untitled-1", TEXT);
    assert!(
        client.request_at("textDocument/hover", "untitled:Untitled-1", load.clone()).is_object()
    );
    client.open_document(URI, TEXT);
    let out_of_range = json!({"line": 4_000_000_000u32, "character": 4_000_000_000u32});
    assert_eq!(client.request_at("textDocument/hover", URI, out_of_range.clone()), Value::Null);
    client.send_change(
        URI,
        json!({"start": out_of_range, "end": out_of_range}),
        "@g = global i8 1.5",
    );
    assert_eq!(client.wait_for_diagnostics(URI)[0]["range"]["start"]["line"], 4);
    client.notify("textDocument/didClose", json!({"textDocument": {"uri": URI}}));
    client.wait_for(|message| {
        message["params"]["uri"] == URI && message["params"]["diagnostics"] == json!([])
    });
    assert_eq!(client.request_at("textDocument/hover", URI, load), Value::Null);
}

#[test]
fn explain_prints_the_hover_without_its_links() {
    let mut client = Client::start_server();
    client.open_document(URI, TEXT);
    let hover = client.request_at("textDocument/hover", URI, find_position(TEXT, "%v ="));
    let link = "(file:///a%20folder/%C3%A9t%C3%A9%20%281%29.ll#L";
    let mut unlinked = hover["contents"]["value"].as_str().unwrap().to_owned();
    assert!(unlinked.contains(link), "{unlinked}");
    for line in 1..=4 {
        unlinked =
            unlinked.replace(&format!("[line {line}]{link}{line})"), &format!("line {line}"));
    }
    assert_eq!(
        support::command::run_irlens(["explain", "--", "-:2"], TEXT).expect_success(),
        unlinked + "\n"
    );
}

#[test]
fn settings_apply_at_the_start_and_when_they_change() {
    let settings = json!({"triple": "x86_64-unknown-linux-gnu"});
    let mut client =
        Client::start_with(json!({"capabilities": {}, "initializationOptions": settings}));
    assert_eq!(
        collect_codes(&client.open_document(URI, "target datalayout = \"E\"\n")),
        ["layout-triple-mismatch"]
    );
    let settings = json!({"irlens": {"triple": "x86_64-unknown-linux-gnu", "allow": ["layout-triple-mismatch"]}});
    client.notify("workspace/didChangeConfiguration", json!({"settings": settings}));
    assert_eq!(collect_codes(&client.wait_for_diagnostics(URI)), [""; 0]);
    client
        .notify("workspace/didChangeConfiguration", json!({"settings": {"irlens": {"allow": 7}}}));
    let notification = client.wait_for(|message| message["method"] == "window/showMessage");
    assert!(
        notification["params"]["message"]
            .as_str()
            .unwrap()
            .starts_with("irlens ignores its settings")
    );
}

#[test]
fn token_delta_contains_only_changed_tokens() {
    let mut client = Client::start_server();
    client.open_document(URI, TEXT);
    let request_delta = |client: &mut Client, id: &Value| {
        let parameters = json!({"textDocument": {"uri": URI}, "previousResultId": id});
        client.request("textDocument/semanticTokens/full/delta", parameters)
    };
    let numbers = |list: &Value| list.as_array().unwrap().clone();
    let first = request_delta(&mut client, &json!(""));
    let end = TEXT.find("  ret").unwrap();
    client.send_change(URI, to_lsp_range(TEXT, end..end), "  fence acquire\n");
    client.send_change(URI, to_lsp_range(TEXT, 0..0), "; a comment\n");
    let delta = request_delta(&mut client, &first["resultId"]);
    let mut patched = numbers(&first["data"]);
    for edit in numbers(&delta["edits"]).iter().rev() {
        let [start, count] =
            ["start", "deleteCount"].map(|key| edit[key].as_u64().unwrap() as usize);
        assert!(numbers(&edit["data"]).len() <= 15, "{delta}");
        patched.splice(start..start + count, numbers(&edit["data"]));
    }
    // An id that is no longer the last gets the whole.
    assert_eq!(patched, numbers(&request_delta(&mut client, &first["resultId"])["data"]));
    assert_eq!(request_delta(&mut client, &delta["resultId"])["edits"], json!([]));
}
