//! `ValueRange` arithmetic, against concrete arithmetic on small integers.

use irlens_llvm::{Flags, Opcode, Predicate};
use irlens_memory::{
    linear_expression::sign_extend,
    range::{Interval, ValueRange},
};

/// Every proof about an index depends on this: no operator's range excludes a possible result.
#[test]
fn value_ranges_contain_every_concrete_result() {
    const BITS: u32 = 5;
    let unsigned = |number: i128| number.rem_euclid(1 << BITS);
    let mut random = fastrand::Rng::with_seed(2);
    let mut sample = || {
        let (start, stride) = (random.i128(-16..32), 1 << random.u32(0..3));
        let numbers: Vec<_> =
            (0..random.i128(1..8)).map(|index| sign_extend(start + index * stride, BITS)).collect();
        let bounds = numbers
            .iter()
            .map(|&number| ValueRange::from_constant(BITS, number))
            .reduce(ValueRange::union);
        (bounds.unwrap(), numbers)
    };
    for _ in 0..2000 {
        let ((left, left_values), (right, right_values)) = (sample(), sample());
        for (a, b) in left_values.iter().flat_map(|&a| right_values.iter().map(move |&b| (a, b))) {
            let (ua, ub) = (unsigned(a), unsigned(b));
            let shift = Some(ub).filter(|&amount| amount < BITS.into());
            let results = [
                (Opcode::Add, Some(a + b)),
                (Opcode::Sub, Some(a - b)),
                (Opcode::Mul, Some(a * b)),
                (Opcode::And, Some(a & b)),
                (Opcode::Or, Some(a | b)),
                (Opcode::Xor, Some(a ^ b)),
                (Opcode::UDiv, ua.checked_div(ub)),
                (Opcode::URem, ua.checked_rem(ub)),
                (Opcode::SDiv, a.checked_div(b)),
                (Opcode::SRem, a.checked_rem(b)),
                (Opcode::Shl, shift.map(|amount| a << amount)),
                (Opcode::LShr, shift.map(|amount| ua >> amount)),
                (Opcode::AShr, shift.map(|amount| a >> amount)),
            ];
            for (opcode, result) in
                results.into_iter().filter_map(|(opcode, result)| Some((opcode, result?)))
            {
                let fits = Interval::new(-16, 15).contains(result);
                let flags = if fits { Flags::NSW } else { Flags::empty() };
                assert!(
                    left.apply_binary_op(opcode, flags, right).may_equal(result),
                    "{opcode:?} {a} {b}"
                );
                assert!(
                    fits || !left.infer_no_wrap_flags(opcode, right).contains(Flags::NSW),
                    "{opcode:?} {a} {b}"
                );
            }
            for (name, result) in
                [("umin", ua.min(ub)), ("umax", ua.max(ub)), ("smin", a.min(b)), ("smax", a.max(b))]
            {
                assert!(
                    left.apply_intrinsic(name, right).unwrap().may_equal(result),
                    "{name} {a} {b}"
                );
            }
            let true_predicates = [
                if a == b { Predicate::Eq } else { Predicate::Ne },
                if a < b { Predicate::Slt } else { Predicate::Sge },
                if a > b { Predicate::Sgt } else { Predicate::Sle },
                if ua < ub { Predicate::Ult } else { Predicate::Uge },
                if ua > ub { Predicate::Ugt } else { Predicate::Ule },
            ];
            assert!(
                true_predicates
                    .iter()
                    .all(|&predicate| left.assume_comparison(predicate, right).may_equal(a)),
                "{a} {b}"
            );
            assert!(
                left.apply_cast(Opcode::ZExt, 8).may_equal(ua)
                    && left.apply_cast(Opcode::SExt, 8).may_equal(a)
            );
            assert!(left.apply_cast(Opcode::Trunc, 3).may_equal(a));
        }
    }
}
