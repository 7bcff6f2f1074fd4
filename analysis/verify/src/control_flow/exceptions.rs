//! Exception handling: the position of EH pads, and their incoming edges.

use irlens_base::{Diagnostics, code};
use irlens_llvm::{
    BlockId, Body, Flags, GlobalFlags, Inst, Opcode, TypeKind, Value, ValueKind,
    cfg::FunctionAnalyses,
};

use super::funclets;
use crate::{
    constants::iter_elements,
    error::{RecordErrors, VerifierError, VerifierResult, ensure},
    instructions::calls::is_debug_info,
    keywords::find_opcode_range,
};

code! {
    /// A function with an EH pad or a `resume` requires a personality function: `personality ptr
    /// @...` before its `{`.
    MISSING_PERSONALITY = "missing-personality", Error, ll: "define void @f() {\n  resume i8 0\n}";

    /// An unwind edge must target an EH pad, and no other edge may. An EH pad is the first non-phi
    /// instruction of its block, and is never in the entry block.
    UNWIND_EDGE = "unwind-edge", Error, ll:
        "define void @f() {\n  invoke void @f() to label %a unwind label %b\na:\n  ret void\nb:\n  ret void\n}";

    /// A `landingpad` is a `cleanup` or has clauses: `catch` with a constant pointer, or `filter`
    /// with a constant array. All `landingpad`s and `resume`s of a function have one type.
    LANDING_PAD = "landing-pad", Error, ll:
        "define void @f() personality ptr null {\n  ret void\npad:\n  %e = landingpad ptr\n  ret void\n}";
}

#[inline]
pub(super) fn is_exception_handling(opcode: Opcode) -> bool {
    use Opcode::*;
    opcode.is_pad() || matches!(opcode, Invoke | Resume | CatchRet | CleanupRet)
}

/// Returns the first non-phi instruction of `block` if it is an EH pad.
pub(super) fn find_eh_pad(body: &Body, block: BlockId) -> Option<Inst<'_>> {
    find_first_non_phi(body, block).filter(|first| first.opcode().is_pad())
}

fn find_first_non_phi(body: &Body, block: BlockId) -> Option<Inst<'_>> {
    body.iter_block_insts(block).find(|&inst| inst.opcode() != Opcode::Phi && !is_debug_info(inst))
}

/// Returns the unwind destination of an `invoke`, `catchswitch` or `cleanupret`, or `None` if it
/// unwinds to the caller.
pub(super) fn get_unwind_destination(inst: Inst) -> Option<BlockId> {
    let unwinds =
        matches!(inst.opcode(), Opcode::Invoke | Opcode::CatchSwitch | Opcode::CleanupRet);
    if !unwinds || inst.flags().contains(Flags::UNWINDS_TO_CALLER) {
        return None;
    }
    inst.successors().next_back()
}

/// Checks `insts`, which are all instructions of `function` that satisfy [`is_exception_handling`].
pub(super) fn check_exception_handling(
    function: &FunctionAnalyses,
    insts: &[Inst],
    diagnostics: &mut Diagnostics,
) {
    let needs_personality =
        |inst: &&Inst| inst.opcode().is_pad() || inst.opcode() == Opcode::Resume;
    let global = function.global;
    if global.personality.is_none()
        && !global.flags.contains(GlobalFlags::BROKEN)
        && let Some(&first) = insts.iter().find(needs_personality)
    {
        let message = format!("`{}` requires a function with a `personality`", first.opcode());
        diagnostics
            .report(&MISSING_PERSONALITY, find_opcode_range(first), message)
            .add_related(global.name_range, "this function has no personality");
    }

    let mut first_exception = None;
    let mut is_valid = true;
    for &inst in insts {
        is_valid &= !inst.is_broken()
            && diagnostics.record_result(check_inst(function, inst, &mut first_exception));
    }
    let is_funclet = |inst: &Inst| {
        !matches!(inst.opcode(), Opcode::Invoke | Opcode::LandingPad | Opcode::Resume)
    };
    if is_valid && insts.iter().any(is_funclet) {
        funclets::check_funclets(function, insts, diagnostics);
    }
}

fn check_inst<'a>(
    function: &FunctionAnalyses,
    inst: Inst<'a>,
    first_exception: &mut Option<Inst<'a>>,
) -> VerifierResult {
    if inst.opcode().is_pad() {
        check_pad_position(function, inst)?;
        check_incoming_edges(function, inst)?;
    }
    match inst.opcode() {
        Opcode::LandingPad => {
            check_clauses(inst).and_then(|()| check_exception_type(inst, first_exception))
        }
        Opcode::Resume => check_exception_type(inst, first_exception),
        _ => check_unwind_edge(inst),
    }
}

fn check_pad_position(function: &FunctionAnalyses, pad: Inst) -> VerifierResult {
    let (opcode, Some(block)) = (pad.opcode(), pad.block()) else { return Ok(()) };
    ensure!(
        block != BlockId::ENTRY,
        UNWIND_EDGE,
        find_opcode_range(pad),
        "a `{opcode}` cannot be in the entry block"
    );
    match find_first_non_phi(function.body, block) {
        Some(first) if first != pad => {
            let message =
                format!("a `{opcode}` must be the first non-phi instruction of its block");
            Err(VerifierError::new(&UNWIND_EDGE, find_opcode_range(pad), message)
                .with_related(first.range(), "this comes before it"))
        }
        _ => Ok(()),
    }
}

fn check_incoming_edges(function: &FunctionAnalyses, pad: Inst) -> VerifierResult {
    let Some(block) = pad.block() else { return Ok(()) };
    let sources = function.cfg().get_predecessors(block).iter();
    for from in sources.filter_map(|&from| function.body.get_terminator(from)) {
        let unwinds_here = get_unwind_destination(from) == Some(block);
        let is_invoke = from.opcode() == Opcode::Invoke;
        let only_unwinds = unwinds_here && !(is_invoke && from.successors().next() == Some(block));
        let (is_allowed, allowed_edge) = match pad.opcode() {
            Opcode::LandingPad => (is_invoke && only_unwinds, "the unwind edge of an `invoke`"),
            Opcode::CatchPad => (
                // A wrong parent is reported on the pad.
                from.opcode() == Opcode::CatchSwitch && !unwinds_here,
                "the handler list of its `catchswitch`",
            ),
            _ => (only_unwinds || from.opcode() == Opcode::CatchSwitch, "an unwind edge"),
        };
        if !is_allowed {
            let (label, opcode) = (function.body.get_label(block), pad.opcode());
            let label_operand = from.uses().iter().find(|operand| operand.value == label.id);
            let message = format!(
                "`{label}` starts with a `{opcode}`, so it can only be reached by {allowed_edge}"
            );
            let error = VerifierError::new(
                &UNWIND_EDGE,
                label_operand.map_or(from.range(), |operand| operand.range),
                message,
            );
            return Err(error.with_related(find_opcode_range(pad), "the EH pad"));
        }
    }
    Ok(())
}

/// Checks that the unwind destination has an EH pad. [`check_incoming_edges`] checks the pad's
/// kind.
fn check_unwind_edge(inst: Inst) -> VerifierResult {
    let Some((block, operand)) = get_unwind_destination(inst).zip(inst.uses().last()) else {
        return Ok(());
    };
    let expected = if inst.opcode() == Opcode::Invoke { "`landingpad`, " } else { "" };
    ensure!(
        inst.body.iter_block_insts(block).any(|inst| inst.opcode().is_pad()),
        UNWIND_EDGE,
        operand.range,
        "unwind destination `{}` is not an EH pad: expected it to start with a {expected}`cleanuppad` or `catchswitch`",
        inst.body.get_label(block)
    );
    Ok(())
}

fn check_clauses(pad: Inst) -> VerifierResult {
    ensure!(
        !pad.uses().is_empty() || pad.flags().contains(Flags::CLEANUP),
        LANDING_PAD,
        find_opcode_range(pad),
        "`landingpad` has no clause: expected `cleanup`, `catch` or `filter`"
    );
    for (clause, operand) in
        pad.operands().zip(pad.uses()).filter(|(clause, _)| clause.kind() != ValueKind::Invalid)
    {
        let is_filter = matches!(clause.ty().kind(), TypeKind::Array(..));
        // LLVM reads `[]` as `poison`.
        let has_elements =
            clause.kind() == ValueKind::Zero || !iter_elements(clause).all(Value::is_undefined);
        ensure!(
            clause.is_constant(),
            LANDING_PAD,
            operand.range,
            "invalid `landingpad` clause `{clause}`: expected a constant"
        );
        ensure!(
            !is_filter || has_elements,
            LANDING_PAD,
            operand.range,
            "invalid `filter` operand: expected a constant array of pointers or `zeroinitializer`"
        );
    }
    Ok(())
}

fn check_exception_type<'a>(inst: Inst<'a>, first: &mut Option<Inst<'a>>) -> VerifierResult {
    let get_exception_type = |inst: Inst| match inst.get_operand(0) {
        Some(exception) if inst.opcode() == Opcode::Resume => exception.ty(),
        _ => inst.ty(),
    };
    let first = *first.get_or_insert(inst);
    let (expected, actual) = (get_exception_type(first), get_exception_type(inst));
    if !expected.conflicts_with(actual) {
        return Ok(());
    }
    let message = format!(
        "inconsistent exception type `{actual}`: expected `{expected}`, as in the function's first `landingpad` or `resume`"
    );
    Err(VerifierError::new(&LANDING_PAD, find_opcode_range(inst), message)
        .with_related(find_opcode_range(first), "the first `landingpad` or `resume`"))
}
