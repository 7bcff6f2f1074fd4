//! The arenas that hold values, instructions, blocks and metadata, with their source ranges.
//!
//! Other crates read them through the handles [`Value`], [`Inst`] and [`Md`](super::Md), so this
//! storage can change freely.

use std::{ops::Range, sync::OnceLock};

use cranelift_entity::{EntityRef, PrimaryMap, entity_impl, packed_option::PackedOption};
pub use irlens_base::graph::BlockId;
use irlens_base::{ChunkId, Name, SharedText, TextRange, TextSize};
use irlens_syntax::ll::{AtomicOrdering, Opcode, Predicate, RmwOp};
use num_bigint::BigInt;
use thin_vec::ThinVec;

use super::{
    Attribute, Flags, Inst, Operand, Type, Value,
    metadata::{AttachmentData, MdNodeData, MdOperand},
    packed::{Overflow, PackedKind, PackedName, PackedOperand, PackedPayload, PackedRange},
};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ValueId(u32);
entity_impl!(ValueId, "value");

/// Ids increase in source order, so within a block they give the execution order.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct InstId(u32);
entity_impl!(InstId, "inst");

/// A range of indices into one of a body's pools.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PoolRange {
    pub(super) start: u32,
    pub(super) end: u32,
}

impl PoolRange {
    #[inline]
    pub(super) fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// The storage of one global: a function's parameters and instructions, or a variable's
/// initializer. Each chunk has one more for its metadata nodes. Rarely used pools are `ThinVec`s,
/// which take one word.
#[derive(Default)]
pub struct Body {
    pub chunk: ChunkId,
    /// The whole chunk, to which all ranges are relative.
    pub text: SharedText,
    pub(super) values: PrimaryMap<ValueId, ValueData>,
    pub(super) insts: PrimaryMap<InstId, InstData>,
    /// Constant expressions, stored as instructions without a block.
    pub(super) expressions: ThinVec<InstData>,
    pub(super) blocks: PrimaryMap<BlockId, BlockData>,
    pub(super) parameters: ThinVec<Parameter>,
    pub(super) operands: Vec<PackedOperand>,
    pub(super) calls: Vec<CallData>,
    pub(super) bundles: ThinVec<Bundle>,
    pub(super) attributes: Vec<Attribute>,
    pub(super) owner_attributes: PoolRange,
    pub(super) attachments: Vec<AttachmentData>,
    pub(super) md_nodes: Vec<MdNodeData>,
    pub(super) md_operands: Vec<MdOperand>,
    pub(super) out_of_line: ThinVec<OutOfLineValue>,
    pub(super) overflow: Overflow,
    /// For each value, the index of its first use among the operands. Built only for long bodies.
    pub(super) first_use_indices: OnceLock<ThinVec<u32>>,
}

#[derive(Clone, Copy)]
#[repr(C, packed(4))]
pub(super) struct ValueData {
    pub(super) ty: Type,
    pub(super) kind: PackedKind,
}

/// The kind of a value. Within a body, equal scalar constants and equal globals share one value,
/// except for the numbers in a long initializer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ValueKind {
    /// A placeholder for a value whose error was already reported. It has the written type.
    Invalid,
    Argument(u32),
    Inst(InstId),
    Block(BlockId),
    /// A constant expression; [`Value::as_operator`] reads it like an instruction.
    Expression(u32),
    /// Truncated to its type, then sign-extended: `i1 true` and `i8 255` are both -1.
    Int(i64),
    /// The bits of the nearest `f64`.
    Float(u64),
    Null,
    Undef,
    Poison,
    /// `zeroinitializer` of a type other than an integer, floating-point or pointer type.
    Zero,
    NoneToken,
    /// It may be undefined, or have another type: `verify` reports that.
    Global(Name),
    DsoLocalEquivalent(Name),
    NoCfi(Name),
    /// An array, struct or vector; see [`Value::elements`].
    Aggregate(PoolRange),
    /// `splat (...)`, with one element.
    Splat(PoolRange),
    /// `ptrauth (...)`, with its operands as elements.
    PtrAuth(PoolRange),
    /// `c"..."`: the range between the quotes.
    Bytes(TextRange),
    /// A `metadata` argument; see [`Value::as_metadata`].
    Metadata(u32),
    /// See [`Value::as_out_of_line`].
    OutOfLine(u32),
}

/// Values that are too large for [`ValueKind`].
#[derive(Clone, Debug)]
pub enum OutOfLineValue {
    /// An integer that does not fit [`ValueKind::Int`], signed in the same way.
    WideInt(BigInt),
    BlockAddress {
        function: Name,
        block: Name,
        block_range: TextRange,
    },
    /// `constraints` is the range between the quotes.
    InlineAsm {
        constraints: TextRange,
        side_effects: bool,
        can_unwind: bool,
    },
}

/// How a local value or block is named.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LocalName {
    /// The instruction has no result.
    None,
    /// The token: `%x`, `%7`, or a label with its colon.
    Written(TextRange),
    /// The value is unnamed, and implicitly has this number.
    Implicit(u32),
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub value: ValueId,
    pub name: LocalName,
    pub type_range: TextRange,
    /// From its type to its name.
    pub range: TextRange,
}

#[derive(Clone, Copy)]
pub(super) struct BlockData {
    pub(super) value: ValueId,
    pub(super) name: LocalName,
    pub(super) insts: PoolRange,
    pub(super) range: TextRange,
}

#[derive(Clone, Copy)]
pub(super) struct InstData {
    pub(super) opcode: Opcode,
    pub(super) flags: Flags,
    pub(super) value: ValueId,
    pub(super) block: PackedOption<BlockId>,
    pub(super) name: PackedName,
    pub(super) operands: PackedRange,
    pub(super) attachments: PackedRange,
    pub(super) payload: PackedPayload,
    pub(super) range: PackedRange,
}

// These sizes determine a module's memory use.
const _: () = assert!(size_of::<InstData>() == 32);
const _: () = assert!(size_of::<ValueData>() <= 12);

/// A power of two, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Align {
    pub log2: u8,
}

impl Align {
    pub fn bytes(self) -> u64 {
        1 << self.log2
    }
}

/// The opcode-specific data of an instruction, besides its operands and flags.
#[derive(Clone, Copy, Debug)]
pub enum InstPayload {
    None,
    Compare(Predicate),
    Alloca {
        ty: Type,
        align: Option<Align>,
    },
    Gep {
        source: Type,
    },
    /// Loads, stores, fences and atomics.
    Access(Access),
    /// Calls, invokes and callbrs; see [`Inst::as_call`].
    Call(u32),
    /// Debug records; see [`Inst::record_operands`].
    Record(PoolRange),
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Access {
    /// As written; the default is the type's ABI alignment.
    pub align: Option<Align>,
    /// `None` when not atomic.
    pub ordering: Option<AtomicOrdering>,
    /// Of a `cmpxchg`.
    pub failure_ordering: Option<AtomicOrdering>,
    pub operation: Option<RmwOp>,
    pub scope: Option<Name>,
}

#[derive(Clone, Copy)]
pub(super) struct CallData {
    /// The function type: written, or made from the arguments.
    pub(super) ty: Type,
    pub(super) convention: u32,
    pub(super) arguments: u32,
    pub(super) attributes: PackedRange,
    pub(super) bundles: PackedRange,
}

#[derive(Clone, Debug)]
pub struct Bundle {
    pub tag: Name,
    /// Indices into the call's operands.
    pub operands: Range<usize>,
    pub range: TextRange,
}

impl Body {
    /// The attributes of the global that owns this body, with groups unexpanded.
    pub fn owner_attributes(&self) -> &[Attribute] {
        &self.attributes[self.owner_attributes.range()]
    }

    pub(super) fn find_first_use(&self, value: ValueId) -> Option<Operand> {
        const MAX_LINEAR_SEARCH_LENGTH: usize = 1024;
        let operands = self.all_operands();
        if operands.len() <= MAX_LINEAR_SEARCH_LENGTH {
            return operands.iter().find(|operand| operand.value == value);
        }
        let indices = self.first_use_indices.get_or_init(|| {
            let mut indices = thin_vec::thin_vec![u32::MAX; self.values.len()];
            for (index, operand) in operands.iter().enumerate().rev() {
                indices[operand.value.index()] = index as u32;
            }
            indices
        });
        operands.get(*indices.get(value.index())? as usize)
    }

    #[inline]
    pub fn get_value(&self, id: ValueId) -> Value<'_> {
        Value { body: self, id }
    }

    #[inline]
    pub fn get_inst(&self, id: InstId) -> Inst<'_> {
        Inst { body: self, data: &self.insts[id] }
    }

    /// Every value, constants included. Size side tables by its length.
    pub fn values(&self) -> impl ExactSizeIterator<Item = Value<'_>> {
        self.values.keys().map(|id| self.get_value(id))
    }

    /// Every instruction and debug record, in source order.
    pub fn insts(&self) -> impl DoubleEndedIterator<Item = Inst<'_>> + ExactSizeIterator {
        self.insts.values().map(|data| Inst { body: self, data })
    }

    /// Every constant expression.
    pub fn expressions(&self) -> impl Iterator<Item = Inst<'_>> {
        self.expressions.iter().map(|data| Inst { body: self, data })
    }

    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = BlockId> + ExactSizeIterator + use<> {
        self.blocks.keys()
    }

    /// A block's instructions and debug records. In broken text it may be empty.
    pub fn iter_block_insts(
        &self,
        block: BlockId,
    ) -> impl DoubleEndedIterator<Item = Inst<'_>> + ExactSizeIterator + Clone {
        let insts = &self.insts.as_values_slice()[self.blocks[block].insts.range()];
        insts.iter().map(|data| Inst { body: self, data })
    }

    /// `None` only in broken text.
    pub fn get_terminator(&self, block: BlockId) -> Option<Inst<'_>> {
        self.iter_block_insts(block).next_back().filter(|last| last.opcode().is_terminator())
    }

    /// The block as a `label` value, which prints as `%name`.
    pub fn get_label(&self, block: BlockId) -> Value<'_> {
        self.get_value(self.blocks[block].value)
    }

    /// From the label, or the first instruction, to the last instruction.
    pub fn get_block_range(&self, block: BlockId) -> TextRange {
        self.blocks[block].range
    }

    /// The instruction at `offset`, which may be at its very end.
    pub fn find_inst_at(&self, offset: TextSize) -> Option<Inst<'_>> {
        let insts = self.insts.as_values_slice();
        let inst = |data| Inst { body: self, data };
        let preceding_count = insts
            .partition_point(|data| data.range.to_text_range(&self.overflow).start() <= offset);
        insts[..preceding_count].last().map(inst).filter(|inst| offset <= inst.range().end())
    }

    /// The last block that starts at or before `offset`.
    pub fn find_block_at(&self, offset: TextSize) -> Option<BlockId> {
        let blocks = self.blocks.as_values_slice();
        blocks
            .partition_point(|block| block.range.start() <= offset)
            .checked_sub(1)
            .map(BlockId::new)
    }

    /// The value of each parameter.
    pub fn arguments(&self) -> impl Iterator<Item = Value<'_>> {
        self.parameters.iter().map(|parameter| self.get_value(parameter.value))
    }

    /// The arguments, blocks and instructions that have an explicit name or an implicit number.
    pub fn locals(&self) -> impl Iterator<Item = Value<'_>> {
        self.values().filter(|value| value.local_name() != LocalName::None)
    }

    /// The local with this canonical name, which has no sigil. It takes linear time.
    pub fn find_local(&self, name: &str) -> Option<Value<'_>> {
        self.locals().find(|value| value.name().is_some_and(|local_name| local_name == name))
    }
}
