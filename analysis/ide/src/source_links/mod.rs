//! Links to the source files that debug locations name.

mod fir;
mod llvm;

use irlens_base::TextRange;
use irlens_db::{Document, Language};

use crate::{
    chunks::{collect_from_chunks, get_document_range},
    limited_list::LimitedList,
};

const MAX_LINKS: usize = 50_000;

/// A link from `range` to a position in the compiled program's source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceLink {
    pub range: TextRange,
    /// As the compiler wrote it. If relative, it is relative to the document's directory.
    pub path: std::path::PathBuf,
    /// Both count from 1; 0 means unknown.
    pub line: u32,
    pub column: u32,
}

pub fn find_source_links(document: &Document) -> LimitedList<SourceLink> {
    let language = document.language();
    collect_from_chunks(
        document,
        get_document_range(document),
        MAX_LINKS,
        |chunk, _| match language {
            Language::Llvm => llvm::find_chunk_links(chunk),
            Language::Fir => fir::find_chunk_links(chunk),
        },
    )
}
