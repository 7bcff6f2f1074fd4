//! `irlens transform` on LLVM IR, and its code actions.
//!
//! Each `tests/transform/NAME.ll` names its passes on the first line, and must become `NAME.after.ll`.

use std::fs;

use serde_json::Value;
use support::{
    command::{ProcessOutput, create_temporary_file, run_irlens},
    get_repository_path, list_files,
    lsp::{Client, find_position},
};

const URI: &str = "file:///passes.ll";

fn run_passes(arguments: &str, text: &str) -> ProcessOutput {
    run_irlens(["transform", "-", "--passes"].into_iter().chain(arguments.split(' ')), text)
}

fn read_fixture(name: &str) -> String {
    fs::read_to_string(get_repository_path(&format!("tests/transform/{name}.ll"))).unwrap()
}

/// Each fixture's name, arguments, text and expected text.
fn read_fixtures() -> impl Iterator<Item = (String, String, String, String)> {
    let files = list_files(&get_repository_path("tests/transform"), &["ll"]).into_iter();
    let names = files
        .filter_map(|path| Some(path.file_name()?.to_str()?.strip_suffix(".after.ll")?.to_owned()));
    names.map(|name| {
        let (before, after) = (read_fixture(&name), read_fixture(&format!("{name}.after")));
        let arguments =
            before.lines().next().unwrap().strip_prefix("; passes: ").unwrap().to_owned();
        (name, arguments, before, after)
    })
}

#[test]
fn fixtures_produce_expected_text_idempotently() {
    assert!(read_fixtures().count() >= 13);
    for (name, arguments, before, after) in read_fixtures() {
        assert_eq!(run_passes(&arguments, &before).expect_success(), after, "{name}");
        assert_eq!(run_passes(&arguments, &after).expect_success(), after, "{name}, again");
    }
}

#[test]
fn line_endings_and_missing_final_newline_are_preserved() {
    let to_crlf = |text: &str| text.replace('\n', "\r\n");
    for (name, arguments, before, after) in read_fixtures() {
        assert_eq!(
            run_passes(&arguments, &to_crlf(&before)).expect_success(),
            to_crlf(&after),
            "{name}"
        );
        let unterminated = run_passes(&arguments, before.trim_end()).expect_success();
        assert_eq!(unterminated.trim_end(), after.trim_end(), "{name}");
    }
}

#[test]
fn loads_are_speculated_through_a_cast_only_inside_a_group() {
    let (with, without) = (read_fixture("cast-with-group"), read_fixture("cast-without-group"));
    for (pass, expected_new) in [
        ("speculate", "%r = select i1 %c, i32 %v, i32 0"),
        ("licm", "%v = load i32, ptr addrspace(1) %q, align 4\n  br label %loop"),
        ("sroa", "%v = select i1 %c, i32 %x, i32 %v.false"),
    ] {
        assert!(run_passes(pass, &with).expect_success().contains(expected_new), "{pass}");
        assert_eq!(run_passes(pass, &without).expect_success(), without, "{pass}");
    }
}

#[test]
fn psub_lets_a_store_be_forwarded_across_a_call() {
    let example = fs::read_to_string(get_repository_path("examples/psub-forwarding.ll")).unwrap();
    assert_eq!(run_passes("forward-loads", &example).expect_success(), example);
    for passes in ["psub,forward-loads", "ptrtoaddr,forward-loads"] {
        assert!(run_passes(passes, &example).expect_success().contains("ret i32 42"), "{passes}");
    }
}

const TWO_FUNCTIONS: &str = "define void @broken() {\n  %a = add i32 %missing, 1\n  ret void\n}\n\
                             define void @\"sound one\"() {\n  %b = add i32 1, 1\n  ret void\n}\n";

#[test]
fn invalid_function_is_skipped_and_others_are_transformed() {
    let output = run_passes("dce", TWO_FUNCTIONS);
    assert!(output.stderr.contains("refused `@broken`: it has an error on line 2"), "{output:?}");
    assert_eq!(output.stdout, TWO_FUNCTIONS.replace("  %b = add i32 1, 1\n", ""));
    let misnumbered = "define i32 @f(i32 %0) {\n  %1 = add i32 %0, %missing\n  ret i32 %1\n}\n";
    let output = run_passes("renumber", misnumbered);
    assert!(output.stderr.contains("refused `@f`") && output.stdout == misnumbered, "{output:?}");
}

#[test]
fn function_flag_limits_scope() {
    let output =
        run_irlens(["transform", "-", "--passes", "dce", "--function", "sound one"], TWO_FUNCTIONS);
    assert!(output.stderr.is_empty() && !output.stdout.contains("%b"), "{output:?}");
    let output = run_passes("dce --function absent", TWO_FUNCTIONS);
    assert!(
        output.status == Some(2) && output.stderr.contains("no function `absent`"),
        "{output:?}"
    );
}

#[test]
fn unknown_pass_error_lists_valid_passes() {
    let output = run_passes("gvn", TWO_FUNCTIONS);
    assert!(output.status == Some(2) && output.stderr.contains("forward-loads"), "{output:?}");
}

#[test]
fn result_that_would_not_verify_is_not_printed() {
    let output = run_passes("export", "@pipe = global opaque(\"acme.pipe\") poison\n");
    assert!(
        output.stderr.contains("would not verify") && output.stderr.contains("acme.pipe"),
        "{output:?}"
    );
    assert_eq!((output.status, &*output.stdout), (Some(1), ""));
}

#[test]
fn autofix_runs_only_safe_passes() {
    let fixed = |text: &str| {
        let file = create_temporary_file("ll", text);
        run_irlens(["check".as_ref(), "--fix".as_ref(), file.path().as_os_str()], "");
        fs::read_to_string(file.path()).unwrap()
    };
    let function = |first, second| {
        format!(
            "define i8 @f() {{\n  %{first} = add i8 1, 1\n  %{second} = add i8 2, 2\n  ret i8 %{first}\n}}\n"
        )
    };
    assert_eq!(fixed(&function(9, 1)), function(1, 2));
    assert_eq!(fixed(&function(1, 1)), function(1, 1));
    assert_eq!(fixed(&read_fixture("pointer-copies")), read_fixture("pointer-copies"));
}

#[test]
fn deep_nests_and_long_chains_converge() {
    const DEPTH: usize = 3000;
    let mut text =
        String::from("define i32 @f(i32 %x) {\nentry:\n  %slot = alloca i32\n  br label %b0\n");
    for level in 0..DEPTH {
        let next = level + 1;
        text += &format!(
            "b{level}:\n  store i32 {level}, ptr %slot\n  %c{level} = icmp eq i32 %x, {level}\n"
        );
        text += &format!("  br i1 %c{level}, label %exit, label %b{next}\n");
    }
    text += &format!(
        "b{DEPTH}:\n  br label %exit\nexit:\n  %v = load i32, ptr %slot\n  ret i32 %v\n}}\n"
    );
    let result = run_passes("sroa,speculate", &text).expect_success();
    assert_eq!(
        (result.matches("select i1").count(), result.matches("br i1").count()),
        (DEPTH - 1, 0)
    );
}

#[test]
fn licm_hoists_to_outermost_valid_preheader() {
    const DEPTH: usize = 12;
    let mut text = String::from(
        "@g = global i32 0\n@h = global i32 0\ndefine void @f(i32 %x, i1 %c) {\nh0:\n  br label %h1\n",
    );
    for level in 1..=DEPTH {
        let (outer, inner) = (level - 1, level + 1);
        text += &format!("h{level}:\n  %i{level} = phi i32 [ 0, %h{outer} ], [ 1, %l{level} ]\n");
        text += &format!("  br label %h{inner}\n");
    }
    text += "h13:
  %free = add i32 %x, 1
  %bound = add i32 %i5, %free
  %chained = mul i32 %bound, %x
  %read = load i32, ptr @g
  %summed = add i32 %read, %i1
  %written = load i32, ptr @h
  br i1 %c, label %guarded, label %l12
guarded:
  %quotient = udiv i32 1, %x
  store i32 %chained, ptr @h
  br label %l12\n";
    for level in (1..=DEPTH).rev() {
        let store = if level == 3 { "  store i32 %summed, ptr @g\n" } else { "" };
        text += &format!("l{level}:\n{store}  br i1 %c, label %h{level}, label %l{}\n", level - 1);
    }
    let result = run_passes("licm", &(text + "l0:\n  ret void\n}\n")).expect_success();
    let find_block = |name: &str| {
        let before = result.split_once(&format!("%{name} = ")).unwrap().0;
        before.lines().rev().find_map(|line| line.strip_suffix(':')).unwrap()
    };
    assert_eq!(
        ["free", "bound", "chained", "read", "summed", "written", "quotient"].map(find_block),
        ["h0", "h5", "h5", "h3", "h3", "h13", "guarded"]
    );
}

/// The action at `needle` whose title holds `title_part`, with a client that has the text open.
fn find_action(text: &str, needle: &str, title_part: &str) -> (Client, Value) {
    let mut client = Client::start_server();
    client.open_document(URI, text);
    let action = client.find_code_action(URI, find_position(text, needle), title_part);
    (client, action)
}

fn apply_action_at(text: &str, needle: &str, title_part: &str) -> String {
    let (mut client, action) = find_action(text, needle, title_part);
    client.apply_action(URI, text, &action)
}

#[test]
fn instruction_action_changes_only_that_instruction() {
    for (name, needle, title_part, expected_new, expected_unchanged) in [
        ("speculate", "br i1 %c, label %then", "(speculate)", "%result = select", "%11 = phi"),
        ("speculate", "%v = load i8", "(speculate)", "%r = select", "%result = phi"),
        ("licm", "%11 = add", "(licm)", "preheader:", "body:\n\t%a = load"),
        (
            "sroa",
            "%slot = alloca i32\n  store i32 5",
            "(sroa)",
            "%v = phi i32 [ 5,",
            "%sum = alloca",
        ),
        (
            "forward-loads",
            "%v = load i32, ptr %again",
            "(forward-loads)",
            "ret i32 5",
            "%bits = load",
        ),
        ("dce", "%unused = load", "(dce)", "stays\n  %hangs", "%cycle = phi"),
        ("dce", "%lost = add", "(dce)", "%result = phi i32 [ %n, %loop ]", "%unused = load"),
        (
            "psub",
            "%d = sub i64 %a, %b\n  ret",
            "assuming",
            "(ptr %p, ptr %q)\n  ret i64",
            "%d = sub nsw",
        ),
        (
            "pointer-copies",
            "%again = inttoptr",
            "(pointer-copies)",
            "load i8, ptr %copy.ptr",
            "%bits = load",
        ),
        ("recover-geps", "%c = getelementptr", "(recover-geps)", "i64 %x, i64 %y\n", "shl nuw"),
        (
            "psub",
            "define i64 @one_object",
            "in @one_object (ptrtoaddr)",
            "%a = ptrtoaddr ptr %end",
            "%a = ptrtoint ptr %p",
        ),
    ] {
        let result = apply_action_at(&read_fixture(name), needle, title_part);
        assert!(
            result.contains(expected_new) && result.contains(expected_unchanged),
            "{title_part} at {needle}:\n{result}"
        );
    }
}

#[test]
fn disabled_action_has_reason() {
    for (name, needle, title_part, reason) in [
        ("cast-without-group", "br i1 %c, label %read", "(speculate)", "no `as:` group"),
        ("speculate", "br i1 %c, label %divide", "(speculate)", "`%b` may be zero"),
        ("licm", "%clobbered = load", "(licm)", "`store i32 %quotient"),
        ("sroa", "%passed = alloca", "(sroa)", "needs its address"),
        ("forward-loads", "%called = load", "(forward-loads)", "`call void @unknown()` may change"),
        ("psub", "%d = sub i64 %a, %b\n  ret", "llvm.psub (psub)", "different objects"),
        ("pointer-copies", "%p = inttoptr", "(pointer-copies)", "hold a pointer"),
        ("dce", "define void @untouched", "(dce)", "`optnone`"),
    ] {
        let (_, action) = find_action(&read_fixture(name), needle, title_part);
        assert!(
            action["disabled"]["reason"].as_str().unwrap_or_default().contains(reason),
            "{action}"
        );
    }
}

#[test]
fn file_actions_are_offered_on_header_and_proposed_syntax() {
    assert_eq!(
        apply_action_at(&read_fixture("strip-debug"), "; passes", "(strip-debug)"),
        read_fixture("strip-debug.after")
    );
    assert_eq!(
        apply_action_at(&read_fixture("export"), "opaque(\"spirv.Event", "(export)"),
        read_fixture("export.after")
    );
}

#[test]
fn inserted_line_offers_to_renumber() {
    let function =
        |lines: &str| format!("define i32 @f(i32 %0) {{\n  %2 = add i32 %0, 1\n{lines}}}\n");
    let after = function(
        "  %3 = mul i32 %2, 2\n  br label %4\n4: ; preds = %1\n  %5 = sub i32 %2, 1\n  ret i32 %5\n",
    );
    for inserted in ["%3", "%4", "%99"] {
        let rest = "  br label %3\n3: ; preds = %1\n  %4 = sub i32 %2, 1\n  ret i32 %4\n";
        let text = function(&format!("  {inserted} = mul i32 %2, 2\n{rest}"));
        assert_eq!(apply_action_at(&text, "mul", "number"), after, "{inserted}");
    }
}
