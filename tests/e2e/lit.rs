//! lit tests and pass logs. Which comments are dead checks is in `tests/cases/lit`.

use expect_test::expect;
use serde_json::json;
use support::{
    command::run_irlens,
    lsp::{Client, apply_edits, find_position, position_to_offset},
};

const URI: &str = "file:///test.ll";

fn collect_severities(arguments: &str, text: &str) -> Vec<(u64, String)> {
    let records =
        run_irlens(format!("check --format json {arguments}-").split(' '), text).parse_records();
    records
        .iter()
        .map(|record| {
            (record["line"].as_u64().unwrap(), record["severity"].as_str().unwrap().to_owned())
        })
        .collect()
}

#[test]
fn errors_are_expected_only_in_the_failing_part() {
    let text = "; RUN: split-file %s %t\n; RUN: not llvm-as %t/a.ll\n; RUN: llvm-as %t/data.ll\n\
        ;--- a.ll\n@g = global i8 1.5\n;--- data.ll\n@g = global i8 1.5\n;--- main.c\nint main();\n";
    assert_eq!(collect_severities("", text), [(5, "info".into()), (7, "error".into())]);
    assert!(collect_severities("--plain ", text).iter().all(|(_, severity)| severity == "error"));
}

#[test]
fn not_expects_errors_only_if_its_tool_reads_the_file() {
    let get_severity =
        |run: &str| collect_severities("", &format!("@g = global i8 1.5\n{run}\n")).remove(0).1;
    assert_eq!(get_severity("; RUN: not llvm-as < %s 2>&1 | FileCheck %s"), "info");
    assert_eq!(get_severity("; RUN: not --crash opt \\\n; RUN:   -S %s"), "info");
    assert_eq!(get_severity("; RUN: ! llvm-as %s"), "info");
    assert_eq!(get_severity("; RUN: (not llvm-as %s) |& FileCheck %s"), "info");
    assert_eq!(get_severity("; RUN: %if asserts %{ not llvm-as %s %}"), "info");
    assert_eq!(get_severity("; RUN: mkdir %t; not llvm-as %s"), "info");
    assert_eq!(get_severity("; RUN: not llvm-as %t; llvm-as %s"), "error");
    assert_eq!(get_severity("; RUN: opt -S %s | not grep store"), "error");
    assert_eq!(get_severity("; RUN: llc < %s\n; RUN: not llc -mcpu=none < %s"), "error");
}

#[test]
fn template_errors_are_expected_unless_read_unmodified() {
    let get_severity = |run: &str| {
        collect_severities("", &format!("@g = global iXLen 1\n; RUN: {run}\n")).remove(0).1
    };
    assert_eq!(get_severity("sed 's/iXLen/i32/;s/a/b/' %s | llc | FileCheck %s"), "info");
    assert_eq!(get_severity("cat %s | sed s/iXLen/i32/ | llc"), "info");
    assert_eq!(get_severity("cat %s %t.flags | llc"), "info");
    assert_eq!(get_severity("cat %s | llc"), "error");
    assert_eq!(get_severity("llc < %s | sed s/a/b/"), "error");
    assert_eq!(get_severity("sed s/iXLen/i32/ %s > %t && llvm-link %s %t"), "error");
}

#[test]
fn text_before_the_first_part_is_not_ir() {
    for comment_prefix in ["", "# ", "; "] {
        let text = format!(
            "{comment_prefix}RUN: split-file %s %t\n{comment_prefix}RUN: not llvm-as %t/a.ll | FileCheck %s\nSome prose.\n\
             ;--- a.ll\n@g = global i8 1.5\n"
        );
        assert_eq!(collect_severities("", &text), [(5, "info".into())], "{text}");
    }
    let whole = "; RUN: split-file %s %t && llvm-as %s\nSome prose.\n;--- a.ll\n";
    assert_eq!(collect_severities("", whole), [(2, "error".into())]);
}

#[test]
fn prefixes_follow_shell_tokenization() {
    let check_run_line = |run: &str| {
        collect_severities("", &format!("; CHECK-NEXT: a\n; B-NEXT: b\n; RUN: {run}\n"))
    };
    let first = [(1, "warning".to_owned())];
    assert_eq!(
        check_run_line("FileCheck %s --implicit-check-not='{{a|b}}' --check-prefix=B"),
        first
    );
    assert_eq!(check_run_line("FileCheck %s --check-prefixes=A,\\\n; RUN:B"), first);
    assert_eq!(check_run_line("FileCheck %s --check-prefix=B <%t; FileCheck %s <%t"), []);
}

const VARIABLES: &str = "; RUN: opt -S %s | FileCheck %s --check-prefixes=CHECK,A
; RUN: opt -O1 -S %s | FileCheck %s --check-prefixes=CHECK,B
; A: [[X:%.*]] = add
; B: [[X:%.*]] = sub
; CHECK: ret i32 [[X]]
; CHECK: [[X:%.*]] = mul [[#N:]]
; CHECK: [[[#N+1]] x i8] [[X]]
";

#[test]
fn variable_resolves_to_all_reaching_definitions() {
    let mut client = Client::start_server();
    client.open_document(URI, VARIABLES);
    let mut lines = |needle: &str| {
        let result =
            client.request_at("textDocument/definition", URI, find_position(VARIABLES, needle));
        Vec::from_iter(
            result
                .as_array()
                .unwrap()
                .iter()
                .map(|location| location["range"]["start"]["line"].as_u64().unwrap()),
        )
    };
    assert_eq!(lines("X]]\n; CHECK: [[X:"), [2, 3]);
    assert_eq!(lines("N+1"), [5]);
}

#[test]
fn variable_rename_skips_redefinition_and_rejects_conflicts() {
    let mut client = Client::start_server();
    client.open_document(URI, VARIABLES);
    let rename = |needle: &str, name: &str| json!({"textDocument": {"uri": URI}, "position": find_position(VARIABLES, needle), "newName": name});
    let edit = client.request("textDocument/rename", rename("X:%.*]] = add", "SUM"));
    assert_eq!(
        apply_edits(VARIABLES, &edit["changes"][URI]),
        VARIABLES.replacen("[[X", "[[SUM", 3)
    );
    let conflict_id = client.send_request("textDocument/rename", rename("X:%.*]] = mul", "N"));
    assert_eq!(
        client.wait_for_response(conflict_id)["error"]["message"],
        "the FileCheck variable `N` is already in use here"
    );
}

#[test]
fn variable_rename_preserves_every_run_line() {
    let rename = |text: &str| {
        let mut client = Client::start_server();
        client.open_document(URI, text);
        let position = find_position(text, "N:]]");
        let parameters =
            json!({"textDocument": {"uri": URI}, "position": position, "newName": "M"});
        let id = client.send_request("textDocument/rename", parameters);
        let response = client.wait_for_response(id);
        response["result"]["changes"].get(URI).map(|edits| apply_edits(text, edits))
    };
    let counted = "; RUN: FileCheck %s\n; CHECK: [[#N:]]\n; CHECK: [[#N:N+1]]\n; CHECK: [[#N]]\n";
    assert_eq!(rename(counted), Some(counted.replace("N:]]", "M:]]").replace("N+1", "M+1")));
    let given = "; RUN: FileCheck %s --check-prefixes=CHECK,A\n; RUN: FileCheck %s -D#N=3\n\
        ; A: [[#N:]]\n; CHECK: [[#N]]\n";
    assert_eq!(rename(given), None);
}

#[test]
fn fix_corrects_misspelled_directive() {
    let text = "; RUN: opt -S %s | FileCheck %s\n; CHECK-NXET: ret void\n; CHECK-NEXT : ret void\n";
    let mut client = Client::start_server();
    client.open_document(URI, text);
    for typo in ["CHECK-NXET:", "CHECK-NEXT :"] {
        let fix = client.request_code_actions(URI, find_position(text, typo)).remove(0);
        assert_eq!(client.apply_action(URI, text, &fix), text.replace(typo, "CHECK-NEXT:"));
    }
}

const LOG: &str = "*** IR Dump At Start ***
declare void @sink(i8)
define void @f(i8 %b) {
  %c = add i8 %b, 0
  call void @sink(i8 %c)
  ret void
}
*** IR Dump After SROAPass on f omitted because no change ***
; *** IR Dump After InstCombinePass on f ***
define void @f(i8 %b) #0 {
  call void @sink(i8 %b)
  ret void
}
";

#[test]
fn input_to_instruction_selection_is_a_dump() {
    let dump = "\n\n*** Final LLVM Code input to ISel ***\ndefine void @f() #0 {\n  call void @g()\n  ret void\n}\n";
    let mut client = Client::start_server();
    assert_eq!(client.open_document(URI, &dump.repeat(2)), [] as [serde_json::Value; 0]);
    let outline =
        client.request("textDocument/documentSymbol", json!({"textDocument": {"uri": URI}}));
    assert_eq!(outline[1]["name"], "Final LLVM Code input to ISel");
}

#[test]
fn dumps_that_are_diffs_are_listed_and_not_checked() {
    let diff = "*** IR Dump After DCEPass on f ***\n \n-  %c = add i8 %b, 0\n   ret void\n\n";
    let broken = "*** IR Dump After SROAPass on f ***\n \ndefine void @f() {\n  ret i8 0\n}\n";
    let mut client = Client::start_server();
    let result = client.open_document(URI, &[diff, broken].concat());
    assert_eq!(
        Vec::from_iter(result.iter().map(|diagnostic| &diagnostic["range"]["start"]["line"])),
        [8]
    );
    let outline =
        client.request("textDocument/documentSymbol", json!({"textDocument": {"uri": URI}}));
    assert_eq!(outline[0]["name"], "After DCEPass on f");
}

#[test]
fn code_action_shows_pass_diff() {
    let mut client = Client::start_with(
        json!({"capabilities": {"window": {"showDocument": {"support": true}}}}),
    );
    assert_eq!(client.open_document(URI, LOG), [] as [serde_json::Value; 0]);
    let actions = client.request_code_actions(URI, find_position(LOG, "call void @sink(i8 %b)"));
    let action =
        actions.iter().find(|action| action["title"] == "Show what this pass changed").unwrap();
    let diff = client.request("workspace/executeCommand", action.clone());
    expect![[r#"
        --- before the pass
        +++ after the pass
        @@ -1,5 +1,4 @@
        -define void @f(i8 %b) {
        -  %c = add i8 %b, 0
        -  call void @sink(i8 %c)
        +define void @f(i8 %b) #0 {
        +  call void @sink(i8 %b)
           ret void
         }
    "#]]
    .assert_eq(diff.as_str().unwrap());
    let shown = client.wait_for(|message| message["method"] == "window/showDocument");
    let path = lsp_types::Url::parse(shown["params"]["uri"].as_str().unwrap())
        .unwrap()
        .to_file_path()
        .unwrap();
    assert_eq!(std::fs::read_to_string(&path).unwrap(), diff);
    let hover = client.request_at("textDocument/hover", URI, find_position(LOG, "InstCombinePass"));
    assert!(hover["contents"]["value"].as_str().unwrap().contains("\n-  %c = add i8 %b, 0\n"));
    assert!(
        LOG[position_to_offset(LOG, &hover["range"]["start"])..]
            .starts_with("; *** IR Dump After InstCombine")
    );
    client.request("shutdown", serde_json::Value::Null);
    assert!(!path.exists());
}
