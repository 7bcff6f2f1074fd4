//! Operations, values, blocks and regions.

use std::ops::{Index, Range};

use cranelift_entity::{PrimaryMap, entity_impl};
use irlens_base::{Name, TextRange, TextSize};
use smallvec::SmallVec;

use super::{AttributeEntry, Type};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct OpId(u32);
entity_impl!(OpId, "op");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DefId(u32);
entity_impl!(DefId, "def");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BlockId(u32);
entity_impl!(BlockId, "block");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RegionId(u32);
entity_impl!(RegionId, "region");

/// The operations of one item. The first region contains the item itself.
#[derive(Default)]
pub struct Body {
    /// In source order.
    pub ops: PrimaryMap<OpId, Op>,
    pub defs: PrimaryMap<DefId, Def>,
    pub blocks: PrimaryMap<BlockId, Block>,
    pub regions: PrimaryMap<RegionId, Region>,
    pub uses: Vec<Use>,
}

/// The operations that an analysis or a check distinguishes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OpKind {
    Function,
    Global,
    Declare,
    HlfirDeclare,
    Load,
    Store,
    Assign,
    AddressOf,
    Alloca,
    AllocMem,
    Convert,
    CoordinateOf,
    ArrayCoor,
    Designate,
    /// Wraps the address in its first operand in a descriptor, or unwraps it.
    BoxConversion,
    Shape,
    ShapeShift,
    Constant,
    /// The operands and the result all have the single declared type.
    Arithmetic,
    Compare,
    DoLoop,
    Other,
}

impl OpKind {
    pub fn from_name(name: &str) -> OpKind {
        match name {
            "func.func" => Self::Function,
            "fir.global" => Self::Global,
            "fir.declare" => Self::Declare,
            "hlfir.declare" => Self::HlfirDeclare,
            "fir.load" => Self::Load,
            "fir.store" => Self::Store,
            "hlfir.assign" => Self::Assign,
            "fir.address_of" => Self::AddressOf,
            "fir.alloca" => Self::Alloca,
            "fir.allocmem" => Self::AllocMem,
            "fir.convert" | "fir.volatile_cast" => Self::Convert,
            "fir.coordinate_of" => Self::CoordinateOf,
            "fir.array_coor" => Self::ArrayCoor,
            "hlfir.designate" => Self::Designate,
            "fir.embox" | "fir.rebox" | "fir.box_addr" | "fir.emboxchar" | "fir.unboxchar" => {
                Self::BoxConversion
            }
            "fir.shape" => Self::Shape,
            "fir.shape_shift" => Self::ShapeShift,
            "arith.constant" => Self::Constant,
            "arith.addi" | "arith.subi" | "arith.muli" | "arith.divsi" | "arith.divui"
            | "arith.remsi" | "arith.andi" | "arith.ori" | "arith.xori" | "arith.addf"
            | "arith.subf" | "arith.mulf" | "arith.divf" | "arith.negf" | "fir.no_reassoc"
            | "hlfir.no_reassoc" => Self::Arithmetic,
            "arith.cmpi" | "arith.cmpf" => Self::Compare,
            "fir.do_loop" => Self::DoLoop,
            _ => Self::Other,
        }
    }
}

pub struct Op {
    pub kind: OpKind,
    pub name: Name,
    /// Written as `"dialect.name"(...)`.
    pub is_generic: bool,
    /// The last of `types` is a function type from all operands to all results.
    pub lists_all_types: bool,
    /// The operation has a syntax error, so any component may be missing.
    pub has_syntax_error: bool,
    pub range: TextRange,
    pub name_range: TextRange,
    pub block: BlockId,
    pub results: SmallVec<DefId, 2>,
    /// A span of [`Body::uses`].
    pub operands: Range<u32>,
    pub regions: SmallVec<RegionId, 2>,
    pub successors: Vec<Successor>,
    /// The first symbol that the operation references or defines, without the `@`.
    pub symbol: Option<(Name, TextRange)>,
    /// Its properties and attributes.
    pub attributes: Vec<AttributeEntry>,
    /// The insertion point for a new attribute.
    pub attribute_slot: AttributeSlot,
    /// The types outside all brackets, in source order.
    pub types: SmallVec<Type, 2>,
    pub payload: OpPayload,
}

#[derive(Clone, Copy)]
pub enum AttributeSlot {
    /// Just inside the `}` of a dictionary that has entries.
    AfterEntry(TextSize),
    EmptyDictionary(TextSize),
    /// There is no dictionary; one would start here, before the colon.
    Missing(TextSize),
}

pub enum OpPayload {
    None,
    Integer(i64),
    Declare(Box<Declare>),
    /// How the address is computed from the first operand, if by subscripts and components alone.
    Path(Box<AddressPath>),
    /// A function's or a global's linkage, visibility, `constant` and `target`.
    Keywords(Vec<Name>),
}

/// The operands of a declare, as indices into the operation's operands. Operand 0 is the variable's
/// address.
pub struct Declare {
    pub shape: Option<usize>,
    pub type_parameter_count: usize,
    pub dummy_scope: Option<usize>,
    pub storage: Option<StorageClause>,
    /// The insertion point for Flang's storage clause or operand.
    pub storage_slot: TextSize,
    /// The last operand type, unless the signature is an alias.
    pub last_type: Option<TextRange>,
}

pub struct StorageClause {
    pub operand: usize,
    /// `None` if it is missing or too large.
    pub offset: Option<u64>,
    pub offset_range: Option<TextRange>,
    pub range: TextRange,
    /// Written as `(storage %base+N)`.
    pub is_proposed_syntax: bool,
}

pub struct AddressPath {
    pub shape: Option<usize>,
    pub steps: Vec<PathStep>,
}

#[derive(Clone, Copy)]
pub enum PathStep {
    Operand(usize),
    Component(Name),
}

pub struct Successor {
    pub range: TextRange,
    pub block: Option<BlockId>,
}

/// A name for one value, or for several results as in `%pair:2`.
pub struct Def {
    pub range: TextRange,
    pub count: u32,
    pub source: ValueSource,
}

pub enum ValueSource {
    /// The results of `op`, starting at index `first`.
    Results { op: OpId, first: u32 },
    /// An argument of a block or region.
    Argument { block: BlockId, ty: Option<Type> },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value {
    pub def: DefId,
    pub index: u32,
}

pub struct Use {
    /// The name alone, without `#1`.
    pub range: TextRange,
    /// `None` if nothing in this item defines it.
    pub value: Option<Value>,
}

pub struct Block {
    pub region: RegionId,
    pub label: Option<TextRange>,
    pub range: TextRange,
    pub ops: Vec<OpId>,
}

pub struct Region {
    pub op: Option<OpId>,
    pub range: TextRange,
    pub blocks: Vec<BlockId>,
}

impl Op {
    pub fn find_attribute(&self, key: &str) -> Option<&AttributeEntry> {
        AttributeEntry::find_by_key(&self.attributes, key)
    }

    pub fn has_keyword(&self, keyword: &str) -> bool {
        matches!(&self.payload, OpPayload::Keywords(words) if words.iter().any(|word| &**word == keyword))
    }

    /// The storage clause, if this is a declare that has one.
    pub fn storage_clause(&self) -> Option<&StorageClause> {
        self.as_declare()?.storage.as_ref()
    }

    pub fn as_declare(&self) -> Option<&Declare> {
        match &self.payload {
            OpPayload::Declare(declare) => Some(declare),
            _ => None,
        }
    }

    /// The dialect prefix of the operation's name, which `func` and `builtin` operations may omit.
    pub fn dialect(&self) -> &'static str {
        let default = if &*self.name == "module" { "builtin" } else { "func" };
        self.name.as_str().split_once('.').map_or(default, |(dialect, _)| dialect)
    }

    /// Whether the first symbol in the operation's custom form is known to be a definition.
    pub(crate) fn defines_symbol(&self) -> bool {
        const SUFFIXES: [&str; 7] =
            [".func", ".global", ".type_info", ".private", ".local", ".recipe", ".comdat"];
        SUFFIXES.iter().any(|suffix| self.name.ends_with(suffix))
            || (self.name.contains(".declare_") && &*self.name != "fir.declare_value")
    }

    /// Whether the dialect is one that Flang emits, whose scoping and dominance rules are known.
    pub(crate) fn is_known_dialect(&self) -> bool {
        matches!(self.dialect(), "fir" | "hlfir" | "func" | "omp" | "acc" | "cuf" | "scf" | "llvm")
    }
}

impl Body {
    pub fn get_operands(&self, op: OpId) -> &[Use] {
        let Range { start, end } = self.ops[op].operands;
        &self.uses[start as usize..end as usize]
    }

    pub fn get_operand(&self, op: OpId, index: usize) -> Option<Value> {
        self.get_operands(op).get(index)?.value
    }

    /// The operation that defines `value`; `None` for a block argument.
    pub fn get_defining_op(&self, value: Value) -> Option<OpId> {
        match self.defs[value.def].source {
            ValueSource::Results { op, .. } => Some(op),
            ValueSource::Argument { .. } => None,
        }
    }

    pub fn get_first_result(&self, op: OpId) -> Option<Value> {
        self.ops[op].results.first().map(|&def| Value { def, index: 0 })
    }

    pub fn get_defining_block(&self, def: DefId) -> BlockId {
        match self.defs[def].source {
            ValueSource::Results { op, .. } => self.ops[op].block,
            ValueSource::Argument { block, .. } => block,
        }
    }

    /// The operation whose region contains `op`.
    pub fn get_parent(&self, op: OpId) -> Option<OpId> {
        self.regions[self.blocks[self.ops[op].block].region].op
    }

    /// The innermost operation that covers `offset`.
    pub fn find_op_at(&self, offset: TextSize) -> Option<OpId> {
        let preceding_count =
            self.ops.values().as_slice().partition_point(|op| op.range.start() <= offset);
        let last = OpId(preceding_count.checked_sub(1)? as u32);
        std::iter::successors(Some(last), |&op| self.get_parent(op))
            .find(|&op| self.ops[op].range.contains_inclusive(offset))
    }

    pub fn iter_successors(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        let last = self.blocks[block].ops.last();
        last.into_iter()
            .flat_map(|&op| &self.ops[op].successors)
            .filter_map(|successor| successor.block)
    }

    /// The constant value of `value`, looking through widening conversions.
    pub fn as_constant(&self, value: Value) -> Option<i64> {
        let mut op = self.get_defining_op(value)?;
        // Flang converts a constant at most twice, between `i32`, `i64` and `index`.
        const MAX_LOOKUP_DEPTH: usize = 4;
        for _ in 0..MAX_LOOKUP_DEPTH {
            match self.ops[op].payload {
                OpPayload::Integer(value) => return Some(value),
                _ if self.ops[op].kind == OpKind::Convert
                    && super::typing::preserves_integer_value(&self.ops[op]) =>
                {
                    op = self.get_defining_op(self.get_operand(op, 0)?)?;
                }
                _ => break,
            }
        }
        None
    }
}

impl Index<OpId> for Body {
    type Output = Op;

    fn index(&self, op: OpId) -> &Op {
        &self.ops[op]
    }
}
