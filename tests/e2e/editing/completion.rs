//! Completion and signature help.

use serde_json::{Value, json};
use support::lsp::apply_edits;

use super::{Editor, URI, as_array, collect_field};

/// A module with `line` in the block `%join`, and `item` at its end.
fn build_module(line: &str, item: &str) -> String {
    format!(
        "%T = type {{ i32 }}
$group = comdat any
@g = global i32 0
declare i32 @ext(ptr %q, i64, ...)
define i32 @f(i32 %a, ptr %p, i1 %c) {{
entry:
  %early = add i32 %a, 1
  br i1 %c, label %left, label %join
left:
  %aside = add i32 %a, 2
  br label %join
join:
  {line}
  %later = add i32 %a, 3
  ret i32 0
}}
attributes #0 = {{ nounwind }}
!0 = !{{}}
{item}"
    )
}

fn request_labels(editor: &mut Editor, text: &str) -> Vec<String> {
    let items = editor.open(text).request("completion")["items"].take();
    assert!(collect_field(&items, "sortText").is_sorted());
    collect_field(&items, "label").into_iter().map(str::to_owned).collect()
}

fn find_completion(editor: &mut Editor, label: &str) -> Value {
    let items = editor.request("completion")["items"].take();
    as_array(&items).iter().find(|item| item["label"] == label).expect(label).clone()
}

#[test]
fn valid_names_are_completed_in_rank_order() {
    let mut editor = Editor::new("");
    for (line, expected) in [
        ("%x = add i32 %‸", &["%early", "%a", "%p", "%c"][..]),
        ("%x = add i32 1, %e‸", &["%early", "%a", "%p", "%c"]),
        ("store i32 0, ptr %‸, align 4", &["%p", "%early", "%a", "%c"]),
        ("%x = call i32 @ext(ptr noundef %‸", &["%p", "%early", "%a", "%c"]),
        ("br label %‸", &["%left", "%join"]),
        ("br label ‸", &["%left", "%join"]),
        ("switch i32 %a, label %left [\n    i32 1, label %‸\n  ]", &["%left", "%join"]),
        ("%x = phi i32 [ 1, %‸ ]", &["%entry", "%left", "%join"]),
        ("%x = alloca %‸", &["%T"]),
        ("%x = call i32 @‸", &["@ext", "@f", "@g"]),
        ("call void @f() #‸", &["#0"]),
        ("%x = zext i32 %a ‸", &["to"]),
        ("; a comment on %‸", &[]),
    ] {
        assert_eq!(request_labels(&mut editor, &build_module(line, "")), expected, "{line}");
    }
}

#[test]
fn keyword_completions_depend_on_context() {
    let mut editor = Editor::new("");
    let body_cases = [
        ("‸", "store", "define"),
        ("%x = lo‸", "load", "store"),
        ("%x = add ‸", "nsw", "exact"),
        ("%x = icmp ‸", "slt", "oeq"),
        ("%x = load ‸", "i64", "add"),
        ("%x = select i1 ‸", "true", "null"),
        ("%x = load atomic i8, ptr %p ‸", "acquire", "align"),
        ("%x = load i8, ptr %p, !‸", "!tbaa", "!0"),
        ("%x = load i8, ptr %p, !tbaa !‸", "!0", "!tbaa"),
        ("%x = phi i32 [ %‸", "%aside", "%left"),
        ("%x = call i32 @ext(ptr no‸ %p)", "nonnull", "nounwind"),
        ("%x = misspelt i32 %‸", "%early", "%aside"),
    ];
    let top_level_cases = [
        ("de‸", "define", "add"),
        ("@h = ‸", "internal", "fastcc"),
        ("declare ‸", "noalias", "byval"),
        ("declare void @h() ‸", "nounwind", "nonnull"),
        ("attributes #1 = { memory(argmem: ‸", "readwrite", "nounwind"),
        ("@h = global i8 0, comdat($‸", "$group", "@g"),
        ("!1 = !DI‸", "!DILocation", "!tbaa"),
        ("!1 = !DILocation(line: 1,\n    ‸)", "scope:", "line:"),
        ("!1 = !DIBasicType(encoding: DW‸", "DW_ATE_signed", "DW_TAG_member"),
        ("target datalayout = \"e-‸\"", "as:0:1", "define"),
        ("define void @h(i8 %z) {\n  ret i8 %‸", "%z", "%a"),
    ];
    let body_cases =
        body_cases.map(|(line, included, excluded)| (build_module(line, ""), included, excluded));
    let top_level_cases = top_level_cases
        .map(|(item, included, excluded)| (build_module("", item), included, excluded));
    for (text, included, excluded) in body_cases.into_iter().chain(top_level_cases) {
        let labels = request_labels(&mut editor, &text);
        let has_label = |label| labels.iter().any(|candidate| candidate == label);
        assert!(
            has_label(included) && !has_label(excluded),
            "{included}, not {excluded}: {labels:?}"
        );
    }
}

#[test]
fn opcode_is_a_snippet_that_replaces_the_typed_word() {
    let mut editor = Editor::new(&build_module("%x = sel‸", ""));
    let select = find_completion(&mut editor, "select");
    assert_eq!(editor.slice(&select["textEdit"]["range"]), "sel");
    let snippet = "select i1 ${1:condition}, ${2:type} ${3:then}, ${2:type} ${4:else}";
    assert_eq!(
        (&select["textEdit"]["newText"], &select["insertTextFormat"]),
        (&json!(snippet), &json!(2))
    );
}

#[test]
fn quoted_name_replaces_auto_closed_quote() {
    let mut editor = Editor::new("");
    for typed in ["%\"‸\"", "%\"std::‸\"", "%\"std::‸"] {
        editor.open(
            &build_module(&format!("%x = alloca {typed}"), "").replace("%T", "%\"std::pair\""),
        );
        let completion = find_completion(&mut editor, "%\"std::pair\"");
        assert_eq!(editor.slice(&completion["textEdit"]["range"]), typed.replace('‸', ""));
    }
}

#[test]
fn intrinsic_is_mangled_for_the_call_and_declared() {
    let mut editor = Editor::new("");
    for (line, label, declaration) in [
        ("%x = call i64 @llvm.ctp‸(i64 1)", "@llvm.ctpop.i64", "i64 @llvm.ctpop.i64(i64)"),
        (
            "%x = call { i8, i1 } @llvm.sadd.‸(i8 1, i8 2)",
            "@llvm.sadd.with.overflow.i8",
            "{ i8, i1 } @llvm.sadd.with.overflow.i8(i8, i8)",
        ),
        (
            "call void @llvm.memcp‸(ptr addrspace(3) null, ptr %p, i32 4, i1 false)",
            "@llvm.memcpy.p3.p0.i32",
            "void @llvm.memcpy.p3.p0.i32(ptr addrspace(3), ptr, i32, i1 immarg)",
        ),
        (
            "%x = call i1 @llvm.is.fp‸(double 1.0, i32 3)",
            "@llvm.is.fpclass.f64",
            "i1 @llvm.is.fpclass.f64(double, i32 immarg)",
        ),
        (
            "call void @llvm.mems‸(ptr %p, i8 0, i64 4, i1 false)",
            "@llvm.memset.p0.i64",
            "void @llvm.memset.p0.i64(ptr, i8, i64, i1 immarg)",
        ),
    ] {
        let completion = find_completion(editor.open(&build_module(line, "")), label);
        let text = apply_edits(
            &editor.text,
            &json!([completion["textEdit"], completion["additionalTextEdits"][0]]),
        );
        assert!(text.contains(&format!("}}\n\ndeclare {declaration}\n")), "{text}");
        assert_eq!(editor.client.open_document(URI, &text), Vec::<Value>::new());
    }
}

#[test]
fn long_completion_list_is_truncated_and_filtered() {
    let globals: String = (0..5_000).map(|n| format!("@g{n} = global i8 0\n")).collect();
    let mut editor = Editor::new(&format!("{globals}@p = global ptr @g499‸"));
    let response = editor.request("completion");
    assert_eq!((&response["isIncomplete"], as_array(&response["items"]).len()), (&json!(true), 11));
}

#[test]
fn signature_help_tracks_active_parameter() {
    let mut editor = Editor::new("");
    for (line, item, active) in [
        ("%x = call i32 @ext(‸", "", "ptr %q"),
        ("%x = call i32 @ext(ptr getelementptr (i8, ptr @g, i64 1), ‸)", "", "i64"),
        ("%x = call i32 (ptr, i64, ...) @ext(ptr %p, i64 1, i8 2, ‸", "", "..."),
        ("%x = call i8 @llvm.abs.i8(i8 1, ‸", "", "i1 immarg"),
        ("store i32 1, ‸", "", "ptr <address>"),
        ("", "!1 = !DILocation(line: 1, scope: ‸", "scope:"),
    ] {
        let help = editor.open(&build_module(line, item)).request("signatureHelp");
        let index = help["activeParameter"].as_u64().expect(line) as usize;
        assert_eq!(help["signatures"][0]["parameters"][index]["label"], active);
    }
}
