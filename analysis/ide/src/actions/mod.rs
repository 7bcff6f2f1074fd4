//! Code actions: the fixes that diagnostics carry, and what providers offer on request.

pub(crate) mod autofix;
mod fir;
mod fragment;
mod pass_diff;
mod passes;
mod placeholder_types;
mod speculation;
mod undefined;

use irlens_base::{Code, Diagnostic, Edit, TextRange};
use irlens_db::Document;

use crate::{
    cursor::llvm::{CursorContext, with_cursor},
    diagnostics::collect_diagnostics_in,
};

pub(crate) type DeferredComputation<T> = Box<dyn Fn(&Document) -> Result<T, String>>;

/// Edits are in the document's offsets.
pub enum ActionEffect {
    Edits(Vec<Edit>),
    /// Computed only when the action is selected. The error is a message for the user.
    LazyEdits(DeferredComputation<Vec<Edit>>),
    /// Shows this unified diff, and makes no edit.
    ShowDiff(DeferredComputation<String>),
    /// A user would expect it here, and this is why it does not apply.
    Disabled(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ActionKind {
    QuickFix,
    Rewrite,
}

pub struct Action {
    /// Unique among the actions for one range.
    pub title: String,
    pub kind: ActionKind,
    pub change: ActionEffect,
    pub preferred: bool,
    /// The code and the document range of the diagnostic that this action fixes.
    pub fixed_diagnostic: Option<(&'static Code, TextRange)>,
}

impl Action {
    pub fn new(title: impl Into<String>, kind: ActionKind, change: ActionEffect) -> Action {
        Action { title: title.into(), kind, change, preferred: false, fixed_diagnostic: None }
    }

    pub fn new_quick_fix(title: impl Into<String>, edits: Vec<Edit>) -> Action {
        Action::new(title, ActionKind::QuickFix, ActionEffect::Edits(edits))
    }

    pub fn resolve_edits(&self, document: &Document) -> Result<Vec<Edit>, String> {
        match &self.change {
            ActionEffect::Edits(edits) => Ok(edits.clone()),
            ActionEffect::LazyEdits(edits) => edits(document),
            ActionEffect::ShowDiff(_) => Ok(Vec::new()),
            ActionEffect::Disabled(reason) => Err(reason.clone()),
        }
    }
}

/// Providers of fixes for one diagnostic, whose start is the cursor. They need not set `fixed_diagnostic`.
const FIX_PROVIDERS: &[fn(&CursorContext, &Diagnostic, &mut Vec<Action>)] = &[
    undefined::add_undefined_symbol_fixes,
    fragment::add_fragment_fix,
    passes::add_pass_fixes,
    speculation::add_speculation_fixes,
];

/// Providers of actions at the cursor.
const CURSOR_ACTION_PROVIDERS: &[fn(&CursorContext, &mut Vec<Action>)] =
    &[speculation::add_speculation_actions, passes::add_pass_actions];

/// The fixes for the diagnostics on the lines of `range`, then the actions at its start.
pub fn collect_actions(document: &Document, range: TextRange) -> Vec<Action> {
    /// Limits the menu for a selection that contains thousands of errors.
    const MAX_FIXED_DIAGNOSTICS: usize = 16;
    let line = |offset| document.get_line_range_at(offset).unwrap_or(range);
    let first_line = line(range.start());
    let mut actions = Vec::new();
    for problem in collect_diagnostics_in(document, first_line.cover(line(range.end())))
        .take(MAX_FIXED_DIAGNOSTICS)
    {
        actions.extend(collect_fixes(document, &problem.diagnostic));
    }
    let cursor = document.skip_indentation(range.start());
    actions.extend(fir::collect_pass_actions(document, cursor));
    with_cursor(document, cursor, |context| {
        CURSOR_ACTION_PROVIDERS.iter().for_each(|provider| provider(context, &mut actions));
        Some(())
    });
    actions.extend(pass_diff::create_diff_action(document, range.start()));
    let mut titles = rustc_hash::FxHashSet::default();
    actions.retain(|action| titles.insert(action.title.clone()));
    actions
}

/// The fixes for one diagnostic, whose ranges are those of the document.
pub fn collect_fixes(document: &Document, diagnostic: &Diagnostic) -> Vec<Action> {
    let carried = diagnostic.fixes.iter().map(|fix| Action {
        preferred: fix.is_safe,
        ..Action::new_quick_fix(&fix.title, fix.edits.clone())
    });
    let mut actions: Vec<Action> =
        carried.chain(fir::create_spelling_fix(document, diagnostic)).collect();
    with_cursor(document, diagnostic.range.start(), |cursor| {
        let range = diagnostic.range.checked_sub(cursor.chunk.start())?;
        let relative = Diagnostic { range, related: vec![], fixes: vec![], ..diagnostic.clone() };
        FIX_PROVIDERS.iter().for_each(|provider| provider(cursor, &relative, &mut actions));
        Some(())
    });
    for action in &mut actions {
        action.fixed_diagnostic = Some((diagnostic.code, diagnostic.range));
    }
    actions
}
