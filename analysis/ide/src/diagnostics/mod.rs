//! Diagnostics as users see them: in the document's offsets, with their settings applied.

pub(crate) mod codes;
mod log_messages;
mod other_dialect;
mod separators;

use std::{borrow::Cow, cell::RefCell};

use irlens_base::{
    DependencyKind, Diagnostic, Diagnostics, Fix, RelatedLocation, Severity, TextRange, code,
};
use irlens_db::{
    Chunk, Document, ModuleSection, SectionKind,
    lints::dead_check,
    lit::{LitScript, TestExpectation},
};
use irlens_target::UNSUPPORTED_SYNTAX;
use rustc_hash::{FxHashMap, FxHashSet};

use self::{
    log_messages::is_log_message,
    separators::{SPLIT_FILE_PART, SeparatorIndex},
};
use crate::fragments::{Fragment, may_indicate_fragment};

/// The limit per file. Errors have priority.
pub const MAX_DIAGNOSTICS: usize = 1000;

code! {
    /// The file has more than 1,000 problems, and only the first are shown, errors before the rest.
    /// That usually means that it is not IR at all, or that one early mistake hides the rest.
    TOO_MANY_PROBLEMS = "too-many-problems", Info, ll: "";
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReportedDiagnostic {
    /// The code's default severity, or `Info` for an error that a lit test expects or edits away.
    pub severity: Severity,
    /// Ranges are document offsets, and every related location is a `RelatedLocation::Range`.
    pub diagnostic: Diagnostic,
}

impl ReportedDiagnostic {
    pub fn related(&self) -> impl Iterator<Item = (TextRange, &str)> {
        self.diagnostic.related.iter().filter_map(|(location, note)| match location {
            RelatedLocation::Range(range) => Some((*range, note.as_str())),
            RelatedLocation::Definition(_) => None,
        })
    }
}

/// A diagnostic that will be shown unless there are too many.
struct PendingDiagnostic<'a> {
    chunk: Chunk<'a>,
    severity: Severity,
    /// A suffix for the message that explains why `severity` differs from the code's default.
    note: &'static str,
    diagnostic: Cow<'a, Diagnostic>,
}

impl PendingDiagnostic<'_> {
    fn range(&self) -> TextRange {
        self.diagnostic.range + self.chunk.start()
    }
}

pub struct DiagnosticReport {
    /// In text order. At most [`MAX_DIAGNOSTICS`], plus a note that counts the rest.
    pub diagnostics: Vec<ReportedDiagnostic>,
    /// The counts include the diagnostics that are not listed.
    pub error_count: usize,
    pub warning_count: usize,
}

/// Returns the document's diagnostics in text order.
pub fn collect_diagnostics(document: &Document) -> Vec<ReportedDiagnostic> {
    build_diagnostic_report(document, Severity::Hint).diagnostics
}

/// Every reported error, without a limit, in text order.
pub(crate) fn collect_errors(document: &Document) -> Vec<Diagnostic> {
    document.check();
    let pending = collect_pending(document, TextRange::up_to(document.end()));
    let errors = pending.iter().filter(|pending| pending.severity == Severity::Error);
    errors.map(|pending| to_reported_diagnostic(document, pending).diagnostic).collect()
}

/// Counts the document's diagnostics, and lists those at least as severe as `min_severity`.
pub fn build_diagnostic_report(document: &Document, min_severity: Severity) -> DiagnosticReport {
    document.check();
    let mut pending = collect_pending(document, TextRange::up_to(document.end()));
    let [error_count, warning_count] = [Severity::Error, Severity::Warning]
        .map(|severity| pending.iter().filter(|pending| pending.severity == severity).count());

    pending.retain(|pending| pending.severity <= min_severity);
    pending.sort_by_key(|pending| (pending.severity, pending.range().start()));
    let omitted = pending.split_off(MAX_DIAGNOSTICS.min(pending.len()));
    let mut diagnostics: Vec<_> =
        pending.iter().map(|pending| to_reported_diagnostic(document, pending)).collect();
    if let Some(first) = omitted.first() {
        let message = format!("{} more problems, from here on, are not shown", omitted.len());
        let diagnostic = Diagnostic::new(&TOO_MANY_PROBLEMS, first.range(), message);
        diagnostics.push(ReportedDiagnostic { severity: diagnostic.code.severity, diagnostic });
    }
    diagnostics.sort_by_key(|reported| reported.diagnostic.range.start());
    DiagnosticReport { diagnostics, error_count, warning_count }
}

/// Returns the diagnostics that intersect `range`.
pub(crate) fn collect_diagnostics_in(
    document: &Document,
    range: TextRange,
) -> impl Iterator<Item = ReportedDiagnostic> {
    collect_pending(document, range)
        .into_iter()
        .map(|pending| to_reported_diagnostic(document, &pending))
}

fn collect_pending(document: &Document, range: TextRange) -> Vec<PendingDiagnostic<'_>> {
    let script = document.lit_script();
    let policy = SeverityPolicy::new(document, &script);
    let test = (!script.is_empty()).then(|| {
        dead_check::DeadCheckLint::new(&script, document.chunks().map(Chunk::directive_candidates))
    });
    let separators = (!script.is_empty()).then(|| SeparatorIndex::from_document(document));

    // Collect each chunk's diagnostics, with those of the lit test's directives.
    let mut pending = Vec::new();
    for chunk in document.iter_chunks_in_range(range) {
        if !chunk.diagnostics().is_empty() && chunk.section().is_diff() {
            continue;
        }
        let mut lit_diagnostics = Diagnostics::default();
        test.iter().for_each(|test| {
            test.check(chunk.text(), chunk.directive_candidates(), &mut lit_diagnostics)
        });
        separators
            .iter()
            .for_each(|index| index.check_chunk(document, chunk, &mut lit_diagnostics));
        let candidates = chunk
            .diagnostics()
            .iter()
            .map(Cow::Borrowed)
            .chain(lit_diagnostics.0.into_iter().map(Cow::Owned));
        let overlapping = candidates
            .filter(|diagnostic| range.intersect(diagnostic.range + chunk.start()).is_some());
        pending.extend(overlapping.filter_map(|diagnostic| {
            let (severity, note) = policy.resolve_severity(chunk, &diagnostic)?;
            Some(PendingDiagnostic { chunk, severity, note, diagnostic })
        }));
    }

    // The sort order determines which of several duplicates is kept.
    pending.sort_by_key(|pending| pending.range().start());

    // Replace the errors that have one cause by one diagnostic.
    if other_dialect::is_other_dialect(document) {
        let first_error = pending.into_iter().find(|pending| pending.severity == Severity::Error);
        return Vec::from_iter(first_error.and_then(
            |PendingDiagnostic { chunk, diagnostic, .. }| {
                let diagnostic = other_dialect::describe_other_dialect(diagnostic.range);
                let (severity, note) = policy.resolve_severity(chunk, &diagnostic)?;
                Some(PendingDiagnostic {
                    chunk,
                    severity,
                    note,
                    diagnostic: Cow::Owned(diagnostic),
                })
            },
        ));
    }
    if pending.iter().any(|pending| may_indicate_fragment(&pending.diagnostic))
        && let Some(fragment) = Fragment::from_document(document)
        && let Some(first) = pending
            .iter()
            .position(|candidate| fragment.replaces(candidate.chunk, &candidate.diagnostic))
    {
        pending.retain(|pending| !fragment.replaces(pending.chunk, &pending.diagnostic));
        let Fragment { chunk, severity, diagnostic, .. } = fragment;
        if policy.resolve_severity(chunk, &diagnostic).is_some() {
            pending.insert(
                first,
                PendingDiagnostic { chunk, severity, note: "", diagnostic: Cow::Owned(diagnostic) },
            );
        }
    }
    remove_duplicates(&mut pending);
    pending
}

fn remove_duplicates(pending: &mut Vec<PendingDiagnostic>) {
    // A missing definition is reported once per module, however many chunks use it.
    let mut missing = FxHashSet::default();
    pending.retain(|PendingDiagnostic { chunk, diagnostic, .. }| {
        !irlens_verify::is_missing_symbol(diagnostic.code)
            || missing.insert((chunk.section().index, diagnostic.message.clone()))
    });
    // `newer-syntax` and `removed-syntax` are shown once for each kind of text in a module. The
    // message of `unsupported-syntax` names its kind, and any other code is a kind itself.
    let mut shown_kinds = FxHashSet::default();
    pending.retain(|PendingDiagnostic { chunk, diagnostic, .. }| {
        diagnostic.replaced_code.is_none_or(|code| {
            let construct = (*code == UNSUPPORTED_SYNTAX).then(|| diagnostic.message.clone());
            shown_kinds.insert((chunk.section().index, diagnostic.code.name, code.name, construct))
        })
    });
}

/// Applies the settings, the `allow` comments and the `RUN:` lines to a diagnostic's severity.
struct SeverityPolicy<'a> {
    document: &'a Document,
    script: &'a LitScript,
    /// Lines count from 1.
    allowed_by_line: FxHashSet<(u32, &'a str)>,
    expectations: RefCell<FxHashMap<usize, TestExpectation>>,
    is_log: bool,
}

impl<'a> SeverityPolicy<'a> {
    fn new(document: &'a Document, script: &'a LitScript) -> Self {
        let allowed = document.chunks().flat_map(|chunk| {
            let allowed = chunk.comment_directives().allowed_codes.iter();
            allowed.map(move |(line, code)| (chunk.first_line() + line + 1, code.as_str()))
        });
        let is_log = script.is_empty()
            && document.sections().any(|section| section.kind() == SectionKind::PassDump);
        SeverityPolicy {
            document,
            script,
            allowed_by_line: allowed.collect(),
            expectations: RefCell::default(),
            is_log,
        }
    }

    /// With the note that explains it. `None` if it is not shown.
    fn resolve_severity(
        &self,
        chunk: Chunk,
        Diagnostic { code, range, .. }: &Diagnostic,
    ) -> Option<(Severity, &'static str)> {
        let line = || self.document.get_line_number(chunk.start() + range.start());
        let is_allowed = self.document.options().allow.iter().any(|allowed| allowed == code.name)
            || !self.allowed_by_line.is_empty()
                && self.allowed_by_line.contains(&(line(), code.name));
        let is_ir_error = code.severity == Severity::Error && **code != SPLIT_FILE_PART;
        let expectation = is_ir_error.then(|| self.get_expectation(chunk.section()));
        match expectation {
            _ if is_allowed => None,
            Some(_) if self.is_log && is_log_message(chunk, range.start()) => None,
            None | Some(TestExpectation::Valid) => Some((code.severity, "")),
            Some(TestExpectation::Rejected) => {
                Some((Severity::Info, " (this test expects an error)"))
            }
            Some(TestExpectation::Edited) => {
                Some((Severity::Info, " (this test edits the text first)"))
            }
            Some(TestExpectation::Dropped | TestExpectation::Data) => None,
        }
    }

    fn get_expectation(&self, section: ModuleSection) -> TestExpectation {
        *self.expectations.borrow_mut().entry(section.index).or_insert_with(|| {
            let name = (section.kind() == SectionKind::SplitFile).then(|| section.title());
            let annotated =
                || section.chunks().any(|chunk| chunk.text().contains("expected-error"));
            let is_preamble = section.index == 0 && self.document.sections().nth(1).is_some();
            match self.script.get_expectation(name) {
                _ if self.script.verifies_diagnostics && annotated() => TestExpectation::Rejected,
                TestExpectation::Dropped if !is_preamble => TestExpectation::Valid,
                expectation => expectation,
            }
        })
    }
}

fn to_reported_diagnostic(
    document: &Document,
    PendingDiagnostic { chunk, severity, note, diagnostic: pending }: &PendingDiagnostic,
) -> ReportedDiagnostic {
    let start = chunk.start();
    let related = pending.related.iter().filter_map(|(location, note)| {
        let range = match *location {
            RelatedLocation::Range(range) => range + start,
            RelatedLocation::Definition(symbol) => {
                let pending =
                    chunk.section().resolver().resolve(symbol, DependencyKind::Existence)?;
                document.to_absolute_range(pending.lowered.chunk, pending.definition.name_range)
            }
        };
        Some((RelatedLocation::Range(range), note.clone()))
    });
    let fixes = pending.fixes.iter().map(|fix| Fix {
        title: fix.title.clone(),
        edits: fix.edits.iter().map(|edit| edit.clone().shift_by(start)).collect(),
        is_safe: fix.is_safe,
    });
    let diagnostic = Diagnostic {
        range: pending.range + start,
        message: format!("{}{note}", pending.message),
        related: related.collect(),
        fixes: fixes.collect(),
        ..**pending
    };
    ReportedDiagnostic { severity: *severity, diagnostic }
}
