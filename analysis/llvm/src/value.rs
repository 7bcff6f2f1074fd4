//! The handle to a value.

use std::{
    borrow::Cow,
    fmt,
    hash::{Hash, Hasher},
};

use irlens_base::{Name, TextRange};
use num_bigint::BigInt;

use super::{
    BlockId, Body, Inst, LocalName, Md, Opcode, Operands, OutOfLineValue, PoolRange, Type, ValueId,
    ValueKind,
};

/// An argument, instruction result, block or constant. It prints as it is written in an operand.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub body: &'a Body,
    pub id: ValueId,
}

impl<'a> Value<'a> {
    #[inline]
    pub fn ty(self) -> Type {
        self.body.values[self.id].ty
    }

    #[inline]
    pub fn kind(self) -> ValueKind {
        self.body.values[self.id].kind.unpack(&self.body.overflow)
    }

    #[inline]
    pub fn as_inst(self) -> Option<Inst<'a>> {
        Some(self.body.get_inst(self.body.values[self.id].kind.as_inst()?))
    }

    /// The instruction that computes this value, if it has this opcode.
    #[inline]
    pub fn as_inst_with_opcode(self, opcode: Opcode) -> Option<Inst<'a>> {
        self.as_inst().filter(|inst| inst.opcode() == opcode)
    }

    /// The instruction or constant expression that computes this value.
    #[inline]
    pub fn as_operator(self) -> Option<Inst<'a>> {
        match self.kind() {
            ValueKind::Expression(index) => {
                Some(Inst { body: self.body, data: &self.body.expressions[index as usize] })
            }
            _ => self.as_inst(),
        }
    }

    #[inline]
    pub fn as_block(self) -> Option<BlockId> {
        self.body.values[self.id].kind.as_block()
    }

    #[inline]
    pub fn as_global(self) -> Option<Name> {
        if let ValueKind::Global(name) = self.kind() { Some(name) } else { None }
    }

    /// A scalar integer constant, sign-extended.
    #[inline]
    pub fn as_int(self) -> Option<i64> {
        if let ValueKind::Int(value) = self.kind() { Some(value) } else { None }
    }

    /// A scalar integer constant, zero-extended, if that fits.
    pub fn as_uint(self) -> Option<u64> {
        let (value, bits) = (self.as_int()?, self.ty().int_bits()?);
        match bits {
            ..64 => Some(value as u64 & ((1 << bits) - 1)),
            64 => Some(value as u64),
            _ => u64::try_from(value).ok(),
        }
    }

    /// Whether it is a scalar integer constant, of any width.
    #[inline]
    pub fn is_int_constant(self) -> bool {
        self.as_int().is_some() || matches!(self.as_out_of_line(), Some(OutOfLineValue::WideInt(_)))
    }

    /// A scalar integer constant of any width, sign-extended.
    pub fn as_big_int(self) -> Option<BigInt> {
        match self.as_out_of_line() {
            Some(OutOfLineValue::WideInt(wide)) => Some(wide.clone()),
            _ => self.as_int().map(BigInt::from),
        }
    }

    /// The pointer under any casts and GEPs with zero indices, like LLVM's `stripPointerCasts`.
    pub fn strip_pointer_casts(self) -> Value<'a> {
        self.strip_casts_and_geps(|gep| {
            gep.operands().skip(1).all(|index| index.as_int() == Some(0))
        })
    }

    /// The pointer under any casts, and under the GEPs that `is_stripped` accepts.
    pub fn strip_casts_and_geps(self, is_stripped: impl Fn(Inst) -> bool) -> Value<'a> {
        // Unreachable code may contain a cycle of casts.
        const MAX_CHAIN_LENGTH: usize = 1000;
        let get_source = |value: &Value<'a>| {
            let inst = value.as_operator()?;
            let keeps_address = match inst.opcode() {
                Opcode::BitCast | Opcode::AddrSpaceCast => true,
                Opcode::GetElementPtr => is_stripped(inst),
                _ => false,
            };
            inst.get_operand(0).filter(|source| keeps_address && source.ty().is_pointer())
        };
        std::iter::successors(Some(self), get_source).take(MAX_CHAIN_LENGTH).last().unwrap_or(self)
    }

    pub fn as_metadata(self) -> Option<Md<'a>> {
        let ValueKind::Metadata(index) = self.kind() else { return None };
        Some(Md { body: self.body, operand: &self.body.md_operands[index as usize] })
    }

    pub fn as_out_of_line(self) -> Option<&'a OutOfLineValue> {
        let ValueKind::OutOfLine(index) = self.kind() else { return None };
        Some(&self.body.out_of_line[index as usize])
    }

    /// The elements of an aggregate, splat or `ptrauth` constant. Empty for other values.
    pub fn elements(self) -> Operands<'a> {
        self.body.get_operands_in_range(match self.kind() {
            ValueKind::Aggregate(list) | ValueKind::Splat(list) | ValueKind::PtrAuth(list) => list,
            _ => PoolRange::default(),
        })
    }

    /// Whether it is `undef` or `poison`.
    pub fn is_undefined(self) -> bool {
        matches!(self.kind(), ValueKind::Undef | ValueKind::Poison)
    }

    /// Whether LLVM counts it as a constant. Globals are constants; invalid values are not.
    pub fn is_constant(self) -> bool {
        use ValueKind::{Argument, Block, Inst, Invalid, Metadata};
        !matches!(self.kind(), Invalid | Argument(_) | Inst(_) | Block(_) | Metadata(_))
            && !matches!(self.as_out_of_line(), Some(OutOfLineValue::InlineAsm { .. }))
    }

    pub fn local_name(self) -> LocalName {
        match self.kind() {
            ValueKind::Argument(index) => self.body.parameters[index as usize].name,
            ValueKind::Inst(id) => {
                let inst = self.body.get_inst(id);
                inst.data.name.unpack(id, inst.range().start(), &self.body.overflow)
            }
            ValueKind::Block(id) => self.body.blocks[id].name,
            _ => LocalName::None,
        }
    }

    /// A local's canonical name or number, without the sigil.
    pub fn name(self) -> Option<Cow<'a, str>> {
        match self.local_name() {
            LocalName::None => None,
            LocalName::Implicit(number) => Some(number.to_string().into()),
            LocalName::Written(range) => {
                let token = &self.body.text[range];
                let unprefixed = token.strip_prefix('%').or_else(|| token.strip_suffix(':'));
                Some(irlens_syntax::ll::canonicalize_name(unprefixed.unwrap_or(token)))
            }
        }
    }

    /// The range of the definition of a local or a constant expression: its name if that is
    /// written, otherwise the whole definition.
    pub fn definition_range(self) -> Option<TextRange> {
        match (self.local_name(), self.kind()) {
            (LocalName::Written(range), _) => Some(range),
            (_, ValueKind::Argument(index)) => Some(self.body.parameters[index as usize].range),
            (_, ValueKind::Block(block)) => {
                let first = self.body.iter_block_insts(block).next();
                Some(first.map_or(self.body.get_block_range(block), Inst::range))
            }
            _ => self.as_operator().map(Inst::range),
        }
    }
}

impl PartialEq for Value<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && std::ptr::eq(self.body, other.body)
    }
}

impl Eq for Value<'_> {}

impl Hash for Value<'_> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(name) = self.name() {
            return write!(f, "%{name}");
        }
        match self.kind() {
            ValueKind::Int(value) if self.ty() == Type::I1 => write!(f, "{}", value != 0),
            ValueKind::Int(value) => write!(f, "{value}"),
            ValueKind::Global(name) => write!(f, "@{name}"),
            ValueKind::Null => f.write_str("null"),
            _ => {
                let range = self
                    .definition_range()
                    .or_else(|| Some(self.body.find_first_use(self.id)?.range));
                f.write_str(range.map_or("?", |range| &self.body.text[range]))
            }
        }
    }
}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
