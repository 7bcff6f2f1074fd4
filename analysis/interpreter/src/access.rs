//! Checked reads and writes of memory.

use std::ops::Range;

use crate::{
    failure::{Result, Stop},
    memory::{Liveness, Memory, ObjectKind},
    scalar::{Scalar, WILDCARD, get_mask},
    shape::{Leaf, LeafKind},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum AccessKind {
    Read,
    Write,
    /// A `dereferenceable` attribute.
    Dereference,
}

/// A byte of an object.
#[derive(Clone, Copy)]
pub(crate) struct Position {
    pub slot: usize,
    pub offset: usize,
}

impl Position {
    fn to_range(self, size: usize) -> Range<usize> {
        self.offset..self.offset + size
    }
}

impl Memory {
    /// Returns the slot of the object that `pointer` may access.
    #[inline]
    pub(crate) fn find_slot(&self, pointer: Scalar) -> Result<usize> {
        let address = pointer.require_defined("the accessed pointer")? as u64;
        if self.find_object(pointer.provenance).is_some() {
            return Ok(pointer.provenance as u32 as usize);
        }
        if pointer.provenance != WILDCARD {
            return Err(Stop::undefined(
                "dead-object",
                "access to an object whose lifetime has ended",
            ));
        }
        match self.exposed_slots.range(..=address).next_back() {
            Some((start, &slot)) if address - start <= self.objects[slot].size => Ok(slot),
            _ if address == 0 => {
                Err(Stop::undefined("null-access", "access through a null pointer"))
            }
            _ => Err(Stop::undefined(
                "no-provenance",
                format!("access to address {address:#x}, which is in no live, exposed object"),
            )),
        }
    }

    /// Checks an access of `size` bytes through `pointer`. `align` is a power of two.
    #[inline]
    pub(crate) fn resolve(
        &self,
        pointer: Scalar,
        size: u64,
        align: u64,
        kind: AccessKind,
    ) -> Result<Position> {
        let slot = self.find_slot(pointer)?;
        let object = &self.objects[slot];
        let address = pointer.bits as u64;
        let offset = address.wrapping_sub(object.address);
        let action = match kind {
            AccessKind::Read => "read",
            AccessKind::Write => "write",
            AccessKind::Dereference => "`dereferenceable` range",
        };
        let is_write = kind == AccessKind::Write;
        if object.liveness == Liveness::Freed || is_write && object.liveness == Liveness::Inactive {
            return Err(object.report("dead-object", format!("{action} outside the lifetime of")));
        }
        if offset > object.size || size > object.size - offset {
            if let ObjectKind::External(name) = object.kind {
                return Err(Stop::unsupported(format_args!("access to the contents of `@{name}`")));
            }
            let message = format!("{size}-byte {action} at offset {} of", offset as i64);
            return Err(object.report("out-of-bounds", message));
        }
        if address & (align - 1) != 0 {
            let message = format!("misaligned {action} with `align {align}` at offset {offset} of");
            return Err(object.report("misaligned-access", message));
        }
        if is_write && object.is_constant {
            return Err(object.report("constant-write", "write to constant memory:".into()));
        }
        Ok(Position { slot, offset: offset as usize })
    }

    /// Reads `leaf` of the value at `position`. Reading a pointer's bytes as a number exposes it.
    #[inline]
    pub(crate) fn read_leaf(&mut self, position: Position, leaf: Leaf) -> Result<Scalar> {
        let object = &self.objects[position.slot];
        if object.liveness == Liveness::Inactive {
            return Ok(Scalar { provenance: object.deallocation_site.into(), ..Scalar::POISON });
        }
        let start = position.offset + leaf.offset as usize;
        let range = start..start + leaf.width.div_ceil(8) as usize;
        let append_byte = |(bits, undefined): (u128, u128), byte: &[u8; 2]| {
            (bits << 8 | u128::from(byte[0]), undefined << 8 | u128::from(byte[1]))
        };
        let bytes = object.bytes[range.clone()].iter();
        let (bits, undefined) = if self.is_big_endian {
            bytes.fold((0, 0), append_byte)
        } else {
            bytes.rfold((0, 0), append_byte)
        };
        let mask = get_mask(leaf.width);
        let mut value =
            Scalar { bits: bits & mask, undefined: undefined & mask, provenance: WILDCARD };
        if value.is_poison() {
            if leaf.kind == LeafKind::Byte && value.bits & value.undefined != mask {
                return Err(Stop::unsupported("a byte value that is partially poison"));
            }
            return Ok(Scalar::POISON);
        }
        if let Some(provenances) = object.provenances.get(range.clone()) {
            let is_uniform = provenances.iter().all(|&provenance| provenance == provenances[0]);
            if is_uniform && matches!(leaf.kind, LeafKind::Pointer(_) | LeafKind::Byte) {
                value.provenance = provenances[0];
            } else if is_uniform {
                self.expose(provenances[0]);
            } else {
                range.for_each(|index| self.expose(self.objects[position.slot].provenances[index]));
            }
        }
        Ok(value)
    }

    #[inline]
    pub(crate) fn write_leaf(&mut self, position: Position, leaf: Leaf, value: Scalar) {
        let object = &mut self.objects[position.slot];
        let start = position.offset + leaf.offset as usize;
        let range = start..start + leaf.width.div_ceil(8) as usize;
        let (bits, undefined) = (value.bits.to_le_bytes(), value.undefined.to_le_bytes());
        let bytes = &mut object.bytes[range.clone()];
        for (index, byte) in bytes.iter_mut().enumerate() {
            *byte = [bits[index], undefined[index]];
        }
        if self.is_big_endian {
            bytes.reverse();
        }
        let provenance = if value.is_poison() { WILDCARD } else { value.provenance };
        if provenance != WILDCARD {
            object.provenances.resize(object.bytes.len(), WILDCARD);
        }
        if let Some(provenances) = object.provenances.get_mut(range) {
            provenances.fill(provenance);
        }
    }

    pub(crate) fn load(&mut self, pointer: Scalar, leaf: Leaf) -> Result<Scalar> {
        let position = self.resolve(pointer, leaf.width.div_ceil(8).into(), 1, AccessKind::Read)?;
        self.read_leaf(position, leaf)
    }

    pub(crate) fn store(&mut self, pointer: Scalar, leaf: Leaf, value: Scalar) -> Result<()> {
        let position =
            self.resolve(pointer, leaf.width.div_ceil(8).into(), 1, AccessKind::Write)?;
        self.write_leaf(position, leaf, value);
        Ok(())
    }

    /// Returns `size` bytes for overwriting, with their provenance cleared.
    fn get_bytes_mut(&mut self, pointer: Scalar, size: u64) -> Result<&mut [[u8; 2]]> {
        if size == 0 {
            return Ok(&mut []);
        }
        let position = self.resolve(pointer, size, 1, AccessKind::Write)?;
        let (object, range) = (&mut self.objects[position.slot], position.to_range(size as usize));
        if let Some(provenances) = object.provenances.get_mut(range.clone()) {
            provenances.fill(WILDCARD);
        }
        Ok(&mut object.bytes[range])
    }

    pub(crate) fn fill(&mut self, pointer: Scalar, size: u64, byte: Scalar) -> Result<()> {
        self.get_bytes_mut(pointer, size)?.fill([byte.bits as u8, byte.undefined as u8]);
        Ok(())
    }

    pub(crate) fn write_bytes(&mut self, pointer: Scalar, bytes: &[u8]) -> Result<()> {
        let destination = self.get_bytes_mut(pointer, bytes.len() as u64)?;
        destination.iter_mut().zip(bytes).for_each(|(slot, &byte)| *slot = [byte, 0]);
        Ok(())
    }

    pub(crate) fn write_string(&mut self, pointer: Scalar, bytes: &[u8]) -> Result<()> {
        self.write_bytes(pointer, &[bytes, &[0]].concat())
    }

    /// Reads `size` bytes for a library function. `undef` bits are read as zero.
    pub(crate) fn read_bytes(&self, pointer: Scalar, size: u64) -> Result<Vec<u8>> {
        if size == 0 {
            return Ok(Vec::new());
        }
        let position = self.resolve(pointer, size, 1, AccessKind::Read)?;
        let bytes = &self.objects[position.slot].bytes[position.to_range(size as usize)];
        Ok(bytes.iter().map(|byte| byte[0]).collect())
    }

    /// Reads at most `max_length` bytes, up to and excluding the first that `is_end` accepts.
    pub(crate) fn read_until(
        &self,
        pointer: Scalar,
        max_length: u64,
        is_end: impl Fn(u8) -> bool,
    ) -> Result<Vec<u8>> {
        if max_length == 0 {
            return Ok(Vec::new());
        }
        let position = self.resolve(pointer, 1, 1, AccessKind::Read)?;
        let bytes = self.objects[position.slot].bytes[position.offset..].iter().map(|byte| byte[0]);
        let text: Vec<_> =
            bytes.take(max_length as usize).take_while(|&byte| !is_end(byte)).collect();
        self.resolve(pointer, max_length.min(text.len() as u64 + 1), 1, AccessKind::Read)?;
        Ok(text)
    }

    pub(crate) fn read_string(&self, pointer: Scalar) -> Result<Vec<u8>> {
        self.read_until(pointer, u64::MAX, |byte| byte == 0)
    }

    /// Copies bytes with their undefined bits and provenance. Unless `may_overlap`, the two ranges
    /// must be equal or disjoint.
    pub(crate) fn copy(
        &mut self,
        destination: Scalar,
        source: Scalar,
        size: u64,
        may_overlap: bool,
    ) -> Result<()> {
        if size == 0 {
            return Ok(());
        }
        let from = self.resolve(source, size, 1, AccessKind::Read)?;
        let to = self.resolve(destination, size, 1, AccessKind::Write)?;
        let size = size as usize;
        let (source_range, destination_range) = (from.to_range(size), to.to_range(size));
        let Ok([source, destination]) = self.objects.get_disjoint_mut([from.slot, to.slot]) else {
            let object = &mut self.objects[to.slot];
            if !may_overlap && (1..size).contains(&from.offset.abs_diff(to.offset)) {
                return Err(object
                    .report("overlapping-copy", "`memcpy` between overlapping ranges of".into()));
            }
            object.bytes.copy_within(source_range.clone(), to.offset);
            if !object.provenances.is_empty() {
                object.provenances.copy_within(source_range, to.offset);
            }
            return Ok(());
        };
        destination.bytes[destination_range.clone()]
            .copy_from_slice(&source.bytes[source_range.clone()]);
        if let Some(provenances) = source.provenances.get(source_range) {
            destination.provenances.resize(destination.bytes.len(), WILDCARD);
            destination.provenances[destination_range].copy_from_slice(provenances);
        } else if let Some(provenances) = destination.provenances.get_mut(destination_range) {
            provenances.fill(WILDCARD);
        }
        Ok(())
    }
}
