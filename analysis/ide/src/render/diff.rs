//! Unified diffs.

use std::time::Duration;

use irlens_base::{Edit, TextRange, TextSize};

/// After this long a diff is still right, but may be longer than it need be.
const DIFF_TIMEOUT: Duration = Duration::from_secs(2);

/// The edits of whole lines that turn `old` into `new`, so that an editor keeps its marks on the rest.
pub fn compute_line_edits(old: &str, new: &str) -> Vec<Edit> {
    let (old, new) = (split_lines(old), split_lines(new));
    let deadline = std::time::Instant::now() + DIFF_TIMEOUT;
    let changes = similar::capture_diff_slices_deadline(
        similar::Algorithm::Patience,
        &old,
        &new,
        Some(deadline),
    );
    let (mut edits, mut offset) = (Vec::new(), TextSize::new(0));
    for change in changes {
        let range = TextRange::at(
            offset,
            old[change.old_range()].iter().map(|line| TextSize::of(*line)).sum(),
        );
        if change.tag() != similar::DiffTag::Equal {
            edits.push(Edit::replace(range, new[change.new_range()].concat()));
        }
        offset = range.end();
    }
    edits
}

/// Empty if the texts are equal. `names` head the old and the new text.
pub fn format_unified_diff(old: &str, new: &str, [old_name, new_name]: [&str; 2]) -> String {
    let (old, new) = (split_lines(old), split_lines(new));
    let mut config = similar::TextDiff::configure();
    let diff = config.timeout(DIFF_TIMEOUT).newline_terminated(true).diff_slices(&old, &new);
    diff.unified_diff().header(old_name, new_name).to_string()
}

/// As for `patch`, a lone carriage return ends no line.
fn split_lines(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}
