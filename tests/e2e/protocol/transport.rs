//! Messages that are malformed, or that lsp-types does not know.

use std::{
    io::{Read, Write},
    process::{Command, Stdio},
};

use serde_json::{Value, json};
use support::lsp::{Client, find_position, to_lsp_range};

use super::*;

/// Opens `text`, with each `~` replaced by `raw_json` in the encoded message.
fn open_with_raw_json(client: &mut Client, text: &str, raw_json: &[u8]) -> Vec<Value> {
    let message = client.build_open_message(URI, text);
    client.send_bytes(&Vec::from_iter(message.split('~').map(str::as_bytes)).join(raw_json));
    client.wait_for_diagnostics(URI)
}

#[test]
fn malformed_messages_get_errors_and_the_server_continues() {
    let mut client = Client::start_server();
    client.open_document(URI, TEXT);
    for (body, expected_id, expected_code) in [
        ("{not json", Value::Null, -32700),
        ("", Value::Null, -32700),
        ("[1, 2]", Value::Null, -32600),
        (r#"{"jsonrpc":"2.0","id":"a","method":7}"#, json!("a"), -32600),
        (r#"{"jsonrpc":"2.0","id":{},"method":"shutdown"}"#, Value::Null, -32600),
        (r#"{"jsonrpc":"2.0","id":"b","method":"textDocument/hover"}"#, json!("b"), -32602),
        (r#"{"jsonrpc":"2.0","id":"c","method":"$/unknown"}"#, json!("c"), -32601),
    ] {
        client.send_text(body);
        let response = client.wait_for(|message| message.get("error").is_some());
        assert_eq!(response["id"], expected_id, "{body}");
        assert_eq!(response["error"]["code"], expected_code, "{body}");
        assert_hover_works(&mut client);
    }
}

#[test]
fn framing_recovers_after_invalid_headers() {
    let mut client = Client::start_server();
    client.open_document(URI, TEXT);
    for bytes in [
        "stray output\n",
        "Content-Length: many\r\n\r\n{}",
        "content-length: 2\r\nContent-Type: application/vscode-jsonrpc; charset=utf-8\r\n\r\n{}rest",
    ] {
        client.stdin.as_ref().unwrap().write_all(bytes.as_bytes()).unwrap();
        assert_hover_works(&mut client);
    }
}

#[test]
fn invalid_unicode_keeps_the_document_in_sync() {
    // Each case is the encoding, the JSON in the string, and its length in that encoding.
    let cases: [(&str, &[u8], usize); 8] = [
        ("utf-8", b"\xe9", 1),
        ("utf-16", b"\xe9", 1),
        ("utf-8", b"\xe2\x82", 2),
        ("utf-16", br"\ud83d", 1),
        ("utf-16", br"\uDE00\ud83d", 2),
        ("utf-8", br"\ud83d", 3),
        ("utf-16", br"\ud83d\ud83d\ude00", 3),
        ("utf-16", br"\\ud83d\ud83d", 7),
    ];
    for (encoding, raw_json, length) in cases {
        let capabilities = json!({"general": {"positionEncodings": [encoding]}});
        let mut client = Client::start_with(json!({"capabilities": capabilities}));
        let text = "@\"a~\" = global i8 1.5\n";
        let mut diagnostics = open_with_raw_json(&mut client, text, raw_json);
        let error_range = diagnostics[0]["range"].take();
        assert_eq!(error_range["start"]["character"], text.find("1.5").unwrap() - 1 + length);
        client.send_change(URI, error_range, "7");
        assert_eq!(client.wait_for_diagnostics(URI), [] as [Value; 0]);
    }
}

#[test]
fn edits_never_overwrite_invalid_unicode() {
    let mut client = Client::start_server();
    let text = "define i32 @f(i32 %n) {\n  %0 = add i32 %n, 1\n  %1 = add i32 %n, 2 ; caf~\n  ret i32 %1\n}\n";
    let text = text.replace("{\n", "{\nentry:\n");
    open_with_raw_json(&mut client, &text, b"\xe9");
    let params = json!({"textDocument": {"uri": URI}, "passes": ["dce", "renumber"]});
    let id = client.send_request("irlens/transform", params);
    let response = client.wait_for_response(id);
    assert!(response["error"]["message"].to_string().contains("not valid Unicode"), "{response}");
}

#[test]
fn undecodable_edit_is_reported_and_blocks_edits_until_full_sync() {
    let change = json!({"jsonrpc": "2.0", "method": "textDocument/didChange", "params": {
        "textDocument": {"uri": URI, "version": 2}, "contentChanges": [{"text": 7}],
    }})
    .to_string();
    for body in [&change, &change[..change.len() - 1]] {
        let mut client = Client::start_server();
        client.open_document(URI, TEXT);
        client.send_text(body);
        assert!(client.wait_for_shown_message().contains("an edit to protocol.ll"));
        let position = find_position(TEXT, "%v");
        let rename = json!({"textDocument": {"uri": URI}, "position": position, "newName": "w"});
        let id = client.send_request("textDocument/rename", rename.clone());
        assert_eq!(client.wait_for_response(id)["error"]["code"], -32803);
        client.send_change(URI, Value::Null, TEXT);
        assert!(client.request("textDocument/rename", rename)["changes"][URI].is_array());
    }
}

#[test]
fn out_of_range_positions_are_clamped() {
    let mut client = Client::start_server();
    client.open_document(URI, "@g = global i8 1.5\n");
    let start = json!({"line": -1, "character": 15});
    let end = json!({"line": 0, "character": 9_007_199_254_740_991_u64});
    client.send_change(URI, json!({"start": start, "end": end}), "7");
    assert_eq!(client.wait_for_diagnostics(URI), [] as [Value; 0]);
}

#[test]
fn initialize_ignores_unknown_enum_values() {
    let mut client = Client::start_with(json!({"trace": "compact", "capabilities": {
        "general": {"positionEncodings": ["utf-7", "utf-8"]},
        "workspace": {"workspaceEdit": {"resourceOperations": ["copy", "create"], "failureHandling": "retry"}},
        "textDocument": {
            "hover": {"contentFormat": ["asciidoc", "html", "plaintext"]},
            "foldingRange": {"foldingRangeKind": {"valueSet": ["comment", "custom"]}},
        },
    }}));
    assert_eq!(client.capabilities["positionEncoding"], "utf-8");
    client.open_document(URI, TEXT);
    let hover = client.request_at("textDocument/hover", URI, find_position(TEXT, "load"));
    assert_eq!(hover["contents"]["kind"], "plaintext");
}

#[test]
fn uris_are_returned_as_sent() {
    let mut client = Client::start_server();
    for uri in ["file:///a b/é.ll", "file:/a.ll", "file://localhost/b/../c.ll", "FILE:///\"d\".ll"]
    {
        assert_eq!(client.open_document(uri, TEXT), [] as [Value; 0]);
        let position = find_position(TEXT, "%v\n");
        let definition = client.request_at("textDocument/definition", uri, position.clone());
        assert_eq!(definition[0]["uri"], uri);
        let rename = json!({"textDocument": {"uri": uri}, "position": position, "newName": "w"});
        assert!(client.request("textDocument/rename", rename)["changes"][uri].is_array());
        client.send_change(uri, to_lsp_range(TEXT, 0..0), "x");
        assert!(!client.wait_for_diagnostics(uri).is_empty());
        client.notify("textDocument/didClose", create_document_params(uri));
        client.wait_for(|message| {
            message["params"]["uri"] == uri && message["params"]["diagnostics"] == json!([])
        });
    }
}

#[test]
fn pending_requests_are_answered_before_the_end_of_input() {
    let mut client = Client::start_server();
    let message = client.build_open_message(URI, &generate_functions(500));
    client.send_text(&message);
    let id = client.send_request("textDocument/documentSymbol", create_document_params(URI));
    client.stdin = None;
    assert_eq!(client.wait_for_response(id)["result"].as_array().unwrap().len(), 500);
}

#[test]
#[cfg(debug_assertions)]
fn panic_is_shown_and_logged_and_fails_one_request() {
    let mut command = Command::new(support::command::get_binary_path());
    command.arg("server").env("IRLENS_LOG", "debug").stderr(Stdio::piped());
    let mut client = Client::start_command(&mut command, json!({"capabilities": {}}));
    let mut stderr = client.child.stderr.take().unwrap();
    let log_reader = std::thread::spawn(move || {
        let mut log = String::new();
        stderr.read_to_string(&mut log).map(|_| log)
    });
    client.open_document(URI, TEXT);
    let id = client.send_request("irlens/panic", create_document_params(URI));
    assert_eq!(client.wait_for_response(id)["error"]["code"], -32603);
    assert!(client.wait_for_shown_message().starts_with("irlens has a bug"));
    client.send_change(URI, to_lsp_range(TEXT, 0..0), "");
    assert_hover_works(&mut client);

    client.stdin = None;
    let log = log_reader.join().unwrap().unwrap();
    for expected in ["ERROR", "requested panic", "DEBUG", "textDocument/hover"] {
        assert!(log.contains(expected), "{expected} is not in {log}");
    }
}
