//! Text edits, the only form in which irlens changes a file.

use super::{TextRange, TextSize};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub range: TextRange,
    pub text: String,
}

impl Edit {
    pub fn replace(range: TextRange, text: impl Into<String>) -> Edit {
        Edit { range, text: text.into() }
    }

    pub fn insert(offset: TextSize, text: impl Into<String>) -> Edit {
        Edit::replace(TextRange::empty(offset), text)
    }

    pub fn delete(range: TextRange) -> Edit {
        Edit::replace(range, "")
    }

    /// Returns this edit with its range moved forward by `start`.
    pub fn shift_by(self, start: TextSize) -> Edit {
        Edit { range: self.range + start, text: self.text }
    }
}

/// Applies non-overlapping `edits` to `text`. Insertions at the same offset keep their order.
pub fn apply_edits(text: &str, edits: &[Edit]) -> String {
    let mut sorted_edits: Vec<&Edit> = edits.iter().collect();
    sorted_edits.sort_by_key(|edit| (edit.range.start(), edit.range.end()));
    let mut output = String::with_capacity(text.len());
    let mut copied_end = 0;
    for edit in sorted_edits {
        output.push_str(&text[copied_end..edit.range.start().into()]);
        output.push_str(&edit.text);
        copied_end = edit.range.end().into();
    }
    output + &text[copied_end..]
}

/// Returns the line ending of the first line of `text`, or LF if it has none.
pub fn detect_line_ending(text: &str) -> &'static str {
    match text.split_once('\n') {
        Some((first_line, _)) if first_line.ends_with('\r') => "\r\n",
        _ => "\n",
    }
}
