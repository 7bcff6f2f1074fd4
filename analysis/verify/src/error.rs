//! [`VerifierError`], the error type of every check, and the macros that create it.
//!
//! A check returns at its first violation, so that one mistake produces one diagnostic. The macros
//! accept three forms of arguments, and evaluate them only on failure:
//!
//! | Arguments | Reported with |
//! |---|---|
//! | `CODE, range, "message"` | [`RecordErrors::record_result`] |
//! | `at range, "message"` | [`VerifierError::report`], which supplies the code |
//! | `"message"` | [`VerifierError::report`], which supplies the code and the range |
//!
//! The last two are for rules whose code and range depend on where a node is used.

use irlens_base::{Code, Diagnostic, Diagnostics, Edit, Fix, RelatedLocation, TextRange, TextSize};
use irlens_llvm::{Md, MdNode, Module};
use irlens_target::VersionSet;

pub(crate) type VerifierResult<T = ()> = Result<T, VerifierError>;

/// The violations that ended a check: several if releases fail on different rules, and none for
/// [`VerifierError::already_reported`].
pub(crate) struct VerifierError {
    violations: Box<[Violation]>,
}

/// A [`Diagnostic`] whose code and range may still be unset.
struct Violation {
    code: Option<&'static Code>,
    range: Option<TextRange>,
    message: String,
    related: Vec<(RelatedLocation, String)>,
    fixes: Vec<Fix>,
    rejected_by: VersionSet,
}

impl VerifierError {
    #[cold]
    pub(crate) fn new(code: &'static Code, range: TextRange, message: impl Into<String>) -> Self {
        let mut error = Self::without_code(Some(range), message.into());
        error.violations[0].code = Some(code);
        error
    }

    /// Creates an error that must be reported with [`Self::report`].
    #[cold]
    pub(crate) fn without_code(range: Option<TextRange>, message: String) -> Self {
        let violation = Violation {
            code: None,
            range,
            message,
            related: Vec::new(),
            fixes: Vec::new(),
            rejected_by: VersionSet::ALL,
        };
        VerifierError { violations: Box::new([violation]) }
    }

    /// Ends a check without a diagnostic: its input has an error already, or cannot be evaluated.
    #[inline]
    pub(crate) fn already_reported() -> Self {
        VerifierError { violations: Box::default() }
    }

    pub(crate) fn is_already_reported(&self) -> bool {
        self.violations.is_empty()
    }

    pub(crate) fn with_related(
        mut self,
        location: impl Into<RelatedLocation>,
        note: impl Into<String>,
    ) -> Self {
        self.violations[0].related.push((location.into(), note.into()));
        self
    }

    pub(crate) fn suggest_edit(mut self, title: impl Into<String>, edit: Edit) -> Self {
        self.violations[0].fixes.push(Fix::new_suggestion(title, [edit]));
        self
    }

    /// Adds a fix that replaces the error's range with `replacement`.
    pub(crate) fn suggest_replacement(self, replacement: &str) -> Self {
        let Some(range) = self.violations[0].range else { return self };
        self.suggest_edit(format!("Write `{replacement}`"), Edit::replace(range, replacement))
    }

    /// Adds a fix that deletes the error's range from `text`, with the spaces and comma before it.
    pub(crate) fn suggest_removal(self, text: &str) -> Self {
        let Some(range) = self.violations[0].range else { return self };
        let prefix = text[..range.start().into()].trim_end_matches([' ', '\t']);
        let start = TextSize::of(prefix.trim_suffix(','));
        let edit = Edit::delete(TextRange::new(start, range.end()));
        self.suggest_edit(format!("Remove `{}`", &text[range]), edit)
    }

    /// Returns the releases for which the check has ended.
    pub(crate) fn collect_rejecting_versions(&self) -> VersionSet {
        let versions = self.violations.iter().map(|violation| violation.rejected_by);
        versions.reduce(|left, right| left | right).unwrap_or(VersionSet::ALL)
    }

    #[cold]
    pub(crate) fn restrict_to_versions(mut self, versions: VersionSet) -> Self {
        for violation in &mut self.violations {
            violation.rejected_by = violation.rejected_by & versions;
        }
        self
    }

    /// Combines two errors, and drops one whose releases are a subset of the other's.
    #[cold]
    pub(crate) fn merge_with(self, later: Self) -> Self {
        let versions = self.collect_rejecting_versions();
        let later_versions = later.collect_rejecting_versions();
        if versions.is_superset(later_versions) {
            return self;
        }
        if later_versions.is_superset(versions) {
            return later;
        }
        VerifierError { violations: self.violations.into_iter().chain(later.violations).collect() }
    }

    /// Reports each violation, with `default_code` and `default_range` where it has none. Returns
    /// the added diagnostics.
    pub(crate) fn report<'d>(
        self,
        default_code: &'static Code,
        default_range: TextRange,
        diagnostics: &'d mut Diagnostics,
    ) -> &'d mut [Diagnostic] {
        let first_index = diagnostics.0.len();
        for mut violation in self.violations {
            violation.code.get_or_insert(default_code);
            violation.range.get_or_insert(default_range);
            diagnostics.0.push(violation.into_diagnostic());
        }
        &mut diagnostics.0[first_index..]
    }
}

impl Violation {
    #[cold]
    fn into_diagnostic(self) -> Diagnostic {
        let (code, range) = self
            .code
            .zip(self.range)
            .expect("an error without a code must use `VerifierError::report`");
        let mut diagnostic = Diagnostic::new(code, range, self.message);
        diagnostic.related = self.related;
        diagnostic.fixes = self.fixes;
        diagnostic.rejected_by = self.rejected_by;
        diagnostic
    }
}

pub(crate) trait RecordErrors {
    /// Reports the error in `result`, which must have a code. Returns whether some release accepts
    /// the text.
    fn record_result(&mut self, result: VerifierResult) -> bool;

    /// Reports every error. Returns whether [`Self::record_result`] returned `true` for all `results`.
    fn record_results(&mut self, results: impl Iterator<Item = VerifierResult>) -> bool;
}

impl RecordErrors for Diagnostics {
    #[inline]
    fn record_result(&mut self, result: VerifierResult) -> bool {
        let Err(error) = result else { return true };
        let is_accepted = error.collect_rejecting_versions() != VersionSet::ALL;
        self.0.extend(error.violations.into_iter().map(Violation::into_diagnostic));
        is_accepted
    }

    fn record_results(&mut self, results: impl Iterator<Item = VerifierResult>) -> bool {
        results.fold(true, |is_accepted, result| self.record_result(result) & is_accepted)
    }
}

/// Resolves `md` to a node. An undefined or malformed node is already reported.
#[inline]
pub(crate) fn resolve_node<'a>(module: &Module<'a>, md: Md<'a>) -> VerifierResult<MdNode<'a>> {
    module.get_node(md).filter(|node| !node.is_broken()).ok_or_else(VerifierError::already_reported)
}

/// Creates a [`VerifierError`] from any of the three forms of arguments.
macro_rules! format_error {
    (at $range:expr, $($message:tt)+) => {
        $crate::error::VerifierError::without_code(Some($range), format!($($message)+))
    };
    ($code:ident, $range:expr, $($message:tt)+) => {
        $crate::error::VerifierError::new(&$code, $range, format!($($message)+))
    };
    ($($message:tt)+) => {
        $crate::error::VerifierError::without_code(None, format!($($message)+))
    };
}

/// Returns an error from the enclosing function.
macro_rules! bail {
    ($($error:tt)+) => {
        return Err($crate::error::format_error!($($error)+))
    };
}

/// Returns an error from the enclosing function unless `condition` is true.
macro_rules! ensure {
    ($condition:expr, $($error:tt)+) => {{
        let is_valid: bool = $condition;
        if !is_valid {
            $crate::error::bail!($($error)+);
        }
    }};
}

/// Like [`ensure!`], but evaluates to a [`VerifierResult`] for [`crate::versioned`] to restrict.
macro_rules! check_condition {
    ($condition:expr, $($error:tt)+) => {
        if $condition { Ok(()) } else { Err($crate::error::format_error!($($error)+)) }
    };
}

pub(crate) use bail;
pub(crate) use check_condition;
pub(crate) use ensure;
pub(crate) use format_error;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{UNDEFINED_COMDAT, UNDEFINED_GLOBAL, versioned::VersionedCheck};

    fn create_range(start: u32) -> TextRange {
        TextRange::at(start.into(), 1.into())
    }

    fn collect_messages(result: VerifierResult) -> Vec<(String, VersionSet)> {
        let mut diagnostics = Diagnostics::default();
        let reported =
            result.unwrap_err().report(&UNDEFINED_GLOBAL, create_range(0), &mut diagnostics);
        reported
            .iter()
            .map(|diagnostic| (diagnostic.message.clone(), diagnostic.rejected_by))
            .collect()
    }

    #[test]
    fn report_fills_only_missing_code_and_range() {
        let mut diagnostics = Diagnostics::default();
        for error in [
            format_error!(UNDEFINED_COMDAT, create_range(1), "code and range"),
            format_error!(at create_range(2), "range only"),
            format_error!("message only"),
            VerifierError::already_reported(),
        ] {
            error.report(&UNDEFINED_GLOBAL, create_range(3), &mut diagnostics);
        }
        let actual: Vec<_> = diagnostics
            .0
            .iter()
            .map(|diagnostic| (diagnostic.code == &UNDEFINED_COMDAT, diagnostic.range))
            .collect();
        assert_eq!(
            actual,
            [(true, create_range(1)), (false, create_range(2)), (false, create_range(3))]
        );
    }

    #[test]
    fn and_check_keeps_first_violation_of_each_release() {
        let (older, newer) = (VersionSet::until(20), VersionSet::since(22));
        let result = Err(format_error!("older"))
            .only_in(older)
            .and_check(|| Err(format_error!("newer")).only_in(newer))
            .and_check(|| Err(format_error!("subset")).since(23));
        assert_eq!(collect_messages(result), [("older".into(), older), ("newer".into(), newer)]);
    }

    #[test]
    fn already_reported_ends_check_for_all_releases() {
        let result = Err(VerifierError::already_reported())
            .since(23)
            .and_check(|| Err(format_error!("unreachable rule")));
        assert!(collect_messages(result).is_empty());
    }
}
