//! Layout specifiers and default layouts that differ between LLVM releases.

use irlens_db::Language;
use irlens_target::{
    Arch, LlvmVersion, Target, VersionSet,
    layout::{DataLayout, find_errors},
};
use serde_json::json;
use support::command::{analyze_llvm, run_irlens};

/// Under `ve` both stores have one address.
const OVERLAPPING_STORES: &str = r#"target datalayout = "e-ve"
define i32 @f(ptr %p) {
  %a = getelementptr <3 x i32>, ptr %p, i64 1
  %b = getelementptr i8, ptr %p, i64 12
  store i32 1, ptr %b
  store i32 2, ptr %a
  %v = load i32, ptr %b
  ret i32 %v
}
"#;

#[test]
fn specifiers_record_accepting_releases() {
    for (text, expected) in [
        ("e-ve", VersionSet::since(23)),
        ("po3:32:32", VersionSet::since(23)),
        ("pz:64:64", VersionSet::since(23)),
        ("pu1(heap):64:64", VersionSet::since(22)),
        ("S0-Fi0-a0:0:0-v0:8-i64:64:64:64-e1", VersionSet::until(19)),
        ("p:32:32:32:64", VersionSet::until(17)),
        ("i8:16", VersionSet::until(15)),
        ("pzz1:32:32", VersionSet::EMPTY),
        ("ve:8", VersionSet::EMPTY),
    ] {
        let errors = find_errors(text);
        let accepted_by = errors.iter().fold(VersionSet::ALL, |set, error| set - error.rejected_by);
        assert_eq!(accepted_by, expected, "{text}");
    }
    let layout = DataLayout::parse("po3:32:32").0;
    assert!(
        layout.get_pointer_layout(3).null_is_all_ones
            && !layout.get_pointer_layout(0).null_is_all_ones
    );
}

#[test]
fn unlisted_vectors_take_their_element_alignment() {
    for (vector, size, align) in
        [("<3 x i32>", 12, 4), ("<2 x i32>", 8, 4), ("<4 x i32>", 32, 32), ("<3 x i1>", 4, 4)]
    {
        let text = format!("target datalayout = \"ve-v128:256-i1:32\"\n%t = type {{ {vector} }}");
        let record = analyze_llvm("layout", &text).pop().unwrap();
        assert_eq!((&record["size"], &record["align"]), (&json!(size), &json!(align)), "{vector}");
    }
}

#[test]
fn load_forwarding_uses_element_aligned_sizes() {
    let output = run_irlens(["transform", "--passes", "forward-loads", "-"], OVERLAPPING_STORES);
    assert!(output.expect_success().contains("ret i32 2"));
}

#[test]
fn every_pass_refuses_an_invalid_layout() {
    let text = OVERLAPPING_STORES.replace("e-ve", "e-q-as:0:1");
    for pass in
        irlens_transform::list_passes().iter().filter(|pass| pass.language == Language::Llvm)
    {
        let output = run_irlens(["transform", "--passes", pass.name, "-"], &text);
        assert!(output.stderr.contains("its data layout has an error"), "{}", pass.name);
        assert_eq!(output.stdout, text, "{}", pass.name);
    }
}

#[test]
fn default_layouts_follow_the_release() {
    for (triple, specifier) in [
        ("dxil-pc-shadermodel6.3", "-ve-"),
        ("spirv-unknown-vulkan", "-ve-"),
        ("s390x--", "E-S64-"),
    ] {
        let has_specifier = |major| {
            Target::from_triple(triple)
                .default_layout(LlvmVersion::from_clamped_major(major))
                .contains(specifier)
        };
        assert_eq!([22, 23].map(has_specifier), [false, true], "{triple}");
    }
    assert_eq!(Target::from_triple("x86_64_lfi-unknown-linux").arch(), Arch::X86);
    assert_eq!(Target::from_triple("tcele64").pointer_bits(), 64);
}
