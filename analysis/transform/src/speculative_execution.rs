//! Shared support for passes that execute an instruction speculatively.
//!
//! A proof may require poison fixes, such as a `freeze`. They are applied in one iteration, and the
//! code is moved in the next, under a proof that requires none.

use irlens_llvm::{BlockId, Inst, InstId, Opcode, Value, cfg::FunctionAnalyses};
use irlens_memory::speculation::{
    AddressSpaceCast, Deallocation, PoisonFix, SpeculationBlocker, SpeculationResult,
    UB_IMPLYING_ATTRIBUTES, UnprovedCondition,
};
use irlens_syntax::ll::{self, Flag, SyntaxKind};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::rewrite::{CodeFragment, InsertPoint, Rewrite, ValueRef, code};

/// The attachments whose violation yields at most poison. Any other may imply undefined behavior.
const SPECULATABLE_ATTACHMENTS: [&str; 6] =
    ["dbg", "range", "nonnull", "align", "annotation", "fpmath"];

/// Drops the metadata and attributes of `inst` that imply undefined behavior when it is speculated.
pub(super) fn drop_ub_implying_annotations<'a>(rewrite: &mut Rewrite<'a>, inst: Inst<'a>) {
    rewrite.drop_attachments(inst, |attachment| {
        !SPECULATABLE_ATTACHMENTS.contains(&attachment.kind())
    });
    for attribute in inst.as_call().into_iter().flat_map(|call| call.attributes()) {
        if attribute.kind().is_some_and(|kind| UB_IMPLYING_ATTRIBUTES.contains(&kind)) {
            rewrite.drop_tokens(inst, attribute.range);
        }
    }
}

/// Whether `verdict` proves safety, and all its poison fixes can be applied.
pub(super) fn is_proved_safe<'a>(
    function: &FunctionAnalyses<'a>,
    verdict: &SpeculationResult<'a>,
) -> bool {
    let is_applicable = |fix: &PoisonFix<'a>| match *fix {
        PoisonFix::Freeze { value, user } => {
            user.id().is_some() && find_insert_point_after(function, value).is_some()
        }
        PoisonFix::DropFlags(inst) => inst.id().is_some(),
    };
    verdict.is_safe_given_operands() && verdict.poison_fixes.iter().all(is_applicable)
}

/// A short description of the first blocker or unproved condition of `verdict`. The hover lists
/// all.
pub(super) fn format_first_blocker(verdict: &SpeculationResult) -> String {
    let blocker =
        verdict.blockers.iter().find(|blocker| !matches!(blocker, SpeculationBlocker::Operand(_)));
    match (blocker, verdict.unproved_conditions().next()) {
        (Some(SpeculationBlocker::Volatile), _) => "it is volatile".into(),
        (Some(SpeculationBlocker::Ordered(_)), _) => "it is an ordered atomic".into(),
        (Some(SpeculationBlocker::Sanitized(kind)), _) => format!("the function has `{kind}`"),
        (Some(SpeculationBlocker::OpaqueCall), _) => "the callee is not `speculatable`".into(),
        (Some(SpeculationBlocker::Convergent), _) => "the call is `convergent`".into(),
        (Some(SpeculationBlocker::ZeroDivisor(divisor)), _) => format!("`{divisor}` may be zero"),
        (Some(SpeculationBlocker::Overflow { .. }), _) => "the division may overflow".into(),
        (Some(SpeculationBlocker::NotMovable), _) => "it has side effects".into(),
        (_, Some((_, UnprovedCondition::Cast(AddressSpaceCast { from, to, .. })))) => {
            format!("no `as:` group makes the cast from address space {from} to {to} a no-op")
        }
        (_, Some((path, UnprovedCondition::MaybeNull(_)))) => {
            format!("`{}` may be null", path.last_step().value)
        }
        (_, Some((_, UnprovedCondition::MaybeFreed(_, Deallocation::At(inst))))) => {
            format!("its memory may be freed at `{}`", inst.text())
        }
        (_, Some((_, UnprovedCondition::MaybePoison(pointer)))) => {
            format!("`{pointer}` may be poison")
        }
        (
            _,
            Some((
                path,
                UnprovedCondition::Underaligned(_) | UnprovedCondition::MisalignedOffset(_),
            )),
        ) => {
            format!("`{}` is not known to be sufficiently aligned", path.last_step().value)
        }
        (_, Some((path, _))) => {
            format!(
                "`{}` is not known to be dereferenceable for the bytes that it reads",
                path.last_step().value
            )
        }
        _ => "it could not be proved safe".into(),
    }
}

/// The name of `inst`, or else its opcode, for use in a message.
pub(super) fn format_inst_name(inst: Inst) -> String {
    match inst.value().name() {
        Some(name) => format!("`%{name}`"),
        None => format!("the `{}`", inst.opcode()),
    }
}

pub(super) fn apply_poison_fixes<'a>(rewrite: &mut Rewrite<'a>, poison_fixes: Vec<PoisonFix<'a>>) {
    let get_fix_key = |fix: &PoisonFix<'a>| match *fix {
        PoisonFix::Freeze { value, user } => (Some(value), user.value()),
        PoisonFix::DropFlags(inst) => (None, inst.value()),
    };
    let mut frozen: FxHashMap<Value, ValueRef> = FxHashMap::default();
    for fix in poison_fixes.into_iter().unique_by(get_fix_key) {
        match fix {
            PoisonFix::DropFlags(inst) => drop_poison_flags(rewrite, inst),
            PoisonFix::Freeze { value, user } => {
                let Some(insert_point) = find_insert_point_after(rewrite.function, value) else {
                    continue;
                };
                let freeze = *frozen.entry(value).or_insert_with(|| {
                    rewrite.insert_value(
                        insert_point,
                        value.ty(),
                        (value, "frozen"),
                        code!["freeze ", CodeFragment::from_typed_value(value)],
                    )
                });
                for index in user.operands().positions(|operand| operand == value) {
                    rewrite.set_operand(user, index, freeze);
                }
            }
        }
    }
}

/// The earliest insertion point at which `value` is available.
fn find_insert_point_after<'a>(
    function: &FunctionAnalyses<'a>,
    value: Value<'a>,
) -> Option<InsertPoint<'a>> {
    let Some(inst) = value.as_inst() else {
        let mut entry = function.body.iter_block_insts(BlockId::ENTRY);
        return entry.find(|inst| inst.opcode() != Opcode::Alloca).map(InsertPoint::Before);
    };
    let block = inst.block()?;
    if inst.opcode().is_terminator()
        || function.body.get_terminator(block)?.opcode() == Opcode::CatchSwitch
    {
        return None;
    }
    Some(match inst.opcode() {
        Opcode::Phi => InsertPoint::AfterPhis(block),
        _ => InsertPoint::Before(function.body.get_inst(InstId::from_u32(inst.id()?.as_u32() + 1))),
    })
}

fn drop_poison_flags<'a>(rewrite: &mut Rewrite<'a>, inst: Inst<'a>) {
    use Flag::*;
    let first_operand_start = inst.uses().first().map_or(inst.range().end(), |first| first.start);
    let tokens =
        ll::lex(inst.text()).map(|token| (token.kind, token.range() + inst.range().start()));
    for (kind, range) in tokens.take_while(|(_, range)| range.start() < first_operand_start) {
        if matches!(
            kind,
            SyntaxKind::Flag(Nuw | Nsw | Nusw | InBounds | Exact | Disjoint | NNeg | SameSign)
        ) {
            rewrite.drop_tokens(inst, range);
        }
    }
}
