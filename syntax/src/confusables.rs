//! Describes Unicode characters that are invisible or confusable with ASCII.

/// Describes `token` for an error message if its first character is a confusable.
pub(crate) fn describe_confusable(token: &str) -> Option<String> {
    let character = token.chars().next()?;
    let (name, replacement) = match character {
        '\u{a0}' | '\u{2007}' | '\u{202f}' => ("non-breaking space", "write an ordinary space"),
        '\u{85}' | '\u{2028}' | '\u{2029}' => ("Unicode line separator", "write a line break"),
        '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => ("zero-width character", "delete it"),
        '\u{ad}' => ("soft hyphen", "delete it"),
        '\u{201c}'..='\u{201e}' => ("typographic quotation mark", "write `\"`"),
        '\u{2010}'..='\u{2015}' | '\u{2212}' => ("Unicode dash", "write `-`"),
        _ if character.is_whitespace() && !character.is_ascii() => {
            ("Unicode space", "write an ordinary space")
        }
        _ => return None,
    };
    Some(format!("{name} (U+{:04X}); {replacement}", u32::from(character)))
}
