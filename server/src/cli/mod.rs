//! The command line.

mod analyze;
mod args;
mod batch;
mod check;
mod discovery;
mod explain;
mod format;
mod output;
mod patch_path;
mod render;
mod run;
mod transform;

use std::{io, process::ExitCode};

use anyhow::Result;
use args::{Arguments, Command};
use clap::{CommandFactory, Parser};
use irlens_base::escape_controls;
use output::OutputKind;

/// The exit status. The maximum over all inputs is returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ExitStatus {
    Success,
    ErrorsFound,
    Failed,
}

impl From<ExitStatus> for ExitCode {
    fn from(status: ExitStatus) -> ExitCode {
        ExitCode::from(status as u8)
    }
}

pub(crate) fn run() -> ExitCode {
    let command = Arguments::parse().command;
    dispatch_command(command).unwrap_or_else(|error| {
        if !is_broken_pipe(&error) {
            report_error(&error);
        }
        ExitStatus::Failed.into()
    })
}

fn dispatch_command(command: Command) -> Result<ExitCode> {
    let mut output = output::open_stdout(match &command {
        Command::Check(args::CheckArguments { format: args::CheckFormat::Human, .. }) => {
            OutputKind::StyledReport
        }
        Command::Transform(_) | Command::Fmt(_) => OutputKind::FileContents,
        _ => OutputKind::Report,
    });
    let status = match command {
        Command::Server(args::ServerArguments { allow, triple, llvm_version, .. }) => {
            crate::lsp::run_server(crate::lsp::Settings {
                allow,
                triple,
                llvm_version,
                ..Default::default()
            })?;
            Ok(ExitStatus::Success)
        }
        Command::Check(arguments) => check::run(&arguments, &mut output),
        Command::Explain(arguments) => explain::run(&arguments, &mut output),
        Command::Analyze(arguments) => analyze::run_analyze(&arguments, &mut output),
        Command::Transform(arguments) => transform::run(&arguments, &mut output),
        Command::Run(arguments) => return Ok(run::run_command(&arguments).into()),
        Command::Fmt(arguments) => format::run(&arguments, &mut output),
        Command::Graph(arguments) => analyze::run_graph(&arguments, &mut output),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "irlens", &mut script);
            io::Write::write_all(&mut output, &script)?;
            Ok(ExitStatus::Success)
        }
    }?;
    io::Write::flush(&mut output)?;
    Ok(status.into())
}

fn is_broken_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

fn report_error(error: &anyhow::Error) {
    print_message(format_args!("error: {error:#}"));
}

/// Writes a line to standard error, which may be closed.
fn print_message(message: impl std::fmt::Display) {
    let line = format!("irlens: {}\n", escape_controls(&message.to_string()));
    _ = io::Write::write_all(&mut io::stderr(), line.as_bytes());
}
