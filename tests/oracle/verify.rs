//! The verifier's verdict against `llvm-as`: on every case, and on seeded random control flow.
//! `IRLENS_GRAPHS` sets how many functions of each kind are made.

use std::fmt::Write;

use fastrand::Rng;
use irlens_base::Severity;
use irlens_db::{Document, DocumentOptions, Language};
use support::{
    command::run_irlens, get_case_count, get_repository_path, list_files, llvm::assemble_module,
};

#[test]
fn case_verdicts_match_llvm() {
    let mut compared = 0;
    for path in list_files(&get_repository_path("tests/cases"), &["ll"]) {
        let name = path.to_str().unwrap();
        let records =
            run_irlens(["check", "--plain", "--llvm-version=22", "--format", "json", name], "")
                .parse_records();
        if records.iter().any(|record| record["code"] == "not-in-llvm") {
            continue;
        }
        let verdict = assemble_module(std::fs::read(&path).unwrap());
        let is_valid = records.iter().all(|record| record["severity"] != "error");
        assert_eq!(is_valid, verdict.is_success(), "{name}: {}", verdict.stderr);
        compared += 1;
    }
    assert!(compared > 0);
}

/// Both verdicts must occur, or the generator tests nothing.
fn compare_generated_functions(generate: fn(&mut Rng) -> String) {
    let mut verdicts = [0, 0];
    for seed in 0..get_case_count("IRLENS_GRAPHS", 100) {
        let text = format!(
            "declare void @g()\ndefine void @f(i1 %c) personality ptr null {{\n{}}}\n",
            generate(&mut Rng::with_seed(seed as u64))
        );
        let problems = irlens_ide::collect_diagnostics(&Document::new(
            &text,
            Language::Llvm,
            DocumentOptions::default(),
        ));
        let error =
            problems.iter().map(|it| &it.diagnostic).find(|it| it.code.severity == Severity::Error);
        let verdict = assemble_module(&text);
        assert_eq!(
            error.is_none(),
            verdict.is_success(),
            "\n{text}\n{error:?}\n{}",
            verdict.stderr
        );
        verdicts[usize::from(error.is_none())] += 1;
    }
    assert!(!verdicts.contains(&0), "{verdicts:?}");
}

#[test]
fn dominance_verdicts_match_llvm_on_random_graphs() {
    compare_generated_functions(|rng| {
        let count = rng.usize(2..7);
        let mut code = "br label %b0\n".to_owned();
        let (user, used) = (rng.usize(..count), rng.usize(..count));
        for block in 0..count {
            let (first, second) = (rng.usize(..count), rng.usize(..count));
            let operand = if block == user { format!("%v{used}") } else { "0".into() };
            writeln!(code, "b{block}:\nadd i8 {operand}, 1").unwrap();
            let end = match rng.bool() {
                true => format!("add i8 0, 0\nbr i1 %c, label %b{first}, label %b{second}"),
                false => format!(
                    "invoke i8 @g() to label %b{first} unwind label %p{block}\np{block}:\nlandingpad ptr cleanup\nbr label %b{second}"
                ),
            };
            writeln!(code, "%v{block} = {end}").unwrap();
        }
        code
    });
}

/// The pads are unreachable, so that dominance does not decide the verdict.
#[test]
fn unwind_verdicts_match_llvm_on_random_funclets() {
    compare_generated_functions(|rng| {
        let count = rng.usize(1..5);
        let mut code = "ret void\n".to_owned();
        let unwind = |rng: &mut Rng| match rng.usize(..count + 2) {
            pad if pad < count => format!("label %b{pad}"),
            _ => "to caller".into(),
        };
        for pad in 0..count {
            let parent = if pad > 0 && rng.bool() {
                format!("%t{}", rng.usize(..pad))
            } else {
                "none".into()
            };
            let is_catch = rng.u8(..3) == 0;
            let start = match is_catch {
                true => format!(
                    "%s{pad} = catchswitch within {parent} [label %h{pad}] unwind {}\nh{pad}:\n%t{pad} = catchpad within %s{pad} []",
                    unwind(rng)
                ),
                false => format!("%t{pad} = cleanuppad within {parent} []"),
            };
            writeln!(code, "b{pad}:\n{start}").unwrap();
            if rng.bool() {
                let to = rng.usize(..count);
                writeln!(code, "invoke void @g() [ \"funclet\"(token %t{pad}) ] to label %n{pad} unwind label %b{to}\nn{pad}:").unwrap();
            }
            let end = match is_catch || rng.u8(..4) == 0 {
                true => "unreachable".into(),
                false => format!("cleanupret from %t{pad} unwind {}", unwind(rng)),
            };
            writeln!(code, "{end}").unwrap();
        }
        code
    });
}
