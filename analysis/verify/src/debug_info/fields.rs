//! The operand kinds that each field of a specialized node allows.

use MdKind::*;
use irlens_llvm::{Md, MdField, MdKind, MdNode, MdValue, Module};

use crate::error::{VerifierError, VerifierResult, ensure, resolve_node};

/// A set of kinds of operand, and its description.
#[derive(Clone, Copy)]
pub(super) struct OperandClass {
    members: u64,
    pub(super) description: &'static str,
}

// Non-node operands use the bits above those of `MdKind`.
const NULL: u64 = 1 << 63;
const NUMBER: u64 = 1 << 62;
const CONSTANT: u64 = 1 << 61;
const STRING: u64 = 1 << 60;

const fn create_class(kinds: &[MdKind], description: &'static str) -> OperandClass {
    OperandClass { members: 0, description }.with_kinds(kinds, description)
}

impl OperandClass {
    const fn with_kinds(mut self, mut kinds: &[MdKind], description: &'static str) -> OperandClass {
        while let [kind, rest @ ..] = kinds {
            self.members |= 1 << *kind as u32;
            kinds = rest;
        }
        OperandClass { description, ..self }
    }

    const fn with_members(self, members: u64) -> OperandClass {
        OperandClass { members: self.members | members, ..self }
    }

    /// Whether `md` is in this class. An undefined node is already reported.
    #[inline]
    pub(super) fn contains_operand<'a>(
        self,
        module: &Module<'a>,
        md: Md<'a>,
    ) -> VerifierResult<bool> {
        let member = match md.get() {
            MdValue::Null => NULL,
            MdValue::Number | MdValue::Keyword(_) => NUMBER,
            MdValue::Value(_) => CONSTANT,
            MdValue::String => STRING,
            _ => 1 << module.get_node_kind(md).ok_or_else(VerifierError::already_reported)? as u32,
        };
        Ok(self.members & member != 0)
    }
}

const VALUE_TYPE: OperandClass = create_class(
    &[DIBasicType, DIFixedPointType, DIStringType, DIDerivedType, DICompositeType, DISubrangeType],
    "a type other than a `!DISubroutineType`",
);
pub(super) const TYPE: OperandClass = VALUE_TYPE.with_kinds(&[DISubroutineType], "a type");
const LOCAL_SCOPE: OperandClass = create_class(
    &[DISubprogram, DILexicalBlock, DILexicalBlockFile],
    "a subprogram or a lexical block",
);
const SCOPE: OperandClass = TYPE.with_members(LOCAL_SCOPE.members).with_kinds(
    &[DIFile, DICompileUnit, DINamespace, DIModule, DICommonBlock],
    "a scope, such as a file, a subprogram or a type",
);
const ENTITY: OperandClass = SCOPE.with_kinds(
    &[
        GenericDINode,
        DISubrange,
        DIGenericSubrange,
        DIEnumerator,
        DITemplateTypeParameter,
        DITemplateValueParameter,
        DIGlobalVariable,
        DILocalVariable,
        DILabel,
        DIObjCProperty,
        DIImportedEntity,
    ],
    "a debug info entity (`DINode`)",
);
const DYNAMIC_BOUND: OperandClass = create_class(
    &[DIGlobalVariable, DILocalVariable, DIExpression],
    "an integer, a variable or a `!DIExpression`",
)
.with_members(NUMBER);
const BOUND: OperandClass = DYNAMIC_BOUND.with_members(CONSTANT);
const MEMBER_BOUND: OperandClass =
    BOUND.with_kinds(&[DIDerivedType], "an integer, a variable, a member or a `!DIExpression`");
const CONSTANT_INTEGER: OperandClass =
    create_class(&[], "an integer").with_members(NUMBER | CONSTANT);
const FILE: OperandClass = create_class(&[DIFile], "a `!DIFile`");
const LIST: OperandClass = create_class(&[Tuple], "a list");
const DERIVED_TYPE: OperandClass = create_class(&[DIDerivedType], "a `!DIDerivedType`");
const GLOBAL_VARIABLE: OperandClass = create_class(&[DIGlobalVariable], "a `!DIGlobalVariable`");
const MACRO: OperandClass = create_class(&[DIMacro, DIMacroFile], "a `!DIMacro` or `!DIMacroFile`");
const RETAINED_NODE: OperandClass = TYPE.with_kinds(
    &[DILocalVariable, DILabel, DIImportedEntity, DIGlobalVariableExpression],
    "a variable, label, import or type",
);
pub(super) const VARIABLE: OperandClass = create_class(&[DILocalVariable], "a `!DILocalVariable`");
pub(super) const LABEL: OperandClass = create_class(&[DILabel], "a `!DILabel`");
pub(super) const LOCATION: OperandClass = create_class(&[DILocation], "a `!DILocation`");
pub(super) const EXPRESSION: OperandClass = create_class(&[DIExpression], "a `!DIExpression`");
pub(super) const ASSIGN_ID: OperandClass = create_class(&[DIAssignID], "a `!DIAssignID`");
pub(super) const COMPILE_UNIT: OperandClass = create_class(&[DICompileUnit], "a `!DICompileUnit`");

enum FieldSchema {
    Single(OperandClass),
    ListOf(OperandClass),
}

/// Returns the operands that `field` of a `kind` node allows. `null` is always allowed; required
/// fields have separate checks.
#[inline]
fn get_field_schema(kind: MdKind, field: MdField) -> Option<FieldSchema> {
    use FieldSchema::*;
    use MdField as F;
    Some(match (kind, field) {
        (
            DILocation | DILexicalBlock | DILexicalBlockFile | DILocalVariable | DILabel,
            F::Scope,
        ) => Single(LOCAL_SCOPE),
        (DIModule | DISubrangeType, F::Scope) => return None,
        (_, F::Scope) => Single(SCOPE),
        (
            DIDerivedType | DICompositeType | DICompileUnit | DISubprogram | DIMacroFile
            | DIGlobalVariable | DILocalVariable | DILabel | DIObjCProperty,
            F::File,
        ) => Single(FILE),
        (_, F::InlinedAt) => Single(LOCATION),
        (_, F::Unit) => Single(COMPILE_UNIT),
        (_, F::Var) => Single(GLOBAL_VARIABLE),
        (_, F::Expr) => Single(EXPRESSION),
        (_, F::Entity) => Single(ENTITY),
        (DIMacro | DIMacroFile, F::Type) => return None,
        (DISubprogram, F::Type) => {
            Single(const { create_class(&[DISubroutineType], "a `!DISubroutineType`") })
        }
        (DILocalVariable, F::Type) => Single(VALUE_TYPE),
        (_, F::Type | F::BaseType | F::ContainingType | F::VtableHolder) => Single(TYPE),
        (DISubprogram, F::Declaration) => {
            Single(const { create_class(&[DISubprogram], "a `!DISubprogram`") })
        }
        (DICommonBlock, F::Declaration) => Single(GLOBAL_VARIABLE),
        (DIGlobalVariable, F::Declaration) | (DICompositeType, F::Discriminator) => {
            Single(DERIVED_TYPE)
        }
        (DIGenericSubrange, _) => Single(DYNAMIC_BOUND),
        (DISubrangeType, F::LowerBound | F::UpperBound | F::Stride) => Single(MEMBER_BOUND),
        (DISubrange, _) | (_, F::Bias) | (DIDerivedType | DICompositeType, F::Size) => {
            Single(BOUND)
        }
        (DIBasicType | DIFixedPointType | DISubrangeType, F::Size) => Single(CONSTANT_INTEGER),
        (DICompositeType, F::Elements) => Single(LIST),
        (_, F::Types) => ListOf(TYPE.with_members(NULL)),
        (_, F::ThrownTypes) => ListOf(TYPE),
        (DICompositeType | DISubprogram, F::TemplateParams) => ListOf(
            const {
                create_class(
                    &[DITemplateTypeParameter, DITemplateValueParameter],
                    "a template parameter",
                )
            },
        ),
        (_, F::Enums) => ListOf(const { create_class(&[DICompositeType], "an enumeration type") }),
        (_, F::RetainedTypes) => ListOf(const { TYPE.with_kinds(&[DISubprogram], "a type") }),
        (_, F::Globals) => ListOf(
            const { create_class(&[DIGlobalVariableExpression], "a `!DIGlobalVariableExpression`") },
        ),
        (_, F::Imports) => {
            ListOf(const { create_class(&[DIImportedEntity], "a `!DIImportedEntity`") })
        }
        (_, F::Macros | F::Nodes) => ListOf(MACRO),
        (_, F::RetainedNodes) => ListOf(RETAINED_NODE),
        _ => return None,
    })
}

#[inline]
pub(super) fn check_field_kinds<'a>(module: &Module<'a>, node: MdNode<'a>) -> VerifierResult {
    for md in node.operands() {
        if matches!(md.get(), MdValue::Null | MdValue::Number | MdValue::Keyword(_)) {
            continue;
        }
        let Some(field) = md.field() else { continue };
        let (field_class, entries) = match get_field_schema(node.kind(), field) {
            Some(FieldSchema::Single(class)) => (class, None),
            Some(FieldSchema::ListOf(class)) => (LIST, Some(class)),
            None => continue,
        };
        ensure!(field_class.contains_operand(module, md)?, at md.range(), "invalid `{field}:` operand `{}`: expected {}", md.text(), field_class.description);
        let Some(class) = entries else { continue };
        for (entry, position) in resolve_node(module, md)?.operands().zip(1..) {
            ensure!(
                class.contains_operand(module, entry)?,
                at md.range(),
                "invalid entry {position} (`{}`) of `{field}:`: expected {}", entry.text(),
                class.description
            );
        }
    }
    Ok(())
}
