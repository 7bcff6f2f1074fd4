//! Any text parses losslessly as LLVM IR, and checks the same however it is cut into chunks.
#![no_main]

use irlens_db::Language;

libfuzzer_sys::fuzz_target!(|text: &str| {
    assert_eq!(irlens_syntax::ll::parse(text).build_green_tree().to_string(), text);
    irlens_fuzz::assert_chunking_invariance(text, Language::Llvm);
});
