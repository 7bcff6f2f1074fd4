//! The speculation hover and each of its fixes, as an editor sees them. The verdicts themselves are in
//! `tests/cases/speculation` and `tests/cases/casts`.

use expect_test::{Expect, expect};
use support::{
    command::{analyze_llvm, run_irlens},
    get_repository_path,
    lsp::{Client, find_position},
};

const URI: &str = "file:///speculation.ll";

/// A function whose block `then` runs `body` if `%c` is true. The body starts on line 5 after
/// `prelude`.
fn build_guarded_function(prelude: &str, parameters: &str, body: &str) -> String {
    format!(
        "{prelude}define void @f({parameters}, i1 %c) {{\nentry:\n  br i1 %c, label %then, label %end\nthen:\n  \
         {}\n  br label %end\nend:\n  ret void\n}}\n",
        body.replace('\n', "\n  ")
    )
}

/// A guarded load of `%p` through a cast, with every other fact in place.
fn build_cast_load(prelude: &str, from: u32, to: u32) -> String {
    let (from, to) = (format!("ptr addrspace({from})"), format!("ptr addrspace({to})"));
    let body = format!("%q = addrspacecast {from} %p to {to}\n%v = load i8, {to} %q");
    build_guarded_function(prelude, &format!("{from} dereferenceable(1) %p"), &body)
}

/// The hover's first section, for the instruction named `%v`.
#[track_caller]
fn check_hover(text: &str, expected: Expect) {
    let line = find_position(text, "%v =")["line"].as_u64().unwrap() + 1;
    let hover = run_irlens(["explain", "--", &format!("-:{line}")], text).expect_success();
    expected.assert_eq(&format!("{}\n", hover.split("\n---\n").next().unwrap().trim_end()));
}

fn is_speculatable(text: &str) -> bool {
    let records = analyze_llvm("speculation", text);
    records.last().unwrap()["speculatable"] == true
}

fn collect_fix_titles(text: &str) -> Vec<String> {
    let mut client = Client::start_server();
    client.open_document(URI, text);
    let actions = client.request_code_actions(URI, find_position(text, "%v ="));
    let fixes = actions.iter().filter(|action| action["kind"] == "quickfix");
    let get_preferred_marker =
        |action: &serde_json::Value| if action["isPreferred"] == true { "* " } else { "" };
    fixes
        .map(|action| {
            format!("{}{}", get_preferred_marker(action), action["title"].as_str().unwrap())
        })
        .collect()
}

/// The text after the first action at `needle` whose title holds `title`. It must raise no warning.
#[track_caller]
fn apply_fix_at(text: &str, needle: &str, title: &str) -> String {
    let mut client = Client::start_server();
    client.open_document(URI, text);
    let action = client.find_code_action(URI, find_position(text, needle), title);
    let fixed = client.apply_action(URI, text, &action);
    run_irlens(["check", "--deny-warnings", "-"], &fixed).expect_success();
    fixed
}

#[track_caller]
fn apply_fix(text: &str, title: &str) -> String {
    apply_fix_at(text, "%v =", title)
}

#[test]
fn readme_example_lacks_a_group_and_an_alignment() {
    let text = std::fs::read_to_string(get_repository_path("examples/guarded-load.ll")).unwrap();
    check_hover(
        &text.replace("%second", "%v"),
        expect![[r#"
            **This load is not speculatable.** It is not known to be safe to move to the end of `%entry`, before the branch on line 8.

            It reads 4 bytes with `align 4`, through this pointer:

            1. `%table` (line 6): a parameter with `dereferenceable(8)`
            2. `%device` (line 10): `%table` cast from address space 0 to 1
            3. `%slot` (line 11): `%device` + 4 bytes

            **What is missing**

            - Cast: No `as:` group declares the cast from address space 0 to 1 a no-op. Adding `as:0:1` to the data layout asserts that it keeps both the bits and the memory.
            - Alignment: `%table` has no known alignment; this load needs `align 4`. Put `align 4` on the parameter, or use `align 1` for the load.

            LLVM 23 would agree, but not because of the cast: it looks through every cast, and would consider this load safe given the other facts.
        "#]],
    );
}

#[test]
fn proof_lists_poison_fixes_and_upstream_limit() {
    let body = "%m = and i64 %i, 3\n%far = getelementptr inbounds i32, ptr %p, i64 100\n\
                %q = getelementptr [4 x i32], ptr %far, i64 -25, i64 %m\n%v = load i32, ptr %q";
    check_hover(
        &build_guarded_function("", "ptr align 4 dereferenceable(16) %p, i64 %i", body),
        expect![[r#"
            **This load is speculatable.** It can safely move to the end of `%entry`, before the branch on line 3.

            It reads 4 bytes with `align 4`, through this pointer:

            1. `%p` (line 1): a parameter with `align 4 dereferenceable(16)`
            2. `%far` (line 6): `%p` + 400 bytes
            3. `%q` (line 7): `%far` - 400 + 4 × `%m` bytes, where `%m` is 0 to 3

            **Proof**

            - `%p` is dereferenceable for 16 bytes; this load may read anywhere from byte 0 to 15.
            - `%p` is aligned to 4 bytes, and the offset is a multiple of 4.

            `%m`, `%far` and `%q` would be hoisted with it. A transform must `freeze` `%i` and drop `inbounds` from `%far`, since poison there would be undefined behavior.

            **LLVM 23 would differ.** It would not prove this: it does not analyze the variable offset of `%q`.
        "#]],
    );
}

#[test]
fn hover_quantifies_every_unproved_condition() {
    let body = "%q = getelementptr i8, ptr %p, i64 6\n%v = load volatile i32, ptr %q";
    check_hover(
        &build_guarded_function("", "ptr align 2 dereferenceable_or_null(8) %p", body),
        expect![[r#"
            **This load is not speculatable.** It is not known to be safe to move to the end of `%entry`, before the branch on line 3.

            It reads 4 bytes with `align 4`, through this pointer:

            1. `%p` (line 1): a parameter with `align 2 dereferenceable_or_null(8)`
            2. `%q` (line 5): `%p` + 6 bytes

            **What is missing**

            - Volatile: A `volatile` load cannot be speculated or moved.
            - Size: `%p` is dereferenceable for 8 bytes unless it is null; this load needs bytes 6 to 9. `dereferenceable(10)` on the parameter would supply it.
            - Null: `%p` is dereferenceable for 8 bytes unless it is null, and it may be null. A null check before that point, or `nonnull`, would rule that out.
            - Alignment: `%p` is aligned to only 2 bytes; this load needs `align 4`. Put `align 4` on the parameter, or use `align 2` for the load.
            - Alignment: The address is 6 bytes from `%p`; this load needs `align 4`. The load could use `align 2`.

            LLVM 23 would agree.
        "#]],
    );
}

#[test]
fn hover_marks_control_dependent_facts() {
    let text = build_guarded_function(
        "@t = global [4 x i32] zeroinitializer\n",
        "i64 %i",
        "%q = getelementptr i32, ptr @t, i64 %i\n%v = load i32, ptr %q",
    );
    check_hover(
        &text.replace("br i1 %c", "%ok = icmp ult i64 %i, 4\n  br i1 %ok"),
        expect![[r#"
            **This load is not speculatable.** It is not known to be safe to move to the end of `%entry`, before the branch on line 5.

            It reads 4 bytes with `align 4`, through this pointer:

            1. `@t` (line 1): a global variable of 16 bytes
            2. `%q` (line 7): `@t` + 4 × `%i` bytes, where `%i` has no known bounds

            **What is missing**

            - Size: `@t` is dereferenceable for 16 bytes, but the index `%i` has no known bounds. A mask, or a check before that point, must keep `%i` from 0 to 3.

            At its current position it is safe, but only on the guarded path: `@t` is dereferenceable for 16 bytes; this load may read anywhere from byte 0 to 15. `%i` is 0 to 3, as implied by the branch on line 5. `@t` is aligned to 4 bytes, and the offset is a multiple of 4.

            LLVM 23 would agree.
        "#]],
    );
}

#[test]
fn index_that_may_be_poison_is_explained() {
    let body = "%q = getelementptr i8, ptr %p, i64 %i\n%v = load i8, ptr %q";
    check_hover(
        &build_guarded_function("", "ptr dereferenceable(4) %p, i64 range(i64 0, 4) %i", body),
        expect![[r#"
            **This load is not speculatable.** It is not known to be safe to move to the end of `%entry`, before the branch on line 3.

            It reads 1 byte with `align 1`, through this pointer:

            1. `%p` (line 1): a parameter with `dereferenceable(4)`
            2. `%q` (line 5): `%p` + `%i` bytes, where `%i` has no known bounds

            **What is missing**

            - Size: `%p` is dereferenceable for 4 bytes, but the index `%i` has no known bounds. A mask, or a check before that point, must keep `%i` from 0 to 3. As written, `%i` is 0 to 3 or else poison, and nothing before that point rules poison out.

            LLVM 23 would agree.
        "#]],
    );
}

#[test]
fn each_arm_of_a_select_has_its_own_path() {
    let body = "%q = select i1 %d, ptr %p, ptr %r\n%v = load i8, ptr %q";
    let text = build_guarded_function(
        "declare void @g()\n",
        "ptr dereferenceable(1) %p, ptr %r, i1 %d",
        body,
    );
    check_hover(
        &text.replace("entry:", "entry:\n  store i8 0, ptr %r\n  call void @g()"),
        expect![[r#"
            **This load is not speculatable.** It is not known to be safe to move to the end of `%entry`, before the branch on line 6.

            It reads 1 byte with `align 1`, through a pointer with 2 possible derivation paths.

            Path 1:

            1. `%p` (line 2): a parameter with `dereferenceable(1)`
            2. `%q` (line 8): a `select` on `%d`, which may select `%p`

            Path 2:

            1. `%r` (line 2): a parameter
            2. `%q` (line 8): a `select` on `%d`, which may select `%r`

            **What is missing**

            - Lifetime: `%p` is dereferenceable for 1 byte, but the call to `@g` on line 5 may free it before that point. `nofree` on the call or its callee would rule that out, as would `nofree` on this function or `noalias nofree` on `%p`.
            - Lifetime: `%r` is dereferenceable for 1 byte, as the store on line 4 shows, but the call to `@g` on line 5 may free it before that point. `nofree nosync` on the call or its callee would rule that out, as would `nofree nosync` on this function or `noalias nofree` on `%r`.

            LLVM 23 would agree.
        "#]],
    );
}

#[test]
fn non_noop_cast_gets_no_group_fix() {
    let text = build_cast_load("target triple = \"nvptx64-nvidia-cuda\"\n", 0, 3);
    check_hover(
        &text,
        expect![[r#"
            **This load is not speculatable.** It is not known to be safe to move to the end of `%entry`, before the branch on line 4.

            It reads 1 byte with `align 1`, through this pointer:

            1. `%p` (line 2): a parameter with `dereferenceable(1)`
            2. `%q` (line 6): `%p` cast from address space 0 (generic) to 3 (shared)

            **What is missing**

            - Cast: The cast from address space 0 (generic) to 3 (shared) does not preserve dereferenceability, because the result is valid only if the generic pointer points into that memory. No `as:` group can change that.

            **LLVM 23 would differ.** It looks through every cast, so it would consider this load safe. Making the load `volatile` prevents that.
        "#]],
    );
    assert_eq!(
        collect_fix_titles(&text),
        ["Make the load `volatile`, so that no LLVM speculates it"]
    );
    assert!(apply_fix(&text, "volatile").contains("%v = load volatile i8"));
}

#[test]
fn other_instructions_get_a_short_verdict() {
    let hover = |body: &str, expected| {
        check_hover(&build_guarded_function("declare i8 @g()\n", "i8 %a, i8 %b", body), expected)
    };
    hover(
        "%v = add nsw i8 %a, %b",
        expect![[r#"
        **This `add` is speculatable.** `add` has no side effects, and at worst produces poison.
    "#]],
    );
    hover(
        "%v = sdiv i8 %a, %b",
        expect![[r#"
            **This `sdiv` is not speculatable.** It is not known to be safe to move to the end of `%entry`, before the branch on line 4. The divisor `%b` may be zero at that point, which is undefined behavior. Dividing `%a` by `%b` overflows if that is the minimum `i8` divided by -1.
        "#]],
    );
    hover(
        "%v = sdiv i8 %a, -1",
        expect![[r#"
            **This `sdiv` is not speculatable.** It is not known to be safe to move to the end of `%entry`, before the branch on line 4. Dividing `%a` by `-1` overflows if that is the minimum `i8` divided by -1.
        "#]],
    );
    hover(
        "%v = srem i8 -127, -1",
        expect![[r#"
        **This `srem` is speculatable.** The division by `-1` can neither be by zero nor overflow.
    "#]],
    );
    hover(
        "%odd = or i8 %b, 1\n%v = udiv i8 %a, %odd",
        expect![[r#"
            **This `udiv` is speculatable.** The divisor `%odd` is not zero. A transform must `freeze` `%b`, since poison there would be undefined behavior. **LLVM 23 would differ.** It would not prove this: it speculates division by constants only.
        "#]],
    );
    hover(
        "%v = udiv <2 x i8> <i8 1, i8 2>, <i8 3, i8 0>",
        expect![[r#"
            **This `udiv` is not speculatable.** It is not known to be safe to move to the end of `%entry`, before the branch on line 4. The divisor `<i8 3, i8 0>` may have a zero element, which is undefined behavior.
        "#]],
    );
    hover(
        "%v = call i8 @llvm.umax.i8(i8 %a, i8 %b)",
        expect![[r#"
        **This `call` is speculatable.** The callee is `speculatable`.
    "#]],
    );
    hover(
        "%r = call i8 @g()\n%v = xor i8 %r, 1",
        expect![[r#"
        **This `xor` is not speculatable.** It is not known to be safe to move to the end of `%entry`, before the branch on line 4. It needs `%r` (line 6), which is defined after that point and cannot be hoisted there.
    "#]],
    );
}

#[test]
fn lines_are_links_in_an_editor() {
    let text = build_cast_load("", 0, 1);
    let mut client = Client::start_server();
    assert_eq!(client.open_document(URI, &text)[0]["code"], "speculated-cast-load");
    let hover = client.request_at("textDocument/hover", URI, find_position(&text, "load"));
    assert!(
        hover["contents"]["value"]
            .as_str()
            .unwrap()
            .contains(&format!("`%q` ([line 5]({URI}#L5))"))
    );
}

#[test]
fn group_fix_inserts_datalayout_with_target_defaults() {
    let text = build_cast_load("; A comment.\ntarget triple = \"amdgcn-amd-amdhsa\"\n", 1, 0)
        .replace('\n', "\r\n");
    assert_eq!(collect_fix_titles(&text), ["* Add `as:0:1` to the data layout"]);
    let fixed = apply_fix(&text, "as:");
    let line = fixed.split_inclusive('\n').nth(1).unwrap();
    assert!(line.starts_with("target datalayout = \"e-") && line.contains("-p3:32:32-"), "{line}");
    assert!(line.ends_with("-as:0:1\"\r\n"), "{line}");
    assert_eq!(fixed.replace(line, ""), text);
    assert!(!is_speculatable(&text) && is_speculatable(&fixed));
}

#[test]
fn group_fix_inserts_before_first_item_without_triple() {
    let text = build_cast_load("; A comment.\n\n", 0, 1);
    assert_eq!(
        apply_fix(&text, "as:"),
        build_cast_load("; A comment.\n\ntarget datalayout = \"as:0:1\"\n", 0, 1)
    );
}

#[test]
fn group_fix_lists_additional_noop_pairs() {
    let text = build_cast_load("target datalayout = \"e-as:1:2-i64:64-as:3:4\"\n", 2, 3);
    expect![[r#"
        [
            "Add `as:1:2:3:4` to the data layout (asserts that casts between 2 and 3 keep the bits and the memory; also joins 1 with 3, 1 with 4 and 2 with 4)",
            "Make the load `volatile`, so that no LLVM speculates it",
        ]
    "#]].assert_debug_eq(&collect_fix_titles(&text));
    let fixed = apply_fix(&text, "Add `as:");
    assert_eq!(fixed, build_cast_load("target datalayout = \"e-as:1:2:3:4-i64:64\"\n", 2, 3));
    assert!(is_speculatable(&fixed));
}

#[test]
fn no_group_is_offered_between_unequal_widths() {
    let text = build_cast_load("target datalayout = \"p3:32:32\"\n", 0, 3);
    assert!(collect_fix_titles(&text).iter().all(|title| !title.contains("as:")));
}

#[test]
fn groups_can_be_removed_at_the_load_or_at_the_layout() {
    let file = |layout: &str| {
        build_cast_load(
            &format!("target datalayout = \"{layout}\"\ntarget triple = \"riscv64\"\n"),
            0,
            1,
        )
    };
    for needle in ["%v =", "as:0"] {
        assert_eq!(
            apply_fix_at(&file("e-as:0:1-i64:64"), needle, "Remove `as:`"),
            file("e-i64:64")
        );
    }
}

#[test]
fn attributes_are_offered_as_assertions() {
    let file = |attributes: &str| {
        build_guarded_function(
            "",
            &format!("ptr {attributes}%p"),
            "%q = getelementptr i32, ptr %p, i64 2\n%v = load i32, ptr %q",
        )
    };
    expect![[r#"
        [
            "Assert that every caller passes `%p` as `align 4 dereferenceable(12)`",
            "Assert that every caller passes `%p` as `align 4`",
            "Assert that every caller passes `%p` as `dereferenceable(12)`",
            "Lower the load's alignment to `align 1`",
        ]
    "#]]
    .assert_debug_eq(&collect_fix_titles(&file("")));
    for (before, after) in [
        ("", "align 4 dereferenceable(12) "),
        ("noundef dereferenceable(4) align 2 ", "noundef dereferenceable(12) align 4 "),
        ("align 8 dereferenceable_or_null(16) ", "nonnull align 8 dereferenceable_or_null(16) "),
    ] {
        assert_eq!(apply_fix(&file(before), "Assert"), file(after));
        assert!(!is_speculatable(&file(before)) && is_speculatable(&file(after)));
    }
}

#[test]
fn fix_lowers_load_alignment() {
    let file = |align: &str| {
        build_guarded_function(
            "",
            "ptr align 2 dereferenceable(4) %p",
            &format!("%v = load i32, ptr %p{align}, !noundef !{{}}"),
        )
    };
    for before in ["", ", align 4"] {
        assert_eq!(apply_fix(&file(before), "Lower the load's alignment"), file(", align 2"));
    }
    assert!(is_speculatable(&file(", align 2")));
}

#[test]
fn autofix_adds_no_assertions() {
    let directory = tempfile::tempdir().unwrap();
    let (path, text) = (directory.path().join("f.ll"), build_cast_load("", 0, 1));
    std::fs::write(&path, &text).unwrap();
    run_irlens(["check", "--fix", path.to_str().unwrap()], "").expect_success();
    assert_eq!(std::fs::read_to_string(path).unwrap(), text);
}
