//! The fields of specialized metadata nodes, checked against the field table of their kind.

use irlens_base::{Edit, Fix, TextRange};
use irlens_syntax::{
    VersionSet, find_closest_word,
    ll::{Cursor, DwarfClass, FieldShape, Keyword, MdField, MdKind, SyntaxKind as S},
};
use itertools::Itertools;

use super::{
    Lowerer, METADATA_FIELD, get_first_token, iter_children_of_kind, literals, metadata,
    values::OperandContext,
};
use crate::{MdValue, metadata::MdOperand};

#[cold]
fn report_invalid_field<T>(
    cx: &mut Lowerer,
    range: TextRange,
    message: impl Into<String>,
) -> Option<T> {
    cx.report_error(&METADATA_FIELD, range, message);
    None
}

/// Reports an unknown keyword at `word`, and suggests the closest of `candidates`.
#[cold]
fn report_unknown_keyword<'k>(
    cx: &mut Lowerer,
    word: TextRange,
    mut message: String,
    candidates: impl Iterator<Item = &'k str>,
) {
    let similar = find_closest_word(&cx.text[word], candidates);
    message.extend(similar.map(|similar| format!("; did you mean `{similar}`?")));
    let fix = similar
        .map(|text| Fix::new_suggestion(format!("Write `{text}`"), [Edit::replace(word, text)]));
    cx.report_error(&METADATA_FIELD, word, message).fixes.extend(fix);
}

#[cold]
fn report_unknown_field(cx: &mut Lowerer, label: Cursor, kind: MdKind) {
    const REMOVED: &[(MdKind, &str, &str)] = &[
        (MdKind::DISubprogram, "variables", "LLVM 7 renamed it `retainedNodes`"),
        (MdKind::DISubprogram, "function", "the function now has a `!dbg` attachment instead"),
        (MdKind::DICompileUnit, "subprograms", "each subprogram now has a `unit:` instead"),
        (MdKind::DIGlobalVariable, "variable", "the variable now has a `!dbg` attachment instead"),
        (MdKind::DIGlobalVariable, "expr", "it moved to `!DIGlobalVariableExpression`"),
        (MdKind::DILocalVariable, "tag", "`arg:` alone now marks a parameter"),
    ];
    let name = label.text().trim_end_matches(':');
    let range = TextRange::at(label.range().start(), (name.len() as u32).into());
    let message = format!("`!{kind}` has no field `{name}`");
    match REMOVED.iter().find(|&&(node_kind, removed, _)| (node_kind, removed) == (kind, name)) {
        Some((.., hint)) => {
            _ = cx.report_error(&METADATA_FIELD, range, format!("{message}: {hint}"))
        }
        None => report_unknown_keyword(
            cx,
            range,
            message,
            kind.fields().iter().map(|spec| spec.field.name()),
        ),
    }
}

/// Pushes the fields of `node` as pending operands.
pub(super) fn lower_fields<'a>(
    cx: &mut Lowerer<'a>,
    node: Cursor<'a>,
    kind: MdKind,
    distinct: bool,
) {
    let (specs, error_count, stack_start) =
        (kind.fields(), cx.error_count, cx.pending_metadata.len());
    debug_assert!(specs.len() <= 64, "`seen_mask` has one bit for each field");
    let mut seen_mask = 0u64;
    for entry in iter_children_of_kind(node, S::MdFieldValue) {
        let mut children = entry.children();
        let (Some(label), Some(first)) = (children.next(), children.next()) else { continue };
        let Some(index) = specs.iter().position(|spec| S::Field(spec.field) == label.kind()) else {
            report_unknown_field(cx, label, kind);
            continue;
        };
        let (field, range) = (specs[index].field, first.range().cover_offset(entry.range().end()));
        if seen_mask & 1 << index != 0 {
            report_invalid_field::<()>(cx, label.range(), format!("duplicate field `{field}`"));
            continue;
        }
        seen_mask |= 1 << index;
        cx.require_versions(label, specs[index].versions, format_args!("`{field}:` in `!{kind}`"));
        let value = match specs[index].shape {
            FieldShape::Flags(class) => lower_flags(cx, entry, class),
            _ if range != first.range() => {
                report_invalid_field(cx, range, format!("`{field}` takes a single value"))
            }
            shape => lower_field_value(cx, first, field, shape),
        };
        let value = value.unwrap_or(MdValue::Invalid);
        cx.pending_metadata.push(MdOperand { field: Some(field), value, range });
    }
    if cx.error_count == error_count {
        check_field_set(cx, node, kind, distinct, seen_mask, stack_start);
    }
}

/// Checks the required fields and field combinations of `node`, whose fields are pending from
/// `stack_start`. `seen_mask` has a bit for each written field of `kind`.
fn check_field_set(
    cx: &mut Lowerer,
    node: Cursor,
    kind: MdKind,
    distinct: bool,
    seen_mask: u64,
    stack_start: usize,
) {
    let specs = kind.fields();
    let missing = specs
        .iter()
        .enumerate()
        .filter(|(index, spec)| spec.is_required && seen_mask & 1 << index == 0);
    let mut missing = missing.map(|(_, spec)| spec.field).peekable();
    let error = match missing.peek() {
        Some(_) => Some(format!("`!{kind}` requires `{}:`", missing.format(":` and `"))),
        None => find_combination_error(cx, kind, distinct, &cx.pending_metadata[stack_start..])
            .map(Into::into),
    };
    if let Some(error) = error {
        report_invalid_field::<()>(cx, get_first_token(node).range(), error);
    } else if kind == MdKind::DISubprogram {
        let is_type = |operand: &MdOperand| {
            operand.field == Some(MdField::Type) && operand.value != MdValue::Null
        };
        if !cx.pending_metadata[stack_start..].iter().any(is_type) {
            let construct = format_args!("`!DISubprogram` without a `type:`");
            cx.require_versions(get_first_token(node), VersionSet::until(22), construct);
        }
    }
}

/// Returns the first violation of the rules that involve several fields.
fn find_combination_error(
    cx: &Lowerer,
    kind: MdKind,
    distinct: bool,
    fields: &[MdOperand],
) -> Option<&'static str> {
    use MdField::*;
    let get_field = |field| fields.iter().find(|operand| operand.field == Some(field));
    let has_field = |field| get_field(field).is_some();
    let is_set = |field, bit: u32| {
        get_field(field)
            .map(|operand| matches!(operand.value, MdValue::Keyword(bits) if bits & bit != 0))
    };
    let is_definition = || {
        let flag = DwarfClass::SubprogramFlag.find_value("DISPFlagDefinition").unwrap_or_default();
        is_set(SpFlags, flag).or(is_set(IsDefinition, 1)).unwrap_or(true)
    };
    let is_negative =
        || get_field(Value).is_some_and(|value| cx.text[value.range].starts_with('-'));
    Some(match kind {
        MdKind::DICompileUnit | MdKind::DIAssignID if !distinct => "this node must be `distinct`",
        MdKind::DISubprogram if !distinct && is_definition() => {
            "a subprogram that is a definition must be `distinct`"
        }
        MdKind::DICompileUnit if has_field(Language) == has_field(SourceLanguageName) => {
            "a compile unit requires either `language:` or `sourceLanguageName:`, and not both"
        }
        MdKind::DICompileUnit if has_field(SourceLanguageVersion) && has_field(Language) => {
            "`sourceLanguageVersion:` requires `sourceLanguageName:`"
        }
        MdKind::DISubrange
            if get_field(Count).is_some_and(|count| count.value == MdValue::Null) =>
        {
            "`count` cannot be `null`"
        }
        MdKind::DIFile if has_field(Checksumkind) != has_field(Checksum) => {
            "`checksumkind:` and `checksum:` must be given together"
        }
        MdKind::DIEnumerator if is_set(IsUnsigned, 1) == Some(true) && is_negative() => {
            "an unsigned enumerator cannot be negative"
        }
        _ => return None,
    })
}

#[inline]
fn lower_field_value<'a>(
    cx: &mut Lowerer<'a>,
    node: Cursor<'a>,
    field: MdField,
    shape: FieldShape,
) -> Option<MdValue> {
    use FieldShape::*;
    let mut parse_number = |min: i128, max: i128| match literals::parse_integer(node.text()) {
        Some(value)
            if (min..=max).contains(&value) && (min < 0 || !node.text().starts_with('-')) =>
        {
            Some(value)
        }
        _ => {
            report_invalid_field(cx, node.range(), format!("`{field}` must be from {min} to {max}"))
        }
    };
    Some(match (shape, node.kind()) {
        (Unsigned(limit), S::Int) => parse_number(0, limit.into()).map(|_| MdValue::Number)?,
        (UnsignedOrNode, S::Int) => parse_number(0, u64::MAX.into()).map(|_| MdValue::Number)?,
        (Signed(min, max), S::Int) => {
            parse_number(min.into(), max.into()).map(|_| MdValue::Number)?
        }
        (SignedOrNode(min), S::Int) => {
            parse_number(min.into(), i64::MAX.into()).map(|_| MdValue::Number)?
        }
        (BigInt, S::Int) => MdValue::Number,
        (Constant(class), S::Int) if class != DwarfClass::ChecksumKind => {
            let min = (class == DwarfClass::LanguageDialect).into();
            MdValue::Keyword(parse_number(min, class.max_value().into())? as u32)
        }
        (Constant(class), S::Word) => MdValue::Keyword(lower_dwarf_constant(cx, node, class)?),
        (Bool, S::Kw(Keyword::True)) => MdValue::Keyword(1),
        (Bool, S::Kw(Keyword::False)) => MdValue::Keyword(0),
        (NonEmptyString, S::String) if node.text() == "\"\"" => {
            return report_invalid_field(cx, node.range(), format!("`{field}` cannot be empty"));
        }
        (String | NonEmptyString, S::String) => MdValue::String,
        (NonNullNode, S::Kw(Keyword::Null)) => {
            return report_invalid_field(cx, node.range(), format!("`{field}` cannot be `null`"));
        }
        (List, S::MdTuple) if node.text().starts_with('{') => {
            metadata::lower_operand(cx, node, OperandContext::Constant).value
        }
        (Node | NonNullNode | SignedOrNode(_) | UnsignedOrNode, kind)
            if metadata::is_operand(kind) =>
        {
            if shape == UnsignedOrNode {
                cx.require_versions(
                    node,
                    VersionSet::since(21),
                    format_args!("metadata as `{field}:`"),
                );
            }
            metadata::lower_operand(cx, node, OperandContext::Constant).value
        }
        _ => {
            return report_invalid_field(
                cx,
                node.range(),
                format!("`{field}` takes {}", describe_shape(shape)),
            );
        }
    })
}

fn describe_shape(shape: FieldShape) -> &'static str {
    use FieldShape::*;
    match shape {
        Unsigned(_) | Signed(..) | BigInt => "an integer",
        Bool => "`true` or `false`",
        String | NonEmptyString => "a string in double quotes",
        Node | NonNullNode => "metadata, such as `!0`",
        List => "a list in braces",
        SignedOrNode(_) | UnsignedOrNode => "an integer or metadata",
        Constant(class) | Flags(class) => class.description(),
    }
}

#[inline]
fn lower_dwarf_constant(cx: &mut Lowerer, word: Cursor, class: DwarfClass) -> Option<u32> {
    let Some((value, versions)) = class.find_constant(word.text()) else {
        let message = format!("`{}` is not {}", word.text(), class.description());
        report_unknown_keyword(
            cx,
            word.range(),
            message,
            class.constants().iter().map(|&(name, _)| name),
        );
        return None;
    };
    cx.require_word(word, versions);
    Some(value)
}

fn lower_flags(cx: &mut Lowerer, entry: Cursor, class: DwarfClass) -> Option<MdValue> {
    let mut mask = 0;
    for token in entry.children().skip(1).filter(|token| token.kind() != S::Bar) {
        mask |= match token.kind() {
            S::Int => literals::parse_u32(cx, token, "a set of flags")?,
            S::Word => match lower_dwarf_constant(cx, token, class)? {
                0 => {
                    return report_invalid_field(
                        cx,
                        token.range(),
                        "LLVM's parser rejects this flag; write `0`",
                    );
                }
                flag => flag,
            },
            _ => {
                return report_invalid_field(
                    cx,
                    token.range(),
                    format!("expected {}", class.description()),
                );
            }
        };
    }
    Some(MdValue::Keyword(mask))
}

/// Pushes the elements of a `!DIExpression` as pending operands.
pub(super) fn lower_di_expression(cx: &mut Lowerer, node: Cursor) {
    for token in node.children() {
        let value = match token.kind() {
            S::Int => {
                literals::parse_unsigned(cx, token, u64::MAX, "an element").map(|_| MdValue::Number)
            }
            S::Word => {
                let encoding = DwarfClass::Encoding.find_value(token.text());
                encoding
                    .or_else(|| lower_dwarf_constant(cx, token, DwarfClass::Op))
                    .map(MdValue::Keyword)
            }
            _ => continue,
        };
        let value = value.unwrap_or(MdValue::Invalid);
        cx.pending_metadata.push(MdOperand { field: None, value, range: token.range() });
    }
}
