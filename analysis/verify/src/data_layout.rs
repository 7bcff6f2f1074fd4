//! The `target datalayout` line.

use irlens_base::{Diagnostics, LoweredChunk, code, to_absolute_range};
use irlens_llvm::Module;
use irlens_target::layout;

code! {
    /// The `target datalayout` string is malformed. Its sizes and alignments are in bits. Hover
    /// over a specifier to see what it means.
    DATA_LAYOUT = "data-layout", Error, ll: "target datalayout = \"e-i64:48\"";
}

pub(super) fn check_layout_string(
    module: &Module,
    lowered: &LoweredChunk,
    diagnostics: &mut Diagnostics,
) {
    let Some(string) = module.find_effective_layout_range(lowered) else { return };
    for error in layout::find_errors(&lowered.text[string]) {
        diagnostics
            .report(&DATA_LAYOUT, to_absolute_range(string, &error.range), error.message)
            .restrict_to_versions(error.rejected_by);
    }
}
