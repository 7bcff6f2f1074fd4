//! The code actions that supply a load's missing facts, or keep LLVM from speculating it.
//!
//! None is applied by `check --fix`: each asserts something about the program, or costs speed.

use std::collections::BTreeMap;

use irlens_base::{Diagnostic, Edit, TextRange};
use irlens_db::lints::speculated_cast_load::{HazardFinder, SPECULATED_CAST_LOAD};
use irlens_llvm::{
    AttrKind, Attribute, AttributeIndex, Flags, Inst, Opcode, ValueKind, cfg::FunctionAnalyses,
};
use irlens_memory::{
    effects::is_simple,
    speculation::{AddressPath, LoadAccess, SpeculationResult, UnprovedCondition},
};
use irlens_syntax::ll::SyntaxToken;
use irlens_target::NOT_IN_LLVM;
use itertools::Itertools;

use super::Action;
use crate::{
    cursor::llvm::CursorContext,
    render::speculation::{
        cast_groups::{GroupSuggestion, create_group_removal, find_layout_string},
        size::compute_required_bytes,
        unproved::compute_provable_alignment,
    },
};

pub(super) fn add_speculation_fixes(
    cursor: &CursorContext,
    diagnostic: &Diagnostic,
    actions: &mut Vec<Action>,
) {
    if *diagnostic.code == SPECULATED_CAST_LOAD {
        add_speculation_actions(cursor, actions);
    } else if *diagnostic.code == NOT_IN_LLVM
        && find_layout_string(cursor).is_some_and(|string| {
            string.intersect(cursor.to_absolute_range(diagnostic.range)).is_some()
        })
    {
        actions.extend(create_remove_groups_action(cursor));
    }
}

pub(super) fn add_speculation_actions(cursor: &CursorContext, actions: &mut Vec<Action>) {
    let load = cursor.inst.filter(|inst| inst.opcode() == Opcode::Load && !inst.is_broken());
    let Some((function, load)) = cursor.function.zip(load) else { return };
    let verdict = function.create_speculation_analysis().check_speculation_safety(load);
    let hazard = HazardFinder::new(function).find_hazard(load);
    let casts = || verdict.blocked_casts().chain(hazard.as_ref().map(|hazard| hazard.cast));
    let spaces = casts().map(|cast| (cast.from, cast.to)).unique();
    actions.extend(spaces.filter_map(|(from, to)| create_add_group_action(cursor, from, to)));
    // `volatile` cannot bring back a branch that LLVM has already removed.
    let is_speculated = hazard.as_ref().is_some_and(|hazard| hazard.select.is_some());
    if !is_speculated && casts().any(|cast| cast.may_be_unsound(cursor.module)) {
        actions.extend(create_volatile_action(cursor, load));
    }
    add_attribute_actions(cursor, function, &verdict, actions);
    actions.extend(create_lower_alignment_action(cursor, load, &verdict));
    if verdict.relies_on_group(cursor.module) {
        actions.extend(create_remove_groups_action(cursor));
    }
}

fn create_add_group_action(cursor: &CursorContext, from: u32, to: u32) -> Option<Action> {
    let offer = GroupSuggestion::new(cursor.module, from, to).ok()?;
    let assertion = offer.is_assertion.then(|| {
        format!("asserts that casts between {from} and {to} keep the bits and the memory")
    });
    let notes = assertion.into_iter().chain(offer.describe_additional_pairs()).join("; ");
    let notes = if notes.is_empty() { notes } else { format!(" ({notes})") };
    let title = format!("Add `{}` to the data layout{notes}", offer.edit.specifier);
    Some(Action {
        preferred: !offer.is_assertion,
        ..Action::new_quick_fix(title, vec![offer.create_edit(cursor)?])
    })
}

fn create_remove_groups_action(cursor: &CursorContext) -> Option<Action> {
    let title = "Remove `as:` from the data layout, so that released LLVM can read the file";
    Some(Action::new_quick_fix(title, vec![create_group_removal(cursor)?]))
}

fn create_volatile_action(cursor: &CursorContext, load: Inst) -> Option<Action> {
    if load.flags().contains(Flags::VOLATILE) {
        return None;
    }
    let keyword = if is_simple(load) { "load" } else { "atomic" };
    let keyword = iter_tokens(cursor, load.range()).find(|token| token.text() == keyword)?;
    let edit = Edit::insert(cursor.to_absolute_range(keyword.text_range()).end(), " volatile");
    Some(Action::new_quick_fix(
        "Make the load `volatile`, so that no LLVM speculates it",
        vec![edit],
    ))
}

/// Offered when a smaller claim is all that the load lacks in alignment.
fn create_lower_alignment_action(
    cursor: &CursorContext,
    load: Inst,
    verdict: &SpeculationResult,
) -> Option<Action> {
    if !is_simple(load) {
        return None;
    }
    let is_about_alignment = |condition: &UnprovedCondition| {
        matches!(
            condition,
            UnprovedCondition::Underaligned(_) | UnprovedCondition::MisalignedOffset(_)
        )
    };
    let misaligned =
        verdict.unproved_conditions().filter(|(_, condition)| is_about_alignment(condition));
    let align = misaligned.map(|(path, _)| compute_provable_alignment(path)).min()?;
    let after_pointer = load.uses().first()?.range.end();
    let rest = iter_tokens(cursor, TextRange::new(after_pointer, load.range().end()));
    let written = rest
        .skip_while(|token| token.text() != "align")
        .find(|token| token.text().parse::<u64>().is_ok());
    let edit = match written {
        Some(number) => Edit::replace(number.text_range(), align.to_string()),
        None if load.align().is_none() => Edit::insert(after_pointer, format!(", align {align}")),
        None => return None,
    };
    let title = format!("Lower the load's alignment to `align {align}`");
    Some(Action::new_quick_fix(title, vec![edit.shift_by(cursor.chunk.start())]))
}

fn iter_tokens(cursor: &CursorContext, range: TextRange) -> impl Iterator<Item = SyntaxToken> {
    let first = cursor.chunk.get_syntax_tree(range).token_at_offset(range.start()).right_biased();
    std::iter::successors(first, SyntaxToken::next_token)
        .take_while(move |token| token.text_range().end() <= range.end())
}

/// An attribute that a parameter lacks. Of two of one kind, the greater covers the other.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum RequiredAttribute {
    NonNull,
    Align(u64),
    Dereferenceable(u64),
}

impl RequiredAttribute {
    fn from_condition(
        path: &AddressPath,
        condition: UnprovedCondition,
        access: LoadAccess,
    ) -> Option<RequiredAttribute> {
        let is_misaligned = path
            .unproved_conditions
            .iter()
            .any(|condition| matches!(condition, UnprovedCondition::MisalignedOffset(_)));
        match condition {
            UnprovedCondition::NotDereferenceable | UnprovedCondition::OutOfBounds(..) => {
                compute_required_bytes(path, access).map(RequiredAttribute::Dereferenceable)
            }
            UnprovedCondition::MaybeNull(_) => Some(RequiredAttribute::NonNull),
            UnprovedCondition::Underaligned(_) if !is_misaligned => {
                Some(RequiredAttribute::Align(access.align))
            }
            _ => None,
        }
    }

    fn kind(self) -> AttrKind {
        match self {
            RequiredAttribute::NonNull => AttrKind::NonNull,
            RequiredAttribute::Align(_) => AttrKind::Alignment,
            RequiredAttribute::Dereferenceable(_) => AttrKind::Dereferenceable,
        }
    }

    fn to_source_text(self) -> String {
        match self {
            RequiredAttribute::NonNull => "nonnull".to_owned(),
            RequiredAttribute::Align(bytes) => format!("align {bytes}"),
            RequiredAttribute::Dereferenceable(bytes) => format!("dereferenceable({bytes})"),
        }
    }
}

/// For each parameter that lacks something: one action with all of it, then one for each attribute.
fn add_attribute_actions(
    cursor: &CursorContext,
    function: &FunctionAnalyses,
    verdict: &SpeculationResult,
    actions: &mut Vec<Action>,
) {
    let mut by_parameter: BTreeMap<u32, Vec<RequiredAttribute>> = BTreeMap::new();
    for (path, &condition) in verdict.unproved_conditions() {
        let ValueKind::Argument(index) = path.last_step().value.kind() else { continue };
        let required = verdict
            .read
            .and_then(|access| RequiredAttribute::from_condition(path, condition, access));
        by_parameter.entry(index).or_default().extend(required);
    }
    for (index, required) in by_parameter {
        let greatest = required
            .into_iter()
            .sorted()
            .coalesce(|lhs, rhs| if lhs.kind() == rhs.kind() { Ok(rhs) } else { Err((lhs, rhs)) });
        let required = greatest.collect_vec();
        let combined = (required.len() > 1).then_some(&required[..]);
        let choices = combined.into_iter().chain(required.chunks(1));
        actions
            .extend(choices.map(|choice| create_attribute_action(cursor, function, index, choice)));
    }
}

fn create_attribute_action(
    cursor: &CursorContext,
    function: &FunctionAnalyses,
    index: u32,
    required: &[RequiredAttribute],
) -> Action {
    let parameter = function.body.parameters()[index as usize];
    let written =
        Attribute::filter_by_index(function.global.attributes(), AttributeIndex::Parameter(index));
    let edits = required.iter().map(|required| {
        match written.iter().rfind(|attribute| attribute.kind() == Some(required.kind())) {
            Some(weaker) => Edit::replace(weaker.range, required.to_source_text()),
            None => {
                Edit::insert(parameter.type_range.end(), format!(" {}", required.to_source_text()))
            }
        }
    });
    let title = format!(
        "Assert that every caller passes `{}` as `{}`",
        function.body.get_value(parameter.value),
        required.iter().map(|required| required.to_source_text()).join(" "),
    );
    Action::new_quick_fix(title, edits.map(|edit| edit.shift_by(cursor.chunk.start())).collect())
}
