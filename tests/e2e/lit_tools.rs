//! What irlens says about lines that FileCheck and `split-file` reject or skip.

use serde_json::json;
use support::{
    command::run_irlens,
    lsp::{Client, apply_edits, find_position},
};

const URI: &str = "file:///test.ll";

/// The line and message of each diagnostic.
fn list_messages(text: &str) -> Vec<String> {
    let records = run_irlens(["check", "--format", "json", "-"], text).parse_records();
    records
        .iter()
        .map(|record| format!("{}: {}", record["line"], record["message"].as_str().unwrap()))
        .collect()
}

#[test]
fn rejected_directive_is_reported_and_fixed() {
    let text = "; RUN: opt -S %s | FileCheck %s\n; CHECK: a\n; CHECK_NEXT{LITERAL}: b\n";
    assert_eq!(
        list_messages(text),
        ["3: FileCheck rejects `CHECK_NEXT`, so the test fails: a suffix follows `-`, not `_`"]
    );
    let mut client = Client::start_server();
    client.open_document(URI, text);
    let action = client.find_code_action(URI, find_position(text, "CHECK_NEXT"), "Change to");
    assert_eq!(client.apply_action(URI, text, &action), text.replace('_', "-"));
}

#[test]
fn commented_directive_defines_no_variable() {
    for (option, comment) in [("", "COM"), (" --comment-prefixes=RUN,OFF", "OFF")] {
        let text = format!(
            "; RUN: opt -S %s | FileCheck %s{option}\n; CHECK: @[[F:.]]\n\
             ; {comment}: CHECK: [[F:zzz]]\n; CHECK: call @[[F]]\n"
        );
        let mut client = Client::start_server();
        client.open_document(URI, &text);
        let position = find_position(&text, "F:.");
        let parameters =
            json!({"textDocument": {"uri": URI}, "position": position, "newName": "G"});
        let edit = client.request("textDocument/rename", parameters);
        assert_eq!(apply_edits(&text, &edit["changes"][URI]), text.replace("@[[F", "@[[G"));
    }
}

#[test]
fn duplicate_part_is_an_error() {
    let text = "; RUN: split-file %s %t\n; RUN: not llvm-as %t/a.ll\n\
        ;--- a.ll\n;--- b.c\n;--- a.ll\n;--- b.c\n";
    for text in [text.to_owned(), text.replace('\n', "\r\n")] {
        assert_eq!(
            list_messages(&text),
            [
                "5: `split-file` rejects this line: the part `a.ll` is already defined on line 3",
                "6: `split-file` rejects this line: the part `b.c` is already defined on line 4"
            ]
        );
    }
}

#[test]
fn part_without_extension_is_checked_only_as_ir_input() {
    for (command, error_count) in [
        ("llvm-as %t/input", 1),
        ("opt -S < %t/input", 1),
        ("opt -S %t/input -o %t/a.bc", 1),
        ("cat %t/input | llc", 1),
        ("opt -internalize-public-api-file=%t/input %t/a.ll", 0),
        ("opt -internalize-public-api-file %t/input %t/a.ll", 0),
        ("llc %t/a.ll | FileCheck %t/input", 0),
    ] {
        let text =
            format!("; RUN: split-file %s %t\n; RUN: {command}\n;--- input\n@g = global i8 1.5\n");
        assert_eq!(list_messages(&text).len(), error_count, "{command}");
    }
}

#[test]
fn run_line_in_a_string_does_not_make_a_log_a_test() {
    let dump =
        "; *** IR Dump After DCEPass on [module] ***\n@format = constant [7 x i8] c\"RUN: %s\"\n";
    assert_eq!(list_messages(&dump.repeat(2)), Vec::<String>::new());
}
