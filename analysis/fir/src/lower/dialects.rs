//! Detects Flang's dialects, and the constructs that need Flang 23.

use irlens_base::Diagnostics;
use irlens_syntax::fir::{Cursor, SyntaxKind as K};
use irlens_target::{UNSUPPORTED_SYNTAX, VersionSet};

/// The operations that Flang 23 added. Like any operation without a known form, they are parsed as
/// balanced text.
const FLANG_23_OPERATIONS: [&str; 9] = [
    "fir.bitcast",
    "fir.declare_value",
    "fir.eqv",
    "fir.fake_use",
    "fir.logical_and",
    "fir.logical_or",
    "fir.module_debug_imports",
    "fir.neqv",
    "fir.shape_extents",
];

const FLANG_23_PROCEDURE_FLAGS: [&str; 2] = ["intrinsic", "recursive"];

pub(super) fn has_fir_dialect(root: Cursor) -> bool {
    root.descendants().any(|token| {
        matches!(token.kind(), K::OpName | K::TypeName | K::AttrName | K::Key)
            && token
                .text()
                .trim_start_matches(['"', '!', '#'])
                .trim_prefix("hl")
                .starts_with("fir.")
    })
}

pub(super) fn report_newer_syntax(root: Cursor, diagnostics: &mut Diagnostics) {
    let mut is_in_procedure_flags = false;
    for token in root.descendants() {
        let construct = match token.kind() {
            K::TypeKeyword => "the type parameter",
            K::OpName if FLANG_23_OPERATIONS.contains(&token.text().trim_matches('"')) => {
                "the operation"
            }
            K::Word | K::AttrName if matches!(token.text(), "proc_attrs" | "#fir.proc_attrs") => {
                is_in_procedure_flags = true;
                continue;
            }
            K::Word
                if is_in_procedure_flags && FLANG_23_PROCEDURE_FLAGS.contains(&token.text()) =>
            {
                "the procedure flag"
            }
            K::RAngle | K::OpName => {
                is_in_procedure_flags = false;
                continue;
            }
            _ => continue,
        };
        let message = format!("{construct} `{}` needs Flang 23", token.text().trim_matches('"'));
        diagnostics
            .report(&UNSUPPORTED_SYNTAX, token.range(), message)
            .restrict_to_versions(VersionSet::until(22));
    }
}
