//! When an `as:` group may be offered, and the edits that add or remove groups.

use irlens_base::{DefinitionRef, DependencyKind, Edit, Symbol, TextRange};
use irlens_llvm::Module;
use irlens_target::{
    CastKind,
    layout::{GroupEdit, add_group, remove_groups},
};

use crate::{cursor::llvm::CursorContext, render::explanation::format_prose_list};

/// A group that would make one cast a no-op, and that nothing known contradicts.
pub(crate) struct GroupSuggestion {
    pub(crate) edit: GroupEdit,
    /// The target does not confirm it, so the user vouches for it.
    pub(crate) is_assertion: bool,
}

impl GroupSuggestion {
    /// The error is a clause that says why no group is offered.
    pub(crate) fn new(module: &Module, from: u32, to: u32) -> Result<GroupSuggestion, String> {
        if let Some(refusal) = find_refusal_reason(module, from, to) {
            return Err(refusal);
        }
        let written = module.env.layout_string.clone().filter(|string| !string.is_empty());
        let edit = add_group(&written.unwrap_or_else(|| module.default_layout()), from, to);
        for &(lhs, rhs) in &edit.additional_noop_pairs {
            if let Some(refusal) = find_refusal_reason(module, lhs, rhs)
                .or_else(|| find_refusal_reason(module, rhs, lhs))
            {
                return Err(format!("it would also join {lhs} and {rhs}, and {refusal}"));
            }
        }
        Ok(GroupSuggestion {
            edit,
            is_assertion: module.target().classify_cast(from, to).kind != CastKind::NoOp,
        })
    }

    /// Such as "also joins 0 with 4 and 1 with 4".
    pub(crate) fn describe_additional_pairs(&self) -> Option<String> {
        let pairs =
            self.edit.additional_noop_pairs.iter().map(|(lhs, rhs)| format!("{lhs} with {rhs}"));
        (!self.edit.additional_noop_pairs.is_empty())
            .then(|| format!("also joins {}", format_prose_list(pairs)))
    }

    /// Rewrites the layout string, or makes the line where there is none.
    pub(crate) fn create_edit(&self, cursor: &CursorContext) -> Option<Edit> {
        if let Some(range) = find_layout_string(cursor) {
            return Some(Edit::replace(range, &self.edit.text));
        }
        let triple = cursor.module.resolver.resolve(Symbol::Triple, DependencyKind::Existence);
        let before_triple =
            triple.map(|target| to_document_range(cursor, target, target.definition.range).start());
        let start = before_triple.or_else(|| {
            cursor.chunk.section().chunks().find_map(|chunk| {
                Some(
                    chunk.start() + chunk.get_ll_tree(0.into()).first_child()?.text_range().start(),
                )
            })
        })?;
        let line =
            format!("target datalayout = \"{}\"{}", self.edit.text, cursor.document.line_ending());
        Some(Edit::insert(start, line))
    }
}

fn find_refusal_reason(module: &Module, from: u32, to: u32) -> Option<String> {
    let cast = module.target().classify_cast(from, to);
    if !cast.kind.allows_group() {
        return Some(cast.reason.to_owned());
    }
    let [before, after] = [from, to].map(|space| module.layout().get_pointer_bits(space));
    (before != after)
        .then(|| format!("a {before}-bit pointer and a {after}-bit one cannot have the same bits"))
}

/// Takes every `as:` out of the layout string.
pub(crate) fn create_group_removal(cursor: &CursorContext) -> Option<Edit> {
    if cursor.module.layout().cast_groups().is_empty() {
        return None;
    }
    let range = find_layout_string(cursor)?;
    Some(Edit::replace(range, remove_groups(&cursor.document.slice(range))))
}

/// The inside of the layout string that is in force, as a range of the document.
pub(crate) fn find_layout_string(cursor: &CursorContext) -> Option<TextRange> {
    let target =
        cursor.module.resolver.resolve_all(Symbol::DataLayout, DependencyKind::Existence).last()?;
    Some(to_document_range(
        cursor,
        target,
        *cursor.module.get_items(target.lowered).layout_strings.last()?,
    ))
}

fn to_document_range(cursor: &CursorContext, target: DefinitionRef, range: TextRange) -> TextRange {
    cursor.document.to_absolute_range(target.lowered.chunk, range)
}
