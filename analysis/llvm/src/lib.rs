//! The semantic model of LLVM IR: typed arenas with a source map, and no second syntax tree.
//!
//! [`scan_header`] reads each chunk's target lines and named types, from which [`ModuleEnv`] is
//! built. [`lower`] then converts one chunk to [`Items`]. A [`Global`] owns a [`Body`], which is
//! read through the `Copy` handles [`Value`], [`Inst`], [`Call`], [`Md`] and [`MdNode`]. A
//! [`Module`] resolves names across chunks and computes type layouts. [`intrinsics`] has the
//! intrinsic tables, [`float`] parses floating-point literals, and [`mod@cfg`] analyzes control
//! flow. Every range is relative to its chunk.
//!
//! Invalid text is lowered too. A construct with an error becomes [`Type::UNKNOWN`] or
//! [`ValueKind::Invalid`], or is flagged as broken, and later checks report nothing about it.

mod attribute;
mod body;
pub mod cfg;

mod env;
pub mod float;
mod inst;
pub mod intrinsics;
mod item;
mod lower;
mod metadata;
mod module;
mod operands;
mod packed;
mod size;
mod synthetic_symbol;
mod target_type;
pub mod tbaa;
mod types;
mod value;

pub use attribute::{
    AllocKinds, AttrArg, AttrValue, Attribute, AttributeIndex, Captures, ConstantRangeList,
    MemoryEffects, ModRef,
};
pub use body::{
    Access, Align, BlockId, Body, Bundle, InstId, InstPayload, LocalName, OutOfLineValue,
    Parameter, PoolRange, ValueId, ValueKind,
};
pub use env::{ChunkHeader, ModuleEnv, TypeDef};
pub use inst::{Call, Flags, Inst};
pub use intrinsics::Intrinsic;
pub use irlens_syntax::ll::{
    AtomicOrdering, AttrKind, FloatKind, Linkage, MdField, MdKind, Opcode, Predicate, RmwOp,
    Visibility,
};
pub use item::{
    AttributeGroup, Comdat, Global, GlobalFlags, GlobalKind, Items, NamedMetadata, UseListOrder,
};
pub use lower::*;
pub use metadata::{Attachment, Md, MdNode, MdValue};
pub use module::Module;
pub use operands::{Operand, Operands};
pub use size::{TypeLayout, TypeLayoutError};
pub use synthetic_symbol::{DebugFormat, SyntheticSymbol};
pub use target_type::{KnownTargetType, TargetProperties};
pub use types::{Signature, Struct, TargetType, Type, TypeKind};
pub use value::Value;
