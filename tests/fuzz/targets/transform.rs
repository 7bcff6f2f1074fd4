//! No pass panics on any text. On a text without errors, each gives one that verifies, and a second
//! run changes nothing.
#![no_main]

use irlens_base::Severity;
use irlens_db::{Document, DocumentOptions, Language};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let open = |text: &str| {
        Document::new(
            text,
            Language::Llvm,
            DocumentOptions { plain: true, ..DocumentOptions::default() },
        )
    };
    let document = open(text);
    let is_valid = irlens_ide::collect_diagnostics(&document)
        .iter()
        .all(|reported| reported.severity != Severity::Error);
    for pass in
        irlens_transform::list_passes().iter().filter(|pass| pass.language == Language::Llvm)
    {
        let run = |document: &Document| {
            irlens_transform::transform_document(document, &[pass.name], &Default::default())
        };
        match run(&document) {
            Ok(result) if is_valid && result.text != text => {
                assert_eq!(run(&open(&result.text)).unwrap().text, result.text, "{}", pass.name);
            }
            // `export` says so when LLVM has no legal form for a proposal's construct.
            Err(error) if is_valid && pass.name != "export" => panic!("{error}"),
            _ => {}
        }
    }
});
