//! The LLVM IR parser on the corpus.

use irlens_syntax::ll::{SyntaxNode, parse};
use support::llvm::load_corpus;

#[test]
fn corpus_parses_losslessly_and_valid_files_have_no_syntax_error() {
    let files = load_corpus("ll");
    assert!(files.len() > 10_000);
    for file in files {
        let bytes = std::fs::read(&file.path).unwrap();
        let text = String::from_utf8_lossy(&bytes);
        let parsed = parse(&text);
        assert!(SyntaxNode::new_root(parsed.build_green_tree()).text() == *text, "{:?}", file.path);
        if file.verdict == "valid" {
            assert_eq!(parsed.errors, [], "{:?}", file.path);
        }
    }
}
