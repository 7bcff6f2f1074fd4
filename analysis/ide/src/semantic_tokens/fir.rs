//! Classifies the tokens of FIR.

use irlens_base::{Name, TextRange};
use irlens_db::Chunk;
use irlens_fir::{OpKind, ValueSource};
use irlens_syntax::fir::{SyntaxKind as K, SyntaxToken, unquote};
use rustc_hash::FxHashSet;

use super::{SemanticToken, TokenKind, classify_tokens};

pub(super) fn compute_chunk_tokens(chunk: Chunk, requested_range: TextRange) -> Vec<SemanticToken> {
    let Some((lowered, module)) = chunk.fir_module() else { return Vec::new() };
    let mut parameters = FxHashSet::default();
    for item in module
        .get_items(lowered)
        .items
        .iter()
        .filter(|item| requested_range.intersect(item.range + chunk.start()).is_some())
    {
        let body = &item.body;
        let is_argument = |def| matches!(body.defs[def].source, ValueSource::Argument { .. });
        parameters.extend(
            body.defs
                .keys()
                .filter(|&def| is_argument(def))
                .map(|def| body.defs[def].range.start()),
        );
        let uses =
            body.uses.iter().filter(|used| used.value.is_some_and(|value| is_argument(value.def)));
        parameters.extend(uses.map(|used| used.range.start()));
    }
    let symbol_kind = |token: &SyntaxToken| {
        let item = module.find_item(
            Name::new(&unquote(&token.text()[1..])),
            module.find_table_at(lowered, token.text_range().start()),
        );
        if item.is_some_and(|item| item.has_kind(OpKind::Global)) {
            TokenKind::Global
        } else {
            TokenKind::Function
        }
    };
    classify_tokens(chunk, requested_range, |token: &SyntaxToken| {
        let kind = match token.kind() {
            K::Comment | K::Resources => TokenKind::Comment,
            K::OpName => TokenKind::Keyword,
            K::Word if token.parent().is_some_and(|parent| parent.kind() == K::Type) => {
                TokenKind::Struct
            }
            K::Word if matches!(token.text(), "true" | "false" | "unit") => TokenKind::Constant,
            K::Word | K::TypeKeyword => TokenKind::Modifier,
            K::Key => TokenKind::Property,
            K::ValueDef | K::ValueUse if parameters.contains(&token.text_range().start()) => {
                TokenKind::Parameter
            }
            K::ValueDef | K::ValueUse | K::ResultIndex => TokenKind::Variable,
            K::BlockDef | K::BlockUse => TokenKind::Label,
            K::SymbolDef | K::SymbolUse => symbol_kind(token),
            K::AttrAliasDef | K::AttrAliasUse | K::AttrName => TokenKind::Metadata,
            K::TypeAliasDef | K::TypeAliasUse => TokenKind::Struct,
            K::TypeName => TokenKind::Type,
            K::Int | K::Float => TokenKind::Number,
            K::String => TokenKind::String,
            _ => return None,
        };
        Some((
            kind,
            matches!(
                token.kind(),
                K::ValueDef | K::BlockDef | K::SymbolDef | K::AttrAliasDef | K::TypeAliasDef
            ),
        ))
    })
}
