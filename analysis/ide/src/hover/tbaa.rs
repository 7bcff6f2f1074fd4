//! The hover on a TBAA tag or type: its path to the root, in names instead of numbers.

use irlens_base::{
    TextRange,
    wording::{format_omitted, take_with_count},
};
use irlens_llvm::MdNode;
use irlens_memory::tbaa::{CopiedField, Field, TagFormat, TbaaGraph, TbaaTag, TypeId};
use irlens_syntax::ll::SyntaxKind;
use itertools::Itertools;

use super::Hover;
use crate::{
    cursor::llvm::CursorContext,
    render::markdown::{format_code, format_limited_list},
};

/// The middle of a longer type path is omitted.
const MAX_PATH_TYPES: usize = 16;

pub(super) fn compute_hover(cursor: &CursorContext) -> Option<Hover> {
    let tbaa = TbaaGraph::new(cursor.module);
    let (node, range, kind) = find_node_at(cursor)?;
    let markdown = match kind {
        Some("tbaa") => describe_tag(&tbaa, tbaa.decode_tag(node)?),
        Some("tbaa.struct") => describe_copied_fields(&tbaa, node)?,
        Some(_) => return None,
        None => describe_by_shape(&tbaa, node)?,
    };
    Some(Hover { range, markdown })
}

/// The node under the cursor, with the kind of attachment if it is one.
pub(super) fn find_node_at<'a>(
    cursor: &CursorContext<'a>,
) -> Option<(MdNode<'a>, TextRange, Option<&'a str>)> {
    if let Some(inst) = cursor.inst {
        let attachment = inst
            .attachments()
            .find(|attachment| attachment.range().contains_inclusive(cursor.offset))?;
        return Some((
            cursor.module.get_node(attachment.md())?,
            attachment.range(),
            Some(attachment.kind()),
        ));
    }
    let token = cursor.find_token().filter(|token| token.kind() == SyntaxKind::MdId)?;
    Some((
        cursor.module.get_numbered_node(token.text()[1..].parse().ok()?)?,
        token.text_range(),
        None,
    ))
}

/// Away from an instruction, only its shape tells that a node is TBAA's. Shorter nodes look just like
/// alias scopes and loop options.
fn describe_by_shape<'a>(tbaa: &TbaaGraph<'a>, node: MdNode<'a>) -> Option<String> {
    if node.operands().len() < 3 {
        return None;
    }
    match tbaa.decode_tag(node).filter(|tag| tag.format != TagFormat::Scalar) {
        Some(tag) => Some(describe_tag(tbaa, tag)),
        None => describe_copied_fields(tbaa, node)
            .or_else(|| describe_type(tbaa, tbaa.decode_type(node)?)),
    }
}

fn describe_tag(tbaa: &TbaaGraph, tag: TbaaTag) -> String {
    let format = match tag.format {
        TagFormat::Scalar => "scalar",
        TagFormat::StructPath => "struct-path",
        TagFormat::Sized => "new format",
    };
    let containers = tbaa.iter_access_path(tag).take_while(|step| step.ty != tag.access);
    let containers = containers
        .map(|Field { ty, offset }| format!("{} at offset {offset}", format_code(tbaa.get(ty))));
    let containers =
        take_with_count(containers, MAX_PATH_TYPES).into_iter().map(|container| container + " → ");
    let mut text = format!(
        "**TBAA tag** ({format}): an access to {}.\n\n{}{}",
        format_code(tbaa.get(tag.access)),
        containers.format(""),
        format_path_to_root(tbaa, tag.access),
    );
    if tag.is_immutable {
        text += "\n\nIt is marked constant: nothing writes this memory.";
    }
    text
}

fn format_path_to_root(tbaa: &TbaaGraph, ty: TypeId) -> String {
    let mut names = tbaa.iter_ancestors(ty).map(|ty| format_code(tbaa.get(ty))).collect_vec();
    if names.len() > MAX_PATH_TYPES {
        let omitted = format_omitted(names.len() - MAX_PATH_TYPES);
        names.splice(MAX_PATH_TYPES - 1..names.len() - 1, [omitted]);
    }
    format!("{} (root)", names.join(" → "))
}

fn describe_type(tbaa: &TbaaGraph, id: TypeId) -> Option<String> {
    let ty = tbaa.get(id);
    let field =
        |field: &Field| format!("offset {}: {}", field.offset, format_code(tbaa.get(field.ty)));
    let path = ty.parent().map(|_| format_path_to_root(tbaa, id));
    let fields = (!ty.fields().is_empty()).then(|| format_limited_list(ty.fields(), field));
    let details = [path, fields].into_iter().flatten().join("\n\n");
    (!details.is_empty()).then(|| format!("**TBAA type** {}\n\n{details}", format_code(&ty)))
}

fn describe_copied_fields<'a>(tbaa: &TbaaGraph<'a>, node: MdNode<'a>) -> Option<String> {
    let fields = tbaa.decode_copied_fields(node).filter(|fields| !fields.is_empty())?;
    let field = |&CopiedField { offset, size, tag }: &CopiedField| {
        let last = offset.saturating_add(size).saturating_sub(1);
        format!("bytes {offset} to {last}: {}", format_path_to_root(tbaa, tag.access))
    };
    Some(format!(
        "**TBAA fields** of a copied struct. Other bytes are padding.\n\n{}",
        format_limited_list(&fields, field)
    ))
}
