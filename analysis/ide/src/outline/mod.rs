//! The outline of a document, and the symbols that it offers to the workspace.

pub(crate) mod fir;
pub(crate) mod llvm;

use irlens_base::{Definition, Symbol, TextRange, TextSize};
use irlens_db::{Chunk, Document, Language, ModuleSection, SectionKind};

use crate::{
    chunks::{collect_from_chunks, get_definitions, get_document_range},
    limited_list::LimitedList,
    names::resolve_global_at,
};

/// In a larger document the outline leaves out blocks, which would be most of its size.
const MAX_DETAILED_DOCUMENT_BYTES: u32 = 4 << 20;

const MAX_ITEMS: usize = 200_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    /// A section of a lit test, or a pass dump.
    Module,
    Function,
    Variable,
    Constant,
    Type,
    Comdat,
    Attributes,
    Metadata,
    Block,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OutlineItem {
    pub name: String,
    pub detail: String,
    pub kind: SymbolKind,
    pub range: TextRange,
    pub name_range: TextRange,
    pub children: Vec<OutlineItem>,
}

/// A global or a type, as the workspace's index keeps it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WorkspaceSymbol {
    /// With its sigil.
    pub name: String,
    pub kind: SymbolKind,
    pub visibility: SymbolVisibility,
    pub name_range: TextRange,
}

/// Returns the top-level items, nested under their lit section or pass dump if there is one.
pub fn build_outline(document: &Document) -> LimitedList<OutlineItem> {
    let is_detailed = u32::from(document.end()) <= MAX_DETAILED_DOCUMENT_BYTES;
    let LimitedList { items, truncated_at } =
        collect_from_chunks(document, get_document_range(document), MAX_ITEMS, |chunk, _| {
            let items = get_definitions(chunk)
                .iter()
                .filter_map(|definition| build_outline_item(chunk, definition));
            let details = if is_detailed { build_nested_items(chunk) } else { Vec::new() };
            nest_items(items.collect(), details)
        });
    let sections = document.sections().filter_map(|section| build_section_item(document, section));
    LimitedList { items: nest_items(sections.collect(), items), truncated_at }
}

/// The globals and named types whose names, without the sigil, are `matches_name`.
pub fn collect_exports(
    document: &Document,
    matches_name: impl Fn(&str) -> bool + Sync,
) -> Vec<WorkspaceSymbol> {
    collect_from_chunks(document, get_document_range(document), MAX_ITEMS, |chunk, _| {
        let exported = get_definitions(chunk).iter().filter_map(|definition| {
            let visibility = match definition.symbol {
                Symbol::Global(name) if matches_name(&name.text()) => {
                    get_visibility(chunk, definition)
                }
                Symbol::Type(name) if matches_name(&name.text()) => SymbolVisibility::Private,
                _ => return None,
            };
            let OutlineItem { kind, name_range, .. } = build_outline_item(chunk, definition)?;
            Some(WorkspaceSymbol {
                name: definition.symbol.to_string(),
                kind,
                visibility,
                name_range,
            })
        });
        exported.collect()
    })
    .items
}

/// The name, with its sigil, of the global that is declared at `offset` and not defined.
pub fn find_import_at(document: &Document, offset: TextSize) -> Option<String> {
    let (chunk, definition) = resolve_global_at(document, offset)?;
    let is_at_cursor = (definition.name_range + chunk.start()).contains_inclusive(offset);
    let is_import = get_visibility(chunk, definition) == SymbolVisibility::Imported;
    (is_at_cursor && is_import).then(|| definition.symbol.to_string())
}

fn build_section_item(document: &Document, section: ModuleSection) -> Option<OutlineItem> {
    let name_range = document.get_line_range(section.marker()?.first_line())?;
    let name = match section.title() {
        "" => format!("part {}", section.index + 1),
        title => title.to_owned(),
    };
    let detail = if section.kind() == SectionKind::PassDump { "pass dump" } else { "" }.into();
    let (kind, range) = (SymbolKind::Module, section.range());
    Some(OutlineItem { name, detail, kind, range, name_range, children: Vec::new() })
}

/// Moves each of `inner` into the parent that contains it, or else to the top level. Both inputs
/// are in text order.
fn nest_items(parents: Vec<OutlineItem>, inner: Vec<OutlineItem>) -> Vec<OutlineItem> {
    let mut inner = inner.into_iter().peekable();
    let mut nested = Vec::with_capacity(parents.len());
    for mut parent in parents {
        let range = parent.range;
        nested.extend(std::iter::from_fn(|| {
            inner.next_if(|item| item.range.start() < range.start())
        }));
        let children =
            std::iter::from_fn(|| inner.next_if(|item| range.contains_range(item.range)));
        parent.children.extend(children);
        nested.push(parent);
    }
    nested.extend(inner);
    nested
}

/// The visibility of a global to other files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolVisibility {
    /// A definition that other files may use.
    Exported,
    /// A definition for this file alone.
    Private,
    /// A declaration of something that another file defines.
    Imported,
}

/// Returns the outline item of a top-level `definition`, without children, if it has one.
pub(crate) fn build_outline_item(chunk: Chunk, definition: &Definition) -> Option<OutlineItem> {
    match chunk.document().language() {
        Language::Llvm => llvm::build_outline_item(chunk, definition),
        Language::Fir => fir::build_outline_item(chunk, definition),
    }
}

/// Returns the items inside the functions of `chunk`, such as blocks, in order.
fn build_nested_items(chunk: Chunk) -> Vec<OutlineItem> {
    match chunk.document().language() {
        Language::Llvm => llvm::build_block_items(chunk),
        Language::Fir => fir::build_nested_items(chunk),
    }
}

/// Returns how other files see the global `definition`.
fn get_visibility(chunk: Chunk, definition: &Definition) -> SymbolVisibility {
    match chunk.document().language() {
        Language::Llvm => llvm::get_visibility(chunk, definition),
        Language::Fir => fir::get_visibility(chunk, definition),
    }
}
