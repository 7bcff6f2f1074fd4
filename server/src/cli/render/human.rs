//! Renders diagnostics in the style of rustc.

use std::{io, sync::LazyLock};

use annotate_snippets::{Annotation, AnnotationKind, Level, Renderer, Snippet};
use anstream::{AutoStream, ColorChoice};
use irlens_base::{Severity, TextRange, TextSize, escape_controls};
use irlens_db::Document;
use irlens_ide::ActionEffect;

use super::{DiagnosticContext, MAX_LINE_LENGTH, Span};

/// Color goes to a terminal, unless `NO_COLOR` is set.
static RENDERER: LazyLock<Renderer> = LazyLock::new(|| match AutoStream::choice(&io::stdout()) {
    ColorChoice::Never => Renderer::plain(),
    _ => Renderer::styled(),
});

/// Computing a fix may search the whole file, so fixes are listed for only this many problems.
const MAX_DIAGNOSTICS_WITH_FIXES: usize = 100;

pub(crate) fn render_diagnostic(
    DiagnosticContext { path, document, reported, index }: DiagnosticContext,
) -> String {
    let diagnostic = &reported.diagnostic;
    let level = match reported.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Info | Severity::Hint => Level::INFO,
    };
    let path = escape_controls(&path.to_string_lossy()).into_owned();
    let title = level.primary_title(escape_controls(&diagnostic.message)).id(diagnostic.code.name);
    let mut group = title.element(build_snippet(
        document,
        &path,
        diagnostic.range,
        AnnotationKind::Primary,
        "",
    ));
    for (range, note) in reported.related() {
        group = group.element(build_snippet(document, &path, range, AnnotationKind::Context, note));
    }

    let line = document.get_line_range_at(diagnostic.range.start());
    if line.is_some_and(|line| line.len() > TextSize::new(MAX_LINE_LENGTH)) {
        let note = format!("the line is not shown: it is longer than {MAX_LINE_LENGTH} bytes");
        group = group.element(Level::NOTE.message(note));
    }
    if index < MAX_DIAGNOSTICS_WITH_FIXES {
        let fixes = irlens_ide::collect_fixes(document, diagnostic).into_iter();
        let enabled = fixes.filter(|fix| !matches!(fix.change, ActionEffect::Disabled(_)));
        group = group.elements(enabled.map(|fix| {
            Level::HELP.with_name("fix").message(escape_controls(&fix.title).into_owned())
        }));
    } else if index == MAX_DIAGNOSTICS_WITH_FIXES {
        let note = format!(
            "fixes are listed for only the first {MAX_DIAGNOSTICS_WITH_FIXES} problems of a file"
        );
        group = group.element(Level::NOTE.message(note));
    }
    RENDERER.render(&[group]) + "\n"
}

/// Returns the first line of `range`, with `range` annotated.
pub(super) fn build_snippet<'a>(
    document: &Document,
    path: &'a str,
    range: TextRange,
    kind: AnnotationKind,
    label: &'a str,
) -> annotate_snippets::Element<'a> {
    let Span { line, column, .. } = Span::new(document, range);
    let line_range = document.get_line_range(line - 1).unwrap_or(range);
    if line_range.len() > TextSize::new(MAX_LINE_LENGTH) {
        return annotate_snippets::Origin::path(path)
            .line(line as usize)
            .char_column(column as usize)
            .into();
    }
    let marked_range = line_range.intersect(range).unwrap_or(TextRange::empty(line_range.end()))
        - line_range.start();
    let annotation: Annotation =
        kind.span(marked_range.into()).label((!label.is_empty()).then(|| escape_controls(label)));
    Snippet::source(document.slice(line_range))
        .line_start(line as usize)
        .path(path)
        .annotation(annotation)
        .into()
}
