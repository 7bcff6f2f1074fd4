//! Source links in LLVM's debug metadata.

use irlens_base::{TextRange, TextSize};
use irlens_db::Chunk;
use irlens_llvm::{Attachment, MdField, MdKind};

use super::SourceLink;
use crate::render::source_position::SourcePosition;

/// Links on each `!dbg` and each file's name. The node after `!dbg` is left for "go to definition".
pub(super) fn find_chunk_links(chunk: Chunk) -> Vec<SourceLink> {
    let (module, Some(items)) = (chunk.module(), chunk.items()) else { return Vec::new() };
    let attachments = items.globals.iter().flat_map(|global| {
        global.attachments().chain(global.body.insts().flat_map(|inst| inst.attachments()))
    });
    let dbg_locations = attachments.filter(|attachment| attachment.kind() == "dbg").filter_map(
        |attachment: Attachment| {
            Some((
                module.get_node(attachment.md())?,
                TextRange::at(attachment.range().start(), TextSize::of("!dbg")),
            ))
        },
    );
    let files = items.metadata.md_nodes().filter(|node| node.kind() == MdKind::DIFile);
    let names = files.filter_map(|file| Some((file, file.get_field(MdField::Filename)?.range())));
    let links = dbg_locations.chain(names).filter_map(|(node, range)| {
        let SourcePosition { path, line, column } = SourcePosition::from_node(&module, node)?;
        Some(SourceLink { range: range + chunk.start(), path, line, column })
    });
    links.collect()
}
