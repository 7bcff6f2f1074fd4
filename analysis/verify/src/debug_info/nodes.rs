//! The checks of specialized nodes other than the operand kinds of their fields.

use irlens_llvm::{Md, MdField as F, MdKind, MdNode, MdValue, Module};
use irlens_syntax::ll::DwarfClass;

use super::{
    accessors::{
        describe_node, get_field_range, get_non_null_field, get_unsigned_field, is_definition,
        resolve_field,
    },
    dwarf::{checksum, encoding, fixed_point, flag, macinfo, tag},
    expression,
    fields::TYPE,
    retained_nodes,
};
use crate::{
    error::{VerifierResult, bail, check_condition, ensure},
    versioned::VersionedCheck,
};

#[inline]
pub(super) fn check_node<'a>(module: &Module<'a>, node: MdNode<'a>) -> VerifierResult {
    use MdKind::*;
    if matches!(node.kind(), DIBasicType | DIFixedPointType | DIDerivedType | DICompositeType) {
        check_line(node)?;
    }
    match node.kind() {
        DILocation | DILexicalBlockFile => check_local_scope(module, node),
        DILexicalBlock => {
            ensure!(
                get_unsigned_field(node, F::Line) != 0 || get_unsigned_field(node, F::Column) == 0,
                at get_field_range(node, F::Column),
                "`column:` requires a nonzero `line:`"
            );
            check_local_scope(module, node)
        }
        DIExpression => expression::check_operations(node),
        DIDerivedType => check_tag(node).and_then(|()| check_derived_type(module, node)),
        DICompositeType => check_tag(node).and_then(|()| check_composite_type(module, node)),
        DIFixedPointType => check_tag(node).and_then(|()| check_fixed_point(node)),
        DIBasicType
        | DIStringType
        | DITemplateValueParameter
        | DIImportedEntity
        | GenericDINode => check_tag(node),
        DISubprogram => check_subprogram(module, node),
        DISubroutineType => check_reference_flags(node),
        DISubrange | DIGenericSubrange => check_subrange(node),
        DIFile => check_checksum(node),
        DICompileUnit => check_compile_unit(module, node),
        DIGlobalVariable if is_definition(node) => require_field(node, F::Type),
        DIGlobalVariableExpression => {
            require_field(node, F::Var)?;
            match (resolve_field(module, node, F::Var), resolve_field(module, node, F::Expr)) {
                (Some(variable), Some(expr)) => expression::check_fragment(module, expr, variable),
                _ => Ok(()),
            }
        }
        DIModule => require_name(node),
        DIMacro => {
            ensure!(
                matches!(get_unsigned_field(node, F::Type), macinfo::DEFINE | macinfo::UNDEF),
                at get_field_range(node, F::Type),
                "a macro's type must be `DW_MACINFO_define` or `DW_MACINFO_undef`"
            );
            require_name(node)
        }
        DIMacroFile => {
            ensure!(
                node.get_field(F::Type).is_none() || get_unsigned_field(node, F::Type) == macinfo::START_FILE,
                at get_field_range(node, F::Type),
                "a macro file's type must be `DW_MACINFO_start_file`"
            );
            Ok(())
        }
        _ => Ok(()),
    }
}

fn require_field(node: MdNode, field: F) -> VerifierResult {
    ensure!(
        get_non_null_field(node, field).is_some(),
        at get_field_range(node, field),
        "this `!{}` needs a value for `{field}:`",
        node.kind()
    );
    Ok(())
}

fn require_name(node: MdNode) -> VerifierResult {
    ensure!(!is_empty_field(node, F::Name), at get_field_range(node, F::Name), "the `name:` of a `!{}` cannot be empty", node.kind());
    Ok(())
}

fn is_empty_field(node: MdNode, field: F) -> bool {
    node.get_field(field).and_then(Md::as_str).is_none_or(|text| text.is_empty())
}

fn has_flag(node: MdNode, flag: u64) -> bool {
    get_unsigned_field(node, F::Flags) & flag == flag
}

/// The entries of a field that is a list.
pub(super) fn iter_list_field<'a>(
    module: &Module<'a>,
    node: MdNode<'a>,
    field: F,
) -> impl Iterator<Item = Md<'a>> {
    resolve_field(module, node, field).into_iter().flat_map(MdNode::operands)
}

fn check_tag(node: MdNode) -> VerifierResult {
    use tag::*;
    let Some(tag_operand) = node.get_field(F::Tag) else { return Ok(()) };
    let tag = get_unsigned_field(node, F::Tag);
    let is_valid = match node.kind() {
        MdKind::DIBasicType => matches!(tag, BASE_TYPE | UNSPECIFIED_TYPE | STRING_TYPE),
        MdKind::DIFixedPointType => tag == BASE_TYPE,
        MdKind::DIStringType => tag == STRING_TYPE,
        MdKind::DIDerivedType if tag == VARIABLE => has_flag(node, flag::STATICMEMBER),
        MdKind::DIDerivedType => [
            MEMBER,
            TYPEDEF,
            POINTER_TYPE,
            CONST_TYPE,
            REFERENCE_TYPE,
            RVALUE_REFERENCE_TYPE,
            INHERITANCE,
            PTR_TO_MEMBER_TYPE,
            IMMUTABLE_TYPE,
            VOLATILE_TYPE,
            RESTRICT_TYPE,
            ATOMIC_TYPE,
            LLVM_PTRAUTH_TYPE,
            FRIEND,
            SET_TYPE,
            TEMPLATE_ALIAS,
        ]
        .contains(&tag),
        MdKind::DICompositeType => {
            matches!(tag, STRUCTURE_TYPE | CLASS_TYPE | UNION_TYPE | ENUMERATION_TYPE)
                || matches!(tag, ARRAY_TYPE | VARIANT_PART | VARIANT | NAMELIST)
        }
        MdKind::DITemplateValueParameter => matches!(
            tag,
            TEMPLATE_VALUE_PARAMETER | GNU_TEMPLATE_TEMPLATE_PARAM | GNU_TEMPLATE_PARAMETER_PACK
        ),
        MdKind::DIImportedEntity => matches!(tag, IMPORTED_MODULE | IMPORTED_DECLARATION),
        _ => tag != 0,
    };
    ensure!(is_valid, at tag_operand.range(), "a `!{}` cannot have the tag `{}`", node.kind(), tag_operand.text());
    Ok(())
}

fn check_local_scope<'a>(module: &Module<'a>, node: MdNode<'a>) -> VerifierResult {
    let scope =
        resolve_field(module, node, F::Scope).filter(|scope| scope.kind() == MdKind::DISubprogram);
    match scope.filter(|&subprogram| !is_definition(subprogram)) {
        Some(declaration) => bail!(
            at get_field_range(node, F::Scope),
            "{} is a subprogram declaration, but a local scope must be a definition",
            describe_node(declaration)
        ),
        None => Ok(()),
    }
}

fn check_reference_flags(node: MdNode) -> VerifierResult {
    const EXCLUSIVE: [(u64, u64); 2] = [
        (flag::LVALUEREFERENCE, flag::RVALUEREFERENCE),
        (flag::TYPEPASSBYVALUE, flag::TYPEPASSBYREFERENCE),
    ];
    let (flags, name) = (get_unsigned_field(node, F::Flags), |flag| {
        DwarfClass::Flag.find_name(flag).unwrap_or("?")
    });
    for (left, right) in EXCLUSIVE {
        ensure!(
            flags & left == 0 || flags & right == 0,
            at get_field_range(node, F::Flags),
            "`{}` and `{}` are mutually exclusive",
            name(left),
            name(right)
        );
    }
    Ok(())
}

fn check_subrange(node: MdNode) -> VerifierResult {
    ensure!(
        get_non_null_field(node, F::Count).is_none() || get_non_null_field(node, F::UpperBound).is_none(),
        at get_field_range(node, F::UpperBound),
        "a subrange has either `count:` or `upperBound:`, not both"
    );
    let count = node.get_field(F::Count).and_then(|count| count.as_value()?.as_int());
    ensure!(count.unwrap_or(0) >= -1, at get_field_range(node, F::Count), "invalid subrange `count:` {}: expected at least -1", count.unwrap_or(0));
    if node.kind() == MdKind::DIGenericSubrange {
        require_field(node, F::LowerBound)?;
        require_field(node, F::Stride)?;
    }
    Ok(())
}

fn check_fixed_point(node: MdNode) -> VerifierResult {
    ensure!(
        matches!(get_unsigned_field(node, F::Encoding), encoding::SIGNED_FIXED | encoding::UNSIGNED_FIXED),
        at get_field_range(node, F::Encoding),
        "the encoding must be `DW_ATE_signed_fixed` or `DW_ATE_unsigned_fixed`"
    );
    let is_rational = get_unsigned_field(node, F::Kind) == fixed_point::RATIONAL;
    let unused: &[F] = if is_rational { &[F::Factor] } else { &[F::Numerator, F::Denominator] };
    for &field in unused {
        ensure!(
            get_unsigned_field(node, field) == 0,
            at get_field_range(node, field),
            "`{field}:` must be 0 for this `kind:` of `!DIFixedPointType`"
        );
    }
    Ok(())
}

fn check_derived_type<'a>(module: &Module<'a>, node: MdNode<'a>) -> VerifierResult {
    let tag = get_unsigned_field(node, F::Tag);
    if tag == tag::SET_TYPE {
        ensure!(
            resolve_field(module, node, F::BaseType).is_none_or(is_ordinal),
            at get_field_range(node, F::BaseType),
            "a set's base type must be an enumeration, a subrange, an integer or a Boolean"
        );
    }
    ensure!(
        node.get_field(F::DwarfAddressSpace).is_none()
            || matches!(tag, tag::POINTER_TYPE | tag::REFERENCE_TYPE | tag::RVALUE_REFERENCE_TYPE),
        at get_field_range(node, F::DwarfAddressSpace),
        "`dwarfAddressSpace:` is only allowed on a pointer or reference type"
    );
    let Some(extra) = get_non_null_field(node, F::ExtraData) else { return Ok(()) };
    check_extra_data(module, tag, extra).since(if tag == tag::PTR_TO_MEMBER_TYPE { 14 } else { 22 })
}

fn check_extra_data<'a>(module: &Module<'a>, tag: u64, extra: Md<'a>) -> VerifierResult {
    let is_constant = |md: Md| matches!(md.get(), MdValue::Value(_));
    let (is_valid, expected) = match (tag, module.get_node(extra)) {
        (tag::PTR_TO_MEMBER_TYPE, _) => (TYPE.contains_operand(module, extra)?, "the class type"),
        (tag::TEMPLATE_ALIAS, Some(list)) => {
            (list.kind() == MdKind::Tuple, "a list of template parameters")
        }
        (tag::INHERITANCE | tag::MEMBER | tag::VARIABLE, Some(node)) => (
            node.kind() == MdKind::DIObjCProperty
                || (node.operands().len() == 1 && node.operands().all(is_constant)),
            "a constant, a string, a `!DIObjCProperty` or a tuple of one constant",
        ),
        _ => return Ok(()),
    };
    ensure!(is_valid, at extra.range(), "invalid `extraData:` operand `{}` for this tag: expected {expected}", extra.text());
    Ok(())
}

fn is_ordinal(ty: MdNode) -> bool {
    use encoding::*;
    match ty.kind() {
        MdKind::DICompositeType => get_unsigned_field(ty, F::Tag) == tag::ENUMERATION_TYPE,
        MdKind::DIBasicType => {
            matches!(
                get_unsigned_field(ty, F::Encoding),
                SIGNED | UNSIGNED | SIGNED_CHAR | UNSIGNED_CHAR | BOOLEAN
            )
        }
        kind => kind == MdKind::DISubrangeType,
    }
}

fn check_composite_type<'a>(module: &Module<'a>, node: MdNode<'a>) -> VerifierResult {
    check_reference_flags(node)?;
    ensure!(
        !has_flag(node, flag::RESERVEDBIT4),
        at get_field_range(node, F::Flags),
        "the flag 16 (`DIFlagBlockByrefStruct`) is no longer supported"
    );
    let elements = || iter_list_field(module, node, F::Elements);
    let is_subrange = |element| {
        matches!(
            module.get_node_kind(element),
            None | Some(MdKind::DISubrange | MdKind::DISubrangeType)
        )
    };
    ensure!(
        !has_flag(node, flag::VECTOR) || (elements().count() == 1 && elements().all(is_subrange)),
        at get_field_range(node, F::Elements),
        "the `elements` of a vector must be exactly one subrange"
    );
    let tag = get_unsigned_field(node, F::Tag);
    for md in node.operands().filter(|md| md.get() != MdValue::Null) {
        let required_tag = match md.field() {
            Some(F::Discriminator) => tag::VARIANT_PART,
            Some(F::DataLocation | F::Associated | F::Allocated | F::Rank) => tag::ARRAY_TYPE,
            _ => continue,
        };
        let name = || DwarfClass::Tag.find_name(required_tag).unwrap_or_default();
        ensure!(tag == required_tag, at md.range(), "this field requires `tag: {}`", name());
    }
    if tag == tag::ARRAY_TYPE {
        require_field(node, F::BaseType).since(18)?;
    }
    check_condition!(
        elements().all(|element| element.get() != MdValue::Null),
        at get_field_range(node, F::Elements),
        "`elements:` cannot contain `null`"
    )
    .since(20)
}

fn check_checksum(file: MdNode) -> VerifierResult {
    let Some(text) = file.get_field(F::Checksum).and_then(Md::as_str) else { return Ok(()) };
    let digit_count = match get_unsigned_field(file, F::Checksumkind) {
        checksum::MD5 => 32,
        checksum::SHA1 => 40,
        _ => 64,
    };
    ensure!(
        text.len() == digit_count && text.bytes().all(|byte| byte.is_ascii_hexdigit()),
        at get_field_range(file, F::Checksum),
        "invalid checksum `{text}`: expected {digit_count} hexadecimal digits for this `checksumkind:`"
    );
    Ok(())
}

fn check_compile_unit<'a>(module: &Module<'a>, unit: MdNode<'a>) -> VerifierResult {
    ensure!(
        resolve_field(module, unit, F::File).is_none_or(|file| !is_empty_field(file, F::Filename)),
        at get_field_range(unit, F::File),
        "the `file:` of a compile unit requires a non-empty `filename:`"
    );
    let listed =
        |field| iter_list_field(module, unit, field).filter_map(|entry| module.get_node(entry));
    for ty in listed(F::Enums).filter(|ty| !ty.is_broken()) {
        ensure!(
            get_unsigned_field(ty, F::Tag) == tag::ENUMERATION_TYPE,
            at get_field_range(unit, F::Enums),
            "{} is not an enumeration type",
            describe_node(ty)
        );
    }
    for ty in listed(F::RetainedTypes).filter(|ty| !ty.is_broken()) {
        ensure!(
            ty.kind() != MdKind::DISubprogram || !is_definition(ty),
            at get_field_range(unit, F::RetainedTypes),
            "{} is a definition; only the declaration of a subprogram can be retained",
            describe_node(ty)
        );
    }
    retained_nodes::check_compile_unit(module, unit).since(23)
}

fn check_line(node: MdNode) -> VerifierResult {
    check_condition!(
        get_non_null_field(node, F::File).is_some() || get_unsigned_field(node, F::Line) == 0,
        at get_field_range(node, F::Line),
        "`line:` requires a `file:`"
    )
}

fn check_subprogram<'a>(module: &Module<'a>, node: MdNode<'a>) -> VerifierResult {
    check_line(node)?;
    check_reference_flags(node)?;
    retained_nodes::check_subprogram(module, node).and_check(|| check_declaration(module, node))
}

/// Checks the fields that differ between a subprogram's declaration and its definition.
fn check_declaration<'a>(module: &Module<'a>, node: MdNode<'a>) -> VerifierResult {
    if is_definition(node) {
        ensure!(
            resolve_field(module, node, F::Declaration).is_none_or(|declaration| !is_definition(declaration)),
            at get_field_range(node, F::Declaration),
            "`declaration:` refers to a subprogram definition: expected a declaration"
        );
        return require_field(node, F::Unit);
    }
    ensure!(
        !has_flag(node, flag::ALLCALLSDESCRIBED),
        at get_field_range(node, F::Flags),
        "only a definition can have `DIFlagAllCallsDescribed`"
    );
    let check_absent = |field| {
        check_condition!(
            get_non_null_field(node, field).is_none(),
            at get_field_range(node, field),
            "only a definition has `{field}:`; remove it, or add `DISPFlagDefinition`"
        )
    };
    check_absent(F::Unit)?;
    check_absent(F::Declaration).since(17)
}
