//! The handles to an instruction and to a call.

use std::fmt;

use irlens_base::{Name, TextRange};
use irlens_syntax::ll::{Opcode, Predicate};
use itertools::Itertools;

use super::{
    Access, Align, Attachment, Attribute, BlockId, Body, Bundle, InstId, InstPayload, Intrinsic,
    Md, Operands, Signature, Type, Value,
    body::{CallData, InstData},
};

bitflags::bitflags! {
    /// The keywords that qualify an instruction. Each flag's name is its keyword, `_` for `-`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u32 {
        const NUW = 1;
        const NSW = 1 << 1;
        const EXACT = 1 << 2;
        const DISJOINT = 1 << 3;
        const NNEG = 1 << 4;
        const SAMESIGN = 1 << 5;
        const INBOUNDS = 1 << 6;
        const NUSW = 1 << 7;
        const INRANGE = 1 << 8;
        const VOLATILE = 1 << 9;
        const WEAK = 1 << 10;
        const NNAN = 1 << 11;
        const NINF = 1 << 12;
        const NSZ = 1 << 13;
        const ARCP = 1 << 14;
        const CONTRACT = 1 << 15;
        const AFN = 1 << 16;
        const REASSOC = 1 << 17;
        const FAST = 0x7f << 11;
        const TAIL = 1 << 18;
        const MUSTTAIL = 1 << 19;
        const NOTAIL = 1 << 20;
        const INALLOCA = 1 << 21;
        const SWIFTERROR = 1 << 22;
        const CLEANUP = 1 << 23;
        const ELEMENTWISE = 1 << 24;
        /// A `musttail` call passes `...` on.
        const FORWARDS_VARARGS = 1 << 26;
        /// A `catchswitch` or `cleanupret` ends in `unwind to caller`.
        const UNWINDS_TO_CALLER = 1 << 27;
        /// An error was reported in the instruction, so its operands and payload may be missing or
        /// wrong. Checks skip it, and analyses treat it conservatively.
        const BROKEN = 1 << 31;
    }
}

/// An instruction, debug record or constant expression.
///
/// Operands are in source order, and blocks are operands of type `label`:
///
/// | Opcode | Operands |
/// |---|---|
/// | `store` | value, pointer |
/// | `alloca` | the count, if written |
/// | `phi` | value, block, value, block... |
/// | `switch` | value, default block, then constant and block for each case |
/// | `extractvalue`, `insertvalue` | aggregate, (value,) then each index as an `i32` constant |
/// | `call`, `invoke`, `callbr` | callee, arguments, bundle operands, then destinations |
/// | `landingpad` | one per clause; a `filter` has array type, a `catch` does not |
/// | `catchswitch`, `cleanupret` | the pad, then the handlers and the unwind block, if any |
#[derive(Clone, Copy)]
pub struct Inst<'a> {
    pub body: &'a Body,
    pub(super) data: &'a InstData,
}

impl<'a> Inst<'a> {
    #[inline]
    pub fn opcode(self) -> Opcode {
        self.data.opcode
    }

    #[inline]
    pub fn flags(self) -> Flags {
        self.data.flags
    }

    #[inline]
    pub fn is_broken(self) -> bool {
        self.flags().contains(Flags::BROKEN)
    }

    /// The result value. It has type `void` if the instruction produces none.
    #[inline]
    pub fn value(self) -> Value<'a> {
        self.body.get_value(self.data.value)
    }

    #[inline]
    pub fn ty(self) -> Type {
        self.value().ty()
    }

    /// `None` for a constant expression.
    #[inline]
    pub fn id(self) -> Option<InstId> {
        self.body.values[self.data.value].kind.as_inst()
    }

    /// `None` for a constant expression.
    #[inline]
    pub fn block(self) -> Option<BlockId> {
        self.data.block.expand()
    }

    /// From its name to its last attachment.
    #[inline]
    pub fn range(self) -> TextRange {
        self.data.range.to_text_range(&self.body.overflow)
    }

    pub fn text(self) -> &'a str {
        &self.body.text[self.range()]
    }

    /// The operands with their ranges.
    #[inline]
    pub fn uses(self) -> Operands<'a> {
        self.body.get_operands_in_range(self.data.operands.to_pool_range(&self.body.overflow))
    }

    #[inline]
    pub fn operands(
        self,
    ) -> impl DoubleEndedIterator<Item = Value<'a>> + ExactSizeIterator + Clone {
        self.uses().values()
    }

    #[inline]
    pub fn get_operand(self, index: usize) -> Option<Value<'a>> {
        self.uses().get_value(index)
    }

    #[inline]
    pub fn payload(self) -> InstPayload {
        self.data.payload.unpack(&self.body.overflow)
    }

    pub fn predicate(self) -> Option<Predicate> {
        if let InstPayload::Compare(predicate) = self.payload() { Some(predicate) } else { None }
    }

    #[inline]
    pub fn access(self) -> Option<Access> {
        if let InstPayload::Access(access) = self.payload() { Some(access) } else { None }
    }

    /// The written alignment of an access or `alloca`.
    pub fn align(self) -> Option<Align> {
        match self.payload() {
            InstPayload::Alloca { align, .. } | InstPayload::Access(Access { align, .. }) => align,
            _ => None,
        }
    }

    /// The pointer and the accessed type of a `load`, `store`, `cmpxchg` or `atomicrmw`.
    #[inline]
    pub fn accessed_pointer_and_type(self) -> Option<(Value<'a>, Type)> {
        match self.opcode() {
            _ if self.is_broken() => None,
            Opcode::Load => Some((self.get_operand(0)?, self.ty())),
            Opcode::Store => Some((self.get_operand(1)?, self.get_operand(0)?.ty())),
            Opcode::CmpXchg | Opcode::AtomicRmw => {
                Some((self.get_operand(0)?, self.get_operand(1)?.ty()))
            }
            _ => None,
        }
    }

    /// A terminator's successors, one for each edge.
    pub fn successors(self) -> impl DoubleEndedIterator<Item = BlockId> + Clone {
        let skip_count = match self.as_call() {
            _ if !self.opcode().is_terminator() => self.uses().len(),
            Some(call) => call.first_successor_index(),
            None => 0,
        };
        self.operands().skip(skip_count).filter_map(Value::as_block)
    }

    /// A phi's incoming values and their blocks.
    pub fn incoming(self) -> impl Iterator<Item = (Value<'a>, BlockId)> + Clone {
        self.operands().tuples().filter_map(|(value, block)| Some((value, block.as_block()?)))
    }

    #[inline]
    pub fn as_call(self) -> Option<Call<'a>> {
        let index = self.data.payload.as_call()?;
        Some(Call { inst: self, data: &self.body.calls[index as usize] })
    }

    /// The name of the intrinsic that it calls, such as `"memcpy"`.
    pub fn intrinsic_name(self) -> Option<&'static str> {
        self.as_call()?.intrinsic_name()
    }

    /// How many elements an `alloca` reserves, if that is a constant.
    pub fn alloca_count(self) -> Option<u64> {
        self.get_operand(0).map_or(Some(1), Value::as_uint)
    }

    #[inline]
    pub fn attachments(self) -> impl ExactSizeIterator<Item = Attachment<'a>> {
        self.body.iter_attachments(self.data.attachments.to_pool_range(&self.body.overflow))
    }

    /// The attachment of a `kind` such as `"tbaa"`. As in LLVM, the last of several takes
    /// precedence.
    pub fn get_attachment(self, kind: &str) -> Option<Md<'a>> {
        self.attachments().filter(|attachment| attachment.kind() == kind).last().map(Attachment::md)
    }

    /// The arguments of a debug record.
    pub fn record_operands(self) -> impl ExactSizeIterator<Item = Md<'a>> {
        let list =
            if let InstPayload::Record(list) = self.payload() { list } else { Default::default() };
        self.body.get_md_operands_in_range(list)
    }
}

impl PartialEq for Inst<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.data, other.data)
    }
}

impl Eq for Inst<'_> {}

impl fmt::Debug for Inst<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.text())
    }
}

/// A `call`, `invoke` or `callbr` that has its callee and arguments.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub inst: Inst<'a>,
    data: &'a CallData,
}

impl<'a> Call<'a> {
    #[inline]
    pub fn callee(self) -> Value<'a> {
        self.inst.body.get_value(self.inst.uses().get_in_bounds(0).value)
    }

    #[inline]
    pub fn callee_name(self) -> Option<Name> {
        self.callee().as_global()
    }

    /// The name of the intrinsic that is called, such as `"memcpy"`.
    pub fn intrinsic_name(self) -> Option<&'static str> {
        Some(Intrinsic::from_call(self)?.name)
    }

    /// The function type at this call, which need not be the callee's.
    #[inline]
    pub fn function_type(self) -> Type {
        self.data.ty
    }

    pub fn signature(self) -> Option<&'static Signature> {
        self.data.ty.signature()
    }

    /// The calling convention's number; 0 is `ccc`.
    pub fn calling_convention(self) -> u32 {
        self.data.convention
    }

    #[inline]
    pub fn argument_uses(self) -> Operands<'a> {
        self.inst.uses().slice(1..=self.data.arguments as usize)
    }

    pub fn arguments(self) -> impl ExactSizeIterator<Item = Value<'a>> + Clone {
        self.argument_uses().values()
    }

    pub fn get_argument(self, index: usize) -> Option<Value<'a>> {
        self.argument_uses().get_value(index)
    }

    /// As written at the call. `Module::iter_call_attributes` adds groups and the callee's.
    #[inline]
    pub fn attributes(self) -> &'a [Attribute] {
        let body = self.inst.body;
        &body.attributes[self.data.attributes.to_pool_range(&body.overflow).range()]
    }

    /// The operand index of the first successor of an `invoke` or `callbr`.
    pub fn first_successor_index(self) -> usize {
        self.bundles().last().map_or(1 + self.data.arguments as usize, |last| last.operands.end)
    }

    pub fn bundles(self) -> &'a [Bundle] {
        let body = self.inst.body;
        &body.bundles[self.data.bundles.to_pool_range(&body.overflow).range()]
    }

    /// The first operand bundle with this tag.
    pub fn get_bundle(self, tag: &str) -> Option<&'a Bundle> {
        self.bundles().iter().find(|bundle| bundle.tag.as_str() == tag)
    }
}
