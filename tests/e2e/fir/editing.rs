//! Editor features for FIR, through the protocol.

use serde_json::{Value, json};
use support::lsp::{
    Client, apply_edits, find_position, offset_to_position, position_to_offset, to_lsp_range,
};

use super::{build_function, read_example};

const URI: &str = "file:///work.fir";

const TEXT: &str = r#"!cell = !fir.ref<i32>
module {
  func.func private @_QPuse(%what: i32, %where: !cell)
  func.func @_QMgridPstep(%p: !cell, %c: i1) {
    %n:2 = hlfir.declare %p {uniq_name = "_QMgridFstepEn"} : (!cell) -> (!cell, !cell)
    fir.if %c {
      %v = fir.load %n#0 : !cell
      fir.call @_QPuse(%v, %n#1) : (i32, !cell) -> () loc("grid.f90":7:3)
    } else {
      %v = arith.constant 0 : i32
      fir.store %v to %p : !cell
    }
    cf.br ^exit
  ^exit:
    return
  }
}
"#;

fn start_with_document(text: &str) -> Client {
    let mut client = Client::start_server();
    client.open_document(URI, text);
    client
}

fn request_for_document(client: &mut Client, method: &str) -> Value {
    let options = json!({"tabSize": 2, "insertSpaces": true});
    client.request(method, json!({"textDocument": {"uri": URI}, "options": options}))
}

fn request_rename(text: &str, needle: &str, name: &str) -> Result<String, String> {
    let mut client = start_with_document(text);
    let parameters = json!({"textDocument": {"uri": URI}, "position": find_position(text, needle), "newName": name});
    let id = client.send_request("textDocument/rename", parameters);
    let response = client.wait_for_response(id);
    let result = &response["result"];
    match result["changes"].get(URI).or(result["documentChanges"][0].get("edits")) {
        Some(edits) => Ok(apply_edits(text, edits)),
        None => Err(response["error"]["message"].to_string()),
    }
}

fn request_completions(typed: &str) -> Vec<String> {
    let text = TEXT.replace("fir.store %v to %p : !cell", typed);
    let cursor = offset_to_position(&text, TEXT.find("fir.store").unwrap() + typed.len());
    let list = start_with_document(&text).request_at("textDocument/completion", URI, cursor);
    list["items"]
        .as_array()
        .unwrap()
        .iter()
        .map(|item| item["label"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn definitions_and_references_respect_regions() {
    let mut client = start_with_document(TEXT);
    for (used, defined) in [
        ("%v to", "%v = arith"),
        ("%n#1", "%n:2"),
        ("^exit\n", "^exit:"),
        ("@_QPuse(%v", "@_QPuse(%what"),
        ("!cell, %c", "!cell ="),
    ] {
        let definition =
            client.request_at("textDocument/definition", URI, find_position(TEXT, used));
        assert_eq!(
            definition.get(0).unwrap_or(&definition)["range"]["start"],
            find_position(TEXT, defined),
            "{used}"
        );
    }
    let parameters = json!({"textDocument": {"uri": URI}, "position": find_position(TEXT, "%v = fir"), "context": {"includeDeclaration": true}});
    let references = client.request("textDocument/references", parameters);
    let starts: Vec<_> = references
        .as_array()
        .unwrap()
        .iter()
        .map(|reference| position_to_offset(TEXT, &reference["range"]["start"]))
        .collect();
    assert_eq!(starts, ["%v = fir", "%v, %n"].map(|needle| TEXT.find(needle).unwrap()));
}

#[test]
fn rename_changes_one_entity_and_rejects_conflicts() {
    assert_eq!(
        request_rename(TEXT, "%v to", "zero").unwrap(),
        TEXT.replace("%v = arith", "%zero = arith").replace("%v to", "%zero to")
    );
    assert_eq!(request_rename(TEXT, "%n#0", "%count").unwrap(), TEXT.replace("%n", "%count"));
    assert_eq!(request_rename(TEXT, "^exit", "done").unwrap(), TEXT.replace("^exit", "^done"));
    assert_eq!(request_rename(TEXT, "!cell", "slot").unwrap(), TEXT.replace("!cell", "!slot"));
    assert_eq!(
        request_rename(TEXT, "@_QPuse", "a \"b\"").unwrap(),
        TEXT.replace("@_QPuse", r#"@"a \22b\22""#)
    );
    assert!(request_rename(TEXT, "%v to", "p").unwrap_err().contains("already in use"));
    assert!(
        request_rename(TEXT, "@_QPuse", "_QMgridPstep").unwrap_err().contains("already in use")
    );
    assert!(request_rename(TEXT, "%v to", "1st").unwrap_err().contains("digits"));
}

#[test]
fn rename_follows_the_generic_form_and_stays_in_its_module() {
    let generic_global =
        "\"fir.global\"() <{sym_name = \"g\", symref = @g, type = i32}> ({\n}) : () -> ()\n";
    let other = "module {\n  fir.global @g : i32\n}\n";
    let renamed = request_rename(&format!("{generic_global}{other}"), "@g", "h").unwrap();
    assert_eq!(renamed, generic_global.replace("\"g\"", "\"h\"").replace("@g", "@h") + other);
}

#[test]
fn outline_decodes_names_and_lists_variables() {
    let outline =
        request_for_document(&mut start_with_document(TEXT), "textDocument/documentSymbol");
    assert_eq!(
        [&outline[2]["name"], &outline[2]["detail"]],
        ["@_QMgridPstep", "procedure step in module grid"]
    );
    assert_eq!(
        [&outline[2]["children"][0]["name"], &outline[2]["children"][1]["name"]],
        ["n", "^exit"]
    );
}

#[test]
fn completion_lists_names_in_scope() {
    assert_eq!(request_completions("fir.store %"), ["%v", "%n#0", "%n#1", "%c", "%p"]);
    assert_eq!(request_completions("fir.store %n#"), ["%n#0", "%n#1"]);
    assert_eq!(request_completions("fir.call @"), ["@_QPuse", "@_QMgridPstep"]);
    assert!(request_completions("%w = fir.").contains(&"fir.load".to_owned()));
    assert!(request_completions("%w = fir.alloca !").contains(&"!cell".to_owned()));
}

#[test]
fn calls_have_signature_help_and_a_hierarchy() {
    let mut client = start_with_document(TEXT);
    let help = client.request_at("textDocument/signatureHelp", URI, find_position(TEXT, "%n#1"));
    assert_eq!(help["signatures"][0]["label"], "@_QPuse(%what: i32, %where: !cell)");
    assert_eq!(help["activeParameter"], 1);
    let items =
        client.request_at("textDocument/prepareCallHierarchy", URI, find_position(TEXT, "@_QPuse"));
    let callers = client.request("callHierarchy/incomingCalls", json!({"item": items[0]}));
    assert_eq!(callers[0]["from"]["name"], "@_QMgridPstep");
}

#[test]
fn formatting_indents_and_refuses_broken_text() {
    let flat: String =
        TEXT.split_inclusive('\n').map(|line| format!("\t{}", line.trim_start())).collect();
    assert_eq!(
        apply_edits(
            &flat,
            &request_for_document(&mut start_with_document(&flat), "textDocument/formatting")
        ),
        TEXT
    );
    let broken =
        support::command::create_temporary_file("fir", &flat.replace("} else {", "else {"));
    assert!(
        !support::command::run_irlens(["fmt", broken.path().to_str().unwrap()], "").is_success()
    );
}

#[test]
fn tokens_folds_hints_and_links_are_served() {
    let mut client = start_with_document(TEXT);
    assert_eq!(
        request_for_document(&mut client, "textDocument/semanticTokens/full")["data"]
            .as_array()
            .unwrap()[..3],
        [0, 0, 5]
    );
    let folds = request_for_document(&mut client, "textDocument/foldingRange");
    assert!(folds.as_array().unwrap().iter().any(|fold| fold["startLine"] == 3), "{folds}");
    assert_eq!(
        request_for_document(&mut client, "textDocument/documentLink")[0]["range"]["start"],
        find_position(TEXT, "\"grid.f90")
    );
    let text = read_example();
    let parameters =
        json!({"textDocument": {"uri": URI}, "range": to_lsp_range(&text, 0..text.len())});
    let hints = start_with_document(&text).request("textDocument/inlayHint", parameters);
    assert!(hints[0]["label"].to_string().contains("bytes_24_to_27"), "{hints}");
}

#[test]
fn fixes_and_passes_are_code_actions() {
    let valid_text = build_function(&[("a", 4, "f32")], "  %v = fir.load %a : !fir.ref<f32>\n");
    let apply = |text: &str, title: &str| {
        let mut client = start_with_document(text);
        let action = client.find_code_action(URI, find_position(text, "storage"), title);
        client.apply_action(URI, text, &action)
    };
    assert_eq!(apply(&valid_text.replace("%pool[4]", "%pool[0]"), "offset to 4"), valid_text);
    assert_eq!(
        apply(&valid_text.replace("storage(%pool[4])", "(storage %pool+4)"), "export"),
        valid_text
    );
    assert_eq!(apply(&valid_text.replace("(%pool[4])", "(%pol[4])"), "Write `%pool`"), valid_text);
    assert!(apply(&valid_text, "alias-tags").contains("fir.load %a {tbaa = [#tbaa_tag]}"));
}

#[test]
fn visualizations_mark_cursor_and_limit_node_count() {
    let picture = |text: &str, kind: &str, needle: &str| {
        let parameters = json!({"textDocument": {"uri": URI}, "position": find_position(text, needle), "kind": kind});
        start_with_document(text).request("irlens/picture", parameters)
    };
    let text = read_example();
    let member = picture(&text, "storage", "fir.load %19")["maps"][0]["members"][4].take();
    assert_eq!(
        ["name", "offset", "subset", "current"].map(|key| &member[key]),
        [&json!("w"), &json!(24), &json!(1), &json!(true)]
    );
    assert_eq!(picture(&text, "storage", "@pool_(")["maps"].as_array().unwrap().len(), 2);

    let loops = "  fir.do_loop %i = %k to %k step %k {\n  }\n".repeat(100);
    let text = build_function(&[], &format!("{loops}  fir.call @here() : () -> ()\n{loops}"));
    let graph = picture(&text, "cfg", "fir.call")["graphs"][0].take();
    let [nodes, groups] = ["nodes", "groups"].map(|key| graph[key].as_array().unwrap());
    assert!(
        nodes.len() == 60 && groups.len() <= 31 && nodes.iter().any(|node| node["current"] == true),
        "{graph}"
    );
}
