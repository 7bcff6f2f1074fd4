//! Conversions and pointer arithmetic.

use irlens_llvm::{Flags, Opcode};
use irlens_target::CastKind;

use crate::{
    code::Gep,
    failure::{Result, Stop},
    float,
    machine::{Machine, Scalars},
    scalar::{Scalar, fits_signed, get_mask, sign_extend},
    shape::{Leaf, LeafKind},
};

impl Machine<'_, '_> {
    #[inline]
    pub(crate) fn cast(
        &mut self,
        opcode: Opcode,
        flags: Flags,
        from: Leaf,
        to: Leaf,
        value: Scalar,
    ) -> Result<Scalar> {
        use LeafKind::{Float, Pointer};
        if value.is_poison() {
            return Ok(value);
        }
        let Scalar { bits, undefined, .. } = value;
        let signed = sign_extend(bits, from.width);
        let is_poison = flags.contains(Flags::NNEG) && signed < 0
            || flags.contains(Flags::NUW) && bits > get_mask(to.width)
            || flags.contains(Flags::NSW) && undefined == 0 && !fits_signed(signed, to.width);
        if is_poison {
            return Ok(Scalar::POISON);
        }
        Ok(match (opcode, from.kind, to.kind) {
            (Opcode::SExt, ..) => Scalar::with_undef(
                signed as u128,
                sign_extend(undefined, from.width) as u128,
                to.width,
            ),
            (Opcode::AddrSpaceCast, Pointer(from), Pointer(space)) => {
                self.check_address_space_cast(from, space, to.width, value)?;
                value
            }
            (_, Float(from), Float(to)) => {
                let result = float::convert(from, to, bits);
                if float::violates_flags(flags, to, &[result]) {
                    Scalar::POISON
                } else {
                    Scalar::new(result)
                }
            }
            (_, Float(kind), _) => {
                match float::convert_to_integer(kind, bits, to.width, opcode == Opcode::FPToSI) {
                    (integer, true) => integer,
                    (_, false) => Scalar::POISON,
                }
            }
            (_, _, Float(kind)) => Scalar::new(float::convert_from_integer(
                kind,
                bits,
                from.width,
                opcode == Opcode::SIToFP,
            )),
            _ => {
                if opcode == Opcode::PtrToInt {
                    self.memory.expose(value.provenance);
                }
                Scalar::with_undef(bits, undefined, to.width)
            }
        })
    }

    /// Succeeds if the cast is known to preserve the object. All address spaces share one range of
    /// addresses, so such a cast preserves the bits too.
    fn check_address_space_cast(
        &self,
        from: u32,
        to: u32,
        width: u32,
        pointer: Scalar,
    ) -> Result<()> {
        let kind = self.module.target().classify_cast(from, to).kind;
        let object = self.memory.find_object(pointer.provenance);
        let preserves_object = self.module.layout().is_noop_cast(from, to)
            || kind == CastKind::NoOp
            || object.is_some_and(|object| {
                kind == CastKind::PreservesObject || object.address_space == to
            });
        if preserves_object && (pointer.bits | pointer.undefined) <= get_mask(width) {
            return Ok(());
        }
        Err(Stop::cannot_run(format!(
            "neither an `as:` group nor the target defines the cast of this pointer from address space {from} to {to}"
        )))
    }

    /// Reinterprets `values`, each of type `from`, as scalars of type `to`.
    pub(crate) fn bitcast(&mut self, from: Leaf, to: Leaf, values: &[Scalar]) -> Result<Scalars> {
        let keeps_provenance =
            from.width == to.width && matches!(to.kind, LeafKind::Pointer(_) | LeafKind::Byte);
        if keeps_provenance {
            return Ok(values.into());
        }
        let poison_count = values.iter().filter(|value| value.is_poison()).count();
        if to.kind == LeafKind::Byte
            && to.width > from.width
            && (1..values.len()).contains(&poison_count)
        {
            return Err(Stop::unsupported("a byte value that is partially poison"));
        }
        values.iter().for_each(|value| self.memory.expose(value.provenance));
        let (from_width, to_width) = (from.width as usize, to.width as usize);
        let total_width = values.len() * from_width;
        let mut results: Scalars =
            std::iter::repeat_n(Scalar::ZERO, total_width / to_width).collect();
        // On a big-endian target, the first element has the most significant bits.
        let get_index =
            |index, count: usize| if self.memory.is_big_endian { count - 1 - index } else { index };
        let mut bit = 0;
        while bit < total_width {
            let (from_shift, to_shift) = (bit % from_width, bit % to_width);
            let length = (from_width - from_shift).min(to_width - to_shift);
            let (source, mask) =
                (values[get_index(bit / from_width, values.len())], get_mask(length as u32));
            let result = &mut results[get_index(bit / to_width, total_width / to_width)];
            result.bits |= (source.bits >> from_shift & mask) << to_shift;
            result.undefined |= (source.undefined >> from_shift & mask) << to_shift;
            bit += length;
        }
        results
            .iter_mut()
            .filter(|result| result.is_poison())
            .for_each(|result| *result = Scalar::POISON);
        Ok(results)
    }

    #[inline]
    pub(crate) fn compute_gep(&self, gep: &Gep, lane: u32) -> Scalar {
        let base = self.read(gep.base.get_lane(lane));
        if base.is_poison() {
            return base;
        }
        let (width, mask) = (gep.index_width, get_mask(gep.index_width));
        let is_inbounds = gep.flags.contains(Flags::INBOUNDS);
        let object = if is_inbounds { self.memory.find_object(base.provenance) } else { None };
        let bounds = object.and_then(|object| object.get_bounds());
        let is_in_bounds =
            |address: i128| bounds.as_ref().is_none_or(|bounds| bounds.contains(&address));
        let (mut address, mut undefined) = ((base.bits & mask) as i128, base.undefined);
        for step in &gep.steps {
            let index = self.read(step.index.get_lane(lane));
            if index.is_poison() {
                return index;
            }
            undefined |= index.undefined.unbounded_shl(step.scale.trailing_zeros()) & mask;
            let signed_index = sign_extend(index.bits, step.width);
            let offset = sign_extend(signed_index as u128, width) * i128::from(step.scale);
            if offset == 0 {
                continue;
            }
            let next = address + offset;
            let wraps = next as u128 > mask;
            let is_poison = gep.flags.intersects(Flags::INBOUNDS | Flags::NUSW)
                && (wraps || !fits_signed(offset, width))
                || gep.flags.contains(Flags::NUW) && (wraps || offset < 0)
                || !is_in_bounds(address)
                || !is_in_bounds(next)
                || is_inbounds && base.bits == 0 && gep.is_null_invalid;
            if is_poison && undefined == 0 {
                return Scalar::POISON;
            }
            address = next & mask as i128;
        }
        Scalar {
            bits: (base.bits & !mask | address as u128) & !undefined,
            undefined,
            provenance: base.provenance,
        }
    }
}
