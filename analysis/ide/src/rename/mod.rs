//! Rename.

mod fir;
mod llvm;

use irlens_base::{Edit, TextRange, TextSize};
use irlens_db::{Document, Language};

use crate::names::{Entity, Occurrence, filecheck::find_capture_at, find_occurrence_at};

/// The range of the name at `offset` that the user is to retype: all but its sigil.
pub fn prepare_rename(document: &Document, offset: TextSize) -> Result<Option<TextRange>, String> {
    if let Some(capture) = find_capture_at(document, offset) {
        return Ok(Some(capture.range));
    }
    let Some(Occurrence { entity, range, .. }) = find_occurrence_at(document, offset) else {
        return Ok(None);
    };
    check_renamable(document, &entity)?;
    let text = document.slice(range);
    let has_sigil = text.starts_with(['%', '@', '$', '!', '#', '^']);
    Ok(Some(TextRange::new(range.start() + TextSize::new(has_sigil.into()), range.end())))
}

/// Renames what is at `offset`. The new name may come with or without its sigil and quotes.
pub fn rename_symbol(
    document: &Document,
    offset: TextSize,
    typed_text: &str,
) -> Result<Vec<Edit>, String> {
    if let Some(capture) = find_capture_at(document, offset) {
        return capture.rename(typed_text.trim());
    }
    let occurrence =
        find_occurrence_at(document, offset).ok_or("there is no name here to rename")?;
    check_renamable(document, &occurrence.entity)?;
    match document.language() {
        Language::Llvm => llvm::rename_entity(document, &occurrence.entity, typed_text.trim()),
        Language::Fir => fir::rename_entity(document, &occurrence.entity, typed_text.trim()),
    }
}

/// Fails with the reason if `entity` must keep its name.
fn check_renamable(document: &Document, entity: &Entity) -> Result<(), String> {
    match document.language() {
        Language::Llvm => llvm::check_renamable(entity),
        Language::Fir => Ok(()),
    }
}
