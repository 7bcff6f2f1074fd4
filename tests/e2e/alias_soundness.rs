//! Programs that a pass would miscompile if alias analysis or a rewrite assumed too much.
//!
//! The first line of each file in `tests/miscompiles/aliasing` is `; unchanged by: PASSES`.

use std::fs;

use support::{command::run_irlens, get_repository_path, list_files};

#[test]
fn passes_skip_unsound_rewrites() {
    let paths = list_files(&get_repository_path("tests/miscompiles/aliasing"), &["ll"]);
    assert!(!paths.is_empty());
    for path in paths {
        let text = fs::read_to_string(&path).unwrap();
        let passes = text.lines().next().unwrap().strip_prefix("; unchanged by: ").unwrap();
        let output = run_irlens(["transform", "-", "--passes", passes], &text);
        assert_eq!(output.stderr, "", "{} was refused", path.display());
        assert_eq!(output.expect_success(), text, "{}", path.display());
    }
}
