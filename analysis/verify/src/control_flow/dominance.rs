//! Checks that each definition dominates its uses.

use irlens_base::{Diagnostics, code};
use irlens_llvm::{
    BlockId, Inst, ValueId,
    cfg::{FunctionAnalyses, Use, get_normal_edge},
};
use itertools::Itertools;
use rustc_hash::FxHashSet;

code! {
    /// A definition does not dominate one of its uses. Merge the values of different paths with a
    /// phi. An `invoke` defines its result only on the normal edge.
    DOMINANCE = "dominance", Error, ll:
        "define i8 @f(i1 %c) {\nentry:\n  br i1 %c, label %a, label %b\na:\n  %x = add i8 1, 1\n  br label %b\nb:\n  ret i8 %x\n}";
}

/// Finding a path is linear in the function's size, so later errors omit it.
const MAX_ERRORS_WITH_PATH: usize = 20;

/// Checks that the operands of `inst` dominate it. `reported` contains the values that already have
/// an error.
#[inline]
pub(super) fn check_operands(
    function: &FunctionAnalyses,
    inst: Inst,
    reported: &mut FxHashSet<ValueId>,
    diagnostics: &mut Diagnostics,
) {
    for (index, value) in inst.operands().enumerate() {
        let (Some(definition), use_) = (value.as_inst(), Use { inst, index }) else { continue };
        let is_earlier_in_block = definition.block() == inst.block() && definition.id() < inst.id();
        if is_earlier_in_block && use_.incoming_block().is_none()
            || function.dominates_use(definition, use_)
            || !reported.insert(value.id)
        {
            continue;
        }
        let message = format_dominance_error(
            function,
            definition,
            use_,
            reported.len() <= MAX_ERRORS_WITH_PATH,
        );
        let definition_range = value.definition_range().unwrap_or(definition.range());
        diagnostics
            .report(&DOMINANCE, use_.operand().range, message)
            .add_related(definition_range, "defined here");
    }
}

#[cold]
fn format_dominance_error(
    function: &FunctionAnalyses,
    definition: Inst,
    use_: Use,
    with_path: bool,
) -> String {
    let (value, incoming) = (definition.value(), use_.incoming_block());
    if incoming.is_none() && definition == use_.inst {
        return format!("`{value}` is used in its own definition, which only a phi may do");
    }
    if definition.block().is_some_and(|defining_block| !function.cfg().is_reachable(defining_block))
    {
        return format!(
            "`{value}` is defined in an unreachable block, so it does not dominate this use"
        );
    }
    if incoming.is_none() && [definition.block(), Some(BlockId::ENTRY)].contains(&use_.inst.block())
    {
        return format!("`{value}` is used before its definition");
    }

    // Find a path from the entry block that avoids the definition.
    let edge = get_normal_edge(definition);
    let avoids_definition =
        |from, to| edge.map_or(Some(from) != definition.block(), |edge| edge != (from, to));
    let use_block = if with_path { incoming.or(use_.inst.block()) } else { None };
    let Some(mut path) =
        use_block.and_then(|use_block| function.cfg().find_path_to(use_block, avoids_definition))
    else {
        return format!("the definition of `{value}` does not dominate this use");
    };
    path.extend(incoming.and(use_.inst.block()));
    let reason = if edge.is_some() {
        ": an `invoke` defines its result only on the normal edge"
    } else {
        ""
    };
    format!("`{value}` is not defined on the path {}{reason}", format_path(function, &path))
}

/// Formats the labels of `path`, and elides the middle of a long one.
fn format_path(function: &FunctionAnalyses, path: &[BlockId]) -> String {
    const MAX_LABELS_PER_END: usize = 4;
    let join_labels = |blocks: &[BlockId]| {
        blocks.iter().map(|&block| function.body.get_label(block)).join(" -> ")
    };
    if path.len() <= 2 * MAX_LABELS_PER_END + 1 {
        return format!("`{}`", join_labels(path));
    }
    format!(
        "`{} -> ... -> {}`",
        join_labels(&path[..MAX_LABELS_PER_END]),
        join_labels(&path[path.len() - MAX_LABELS_PER_END..])
    )
}
