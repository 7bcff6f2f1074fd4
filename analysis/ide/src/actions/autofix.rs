//! `check --fix`.

use irlens_base::{Diagnostic, Edit, TextRange, apply_edits};
use irlens_db::Document;
use rustc_hash::FxHashSet;

use crate::diagnostics::collect_errors;

/// One iteration applies any number of fixes. Another is needed only for the errors that those
/// fixes uncover or overlap.
const MAX_ITERATIONS: usize = 64;

pub struct FixSummary {
    pub fix_count: usize,
    /// False if fixable errors may remain because the iteration limit was reached.
    pub is_complete: bool,
}

/// Applies the safe fixes of errors. A file without errors is valid, so it is never changed; neither
/// is an error that is allowed, or that a lit test expects.
pub fn apply_safe_fixes(document: &mut Document) -> FixSummary {
    let mut fix_count = 0;
    for _ in 0..MAX_ITERATIONS {
        let errors = collect_errors(document);
        let fixed = apply_attached_fixes(document, &errors)
            .or_else(|| apply_renumbering(document, &errors));
        let Some((text, count)) = fixed else { return FixSummary { fix_count, is_complete: true } };
        fix_count += count;
        document.edit(TextRange::up_to(document.end()), &text);
    }
    FixSummary { fix_count, is_complete: false }
}

/// Returns the new text and the number of fixes, or `None` if no error has a safe fix.
fn apply_attached_fixes(document: &Document, errors: &[Diagnostic]) -> Option<(String, usize)> {
    let mut fixes: Vec<(TextRange, &[Edit])> = errors
        .iter()
        .filter_map(|error| {
            let edits = &error.fixes.iter().find(|fix| fix.is_safe)?.edits;
            Some((edits.iter().map(|edit| edit.range).reduce(TextRange::cover)?, &edits[..]))
        })
        .collect();
    // Fixes whose edits interleave may depend on each other, so the later one is deferred.
    fixes.sort_by_key(|(span, _)| span.start());
    fixes.dedup_by(|(span, _), (previous, _)| span.start() <= previous.end());
    if fixes.is_empty() {
        return None;
    }
    let edits = Vec::from_iter(fixes.iter().flat_map(|(_, edits)| edits.iter().cloned()));
    Some((apply_edits(&document.text(), &edits), fixes.len()))
}

/// Renumbers, in one traversal, every misnumbered function that needs no guess and has no
/// suppressed numbering error. Returns the new text and the number of functions changed.
fn apply_renumbering(document: &Document, errors: &[Diagnostic]) -> Option<(String, usize)> {
    if errors.is_empty() {
        return None;
    }
    let reported: FxHashSet<TextRange> = errors.iter().map(|error| error.range).collect();
    irlens_transform::renumber_functions(document, &|chunk, function| {
        let mut numbering_errors = chunk
            .diagnostics()
            .iter()
            .filter(|diagnostic| function.range.contains_range(diagnostic.range))
            .filter(|diagnostic| irlens_transform::is_numbering_error(chunk.text(), diagnostic))
            .peekable();
        numbering_errors.peek().is_some()
            && numbering_errors
                .all(|diagnostic| reported.contains(&(diagnostic.range + chunk.start())))
            && irlens_transform::has_distinct_numbers(&function.body)
    })
}
