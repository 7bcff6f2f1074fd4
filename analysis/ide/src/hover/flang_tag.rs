//! Describes the TBAA types that Flang names `.../bytes_A_to_B`.

use irlens_llvm::Inst;
use irlens_memory::tbaa::TbaaGraph;
use irlens_syntax::fir::unquote;

use super::{Hover, tbaa::find_node_at};
use crate::{cursor::llvm::CursorContext, render::fir::describe_subset_id};

/// On an access that has such a tag.
pub(super) fn render_section(cursor: &CursorContext, inst: Inst) -> Option<String> {
    let tbaa = TbaaGraph::new(cursor.module);
    let node = cursor.module.get_node(inst.get_attachment("tbaa")?)?;
    describe_subset_id(&tbaa.get(tbaa.decode_tag(node)?.access).to_string())
}

/// On the tag, the type or the name in the metadata.
pub(super) fn compute_hover(cursor: &CursorContext) -> Option<Hover> {
    if cursor.inst.is_some() {
        return None;
    }
    let token = cursor.find_token()?;
    if let Some(markdown) = describe_subset_id(&unquote(token.text().trim_start_matches('!'))) {
        return Some(Hover { range: token.text_range(), markdown });
    }
    let (tbaa, (node, range, _)) = (TbaaGraph::new(cursor.module), find_node_at(cursor)?);
    let ty = tbaa.decode_tag(node).map(|tag| tag.access).or_else(|| tbaa.decode_type(node))?;
    Some(Hover { range, markdown: describe_subset_id(&tbaa.get(ty).to_string())? })
}
