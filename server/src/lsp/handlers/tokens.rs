//! Semantic tokens: full, range and delta requests.
//!
//! Editors request all tokens after each edit. Serializing a large full result would delay the next
//! keystroke, whereas a delta is small.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
    time::{Duration, Instant},
};

use irlens_ide::TokenKind;
use lsp_types::*;
use parking_lot::Mutex;
use similar::{Algorithm, DiffTag};
use tower_lsp::jsonrpc::Result;

use crate::lsp::{from_proto, session::Snapshot, to_proto, truncation};

/// After this timeout the delta is still correct, but may not be minimal.
const DIFF_TIMEOUT: Duration = Duration::from_millis(50);

/// Line delta, start delta, length, type and modifiers.
type EncodedToken = [u32; 5];

/// A result id and its tokens.
type TokenResult = (String, Arc<[EncodedToken]>);

/// A document's last full result. Clones share it.
#[derive(Clone, Default)]
pub(crate) struct TokenCache(Arc<Mutex<Option<TokenResult>>>);

/// A token's type is its kind's index in [`TokenKind::ALL`].
pub(crate) fn build_legend() -> SemanticTokensLegend {
    let get_token_type = |kind: &TokenKind| match kind {
        TokenKind::Keyword => SemanticTokenType::KEYWORD,
        TokenKind::Modifier => SemanticTokenType::MODIFIER,
        TokenKind::Type => SemanticTokenType::TYPE,
        TokenKind::Struct => SemanticTokenType::STRUCT,
        TokenKind::Function => SemanticTokenType::FUNCTION,
        TokenKind::Parameter => SemanticTokenType::PARAMETER,
        TokenKind::Variable | TokenKind::Global => SemanticTokenType::VARIABLE,
        TokenKind::Label => SemanticTokenType::new("label"),
        TokenKind::Metadata => SemanticTokenType::DECORATOR,
        TokenKind::Property => SemanticTokenType::PROPERTY,
        TokenKind::Constant => SemanticTokenType::ENUM_MEMBER,
        TokenKind::Namespace => SemanticTokenType::NAMESPACE,
        TokenKind::Number => SemanticTokenType::NUMBER,
        TokenKind::String => SemanticTokenType::STRING,
        TokenKind::Comment => SemanticTokenType::COMMENT,
    };
    SemanticTokensLegend {
        token_types: TokenKind::ALL.iter().map(get_token_type).collect(),
        token_modifiers: vec![SemanticTokenModifier::DECLARATION, SemanticTokenModifier::STATIC],
    }
}

pub(crate) fn handle_range_tokens(snapshot: &Snapshot, range: Range) -> Result<SemanticTokens> {
    let tokens = encode_tokens(snapshot, Some(range));
    Ok(SemanticTokens { result_id: None, data: convert_tokens(&tokens) })
}

pub(crate) fn handle_full_tokens(snapshot: &Snapshot, (): ()) -> Result<SemanticTokens> {
    let (result_id, tokens) = compute_tokens_with_id(snapshot);
    *snapshot.token_cache.0.lock() = Some((result_id.clone(), tokens.clone()));
    Ok(SemanticTokens { result_id: Some(result_id), data: convert_tokens(&tokens) })
}

pub(crate) fn handle_token_delta(
    snapshot: &Snapshot,
    result_id: String,
) -> Result<Option<SemanticTokensFullDeltaResult>> {
    let cached = snapshot.token_cache.0.lock().clone();
    let Some((_, old)) = cached.filter(|cached| cached.0 == result_id) else {
        return Ok(Some(handle_full_tokens(snapshot, ())?.into()));
    };
    let (new_id, new) = compute_tokens_with_id(snapshot);
    let deadline = Some(Instant::now() + DIFF_TIMEOUT);
    let changes = similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, deadline);
    let edits = changes.iter().filter(|change| change.tag() != DiffTag::Equal).map(|change| {
        SemanticTokensEdit {
            start: 5 * change.old_range().start as u32,
            delete_count: 5 * change.old_range().len() as u32,
            data: Some(convert_tokens(&new[change.new_range()])),
        }
    });
    let delta = SemanticTokensDelta { result_id: Some(new_id.clone()), edits: edits.collect() };
    *snapshot.token_cache.0.lock() = Some((new_id, new));
    Ok(Some(delta.into()))
}

/// The id is a hash, so it identifies the same tokens even if requests were canceled in between.
fn compute_tokens_with_id(snapshot: &Snapshot) -> (String, Arc<[EncodedToken]>) {
    let (tokens, mut hasher) = (encode_tokens(snapshot, None), DefaultHasher::new());
    tokens.as_flattened().hash(&mut hasher);
    (hasher.finish().to_string(), tokens)
}

fn encode_tokens(snapshot: &Snapshot, range: Option<Range>) -> Arc<[EncodedToken]> {
    let range = range.map(|range| from_proto::convert_range(snapshot, range));
    let mut previous = Position::default();
    let tokens = irlens_ide::compute_semantic_tokens(&snapshot.document, range);
    let tokens = truncation::TOKENS.report_truncation(snapshot, tokens);
    let encoded = tokens.into_iter().map(|token| {
        let Range { start, end } = to_proto::convert_range(snapshot, token.range);
        let previous_start = std::mem::replace(&mut previous, start);
        let is_static = token.kind == TokenKind::Global;
        [
            start.line - previous_start.line,
            start.character
                - if start.line == previous_start.line { previous_start.character } else { 0 },
            end.character - start.character,
            token.kind as u32,
            u32::from(token.is_definition) | u32::from(is_static) << 1,
        ]
    });
    encoded.collect()
}

fn convert_tokens(tokens: &[EncodedToken]) -> Vec<SemanticToken> {
    let convert =
        |&[delta_line, delta_start, length, token_type, token_modifiers_bitset]: &EncodedToken| {
            SemanticToken { delta_line, delta_start, length, token_type, token_modifiers_bitset }
        };
    tokens.iter().map(convert).collect()
}
