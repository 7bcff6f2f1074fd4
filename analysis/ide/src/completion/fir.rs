//! Completion for FIR, selected by the typed sigil.

use irlens_base::{DefinitionRef, Symbol, TextRange, TextSize};
use irlens_fir::{BlockId, DefId, Function, OpKind, Value, ValueAvailability, names};
use irlens_syntax::fir::SyntaxKind as K;
use itertools::Itertools;

use super::{Completion, CompletionKind, Completions};
use crate::{
    cursor::fir::FirCursorContext,
    names::fir::format_symbol,
    reference::fir::{OPERATIONS, TYPES},
};

const MAX_ITEMS: usize = 300;

const SIGILS: [char; 5] = ['%', '^', '@', '!', '#'];

pub(super) fn compute_completions(cursor: &FirCursorContext) -> Option<Completions> {
    let before = &cursor.lowered.text[..cursor.offset.into()];
    let line = before.rsplit('\n').next().unwrap_or(before);
    let previous =
        cursor.chunk.get_fir_tree(cursor.offset).token_at_offset(cursor.offset).left_biased();
    if previous.is_some_and(|token| token.kind() == K::Comment || token.text().contains('"')) {
        return None;
    }
    let rest = strip_trailing_name(line);
    // In `%x#1`, the `#` begins no alias.
    let value =
        Some(strip_trailing_name(rest)).filter(|prefix| line[prefix.len()..].starts_with('%'));
    let rest = value.filter(|_| line[rest.len()..].starts_with('#')).unwrap_or(rest);
    let word = &line[rest.len()..];
    let starts_operation = rest.trim().is_empty()
        || (rest.trim_start().starts_with('%')
            && rest.trim_end().ends_with('=')
            && rest.matches('=').count() == 1);
    let mut items = if starts_operation && !word.starts_with(SIGILS) {
        let operation = |&(name, description): &(&str, &str)| Completion {
            documentation: Some(description.to_owned()),
            ..Completion::new(name, CompletionKind::Instruction, "")
        };
        OPERATIONS.iter().map(operation).collect()
    } else {
        complete_names(cursor, word)
    };
    let is_incomplete = items.len() > MAX_ITEMS || word.len() > 1;
    items.truncate(MAX_ITEMS);
    Some(Completions {
        range: cursor
            .to_absolute_range(TextRange::new(cursor.offset - TextSize::of(word), cursor.offset)),
        items,
        is_incomplete,
    })
}

/// `text` without the name at its end, and that name's sigil.
fn strip_trailing_name(text: &str) -> &str {
    let rest = text.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "_$.".contains(c));
    rest.trim_suffix(SIGILS)
}

/// The visible names of the kind that the sigil of `typed_text` asks for. Without one, values.
pub(crate) fn complete_names(cursor: &FirCursorContext, typed_text: &str) -> Vec<Completion> {
    match typed_text.chars().next() {
        Some('^') => complete_blocks(cursor),
        Some('@' | '#') => complete_symbols(cursor, typed_text),
        Some('!') => {
            let types = TYPES.iter().map(|&(name, description)| {
                Completion::new(name, CompletionKind::Type, description)
            });
            types.chain(complete_symbols(cursor, typed_text)).collect()
        }
        _ => {
            complete_values(cursor, typed_text.split_once('#').map_or(typed_text, |(name, _)| name))
        }
    }
}

/// Whether `name` contains `typed_text`, ignoring case and sigils. The editor ranks the matches.
fn matches_typed_text(name: &str, typed_text: &str) -> bool {
    let query = typed_text.trim_start_matches(SIGILS);
    name.to_ascii_lowercase().contains(&query.to_ascii_lowercase())
}

/// The innermost block around the cursor.
fn find_block_at(function: Function, offset: TextSize) -> Option<BlockId> {
    let body = function.body;
    // An unclosed region ends with its last token.
    let region = body.regions.values().rfind(|region| region.range.contains_inclusive(offset))?;
    let started = region.blocks.iter().rfind(|&&block| body.blocks[block].range.start() <= offset);
    started.or(region.blocks.first()).copied()
}

/// The values that dominate the cursor, the nearest first.
fn complete_values(cursor: &FirCursorContext, typed_text: &str) -> Vec<Completion> {
    let Some((function, block)) = cursor
        .function
        .and_then(|function| Some((function, find_block_at(function, cursor.offset)?)))
    else {
        return Vec::new();
    };
    let body = function.body;
    let anchor =
        body.blocks[block].ops.first().copied().or(body.regions[body.blocks[block].region].op);
    let mut availability = ValueAvailability::new(body);
    let is_available = |&def: &DefId| {
        if body.get_defining_block(def) != block {
            return anchor.is_some_and(|anchor| availability.is_available(def, anchor));
        }
        body.get_defining_op(Value { def, index: 0 }).is_none_or(|op| {
            body[op].range.end() < cursor.offset
                && cursor.find_op().is_none_or(|current_op| current_op.1 != op)
        })
    };
    let defs = body
        .defs
        .keys()
        .filter(|&def| matches_typed_text(&cursor.lowered.text[body.defs[def].range], typed_text))
        .filter(is_available);
    let nearest_first = defs.sorted_by_key(|&def| std::cmp::Reverse(body.defs[def].range.start()));
    let values = nearest_first
        .flat_map(|def| (0..body.defs[def].count).map(move |index| Value { def, index }));
    let completion = |value: Value| {
        let ty = function.type_of(value).map(|ty| ty.to_string());
        let variable = body
            .get_defining_op(value)
            .and_then(|op| function.get_uniq_name(op))
            .map(|name| format!("({})", names::get_source_name(name)));
        Completion::new(
            function.format_value(value),
            CompletionKind::Value,
            ty.into_iter().chain(variable).join(" "),
        )
    };
    values.take(MAX_ITEMS + 1).map(completion).collect()
}

fn complete_blocks(cursor: &FirCursorContext) -> Vec<Completion> {
    let labels = cursor.function.into_iter().flat_map(|function| {
        let body = function.body;
        let siblings = find_block_at(function, cursor.offset)
            .map_or(&[][..], |block| &body.regions[body.blocks[block].region].blocks[1..]);
        siblings.iter().filter_map(|&block| body.blocks[block].label)
    });
    labels
        .map(|label| Completion::new(&cursor.lowered.text[label], CompletionKind::Label, ""))
        .collect()
}

/// The symbols or aliases that have the sigil of `typed_text`.
fn complete_symbols(cursor: &FirCursorContext, typed_text: &str) -> Vec<Completion> {
    let table = cursor.module.find_table_at(cursor.lowered, cursor.offset);
    let chunks = cursor.module.resolver.all_chunks();
    let definitions = chunks.flat_map(|lowered| {
        lowered.definitions.iter().map(move |definition| DefinitionRef { lowered, definition })
    });
    let completions = definitions.filter_map(|target| match target.definition.symbol {
        Symbol::Global(name)
            if typed_text.starts_with('@')
                && matches_typed_text(&name.text(), typed_text)
                && cursor.module.find_table_of(target) == table =>
        {
            let item = cursor
                .module
                .get_items(target.lowered)
                .items
                .get(target.definition.item as usize)?;
            let kind = if item.has_kind(OpKind::Function) {
                CompletionKind::Function
            } else {
                CompletionKind::Global
            };
            let name = name.text();
            let detail = names::demangle_name(&name).map(|decoded| decoded.describe(str::to_owned));
            Some(Completion::new(format_symbol(&name), kind, detail.unwrap_or_default()))
        }
        Symbol::Alias(name)
            if name.starts_with(&typed_text[..1])
                && matches_typed_text(&name.text(), typed_text) =>
        {
            let kind = if typed_text.starts_with('!') {
                CompletionKind::Type
            } else {
                CompletionKind::Metadata
            };
            Some(Completion::new(name.to_string(), kind, "alias"))
        }
        _ => None,
    });
    completions.take(MAX_ITEMS + 1).collect()
}
