//! Formatting.

use serde_json::{Value, json};
use support::lsp::{apply_edits, to_lsp_range};

use super::Editor;

const UNFORMATTED: &str = r#"   ; RUN: opt  %s
%T=type{i32 ,[ 4 x i8 ],< 2 x ptr >}
@g=global <{i8}> <{i8 1}>,align 4 @s = constant [1 x i8] c"; " /* stays  */



declare i32 @p ( ptr , ... )#0
define i32 @f(i32 %x)personality ptr @p{
	entry:switch i32 %x,label %a[i32 1,label %b]
; CHECK: two  spaces
   a:  ; preds = %entry
       ; a note
%r=invoke i32(ptr,...)@p(ptr getelementptr(i8,ptr @g,i64 1))
  to label %b unwind label %c;why
b: %v=phi i32[0,%entry],[%r,%a] ret i32 %v
c:
%l=landingpad{ptr,i32}
cleanup
unreachable }
attributes #0={"a" = "b" memory( argmem: read ) allocsize(0, 1)}
!0=! { i32 1,!DIExpression( ) }"#;

const FORMATTED: &str = r#"   ; RUN: opt  %s
%T = type { i32, [4 x i8], <2 x ptr> }
@g = global <{ i8 }> <{ i8 1 }>, align 4
@s = constant [1 x i8] c"; " /* stays  */



declare i32 @p(ptr, ...) #0
define i32 @f(i32 %x) personality ptr @p {
entry:
  switch i32 %x, label %a [
    i32 1, label %b
  ]
; CHECK: two  spaces
a:                                                ; preds = %entry
  ; a note
  %r = invoke i32 (ptr, ...) @p(ptr getelementptr (i8, ptr @g, i64 1))
          to label %b unwind label %c ;why
b:
  %v = phi i32 [ 0, %entry ], [ %r, %a ]
  ret i32 %v
c:
  %l = landingpad { ptr, i32 }
          cleanup
  unreachable
}
attributes #0 = { "a"="b" memory(argmem: read) allocsize(0,1) }
!0 = !{i32 1, !DIExpression()}
"#;

fn request_edits(editor: &mut Editor, method: &str, range: Value) -> Value {
    editor.request_with(
        method,
        json!({"range": range, "options": {"tabSize": 8, "insertSpaces": false}}),
    )
}

#[test]
fn formats_as_llvm_prints_and_keeps_comments_and_line_endings() {
    for newline in ["\n", "\r\n"] {
        let formatted = FORMATTED.replace('\n', newline);
        let mut editor = Editor::new(&UNFORMATTED.replace('\n', newline));
        let first = request_edits(&mut editor, "formatting", Value::Null);
        assert_eq!(apply_edits(&editor.text, &first), formatted);
        assert_eq!(request_edits(editor.open(&formatted), "formatting", Value::Null), json!([]));
    }
}

#[test]
fn consecutive_blank_lines_are_collapsed() {
    let mut editor = Editor::new("@a = global i8 0  \n \n\n\n\n@b = global i8 0 ; end");
    let edits = request_edits(&mut editor, "formatting", Value::Null);
    assert_eq!(apply_edits(&editor.text, &edits), "@a = global i8 0\n\n\n@b = global i8 0 ; end\n");
}

#[test]
fn range_formats_only_its_lines_despite_an_error_elsewhere() {
    let text = "@a = glob\ndefine void @f(){\n%x=add i8 1,1\n%y=add i8 1,1\nret   void\n}\n";
    let mut editor = Editor::new(text);
    let selection = to_lsp_range(text, text.find("add").unwrap()..text.find("%y").unwrap());
    let edits = request_edits(&mut editor, "rangeFormatting", selection);
    assert_eq!(apply_edits(text, &edits), text.replace("%x=add i8 1,1", "  %x = add i8 1, 1"));
}

#[test]
fn text_with_syntax_error_is_unchanged() {
    let mut editor = Editor::new("@a=global i8 0\ndefine void @f(){\n%x=add i8 1,\n}\n");
    assert_eq!(request_edits(&mut editor, "formatting", Value::Null), Value::Null);
}

#[test]
fn llvm_printer_irregularities_are_preserved() {
    let text = "declare cc77 void @g()\ndeclare avr_intrcc  void @h()\n\
                define void @f() {\n  ret void\n1:\n  %p = phi i32 \n  ret void\n}\n";
    assert_eq!(request_edits(&mut Editor::new(text), "formatting", Value::Null), json!([]));
}
