//! Name resolution: the entity at an offset, and its occurrences.

pub(crate) mod filecheck;
pub(crate) mod fir;
pub(crate) mod llvm;

use irlens_base::{Definition, DependencyKind, Name, Symbol, TextRange, TextSize};
use irlens_db::{Chunk, Document, Language, ModuleSection};

use crate::{chunks::collect_from_chunks, cursor::fir::with_fir_cursor, limited_list::LimitedList};

pub(crate) fn resolve_global_at(
    document: &Document,
    offset: TextSize,
) -> Option<(Chunk<'_>, &Definition)> {
    let EntityKey::Symbol(Symbol::Global(name)) = find_occurrence_at(document, offset)?.entity.key
    else {
        return None;
    };
    find_global(document, document.get_chunk_at(offset).section(), name)
}

pub(crate) fn find_global<'a>(
    document: &'a Document,
    section: ModuleSection<'a>,
    name: Name,
) -> Option<(Chunk<'a>, &'a Definition)> {
    let target = section.resolver().resolve(Symbol::Global(name), DependencyKind::Body)?;
    Some((document.get_chunk(target.lowered.chunk), target.definition))
}

/// A named value, block or symbol.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entity {
    pub key: EntityKey,
    /// The function or region of a local, or the module of a symbol.
    pub scope: TextRange,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EntityKey {
    Symbol(Symbol),
    /// A value or a block, in its language's canonical spelling.
    Local(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Occurrence {
    pub entity: Entity,
    /// With the sigil, and without a label's colon.
    pub range: TextRange,
    pub role: OccurrenceRole,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OccurrenceRole {
    Definition,
    Use,
    /// In a comment that a compiler writes, such as `; preds = %entry`.
    Comment,
}

pub(crate) fn find_occurrence_at(document: &Document, offset: TextSize) -> Option<Occurrence> {
    document.get_chunk_at(offset).lowered()?;
    match document.language() {
        Language::Llvm => llvm::find_occurrence_at(document.get_chunk_at(offset), offset),
        Language::Fir => with_fir_cursor(document, offset, fir::find_occurrence_at),
    }
}

/// Returns the first `limit` occurrences of `entity` in `range`.
pub(crate) fn find_occurrences(
    document: &Document,
    entity: &Entity,
    range: TextRange,
    limit: usize,
) -> Vec<Occurrence> {
    search_occurrences(document, entity, range, limit, entity.scope.start()).items
}

pub(crate) fn search_occurrences(
    document: &Document,
    entity: &Entity,
    range: TextRange,
    limit: usize,
    cursor: TextSize,
) -> LimitedList<Occurrence> {
    let (language, home_chunk) = (document.language(), document.get_chunk_at(cursor).id);
    collect_from_chunks(document, range, limit, |chunk, requested_range| match language {
        Language::Llvm => {
            llvm::find_chunk_occurrences(chunk, requested_range, entity, home_chunk).collect()
        }
        Language::Fir => fir::find_chunk_occurrences(chunk, requested_range, entity),
    })
}

/// Returns the range that contains every occurrence of `entity`.
pub(crate) fn get_search_range(document: &Document, entity: &Entity) -> TextRange {
    match document.language() {
        Language::Llvm => llvm::get_search_range(document, entity),
        Language::Fir => fir::get_search_range(document, entity),
    }
}

/// Returns the range of the definition of the local that `occurrence` names.
pub(crate) fn find_local_definition(
    document: &Document,
    occurrence: &Occurrence,
) -> Option<TextRange> {
    match document.language() {
        Language::Llvm => llvm::find_local_definition(document, occurrence),
        Language::Fir => Some(occurrence.entity.scope),
    }
}
