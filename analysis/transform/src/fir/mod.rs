//! The passes on FIR.

pub(super) mod alias_tags;
mod aliases;
pub(super) mod storage;

use irlens_base::{Edit, TextSize};
use irlens_db::{Chunk, Document};
use irlens_fir::Function;

use super::{Pass, PassKind, Scope, TransformOptions, driver};

impl Pass {
    /// Whether this is a FIR pass that would change `function`. Cheap enough for a code action menu.
    pub fn is_applicable_to_fir(&self, function: Function) -> bool {
        matches!(self.kind, PassKind::Fir { is_applicable, .. } if is_applicable(function))
    }

    /// The edits that this FIR pass makes to the function at `offset`, or why there are none.
    pub fn compute_fir_edits(
        &self,
        document: &Document,
        offset: TextSize,
    ) -> Result<Vec<Edit>, String> {
        let PassKind::Fir { run, .. } = self.kind else { return Ok(Vec::new()) };
        let options = TransformOptions { scope: Scope::FunctionAt(offset), ..Default::default() };
        let mut notes = Vec::new();
        let edits = run(document, &options, &mut notes).map_err(|error| error.to_string())?;
        if edits.is_empty() && !notes.is_empty() { Err(notes.join("; ")) } else { Ok(edits) }
    }
}

/// Whether `function` is in `scope` and has no errors. An error adds a refusal to `notes`.
fn should_transform(
    chunk: Chunk,
    function: Function,
    scope: &Scope,
    notes: &mut Vec<String>,
) -> bool {
    if !scope
        .to_function_filter()
        .includes(function.symbol_name(), function.item.range + chunk.start())
    {
        return false;
    }
    let refusal = driver::get_refusal_reason_for_range(
        chunk,
        &format_item_name(function),
        function.item.range,
    );
    notes.extend(refusal.clone());
    refusal.is_none()
}

/// The name of `function`, for use in a note.
fn format_item_name(function: Function) -> String {
    function.item.name.map_or("the code outside functions".to_owned(), |name| format!("`@{name}`"))
}
