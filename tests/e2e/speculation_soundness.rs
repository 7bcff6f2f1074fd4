//! Inputs on which moving code would change the program's behavior, and the explanations for them.

use expect_test::expect;
use support::{
    command::{analyze_llvm, run_irlens},
    generate_text, get_repository_path,
    lsp::find_position,
};

fn read_miscompile(name: &str) -> String {
    let path = get_repository_path(&format!("tests/cases/speculation/miscompiles/{name}.ll"));
    std::fs::read_to_string(path).unwrap()
}

fn run_passes(arguments: &str, text: &str) -> String {
    run_irlens(["transform", "-", "--passes"].into_iter().chain(arguments.split(' ')), text)
        .expect_success()
}

/// The hover for the line that contains `needle`.
fn explain_line(text: &str, needle: &str, options: &[&str]) -> String {
    let location = format!("-:{}", find_position(text, needle)["line"].as_u64().unwrap() + 1);
    run_irlens([&["explain"], options, &["--", &location]].concat(), text).expect_success()
}

/// A function with `parameters` that runs `prefix`, and then `guarded` if `%c` is true.
fn build_guarded_function(parameters: &str, prefix: &str, guarded: &str) -> String {
    format!(
        "define i32 @f({parameters}, i1 %c) {{\nentry:\n{prefix}\n  br i1 %c, label %then, label %end\n\
         then:\n{guarded}\n  br label %end\nend:\n  %r = phi i32 [ %v, %then ], [ 0, %entry ]\n  \
         ret i32 %r\n}}\ndeclare void @release()\n"
    )
}

#[test]
fn passes_leave_unsafe_candidates_unchanged() {
    for (name, pass) in [
        ("dereferenceable-after-free", "speculate"),
        ("freed-by-other-thread", "speculate"),
        ("align-without-noundef", "speculate"),
        ("offset-wraps-at-cast", "speculate"),
        ("stackrestore-behind-phi", "speculate"),
        ("freed-then-hoisted", "licm"),
        ("volatile-load-traps", "licm"),
        ("volatile-memcpy-traps", "licm"),
        ("sideeffect-loop", "licm"),
        ("pointer-copies-earlier-load", "pointer-copies"),
    ] {
        let text = read_miscompile(name);
        assert_eq!(run_passes(pass, &text), text, "{name}");
    }
}

#[test]
fn passes_still_apply_once_the_hazard_is_removed() {
    for (name, pass, hazard, replacement) in [
        ("dereferenceable-after-free", "speculate", "call i1 @release(ptr %p)", "freeze i1 poison"),
        (
            "freed-by-other-thread",
            "speculate",
            "release, align 4\n  %ack = load atomic i32, ptr %flag acquire",
            "unordered",
        ),
        (
            "align-without-noundef",
            "speculate",
            "call align 16 ptr @id(ptr %p)",
            "call noundef align 16 ptr @id(ptr %p) nofree",
        ),
        ("offset-wraps-at-cast", "speculate", "4294967296", "0"),
        ("stackrestore-behind-phi", "speculate", "call void @llvm.stackrestore.p0(ptr %sp)", ""),
        ("freed-then-hoisted", "licm", "call i32 @munmap(ptr %weight, i64 4096)", "add i32 0, 0"),
        ("volatile-load-traps", "licm", "load volatile", "load"),
        ("volatile-memcpy-traps", "licm", "i1 true", "i1 false"),
        ("sideeffect-loop", "licm", "call void @llvm.sideeffect()", ""),
        (
            "pointer-copies-earlier-load",
            "pointer-copies",
            "%seen = load ptr, ptr @slot",
            "%seen = freeze ptr @g\n  store ptr @g, ptr @slot",
        ),
    ] {
        let text = read_miscompile(name).replace(hazard, replacement);
        assert_ne!(run_passes(pass, &text), text, "{name}");
    }
}

#[test]
fn speculate_drops_inbounds_when_an_index_overflows() {
    let overflowing = read_miscompile("inbounds-constant-wraps");
    let truncated =
        overflowing.replace("i32, ptr %p, i64 4611686018427387904", "{}, ptr %p, i64 4294967296");
    for text in [overflowing, format!("target datalayout = \"p:32:32\"\n{truncated}")] {
        let result = run_passes("speculate", &text);
        assert!(
            result.contains("select") && !result.contains("getelementptr inbounds"),
            "{result}"
        );
    }
}

#[test]
fn speculate_freezes_an_index_that_does_not_change_the_address() {
    let parameters = "ptr %p, i64 %i";
    let load = "  %v = load i32, ptr %q";
    let zero_stride = format!("  %q = getelementptr [0 x i32], ptr %p, i64 %i\n{load}");
    let cancelling = format!(
        "  %half = getelementptr [4294967296 x [1073741824 x i16]], ptr %p, i64 %i\n  \
         %q = getelementptr [4294967296 x [1073741824 x i16]], ptr %half, i64 %i\n{load}"
    );
    let after_store =
        |guarded| build_guarded_function(parameters, "  store i32 0, ptr %p", guarded);
    for text in [read_miscompile("poison-index-no-stride"), after_store(&zero_stride)] {
        let result = run_passes("speculate", &text);
        assert!(result.contains("select") && result.contains("freeze i64 %i"), "{result}");
    }
    let result = run_passes("speculate", &after_store(&cancelling));
    assert!(!result.contains("select") || result.contains("freeze i64 %i"), "{result}");
}

#[test]
fn licm_keeps_a_division_after_a_loop_that_polls_through_a_call() {
    let text = read_miscompile("sideeffect-loop").replace(
        "call void @llvm.sideeffect()",
        "call void @poll(ptr null) nosync nounwind willreturn memory(argmem: readwrite)",
    ) + "declare void @poll(ptr)\n";
    assert_eq!(run_passes("licm", &text), text);
}

#[test]
fn pointer_copies_removes_a_round_trip_only_under_the_assumption() {
    let text = "define ptr @f(ptr %p, ptr %slot) {\n  %address = ptrtoint ptr %p to i64\n  \
                store i64 %address, ptr %slot\n  %bits = load i64, ptr %slot\n  \
                %q = inttoptr i64 %bits to ptr\n  ret ptr %q\n}\n";
    assert_eq!(run_passes("pointer-copies", text), text);
    assert!(run_passes("pointer-copies --assume-same-object", text).contains("ret ptr %p"));
}

#[test]
fn deallocation_is_found_beyond_the_block_search_limit() {
    let chain = generate_text(200, |index| format!("  br label %b{index}\nb{index}:\n"));
    for (first, last, expected) in
        [("", "call void @release()", true), ("call void @release()", "", false)]
    {
        let text = format!(
            "define void @f(ptr dereferenceable(1) %p) {{\n  br label %start\nstart:\n  {first}\n{chain}  \
             %v = load i8, ptr %p\n  {last}\n  ret void\n}}\ndeclare void @release()\n"
        );
        assert_eq!(analyze_llvm("speculation", &text)[0]["speculatable"], expected);
    }
}

#[test]
fn hover_names_the_deallocation_and_the_attributes_that_exclude_it() {
    let mut reasons = String::new();
    for name in [
        "dereferenceable-after-free",
        "freed-by-other-thread",
        "stackrestore-behind-phi",
        "align-without-noundef",
    ] {
        let hover = explain_line(&read_miscompile(name), "%v =", &[]);
        let is_reason =
            |line: &&str| line.starts_with("- Lifetime") || line.starts_with("- Poison");
        reasons.extend(hover.lines().filter(is_reason).map(|line| format!("{line}\n")));
    }
    expect![[r#"
        - Lifetime: `%p` is dereferenceable for 4 bytes, but the call to `@release` on line 8 may free it before that point. `nofree` on the call or its callee would rule that out, as would `nofree` on this function or `noalias nofree` on `%p`.
        - Lifetime: `%p` is dereferenceable for 4 bytes, as the load on line 4 shows, but the store on line 5 is atomic, and may synchronize with a thread that frees it before that point. `noalias nofree` on `%p` would rule that out.
        - Lifetime: `%x` is dereferenceable for 64 bytes, but the call to `@llvm.stackrestore.p0` on line 14 may deallocate it before that point.
        - Lifetime: `%y` is dereferenceable for 16384 bytes, but the call to `@llvm.stackrestore.p0` on line 14 may deallocate it before that point.
        - Poison: `%q` (line 8) is poison if the pointer violates the call's `align` or `nonnull`. `noundef` on the call's result would rule that out.
    "#]].assert_eq(&reasons);
}

#[test]
fn each_suggested_attribute_makes_the_load_speculatable() {
    let parameter = "ptr align 4 dereferenceable(4) %p";
    let text =
        build_guarded_function(parameter, "  call void @release()", "  %v = load i32, ptr %p");
    assert_eq!(analyze_llvm("speculation", &text)[0]["speculatable"], false);
    for (original, annotated) in [
        ("declare void @release()", "declare void @release() nofree"),
        ("call void @release()", "call void @release() nofree"),
        ("i1 %c) {", "i1 %c) nofree {"),
        ("ptr align", "ptr noalias nofree align"),
    ] {
        let records = analyze_llvm("speculation", &text.replace(original, annotated));
        assert_eq!(records[0]["speculatable"], true, "{annotated}");
    }
}

#[test]
fn predictions_are_for_the_selected_release_or_the_producer() {
    let text = read_miscompile("dereferenceable-after-free");
    let ignores = "**LLVM 22 would differ.** It would ignore that deallocation";
    assert!(explain_line(&text, "%v =", &[]).contains("LLVM 23 would agree."));
    assert!(explain_line(&text, "%v =", &["--llvm-version", "22"]).contains(ignores));
    let produced = format!("{text}!llvm.ident = !{{!0}}\n!0 = !{{!\"clang version 22.1.0\"}}\n");
    assert!(explain_line(&produced, "%v =", &[]).contains(ignores));
}
