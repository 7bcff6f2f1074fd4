//! Hovers, semantic tokens, inlay hints and graphs.

use irlens_base::TextSize;
use irlens_db::{Document, DocumentOptions, Language};
use irlens_ide::{FunctionFilter, graphs::GRAPHS};
use irlens_syntax::ll::{AttrKind, Flag, Opcode};
use serde_json::{Value, json};
use support::{command::run_irlens, lsp};

use super::{Editor, as_array, collect_field};

const MODULE: &str = r#"@text = constant [4 x i8] c"hi\0A\00"
@tenth = global float 0x3FB99999A0000000
declare void @_ZN4core3ptr13drop_in_place17h0123456789abcdefE()
declare i32 @llvm.ctpop.i32(i32)
define i32 @_ZN3foo3barEPi(ptr noundef %p, i1) #0 {
  br label %loop
loop:
  %i = phi i32 [ -1, %1 ], [ %next, %body ]
  br i1 %0, label %body, label %done
body:
  %at = getelementptr { i32, i32 }, ptr %p, i32 %i, i32 1
  %v = load i32, ptr %at, !tbaa !0, !dbg !3
  %next = add nsw i32 %i, %v
  call i32 @llvm.ctpop.i32(i32 %i)
  br label %loop
done:
  %safe = load i8, ptr @text
  ret i32 %i
}
attributes #0 = { nounwind }
!0 = !{!1, !1, i64 0}
!1 = !{!"int", !2, i64 0}
!2 = !{!"root"}
!3 = !DILocation(line: 4, column: 7, scope: !4)
!4 = distinct !DISubprogram(file: !5)
!5 = !DIFile(filename: "src/a.c", directory: "/")
"#;

fn request_hover(editor: &mut Editor) -> String {
    editor.request("hover")["contents"]["value"].as_str().unwrap_or_default().to_owned()
}

#[test]
fn hovers_explain_names_literals_and_keywords() {
    let mut editor = Editor::new(MODULE);
    for (cursor, facts) in [
        ("ret i32 ‸%i", &["%i = phi i32", "type `i32`", "block `%loop`", "4 uses"][..]),
        ("ptr ‸%p, i32", &["ptr noundef %p", "parameter 1", "1 use"]),
        (
            "label ‸%body",
            &["Predecessors: `%loop`", "dominator: `%loop`", "In the loop at `%loop`"],
        ),
        ("loop:", &["Predecessors: `%1`, `%body`", "Header of a loop"]),
        ("@_ZN3foo", &["foo::bar(int*)", "attributes #0 = { nounwind }"]),
        ("@_ZN4core", &["\ncore::ptr::drop_in_place\n"]),
        ("call i32 ‸@llvm", &["bits that are set", "T0 @llvm.ctpop(T0)", "accesses no memory"]),
        ("#0 {", &["{ nounwind }"]),
        ("!dbg ‸!3", &["!3 = !DILocation", "!4 = distinct", "a.c:4:7"]),
        ("0x3FB", &["`float` 0.1,"]),
        ("-1", &["4294967295", "0xFFFFFFFF"]),
        ("hi\\0A", &["hi\\n", "4 bytes"]),
        ("nsw", &["signed wrap", "https://llvm.org/docs/LangRef.html#"]),
    ] {
        let hover = request_hover(editor.move_cursor(cursor));
        assert!(facts.iter().all(|fact| hover.contains(fact)), "{cursor}: {hover}");
    }
}

#[test]
fn every_instruction_flag_and_attribute_has_a_reference() {
    let opcodes = Opcode::iter().map(|opcode| format!("‸{opcode} "));
    let flags = Flag::iter().map(|flag| {
        let opcode = Opcode::iter().find(|opcode| opcode.flags().contains(&flag));
        format!("{} ‸{flag} ", opcode.map_or("", Opcode::name))
    });
    let attributes = AttrKind::iter().map(|attribute| format!("call ‸{attribute} "));
    let mut editor = Editor::new("");
    for line in opcodes.chain(flags).chain(attributes) {
        let hover = request_hover(editor.open(&format!("define void @f() {{\n  {line}\n}}\n")));
        assert!(hover.contains("[LangRef]"), "{line}: {hover}");
    }
}

/// `TEXT:TYPE` for each token, with `!` after a definition.
fn decode_tokens(editor: &Editor, tokens: &Value) -> Vec<String> {
    let types = &editor.client.capabilities["semanticTokensProvider"]["legend"]["tokenTypes"];
    let numbers: Vec<u64> = serde_json::from_value(tokens["data"].clone()).unwrap();
    let (mut line, mut column) = (0, 0);
    let decoded = numbers.chunks(5).map(|token| {
        (line, column) = (line + token[0], token[1] + if token[0] == 0 { column } else { 0 });
        let create_position = |character| json!({"line": line, "character": character});
        let text = editor.slice(
            &json!({"start": create_position(column), "end": create_position(column + token[2])}),
        );
        let mark = if token[4] & 1 == 1 { "!" } else { "" };
        format!("{text}:{}{mark}", types[token[3] as usize].as_str().unwrap())
    });
    decoded.collect()
}

#[test]
fn full_and_range_semantic_tokens_classify_names() {
    let text = "define void @\"é😀\"(%T %p) {\r\nb: ; note\r\n  %v = add nuw i8 %p, 1\r\n  br label %b\r\n}\r\n@s = global [3 x i8] c\"a\r\nb\"";
    let mut editor = Editor::new(text);
    let tokens = editor.request("semanticTokens/full");
    assert_eq!(
        decode_tokens(&editor, &tokens).join(" "),
        "define:keyword void:type @\"é😀\":function! %T:struct %p:parameter! b::label! ; note:comment \
         %v:variable! add:keyword nuw:modifier i8:type %p:parameter 1:number br:keyword label:type \
         %b:label @s:variable! global:keyword 3:number x:keyword i8:type c:string \"a:string b\":string"
    );
    let range = lsp::to_lsp_range(text, text.find("br ").unwrap()..text.find('}').unwrap());
    let tokens = editor.request_with("semanticTokens/range", json!({"range": range}));
    assert_eq!(decode_tokens(&editor, &tokens), ["br:keyword", "label:type", "%b:label"]);
}

#[test]
fn each_inlay_hint_kind_can_be_disabled() {
    let kinds = [
        ("hiddenNumbers", &["%0", "1:", "%2 ="][..]),
        ("gepOffsets", &["+ 4 + 8 × %i bytes"]),
        ("tbaaTypes", &["int"]),
        ("sourcePositions", &["a.c:4:7"]),
        ("guardedLoads", &["not speculatable"]),
    ];
    let mut editor = Editor::new(MODULE);
    for disabled_kind in kinds.map(|(name, _)| name).into_iter().chain(["none"]) {
        let settings = json!({"settings": {"irlens": {"inlayHints": {disabled_kind: false}}}});
        editor.client.notify("workspace/didChangeConfiguration", settings);
        let hints = editor.request_with("inlayHint", json!({"range": editor.get_full_range()}));
        let shown =
            kinds.iter().filter(|(name, _)| *name != disabled_kind).flat_map(|(_, labels)| *labels);
        let (mut expected, mut labels) =
            (Vec::from_iter(shown.copied()), collect_field(&hints, "label"));
        expected.sort();
        labels.sort();
        assert_eq!(labels, expected, "without {disabled_kind}");
    }
    let line = MODULE.find("%v = load").unwrap()..MODULE.find("\n  %next =").unwrap();
    let hints = editor.request_with("inlayHint", json!({"range": lsp::to_lsp_range(MODULE, line)}));
    assert_eq!(collect_field(&hints, "label"), ["int", "a.c:4:7", "not speculatable"]);
    assert!(as_array(&hints)[2]["tooltip"]["value"].as_str().unwrap().contains("dereferenceable"));
}

#[test]
fn graphs_show_loops_branches_and_speculation() {
    let cfg = run_irlens(["graph", "cfg", "-"], MODULE).expect_success();
    for expected in [
        "label=<loop at %loop >",
        "n1 -> n2 [label=<true>]",
        "n2 -> n1 [style=dashed]",
        "firebrick\">%v = load i32, ptr %at<",
        "darkgreen\">%safe = load",
    ] {
        assert!(cfg.contains(expected), "{expected}: {cfg}");
    }
    let tree = run_irlens(["graph", "dominators", "-"], MODULE).expect_success();
    let edges: Vec<&str> = tree.lines().filter(|line| line.contains("->")).map(str::trim).collect();
    assert_eq!(edges, ["n0 -> n1;", "n1 -> n2;", "n1 -> n3;"]);
}

#[test]
fn large_graph_is_limited_to_blocks_near_cursor() {
    let blocks: String = (0..500).map(|n| format!("b{n}:\n  br label %b{}\n", n + 1)).collect();
    let text = format!("define void @f() {{\n{blocks}b500:\n  ret void\n}}\n");
    let cursor = FunctionFilter::Cursor(TextSize::new(text.find("b250:").unwrap() as u32));
    let document = Document::new(text, Language::Llvm, DocumentOptions::default());
    for kind in GRAPHS.iter().filter(|kind| kind.language == Language::Llvm && kind.name != "tbaa")
    {
        let graph = (kind.build)(&document, cursor).remove(0);
        let current = graph.nodes.iter().find(|node| node.current).unwrap();
        assert_eq!(
            (graph.nodes.len(), graph.edges.len(), &*current.rows[0].text),
            (60, 59, "%b250")
        );
        assert!(graph.note.unwrap().contains("of 501"));
    }
}
