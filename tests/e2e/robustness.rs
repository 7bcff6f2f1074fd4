//! No input makes a request panic, overflow the stack or hang.

use support::{
    command::run_irlens, generate_text, get_case_count, get_repository_path, list_files,
    requests::send_all_requests,
};

#[test]
fn every_request_responds_on_complete_and_truncated_files() {
    let mut paths = list_files(&get_repository_path("tests/cases"), &["ll", "fir"]);
    fastrand::Rng::with_seed(3).shuffle(&mut paths);
    paths.truncate(get_case_count("ROBUST_FILES", 6));
    paths.extend(list_files(&get_repository_path("examples"), &["ll", "fir"]));
    let response_count: usize =
        paths.iter().map(|path| send_all_requests(path, get_case_count("ROBUST_PLACES", 25))).sum();
    assert!(response_count > 500, "{response_count}");
}

/// Runs every command, which must end normally, and returns the codes that `check` gives.
#[track_caller]
fn run_all_commands(text: &str) -> Vec<String> {
    let last_load = text.lines().zip(1..).filter(|(line, _)| line.contains("load")).last();
    let explain = format!("explain -- -:{}", last_load.map_or(1, |(_, number)| number));
    let analyses = ["layout", "speculation", "provenance", "alias", "casts"]
        .map(|name| format!("analyze {name} -"));
    let passes = "sroa,forward-loads,speculate,licm,psub,ptrtoaddr,pointer-copies,recover-geps,dce,strip-debug,export";
    let others =
        [explain, format!("transform --passes {passes} -"), "fmt -".into(), "graph tbaa -".into()];
    for command in analyses.iter().chain(&others) {
        let output = run_irlens(command.split(' '), text);
        assert!(
            matches!(output.status, Some(0 | 1)),
            "{command}: {:?} {}",
            output.status,
            output.stderr
        );
    }
    let records = run_irlens(["check", "--format", "json", "-"], text).parse_records();
    records.iter().map(|record| record["code"].as_str().unwrap().to_owned()).collect()
}

fn build_copy_function(ty: &str, attachment: &str) -> String {
    format!(
        "define void @f(ptr %p) {{\n  %s = alloca {ty}\n  %v = load {ty}, ptr %p{attachment}\n  store {ty} %v, ptr %s{attachment}\n  ret void\n}}\n"
    )
}

#[test]
fn exponentially_large_types_terminate() {
    let structs = generate_text(50, |n| format!("%t{} = type {{ %t{n}, %t{n} }}\n", n + 1));
    assert_eq!(
        run_all_commands(&format!(
            "%t0 = type {{ i8 }}\n{structs}{}",
            build_copy_function("%t50", "")
        )),
        [""; 0]
    );
    // These are aliases, so each stands for a literal type whose text doubles.
    let aliases = generate_text(50, |n| format!("%t{} = type [1 x {{ %t{n}, %t{n} }}]\n", n + 1));
    assert_eq!(
        run_all_commands(&format!("%t0 = type i8\n{aliases}{}", build_copy_function("%t50", "")))
            [0],
        "invalid-type"
    );
}

#[test]
fn long_type_chains_terminate() {
    const LENGTH: usize = 20_000;
    let structs = generate_text(LENGTH, |n| format!("%t{} = type {{ %t{n} }}\n", n + 1));
    assert_eq!(
        run_all_commands(&format!(
            "%t0 = type {{ i8 }}\n{structs}{}",
            build_copy_function(&format!("%t{LENGTH}"), "")
        )),
        [""; 0]
    );
    let aliases = generate_text(LENGTH, |n| format!("%t{} = type [1 x %t{n}]\n", n + 1));
    assert!(
        !run_all_commands(&format!(
            "%t0 = type i8\n{aliases}{}",
            build_copy_function(&format!("%t{LENGTH}"), "")
        ))
        .is_empty()
    );
}

#[test]
fn recursive_types_are_reported() {
    assert!(
        !run_all_commands(&format!(
            "%a = type {{ %b }}\n%b = type {{ [2 x %a] }}\n{}",
            build_copy_function("%a", "")
        ))
        .is_empty()
    );
}

#[test]
fn long_and_cyclic_metadata_chains_terminate() {
    const LENGTH: usize = 20_000;
    let chain =
        generate_text(LENGTH, |n| format!("!{} = !{{!\"t{n}\", !{}, i64 0}}\n", n + 1, n + 2));
    let text =
        format!("{}!0 = !{{!1, !1, i64 0}}\n{chain}", build_copy_function("i32", ", !tbaa !0"));
    assert_eq!(run_all_commands(&format!("{text}!{} = !{{!\"root\"}}\n", LENGTH + 1)), [""; 0]);
    assert!(
        !run_all_commands(&format!("{text}!{} = !{{!\"loop\", !1, i64 0}}\n", LENGTH + 1))
            .is_empty()
    );
}

#[test]
fn self_referential_unreachable_instructions_terminate() {
    let text = "define i32 @f(i1 %c) {\n  ret i32 0\ndead:\n  %p = getelementptr i8, ptr %p, i64 %i\n  \
        %i = add i64 %i, 1\n  %q = select i1 %c, ptr %q, ptr %r\n  %r = inttoptr i64 %n to ptr\n  \
        %n = ptrtoint ptr %q to i64\n  store i8 0, ptr %p\n  %v = load i32, ptr %q\n  br label %dead\n}\n";
    assert_eq!(run_all_commands(text), [""; 0]);
}

#[test]
fn exceeding_nesting_limit_reports_one_error() {
    let build_nested = |open: &str, middle: &str, close: &str| {
        [&open.repeat(50_000), middle, &close.repeat(50_000)].concat()
    };
    let texts = [
        ("llvm", "256", format!("@g = external global {}\n", build_nested("[1 x ", "i8", "]"))),
        ("llvm", "256", format!("!0 = {}\n", build_nested("!{", "", "}"))),
        ("fir", "2048", format!("func.func @f() {}\n", build_nested("{ a.b ", "", "}"))),
    ];
    for (language, limit, text) in texts {
        let records = run_irlens(["check", "--format", "json", "--language", language, "-"], text)
            .parse_records();
        assert_eq!(records.len(), 1, "{:?}", &records[..2]);
        assert!(records[0]["message"].as_str().unwrap().contains(limit), "{}", records[0]);
    }
}

#[test]
fn renumber_rejects_unclosed_function_ending_at_label() {
    let text = "define void @f() {\n3:\n  %1 = add i8 1, 1\n  br label %6\n6: ; preds = %3";
    let output = run_irlens(["transform", "--passes", "renumber", "-"], text);
    assert!(output.stderr.contains("refused `@f`"), "{output:#?}");
    assert_eq!(output.stdout, text);
}

/// Names, operands, lists, tokens and offsets are kept in narrow fields, with a pool for the rest.
#[test]
fn values_exceeding_compact_fields_keep_their_ranges() {
    let (name, padding) = ("n".repeat(300), "x".repeat(40_000));
    let arguments = generate_text(300, |_| "i64 4000000000, ".into());
    let vector = format!("<{}i8 1>", generate_text(99, |_| "i8 0, ".into()));
    let text = format!(
        "declare void @v(...)\n@s = constant [40000 x i8] c\"{padding}\"\n\
         define i8 @f(i1 %c) {{\n{}  call void (...) @v({arguments}i8 %{name})\n\
         %{name} = extractelement <100 x i8> {vector}, i64 -4000000000\n\
         %v = load i8, <100 x i8> {vector}\n  ret i8 %{name}\n}}\n",
        generate_text(230, |_| format!(";{padding}\n"))
    );
    let document = support::document::open_plain(&text);
    let errors = support::document::collect_errors(&document);
    let error_texts = Vec::from_iter(errors.iter().map(|error| &text[error.range]));
    assert_eq!(error_texts, [format!("%{name}"), format!("<100 x i8> {vector}")]);
    let definition = irlens_ide::find_definitions(&document, errors[0].range.start());
    assert_eq!(usize::from(definition[0].start()), text.find(&format!("%{name} =")).unwrap());
    assert_eq!(usize::from(definition[0].len()), 301);
}
