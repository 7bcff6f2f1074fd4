//! A naive evaluator of integer instructions, which the tests of the abstract domains compare with.
//!
//! A concrete value is its unsigned bit pattern. `None` means poison or undefined behavior.

use irlens_llvm::{Flags, Inst, Opcode, Predicate, Value};

use crate::linear_expression::sign_extend;

pub(crate) fn truncate_to_width(number: i128, bits: u32) -> i128 {
    number.rem_euclid(1 << bits)
}

pub(crate) fn evaluate_binary_op(
    opcode: Opcode,
    flags: Flags,
    bits: u32,
    [left, right]: [i128; 2],
) -> Option<i128> {
    let (signed_left, signed_right) = (sign_extend(left, bits), sign_extend(right, bits));
    let is_signed_overflow = signed_left == -(1 << (bits - 1)) && signed_right == -1;
    // The result of an operator that may wrap, from its signed and its unsigned operands.
    let (signed, unsigned) = match opcode {
        Opcode::Shl | Opcode::LShr | Opcode::AShr if right >= bits.into() => return None,
        Opcode::UDiv | Opcode::URem | Opcode::SDiv | Opcode::SRem if right == 0 => return None,
        Opcode::SDiv | Opcode::SRem if is_signed_overflow => return None,
        Opcode::Or if flags.contains(Flags::DISJOINT) && left & right != 0 => return None,
        Opcode::Add => (signed_left + signed_right, left + right),
        Opcode::Sub => (signed_left - signed_right, left - right),
        Opcode::Mul => (signed_left * signed_right, left.saturating_mul(right)),
        Opcode::Shl => (signed_left << right, left << right),
        Opcode::And => return Some(left & right),
        Opcode::Or => return Some(left | right),
        Opcode::Xor => return Some(left ^ right),
        Opcode::UDiv => return Some(left / right),
        Opcode::URem => return Some(left % right),
        Opcode::LShr => return Some(left >> right),
        Opcode::SDiv => return Some(truncate_to_width(signed_left / signed_right, bits)),
        Opcode::SRem => return Some(truncate_to_width(signed_left % signed_right, bits)),
        Opcode::AShr => return Some(truncate_to_width(signed_left >> right, bits)),
        _ => panic!("`{opcode}` is not an integer binary operator"),
    };
    let is_poison = flags.contains(Flags::NSW) && sign_extend(signed, bits) != signed
        || flags.contains(Flags::NUW) && truncate_to_width(unsigned, bits) != unsigned;
    (!is_poison).then(|| truncate_to_width(signed, bits))
}

pub(crate) fn evaluate_cast(
    opcode: Opcode,
    flags: Flags,
    (source_bits, bits): (u32, u32),
    source: i128,
) -> Option<i128> {
    let signed = sign_extend(source, source_bits);
    let is_poison = flags.contains(Flags::NNEG) && signed < 0
        || flags.contains(Flags::NSW) && sign_extend(signed, bits) != signed
        || flags.contains(Flags::NUW) && truncate_to_width(source, bits) != source;
    (!is_poison)
        .then(|| truncate_to_width(if opcode == Opcode::SExt { signed } else { source }, bits))
}

pub(crate) fn evaluate_comparison(
    predicate: Predicate,
    bits: u32,
    [left, right]: [i128; 2],
) -> bool {
    let signed_order = sign_extend(left, bits).cmp(&sign_extend(right, bits));
    match predicate {
        Predicate::Eq => left == right,
        Predicate::Ne => left != right,
        Predicate::Ult => left < right,
        Predicate::Ule => left <= right,
        Predicate::Ugt => left > right,
        Predicate::Uge => left >= right,
        Predicate::Slt => signed_order.is_lt(),
        Predicate::Sle => signed_order.is_le(),
        Predicate::Sgt => signed_order.is_gt(),
        Predicate::Sge => signed_order.is_ge(),
        _ => panic!("{predicate:?} is not an integer predicate"),
    }
}

/// Evaluates `value`, a tree of casts and binary operators, with each parameter set to `arguments`.
pub(crate) fn evaluate_value(value: Value, arguments: &[i128]) -> Option<i128> {
    let bits = value.ty().int_bits().unwrap();
    if let Some(index) = value.body.arguments().position(|argument| argument == value) {
        return Some(truncate_to_width(arguments[index], bits));
    }
    let Some(inst) = value.as_inst() else {
        return Some(truncate_to_width(value.as_int().unwrap().into(), bits));
    };
    let evaluate_operand = |index| evaluate_value(inst.get_operand(index).unwrap(), arguments);
    if inst.opcode().is_cast() {
        let widths = (get_source_bits(inst), bits);
        return evaluate_cast(inst.opcode(), inst.flags(), widths, evaluate_operand(0)?);
    }
    let operands = [evaluate_operand(0)?, evaluate_operand(1)?];
    evaluate_binary_op(inst.opcode(), inst.flags(), bits, operands)
}

fn get_source_bits(cast: Inst) -> u32 {
    cast.get_operand(0).unwrap().ty().int_bits().unwrap()
}
