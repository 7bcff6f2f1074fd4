//! Specialized metadata nodes and their fields.

use super::DwarfClass;
use crate::VersionSet;

keyword_enum! {
    /// A kind of metadata node. The name is what follows `!`, so a tuple has an empty one.
    MdKind {
        Tuple = "",
        DILocation = "DILocation",
        DIExpression = "DIExpression",
        DIArgList = "DIArgList",
        DIAssignID = "DIAssignID" since(16),
        DIGlobalVariableExpression = "DIGlobalVariableExpression",
        GenericDINode = "GenericDINode",
        DISubrange = "DISubrange",
        DIGenericSubrange = "DIGenericSubrange",
        DISubrangeType = "DISubrangeType" since(21),
        DIEnumerator = "DIEnumerator",
        DIBasicType = "DIBasicType",
        DIFixedPointType = "DIFixedPointType" since(21),
        DIStringType = "DIStringType",
        DIDerivedType = "DIDerivedType",
        DICompositeType = "DICompositeType",
        DISubroutineType = "DISubroutineType",
        DIFile = "DIFile",
        DICompileUnit = "DICompileUnit",
        DISubprogram = "DISubprogram",
        DILexicalBlock = "DILexicalBlock",
        DILexicalBlockFile = "DILexicalBlockFile",
        DICommonBlock = "DICommonBlock",
        DINamespace = "DINamespace",
        DIMacro = "DIMacro",
        DIMacroFile = "DIMacroFile",
        DIModule = "DIModule",
        DITemplateTypeParameter = "DITemplateTypeParameter",
        DITemplateValueParameter = "DITemplateValueParameter",
        DIGlobalVariable = "DIGlobalVariable",
        DILocalVariable = "DILocalVariable",
        DILabel = "DILabel",
        DIObjCProperty = "DIObjCProperty",
        DIImportedEntity = "DIImportedEntity",
    }
}

keyword_enum! {
    /// The name of a field of a specialized node.
    MdField {
        Align = "align",
        Allocated = "allocated",
        Annotations = "annotations",
        Apinotes = "apinotes",
        Arg = "arg",
        Associated = "associated",
        AtomGroup = "atomGroup",
        AtomRank = "atomRank",
        Attributes = "attributes",
        BaseType = "baseType",
        Bias = "bias",
        BitStride = "bitStride",
        Cc = "cc",
        Checksum = "checksum",
        Checksumkind = "checksumkind",
        Column = "column",
        ConfigMacros = "configMacros",
        ContainingType = "containingType",
        CoroSuspendIdx = "coroSuspendIdx",
        Count = "count",
        DataLocation = "dataLocation",
        DataSize = "dataSize",
        DebugInfoForProfiling = "debugInfoForProfiling",
        Declaration = "declaration",
        Defaulted = "defaulted",
        Denominator = "denominator",
        Dialect = "dialect",
        Directory = "directory",
        Discriminator = "discriminator",
        DwarfAddressSpace = "dwarfAddressSpace",
        DwoId = "dwoId",
        Elements = "elements",
        EmissionKind = "emissionKind",
        Encoding = "encoding",
        Entity = "entity",
        EnumKind = "enumKind",
        Enums = "enums",
        ExportSymbols = "exportSymbols",
        Expr = "expr",
        ExtraData = "extraData",
        Factor = "factor",
        File = "file",
        Filename = "filename",
        Flags = "flags",
        Getter = "getter",
        Globals = "globals",
        Header = "header",
        Identifier = "identifier",
        Imports = "imports",
        IncludePath = "includePath",
        InlinedAt = "inlinedAt",
        IsArtificial = "isArtificial",
        IsDecl = "isDecl",
        IsDefinition = "isDefinition",
        IsImplicitCode = "isImplicitCode",
        IsLocal = "isLocal",
        IsOptimized = "isOptimized",
        IsUnsigned = "isUnsigned",
        KeyInstructions = "keyInstructions",
        Kind = "kind",
        Language = "language",
        Line = "line",
        LinkageName = "linkageName",
        LowerBound = "lowerBound",
        Macros = "macros",
        Name = "name",
        NameTableKind = "nameTableKind",
        Nodes = "nodes",
        NumExtraInhabitants = "num_extra_inhabitants",
        Numerator = "numerator",
        Offset = "offset",
        Operands = "operands",
        Producer = "producer",
        PtrAuthAuthenticatesNullValues = "ptrAuthAuthenticatesNullValues",
        PtrAuthExtraDiscriminator = "ptrAuthExtraDiscriminator",
        PtrAuthIsAddressDiscriminated = "ptrAuthIsAddressDiscriminated",
        PtrAuthIsaPointer = "ptrAuthIsaPointer",
        PtrAuthKey = "ptrAuthKey",
        RangesBaseAddress = "rangesBaseAddress",
        Rank = "rank",
        RetainedNodes = "retainedNodes",
        RetainedTypes = "retainedTypes",
        RuntimeLang = "runtimeLang",
        RuntimeVersion = "runtimeVersion",
        Scope = "scope",
        ScopeLine = "scopeLine",
        Sdk = "sdk",
        Setter = "setter",
        Size = "size",
        Source = "source",
        SourceLanguageName = "sourceLanguageName",
        SourceLanguageVersion = "sourceLanguageVersion",
        SpFlags = "spFlags",
        Specification = "specification",
        SplitDebugFilename = "splitDebugFilename",
        SplitDebugInlining = "splitDebugInlining",
        Stride = "stride",
        StringLength = "stringLength",
        StringLengthExpression = "stringLengthExpression",
        StringLocationExpression = "stringLocationExpression",
        Sysroot = "sysroot",
        Tag = "tag",
        TargetFuncName = "targetFuncName",
        TemplateParams = "templateParams",
        ThisAdjustment = "thisAdjustment",
        ThrownTypes = "thrownTypes",
        Type = "type",
        Types = "types",
        Unit = "unit",
        UpperBound = "upperBound",
        Value = "value",
        Var = "var",
        VirtualIndex = "virtualIndex",
        Virtuality = "virtuality",
        VtableHolder = "vtableHolder",
    }
}

/// The values that a field accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldShape {
    /// An integer from 0 to the limit.
    Unsigned(u64),
    /// An integer within the inclusive limits.
    Signed(i64, i64),
    /// An integer of any width.
    BigInt,
    Bool,
    String,
    NonEmptyString,
    /// Any metadata, or `null`.
    Node,
    NonNullNode,
    /// `{...}`, a list of metadata.
    List,
    /// Metadata, or a 64-bit integer from the lower limit up.
    SignedOrNode(i64),
    UnsignedOrNode,
    /// A named constant, or its number.
    Constant(DwarfClass),
    /// Named flags and numbers, joined by `|`.
    Flags(DwarfClass),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FieldSpec {
    pub field: MdField,
    pub shape: FieldShape,
    pub is_required: bool,
    pub versions: VersionSet,
}

impl MdKind {
    pub fn find_field_spec(self, field: MdField) -> Option<&'static FieldSpec> {
        self.fields().iter().find(|spec| spec.field == field)
    }
}

const U16: FieldShape = FieldShape::Unsigned(u16::MAX as u64);
const U32: FieldShape = FieldShape::Unsigned(u32::MAX as u64);
const U64: FieldShape = FieldShape::Unsigned(u64::MAX);
const I32: FieldShape = FieldShape::Signed(i32::MIN as i64, i32::MAX as i64);
const I64: FieldShape = FieldShape::Signed(i64::MIN, i64::MAX);
const BOUND: FieldShape = FieldShape::SignedOrNode(i64::MIN);
const TAG: FieldShape = FieldShape::Constant(DwarfClass::Tag);
const ENCODING: FieldShape = FieldShape::Constant(DwarfClass::Encoding);
const FLAGS: FieldShape = FieldShape::Flags(DwarfClass::Flag);

macro_rules! fields {
    (@is_required) => { false };
    (@is_required required) => { true };
    ($($kind:ident { $($field:ident $($required:ident)? $([$bound:ident($major:literal)])?: $shape:expr,)* })*) => {
        impl MdKind {
            /// The fields that a node of this kind may have.
            pub fn fields(self) -> &'static [FieldSpec] {
                use FieldShape::*;
                match self {
                    $(Self::$kind => &[$(FieldSpec {
                        field: MdField::$field,
                        shape: $shape,
                        is_required: fields!(@is_required $($required)?),
                        versions: versions!($($bound $major)?),
                    },)*],)*
                }
            }
        }
    };
}

fields! {
    Tuple {}
    DILocation {
        Line: U32, Column: U16, Scope required: NonNullNode, InlinedAt: Node,
        IsImplicitCode: Bool, AtomGroup [since(21)]: U64, AtomRank [since(21)]: Unsigned(255),
    }
    DIExpression {}
    DIArgList {}
    DIAssignID {}
    DIGlobalVariableExpression {
        Var required: Node, Expr required: Node,
    }
    GenericDINode {
        Tag required: TAG, Header: String, Operands: List,
    }
    DISubrange {
        Count: SignedOrNode(-1), LowerBound: BOUND, UpperBound: BOUND, Stride: BOUND,
    }
    DIGenericSubrange {
        Count: BOUND, LowerBound: BOUND, UpperBound: BOUND, Stride: BOUND,
    }
    DISubrangeType {
        Name: String, File: Node, Line: U32, Scope: Node, BaseType: Node, Size: UnsignedOrNode,
        Align: U32, Flags: FLAGS, LowerBound: BOUND, UpperBound: BOUND, Stride: BOUND,
        Bias: BOUND,
    }
    DIEnumerator {
        Name required: String, Value required: BigInt, IsUnsigned: Bool,
    }
    DIBasicType {
        Tag: TAG, Name: String, Size: UnsignedOrNode, Align: U32, DataSize [since(22)]: U32,
        Encoding: ENCODING, NumExtraInhabitants [since(20)]: U32, Flags: FLAGS,
        File [since(23)]: Node, Line [since(23)]: U32, Scope [since(23)]: Node,
    }
    DIFixedPointType {
        Tag: TAG, Name: String, Size: UnsignedOrNode, Align: U32, Encoding: ENCODING,
        Flags: FLAGS, Kind: Constant(DwarfClass::FixedPointKind), Factor: I64, Numerator: BigInt,
        Denominator: BigInt,
        File [since(23)]: Node, Line [since(23)]: U32, Scope [since(23)]: Node,
    }
    DIStringType {
        Tag: TAG, Name: String, StringLength: Node, StringLengthExpression: Node,
        StringLocationExpression: Node, Size: UnsignedOrNode, Align: U32, Encoding: ENCODING,
    }
    DIDerivedType {
        Tag required: TAG, Name: String, File: Node, Line: U32, Scope: Node,
        BaseType required: Node, Size: UnsignedOrNode, Align: U32, Offset: UnsignedOrNode,
        Flags: FLAGS, ExtraData: Node, DwarfAddressSpace: U32, Annotations: Node,
        PtrAuthKey [since(19)]: Unsigned(7), PtrAuthIsAddressDiscriminated [since(19)]: Bool,
        PtrAuthExtraDiscriminator [since(19)]: U16, PtrAuthIsaPointer [since(19)]: Bool,
        PtrAuthAuthenticatesNullValues [since(19)]: Bool,
    }
    DICompositeType {
        Tag required: TAG, Name: String, File: Node, Line: U32, Scope: Node, BaseType: Node,
        Size: UnsignedOrNode, Align: U32, Offset: UnsignedOrNode, Flags: FLAGS, Elements: Node,
        RuntimeLang: Constant(DwarfClass::Language),
        EnumKind [since(21)]: Constant(DwarfClass::EnumKind),
        VtableHolder: Node, TemplateParams: Node, Identifier: String, Discriminator: Node,
        DataLocation: Node, Associated: Node, Allocated: Node, Rank: BOUND, Annotations: Node,
        NumExtraInhabitants [since(20)]: U32, Specification [since(20)]: Node,
        BitStride [since(21)]: Node,
    }
    DISubroutineType {
        Flags: FLAGS, Cc: Constant(DwarfClass::CallingConv), Types required: Node,
    }
    DIFile {
        Filename required: String, Directory required: String,
        Checksumkind: Constant(DwarfClass::ChecksumKind), Checksum: String, Source: String,
    }
    DICompileUnit {
        Language: Constant(DwarfClass::Language),
        SourceLanguageName [since(22)]: Constant(DwarfClass::LanguageName),
        SourceLanguageVersion [since(22)]: U32,
        File required: NonNullNode, Producer: String, IsOptimized: Bool, Flags: String,
        RuntimeVersion: U32, SplitDebugFilename: String,
        EmissionKind: Constant(DwarfClass::EmissionKind), Enums: Node, RetainedTypes: Node,
        Globals: Node, Imports: Node, Macros: Node, DwoId: U64, SplitDebugInlining: Bool,
        DebugInfoForProfiling: Bool, NameTableKind: Constant(DwarfClass::NameTableKind),
        RangesBaseAddress: Bool, Sysroot: String, Sdk: String,
        Dialect [since(23)]: Constant(DwarfClass::LanguageDialect),
    }
    DISubprogram {
        Name: String, LinkageName: String, Scope: Node, File: Node, Line: U32, Type: Node,
        ScopeLine: U32, ContainingType: Node, Virtuality: Constant(DwarfClass::Virtuality),
        VirtualIndex: U32, ThisAdjustment: I32, Flags: FLAGS,
        SpFlags: Flags(DwarfClass::SubprogramFlag), IsLocal: Bool, IsDefinition: Bool,
        IsOptimized: Bool, Unit: Node, TemplateParams: Node, Declaration: Node,
        RetainedNodes: Node, ThrownTypes: Node, Annotations: Node,
        TargetFuncName [since(15)]: String, KeyInstructions [since(21)]: Bool,
    }
    DILexicalBlock {
        Scope required: NonNullNode, File: Node, Line: U32, Column: U16,
    }
    DILexicalBlockFile {
        Scope required: NonNullNode, File: Node, Discriminator required: U32,
    }
    DICommonBlock {
        Scope required: Node, Declaration: Node, Name: String, File: Node, Line: U32,
    }
    DINamespace {
        Name: String, Scope required: Node, ExportSymbols: Bool,
    }
    DIMacro {
        Type required: Constant(DwarfClass::Macinfo), Line: U32, Name required: String,
        Value: String,
    }
    DIMacroFile {
        Type: Constant(DwarfClass::Macinfo), Line: U32, File required: Node, Nodes: Node,
    }
    DIModule {
        Scope required: Node, Name required: String, ConfigMacros: String, IncludePath: String,
        Apinotes: String, File: Node, Line: U32, IsDecl: Bool,
    }
    DITemplateTypeParameter {
        Name: String, Type required: Node, Defaulted: Bool,
    }
    DITemplateValueParameter {
        Tag: TAG, Name: String, Type: Node, Defaulted: Bool, Value required: Node,
    }
    DIGlobalVariable {
        Name: NonEmptyString, LinkageName: String, Scope: Node, File: Node, Line: U32, Type: Node,
        IsLocal: Bool, IsDefinition: Bool, TemplateParams: Node, Declaration: Node, Align: U32,
        Annotations: Node,
    }
    DILocalVariable {
        Name: String, Arg: U16, Scope required: NonNullNode, File: Node, Line: U32, Type: Node,
        Flags: FLAGS, Align: U32, Annotations: Node,
    }
    DILabel {
        Scope required: NonNullNode, Name required: String, File required: Node,
        Line required: U32, Column [since(21)]: U16, IsArtificial [since(21)]: Bool,
        CoroSuspendIdx [since(21)]: U32,
    }
    DIObjCProperty {
        Name: String, File: Node, Line: U32, Setter: String, Getter: String, Attributes: U32,
        Type: Node,
    }
    DIImportedEntity {
        Tag required: TAG, Scope required: Node, Entity: Node, File: Node, Line: U32,
        Name: String, Elements: Node,
    }
}
