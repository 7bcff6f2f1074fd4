//! Splits a `RUN:` line into pipelines, commands and words, as lit's shell does.

use std::mem::take;

/// A command's words, without their quotes.
pub(super) type Command = Vec<String>;

/// Commands that `|` joins.
pub(super) type Pipeline = Vec<Command>;

/// The pipelines between `;`, `&&` and `||`.
pub(super) fn parse_pipelines(line: &str) -> Vec<Pipeline> {
    let (mut pipelines, mut pipeline, mut command) = (Vec::new(), Vec::new(), Vec::new());
    let (mut word, mut quote) = (String::new(), None);
    let mut chars = line.chars().peekable();
    loop {
        let next = chars.next();
        let (ends_command, ends_pipeline) = match next {
            None => (true, true),
            Some(c) if quote == Some(c) || quote.is_none() && "'\"".contains(c) => {
                quote = quote.xor(next);
                continue;
            }
            Some('\\') if quote != Some('\'') => {
                word.extend(chars.next());
                continue;
            }
            Some(';') if quote.is_none() => (true, true),
            Some(c @ ('|' | '&')) if quote.is_none() && chars.next_if_eq(&c).is_some() => {
                (true, true)
            }
            Some('|') if quote.is_none() => {
                chars.next_if_eq(&'&');
                (true, false)
            }
            Some(' ' | '\t' | '(' | ')') if quote.is_none() => (false, false),
            Some(c) => {
                word.push(c);
                continue;
            }
        };
        if !word.is_empty() {
            command.push(take(&mut word));
        }
        if ends_command {
            pipeline.push(take(&mut command));
        }
        if ends_pipeline {
            pipelines.push(take(&mut pipeline));
        }
        if next.is_none() {
            return pipelines;
        }
    }
}

/// The program that a command runs.
pub(super) fn get_program(command: &[String]) -> &str {
    strip_condition(command).iter().find(|word| !is_wrapper(word)).map_or("", String::as_str)
}

/// Whether the command succeeds when its program fails.
pub(super) fn is_negated(command: &[String]) -> bool {
    let wrappers = strip_condition(command).iter().take_while(|word| is_wrapper(word));
    wrappers.filter(|&word| word == "not" || word == "!").count() % 2 == 1
}

fn is_wrapper(word: &str) -> bool {
    matches!(word, "not" | "!" | "--crash" | "env") || word.contains('=')
}

/// `command` without a leading `%if feature %{`.
fn strip_condition(command: &[String]) -> &[String] {
    if command.first().is_none_or(|word| word != "%if") {
        return command;
    }
    let brace = command.iter().position(|word| word == "%{");
    &command[brace.map_or(0, |index| index + 1)..]
}
