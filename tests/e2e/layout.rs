//! Data layouts, targets and type sizes: the library, the hovers and `analyze layout`.

use irlens_target::{
    CastKind, Target,
    layout::{DataLayout, add_group, find_errors, remove_groups},
};
use serde_json::{Value, json};
use support::{
    command::analyze_llvm,
    lsp::{Client, find_position},
};

const URI: &str = "file:///layout.ll";

#[test]
fn layout_error_range_covers_invalid_component() {
    for (text, expected) in [
        ("e-i64:48-S128", &["48"][..]),
        ("p1:32:32:32:64-q7", &["64", "q7"]),
        ("pzo1:32:32", &["zo"]),
        ("e--E", &["-"]),
        ("as:1:2-as:3:2", &["2"]),
        ("as:1", &["as:1"]),
        ("as:4:4", &["4"]),
        ("i:8", &["i:8"]),
        ("é-px1:8:8", &["é", "x"]),
    ] {
        let errors = find_errors(text);
        let actual: Vec<_> = errors.iter().map(|error| &text[error.range.clone()]).collect();
        assert_eq!(actual, expected, "{text}");
    }
}

#[test]
fn adding_group_merges_overlapping_groups() {
    assert_eq!(add_group("", 1, 0).text, "as:0:1");
    assert_eq!(add_group("e-as:7:8", 1, 0).text, "e-as:7:8-as:0:1");
    let merged = add_group("as:0:1-e-as:4:5-S128", 4, 0);
    assert_eq!(merged.text, "as:0:1:4:5-e-S128");
    assert_eq!(merged.additional_noop_pairs, [(0, 5), (1, 4), (1, 5)]);
    assert_eq!(remove_groups(&merged.text), "e-S128");

    let layout = DataLayout::parse("as:0:1-as:4:5").0;
    assert!(layout.is_noop_cast(1, 0) && layout.is_noop_cast(9, 9) && !layout.is_noop_cast(1, 4));
}

#[test]
fn casts_are_classified_by_direction() {
    use CastKind::*;
    for (triple, from, to, forward_kind, reverse_kind) in [
        ("amdgcn-amd-amdhsa", 1, 0, NoOp, NoOpInBits),
        ("amdgpu9.42-amd-amdhsa", 3, 0, PreservesObject, Converts),
        ("amdgcn--", 6, 4, PreservesObject, Converts),
        ("amdgcn--", 1, 3, Unsupported, Unsupported),
        ("nvptx64--", 3, 7, PreservesObject, Converts),
        ("spirv64--", 1, 4, PreservesObject, Converts),
        ("x86_64--", 0, 1, NoOp, NoOp),
        ("x86_64--", 0, 256, Converts, Converts),
        ("aarch64--", 271, 0, PreservesObject, Converts),
        ("avr--", 0, 1, NoOpInBits, NoOpInBits),
        ("", 0, 1, Unknown, Unknown),
    ] {
        let target = Target::from_triple(triple);
        let actual = (target.classify_cast(from, to).kind, target.classify_cast(to, from).kind);
        assert_eq!(actual, (forward_kind, reverse_kind), "{triple}: {from} and {to}");
    }
}

#[test]
fn hovers_explain_specifiers_spaces_and_types() {
    let text = "target datalayout = \"e-p3:32:32-i64:64-A5\"\n\
        target triple = \"amdgcn-amd-amdhsa\"\n\
        %record = type { i8, i64, [3 x i16] }\n\
        declare void @f(ptr addrspace(3), i17, target(\"spirv.Image\", float, 1, 0, 0, 0, 2, 3, 1))\n\
        declare void @g(opaque(\"acme.pipe\"), <vscale x 4 x i32>)\n";
    let mut client = Client::start_server();
    client.open_document(URI, text);
    for (needle, expected) in [
        ("3:32:32", "Pointers in address space 3 have 32 bits and are aligned to 4 bytes."),
        ("A5", "The stack is in address space 5."),
        ("amdhsa", "p7:160:256:256:32"),
        ("record", "24 bytes, aligned to 8"),
        ("record", "| 0 | `i8` | 0 | 1 | 7 |"),
        ("addrspace", "On AMDGPU this is the **local** address space."),
        ("addrspace", "A cast to 0 (flat) changes the bits, and keeps the object."),
        ("tr addrspace", "`ptr addrspace(3)`: 4 bytes, aligned to 4"),
        ("i17", "4 bytes, aligned to 4; a store writes 3 of them"),
        ("spirv.Image", "- dimensions: `1` (2D)"),
        ("spirv.Image", "- format: `3` (R32f)"),
        ("spirv.Image", "has no `zeroinitializer`"),
        ("acme.pipe", "as released LLVM requires, it has no size"),
        ("vscale", "vscale × 16 bytes, aligned to 16"),
    ] {
        let hover = client.request_at("textDocument/hover", URI, find_position(text, needle));
        let markdown = hover["contents"]["value"].as_str().expect(needle);
        assert!(markdown.contains(expected), "{needle}: {markdown}");
    }
}

#[test]
fn report_uses_the_triples_default_layout() {
    let records =
        analyze_llvm("layout", "target triple = \"i686-unknown-linux-gnu\"\n%t = type { i8, i64 }");
    assert_eq!(records[0]["source"], "triple");
    let ty = records.last().unwrap();
    assert_eq!((&ty["size"], &ty["fields"][1]["offset"]), (&json!(12), &json!(4)));
}

#[test]
fn exponential_deep_and_recursive_type_sizes_terminate() {
    let mut text = "%d0 = type { i8 }\n%c0 = type { i8 }\n%r = type { %r }\n".to_owned();
    text.extend((1..=80).map(|n| format!("%d{n} = type {{ %d{0}, %d{0} }}\n", n - 1)));
    text.extend((1..=20_000).rev().map(|n| format!("%c{n} = type {{ %c{} }}\n", n - 1)));
    let records = analyze_llvm("layout", &text);
    let size = |name: &str| &records.iter().find(|record| record["name"] == name).unwrap()["size"];
    assert_eq!(size("%d50"), &json!(1u64 << 50));
    assert_eq!(size("%c20000"), &json!(1));
    assert!(size("%d80").is_null() && size("%r").is_null());
}

#[test]
fn missing_call_location_is_added() {
    let text = irlens_base::Code::find_by_name("call-without-location").unwrap().example;
    let mut client = Client::start_server();
    assert_eq!(client.open_document(URI, text).len(), 1);
    let actions = client.request_code_actions(URI, find_position(text, "call void"));
    let fixed = client.apply_action(URI, text, &actions[0]);
    assert!(fixed.contains("call void @f(), !dbg !DILocation(line: 0, scope: !2)\n"));
    assert_eq!(client.open_document("file:///fixed.ll", &fixed), Vec::<Value>::new());
}

#[test]
fn fix_converts_every_opaque_type_to_target_type() {
    let text = "declare void @f(opaque(\"spirv.Pipe\", i32 1))\n@g = external global opaque(\"spirv.Event\")\n";
    let mut client = Client::start_server();
    client.open_document(URI, text);
    let actions = client.request_code_actions(URI, find_position(text, "opaque"));
    assert_eq!(
        client.apply_action(URI, text, &actions[0]),
        "declare void @f(target(\"spirv.Pipe\", 1))\n@g = external global target(\"spirv.Event\")\n"
    );
}
