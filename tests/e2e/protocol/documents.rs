//! Line endings, the order of requests and edits, and closing.

use std::fs;

use serde_json::{Value, json};
use support::lsp::{Client, find_position, to_lsp_range};

use super::*;

fn create_range([start_line, start_column, end_line, end_column]: [u32; 4]) -> Value {
    json!({
        "start": {"line": start_line, "character": start_column},
        "end": {"line": end_line, "character": end_column},
    })
}

#[test]
fn lone_carriage_return_ends_a_line() {
    let mut client = Client::start_server();
    // The padding puts the error in a later chunk than the lone CRs.
    let padding = generate_functions(1500);
    let text = format!("; é\r@a = global i8 0\r\r\n{padding}; comment\r@b = global i8 1.5\r");
    let line = 3 + 4 * 1500 + 1;
    let error_range = create_range([line, 15, line, 18]);
    assert_eq!(client.open_document(URI, &text)[0]["range"], error_range);

    // Replacing the end of a line keeps its CR, and an LF after a CR adds no line.
    client.send_change(URI, create_range([0, 1, 0, 99]), "");
    client.send_change(URI, create_range([1, 0, 1, 0]), "\n");
    assert_eq!(client.wait_for_diagnostics(URI)[0]["range"], error_range);
    client.send_change(URI, error_range, "7");
    assert_eq!(client.wait_for_diagnostics(URI), [] as [Value; 0]);
}

#[test]
fn allow_comments_apply_after_a_lone_carriage_return() {
    let text = "; a\r; b\rtarget triple = \"x86_64-unknown-linux-gnu\"\r\n\
        ; irlens: allow layout-triple-mismatch\rtarget datalayout = \"E\"\n";
    let mut client = Client::start_server();
    assert_eq!(client.open_document(URI, &text.replace("irlens:", "")).len(), 1);
    assert_eq!(client.open_document(URI, text), [] as [Value; 0]);
}

#[test]
fn requests_before_a_queued_edit_are_answered() {
    for function_count in [10, 5000] {
        let mut client = Client::start_server();
        let text = generate_functions(function_count);
        let message = client.build_open_message(URI, &text);
        client.send_text(&message);
        let mut params = create_document_params(URI);
        params["position"] = find_position(&text, "load");
        let hover_id = client.send_request("textDocument/hover", params);
        let outline_id =
            client.send_request("textDocument/documentSymbol", create_document_params(URI));
        client.send_change(URI, to_lsp_range(&text, 0..0), "\n\n\n");

        let hover = client.wait_for_response(hover_id);
        assert_eq!(hover["result"]["range"]["start"]["line"], 1, "{hover}");
        let outline = client.wait_for_response(outline_id);
        assert_eq!(outline["result"].as_array().map(Vec::len), Some(function_count));
    }
}

#[test]
fn closing_reindexes_only_that_file() {
    let directory = tempfile::tempdir().unwrap();
    let write_global = |file_name: &str, name: &str| {
        let path = directory.path().join(file_name);
        fs::write(&path, format!("@{name} = global i8 0\n")).unwrap();
        create_uri(&path)
    };
    write_global("saved.ll", "old");
    fs::write(directory.path().join(".gitignore"), "build/\n").unwrap();
    fs::create_dir(directory.path().join("build")).unwrap();
    let mut client = start_in_workspace(directory.path());

    write_global("unrelated.ll", "unrelated");
    for (file_name, name) in
        [("saved.ll", "saved"), ("new.ll", "created"), ("build/a.ll", "ignored")]
    {
        let uri = write_global(file_name, name);
        client.open_document(&uri, "");
        client.notify("textDocument/didClose", create_document_params(&uri));
    }
    assert_eq!(collect_field(&search_symbols(&mut client, ""), "name"), ["@created", "@saved"]);
}

#[test]
#[cfg(target_os = "linux")]
fn closing_releases_memory() {
    let mut client = Client::start_server();
    let status_path = format!("/proc/{}/status", client.child.id());
    let read_resident_kilobytes = || -> usize {
        let status = fs::read_to_string(&status_path).unwrap();
        status.split_once("RssAnon:").unwrap().1.split_whitespace().next().unwrap().parse().unwrap()
    };
    client.open_document(URI, TEXT);
    let initial = read_resident_kilobytes();
    client.open_document(URI, &generate_functions(40_000));
    let limit = initial + (read_resident_kilobytes() - initial) / 3;
    client.notify("textDocument/didClose", create_document_params(URI));
    // Each thread releases its pages asynchronously.
    for _ in 0..600 {
        if read_resident_kilobytes() <= limit {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    panic!("{} KB are resident; expected at most {limit}", read_resident_kilobytes());
}
