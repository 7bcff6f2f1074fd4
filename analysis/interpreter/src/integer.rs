//! Integer arithmetic and comparison.

use irlens_llvm::{Flags, Opcode, Predicate};

use crate::{
    failure::{Result, Stop},
    scalar::{Scalar, fits_signed, get_mask, sign_extend},
};

#[inline]
pub(crate) fn compute_binary(
    opcode: Opcode,
    flags: Flags,
    width: u32,
    left: Scalar,
    right: Scalar,
) -> Result<Scalar> {
    use Opcode::*;
    if matches!(opcode, UDiv | SDiv | URem | SRem) {
        check_division(opcode, width, left, right)?;
    }
    let has_undefined_bits = left.undefined | right.undefined != 0;
    if has_undefined_bits && (left.is_poison() || right.is_poison()) {
        return Ok(if left.is_poison() { left } else { right });
    }
    let (a, b) = (left.bits, right.bits);
    let (signed_a, signed_b) = (sign_extend(a, width), sign_extend(b, width));
    let is_exact = flags.contains(Flags::EXACT);
    let (bits, is_poison) = match opcode {
        Add | Sub | Mul => {
            let (bits, wraps_unsigned, wraps_signed) = compute_overflowing(opcode, width, a, b);
            (
                bits,
                wraps_unsigned && flags.contains(Flags::NUW)
                    || wraps_signed && flags.contains(Flags::NSW),
            )
        }
        Shl | LShr | AShr if b >= width.into() => (0, true),
        Shl => {
            let bits = a << b & get_mask(width);
            let wraps_unsigned = flags.contains(Flags::NUW) && bits >> b != a;
            (
                bits,
                wraps_unsigned
                    || flags.contains(Flags::NSW) && sign_extend(bits, width) >> b != signed_a,
            )
        }
        LShr => (a >> b, is_exact && a >> b << b != a),
        AShr => ((signed_a >> b) as u128, is_exact && a >> b << b != a),
        UDiv => (a / b, is_exact && !a.is_multiple_of(b)),
        SDiv => ((signed_a / signed_b) as u128, is_exact && signed_a % signed_b != 0),
        URem => (a % b, false),
        SRem => ((signed_a % signed_b) as u128, false),
        And => (a & b, false),
        Or => (a | b, flags.contains(Flags::DISJOINT) && a & b != 0),
        Xor => (a ^ b, false),
        _ => unreachable!("{opcode:?} is not an integer operation"),
    };
    if is_poison {
        return Ok(Scalar::POISON);
    }
    let undefined =
        if has_undefined_bits { propagate_undef(opcode, width, left, right) } else { 0 };
    Ok(Scalar::with_undef(bits, undefined, width))
}

/// Returns the wrapped result of `add`, `sub` or `mul`, then its unsigned and signed overflow.
#[inline]
pub(crate) fn compute_overflowing(
    opcode: Opcode,
    width: u32,
    a: u128,
    b: u128,
) -> (u128, bool, bool) {
    let (signed_a, signed_b) = (sign_extend(a, width), sign_extend(b, width));
    let ((bits, carry), (signed, overflow)) = match opcode {
        Opcode::Add => (a.overflowing_add(b), signed_a.overflowing_add(signed_b)),
        Opcode::Sub => (a.overflowing_sub(b), signed_a.overflowing_sub(signed_b)),
        _ => (a.overflowing_mul(b), signed_a.overflowing_mul(signed_b)),
    };
    let mask = get_mask(width);
    (bits & mask, carry || bits > mask, overflow || !fits_signed(signed, width))
}

fn check_division(opcode: Opcode, width: u32, left: Scalar, right: Scalar) -> Result<()> {
    if right.is_poison() || right.bits == 0 {
        right.require_defined("the divisor")?;
        return Err(Stop::undefined("division-by-zero", "the divisor is zero"));
    }
    let is_signed = matches!(opcode, Opcode::SDiv | Opcode::SRem);
    if is_signed && right.bits == get_mask(width) && left.bits == 1 << (width - 1) {
        return Err(Stop::undefined(
            "division-overflow",
            format!("the minimum `i{width}` is divided by -1"),
        ));
    }
    Ok(())
}

/// Returns result bits that certainly depend on the operands' `undef` bits.
fn propagate_undef(opcode: Opcode, width: u32, left: Scalar, right: Scalar) -> u128 {
    let union = left.undefined | right.undefined;
    match opcode {
        Opcode::And => union & (left.bits | left.undefined) & (right.bits | right.undefined),
        Opcode::Or => union & !left.bits & !right.bits,
        Opcode::Xor | Opcode::Add | Opcode::Sub => union,
        Opcode::Mul => {
            left.undefined.unbounded_shl(right.bits.trailing_zeros())
                | right.undefined.unbounded_shl(left.bits.trailing_zeros())
        }
        Opcode::Shl => left.undefined << right.bits,
        Opcode::LShr => left.undefined >> right.bits,
        Opcode::AShr => (sign_extend(left.undefined, width) >> right.bits) as u128,
        _ => 0,
    }
}

#[inline]
pub(crate) fn compare(
    predicate: Predicate,
    flags: Flags,
    width: u32,
    left: Scalar,
    right: Scalar,
) -> Scalar {
    use Predicate::*;
    if left.is_poison() || right.is_poison() {
        return if left.is_poison() { left } else { right };
    }
    let (sign, undefined) = (1 << (width - 1), left.undefined | right.undefined);
    if flags.contains(Flags::SAMESIGN) && (left.bits ^ right.bits) & !undefined & sign != 0 {
        return Scalar::POISON;
    }
    if matches!(predicate, Eq | Ne) {
        let differs = (left.bits ^ right.bits) & !undefined != 0;
        return if !differs && undefined != 0 {
            Scalar::undef(1)
        } else {
            (differs == (predicate == Ne)).into()
        };
    }
    // Flipping the sign bit maps the signed order to the unsigned order.
    let bias = if matches!(predicate, Sgt | Sge | Slt | Sle) { sign } else { 0 };
    let get_bounds = |value: Scalar| {
        ((value.bits ^ bias) & !value.undefined, (value.bits ^ bias) | value.undefined)
    };
    let ((left_min, left_max), (right_min, right_max)) = (get_bounds(left), get_bounds(right));
    let evaluate = |a: u128, b: u128| match predicate {
        Sgt | Ugt => a > b,
        Sge | Uge => a >= b,
        Slt | Ult => a < b,
        _ => a <= b,
    };
    let result = evaluate(left_min, right_max);
    if result == evaluate(left_max, right_min) { result.into() } else { Scalar::undef(1) }
}
