//! `irlens analyze` and `irlens graph`.

use std::io::Write;

use anyhow::{Context, Result, ensure};
use irlens_base::{Severity, wording::format_count};
use irlens_db::Document;
use irlens_ide::{
    FunctionFilter,
    graphs::GRAPHS,
    reports::{REPORTS, ReportWriter},
};

use super::{
    ExitStatus,
    args::{AnalyzeArguments, GraphArguments, ReportFormat, TargetArgs},
    print_message,
};
use crate::files;

pub(super) fn run_analyze(
    arguments: &AnalyzeArguments,
    output: &mut dyn Write,
) -> Result<ExitStatus> {
    let (name, target) = (&arguments.analysis, &arguments.target);
    let (document, filter) = open_target(target)?;
    let language = document.language();
    let report = REPORTS.iter().find(|report| report.name == name && report.language == language);
    let report =
        report.with_context(|| format!("`analyze {name}` does not apply to {language}"))?;
    (report.write)(
        &document,
        filter,
        &mut ReportWriter { writer: output, is_json: arguments.format == ReportFormat::Json },
    )?;
    Ok(report_document_errors(target, &document))
}

pub(super) fn run_graph(arguments: &GraphArguments, output: &mut dyn Write) -> Result<ExitStatus> {
    let (name, target) = (&arguments.graph, &arguments.target);
    let (document, filter) = open_target(target)?;
    let language = document.language();
    let kind = GRAPHS.iter().find(|graph| graph.name == name && graph.language == language);
    let kind = kind.with_context(|| format!("`graph {name}` does not apply to {language}"))?;
    let graphs = (kind.build)(&document, filter);
    if graphs.is_empty() {
        print_message(format_args!("{} has nothing to draw for `{name}`", target.file.display()));
    }
    graphs.iter().try_for_each(|graph| writeln!(output, "{graph}"))?;
    Ok(report_document_errors(target, &document))
}

fn open_target(target: &TargetArgs) -> Result<(Document, FunctionFilter<'_>)> {
    let document = target
        .input_options
        .open_single_document(&target.file, files::read_lossy(&target.file)?)?;
    let Some(name) = &target.function else { return Ok((document, FunctionFilter::File)) };
    let filter = FunctionFilter::Function(name);
    ensure!(filter.exists_in(&document), "{} has no function `{name}`", target.file.display());
    Ok((document, filter))
}

fn report_document_errors(target: &TargetArgs, document: &Document) -> ExitStatus {
    let error_count = irlens_ide::build_diagnostic_report(document, Severity::Error).error_count;
    if error_count == 0 {
        if irlens_ide::is_fragment(document) {
            let path = target.file.display();
            print_message(format_args!(
                "{path} is a fragment, and what it lacks counts as unknown; see `irlens check`"
            ));
        }
        return ExitStatus::Success;
    }
    let (path, errors) = (target.file.display(), format_count(error_count, "error"));
    print_message(format_args!(
        "{path} has {errors}, so this may be incomplete; see `irlens check`"
    ));
    ExitStatus::ErrorsFound
}
