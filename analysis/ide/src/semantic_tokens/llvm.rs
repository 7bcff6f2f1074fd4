//! Classifies the tokens of LLVM IR.

use irlens_base::{Name, TextRange};
use irlens_db::Chunk;
use irlens_llvm::{Global, LocalName};
use irlens_syntax::ll::{Keyword, SyntaxKind as K, SyntaxToken};
use rustc_hash::FxHashSet;

use super::{SemanticToken, TokenKind, classify_tokens};
use crate::{
    names::llvm::is_definition,
    outline::{SymbolKind, llvm::classify_global},
};

pub(super) fn compute_chunk_tokens(chunk: Chunk, requested_range: TextRange) -> Vec<SemanticToken> {
    let (module, Some(items)) = (chunk.module(), chunk.items()) else { return Vec::new() };
    let mut parameters = ParameterNameCache::default();
    classify_tokens(chunk, requested_range, |token: &SyntaxToken| {
        let kind = match token.kind() {
            K::LocalName if is_block_reference(token) => TokenKind::Label,
            K::LocalName => match items.find_global_at(token.text_range().start()) {
                Some(function) if parameters.get_names(function).contains(token.text()) => {
                    TokenKind::Parameter
                }
                _ => TokenKind::Variable,
            },
            K::GlobalName => {
                match module.get_global(Name::from_token(token.text())).map(classify_global) {
                    Some(SymbolKind::Function) => TokenKind::Function,
                    None if token.text().starts_with("@llvm.") => TokenKind::Function,
                    _ => TokenKind::Global,
                }
            }
            K::Label if is_definition(token) => TokenKind::Label,
            // An editor's grammar highlights `RUN:` and `CHECK:` lines in more detail than one
            // token.
            K::Comment if token.text().contains(':') => return None,
            kind => classify_by_syntax_kind(kind)?,
        };
        Some((kind, is_definition(token)))
    })
}

fn classify_by_syntax_kind(kind: K) -> Option<TokenKind> {
    Some(match kind {
        K::TypeName => TokenKind::Struct,
        _ if kind.is_type() => TokenKind::Type,
        K::Int | K::Float => TokenKind::Number,
        K::String | K::MdString | K::Kw(Keyword::C) => TokenKind::String,
        K::Comment => TokenKind::Comment,
        _ if kind.is_value() => TokenKind::Constant,
        K::Kw(_) | K::Op(_) => TokenKind::Keyword,
        K::Attr(_) | K::Flag(_) | K::Linkage(_) | K::Visibility(_) | K::ConvName => {
            TokenKind::Modifier
        }
        K::Predicate(_) | K::RmwOp(_) | K::Ordering(_) | K::Word => TokenKind::Constant,
        K::Md(_) | K::MdName | K::MdId | K::AttrGroupId | K::SummaryId => TokenKind::Metadata,
        K::Field(_) | K::Label => TokenKind::Property,
        K::ComdatName => TokenKind::Namespace,
        _ => return None,
    })
}

/// Whether the `%name` `token` is in a position that requires a block.
pub(super) fn is_block_reference(token: &SyntaxToken) -> bool {
    let Some(parent) = token.parent() else { return false };
    match parent.kind() {
        K::BlockAddress | K::UseListOrder => true,
        K::Operand if parent.parent().is_some_and(|outer| outer.kind() == K::Incoming) => {
            parent.prev_sibling().is_some()
        }
        K::Operand => {
            parent.first_token().is_some_and(|first| first.kind() == K::Kw(Keyword::Label))
        }
        _ => false,
    }
}

/// The parameter names of the function that the last token stood in.
#[derive(Default)]
struct ParameterNameCache<'a> {
    function: TextRange,
    names: FxHashSet<&'a str>,
}

impl<'a> ParameterNameCache<'a> {
    fn get_names(&mut self, function: &'a Global) -> &FxHashSet<&'a str> {
        if self.function != function.range {
            self.function = function.range;
            self.names.clear();
            self.names.extend(function.body.parameters().iter().filter_map(|parameter| {
                match parameter.name {
                    LocalName::Written(range) => Some(&function.body.text[range]),
                    _ => None,
                }
            }));
        }
        &self.names
    }
}
