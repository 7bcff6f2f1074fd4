//! FileCheck lines that can never run.

use irlens_base::{Diagnostics, Edit, Fix, TextRange, TextSize, code};
use rustc_hash::FxHashSet;

use crate::lit::{
    DirectiveCandidate, DirectiveCandidates, LitScript, SUFFIXES, split_suffix, strip_modifiers,
};

code! {
    /// A comment looks like a FileCheck directive, but no `RUN:` line will ever check it: its colon
    /// is missing, its prefix or suffix is misspelled, or no `RUN:` line uses its prefix. The test
    /// then passes whatever the output is. Prose is not reported, nor is a prefix that marks the
    /// line as disabled, such as `FIXME-NEXT:`. A few misspellings, such as `CHECK_NEXT:`, make
    /// FileCheck reject the whole file instead; the message says so.
    DEAD_CHECK = "dead-check", Warning, ll:
        "; RUN: opt -S %s | FileCheck %s\n; CHECK-LABEL: @f(\n; CHECK-NXET: ret void\ndefine void @f() {\n  ret void\n}";
}

/// Words in a prefix that mark a directive as deliberately disabled.
const DISABLING_WORDS: &[&str] =
    &["TODO", "FIXME", "XXX", "DISABLE", "XFAIL", "BROKEN", "SKIP", "DONT", "NOTE"];

/// The `dead-check` lint, with the file-wide state that it needs to check one chunk.
pub struct DeadCheckLint<'a> {
    script: &'a LitScript,
    /// Words that carry a suffix such as `-NEXT:` somewhere, which makes them prefixes.
    known_prefixes: FxHashSet<&'a str>,
}

struct DeadDirective {
    message: String,
    /// The directive that was probably intended.
    correction: Option<String>,
}

impl<'a> DeadCheckLint<'a> {
    pub fn new(
        script: &'a LitScript,
        chunks: impl Iterator<Item = &'a DirectiveCandidates>,
    ) -> Self {
        let directives = chunks.flat_map(|chunk| chunk.0.keys()).filter(|item| item.has_colon);
        let split = directives.map(|item| split_suffix(&item.word));
        let known_prefixes =
            split.filter(|(_, suffix)| !suffix.is_empty()).map(|(prefix, _)| prefix).collect();
        DeadCheckLint { script, known_prefixes }
    }

    pub fn check(&self, text: &str, candidates: &DirectiveCandidates, out: &mut Diagnostics) {
        for (candidate, ranges) in &candidates.0 {
            let Some(DeadDirective { message, correction }) = self.check_candidate(candidate)
            else {
                continue;
            };
            for &range in ranges {
                let diagnostic = out.report(&DEAD_CHECK, range, &message);
                if let Some(correction) = &correction {
                    diagnostic.add_fix(create_spelling_fix(text, range, correction));
                }
            }
        }
    }

    fn is_live(&self, word: &str) -> bool {
        self.script.uses_prefix(split_suffix(word).0)
    }

    /// Why FileCheck stops with an error at `word`, if it does.
    fn find_rejection(&self, word: &str, has_colon: bool) -> Option<&'static str> {
        const NOT_COMBINABLE: [&str; 4] = ["DAG", "NEXT", "SAME", "EMPTY"];
        let classify = |prefix: &str| {
            let (separator, suffix) = word.strip_prefix(prefix)?.split_at_checked(1)?;
            let other = suffix.strip_prefix("NOT-").or(suffix.strip_suffix("-NOT"));
            let count = suffix.strip_prefix("COUNT-").map(str::parse::<i32>);
            match (separator, count) {
                ("-" | "_", Some(count))
                    if !has_colon || !count.as_ref().is_ok_and(|&item| item > 0) =>
                {
                    Some("`-COUNT-` needs a positive number and then a colon")
                }
                ("-" | "_", _)
                    if has_colon && other.is_some_and(|item| NOT_COMBINABLE.contains(&item)) =>
                {
                    Some("`-NOT` cannot be combined with another suffix")
                }
                ("_", count)
                    if has_colon
                        && (count.is_some() || suffix != "COUNT" && SUFFIXES.contains(&suffix)) =>
                {
                    Some("a suffix follows `-`, not `_`")
                }
                _ => None,
            }
        };
        // FileCheck matches the longest prefix.
        let prefixes = self.script.prefixes().filter(|prefix| word.starts_with(prefix));
        classify(prefixes.max_by_key(|prefix| prefix.len())?)
    }

    fn check_candidate(&self, candidate: &DirectiveCandidate) -> Option<DeadDirective> {
        let DirectiveCandidate { word, has_colon, has_invalid_modifier, has_pattern, later_words } =
            candidate;
        let (prefix, suffix) = split_suffix(word);
        if self.script.is_comment_prefix(prefix) {
            return None;
        }
        if let Some(reason) = self.find_rejection(word, *has_colon) {
            let message = format!("FileCheck rejects `{word}`, so the test fails: {reason}");
            return Some(DeadDirective { message, correction: self.suggest_directive(word) });
        }
        if *has_colon && self.is_live(word) || later_words.iter().any(|later| self.is_live(later)) {
            return None;
        }
        if *has_invalid_modifier && self.is_live(word) {
            let message =
                "FileCheck ignores this line: its only modifier is `{LITERAL}`".to_owned();
            return Some(DeadDirective { message, correction: None });
        }
        let is_literal_prefix = || self.script.prefixes().any(|used_prefix| used_prefix == prefix);
        if !has_colon {
            let message = format!("`{word}` has no colon after it, so FileCheck ignores this line");
            if !*has_pattern || !is_literal_prefix() {
                return None;
            }
            return Some(DeadDirective { message, correction: Some(word.clone()) });
        }
        let uppercase_word = word.to_ascii_uppercase();
        if prefix == "COM"
            || prefix.ends_with("RUN")
            || DISABLING_WORDS.iter().any(|disabling_word| uppercase_word.contains(disabling_word))
        {
            return None;
        }
        let is_prose = word.chars().take_while(char::is_ascii_alphabetic).any(|c| c.is_lowercase());
        if is_prose && !has_pattern && suffix.is_empty() {
            return None;
        }
        if self.is_live(prefix) {
            let message =
                format!("a directive takes one suffix, so FileCheck never runs `{word}:`");
            return Some(DeadDirective { message, correction: None });
        }
        if let Some(correction) = self.suggest_directive(word) {
            let message = format!("FileCheck ignores `{word}:`; did you mean `{correction}:`?");
            return Some(DeadDirective { message, correction: Some(correction) });
        }
        let is_known_prefix = self.known_prefixes.contains(prefix)
            || prefix == "CHECK"
            || prefix.starts_with("CHECK-");
        let message = format!(
            "no `RUN:` line gives FileCheck the prefix `{prefix}`, so this line is never checked"
        );
        (is_known_prefix && !self.script.has_opaque_commands)
            .then_some(DeadDirective { message, correction: None })
    }

    /// The active directive of which `word` is a likely misspelling.
    fn suggest_directive(&self, word: &str) -> Option<String> {
        let is_typo = |typed: &str, correction: &str| {
            let typed = typed.to_ascii_uppercase();
            typed == correction
                || correction.len() > 3 && strsim::osa_distance(&typed, correction) == 1
        };
        let (prefix, suffix) = split_suffix(word);
        self.script.prefixes().find_map(|used_prefix| {
            let rest = word
                .strip_prefix(used_prefix)
                .filter(|rest| rest.contains(' ') || suffix.is_empty() && !rest.is_empty());
            let typed = rest.map(|rest| rest.trim_start_matches(['-', '_', ' ']));
            let correction = SUFFIXES.iter().find(|&&correction| {
                correction != "COUNT" && typed.is_some_and(|typed| is_typo(typed, correction))
            });
            // `GFX10` is a separate prefix, not a typo of `GFX11`, so both must be alphabetic.
            let are_alphabetic =
                || prefix.chars().chain(used_prefix.chars()).all(|c| c.is_ascii_alphabetic());
            match correction {
                Some(correction) => Some(format!("{used_prefix}-{correction}")),
                None => (is_typo(prefix, used_prefix)
                    && are_alphabetic()
                    && (used_prefix == "CHECK" || !suffix.is_empty()))
                .then(|| format!("{used_prefix}{suffix}")),
            }
        })
    }
}

fn create_spelling_fix(text: &str, word: TextRange, correction: &str) -> Fix {
    let after_word = &text[word.end().into()..];
    let rest = strip_modifiers(after_word);
    let modifiers = &after_word[..after_word.len() - rest.len()];
    let separator_length = rest
        .trim_start_matches([' ', '\t'])
        .strip_prefix([':', ';'])
        .map_or(0, |after| rest.len() - after.len());
    let range = TextRange::new(
        word.start(),
        word.end() + TextSize::of(modifiers) + TextSize::new(separator_length as u32),
    );
    let correction = format!("{correction}{modifiers}");
    Fix::new_suggestion(
        format!("Change to `{correction}:`"),
        [Edit::replace(range, format!("{correction}:"))],
    )
}
