//! Signature help.

mod fir;
mod llvm;

use std::ops::Range;

use irlens_base::TextSize;
use irlens_db::{Document, Language};

use crate::cursor::fir::with_fir_cursor;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SignatureHelp {
    pub label: String,
    /// Byte ranges of `label`.
    pub parameters: Vec<Range<usize>>,
    /// The parameter that the cursor is in.
    pub active: Option<usize>,
    /// In Markdown.
    pub documentation: Option<String>,
}

impl SignatureHelp {
    /// The label is `head`, the parameters with commas between them, and `tail`.
    pub fn new(head: &str, parameters: impl IntoIterator<Item = String>, tail: &str) -> Self {
        let mut help = SignatureHelp { label: head.to_owned(), ..SignatureHelp::default() };
        for parameter in parameters {
            help.label += if help.parameters.is_empty() { "" } else { ", " };
            help.parameters.push(help.label.len()..help.label.len() + parameter.len());
            help.label += &parameter;
        }
        help.label += tail;
        help
    }
}

pub fn compute_signature_help(document: &Document, offset: TextSize) -> Option<SignatureHelp> {
    match document.language() {
        Language::Llvm => llvm::compute_signature_help(document, offset),
        Language::Fir => with_fir_cursor(document, offset, fir::compute_signature_help),
    }
}
