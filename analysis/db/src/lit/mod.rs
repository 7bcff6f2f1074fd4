//! Directives in comments: lit's `RUN:` lines, FileCheck's directives, and `irlens: allow`.
//!
//! Like those tools, this reads lines of text and knows nothing of IR.

mod directives;
mod script;
mod shell;
mod variables;

pub use directives::DirectiveCandidates;
pub(crate) use directives::{DirectiveCandidate, SUFFIXES, split_suffix, strip_modifiers};
use memchr::memmem;
pub use script::{LitScript, TestExpectation};
pub use variables::{VariableOccurrence, find_variables};

/// The `RUN:` lines and `irlens: allow` comments of one chunk. Compiler output has none.
#[derive(Debug, Default)]
pub struct CommentDirectives {
    /// What follows each `RUN:`, `DEFINE:` or `REDEFINE:`.
    pub run_lines: Vec<String>,
    /// Each code that a comment allows, and the line of the chunk that it is allowed on.
    pub allowed_codes: Vec<(u32, String)>,
}

impl CommentDirectives {
    pub(crate) fn from_text(text: &str) -> CommentDirectives {
        let contains = |needle: &str| memmem::find(text.as_bytes(), needle.as_bytes()).is_some();
        let mut directives = CommentDirectives::default();
        if !contains("RUN:") && !contains("DEFINE:") && !contains("irlens:") {
            return directives;
        }
        for (line, line_index) in text.lines().zip(0..) {
            let Some((code, comment)) = split_bare_run_line(line).or(split_comment(line)) else {
                continue;
            };
            let command = comment.split_once("RUN:").or_else(|| comment.split_once("DEFINE:"));
            if let Some((_, command)) = command {
                directives.run_lines.push(command.trim_end().to_owned());
            } else if let Some((before, codes)) = comment.split_once("irlens: allow") {
                // A comment that is alone on its line applies to the next line.
                let line =
                    line_index + u32::from(code.trim().is_empty() && before.trim().is_empty());
                let codes = codes.split([' ', '\t', ',', '(', ')']).filter(|code| !code.is_empty());
                directives.allowed_codes.extend(codes.map(|code| (line, code.to_owned())));
            }
        }
        directives
    }
}

/// Before its first `split-file` section, a test may write `RUN:` outside a comment.
fn split_bare_run_line(line: &str) -> Option<(&str, &str)> {
    let directive = line.trim_start_matches(['#', ' ']);
    let command = directive.strip_prefix("RUN:")?.trim_start();
    (!command.is_empty() && !command.starts_with(';')).then_some(("", directive))
}

/// A line's code, and its comment without the opener.
fn split_comment(line: &str) -> Option<(&str, &str)> {
    let mut is_quoted = false;
    let (offset, _) = line.bytes().enumerate().find(|&(offset, byte)| {
        is_quoted ^= byte == b'"';
        !is_quoted && (byte == b';' || line.as_bytes()[offset..].starts_with(b"//"))
    })?;
    Some((&line[..offset], line[offset..].trim_start_matches([';', '/'])))
}

/// Each comment's text, with the offset at which that starts.
fn find_comments(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut line_end = 0;
    text.split_inclusive('\n').filter_map(move |line| {
        line_end += line.len();
        let (_, comment) = split_comment(line)?;
        Some((line_end - comment.len(), comment.trim_end()))
    })
}
