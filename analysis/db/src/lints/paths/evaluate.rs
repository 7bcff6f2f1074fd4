//! The value of a branch condition at the end of a block, given the live paths to that block.

use irlens_llvm::{
    AttrKind, AttributeIndex, BlockId, Flags, Inst, Opcode, Predicate, Value, ValueKind,
};
use irlens_memory::{
    declared_facts::DeclaredFacts,
    pointer_decomposition::decompose_pointer,
    range,
    range::{Interval, ValueRange, get_implied_comparison},
    underlying_object::UnderlyingObjectKind,
};
use itertools::Itertools;

use super::{LivePaths, forwarding::StoredValues};

/// How many values one evaluation visits.
const MAX_VALUES: u32 = 48;
/// How many dominators of a block are searched for guards.
const MAX_DOMINATORS: usize = 32;
/// How many loads and phis in a row are replaced by their only value.
const MAX_COPIES: usize = 8;
/// How deep a guard is split at `and`, `or`, `xor` and casts.
const MAX_GUARD_DEPTH: u32 = 4;
/// A phi with more incoming values is unknown.
const MAX_INCOMING: usize = 16;

/// A pointer is modeled as an integer of this width, to compare it with null.
const POINTER_BITS: u32 = 64;

pub(super) struct Evaluator<'p, 'f, 'a> {
    paths: &'p LivePaths<'f, 'a>,
    /// The facts that the dominating branches imply, as `value predicate range`.
    facts: Vec<(Value<'a>, Predicate, ValueRange)>,
    fuel: u32,
}

impl<'p, 'f, 'a> Evaluator<'p, 'f, 'a> {
    pub(super) fn new(paths: &'p LivePaths<'f, 'a>, block: BlockId) -> Self {
        let mut evaluator = Evaluator { paths, facts: Vec::new(), fuel: MAX_VALUES };
        let dominators = paths.function.dominators().iter_ancestors(block).take(MAX_DOMINATORS);
        for &(condition, constant) in
            dominators.filter_map(|dominator| paths.guards.get(&dominator))
        {
            evaluator.assume_equal(condition, constant, MAX_GUARD_DEPTH);
        }
        evaluator
    }

    fn assume_equal(&mut self, value: Value<'a>, constant: i128, depth: u32) -> Option<()> {
        let value = self.resolve_copies(value);
        let bits = range::get_full_range(value)?.bits;
        self.facts.push((value, Predicate::Eq, ValueRange::from_constant(bits, constant)));

        let (inst, depth) =
            (value.as_inst().filter(|inst| !inst.is_broken())?, depth.checked_sub(1)?);
        let (left, right, is_true) = (inst.get_operand(0)?, inst.get_operand(1), constant & 1 == 1);
        match inst.opcode() {
            Opcode::ZExt => self.assume_equal(left, constant, depth),
            _ if bits > 1 => None,
            Opcode::ICmp => {
                let (predicate, other) = get_implied_comparison(inst, left, is_true)?;
                self.facts.push((self.resolve_copies(left), predicate, get_constant(other)?));
                Some(())
            }
            Opcode::Xor => self.assume_equal(left, constant ^ i128::from(right?.as_int()?), depth),
            opcode if opcode == if is_true { Opcode::And } else { Opcode::Or } => {
                self.assume_equal(left, constant, depth);
                self.assume_equal(right?, constant, depth)
            }
            _ => None,
        }
    }

    /// The values that a load or a phi may copy. Empty if they are unknown.
    fn find_sources(&self, value: Value<'a>) -> StoredValues<'a> {
        let paths = self.paths;
        let is_edge_live = |from, to| paths.is_edge_live(from, to);
        match value.as_inst_with_opcode(Opcode::Phi).and_then(|phi| Some((phi, phi.block()?))) {
            Some((phi, block)) if phi.uses().len() <= 2 * MAX_INCOMING => {
                let live = phi.incoming().filter(|&(_, from)| is_edge_live(from, block));
                live.map(|(incoming, _)| incoming).collect()
            }
            _ => paths.forwarding.find_stored_values(value, is_edge_live),
        }
    }

    fn resolve_copies(&self, value: Value<'a>) -> Value<'a> {
        let find_only_source =
            |&value: &Value<'a>| self.find_sources(value).into_iter().exactly_one().ok();
        std::iter::successors(Some(value), find_only_source)
            .take(MAX_COPIES)
            .last()
            .unwrap_or(value)
    }

    /// `None` unless `value` is a pointer or an integer of at most 64 bits.
    pub(super) fn compute_range(&mut self, value: Value<'a>) -> Option<ValueRange> {
        let value = self.resolve_copies(value);
        if let Some(constant) = get_constant(value) {
            return Some(constant);
        }
        let mut known_range = match range::compute_range(self.paths.function, value, None) {
            Some(range) => range,
            None if value.ty().is_pointer() => self.compute_pointer_range(value),
            None => return None,
        };
        if let Some(fuel) = self.fuel.checked_sub(1) {
            self.fuel = fuel;
            let computed = value.as_operator().and_then(|inst| self.evaluate_operator(inst));
            known_range = computed
                .filter(|range| range.bits == known_range.bits)
                .map_or(known_range, |range| known_range.intersect(range));
        }
        for &(subject, predicate, other) in &self.facts {
            if subject == value && other.bits == known_range.bits {
                known_range = known_range.assume_comparison(predicate, other);
            }
        }
        Some(known_range)
    }

    fn compute_pointer_range(&self, pointer: Value<'a>) -> ValueRange {
        let (function, full_range) = (self.paths.function, ValueRange::new_full(POINTER_BITS));
        let address = decompose_pointer(function, pointer);
        let is_null_valid = pointer.ty().address_space() != Some(0)
            || (function.module)
                .get_attribute(
                    function.global,
                    AttributeIndex::Function,
                    AttrKind::NullPointerIsValid,
                )
                .is_some();
        let is_in_stack_slot = !address.crosses_address_space()
            && address.wrap_flags.contains(Flags::INBOUNDS)
            && address
                .underlying_object()
                .is_some_and(|base| matches!(base.kind, UnderlyingObjectKind::Alloca(_)));
        if DeclaredFacts::from_value(function, pointer).nonnull
            || is_in_stack_slot && !is_null_valid
        {
            return full_range
                .assume_comparison(Predicate::Ne, ValueRange::from_constant(POINTER_BITS, 0));
        }
        full_range
    }

    fn evaluate_operator(&mut self, inst: Inst<'a>) -> Option<ValueRange> {
        match inst.opcode() {
            _ if inst.is_broken() => None,
            Opcode::ICmp if !inst.ty().is_vector() => {
                let left = self.compute_range(inst.get_operand(0)?)?;
                let right = self.compute_range(inst.get_operand(1)?)?;
                Some(ValueRange::from_constant(
                    1,
                    compare_ranges(inst.predicate()?, left, right)?.into(),
                ))
            }
            Opcode::Select => {
                let condition = self.compute_range(inst.get_operand(0)?)?;
                let arms = [(1, inst.get_operand(1)?), (0, inst.get_operand(2)?)].into_iter();
                let live = arms.filter(|&(constant, _)| condition.may_equal(constant));
                union_ranges(live.map(|(_, arm)| self.compute_range(arm)))
            }
            // A source may belong to an earlier loop iteration, to which the facts do not apply.
            Opcode::Load | Opcode::Phi => {
                union_ranges(self.find_sources(inst.value()).into_iter().map(get_constant))
            }
            _ if inst.intrinsic_name() == Some("expect") => {
                self.compute_range(inst.as_call()?.get_argument(0)?)
            }
            opcode @ (Opcode::And | Opcode::Or | Opcode::Xor) => {
                let left = self.compute_range(inst.get_operand(0)?)?;
                let right = self.compute_range(inst.get_operand(1)?)?;
                (left.bits == right.bits).then(|| evaluate_bitwise(opcode, left, right))
            }
            _ => range::apply_transfer_function(inst, inst.flags(), |index| {
                self.compute_range(inst.get_operand(index)?)
            }),
        }
    }
}

fn get_constant(value: Value) -> Option<ValueRange> {
    match value.kind() {
        ValueKind::Null => Some(ValueRange::from_constant(POINTER_BITS, 0)),
        _ => Some(ValueRange::from_constant(
            range::get_full_range(value)?.bits,
            value.as_int()?.into(),
        )),
    }
}

/// `None` if any of `ranges` is unknown, or their widths differ.
fn union_ranges(mut ranges: impl Iterator<Item = Option<ValueRange>>) -> Option<ValueRange> {
    let first = ranges.next()??;
    ranges.try_fold(first, |union, next| {
        Some(union.union(next.filter(|range| range.bits == first.bits)?))
    })
}

/// `ValueRange::apply_binary_op` gives only a range for these operators, even on two constants.
fn evaluate_bitwise(opcode: Opcode, left: ValueRange, right: ValueRange) -> ValueRange {
    let constant = match (opcode, left.as_constant().zip(right.as_constant())) {
        (_, None) => return left.apply_binary_op(opcode, Flags::empty(), right),
        (Opcode::And, Some((left, right))) => left & right,
        (Opcode::Or, Some((left, right))) => left | right,
        (_, Some((left, right))) => left ^ right,
    };
    ValueRange::from_constant(left.bits, constant)
}

/// The result of `left predicate right`, if it is the same for all values in the ranges.
fn compare_ranges(predicate: Predicate, left: ValueRange, right: ValueRange) -> Option<bool> {
    let is_less = |left: Interval, right: Interval| {
        (left.max < right.min || left.min >= right.max).then_some(left.max < right.min)
    };
    let is_equal = || match (left.as_constant(), right.as_constant()) {
        (Some(left), Some(right)) => Some(left == right),
        (Some(constant), None) => (!right.may_equal(constant)).then_some(false),
        (None, Some(constant)) => (!left.may_equal(constant)).then_some(false),
        (None, None) => None,
    };
    match predicate {
        Predicate::Eq => is_equal(),
        Predicate::Ne => Some(!is_equal()?),
        Predicate::Slt => is_less(left.signed, right.signed),
        Predicate::Sgt => is_less(right.signed, left.signed),
        Predicate::Sge => Some(!is_less(left.signed, right.signed)?),
        Predicate::Sle => Some(!is_less(right.signed, left.signed)?),
        Predicate::Ult => is_less(left.unsigned, right.unsigned),
        Predicate::Ugt => is_less(right.unsigned, left.unsigned),
        Predicate::Uge => Some(!is_less(left.unsigned, right.unsigned)?),
        Predicate::Ule => Some(!is_less(right.unsigned, left.unsigned)?),
        _ => None,
    }
}
