//! Flang 23, other MLIR dialects, unknown operations and deeply nested regions.

use serde_json::{Value, json};
use support::{
    command::{create_temporary_file, run_irlens},
    lsp::{Client, offset_to_position},
    requests::{DOCUMENT_METHODS, POSITION_METHODS, send_request_at},
};

fn check_file(extension: &str, text: &str, flags: &[&str]) -> Vec<Value> {
    let file = create_temporary_file(extension, text);
    let arguments = ["check", "--format", "json", file.path().to_str().unwrap()];
    run_irlens(arguments.iter().chain(flags), "").parse_records()
}

fn collect_codes(extension: &str, text: &str, flags: &[&str]) -> Vec<String> {
    let records = check_file(extension, text, flags);
    records.iter().map(|record| record["code"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn flang_23_syntax_is_an_error_only_under_an_older_release() {
    for text in [
        "func.func private @f(!fir.box<i32, corank:1>, !fir.class<none, corank:2>)",
        "func.func private @f(!fir.ref<!fir.type<_QTt,sequence{i:i32}>>)",
        "func.func private @f(!fir.ref<!fir.type<_QTt,sequence<{i:i8,sequence:i32}>>>)",
        "func.func private @f() attributes {fir.proc_attrs = #fir.proc_attrs<pure, recursive>}",
        "func.func @f() {\n  fir.call @f() proc_attrs<intrinsic> : () -> ()\n  return\n}",
        "func.func @f(%a: i32) {\n  %b = fir.bitcast %a : (i32) -> f32\n  return\n}",
        "func.func @f(%a: i32) {\n  fir.fake_use %a : i32\n  return\n}",
    ] {
        assert_eq!(collect_codes("fir", text, &[]), ["newer-syntax"], "{text}");
        assert_eq!(collect_codes("fir", text, &["--llvm-version", "23"]), [""; 0], "{text}");
        assert_eq!(collect_codes("fir", text, &["--llvm-version", "22"])[0], "unsupported-syntax");
    }
}

#[test]
fn malformed_type_parameters_are_syntax_errors() {
    for ty in [
        "!fir.box<i32, corank:1, volatile>",
        "!fir.box<i32, corank>",
        "!fir.ref<i32, corank:1>",
        "!fir.type<t,packed{i:i32}>",
    ] {
        let text = format!("func.func private @f({ty})");
        assert_eq!(collect_codes("fir", &text, &["--llvm-version", "23"]), ["syntax"], "{ty}");
    }
}

#[test]
fn corank_distinguishes_types() {
    let text = "func.func @f(%a: !fir.box<i32, corank:1>) {\n  \
                %b = fir.box_addr %a : (!fir.box<i32>) -> !fir.ref<i32>\n  return\n}";
    let records = check_file("fir", text, &["--llvm-version", "23"]);
    let expected = "`%a` has type `!fir.box<i32, corank:1>`, but is used as `!fir.box<i32>`";
    assert_eq!(records[0]["message"], expected);
}

#[test]
fn sequence_type_has_the_size_of_its_components() {
    let text = super::build_function(&[("a", 0, "!fir.type<t,sequence{c:i8,d:f64}>")], "");
    let report =
        support::command::run_irlens_on_fir(&["analyze", "storage"], &text).expect_success();
    assert!(report.contains("0 to 15"), "{report}");
}

#[test]
fn mlir_file_without_fir_has_no_error_unless_requested() {
    let text = "// fir.load in a comment\nfunc.func @f() {\n  some.op %undefined\n  return\n}\n";
    assert_eq!(collect_codes("mlir", text, &[]), ["other-dialect"]);
    assert_eq!(collect_codes("mlir", text, &["--allow", "other-dialect"]), [""; 0]);
    assert_eq!(collect_codes("mlir", text, &["--plain"]), ["fir-undefined"]);
    assert_eq!(collect_codes("mlir", text, &["--language", "fir"]), ["fir-undefined"]);
    assert_eq!(collect_codes("fir", text, &[]), ["fir-undefined"]);
    let with_fir = format!("{text}func.func private @g(!fir.ref<i8>)\n");
    assert_eq!(collect_codes("mlir", &with_fir, &[]), ["fir-undefined"]);
}

#[test]
fn names_that_an_unknown_operation_may_define_are_not_reported() {
    let wrap = |code: &str| format!("func.func @f(%a: i32) {{\n{code}\n  return\n}}\n");
    for text in [
        "llvm.func @f(%arg0: i32, %arg1 : i64)\n".to_owned(),
        "hw.module.extern @m(%a: i32, %b: i1)\n".to_owned(),
        wrap("  %v = affine.apply #some.map<>(%a)\n  \"use\"(%v) : (index) -> ()"),
        wrap("  some.op %a\n  %v = \"make\"() : () -> i8\n  some.op %v"),
        wrap("  gpu.barrier\n  \"test.use\"(%a) : (i32) -> ()"),
        wrap("  some.loop %i {\n    some.op %i\n  } else {\n    some.op %i\n  }"),
        wrap("  some.kernel(%a: f32) {\n    %b = arith.addf %a, %a : f32\n  }"),
        wrap(
            "  pdl.pattern : benefit(1) {\n    %t = type\n    %o = operand : %t\n    rewrite %o\n  }",
        ),
        wrap("  some.op\n  %g = constant @f : (i32) -> ()\n  some.op %g"),
    ] {
        assert_eq!(check_file("fir", &text, &[]), [Value::Null; 0], "{text}");
    }
    for code in ["  some.op %missing : i32", "  gpu.launch_func @k args(%missing : i32)"] {
        assert_eq!(collect_codes("fir", &wrap(code), &[]), ["fir-undefined"], "{code}");
    }
}

#[test]
fn non_breaking_space_is_named() {
    let records = check_file("fir", "func.func private\u{a0}@f()\n", &[]);
    let expected = "unexpected non-breaking space (U+00A0); write an ordinary space";
    assert_eq!(records[0]["message"], expected);
}

#[test]
fn else_if_chain_of_1000_branches_passes_every_command_and_request() {
    let branch = "fir.if %c {\nfir.store %v to %p : !fir.ref<i32>\n} else {\n";
    let text = format!(
        "func.func @f(%c: i1, %v: i32, %p: !fir.ref<i32>) {{\n{}%last = fir.load %p : !fir.ref<i32>\n{}return\n}}\n",
        branch.repeat(1000),
        "}\n".repeat(1000)
    );
    let file = create_temporary_file("fir", &text);
    let path = file.path().to_str().unwrap();
    assert_eq!(run_irlens(["check", path], "").expect_success(), "");
    for command in [
        &["analyze", "storage"][..],
        &["graph", "cfg"],
        &["graph", "dominators"],
        &["transform", "--passes", "export,infer-storage,alias-tags"],
    ] {
        run_irlens(command.iter().chain(&[path]), "").expect_success();
    }
    let formatted = support::command::run_irlens_on_fir(&["fmt"], &text).expect_success();
    assert!(formatted.contains(&format!("\n{}%last", " ".repeat(2002))));

    let (mut client, uri) = (Client::start_with(json!({"capabilities": {}})), "file:///chain.fir");
    client.open_document(uri, &text);
    let innermost = offset_to_position(&text, text.find("%last").unwrap() + 1);
    for method in POSITION_METHODS.iter().chain(DOCUMENT_METHODS) {
        let id = send_request_at(&mut client, method, uri, &innermost);
        assert_eq!(client.wait_for_response(id)["error"], Value::Null, "{method}");
    }
}
