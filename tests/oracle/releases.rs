//! What each LLVM release prints has no error under that release's `--llvm-version`.
//!
//! `IRLENS_RELEASE_FILES` sets how many corpus files each release reprints.

use support::{
    command::run_command,
    document::{collect_errors, open_with_version},
    get_case_count,
    llvm::{find_mini_opt, sample_valid_files},
};

#[test]
fn reprinted_corpus_files_have_no_error() {
    let sample_size = get_case_count("IRLENS_RELEASE_FILES", 60);
    let mut false_errors = Vec::new();
    for version in 14..=23 {
        let mut printed_count = 0;
        for path in sample_valid_files(if version == 23 { "ll23" } else { "ll" }, sample_size) {
            let printed = run_command(find_mini_opt(version).arg("-S").arg(&path), "");
            if !printed.is_success() {
                continue;
            }
            printed_count += 1;
            let errors = collect_errors(&open_with_version(&printed.stdout, version));
            // A few printer bugs give text that the release itself cannot read.
            if let Some(error) = errors.first()
                && run_command(find_mini_opt(version).arg("-"), &printed.stdout).is_success()
            {
                false_errors.push(format!("LLVM {version}, {}: {}", path.display(), error.message));
            }
        }
        assert!(printed_count > 0, "LLVM {version} accepted no file");
    }
    assert!(false_errors.is_empty(), "{}", false_errors.join("\n"));
}
