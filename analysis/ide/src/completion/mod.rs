//! Completion.

pub(crate) mod fir;
pub(crate) mod llvm;

use irlens_base::{Edit, TextRange, TextSize};
use irlens_db::{Document, Language};

use crate::cursor::fir::with_fir_cursor;

#[derive(Clone, Debug, Default)]
pub struct Completions {
    /// The range that each item replaces: the partial token, with its sigil.
    pub range: TextRange,
    /// The likeliest first.
    pub items: Vec<Completion>,
    /// The list was truncated, so the editor must repeat the request as the user types.
    pub is_incomplete: bool,
}

#[derive(Clone, Debug)]
pub struct Completion {
    /// The displayed text. It is inserted if there is no snippet or the editor does not support
    /// snippets.
    pub label: String,
    pub kind: CompletionKind,
    pub detail: String,
    /// In Markdown.
    pub documentation: Option<String>,
    /// In the syntax that LSP and TextMate share.
    pub snippet: Option<String>,
    /// An edit elsewhere, such as the declaration of an intrinsic.
    pub additional_edit: Option<Edit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompletionKind {
    Instruction,
    Keyword,
    Attribute,
    Type,
    Value,
    Constant,
    Label,
    Function,
    Global,
    Metadata,
    Field,
}

impl Completion {
    pub fn new(label: impl Into<String>, kind: CompletionKind, detail: impl Into<String>) -> Self {
        let (label, detail) = (label.into(), detail.into());
        Completion {
            label,
            kind,
            detail,
            documentation: None,
            snippet: None,
            additional_edit: None,
        }
    }
}

pub fn compute_completions(document: &Document, offset: TextSize) -> Option<Completions> {
    match document.language() {
        Language::Llvm => llvm::compute_completions(document, offset),
        Language::Fir => with_fir_cursor(document, offset, fir::compute_completions),
    }
}
