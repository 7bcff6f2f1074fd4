//! The cases about the verifier, intrinsics, metadata, debug info and target types, one marked
//! line at a time. They are written so that any marked line can be left out.

use support::{
    command::run_command,
    get_repository_path, list_files,
    llvm::{assemble_module, find_mini_opt},
};

const DIRECTORIES: [&str; 5] = ["verify", "intrinsics", "metadata", "debug-info", "target-types"];
const EXPECTATION_PREFIX: &str = "; expect: ";

/// Without the marked lines, except for the one at `kept`.
fn keep_one_expectation(text: &str, kept: Option<usize>) -> String {
    let lines = text.lines().enumerate();
    let lines =
        lines.filter(|&(index, line)| Some(index) == kept || !line.contains(EXPECTATION_PREFIX));
    lines.map(|(_, line)| format!("{line}\n")).collect()
}

#[test]
fn llvm_rejects_exactly_the_marked_lines() {
    let directories =
        DIRECTORIES.map(|directory| get_repository_path("tests/cases").join(directory));
    let (mut mismatches, mut expectation_count) = (Vec::new(), 0);
    for path in directories.iter().flat_map(|directory| list_files(directory, &["ll"])) {
        let text = std::fs::read_to_string(&path).unwrap();
        if text.contains("not-in-llvm") {
            continue;
        }
        let version = text.lines().next().and_then(|line| line.strip_prefix("; llvm-version: "));
        let verify_text = |text: String| match version {
            None | Some("22") => assemble_module(text),
            Some(version) => run_command(find_mini_opt(version.parse().unwrap()).arg("-"), text),
        };
        let baseline = verify_text(keep_one_expectation(&text, None));
        if !baseline.is_success() || !baseline.stderr.is_empty() {
            mismatches.push(format!("{}: {}", path.display(), baseline.stderr));
        }
        for (index, line) in text.lines().enumerate() {
            let Some((_, code)) = line.split_once(EXPECTATION_PREFIX) else { continue };
            let verdict = verify_text(keep_one_expectation(&text, Some(index)));
            let agrees = match code {
                "debug-info" | "call-without-location" => {
                    verdict.is_success() && verdict.stderr.contains("warning: ignoring")
                }
                _ => !verdict.is_success(),
            };
            expectation_count += 1;
            if !agrees {
                mismatches.push(format!("{}:{}: {}", path.display(), index + 1, verdict.stderr));
            }
        }
    }
    assert!(expectation_count > 0 && mismatches.is_empty(), "\n{}", mismatches.join("\n"));
}
