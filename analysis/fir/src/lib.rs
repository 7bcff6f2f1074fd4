//! The semantic model of Flang's FIR and HLFIR.
//!
//! [`lower_chunk`] converts one chunk to [`Items`] independently of all others. Aliases and symbols
//! remain names, which a [`Module`] resolves on demand. The checks and analyses take a
//! [`Function`]:
//!
//! - [`verify`] and [`codes`]: what `fir-opt` rejects.
//! - [`address`]: the underlying object and constant offset of each address.
//! - [`storage`]: the members of COMMON blocks and equivalences, and their overlap subsets.
//! - [`tbaa`]: Flang's TBAA trees.
//! - [`alias`]: alias queries on pairs of accesses.
//! - [`names`]: demangling of Flang's unique names.

pub mod address;
pub mod alias;
mod attribute;
mod body;
pub mod codes;
mod item;
mod lower;
mod module;
pub mod names;
mod regions;
mod size;
pub mod storage;
pub mod tbaa;
mod types;
mod typing;
pub mod verify;

pub use attribute::{Attribute, AttributeEntry};
pub use body::{
    AddressPath, AttributeSlot, Block, BlockId, Body, Declare, Def, DefId, Op, OpId, OpKind,
    OpPayload, PathStep, Region, RegionId, StorageClause, Successor, Use, Value, ValueSource,
};
pub use item::{Alias, Item, Items, ModuleDelimiter, Reference, ReferenceKind};
pub use lower::{lower_chunk, parse_type};
pub use module::{Function, Module};
pub use regions::{RegionCfg, ValueAvailability};
pub use size::{TargetInfo, TypeSize};
pub use types::{Extent, PointerKind, Record, ShapeKind, Type, TypeKind};
