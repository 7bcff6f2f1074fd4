//! Hovers: first about the token under the cursor, then about its operation.

use irlens_base::{
    DefinitionRef, Name, Symbol, TextRange,
    wording::{format_count, shorten_text},
};
use irlens_fir::{
    Alias, BlockId, Function, OpId, OpKind, RegionCfg, Value, address::UnderlyingObject,
};
use irlens_syntax::fir::{SyntaxKind as K, unquote};
use itertools::Itertools;

use super::Hover;
use crate::{
    cursor::fir::{FirCursorContext, ResolvedName},
    reference::fir::OPERATIONS,
    render::{
        fir::{
            describe_storage_operation, describe_subset_id, describe_unique_name, format_name_list,
            format_tag_path, get_block_name,
        },
        markdown,
        markdown::format_code,
    },
};

/// Longer definitions are truncated.
const MAX_SOURCE_BYTES: usize = 400;

/// A block's hover shows how this many functions see it.
const MAX_STORAGE_VIEWS: usize = 3;

pub(super) fn compute_hover(cursor: &FirCursorContext) -> Option<Hover> {
    let (range, token) = describe_token(cursor).unzip();
    let op = cursor.find_op().filter(|&(function, op)| !function.get_op(op).has_syntax_error);
    let operation_section = op.and_then(|(function, op)| describe_operation(cursor, function, op));
    let op_range = op
        .filter(|_| operation_section.is_some())
        .map(|(function, op)| function.get_op(op).name_range);
    let range = range.or(op_range.and(cursor.find_token()).map(|token| token.text_range()))?;
    Some(Hover {
        range: cursor.to_absolute_range(range),
        markdown: token.iter().chain(&operation_section).join("\n\n---\n\n"),
    })
}

fn describe_token(cursor: &FirCursorContext) -> Option<(TextRange, String)> {
    if let Some((named, range)) = cursor.resolve_name() {
        let text = match named {
            ResolvedName::Value(function, value) => describe_value(cursor, function, value),
            ResolvedName::Block(function, block) => describe_block(function, block),
            ResolvedName::Symbol(target) => describe_symbol(cursor, target),
            ResolvedName::Undefined(Symbol::Global(name)) => {
                format!("Fortran: {}", describe_unique_name(&name.text())?)
            }
            ResolvedName::Undefined(_) => return None,
        };
        return Some((range, text));
    }
    let token = cursor.find_token()?;
    if let Some(ty) = token.parent_ancestors().find(|node| node.kind() == K::Type) {
        let size = cursor.function?.size_of(&irlens_fir::parse_type(&ty.to_string())?)?;
        return Some((
            ty.text_range(),
            format!("{}: {} bytes, aligned to {}", format_code(&ty), size.bytes, size.align),
        ));
    }
    let text = match token.kind() {
        K::OpName => {
            let name = token.text().trim_matches('"');
            format!("{}: {}", format_code(name), OPERATIONS.iter().find(|row| row.0 == name)?.1)
        }

        // A declare explains its own name.
        K::String
            if cursor
                .find_op()
                .is_none_or(|(function, op)| function.get_op(op).as_declare().is_none()) =>
        {
            let text = unquote(token.text());
            describe_subset_id(&text)
                .or_else(|| Some(format!("Fortran: {}", describe_unique_name(&text)?)))?
        }
        _ => return None,
    };
    Some((token.text_range(), text))
}

fn describe_operation(cursor: &FirCursorContext, function: Function, op: OpId) -> Option<String> {
    if function.get_op(op).kind == OpKind::Global {
        // On the name itself, the symbol's hover has said it.
        if function.item.name_range.contains_inclusive(cursor.offset) {
            return None;
        }
        return render_storage_views(cursor, function.item.name?, function.table);
    }
    let name = function
        .get_op(op)
        .as_declare()
        .and(function.get_uniq_name(op))
        .and_then(describe_unique_name)
        .map(|name| {
            let attributes = function.iter_variable_attributes(op).map(format_code).join(", ");
            if attributes.is_empty() {
                format!("Declares {name}.")
            } else {
                format!("Declares {name}: {attributes}.")
            }
        });
    let sections = name
        .into_iter()
        .chain(describe_storage_operation(function, &cursor.chunk.storage_analysis(function), op))
        .join("\n\n");
    (!sections.is_empty()).then_some(sections)
}

fn format_source(text: &str) -> String {
    markdown::format_code_block("fir", &shorten_text(text.trim(), MAX_SOURCE_BYTES))
}

fn describe_value(cursor: &FirCursorContext, function: Function, value: Value) -> String {
    let (body, name) = (function.body, function.format_value(value));
    let def = &body.defs[value.def];
    let mut paragraphs = vec![format_source(
        &function.type_of(value).map_or(name.clone(), |ty| format!("{name} : {ty}")),
    )];
    let origin = body.get_defining_op(value).map_or("An argument".to_owned(), |op| {
        format!("A result of {}", format_code(body[op].name))
    });
    let uses = match body
        .uses
        .iter()
        .filter(|used| used.value.is_some_and(|used| used.def == value.def))
        .count()
    {
        0 => "never used".to_owned(),
        1 => "used once".to_owned(),
        count => format!("used {count} times"),
    };
    paragraphs.push(format!(
        "{origin}, on {}; {uses}.",
        cursor.format_line_link(function.chunk, def.range)
    ));
    paragraphs.extend(body.as_constant(value).map(|constant| format!("Its value is {constant}.")));
    let declare = body.get_defining_op(value).filter(|&op| {
        body[op].as_declare().is_some() && !def.range.contains_inclusive(cursor.offset)
    });
    let variable = declare.and_then(|op| describe_unique_name(function.get_uniq_name(op)?));
    paragraphs.extend(variable.map(|variable| format!("Fortran: {variable}")));
    paragraphs.join("\n\n")
}

fn describe_block(function: Function, block: BlockId) -> String {
    let region_cfg = RegionCfg::new(function.body, function.body.blocks[block].region);
    let node = region_cfg.to_node(block);
    let name = |node| format_code(get_block_name(function, region_cfg.to_block(node)));
    let predecessors: Vec<_> =
        region_cfg.cfg.get_predecessors(node).iter().copied().unique().collect();
    let mut facts = vec![format!("Block {}", name(node)), String::new()];
    if !predecessors.is_empty() {
        facts.push(format!(
            "- Predecessors: {}",
            format_name_list(predecessors.into_iter().map(name))
        ));
    }
    facts.extend((!region_cfg.cfg.is_reachable(node)).then(|| "- It is unreachable".to_owned()));
    facts.extend(
        region_cfg
            .dominators
            .idom(node)
            .map(|dominator| format!("- Immediate dominator: {}", name(dominator))),
    );
    let loops = region_cfg.compute_loops();
    facts.extend(loops.get_innermost_loop(node).map(|inner_loop| {
        format!("- In the loop at {}, of depth {}", name(inner_loop.header()), inner_loop.depth())
    }));
    facts.join("\n")
}

fn describe_symbol<'a>(cursor: &FirCursorContext<'_, 'a>, target: DefinitionRef<'a>) -> String {
    let line_link = cursor.format_line_link(target.lowered, target.definition.name_range);
    let mut paragraphs =
        vec![format_source(target.interface()), format!("Defined on {line_link}.")];
    match target.definition.symbol {
        Symbol::Global(name) => {
            paragraphs
                .extend(describe_unique_name(&name.text()).map(|name| format!("Fortran: {name}")));
            // At a use, the operation's section shows how this function sees the block.
            if target.lowered.chunk == cursor.lowered.chunk
                && target.definition.name_range.contains_inclusive(cursor.offset)
            {
                paragraphs.extend(render_storage_views(
                    cursor,
                    name,
                    cursor.module.find_table_of(target),
                ));
            }
        }
        Symbol::Alias(name) if name.starts_with('#') => {
            if let Some(Alias::Attribute(attribute)) =
                cursor.module.get_items(target.lowered).aliases.get(target.definition.item as usize)
                && let Some(tag) = cursor
                    .module
                    .decode_tag(attribute)
                    .or_else(|| cursor.module.decode_type_node(attribute))
            {
                paragraphs.push(format!("**TBAA:** {}", format_tag_path(&tag)));
                paragraphs.extend(describe_subset_id(tag.id()));
            }
        }
        _ => {}
    }
    paragraphs.join("\n\n")
}

/// How the functions that name a global divide it. Functions that agree are shown once.
fn render_storage_views(cursor: &FirCursorContext, name: Name, table: usize) -> Option<String> {
    /// Bounds the latency of the hover in a module where many functions use the global.
    const MAX_SEARCHED_FUNCTIONS: usize = 64;
    let references_global = |references: &[irlens_fir::Reference], range: TextRange| {
        references.iter().any(|reference| {
            reference.symbol == Symbol::Global(name) && range.contains_range(reference.range)
        })
    };
    let chunks = cursor.module.resolver.all_chunks();
    let mut users = chunks.flat_map(|chunk| {
        let references = &cursor.module.get_items(chunk).references;
        cursor.module.iter_functions(chunk).filter(move |function| {
            function.table == table && references_global(references, function.item.range)
        })
    });
    let views = users.by_ref().take(MAX_SEARCHED_FUNCTIONS).filter_map(|function| {
        let storages = cursor.chunk.storage_analysis(function);
        let storage = storages.find_by_object(UnderlyingObject::Global(name))?;
        let layout: Vec<_> = storage
            .members
            .iter()
            .map(|member| (member.name().to_owned(), member.offset, member.end))
            .collect();
        Some((layout, crate::render::fir::render_storage(function, storage, None)))
    });
    let mut views = views.unique_by(|(layout, _)| layout.clone()).map(|(_, text)| text);
    let mut shown: Vec<_> = views.by_ref().take(MAX_STORAGE_VIEWS).collect();
    let omitted_counts = [(views.count(), "more view"), (users.count(), "more function")];
    let omitted = omitted_counts.into_iter().filter(|&(count, _)| count > 0);
    let omitted = omitted.map(|(count, noun)| format_count(count, noun)).join(" and ");
    if !omitted.is_empty() {
        shown.push(format!("Not shown: {omitted}. `irlens analyze storage` lists them all."));
    }
    (!shown.is_empty()).then(|| shown.join("\n\n"))
}
