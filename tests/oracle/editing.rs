//! Rename and formatting never change what LLVM makes of a file, and LLVM's output needs no formatting.
//!
//! `IRLENS_EDITING_FILES` sets how many files of the corpus are tried.

use std::collections::HashMap;

use irlens_base::{TextSize, apply_edits};
use irlens_db::{Document, DocumentOptions, Language};
use irlens_syntax::ll::{self, Cursor, SyntaxKind as K};
use support::{
    command::run_command,
    document::open_plain,
    get_case_count, get_repository_path,
    llvm::{find_tool, sample_valid_files},
};

/// The module as LLVM prints it, or LLVM's error message.
fn print_with_llvm(text: &str) -> Result<String, String> {
    let finished = run_command(find_tool("opt").arg("-S"), text);
    if finished.is_success() { Ok(finished.stdout) } else { Err(finished.stderr) }
}

/// The first line that formatting would change.
fn find_unformatted_line(text: &str) -> Option<String> {
    let document = open_plain(text);
    let offset = match irlens_ide::format_document(&document, None) {
        Ok(edits) => edits.first()?.range.start(),
        Err(reason) => return Some(reason),
    };
    text.lines().nth(document.get_line_number(offset) as usize - 1).map(str::to_owned)
}

#[test]
fn rename_and_format_preserve_corpus_modules() {
    let (mut failures, mut files, mut renames) = (Vec::new(), 0, 0);
    for path in sample_valid_files("ll", get_case_count("IRLENS_EDITING_FILES", 40)) {
        // irlens rewrites only UTF-8, and `opt` refuses some triples that `llvm-as` takes.
        let Ok(text) = std::fs::read_to_string(&path) else { continue };
        let Ok(expected_module) = print_with_llvm(&text) else { continue };
        files += 1;
        let results = [
            check_format(&text, &expected_module),
            check_renames(&text, &expected_module, &mut renames),
        ];
        let results = results.into_iter().filter_map(Result::err);
        failures.extend(results.map(|failure| format!("{}: {failure}", path.display())));
    }
    println!("{files} files, {renames} renames");
    assert!(renames > files && failures.is_empty(), "{}", failures.join("\n"));
}

fn check_format(text: &str, expected_module: &str) -> Result<(), String> {
    let formatted = apply_edits(text, &irlens_ide::format_document(&open_plain(text), None)?);
    if let Some(line) = find_unformatted_line(&formatted) {
        return Err(format!("formatting again changes `{line}`"));
    }
    if let Some(line) = find_unformatted_line(expected_module) {
        return Err(format!("formatting changes LLVM's `{line}`"));
    }
    if formatted != text && print_with_llvm(&formatted)? != expected_module {
        return Err("formatting changes the module".into());
    }
    Ok(())
}

/// Renames a few names of each kind, one after the other.
fn check_renames(original: &str, expected_module: &str, renames: &mut usize) -> Result<(), String> {
    let (mut text, mut random) = (original.to_owned(), fastrand::Rng::with_seed(22));
    let is_number =
        |token: Cursor| token.text().trim_matches(['%', '@', ':']).parse::<u32>().is_ok();
    let kinds: [&dyn Fn(Cursor) -> bool; 7] = [
        &|token| token.kind() == K::LocalName,
        &|token| token.kind() == K::LocalName && is_number(token),
        &|token| token.kind() == K::Label,
        &|token| token.kind() == K::GlobalName,
        &|token| token.kind() == K::ComdatName,
        // LLVM prints numbered types first, so naming one reorders its output.
        &|token| token.kind() == K::TypeName && !is_number(token),
        &|token| matches!(token.kind(), K::MdId | K::AttrGroupId),
    ];
    let mut renamed_tokens = Vec::new();
    for (round, is_selected) in kinds.iter().cycle().take(2 * kinds.len()).enumerate() {
        let parse = ll::parse(&text);
        let tokens: Vec<Cursor> =
            parse.root().descendants().filter(|&it| is_selected(it)).collect();
        let Some(token) = random.choice(tokens) else { continue };
        let name = match token.kind() {
            K::MdId | K::AttrGroupId => format!("{}", 9_000_000 + round),
            _ => format!("new{}{round}", if round % 3 == 0 { " " } else { "." }),
        };
        let offset = token.range().start() + TextSize::new(1);
        // Intrinsics keep their names, and the keys in `memory(...)` are no labels.
        let Ok(edits) = irlens_ide::rename_symbol(&open_plain(&text), offset, &name) else {
            continue;
        };
        renamed_tokens.push(token.text().to_owned());
        text = apply_edits(&text, &edits);
    }
    *renames += renamed_tokens.len();
    match print_with_llvm(&text) {
        Ok(renamed) if normalize_names(&renamed) == normalize_names(expected_module) => Ok(()),
        Ok(_) => Err(format!("renaming {renamed_tokens:?} changes the module")),
        Err(message) => Err(format!("after renaming {renamed_tokens:?}: {message}")),
    }
}

/// The tokens of LLVM's output, with each name replaced by the order of its first appearance.
fn normalize_names(text: &str) -> Vec<String> {
    let parse = ll::parse(text);
    let (mut seen, mut tokens) = (HashMap::new(), Vec::new());
    let mut number = |key: String| {
        let next = seen.len();
        format!("name {}", seen.entry(key).or_insert(next))
    };
    for item in parse.root().children() {
        let function_name = item.find_child(K::GlobalName).map_or("@", Cursor::text);
        let entry_label =
            item.find_child(K::Body).and_then(|it| it.find_child(K::Block)?.find_child(K::Label));
        let entry = entry_label.map(Cursor::range);
        // The function whose block a `blockaddress` names, and where that ends.
        let (mut addressed, mut skipped_until) =
            ((function_name, TextSize::default()), TextSize::default());
        for element in item.descendants() {
            let (text, range) = (element.text(), element.range());
            let function = if range.end() <= addressed.1 { addressed.0 } else { function_name };
            match element.kind() {
                _ if range.end() <= skipped_until || Some(range) == entry => {}
                K::BlockAddress => {
                    addressed = (element.find_child(K::GlobalName).unwrap().text(), range.end())
                }
                K::ComdatRef => {
                    skipped_until = range.end();
                    let name =
                        element.find_child(K::ComdatName).map_or(function_name, Cursor::text);
                    tokens.push(number(format!("${}", &name[1..])));
                }
                K::LocalName => tokens.push(number(format!("{function} {}", &text[1..]))),
                K::Label => {
                    tokens.push(number(format!("{function_name} {}", &text[..text.len() - 1])))
                }
                K::GlobalName | K::TypeName | K::ComdatName => tokens.push(number(text.to_owned())),
                _ if element.is_token() => tokens.push(text.to_owned()),
                _ => {}
            }
        }
    }
    tokens
}

#[test]
fn clang_output_and_pass_logs_need_no_formatting() {
    let source = "struct A { virtual ~A(); int x[4]; }; void g(int, ...);
        int f(A *a, int n) { int s = 0;
          try { for (int i = 0; i < n; i++) { s += a->x[i]; g(s, 1.5, \"é\"); } } catch (A &) { return -1; }
          switch (s) { case 1: delete a; break; case 9: g(2); } asm volatile(\"nop\"); return s; }
        A::~A() {}";
    for target in ["x86_64-linux-gnu", "x86_64-windows-msvc"] {
        for level in ["-O0", "-O2"] {
            let flags = ["-xc++", "-g", "-S", "-emit-llvm", "-o-", "-", "-target", target, level];
            let text = run_command(find_tool("clang").args(flags), source).expect_success();
            assert_eq!(find_unformatted_line(&text), None, "{target} {level}");
            let log = run_command(
                find_tool("opt").args(["-O1", "-print-changed", "-disable-output"]),
                &text,
            )
            .stderr;
            assert_eq!(
                irlens_ide::format_document(
                    &Document::new(log, Language::Llvm, DocumentOptions::default()),
                    None
                ),
                Ok(vec![])
            );
        }
    }
}

#[test]
fn every_link_of_the_reference_is_an_anchor_of_the_langref() {
    let langref = std::fs::read_to_string("/usr/share/doc/llvm-22-doc/html/LangRef.html").unwrap();
    let words = std::fs::read_to_string(get_repository_path(
        "analysis/ide/src/reference/llvm_keywords.txt",
    ))
    .unwrap();
    let headings =
        words.lines().filter(|it| !it.starts_with(' ')).filter_map(|it| it.split(" = ").next());
    for anchor in headings.filter_map(|heading| Some(heading.split_once(" #")?.1)) {
        assert!(langref.contains(&format!("id=\"{anchor}\"")), "{anchor}");
    }
}
