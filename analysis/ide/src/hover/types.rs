//! The hover on a type: its size, alignment and fields, or a target type's properties.

use irlens_llvm::{Module, TargetProperties, TargetType, Type, TypeKind, parse_type};
use irlens_syntax::ll::SyntaxKind;
use itertools::Itertools;

use super::Hover;
use crate::{
    cursor::llvm::CursorContext,
    render::{
        markdown::{format_code, format_code_cell},
        type_layout::{FieldLayout, compute_field_layouts, describe_size},
    },
};

/// More rows than this are of no use in a hover. `irlens analyze layout` prints them all.
const MAX_FIELD_ROWS: usize = 48;

pub(super) fn compute_hover(cursor: &CursorContext) -> Option<Hover> {
    let token = cursor.find_token()?;
    let parent = token.parent()?;
    // The `ptr` of `ptr addrspace(1)` is only a part of its type.
    let (range, text) = if token.kind().is_type() && parent.kind() != SyntaxKind::PtrType {
        (token.text_range(), token.text().to_owned())
    } else {
        parent.kind().is_type().then(|| (parent.text_range(), parent.to_string()))?
    };
    let ty = parse_type(&text, cursor.module.env)?;
    if !ty.is_aggregate() && ty.target_type().is_none() && !cursor.module.is_sized(ty) {
        return None;
    }
    let mut paragraphs = vec![format!("{}: {}", format_code(ty), describe_size(cursor.module, ty))];
    match ty.kind() {
        TypeKind::Target(target) => paragraphs.extend(describe_target_type(target)),
        &TypeKind::Array(_, element) => paragraphs.extend(
            cursor
                .module
                .get_alloc_size(element)
                .map(|stride| format!("Elements are {stride} bytes apart.")),
        ),
        _ => paragraphs.extend(render_field_table(cursor.module, ty)),
    }
    Some(Hover { range, markdown: paragraphs.join("\n\n") })
}

fn render_field_table(module: &Module, ty: Type) -> Option<String> {
    let fields = compute_field_layouts(module, ty);
    let rows = fields.iter().take(MAX_FIELD_ROWS).map(|field| {
        let FieldLayout { index, offset, size, padding, .. } = field;
        let padding = if *padding == 0 { String::new() } else { padding.to_string() };
        format!("| {index} | {} | {offset} | {size} | {padding} |", format_code_cell(&field.ty))
    });
    let rest = match fields.len() {
        0 => return None,
        1..=MAX_FIELD_ROWS => String::new(),
        count => {
            format!(
                "\n\nThere are {count} fields in all; {} are not shown.",
                count - MAX_FIELD_ROWS
            )
        }
    };
    let head = "| Field | Type | Offset | Size | Padding after |\n|--:|---|--:|--:|--:|";
    Some(format!("{head}\n{}{rest}", rows.format("\n")))
}

fn describe_target_type(target: &TargetType) -> Vec<String> {
    let mut paragraphs = Vec::new();
    paragraphs.extend(target.find_known_type().map(|known| known.summary.to_owned()));
    let parameters = target.decode_parameters().into_iter().map(|(role, value, meaning)| {
        let meaning = meaning.map(|meaning| format!(" ({meaning})")).unwrap_or_default();
        format!("- {role}: {}{meaning}", format_code(value))
    });
    paragraphs.extend(Some(parameters.format("\n").to_string()).filter(|list| !list.is_empty()));

    let (proposed, shipped) = (target.properties(), target.upstream_properties());
    if target.proposed {
        paragraphs.push(format!("As proposed, it {}", describe_properties(proposed)));
        paragraphs.push(if proposed == shipped {
            "Released LLVM spells it `target(...)`, with the same properties.".into()
        } else {
            format!(
                "Spelled `target(...)`, as released LLVM requires, it {}",
                describe_properties(shipped)
            )
        });
    } else if target.find_known_type().is_some() {
        paragraphs.push(format!("It {}", describe_properties(proposed)));
    } else {
        paragraphs.push(format!(
            "Released LLVM does not know this name, so it {}",
            describe_properties(proposed)
        ));
    }
    paragraphs.push("It cannot be cast to or from another type.".into());
    paragraphs
}

/// The rest of a sentence that starts with "it".
fn describe_properties(properties: TargetProperties) -> String {
    let may = |allowed| if allowed { "may" } else { "may not" };
    format!(
        "{}, {} be in a global variable, {} be on the stack, and has {} `zeroinitializer`.{}",
        properties.layout.map_or("has no size".into(), |ty| format!("is laid out like `{ty}`")),
        may(properties.may_be_global),
        may(properties.may_be_local),
        if properties.zeroable { "a" } else { "no" },
        if properties.token_like { " Like a token, it cannot pass through a phi." } else { "" }
    )
}
