use strum::FromRepr;

use crate::Kind;

/// The lexer gives a name the kind of its use; the parser changes that where it is defined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, FromRepr)]
#[repr(u16)]
pub enum SyntaxKind {
    Whitespace,
    Comment,

    Word,
    OpName,
    /// The name of a dictionary entry or of a derived type's component.
    Key,
    ValueDef,
    ValueUse,
    /// The `#1` of `%pair#1`.
    ResultIndex,
    BlockDef,
    BlockUse,
    SymbolDef,
    SymbolUse,
    AttrAliasDef,
    AttrAliasUse,
    TypeAliasDef,
    TypeAliasUse,
    /// `#dialect.name`
    AttrName,
    /// `!dialect.name`, or a built-in type's keyword.
    TypeName,
    /// The `sequence` of a derived type, or the `corank` of a descriptor.
    TypeKeyword,
    Int,
    Float,
    String,
    LParen,
    RParen,
    LBracket,
    RBracket,
    LBrace,
    RBrace,
    LAngle,
    RAngle,
    Comma,
    Colon,
    ColonColon,
    Equals,
    Arrow,
    Question,
    Star,
    Plus,
    Minus,
    /// `...`, `|`, `<=`, `<-` and the `x` between extents.
    Punctuation,
    /// `{-# ... #-}`
    Resources,
    /// A character that is invalid in MLIR, or an unterminated string or resource section.
    Invalid,
    /// Never in a tree.
    Eof,

    Root,
    /// `module attributes {...} {`
    ModuleOpen,
    /// The `}` of a module, and what follows it.
    ModuleClose,
    Alias,
    Op,
    /// `%a, %b:2 =`
    Results,
    Region,
    /// `^bb1(%a: i32):`. The operations of the block follow it as siblings.
    Label,
    /// `%a: i32 {attributes}`
    Parameter,
    Dictionary,
    Entry,
    /// Balanced brackets of any shape.
    Group,
    Location,
    Type,
    /// A [`SyntaxKind::TypeList`], an arrow, and a type or another list.
    FunctionType,
    TypeList,
    /// A derived type's length parameters.
    LengthParameters,
    /// A derived type's components.
    Components,
    ShapeClause,
    TypeParamsClause,
    DummyScopeClause,
    /// `storage(%base[4])` or `(storage %base+4)`
    StorageClause,
    Error,
}

impl SyntaxKind {
    pub fn is_trivia(self) -> bool {
        matches!(self, Self::Whitespace | Self::Comment)
    }

    pub fn is_type(self) -> bool {
        matches!(self, Self::Type | Self::FunctionType)
    }
}

impl Kind for SyntaxKind {
    fn to_raw(self) -> u16 {
        self as u16
    }

    fn from_raw(raw: u16) -> Self {
        Self::from_repr(raw).unwrap_or(Self::Error)
    }

    fn lex_trivia(gap: &str) -> (Self, usize) {
        if gap.starts_with('/') {
            return (Self::Comment, gap.find(['\r', '\n']).unwrap_or(gap.len()));
        }
        (Self::Whitespace, gap.find('/').unwrap_or(gap.len()))
    }
}
