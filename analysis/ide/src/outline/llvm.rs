//! The outline items and the symbol visibility of LLVM IR definitions.

use irlens_base::{Definition, Name, Symbol, TextRange};
use irlens_db::Chunk;
use irlens_llvm::{Global, GlobalFlags, GlobalKind, Linkage};

use super::{OutlineItem, SymbolKind, SymbolVisibility};
use crate::{names::llvm::get_name_range, render::demangle::demangle};

/// An item's text may be megabytes long, so its preview is truncated.
const MAX_PREVIEW_BYTES: usize = 100;

/// Numbered metadata is left out: it has no name to look for, and most files have thousands.
pub(super) fn build_outline_item(chunk: Chunk, definition: &Definition) -> Option<OutlineItem> {
    let after_name = TextRange::new(definition.name_range.end(), definition.range.end());
    let written = || format_preview(chunk.text()[after_name].trim_start_matches([' ', '\t', '=']));
    let (kind, detail) = match definition.symbol {
        Symbol::Global(name) => {
            let global = get_global(chunk, definition)?;
            (classify_global(global), format_global_detail(name, global))
        }
        Symbol::Type(_) => (SymbolKind::Type, written()),
        Symbol::Comdat(_) => (SymbolKind::Comdat, written()),
        Symbol::AttributeGroup(_) => (SymbolKind::Attributes, written()),
        Symbol::NamedMetadata(_) => (SymbolKind::Metadata, written()),
        _ => return None,
    };
    Some(OutlineItem {
        name: chunk.text()[definition.name_range].to_owned(),
        detail,
        kind,
        range: definition.range + chunk.start(),
        name_range: definition.name_range + chunk.start(),
        children: Vec::new(),
    })
}

pub(super) fn build_block_items(chunk: Chunk) -> Vec<OutlineItem> {
    let bodies = chunk.globals().map(|global| &global.body);
    let labels = bodies.flat_map(|body| body.blocks().map(move |block| (body, block)));
    let items = labels.filter_map(|(body, block)| {
        let label = body.get_label(block);
        let name_range = get_name_range(label).filter(|name| !name.is_empty())? + chunk.start();
        Some(OutlineItem {
            name: label.name()?.into_owned(),
            detail: String::new(),
            kind: SymbolKind::Block,
            range: body.get_block_range(block) + chunk.start(),
            name_range,
            children: Vec::new(),
        })
    });
    items.collect()
}

pub(super) fn get_visibility(chunk: Chunk, definition: &Definition) -> SymbolVisibility {
    match get_global(chunk, definition) {
        Some(global) if !global.is_definition() => SymbolVisibility::Imported,
        Some(global) if global.linkage == Linkage::AvailableExternally => SymbolVisibility::Private,
        Some(global) if !global.linkage.is_local() && global.name.number().is_none() => {
            SymbolVisibility::Exported
        }
        _ => SymbolVisibility::Private,
    }
}

pub(crate) fn get_global<'a>(chunk: Chunk<'a>, definition: &Definition) -> Option<&'a Global> {
    let Symbol::Global(_) = definition.symbol else { return None };
    chunk.items()?.globals.get(definition.item as usize)
}

pub(crate) fn classify_global(global: &Global) -> SymbolKind {
    match global.kind {
        GlobalKind::Variable if global.flags.contains(GlobalFlags::CONSTANT) => {
            SymbolKind::Constant
        }
        GlobalKind::Variable | GlobalKind::Alias if global.signature().is_none() => {
            SymbolKind::Variable
        }
        _ => SymbolKind::Function,
    }
}

fn format_global_detail(name: Name, global: &Global) -> String {
    format_preview(&demangle(&name.unquoted()).unwrap_or_else(|| global.value_type.to_string()))
}

/// The start of `text`, on one line.
pub(crate) fn format_preview(text: &str) -> String {
    let start = &text[..text.floor_char_boundary(MAX_PREVIEW_BYTES)];
    let ellipsis = if start.len() < text.len() { "…" } else { "" };
    start.split_whitespace().collect::<Vec<_>>().join(" ") + ellipsis
}
