//! Editor settings, flags and `irlens.toml`.

use std::{fs, process::Command};

use serde_json::{Value, json};
use support::lsp::Client;

use super::*;

fn get_release_range(client: &mut Client, uri: &str) -> Value {
    client.request("irlens/status", create_document_params(uri))["llvmVersions"].take()
}

fn push_settings(client: &mut Client, settings: Value) {
    client.notify("workspace/didChangeConfiguration", json!({"settings": settings}));
}

fn start_with_flags(flags: &[&str]) -> Client {
    let mut command = Command::new(support::command::get_binary_path());
    Client::start_command(command.arg("server").args(flags), json!({"capabilities": {}}))
}

#[test]
fn llvm_version_setting_selects_the_release() {
    let mut client = Client::start_server();
    client.open_document(URI, "!llvm.ident = !{!0}\n!0 = !{!\"clang version 18.1.8\"}\n");
    assert_eq!(get_release_range(&mut client, URI), "18 to 23");
    for (setting, expected) in [(json!(22), "22"), (json!("19"), "19"), (Value::Null, "18 to 23")] {
        push_settings(&mut client, json!({"irlens": {"llvmVersion": setting}}));
        assert_eq!(get_release_range(&mut client, URI), expected);
    }
    push_settings(&mut client, json!({"irlens": {"llvmVersion": 9}}));
    let message = client.wait_for_shown_message();
    assert!(message.contains("`llvmVersion`") && message.contains("14"), "{message}");
}

#[test]
fn llvm_version_setting_overrides_the_flag() {
    let mut client = start_with_flags(&["--llvm-version", "21"]);
    client.open_document(URI, TEXT);
    assert_eq!(get_release_range(&mut client, URI), "21");
    push_settings(&mut client, json!({"llvmVersion": 23}));
    assert_eq!(get_release_range(&mut client, URI), "23");
}

#[test]
fn settings_of_other_sections_are_ignored() {
    let mut client = Client::start_with(
        json!({"capabilities": {}, "initializationOptions": {"llvmVersion": 20}}),
    );
    client.open_document(URI, TEXT);
    for settings in [json!({"python": {"allow": 1}}), json!({}), Value::Null] {
        push_settings(&mut client, settings);
        assert_eq!(get_release_range(&mut client, URI), "20");
    }
}

#[test]
fn configuration_file_applies_as_on_the_command_line() {
    let directory = tempfile::tempdir().unwrap();
    let config = "llvm-version = 21\ntriple = 'x86_64-unknown-linux-gnu'\n\
        [[overrides]]\npaths = ['old/']\nllvm-version = 18\nallow = ['layout-triple-mismatch']\n";
    fs::write(directory.path().join("irlens.toml"), config).unwrap();
    let [uri, old_uri] = ["a.ll", "old/a.ll"].map(|name| create_uri(&directory.path().join(name)));
    let text = "target datalayout = \"E\"\n";
    let mut client = Client::start_server();
    assert_eq!(
        collect_field(&client.open_document(&uri, text), "code"),
        ["layout-triple-mismatch"]
    );
    assert_eq!(client.open_document(&old_uri, text), [] as [Value; 0]);
    assert_eq!(get_release_range(&mut client, &uri), "21");
    assert_eq!(get_release_range(&mut client, &old_uri), "18");
    push_settings(&mut client, json!({"llvmVersion": 23}));
    assert_eq!(get_release_range(&mut client, &old_uri), "23");

    let mut client = start_with_flags(&["--llvm-version=22", "--triple=powerpc64-unknown-linux"]);
    let diagnostics = Value::from(client.open_document(&uri, text)).to_string();
    assert!(!diagnostics.contains("x86_64"), "{diagnostics}");
    assert_eq!(get_release_range(&mut client, &uri), "22");
}

#[test]
fn configuration_errors_are_shown_and_changes_apply_without_a_watcher() {
    let directory = tempfile::tempdir().unwrap();
    let config_path = directory.path().join("irlens.toml");
    fs::write(&config_path, "llvm-verison = 21\n").unwrap();
    let (mut client, uri) = (Client::start_server(), create_uri(&directory.path().join("a.ll")));
    client.open_document(&uri, TEXT);
    let message = client.wait_for_shown_message();
    assert!(message.contains("irlens.toml") && message.contains("llvm-verison"), "{message}");
    assert_eq!(get_release_range(&mut client, &uri), "22 to 23");

    fs::write(&config_path, "llvm-version = 21\n").unwrap();
    client.wait_for_diagnostics(&uri);
    assert_eq!(get_release_range(&mut client, &uri), "21");
}

#[test]
fn excluded_files_are_not_indexed() {
    let directory = tempfile::tempdir().unwrap();
    let config_path = directory.path().join("irlens.toml");
    fs::write(&config_path, "exclude = ['a.ll']\n").unwrap();
    for name in ["a", "b"] {
        let path = directory.path().join(format!("{name}.ll"));
        fs::write(path, format!("@{name} = global i8 0\n")).unwrap();
    }
    let mut client = start_in_workspace(directory.path());
    assert_eq!(collect_field(&search_symbols(&mut client, ""), "name"), ["@b"]);

    fs::write(&config_path, "exclude = ['b.ll']\n").unwrap();
    let changes = json!([{"uri": create_uri(&config_path), "type": 2}]);
    client.notify("workspace/didChangeWatchedFiles", json!({"changes": changes}));
    assert_eq!(collect_field(&search_symbols(&mut client, ""), "name"), ["@a"]);
}
