//! `irlens check`.

use std::{io::Write, path::Path};

use anyhow::{Result, ensure};
use irlens_base::wording::format_count;
use irlens_db::Document;
use irlens_ide::{FixSummary, ReportedDiagnostic};

use super::{
    ExitStatus,
    args::{CheckArguments, CheckFormat},
    batch::{BatchSummary, for_each_file, format_skipped_count},
    print_message,
    render::{self, DiagnosticContext},
};
use crate::{config::ConfigCache, files};

#[derive(Default)]
struct CheckResult {
    rendered: Vec<String>,
    error_count: usize,
    warning_count: usize,
    fix_count: usize,
}

pub(super) fn run(arguments: &CheckArguments, output: &mut dyn Write) -> Result<ExitStatus> {
    let configs = ConfigCache::default();
    let mut total = CheckResult::default();
    let batch = for_each_file(
        &arguments.inputs,
        &configs,
        |path| check_file(path, arguments, &configs),
        |result| {
            total.error_count += result.error_count;
            total.warning_count += result.warning_count;
            total.fix_count += result.fix_count;
            if arguments.format == CheckFormat::Sarif {
                total.rendered.extend(result.rendered);
            } else {
                result.rendered.iter().try_for_each(|text| writeln!(output, "{text}"))?;
                output.flush()?;
            }
            let has_failed =
                result.error_count > 0 || arguments.deny_warnings && result.warning_count > 0;
            Ok(if has_failed { ExitStatus::ErrorsFound } else { ExitStatus::Success })
        },
    )?;

    if arguments.format == CheckFormat::Sarif {
        writeln!(output, "{}", render::sarif::build_log(&total.rendered, &batch.failures)?)?;
        output.flush()?;
    }
    print_summary(&total, &batch);
    Ok(batch.status)
}

fn print_summary(total: &CheckResult, batch: &BatchSummary) {
    if batch.processed_count == 0 {
        return;
    }
    if total.fix_count > 0 {
        print_message(format_args!("fixed {}", format_count(total.fix_count, "problem")));
    }
    let failures = match batch.failures.len() {
        0 => String::new(),
        count => format!("; could not check {}", format_count(count, "path")),
    };
    print_message(format_args!(
        "checked {}: {}, {}{failures}{}",
        format_count(batch.processed_count, "file"),
        format_count(total.error_count, "error"),
        format_count(total.warning_count, "warning"),
        format_skipped_count(batch.skipped_count),
    ));
}

fn check_file(
    path: &Path,
    arguments: &CheckArguments,
    configs: &ConfigCache,
) -> Result<CheckResult> {
    ensure!(
        !(arguments.fix && files::is_stdin(path)),
        "--fix changes files in place; it cannot take -"
    );
    let text = if arguments.fix { files::read_for_rewrite(path) } else { files::read_lossy(path) }?;
    let mut document =
        arguments.input_options.open_document(path, text, &arguments.allow, configs)?;
    let fix_count = if arguments.fix { fix_file(path, &mut document)? } else { 0 };

    let report = irlens_ide::build_diagnostic_report(&document, arguments.min_severity.into());
    let rendered = render_diagnostics(path, &document, &report.diagnostics, arguments.format);
    if arguments.inputs.paths == [path] {
        // The process is about to exit, which frees a large file faster than dropping it would.
        std::mem::forget(document);
    }
    let (error_count, warning_count) = (report.error_count, report.warning_count);
    Ok(CheckResult { rendered, error_count, warning_count, fix_count })
}

/// Returns the number of fixes applied.
fn fix_file(path: &Path, document: &mut Document) -> Result<usize> {
    let old_text = document.text();
    let FixSummary { fix_count, is_complete } = irlens_ide::apply_safe_fixes(document);
    if fix_count > 0 {
        files::replace_contents(path, &old_text, &document.text())?;
    }
    if !is_complete {
        print_message(format_args!(
            "{}: --fix reached its iteration limit; run it again",
            path.display()
        ));
    }
    Ok(fix_count)
}

fn render_diagnostics(
    path: &Path,
    document: &Document,
    diagnostics: &[ReportedDiagnostic],
    format: CheckFormat,
) -> Vec<String> {
    let contexts = diagnostics.iter().enumerate().map(|(index, reported)| DiagnosticContext {
        path,
        document,
        reported,
        index,
    });
    match format {
        CheckFormat::Human => contexts.map(render::human::render_diagnostic).collect(),
        CheckFormat::Json => contexts.map(render::render_json).collect(),
        CheckFormat::Sarif => render::sarif::render_results(contexts),
        CheckFormat::Github => contexts.map(render::render_github).collect(),
    }
}
