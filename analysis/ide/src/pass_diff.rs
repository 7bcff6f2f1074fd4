//! The diff between a pass dump and the adjacent dump of the same code.

use irlens_base::{DependencyKind, Symbol, TextSize};
use irlens_db::{Chunk, Document, ModuleSection, SectionKind};

use crate::render::diff::format_unified_diff;

pub(crate) fn find_dump_at(document: &Document, offset: TextSize) -> Option<ModuleSection<'_>> {
    Some(document.get_chunk_at(offset).section())
        .filter(|section| section.kind() == SectionKind::PassDump)
}

/// A unified diff. A dump made before a pass is compared with later ones, any other with earlier ones.
pub(crate) fn compute_pass_diff(
    document: &Document,
    section: ModuleSection,
) -> Result<String, String> {
    if section.is_diff() {
        return Err("this dump is a diff already".into());
    }
    let is_before = section.title().starts_with("Before");
    let others: Vec<ModuleSection> = if is_before {
        document.sections().skip(section.index + 1).collect()
    } else {
        document.sections().take(section.index).rev().collect()
    };
    let (current, other) = pair_by_global(section, &others)
        .or_else(|| pair_by_loop(section, &others))
        .ok_or("no other dump shows this code")?;
    if current.trim() == other.trim() {
        return Err("this pass changed nothing".into());
    }
    let (before, after) = if is_before { (current, other) } else { (other, current) };
    Ok(format_unified_diff(&before, &after, ["before the pass", "after the pass"]))
}

/// The dump's globals, and each as the nearest other dump has it, whatever that dump was of.
fn pair_by_global(section: ModuleSection, others: &[ModuleSection]) -> Option<(String, String)> {
    let definitions = section.chunks().filter_map(Chunk::lowered).flat_map(|lowered| {
        lowered
            .definitions
            .iter()
            .map(|definition| (definition.symbol, &lowered.text[definition.range]))
    });
    let (mut current, mut other) = (String::new(), String::new());
    for (symbol, text) in definitions.filter(|(symbol, _)| matches!(symbol, Symbol::Global(_))) {
        current.extend([text, "\n"]);
        let nearest = others
            .iter()
            .find_map(|candidate| candidate.resolver().resolve(symbol, DependencyKind::Body));
        other.extend(nearest.into_iter().flat_map(|target| [target.text(), "\n"]));
    }
    (!other.is_empty()).then_some((current, other))
}

/// The whole dump, and the nearest other dump of the same loop.
fn pair_by_loop(section: ModuleSection, others: &[ModuleSection]) -> Option<(String, String)> {
    let subject = section.title().split_once(" on ")?.1;
    let other = others.iter().find(|candidate| {
        candidate.title().split_once(" on ").is_some_and(|(_, current)| current == subject)
    })?;
    let text = |section: ModuleSection| section.chunks().map(Chunk::text).collect::<String>();
    Some((text(section), text(*other)))
}
