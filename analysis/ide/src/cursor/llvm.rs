//! The cursor context in LLVM IR.

use irlens_base::{TextRange, TextSize};
use irlens_db::{Chunk, Document, FunctionContext};
use irlens_llvm::{Global, Inst, Items, Module, Value};
use irlens_syntax::ll::SyntaxToken;

/// Its offset and ranges are relative to `chunk`, like those of the IR.
pub(crate) struct CursorContext<'a> {
    pub document: &'a Document,
    pub chunk: Chunk<'a>,
    pub items: &'a Items,
    pub module: &'a Module<'a>,
    pub offset: TextSize,
    pub global: Option<&'a Global>,
    /// The global, if it has code. Its analyses are cached in the database.
    pub function: Option<&'a FunctionContext<'a>>,
    pub inst: Option<Inst<'a>>,
}

/// Calls `callback` with what lies at `offset`, if that is LLVM IR.
pub(crate) fn with_cursor<T>(
    document: &Document,
    offset: TextSize,
    callback: impl FnOnce(&CursorContext) -> Option<T>,
) -> Option<T> {
    let chunk = document.get_chunk_at(offset);
    let (items, module) = (chunk.items()?, &chunk.module());
    let offset = offset.min(chunk.range().end()) - chunk.start();
    let global = items.find_global_at(offset);
    let inst = global.and_then(|global| global.body.find_inst_at(offset));
    let cursor =
        CursorContext { document, chunk, items, module, offset, global, function: None, inst };
    match global.filter(|global| global.has_body()) {
        Some(global) => chunk.with_function(global, |function| {
            callback(&CursorContext { function: Some(function), ..cursor })
        }),
        None => callback(&cursor),
    }
}

impl<'a> CursorContext<'a> {
    /// Returns the token at the cursor. At a boundary, prefers a name or keyword to punctuation.
    pub(crate) fn find_token(&self) -> Option<SyntaxToken> {
        let is_word = |token: &SyntaxToken| {
            !token.text().starts_with([';', '/'])
                && token.text().contains(|c: char| c.is_alphanumeric() || c == '"')
        };
        self.chunk.get_ll_tree(self.offset).token_at_offset(self.offset).max_by_key(is_word)
    }

    /// The value that the cursor is on, where an instruction uses it or where it is defined.
    pub(crate) fn find_value(&self) -> Option<(Value<'a>, TextRange)> {
        let body = &self.global?.body;
        let used = self
            .inst
            .into_iter()
            .flat_map(Inst::uses)
            .map(|used| (body.get_value(used.value), used.range));
        let parameters = body.arguments();
        let label = body.find_block_at(self.offset).map(|block| body.get_label(block));
        let defined = self.inst.map(Inst::value).into_iter().chain(parameters).chain(label);
        let named = defined.filter_map(|value| match value.local_name() {
            irlens_llvm::LocalName::Written(range) => Some((value, range)),
            _ => None,
        });
        used.chain(named).find(|(_, range)| range.contains_inclusive(self.offset))
    }

    /// A range of this chunk, as a range of the document.
    pub(crate) fn to_absolute_range(&self, range: TextRange) -> TextRange {
        range + self.chunk.start()
    }
}
