//! Code actions: FIR's passes on the function at the cursor, and the spelling of undefined names.

use irlens_base::{Diagnostic, Edit, TextSize};
use irlens_db::Document;
use irlens_fir::codes::{UNDEFINED, UNRESOLVED_SYMBOL};
use irlens_syntax::find_closest_word;
use irlens_target::NOT_IN_LLVM;
use irlens_transform::Pass;

use super::{Action, ActionEffect, ActionKind};
use crate::{completion::fir::complete_names, cursor::fir::with_fir_cursor};

pub(super) fn collect_pass_actions(document: &Document, offset: TextSize) -> Vec<Action> {
    let actions = with_fir_cursor(document, offset, |cursor| {
        let function = cursor.function?;
        let clause =
            cursor.find_op().and_then(|(_, op)| function.get_op(op).as_declare()?.storage.as_ref());
        let action = |pass: &'static Pass| {
            let change = ActionEffect::LazyEdits(Box::new(move |document| {
                pass.compute_fir_edits(document, offset)
            }));
            let fixed_clause =
                clause.filter(|clause| clause.is_proposed_syntax && pass.name == "export");
            let kind =
                if fixed_clause.is_some() { ActionKind::QuickFix } else { ActionKind::Rewrite };
            let fixed_diagnostic =
                fixed_clause.map(|clause| (&NOT_IN_LLVM, cursor.to_absolute_range(clause.range)));
            let title = format!("{} ({})", pass.action_title, pass.name);
            Action {
                fixed_diagnostic,
                preferred: fixed_diagnostic.is_some(),
                ..Action::new(title, kind, change)
            }
        };
        // In reverse table order, each pass enables the next.
        let passes = irlens_transform::list_passes().iter().rev();
        Some(passes.filter(|pass| pass.is_applicable_to_fir(function)).map(action).collect())
    });
    actions.unwrap_or_default()
}

/// Offers the visible name that an undefined one most plausibly misspells.
pub(super) fn create_spelling_fix(document: &Document, diagnostic: &Diagnostic) -> Option<Action> {
    let range =
        [&UNDEFINED, &UNRESOLVED_SYMBOL].contains(&diagnostic.code).then_some(diagnostic.range)?;
    let typed_text = document.slice(range);
    // One number is no likelier than another.
    let (sigil, name) =
        typed_text.split_at_checked(1).filter(|(_, name)| name.parse::<u32>().is_err())?;
    let visible =
        with_fir_cursor(document, range.start(), |cursor| Some(complete_names(cursor, sigil)))?;
    let similar = format!(
        "{sigil}{}",
        find_closest_word(name, visible.iter().map(|completion| &completion.label[1..]))?
    );
    Some(Action::new_quick_fix(format!("Write `{similar}`"), vec![Edit::replace(range, similar)]))
}
