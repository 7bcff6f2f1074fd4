//! Rename.

use serde_json::json;
use support::lsp::apply_edits;

use super::{Editor, URI};

/// The new text, or the reason for refusing.
fn request_rename(fixture: &str, name: &str) -> Result<String, String> {
    let mut editor = Editor::new(fixture);
    let response = editor.get_response("rename", json!({"newName": name}));
    match response["error"]["message"].as_str() {
        Some(reason) => Err(reason.to_owned()),
        None => Ok(apply_edits(&editor.text, &response["result"]["changes"][URI])),
    }
}

#[track_caller]
fn check_rename(fixture: &str, name: &str, expected: &str) {
    for newline in ["\n", "\r\n"] {
        let renamed = request_rename(&fixture.replace('\n', newline), name);
        assert_eq!(renamed, Ok(expected.replace('\n', newline)));
    }
}

#[test]
fn new_name_is_quoted_only_if_required() {
    let fixture = "define i8 @f(i8 ‸%x) {\n  ret i8 %\"x\" ; %x\n}";
    for (typed, spelled) in [
        ("y", "%y"),
        ("%y.1", "%y.1"),
        ("\"y\"", "%y"),
        ("a b", "%\"a b\""),
        ("1st", "%\"1st\""),
        ("\"7\"", "%\"7\""),
        ("a\"é", "%\"a\\22\\C3\\A9\""),
    ] {
        check_rename(
            fixture,
            typed,
            &format!("define i8 @f(i8 {spelled}) {{\n  ret i8 {spelled} ; %x\n}}"),
        );
    }
}

#[test]
fn block_is_renamed_in_addresses_and_predecessor_comments() {
    let text = |name: &str, cursor: &str| {
        format!(
            "@a = constant ptr blockaddress(@f, %{name})\n@b = constant ptr blockaddress(@g, %old)\n\
             define void @f() {{\n  br label %{name}\n{cursor}{name}: ; preds = %0, %{name}\n  br label %{name}\n}}\n\
             define void @g() {{\n  br label %old\nold:\n  ret void\n}}\n"
        )
    };
    check_rename(&text("old", "‸"), "new one", &text("\"new one\"", ""));
}

#[test]
fn renaming_numbered_value_preserves_implicit_numbers() {
    check_rename(
        "define i8 @f(i8 ‸%0) {\n  br label %2\n2:\n  %3 = phi i8 [ %0, %1 ]\n  ret i8 %3\n}\n",
        "x",
        "define i8 @f(i8 %x) {\n1:\n  br label %2\n2:\n  %3 = phi i8 [ %x, %1 ]\n  ret i8 %3\n}\n",
    );
    check_rename(
        "define i8 @f() {\n  ‸%1 = add i8 1, 1\n  add i8 2, 2\n  add i8 %1, 3\n  ret i8 %3\n}\n",
        "x",
        "define i8 @f() {\n  %x = add i8 1, 1\n  add i8 2, 2\n  %3 = add i8 %x, 3\n  ret i8 %3\n}\n",
    );
}

#[test]
fn implicit_number_is_renamed() {
    check_rename(
        "define i8 @f(i8 %\"\") {\n  ret i8 ‸%0\n}",
        "x",
        "define i8 @f(i8 %x) {\n  ret i8 %x\n}",
    );
    check_rename(
        "define i8 @f(i8) {\n  ret i8 ‸%0\n}\n",
        "x",
        "define i8 @f(i8 %x) {\n  ret i8 %x\n}\n",
    );
    check_rename(
        "define i8 @f() {\n  add i8 1, 1\n  br label %b\nb:\n  %p = phi i8 [ %1, ‸%0 ]\n  ret i8 %p\n}\n",
        "entry",
        "define i8 @f() {\nentry:\n  %1 = add i8 1, 1\n  br label %b\nb:\n  %p = phi i8 [ %1, %entry ]\n  ret i8 %p\n}\n",
    );
}

#[test]
fn implicit_comdat_stays_attached_after_rename() {
    let expected = "$g = comdat any\n@h = global i8 0, comdat($g)\n";
    check_rename("$g = comdat any\n‸@g = global i8 0, comdat\n", "h", expected);
    let expected = "$c = comdat any\n@g = global i8 0, comdat($c)\n";
    check_rename("‸$g = comdat any\n@g = global i8 0, comdat\n", "c", expected);
}

#[test]
fn types_metadata_and_attribute_groups_are_renamed() {
    check_rename(
        "‸%0 = type {}\ndeclare void @f(%0 %0)\n",
        "T",
        "%T = type {}\ndeclare void @f(%T %0)\n",
    );
    check_rename("!a = !{‸!1, !01}\n!1 = !{! 1}\n", "!20", "!a = !{!20, !20}\n!20 = !{!20}\n");
    check_rename(
        "declare void @f() ‸#0\nattributes #0 = { cold }",
        "3",
        "declare void @f() #3\nattributes #3 = { cold }",
    );
}

#[test]
fn rename_that_changes_semantics_is_rejected() {
    let function = "define i8 @f(i8 ‸%x) {\nentry:\n  ret i8 %x\n}\n";
    for (fixture, name, reason) in [
        (function, "entry", "`%entry` is already in use on line 2"),
        (function, "5", "numbers follow the order"),
        (function, "", "empty"),
        ("‸@a = global i8 0\n@\"b\" = global i8 0\n", "b", "`@b` is already in use"),
        ("declare void ‸@llvm.trap()\n", "stop", "so it cannot be renamed"),
        ("declare void ‸@stop()\n", "llvm.trap", "are reserved by LLVM"),
        ("‸@0 = global i8 0\n@\"\" = global ptr @1\n", "a", "write that number out"),
        ("‸!0 = !{}\n", "node", "another number"),
        ("‸declare void @f()\n", "g", "no name here"),
    ] {
        let refusal = request_rename(fixture, name).unwrap_err();
        assert!(refusal.contains(reason), "{name}: {refusal}");
    }
}

#[test]
fn prepare_rename_excludes_sigil() {
    let mut editor = Editor::new("@a.‸b = global i8 0\n");
    let range = editor.request("prepareRename");
    assert_eq!(editor.slice(&range), "a.b");
    assert!(editor.move_cursor("global").request("prepareRename").is_null());
}
