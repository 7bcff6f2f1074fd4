//! The verdicts recorded in `tests/fixtures/verifier-versions.txt`, against LLVM 14 to 23.

use support::{
    command::run_command,
    llvm::find_mini_opt,
    verdicts::{Verdict, read_versioned_modules},
};

#[test]
fn recorded_verdicts_match_llvm() {
    for module in read_versioned_modules() {
        for &(version, recorded) in &module.verdicts {
            let mut command = find_mini_opt(version.major());
            command.args((version.major() == 14).then_some("-opaque-pointers")).arg("-");
            let result = run_command(&mut command, &module.text);
            let actual = match result.is_success() {
                false => Verdict::Rejected,
                true if result.stderr.contains("invalid debug info") => Verdict::DebugInfoDiscarded,
                true => Verdict::Accepted,
            };
            assert_eq!(actual, recorded, "{}, LLVM {version}: {}", module.name, result.stderr);
        }
    }
}
