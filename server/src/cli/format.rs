//! `irlens fmt`.

use std::{io::Write, path::Path};

use anyhow::Result;
use irlens_base::{apply_edits, escape_controls, wording::format_count};

use super::{
    ExitStatus,
    args::FormatArguments,
    batch::{for_each_file, format_skipped_count},
    print_message,
};
use crate::{config::ConfigCache, files};

enum FormatResult {
    Done,
    /// The formatted text of standard input.
    Text(String),
    Unformatted(String),
    Refused(String),
}

pub(super) fn run(arguments: &FormatArguments, output: &mut dyn Write) -> Result<ExitStatus> {
    let configs = ConfigCache::default();
    let batch = for_each_file(
        &arguments.inputs,
        &configs,
        |path| format_file(path, arguments, &configs),
        |outcome| {
            Ok(match outcome {
                FormatResult::Done => ExitStatus::Success,
                FormatResult::Text(text) => {
                    output.write_all(text.as_bytes()).map(|()| ExitStatus::Success)?
                }
                FormatResult::Unformatted(location) => {
                    writeln!(output, "{}: not formatted", escape_controls(&location))
                        .map(|()| ExitStatus::ErrorsFound)?
                }
                FormatResult::Refused(reason) => {
                    print_message(reason);
                    ExitStatus::ErrorsFound
                }
            })
        },
    )?;
    if batch.processed_count > 0 && batch.skipped_count > 0 {
        let file_count = format_count(batch.processed_count, "file");
        print_message(format_args!(
            "read {file_count}{}",
            format_skipped_count(batch.skipped_count)
        ));
    }
    Ok(batch.status)
}

fn format_file(
    path: &Path,
    arguments: &FormatArguments,
    configs: &ConfigCache,
) -> Result<FormatResult> {
    let text = if arguments.check {
        files::read_lossy(path)
    } else if files::is_stdin(path) {
        files::read_exact(path)
    } else {
        files::read_for_rewrite(path)
    }?;
    let document = arguments.input_options.open_document(path, text, &[], configs)?;
    let edits = match irlens_ide::format_document(&document, None) {
        Ok(edits) => edits,
        Err(reason) => return Ok(FormatResult::Refused(format!("{}: {reason}", path.display()))),
    };
    let format_text = || apply_edits(&document.text(), &edits);
    Ok(match edits.first() {
        Some(first) if arguments.check => FormatResult::Unformatted(format!(
            "{}:{}",
            path.display(),
            document.get_line_number(first.range.start())
        )),
        _ if files::is_stdin(path) && !arguments.check => FormatResult::Text(format_text()),
        Some(_) => files::replace_contents(path, &document.text(), &format_text())
            .map(|()| FormatResult::Done)?,
        None => FormatResult::Done,
    })
}
