//! Name resolution for LLVM IR. It reads the syntax tree rather than the lowered IR, so that it
//! covers lines with errors. A byte search finds the candidate offsets; a chunk without any is
//! never parsed.

use irlens_base::{ChunkId, DependencyKind, Name, Symbol, TextRange, TextSize};
use irlens_db::{Chunk, Document};
use irlens_llvm::{LocalName, Value};
use irlens_syntax::{
    ll,
    ll::{Keyword, SyntaxKind as K, SyntaxNode, SyntaxToken, unescape},
};
use itertools::Itertools;
use memchr::{memchr, memmem, memrchr};

use super::{Entity, EntityKey, Occurrence, OccurrenceRole};

/// With more candidates in a large item, one tree for all of them is cheaper than one for each.
const MAX_EXCERPT_TREES: usize = 64;

pub(super) fn find_occurrence_at(chunk: Chunk, offset: TextSize) -> Option<Occurrence> {
    let offset = offset.min(chunk.range().end()) - chunk.start();
    let tree = chunk.get_ll_tree(offset);
    let classify_at = |byte| classify_occurrence(chunk, &tree, byte);
    classify_at(offset).or_else(|| classify_at(offset.checked_sub(1.into())?))
}

pub(super) fn find_chunk_occurrences<'a>(
    chunk: Chunk<'a>,
    requested_range: TextRange,
    entity: &'a Entity,
    home_chunk: ChunkId,
) -> impl Iterator<Item = Occurrence> {
    let text = &chunk.text()[requested_range - chunk.start()];
    let is_outside = entity.scope.intersect(requested_range).is_none_or(|shared| shared.is_empty());
    let may_occur = match entity.key {
        EntityKey::Local(_) if is_outside => {
            chunk.items().is_some_and(|items| !items.use_list_orders.is_empty())
                || memmem::find(text.as_bytes(), b"blockaddress").is_some()
        }
        _ => true,
    };
    let offsets =
        if may_occur { find_candidate_offsets(text, &format_key(&entity.key)) } else { Vec::new() };
    let start = requested_range.start() - chunk.start();
    let has_many_candidates = offsets.len() > MAX_EXCERPT_TREES;
    let mut cached_tree: Option<(TextRange, SyntaxNode)> = None;
    let classify_at = move |cursor: TextSize| {
        cached_tree.take_if(|(shown, _)| !shown.contains(cursor));
        let (_, tree) = cached_tree.get_or_insert_with(|| {
            let point_range = TextRange::empty(cursor);
            let tree_range =
                if has_many_candidates { requested_range - chunk.start() } else { point_range };
            // The cache evicts only on an edit, so it takes only trees that other requests share.
            let is_shared = chunk.id == home_chunk
                && chunk.get_excerpt_range(tree_range) == chunk.get_excerpt_range(point_range);
            let tree = if is_shared { Chunk::get_syntax_tree } else { Chunk::get_transient_tree };
            (chunk.get_excerpt_range(tree_range), tree(chunk, tree_range))
        });
        classify_occurrence(chunk, tree, cursor)
    };
    let implied = find_implicit_comdat_use(chunk, entity)
        .filter(|&cursor| requested_range.contains(chunk.start() + cursor));
    (offsets.into_iter().map(move |cursor| start + TextSize::new(cursor as u32)).merge(implied))
        .filter_map(classify_at)
        .filter(move |occurrence| occurrence.entity == *entity)
        .dedup()
}

/// A `blockaddress` may name a block from anywhere in the module.
pub(crate) fn get_search_range(document: &Document, entity: &Entity) -> TextRange {
    let chunk = document.get_chunk_at(entity.scope.start());
    match find_local_value(document, entity).and_then(Value::as_block) {
        Some(_) => chunk.section().range(),
        None => entity.scope,
    }
}

pub(super) fn find_local_definition(
    document: &Document,
    occurrence: &Occurrence,
) -> Option<TextRange> {
    let entity = &occurrence.entity;
    let chunk = document.get_chunk_at(entity.scope.start());
    let Some(value) =
        resolve_operand(chunk, occurrence).or_else(|| find_local_value(document, entity))
    else {
        let mut occurrences = find_chunk_occurrences(chunk, entity.scope, entity, chunk.id);
        return occurrences
            .find(|occurrence| occurrence.role == OccurrenceRole::Definition)
            .map(|occurrence| occurrence.range);
    };
    Some(get_name_range(value)? + chunk.start())
}

/// Returns the lowered value of `occurrence` if it is an operand, without searching the function.
fn resolve_operand<'a>(chunk: Chunk<'a>, occurrence: &Occurrence) -> Option<Value<'a>> {
    let range = occurrence.range.checked_sub(chunk.start())?;
    let body = &chunk.items()?.find_global_at(range.start())?.body;
    let operand =
        body.find_inst_at(range.start())?.uses().iter().find(|operand| operand.range == range)?;
    Some(body.get_value(operand.value)).filter(|value| value.local_name() != LocalName::None)
}

/// Returns the range of a local's name without a label's colon. It is empty for an implicit name.
pub(crate) fn get_name_range(value: Value) -> Option<TextRange> {
    let range = value.definition_range()?;
    Some(match value.local_name() {
        LocalName::Written(_) if value.as_block().is_some() => trim_colon(range),
        LocalName::Written(_) => range,
        _ => TextRange::empty(range.start()),
    })
}

/// The lowered value or block that `entity` is.
pub(crate) fn find_local_value<'a>(document: &'a Document, entity: &Entity) -> Option<Value<'a>> {
    let EntityKey::Local(name) = &entity.key else { return None };
    let chunk = document.get_chunk_at(entity.scope.start());
    let function = chunk.items()?.find_global_at(entity.scope.start() - chunk.start())?;
    function.body.find_local(name)
}

/// The canonical spelling, with the sigil.
pub(crate) fn format_key(key: &EntityKey) -> String {
    match key {
        EntityKey::Symbol(symbol) => symbol.to_string(),
        EntityKey::Local(name) => format!("%{name}"),
    }
}

/// The keyword `comdat` alone, which names the comdat that is called like its global.
pub(crate) fn find_bare_comdat(chunk: Chunk, name: Name) -> Option<TextRange> {
    let target =
        chunk.section().resolver().resolve(Symbol::Global(name), DependencyKind::Interface)?;
    let home_chunk = chunk.get_sibling(target.lowered.chunk);
    let (_, range) = home_chunk.items()?.globals.get(target.definition.item as usize)?.comdat?;
    (&home_chunk.text()[range] == "comdat").then_some(range + home_chunk.start())
}

fn find_implicit_comdat_use(chunk: Chunk, entity: &Entity) -> Option<TextSize> {
    let EntityKey::Symbol(Symbol::Comdat(name)) = entity.key else { return None };
    find_bare_comdat(chunk, name)?.start().checked_sub(chunk.start())
}

/// Offsets inside every token of `text` that may spell this name, and perhaps inside others.
fn find_candidate_offsets(text: &str, spelling: &str) -> Vec<usize> {
    let (bytes, sigil, name) = (text.as_bytes(), spelling.as_bytes()[0], &spelling[1..]);
    let plain = unescape(name.strip_circumfix('"', '"').unwrap_or(name));
    if plain.is_empty() {
        return Vec::new();
    }
    let is_name_byte = |byte: &u8| byte.is_ascii_alphanumeric() || b"-$._".contains(byte);
    let is_number = name.starts_with(|first: char| first.is_ascii_digit());
    let is_whole_name = |&cursor: &usize| {
        let after = bytes.get(cursor + plain.len());
        if after.is_some_and(if is_number { u8::is_ascii_digit } else { is_name_byte }) {
            return false;
        }
        // `%007` and `! 7` are numbers too.
        let is_padding = |byte: &&u8| is_number && b"0 \t".contains(byte);
        let before = bytes[..cursor].iter().rev().find(|byte| !is_padding(byte));
        let is_label = sigil == b'%' && after == Some(&b':');
        is_label || before == Some(&sigil) || !is_number && before == Some(&b'"')
    };
    let mut offsets: Vec<usize> = memmem::find_iter(bytes, &*plain).filter(is_whole_name).collect();
    let mut from = if is_number { bytes.len() } else { 0 };
    while let Some(escape) = memchr(b'\\', &bytes[from..]).map(|cursor| from + cursor) {
        let Some(close) = memchr(b'"', &bytes[escape..]).map(|cursor| escape + cursor) else {
            break;
        };
        let open = memrchr(b'"', &bytes[..escape]).map_or(0, |open| open + 1);
        // An escape takes at most three bytes.
        if close - open <= 3 * plain.len() && unescape(&text[open..close]) == plain {
            offsets.push(escape);
        }
        from = close;
    }
    offsets.sort_unstable();
    offsets
}

fn classify_occurrence(chunk: Chunk, tree: &SyntaxNode, offset: TextSize) -> Option<Occurrence> {
    let byte = Some(TextRange::at(offset, 1.into()));
    let byte = byte.filter(|byte| tree.text_range().contains_range(*byte))?;
    let token = tree.covering_element(byte).into_token()?;
    let (text, range, parent) = (token.text(), token.text_range(), token.parent()?);
    let role = if is_definition(&token) { OccurrenceRole::Definition } else { OccurrenceRole::Use };
    let local = |name: &str, scope, range: TextRange, role| {
        let entity = Entity {
            key: EntityKey::Local(irlens_syntax::ll::canonicalize_name(name).into_owned()),
            scope,
        };
        Some(Occurrence { entity, range: range + chunk.start(), role })
    };
    let number = || text[1..].trim_start().parse().ok();
    let symbol = match token.kind() {
        K::LocalName if !is_unparsed_type_name(chunk, &token) => {
            return local(&text[1..], find_local_scope(chunk, &token)?, range, role);
        }
        K::Label if parent.kind() == K::Block => {
            let name = &text[..text.len() - 1];
            return local(name, find_local_scope(chunk, &token)?, trim_colon(range), role);
        }
        K::Comment => {
            let name = find_predecessor_at(text, offset - range.start())?;
            let scope = find_local_scope(chunk, &token)?;
            return local(&text[name][1..], scope, name + range.start(), OccurrenceRole::Comment);
        }
        K::TypeName | K::LocalName => Symbol::Type(Name::from_token(text)),
        K::GlobalName => Symbol::Global(Name::from_token(text)),
        K::ComdatName => Symbol::Comdat(Name::from_token(text)),
        K::MdName if parent.kind() == K::NamedMd => Symbol::NamedMetadata(Name::new(&text[1..])),
        K::MdId => Symbol::Metadata(number()?),
        K::AttrGroupId => Symbol::AttributeGroup(number()?),
        K::SummaryId => Symbol::Summary(number()?),
        K::Kw(Keyword::Comdat) if parent.kind() == K::ComdatRef && parent.text_range() == range => {
            Symbol::Comdat(Name::from_token(find_global_name(&parent.parent()?)?.text()))
        }
        K::String if parent.kind() == K::Summary => {
            chunk.items()?.summary_references.iter().find(|(_, position)| *position == range)?.0
        }
        _ => return None,
    };
    let entity = Entity { key: EntityKey::Symbol(symbol), scope: chunk.section().range() };
    Some(Occurrence { entity, range: range + chunk.start(), role })
}

pub(crate) fn is_definition(token: &SyntaxToken) -> bool {
    let Some(parent) = token.parent() else { return false };
    let is_first = parent.text_range().start() == token.text_range().start();
    match (token.kind(), parent.kind()) {
        (K::LocalName, K::Inst | K::Param) | (K::Label, K::Block) => true,
        (K::GlobalName, K::Function) | (K::AttrGroupId, K::AttrGroup) => true,
        (_, K::GlobalVar | K::Alias | K::IFunc | K::TypeDef | K::ComdatDef) => is_first,
        (_, K::MdDef | K::NamedMd | K::Summary) => is_first,
        _ => false,
    }
}

/// In text that the parser skipped, only the module's types tell a `%name` from a value.
fn is_unparsed_type_name(chunk: Chunk, token: &SyntaxToken) -> bool {
    token.parent().is_some_and(|parent| parent.kind() == K::Error)
        && !token.text()[1..].starts_with(|first: char| first.is_ascii_digit())
        && chunk.module().is_defined(Symbol::Type(Name::from_token(token.text())))
}

/// The function in which a local's name is looked up.
fn find_local_scope(chunk: Chunk, token: &SyntaxToken) -> Option<TextRange> {
    let parent = token.parent()?;
    if matches!(parent.kind(), K::BlockAddress | K::UseListOrder) {
        let function = Symbol::Global(Name::from_token(find_global_name(&parent)?.text()));
        let target = chunk.section().resolver().resolve(function, DependencyKind::Body)?;
        return Some(target.definition.range + chunk.get_sibling(target.lowered.chunk).start());
    }
    let function = parent.ancestors().find(|node| matches!(node.kind(), K::Function | K::Fragment));
    Some(function?.text_range() + chunk.start())
}

fn find_global_name(node: &SyntaxNode) -> Option<SyntaxToken> {
    node.children_with_tokens().find(|child| child.kind() == K::GlobalName)?.into_token()
}

/// The name that covers `offset` in a `; preds = %a, %b` comment.
fn find_predecessor_at(comment: &str, offset: TextSize) -> Option<TextRange> {
    let list = comment.strip_prefix(';')?.trim_start().strip_prefix("preds =")?;
    let start = TextSize::of(comment) - TextSize::of(list);
    let names = ll::lex(list).filter(|token| token.kind == K::LocalName);
    names.map(|token| token.range() + start).find(|range| range.contains(offset))
}

fn trim_colon(label: TextRange) -> TextRange {
    TextRange::new(label.start(), label.end() - TextSize::of(':'))
}
