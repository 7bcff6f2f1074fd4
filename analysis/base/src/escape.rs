//! Escaping of control characters in user-supplied text.

use std::{borrow::Cow, fmt::Write};

/// Escapes every control character, including line breaks, so that `text` stays on one line.
pub fn escape_controls(text: &str) -> Cow<'_, str> {
    escape_controls_except(text, &[])
}

/// Escapes the control characters that are not in `allowed`. C0 controls become two hex digits
/// (`\1B`). DEL and the C1 controls, which JSON serializers do not escape, become `\u009b`, so
/// serialized JSON keeps its meaning.
pub fn escape_controls_except<'a>(text: &'a str, allowed: &[char]) -> Cow<'a, str> {
    let needs_escape = |c: char| c.is_control() && !allowed.contains(&c);
    if !text.contains(needs_escape) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        _ = match u32::from(c) {
            _ if !needs_escape(c) => escaped.write_char(c),
            code @ ..0x20 => write!(escaped, "\\{code:02X}"),
            code => write!(escaped, "\\u{code:04x}"),
        };
    }
    escaped.into()
}
