//! FileCheck's variables: `[[NAME:pattern]]`, `[[NAME]]`, and the numeric `[[#...]]` forms.

use irlens_base::{TextRange, TextSize};
use itertools::Itertools;

use super::{LitScript, directives::find_words_before_colons, find_comments, split_suffix};

/// One definition or use of a FileCheck variable.
#[derive(Clone, Copy, Debug)]
pub struct VariableOccurrence<'a> {
    pub name: &'a str,
    pub range: TextRange,
    pub is_definition: bool,
    /// The prefix of its directive.
    pub prefix: &'a str,
}

impl VariableOccurrence<'_> {
    /// Whether a run of FileCheck with these prefixes reads its directive.
    pub fn is_enabled_by(&self, prefixes: &[String]) -> bool {
        prefixes.iter().any(|prefix| prefix == self.prefix)
    }
}

/// Every variable occurrence in the directives that `script` runs, in the order that FileCheck
/// reads them.
pub fn find_variables<'a>(text: &'a str, script: &LitScript) -> Vec<VariableOccurrence<'a>> {
    let mut variables = Vec::new();
    for (start, comment) in find_comments(text).filter(|(_, comment)| comment.contains("[[")) {
        // The first directive takes the rest of the line, even if it is a comment such as `COM:`.
        let directive = find_words_before_colons(comment).find(|&(word, _)| {
            script.is_comment_prefix(word) || script.uses_prefix(split_suffix(word).0)
        });
        let Some((word, false)) = directive else { continue };
        if script.is_comment_prefix(word) && !script.prefixes().any(|prefix| prefix == word) {
            continue;
        }
        let prefix = split_suffix(word).0;
        // In `[[[N]] x i8]`, the first bracket is plain text.
        for (open, _) in comment.rmatch_indices("[[").collect::<Vec<_>>().into_iter().rev() {
            let contents = &comment[open + 2..];
            let Some(length) = contents.find("]]") else { continue };
            variables.extend(parse_variable_names(&contents[..length]).into_iter().map(
                |(offset, name, is_definition)| {
                    let range = TextRange::at(
                        TextSize::new((start + open + 2 + offset) as u32),
                        TextSize::of(name),
                    );
                    VariableOccurrence { name, range, is_definition, prefix }
                },
            ));
        }
    }
    variables
}

/// The names between one pair of double brackets: each one's offset, and whether it is defined here.
fn parse_variable_names(contents: &str) -> Vec<(usize, &str, bool)> {
    let parse_name_at = |offset: usize| {
        let rest = &contents[offset..];
        let body = rest.trim_prefix('$');
        let length =
            body.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(body.len());
        let is_name = body.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
        let (name, after) = rest.split_at(rest.len() - body.len() + length);
        is_name.then_some((name, after.trim_start()))
    };
    if !contents.starts_with('#') {
        let variable =
            parse_name_at(0).filter(|(_, after)| after.is_empty() || after.starts_with(':'));
        return Vec::from_iter(variable.map(|(name, after)| (0, name, !after.is_empty())));
    }
    // A name follows an operator; a format follows `%`, and `@LINE` and `max(` are built in.
    let starts = contents
        .match_indices(['#', ',', ':', '+', '-', '(', ' ', '='])
        .map(|(offset, _)| offset + 1);
    let format_end = contents.find(',').filter(|_| contents.contains('%')).unwrap_or(0);
    let names = starts
        .filter(|&offset| offset > format_end)
        .filter_map(|offset| Some((offset, parse_name_at(offset)?)));
    let variables = names.filter(|(_, (_, after))| !after.starts_with('('));
    let occurrences =
        variables.map(|(offset, (name, after))| (offset, name, after.starts_with(':')));
    // `[[#N:N+1]]` uses the old `N` before it defines the new.
    occurrences.sorted_by_key(|&(_, _, is_definition)| is_definition).collect()
}
