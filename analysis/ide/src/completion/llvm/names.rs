//! Completes the names that the module defines.

use std::{borrow::Cow, ops::Deref};

use irlens_base::{DependencyKind, Symbol, TextSize};
use irlens_llvm::{
    BlockId, Global, LocalName, Signature, Type, Value,
    cfg::{FunctionAnalyses, get_normal_edge},
    intrinsics::is_reserved,
};
use irlens_syntax::ll::SyntaxKind as K;
use itertools::{Either, Itertools};

use super::{
    context::{CompletionContext, ProbeResult, SyntacticRole},
    escape_snippet, intrinsics,
};
use crate::{
    completion::{Completion, CompletionKind as Kind, Completions},
    outline::llvm::format_preview,
    render::{demangle::demangle, markdown},
};

/// The most names of one kind in a list. Typing more brings up the others.
const MAX_NAMES: usize = 200;

/// Returns at most [`MAX_NAMES`] of `names`. If there are more, returns those that start with the
/// typed text, then those that contain it.
fn select_candidates<T, I: Iterator<Item = T>, S: Deref<Target = str>>(
    context: &CompletionContext,
    list: &mut Completions,
    names: impl Fn() -> I,
    spelling: impl Fn(&T) -> S,
) -> Vec<T> {
    let first = names().take(MAX_NAMES + 1).collect_vec();
    if first.len() <= MAX_NAMES {
        return first;
    }
    list.is_incomplete = true;
    let typed_text = context.typed_text().get(1..).unwrap_or_default();
    let finder = memchr::memmem::Finder::new(typed_text);
    let (mut prefix_matches, mut substring_matches) = (Vec::new(), Vec::new());
    for name in names() {
        match finder.find(spelling(&name).as_bytes()) {
            Some(0) => prefix_matches.push(name),
            Some(_) if substring_matches.len() < MAX_NAMES => substring_matches.push(name),
            _ => {}
        }
        if prefix_matches.len() == MAX_NAMES {
            break;
        }
    }
    prefix_matches.into_iter().chain(substring_matches).take(MAX_NAMES).collect()
}

/// What `%` may begin here.
pub(super) fn complete_locals_and_types(context: &CompletionContext, list: &mut Completions) {
    match context.function {
        Some(global) => context
            .chunk
            .with_function(global, |function| complete_local_sigil(context, Some(function), list)),
        None => complete_local_sigil(context, None, list),
    }
}

fn complete_local_sigil(
    context: &CompletionContext,
    function: Option<&FunctionAnalyses>,
    list: &mut Completions,
) {
    let probe = context.probe_word("%x");
    let role = probe.as_ref().map_or(SyntacticRole::Other, |probe| probe.role.clone());
    match (probe.map(|probe| (probe.kind, probe.parent)), function) {
        (Some((K::LocalName, K::Operand)), Some(function)) => match role {
            SyntacticRole::Successor | SyntacticRole::Predecessor => {
                complete_blocks(context, function, &role, list)
            }
            _ => complete_values(context, function, &role, list),
        },
        // An operand starts with its type, so a value brings that along.
        (Some((K::TypeName, K::Operand)), Some(function)) => {
            complete_values(context, function, &role, list);
            for item in &mut list.items {
                item.snippet = Some(escape_snippet(&format!("{} {}", item.detail, item.label)));
            }
            complete_types(context, list);
        }
        (Some((K::TypeName, _)), _) | (None, None) => complete_types(context, list),
        // After a syntax error, or at the start of a line, the expected kind is unknown.
        (_, Some(function)) => {
            complete_values(context, function, &role, list);
            complete_blocks(context, function, &role, list);
            complete_types(context, list);
        }
        (Some(_), None) => {}
    }
}

fn get_local_name<'v>(value: &Value<'v>) -> Cow<'v, str> {
    value.name().unwrap_or_default()
}

/// The values that may be used here: those of the right type first, and the nearest first.
fn complete_values(
    context: &CompletionContext,
    function: &FunctionAnalyses,
    role: &SyntacticRole,
    list: &mut Completions,
) {
    let expected_type = match role {
        SyntacticRole::Value(Some(ty)) | SyntacticRole::Incoming(ty) => context.parse_type(ty),
        SyntacticRole::Callee(_) => Some(Type::PTR),
        _ => None,
    };
    let candidates = || match role {
        // A phi reads its value at the end of another block.
        SyntacticRole::Incoming(_) => {
            Either::Left(function.body.locals().filter(|value| value.as_block().is_none()))
        }
        _ => Either::Right(iter_dominating_values(context, function)),
    };
    for has_expected_type in [true, false] {
        let group = || {
            candidates()
                .filter(move |value| (Some(value.ty()) == expected_type) == has_expected_type)
        };
        for value in select_candidates(context, list, group, get_local_name) {
            let definition = value
                .as_inst()
                .map(|inst| markdown::format_code_block("llvm", &format_preview(inst.text())));
            list.items.push(Completion {
                documentation: definition,
                ..Completion::new(value.to_string(), Kind::Value, value.ty().to_string())
            });
        }
    }
}

fn iter_dominating_values<'a>(
    context: &CompletionContext,
    function: &FunctionAnalyses<'a>,
) -> impl Iterator<Item = Value<'a>> {
    let (body, cursor) = (function.body, context.word_range.start());
    let current_block = body.find_block_at(cursor);
    // A block that nothing branches to yet will still come after the entry block.
    let get_dominator = move |&block: &BlockId| {
        function.dominators().idom(block).or((block != BlockId::ENTRY).then_some(BlockId::ENTRY))
    };
    let statement = cursor - TextSize::of(context.statement_prefix.trim_start());
    let insts = std::iter::successors(current_block, get_dominator).flat_map(move |block| {
        let is_earlier = move |start| Some(block) != current_block || start < statement;
        body.iter_block_insts(block).rev().filter(move |inst| is_earlier(inst.range().start()))
    });
    let has_returned = move |(from, to)| {
        current_block.is_some_and(|block| function.edge_dominates(from, to, block))
    };
    let results = insts.filter(move |&inst| get_normal_edge(inst).is_none_or(has_returned));
    let parameters = body.arguments();
    let values = results.map(|inst| inst.value()).chain(parameters);
    values.filter(|value| value.local_name() != LocalName::None)
}

/// For a phi, its block's predecessors come first. Nothing may branch to the entry block.
fn complete_blocks(
    context: &CompletionContext,
    function: &FunctionAnalyses,
    role: &SyntacticRole,
    list: &mut Completions,
) {
    let body = function.body;
    let current_block = body
        .find_block_at(context.word_range.start())
        .filter(|_| *role == SyntacticRole::Predecessor);
    let predecessors =
        current_block.map_or(&[][..], |block| function.cfg().get_predecessors(block));
    // The text after a terminator that is being typed reads as a block without a label.
    let is_labelled =
        |&block: &BlockId| matches!(body.get_label(block).local_name(), LocalName::Written(_));
    let others =
        || body.blocks().skip(usize::from(*role == SyntacticRole::Successor)).filter(is_labelled);
    let all =
        || predecessors.iter().copied().chain(others()).unique().map(|block| body.get_label(block));
    for label in select_candidates(context, list, all, get_local_name) {
        let is_predecessor = label.as_block().is_some_and(|block| predecessors.contains(&block));
        let detail = if is_predecessor { "predecessor" } else { "label" };
        list.items.push(Completion::new(label.to_string(), Kind::Label, detail));
    }
}

pub(super) fn complete_types(context: &CompletionContext, list: &mut Completions) {
    let names =
        select_candidates(context, list, || context.module.iter_type_names(), |name| name.text());
    let symbols = names.into_iter().sorted().map(Symbol::Type);
    list.items.extend(symbols.filter_map(|symbol| create_symbol_item(context, symbol, Kind::Type)));
}

pub(super) fn complete_globals(context: &CompletionContext, list: &mut Completions) {
    let probe = context.probe_word("@x");
    let call_type = match &probe {
        Some(ProbeResult { role: SyntacticRole::Callee(ty), .. }) => Some(context.parse_type(ty)),
        Some(ProbeResult { parent: K::Function, .. }) => {
            return intrinsics::complete_declarations(context, list);
        }
        Some(
            ProbeResult { starts_statement: true, .. }
            | ProbeResult { role: SyntacticRole::Predecessor, .. },
        ) => return,
        _ => None,
    };
    let wants_intrinsic = context.typed_text().starts_with(intrinsics::PREFIX);
    let is_candidate = |global: &&Global| {
        !global.name.is_empty() && (!wants_intrinsic || is_reserved(global.name))
    };
    let named = || context.module.iter_globals().filter(is_candidate);
    let mut globals = select_candidates(context, list, named, |global| global.name.text());
    if let Some(result) = call_type {
        globals.sort_by_key(|global| {
            (!global.is_function(), global.signature().map(|signature| signature.result) != result)
        });
    }
    list.items.extend(
        globals.into_iter().map(|global| create_global_item(context, global, call_type.is_some())),
    );
    if let Some(result) = call_type {
        intrinsics::complete_callees(context, result, list);
    }
}

fn create_global_item(context: &CompletionContext, global: &Global, is_callee: bool) -> Completion {
    let kind = if global.is_function() { Kind::Function } else { Kind::Global };
    let label = format!("@{}", global.name);
    let signature = if is_callee { global.signature() } else { None };
    Completion {
        documentation: demangle(&global.name.unquoted())
            .map(|name| markdown::format_code_block("text", &name)),
        snippet: signature.and_then(|signature| build_call_snippet(context, &label, signature)),
        ..Completion::new(label, kind, format_preview(&global.value_type.to_string()))
    }
}

/// The callee with the types of its arguments, unless the arguments are there already.
pub(super) fn build_call_snippet(
    context: &CompletionContext,
    callee: &str,
    signature: &Signature,
) -> Option<String> {
    let argument =
        |(ty, stop): (&Type, usize)| format!("{} ${stop}", escape_snippet(&ty.to_string()));
    let arguments = signature.parameters.iter().zip(1..).map(argument).join(", ");
    (!context.rest_of_line().contains('('))
        .then(|| format!("{}({arguments})", escape_snippet(callee)))
}

pub(super) fn complete_comdats(context: &CompletionContext, list: &mut Completions) {
    let chunks = || context.chunk.section().chunks().filter_map(|chunk| chunk.items());
    let names = || chunks().flat_map(|items| &items.comdats).map(|comdat| comdat.name);
    let symbols =
        select_candidates(context, list, names, |name| name.text()).into_iter().map(Symbol::Comdat);
    list.items
        .extend(symbols.filter_map(|symbol| create_symbol_item(context, symbol, Kind::Global)));
}

pub(super) fn complete_attribute_groups(context: &CompletionContext, list: &mut Completions) {
    if context.probe_word("#0").is_some_and(|probe| probe.parent == K::AttrList) {
        complete_numbered_symbols(context, Symbol::AttributeGroup, Kind::Attribute, list);
    }
}

pub(super) fn complete_metadata(context: &CompletionContext, list: &mut Completions) {
    if context.probe_word("!0").is_some_and(|probe| !probe.starts_statement) {
        complete_numbered_symbols(context, Symbol::Metadata, Kind::Metadata, list);
    }
}

/// Looks up the lowest numbers that start with the typed digits, so the size of the file does not
/// matter.
fn complete_numbered_symbols(
    context: &CompletionContext,
    symbol: fn(u32) -> Symbol,
    kind: Kind,
    list: &mut Completions,
) {
    const MAX_NUMBER_LOOKUPS: usize = 1_111;
    let numbers = match context.typed_text().get(1..).unwrap_or_default() {
        "" => Either::Left(0..),
        digits => {
            let Ok(typed_text) = digits.parse::<u32>() else { return };
            let scales = [1, 10, 100, 1_000].into_iter();
            let runs =
                scales.filter_map(move |scale: u32| Some((typed_text.checked_mul(scale)?, scale)));
            Either::Right(runs.flat_map(|(first, count)| first..first.saturating_add(count)))
        }
    };
    let resolved = numbers
        .take(MAX_NUMBER_LOOKUPS)
        .unique()
        .filter_map(|number| create_symbol_item(context, symbol(number), kind));
    list.items.extend(resolved.take(MAX_NAMES));
    list.is_incomplete = true;
}

fn create_symbol_item(
    context: &CompletionContext,
    symbol: Symbol,
    kind: Kind,
) -> Option<Completion> {
    let resolved = context.module.resolver.resolve(symbol, DependencyKind::Interface)?;
    let after_name = resolved.definition.name_range.end() - resolved.definition.range.start();
    let written = resolved.text().get(after_name.into()..)?.trim_start_matches([' ', '\t', '=']);
    Some(Completion::new(symbol.to_string(), kind, format_preview(written)))
}
