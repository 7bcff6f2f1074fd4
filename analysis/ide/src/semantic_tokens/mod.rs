//! Semantic tokens.

mod fir;
mod llvm;

use irlens_base::{TextRange, TextSize};
use irlens_db::{Chunk, Document, Language};
use irlens_syntax::{
    Kind, RowanLanguage,
    rowan::{NodeOrToken, SyntaxElement, SyntaxToken},
};

use crate::{
    chunks::{collect_from_chunks, get_document_range},
    limited_list::LimitedList,
};

/// About 3 MB of text. The editor's grammar, or range requests, highlight the rest.
const MAX_TOKENS: usize = 500_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum TokenKind {
    Keyword,
    /// A flag, a linkage or an attribute.
    Modifier,
    Type,
    /// A named type.
    Struct,
    Function,
    Parameter,
    Variable,
    Global,
    Label,
    /// Metadata, an attribute group or an alias.
    Metadata,
    Property,
    /// A predicate, an ordering or a named constant.
    Constant,
    /// A comdat.
    Namespace,
    Number,
    String,
    Comment,
}

impl TokenKind {
    pub const ALL: &[TokenKind] = <TokenKind as strum::VariantArray>::VARIANTS;
}

/// A token within one line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SemanticToken {
    pub range: TextRange,
    pub kind: TokenKind,
    pub is_definition: bool,
}

/// The tokens that overlap `range`, or those of the whole document, in order.
pub fn compute_semantic_tokens(
    document: &Document,
    range: Option<TextRange>,
) -> LimitedList<SemanticToken> {
    let language = document.language();
    collect_from_chunks(
        document,
        range.unwrap_or(get_document_range(document)),
        MAX_TOKENS,
        |chunk, requested_range| match language {
            Language::Llvm => llvm::compute_chunk_tokens(chunk, requested_range),
            Language::Fir => fir::compute_chunk_tokens(chunk, requested_range),
        },
    )
}

/// Asks `classify` for the kind of each token that overlaps `requested_range`, and whether it is a definition.
fn classify_tokens<K: Kind>(
    chunk: Chunk,
    requested_range: TextRange,
    mut classify: impl FnMut(&SyntaxToken<RowanLanguage<K>>) -> Option<(TokenKind, bool)>,
) -> Vec<SemanticToken> {
    let inside = requested_range - chunk.start();
    let mut tokens = Vec::new();
    let mut add = |token: &SyntaxToken<RowanLanguage<K>>, tokens: &mut Vec<_>| {
        let Some((kind, is_definition)) = classify(token) else { return };
        let mut start = chunk.start() + token.text_range().start();
        for line in token.text().split_inclusive(['\r', '\n']) {
            let range = TextRange::at(start, TextSize::of(line.trim_end_matches(['\r', '\n'])));
            tokens.extend((!range.is_empty()).then_some(SemanticToken {
                range,
                kind,
                is_definition,
            }));
            start += TextSize::of(line);
        }
    };
    if requested_range != chunk.range() {
        visit_tokens(chunk.get_syntax_tree(inside).into(), inside, &mut |token| {
            add(token, &mut tokens)
        });
        return tokens;
    }
    for (tree, shown) in chunk.transient_trees() {
        visit_tokens(tree.into(), shown, &mut |token| add(token, &mut tokens));
        if tokens.len() > MAX_TOKENS {
            break;
        }
    }
    tokens
}

/// The parsers bound the depth of trees, and so of this recursion.
fn visit_tokens<K: Kind>(
    element: SyntaxElement<RowanLanguage<K>>,
    range: TextRange,
    callback: &mut impl FnMut(&SyntaxToken<RowanLanguage<K>>),
) {
    let Some(shared) = element.text_range().intersect(range).filter(|overlap| !overlap.is_empty())
    else {
        return;
    };
    let node = match element {
        NodeOrToken::Token(token) => return callback(&token),
        NodeOrToken::Node(node) => node,
    };
    let first = node.child_or_token_at_range(TextRange::at(shared.start(), 1.into()));
    std::iter::successors(first, SyntaxElement::next_sibling_or_token)
        .take_while(|child| child.text_range().start() < range.end())
        .for_each(|child| visit_tokens(child, range, callback));
}
