//! Finds the ranges of keywords in the source text, because the IR model does not store them.

use irlens_base::TextRange;
use irlens_llvm::{Global, Inst};
use irlens_syntax::ll::{Token, lex};

/// Returns the range of the first token in `range` that equals `keyword`.
#[cold]
pub(crate) fn find_keyword(text: &str, range: TextRange, keyword: &str) -> Option<TextRange> {
    let to_range =
        |token: Token| TextRange::new(token.start.into(), token.end.into()) + range.start();
    lex(&text[range]).map(to_range).find(|&token| &text[token] == keyword)
}

pub(crate) trait FindKeyword {
    /// Returns the range of `keyword`, or else of the instruction's opcode or the global's name.
    fn find_keyword(self, keyword: &str) -> TextRange;
}

impl FindKeyword for Inst<'_> {
    fn find_keyword(self, keyword: &str) -> TextRange {
        find_keyword(&self.body.text, self.range(), keyword)
            .unwrap_or_else(|| find_opcode_range(self))
    }
}

impl FindKeyword for &Global {
    fn find_keyword(self, keyword: &str) -> TextRange {
        find_keyword(&self.body.text, self.header_range, keyword).unwrap_or(self.name_range)
    }
}

pub(crate) fn find_opcode_range(inst: Inst) -> TextRange {
    find_keyword(&inst.body.text, inst.range(), inst.opcode().name()).unwrap_or(inst.range())
}
