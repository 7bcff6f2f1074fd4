//! Workspace symbols, and definitions in other files.

use std::{fs, path::Path};

use lsp_types::Url;
use serde_json::{Value, json};
use support::{
    get_case_count,
    lsp::{Client, find_position},
};

use super::{as_array, collect_field, get_start_line};

fn create_uri(directory: &Path, name: &str) -> String {
    Url::from_file_path(directory.join(name)).unwrap().into()
}

/// A server that has finished indexing `directory`.
fn start_in_workspace(directory: &Path) -> Client {
    let mut client = Client::start_with(json!({
        "capabilities": {"window": {"workDoneProgress": true}},
        "workspaceFolders": [{"uri": create_uri(directory, ""), "name": "test"}],
    }));
    for kind in ["begin", "report", "end"] {
        client.wait_for(|message| {
            message["method"] == "$/progress" && message["params"]["value"]["kind"] == kind
        });
    }
    client
}

fn search_symbols(client: &mut Client, query: &str) -> Value {
    client.request("workspace/symbol", json!({"query": query}))
}

#[test]
fn declaration_resolves_to_exported_definition() {
    let directory = tempfile::tempdir().unwrap();
    let directory = directory.path();
    for (name, text) in [
        ("lib.ll", "\ndefine void @work() {\n  ret void\n}\n"),
        ("local.ll", "define internal void @work() {\n  ret void\n}\n"),
        ("ignored.ll", "define void @work() {\n  ret void\n}\n"),
        (".gitignore", "ignored.ll\n"),
    ] {
        fs::write(directory.join(name), text).unwrap();
    }
    let (mut client, main) = (start_in_workspace(directory), create_uri(directory, "main.ll"));
    let text = "declare void @work()\ndeclare void @nowhere()\n@p = global ptr @work ; use\n";
    client.open_document(&main, text);
    let definition = |client: &mut Client, needle| {
        let result =
            client.request_at("textDocument/definition", &main, find_position(text, needle));
        let to_uri_and_line = |location: &Value| {
            (location["uri"].as_str().unwrap().to_owned(), get_start_line(&location["range"]))
        };
        Vec::from_iter(as_array(&result).iter().map(to_uri_and_line))
    };
    assert_eq!(definition(&mut client, "@work"), [(create_uri(directory, "lib.ll"), 2)]);
    assert_eq!(definition(&mut client, "@work ;"), [(main.clone(), 1)]);
    assert_eq!(definition(&mut client, "@nowhere"), [(main.clone(), 2)]);
    // The editor's unsaved text counts, not the file.
    client.open_document(
        &create_uri(directory, "lib.ll"),
        "\n\n\ndefine void @work() {\n  ret void\n}\n",
    );
    assert_eq!(definition(&mut client, "@work"), [(create_uri(directory, "lib.ll"), 4)]);
}

#[test]
fn search_ranks_names_and_follows_changes_on_disk() {
    let directory = tempfile::tempdir().unwrap();
    let directory = directory.path();
    for n in 0..get_case_count("IRLENS_WORKSPACE_FILES", 300) {
        fs::write(directory.join(format!("{n}.ll")), format!("@global{n} = global i8 0\n"))
            .unwrap();
    }
    let text = "declare void @resort()\n%Sorter = type {}\n@sort = global i8 0\n";
    fs::write(directory.join("a.ll"), text).unwrap();
    let mut client = start_in_workspace(directory);
    assert_eq!(
        collect_field(&search_symbols(&mut client, "sort"), "name"),
        ["@sort", "%Sorter", "@resort"]
    );
    assert_eq!(as_array(&search_symbols(&mut client, "")).len(), 256);

    fs::remove_file(directory.join("a.ll")).unwrap();
    fs::write(directory.join("b.fir"), "func.func @sorted() {\n  return\n}\n").unwrap();
    let changes = json!({"changes": [{"uri": create_uri(directory, "b.fir"), "type": 1}]});
    client.notify("workspace/didChangeWatchedFiles", changes);
    assert_eq!(collect_field(&search_symbols(&mut client, "sort"), "name"), ["@sorted"]);
}
