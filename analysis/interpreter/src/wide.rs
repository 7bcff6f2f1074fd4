//! Integers of more than 128 bits, which occupy one register for each limb, lowest first.

use irlens_llvm::{Opcode, Type};
use num_bigint::BigInt;

use crate::{
    machine::Scalars,
    scalar::{Scalar, get_mask},
};

pub(crate) fn is_wide(ty: Type) -> bool {
    ty.int_bits().is_some_and(|width| width > 128)
}

pub(crate) fn is_supported(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(opcode, And | Or | Xor | Shl | LShr | AShr | Trunc | ZExt | SExt)
}

/// Splits an integer of `width` bits, with the `undef` mask `undefined`, into limbs.
pub(crate) fn split_limbs(bits: &BigInt, undefined: &BigInt, width: u32) -> Scalars {
    let get_limb = |value: &BigInt, start: u32| {
        u128::try_from((value >> start) & BigInt::from(get_mask(128))).expect("the limb is masked")
    };
    let starts = (0..width).step_by(128);
    starts
        .map(|start| {
            Scalar::with_undef(
                get_limb(bits, start),
                get_limb(undefined, start),
                (width - start).min(128),
            )
        })
        .collect()
}

/// Returns the bits and the `undef` mask of `limbs`.
fn join_limbs(limbs: &[Scalar]) -> [BigInt; 2] {
    limbs.iter().rfold([BigInt::ZERO; 2], |[bits, undefined], limb| {
        [(bits << 128) + limb.bits, (undefined << 128) + limb.undefined]
    })
}

/// Computes a supported `opcode` on operands of `width` bits. A cast ignores `right`.
pub(crate) fn compute(
    opcode: Opcode,
    width: u32,
    result_width: u32,
    left: &[Scalar],
    right: &[Scalar],
) -> Scalars {
    let ([a, a_undefined], [b, b_undefined]) = (join_limbs(left), join_limbs(right));
    let shift = u32::try_from(&b).unwrap_or(u32::MAX);
    let is_shift = matches!(opcode, Opcode::Shl | Opcode::LShr | Opcode::AShr);
    if left.iter().chain(right).any(|limb| limb.is_poison()) || is_shift && shift >= width {
        return std::iter::repeat_n(Scalar::POISON, result_width.div_ceil(128) as usize).collect();
    }
    let extend = |value: BigInt| {
        if value.bit((width - 1).into()) { value - (BigInt::from(1) << width) } else { value }
    };
    let union = &a_undefined | &b_undefined;
    let [bits, undefined] = match opcode {
        Opcode::And => [&a & &b, union & (a | a_undefined) & (b | b_undefined)],
        Opcode::Or => [&a | &b, union & !a & !b],
        Opcode::Xor => [a ^ b, union],
        Opcode::Shl => [a << shift, a_undefined << shift],
        Opcode::LShr => [a >> shift, a_undefined >> shift],
        Opcode::AShr => [extend(a) >> shift, extend(a_undefined) >> shift],
        Opcode::SExt => [extend(a), extend(a_undefined)],
        _ => [a, a_undefined],
    };
    split_limbs(&bits, &undefined, result_width)
}
