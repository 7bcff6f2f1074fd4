//! Value ranges of integers, from their definitions, their attributes and dominating conditions.
//!
//! A range holds **unless the value is poison**, which suffices for code that executes at its
//! original position. Speculation must additionally exclude poison.

mod conditions;
#[cfg(test)]
pub(crate) mod reference;
#[cfg(test)]
mod tests;
mod value_range;

pub use conditions::{
    Condition, MAX_USERS, ProgramPoint, collect_conditions, get_implied_comparison, is_assume,
};
use irlens_llvm::{Flags, Inst, Opcode, Predicate, Value, cfg::FunctionAnalyses};
use itertools::Itertools;
pub use value_range::{Interval, ValueRange};

use super::declared_facts::DeclaredFacts;

/// The maximum operand depth, and the maximum number of values visited, per query.
const MAX_DEPTH: u32 = 8;
const MAX_VISITED_VALUES: u32 = 96;

/// The range of `value` at `point`, or at all points if `point` is `None`. Returns `None` unless
/// `value` is an integer of at most 64 bits.
pub fn compute_range<'a>(
    function: &FunctionAnalyses<'a>,
    value: Value<'a>,
    point: Option<ProgramPoint<'a>>,
) -> Option<ValueRange> {
    RangeEvaluator { function, fuel: MAX_VISITED_VALUES, active_phis: Vec::new() }
        .evaluate_value(value, point, 0)
}

/// The full range of the type of `value`, or `None` unless it is an integer of at most 64 bits.
pub fn get_full_range(value: Value) -> Option<ValueRange> {
    value
        .ty()
        .int_bits()
        .filter(|bits| (1..=ValueRange::MAX_BITS).contains(bits))
        .map(ValueRange::new_full)
}

/// The range of `inst` under `flags`, given the range of each operand by index. Returns `None` if
/// `inst` has no transfer function.
pub fn apply_transfer_function(
    inst: Inst,
    flags: Flags,
    mut get_operand_range: impl FnMut(usize) -> Option<ValueRange>,
) -> Option<ValueRange> {
    let full_range = get_full_range(inst.value())?;
    let mut get_same_width_operand =
        |index| get_operand_range(index).filter(|range| range.bits == full_range.bits);
    match inst.opcode() {
        _ if inst.is_broken() => None,
        opcode if opcode.is_binary() => Some(get_same_width_operand(0)?.apply_binary_op(
            opcode,
            flags,
            get_same_width_operand(1)?,
        )),
        Opcode::Call => match inst.intrinsic_name()? {
            name @ ("umin" | "umax" | "smin" | "smax" | "usub.sat") => {
                get_same_width_operand(1)?.apply_intrinsic(name, get_same_width_operand(2)?)
            }
            "ctpop" => get_same_width_operand(1)
                .map(|_| full_range.restrict_unsigned(0, full_range.bits.into())),
            _ => None,
        },
        opcode @ (Opcode::ZExt | Opcode::SExt | Opcode::Trunc) => {
            let source = get_operand_range(0)?;
            let min_source = if flags.contains(Flags::NNEG) { 0 } else { i128::MIN };
            Some(source.restrict_signed(min_source, i128::MAX).apply_cast(opcode, full_range.bits))
        }
        _ => None,
    }
}

struct RangeEvaluator<'f, 'a> {
    function: &'f FunctionAnalyses<'a>,
    fuel: u32,
    /// The phis on the evaluation stack. Reaching one again indicates a cycle.
    active_phis: Vec<Inst<'a>>,
}

impl<'a> RangeEvaluator<'_, 'a> {
    fn evaluate_value(
        &mut self,
        value: Value<'a>,
        point: Option<ProgramPoint<'a>>,
        depth: u32,
    ) -> Option<ValueRange> {
        let full_range = get_full_range(value)?;
        if let Some(constant) = value.as_int() {
            return Some(ValueRange::from_constant(full_range.bits, constant.into()));
        }
        if depth > MAX_DEPTH || self.fuel == 0 {
            return Some(full_range);
        }
        self.fuel -= 1;
        let computed =
            value.as_operator().and_then(|inst| self.evaluate_operator(inst, point, depth + 1));
        let mut range =
            computed.filter(|range| range.bits == full_range.bits).unwrap_or(full_range);
        range = range.intersect(
            DeclaredFacts::from_value(self.function, value).get_value_range(full_range.bits),
        );
        for condition in
            point.iter().flat_map(|&point| collect_conditions(self.function, value, point))
        {
            // Limit the depth, since evaluating `condition.other` finds this comparison again.
            let other = self.evaluate_value(condition.other, point, (depth + 1).max(MAX_DEPTH - 2));
            range =
                other.map_or(range, |other| range.assume_comparison(condition.predicate, other));
        }
        Some(range)
    }

    fn evaluate_operator(
        &mut self,
        inst: Inst<'a>,
        point: Option<ProgramPoint<'a>>,
        depth: u32,
    ) -> Option<ValueRange> {
        match inst.opcode() {
            _ if inst.is_broken() => None,
            Opcode::Select => {
                let true_range = self.evaluate_select_arm(inst, true, point, depth)?;
                Some(true_range.union(self.evaluate_select_arm(inst, false, point, depth)?))
            }
            Opcode::Phi if !self.active_phis.contains(&inst) => {
                self.active_phis.push(inst);
                let range = self.evaluate_phi(inst, depth);
                self.active_phis.pop();
                range
            }
            _ => apply_transfer_function(inst, inst.flags(), |index| {
                self.evaluate_value(inst.get_operand(index)?, point, depth)
            }),
        }
    }

    /// The range of the operand that `select` yields for `outcome`, narrowed by its condition.
    fn evaluate_select_arm(
        &mut self,
        select: Inst<'a>,
        outcome: bool,
        point: Option<ProgramPoint<'a>>,
        depth: u32,
    ) -> Option<ValueRange> {
        let arm = select.get_operand(if outcome { 1 } else { 2 })?;
        let range = self.evaluate_value(arm, point, depth)?;
        let compare = select.get_operand(0)?.as_inst();
        Some(match compare.and_then(|compare| get_implied_comparison(compare, arm, outcome)) {
            Some((predicate, other)) => {
                range.assume_comparison(predicate, self.evaluate_value(other, point, depth)?)
            }
            None => range,
        })
    }

    /// Conditions at the query point do not apply to values from an earlier iteration, so each
    /// incoming value is evaluated on its own edge.
    fn evaluate_phi(&mut self, phi: Inst<'a>, depth: u32) -> Option<ValueRange> {
        if phi.uses().len() > 2 * MAX_VISITED_VALUES as usize {
            return None;
        }
        let block = phi.block()?;
        let mut merged: Option<ValueRange> = None;
        for (incoming, predecessor) in phi.incoming() {
            let range = self.evaluate_value(
                incoming,
                ProgramPoint::from_edge(self.function, predecessor, block),
                depth,
            )?;
            merged = Some(merged.map_or(range, |merged| merged.union(range)));
        }
        let merged = merged?;
        Some(
            self.evaluate_induction_variable(phi, depth)
                .map_or(merged, |induction_range| merged.intersect(induction_range)),
        )
    }

    /// The range of `phi` if it is an induction variable with a constant stride.
    fn evaluate_induction_variable(&mut self, phi: Inst<'a>, depth: u32) -> Option<ValueRange> {
        let (first, second) = phi.incoming().collect_tuple()?;
        let match_increment = |next: Value<'a>| {
            let add = next.as_inst_with_opcode(Opcode::Add)?;
            if add.get_operand(0)? != phi.value() {
                return None;
            }
            let stride = add.get_operand(1)?.as_int()?;
            Some((add, i128::from(stride)))
        };
        let (start, latch, (add, stride)) = match match_increment(second.0) {
            Some(increment) => (first.0, second.1, increment),
            None => (second.0, first.1, match_increment(first.0)?),
        };
        let start = self.evaluate_value(start, None, depth)?;
        let trailing_zeros = start.trailing_zeros.min(stride.trailing_zeros());
        let mut range = ValueRange { trailing_zeros, ..ValueRange::new_full(start.bits) };
        if add.flags().contains(Flags::NUW) {
            range = range.assume_comparison(Predicate::Uge, start);
        }
        if add.flags().contains(Flags::NSW) {
            range = range
                .assume_comparison(if stride < 0 { Predicate::Sle } else { Predicate::Sge }, start);
        }
        // If the backedge requires `next != limit`, the last value is `limit - stride`.
        let backedge = ProgramPoint::from_edge(self.function, latch, phi.block()?)?;
        let last =
            collect_conditions(self.function, add.value(), backedge).iter().find_map(|condition| {
                let (start, limit) = (start.as_constant()?, i128::from(condition.other.as_int()?));
                let trip_count = (limit - start).checked_div(stride)?;
                let reaches_limit =
                    condition.predicate == Predicate::Ne && start + trip_count * stride == limit;
                (reaches_limit && trip_count > 0).then(|| (start, limit - stride))
            });
        Some(
            last.map_or(range, |(start, last)| {
                range.restrict_signed(start.min(last), start.max(last))
            }),
        )
    }
}
