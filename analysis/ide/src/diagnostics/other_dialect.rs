//! `.mlir` files that belong to another dialect.

use irlens_base::{Diagnostic, TextRange, code};
use irlens_db::{Document, Language};

code! {
    /// An `.mlir` file has no FIR or HLFIR in it, and irlens cannot read all of it. It belongs to
    /// another MLIR dialect, whose syntax irlens does not know, so nothing is reported as an error.
    /// `--language fir` or `--plain` checks it as FIR.
    OTHER_DIALECT = "other-dialect", Hint, fir: "";
}

/// Whether `document` is an `.mlir` file without FIR, whose diagnostics are not reported.
pub(super) fn is_other_dialect(document: &Document) -> bool {
    let options = document.options();
    let mut chunk_items = document.chunks().filter_map(|chunk| chunk.fir_items());
    (options.may_be_other_dialect && !options.plain && document.language() == Language::Fir)
        && !chunk_items.any(|items| items.has_fir_dialect)
}

/// The diagnostic that replaces all others in such a file. `range` is that of the first error.
pub(super) fn describe_other_dialect(range: TextRange) -> Diagnostic {
    let message = "this file has no FIR or HLFIR, so it is not checked; `--language fir` checks it";
    Diagnostic::new(&OTHER_DIALECT, range, message)
}
