//! Name resolution for FIR. Regions and modules may reuse a name, so an entity's scope is the range
//! of its defining name. The scope of an undefined symbol is its whole section.

use irlens_base::{DefinitionRef, Symbol, TextRange};
use irlens_db::{Chunk, Document};
use irlens_fir::Body;
use irlens_syntax::fir::{is_bare_name, quote};

use super::{Entity, EntityKey, Occurrence, OccurrenceRole};
use crate::cursor::fir::{FirCursorContext, ResolvedName, resolve_reference, with_fir_cursor};

fn create_symbol_entity(document: &Document, target: DefinitionRef) -> Entity {
    let scope = document.to_absolute_range(target.lowered.chunk, target.definition.name_range);
    Entity { key: EntityKey::Symbol(target.definition.symbol), scope }
}

pub(super) fn find_occurrence_at(cursor: &FirCursorContext) -> Option<Occurrence> {
    let local = |definition: TextRange| Entity {
        key: EntityKey::Local(cursor.lowered.text[definition].to_owned()),
        scope: cursor.to_absolute_range(definition),
    };
    let (named, range) = cursor.resolve_name()?;
    let entity = match named {
        ResolvedName::Value(function, value) => {
            let definition = function.body.defs[value.def].range;
            let mut shared =
                cursor.lowered.definitions.iter().filter(|shared| shared.name_range == definition);
            shared.next().map_or_else(
                || local(definition),
                |definition| {
                    create_symbol_entity(
                        cursor.document,
                        DefinitionRef { lowered: cursor.lowered, definition },
                    )
                },
            )
        }
        ResolvedName::Block(function, block) => local(function.body.blocks[block].label?),
        ResolvedName::Symbol(target) => create_symbol_entity(cursor.document, target),
        ResolvedName::Undefined(symbol) => {
            Entity { key: EntityKey::Symbol(symbol), scope: cursor.chunk.section().range() }
        }
    };
    let range = cursor.to_absolute_range(range);
    Some(Occurrence {
        role: if range == entity.scope { OccurrenceRole::Definition } else { OccurrenceRole::Use },
        entity,
        range,
    })
}

pub(crate) fn get_search_range(document: &Document, entity: &Entity) -> TextRange {
    let EntityKey::Local(_) = entity.key else {
        return document.get_chunk_at(entity.scope.start()).section().range();
    };
    with_fir_cursor(document, entity.scope.start(), |cursor| {
        Some(cursor.to_absolute_range(cursor.function?.item.range))
    })
    .unwrap_or(entity.scope)
}

pub(super) fn find_chunk_occurrences(
    chunk: Chunk,
    requested_range: TextRange,
    entity: &Entity,
) -> Vec<Occurrence> {
    let Some((lowered, module)) = chunk.fir_module() else { return Vec::new() };
    let items = module.get_items(lowered);
    let definition = Some(entity.scope)
        .filter(|&scope| chunk.range().contains_range(scope))
        .map(|scope| scope - chunk.start());
    let bodies = items
        .items
        .iter()
        .filter(|item| requested_range.intersect(item.range + chunk.start()).is_some())
        .map(|item| &item.body);
    let mut ranges: Vec<TextRange> = match entity.key {
        EntityKey::Local(_) => bodies.flat_map(|body| find_local_uses(body, definition)).collect(),
        // A value defined at module level.
        EntityKey::Symbol(Symbol::Alias(name)) if name.starts_with('%') => {
            let outer =
                bodies.clone().flat_map(|body| &body.uses).filter(|used| used.value.is_none());
            let outer = outer.map(|used| used.range).filter(|&range| lowered.text[range] == *name);
            outer.chain(bodies.flat_map(|body| find_local_uses(body, definition))).collect()
        }
        EntityKey::Symbol(symbol) => {
            let scope_of = |target: DefinitionRef| {
                target.definition.name_range + chunk.get_chunk_start(target.lowered.chunk)
            };
            let section = chunk.section().range();
            let references = items.references.iter().filter(|reference| reference.symbol == symbol);
            let matching = references.filter(|&&reference| {
                resolve_reference(&module, lowered, reference).map_or(section, scope_of)
                    == entity.scope
            });
            matching.map(|reference| reference.range).collect()
        }
    };
    if entity.scope != chunk.section().range() {
        ranges.extend(definition);
    }
    ranges.sort_by_key(|range| range.start());
    let absolute_ranges = ranges
        .into_iter()
        .map(|range| range + chunk.start())
        .filter(|&range| requested_range.contains_range(range));
    let role = |range| {
        if range == entity.scope { OccurrenceRole::Definition } else { OccurrenceRole::Use }
    };
    absolute_ranges
        .map(|range| Occurrence { entity: entity.clone(), range, role: role(range) })
        .collect()
}

/// The uses of the value or block whose name is defined at `definition`.
fn find_local_uses(body: &Body, definition: Option<TextRange>) -> impl Iterator<Item = TextRange> {
    let values = body
        .uses
        .iter()
        .map(|used| (used.range, used.value.map(|value| body.defs[value.def].range)));
    let successors = body.ops.values().flat_map(|op| &op.successors);
    let blocks = successors.map(|successor| {
        (successor.range, successor.block.and_then(|block| body.blocks[block].label))
    });
    values
        .chain(blocks)
        .filter(move |&(_, target)| target.is_some() && target == definition)
        .map(|(range, _)| range)
}

pub(crate) fn format_symbol(name: &str) -> String {
    if is_bare_name(name) { format!("@{name}") } else { format!("@{}", quote(name)) }
}
