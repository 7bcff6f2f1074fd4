//! What the fuzz targets share.

use irlens_db::{Document, DocumentOptions, Language};

/// Checks `text` as one chunk and as one chunk for each item, which must agree.
pub fn assert_chunking_invariance(text: &str, language: Language) {
    let [whole, chunked] = [usize::MAX / 4, 1].map(|chunk_size| {
        irlens_ide::collect_diagnostics(&Document::new(
            text,
            language,
            DocumentOptions { chunk_size, ..DocumentOptions::default() },
        ))
    });
    assert_eq!(whole, chunked);
}
