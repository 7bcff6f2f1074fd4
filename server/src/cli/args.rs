//! The command line's grammar and help.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, Parser, Subcommand, ValueEnum, builder::PossibleValuesParser};
use irlens_base::Severity;
use irlens_db::{Document, DocumentOptions, Language};
use irlens_ide::{graphs::GRAPHS, reports::REPORTS};
use irlens_target::LlvmVersion;

use crate::config::{ConfigCache, parse_code};

/// Checks, explains and transforms LLVM IR text and Flang's FIR.
#[derive(Parser)]
#[command(
    name = "irlens",
    version,
    after_help = "Examples:
  irlens check kernel.ll          every error and hazard at once
  irlens explain kernel.ll:14     why the load on line 14 cannot be speculated
  irlens transform --passes sroa,dce --diff kernel.ll

Exit status: 0, 1 when an error was found, or 2 for bad usage, an unreadable file or no file."
)]
pub(super) struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Run the language server on standard input and output
    Server(ServerArguments),
    /// Report every error and hazard
    #[command(after_help = "Examples:
  irlens check kernel.ll tests/
  clang -S -emit-llvm -o - a.c | irlens check --format json -")]
    Check(CheckArguments),
    /// Print the hover for a position in a file, or describe a diagnostic code
    #[command(after_help = "Examples:
  irlens explain kernel.ll:14
  irlens explain kernel.ll:1:25
  irlens explain speculated-cast-load")]
    Explain(ExplainArguments),
    /// Print one analysis of a file
    #[command(after_help = "Example:\n  irlens analyze speculation kernel.ll --function main")]
    Analyze(AnalyzeArguments),
    /// Run passes, and print the new text
    #[command(after_help = format_transform_help())]
    Transform(TransformArguments),
    /// Interpret a module or a function, and report undefined behavior
    #[command(after_help = "Examples:
  irlens run program.ll -- first second
  irlens run kernel.ll --function gcd --arg 'i32 12' --arg 'i32 18' --trace

Exit status: the program's, 123 for undefined behavior, 124 at a limit, or 125 if it cannot be run.")]
    Run(RunArguments),
    /// Format files in place, as LLVM prints them
    #[command(after_help = "Examples:\n  irlens fmt kernel.ll\n  irlens fmt --check tests/")]
    Fmt(FormatArguments),
    /// Print a graph in Graphviz's DOT
    #[command(
        after_help = "Example:\n  irlens graph cfg kernel.ll --function main | dot -Tsvg > cfg.svg"
    )]
    Graph(GraphArguments),
    /// Print a shell's completion script
    #[command(
        after_help = "Example:\n  irlens completions bash > ~/.local/share/bash-completion/completions/irlens"
    )]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub(super) struct ServerArguments {
    /// Accepted for editors that pass it; there is no other transport
    #[arg(long)]
    stdio: bool,
    /// Disable a diagnostic code
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = parse_code)]
    pub allow: Vec<String>,
    /// The target triple for modules without one
    #[arg(long)]
    pub triple: Option<String>,
    /// Check against this LLVM release alone, from 14 to 23
    #[arg(long, value_name = "N")]
    pub llvm_version: Option<LlvmVersion>,
}

/// The options that control how an input is parsed.
#[derive(Args)]
#[command(next_help_heading = "Reading")]
pub(super) struct InputOptions {
    /// Read each file as one module, as llvm-as does: no lit parts, pass dumps or expected errors
    #[arg(long)]
    plain: bool,
    /// The target triple for modules without one
    #[arg(long)]
    triple: Option<String>,
    /// Check against this LLVM release alone, from 14 to 23 [default: 22 to 23, extended down to the module's producer]
    #[arg(long, value_name = "N")]
    llvm_version: Option<LlvmVersion>,
    /// The language, whatever the file's extension [default: fir for .fir, .hlfir and .mlir; else llvm]
    #[arg(long)]
    language: Option<LanguageName>,
}

#[derive(Clone, Copy, ValueEnum)]
enum LanguageName {
    Llvm,
    Fir,
}

impl InputOptions {
    /// Applies the `irlens.toml` of `path`. Flags take precedence, and `allow` adds to its codes.
    pub(super) fn open_document(
        &self,
        path: &Path,
        text: String,
        allow: &[String],
        configs: &ConfigCache,
    ) -> Result<Document> {
        let config = configs.resolve_file_config(path)?;
        let language = match self.language {
            Some(LanguageName::Llvm) => Language::Llvm,
            Some(LanguageName::Fir) => Language::Fir,
            None => Language::from_path(path).unwrap_or_default(),
        };
        let triple = self.triple.clone().or(config.triple).unwrap_or_default();
        let options = DocumentOptions {
            plain: self.plain,
            may_be_other_dialect: self.language.is_none() && Language::is_mlir_path(path),
            triple,
            llvm_version: self.llvm_version.or(config.llvm_version),
            allow: [allow, &config.allow].concat(),
            ..DocumentOptions::default()
        };
        Ok(Document::new(text, language, options))
    }

    /// For a command that reads one file and reports no diagnostics.
    pub(super) fn open_single_document(&self, path: &Path, text: String) -> Result<Document> {
        self.open_document(path, text, &[], &ConfigCache::default())
    }
}

/// The inputs of a command that accepts several paths.
#[derive(Args)]
pub(super) struct Inputs {
    /// Files, directories, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Include hidden files, and those that .gitignore, .ignore or irlens.toml exclude
    #[arg(long)]
    pub no_ignore: bool,
}

#[derive(Args)]
pub(super) struct CheckArguments {
    #[command(flatten)]
    pub inputs: Inputs,
    #[arg(long, value_enum, default_value_t)]
    pub format: CheckFormat,
    /// Disable a diagnostic code
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = parse_code)]
    pub allow: Vec<String>,
    /// Exit with 1 on warnings too
    #[arg(long)]
    pub deny_warnings: bool,
    /// Print only diagnostics of at least this severity
    #[arg(long, value_enum, default_value_t, value_name = "SEVERITY")]
    pub min_severity: SeverityName,
    /// Apply the safe fixes for errors, in place
    #[arg(long)]
    pub fix: bool,
    #[command(flatten)]
    pub input_options: InputOptions,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum SeverityName {
    Error,
    Warning,
    Info,
    #[default]
    Hint,
}

impl From<SeverityName> for Severity {
    fn from(name: SeverityName) -> Severity {
        match name {
            SeverityName::Error => Severity::Error,
            SeverityName::Warning => Severity::Warning,
            SeverityName::Info => Severity::Info,
            SeverityName::Hint => Severity::Hint,
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub(super) enum CheckFormat {
    #[default]
    Human,
    /// One object per line
    Json,
    /// SARIF 2.1.0
    Sarif,
    /// GitHub Actions annotations
    Github,
}

#[derive(Args)]
pub(super) struct ExplainArguments {
    /// Without it, every code is listed
    #[arg(value_name = "FILE:LINE[:COLUMN] | CODE")]
    pub subject: Option<String>,
    #[command(flatten)]
    pub input_options: InputOptions,
}

#[derive(Args)]
pub(super) struct AnalyzeArguments {
    #[arg(value_parser = create_name_parser(REPORTS.iter().map(|report| report.name)))]
    pub analysis: String,
    #[arg(long, value_enum, default_value_t)]
    pub format: ReportFormat,
    #[command(flatten)]
    pub target: TargetArgs,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub(super) enum ReportFormat {
    #[default]
    Human,
    /// One object per line
    Json,
}

#[derive(Args)]
pub(super) struct GraphArguments {
    #[arg(value_parser = create_name_parser(GRAPHS.iter().map(|graph| graph.name)))]
    pub graph: String,
    #[command(flatten)]
    pub target: TargetArgs,
}

#[derive(Args)]
pub(super) struct RunArguments {
    /// The module, or `-` for standard input
    pub file: PathBuf,
    /// Call this function instead of `main`, and print its result
    #[arg(long, value_name = "NAME")]
    pub function: Option<String>,
    /// An argument of the function, such as `i32 7`
    #[arg(long = "arg", value_name = "CONSTANT")]
    pub constants: Vec<String>,
    /// Stop after this many instructions
    #[arg(long, value_name = "N")]
    pub max_steps: Option<u64>,
    /// The seed for the results of `freeze`
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Print each instruction's value to standard error
    #[arg(long)]
    pub trace: bool,
    #[command(flatten)]
    pub input_options: InputOptions,
    /// The arguments of `main`
    #[arg(last = true, value_name = "ARGUMENT", conflicts_with_all = ["function", "constants"])]
    pub program_arguments: Vec<std::ffi::OsString>,
}

#[derive(Args)]
pub(super) struct TransformArguments {
    /// The passes, in order
    #[arg(long, required = true, value_name = "A,B,...", value_delimiter = ',')]
    pub passes: Vec<String>,
    /// Write the result to the file
    #[arg(long, conflicts_with = "diff")]
    pub in_place: bool,
    /// Print a unified diff
    #[arg(long)]
    pub diff: bool,
    /// Let `psub`, `ptrtoaddr` and `recover-geps` assume that integer arithmetic on addresses stays
    /// in one object
    #[arg(long)]
    pub assume_same_object: bool,
    #[command(flatten)]
    pub target: TargetArgs,
}

fn format_transform_help() -> String {
    let mut help = String::new();
    for language in [Language::Llvm, Language::Fir] {
        help += &format!("Passes for {language}:\n");
        for pass in irlens_transform::list_passes().iter().filter(|pass| pass.language == language)
        {
            help += &format!("  {:<15} {}\n", pass.name, pass.description);
        }
        help += "\n";
    }
    help + "Example:\n  irlens transform --passes sroa,forward-loads,dce --diff kernel.ll"
}

#[derive(Args)]
pub(super) struct FormatArguments {
    #[command(flatten)]
    pub inputs: Inputs,
    /// Change nothing; list the files that are not formatted, and exit with 1 if there are any
    #[arg(long)]
    pub check: bool,
    #[command(flatten)]
    pub input_options: InputOptions,
}

/// A file, or one function in it.
#[derive(Args)]
pub(super) struct TargetArgs {
    /// A file, or - for standard input
    pub file: PathBuf,
    /// Only this function
    #[arg(long, value_name = "NAME")]
    pub function: Option<String>,
    #[command(flatten)]
    pub input_options: InputOptions,
}

/// Accepts each of `names`, without the duplicates that both languages contribute.
fn create_name_parser(names: impl Iterator<Item = &'static str>) -> PossibleValuesParser {
    std::collections::BTreeSet::from_iter(names).into_iter().collect::<Vec<_>>().into()
}
