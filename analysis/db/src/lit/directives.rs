//! Comments that begin like a FileCheck directive.

use irlens_base::{TextRange, TextSize};
use irlens_syntax::ll::Opcode;
use rustc_hash::FxHashMap;

use super::find_comments;

/// `COUNT` takes a number too, as in `-COUNT-3`.
pub(crate) const SUFFIXES: &[&str] = &["NEXT", "SAME", "NOT", "DAG", "LABEL", "EMPTY", "COUNT"];

/// The first word of a comment, and the syntax that follows it.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct DirectiveCandidate {
    pub word: String,
    /// A colon follows the word, after any valid modifiers.
    pub has_colon: bool,
    /// The word is followed by `{...}:` with something other than `LITERAL` in the braces.
    pub has_invalid_modifier: bool,
    /// What follows the word reads like IR or a pattern, and not like a sentence.
    pub has_pattern: bool,
    /// The words with a colon later on the line: FileCheck finds a directive anywhere.
    pub later_words: Vec<String>,
}

/// The ranges of each distinct candidate in a chunk. A test has thousands of lines but few distinct
/// candidates, so rechecking them after each keystroke is cheap.
#[derive(Debug, Default)]
pub struct DirectiveCandidates(pub(crate) FxHashMap<DirectiveCandidate, Vec<TextRange>>);

impl DirectiveCandidates {
    pub(crate) fn from_text(text: &str) -> DirectiveCandidates {
        let mut candidates = DirectiveCandidates::default();
        for (start, comment) in find_comments(text) {
            let trimmed = comment.trim_start();
            let (word, rest) =
                trimmed.split_at(trimmed.find(|c| !is_word_character(c)).unwrap_or(trimmed.len()));
            if !word.starts_with(|c: char| c.is_ascii_alphabetic()) {
                continue;
            }
            let later_words =
                find_words_before_colons(rest).map(|(word, _)| word.to_owned()).collect();
            let (word, rest) = trimmed.split_at(word.len() + get_detached_suffix_length(rest));
            let rest = strip_modifiers(rest);
            let pattern = rest.trim_prefix(':');
            let candidate = DirectiveCandidate {
                word: word.to_owned(),
                has_colon: rest.starts_with(':'),
                has_invalid_modifier: rest.starts_with('{')
                    && rest.split_once('}').is_some_and(|(_, after)| after.starts_with(':')),
                has_pattern: is_pattern(pattern),
                later_words,
            };
            let start = TextSize::new((start + comment.len() - trimmed.len()) as u32);
            candidates
                .0
                .entry(candidate)
                .or_default()
                .push(TextRange::at(start, TextSize::of(word)));
        }
        candidates
    }
}

/// The prefix of a word such as `CHECK-NEXT`, and its suffix with the dash. That may be empty.
pub(crate) fn split_suffix(word: &str) -> (&str, &str) {
    let without_count = word.trim_end_matches(|c: char| c.is_ascii_digit());
    let prefix = match without_count.strip_suffix("-COUNT-") {
        Some(prefix) if without_count != word => Some(prefix),
        _ => word
            .rsplit_once('-')
            .filter(|(_, last)| *last != "COUNT" && SUFFIXES.contains(last))
            .map(|(prefix, _)| prefix),
    };
    word.split_at(prefix.map_or(word.len(), str::len))
}

/// The length of a suffix that white space separates from its prefix, as in `CHECK -NEXT:`, or 0.
fn get_detached_suffix_length(rest: &str) -> usize {
    let head = rest.split_once(':').map_or("", |(head, _)| head);
    if SUFFIXES.contains(&head.trim_start_matches([' ', '-'])) { head.len() } else { 0 }
}

/// `text` without a leading list of modifiers, such as `{LITERAL}` or `{ LITERAL, LITERAL }`.
pub(crate) fn strip_modifiers(text: &str) -> &str {
    match text.strip_prefix('{').and_then(|rest| rest.split_once('}')) {
        Some((list, rest)) if list.split(',').all(|name| name.trim() == "LITERAL") => rest,
        _ => text,
    }
}

/// Each word before a colon, and whether it has the `LITERAL` modifier.
pub(super) fn find_words_before_colons(text: &str) -> impl Iterator<Item = (&str, bool)> {
    let words = text.split_inclusive(':').filter_map(|segment| {
        let head = segment.strip_suffix(':')?;
        let modifiers = head.rfind('{').filter(|&open| strip_modifiers(&head[open..]).is_empty());
        let word =
            head[..modifiers.unwrap_or(head.len())].rsplit(|c| !is_word_character(c)).next()?;
        Some((word, modifiers.is_some()))
    });
    words.filter(|(word, _)| word.starts_with(|c: char| c.is_ascii_alphabetic()))
}

fn is_word_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '-' || c == '_'
}

fn is_pattern(text: &str) -> bool {
    let mut words = text.trim_start_matches([' ', '\t', ':', ';']).split_whitespace();
    let first = words.next().unwrap_or_default();
    let is_typed = |word: &str| {
        let is_int = word
            .strip_prefix('i')
            .is_some_and(|bits| bits.starts_with(|c: char| c.is_ascii_digit()));
        is_int
            || word.starts_with(['<', '%', '@', '{', '['])
            || ["ptr", "void", "label", "float", "double"].contains(&word)
    };
    let is_keyword =
        Opcode::from_name(first).is_some() || ["define", "declare", "tail"].contains(&first);
    first.starts_with(['%', '@', '!', '[', '{', '}']) || is_keyword && words.take(3).any(is_typed)
}
