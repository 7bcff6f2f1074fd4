//! Renames the values, blocks, symbols and aliases of FIR.

use irlens_base::{DependencyKind, Edit, Name, Symbol};
use irlens_db::Document;
use irlens_fir::Function;
use irlens_syntax::fir::{is_bare_name, is_suffix_name, quote, unquote};

use crate::{
    cursor::fir::{FirCursorContext, with_fir_cursor},
    names::{
        Entity, EntityKey, Occurrence, OccurrenceRole, find_occurrences,
        fir::{format_symbol, get_search_range},
    },
};

pub(super) fn rename_entity(
    document: &Document,
    entity: &Entity,
    typed_text: &str,
) -> Result<Vec<Edit>, String> {
    let old = match &entity.key {
        EntityKey::Local(name) => name.clone(),
        EntityKey::Symbol(symbol) => symbol.to_string(),
    };
    let sigil = &old[..1];
    let name = unquote(typed_text.trim_prefix(sigil));
    check_spelling(sigil, &name)?;
    let new = format!("{sigil}{name}");
    let occurrences =
        find_occurrences(document, entity, get_search_range(document, entity), usize::MAX);
    let is_in_use = |occurrence: &Occurrence| {
        with_fir_cursor(document, occurrence.range.start(), |cursor| {
            Some(is_name_in_use(cursor, &new))
        }) == Some(true)
    };
    // A module-level value is visible in several items; any other name has one scope.
    let scope_count = if matches!(entity.key, EntityKey::Symbol(_)) && sigil == "%" {
        occurrences.len()
    } else {
        1
    };
    let mut scopes_to_check = occurrences
        .iter()
        .filter(|occurrence| occurrence.role == OccurrenceRole::Definition)
        .chain(&occurrences)
        .take(scope_count + 1);
    if new != old && scopes_to_check.any(is_in_use) {
        return Err(format!("`{new}` is already in use here"));
    }
    let edit = |occurrence: &Occurrence| {
        let is_string = document.slice(occurrence.range).starts_with('"');
        let text = match sigil {
            _ if is_string => quote(&name),
            "@" => format_symbol(&name),
            _ => new.clone(),
        };
        Edit::replace(occurrence.range, text)
    };
    Ok(occurrences.iter().map(edit).collect())
}

fn check_spelling(sigil: &str, name: &str) -> Result<(), String> {
    let problem = match sigil {
        _ if name.is_empty() => "a name cannot be empty",
        "@" => return Ok(()),
        "%" | "^" if !is_suffix_name(name) => {
            "a name is either digits alone, or letters, digits and `$._-` with no digit first"
        }
        "#" | "!" if !is_bare_name(name) || name.contains('.') => {
            "an alias is letters, digits, `_` and `$`, with no digit first"
        }
        _ => return Ok(()),
    };
    Err(problem.to_owned())
}

/// Whether `name`, with its sigil, already means something at the cursor.
fn is_name_in_use(cursor: &FirCursorContext, name: &str) -> bool {
    let text = &cursor.lowered.text;
    let is_defined =
        |symbol| cursor.module.resolver.resolve(symbol, DependencyKind::Existence).is_some();
    let in_function = |Function { body, .. }: Function| {
        let values =
            body.defs.values().map(|def| def.range).chain(body.uses.iter().map(|used| used.range));
        values
            .chain(body.blocks.values().filter_map(|block| block.label))
            .any(|range| text[range] == *name)
    };
    match name.split_at(1) {
        ("@", symbol) => {
            let table = cursor.module.find_table_at(cursor.lowered, cursor.offset);
            cursor
                .module
                .find_definition(
                    Symbol::Global(Name::new(symbol)),
                    table,
                    DependencyKind::Existence,
                )
                .is_some()
        }
        _ => is_defined(Symbol::Alias(Name::new(name))) || cursor.function.is_some_and(in_function),
    }
}
