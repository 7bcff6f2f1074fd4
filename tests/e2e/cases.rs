//! The files under `tests/cases`. A comment `expect: WORD...` lists what its line must raise, and no
//! other error or warning may appear. A word is a diagnostic code, `error` for any error, or
//! `speculatable` or `not-speculatable` for a load. `CASES=text` runs only the paths that hold `text`.
//! A first line `; llvm-version: N` selects that release.

use std::{collections::BTreeSet, path::Path};

use support::{command::run_irlens, get_repository_path, list_files};

type Expectations = BTreeSet<(u64, String)>;

fn parse_expectations(text: &str) -> Expectations {
    let lines = text.lines().zip(1..);
    let comments = lines.filter_map(|(line, number)| {
        let (_, words) =
            line.split_once("; expect: ").or_else(|| line.split_once("// expect: "))?;
        Some(words.split_whitespace().map(move |word| (number, word.to_owned())))
    });
    comments.flatten().collect()
}

fn find_mismatches(path: &Path) -> Vec<String> {
    let text = std::fs::read_to_string(path).unwrap();
    let expected = parse_expectations(&text);
    let version = text.lines().next().and_then(|line| line.split_once(" llvm-version: "));
    let flags = version.into_iter().flat_map(|(_, version)| ["--llvm-version", version]);
    let name = path.to_str().unwrap();
    let (mut actual, mut mismatches) = (Expectations::new(), Vec::new());
    for record in
        run_irlens(["check", "--format", "json", name].into_iter().chain(flags), "").parse_records()
    {
        let line = record["line"].as_u64().unwrap();
        let [code, severity] =
            ["code", "severity"].map(|key| record[key].as_str().unwrap().to_owned());
        let is_error_or_warning = severity == "error" || severity == "warning";
        match [(line, code), (line, severity)]
            .into_iter()
            .find(|expectation| expected.contains(expectation))
        {
            Some(expectation) => _ = actual.insert(expectation),
            None if is_error_or_warning => mismatches.push(format!(
                "{name}:{line}: unexpected {}: {}",
                record["code"], record["message"]
            )),
            None => {}
        }
    }
    if expected.iter().any(|(_, word)| word.ends_with("speculatable")) {
        for load in
            run_irlens(["analyze", "speculation", "--format", "json", name], "").parse_records()
        {
            let verdict =
                if load["speculatable"] == true { "speculatable" } else { "not-speculatable" };
            actual.insert((load["line"].as_u64().unwrap(), verdict.to_owned()));
        }
    }
    mismatches.extend(
        expected.difference(&actual).map(|(line, word)| format!("{name}:{line}: missing {word}")),
    );
    mismatches
}

#[test]
fn every_case_reports_exactly_its_expected_diagnostics() {
    let path_filter = std::env::var("CASES").unwrap_or_default();
    let mut paths = list_files(&get_repository_path("tests/cases"), &["ll", "fir"]);
    paths.retain(|path| path.to_string_lossy().contains(&path_filter));
    assert!(!paths.is_empty());
    let mismatches: Vec<_> = paths.iter().flat_map(|path| find_mismatches(path)).collect();
    assert!(mismatches.is_empty(), "\n{}", mismatches.join("\n"));
}
