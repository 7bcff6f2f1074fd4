//! Renders one diagnostic in each of `check`'s formats.

pub(super) mod failure;
pub(super) mod human;
pub(super) mod sarif;

use std::path::Path;

use irlens_base::{Severity, TextRange};
use irlens_db::{Document, Encoding};
use irlens_ide::ReportedDiagnostic;
use serde::Serialize;

use crate::files;

/// A longer line is neither shown nor hashed: doing so for each of its errors would be quadratic.
const MAX_LINE_LENGTH: u32 = 4096;

#[derive(Clone, Copy)]
pub(super) struct DiagnosticContext<'a> {
    pub path: &'a Path,
    pub document: &'a Document,
    pub reported: &'a ReportedDiagnostic,
    /// The index among the file's diagnostics.
    pub index: usize,
}

/// Lines and columns count from 1, and columns count characters. The end is exclusive.
#[derive(Serialize)]
struct Span {
    line: u32,
    column: u32,
    end_line: u32,
    end_column: u32,
}

impl Span {
    fn new(document: &Document, range: TextRange) -> Span {
        let [start, end] = [range.start(), range.end()]
            .map(|offset| document.offset_to_position(offset, Encoding::Utf32));
        Span {
            line: start.line + 1,
            column: start.column + 1,
            end_line: end.line + 1,
            end_column: end.column + 1,
        }
    }
}

pub(super) fn render_json(
    DiagnosticContext { path, document, reported, .. }: DiagnosticContext,
) -> String {
    #[derive(Serialize)]
    struct Note<'a> {
        #[serde(flatten)]
        span: Span,
        message: &'a str,
    }
    #[derive(Serialize)]
    struct Record<'a> {
        path: &'a str,
        #[serde(flatten)]
        span: Span,
        severity: &'a str,
        code: &'a str,
        message: &'a str,
        related: Vec<Note<'a>>,
    }
    let related = reported
        .related()
        .map(|(range, message)| Note { span: Span::new(document, range), message });
    let record = Record {
        path: &path.to_string_lossy(),
        span: Span::new(document, reported.diagnostic.range),
        severity: reported.severity.into(),
        code: reported.diagnostic.code.name,
        message: &reported.diagnostic.message,
        related: related.collect(),
    };
    serde_json::to_string(&record).expect("`Record` serializes to JSON")
}

/// A workflow command of GitHub Actions.
pub(super) fn render_github(
    DiagnosticContext { path, document, reported, .. }: DiagnosticContext,
) -> String {
    let escape_data =
        |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let level = match reported.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info | Severity::Hint => "notice",
    };
    let file = escape_data(&files::strip_dot_prefix(path).to_string_lossy())
        .replace(':', "%3A")
        .replace(',', "%2C");
    let Span { line, column, end_line, end_column } =
        Span::new(document, reported.diagnostic.range);
    // GitHub takes columns only within one line.
    let columns = if line == end_line {
        format!(",col={column},endColumn={end_column}")
    } else {
        String::new()
    };
    let (code, message) =
        (reported.diagnostic.code.name, escape_data(&reported.diagnostic.message));
    format!("::{level} file={file},line={line},endLine={end_line}{columns},title={code}::{message}")
}
