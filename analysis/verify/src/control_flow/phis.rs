//! Phis: their position, and their entries against the block's predecessors.

use irlens_base::{
    Diagnostic, Diagnostics, Edit, Fix, TextRange, TextSize, code, wording::format_count,
};
use irlens_llvm::{BlockId, Inst, Opcode, Value, ValueKind, cfg::FunctionAnalyses};
use itertools::{EitherOrBoth, Itertools};

use crate::{
    constants::iter_elements,
    error::{VerifierResult, check_condition},
    instructions::{calls::is_debug_info, operators::INVALID_OPERAND},
    keywords::find_opcode_range,
    signatures::get_token_like_versions,
    versioned::VersionedCheck,
};

code! {
    /// Phis must be grouped at the top of their block, before any other instruction.
    PHI_POSITION = "phi-position", Error, ll:
        "define i8 @f() {\nentry:\n  br label %a\na:\n  %x = add i8 1, 1\n  %y = phi i8 [ 0, %entry ]\n  ret i8 %y\n}";

    /// A phi has exactly one entry for each incoming edge of its block. If a predecessor has
    /// several edges, as a `switch` may, their entries must have the same value.
    PHI_PREDECESSORS = "phi-predecessors", Error, ll:
        "define i8 @f(i1 %c) {\nentry:\n  br i1 %c, label %a, label %b\na:\n  br label %b\nb:\n  %x = phi i8 [ 0, %a ]\n  ret i8 %x\n}";
}

pub(crate) fn check_type(phi: Inst) -> VerifierResult {
    let ty = phi.ty();
    let rejected_by = get_token_like_versions(ty);
    check_condition!(
        rejected_by.is_empty(),
        INVALID_OPERAND,
        find_opcode_range(phi),
        "a phi cannot have the token-like type `{ty}`"
    )
    .only_in(rejected_by)
}

/// How a phi's entries differ from the edges into its block.
#[derive(Clone, Copy, PartialEq)]
enum IncomingMismatch {
    Missing(BlockId),
    Extra(BlockId),
    /// One missing and one extra entry, which suggests a wrong label.
    WrongBlock {
        actual: BlockId,
        expected: BlockId,
    },
    ConflictingValues(BlockId),
}

/// Checks the phis of one block. `entries` is scratch space.
pub(crate) fn check_block(
    function: &FunctionAnalyses,
    block: BlockId,
    entries: &mut Vec<(BlockId, usize)>,
    diagnostics: &mut Diagnostics,
) {
    let mut insts =
        function.body.iter_block_insts(block).filter(|&inst| !is_debug_info(inst)).peekable();
    // One wrong edge causes the same mismatch in every phi of the block, so those share a
    // diagnostic.
    let mut reported: Option<(IncomingMismatch, usize)> = None;
    while let Some(phi) = insts.next_if(|inst| inst.opcode() == Opcode::Phi) {
        let Some(mismatch) =
            find_incoming_mismatch(function.cfg().get_predecessors(block), phi, entries)
        else {
            continue;
        };
        match reported {
            Some((previous, index)) if previous == mismatch => {
                add_phi_to_diagnostic(&mut diagnostics.0[index], phi, mismatch)
            }
            _ => {
                reported = Some((mismatch, diagnostics.0.len()));
                report_mismatch(function, block, phi, mismatch, diagnostics);
            }
        }
    }
    let Some(first_non_phi) = insts.next() else { return };
    if let Some(phi) = insts.find(|inst| inst.opcode() == Opcode::Phi) {
        diagnostics
            .report(
                &PHI_POSITION,
                find_opcode_range(phi),
                "phis must be grouped at the top of their block",
            )
            .add_related(first_non_phi.range(), "this comes before it");
    }
}

fn find_incoming_mismatch(
    predecessors: &[BlockId],
    phi: Inst,
    entries: &mut Vec<(BlockId, usize)>,
) -> Option<IncomingMismatch> {
    entries.clear();
    entries.extend(phi.incoming().enumerate().map(|(index, (_, from))| (from, 2 * index)));
    if phi.is_broken() || 2 * entries.len() != phi.uses().len() {
        return None;
    }
    entries.sort_unstable();
    debug_assert!(predecessors.is_sorted(), "the merge below requires sorted predecessors");

    let (mut missing, mut extra) = (None, None);
    for pair in entries.iter().merge_join_by(predecessors, |entry, from| entry.0.cmp(from)) {
        match pair {
            EitherOrBoth::Left(&(from, _)) => extra = extra.or(Some(from)),
            EitherOrBoth::Right(&from) => missing = missing.or(Some(from)),
            EitherOrBoth::Both(..) => {}
        }
    }
    match (missing, extra) {
        (Some(expected), Some(actual)) => Some(IncomingMismatch::WrongBlock { actual, expected }),
        (Some(from), None) => Some(IncomingMismatch::Missing(from)),
        (None, Some(from)) => Some(IncomingMismatch::Extra(from)),
        (None, None) => entries.iter().tuple_windows().find_map(|(left, right)| {
            let has_conflict = left.0 == right.0
                && are_known_different(phi.get_operand(left.1)?, phi.get_operand(right.1)?);
            has_conflict.then_some(IncomingMismatch::ConflictingValues(left.0))
        }),
    }
}

/// Whether `left` and `right` are provably different. Compound constants are not uniqued, so their
/// ids prove nothing.
fn are_known_different(left: Value, right: Value) -> bool {
    use ValueKind::*;
    if let (Aggregate(_), Aggregate(_)) = (left.kind(), right.kind()) {
        return iter_elements(left)
            .zip(iter_elements(right))
            .any(|(left, right)| are_known_different(left, right));
    }
    let is_compound = |value: Value| {
        matches!(
            value.kind(),
            Expression(_) | Aggregate(_) | Splat(_) | PtrAuth(_) | Bytes(_) | OutOfLine(_)
        )
    };
    let is_undecidable = |left: Value, right: Value| {
        left.kind() == Invalid || is_compound(left) && right.is_constant()
    };
    left != right && !is_undecidable(left, right) && !is_undecidable(right, left)
}

/// Returns the operand index of the value in the last entry for the block `from`.
fn find_last_incoming_index(phi: Inst, from: BlockId) -> Option<usize> {
    phi.incoming().positions(|(_, block)| block == from).last().map(|entry| 2 * entry)
}

#[cold]
fn report_mismatch(
    function: &FunctionAnalyses,
    block: BlockId,
    phi: Inst,
    mismatch: IncomingMismatch,
    diagnostics: &mut Diagnostics,
) {
    let label = |block| function.body.get_label(block);
    let edges = |from| {
        function
            .cfg()
            .get_predecessors(block)
            .iter()
            .filter(|&&predecessor| predecessor == from)
            .count()
    };
    let operand = |from, offset: usize| {
        find_last_incoming_index(phi, from)
            .map(|entry| phi.uses().get_in_bounds(entry + offset).range)
    };
    let format_count_mismatch = |from| {
        let (edges, entries) = (
            edges(from),
            phi.incoming().filter(|&(_, incoming_block)| incoming_block == from).count(),
        );
        match (edges, entries) {
            (0, _) => format!("`{}` is not a predecessor of `{}`", label(from), label(block)),
            (_, 0) => format!("this phi has no entry for the predecessor `{}`", label(from)),
            _ => format!(
                "`{}` has {} to this block: expected one phi entry per edge, found {entries}",
                label(from),
                format_count(edges, "edge")
            ),
        }
    };

    let (from, range, message, title) = match mismatch {
        IncomingMismatch::Missing(from) => {
            (from, None, format_count_mismatch(from), format!("Add an entry for `{}`", label(from)))
        }
        IncomingMismatch::Extra(from) => (
            from,
            operand(from, 1),
            format_count_mismatch(from),
            format!("Remove the entry for `{}`", label(from)),
        ),
        IncomingMismatch::WrongBlock { actual, expected } => {
            let message = format!(
                "{}, and an entry for `{}` is missing",
                format_count_mismatch(actual),
                label(expected)
            );
            (expected, operand(actual, 1), message, format!("Write `{}`", label(expected)))
        }
        IncomingMismatch::ConflictingValues(from) => {
            let message = format!(
                "this phi has different incoming values for `{}`: expected the same value in each entry",
                label(from)
            );
            (from, operand(from, 0), message, String::new())
        }
    };

    let diagnostic = diagnostics.report(
        &PHI_PREDECESSORS,
        range.unwrap_or_else(|| find_opcode_range(phi)),
        message,
    );
    if let Some(terminator) = function.body.get_terminator(from) {
        diagnostic.add_related(
            find_opcode_range(terminator),
            format!("the terminator of `{}`", label(from)),
        );
    }
    diagnostic
        .fixes
        .extend(create_fix_edit(phi, mismatch).map(|edit| Fix::new_suggestion(title, [edit])));
}

fn add_phi_to_diagnostic(diagnostic: &mut Diagnostic, phi: Inst, mismatch: IncomingMismatch) {
    diagnostic.add_related(find_opcode_range(phi), "this phi has the same mismatch");
    if let Some(fix) = diagnostic.fixes.first_mut() {
        fix.edits.extend(create_fix_edit(phi, mismatch));
    }
}

fn create_fix_edit(phi: Inst, mismatch: IncomingMismatch) -> Option<Edit> {
    let (text, uses) = (&*phi.body.text, phi.uses());
    let label = |block| phi.body.get_label(block);
    // Returns the offset after the `]` of the entry whose value is operand `index`.
    let end = |index: usize| {
        let start = uses.get(index + 1)?.range.end();
        Some(start + TextSize::new(text[start.into()..].find(']')? as u32 + 1))
    };
    match mismatch {
        IncomingMismatch::Missing(from) => {
            let value = find_last_incoming_index(phi, from)
                .map_or("poison", |entry| &text[uses.get_in_bounds(entry).range]);
            Some(Edit::insert(
                end(uses.len().checked_sub(2)?)?,
                format!(", [ {value}, {} ]", label(from)),
            ))
        }
        IncomingMismatch::Extra(from) => match find_last_incoming_index(phi, from)? {
            0 => Some(Edit::delete(TextRange::new(
                uses.get_in_bounds(0).range.start(),
                uses.get(2)?.range.start(),
            ))),
            entry => Some(Edit::delete(TextRange::new(end(entry - 2)?, end(entry)?))),
        },
        IncomingMismatch::WrongBlock { actual, expected } => Some(Edit::replace(
            uses.get_in_bounds(find_last_incoming_index(phi, actual)? + 1).range,
            label(expected).to_string(),
        )),
        IncomingMismatch::ConflictingValues(_) => None,
    }
}
