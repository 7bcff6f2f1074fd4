//! The abstract domain of integers: a signed interval, an unsigned interval and a trailing zero
//! count.

use irlens_llvm::{Flags, Opcode, Predicate};

use crate::linear_expression::sign_extend;

/// The closed interval from `min` to `max`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub min: i128,
    pub max: i128,
}

impl Interval {
    pub const FULL: Interval = Interval::new(i128::MIN, i128::MAX);

    pub const fn new(min: i128, max: i128) -> Self {
        Interval { min, max }
    }

    pub const fn from_constant(number: i128) -> Self {
        Interval::new(number, number)
    }

    pub fn contains(self, number: i128) -> bool {
        self.min <= number && number <= self.max
    }

    pub fn is_within(self, outer: Self) -> bool {
        outer.min <= self.min && self.max <= outer.max
    }

    /// Saturates at the limits of `i128`, which lie far outside the range of any 64-bit integer.
    pub fn saturating_add(self, other: Self) -> Self {
        Interval::new(self.min.saturating_add(other.min), self.max.saturating_add(other.max))
    }

    pub fn saturating_mul(self, other: Self) -> Self {
        let corner_products = [self.min, self.max]
            .map(|bound| [bound.saturating_mul(other.min), bound.saturating_mul(other.max)]);
        let products = corner_products.into_iter().flatten().map(Interval::from_constant);
        products.reduce(Interval::compute_convex_hull).unwrap_or(Interval::FULL)
    }

    fn negate(self) -> Self {
        self.saturating_mul(Interval::from_constant(-1))
    }

    fn compute_convex_hull(self, other: Self) -> Self {
        Interval::new(self.min.min(other.min), self.max.max(other.max))
    }

    /// Returns `self` if the intersection is empty: contradictory facts occur only in dead code.
    fn intersect(self, other: Self) -> Self {
        let intersection = Interval::new(self.min.max(other.min), self.max.min(other.max));
        if intersection.min <= intersection.max { intersection } else { self }
    }

    /// Reduces the interval modulo the size of `domain`, which must be a power of two. Returns
    /// `domain` if the result is not contiguous.
    fn wrap_into(self, domain: Self) -> Self {
        let modulus = domain.max - domain.min + 1;
        let width = self.max.saturating_sub(self.min);
        if width >= modulus || self.min == i128::MIN || self.max == i128::MAX {
            return domain;
        }
        let min = domain.min + (self.min.rem_euclid(modulus) - domain.min) % modulus;
        if min + width <= domain.max { Interval::new(min, min + width) } else { domain }
    }

    fn exclude_endpoint(self, number: i128) -> Self {
        let (min_step, max_step) = (i128::from(self.min == number), i128::from(self.max == number));
        self.intersect(Interval::new(self.min + min_step, self.max - max_step))
    }
}

/// An over-approximation of the values of an integer of at most 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ValueRange {
    pub bits: u32,
    pub signed: Interval,
    pub unsigned: Interval,
    /// Every value is a multiple of 2 to this power.
    pub trailing_zeros: u32,
}

impl ValueRange {
    pub const MAX_BITS: u32 = 64;

    pub fn new_full(bits: u32) -> Self {
        let signed_limit = 1 << (bits - 1);
        let (signed, unsigned) = (
            Interval::new(-signed_limit, signed_limit - 1),
            Interval::new(0, 2 * signed_limit - 1),
        );
        ValueRange { bits, signed, unsigned, trailing_zeros: 0 }
    }

    pub fn from_constant(bits: u32, number: i128) -> Self {
        ValueRange::from_wrapped_interval(bits, Interval::from_constant(number))
            .with_trailing_zeros(number.trailing_zeros())
    }

    /// The values of `interval`, truncated to `bits` bits.
    pub fn from_wrapped_interval(bits: u32, interval: Interval) -> Self {
        let full_range = ValueRange::new_full(bits);
        let (signed, unsigned) =
            (interval.wrap_into(full_range.signed), interval.wrap_into(full_range.unsigned));
        ValueRange { signed, unsigned, ..full_range }
    }

    /// The possibly wrapping range `[low, high)`, as in `range(...)` and `!range`.
    pub fn from_half_open(bits: u32, low: i64, high: i64) -> Self {
        let last = (i128::from(high) - 1 - i128::from(low)).rem_euclid(1 << bits);
        ValueRange::from_wrapped_interval(bits, Interval::new(low.into(), i128::from(low) + last))
    }

    pub fn is_full(self) -> bool {
        self == ValueRange::new_full(self.bits)
    }

    pub fn as_constant(self) -> Option<i128> {
        (self.signed.min == self.signed.max).then_some(self.signed.min)
    }

    /// Whether the range contains `number` truncated to its width.
    pub fn may_equal(self, number: i128) -> bool {
        self.signed.contains(sign_extend(number, self.bits))
            && self.unsigned.contains(number.rem_euclid(1 << self.bits))
            && number.trailing_zeros() >= self.trailing_zeros
    }

    /// A range that contains the values of both `self` and `other`.
    pub fn union(self, other: Self) -> Self {
        let (signed, unsigned) = (
            self.signed.compute_convex_hull(other.signed),
            self.unsigned.compute_convex_hull(other.unsigned),
        );
        ValueRange {
            signed,
            unsigned,
            trailing_zeros: self.trailing_zeros.min(other.trailing_zeros),
            ..self
        }
    }

    /// A range that contains the values common to `self` and `other`.
    pub fn intersect(self, other: Self) -> Self {
        let full_range = ValueRange::new_full(self.bits);
        let (signed, unsigned) =
            (self.signed.intersect(other.signed), self.unsigned.intersect(other.unsigned));
        let signed = signed.intersect(unsigned.wrap_into(full_range.signed));
        let unsigned = unsigned.intersect(signed.wrap_into(full_range.unsigned));
        ValueRange { signed, unsigned, ..self }.with_trailing_zeros(other.trailing_zeros)
    }

    fn with_trailing_zeros(self, trailing_zeros: u32) -> Self {
        let trailing_zeros = trailing_zeros.max(self.trailing_zeros).min(self.bits);
        let round_inward = |interval: Interval| {
            interval.intersect(Interval::new(
                -(-interval.min >> trailing_zeros << trailing_zeros),
                interval.max >> trailing_zeros << trailing_zeros,
            ))
        };
        ValueRange {
            signed: round_inward(self.signed),
            unsigned: round_inward(self.unsigned),
            trailing_zeros,
            ..self
        }
    }

    pub(super) fn restrict_signed(self, min: i128, max: i128) -> Self {
        self.intersect(ValueRange { signed: Interval::new(min, max), ..self })
    }

    pub(super) fn restrict_unsigned(self, min: i128, max: i128) -> Self {
        self.intersect(ValueRange { unsigned: Interval::new(min, max), ..self })
    }

    /// Narrows the range, given that `icmp predicate self, other` is true.
    pub fn assume_comparison(self, predicate: Predicate, other: Self) -> Self {
        let (signed, unsigned, Interval { min, max }) =
            (other.signed, other.unsigned, Interval::FULL);
        match predicate {
            Predicate::Eq => self.intersect(other),
            Predicate::Ne if other.as_constant().is_some() => self.intersect(ValueRange {
                signed: self.signed.exclude_endpoint(signed.min),
                unsigned: self.unsigned.exclude_endpoint(unsigned.min),
                ..self
            }),
            Predicate::Slt => self.restrict_signed(min, signed.max - 1),
            Predicate::Sle => self.restrict_signed(min, signed.max),
            Predicate::Sgt => self.restrict_signed(signed.min + 1, max),
            Predicate::Sge => self.restrict_signed(signed.min, max),
            Predicate::Ult => self.restrict_unsigned(min, unsigned.max - 1),
            Predicate::Ule => self.restrict_unsigned(min, unsigned.max),
            Predicate::Ugt => self.restrict_unsigned(unsigned.min + 1, max),
            Predicate::Uge => self.restrict_unsigned(unsigned.min, max),
            _ => self,
        }
    }

    /// The result of `zext`, `sext` or `trunc`.
    pub fn apply_cast(self, opcode: Opcode, bits: u32) -> Self {
        let (signed, unsigned) = (
            ValueRange::from_wrapped_interval(bits, self.signed),
            ValueRange::from_wrapped_interval(bits, self.unsigned),
        );
        let result = match opcode {
            Opcode::ZExt => unsigned,
            Opcode::SExt => signed,
            _ => signed.intersect(unsigned),
        };
        result.with_trailing_zeros(self.trailing_zeros)
    }

    /// The range of the non-poison results of `opcode flags self, other`.
    pub fn apply_binary_op(self, opcode: Opcode, flags: Flags, other: Self) -> Self {
        let full_range = ValueRange::new_full(self.bits);
        if let Some((signed, unsigned)) = self.apply_without_wrapping(opcode, other) {
            let mut result = ValueRange::from_wrapped_interval(self.bits, signed)
                .intersect(ValueRange::from_wrapped_interval(self.bits, unsigned));
            if flags.contains(Flags::NSW) {
                result = result.restrict_signed(signed.min, signed.max);
            }
            if flags.contains(Flags::NUW) {
                result = result.restrict_unsigned(unsigned.min, unsigned.max);
            }
            return result.with_trailing_zeros(match opcode {
                Opcode::Mul => self.trailing_zeros + other.trailing_zeros,
                Opcode::Shl => self.trailing_zeros + other.get_shift_bounds().0,
                _ => self.trailing_zeros.min(other.trailing_zeros),
            });
        }
        let (left, right) = (self.unsigned, other.unsigned);
        let (min_shift, max_shift) = other.get_shift_bounds();
        let common_zeros = self.trailing_zeros.min(other.trailing_zeros);
        let all_ones = ((left.max | right.max) as u128 + 1).next_power_of_two() as i128 - 1;
        match opcode {
            Opcode::And => full_range
                .restrict_unsigned(0, left.max.min(right.max))
                .with_trailing_zeros(self.trailing_zeros.max(other.trailing_zeros)),
            Opcode::Or => full_range
                .restrict_unsigned(left.min.max(right.min), all_ones.min(left.max + right.max))
                .with_trailing_zeros(common_zeros),
            Opcode::Xor => {
                full_range.restrict_unsigned(0, all_ones).with_trailing_zeros(common_zeros)
            }
            Opcode::UDiv => full_range
                .restrict_unsigned(left.min / right.max.max(1), left.max / right.min.max(1)),
            Opcode::URem => full_range
                .restrict_unsigned(0, left.max.min(right.max - 1))
                .with_trailing_zeros(common_zeros),
            Opcode::SDiv | Opcode::SRem => self.apply_signed_division(opcode, other),
            Opcode::LShr => full_range
                .restrict_unsigned(left.min >> max_shift, left.max >> min_shift)
                .with_trailing_zeros(self.trailing_zeros.saturating_sub(max_shift)),
            Opcode::AShr => {
                let Interval { min, max } = self.signed;
                full_range
                    .restrict_signed(
                        (min >> min_shift).min(min >> max_shift),
                        (max >> min_shift).max(max >> max_shift),
                    )
                    .with_trailing_zeros(self.trailing_zeros.saturating_sub(max_shift))
            }
            _ => full_range,
        }
    }

    /// The subset of `NSW` and `NUW` that holds for `opcode` on all values of `self` and `other`.
    pub fn infer_no_wrap_flags(self, opcode: Opcode, other: Self) -> Flags {
        let (full_range, mut flags) = (ValueRange::new_full(self.bits), Flags::empty());
        if let Some((signed, unsigned)) = self.apply_without_wrapping(opcode, other) {
            flags.set(Flags::NSW, signed.is_within(full_range.signed));
            flags.set(Flags::NUW, unsigned.is_within(full_range.unsigned));
        }
        flags
    }

    /// The signed and the unsigned result, in unlimited precision, of an operator that may wrap.
    fn apply_without_wrapping(self, opcode: Opcode, other: Self) -> Option<(Interval, Interval)> {
        let (signed, unsigned) = (self.signed, self.unsigned);
        Some(match opcode {
            Opcode::Add => {
                (signed.saturating_add(other.signed), unsigned.saturating_add(other.unsigned))
            }
            Opcode::Sub => (
                signed.saturating_add(other.signed.negate()),
                unsigned.saturating_add(other.unsigned.negate()),
            ),
            Opcode::Mul => {
                (signed.saturating_mul(other.signed), unsigned.saturating_mul(other.unsigned))
            }
            Opcode::Shl => {
                let (min_shift, max_shift) = other.get_shift_bounds();
                let factor = Interval::new(1 << min_shift, 1 << max_shift);
                (signed.saturating_mul(factor), unsigned.saturating_mul(factor))
            }
            _ => return None,
        })
    }

    fn apply_signed_division(self, opcode: Opcode, divisor: Self) -> Self {
        let (full_range, Interval { min, max }, divisors) =
            (ValueRange::new_full(self.bits), self.signed, divisor.signed);
        if opcode == Opcode::SRem {
            let max_remainder = divisors.min.abs().max(divisors.max.abs()) - 1;
            return full_range
                .restrict_signed(min.min(0).max(-max_remainder), max.max(0).min(max_remainder));
        }
        if divisors.min < 1 {
            return full_range;
        }
        full_range.restrict_signed(
            (min / divisors.min).min(min / divisors.max),
            (max / divisors.min).max(max / divisors.max),
        )
    }

    /// The minimum and maximum shift amounts in the range that do not yield poison.
    fn get_shift_bounds(self) -> (u32, u32) {
        let clamp = |amount: i128| amount.min(i128::from(self.bits) - 1) as u32;
        (clamp(self.unsigned.min), clamp(self.unsigned.max))
    }

    /// The result of an integer intrinsic such as `umin`, given its first two arguments.
    pub fn apply_intrinsic(self, name: &str, other: Self) -> Option<Self> {
        let union = self.union(other);
        let restrict_by = |predicate| {
            union.assume_comparison(predicate, self).assume_comparison(predicate, other)
        };
        Some(match name {
            "umin" => restrict_by(Predicate::Ule),
            "umax" => restrict_by(Predicate::Uge),
            "smin" => restrict_by(Predicate::Sle),
            "smax" => restrict_by(Predicate::Sge),
            "usub.sat" => ValueRange::new_full(self.bits).restrict_unsigned(0, self.unsigned.max),
            _ => return None,
        })
    }
}
