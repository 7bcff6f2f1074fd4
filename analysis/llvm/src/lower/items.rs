//! The top level of a chunk, and the symbols that it defines.

use irlens_base::{Definition, Name, SYNTAX, Symbol, TextRange};
use irlens_syntax::{
    VersionSet,
    ll::{Cursor, Keyword, SyntaxKind as S},
};

use super::{
    Lowerer,
    arenas::Arenas,
    attributes, get_first_token, get_range_inside_quotes, globals, iter_children_of_kind, literals,
    metadata::{self, NodeHeader},
    types, use_lists,
    values::OperandContext,
};
use crate::{AttributeGroup, AttributeIndex, Comdat, GlobalKind, Items, NamedMetadata};

pub(super) fn lower_items<'a>(cx: &mut Lowerer<'a>, root: Cursor<'a>) {
    // All metadata of the chunk shares one body, which is swapped out while a global is lowered.
    let mut global_arenas = cx.arenas.clone_empty();
    let mut is_past_target = false;
    for item in root.children() {
        // Target lines must precede all other items.
        match item.kind() {
            S::DataLayout | S::TargetTriple | S::SourceFilename if is_past_target => {
                report_misplaced_target_line(cx, item)
            }
            S::DataLayout | S::TargetTriple | S::SourceFilename | S::Error => {}
            _ => is_past_target = !cx.env.env.is_incomplete,
        }

        cx.recorded_types.clear();
        match item.kind() {
            S::MdDef => lower_numbered_node(cx, item),
            S::NamedMd => lower_named_metadata(cx, item),
            S::Function => lower_global(cx, item, GlobalKind::Function, &mut global_arenas),
            S::GlobalVar => lower_global(cx, item, GlobalKind::Variable, &mut global_arenas),
            S::Alias => lower_global(cx, item, GlobalKind::Alias, &mut global_arenas),
            S::IFunc => lower_global(cx, item, GlobalKind::IFunc, &mut global_arenas),
            S::Fragment => lower_global(cx, item, GlobalKind::Fragment, &mut global_arenas),
            S::TypeDef => lower_named_type(cx, item),
            S::ComdatDef => lower_comdat(cx, item),
            S::AttrGroup => lower_attribute_group(cx, item),
            S::DataLayout | S::TargetTriple => lower_target_line(cx, item),
            S::ModuleAsm => check_module_asm(cx, item),
            S::Summary => lower_summary(cx, item),
            S::UseListOrder => use_lists::lower_top_level_directive(cx, item),
            _ => {}
        }
    }
    cx.items.metadata = cx.arenas.take_body();
}

/// Every chunk except a module's first starts with another kind of item, so this check is local to
/// the chunk.
fn report_misplaced_target_line(cx: &mut Lowerer, item: Cursor) {
    if !cx.has_parse_error(item) {
        let message = "`target` and `source_filename` lines must come before all other items";
        cx.report_error(&SYNTAX, item.range(), message);
    }
}

/// Records that `item` defines `symbol`, and has `index` in its list.
#[inline]
fn add_definition<'c>(
    cx: &'c mut Lowerer,
    symbol: Symbol,
    index: usize,
    item: Cursor,
    name_range: TextRange,
) -> &'c mut Definition {
    let (range, item) = (item.range(), index as u32);
    let interface_end = range.end();
    cx.definitions.push_mut(Definition { symbol, item, class: 0, range, name_range, interface_end })
}

fn lower_global<'a>(
    cx: &mut Lowerer<'a>,
    item: Cursor<'a>,
    kind: GlobalKind,
    global_arenas: &mut Arenas,
) {
    global_arenas.reserve_for(item.descendants().size_hint().0);
    std::mem::swap(&mut cx.arenas, global_arenas);
    let global = globals::lower_global(cx, item, kind);
    std::mem::swap(&mut cx.arenas, global_arenas);
    if !matches!(&*global.name.text(), "" | "\"\"") {
        let (symbol, index) = (Symbol::Global(global.name), cx.items.globals.len());
        add_definition(cx, symbol, index, item, global.name_range).interface_end =
            global.header_range.end();
    }
    cx.items.globals.push(global);
}

#[inline]
fn lower_numbered_node<'a>(cx: &mut Lowerer<'a>, item: Cursor<'a>) {
    let name = get_first_token(item);
    let Some(number) = literals::parse_id(cx, name) else { return };
    let (mut header, mut node) = (NodeHeader { number: Some(number), distinct: false }, item);
    for child in item.children() {
        match child.kind() {
            S::Kw(Keyword::Distinct) => header.distinct = true,
            S::MdTuple | S::MdNode => node = child,
            _ => {}
        }
    }
    let index = match cx.has_parse_error(item) {
        true => metadata::add_broken_node(cx, node, header),
        false => metadata::lower_node(cx, node, header, OperandContext::Constant),
    };
    let definition =
        add_definition(cx, Symbol::Metadata(number), index as usize, item, name.range());
    definition.class =
        if node.kind() == S::MdDef { Items::NO_NODE } else { metadata::get_node_kind(node) as u32 };
}

fn lower_named_metadata<'a>(cx: &mut Lowerer<'a>, item: Cursor<'a>) {
    let (token, index) = (get_first_token(item), cx.items.named_metadata.len());
    let (name, name_range) = (Name::new(&token.text()[1..]), token.range());
    let operands = match item.find_child(S::MdTuple) {
        Some(tuple) if !cx.has_parse_error(item) => {
            metadata::lower_operands(cx, tuple, OperandContext::Constant)
        }
        _ => metadata::recover_references(cx, item),
    };
    add_definition(cx, Symbol::NamedMetadata(name), index, item, name_range);
    cx.items.named_metadata.push(NamedMetadata { name, name_range, operands });
}

/// The definition is already in the `ModuleEnv`; this reports its errors.
fn lower_named_type<'a>(cx: &mut Lowerer<'a>, item: Cursor<'a>) {
    let token = get_first_token(item);
    let name = Name::from_token(token.text());
    types::lower_definition(cx, item);
    types::check_alias_size(cx, name, token.range());
    add_definition(cx, Symbol::Type(name), 0, item, token.range());
}

fn lower_comdat(cx: &mut Lowerer, item: Cursor) {
    let token = get_first_token(item);
    let name = Name::from_token(token.text());
    let selection = Name::new(item.find_child(S::Word).map_or("any", Cursor::text));
    add_definition(cx, Symbol::Comdat(name), cx.items.comdats.len(), item, token.range());
    cx.items.comdats.push(Comdat { name, selection });
}

fn lower_attribute_group<'a>(cx: &mut Lowerer<'a>, item: Cursor<'a>) {
    let Some(token) = item.find_child(S::AttrGroupId) else { return };
    let Some(number) = literals::parse_id(cx, token) else { return };
    if let Some(list) = item.find_child(S::AttrList)
        && !cx.has_parse_error(item)
    {
        attributes::lower_list(cx, list, AttributeIndex::Function);
    }
    let (attributes, index) =
        (std::mem::take(&mut cx.body().attributes), cx.items.attribute_groups.len());
    add_definition(cx, Symbol::AttributeGroup(number), index, item, token.range());
    cx.items.attribute_groups.push(AttributeGroup { number, attributes });
}

fn lower_target_line(cx: &mut Lowerer, item: Cursor) {
    let Some(string) = item.find_child(S::String).map(get_range_inside_quotes) else { return };
    let (symbol, strings) = match item.kind() {
        S::DataLayout => (Symbol::DataLayout, &mut cx.items.layout_strings),
        _ => (Symbol::Triple, &mut cx.items.triple_strings),
    };
    strings.push(string);
    let index = strings.len() - 1;
    add_definition(cx, symbol, index, item, string);
}

fn check_module_asm(cx: &mut Lowerer, item: Cursor) {
    if item.find_child(S::LParen).is_some() || iter_children_of_kind(item, S::String).count() > 1 {
        let construct = format_args!("`module asm` with properties or several strings");
        cx.require_versions(item, VersionSet::since(23), construct);
    }
}

fn lower_summary(cx: &mut Lowerer, item: Cursor) {
    let name = get_first_token(item);
    if let Some(number) = literals::parse_id(cx, name) {
        add_definition(cx, Symbol::Summary(number), 0, item, name.range());
    }
    if cx.has_parse_error(item) {
        return;
    }
    for key in item.children().filter(|child| matches!(child.kind(), S::Label | S::Word)) {
        match key.text().trim_suffix(':') {
            "importType" => cx.require_word(key, VersionSet::since(19)),
            "noRenameOnPromotion" => cx.require_word(key, VersionSet::since(23)),
            _ => {}
        }
    }
    let global =
        item.find_child(S::Label).filter(|key| key.text() == "gv:").and(item.find_child(S::String));
    for token in iter_children_of_kind(item, S::SummaryId).skip(1) {
        let number = literals::parse_id(cx, token);
        cx.items
            .summary_references
            .extend(number.map(|number| (Symbol::Summary(number), token.range())));
    }
    if let Some(string) = global {
        let name = Name::new(&irlens_syntax::ll::canonicalize_name(string.text()));
        cx.items.summary_references.push((Symbol::Global(name), string.range()));
    }
}
