//! Target-independent intrinsics.

use std::cmp::Ordering;

use irlens_llvm::{Flags, FloatKind, Opcode};
use rustc_apfloat::Round;

use crate::{
    code::CallSite,
    failure::{Result, Stop},
    float, integer,
    library::math,
    machine::{Machine, Scalars},
    memory::{Liveness, ObjectKind, UNDEF_BYTE},
    scalar::{Scalar, WILDCARD, get_mask, sign_extend},
    shape::{Leaf, LeafKind},
};

impl Machine<'_, '_> {
    /// Executes `llvm.{name}`. `values` has the scalars of all arguments.
    pub(crate) fn call_intrinsic(
        &mut self,
        name: &str,
        call: &CallSite,
        values: &[Scalar],
    ) -> Result<Scalars> {
        let get_length = || Ok::<_, Box<Stop>>(values[2].require_defined("the length")? as u64);
        match name {
            "lifetime.start" | "lifetime.end" => {
                self.mark_lifetime(values[values.len() - 1], name == "lifetime.start")
            }
            "memcpy" | "memcpy.inline" | "memmove" => {
                self.memory.copy(values[0], values[1], get_length()?, name == "memmove")?
            }
            "memset" | "memset.inline" => self.memory.fill(values[0], get_length()?, values[1])?,
            "assume" => {
                if values[0].require_defined("the assumed condition")? == 0 {
                    return Err(Stop::undefined(
                        "false-assumption",
                        "the condition of `llvm.assume` is false",
                    ));
                }
            }
            "va_start" => self.start_list(values[0])?,
            "va_copy" => self.copy_list(values[0], values[1])?,
            "stackrestore" => {
                let base = self.frames.last().map_or(0, |frame| frame.stack_base);
                let index = self.stack_objects[base..]
                    .iter()
                    .rposition(|&object| object == values[0].provenance);
                let index = index
                    .ok_or_else(|| Stop::unsupported("`llvm.stackrestore` of this pointer"))?;
                self.truncate_stack(base + index + 1);
            }
            "trap" | "debugtrap" | "ubsantrap" => return Err(self.abort(&format!("llvm.{name}"))),
            "va_end"
            | "donothing"
            | "sideeffect"
            | "prefetch"
            | "fake.use"
            | "invariant.end"
            | "var.annotation"
            | "experimental.noalias.scope.decl" => {}
            _ => return self.compute_intrinsic(name, call, values),
        }
        Ok(Scalars::new())
    }

    fn mark_lifetime(&mut self, pointer: Scalar, is_start: bool) {
        let Some(object) = self.memory.find_object_mut(pointer.provenance) else { return };
        if object.kind != ObjectKind::Stack || object.liveness == Liveness::Freed {
            return;
        }
        (object.liveness, object.deallocation_site) =
            if is_start { (Liveness::Live, 0) } else { (Liveness::Inactive, self.site) };
        object.bytes.fill(UNDEF_BYTE);
        object.provenances.clear();
    }

    /// Executes an intrinsic that has a result.
    fn compute_intrinsic(
        &mut self,
        name: &str,
        call: &CallSite,
        values: &[Scalar],
    ) -> Result<Scalars> {
        let leaves = &call.result_shape.leaves;
        let scalar = match name {
            "expect"
            | "expect.with.probability"
            | "threadlocal.address"
            | "launder.invariant.group"
            | "strip.invariant.group"
            | "ssa.copy"
            | "arithmetic.fence"
            | "ptr.annotation"
            | "annotation" => {
                return Ok(values[..leaves.len()].into());
            }
            "is.constant" | "invariant.start" => Scalar::ZERO,
            "objectsize" => {
                Scalar::new(if values[1].bits == 0 { get_mask(leaves[0].width) } else { 0 })
            }
            "stacksave" => self.allocate(ObjectKind::Stack, 0, 1, 0)?,
            "psub" if leaves.len() == 1 => {
                self.subtract_pointers(values[0], values[1], leaves[0].width)?
            }
            "ptrmask" if leaves.len() == 1 && values[0].undefined | values[1].undefined == 0 => {
                let mask = values[1].bits | !get_mask(call.arguments[1].shape.leaves[0].width);
                Scalar { bits: values[0].bits & mask, ..values[0] }
            }
            "load.relative" => {
                let offset = sign_extend(
                    values[1].require_defined("the offset")?,
                    call.arguments[1].shape.leaves[0].width,
                );
                let leaf = Leaf { kind: LeafKind::Integer, width: 32, offset: 0 };
                let relative = self
                    .memory
                    .load(values[0].add_offset(offset as u64), leaf)?
                    .require_defined("the relative offset")?;
                Scalar {
                    provenance: WILDCARD,
                    ..values[0].add_offset(sign_extend(relative, 32) as u64)
                }
            }
            _ => {
                return compute_pure(name, call, values)
                    .ok_or_else(|| Stop::unsupported(format_args!("this call of `llvm.{name}`")));
            }
        };
        Ok([scalar].into_iter().collect())
    }

    fn subtract_pointers(&mut self, left: Scalar, right: Scalar, width: u32) -> Result<Scalar> {
        if left.provenance == WILDCARD || right.provenance == WILDCARD {
            self.memory.expose(left.provenance);
            self.memory.expose(right.provenance);
        } else if left.provenance != right.provenance {
            return Ok(Scalar::POISON);
        }
        integer::compute_binary(Opcode::Sub, Flags::empty(), width, left, right)
    }
}

/// Computes a reduction or an elementwise intrinsic. Returns `None` if it is not implemented.
fn compute_pure(name: &str, call: &CallSite, values: &[Scalar]) -> Option<Scalars> {
    let first_leaves = &call.arguments.first()?.shape.leaves;
    let (leaf, lane_count) = (*first_leaves.first()?, first_leaves.len());
    let result_width = call.result_shape.leaves.first()?.width;
    let compute = |name: &str, operands: &[Scalar]| {
        compute_lane(name, call.flags, leaf, result_width, operands)
    };
    if let Some(name) = name.strip_prefix("vector.reduce.") {
        let result =
            values[1..].iter().try_fold(values[0], |left, &right| compute(name, &[left, right]))?;
        return Some([result].into_iter().collect());
    }
    let get_operands = |lane| {
        let mut start = 0;
        let operands = call.arguments.iter().map(|argument| {
            let index = start + if argument.shape.ty.is_vector() { lane } else { 0 };
            start += argument.shape.leaves.len();
            values.get(index).copied()
        });
        operands.collect::<Option<Scalars>>()
    };
    // The `with.overflow` intrinsics return the wrapped lanes, then the overflow flags.
    let wrapping_name = name.strip_suffix(".with.overflow").map(|name| &name[1..]);
    let mut results = Scalars::new();
    for name in wrapping_name.into_iter().chain([name]) {
        for lane in 0..lane_count {
            results.push(compute(name, &get_operands(lane)?)?);
        }
    }
    Some(results)
}

fn compute_lane(
    name: &str,
    flags: Flags,
    leaf: Leaf,
    result_width: u32,
    operands: &[Scalar],
) -> Option<Scalar> {
    let get_bits = |index: usize| operands.get(index).map_or(0, |operand| operand.bits);
    let poison = operands.iter().find(|operand| operand.is_poison());
    // With a poison operand, the computation only tests whether `name` is implemented.
    let bits = if poison.is_some() { [0; 3] } else { [get_bits(0), get_bits(1), get_bits(2)] };
    let result = match leaf.kind {
        LeafKind::Float(kind) => compute_float_lane(name, flags, kind, result_width, bits)?,
        _ => compute_integer_lane(name, leaf.width, result_width, bits)?,
    };
    Some(poison.copied().unwrap_or(result))
}

fn compute_integer_lane(
    name: &str,
    width: u32,
    result_width: u32,
    [a, b, c]: [u128; 3],
) -> Option<Scalar> {
    let (signed_a, signed_b, mask) =
        (sign_extend(a, width), sign_extend(b, width), get_mask(width));
    let max_signed = (mask >> 1) as i128;
    let saturate = |value: i128| value.clamp(-max_signed - 1, max_signed) as u128;
    let compute = |opcode| integer::compute_overflowing(opcode, width, a, b);
    let shift = (c % u128::from(width)) as u32;
    let bits = match name {
        "add" => compute(Opcode::Add).0,
        "sub" => compute(Opcode::Sub).0,
        "mul" => compute(Opcode::Mul).0,
        "and" => a & b,
        "or" => a | b,
        "xor" => a ^ b,
        "uadd.with.overflow" => compute(Opcode::Add).1.into(),
        "usub.with.overflow" => compute(Opcode::Sub).1.into(),
        "umul.with.overflow" => compute(Opcode::Mul).1.into(),
        "sadd.with.overflow" => compute(Opcode::Add).2.into(),
        "ssub.with.overflow" => compute(Opcode::Sub).2.into(),
        "smul.with.overflow" => compute(Opcode::Mul).2.into(),
        "umin" => a.min(b),
        "umax" => a.max(b),
        "smin" => signed_a.min(signed_b) as u128,
        "smax" => signed_a.max(signed_b) as u128,
        "ucmp" => a.cmp(&b) as i128 as u128,
        "scmp" => signed_a.cmp(&signed_b) as i128 as u128,
        "uadd.sat" => a.saturating_add(b).min(mask),
        "usub.sat" => a.saturating_sub(b),
        "sadd.sat" => saturate(signed_a.saturating_add(signed_b)),
        "ssub.sat" => saturate(signed_a.saturating_sub(signed_b)),
        "abs" if b == 1 && a == 1 << (width - 1) => return Some(Scalar::POISON),
        "abs" => signed_a.unsigned_abs(),
        "ctlz" | "cttz" if b == 1 && a == 0 => return Some(Scalar::POISON),
        "ctlz" => (a.leading_zeros() - (128 - width)).into(),
        "cttz" => a.trailing_zeros().min(width).into(),
        "ctpop" => a.count_ones().into(),
        "bswap" => a.swap_bytes() >> (128 - width),
        "bitreverse" => a.reverse_bits() >> (128 - width),
        "fshl" => a << shift | b.unbounded_shr(width - shift),
        "fshr" => a.unbounded_shl(width - shift) | b >> shift,
        _ => return None,
    };
    Some(Scalar::new(bits & get_mask(result_width)))
}

/// Computes an intrinsic whose first operand is of type `kind`.
pub(crate) fn compute_float_lane(
    name: &str,
    flags: Flags,
    kind: FloatKind,
    result_width: u32,
    [a, b, c]: [u128; 3],
) -> Option<Scalar> {
    let sign = 1 << (kind.bits() - 1);
    let round = |mode| float::round_to_integral(kind, a, mode);
    let bits = match name {
        "is.fpclass" => return Some((float::classify(kind, a) & b as u32 != 0).into()),
        "fptosi.sat" | "fptoui.sat" => {
            return Some(float::convert_to_integer(kind, a, result_width, name == "fptosi.sat").0);
        }
        "fadd" => float::compute_binary(Opcode::FAdd, kind, a, b),
        "fmul" => float::compute_binary(Opcode::FMul, kind, a, b),
        "fabs" => a & !sign,
        "copysign" => a & !sign | b & sign,
        "fma" => float::compute_fma(kind, [a, b, c]),
        "fmuladd" => float::compute_binary(
            Opcode::FAdd,
            kind,
            float::compute_binary(Opcode::FMul, kind, a, b),
            c,
        ),
        "floor" => round(Round::TowardNegative),
        "ceil" => round(Round::TowardPositive),
        "trunc" => round(Round::TowardZero),
        "round" => round(Round::NearestTiesToAway),
        "rint" | "nearbyint" | "roundeven" => round(Round::NearestTiesToEven),
        "minnum" | "maxnum" | "minimum" | "maximum" | "minimumnum" | "maximumnum" | "fmin"
        | "fmax" => {
            let is_a_nan = float::classify(kind, a) & float::NAN_CLASSES != 0;
            let selects_a = match float::get_ordering(kind, a, b) {
                None => is_a_nan == name.ends_with("mum"),
                Some(Ordering::Equal) => (a & sign != 0) == name.contains("min"),
                Some(ordering) => ordering.is_lt() == name.contains("min"),
            };
            if selects_a { a } else { b }
        }
        _ => math::compute_function(name, kind, a, b)?,
    };
    Some(if float::violates_flags(flags, kind, &[bits]) {
        Scalar::POISON
    } else {
        Scalar::new(bits)
    })
}
