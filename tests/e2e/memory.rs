//! Provenance, capture tracking, TBAA, aliasing and hoisting, as users see them.
//!
//! The case files carry the expectations, in comments below the line that they are about:
//! `hover: TEXT`, `hover at WORD: TEXT`, `hover lacks: TEXT` and `alias: RESULT REASON`.

use std::path::PathBuf;

use serde_json::json;
use support::{
    command::{analyze_llvm, run_irlens},
    generate_text, get_repository_path, list_files,
};

fn read_case_files() -> impl Iterator<Item = (PathBuf, String)> {
    let directories = ["alias", "provenance", "psub", "tbaa"].into_iter();
    let paths = directories.flat_map(|directory| {
        list_files(&get_repository_path("tests/cases").join(directory), &["ll"])
    });
    paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap()))
}

/// Each comment that starts with `keyword`, with the number and text of the code line above it.
fn collect_annotations<'a>(text: &'a str, keyword: &str) -> Vec<(usize, &'a str, &'a str)> {
    let (mut subject, mut annotations) = ((0, ""), Vec::new());
    for (line, number) in text.lines().zip(1..) {
        match line.trim_start().strip_prefix("; ") {
            Some(annotation) => annotations.extend(
                annotation.strip_prefix(keyword).map(|suffix| (subject.0, subject.1, suffix)),
            ),
            None => subject = (number, line),
        }
    }
    annotations
}

fn explain_at(text: &str, line: usize, column: usize) -> String {
    run_irlens(["explain", "--", &format!("-:{line}:{column}")], text).expect_success()
}

#[test]
fn hovers_match_case_annotations() {
    let (mut count, mut mismatches) = (0, Vec::new());
    for (path, text) in read_case_files() {
        for (number, line, annotation) in collect_annotations(&text, "hover") {
            let (mode, expected) = annotation.split_once(": ").unwrap();
            let word = mode.strip_prefix(" at ").unwrap_or(line.trim_start());
            let hover = explain_at(&text, number, line.find(word).unwrap() + 1);
            if hover.contains(expected) == (mode == " lacks") {
                mismatches.push(format!("{}:{number}: hover{annotation}\n{hover}", path.display()));
            }
            count += 1;
        }
    }
    assert!(count > 60 && mismatches.is_empty(), "{count} hovers\n{}", mismatches.join("\n"));
}

#[test]
fn alias_results_match_case_annotations() {
    let (mut count, mut mismatches) = (0, Vec::new());
    for (path, text) in read_case_files() {
        let records = analyze_llvm("alias", &text);
        for (number, _, annotation) in collect_annotations(&text, "alias: ") {
            let (result, reason) = annotation.split_once(' ').unwrap_or((annotation, ""));
            let record = records.iter().rfind(|record| record["lines"][1] == number).unwrap();
            if record["result"] != result || !record["reasons"].to_string().contains(reason) {
                mismatches.push(format!("{}:{number}: {annotation}\n{record}", path.display()));
            }
            count += 1;
        }
    }
    assert!(count > 25 && mismatches.is_empty(), "{count} pairs\n{}", mismatches.join("\n"));
}

#[test]
fn provenance_is_reported_for_each_pointer() {
    let text = "declare void @keep(ptr)\ndefine void @\"a b\"() {\n  %a = alloca [4 x i32]\n  \
        %p = getelementptr i32, ptr %a, i64 2\n  call void @keep(ptr %p)\n  ret void\n}\n";
    let [object, pointer] = &analyze_llvm("provenance", text)[..] else { panic!("two pointers") };
    assert_eq!((&object["function"], &object["escapes"]), (&json!("a b"), &json!(true)));
    let origin = &pointer["origins"][0];
    let fields = ["object", "kind", "size", "offset", "path"].map(|field| origin[field].clone());
    assert_eq!(json!(fields), json!(["%a", "stack", 16, 8, ["%p", "%a"]]));
}

#[test]
fn cast_report_counts_casts_by_purpose() {
    let text = "define void @f(ptr %p, ptr %q) {\n  %a = ptrtoint ptr %p to i64\n  \
        %b = ptrtoint ptr %q to i64\n  %d = sub i64 %a, %b\n  %c = ptrtoint ptr %p to i64\n  \
        store i64 %c, ptr %q\n  %l = load i64, ptr %p\n  %r = inttoptr i64 %l to ptr\n  \
        %e = ptrtoint ptr %r to i64\n  %m = and i64 %e, -8\n  %s = inttoptr i64 %m to ptr\n  ret void\n}\n";
    let summary = &analyze_llvm("casts", text)[0];
    assert_eq!(summary["ptrtoint"], json!({"total": 4, "subtraction": 2, "copy": 1, "other": 1}));
    assert_eq!(summary["inttoptr"], json!({"total": 2, "subtraction": 0, "copy": 1, "other": 1}));
}

#[test]
fn tbaa_graph_contains_only_types_of_selected_function() {
    let path = "tests/cases/tbaa/formats.ll";
    let dot = run_irlens(["graph", "tbaa", path, "--function", "struct_path"], "").expect_success();
    for expected in
        [">outer<", ">another root<", "field at 4", "store %q: int at 8", "call @llvm.memcpy"]
    {
        assert!(dot.contains(expected), "{expected}\n{dot}");
    }
    assert!(!dot.contains("old int"));
    assert!(run_irlens(["graph", "tbaa", path], "").expect_success().contains("old int"));
}

#[test]
fn pointer_and_metadata_cycles_return_may_alias() {
    let text = "define void @f(ptr %p, ptr %q) {\n  store i8 0, ptr %p, !tbaa !2\n  \
        store i8 0, ptr %q, !tbaa !3\n  ret void\ndead:\n  %a = getelementptr i8, ptr %a, i64 1\n  \
        %b = select i1 true, ptr %b, ptr %p\n  store i8 0, ptr %a\n  store i8 0, ptr %b\n  br label %dead\n}\n\
        !0 = !{!\"a\", !1}\n!1 = !{!\"b\", !0}\n!2 = !{!0, !0, i64 0}\n!3 = !{!1, !1, i64 0}\n";
    let records = analyze_llvm("alias", text);
    assert_eq!(records.len(), 6);
    assert!(records.iter().all(|record| record["result"] == "may"), "{records:#?}");
    assert!(explain_at(text, 8, 3).contains("**Aliasing.**"));
}

#[test]
fn gep_depth_limit_never_returns_no_alias() {
    let steps = generate_text(20_000, |index| {
        format!("  %p{} = getelementptr i8, ptr %p{index}, i64 0\n", index + 1)
    });
    let text = format!(
        "define void @f() {{\n  %p0 = alloca i8\n{steps}  store i8 0, ptr %p0\n  store i8 0, ptr %p20000\n  ret void\n}}\n"
    );
    assert_eq!(analyze_llvm("alias", &text)[0]["result"], "may");
}

#[test]
fn hover_reports_llvm_clobber_walk_limit() {
    let reports_limit = |count, access: &str| {
        let text = format!(
            "@g = global i32 0\n@h = global i32 0\ndefine void @f() {{\n  br label %loop\nloop:\n  \
             %v = load i32, ptr @g\n{}  br label %loop\n}}\n",
            generate_text(count, |_| format!("  {access}, ptr @h\n"))
        );
        let hover = explain_at(&text, 6, 3);
        assert!(hover.contains("can be hoisted"), "{hover}");
        hover.contains("its MemorySSA clobber walker stops after 100 alias checks")
    };
    assert!(reports_limit(60, "store i32 1") && reports_limit(60, "load volatile i32"));
    assert!(!reports_limit(40, "store i32 1") && !reports_limit(60, "load i32"));
}
