//! Grammar-aware completion for LLVM IR.

pub(crate) mod context;
mod intrinsics;
mod keywords;
mod names;

use irlens_base::{TextRange, TextSize};
use irlens_db::Document;
use irlens_syntax::ll::{Keyword, SyntaxKind as K};
use irlens_target::layout::SPECIFIER_FORMS;

use self::context::{CompletionContext, SyntacticRole};
use super::{Completion, CompletionKind, Completions};

pub(super) fn compute_completions(document: &Document, offset: TextSize) -> Option<Completions> {
    let context = CompletionContext::new(document, offset)?;
    let mut list =
        Completions { range: context.word_range + context.chunk.start(), ..Completions::default() };
    let quotes = context.typed_text().matches('"').count();
    // Editors add the closing quote along with the opening one.
    if quotes == 1 && context.rest_of_line().starts_with('"') {
        list.range = TextRange::at(list.range.start(), list.range.len() + TextSize::of('"'));
    }
    match context.typed_text().chars().next() {
        Some('"') => return complete_layout_specifiers(&context),
        _ if quotes > 1 || context.typed_text().starts_with("!\"") => return None,
        Some('c') if quotes > 0 => return None,
        Some('%') => names::complete_locals_and_types(&context, &mut list),
        Some('@') => names::complete_globals(&context, &mut list),
        Some('$') => names::complete_comdats(&context, &mut list),
        Some('!') => {
            names::complete_metadata(&context, &mut list);
            keywords::complete_metadata_keywords(&context, &mut list);
        }
        Some('#') => {
            names::complete_attribute_groups(&context, &mut list);
            keywords::complete_keywords(&context, &mut list);
            list.items.retain(|item| item.label.starts_with('#'));
        }
        Some(first) if first.is_ascii_alphabetic() => {
            keywords::complete_keywords(&context, &mut list)
        }
        Some(_) => return None,
        None => complete_without_prefix(&context, &mut list),
    }
    // A typed quote changes what an item replaces.
    list.is_incomplete |= quotes == 0 && list.items.iter().any(|item| item.label.ends_with('"'));
    Some(list)
}

/// Adds every item that is valid at the cursor, for an empty prefix.
fn complete_without_prefix(context: &CompletionContext, list: &mut Completions) {
    let probe = |word| context.probe_word(word).filter(|probe| !probe.starts_statement);
    let local = probe("%x").map(|probe| (probe.kind, probe.parent));
    if local == Some((K::LocalName, K::Operand)) {
        names::complete_locals_and_types(context, list);
    }
    let takes_global = |role: SyntacticRole| match role {
        SyntacticRole::Value(Some(ty)) | SyntacticRole::Incoming(ty) => keywords::is_pointer(&ty),
        role => matches!(role, SyntacticRole::Callee(_)),
    };
    if probe("@x").is_some_and(|probe| takes_global(probe.role)) {
        names::complete_globals(context, list);
    }
    keywords::complete_keywords(context, list);
    if probe("!0").is_some() || probe("!dbg").is_some() {
        names::complete_metadata(context, list);
        keywords::complete_metadata_keywords(context, list);
    }
    if matches!(local, Some((K::TypeName, _))) {
        names::complete_types(context, list);
    }
}

/// Inside the string of `target datalayout`.
fn complete_layout_specifiers(context: &CompletionContext) -> Option<Completions> {
    let in_layout =
        context.tokens.get(1).is_some_and(|token| token.kind == K::Kw(Keyword::DataLayout));
    let layout =
        context.typed_text().strip_prefix('"').filter(|rest| in_layout && !rest.contains('"'))?;
    let end = context.chunk.start() + context.word_range.end();
    let specifier = layout.rsplit('-').next()?;
    let items = SPECIFIER_FORMS.iter().map(|form| Completion {
        documentation: Some(format!("{}: `{}`", form.summary, form.syntax)),
        ..Completion::new(form.example, CompletionKind::Field, form.summary)
    });
    let range = TextRange::new(end - TextSize::of(specifier), end);
    Some(Completions { range, items: items.collect(), is_incomplete: false })
}

/// Text that a snippet inserts as it is.
fn escape_snippet(text: &str) -> String {
    text.replace('\\', "\\\\").replace('$', "\\$").replace('}', "\\}")
}
