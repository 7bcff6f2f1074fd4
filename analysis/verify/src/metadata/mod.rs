//! Metadata other than debug info: attachments, module flags and other named metadata.
//!
//! A node may be defined in another chunk, so its errors are reported at the use, with a note that
//! points to the definition.

mod attachments;
mod cache_hints;
mod globals;
mod named;
mod operands;
mod profile;
mod ranges;
mod scopes;
mod tbaa;
mod work_groups;

use irlens_base::{Code, Diagnostics, Symbol, TextRange, code};
use irlens_llvm::{Items, Md, MdValue, Module};

pub use self::attachments::VerifiedMetadataCache;
pub(super) use self::{
    attachments::AttachmentChecker,
    named::{has_constructor_signing_flag, requires_logical_pointers},
    scopes::check_declared_scope,
};
use super::error::VerifierResult;

code! {
    /// An attachment such as `!range`, `!prof` or `!tbaa` is on an instruction or global that does
    /// not allow it, or its node is malformed.
    ATTACHMENT = "metadata-attachment", Error, ll:
        "define i8 @f(ptr %p) {\n  %v = load i8, ptr %p, !range !0\n  ret i8 %v\n}\n!0 = !{i32 0, i32 2}";

    /// A module flag, or an entry of `!llvm.ident` or other named metadata that LLVM interprets, is
    /// malformed.
    NAMED_METADATA = "named-metadata", Error, ll:
        "!llvm.module.flags = !{!0}\n!0 = !{i32 1, !\"wchar_size\"}";
}

pub(super) fn check_items<'a>(
    module: &Module<'a>,
    items: &'a Items,
    diagnostics: &mut Diagnostics,
) {
    for global in &items.globals {
        globals::check_attachments(module, global, diagnostics);
    }
    named::check_named_metadata(module, items, diagnostics);
}

/// Reports the error in `result` with `code` at `range`, and adds the definition of `md` as a
/// related location.
#[inline]
fn report_node_error(
    result: VerifierResult,
    code: &'static Code,
    range: TextRange,
    md: Md,
    diagnostics: &mut Diagnostics,
) {
    let Err(error) = result else { return };
    for diagnostic in error.report(code, range, diagnostics) {
        if let MdValue::Ref(number) = md.get() {
            diagnostic
                .add_related(Symbol::Metadata(number), format!("`!{number}` is defined here"));
        }
    }
}
