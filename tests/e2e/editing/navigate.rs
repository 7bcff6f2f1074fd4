//! Definition, references, highlights, outline, folding, selection, calls and links.

use serde_json::{Value, json};

use super::{Editor, as_array, collect_field, get_start_line};

const MODULE: &str = r#"%pair = type { i32, i32 }
$group = comdat any
@"é" = global %pair zeroinitializer, comdat($group)
@table = constant ptr blockaddress(@main, %done)
declare void @log(i32)
define i32 @main(i32 %pair, i1) #0 {
  call void @log(i32 %pair)
  br i1 %0, label %done, label %"the end", !prof !0
done:                                             ; preds = %1
  %v = load %pair, ptr @"\C3\A9"
  call void @log(i32 1)
  ret i32 %"pair"
  "the end":
  ret i32 %pair
}
define void @other(i32 %pair) {
  %r = call i32 @main(i32 %pair, i1 true)
  ret void
}
attributes #0 = { nounwind }
!list = !{!0}
!0 = !{!"branch_weights", i32 1, i32 2}
"#;

#[test]
fn definition_resolves_every_name_kind() {
    for newline in ["\n", "\r\n"] {
        let mut editor = Editor::new(&MODULE.replace('\n', newline));
        for (cursor, expected) in [
            ("load ‸%pair", "1:%pair"),
            ("@log(i32 %pair‸)", "6:%pair"),
            ("ret i32 %\"p‸air\"", "6:%pair"),
            ("@main(i32 ‸%pair, i1 true", "16:%pair"),
            ("comdat(‸$group", "2:$group"),
            ("ptr ‸@\"\\C3", "3:@\"é\""),
            ("label ‸%done", "9:done"),
            ("@main, ‸%done", "9:done"),
            ("label ‸%\"the end", "13:\"the end\""),
            ("i1 ‸%0", "6:"),
            ("preds = ‸%1", "7:"),
            ("call void ‸@log", "5:@log"),
            ("#0 {", "20:#0"),
            ("!prof ‸!0", "22:!0"),
        ] {
            let result = editor.move_cursor(cursor).request("definition");
            assert_eq!(editor.format_ranges(&result), [expected], "{cursor}");
        }
        assert_eq!(editor.move_cursor("zeroinit").request("definition"), Value::Null);
    }
}

#[test]
fn references_distinguish_values_from_types_and_match_escaped_names() {
    let mut editor = Editor::new(MODULE);
    let mut references = |cursor, declaration: bool| {
        let context = json!({"context": {"includeDeclaration": declaration}});
        let result = editor.move_cursor(cursor).request_with("references", context);
        editor.format_ranges(&result)
    };
    assert_eq!(references("%pair = type", true), ["1:%pair", "3:%pair", "10:%pair"]);
    assert_eq!(references("%pair, i1)", false), ["7:%pair", "12:%\"pair\"", "14:%pair"]);
    assert_eq!(references("@\"é\"", true), ["3:@\"é\"", "10:@\"\\C3\\A9\""]);
    assert_eq!(references("done:", true), ["4:%done", "8:%done", "9:done"]);
    assert_eq!(references("!0 = ", false), ["8:!0", "21:!0"]);
}

#[test]
fn references_span_a_large_file() {
    let function = |n| format!("define void @f{n}() {{\n  call void @f7()\n  ret void\n}}\n");
    let mut editor = Editor::new(&(0..3_000).map(function).collect::<String>());
    let context = json!({"context": {"includeDeclaration": false}});
    assert_eq!(
        as_array(&editor.move_cursor("@f7").request_with("references", context)).len(),
        3_000
    );
}

#[test]
fn highlights_mark_definition_as_write_despite_syntax_errors() {
    let mut editor = Editor::new("define void @f() {\n  %x = add i32 1,\n  frob i32 ‸%x\n");
    let result = editor.request("documentHighlight");
    assert_eq!(editor.format_ranges(&result), ["2:%x", "3:%x"]);
    assert_eq!([&result[0]["kind"], &result[1]["kind"]], [3, 2]);
}

#[test]
fn outline_nests_blocks_in_functions() {
    let outline = Editor::new(MODULE).request("documentSymbol");
    let names = ["%pair", "$group", "@\"é\"", "@table", "@log", "@main", "@other", "#0", "!list"];
    assert_eq!(collect_field(&outline, "name"), names);
    assert_eq!(outline[5]["detail"], "i32 (i32, i1)");
    assert_eq!(collect_field(&outline[5]["children"], "name"), ["done", "\"the end\""]);
}

#[test]
fn pass_dumps_nest_in_outline_and_resolve_earlier_definitions() {
    let mut editor = Editor::new(
        "; *** IR Dump After VerifierPass on [module] ***\ndeclare void @sink()\n\
         ; *** IR Dump After SROAPass on f ***\ndefine void @f() {\n  call void ‸@sink()\n  ret void\n}\n",
    );
    let outline = editor.request("documentSymbol");
    assert_eq!(
        collect_field(&outline, "name"),
        ["After VerifierPass on [module]", "After SROAPass on f"]
    );
    assert_eq!(collect_field(&outline[1]["children"], "name"), ["@f"]);
    let result = editor.request("definition");
    assert_eq!(editor.format_ranges(&result), ["2:@sink"]);
}

#[test]
fn folds_functions_blocks_comments_and_runs_of_metadata() {
    let text = "; one\n; two\ndefine void @f() {\na:\n  br label %b\nb:\n  ret void\n}\n!0 = !{}\n!1 = !{}\n";
    let folds = Editor::new(text).request("foldingRange");
    let lines = |fold: &Value| format!("{}-{}", fold["startLine"], fold["endLine"]);
    assert_eq!(
        Vec::from_iter(as_array(&folds).iter().map(lines)),
        ["0-1", "2-7", "3-4", "5-6", "8-9"]
    );
    assert_eq!(folds[0]["kind"], "comment");
}

#[test]
fn selection_range_expands_from_token_to_instruction() {
    let mut editor = Editor::new("define i8 @f(i8 %x) {\n  %y = add i8 %‸x, 1\n  ret i8 %y\n}\n");
    let result = editor.request_with("selectionRange", json!({"positions": [editor.cursor]}));
    let ancestors = std::iter::successors(Some(&result[0]), |range| range.get("parent"));
    let texts: Vec<&str> = ancestors.map(|range| editor.slice(&range["range"])).collect();
    assert_eq!(texts[..3], ["%x", "i8 %x", "%y = add i8 %x, 1"]);
    assert_eq!(texts.last(), Some(&&*editor.text));
}

#[test]
fn call_hierarchy_lists_callers_and_callees() {
    let mut editor = Editor::new(MODULE);
    let item = json!({"item": editor.move_cursor("@main(i32 %pair, i1 true").request("prepareCallHierarchy")[0]});
    let callers = editor.client.request("callHierarchy/incomingCalls", item.clone());
    assert_eq!((as_array(&callers).len(), &callers[0]["from"]["name"]), (1, &json!("@other")));
    let callees = editor.client.request("callHierarchy/outgoingCalls", item);
    assert_eq!(callees[0]["to"]["name"], "@log");
    assert_eq!(
        Vec::from_iter(as_array(&callees[0]["fromRanges"]).iter().map(get_start_line)),
        [7, 11]
    );
    assert_eq!(editor.move_cursor("@table").request("prepareCallHierarchy"), Value::Null);
}

#[test]
fn debug_information_links_to_the_source() {
    let mut editor = Editor::new(
        r#"define void @f() !dbg !1 {
  ret void, !dbg !2
}
!0 = !DIFile(filename: "my file.c", directory: "/src")
!1 = distinct !DISubprogram(name: "f", file: !0, line: 3)
!2 = !DILocation(line: 4, column: 7, scope: !1)
!3 = !DIFile(filename: "near.c", directory: "")
"#,
    );
    let links = editor.request("documentLink");
    assert_eq!(
        editor.format_ranges(&links),
        ["1:!dbg", "2:!dbg", "4:\"my file.c\"", "7:\"near.c\""]
    );
    let source = "file:///src/my%20file.c";
    let targets =
        [&format!("{source}#L3"), &format!("{source}#L4,7"), source, "file:///project/near.c"];
    assert_eq!(collect_field(&links, "target"), targets);
}
