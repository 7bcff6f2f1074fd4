//! `math.h`. Transcendental functions are those of the host.

use irlens_llvm::{Flags, FloatKind, Opcode};
use rustc_apfloat::{Float, ieee::Double};

use super::{EDOM, ERANGE, Handled, INT, LibraryCall, create_integer};
use crate::{
    float, intrinsics::compute_float_lane, machine::Machine, scalar::Scalar, shape::LeafKind,
};

/// Computes the function `name` of one or two operands. For `ldexp`, `right` is an `i32`.
pub(crate) fn compute_function(
    name: &str,
    kind: FloatKind,
    left: u128,
    right: u128,
) -> Option<u128> {
    macro_rules! compute {
        ($float:ty) => {{
            let (x, y) = (<$float>::from_bits(left as _), <$float>::from_bits(right as _));
            let result = match name {
                "sqrt" => x.sqrt(),
                "cbrt" => x.cbrt(),
                "sin" => x.sin(),
                "cos" => x.cos(),
                "tan" => x.tan(),
                "asin" => x.asin(),
                "acos" => x.acos(),
                "atan" => x.atan(),
                "atan2" => x.atan2(y),
                "sinh" => x.sinh(),
                "cosh" => x.cosh(),
                "tanh" => x.tanh(),
                "exp" => x.exp(),
                "exp2" => x.exp2(),
                "expm1" => x.exp_m1(),
                "log" => x.ln(),
                "log2" => x.log2(),
                "log10" => x.log10(),
                "log1p" => x.ln_1p(),
                "pow" => x.powf(y),
                "hypot" => x.hypot(y),
                _ => return None,
            };
            Some(result.to_bits().into())
        }};
    }
    match (name, kind) {
        ("fmod", _) => Some(float::compute_binary(Opcode::FRem, kind, left, right)),
        ("ldexp", FloatKind::Double) if right >> 32 == 0 => {
            Some(Double::from_bits(left).scalbn(right as i32).to_bits())
        }
        (_, FloatKind::Float) => compute!(f32),
        (_, FloatKind::Double) => compute!(f64),
        _ => None,
    }
}

impl Machine<'_, '_> {
    pub(super) fn call_math(&mut self, call: LibraryCall) -> Handled {
        let Some(LeafKind::Float(kind)) =
            call.site.result_shape.leaves.first().map(|leaf| leaf.kind)
        else {
            return Ok(None);
        };
        let name = match kind {
            FloatKind::Double => Some(call.name),
            FloatKind::Float => call.name.strip_suffix('f'),
            _ => call.name.strip_suffix('l'),
        };
        let Some(name) = name else { return Ok(None) };
        if call
            .site
            .arguments
            .first()
            .is_none_or(|argument| argument.shape.ty != call.site.result_shape.ty)
        {
            return Ok(None);
        }
        let mut operands = [0; 3];
        for (index, operand) in operands.iter_mut().enumerate().take(call.values.len()) {
            *operand = call.get(index)?.bits;
        }
        if call.name == "frexp" {
            let (value, mut exponent) = (Double::from_bits(operands[0]), 0);
            let fraction = value.frexp(&mut exponent);
            self.memory.store(
                call.get(1)?,
                INT,
                create_integer(if value.is_finite() { exponent.into() } else { 0 }),
            )?;
            return Ok(Some(Scalar::new(fraction.to_bits())));
        }
        let Some(result) = compute_float_lane(name, Flags::empty(), kind, kind.bits(), operands)
        else {
            return Ok(None);
        };
        let operand_classes =
            operands.iter().fold(0, |classes, &bits| classes | float::classify(kind, bits));
        let new_classes = float::classify(kind, result.bits);
        for (classes, code) in [(float::NAN_CLASSES, EDOM), (float::INFINITE_CLASSES, ERANGE)] {
            if new_classes & classes != 0 && operand_classes & classes == 0 {
                self.set_errno(code)?;
            }
        }
        Ok(Some(result))
    }
}
