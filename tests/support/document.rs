//! Opens documents in process, through the library.

use irlens_base::{Diagnostic, Severity};
use irlens_db::{Document, DocumentOptions, Language};
use irlens_target::LlvmVersion;

/// With a `chunk_size` of 1, every item is its own chunk.
pub fn open_chunked(text: &str, language: Language, chunk_size: usize) -> Document {
    Document::new(text, language, DocumentOptions { chunk_size, ..DocumentOptions::default() })
}

/// LLVM IR read as one module, as `llvm-as` reads it.
pub fn open_plain(text: &str) -> Document {
    Document::new(
        text,
        Language::Llvm,
        DocumentOptions { plain: true, ..DocumentOptions::default() },
    )
}

/// Like [`open_plain`], with the release `major` selected.
pub fn open_with_version(text: &str, major: u8) -> Document {
    let llvm_version = Some(LlvmVersion::from_clamped_major(major.into()));
    Document::new(
        text,
        Language::Llvm,
        DocumentOptions { plain: true, llvm_version, ..DocumentOptions::default() },
    )
}

pub fn collect_errors(document: &Document) -> Vec<Diagnostic> {
    let diagnostics = irlens_ide::collect_diagnostics(document).into_iter();
    diagnostics
        .filter(|reported| reported.severity == Severity::Error)
        .map(|reported| reported.diagnostic)
        .collect()
}
