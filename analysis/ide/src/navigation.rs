//! Go to definition, references and highlights.

use irlens_base::{DependencyKind, Symbol, TextRange, TextSize};
use irlens_db::{Document, ModuleSection, SectionKind};

use crate::{
    limited_list::LimitedList,
    names::{
        EntityKey, Occurrence, OccurrenceRole, filecheck::find_capture_at, find_local_definition,
        find_occurrence_at, get_search_range, search_occurrences,
    },
};

/// Bounds the size of the response. Rename has no limit.
const MAX_REFERENCES: usize = 20_000;

/// The number of bytes before and after the cursor that are searched for highlights.
const HIGHLIGHT_RADIUS: TextSize = TextSize::new(48 << 10);

/// Where the name at `offset` is defined. Some names have several definitions.
pub fn find_definitions(document: &Document, offset: TextSize) -> Vec<TextRange> {
    if let Some(capture) = find_capture_at(document, offset) {
        return capture.definitions().collect();
    }
    let Some(occurrence) = find_occurrence_at(document, offset) else { return Vec::new() };
    let EntityKey::Symbol(symbol) = occurrence.entity.key else {
        return Vec::from_iter(find_local_definition(document, &occurrence));
    };
    let resolve_in_section = |section: ModuleSection| -> Vec<TextRange> {
        let targets = section.resolver().resolve_all(symbol, DependencyKind::Existence);
        targets
            .map(|target| {
                document.to_absolute_range(target.lowered.chunk, target.definition.name_range)
            })
            .collect()
    };
    let section = document.get_chunk_at(offset).section();
    // A dump of one function leaves out the rest, which an earlier dump may show. Numbers are not
    // stable from one dump to the next.
    let is_named = matches!(symbol, Symbol::Global(_) | Symbol::Type(_) | Symbol::Comdat(_));
    let earlier =
        if is_named && section.kind() == SectionKind::PassDump { section.index } else { 0 };
    let sections = std::iter::once(section).chain(document.sections().take(earlier).rev());
    sections.map(resolve_in_section).find(|targets| !targets.is_empty()).unwrap_or_default()
}

/// The definitions and uses of the name at `offset`.
pub fn find_references(document: &Document, offset: TextSize) -> LimitedList<Occurrence> {
    if let Some(capture) = find_capture_at(document, offset) {
        return capture.to_occurrences().into();
    }
    let Some(Occurrence { entity, .. }) = find_occurrence_at(document, offset) else {
        return Vec::new().into();
    };
    let search_range = get_search_range(document, &entity);
    let mut occurrences =
        search_occurrences(document, &entity, search_range, MAX_REFERENCES, offset);
    occurrences.items.retain(|occurrence| occurrence.role != OccurrenceRole::Comment);
    occurrences
}

/// Returns the occurrences of the name at `offset` within [`HIGHLIGHT_RADIUS`].
pub fn find_highlights(document: &Document, offset: TextSize) -> Vec<Occurrence> {
    if let Some(capture) = find_capture_at(document, offset) {
        return capture.to_occurrences();
    }
    let Some(Occurrence { entity, .. }) = find_occurrence_at(document, offset) else {
        return Vec::new();
    };
    let line_start = |offset: TextSize| {
        let line = document.get_line_range_at(offset);
        line.map_or(offset, TextRange::start)
    };
    let start = line_start(offset.checked_sub(HIGHLIGHT_RADIUS).unwrap_or_default());
    let last_line = document.get_line_number(document.end().min(offset + HIGHLIGHT_RADIUS)) - 1;
    let end = document.get_line_range(last_line).map_or(document.end(), TextRange::end);
    let search_range = get_search_range(document, &entity);
    let visible_range =
        search_range.intersect(TextRange::new(start, end.max(start))).unwrap_or_default();
    search_occurrences(document, &entity, visible_range, MAX_REFERENCES, offset).items
}
