//! Hovers on keywords and literals.

use irlens_base::wording::format_count;
use irlens_llvm::{FloatKind, TypeKind, Value, ValueKind};
use irlens_syntax::ll::{DwarfClass, Keyword, SyntaxKind as K, SyntaxToken, unescape};

use super::Hover;
use crate::{
    cursor::llvm::CursorContext,
    reference::llvm::{find_entry, find_token_entry},
    render::{demangle::demangle, markdown},
};

/// A string is shown up to this many bytes.
const MAX_STRING_BYTES: usize = 1_000;

pub(super) fn compute_hover(cursor: &CursorContext) -> Option<Hover> {
    let token = cursor.find_token()?;
    let markdown = match token.kind() {
        K::Int | K::Float => describe_number(find_constant(cursor, &token)?)?,
        K::String | K::MdString => describe_string(&token)?,
        K::Kw(Keyword::C) => describe_string(&token.parent()?.last_token()?)?,
        K::Word | K::Label => describe_contextual_keyword(&token)?,
        // A hover on an item's first keyword would hide the hover on the rest of its line.
        kind => find_token_entry(kind, token.text())
            .filter(|entry| entry.section != "item")?
            .render_hover(),
    };
    Some(Hover { range: token.text_range(), markdown })
}

/// Describes a DWARF constant, or a keyword whose meaning depends on the enclosing attribute or
/// item.
fn describe_contextual_keyword(token: &SyntaxToken) -> Option<String> {
    let parent = token.parent()?;
    let entry = match parent.kind() {
        K::Attribute => find_entry(parent.first_token()?.text(), token.text()),
        K::ComdatDef => find_entry("comdat", token.text()),
        _ => {
            let (class, value) = DwarfClass::find_by_constant_name(token.text())?;
            let name = markdown::format_code(token.text());
            return Some(format!("{name} is {}: {value} (`{value:#x}`)", class.description()));
        }
    };
    Some(entry?.render_hover())
}

fn find_constant<'a>(cursor: &CursorContext<'a>, token: &SyntaxToken) -> Option<Value<'a>> {
    let (body, range) =
        (cursor.global.map_or(&cursor.items.metadata, |global| &global.body), token.text_range());
    // Searching the instruction at the cursor first avoids a scan of the function.
    let inst_operands = cursor.inst.into_iter().flat_map(|inst| inst.uses());
    let operand =
        inst_operands.chain(body.all_operands().iter()).find(|operand| operand.range == range);
    operand
        .map(|operand| body.get_value(operand.value))
        .or_else(|| body.all_md_operands().find(|md| md.range().end() == range.end())?.as_value())
}

fn describe_number(value: Value) -> Option<String> {
    let ty = markdown::format_code(value.ty());
    match (value.kind(), value.ty().kind()) {
        (ValueKind::Int(0..=9), _) => None,
        (ValueKind::Int(signed), _) => {
            let unsigned = value.as_uint()?;
            let both =
                if signed < 0 { format!(" signed, {unsigned} unsigned") } else { String::new() };
            Some(format!("{ty} {signed}{both}, `{unsigned:#X}`"))
        }
        (ValueKind::Float(bits), &TypeKind::Float(kind)) => {
            let number = f64::from_bits(bits);
            Some(match kind {
                FloatKind::Float => {
                    let narrow = number as f32;
                    format!("{ty} {narrow:?}, with the bits `{:#010X}`", narrow.to_bits())
                }
                FloatKind::Double => format!("{ty} {number:?}, with the bits `{bits:#018X}`"),
                FloatKind::Half | FloatKind::BFloat => format!("{ty} {number:?}"),
                _ => format!("{ty}; the nearest `double` is {number:?}"),
            })
        }
        _ => None,
    }
}

/// The bytes of `c"..."`, or what a string with escapes or a mangled name says.
fn describe_string(token: &SyntaxToken) -> Option<String> {
    let inner = token.text().split_once('"')?.1.strip_suffix('"')?;
    let is_array = token.parent()?.kind() == K::StringConst;
    if !is_array && !inner.contains('\\') {
        return demangle(inner).map(|name| markdown::format_code_block("text", &name));
    }
    let bytes = unescape(inner);
    let (text, end) = match bytes.strip_suffix(&[0]) {
        Some(text) => (text, ", including the null terminator"),
        None => (&*bytes, ""),
    };
    let mut shown = String::new();
    for piece in text[..text.len().min(MAX_STRING_BYTES)].utf8_chunks() {
        for c in piece.valid().chars() {
            if c.is_control() { shown.extend(c.escape_debug()) } else { shown.push(c) }
        }
        shown += &piece.invalid().escape_ascii().to_string();
    }
    if text.len() > MAX_STRING_BYTES {
        shown += &format!("… ({})", format_count(text.len() - MAX_STRING_BYTES, "more byte"));
    }
    Some(format!(
        "{}\n\n{}{end}",
        markdown::format_code_block("text", &shown),
        format_count(bytes.len(), "byte")
    ))
}
