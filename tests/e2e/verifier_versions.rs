//! The verifier's verdict under each `--llvm-version`, against the recorded verdicts of LLVM.

use irlens_base::Severity;
use irlens_db::{Document, DocumentOptions, Language};
use irlens_target::LlvmVersion;
use support::verdicts::{Verdict, read_versioned_modules};

/// Older releases may reject more than irlens does, but never less.
const FIRST_EXACT_VERSION: u8 = 22;

fn compute_verdict(text: &str, llvm_version: Option<LlvmVersion>) -> Verdict {
    let options = DocumentOptions { plain: true, llvm_version, ..DocumentOptions::default() };
    let diagnostics =
        irlens_ide::collect_diagnostics(&Document::new(text, Language::Llvm, options));
    let verdicts = diagnostics.iter().map(|reported| match reported.severity {
        Severity::Error => Verdict::Rejected,
        _ if reported.diagnostic.code.name == "debug-info" => Verdict::DebugInfoDiscarded,
        _ => Verdict::Accepted,
    });
    verdicts.max().unwrap_or(Verdict::Accepted)
}

#[test]
fn each_release_gets_its_recorded_verdict() {
    let mut mismatches = Vec::new();
    for module in read_versioned_modules() {
        for &(version, expected) in &module.verdicts {
            let actual = compute_verdict(&module.text, Some(version));
            if actual > expected || (actual < expected && version.major() >= FIRST_EXACT_VERSION) {
                mismatches.push(format!(
                    "{}, LLVM {version}: {actual:?}, expected {expected:?}",
                    module.name
                ));
            }
        }
    }
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
}

#[test]
fn default_range_has_no_error_that_a_release_in_it_lacks() {
    for module in read_versioned_modules() {
        let mut in_range =
            module.verdicts.iter().filter(|(version, _)| version.major() >= FIRST_EXACT_VERSION);
        if in_range.any(|&(_, verdict)| verdict != Verdict::Rejected) {
            assert_ne!(compute_verdict(&module.text, None), Verdict::Rejected, "{}", module.name);
        }
    }
}
