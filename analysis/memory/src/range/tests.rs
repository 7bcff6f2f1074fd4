//! Checks that each transfer function of [`ValueRange`] contains every concrete result:
//! exhaustively at small widths, and on seeded boundary values up to 64 bits.

use irlens_llvm::{Flags, Opcode, Predicate};
use itertools::{Itertools, iproduct};

use super::{
    Interval, ValueRange,
    reference::{evaluate_binary_op, evaluate_cast, evaluate_comparison, truncate_to_width},
};
use crate::linear_expression::sign_extend;

const WRAPPING_OPCODES: [Opcode; 4] = [Opcode::Add, Opcode::Sub, Opcode::Mul, Opcode::Shl];
const OTHER_OPCODES: [Opcode; 9] = {
    use Opcode::*;
    [And, Or, Xor, UDiv, URem, SDiv, SRem, LShr, AShr]
};
const PREDICATES: [Predicate; 10] = {
    use Predicate::*;
    [Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge]
};

/// A range, and concrete values that it contains.
#[derive(Clone, Debug)]
struct Sample {
    range: ValueRange,
    values: Vec<i128>,
}

impl Sample {
    fn from_values(bits: u32, values: Vec<i128>) -> Self {
        let constants = values.iter().map(|&value| ValueRange::from_constant(bits, value));
        Sample { range: constants.reduce(ValueRange::union).unwrap(), values }
    }
}

/// The range of every non-empty set of `bits`-bit values, each with all the values that it contains.
fn enumerate_samples(bits: u32) -> Vec<Sample> {
    let all_values = 0..1i128 << bits;
    let sets = all_values.clone().powerset().skip(1);
    let ranges = sets.map(|values| Sample::from_values(bits, values).range);
    let get_key = |range: &ValueRange| format!("{range:?}");
    let with_all_values = |range| Sample {
        range,
        values: all_values.clone().filter(|&value| contains_value(range, value)).collect(),
    };
    ranges.unique_by(get_key).map(with_all_values).collect()
}

/// A range of up to three values, each near zero, a power of two or a limit of the type.
fn generate_sample(rng: &mut fastrand::Rng, bits: u32) -> Sample {
    let generate_value = |_| {
        let boundary = [0, 1 << (bits - 1), 1 << rng.u32(..bits), rng.u64(..).into()];
        truncate_to_width(boundary[rng.usize(..4)] + rng.i128(-2..=2), bits)
    };
    let values = (0..3).map(generate_value).collect_vec();
    Sample::from_values(bits, values[..rng.usize(1..=3)].to_vec())
}

/// Calls `check` on all pairs of ranges of up to 2 bits, and on seeded pairs of wider ones.
fn check_sample_pairs(check: impl Fn(&Sample, &Sample)) {
    for bits in 1..=2 {
        let samples = enumerate_samples(bits);
        iproduct!(&samples, &samples).for_each(|(left, right)| check(left, right));
    }
    let (mut rng, samples) = (fastrand::Rng::with_seed(1), enumerate_samples(3));
    for sample in iproduct!(&samples, 0..8).map(|(sample, _)| sample) {
        check(sample, rng.choice(&samples).unwrap());
    }
    for (bits, _) in iproduct!([4, 8, 32, 63, 64], 0..400) {
        check(&generate_sample(&mut rng, bits), &generate_sample(&mut rng, bits));
    }
}

fn iter_value_pairs(left: &Sample, right: &Sample) -> impl Iterator<Item = [i128; 2]> {
    iproduct!(&left.values, &right.values).map(|(&left, &right)| [left, right])
}

fn contains_value(range: ValueRange, value: i128) -> bool {
    range.unsigned.contains(value)
        && range.signed.contains(sign_extend(value, range.bits))
        && value % (1 << range.trailing_zeros) == 0
}

#[test]
fn binary_operators_contain_every_result() {
    let flag_sets = [Flags::empty(), Flags::NSW, Flags::NUW, Flags::NSW | Flags::NUW];
    let operators = iproduct!(WRAPPING_OPCODES, flag_sets)
        .chain(OTHER_OPCODES.map(|opcode| (opcode, Flags::empty())))
        .collect_vec();
    check_sample_pairs(|left, right| {
        for &(opcode, flags) in &operators {
            let range = left.range.apply_binary_op(opcode, flags, right.range);
            for operands in iter_value_pairs(left, right) {
                let result = evaluate_binary_op(opcode, flags, range.bits, operands);
                assert!(
                    result.is_none_or(|result| contains_value(range, result)),
                    "{opcode} {flags:?} {operands:?} = {result:?}: {left:?}, {right:?}, {range:?}"
                );
            }
        }
    });
}

#[test]
fn inferred_no_wrap_flags_add_no_poison() {
    check_sample_pairs(|left, right| {
        for (operands, opcode) in iproduct!(iter_value_pairs(left, right), WRAPPING_OPCODES) {
            let evaluate = |flags| evaluate_binary_op(opcode, flags, left.range.bits, operands);
            let flags = left.range.infer_no_wrap_flags(opcode, right.range);
            assert_eq!(evaluate(flags), evaluate(Flags::empty()), "{opcode} {left:?} {right:?}");
        }
    });
}

#[test]
fn assumed_comparisons_keep_every_satisfying_value() {
    check_sample_pairs(|left, right| {
        for predicate in PREDICATES {
            let range = left.range.assume_comparison(predicate, right.range);
            for operands in iter_value_pairs(left, right) {
                assert!(
                    !evaluate_comparison(predicate, range.bits, operands)
                        || contains_value(range, operands[0]),
                    "{predicate:?} {operands:?}: {left:?}, {right:?}, {range:?}"
                );
            }
        }
    });
}

#[test]
fn union_and_intersection_keep_their_values() {
    check_sample_pairs(|left, right| {
        let (union, intersection) =
            (left.range.union(right.range), left.range.intersect(right.range));
        for &value in left.values.iter().chain(&right.values) {
            let is_common = contains_value(left.range, value) && contains_value(right.range, value);
            assert!(contains_value(union, value), "{value}: {left:?}, {right:?}");
            assert!(!is_common || contains_value(intersection, value), "{left:?}, {right:?}");
        }
    });
}

#[test]
fn intrinsics_contain_every_result() {
    let selections = [
        ("umin", Predicate::Ult),
        ("umax", Predicate::Ugt),
        ("smin", Predicate::Slt),
        ("smax", Predicate::Sgt),
    ];
    check_sample_pairs(|left, right| {
        let apply = |name| left.range.apply_intrinsic(name, right.range).unwrap();
        let ranges = selections.map(|(name, predicate)| (name, predicate, apply(name)));
        for operands in iter_value_pairs(left, right) {
            for (name, predicate, range) in ranges {
                let is_left = evaluate_comparison(predicate, range.bits, operands);
                let result = operands[usize::from(!is_left)];
                assert!(contains_value(range, result), "{name} {operands:?}: {left:?}, {right:?}");
            }
            assert!(contains_value(apply("usub.sat"), (operands[0] - operands[1]).max(0)));
        }
    });
}

#[test]
fn casts_contain_every_result() {
    let mut rng = fastrand::Rng::with_seed(2);
    let wide_samples =
        iproduct!([8, 32, 64], 0..200).map(|(bits, _)| generate_sample(&mut rng, bits));
    for sample in (1..=3).flat_map(enumerate_samples).chain(wide_samples) {
        let source_bits = sample.range.bits;
        for (opcode, bits) in
            iproduct!([Opcode::ZExt, Opcode::SExt, Opcode::Trunc], [1, 2, 4, 16, 64])
        {
            if bits == source_bits || (opcode == Opcode::Trunc) != (bits < source_bits) {
                continue;
            }
            let range = sample.range.apply_cast(opcode, bits);
            for &value in &sample.values {
                let result = evaluate_cast(opcode, Flags::empty(), (source_bits, bits), value);
                assert!(contains_value(range, result.unwrap()), "{opcode} {sample:?}: {range:?}");
            }
        }
    }
}

#[test]
fn half_open_ranges_contain_their_values() {
    for (low, length) in iproduct!(-8..8i64, 1..16) {
        let high = sign_extend((low + length).into(), 4) as i64;
        let range = ValueRange::from_half_open(4, low, high);
        for value in low..low + length {
            assert!(
                contains_value(range, truncate_to_width(value.into(), 4)),
                "[{low}, {high}): {value}"
            );
        }
    }
}

#[test]
fn may_equal_agrees_with_membership() {
    for (sample, number) in iproduct!(enumerate_samples(3), -16..16) {
        let expected = sample.values.contains(&truncate_to_width(number, 3));
        assert_eq!(sample.range.may_equal(number), expected, "{number}: {sample:?}");
    }
}

/// The properties above also hold for the full range, so this pins the precision of common cases.
#[test]
fn common_index_computations_are_precise() {
    let constant = |number| ValueRange::from_constant(32, number);
    let index = ValueRange::new_full(32).assume_comparison(Predicate::Ult, constant(10));
    assert_eq!(index.signed, Interval::new(0, 9));

    let offset = index.apply_binary_op(Opcode::Shl, Flags::empty(), constant(2));
    assert_eq!((offset.unsigned, offset.trailing_zeros), (Interval::new(0, 36), 2));
    assert_eq!(index.infer_no_wrap_flags(Opcode::Add, constant(1)), Flags::NSW | Flags::NUW);

    let previous = index.apply_binary_op(Opcode::Sub, Flags::empty(), constant(1));
    assert_eq!(previous.apply_cast(Opcode::SExt, 64).signed, Interval::new(-1, 8));

    let masked =
        ValueRange::new_full(32).apply_binary_op(Opcode::And, Flags::empty(), constant(12));
    assert_eq!((masked.unsigned, masked.trailing_zeros), (Interval::new(0, 12), 2));
}
