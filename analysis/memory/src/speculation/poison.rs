//! Value ranges that remain valid under speculation.
//!
//! `and %i, 3` is at most 3 unless `%i` is poison. A guarded load may rely on that, since a poison
//! address is undefined behavior in the source program; a speculated load may not. So a value's
//! range is used directly only if the value is known to be well defined. Otherwise it is recomputed
//! from frozen operands and without flags, and those poison fixes become part of the proof.

use irlens_llvm::{
    AttrKind, AttributeIndex, Flags, Inst, Opcode, Value, ValueKind, cfg::FunctionAnalyses,
};

use super::{PoisonFix, ProgramPoint};
use crate::{
    declared_facts::DeclaredFacts,
    range,
    range::{
        MAX_USERS, ValueRange, apply_transfer_function, collect_conditions, get_full_range,
        get_implied_comparison,
    },
};

/// How many values are visited for the operands of one instruction.
const MAX_VALUES: u32 = 48;

/// How deep the operands of a value are searched to show that it is well defined.
const MAX_DEPTH: u32 = 3;

/// The flags whose violation makes an integer or a pointer poison.
pub const POISON_FLAGS: Flags = Flags::NUW
    .union(Flags::NSW)
    .union(Flags::EXACT)
    .union(Flags::DISJOINT)
    .union(Flags::NNEG)
    .union(Flags::SAMESIGN)
    .union(Flags::INBOUNDS)
    .union(Flags::NUSW);

/// The attributes of a call that returns its argument. If the pointer violates one, the result is poison.
pub(super) struct CallConstraints {
    pub(super) align: u64,
    pub(super) nonnull: bool,
}

impl CallConstraints {
    /// The constraints on `result` and on the argument `source`. `None` if there are none, or
    /// `result` is not a call.
    pub(super) fn from_result<'a>(
        function: &FunctionAnalyses<'a>,
        result: Value<'a>,
        source: Value<'a>,
    ) -> Option<Self> {
        let call = result.as_inst()?.as_call()?;
        let indices =
            (0..call.arguments().len()).filter(|&index| call.get_argument(index) == Some(source));
        let slots = indices
            .map(|index| AttributeIndex::Parameter(index as u32))
            .chain([AttributeIndex::Return]);
        let (mut align, mut nonnull) = (1, false);
        for attribute in slots.flat_map(|slot| function.module.iter_call_attributes(call, slot)) {
            match attribute.kind() {
                Some(AttrKind::Alignment) => align = align.max(attribute.as_int().unwrap_or(1)),
                Some(AttrKind::NonNull) => nonnull = true,
                _ => {}
            }
        }
        (align > 1 || nonnull).then_some(CallConstraints { align, nonnull })
    }
}

pub(super) struct FreezePlanner<'f, 'a> {
    function: &'f FunctionAnalyses<'a>,
    fuel: u32,
    pub(super) poison_fixes: Vec<PoisonFix<'a>>,
}

impl<'f, 'a> FreezePlanner<'f, 'a> {
    pub(super) fn new(function: &'f FunctionAnalyses<'a>) -> Self {
        FreezePlanner { function, fuel: MAX_VALUES, poison_fixes: Vec::new() }
    }

    /// The range of the integer operand `value` of `user` at `point`, after the poison fixes.
    pub(super) fn compute_operand_range(
        &mut self,
        user: Inst<'a>,
        value: Value<'a>,
        point: ProgramPoint<'a>,
    ) -> Option<ValueRange> {
        let fix_count = self.poison_fixes.len();
        match self.compute_value_range(value, point) {
            Some(bounds) if !bounds.is_full() || self.poison_fixes.len() == fix_count => {
                Some(bounds)
            }
            _ => {
                self.poison_fixes.truncate(fix_count);
                self.freeze_if_needed(user, value, point);
                get_full_range(value)
            }
        }
    }

    /// Freezes the operand `value` of `user` if it may be poison at `point`.
    pub(super) fn freeze_if_needed(
        &mut self,
        user: Inst<'a>,
        value: Value<'a>,
        point: ProgramPoint<'a>,
    ) {
        if self.may_be_poison(value, point) {
            self.poison_fixes.push(PoisonFix::Freeze { value, user });
        }
    }

    pub(super) fn may_be_poison(&self, value: Value<'a>, point: ProgramPoint<'a>) -> bool {
        !self.is_well_defined(value, point, MAX_DEPTH)
    }

    pub(super) fn drop_flags(&mut self, inst: Inst<'a>, proved: Flags) {
        if inst.flags().intersects(POISON_FLAGS - proved) {
            self.poison_fixes.push(PoisonFix::DropFlags(inst));
        }
    }

    /// The range of `value` after the poison fixes. `None` if `value` itself must be frozen.
    fn compute_value_range(
        &mut self,
        value: Value<'a>,
        point: ProgramPoint<'a>,
    ) -> Option<ValueRange> {
        let inst = value.as_operator().filter(|inst| !inst.is_broken());
        if self.is_well_defined(value, point, MAX_DEPTH) {
            let frozen = inst.filter(|inst| inst.opcode() == Opcode::Freeze);
            let value_range = range::compute_range(self.function, value, Some(point))?;
            let source = frozen
                .and_then(|freeze| self.compute_range_without_fixes(freeze.get_operand(0)?, point));
            return Some(
                source
                    .filter(|source| source.bits == value_range.bits)
                    .map_or(value_range, |source| value_range.intersect(source)),
            );
        }
        self.fuel = self.fuel.checked_sub(1)?;
        let inst = inst?;
        match inst.opcode() {
            Opcode::Select => self.compute_select_range(inst, point),
            Opcode::Phi => self.compute_phi_range(inst, point),
            _ => self.compute_arithmetic_range(inst, point),
        }
    }

    fn compute_range_without_fixes(
        &mut self,
        value: Value<'a>,
        point: ProgramPoint<'a>,
    ) -> Option<ValueRange> {
        self.fuel = self.fuel.checked_sub(1)?;
        let fix_count = self.poison_fixes.len();
        let bounds =
            self.compute_value_range(value, point).filter(|_| self.poison_fixes.len() == fix_count);
        self.poison_fixes.truncate(fix_count);
        bounds
    }

    fn compute_arithmetic_range(
        &mut self,
        inst: Inst<'a>,
        point: ProgramPoint<'a>,
    ) -> Option<ValueRange> {
        let mut operands = Vec::new();
        let result = apply_transfer_function(inst, Flags::empty(), |index| {
            let bounds = self.compute_operand_range(inst, inst.get_operand(index)?, point)?;
            operands.push(bounds);
            Some(bounds)
        })?;
        let proved = match (inst.opcode(), &operands[..]) {
            (opcode, [_, amount])
                if is_shift(opcode) && amount.unsigned.max >= amount.bits.into() =>
            {
                return None;
            }
            (opcode, [left, right]) => left.infer_no_wrap_flags(opcode, *right),
            (Opcode::ZExt, [source]) if source.signed.min >= 0 => Flags::NNEG,
            _ => Flags::empty(),
        };
        self.drop_flags(inst, proved);
        // A `range` attribute makes a call poison outside it, and cannot be dropped as a flag is.
        let declared =
            DeclaredFacts::from_value(self.function, inst.value()).get_value_range(result.bits);
        (result.intersect(declared) == result).then_some(result)
    }

    fn compute_select_range(
        &mut self,
        select: Inst<'a>,
        point: ProgramPoint<'a>,
    ) -> Option<ValueRange> {
        let condition = select.get_operand(0)?;
        let mut arms = [None; 2];
        let mut is_condition_defined = false;
        for (index, outcome) in [(1, true), (2, false)] {
            let arm = select.get_operand(index)?;
            let mut bounds = self.compute_operand_range(select, arm, point)?;
            let compare = condition.as_inst().filter(|_| !arm.is_constant());
            let clamp =
                compare.and_then(|icmp| Some((icmp, get_implied_comparison(icmp, arm, outcome)?)));
            if let Some((compare, (predicate, other))) = clamp {
                self.compute_operand_range(compare, arm, point)?;
                bounds = bounds.assume_comparison(
                    predicate,
                    self.compute_operand_range(compare, other, point)?,
                );
                self.drop_flags(compare, Flags::empty());
                is_condition_defined = true;
            }
            arms[index - 1] = Some(bounds);
        }
        if !is_condition_defined {
            self.freeze_if_needed(select, condition, point);
        }
        Some(arms[0]?.union(arms[1]?))
    }

    fn compute_phi_range(&mut self, phi: Inst<'a>, point: ProgramPoint<'a>) -> Option<ValueRange> {
        let mut union: Option<ValueRange> = None;
        for (incoming, edge_point) in iter_incoming_at(self.function, phi, point) {
            self.fuel = self.fuel.checked_sub(1)?;
            let bounds = self.compute_value_range(incoming, edge_point)?;
            union = Some(union.map_or(bounds, |union| union.union(bounds)));
        }
        union
    }

    /// Whether `value` is neither poison nor undef, assuming that execution continues past `point`.
    fn is_well_defined(&self, value: Value<'a>, point: ProgramPoint<'a>, depth: u32) -> bool {
        if matches!(value.kind(), ValueKind::Int(_) | ValueKind::Null | ValueKind::Global(_)) {
            return true;
        }
        if point.is_available(self.function, value) && self.is_undefined_if_poison(value, point) {
            return true;
        }
        let Some(inst) = value.as_operator().filter(|_| depth > 0) else { return false };
        let is_defined_at =
            |operand, edge_point| self.is_well_defined(operand, edge_point, depth - 1);
        match inst.opcode() {
            Opcode::Freeze | Opcode::Alloca => true,
            Opcode::Phi => {
                inst.uses().len() <= 2 * MAX_DEPTH as usize + 2
                    && point.is_dominated_by(self.function, inst)
                    && iter_incoming_at(self.function, inst, point)
                        .all(|(value, edge_point)| is_defined_at(value, edge_point))
            }
            _ => {
                cannot_create_poison(inst)
                    && inst.operands().all(|operand| is_defined_at(operand, point))
            }
        }
    }

    /// Whether a poison `value` would have caused undefined behavior by `point`.
    fn is_undefined_if_poison(&self, value: Value<'a>, point: ProgramPoint<'a>) -> bool {
        let is_branch_before = |user: Inst<'a>| {
            matches!(user.opcode(), Opcode::Br | Opcode::Switch)
                && (user == point.next || point.is_dominated_by(self.function, user))
        };
        DeclaredFacts::from_value(self.function, value).is_well_defined()
            || !collect_conditions(self.function, value, point).is_empty()
            || (!value.is_constant()
                && self.function.iter_users(value).take(MAX_USERS).any(is_branch_before))
    }
}

/// The incoming values of `phi`, each with the point at which facts about it apply: its incoming
/// edge if `phi` dominates `point`, and otherwise `point`.
pub(super) fn iter_incoming_at<'a>(
    function: &FunctionAnalyses<'a>,
    phi: Inst<'a>,
    point: ProgramPoint<'a>,
) -> impl Iterator<Item = (Value<'a>, ProgramPoint<'a>)> {
    let block = phi.block().filter(|_| point.is_dominated_by(function, phi));
    phi.incoming().map(move |(value, from)| {
        (value, block.and_then(|to| ProgramPoint::from_edge(function, from, to)).unwrap_or(point))
    })
}

fn cannot_create_poison(inst: Inst) -> bool {
    use Opcode::*;
    let is_total = match inst.opcode() {
        Add | Sub | Mul | And | Or | Xor | UDiv | URem | SDiv | SRem | ZExt | SExt | Trunc
        | ICmp | Select => true,
        opcode if is_shift(opcode) => {
            let amount = inst.get_operand(1).and_then(Value::as_uint);
            amount.zip(inst.ty().int_bits()).is_some_and(|(amount, bits)| amount < bits.into())
        }
        _ => false,
    };
    is_total && inst.flags().is_empty()
}

fn is_shift(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::Shl | Opcode::LShr | Opcode::AShr)
}
