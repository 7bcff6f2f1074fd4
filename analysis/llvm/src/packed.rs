//! The packed encodings of values, instructions and operands. They account for most of a module's
//! memory, and zeroing new pages is a large part of a cold check's time.
//!
//! Each encoding stores the common case inline, and otherwise an index into a pool of [`Overflow`].

use std::ops::Deref;

use irlens_base::{TextRange, TextSize};
use irlens_syntax::ll::{AtomicOrdering, Predicate};
use thin_vec::ThinVec;

use super::{
    Access, Align, BlockId, InstId, InstPayload, LocalName, Operand, PoolRange, ValueId, ValueKind,
};

/// The values that do not fit their packed encoding.
#[derive(Default)]
pub(super) struct Overflow {
    pub(super) ranges: ThinVec<PoolRange>,
    pub(super) kinds: Vec<ValueKind>,
    pub(super) operands: ThinVec<Operand>,
    pub(super) payloads: Vec<InstPayload>,
    /// Sorted by `InstId`.
    pub(super) names: ThinVec<(InstId, LocalName)>,
}

fn push_to_pool<T>(pool: &mut (impl Extend<T> + Deref<Target = [T]>), entry: T) -> u32 {
    pool.extend([entry]);
    pool.len() as u32 - 1
}

/// A [`PoolRange`] or a range of text: 23 bits of start, then 8 of length.
#[derive(Clone, Copy, Default)]
pub(super) struct PackedRange(u32);

impl PackedRange {
    const POOLED: u32 = 1 << 31;

    #[inline]
    pub(super) fn new(range: PoolRange, overflow: &mut Overflow) -> Self {
        match range.end - range.start {
            length @ ..256 if range.start < 1 << 23 => PackedRange(range.start << 8 | length),
            _ => PackedRange(Self::POOLED | push_to_pool(&mut overflow.ranges, range)),
        }
    }

    #[inline]
    pub(super) fn from_text_range(range: TextRange, overflow: &mut Overflow) -> Self {
        PackedRange::new(
            PoolRange { start: range.start().into(), end: range.end().into() },
            overflow,
        )
    }

    #[inline]
    pub(super) fn to_pool_range(self, overflow: &Overflow) -> PoolRange {
        if self.0 >= Self::POOLED {
            return overflow.ranges[(self.0 - Self::POOLED) as usize];
        }
        PoolRange { start: self.0 >> 8, end: (self.0 >> 8) + (self.0 & 255) }
    }

    #[inline]
    pub(super) fn to_text_range(self, overflow: &Overflow) -> TextRange {
        let PoolRange { start, end } = self.to_pool_range(overflow);
        TextRange::new(start.into(), end.into())
    }
}

/// A [`ValueKind`]: a 30-bit payload, then a 2-bit tag. Every value takes at least two bytes of
/// text, so ids fit.
#[derive(Clone, Copy)]
pub(super) struct PackedKind(u32);

impl PackedKind {
    const INST: u32 = 0;
    const BLOCK: u32 = 1;
    const INT: u32 = 2;
    const POOLED: u32 = 3;
    const INVALID: u32 = u32::MAX;

    #[inline]
    pub(super) fn new(kind: ValueKind, overflow: &mut Overflow) -> Self {
        PackedKind(match kind {
            ValueKind::Inst(id) => id.as_u32() << 2 | Self::INST,
            ValueKind::Block(id) => id.as_u32() << 2 | Self::BLOCK,
            ValueKind::Int(int) if int.unsigned_abs() < 1 << 29 => (int as u32) << 2 | Self::INT,
            ValueKind::Invalid => Self::INVALID,
            _ => push_to_pool(&mut overflow.kinds, kind) << 2 | Self::POOLED,
        })
    }

    #[inline]
    pub(super) fn as_inst(self) -> Option<InstId> {
        (self.0 & 3 == Self::INST).then(|| InstId::from_u32(self.0 >> 2))
    }

    #[inline]
    pub(super) fn as_block(self) -> Option<BlockId> {
        (self.0 & 3 == Self::BLOCK).then(|| BlockId::from_u32(self.0 >> 2))
    }

    #[inline]
    pub(super) fn unpack(self, overflow: &Overflow) -> ValueKind {
        match self.0 & 3 {
            Self::INST => ValueKind::Inst(InstId::from_u32(self.0 >> 2)),
            Self::BLOCK => ValueKind::Block(BlockId::from_u32(self.0 >> 2)),
            Self::INT => ValueKind::Int((self.0 as i32 >> 2).into()),
            _ if self.0 == Self::INVALID => ValueKind::Invalid,
            _ => overflow.kinds[(self.0 >> 2) as usize],
        }
    }
}

/// An [`Operand`]. From the most significant bit: 24 bits of value id, 24 of start offset, 8 of
/// prefix length (the type and attributes) and 8 of value length. If the value length is zero, the
/// other bits are an index into the pool.
#[derive(Clone, Copy)]
pub(super) struct PackedOperand(u64);

const _: () = assert!(size_of::<PackedOperand>() == 8);

impl PackedOperand {
    #[inline]
    pub(super) fn new(operand: Operand, overflow: &mut Overflow) -> Self {
        let Operand { value, range, start } = operand;
        let [start, prefix_length, length] =
            [start, range.start() - start, range.len()].map(|size| u64::from(u32::from(size)));
        let value = u64::from(value.as_u32());
        PackedOperand(
            match (value | start) < 1 << 24 && (prefix_length | length) < 256 && length > 0 {
                true => value << 40 | start << 16 | prefix_length << 8 | length,
                false => u64::from(push_to_pool(&mut overflow.operands, operand)) << 8,
            },
        )
    }

    #[inline]
    pub(super) fn unpack(self, overflow: &Overflow) -> Operand {
        let extract_bits = |shift: u32, bits: u32| (self.0 >> shift) as u32 & ((1 << bits) - 1);
        let (start, prefix_length, length) =
            (extract_bits(16, 24), extract_bits(8, 8), extract_bits(0, 8));
        if length == 0 {
            return overflow.operands[(self.0 >> 8) as usize];
        }
        let range = TextRange::at((start + prefix_length).into(), length.into());
        Operand { value: ValueId::from_u32(extract_bits(40, 24)), range, start: start.into() }
    }
}

/// A [`LocalName`] that is written at the start of its instruction, if at all.
#[derive(Clone, Copy)]
pub(super) enum PackedName {
    None,
    Written { length: u8 },
    Pooled,
}

impl PackedName {
    #[inline]
    pub(super) fn new(name: LocalName, inst: InstId, overflow: &mut Overflow) -> Self {
        match name {
            LocalName::None => Self::None,
            LocalName::Written(range) if let Ok(length) = u32::from(range.len()).try_into() => {
                Self::Written { length }
            }
            _ => {
                overflow.names.push((inst, name));
                Self::Pooled
            }
        }
    }

    #[inline]
    pub(super) fn unpack(self, inst: InstId, start: TextSize, overflow: &Overflow) -> LocalName {
        match self {
            Self::None => LocalName::None,
            Self::Written { length } => {
                LocalName::Written(TextRange::at(start, u32::from(length).into()))
            }
            Self::Pooled => overflow.names[overflow.names.partition_point(|&(id, _)| id < inst)].1,
        }
    }
}

/// An [`InstPayload`]. Indices are stored as byte arrays to avoid padding.
#[derive(Clone, Copy)]
pub(super) enum PackedPayload {
    None,
    Compare(Predicate),
    Plain { align: Option<Align>, ordering: Option<AtomicOrdering> },
    Call([u8; 4]),
    Pooled([u8; 4]),
}

impl PackedPayload {
    #[inline]
    pub(super) fn new(payload: InstPayload, overflow: &mut Overflow) -> Self {
        match payload {
            InstPayload::None => Self::None,
            InstPayload::Compare(predicate) => Self::Compare(predicate),
            InstPayload::Call(index) => Self::Call(index.to_ne_bytes()),
            InstPayload::Access(Access {
                align,
                ordering,
                failure_ordering: None,
                operation: None,
                scope: None,
            }) => Self::Plain { align, ordering },
            _ => Self::Pooled(push_to_pool(&mut overflow.payloads, payload).to_ne_bytes()),
        }
    }

    #[inline]
    pub(super) fn as_call(self) -> Option<u32> {
        if let Self::Call(index) = self { Some(u32::from_ne_bytes(index)) } else { None }
    }

    #[inline]
    pub(super) fn unpack(self, overflow: &Overflow) -> InstPayload {
        match self {
            Self::None => InstPayload::None,
            Self::Compare(predicate) => InstPayload::Compare(predicate),
            Self::Plain { align, ordering } => {
                InstPayload::Access(Access { align, ordering, ..Access::default() })
            }
            Self::Call(index) => InstPayload::Call(u32::from_ne_bytes(index)),
            Self::Pooled(index) => overflow.payloads[u32::from_ne_bytes(index) as usize],
        }
    }
}
