//! `irlens explain`.

use std::{io::Write, path::Path};

use anyhow::{Context, Result, anyhow, ensure};
use irlens_base::Code;
use irlens_db::{Encoding, Position};

use super::{ExitStatus, args::ExplainArguments, print_message};
use crate::{config::parse_code, files};

pub(super) fn run(arguments: &ExplainArguments, output: &mut dyn Write) -> Result<ExitStatus> {
    let Some(subject) = &arguments.subject else {
        for code in Code::list_all() {
            writeln!(
                output,
                "{:<26} {:<8} {}",
                code.name,
                <&str>::from(code.severity),
                code.summary()
            )?;
        }
        return Ok(ExitStatus::Success);
    };
    let Some((path, line, column)) = parse_location(subject) else {
        ensure!(!Path::new(subject).is_file(), "name a line too, as in `{subject}:12`");
        parse_code(subject)
            .map_err(|reason| anyhow!("`{subject}` is not FILE:LINE, and {reason}"))?;
        write!(
            output,
            "{}",
            Code::find_by_name(subject).map(irlens_ide::describe_code).unwrap_or_default()
        )?;
        return Ok(ExitStatus::Success);
    };
    let document = arguments.input_options.open_single_document(path, files::read_lossy(path)?)?;
    ensure!(line > 0 && column != Some(0), "lines and columns count from 1");
    let range = document
        .get_line_range(line - 1)
        .with_context(|| format!("{} has no line {line}", path.display()))?;
    let hover = match column {
        Some(column) => {
            let position = Position { line: line - 1, column: column - 1 };
            irlens_ide::compute_hover(
                &document,
                document.position_to_offset(position, Encoding::Utf32),
            )
        }
        None => irlens_ide::compute_line_hover(&document, range),
    };
    match hover {
        Some(hover) => writeln!(output, "{}", hover.markdown)?,
        None => print_message(format_args!("there is nothing to explain at {subject}")),
    }
    Ok(ExitStatus::Success)
}

/// Parses `FILE:LINE[:COLUMN]` from the right, because a path may contain colons.
fn parse_location(subject: &str) -> Option<(&Path, u32, Option<u32>)> {
    fn split_trailing_number(text: &str) -> Option<(&str, u32)> {
        let (rest, number) = text.rsplit_once(':')?;
        Some((rest, number.parse().ok()?))
    }
    let (rest, last) = split_trailing_number(subject)?;
    Some(match split_trailing_number(rest) {
        Some((path, line)) => (Path::new(path), line, Some(last)),
        None => (Path::new(rest), last, None),
    })
}
