//! SARIF 2.1.0, for code scanning services.

use std::{collections::HashMap, path::Path};

use irlens_base::{Code, Severity, TextRange, TextSize};
use lsp_types::Url;
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use super::{DiagnosticContext, MAX_LINE_LENGTH, Span};
use crate::{cli::batch::InputFailure, files};

/// Renders the entries of `results` for the problems of one file.
pub(crate) fn render_results<'a>(
    diagnostics: impl Iterator<Item = DiagnosticContext<'a>>,
) -> Vec<String> {
    let mut occurrence_counts = HashMap::<u64, usize>::new();
    let render = |context: DiagnosticContext| {
        let hash = hash_diagnostic(context);
        let occurrence = occurrence_counts.entry(hash).or_default();
        *occurrence += 1;

        let diagnostic = &context.reported.diagnostic;
        let related = context.reported.related().zip(0..).map(|((range, note), id)| {
            let location = build_location(context, range);
            json!({"id": id, "physicalLocation": location, "message": build_message(note)})
        });
        json!({
            "ruleId": diagnostic.code.name,
            "level": get_level(context.reported.severity),
            "message": build_message(&diagnostic.message),
            "locations": [{"physicalLocation": build_location(context, diagnostic.range)}],
            "relatedLocations": Vec::from_iter(related),
            "partialFingerprints": {"irlensLineHash/v1": format!("{hash:016x}:{occurrence}")},
        })
        .to_string()
    };
    diagnostics.map(render).collect()
}

/// Hashes the path, the code and the line's tokens, so that moving or reindenting keeps the hash.
fn hash_diagnostic(DiagnosticContext { path, document, reported, .. }: DiagnosticContext) -> u64 {
    let diagnostic = &reported.diagnostic;
    let line = document
        .get_line_range_at(diagnostic.range.start())
        .filter(|line| line.len() <= TextSize::new(MAX_LINE_LENGTH))
        .map_or_else(|| diagnostic.message.clone(), |line| document.slice(line));
    let words = Vec::from_iter(line.split_whitespace()).join(" ");
    xxh3_64(format!("{}\0{}\0{words}", encode_uri(path), diagnostic.code.name).as_bytes())
}

pub(crate) fn build_log(
    results: &[String],
    failures: &[InputFailure],
) -> serde_json::Result<Value> {
    let results = results
        .iter()
        .map(|result| serde_json::from_str(result))
        .collect::<Result<Vec<Value>, _>>()?;
    let rules = Vec::from_iter(Code::list_all().into_iter().map(build_rule));
    let driver = json!({"name": "irlens", "version": env!("CARGO_PKG_VERSION"), "rules": rules});
    let invocation = json!({
        "executionSuccessful": failures.is_empty(),
        "toolExecutionNotifications": Vec::from_iter(failures.iter().map(build_notification)),
    });
    Ok(json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": driver},
            "invocations": [invocation],
            "columnKind": "unicodeCodePoints",
            "results": results,
        }],
    }))
}

fn build_rule(code: &Code) -> Value {
    let description = escape_braces(&code.description());
    json!({
        "id": code.name,
        "shortDescription": {"text": escape_braces(&code.summary())},
        "fullDescription": {"text": description},
        "help": {"text": description, "markdown": escape_braces(&irlens_ide::describe_code(code))},
        "defaultConfiguration": {"level": get_level(code.severity)},
    })
}

fn build_notification(InputFailure { path, error }: &InputFailure) -> Value {
    let locations = path
        .iter()
        .map(|path| json!({"physicalLocation": {"artifactLocation": {"uri": encode_uri(path)}}}));
    json!({
        "level": "error",
        "message": build_message(&format!("{error:#}")),
        "locations": Vec::from_iter(locations),
    })
}

fn get_level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info | Severity::Hint => "note",
    }
}

/// In a SARIF message, `[text](target)` would be a link.
fn build_message(text: &str) -> Value {
    json!({"text": escape_braces(text).replace("](", "\\](")})
}

/// In a SARIF message string, `{0}` would be a placeholder.
fn escape_braces(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

fn build_location(context: DiagnosticContext, range: TextRange) -> Value {
    let Span { line, column, end_line, end_column } = Span::new(context.document, range);
    json!({
        "artifactLocation": {"uri": encode_uri(context.path)},
        "region": {"startLine": line, "startColumn": column, "endLine": end_line, "endColumn": end_column},
    })
}

/// A relative path stays relative, which is what scanning services match against a repository.
fn encode_uri(path: &Path) -> String {
    const ESCAPED: &percent_encoding::AsciiSet =
        &percent_encoding::NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
    Url::from_file_path(path).map(String::from).unwrap_or_else(|()| {
        let components = files::strip_dot_prefix(path).iter();
        let encoded = components.map(|component| {
            percent_encoding::percent_encode(component.as_encoded_bytes(), ESCAPED).to_string()
        });
        encoded.collect::<Vec<_>>().join("/")
    })
}
