//! `!range`, `!noalias.addrspace` and `!absolute_symbol`: lists of half-open intervals.

use irlens_llvm::Type;
use itertools::Itertools;
use num_bigint::BigInt;

use super::operands::MdOperand;
use crate::{
    error::{VerifierError, VerifierResult, bail, check_condition, ensure},
    versioned::VersionedCheck,
};

/// A half-open interval with signed bounds. It wraps if `high` is less than `low`.
struct Interval {
    low: BigInt,
    high: BigInt,
}

pub(super) fn check_ranges(kind: &str, operands: &[MdOperand], ty: Type) -> VerifierResult {
    ensure!(
        !operands.is_empty() && operands.len().is_multiple_of(2),
        "invalid `!{kind}` operand count {}: expected one or more pairs of a lower and an upper bound",
        operands.len()
    );
    for operand in operands {
        let MdOperand::Int(bound) = operand else {
            bail!("invalid `!{kind}` bound: expected an integer constant")
        };
        ensure!(
            !bound.ty().conflicts_with(ty),
            "the bounds of this `!{kind}` must have the type `{ty}`, not `{}`",
            bound.ty()
        );
    }
    if matches!(operands, [MdOperand::Int(low), MdOperand::Int(high)] if low.as_int() != high.as_int())
    {
        return Ok(());
    }

    let bound = |operand: &MdOperand| {
        if let MdOperand::Int(value) = operand { value.as_big_int() } else { None }
    };
    let interval = |(low, high)| Some(Interval { low: bound(low)?, high: bound(high)? });
    let intervals: Option<Vec<_>> = operands.iter().tuples().map(interval).collect();
    let intervals = intervals.ok_or_else(VerifierError::already_reported)?;
    for Interval { low, high } in &intervals {
        let is_full_set =
            kind == "absolute_symbol" && *low == BigInt::from(-1) && operands.len() == 2;
        // Before LLVM 17 only the encodings of the empty and the full set were rejected.
        let is_extreme = || *low == BigInt::ZERO || *low == BigInt::from(-1);
        check_condition!(
            low != high || is_full_set,
            "the interval [{low}, {high}) is empty or full: expected different bounds"
        )
        .since(if is_extreme() { 14 } else { 17 })?;
    }
    for (previous, next) in intervals.iter().tuple_windows() {
        check_disjoint(previous, next)?;
        ensure!(
            previous.low < next.low,
            "intervals are not in order: the one that starts at {} must precede the one that starts at {}",
            next.low,
            previous.low
        );
    }
    match &intervals[..] {
        [first, _, .., last] => check_disjoint(first, last),
        _ => Ok(()),
    }
}

fn check_disjoint(left: &Interval, right: &Interval) -> VerifierResult {
    let is_contiguous = left.high == right.low || right.high == left.low;
    ensure!(
        !is_contiguous && !left.contains(&right.low) && !right.contains(&left.low),
        "the intervals [{}, {}) and [{}, {}) {}; merge them",
        left.low,
        left.high,
        right.low,
        right.high,
        if is_contiguous { "are contiguous" } else { "overlap" }
    );
    Ok(())
}

impl Interval {
    fn contains(&self, value: &BigInt) -> bool {
        let (is_at_least_low, is_below_high) = (&self.low <= value, value < &self.high);
        if self.low < self.high {
            is_at_least_low && is_below_high
        } else {
            is_at_least_low || is_below_high
        }
    }
}
