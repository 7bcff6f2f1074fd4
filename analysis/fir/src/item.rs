//! The top-level items of a module.

use irlens_base::{Name, Symbol, TextRange};

use super::{Attribute, Body, Op, OpKind, TargetInfo, Type};

/// The items of one chunk. Each list is in source order.
#[derive(Default)]
pub struct Items {
    pub items: Vec<Item>,
    pub aliases: Vec<Alias>,
    pub delimiters: Vec<ModuleDelimiter>,
    /// Every use of a symbol or an alias.
    pub references: Vec<Reference>,
    /// Whether any operation, type, attribute or attribute name belongs to FIR or HLFIR.
    pub has_fir_dialect: bool,
}

/// An operation that defines a symbol, or a sequence of operations that define none.
pub struct Item {
    /// Without the `@`.
    pub name: Option<Name>,
    pub name_range: TextRange,
    pub range: TextRange,
    pub body: Body,
}

impl Item {
    /// The operation that defines the symbol.
    pub fn defining_op(&self) -> Option<&Op> {
        self.name.and(self.body.ops.values().next())
    }

    pub fn has_kind(&self, kind: OpKind) -> bool {
        self.defining_op().is_some_and(|root| root.kind == kind)
    }
}

pub enum Alias {
    Type(Type),
    Attribute(Attribute),
}

/// The opening or the closing of a module.
pub struct ModuleDelimiter {
    pub is_opening: bool,
    pub range: TextRange,
    /// The module's keyword, or the closing brace.
    pub head_range: TextRange,
    pub name: Option<Name>,
    /// The target that this delimiter's attributes specify, if any.
    pub target_info: Option<TargetInfo>,
}

impl ModuleDelimiter {
    /// Every delimiter defines this symbol, so that a check can enumerate them.
    pub const SYMBOL: Symbol = Symbol::Synthetic(b'{', 0);
}

#[derive(Clone, Copy)]
pub struct Reference {
    pub symbol: Symbol,
    pub range: TextRange,
    pub kind: ReferenceKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ReferenceKind {
    Plain,
    /// In `loc(...)`, where an alias may be used before its definition.
    Location,
    /// After `table::`.
    Nested {
        table: Name,
    },
}
