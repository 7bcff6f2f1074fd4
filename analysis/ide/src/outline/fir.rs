//! The outline items and the symbol visibility of FIR definitions.

use irlens_base::{Definition, Symbol, TextRange};
use irlens_db::Chunk;
use irlens_fir::{Item, OpKind, names};

use super::{OutlineItem, SymbolKind, SymbolVisibility};
use crate::names::fir::format_symbol;

pub(crate) fn get_item<'a>(chunk: Chunk<'a>, definition: &Definition) -> Option<&'a Item> {
    let Symbol::Global(_) = definition.symbol else { return None };
    chunk.fir_items()?.items.get(definition.item as usize)
}

fn create_item(
    chunk: Chunk,
    name: String,
    detail: String,
    kind: SymbolKind,
    range: TextRange,
    name_range: TextRange,
) -> OutlineItem {
    let (range, name_range) = (range + chunk.start(), name_range + chunk.start());
    OutlineItem { name, detail, kind, range, name_range, children: Vec::new() }
}

/// Locations are left out: they have no name to look for, and a file may have thousands.
pub(super) fn build_outline_item(chunk: Chunk, definition: &Definition) -> Option<OutlineItem> {
    let (name, detail, kind) = match definition.symbol {
        Symbol::Global(name) => {
            let kind = match get_item(chunk, definition).and_then(Item::defining_op) {
                None => SymbolKind::Module,
                Some(op) if op.name.ends_with(".func") => SymbolKind::Function,
                Some(op) if op.name.ends_with(".type_info") => SymbolKind::Type,
                Some(op) if op.has_keyword("constant") => SymbolKind::Constant,
                Some(_) => SymbolKind::Variable,
            };
            (
                format_symbol(&name.text()),
                names::demangle_name(&name.text())
                    .map(|decoded| decoded.describe(str::to_owned))
                    .unwrap_or_default(),
                kind,
            )
        }
        Symbol::Alias(name) if name.starts_with('!') => {
            (name.to_string(), String::new(), SymbolKind::Type)
        }
        Symbol::Alias(name)
            if name.starts_with('#') && !chunk.text()[definition.range].contains("= loc(") =>
        {
            (name.to_string(), String::new(), SymbolKind::Attributes)
        }
        _ => return None,
    };
    Some(create_item(chunk, name, detail, kind, definition.range, definition.name_range))
}

/// Returns the Fortran variables and the labeled blocks of each function.
pub(super) fn build_nested_items(chunk: Chunk) -> Vec<OutlineItem> {
    let Some((lowered, module)) = chunk.fir_module() else { return Vec::new() };
    let mut details = Vec::new();
    for function in
        module.iter_functions(lowered).filter(|function| !function.item.has_kind(OpKind::Global))
    {
        let body = function.body;
        for (id, op) in body.ops.iter().filter(|(_, op)| op.as_declare().is_some()) {
            let Some(name) = function.get_uniq_name(id).filter(|name| !name.trim().is_empty())
            else {
                continue;
            };
            let ty = function
                .get_operand_type(id, 0)
                .map(|ty| module.get_entity_type(ty).to_string())
                .unwrap_or_default();
            let name_range = op.results.first().map_or(op.name_range, |&def| body.defs[def].range);
            details.push(create_item(
                chunk,
                names::get_source_name(name).to_owned(),
                ty,
                SymbolKind::Variable,
                op.range,
                name_range,
            ));
        }
        // The first block of a region has a label only to name its arguments.
        let later = body
            .regions
            .values()
            .flat_map(|region| &region.blocks[1..])
            .map(|&block| &body.blocks[block]);
        details.extend(later.filter_map(|block| {
            let label = block.label?;
            Some(create_item(
                chunk,
                chunk.text()[label].to_owned(),
                String::new(),
                SymbolKind::Block,
                block.range,
                label,
            ))
        }));
    }
    details.sort_by_key(|item| item.range.start());
    details
}

pub(super) fn get_visibility(chunk: Chunk, definition: &Definition) -> SymbolVisibility {
    let Some((item, op)) =
        get_item(chunk, definition).and_then(|item| Some((item, item.defining_op()?)))
    else {
        return SymbolVisibility::Private;
    };
    let has_value = item.body.ops.len() > 1
        || (op.kind == OpKind::Global
            && chunk.text()[usize::from(item.name_range.end())..].starts_with('('))
        || op.find_attribute("initVal").is_some();
    match op.kind {
        OpKind::Function | OpKind::Global if !has_value => SymbolVisibility::Imported,
        _ if op.has_keyword("private") || op.has_keyword("internal") => SymbolVisibility::Private,
        _ => SymbolVisibility::Exported,
    }
}
