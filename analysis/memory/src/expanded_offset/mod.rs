//! Offsets whose indices are expanded through integer arithmetic, as in LLVM's `GetLinearExpression`,
//! and the range of values that such an offset may have.

#[cfg(test)]
mod tests;

use std::ops::Deref;

use irlens_llvm::{Flags, Inst, Opcode, Value, cfg::FunctionAnalyses};
use itertools::Itertools;

use crate::{
    linear_expression::{LinearExpression, LinearTerm, LinearVariable, sign_extend},
    pointer_decomposition::Offset,
    range::{Interval, compute_range},
};

/// The maximum depth to which an index is expanded.
const MAX_DEPTH: u32 = 6;

/// Identifies the dynamic execution of an instruction that a value comes from. One SSA value may
/// differ between epochs.
pub(crate) type Epoch = u32;

/// A [`LinearExpression`] modulo 2 to the power of `bits`, which tracks whether it may wrap.
#[derive(Clone, Debug)]
pub(crate) struct ExpandedOffset<'a> {
    sum: LinearExpression<OffsetVariable<'a>>,
    bits: u32,
    /// No operation wraps, so `sum` is also the offset's value over the unbounded integers.
    is_exact: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct OffsetVariable<'a> {
    /// An integer, or for [`ExtensionKind::IterationCount`] the label of a loop header.
    pub value: Value<'a>,
    pub extension: ExtensionKind,
    pub epoch: Epoch,
}

impl LinearVariable for OffsetVariable<'_> {}

/// How a variable's value is extended to the index width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ExtensionKind {
    Signed,
    Unsigned,
    /// The variable is the number of backedges taken since the loop was entered.
    IterationCount,
}

/// The possible values of an [`ExpandedOffset`].
pub(crate) struct LinearRange {
    pub range: Interval,
    /// The value is congruent to `residue` modulo `modulus`, or equal to it if `modulus` is zero.
    pub modulus: i128,
    pub residue: i128,
}

/// Read-only access to the sum: mutation has to maintain `is_exact`.
impl<'a> Deref for ExpandedOffset<'a> {
    type Target = LinearExpression<OffsetVariable<'a>>;

    fn deref(&self) -> &Self::Target {
        &self.sum
    }
}

impl<'a> ExpandedOffset<'a> {
    /// `flags` are the wrap flags common to all `getelementptr`s that contribute to `offset`.
    /// Returns `None` if `bits` exceeds 64.
    pub(crate) fn from_offset(offset: &Offset<'a>, bits: u32, flags: Flags) -> Option<Self> {
        if bits > 64 {
            return None;
        }
        let sum = LinearExpression::from_constant(offset.constant);
        let mut expanded = ExpandedOffset { sum, bits, is_exact: flags.contains(Flags::NUSW) };
        for term in &offset.terms {
            expanded.expand_value(term.index, ExtensionKind::Signed, term.scale, 0);
        }
        Some(expanded)
    }

    /// Matches `cast` against `inttoptr (ptrtoint pointer + constant)`, and returns those two.
    pub(crate) fn match_round_trip(
        function: &FunctionAnalyses<'a>,
        cast: Value<'a>,
    ) -> Option<(Value<'a>, i128)> {
        let integer = cast.as_operator()?.get_operand(0)?;
        // A pointer that cancels out of the sum still contributes its provenance.
        let get_variable_operand = |value: &Value<'a>| {
            let operands = value.as_operator()?.operands();
            operands.filter(|operand| operand.as_int().is_none()).exactly_one().ok()
        };
        let chain = std::iter::successors(Some(integer), get_variable_operand);
        chain.take(MAX_DEPTH as usize).find(|value| value.ty().is_pointer())?;

        let mut offset = Offset::default();
        offset.add_term(integer, 1);
        let sum = ExpandedOffset::from_offset(&offset, integer.ty().int_bits()?, Flags::empty())?;
        let [LinearTerm { index, scale: 1 }] = sum.terms[..] else { return None };
        let is_exposed = index.value.as_operator()?.opcode() == Opcode::PtrToInt;
        let source = sum.match_address_cast(function, index)?;
        (is_exposed && source.ty() == cast.ty()).then_some((source, sum.constant))
    }

    /// Returns `(from, to)` if the terms are `ptrtoint to - ptrtoint from`.
    pub(crate) fn as_distance(
        &self,
        function: &FunctionAnalyses<'a>,
    ) -> Option<(Value<'a>, Value<'a>)> {
        let [first, second] = self.terms[..] else { return None };
        let (from, to) = match (first.scale, second.scale) {
            (-1, 1) => (first.index, second.index),
            (1, -1) => (second.index, first.index),
            _ => return None,
        };
        self.match_address_cast(function, from).zip(self.match_address_cast(function, to))
    }

    /// Returns the pointer operand if `variable` is a `ptrtoint` or `ptrtoaddr` that does not truncate.
    fn match_address_cast(
        &self,
        function: &FunctionAnalyses<'a>,
        variable: OffsetVariable<'a>,
    ) -> Option<Value<'a>> {
        let cast = variable.value.as_operator()?;
        let pointer = cast.get_operand(0)?;
        let bits = function.module.layout().index_bits(pointer.ty().address_space()?);
        let is_full_width = bits == self.bits && cast.ty().int_bits()? >= bits;
        (is_full_width && matches!(cast.opcode(), Opcode::PtrToInt | Opcode::PtrToAddr))
            .then_some(pointer)
    }

    /// Adds `other × factor`, at the narrower of the two widths.
    pub(crate) fn add_scaled(&mut self, other: &Self, factor: i128) {
        self.is_exact &= other.is_exact && self.bits == other.bits;
        self.bits = self.bits.min(other.bits);
        self.sum.add_scaled(&other.sum, factor);
        self.wrap_sum();
    }

    /// Converts a loop's constant step into `step × iteration count` of the loop at `header`.
    pub(crate) fn into_recurrence(mut self, header: Value<'a>) -> Option<Self> {
        let stride = std::mem::take(&mut self.sum).as_constant()?;
        let extension = ExtensionKind::IterationCount;
        self.sum.add_term(OffsetVariable { value: header, extension, epoch: 0 }, stride);
        self.wrap_sum();
        Some(self)
    }

    /// Sets the epoch of each variable to `get_epoch` of its value.
    pub(crate) fn set_epochs(&mut self, get_epoch: impl Fn(Value<'a>) -> Epoch) {
        for term in &mut self.sum.terms {
            term.index.epoch = get_epoch(term.index.value);
        }
    }

    /// Reduces the coefficients to the index width, and clears `is_exact` if that changes one.
    fn wrap_sum(&mut self) {
        self.is_exact &= !self.sum.wrap(self.bits);
    }

    /// Adds `value × scale`, expanding `value` as far as its wrap flags allow.
    fn expand_value(
        &mut self,
        value: Value<'a>,
        extension: ExtensionKind,
        scale: i128,
        depth: u32,
    ) {
        if let Some(constant) = extend_constant(value, extension) {
            self.sum.add_constant(constant.wrapping_mul(scale));
            return self.wrap_sum();
        }
        if depth < MAX_DEPTH
            && let Some(inst) = value.as_operator()
            && !inst.is_broken()
            && self.expand_operator(inst, extension, scale, depth + 1).is_some()
        {
            return;
        }
        self.sum.add_term(OffsetVariable { value, extension, epoch: 0 }, scale);
        self.wrap_sum();
    }

    /// Adds `inst × scale` in terms of its operands. Returns `None` if `inst` is not linear in them.
    fn expand_operator(
        &mut self,
        inst: Inst<'a>,
        extension: ExtensionKind,
        scale: i128,
        depth: u32,
    ) -> Option<()> {
        let (flags, left) = (inst.flags(), inst.get_operand(0)?);
        let no_wrap_flag = if extension == ExtensionKind::Signed { Flags::NSW } else { Flags::NUW };
        let cannot_wrap = flags.intersects(no_wrap_flag | Flags::DISJOINT);
        // An operation at least as wide as the index is linear modulo the index width.
        let is_distributive = cannot_wrap || inst.ty().int_bits()? >= self.bits;
        let (left_factor, right_factor) = match inst.opcode() {
            Opcode::SExt if extension == ExtensionKind::Signed => {
                self.expand_value(left, extension, scale, depth);
                return Some(());
            }
            Opcode::ZExt => {
                self.expand_value(left, select_zext_extension(inst, left), scale, depth);
                return Some(());
            }
            _ if !is_distributive => return None,
            Opcode::Trunc => (1, 0),
            Opcode::Add => (1, 1),
            Opcode::Or if flags.contains(Flags::DISJOINT) => (1, 1),
            Opcode::Sub => (1, -1),
            Opcode::Mul => (extend_constant(inst.get_operand(1)?, extension)?, 0),
            Opcode::Shl => (1 << inst.get_operand(1)?.as_uint().filter(|&shift| shift < 63)?, 0),
            _ => return None,
        };

        let unwrapped_scale = scale.wrapping_mul(left_factor);
        let left_scale = sign_extend(unwrapped_scale, self.bits);
        self.is_exact &= cannot_wrap && left_scale == unwrapped_scale;
        self.expand_value(left, extension, left_scale, depth);
        if right_factor != 0 {
            self.expand_value(inst.get_operand(1)?, extension, scale * right_factor, depth);
        }
        Some(())
    }

    pub(crate) fn compute_range(&self, function: &FunctionAnalyses<'a>) -> LinearRange {
        let mut range = Interval::from_constant(self.constant);
        let mut modulus = 0;
        for &LinearTerm { index, scale } in &self.terms {
            let (values, trailing_zeros) = index.compute_range(function);
            range = range.saturating_add(values.saturating_mul(Interval::from_constant(scale)));
            modulus = gcd(modulus, scale.abs() << trailing_zeros.min(32));
        }
        let signed_limit = 1 << (self.bits - 1);
        if !self.is_exact && !range.is_within(Interval::new(-signed_limit, signed_limit - 1)) {
            // Wrapping preserves only the residue modulo a power of two.
            (range, modulus) = (Interval::FULL, gcd(modulus, 2 * signed_limit));
        }
        LinearRange { range, modulus, residue: self.constant }
    }
}

impl<'a> OffsetVariable<'a> {
    /// Returns the variable's range and its number of known trailing zero bits.
    fn compute_range(self, function: &FunctionAnalyses<'a>) -> (Interval, u32) {
        const UNBOUNDED: i128 = 1 << 100;
        match (self.extension, compute_range(function, self.value, None)) {
            (ExtensionKind::IterationCount, _) => (Interval::new(0, UNBOUNDED), 0),
            (ExtensionKind::Signed, Some(range)) => (range.signed, range.trailing_zeros),
            (ExtensionKind::Unsigned, Some(range)) => (range.unsigned, range.trailing_zeros),
            (_, None) => (Interval::new(-UNBOUNDED, UNBOUNDED), 0),
        }
    }
}

impl LinearRange {
    /// Whether the value may lie strictly between `low` and `high`.
    pub(crate) fn may_lie_between(&self, low: i128, high: i128) -> bool {
        let (min, max) = (self.range.min.max(low + 1), self.range.max.min(high - 1));
        if min > max || self.modulus == 0 {
            return min <= max;
        }
        min + (self.residue - min).rem_euclid(self.modulus) <= max
    }
}

fn extend_constant(value: Value, extension: ExtensionKind) -> Option<i128> {
    match extension {
        ExtensionKind::Unsigned => value.as_uint().map(i128::from),
        _ => value.as_int().map(i128::from),
    }
}

/// `zext nneg` equals `sext`. The signed extension is preferred, unless `source` has only `nuw` and
/// so can be expanded only as unsigned.
fn select_zext_extension(zext: Inst, source: Value) -> ExtensionKind {
    let wrap_flags = source.as_operator().map(|inst| inst.flags() & (Flags::NSW | Flags::NUW));
    let is_signed = zext.flags().contains(Flags::NNEG) && wrap_flags != Some(Flags::NUW);
    if is_signed { ExtensionKind::Signed } else { ExtensionKind::Unsigned }
}

fn gcd(mut left: i128, mut right: i128) -> i128 {
    while right != 0 {
        (left, right) = (right, left % right);
    }
    left
}
