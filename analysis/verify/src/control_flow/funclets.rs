//! Funclets: the nesting of their pads, and their unwind edges.

use irlens_base::{Diagnostics, code};
use irlens_llvm::{AttrKind, Inst, InstId, Opcode::*, ValueKind, cfg::FunctionAnalyses};
use rustc_hash::FxHashMap;

use super::exceptions::{find_eh_pad, get_unwind_destination};
use crate::{
    attributes::call_has_fn_attr,
    cycles::find_cycle_representatives,
    error::{RecordErrors, VerifierError, VerifierResult, ensure},
    instructions::bundles,
    keywords::find_opcode_range,
};

code! {
    /// A funclet instruction has the wrong kind of pad as its operand. A `catchpad` is `within` the
    /// `catchswitch` that lists it, `catchret` exits a `catchpad`, and `cleanupret` a `cleanuppad`.
    FUNCLET_NESTING = "funclet-nesting", Error, ll:
        "define void @f() {\n  cleanupret from none unwind to caller\n}";

    /// An unwind edge exits zero or more funclets and enters exactly one. All unwind edges out of a
    /// funclet have the same destination, and EH pads cannot handle each other's exceptions.
    FUNCLET_UNWIND = "funclet-unwind", Error, ll:
        "define void @f() personality ptr null {\n  ret void\na:\n  %a.pad = cleanuppad within none []\n  cleanupret from %a.pad unwind label %a\n}";
}

/// Checks `insts`: the function's pads, and the terminators that return from them or unwind.
pub(super) fn check_funclets(
    function: &FunctionAnalyses,
    insts: &[Inst],
    diagnostics: &mut Diagnostics,
) {
    if !diagnostics.record_results(insts.iter().map(|&inst| check_tokens(function, inst))) {
        return;
    }

    // The parent relation must be acyclic.
    let pads: Vec<InstId> =
        insts.iter().filter(|inst| is_funclet_pad(**inst)).filter_map(|pad| pad.id()).collect();
    let inst = |id| function.body.get_inst(id);
    let cyclic_pads = find_cycle_representatives(pads.iter().copied(), |pad, next| {
        next.extend(get_parent_pad(inst(pad)).and_then(Inst::id))
    });
    for &pad in &cyclic_pads {
        diagnostics.report(
            &FUNCLET_NESTING,
            inst(pad).uses().get_in_bounds(0).range,
            format!("EH pad `{}` is nested within itself", inst(pad).value()),
        );
    }

    // The unwind edges out of each pad must agree, and must be acyclic among siblings.
    let mut exits = UnwindExits::default();
    if !cyclic_pads.is_empty()
        || !diagnostics
            .record_results(insts.iter().map(|&inst| exits.add_unwind_edge(function, inst)))
    {
        return;
    }
    for pad in find_cycle_representatives(pads.iter().copied(), |pad, next| {
        next.extend(exits.find_sibling_unwind_pad(inst(pad)))
    }) {
        let message = "this EH pad is in a cycle of unwind edges: EH pads cannot handle each other's exceptions";
        diagnostics.report(&FUNCLET_UNWIND, find_opcode_range(inst(pad)), message);
    }
}

fn is_funclet_pad(inst: Inst) -> bool {
    matches!(inst.opcode(), CatchSwitch | CatchPad | CleanupPad)
}

/// Returns the parent of a pad, or the pad that a `catchret` or `cleanupret` exits. `None` is the
/// function level.
fn get_parent_pad(inst: Inst<'_>) -> Option<Inst<'_>> {
    inst.get_operand(0)?.as_inst().filter(|&pad| is_funclet_pad(pad))
}

fn check_tokens(function: &FunctionAnalyses, inst: Inst) -> VerifierResult {
    let (opcode, Some(token)) = (inst.opcode(), inst.get_operand(0)) else { return Ok(()) };
    let defining_opcode = token.as_inst().map(Inst::opcode);
    let (is_valid, expected) = match opcode {
        CatchPad => (defining_opcode == Some(CatchSwitch), "a `catchswitch`"),
        CatchRet => (defining_opcode == Some(CatchPad), "a `catchpad`"),
        CleanupRet => (defining_opcode == Some(CleanupPad), "a `cleanuppad`"),
        CatchSwitch | CleanupPad => (
            token.kind() == ValueKind::NoneToken
                || matches!(defining_opcode, Some(CatchPad | CleanupPad)),
            "a `catchpad` or `cleanuppad`, or `none`",
        ),
        _ => return Ok(()),
    };
    ensure!(
        is_valid || token.kind() == ValueKind::Invalid,
        FUNCLET_NESTING,
        inst.uses().get_in_bounds(0).range,
        "invalid `{opcode}` operand `{token}`: expected the token of {expected}"
    );
    match opcode {
        CatchSwitch => check_handlers(inst),
        CatchPad | CleanupPad => check_pad_uses(function, inst),
        _ => Ok(()),
    }
}

fn check_handlers(switch: Inst) -> VerifierResult {
    let end = switch.uses().len() - usize::from(get_unwind_destination(switch).is_some());
    for (handler, operand) in switch.operands().zip(switch.uses()).take(end).skip(1) {
        let pad = handler.as_block().and_then(|block| find_eh_pad(switch.body, block));
        ensure!(
            pad.is_some_and(|pad| pad.opcode() == CatchPad
                && get_parent_pad(pad).is_none_or(|parent| parent == switch)),
            FUNCLET_NESTING,
            operand.range,
            "`catchswitch` handler `{handler}` must start with a `catchpad within {}`",
            switch.value()
        );
    }
    Ok(())
}

fn check_pad_uses(function: &FunctionAnalyses, pad: Inst) -> VerifierResult {
    for use_ in function.uses(pad.value()) {
        let opcode = use_.inst.opcode();
        ensure!(
            is_funclet_pad(use_.inst) || matches!(opcode, Call | Invoke | CatchRet | CleanupRet),
            FUNCLET_NESTING,
            use_.operand().range,
            "`{opcode}` cannot use the funclet pad token `{}`",
            pad.value()
        );
    }
    Ok(())
}

/// Maps each pad to the first visited instruction that unwinds out of it.
#[derive(Default)]
struct UnwindExits<'a>(FxHashMap<InstId, Inst<'a>>);

fn find_unwind_pad(inst: Inst<'_>) -> Option<Inst<'_>> {
    find_eh_pad(inst.body, get_unwind_destination(inst)?)
}

impl<'a> UnwindExits<'a> {
    /// Records the unwind edge of `inst`, if any, for each pad that it exits.
    fn add_unwind_edge(&mut self, function: &FunctionAnalyses, inst: Inst<'a>) -> VerifierResult {
        let to = find_unwind_pad(inst);
        let from = match (inst.opcode(), inst.as_call()) {
            (Invoke, Some(call)) if to.is_some_and(is_funclet_pad) => {
                let cannot_throw = inst.intrinsic_name().is_some()
                    && call_has_fn_attr(function.module, call, AttrKind::NoUnwind);
                if cannot_throw && bundles::find_bundle_operand(call, "funclet").is_none() {
                    return Ok(());
                }
                bundles::find_bundle_operand(call, "funclet").and_then(|token| token.as_inst())
            }
            (CleanupRet, _) => get_parent_pad(inst),
            // A `catchswitch` that unwinds to the caller may never unwind, so it constrains
            // nothing.
            (CatchSwitch, _) if to.is_some() => Some(inst),
            _ => return Ok(()),
        };
        let range = match inst.uses().last() {
            Some(operand) if to.is_some() => operand.range,
            _ => find_opcode_range(inst),
        };
        let outer = to.and_then(get_parent_pad);
        ensure!(
            inst.opcode() != CleanupRet || to.is_none() || from != outer,
            FUNCLET_UNWIND,
            range,
            "a `cleanupret` must exit its `cleanuppad`, but this one unwinds to a pad nested in it"
        );

        // Exit each enclosing pad, up to the parent of the destination.
        let mut current = from.filter(|&pad| is_funclet_pad(pad));
        while current != outer {
            let Some(pad) = current else {
                let message = "this unwind edge enters a nested EH pad from outside its parent; an unwind edge may enter only one pad";
                return Err(VerifierError::new(&FUNCLET_UNWIND, range, message));
            };
            ensure!(
                Some(pad) != to,
                FUNCLET_UNWIND,
                range,
                "EH pad `{}` cannot handle an exception raised within it",
                pad.value()
            );
            let previous_exit = if pad.opcode() == CatchSwitch && pad != inst {
                Some(pad)
            } else {
                pad.id().and_then(|id| self.0.insert(id, inst))
            };
            match previous_exit {
                Some(previous_exit) if find_unwind_pad(previous_exit) == to => break,
                Some(previous_exit) => {
                    let message = format!(
                        "all unwind edges out of the funclet pad `{}` must have the same unwind destination",
                        pad.value()
                    );
                    let error = VerifierError::new(&FUNCLET_UNWIND, range, message);
                    return Err(error.with_related(
                        find_opcode_range(previous_exit),
                        "this has a different unwind destination",
                    ));
                }
                None => current = get_parent_pad(pad),
            }
        }
        Ok(())
    }

    /// The pad that `pad` unwinds to, if both have the same parent.
    fn find_sibling_unwind_pad(&self, pad: Inst) -> Option<InstId> {
        find_unwind_pad(*self.0.get(&pad.id()?)?)
            .filter(|&to| get_parent_pad(to) == get_parent_pad(pad))?
            .id()
    }
}
