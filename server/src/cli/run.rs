//! `irlens run`.

use std::io::{self, Write};

use anyhow::{Context, Result, bail, ensure};
use irlens_base::{Name, Severity, escape_controls, wording::format_count};
use irlens_db::{Document, Language};
use irlens_interpreter::{Completion, Entry, FailureKind, Options, Streams};
use irlens_llvm::{Global, Module};

use super::{args::RunArguments, render::failure::render_failure, report_error};
use crate::files;

const UNDEFINED_BEHAVIOR_STATUS: u8 = 123;
const LIMIT_STATUS: u8 = 124;
const CANNOT_RUN_STATUS: u8 = 125;

/// Returns the exit status.
pub(super) fn run_command(arguments: &RunArguments) -> u8 {
    run_file(arguments).unwrap_or_else(|error| {
        report_error(&error);
        CANNOT_RUN_STATUS
    })
}

fn run_file(arguments: &RunArguments) -> Result<u8> {
    let document = open_document(arguments)?;
    let mut sections = document
        .sections()
        .filter(|section| section.chunks().any(|chunk| chunk.globals().next().is_some()));
    let (Some(section), None) = (sections.next(), sections.next()) else {
        bail!("{} must contain exactly one module with a function", arguments.file.display());
    };
    let module = section.module();
    let entry = find_entry(&module, arguments)?;
    let options = Options {
        max_steps: arguments.max_steps,
        seed: arguments.seed,
        is_tracing: arguments.trace,
    };
    let mut output = io::stdout().lock();
    let streams =
        Streams { input: &mut io::stdin().lock(), output: &mut output, error: &mut io::stderr() };
    let result = irlens_interpreter::run(&module, &entry, options, streams);
    if let Ok(Completion::Returned(Some(value))) = &result {
        writeln!(output, "{}", escape_controls(value))?;
    }
    output.flush()?;
    Ok(match result {
        Ok(Completion::Exited(status)) => status as u8,
        Ok(Completion::Returned(_)) => 0,
        Err(failure) => {
            _ = writeln!(
                io::stderr(),
                "{}",
                render_failure(&arguments.file, &document, &module, &failure)
            );
            match failure.kind {
                FailureKind::Undefined(_) => UNDEFINED_BEHAVIOR_STATUS,
                FailureKind::Limit => LIMIT_STATUS,
                FailureKind::Unsupported => CANNOT_RUN_STATUS,
            }
        }
    })
}

/// Opens the file, with a global appended for each `--arg` so that the module's parser reads it.
fn open_document(arguments: &RunArguments) -> Result<Document> {
    let path = arguments.file.display();
    let open = |text| arguments.input_options.open_single_document(&arguments.file, text);
    let document = open(files::read_lossy(&arguments.file)?)?;
    ensure!(
        document.language() == Language::Llvm,
        "`run` does not apply to {}",
        document.language()
    );
    ensure!(!irlens_ide::is_fragment(&document), "{path} is a fragment; see `irlens check`");
    let error_count = count_errors(&document);
    ensure!(
        error_count == 0,
        "{path} has {}; see `irlens check --plain`",
        format_count(error_count, "error")
    );
    if arguments.constants.is_empty() {
        return Ok(document);
    }
    let mut text = document.text();
    for (index, constant) in arguments.constants.iter().enumerate() {
        text += &format!("\n@{} = private constant {constant}\n", get_argument_name(index));
    }
    let document = open(text)?;
    ensure!(
        count_errors(&document) == 0,
        "each `--arg` must be a type and a constant, such as `i32 7`"
    );
    Ok(document)
}

/// Counts every error, including those that an `allow` comment or a lit test hides from `check`.
fn count_errors(document: &Document) -> usize {
    document.check();
    let diagnostics = document.chunks().flat_map(|chunk| chunk.diagnostics());
    diagnostics.filter(|diagnostic| diagnostic.code.severity == Severity::Error).count()
}

fn get_argument_name(index: usize) -> Name {
    Name::new(&format!("irlens.argument.{index}"))
}

fn find_entry<'a>(module: &Module<'a>, arguments: &RunArguments) -> Result<Entry<'a>> {
    let name = arguments.function.as_deref().unwrap_or("main");
    let function = module
        .iter_globals()
        .find(|global| global.has_body() && global.name.matches_user_input(name));
    let function = function
        .with_context(|| format!("{} defines no function `{name}`", arguments.file.display()))?;
    if arguments.function.is_none() && arguments.constants.is_empty() {
        let strings = arguments.program_arguments.iter().map(|argument| argument.as_os_str());
        let strings = [arguments.file.as_os_str()].into_iter().chain(strings);
        return Ok(Entry::Main {
            function,
            arguments: strings.map(|string| string.as_encoded_bytes().to_vec()).collect(),
        });
    }
    let find_constant =
        |index| module.get_global(get_argument_name(index)).and_then(Global::initial_value);
    let constants: Option<_> = (0..arguments.constants.len()).map(find_constant).collect();
    Ok(Entry::Function { function, arguments: constants.context("an `--arg` is not a constant")? })
}
