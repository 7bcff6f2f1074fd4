//! Renders the failure of an interpreted program.

use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer};
use irlens_base::escape_controls;
use irlens_db::Document;
use irlens_ide::SourcePosition;
use irlens_interpreter::{Failure, FailureKind, Location};
use irlens_llvm::Module;

use super::human::build_snippet;

const MAX_LISTED_FRAMES: usize = 20;

pub(crate) fn render_failure<'a>(
    path: &Path,
    document: &Document,
    module: &Module<'a>,
    failure: &Failure<'a>,
) -> String {
    let path = escape_controls(&path.to_string_lossy()).into_owned();
    let get_range = |location: &Location| {
        document.to_absolute_range(location.inst.body.chunk, location.inst.range())
    };
    let format_source = |location: &Location<'a>| {
        let node =
            location.inst.get_attachment("dbg").and_then(|attachment| module.get_node(attachment));
        let position = node.and_then(|node| SourcePosition::from_node(module, node));
        position.map_or_else(String::new, |position| format!(" ({position})"))
    };
    let labels: Vec<_> = failure
        .notes
        .iter()
        .map(|(location, label)| format!("{label}{}", format_source(location)))
        .collect();

    let message = escape_controls(&failure.message);
    let mut group = Group::with_title(match failure.kind {
        FailureKind::Undefined(rule) => {
            Level::ERROR.primary_title(format!("undefined behavior: {message}")).id(rule)
        }
        FailureKind::Limit | FailureKind::Unsupported => Level::ERROR.primary_title(message),
    });
    if let Some(location) = failure.stack.first() {
        group = group.element(build_snippet(
            document,
            &path,
            get_range(location),
            AnnotationKind::Primary,
            "",
        ));
    }
    for ((location, _), label) in failure.notes.iter().zip(&labels) {
        group = group.element(build_snippet(
            document,
            &path,
            get_range(location),
            AnnotationKind::Context,
            label,
        ));
    }
    for (depth, location) in failure.stack.iter().enumerate().take(MAX_LISTED_FRAMES) {
        let line = super::Span::new(document, get_range(location)).line;
        let relation = if depth == 0 { "in" } else { "called from" };
        let note = format!(
            "{relation} @{} at {path}:{line}{}",
            location.function.name,
            format_source(location)
        );
        group = group.element(Level::NOTE.message(escape_controls(&note).into_owned()));
    }
    if failure.stack.len() > MAX_LISTED_FRAMES {
        group = group.element(
            Level::NOTE.message(format!("the call stack has {} frames", failure.stack.len())),
        );
    }
    Renderer::plain().render(&[group])
}
