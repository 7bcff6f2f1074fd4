//! Seeded properties that compare expanded offsets with direct evaluation of their index.

use std::fmt::Write;

use irlens_llvm::{Flags, Value, cfg::FunctionAnalyses};
use itertools::iproduct;

use super::{ExpandedOffset, ExtensionKind, LinearRange};
use crate::{
    linear_expression::sign_extend,
    pointer_decomposition::Offset,
    range::{Interval, reference::evaluate_value},
    test_support::with_function,
};

const SEED_COUNT: u64 = 1000;
const INDEX_BITS: u32 = 6;
/// Narrower than, equal to and wider than the index.
const WIDTHS: [u32; 4] = [3, 4, INDEX_BITS, 8];

/// Appends instructions that compute a random integer of `bits` bits, and returns its name.
fn generate_integer(rng: &mut fastrand::Rng, bits: u32, depth: u32, text: &mut String) -> String {
    if depth == 0 {
        return format!("%x{bits}");
    }
    let wrap_flags = rng.choice(["", "nsw", "nuw", "nuw nsw"]).unwrap();
    let source_bits = if rng.bool() { bits } else { rng.choice(WIDTHS).unwrap() };
    let left = generate_integer(rng, source_bits, depth - 1, text);
    let operation = if source_bits == bits {
        let opcode = rng.choice(["add", "sub", "mul", "shl", "or disjoint", "and"]).unwrap();
        let right = match opcode {
            "shl" => rng.u32(..bits).to_string(),
            _ if rng.u8(..3) == 0 => generate_integer(rng, bits, depth - 1, text),
            _ => rng.i32(-4..4).to_string(),
        };
        let flags = if matches!(opcode, "or disjoint" | "and") { "" } else { wrap_flags };
        format!("{opcode} {flags} i{bits} {left}, {right}")
    } else if source_bits > bits {
        format!("trunc {wrap_flags} i{source_bits} {left} to i{bits}")
    } else {
        let opcode = rng.choice(["sext", "zext", "zext nneg"]).unwrap();
        format!("{opcode} i{source_bits} {left} to i{bits}")
    };
    let name = format!("%v{}", text.len());
    writeln!(text, "{name} = {operation}").unwrap();
    name
}

/// `index × scale + constant`, as a `getelementptr` with `flags` computes it.
struct TestOffset<'a> {
    index: Value<'a>,
    scale: i128,
    constant: i128,
    flags: Flags,
}

impl<'a> TestOffset<'a> {
    fn expand(&self) -> ExpandedOffset<'a> {
        let mut offset = Offset::from_constant(self.constant);
        offset.add_term(self.index, self.scale);
        ExpandedOffset::from_offset(&offset, INDEX_BITS, self.flags).unwrap()
    }

    /// The signed offset, or `None` if it is poison.
    fn evaluate(&self, arguments: &[i128]) -> Option<i128> {
        let index = evaluate_value(self.index, arguments)?;
        let index = sign_extend(index, self.index.ty().int_bits().unwrap());
        let steps = [index, index * self.scale, index * self.scale + self.constant];
        let wraps = steps.iter().any(|&step| sign_extend(step, INDEX_BITS) != step);
        if wraps && self.flags.contains(Flags::NUSW) {
            return None;
        }
        Some(sign_extend(steps[2], INDEX_BITS))
    }
}

/// Calls `check` on seeded offsets, with the arguments and the value of each non-poison execution.
fn check_offsets(
    check: impl for<'a> Fn(&FunctionAnalyses<'a>, &ExpandedOffset<'a>, &[(Vec<i128>, i128)]),
) {
    let mut execution_count = 0;
    for seed in 0..SEED_COUNT {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut text = "define void @f(i3 %x3, i4 %x4, i6 %x6, i8 %x8) {\n".to_owned();
        let (bits, depth) = (rng.choice(WIDTHS).unwrap(), rng.u32(1..=4));
        generate_integer(&mut rng, bits, depth, &mut text);
        with_function(text + "ret void\n}\n", |function| {
            let insts: Vec<_> = function.body.insts().collect();
            let offset = TestOffset {
                index: insts[insts.len() - 2].value(),
                scale: rng.i128(1..=6),
                constant: rng.i128(-8..8),
                flags: if rng.bool() { Flags::NUSW } else { Flags::empty() },
            };
            let executions: Vec<_> = (0..24)
                .filter_map(|_| {
                    // Small arguments mostly avoid poison, and large ones wrap.
                    let range = rng.choice([0..2, 0..4, -4..4, -128..128]).unwrap();
                    let arguments = WIDTHS.map(|_| rng.i128(range.clone())).to_vec();
                    Some((arguments.clone(), offset.evaluate(&arguments)?))
                })
                .collect();
            execution_count += executions.len() as u64;
            check(function, &offset.expand(), &executions);
        });
    }
    assert!(execution_count > 10 * SEED_COUNT, "only {execution_count} executions are not poison");
}

fn evaluate_expansion(expanded: &ExpandedOffset, arguments: &[i128]) -> i128 {
    expanded.terms.iter().fold(expanded.constant, |sum, term| {
        let value = term.index.value;
        let unsigned = evaluate_value(value, arguments).unwrap();
        let extended = match term.index.extension {
            ExtensionKind::Signed => sign_extend(unsigned, value.ty().int_bits().unwrap()),
            _ => unsigned,
        };
        sum + extended * term.scale
    })
}

#[test]
fn expansion_preserves_the_offset() {
    check_offsets(|function, expanded, executions| {
        for (arguments, expected) in executions {
            let sum = evaluate_expansion(expanded, arguments);
            let actual = if expanded.is_exact { sum } else { sign_extend(sum, INDEX_BITS) };
            let text = &*function.body.text;
            assert_eq!(actual, *expected, "{expanded:?} on {arguments:?} in\n{text}");
        }
    });
}

#[test]
fn range_contains_the_offset() {
    check_offsets(|function, expanded, executions| {
        let range = expanded.compute_range(function);
        for (arguments, offset) in executions {
            let text = &*function.body.text;
            assert!(
                range.may_lie_between(offset - 1, offset + 1),
                "{offset} from {expanded:?} on {arguments:?} in\n{text}"
            );
        }
    });
}

#[test]
fn may_lie_between_matches_enumeration() {
    for (max, modulus, residue, low, high) in iproduct!(-3..6, 1..6, -6..6, -5..5, -5..8) {
        let range = LinearRange { range: Interval::new(-3, max), modulus, residue };
        let expected = (low + 1..high)
            .any(|value| range.range.contains(value) && (value - residue) % modulus == 0);
        assert_eq!(range.may_lie_between(low, high), expected);
    }
}

#[test]
fn narrow_addition_is_expanded_only_with_nsw() {
    let text = "define void @f(i32 %i) {
        %exact = add nsw i32 %i, 1
        %wrapping = add i32 %i, 1
        ret void
    }";
    with_function(text.to_owned(), |function| {
        let compute_distance = |inst_index| {
            let mut offset = Offset::default();
            offset.add_term(function.body.insts().nth(inst_index).unwrap().value(), 4);
            offset.add_term(function.body.arguments().next().unwrap(), -4);
            ExpandedOffset::from_offset(&offset, 64, Flags::NUSW).unwrap().as_constant()
        };
        assert_eq!(compute_distance(0), Some(4));
        assert_eq!(compute_distance(1), None);
    });
}
