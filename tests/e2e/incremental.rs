//! Which queries rerun after each kind of edit, and that an edited document equals a fresh one.

use irlens_base::{TextRange, TextSize};
use irlens_db::{Cancelled, Document, Encoding, Language, PendingEditCount, QueryRunCounts};
use irlens_syntax::ll;
use support::{
    document::open_chunked, generate_text, get_case_count, get_repository_path, list_files,
};

fn to_text_range(range: std::ops::Range<usize>) -> TextRange {
    TextRange::new(TextSize::new(range.start as u32), TextSize::new(range.end as u32))
}

const MODULE: &str = r#"target triple = "x86_64-unknown-linux-gnu"
%pair = type { i32, i32 }
@unused = global i32 0
define i32 @callee(i32 %n) {
  %twice = add i32 %n, %n
  ret i32 %twice
}
define i32 @caller() #0 {
  %r = call i32 @callee(i32 1)
  ret i32 %r
}
define i32 @reader(ptr %p) {
  %whole = load %pair, ptr %p
  %first = load i32, ptr %p, !range !0
  ret i32 %first
}
attributes #0 = { nounwind }
!0 = !{i32 0, i32 10}
!1 = !{!"unused"}
"#;

/// How many of the nine chunks are lowered and checked after `old` becomes `new`.
#[track_caller]
fn count_reruns(old: &str, new: &str) -> (usize, usize) {
    let mut document = open_chunked(MODULE, Language::Llvm, 1);
    assert_eq!((irlens_ide::collect_diagnostics(&document), document.chunks().len()), (vec![], 9));
    document.take_query_run_counts();
    let start = MODULE.find(old).unwrap();
    document.edit(to_text_range(start..start + old.len()), new);
    irlens_ide::collect_diagnostics(&document);
    let runs = document.take_query_run_counts();
    assert_eq!(runs.trees, 0, "diagnostics need no rowan tree");
    (runs.lowerings, runs.checks)
}

#[test]
fn typing_in_a_body_rechecks_that_chunk_alone() {
    assert_eq!(count_reruns("add i32", "mul nsw i32"), (1, 1));
    assert_eq!(count_reruns("%n, %n", "%n, %"), (1, 1));
    assert_eq!(count_reruns("  ret i32 %twice", "\n\n; moved down\n  ret i32 %twice"), (1, 1));
}

#[test]
fn changing_a_symbol_rechecks_only_its_readers() {
    assert_eq!(count_reruns("unused =", "renamed ="), (1, 1));
    assert_eq!(count_reruns("callee(i32 %n", "renamed(i32 %n"), (1, 2));
    assert_eq!(count_reruns("nounwind", "noinline"), (1, 2));
    assert_eq!(count_reruns("i32 10", "i32 20"), (1, 2));
    assert_eq!(count_reruns("\"unused\"", "\"other\""), (1, 1));
}

#[test]
fn changing_a_type_lowers_its_users_again() {
    assert_eq!(count_reruns("{ i32, i32 }", "{ i64, i32 }"), (2, 2));
}

#[test]
fn changing_the_target_reruns_everything() {
    assert_eq!(count_reruns("x86_64", "aarch64"), (9, 9));
}

#[test]
fn data_layouts_are_compared_by_value() {
    let text = format!("target datalayout = \"e-as:0:1-i64:64\"\n{MODULE}");
    let mut document = open_chunked(&text, Language::Llvm, 1);
    let mut count_runs = |old, new| {
        irlens_ide::collect_diagnostics(&document);
        document.take_query_run_counts();
        replace_first(&mut document, old, new);
        irlens_ide::collect_diagnostics(&document);
        let runs = document.take_query_run_counts();
        (runs.data_layouts, runs.lowerings)
    };
    assert_eq!(count_runs("{ i32, i32 }", "{ i64, i32 }"), (0, 2));
    assert_eq!(count_runs("as:0:1-i64:64", "i64:64-as:0:1"), (1, 1));
    assert_eq!(count_runs("as:0:1", "as:0:2"), (1, 9));
}

const GUARDED_LOAD: &str = "\
%pair = type { i32, i32 }
@table = global [2 x i32] zeroinitializer, align 4
declare void @callee() #0
define i32 @unrelated(i32 %n) {
  %twice = add i32 %n, %n
  ret i32 %twice
}
define i32 @reader(i1 %c) {
entry:
  call void @callee()
  br i1 %c, label %then, label %done
then:
  %field = getelementptr %pair, ptr @table, i64 0, i32 1
  %value = load i32, ptr %field, align 4
  ret i32 %value
done:
  ret i32 0
}
attributes #0 = { nounwind }
";

fn replace_first(document: &mut Document, old: &str, new: &str) {
    let start = document.text().find(old).unwrap();
    document.edit(to_text_range(start..start + old.len()), new);
}

/// Returns the hover on `needle` and the inlay hints, and the runs of the per-function queries:
/// control flow, MemorySSA, speculation verdicts and storage subsets.
fn run_requests(document: &Document, needle: &str) -> (String, [usize; 4]) {
    document.take_query_run_counts();
    let offset = TextSize::new(document.text().find(needle).unwrap() as u32);
    let hover = irlens_ide::compute_hover(document, offset).unwrap().markdown;
    let line = document.get_line_range_at(offset).unwrap();
    let hints =
        irlens_ide::compute_inlay_hints(document, line, &[irlens_ide::HintKind::GuardedLoad]);
    let labels = Vec::from_iter(hints.into_iter().map(|hint| hint.label));
    let QueryRunCounts {
        control_flows, memory_ssas, speculation_verdicts, storage_analyses, ..
    } = document.take_query_run_counts();
    (
        format!("{hover}\n{labels:?}"),
        [control_flows, memory_ssas, speculation_verdicts, storage_analyses],
    )
}

/// Runs the requests on `needle` before and after `old` becomes `new`. Returns whether their result
/// changed, and the query runs after the edit.
#[track_caller]
fn rerun_requests(
    text: &str,
    language: Language,
    needle: &str,
    [old, new]: [&str; 2],
) -> (bool, [usize; 4]) {
    let mut document = open_chunked(text, language, 1);
    let (before, _) = run_requests(&document, needle);
    replace_first(&mut document, old, new);
    let (after, runs) = run_requests(&document, needle);
    assert_eq!(after, run_requests(&open_chunked(&document.text(), language, 1), needle).0);
    (after != before, runs)
}

#[test]
fn checking_caches_no_function_analysis() {
    let document = open_chunked(GUARDED_LOAD, Language::Llvm, 1);
    irlens_ide::collect_diagnostics(&document);
    let runs = document.take_query_run_counts();
    assert_eq!([runs.control_flows, runs.memory_ssas, runs.speculation_verdicts], [0; 3]);
}

#[test]
fn second_hover_runs_no_query() {
    let document = open_chunked(GUARDED_LOAD, Language::Llvm, 1);
    let (first, runs) = run_requests(&document, "load i32");
    assert_eq!(runs, [1, 1, 1, 0]);
    assert_eq!(run_requests(&document, "load i32"), (first, [0; 4]));
}

#[test]
fn function_analyses_rerun_only_when_a_dependency_changes() {
    let rerun = |old, new| rerun_requests(GUARDED_LOAD, Language::Llvm, "load i32", [old, new]);
    assert_eq!(rerun("add i32", "mul i32"), (false, [0; 4]));
    assert_eq!(rerun("@unrelated", "@renamed"), (false, [0; 4]));

    // The control flow depends on no symbol.
    assert_eq!(rerun("nounwind", "memory(none)"), (true, [0, 1, 1, 0]));
    assert_eq!(rerun("@callee() #0", "@callee() memory(none)"), (true, [0, 1, 1, 0]));
    assert_eq!(rerun("[2 x i32]", "[1 x i32]"), (true, [0, 1, 1, 0]));

    assert_eq!(rerun("{ i32, i32 }", "{ i64, i32 }"), (true, [1, 1, 1, 0]));
    assert_eq!(rerun("i32 1\n", "i32 0\n"), (true, [1, 1, 1, 0]));
}

#[test]
fn storage_subsets_rerun_only_when_a_dependency_changes() {
    let text = r#"!element = i32
func.func @unrelated() {
  %c1 = arith.constant 1 : index
  return
}
func.func @f() {
  %block = fir.alloca !fir.array<8xi8>
  %address = fir.convert %block : (!fir.ref<!fir.array<8xi8>>) -> !fir.ref<!element>
  %a = fir.declare %address storage(%block[0]) {uniq_name = "_QFfEa"} : (!fir.ref<!element>, !fir.ref<!fir.array<8xi8>>) -> !fir.ref<!element>
  return
}
"#;
    let rerun = |old, new| rerun_requests(text, Language::Fir, "fir.declare", [old, new]);
    assert_eq!(rerun("constant 1", "constant 2"), (false, [0; 4]));
    assert_eq!(rerun("= i32", "= i64"), (true, [0, 0, 0, 1]));
}

#[test]
fn reordering_duplicate_definitions_moves_the_error() {
    let (moved, rest) =
        ("@g = global i8 1\n", "@a = global i8 0\n@g = global i8 2\n@b = global i8 0\n");
    let mut document = open_chunked(&[rest, moved].concat(), Language::Llvm, 1);
    let list_error_lines = |document: &Document| {
        let problems = irlens_ide::collect_diagnostics(document).into_iter();
        Vec::from_iter(
            problems.map(|problem| document.get_line_number(problem.diagnostic.range.start())),
        )
    };
    assert_eq!(list_error_lines(&document), [4]);
    document.edit_text(to_text_range(rest.len()..rest.len() + moved.len()), "");
    document.edit(to_text_range(0..0), moved);
    assert_eq!(list_error_lines(&document), [3]);
}

#[test]
fn unterminated_comment_includes_text_inserted_before_a_dump_banner() {
    let open = "@a = global i8 0 /* open\n";
    let mut document =
        open_chunked(&format!("{open}; *** IR Dump After X on f ***\n"), Language::Llvm, 1);
    document.edit(to_text_range(open.len()..open.len()), "@a = global i8 1 */\n");
    assert_eq!(irlens_ide::collect_diagnostics(&document), []);
}

#[test]
fn adding_a_use_rechecks_uselistorder() {
    let format_user =
        |name| format!("define void @{name}() {{\n  store i8 0, ptr @g\n  ret void\n}}\n");
    let text = format!(
        "{}{}@g = global i8 0\nuselistorder ptr @g, {{ 1, 0 }}\n",
        format_user("a"),
        format_user("b")
    );
    let mut document = open_chunked(&text, Language::Llvm, 1);
    assert_eq!(irlens_ide::collect_diagnostics(&document), []);
    document.edit(to_text_range(0..0), &format_user("c"));
    assert_eq!(
        irlens_ide::collect_diagnostics(&document)[0].diagnostic.code.name,
        "use-list-order"
    );
}

#[test]
fn type_change_propagates_through_a_global_in_an_edited_chunk() {
    let text = "%t = type i32\n@g = global %t 1\n\
                define i32 @f() {\n  %v = load i32, ptr @g\n  ret i32 %v\n}\n";
    let mut document = open_chunked(text, Language::Llvm, 1);
    assert_eq!(irlens_ide::collect_diagnostics(&document), []);
    let end_of_global = text.find("\ndefine").unwrap();
    document.edit_text(to_text_range(end_of_global..end_of_global), " ; edited");
    document.edit(to_text_range(10..13), "i16");
    assert_eq!(
        irlens_ide::collect_diagnostics(&document)[0].diagnostic.code.name,
        "foreign-access"
    );
}

#[test]
fn oversized_item_gets_its_own_chunk() {
    let huge = format!("@huge = constant [900 x i8] c\"{}\"\n", "a".repeat(900));
    let (before, after) = ("@before = global i8 0\n", "@after = global i8 0\n");
    let document = open_chunked(&[before, &huge, after].concat(), Language::Llvm, 100);
    assert_eq!(Vec::from_iter(document.chunks().map(|chunk| chunk.text())), [before, &huge, after]);
}

fn load_samples() -> Vec<(String, Language)> {
    let paths = ["tests/cases", "examples"]
        .into_iter()
        .flat_map(|directory| list_files(&get_repository_path(directory), &["ll", "fir"]));
    paths
        .map(|path| (std::fs::read_to_string(&path).unwrap(), Language::from_path(&path).unwrap()))
        .collect()
}

#[test]
fn diagnostics_are_independent_of_chunk_size() {
    for (text, language) in load_samples() {
        let whole = irlens_ide::collect_diagnostics(&open_chunked(&text, language, usize::MAX / 4));
        for size in [1, 100] {
            assert_eq!(
                irlens_ide::collect_diagnostics(&open_chunked(&text, language, size)),
                whole,
                "{text}"
            );
        }
    }
}

/// With tiny chunks every item is oversized, so requests parse only an excerpt of it.
#[test]
fn requests_on_excerpts_match_the_full_tree() {
    let samples = load_samples();
    for seed in 0..get_case_count("EXCERPTS", 150) as u64 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut text, language) = random.choice(&samples).unwrap().clone();
        let (range, replacement) = generate_edit(&mut random, &text);
        text.replace_range(range.clone(), &replacement);
        let [excerpts, whole] = [1, usize::MAX / 4].map(|size| open_chunked(&text, language, size));
        let [excerpt_tokens, whole_tokens] =
            [&excerpts, &whole].map(|document| irlens_ide::compute_semantic_tokens(document, None));
        assert_eq!(excerpt_tokens, whole_tokens, "seed {seed}");
        let offsets = (0..6).map(|_| random.usize(..=text.len())).chain([range.start]);
        for index in offsets.map(|index| text.floor_char_boundary(index)) {
            let (offset, visible_range) = (
                to_text_range(index..index).start(),
                to_text_range(index..text.floor_char_boundary(index + 90)),
            );
            let answers = [&excerpts, &whole].map(|document| {
                let actions =
                    irlens_ide::collect_actions(document, to_text_range(index..index)).into_iter();
                let fixes = actions
                    .filter(|action| action.fixed_diagnostic.is_some())
                    .map(|action| action.resolve_edits(document));
                (
                    irlens_ide::compute_hover(document, offset),
                    irlens_ide::compute_selection_ranges(document, offset),
                    irlens_ide::rename_symbol(document, offset, "fresh"),
                    irlens_ide::compute_semantic_tokens(document, Some(visible_range)),
                    Vec::from_iter(fixes),
                )
            });
            assert_eq!(answers[0], answers[1], "seed {seed}, byte {index}");
            if let Ok(edits) = irlens_ide::format_document(&whole, Some(visible_range)) {
                assert_eq!(
                    irlens_ide::format_document(&excerpts, Some(visible_range)),
                    Ok(edits),
                    "seed {seed}, byte {index}"
                );
            }
        }
    }
}

#[test]
fn canceled_refresh_resumes_without_losing_invalidations() {
    let blocks = generate_text(2000, |i| format!("b{i}:\n  br label %b{}\n", i + 1));
    let text = format!(
        "%t = type {{ i8 }}\n@g = external global %t\n\
         define void @long() {{\n  %a = alloca %t\n  br label %b0\n{blocks}b2000:\n  ret void\n}}\n\
         define i8 @short() {{\n  %v = load i8, ptr @table\n  ret i8 %v\n}}\n\
         @table = alias i8, ptr @g\n"
    );
    let mut document = open_chunked(&text, Language::Llvm, 1);
    let before = irlens_ide::collect_diagnostics(&document);
    let body = text.find("{ i8 }").unwrap();
    document.edit_text(to_text_range(body..body + 6), "opaque");
    let pending_edits = PendingEditCount::default();
    pending_edits.add_edit();
    let refresh = std::panic::AssertUnwindSafe(|| document.refresh_until_edited(&pending_edits));
    assert!(Cancelled::catch(refresh).is_err());
    pending_edits.remove_edit();
    document.refresh_until_edited(&pending_edits);
    let fresh = irlens_ide::collect_diagnostics(&open_chunked(&document.text(), Language::Llvm, 1));
    assert_ne!(fresh, before);
    assert_eq!(irlens_ide::collect_diagnostics(&document), fresh);
}

#[test]
fn diagnostics_are_independent_of_line_endings_and_white_space() {
    let list_diagnostics = |text: &str, language| {
        let document = open_chunked(text, language, 1 << 15);
        let problems = irlens_ide::collect_diagnostics(&document);
        Vec::from_iter(problems.iter().map(|problem| {
            (
                document.get_line_number(problem.diagnostic.range.start()),
                problem.diagnostic.code.name,
            )
        }))
    };
    // `split-file` rejects white space after a section's name.
    let add_trailing_space = |line: &str| {
        if line.contains("--- ") { line.to_owned() } else { line.replace('\n', " \n") }
    };
    // A line break inside a string is part of its value.
    let has_no_long_string =
        |text: &str| text.lines().all(|line| line.matches('"').count() % 2 == 0);
    for (text, language) in load_samples().into_iter().filter(|(text, _)| has_no_long_string(text))
    {
        let variants = [
            text.replace('\n', "\r\n"),
            text.replace("\n  ", "\n\t"),
            text.split_inclusive('\n').map(add_trailing_space).collect(),
            text.trim_end().into(),
        ];
        for variant in variants {
            assert_eq!(
                list_diagnostics(&variant, language),
                list_diagnostics(&text, language),
                "{variant}"
            );
        }
    }
}

const MUTATIONS: &[&str] = &[
    "",
    "",
    "\"",
    "{",
    "}",
    "(",
    ")",
    "/*",
    "*/",
    ";",
    "//",
    "\n",
    "\r\n",
    " ",
    ",",
    "%",
    "@",
    "!",
    "#",
    "0",
    "7",
    "x",
    "é",
    "😀",
    "define ",
    "\n}\n",
    "\n@g = ",
    "\n!0 = ",
    "\n%t = type ",
    "\n;--- a.ll\n",
    "; RUN: split-file %s %t\n",
    "\n// -----\n",
    "\n; *** IR Dump After X on f ***\n",
];

fn generate_edit(random: &mut fastrand::Rng, text: &str) -> (std::ops::Range<usize>, String) {
    let mut pick_offset = || text.floor_char_boundary(random.usize(..=text.len()));
    let (start, other) = (pick_offset(), pick_offset());
    let line = |index: usize| {
        text[..index].rfind('\n').map_or(0, |newline| newline + 1)
            ..text[index..].find('\n').map_or(text.len(), |newline| index + newline + 1)
    };
    match random.u8(..8) {
        0 => (line(start), String::new()),
        1 => (line(start).start..line(start).start, text[line(other)].to_owned()),
        2 => (start..text.floor_char_boundary(start + random.usize(..200)), String::new()),
        _ => (
            start..text.floor_char_boundary(start + random.usize(..3)),
            MUTATIONS[random.usize(..MUTATIONS.len())].to_owned(),
        ),
    }
}

#[test]
fn incremental_parse_equals_a_full_parse() {
    let mut samples = load_samples();
    samples.retain(|(text, language)| *language == Language::Llvm && text.contains("br "));
    for seed in 0..get_case_count("EDIT_SESSIONS", 150) as u64 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut text = random.choice(&samples).unwrap().0.clone();
        for step in 0..6 {
            let before = text.clone();
            let (range, replacement) = generate_edit(&mut random, &text);
            text.replace_range(range, &replacement);
            let previous_parse = ll::parse(&before);
            let options = ll::ParseOptions {
                previous_parse: Some(&previous_parse),
                ..ll::ParseOptions::default()
            };
            let [copied, fresh] = [ll::parse_with(&text, options), ll::parse(&text)]
                .map(|parse| (parse.build_green_tree(), parse.is_unterminated, parse.errors));
            assert!(copied == fresh, "seed {seed}, step {step}:\n{before}\n{text}");
        }
    }
}

/// The hovers on the first loads and stores. Repeating them after each edit exposes a stale cache.
fn hover_memory_accesses(document: &Document) -> Vec<Option<String>> {
    let text = document.text();
    let accesses =
        ["load ", "store "].into_iter().flat_map(|opcode| text.match_indices(opcode).take(2));
    let hovers =
        accesses.map(|(index, _)| irlens_ide::compute_hover(document, TextSize::new(index as u32)));
    hovers.map(|hover| Some(hover?.markdown)).collect()
}

#[test]
fn edited_document_equals_a_fresh_document() {
    let samples = load_samples();
    for seed in 0..get_case_count("EDIT_SESSIONS", 150) as u64 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut text, language) = samples[random.usize(..samples.len())].clone();
        let mut document = open_chunked(&text, language, [1, 40, 300][random.usize(..3)]);
        for step in 0..12 {
            let (range, replacement) = generate_edit(&mut random, &text);
            // Through positions, as the server does.
            let encoding = [Encoding::Utf8, Encoding::Utf16][random.usize(..2)];
            let [start, end] = [range.start, range.end].map(|index| {
                let position = document.offset_to_position(TextSize::new(index as u32), encoding);
                let line_breaks = text[..index].match_indices(['\r', '\n']);
                let line =
                    line_breaks.filter(|&(start, _)| !text[start..].starts_with("\r\n")).count();
                assert_eq!(position.line as usize, line);
                let between_cr_and_lf =
                    text[..index].ends_with('\r') && text[index..].starts_with('\n');
                assert_eq!(
                    usize::from(document.position_to_offset(position, encoding)),
                    index - usize::from(between_cr_and_lf)
                );
                index
            });
            document.edit_text(to_text_range(start..end), &replacement);
            text.replace_range(range, &replacement);
            if random.u8(..4) > 0 {
                document.refresh();
                assert_eq!(document.text(), text);
                let fresh_document = open_chunked(&text, language, usize::MAX / 4);
                assert_eq!(
                    hover_memory_accesses(&document),
                    hover_memory_accesses(&fresh_document),
                    "seed {seed}, step {step}:\n{text}"
                );
                let fresh = irlens_ide::collect_diagnostics(&fresh_document);
                let edited = irlens_ide::collect_diagnostics(&document);
                let differing = Vec::from_iter(
                    edited
                        .iter()
                        .chain(&fresh)
                        .filter(|problem| !edited.contains(problem) || !fresh.contains(problem)),
                );
                assert!(edited == fresh, "seed {seed}, step {step}: {differing:?}\n{text}");
            }
        }
    }
}
