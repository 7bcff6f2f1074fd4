//! The top-level items of one chunk.

use irlens_base::{Name, Symbol, TextRange, TextSize};
use irlens_syntax::ll::{Linkage, Visibility};

use super::{Align, Attachment, Attribute, Body, Md, Operand, PoolRange, Signature, Type, Value};

/// A `Definition::find_item` is an index into the list for its symbol's kind. For a metadata node it is
/// an index into the nodes of `metadata`, and `Definition::class` is the node's `MdKind`.
#[derive(Default)]
pub struct Items {
    /// In source order.
    pub globals: Vec<Global>,
    pub comdats: Vec<Comdat>,
    pub attribute_groups: Vec<AttributeGroup>,
    pub named_metadata: Vec<NamedMetadata>,
    /// Owns the numbered and named metadata, and the constants inside it.
    pub metadata: Body,
    /// The ranges between the quotes of `target datalayout` and `target triple` lines.
    pub layout_strings: Vec<TextRange>,
    pub triple_strings: Vec<TextRange>,
    /// Every `target(...)` and `opaque(...)` that is written.
    pub target_types: Vec<(Type, TextRange)>,
    /// The uses that require the body of a struct whose definition may follow them.
    pub late_type_uses: Vec<(Name, TextRange)>,
    /// The entries and globals that summary entries refer to.
    pub summary_references: Vec<(Symbol, TextRange)>,
    pub use_list_orders: Vec<UseListOrder>,
}

/// A top-level `uselistorder` of a global, or `uselistorder_bb` of one of its blocks.
pub struct UseListOrder {
    pub global: Name,
    pub block: Option<Name>,
    /// The number of indices in the directive.
    pub index_count: usize,
    pub range: TextRange,
}

impl Items {
    /// The `Definition::class` of `!7 =` when no node follows, so that not even its kind is known.
    pub(super) const NO_NODE: u32 = u32::MAX;

    /// The body of each global, then the body of the metadata.
    pub fn bodies(&self) -> impl Iterator<Item = &Body> {
        self.globals.iter().map(|global| &global.body).chain([&self.metadata])
    }

    /// The global whose range contains `offset`.
    pub fn find_global_at(&self, offset: TextSize) -> Option<&Global> {
        let preceding_count = self.globals.partition_point(|global| global.range.start() <= offset);
        self.globals[..preceding_count].last().filter(|global| offset <= global.range.end())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GlobalKind {
    Function,
    Variable,
    Alias,
    IFunc,
    /// Blocks with no function around them, as a loop pass dumps them. It defines no symbol.
    Fragment,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct GlobalFlags: u16 {
        /// A `define`, a variable with an initializer, an alias or an ifunc.
        const DEFINITION = 1;
        const CONSTANT = 1 << 1;
        const DSO_LOCAL = 1 << 2;
        const DLL_IMPORT = 1 << 3;
        const DLL_EXPORT = 1 << 4;
        const THREAD_LOCAL = 1 << 5;
        const UNNAMED_ADDR = 1 << 6;
        const LOCAL_UNNAMED_ADDR = 1 << 7;
        const EXTERNALLY_INITIALIZED = 1 << 8;
        /// An error was reported outside its code, so its type and other fields may be wrong.
        const BROKEN = 1 << 9;
        /// Its code has a syntax error, or a label that is undefined or defined twice, so
        /// instructions and edges may be missing.
        const BROKEN_CODE = 1 << 10;
    }
}

/// A function, variable, alias or ifunc.
pub struct Global {
    pub name: Name,
    pub kind: GlobalKind,
    pub flags: GlobalFlags,
    /// The value type. For a function, its function type.
    pub value_type: Type,
    pub address_space: u32,
    pub linkage: Linkage,
    pub visibility: Visibility,
    pub calling_convention: u32,
    pub align: Option<Align>,
    pub section: Option<Name>,
    pub gc: Option<Name>,
    pub comdat: Option<(Name, TextRange)>,
    /// A variable's initializer, an alias's aliasee or an ifunc's resolver.
    pub initializer: Option<Operand>,
    pub personality: Option<Operand>,
    pub prefix: Option<Operand>,
    pub prologue: Option<Operand>,
    pub(super) attachments: PoolRange,
    pub body: Body,
    pub range: TextRange,
    pub name_range: TextRange,
    /// The value type, or a function's result type.
    pub type_range: TextRange,
    /// The range without a function's body.
    pub header_range: TextRange,
}

impl Global {
    pub fn is_function(&self) -> bool {
        self.kind == GlobalKind::Function
    }

    pub fn is_definition(&self) -> bool {
        self.flags.contains(GlobalFlags::DEFINITION)
    }

    /// Whether it has blocks.
    pub fn has_body(&self) -> bool {
        self.body.blocks().len() > 0
    }

    pub fn signature(&self) -> Option<&'static Signature> {
        self.value_type.signature()
    }

    pub fn initial_value(&self) -> Option<Value<'_>> {
        Some(self.body.get_value(self.initializer?.value))
    }

    /// As written. `Module::iter_attributes` expands the groups.
    pub fn attributes(&self) -> &[Attribute] {
        self.body.owner_attributes()
    }

    pub fn attachments(&self) -> impl ExactSizeIterator<Item = Attachment<'_>> {
        self.body.iter_attachments(self.attachments)
    }

    /// The first attachment of a kind such as `"dbg"`.
    pub fn get_attachment(&self, kind: &str) -> Option<Md<'_>> {
        self.attachments().find(|attachment| attachment.kind() == kind).map(Attachment::md)
    }
}

pub struct Comdat {
    pub name: Name,
    /// The keyword, such as `any`.
    pub selection: Name,
}

pub struct AttributeGroup {
    pub number: u32,
    pub attributes: Vec<Attribute>,
}

pub struct NamedMetadata {
    pub name: Name,
    pub name_range: TextRange,
    pub(super) operands: PoolRange,
}

impl NamedMetadata {
    /// Whether LLVM drops it when it strips debug information.
    pub fn is_debug_info(&self) -> bool {
        self.name.starts_with("llvm.dbg.") || self.name == "llvm.gcov"
    }

    pub fn iter_operands<'a>(&self, items: &'a Items) -> impl Iterator<Item = Md<'a>> + use<'a> {
        items.metadata.get_md_operands_in_range(self.operands)
    }
}
