//! Single-line mutations of fresh compiler output get the verdict that `llvm-as` gives them.
//!
//! `IRLENS_MUTATIONS` sets how many are made.

use std::process::Command;

use fastrand::Rng;
use irlens_syntax::ll::{SyntaxKind, Token, lex};
use support::{
    command::run_command,
    document::{collect_errors, open_with_version},
    get_case_count, get_repository_path,
    llvm::{assemble_module, find_tool},
};

const TYPES: &[&str] = &["i1", "i8", "i32", "i64", "ptr", "float", "double", "void", "<2 x i32>"];

fn compile_sources() -> Vec<String> {
    let source = |name: &str| get_repository_path("tests/oracle/mutations").join(name);
    let mut commands = Vec::new();
    for options in [&["-O0"][..], &["-O2"], &["-O1", "-g", "-fno-discard-value-names"]] {
        for name in ["records.c", "shapes.cpp"] {
            let mut clang = find_tool("clang");
            clang.args(["-S", "-emit-llvm", "-o-"]).args(options).arg(source(name));
            commands.push(clang);
        }
    }
    // rustc emits a later release than `llvm-as`, which reads this program's output all the same.
    for option in ["-Copt-level=0", "-Copt-level=2", "-g"] {
        let mut rustc = Command::new("rustc");
        rustc.args(["--crate-type=lib", "--emit=llvm-ir=-", option]).arg(source("tokens.rs"));
        commands.push(rustc);
    }
    commands.iter_mut().map(|command| run_command(command, "").expect_success()).collect()
}

/// `text` with one mutation, or `None` if the chosen mutation does not apply to the chosen line.
fn mutate_line(text: &str, rng: &mut Rng) -> Option<String> {
    let mut lines: Vec<String> = text.lines().map(Into::into).collect();
    let line_index = rng.usize(..lines.len() - 1);
    lex(&lines[line_index]).next()?;
    match rng.u8(..7) {
        0 => _ = lines.remove(line_index),
        1 => lines.insert(line_index, lines[line_index].clone()),
        2 => lines.swap(line_index, line_index + 1),
        kind => lines[line_index] = change_token(text, &lines[line_index], kind, rng)?,
    }
    Some(lines.join("\n"))
}

fn change_token(text: &str, line: &str, kind: u8, rng: &mut Rng) -> Option<String> {
    use SyntaxKind::*;
    let is_candidate = |token: &Token| match kind {
        3 => token.kind.is_type(),
        4 => matches!(token.kind, LocalName | GlobalName | MdId | AttrGroupId | ComdatName),
        5 => token.kind == Int,
        _ => token.kind == Comma,
    };
    let mut choose_token = |tokens: Vec<Token>| rng.choice(tokens);
    let token = choose_token(lex(line).filter(is_candidate).collect())?;
    let old = &line[token.range()];
    let new = match token.kind {
        Comma => "".into(),
        Int => rng.choice([-1, 0, 1, 2, 3, 7, 16, 100, 1i64 << 32])?.to_string(),
        _ if kind == 3 => rng.choice(TYPES)?.to_string(),
        _ => match choose_token(lex(text).filter(|other| other.kind == token.kind).collect())? {
            _ if rng.u8(..4) == 0 => format!("{old}1"),
            other => text[other.range()].into(),
        },
    };
    Some(format!("{}{new}{}", &line[..token.start as usize], &line[token.end as usize..]))
}

fn collect_error_messages(text: &str) -> Vec<String> {
    collect_errors(&open_with_version(text, 22)).into_iter().map(|error| error.message).collect()
}

/// The first line that differs, before and after.
fn describe_change<'t>(before: &'t str, after: &'t str) -> String {
    let differing = before.lines().zip(after.lines()).find(|(old, new)| old != new);
    differing.map(|(old, new)| format!("- {old}\n+ {new}")).unwrap_or_default()
}

#[test]
fn mutant_verdicts_match_llvm() {
    let originals = compile_sources();
    for original in &originals {
        assemble_module(original).expect_success();
        assert_eq!(collect_error_messages(original), Vec::<String>::new());
    }
    let (count, mut rng) = (get_case_count("IRLENS_MUTATIONS", 300), Rng::with_seed(3));
    let mutants = std::iter::repeat_with(|| {
        let original = rng.choice(&originals)?;
        Some((
            original,
            mutate_line(original, &mut rng).filter(|text| text != original.trim_end())?,
        ))
    });
    let (mut disagreements, mut rejected, mut single_error_count) = (0, 0, 0);
    for (original, text) in mutants.flatten().take(count) {
        let (llvm, errors) = (assemble_module(&text), collect_error_messages(&text));
        rejected += usize::from(!llvm.is_success());
        single_error_count += usize::from(!llvm.is_success() && errors.len() == 1);
        if llvm.is_success() != errors.is_empty() {
            disagreements += 1;
            let verdict = llvm.stderr.lines().take(2).collect::<Vec<_>>();
            println!(
                "{}\nllvm-as: {verdict:?}\nirlens: {errors:?}\n",
                describe_change(original, &text)
            );
        }
    }
    println!(
        "{disagreements} of {count} disagree; {single_error_count} of {rejected} rejected give one error"
    );
    assert!(disagreements * 200 <= count, "{disagreements} of {count} verdicts differ");
}
