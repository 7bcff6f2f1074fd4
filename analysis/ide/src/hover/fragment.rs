//! The hover section that lists the symbols that a fragment does not define.

use irlens_base::{SYNTAX, Symbol};
use irlens_syntax::ll::SyntaxKind as S;
use itertools::Itertools;

use crate::{
    cursor::llvm::CursorContext,
    fragments::{is_demangled_name, may_indicate_fragment, missing::find_missing_symbols},
    render::{explanation::format_prose_list, markdown::format_code},
};

/// The hover section that names what an answer about the function at the cursor could not use.
pub(super) fn describe_missing_context(cursor: &CursorContext) -> Option<String> {
    let function = cursor.global?;
    let mut diagnostics = cursor
        .chunk
        .diagnostics()
        .iter()
        .filter(|diagnostic| function.range.contains_range(diagnostic.range));
    let lacks_group = function.attributes().iter().any(|attribute| {
        matches!(*attribute.value, irlens_llvm::AttrValue::Group(number) if !cursor.module.is_defined(Symbol::AttributeGroup(number)))
    });
    // Complete text is not parsed again.
    if !cursor.module.env.is_incomplete
        && !lacks_group
        && !diagnostics
            .clone()
            .any(|diagnostic| diagnostic.code == &SYNTAX || may_indicate_fragment(diagnostic))
    {
        return None;
    }

    let parse = cursor.chunk.get_ll_parse(function.range);
    let node = parse.root().children().find(|item| item.range() == function.range)?;
    let missing = find_missing_symbols(cursor.module, node).unique().collect_vec();
    // The symbols of the instruction at the cursor come first, since the list may be shortened.
    let instruction = node
        .descendants()
        .find(|child| child.kind() == S::Inst && child.range().contains_inclusive(cursor.offset));
    let nearest =
        instruction.into_iter().flat_map(|inst| find_missing_symbols(cursor.module, inst));
    let mut sentences = Vec::new();
    if !missing.is_empty() {
        let names = format_prose_list(nearest.chain(missing).map(format_code));
        sentences.push(format!("This function uses {names}, whose definitions are missing."));
    }
    if let Some(error) =
        diagnostics.find(|diagnostic| diagnostic.code == &SYNTAX && !is_demangled_name(diagnostic))
    {
        sentences
            .push(format!("There is a syntax error on {}.", cursor.format_line_link(error.range)));
    }
    (!sentences.is_empty()).then(|| {
        format!(
            "**Incomplete text.** {} Missing definitions are treated as unknown, so the complete module may \
             give a more precise answer, from LLVM too.",
            sentences.join(" ")
        )
    })
}
