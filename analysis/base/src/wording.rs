//! Counts and lists in English, for messages and hovers.

use std::fmt::Display;

use itertools::Itertools;

/// "1 argument", "2 arguments".
pub fn format_count(count: impl Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// "1 byte", "2 bytes".
pub fn format_bytes(count: impl Display) -> String {
    format_count(count, "byte")
}

/// "a", "a and b", "a, b and c".
pub fn format_list(items: &[impl Display]) -> String {
    match items {
        [rest @ .., last] if !rest.is_empty() => format!("{} and {last}", rest.iter().join(", ")),
        _ => items.iter().join(""),
    }
}

/// Returns the first `limit` of `items`, followed by "… N more" if any are omitted.
pub fn take_with_count(items: impl IntoIterator<Item = String>, limit: usize) -> Vec<String> {
    let mut items = items.into_iter();
    let mut entries = items.by_ref().take(limit).collect_vec();
    let omitted_count = items.count();
    if omitted_count > 0 {
        entries.push(format_omitted(omitted_count));
    }
    entries
}

/// "… 3 more": the placeholder for `count` omitted list items.
pub fn format_omitted(count: usize) -> String {
    format!("… {count} more")
}

/// Truncates `text` to `limit` characters and appends the number of omitted characters.
pub fn shorten_text(text: &str, limit: usize) -> String {
    let Some((end, _)) = text.char_indices().nth(limit) else { return text.to_owned() };
    format!("{}… ({})", &text[..end], format_count(text[end..].chars().count(), "more character"))
}

/// Converts the first character of `text` to upper case if it is ASCII.
pub fn capitalize(mut text: String) -> String {
    if let Some(first) = text.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    text
}
