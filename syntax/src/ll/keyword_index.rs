//! The index over all keyword tables, which the lexer queries once for each word.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::{
    AtomicOrdering, AttrKind, CallingConv, Flag, FloatKind, Keyword, Linkage, Opcode, Predicate,
    RmwOp, SyntaxKind, Visibility,
};

/// Every keyword. If tables share a keyword, the later table takes precedence and the parser
/// disambiguates.
pub(super) fn iter_keywords() -> impl Iterator<Item = (&'static str, SyntaxKind)> {
    let kinds = (Predicate::iter().map(SyntaxKind::Predicate))
        .chain(RmwOp::iter().map(SyntaxKind::RmwOp))
        .chain(AtomicOrdering::iter().map(SyntaxKind::Ordering))
        .chain(Flag::iter().map(SyntaxKind::Flag))
        .chain(Linkage::iter().map(SyntaxKind::Linkage))
        .chain(Visibility::iter().map(SyntaxKind::Visibility))
        .chain(FloatKind::iter().map(SyntaxKind::FloatType))
        .chain(AttrKind::iter().map(SyntaxKind::Attr))
        .chain(Opcode::iter().map(SyntaxKind::Op))
        .chain(Keyword::iter().map(SyntaxKind::Kw));
    let conventions = CallingConv::NAMED.iter().map(|&(name, _)| (name, SyntaxKind::ConvName));
    kinds.filter_map(|kind| Some((kind.spelling()?, kind))).chain(conventions)
}

/// A word with fewer bytes than this is packed into a `u128`.
pub const SHORT_WORD_LENGTH: usize = size_of::<u128>();

#[derive(Default)]
pub(super) struct KeywordIndex {
    /// Nearly every keyword fits in a `u128`, which is hashed and compared without a loop.
    short_words: FxHashMap<u128, SyntaxKind>,
    long_words: FxHashMap<&'static [u8], SyntaxKind>,
}

pub(super) static KEYWORD_INDEX: LazyLock<KeywordIndex> = LazyLock::new(|| {
    let mut index = KeywordIndex::default();
    for (name, kind) in iter_keywords() {
        match name.len() {
            ..SHORT_WORD_LENGTH => {
                index.short_words.insert(pack_word(name.as_bytes(), name.len()), kind)
            }
            _ => index.long_words.insert(name.as_bytes(), kind),
        };
    }
    index
});

impl KeywordIndex {
    /// The keyword that is the first `length` bytes of `text`.
    #[inline(always)]
    pub(super) fn get(&self, text: &[u8], length: usize) -> Option<SyntaxKind> {
        match length {
            ..SHORT_WORD_LENGTH => self.short_words.get(&pack_word(text, length)).copied(),
            _ => self.long_words.get(&text[..length]).copied(),
        }
    }
}

/// The short word that is the first `length` bytes of `text`, as a little-endian integer.
#[inline]
pub fn pack_word(text: &[u8], length: usize) -> u128 {
    match text.first_chunk() {
        Some(&chunk) => u128::from_le_bytes(chunk) & ((1 << (8 * length)) - 1),
        None => text[..length].iter().rfold(0, |packed, &byte| packed << 8 | u128::from(byte)),
    }
}
