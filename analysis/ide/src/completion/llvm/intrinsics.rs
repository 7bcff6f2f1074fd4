//! Completes intrinsics, with the suffixes for their types and their declaration.

use irlens_base::{Edit, Name, Symbol, TextSize};
use irlens_llvm::{Intrinsic, Signature, Type};
use irlens_syntax::ll::{Keyword, SyntaxKind as K, quote};
use irlens_target::VersionSet;
use itertools::Itertools;

use super::{context::CompletionContext, escape_snippet, names::build_call_snippet};
use crate::{
    completion::{Completion, CompletionKind, Completions},
    reference::llvm::find_entry,
};

pub(super) const PREFIX: &str = "@llvm.";

/// A family with more members than this, such as a target's, is one item until its name is typed.
const MAX_EXPANDED_FAMILY_SIZE: usize = 25;

const MAX_INTRINSICS: usize = 400;

struct IntrinsicInstance {
    label: String,
    signature: Signature,
    declaration: String,
}

/// For a call whose type is `written_type`. Choosing one declares it, if the module has not.
pub(super) fn complete_callees(
    context: &CompletionContext,
    written_type: Option<Type>,
    list: &mut Completions,
) {
    add_intrinsic_items(context, written_type, list, |instance, item| {
        item.snippet = build_call_snippet(context, &instance.label, &instance.signature);
        item.additional_edit = create_declaration_edit(context, &instance.declaration);
    });
}

/// For the name in a `declare`.
pub(super) fn complete_declarations(context: &CompletionContext, list: &mut Completions) {
    if context.tokens.first().is_none_or(|first| first.kind != K::Kw(Keyword::Declare)) {
        return;
    }
    let written_type = context.statement_prefix.trim_start().strip_prefix("declare");
    add_intrinsic_items(
        context,
        written_type.and_then(|ty| context.parse_type(ty)),
        list,
        |instance, item| {
            let from_name =
                instance.declaration.find('@').map(|cursor| &instance.declaration[cursor..]);
            item.snippet =
                from_name.filter(|_| !context.rest_of_line().contains('(')).map(escape_snippet);
        },
    );
}

fn add_intrinsic_items(
    context: &CompletionContext,
    result: Option<Type>,
    list: &mut Completions,
    finish: impl Fn(&IntrinsicInstance, &mut Completion),
) {
    let typed_text = context.typed_text();
    let stem = match typed_text.strip_prefix(PREFIX) {
        Some(stem) => stem,
        None if PREFIX.starts_with(typed_text) => "",
        None => return,
    };
    // Each typed letter may expand a family. No intrinsic is listed before `@l`.
    list.is_incomplete = true;
    if typed_text.len() < "@l".len() {
        return;
    }
    let releases = context.module.env.versions.range;
    let (names, families) = find_matching_intrinsics(stem, releases);
    let mut items = Vec::new();
    for intrinsic in
        names.into_iter().filter_map(|name| Intrinsic::find_in_releases(name, releases))
    {
        let Some(instance) = select_instance(context, &intrinsic, result) else { continue };
        if context.module.is_defined(Symbol::Global(Name::from_token(&instance.label))) {
            continue;
        }
        let mut item = Completion {
            documentation: find_entry("intrinsic", intrinsic.name)
                .map(|entry| entry.render_documentation()),
            ..Completion::new(&instance.label, CompletionKind::Function, &instance.declaration)
        };
        finish(&instance, &mut item);
        items.push((Some(instance.signature.result) != result, item));
    }
    items.sort_by_key(|&(has_other_result, _)| has_other_result);
    list.items.extend(items.into_iter().map(|(_, item)| item));
    list.items.extend(families.into_iter().map(|family| {
        Completion::new(format!("{PREFIX}{family}"), CompletionKind::Keyword, "more intrinsics")
    }));
}

/// The intrinsics that `stem` begins or names, and the large families that it begins.
fn find_matching_intrinsics(
    stem: &str,
    releases: VersionSet,
) -> (Vec<&'static str>, Vec<&'static str>) {
    let family =
        |name: &&'static str| name[stem.len()..].find('.').map(|dot| &name[..=stem.len() + dot]);
    let (mut names, mut families) = (Vec::new(), Vec::new());
    for (family, members) in &Intrinsic::find_names_with_prefix(stem, releases).chunk_by(family) {
        let members = members.collect_vec();
        match family {
            Some(family) if members.len() > MAX_EXPANDED_FAMILY_SIZE => families.push(family),
            _ => names.extend(members),
        }
    }
    if names.is_empty() && families.is_empty() {
        // The user has gone on to the suffixes.
        let mut stems =
            std::iter::successors(Some(stem), |prefix| Some(prefix.rsplit_once('.')?.0));
        names.extend(stems.find_map(Intrinsic::find_by_name).map(|intrinsic| intrinsic.name));
    }
    names.truncate(MAX_INTRINSICS);
    (names, families)
}

/// The type of the call at the cursor, if its arguments are written.
fn get_call_signature<'a>(context: &CompletionContext<'a>) -> Option<&'a Signature> {
    let inst = context.function?.body.find_inst_at(context.word_range.start())?;
    if inst.is_broken() {
        return None;
    }
    inst.as_call()?.signature()
}

/// The instance that takes the call's arguments, or else one that returns `result`, or else a typical
/// one.
fn select_instance(
    context: &CompletionContext,
    intrinsic: &Intrinsic,
    result: Option<Type>,
) -> Option<IntrinsicInstance> {
    let (mut default_overloads, _) = intrinsic.create_example()?;
    if intrinsic.name.starts_with("mem") {
        let length = Type::new_int(context.module.layout().index_bits(0));
        default_overloads.iter_mut().filter(|ty| **ty == Type::I32).for_each(|ty| *ty = length);
    }
    // The overloaded type may be the result, its first field, or a vector of it.
    let first_field =
        result.and_then(|ty| context.module.get_struct_body(ty)?.fields.first().copied());
    let candidates =
        [result, first_field].into_iter().flatten().filter(|&ty| ty != Type::VOID).flat_map(|ty| {
            let first = default_overloads.first().copied();
            let choices = [
                Some(ty),
                first.filter(|_| !ty.is_vector()).map(|overload| overload.with_scalar_type(ty)),
            ];
            let replace = |new| {
                default_overloads
                    .iter()
                    .map(|&old| if Some(old) == first { new } else { old })
                    .collect_vec()
            };
            choices.map(|choice| choice.map(replace)).into_iter().flatten()
        });
    let build = |overloads: Vec<Type>| {
        let signature = intrinsic.instantiate_signature(&overloads)?;
        intrinsic.match_signature(&signature).ok().map(|overloads| (overloads, signature))
    };
    let matching_result =
        candidates.filter_map(build).find(|(_, signature)| Some(signature.result) == result);
    let exact = get_call_signature(context)
        .and_then(|signature| build(intrinsic.match_signature(signature).ok()?));
    let (overloads, signature) =
        exact.or(matching_result).or_else(|| build(default_overloads.clone()))?;
    Some(IntrinsicInstance {
        label: format!("@{}", quote(intrinsic.mangle_name(&overloads).as_bytes())),
        declaration: intrinsic.format_declaration(&overloads, &signature),
        signature,
    })
}

/// Adds a declaration after the function, or before it while its end is not yet written.
fn create_declaration_edit(context: &CompletionContext, declaration: &str) -> Option<Edit> {
    let (range, text) = (context.function?.range, context.chunk.text());
    let blank_line = context.document.line_ending().repeat(2);
    let edit = if text[range].ends_with('}') {
        let rest = text[range.end().into()..].lines().next().unwrap_or_default();
        let comment = if rest.trim_start().starts_with(';') { rest } else { "" };
        Edit::insert(range.end() + TextSize::of(comment), blank_line + declaration)
    } else {
        Edit::insert(range.start(), format!("{declaration}{blank_line}"))
    };
    Some(edit.shift_by(context.chunk.start()))
}
