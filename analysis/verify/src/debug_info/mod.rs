//! Debug info: specialized nodes, `!dbg` attachments and debug records.
//!
//! LLVM strips invalid debug info and accepts the module, so these diagnostics are warnings. An
//! invalid node that other named metadata references survives the stripping, and is an error.

mod accessors;
mod dwarf;
mod expression;
mod fields;
mod function_body;
mod nodes;
mod records;
mod retained_nodes;
mod roots;

use irlens_base::{DependencyKind, Diagnostics, code};
use irlens_llvm::{
    Attachment, Global, GlobalKind, Items, MdKind, MdNode, MdValue, Module, SyntheticSymbol,
};

pub(super) use self::function_body::DebugInfoChecker;
use self::roots::DebugInfoRoots;
pub use self::{expression::get_variable_size_in_bits, records::DebugRecord};
use super::error::{VerifierResult, ensure, resolve_node};
use crate::versioned::VersionedCheck;

code! {
    /// The debug info breaks one of LLVM's rules. LLVM then discards **all** debug info of the
    /// module, with one line of warning, and compiles the rest.
    DEBUG_INFO = "debug-info", Warning, ll:
        "@g = global i32 0, !dbg !0\n!0 = !DIBasicType(name: \"int\")";

    /// Debug info is invalid, and stripping it does not make the module valid: other named metadata
    /// references the invalid node, `inlinedAt:` leads to a node without a scope, or a module mixes
    /// debug records with calls of `llvm.dbg.*`. Since LLVM 23, a location that is no `!DILocation`
    /// is such an error too.
    INVALID_DEBUG_INFO = "invalid-debug-info", Error, ll:
        "!keep = !{!0}\n!0 = !DIBasicType(tag: DW_TAG_member)";

    /// In a function with debug info, a call of an inlinable function with debug info has no `!dbg`
    /// location. The inliner needs it for the `inlinedAt:` of the callee's locations, so LLVM
    /// discards all debug info of the module.
    CALL_WITHOUT_LOCATION = "call-without-location", Warning, ll: concat!(
        "define void @f() !dbg !2 {\n  call void @f()\n  ret void\n}\n",
        "!llvm.dbg.cu = !{!0}\n!llvm.module.flags = !{!3}\n",
        "!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1)\n",
        "!1 = !DIFile(filename: \"f.c\", directory: \"\")\n",
        "!2 = distinct !DISubprogram(name: \"f\", type: !DISubroutineType(types: !{}), unit: !0)\n",
        "!3 = !{i32 2, !\"Debug Info Version\", i32 3}"
    );
}

pub(super) fn check_items<'a>(
    module: &Module<'a>,
    items: &'a Items,
    diagnostics: &mut Diagnostics,
) {
    let roots = DebugInfoRoots::new(module);
    for node in items.bodies().flat_map(|body| body.md_nodes()) {
        if node.kind() != MdKind::Tuple && !node.is_broken() {
            check_node(module, &roots, node, diagnostics);
        }
    }
    for global in &items.globals {
        let locations = global.attachments().filter(|attachment| attachment.kind() == "dbg");
        for (index, attachment) in locations.enumerate() {
            if let Err(error) = check_attachment(module, global, index, attachment) {
                error.report(&DEBUG_INFO, attachment.range(), diagnostics);
            }
        }
    }
    roots.check_lists(items, diagnostics);
}

#[inline]
fn check_node<'a>(
    module: &Module<'a>,
    roots: &DebugInfoRoots<'a, '_>,
    node: MdNode<'a>,
    diagnostics: &mut Diagnostics,
) {
    let result = fields::check_field_kinds(module, node)
        .and_then(|()| nodes::check_node(module, node))
        .and_check(|| roots.check_unit(node));
    if let Err(error) = result
        && !error.is_already_reported()
    {
        let code = if roots.is_reachable_after_stripping(node) {
            &INVALID_DEBUG_INFO
        } else {
            &DEBUG_INFO
        };
        error.report(code, accessors::get_kind_range(node), diagnostics);
    }
}

/// Checks `attachment`, the `!dbg` at position `index` on a function or variable.
fn check_attachment<'a>(
    module: &Module<'a>,
    global: &'a Global,
    index: usize,
    attachment: Attachment<'a>,
) -> VerifierResult {
    let node = resolve_node(module, attachment.md())?;
    if global.kind == GlobalKind::Variable {
        ensure!(
            node.kind() == MdKind::DIGlobalVariableExpression,
            "invalid `!dbg` attachment {} on a global variable: expected a `!DIGlobalVariableExpression`",
            accessors::describe_node(node)
        );
    }
    if !global.is_function() {
        return Ok(());
    }
    ensure!(
        node.kind() == MdKind::DISubprogram,
        "invalid `!dbg` attachment {} on a function: expected a `!DISubprogram`",
        accessors::describe_node(node)
    );
    if !global.is_definition() {
        ensure!(!node.is_distinct(), "the `!DISubprogram` of a declaration cannot be `distinct`");
        return Ok(());
    }
    ensure!(
        index == 0,
        "function `@{}` has multiple `!dbg` attachments: expected at most one",
        global.name
    );
    ensure!(node.is_distinct(), "the `!DISubprogram` of a definition must be `distinct`");
    let MdValue::Ref(number) = attachment.md().get() else { return Ok(()) };
    let first = module
        .resolver
        .resolve(SyntheticSymbol::Subprogram(number).into(), DependencyKind::Existence);
    ensure!(
        first.is_none_or(|first| {
            first.lowered.chunk == global.body.chunk
                && first.definition.range == attachment.md().range()
        }),
        "`!{number}` is already attached to another function: expected a separate `!DISubprogram` for each definition"
    );
    Ok(())
}
