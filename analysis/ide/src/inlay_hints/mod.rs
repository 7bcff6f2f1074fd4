//! Inlay hints.

mod fir;
mod llvm;

use irlens_base::{TextRange, TextSize};
use irlens_db::{Document, Language};

use crate::{chunks::collect_from_chunks, limited_list::LimitedList};

/// Some editors ask for the hints of a whole file at once.
const MAX_HINTS: usize = 20_000;

/// Each can be switched off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HintKind {
    /// The number of a value or block that has no name in the text.
    ImplicitNumber,
    SourcePosition,
    GepOffset,
    TbaaType,
    /// A conditional load that cannot be speculated.
    GuardedLoad,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InlayHint {
    pub offset: TextSize,
    pub label: String,
    pub kind: HintKind,
    /// In Markdown.
    pub tooltip: Option<String>,
    /// Whether the hint precedes the text that it annotates.
    pub is_prefix: bool,
}

pub fn compute_inlay_hints(
    document: &Document,
    range: TextRange,
    enabled_kinds: &[HintKind],
) -> LimitedList<InlayHint> {
    let language = document.language();
    collect_from_chunks(document, range, MAX_HINTS, |chunk, requested_range| match language {
        Language::Llvm => llvm::compute_inlay_hints(chunk, requested_range, enabled_kinds),
        Language::Fir if enabled_kinds.contains(&HintKind::TbaaType) => {
            fir::compute_tag_hints(chunk, requested_range)
        }
        Language::Fir => Vec::new(),
    })
}
