//! `check --fix` never changes a file that LLVM or Flang accepts.

use std::{fs, path::PathBuf};

use support::{command::run_irlens_in, get_case_count, llvm::sample_valid_files};

#[test]
fn fix_never_changes_a_valid_corpus_file() {
    for corpus in ["ll", "fir"] {
        let originals = sample_valid_files(corpus, get_case_count("AUTOFIX_FILES", usize::MAX));
        assert!(!originals.is_empty());
        let directory = tempfile::tempdir().unwrap();
        let copy_file = |(index, original): (usize, &PathBuf)| {
            let copy = directory.path().join(format!("{index}.{corpus}"));
            // `fs::copy` would keep a read-only permission, which prevents any fix.
            fs::write(&copy, fs::read(original).unwrap()).unwrap();
            copy
        };
        let copies = Vec::from_iter(originals.iter().enumerate().map(copy_file));

        let finished = run_irlens_in(directory.path(), "check --fix --format json .");
        for (original, copy) in originals.iter().zip(&copies) {
            assert!(fs::read(original).unwrap() == fs::read(copy).unwrap(), "{original:?} changed");
        }
        // A file that is not UTF-8 is refused.
        let utf8_count = originals.iter().filter(|path| fs::read_to_string(path).is_ok()).count();
        let expected_summary = format!("checked {utf8_count} file");
        assert!(finished.stderr.contains(&expected_summary), "{}", finished.stderr);
    }
}
