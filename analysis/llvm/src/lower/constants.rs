//! Constants, each checked against its written type.
//!
//! The functions here return `None` if the constant is invalid or its type is unknown.

use irlens_base::{Edit, Fix, Name, TextRange, wording::format_count};
use irlens_syntax::ll::{Cursor, FloatKind, Keyword as K, SyntaxKind as S, unescape};
use irlens_target::VersionSet;

use super::{
    INVALID_CONSTANT, Lowerer, get_first_token, get_range_inside_quotes, instructions,
    iter_children_of_kind, literals, strip_quotes, types,
    values::{self, OperandContext},
};
use crate::{
    OutOfLineValue, PoolRange, Type, TypeKind, ValueId, ValueKind,
    float::{FloatError, FloatLiteral, to_nearest_double},
};

#[inline]
pub(super) fn lower_constant<'a>(
    cx: &mut Lowerer<'a>,
    node: Cursor<'a>,
    ty: Type,
) -> Option<ValueId> {
    if ty.is_unknown() && node.kind() != S::ConstExpr {
        return None;
    }
    types::require_body(cx, ty, node.range());
    let find_global = |node: Cursor| Some(Name::from_token(node.find_child(S::GlobalName)?.text()));
    let kind = match (node.kind(), ty.kind()) {
        (S::Int, TypeKind::Int(bits) | TypeKind::Byte(bits)) => {
            return Some(lower_integer(cx, node.text(), ty, *bits));
        }
        (S::Float, TypeKind::Float(kind)) => {
            let nearest = ValueKind::Float(lower_float(cx, node, *kind)?);
            // Constants of the other types may differ and yet be nearest to one `f64`.
            if ty != Type::FLOAT && ty != Type::DOUBLE {
                return Some(cx.arenas.add_value(ty, nearest));
            }
            nearest
        }
        (S::GlobalName, TypeKind::Pointer(_)) => ValueKind::Global(Name::from_token(node.text())),
        (S::Kw(K::Null), TypeKind::Pointer(_)) => ValueKind::Null,
        (S::Kw(K::True), TypeKind::Int(1)) => ValueKind::Int(-1),
        (S::Kw(K::False), TypeKind::Int(1)) => ValueKind::Int(0),
        (S::Kw(K::None), TypeKind::Token) => ValueKind::NoneToken,
        (S::Kw(K::Undef), _) if supports_constants(cx, ty) => ValueKind::Undef,
        (S::Kw(K::Poison), _) if supports_constants(cx, ty) => ValueKind::Poison,
        (S::Kw(K::ZeroInitializer), _) if supports_constants(cx, ty) => get_null_value(ty),
        (S::DsoLocalEquivalent, TypeKind::Pointer(_)) => {
            ValueKind::DsoLocalEquivalent(find_global(node)?)
        }
        (S::NoCfi, TypeKind::Pointer(_)) => ValueKind::NoCfi(find_global(node)?),
        _ => return lower_compound(cx, node, ty),
    };
    Some(cx.arenas.intern_constant(ty, kind))
}

fn lower_compound<'a>(cx: &mut Lowerer<'a>, node: Cursor<'a>, ty: Type) -> Option<ValueId> {
    cx.require_keyword(get_first_token(node));
    let kind = match (node.kind(), ty.kind()) {
        (S::ConstExpr, _) => return instructions::lower_constant_expression(cx, node, ty),
        (S::StringConst, &TypeKind::Array(count, element))
            if matches!(element.kind(), TypeKind::Int(8) | TypeKind::Byte(8)) =>
        {
            lower_string(cx, node, ty, count)?
        }
        (S::ArrayConst, &TypeKind::Array(count, element)) => {
            ValueKind::Aggregate(lower_elements(cx, node, ty, count, |_| element)?)
        }
        (S::VectorConst, &TypeKind::Vector { count, scalable: false, element }) => {
            ValueKind::Aggregate(lower_elements(cx, node, ty, count.into(), |_| element)?)
        }
        (S::SplatConst, &TypeKind::Vector { element, .. }) => {
            ValueKind::Splat(lower_elements(cx, node, ty, 1, |_| element)?)
        }
        (S::StructConst, TypeKind::Struct(_) | TypeKind::Named(_))
            if supports_constants(cx, ty) =>
        {
            ValueKind::Aggregate(lower_struct(cx, node, ty)?)
        }
        (S::PtrAuth, TypeKind::Pointer(_)) => ValueKind::PtrAuth(lower_ptrauth(cx, node, ty)?),
        (S::BlockAddress, TypeKind::Pointer(_)) => {
            let function = Name::from_token(node.find_child(S::GlobalName)?.text());
            let token = node.find_child(S::LocalName)?;
            let (block, block_range) = (Name::from_token(token.text()), token.range());
            return Some(cx.arenas.add_out_of_line(
                ty,
                OutOfLineValue::BlockAddress { function, block, block_range },
            ));
        }
        _ => return report_type_mismatch(cx, node, ty),
    };
    Some(cx.arenas.add_value(ty, kind))
}

fn report_invalid_constant<T>(
    cx: &mut Lowerer,
    range: TextRange,
    message: impl Into<String>,
) -> Option<T> {
    cx.report_error(&INVALID_CONSTANT, range, message);
    None
}

#[cold]
fn report_type_mismatch(cx: &mut Lowerer, node: Cursor, ty: Type) -> Option<ValueId> {
    let text = node.text();
    let description = match node.kind() {
        S::Int => "an integer".into(),
        S::Float => "a floating-point number".into(),
        S::GlobalName => format!("`{text}`, which is a pointer,"),
        S::StringConst => "a string, which is an array of `i8`,".into(),
        S::ArrayConst => "an array".into(),
        S::VectorConst => "a list of vector elements".into(),
        S::SplatConst => "`splat`, which is a vector,".into(),
        S::StructConst => "a struct".into(),
        S::Kw(word) => format!("`{word}`"),
        _ => "this pointer".into(),
    };
    let replacement = match (node.kind(), ty.kind()) {
        (S::Int, TypeKind::Float(FloatKind::Float | FloatKind::Double | FloatKind::Half)) => {
            text.parse::<i32>().ok().map(|integer| format!("{integer}.0"))
        }
        (S::Int, TypeKind::Pointer(_)) if text == "0" => Some("null".into()),
        (S::Kw(K::Null), TypeKind::Int(_)) => Some("0".into()),
        (S::Int, TypeKind::Vector { element, .. }) if element.is_int() => {
            Some(format!("splat ({element} {text})"))
        }
        _ => None,
    };
    let mut message = format!("{description} cannot have type `{ty}`");
    message.extend(replacement.as_ref().map(|text| format!("; write `{text}`")));
    let fix = replacement.map(|text| {
        Fix::new_suggestion(format!("Write `{text}`"), [Edit::replace(node.range(), &text)])
    });
    cx.report_error(&INVALID_CONSTANT, node.range(), message).fixes.extend(fix);
    None
}

fn supports_constants(cx: &Lowerer, ty: Type) -> bool {
    !matches!(ty.kind(), TypeKind::Label | TypeKind::Function(_)) && !types::is_opaque(cx, ty)
}

fn get_null_value(ty: Type) -> ValueKind {
    match ty.kind() {
        TypeKind::Int(_) | TypeKind::Byte(_) => ValueKind::Int(0),
        TypeKind::Float(_) => ValueKind::Float(0),
        TypeKind::Pointer(_) => ValueKind::Null,
        TypeKind::Token => ValueKind::NoneToken,
        _ => ValueKind::Zero,
    }
}

/// LLVM silently truncates an integer to its type.
#[inline]
fn lower_integer(cx: &mut Lowerer, text: &str, ty: Type, bits: u32) -> ValueId {
    if let Ok(value) = text.parse::<i64>() {
        let unused_bit_count = 64u32.saturating_sub(bits);
        return cx
            .arenas
            .intern_constant(ty, ValueKind::Int(value << unused_bit_count >> unused_bit_count));
    }
    match i64::try_from(literals::truncate_signed(literals::parse_big_integer(text), bits)) {
        Ok(value) => cx.arenas.intern_constant(ty, ValueKind::Int(value)),
        Err(wide) => cx.arenas.add_out_of_line(ty, OutOfLineValue::WideInt(wide.into_original())),
    }
}

/// The bits of the `double` that is nearest to the constant.
fn lower_float(cx: &mut Lowerer, token: Cursor, kind: FloatKind) -> Option<u64> {
    match FloatLiteral::parse(token.text(), kind) {
        Ok(FloatLiteral { bits, accepted_by, error }) => {
            if let Some(error) = error
                && cx.env.env.versions.should_report(!accepted_by)
            {
                report_float_error(cx, token, kind, error, accepted_by);
            }
            Some(to_nearest_double(bits, kind))
        }
        Err(error) => {
            cx.error_count += 1;
            report_float_error(cx, token, kind, error, VersionSet::EMPTY);
            None
        }
    }
}

#[cold]
fn report_float_error(
    cx: &mut Lowerer,
    token: Cursor,
    kind: FloatKind,
    error: FloatError,
    accepted_by: VersionSet,
) {
    let (text, range) = (token.text(), token.range());
    let mut fix = None;
    let message = match error {
        FloatError::NewerSpelling => {
            let construct = format_args!("this spelling of a floating-point constant");
            return cx.require_versions(token, accepted_by, construct);
        }
        FloatError::Inexact(nearest) => {
            let exact = format!("0x{nearest:016X}");
            fix = Some(Fix::new_suggestion(
                format!("Write `{exact}`"),
                [Edit::replace(range, &exact)],
            ));
            format!("`{kind}` cannot represent `{text}` exactly; the nearest is `{exact}`")
        }
        FloatError::Overflow => format!("`{text}` overflows `{kind}`"),
        FloatError::Underflow => format!("`{text}` underflows to zero in `{kind}`"),
        FloatError::WideType => {
            let prefix = match kind {
                FloatKind::X86Fp80 => "0xK",
                FloatKind::Fp128 => "0xL",
                _ => "0xM",
            };
            format!("write a constant of type `{kind}` as `{prefix}` and its bits")
        }
        FloatError::OtherType(written) => {
            format!("this constant has type `{written}`, not `{kind}`")
        }
        FloatError::DigitCount => {
            format!("this constant has the wrong number of digits for `{kind}`")
        }
        FloatError::NanPayload => "a NaN's payload must be hexadecimal, as in `+nan(0x1)`".into(),
    };
    let diagnostic = cx.diagnostics.report(&INVALID_CONSTANT, range, message);
    diagnostic.restrict_to_versions(!accepted_by).fixes.extend(fix);
}

fn lower_string(cx: &mut Lowerer, node: Cursor, ty: Type, count: u64) -> Option<ValueKind> {
    let token = node.find_child(S::String)?;
    let length = unescape(strip_quotes(token)).len() as u64;
    if length != count {
        let message =
            format!("this string has {length} bytes, so it is a `[{length} x i8]`, not a `{ty}`");
        return report_invalid_constant(cx, node.range(), message);
    }
    Some(ValueKind::Bytes(get_range_inside_quotes(token)))
}

/// Lowers the `count` operands of `node`. `expected` returns the type of each index.
fn lower_elements<'a>(
    cx: &mut Lowerer<'a>,
    node: Cursor<'a>,
    ty: Type,
    count: u64,
    expected: impl Fn(usize) -> Type,
) -> Option<PoolRange> {
    let (stack_start, error_count) = (cx.pending_operands.len(), cx.error_count);
    let mut mismatch = None;
    for (index, element) in iter_children_of_kind(node, S::Operand).enumerate() {
        let written = values::push_operand(cx, element, Type::UNKNOWN, OperandContext::Constant);
        if mismatch.is_none() && written.conflicts_with(expected(index)) {
            mismatch = Some((element.range(), written, expected(index)));
        }
    }
    let list = cx.finish_operands(stack_start);
    let actual_count = list.range().len() as u64;
    match mismatch {
        _ if cx.error_count != error_count => None,
        _ if actual_count != count => {
            let expected_count = format_count(count, "element");
            let message =
                format!("`{ty}` has {expected_count}, but this constant has {actual_count}");
            report_invalid_constant(cx, node.range(), message)
        }
        Some((range, written, expected)) => report_invalid_constant(
            cx,
            range,
            format!("`{ty}` requires an element of type `{expected}` here, not `{written}`"),
        ),
        None => Some(list),
    }
}

fn lower_struct<'a>(cx: &mut Lowerer<'a>, node: Cursor<'a>, ty: Type) -> Option<PoolRange> {
    let body = types::get_struct_body(cx, ty)?;
    if body.packed != node.text().starts_with('<') {
        let (verb, form) = if body.packed { ("is", "<{ ... }>") } else { ("is not", "{ ... }") };
        return report_invalid_constant(
            cx,
            node.range(),
            format!("`{ty}` {verb} packed, so write `{form}`"),
        );
    }
    let field = |index: usize| body.fields.get(index).copied().unwrap_or(Type::UNKNOWN);
    lower_elements(cx, node, ty, body.fields.len() as u64, field)
}

fn lower_ptrauth<'a>(cx: &mut Lowerer<'a>, node: Cursor<'a>, ty: Type) -> Option<PoolRange> {
    let count = iter_children_of_kind(node, S::Operand).count();
    if !(2..=5).contains(&count) {
        return report_invalid_constant(
            cx,
            node.range(),
            "`ptrauth` takes a pointer, a key, and up to three more operands",
        );
    }
    if count == 5 {
        let construct = format_args!("the deactivation symbol of `ptrauth`");
        cx.require_versions(node, VersionSet::since(22), construct);
    }
    let list = lower_elements(cx, node, ty, count as u64, |_| Type::UNKNOWN)?;
    let body = &cx.arenas.body;
    let error = body.get_operands_in_range(list).iter().enumerate().find_map(|(index, operand)| {
        let value = body.get_value(operand.value);
        let is_integer = |expected| value.ty() == expected && value.as_int().is_some();
        let error = match index {
            0 if value.ty() != ty => format!("the signed pointer must have type `{ty}`"),
            1 if !is_integer(Type::I32) => "the key must be an `i32` constant".into(),
            2 if !is_integer(Type::I64) => "the discriminator must be an `i64` constant".into(),
            3 if !value.ty().is_pointer() => "the address discriminator must be a pointer".into(),
            4 if !matches!(value.kind(), ValueKind::Global(_) | ValueKind::Null) => {
                "the deactivation symbol must be a global or `null`".into()
            }
            _ => return None,
        };
        Some((operand.typed_range(), error))
    });
    error.map_or(Some(list), |(range, error)| report_invalid_constant(cx, range, error))
}
