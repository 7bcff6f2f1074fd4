//! Analyzes the commands in a test's `RUN:` lines.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::shell::{self, Command, Pipeline, get_program, is_negated};

/// Programs that read IR, and so fail on an error in it.
const IR_TOOLS: &[&str] = &["llvm-as", "opt", "llc", "lli", "fir-opt", "tco", "mlir-opt"];

/// Programs that read IR among other kinds of input.
const MULTI_FORMAT_TOOLS: &[&str] =
    &["llvm-link", "llvm-extract", "llvm-reduce", "llvm-split", "llvm-diff", "verify-uselistorder"];

/// Programs that treat their input as text, so that `not` before them implies nothing about the IR.
const TEXT_TOOLS: &[&str] = &["grep", "FileCheck", "diff", "cmp", "test", "ls", "cat", "count"];

/// Programs that transform their input text.
const STREAM_EDITORS: &[&str] = &["sed", "awk"];

/// What a test expects of a file or a `split-file` section.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TestExpectation {
    /// It must be valid as written.
    Valid,
    /// A tool must reject it, and no other needs to accept it.
    Rejected,
    /// Tools receive it only after `sed` has changed it, or `cat` has concatenated it with other
    /// text.
    Edited,
    /// It precedes the first `split-file` section, so no tool receives it.
    Dropped,
    /// It is a section whose name has no extension, and no tool reads it as IR.
    Data,
}

/// The parsed `RUN:` lines of a test.
#[derive(Debug, Default)]
pub struct LitScript {
    pipelines: Vec<Pipeline>,
    /// The indices of the pipelines that contain each word, or each path's file name.
    pipelines_by_file_name: FxHashMap<String, Vec<usize>>,
    /// The prefixes of each call of FileCheck.
    pub prefix_sets: Vec<Vec<String>>,
    /// The comment prefixes of all calls of FileCheck.
    comment_prefixes: Vec<String>,
    /// A command is a substitution or a script, which may call FileCheck with any prefix.
    pub has_opaque_commands: bool,
    /// An MLIR tool matches errors against `expected-error` comments.
    pub verifies_diagnostics: bool,
}

impl LitScript {
    pub fn new<'a>(mut run_lines: impl Iterator<Item = &'a str>) -> LitScript {
        let joined = run_lines.join("\n").replace("\\\n", "");
        let pipelines: Vec<_> = joined.lines().flat_map(shell::parse_pipelines).collect();
        let commands = || pipelines.iter().flatten();
        let prefix_sets = commands().filter_map(|command| list_check_prefixes(command)).collect();
        let calls = commands().filter(|command| list_check_prefixes(command).is_some());
        let comment_prefixes =
            calls.flat_map(|call| list_comment_prefixes(call)).unique().collect();
        let has_opaque_commands = commands().any(|command| {
            let program = get_program(command);
            let is_script =
                program.starts_with('%') || ["sh", "bash", "python", "python3"].contains(&program);
            is_script && !is_file_check(program)
        });
        let verifies_diagnostics =
            commands().flatten().any(|text| text.contains("-verify-diagnostics"));
        let mut pipelines_by_file_name: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (index, pipeline) in pipelines.iter().enumerate() {
            for name in pipeline.iter().flatten().map(|word| get_file_name(word)).unique() {
                pipelines_by_file_name.entry(name.to_owned()).or_default().push(index);
            }
        }
        LitScript {
            pipelines,
            pipelines_by_file_name,
            prefix_sets,
            comment_prefixes,
            has_opaque_commands,
            verifies_diagnostics,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.pipelines.is_empty()
    }

    pub fn prefixes(&self) -> impl Iterator<Item = &str> {
        self.prefix_sets.iter().flatten().map(String::as_str)
    }

    /// Whether some call of FileCheck may use `prefix`. A substitution may stand for anything.
    pub fn uses_prefix(&self, prefix: &str) -> bool {
        self.prefixes().any(|used| match used.split_once('%') {
            Some((start, _)) => prefix.starts_with(start),
            None => used == prefix,
        })
    }

    /// Whether `word:` makes the rest of its line a comment to some call of FileCheck.
    pub fn is_comment_prefix(&self, word: &str) -> bool {
        self.comment_prefixes.iter().any(|prefix| prefix == word)
    }

    /// The expectation for the `split-file` section `section_name`, or for the text outside any.
    pub fn get_expectation(&self, section_name: Option<&str>) -> TestExpectation {
        let is_input_path = |word: &String| {
            let path = word.trim_start_matches('<');
            section_name.map_or(path == "%s", |name| {
                path.strip_suffix(name)
                    .is_some_and(|directory| directory.is_empty() || directory.ends_with('/'))
            })
        };
        let find_readers = || {
            let indices = self
                .pipelines_by_file_name
                .get(section_name.map_or("%s", get_file_name))
                .into_iter()
                .flatten();
            let pipelines = indices.map(|&index| &self.pipelines[index]);
            pipelines.filter(|pipeline| pipeline.iter().flatten().any(is_input_path))
        };
        if section_name.is_some_and(|name| !get_file_name(name).contains('.'))
            && !find_readers().any(|pipeline| has_ir_reader(pipeline, is_input_path))
        {
            return TestExpectation::Data;
        }
        let must_fail =
            |command: &Command| is_negated(command) && !TEXT_TOOLS.contains(&get_program(command));
        let must_pass = |command: &Command| {
            !is_negated(command)
                && IR_TOOLS.contains(&get_program(command))
                && command.iter().any(is_input_path)
                && !command.iter().any(|word| {
                    word.starts_with('-')
                        && (word.contains("verify")
                            || word.contains("layout")
                            || word.contains("allow"))
                })
        };
        let mut expectations = find_readers().flat_map(|pipeline| {
            let command_indices =
                pipeline.iter().positions(|command| command.iter().any(is_input_path));
            command_indices.filter_map(|index| {
                get_command_expectation(&pipeline[index], pipeline.get(index + 1))
            })
        });
        let is_rejected =
            find_readers().flatten().any(must_fail) && !find_readers().flatten().any(must_pass);
        match expectations.all_equal_value().unwrap_or(TestExpectation::Valid) {
            TestExpectation::Valid | TestExpectation::Edited if is_rejected => {
                TestExpectation::Rejected
            }
            expectation => expectation,
        }
    }
}

/// Whether `pipeline` gives the file that `is_path` accepts to a program that reads IR, as its input
/// and not as the value of an option.
fn has_ir_reader(pipeline: &Pipeline, is_path: impl Fn(&String) -> bool) -> bool {
    let is_reader = |command: &Command| {
        let program = get_program(command);
        IR_TOOLS.contains(&program)
            || MULTI_FORMAT_TOOLS.contains(&program)
            || command.windows(2).any(|pair| pair == ["-x", "ir"])
    };
    pipeline.iter().enumerate().any(|(index, command)| {
        let has_other_input = command.windows(2).any(|pair| {
            !["-o", ">"].contains(&pair[0].as_str())
                && !pair[1].starts_with(['-', '>'])
                && [".ll", ".bc", ".fir", ".mlir"].iter().any(|text| pair[1].ends_with(text))
        });
        let is_input = command.windows(2).any(|pair| {
            let may_be_option_value = pair[0].starts_with('-') && !pair[0].contains('=');
            is_path(&pair[1]) && !pair[1].contains('=') && !(may_be_option_value && has_other_input)
        });
        let is_filter =
            get_program(command) == "cat" || STREAM_EDITORS.contains(&get_program(command));
        is_input && (is_reader(command) || is_filter && pipeline[index..].iter().any(is_reader))
    })
}

/// The expectation that `command` implies for a file that it names. `None` for a text tool.
fn get_command_expectation(command: &Command, next: Option<&Command>) -> Option<TestExpectation> {
    let is_stream_editor = |command: &Command| STREAM_EDITORS.contains(&get_program(command));
    match get_program(command) {
        _ if is_stream_editor(command) => Some(TestExpectation::Edited),
        "cat" if command.len() > 2 || next.is_some_and(is_stream_editor) => {
            Some(TestExpectation::Edited)
        }
        "cat" => Some(TestExpectation::Valid),
        "split-file" => Some(TestExpectation::Dropped),
        other => (!TEXT_TOOLS.contains(&other)).then_some(TestExpectation::Valid),
    }
}

fn get_file_name(path: &str) -> &str {
    path.trim_start_matches('<').rsplit('/').next().unwrap_or(path)
}

fn is_file_check(word: &str) -> bool {
    word.to_ascii_lowercase().contains("filecheck")
}

/// The names in the comma-separated values of each option that starts with `option`.
fn list_option_values(command: &[String], option: &str) -> Vec<String> {
    let mut values = Vec::new();
    for (index, word) in command.iter().enumerate() {
        let Some((_, rest)) = word.split_once(option) else { continue };
        let list = rest
            .split_once('=')
            .map(|(_, list)| list)
            .or(command.get(index + 1).map(String::as_str));
        let is_name_character = |c: char| c.is_alphanumeric() || "_-%{}".contains(c);
        let names = list.unwrap_or_default().split(|c| !is_name_character(c));
        values.extend(names.filter(|name| !name.is_empty()).map(str::to_owned));
    }
    values
}

/// The comment prefixes of a call of FileCheck. `--comment-prefixes` replaces the default ones.
fn list_comment_prefixes(command: &[String]) -> Vec<String> {
    let prefixes = list_option_values(command, "-comment-prefixes");
    if prefixes.is_empty() { vec!["COM".to_owned(), "RUN".to_owned()] } else { prefixes }
}

/// The check prefixes of `command`, or `None` if it does not call FileCheck.
fn list_check_prefixes(command: &[String]) -> Option<Vec<String>> {
    let mut prefixes = list_option_values(command, "-check-prefix");
    let may_use_default = prefixes.is_empty() || command.iter().any(|word| word.starts_with("%if"));
    if may_use_default && command.iter().any(|word| is_file_check(word)) {
        prefixes.push("CHECK".to_owned());
    }
    Some(prefixes).filter(|prefixes| !prefixes.is_empty())
}
