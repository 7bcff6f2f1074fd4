//! The action that shows the diff of a pass dump.

use irlens_base::TextSize;
use irlens_db::Document;

use super::{Action, ActionEffect, ActionKind};
use crate::pass_diff::{compute_pass_diff, find_dump_at};

pub(super) fn create_diff_action(document: &Document, offset: TextSize) -> Option<Action> {
    find_dump_at(document, offset)?;
    let show = move |document: &Document| {
        compute_pass_diff(document, document.get_chunk_at(offset).section())
    };
    Some(Action::new(
        "Show what this pass changed",
        ActionKind::Rewrite,
        ActionEffect::ShowDiff(Box::new(show)),
    ))
}
