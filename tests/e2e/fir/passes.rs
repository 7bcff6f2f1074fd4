//! `alias-tags`, `infer-storage` and `export`.

use super::{build_function, explain_at, read_example, run_passes};

const PAIR: [(&str, u64, &str); 2] = [("a", 0, "f32"), ("b", 4, "f32")];
const COPY: &str = "  %v = fir.load %a : !fir.ref<f32>\n  fir.store %v to %b : !fir.ref<f32>\n";

/// The id of the tag on each load and store, or `-`.
fn collect_tag_ids(text: &str) -> Vec<&str> {
    let definition =
        |alias: &str| text.lines().find(|line| line.starts_with(&format!("{alias} = "))).unwrap();
    let accesses =
        text.lines().filter(|line| line.contains(" fir.load ") || line.contains(" fir.store "));
    let tags = accesses.map(|line| {
        let Some((_, rest)) = line.split_once("tbaa = [") else { return "-" };
        let node = definition(rest.split(']').next().unwrap()).split(['=', ',']).nth(2).unwrap();
        definition(node.trim()).split('"').nth(1).unwrap()
    });
    tags.collect()
}

#[test]
fn members_get_subset_tags_and_other_text_is_unchanged() {
    let text = read_example().replace('\n', "\r\n");
    let tagged = run_passes("alias-tags", &text).expect_success();
    let (wide, last, whole) = (
        "global data/pool_/bytes_0_to_23",
        "global data/pool_/bytes_24_to_27",
        "global data/pool_/bytes_0_to_27",
    );
    assert_eq!(collect_tag_ids(&tagged), [last, "-", wide, last, wide, "-", whole]);
    let untag = |line: &str| match line.split_once(" {tbaa = [") {
        Some((head, rest)) => format!("{head}{}", rest.split_once("]}").unwrap().1),
        None => line.to_owned(),
    };
    let kept: String = tagged
        .split_inclusive("\r\n")
        .filter(|line| !line.starts_with("#tbaa"))
        .map(untag)
        .collect();
    assert_eq!(kept, text);
    assert_eq!(run_passes("alias-tags", &tagged).expect_success(), tagged);
    assert!(explain_at(&tagged, "#tbaa_tag]").contains("bytes 24 to 27 of COMMON `/pool/`"));
}

#[test]
fn target_attribute_applies_to_whole_subset() {
    let members = [("a", 0, "f32"), ("t", 0, "target f32"), ("b", 4, "f32")];
    let tagged = run_passes("alias-tags", &build_function(&members, COPY)).expect_success();
    assert_eq!(
        collect_tag_ids(&tagged),
        ["target data/pool_/bytes_0_to_3", "global data/pool_/bytes_4_to_7"]
    );
}

#[test]
fn descriptor_volatile_and_out_of_bounds_accesses_are_untagged() {
    let members = [("p", 8, "!fir.box<!fir.ptr<f32>>"), ("a", 0, "f32"), ("v", 4, "f32, volatile")];
    let code = "  %box = fir.load %p : !fir.ref<!fir.box<!fir.ptr<f32>>>
  %wide = fir.convert %a : (!fir.ref<f32>) -> !fir.ref<f64>
  %both = fir.load %wide : !fir.ref<f64>
  %now = fir.load %v : !fir.ref<f32, volatile>
  fir.store %now to %a {nontemporal} : !fir.ref<f32>\n";
    let tagged = run_passes("alias-tags", &build_function(&members, code)).expect_success();
    assert_eq!(collect_tag_ids(&tagged), ["-", "-", "-", "global data/pool_/bytes_0_to_3"]);
    assert!(tagged.contains("{nontemporal, tbaa = [#tbaa_tag]}"));
}

/// `a` and `b` under the one tag that Flang gives them when another routine sees them as one.
fn build_coarsely_tagged_function() -> String {
    let joined = build_function(&[PAIR[0], PAIR[1], ("whole", 0, "f64")], COPY);
    let tagged = run_passes("alias-tags", &joined).expect_success();
    tagged.split_inclusive('\n').filter(|line| !line.contains("%whole")).collect()
}

#[test]
fn old_tags_are_replaced_and_their_aliases_removed() {
    let tagged = run_passes("alias-tags", &build_coarsely_tagged_function()).expect_success();
    assert_eq!(
        collect_tag_ids(&tagged),
        ["global data/pool_/bytes_0_to_3", "global data/pool_/bytes_4_to_7"]
    );
    assert!(!tagged.contains("bytes_0_to_7"));
    assert_eq!(tagged.matches("#llvm.tbaa_root<").count(), 1);
}

#[test]
fn storage_is_skipped_if_an_old_tag_must_remain() {
    let untraced = "  %p = some.address : !fir.ref<f32>\n  %w = fir.load %p {tbaa = [#tbaa_tag]} : !fir.ref<f32>\n  return\n}\n";
    let in_place = build_coarsely_tagged_function().replace("  return\n}\n", untraced);
    let inlined = build_coarsely_tagged_function() + "func.func @caller() {\n" + untraced;
    for text in [in_place, inlined] {
        let output = run_passes("alias-tags", &text);
        assert!(
            output.stderr.contains("keeps the tag `global data/pool_/bytes_0_to_7`"),
            "{}",
            output.stderr
        );
        assert_eq!(output.stdout, text);
    }
}

#[test]
fn wrong_offsets_and_errors_stop_the_pass() {
    let misplaced = build_function(&PAIR, COPY).replace("%pool[4]", "%pool[8]");
    for (text, note) in [
        (misplaced, "is not where its storage operand says"),
        (build_function(&PAIR, "  fir.load\n"), "refused `@_QPf`"),
    ] {
        let output = run_passes("alias-tags", &text);
        assert!(output.stderr.contains(note), "{}", output.stderr);
        assert_eq!(output.stdout, text);
    }
}

fn replace_storage_clauses(text: &str, clause: impl Fn(u64) -> String) -> String {
    let text = text.replace(", !fir.ref<!fir.array<64xi8>>) ->", ") ->");
    [0, 4].iter().fold(text, |text, &offset| {
        text.replace(&format!(" storage(%pool[{offset}])"), &clause(offset))
    })
}

#[test]
fn export_and_infer_storage_produce_flang_syntax() {
    let upstream_form = build_function(&[("a", 0, "f32"), ("b", 4, "!fir.char<1,3>")], "");
    assert_eq!(
        run_passes(
            "export",
            &replace_storage_clauses(&upstream_form, |offset| format!(" (storage %pool+{offset})"))
        )
        .expect_success(),
        upstream_form
    );
    assert_eq!(
        run_passes("infer-storage", &replace_storage_clauses(&upstream_form, |_| String::new()))
            .expect_success(),
        upstream_form
    );
    assert_eq!(run_passes("export,infer-storage", &upstream_form).expect_success(), upstream_form);
}

#[test]
fn non_byte_storage_is_converted_and_other_variables_are_unchanged() {
    let text = r#"fir.global @set_ : tuple<i32, f64>
func.func @f() {
  %c8 = arith.constant 8 : index
  %set = fir.address_of(@set_) : !fir.ref<tuple<i32, f64>>
  %bytes = fir.convert %set : (!fir.ref<tuple<i32, f64>>) -> !fir.ref<!fir.array<?xi8>>
  %byte = fir.coordinate_of %bytes, %c8 : (!fir.ref<!fir.array<?xi8>>, index) -> !fir.ref<i8>
  %x = fir.declare %byte {uniq_name = "x"} : (!fir.ref<i8>) -> !fir.ref<i8>
  %own = fir.alloca i8
  %y = fir.declare %own {uniq_name = "y"} : (!fir.ref<i8>) -> !fir.ref<i8>
  return
}
"#;
    let expected = text.replace(
        "%x = fir.declare %byte {uniq_name = \"x\"} : (!fir.ref<i8>)",
        "%storage = fir.convert %set : (!fir.ref<tuple<i32, f64>>) -> !fir.ref<!fir.array<16xi8>>\n  \
         %x = fir.declare %byte storage(%storage[8]) {uniq_name = \"x\"} : (!fir.ref<i8>, !fir.ref<!fir.array<16xi8>>)",
    );
    assert_eq!(run_passes("infer-storage", text).expect_success(), expected);
    assert_eq!(
        run_passes("export", &text.replace("declare %byte", "declare %byte (storage %set+8)"))
            .expect_success(),
        expected
    );
}
