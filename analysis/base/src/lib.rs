//! Language-independent infrastructure, shared by LLVM IR and FIR.
//!
//! - [`Diagnostic`], [`Fix`] and [`code!`]: the output of checks.
//! - [`Edit`] and [`SharedText`]: source text and changes to it.
//! - [`Name`] and [`Interner`]: interned identifiers.
//! - [`SymbolIndex`] and [`SymbolResolver`]: cross-chunk name resolution with dependency tracking.
//! - [`graph`]: traversal orders, dominators and loops.
//! - [`wording`] and [`escape_controls`]: formatting helpers for messages.

mod alias_result;
mod cache;
mod diagnostic;
mod edit;
mod escape;
pub mod graph;
mod intern;
mod name;
mod name_table;
mod symbol_index;
mod text;
pub mod wording;

pub use alias_result::AliasResult;
pub use cache::Cache;
pub use diagnostic::{Code, Diagnostic, Diagnostics, Fix, RelatedLocation, SYNTAX, Severity};
pub use edit::{Edit, apply_edits, detect_line_ending};
pub use escape::{escape_controls, escape_controls_except};
pub use intern::Interner;
#[doc(hidden)]
pub use inventory;
pub use irlens_syntax::{TextRange, TextSize};
pub use name::{Name, Prefix};
pub use name_table::{
    InternerStatistics, NameLease, NameText, collect_unused_names, enable_name_recycling,
    get_interner_statistics,
};
pub use symbol_index::{
    CancellationCheck, ChunkChange, ChunkId, Definition, DefinitionRef, DependencyKind,
    DependencySet, ItemTable, LoweredChunk, Symbol, SymbolIndex, SymbolResolver,
};
pub use text::{SharedText, to_absolute_range};
