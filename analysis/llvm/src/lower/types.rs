//! Types, and the positions in which each is allowed.

use irlens_base::{Edit, Fix, Name, TextRange};
use irlens_syntax::ll::{Cursor, Keyword, SyntaxKind as S};
use irlens_target::VersionSet;

use super::{
    INVALID_TYPE, Lowerer, UNDEFINED_TYPE, find_string_child, iter_type_children, literals,
};
use crate::{Signature, Struct, TargetType, Type, TypeDef, TypeKind};

/// A position that allows only some types.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum TypePosition {
    /// The type of an operand, or an instruction's explicit type.
    Value,
    Field,
    ArrayElement,
    VectorElement,
    Pointee,
    Parameter,
    Result,
    Variable,
}

impl TypePosition {
    fn description(self) -> &'static str {
        match self {
            TypePosition::Value => "the type of a value",
            TypePosition::Field => "a struct field type",
            TypePosition::ArrayElement => "an array element type",
            TypePosition::VectorElement => "a vector element type",
            TypePosition::Pointee => "a pointee type",
            TypePosition::Parameter => "a parameter type",
            TypePosition::Result => "a return type",
            TypePosition::Variable => "the type of a global variable",
        }
    }

    #[inline]
    fn allows(self, ty: Type) -> bool {
        use TypeKind as T;
        use TypePosition::*;
        match ty.kind() {
            T::Unknown | T::Int(_) | T::Byte(_) | T::Float(_) | T::Pointer(_) => true,
            T::Void => self == Result,
            T::Label => self == Value,
            T::Metadata => matches!(self, Value | Parameter),
            T::Token => matches!(self, Value | Parameter | Result),
            T::X86Amx => matches!(self, Value | Parameter | Result | Field),
            T::Function(_) => matches!(self, Value | Pointee),
            T::Target(target) if target.properties().may_be_vector_element => true,
            _ => self != VectorElement,
        }
    }
}

/// Lowers the type `node`. Returns the unknown type if it is not allowed at `position`.
#[inline]
pub(super) fn lower_at_position<'a>(
    cx: &mut Lowerer<'a>,
    node: Cursor<'a>,
    position: TypePosition,
) -> Type {
    let ty = lower_type(cx, node);
    check_position(cx, ty, node.range(), position)
}

#[inline(always)]
pub(super) fn check_position(
    cx: &mut Lowerer,
    ty: Type,
    range: TextRange,
    position: TypePosition,
) -> Type {
    if position.allows(ty) && !(position == TypePosition::Parameter && is_opaque(cx, ty)) {
        return ty;
    }
    report_invalid_position(cx, ty, range, position)
}

#[cold]
fn report_invalid_position(
    cx: &mut Lowerer,
    ty: Type,
    range: TextRange,
    position: TypePosition,
) -> Type {
    let hint = match ty.kind() {
        TypeKind::Function(_) => "; use `ptr` for a pointer to a function",
        _ if position == TypePosition::Pointee => "; write `ptr`",
        TypeKind::Named(_) if position == TypePosition::Parameter => ", because it is opaque",
        _ if position == TypePosition::VectorElement => ": only integers, floats and pointers can",
        _ => "",
    };
    let message = format!("`{ty}` cannot be {}{hint}", position.description());
    let rejected_by = match ty.kind() {
        TypeKind::Label | TypeKind::Named(_) if position == TypePosition::Parameter => {
            VersionSet::since(21)
        }
        _ => VersionSet::ALL,
    };
    cx.diagnostics.report(&INVALID_TYPE, range, message).restrict_to_versions(rejected_by);
    if !cx.env.env.versions.is_error(rejected_by) {
        return ty;
    }
    cx.error_count += 1;
    Type::UNKNOWN
}

/// Whether it is a named struct with no body.
#[inline]
pub(super) fn is_opaque(cx: &Lowerer, ty: Type) -> bool {
    matches!(ty.kind(), TypeKind::Named(name) if cx.env.get_type_def(*name) == Some(&TypeDef::Opaque))
}

/// Records that LLVM requires the body of `ty` to be defined before `range`.
#[inline]
pub(super) fn require_body(cx: &mut Lowerer, ty: Type, range: TextRange) {
    if let TypeKind::Named(name) = *ty.kind()
        && cx.env.env.is_defined_late(name)
        && cx.recorded_types.insert(name)
    {
        cx.items.late_type_uses.push((name, range));
    }
}

/// The body of a literal or named struct.
pub(super) fn get_struct_body<'a>(cx: &Lowerer<'a>, ty: Type) -> Option<&'a Struct> {
    ty.get_struct_body(|name| cx.env.get_type_def(name))
}

fn report_invalid_type(cx: &mut Lowerer, range: TextRange, message: impl Into<String>) -> Type {
    cx.report_error(&INVALID_TYPE, range, message);
    Type::UNKNOWN
}

/// Lowers the type `node`, which may be `void`.
#[inline]
pub(super) fn lower_type<'a>(cx: &mut Lowerer<'a>, node: Cursor<'a>) -> Type {
    match node.kind() {
        S::Kw(Keyword::Ptr) => Type::PTR,
        S::Kw(Keyword::Void) => Type::VOID,
        S::Kw(Keyword::Label) => Type::LABEL,
        S::FloatType(kind) => Type::new(TypeKind::Float(kind)),
        S::IntType => match node.text().as_bytes() {
            b"i1" => Type::I1,
            b"i8" => Type::I8,
            b"i16" => Type::I16,
            b"i32" => Type::I32,
            b"i64" => Type::I64,
            _ => lower_cached(cx, node),
        },
        _ => lower_cached(cx, node),
    }
}

fn lower_cached<'a>(cx: &mut Lowerer<'a>, node: Cursor<'a>) -> Type {
    if let Some(&ty) = cx.type_cache.get(node.text()) {
        return ty;
    }
    let count_side_effects = |cx: &Lowerer| {
        cx.diagnostics.0.len() + cx.items.target_types.len() + cx.items.late_type_uses.len()
    };
    let side_effect_count = count_side_effects(cx);
    let ty = lower_uncached(cx, node).unwrap_or(Type::UNKNOWN);
    // A later item must also report an undefined type that this item has already recorded.
    let may_be_undefined = || !cx.recorded_types.is_empty() && node.text().contains('%');
    if count_side_effects(cx) == side_effect_count && !ty.is_unknown() && !may_be_undefined() {
        cx.type_cache.insert(node.text(), ty);
    }
    ty
}

/// Returns `None` if a contained type is unknown.
fn lower_uncached<'a>(cx: &mut Lowerer<'a>, node: Cursor<'a>) -> Option<Type> {
    Some(Type::new(match node.kind() {
        S::Kw(Keyword::Metadata) => TypeKind::Metadata,
        S::Kw(Keyword::Token) => TypeKind::Token,
        S::Kw(Keyword::X86Amx) => TypeKind::X86Amx,
        S::Kw(Keyword::X86Mmx) => {
            report_mmx_type(cx, node);
            TypeKind::Vector { count: 1, scalable: false, element: Type::I64 }
        }
        S::IntType => TypeKind::Int(lower_bit_width(cx, node)?),
        S::ByteType => {
            cx.require_versions(node, VersionSet::since(23), format_args!("the byte type"));
            TypeKind::Byte(lower_bit_width(cx, node)?)
        }
        S::TypeName => return lower_named_type(cx, node),
        S::PtrType | S::TypedPtrType => {
            if node.kind() == S::TypedPtrType {
                // A pointer to a broken type is still a pointer.
                lower_subtype(cx, node, TypePosition::Pointee);
            }
            let space = node.find_child(S::AddrSpace);
            TypeKind::Pointer(
                space.map_or(Some(0), |space| literals::parse_address_space(cx, space))?,
            )
        }
        S::ArrayType => {
            let count = literals::parse_unsigned(
                cx,
                node.find_child(S::Int)?,
                u64::MAX,
                "an array's length",
            )?;
            TypeKind::Array(count, lower_subtype(cx, node, TypePosition::ArrayElement)?)
        }
        S::VectorType => {
            let token = node.find_child(S::Int)?;
            let count = literals::parse_u32(cx, token, "a vector's length")?;
            if count == 0 {
                return Some(report_invalid_type(
                    cx,
                    token.range(),
                    "a vector must have at least one element",
                ));
            }
            let scalable = node.find_child(S::Kw(Keyword::VScale)).is_some();
            TypeKind::Vector {
                count,
                scalable,
                element: lower_subtype(cx, node, TypePosition::VectorElement)?,
            }
        }
        S::StructType => {
            let body = lower_struct_body(cx, node);
            TypeKind::Struct(Struct { fields: require_known_types(body.fields)?, ..body })
        }
        S::FunctionType => {
            let result = lower_subtype(cx, node, TypePosition::Result);
            let parameters = iter_type_children(node)
                .skip(1)
                .map(|ty| lower_at_position(cx, ty, TypePosition::Parameter));
            let parameters = require_known_types(parameters.collect())?;
            let variadic = node.find_child(S::Ellipsis).is_some();
            TypeKind::Function(Signature { result: result?, parameters, variadic })
        }
        S::TargetType => return lower_target_type(cx, node),
        _ => return None,
    }))
}

/// The model has the type that replaced `x86_mmx`.
fn report_mmx_type(cx: &mut Lowerer, token: Cursor) {
    let accepted_by = Keyword::X86Mmx.versions();
    if cx.env.env.versions.should_report(!accepted_by) {
        let fix = Fix::new_safe("Write `<1 x i64>`", [Edit::replace(token.range(), "<1 x i64>")]);
        cx.report_unsupported(token, accepted_by, format_args!("`x86_mmx`, for `<1 x i64>`"))
            .add_fix(fix);
    }
}

fn require_known_types(types: Box<[Type]>) -> Option<Box<[Type]>> {
    (!types.contains(&Type::UNKNOWN)).then_some(types)
}

/// Lowers the first type child of `node`.
fn lower_subtype<'a>(
    cx: &mut Lowerer<'a>,
    node: Cursor<'a>,
    position: TypePosition,
) -> Option<Type> {
    Some(lower_at_position(cx, iter_type_children(node).next()?, position))
        .filter(|ty| !ty.is_unknown())
}

fn lower_bit_width(cx: &mut Lowerer, token: Cursor) -> Option<u32> {
    const MAX_BIT_WIDTH: u32 = 1 << 23;
    let bits = token.text()[1..].parse().ok().filter(|bits| (1..=MAX_BIT_WIDTH).contains(bits));
    if bits.is_none() {
        report_invalid_type(
            cx,
            token.range(),
            format!("an integer type has from 1 to {MAX_BIT_WIDTH} bits"),
        );
    }
    bits
}

fn lower_struct_body<'a>(cx: &mut Lowerer<'a>, node: Cursor<'a>) -> Struct {
    let fields = iter_type_children(node)
        .map(|field| lower_at_position(cx, field, TypePosition::Field))
        .collect();
    Struct { packed: node.text().starts_with('<'), fields }
}

fn lower_named_type(cx: &mut Lowerer, token: Cursor) -> Option<Type> {
    let name = Name::from_token(token.text());
    match cx.env.get_type_def(name) {
        Some(TypeDef::Alias(target)) => {
            if !target.is_unknown() {
                cx.items.late_type_uses.push((name, token.range()));
            }
            return Some(*target);
        }
        Some(TypeDef::TooLarge) => return Some(Type::UNKNOWN),
        None if !cx.env.env.is_incomplete => {}
        _ => return Some(Type::new(TypeKind::Named(name))),
    }
    if cx.recorded_types.insert(name) {
        let message = format!("the type `%{name}` is not defined; add `%{name} = type ...`");
        cx.diagnostics.report(&UNDEFINED_TYPE, token.range(), message);
    }
    // As in a pass dump, only its layout is unknown: the instruction that names it is not broken.
    Some(Type::new(TypeKind::Named(name)))
}

fn lower_target_type<'a>(cx: &mut Lowerer<'a>, node: Cursor<'a>) -> Option<Type> {
    let types =
        require_known_types(iter_type_children(node).map(|ty| lower_type(cx, ty)).collect())?;
    let tokens = node.children().filter_map(|child| match child.kind() {
        S::Int => Some(child),
        S::Operand => child.find_child(S::Int),
        _ => None,
    });
    let integers = tokens.map(|token| literals::parse_u32(cx, token, "a type's parameter"));
    let integers = integers.collect::<Option<_>>()?;
    let (proposed, name) = (node.text().starts_with("opaque"), find_string_child(node)?);
    let ty = Type::new(TypeKind::Target(TargetType { proposed, name, types, integers }));
    if !proposed {
        cx.require_versions(node, VersionSet::since(16), format_args!("target extension types"));
    }
    cx.items.target_types.push((ty, node.range()));
    Some(ty)
}

/// The function type whose result is the first of `types`, and whose parameters are the rest.
pub(super) fn intern_signature(cx: &mut Lowerer, types: &[Type], variadic: bool) -> Type {
    if !variadic && let Some(&ty) = cx.signature_cache.get(types) {
        return ty;
    }
    let signature = Signature { result: types[0], parameters: types[1..].into(), variadic };
    let ty = Type::new(TypeKind::Function(signature));
    if !variadic {
        cx.signature_cache.insert(types.into(), ty);
    }
    ty
}

/// Lowers a `TypeDef` item. One with a parse error is an alias of the unknown type.
pub(super) fn lower_definition<'a>(cx: &mut Lowerer<'a>, item: Cursor<'a>) -> TypeDef {
    if cx.has_parse_error(item) {
        return TypeDef::Alias(Type::UNKNOWN);
    }
    let Some(node) = iter_type_children(item).nth(1) else { return TypeDef::Opaque };
    if node.kind() == S::StructType {
        return TypeDef::Struct(lower_struct_body(cx, node));
    }
    let defined_name = iter_type_children(item).next().map(|token| Name::from_token(token.text()));
    let mut names =
        node.descendants().chain([node]).filter(|descendant| descendant.kind() == S::TypeName);
    if let Some(token) = names.find(|token| Some(Name::from_token(token.text())) == defined_name) {
        return TypeDef::Alias(report_invalid_type(
            cx,
            token.range(),
            "only a struct type may be recursive",
        ));
    }
    TypeDef::Alias(lower_at_position(cx, node, TypePosition::Value))
}

/// Reports an alias whose expansion exceeds the limits.
pub(super) fn check_alias_size(cx: &mut Lowerer, name: Name, range: TextRange) {
    if cx.env.get_type_def(name) == Some(&TypeDef::TooLarge) {
        let (max_node_count, max_depth) =
            (crate::env::MAX_TYPE_NODE_COUNT, irlens_syntax::MAX_NESTING);
        let message = format!(
            "`%{name}` expands to more than {max_node_count} types or {max_depth} nesting levels, which is irlens's limit"
        );
        report_invalid_type(cx, range, message);
    }
}
