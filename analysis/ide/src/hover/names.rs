//! Hovers on names: values, blocks, globals, intrinsics, comdats, attribute groups and metadata.

use irlens_base::{
    DefinitionRef, DependencyKind, Name, Symbol, TextRange,
    wording::{format_omitted, shorten_text, take_with_count},
};
use irlens_llvm::{
    AttrValue, BlockId, Global, Intrinsic, MdValue, ModRef, Value, ValueKind, cfg::FunctionAnalyses,
};
use irlens_syntax::ll::AttrKind;
use itertools::Itertools;

use super::Hover;
use crate::{
    cursor::llvm::CursorContext,
    names::{EntityKey, find_occurrence_at, llvm::find_local_value as resolve_local},
    reference::llvm::find_entry,
    render::{
        demangle::demangle, markdown, markdown::format_code, source_position::SourcePosition,
    },
};

/// Further items of a list are only counted.
const MAX_LIST_ITEMS: usize = 8;

/// Longer source text is truncated.
const MAX_SOURCE_BYTES: usize = 600;

pub(super) fn compute_hover(cursor: &CursorContext) -> Option<Hover> {
    let occurrence = find_occurrence_at(cursor.document, cursor.chunk.start() + cursor.offset)?;
    let paragraphs = match occurrence.entity.key {
        EntityKey::Local(_) => {
            let value =
                cursor.find_value().map(|(value, _)| value).filter(|value| value.name().is_some());
            describe_local(
                cursor,
                value.or_else(|| resolve_local(cursor.document, &occurrence.entity))?,
            )?
        }
        EntityKey::Symbol(Symbol::Global(name)) => describe_global(cursor, name),
        EntityKey::Symbol(Symbol::Metadata(number)) => describe_metadata(cursor, number)?,
        // A type's hover is about its layout.
        EntityKey::Symbol(Symbol::Type(_)) => return None,
        EntityKey::Symbol(symbol) => vec![format_definitions(cursor, [symbol])?],
    };
    let markdown = Some(paragraphs.join("\n\n")).filter(|text| !text.is_empty())?;
    Some(Hover { range: occurrence.range - cursor.chunk.start(), markdown })
}

fn describe_local(cursor: &CursorContext, value: Value) -> Option<Vec<String>> {
    let body = value.body;
    let line = |range: TextRange| {
        markdown::format_line_link(
            cursor.document,
            cursor.document.to_absolute_range(body.chunk, range).start(),
        )
    };
    let (name, defined) = (format_code(value), line(value.definition_range()?));
    let chunk = cursor.document.get_chunk(body.chunk);
    let global = chunk.items()?.find_global_at(value.definition_range()?.start())?;
    let (text, description) = match value.kind() {
        ValueKind::Block(block) => {
            let facts = chunk.with_function(global, |function| describe_block(function, block));
            return Some(vec![format!("Block {name}, on {defined}"), facts.join("\n")]);
        }
        ValueKind::Argument(index) => {
            let range = body.parameters().get(index as usize)?.range;
            (&body.text[range], format!("parameter {}", index + 1))
        }
        _ => {
            let inst = value.as_inst()?;
            (
                inst.text(),
                format!("defined in block {}", format_code(body.get_label(inst.block()?))),
            )
        }
    };
    let mut uses = chunk.with_function(global, |function| {
        function.find_operands(value).map(|operand| operand.range).collect_vec()
    });
    uses.sort_by_key(|range| range.start());
    let used = match uses.len() {
        0 => "It has no uses.".to_owned(),
        1 => format!("1 use: {}", line(uses[0])),
        count => {
            // A value may have thousands of uses, so only the listed lines are formatted.
            uses.dedup_by(|next, previous| {
                let between = &body.text[TextRange::new(previous.start(), next.start())];
                memchr::memchr2(b'\n', b'\r', between.as_bytes()).is_none()
            });
            let mut links =
                uses.iter().take(MAX_LIST_ITEMS).map(|&range| line(range)).collect_vec();
            if uses.len() > MAX_LIST_ITEMS {
                links.push(irlens_base::wording::format_omitted(uses.len() - MAX_LIST_ITEMS));
            }
            format!("{count} uses: {}", links.join(", "))
        }
    };
    let ty = Some(value.ty()).filter(|ty| !ty.is_unknown());
    let typed_text = ty.map_or_default(|ty| format!(" has type {}", format_code(ty)));
    Some(vec![
        format_source([text]),
        format!("{name}{typed_text}: {description}, on {defined}."),
        used,
    ])
}

fn describe_block(function: &FunctionAnalyses, block: BlockId) -> Vec<String> {
    let (cfg, name) = (function.cfg(), |block| format_code(function.body.get_label(block)));
    let names = |blocks: &[BlockId]| match blocks {
        [] => "none".to_owned(),
        _ => join_limited(blocks.iter().copied().unique().map(name)),
    };
    let mut facts = vec![
        format!("- Predecessors: {}", names(cfg.get_predecessors(block))),
        format!("- Successors: {}", names(cfg.get_successors(block))),
        match function.dominators().idom(block) {
            Some(dominator) => format!("- Immediate dominator: {}", name(dominator)),
            None if block == BlockId::ENTRY => "- The entry block".to_owned(),
            None => "- Unreachable from the entry block".to_owned(),
        },
    ];
    if let Some(inner) = function.loops().get_innermost_loop(block) {
        let role = match inner.header() {
            header if header == block => "Header of a loop".to_owned(),
            header => format!("In the loop at {}", name(header)),
        };
        let latches = join_limited(inner.latches(cfg).unique().map(name));
        facts.push(format!("- {role}: depth {}, back edge from {latches}", inner.depth()));
    }
    facts
}

fn describe_global(cursor: &CursorContext, name: Name) -> Vec<String> {
    let mut paragraphs = Vec::new();
    if let Some(target) =
        cursor.module.resolver.resolve(Symbol::Global(name), DependencyKind::Interface)
        && let Some(global) = cursor.module.get_global(name)
    {
        let header = &target.lowered.text[global.header_range];
        let groups = iter_attribute_groups(global)
            .filter_map(|group| cursor.module.resolver.resolve(group, DependencyKind::Body));
        paragraphs
            .push(format_source(std::iter::once(header).chain(groups.map(DefinitionRef::text))));
        let start =
            cursor.document.to_absolute_range(target.lowered.chunk, global.name_range).start();
        let verb = if global.is_definition() { "Defined" } else { "Declared" };
        let source = global.get_attachment("dbg").and_then(|md| cursor.module.get_node(md));
        let source = source.and_then(|node| SourcePosition::from_node(cursor.module, node));
        let from = source.map_or_default(|source| format!(", from {}", format_code(source)));
        paragraphs.push(format!(
            "{verb} on {}{from}.",
            markdown::format_line_link(cursor.document, start)
        ));
    }
    if let Some(source_name) = demangle(&name.unquoted()) {
        paragraphs.insert(0, markdown::format_code_block("text", &source_name));
    }
    paragraphs.extend(Intrinsic::find_for_global(name).map(describe_intrinsic).unwrap_or_default());
    paragraphs
}

fn iter_attribute_groups(global: &Global) -> impl Iterator<Item = Symbol> {
    global.attributes().iter().filter_map(|attribute| match *attribute.value {
        AttrValue::Group(number) => Some(Symbol::AttributeGroup(number)),
        _ => None,
    })
}

fn describe_intrinsic(intrinsic: &Intrinsic) -> Vec<String> {
    let memory = intrinsic.properties.memory;
    let verb = match memory.union_of_locations() {
        ModRef::READ => "reads",
        ModRef::WRITE => "writes",
        _ => "reads and writes",
    };
    let effect = match memory.union_of_locations().is_empty() {
        true => "accesses no memory".to_owned(),
        false if (memory.other | memory.inaccessible | memory.errno).is_empty() => {
            format!("{verb} only what its arguments point to")
        }
        false => format!("is modeled as one that {verb} memory"),
    };
    let attributes = intrinsic.properties.attributes.iter().copied().map(AttrKind::name).join(" ");
    let always = if attributes.is_empty() {
        String::new()
    } else {
        format!(", and is always {}", format_code(attributes))
    };
    let summary = find_entry("intrinsic", intrinsic.name).map(|entry| entry.render_documentation());
    let general = markdown::format_code_block("llvm", &intrinsic.to_string());
    summary.into_iter().chain([general, format!("This intrinsic {effect}{always}.")]).collect()
}

/// The node, and the nodes that it refers to.
fn describe_metadata(cursor: &CursorContext, number: u32) -> Option<Vec<String>> {
    let node = cursor.module.get_numbered_node(number)?;
    let referred = node.operands().filter_map(|operand| match operand.get() {
        MdValue::Ref(number) => Some(number),
        _ => None,
    });
    let numbers = std::iter::once(number).chain(referred).unique();
    let mut paragraphs = vec![format_definitions(cursor, numbers.map(Symbol::Metadata))?];
    let source = SourcePosition::from_node(cursor.module, node);
    paragraphs.extend(source.map(|source| format!("Source: {}", format_code(source))));
    Some(paragraphs)
}

fn format_definitions(
    cursor: &CursorContext,
    symbols: impl IntoIterator<Item = Symbol>,
) -> Option<String> {
    let target = symbols
        .into_iter()
        .flat_map(|symbol| cursor.module.resolver.resolve_all(symbol, DependencyKind::Body));
    let mut texts = target.map(DefinitionRef::text);
    let shown = texts.by_ref().take(MAX_LIST_ITEMS).collect_vec();
    let omitted = Some(texts.count()).filter(|&count| count > 0);
    let omitted = omitted.map(|count| format!("; {}", format_omitted(count)));
    (!shown.is_empty()).then(|| format_source(shown.iter().copied().chain(omitted.as_deref())))
}

fn format_source<'a>(texts: impl IntoIterator<Item = &'a str>) -> String {
    let shorten = |text| shorten_text(text, MAX_SOURCE_BYTES);
    markdown::format_code_block("llvm", &texts.into_iter().map(shorten).join("\n"))
}

fn join_limited(items: impl Iterator<Item = String>) -> String {
    take_with_count(items, MAX_LIST_ITEMS).join(", ")
}
