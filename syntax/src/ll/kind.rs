//! The kinds of tokens and nodes, and the children of each node.

use super::{
    AtomicOrdering, AttrKind, Flag, FloatKind, Keyword, Linkage, MdField, MdKind, Opcode,
    Predicate, RmwOp, Visibility,
};

macro_rules! syntax_kinds {
    (
        $(#[$doc:meta])*
        words { $($(#[$word_doc:meta])* $word:ident($table:ident),)* }
        plain { $($(#[$plain_doc:meta])* $plain:ident,)* }
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum SyntaxKind {
            $($(#[$word_doc])* $word($table),)*
            $($(#[$plain_doc])* $plain,)*
        }

        /// The high byte of a raw kind. The low byte is the row in the word's table.
        #[derive(strum::FromRepr)]
        #[repr(u8)]
        enum Tag {
            $($word,)*
            $($plain,)*
        }

        impl crate::Kind for SyntaxKind {
            fn to_raw(self) -> u16 {
                u16::from_be_bytes(match self {
                    $(Self::$word(row) => [Tag::$word as u8, row as u8],)*
                    $(Self::$plain => [Tag::$plain as u8, 0],)*
                })
            }

            fn from_raw(raw: u16) -> Self {
                let [tag, row] = raw.to_be_bytes();
                match Tag::from_repr(tag).expect("raw kinds come from `to_raw`") {
                    $(Tag::$word => Self::$word($table::ALL[usize::from(row)]),)*
                    $(Tag::$plain => Self::$plain,)*
                }
            }

            fn lex_trivia(gap: &str) -> (Self, usize) {
                super::lexer::lex_trivia(gap)
            }
        }
    };
}

syntax_kinds! {
    /// A token or node of LLVM IR.
    ///
    /// In the shapes below, *type* is a child for which [`is_type`](Self::is_type) is true, *value*
    /// one for which [`is_value`](Self::is_value) is true, and *metadata* an `MdId`, `MdString`,
    /// `MdTuple`, `MdNode`, `Operand` or `null`. Simple types and values are bare tokens.
    /// Punctuation is a direct child of the node that it belongs to.
    ///
    /// An item or instruction with a syntax error is truncated and has an `Error` child that contains
    /// the skipped tokens. One that has no such child is complete.
    words {
        Kw(Keyword),
        /// An opcode, of an instruction, a debug record or a constant expression.
        Op(Opcode),
        /// The name of an attribute; `align` in any position.
        Attr(AttrKind),
        Flag(Flag),
        Linkage(Linkage),
        Visibility(Visibility),
        FloatType(FloatKind),
        Predicate(Predicate),
        RmwOp(RmwOp),
        Ordering(AtomicOrdering),
        /// The `!DILocation` of an `MdNode`.
        Md(MdKind),
        /// The `line:` of an `MdFieldValue`, colon included.
        Field(MdField),
    }
    plain {
        Whitespace,
        /// `; ...` without the line break, or `/* ... */`.
        Comment,
        /// `%x`, `%"x"` or `%0`: a value or a block. It is a definition when its parent is an
        /// `Inst` or a `Param`, and a use in an `Operand`.
        LocalName,
        /// `%x` where it names a type. It is a definition as the first token of a `TypeDef`.
        TypeName,
        /// `@x`, `@"x"` or `@0`. It is a definition when its parent is a `Function`, `GlobalVar`,
        /// `Alias` or `IFunc`.
        GlobalName,
        /// `$x`
        ComdatName,
        /// `!dbg` or `!llvm.ident`
        MdName,
        /// `!0`
        MdId,
        /// `!"text"`
        MdString,
        /// `#0`
        AttrGroupId,
        /// `^0`
        SummaryId,
        /// `x:`, `"x":` or `0:`, colon included. It defines a block when its parent is a `Block`.
        Label,
        /// `i32`
        IntType,
        /// `b32`
        ByteType,
        /// `1`, `-1`, `u0xFF` or `s0xFF`
        Int,
        Float,
        /// `"text"`
        String,
        /// The keyword of a calling convention, other than `cc`.
        ConvName,
        /// Any other word: `DW_TAG_member`, the `read` of `memory(read)`, a misspelling.
        Word,
        /// An unexpected character, or an unclosed string or comment.
        Invalid,
        Equals,
        Comma,
        Star,
        Colon,
        Bar,
        Bang,
        Ellipsis,
        LParen,
        RParen,
        LBracket,
        RBracket,
        LBrace,
        RBrace,
        LAngle,
        RAngle,
        /// Never in a tree.
        Eof,

        /// The root. Its children are the items, from `SourceFilename` to `Error`.
        Module,
        /// `source_filename = String`
        SourceFilename,
        /// `target triple = String`
        TargetTriple,
        /// `target datalayout = String`
        DataLayout,
        /// `module asm (( (Label String),+ ))? String+`
        ModuleAsm,
        /// `TypeName = type (opaque | type)`, or `TypeName = TargetType`
        TypeDef,
        /// `ComdatName = comdat Word`
        ComdatDef,
        /// `GlobalName = prefix AddrSpace? externally_initialized? (global | constant) type Operand?
        /// (, (Section | Partition | CodeModel | Align | ComdatRef | Attachment | Kw))* AttrList?`,
        /// where *prefix* is `Linkage? dso_local? Visibility? dllimport? ThreadLocal?
        /// unnamed_addr?`. The initializer's `Operand` has no type.
        GlobalVar,
        /// `GlobalName = prefix alias type , Operand (, Partition)*`
        Alias,
        /// `GlobalName = prefix ifunc type , Operand (, (Partition | Attachment))*`
        IFunc,
        /// `(define | declare Attachment*) Linkage? dso_local? Visibility? dllimport? CallConv?
        /// AttrList? type GlobalName ParamList unnamed_addr? AddrSpace? AttrList? Section?
        /// Partition? ComdatRef? Align? PrefAlign? Gc? Prefix? Prologue? Personality? Attachment*
        /// Body?`.
        /// An `Error` in the header precedes the `Body`.
        Function,
        /// `attributes AttrGroupId = { AttrList }`
        AttrGroup,
        /// `MdName = MdTuple`
        NamedMd,
        /// `MdId = distinct? (MdTuple | MdNode)`
        MdDef,
        /// `SummaryId = ...`, with the rest as bare tokens.
        Summary,
        /// `uselistorder Operand , { Int,* }`, also at the end of a `Body`; or
        /// `uselistorder_bb GlobalName , LocalName , { Int,* }`
        UseListOrder,
        /// `Block+ }?` with no `define`, as loop passes print them.
        Fragment,
        /// The tokens skipped after a syntax error; it may be empty.
        Error,

        /// `( Param,* ...? )`
        ParamList,
        /// `type AttrList? LocalName?`
        Param,
        /// `{ Block* UseListOrder* }`
        Body,
        /// `Label? Inst*`. It ends after a terminator or before a label.
        Block,
        /// An instruction or a debug record: `(LocalName =)? Flag? Op Flag* ... (, Attachment)*`.
        ///
        /// Between them, in source order: `Operand`s, bare *type*s (the result of a `load`, a
        /// cast or a `phi`, the source of a `getelementptr`), `Int` indices, `Predicate`, `RmwOp`,
        /// `SyncScope`, `Ordering`, `Align`, `AddrSpace`, `Incoming`, `Case` and `Clause`.
        ///
        /// A call is `CallConv? AttrList? AddrSpace? type Operand ArgList AttrList? BundleList?`,
        /// then its destinations as `Operand`s. A debug record is `Op ( metadata,* )`.
        Inst,
        /// `type? AttrList? value`, or `metadata AttrList? metadata`. The type is absent where the
        /// text has none: a second operand, a callee, in an `Incoming`. A destination is an
        /// operand of type `label`.
        Operand,
        /// `[ Operand , Operand ]`: a value and a block.
        Incoming,
        /// `Operand , Operand`: a constant and a destination.
        Case,
        /// `(catch | filter) Operand`
        Clause,
        /// `( Operand,* ...? )`
        ArgList,
        /// `[ Bundle,+ ]`
        BundleList,
        /// `String ( Operand,* )`
        Bundle,
        /// `(Attribute | StringAttr | AttrGroupId)+`
        AttrList,
        /// `Attr`, then its arguments as bare tokens and types.
        Attribute,
        /// `String (= String)?`
        StringAttr,
        /// `MdName (MdId | MdTuple | MdNode)`
        Attachment,
        /// `ConvName`, `cc Int` or `riscv_vls_cc ( Int )`
        CallConv,
        /// `addrspace ( Int | String )`
        AddrSpace,
        /// `align Int`
        Align,
        /// `syncscope ( String )`
        SyncScope,
        /// `thread_local`, or `thread_local ( Kw )`
        ThreadLocal,
        /// `section String`
        Section,
        /// `partition String`
        Partition,
        /// `code_model String`
        CodeModel,
        /// `prefalign ( Int )`
        PrefAlign,
        /// `gc String`
        Gc,
        /// `comdat`, or `comdat ( ComdatName )`
        ComdatRef,
        /// `prefix Operand`
        Prefix,
        /// `prologue Operand`
        Prologue,
        /// `personality Operand`
        Personality,
        /// `inrange ( Int , Int )`
        InRange,

        /// `ptr AddrSpace`. A plain `ptr` is a bare token.
        PtrType,
        /// `type AddrSpace? *`
        TypedPtrType,
        /// `[ Int x type ]`
        ArrayType,
        /// `< (vscale x)? Int x type >`
        VectorType,
        /// `{ type,* }` or `<{ type,* }>`
        StructType,
        /// `type ( type,* ...? )`
        FunctionType,
        /// `target ( String (, type)* (, Int)* )`, or `opaque ( String (, type)* (, Operand)* )`
        TargetType,

        /// `[ Operand,* ]`
        ArrayConst,
        /// `< Operand,* >`
        VectorConst,
        /// `{ Operand,* }` or `<{ Operand,* }>`
        StructConst,
        /// `c String`
        StringConst,
        /// `splat ( Operand )`
        SplatConst,
        /// `Op Flag* InRange? ( ... )`, with the operands and types of the instruction. The
        /// older `inrange` before an index is a bare token.
        ConstExpr,
        /// `blockaddress ( GlobalName , LocalName )`
        BlockAddress,
        /// `dso_local_equivalent GlobalName`
        DsoLocalEquivalent,
        /// `no_cfi GlobalName`
        NoCfi,
        /// `ptrauth ( Operand,+ )`
        PtrAuth,
        /// `asm sideeffect? alignstack? inteldialect? unwind? String , String`
        InlineAsm,

        /// `! { metadata,* }`. The list in a `GenericDINode` has no `!`.
        MdTuple,
        /// `Md ( MdFieldValue,* )`. A `!DIExpression` contains `Word`s and `Int`s instead, and a
        /// `!DIArgList` contains `Operand`s.
        MdNode,
        /// `(Field | Label) (metadata | String | true | false | (Int | Word)|+)`
        MdFieldValue,
    }
}

impl SyntaxKind {
    pub fn is_trivia(self) -> bool {
        matches!(self, Self::Whitespace | Self::Comment)
    }

    /// Whether a token or node of this kind is a type.
    #[inline]
    pub fn is_type(self) -> bool {
        use Keyword as K;
        use SyntaxKind::*;
        matches!(
            self,
            IntType
                | ByteType
                | FloatType(_)
                | TypeName
                | Kw(K::Void | K::Ptr | K::Label | K::Metadata | K::Token | K::X86Amx | K::X86Mmx)
                | PtrType
                | TypedPtrType
                | ArrayType
                | VectorType
                | StructType
                | FunctionType
                | TargetType
        )
    }

    /// Whether a token or node of this kind, in an `Operand`, is its value.
    pub fn is_value(self) -> bool {
        self.is_simple_value() || (Self::ArrayConst..=Self::InlineAsm).contains(&self)
    }

    #[inline]
    pub(super) fn is_simple_value(self) -> bool {
        use Keyword as K;
        use SyntaxKind::*;
        matches!(
            self,
            LocalName
                | GlobalName
                | Int
                | Float
                | Kw(K::True | K::False | K::Null | K::None | K::Undef | K::Poison)
                | Kw(K::ZeroInitializer)
        )
    }

    /// Whether this token is a bare word: a keyword of any table, or an unknown one.
    pub fn is_word(self) -> bool {
        self < Self::Md(MdKind::Tuple) || matches!(self, Self::ConvName | Self::Word)
    }

    /// The text of every token of this kind, where that is fixed.
    pub fn spelling(self) -> Option<&'static str> {
        Some(match self {
            Self::Kw(word) => word.name(),
            Self::Op(word) => word.name(),
            Self::Attr(word) => word.name(),
            Self::Flag(word) => word.name(),
            Self::Linkage(word) => word.name(),
            Self::Visibility(word) => word.name(),
            Self::FloatType(word) => word.name(),
            Self::Predicate(word) => word.name(),
            Self::RmwOp(word) => word.name(),
            Self::Ordering(word) => word.name(),
            Self::Equals => "=",
            Self::Comma => ",",
            Self::Star => "*",
            Self::Colon => ":",
            Self::Bar => "|",
            Self::Bang => "!",
            Self::Ellipsis => "...",
            Self::LParen => "(",
            Self::RParen => ")",
            Self::LBracket => "[",
            Self::RBracket => "]",
            Self::LBrace => "{",
            Self::RBrace => "}",
            Self::LAngle => "<",
            Self::RAngle => ">",
            _ => return None,
        })
    }
}
