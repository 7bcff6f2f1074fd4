//! Truncated output reports the number of omitted items.

use irlens_base::TextSize;
use support::{
    command::{run_irlens, run_irlens_on_fir},
    document::open_plain,
};

fn get_hover(text: &str, needle: &str) -> String {
    irlens_ide::compute_hover(&open_plain(text), TextSize::new(text.find(needle).unwrap() as u32))
        .unwrap()
        .markdown
}

#[test]
fn graphs_count_omitted_rows() {
    let stores = "  store i8 0, ptr %p\n".repeat(20);
    let text = format!("define void @f(ptr %p) {{\n{stores}  ret void\n}}\n");
    let graph = run_irlens(["graph", "cfg", "-"], text).expect_success();
    assert!(graph.contains("… 12 more"), "{graph}");

    let stores = "  fir.store %v to %p : !fir.ref<i8>\n".repeat(20);
    let text = format!("func.func @f(%v: i8, %p: !fir.ref<i8>) {{\n{stores}  return\n}}\n");
    let graph = run_irlens_on_fir(&["graph", "cfg"], &text).expect_success();
    assert!(graph.contains("… 9 more"), "{graph}");
}

#[test]
fn hovers_count_omitted_uses_and_bytes() {
    let stores = "  store i8 %v, ptr null\n".repeat(20);
    let hover = get_hover(&format!("define void @f(i8 %v) {{\n{stores}  ret void\n}}\n"), "%v");
    assert!(hover.contains("line 9, … 12 more"), "{hover}");

    let hover = get_hover(&format!("@s = constant [1200 x i8] c\"{}\"", "a".repeat(1200)), "aaa");
    assert!(hover.contains("… (200 more bytes)"), "{hover}");
}
