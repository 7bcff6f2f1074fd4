//! Renames values, blocks, globals, types, comdats, metadata and attribute groups.

use irlens_base::{Edit, Name, Symbol};
use irlens_db::Document;
use irlens_llvm::{LocalName, Value, intrinsics::is_reserved};
use irlens_syntax::ll::{quote, unescape};

use crate::names::{
    Entity, EntityKey, Occurrence, OccurrenceRole, find_occurrences,
    llvm::{find_bare_comdat, find_local_value, format_key, get_search_range},
};

/// LLVM refuses a longer name for a value or block.
const MAX_LOCAL_NAME_BYTES: usize = 1024;

/// The name, after the sigil, of a value that takes the next number.
const EMPTY_NAME: &str = "\"\"";

pub(super) fn check_renamable(entity: &Entity) -> Result<(), String> {
    match entity.key {
        EntityKey::Symbol(symbol @ (Symbol::Global(name) | Symbol::NamedMetadata(name)))
            if is_reserved(name) =>
        {
            Err(format!("`{symbol}` has a name that LLVM reserves, so it cannot be renamed"))
        }
        ref key if format_key(key)[1..] == *EMPTY_NAME => {
            Err("an unnamed value cannot be renamed".into())
        }
        _ => Ok(()),
    }
}

pub(super) fn rename_entity(
    document: &Document,
    entity: &Entity,
    typed_text: &str,
) -> Result<Vec<Edit>, String> {
    let renamed = Entity { key: parse_new_key(&entity.key, typed_text)?, scope: entity.scope };
    if renamed == *entity {
        return Ok(Vec::new());
    }
    let new = format_key(&renamed.key);
    check_renamable(&renamed).map_err(|_| "names that begin with `llvm.` are reserved by LLVM")?;
    if let Some(clash) = find_occurrences(document, &renamed, renamed.scope, usize::MAX)
        .iter()
        .filter(|occurrence| occurrence.role != OccurrenceRole::Comment)
        .min_by_key(|occurrence| occurrence.role != OccurrenceRole::Definition)
    {
        let line = document.get_line_number(clash.range.start());
        return Err(format!("`{new}` is already in use on line {line}. Choose another name"));
    }
    let occurrences =
        find_occurrences(document, entity, get_search_range(document, entity), usize::MAX);
    let mut edits: Vec<Edit> = occurrences
        .iter()
        .map(|occurrence| create_rename_edit(document, occurrence, &new))
        .collect();
    let chunk = document.get_chunk_at(entity.scope.start());
    if let EntityKey::Symbol(Symbol::Global(name)) = entity.key {
        if name.number().is_some()
            && chunk.module().iter_globals().any(|global| &*global.name == EMPTY_NAME)
        {
            return Err(
                "this could change the number of `@\"\"`; write that number out first".into()
            );
        }
        let comdat = find_bare_comdat(chunk, name);
        edits.extend(comdat.map(|keyword| Edit::insert(keyword.end(), format!("(${name})"))));
    }
    if let Some(value) = find_local_value(document, entity) {
        let newline = document.line_ending();
        let named = name_implicit_value(value, &new[1..], newline);
        let pinned = find_shifted_number(document, entity, value)
            .and_then(|(next, number)| name_implicit_value(next, &number.to_string(), newline));
        edits.extend(named.into_iter().chain(pinned).map(|edit| edit.shift_by(chunk.start())));
    }
    // A block's label precedes a result name that is inserted at the same offset.
    edits.sort_by_key(|edit| (edit.range.start(), edit.range.end()));
    Ok(edits)
}

/// Reads what the user typed as a name of the same kind as `old`.
fn parse_new_key(old: &EntityKey, typed_text: &str) -> Result<EntityKey, String> {
    let old_spelling = format_key(old);
    let typed_text = typed_text.trim_prefix(&old_spelling[..1]);
    if typed_text == &old_spelling[1..] {
        return Ok(old.clone());
    }
    let number = || {
        let problem = format!("`{old_spelling}` can only be given another number");
        typed_text.parse::<u32>().ok().filter(|&number| number < u32::MAX).ok_or(problem)
    };
    let name = || parse_new_name(typed_text).map(|name| Name::new(&name));
    Ok(EntityKey::Symbol(match old {
        EntityKey::Local(_) if typed_text.len() > MAX_LOCAL_NAME_BYTES => {
            return Err(format!("a local name may have at most {MAX_LOCAL_NAME_BYTES} bytes"));
        }
        EntityKey::Local(_) => return parse_new_name(typed_text).map(EntityKey::Local),
        EntityKey::Symbol(Symbol::Global(_)) => Symbol::Global(name()?),
        EntityKey::Symbol(Symbol::Type(_)) => Symbol::Type(name()?),
        EntityKey::Symbol(Symbol::Comdat(_)) => Symbol::Comdat(name()?),
        EntityKey::Symbol(Symbol::NamedMetadata(_)) if name()?.starts_with('"') => {
            return Err("a metadata name may contain only letters, digits and `-$._`".into());
        }
        EntityKey::Symbol(Symbol::NamedMetadata(_)) => Symbol::NamedMetadata(name()?),
        EntityKey::Symbol(Symbol::Metadata(_)) => Symbol::Metadata(number()?),
        EntityKey::Symbol(Symbol::AttributeGroup(_)) => Symbol::AttributeGroup(number()?),
        EntityKey::Symbol(_) => return Err(format!("`{old_spelling}` cannot be renamed")),
    }))
}

/// The canonical spelling of a typed name, which is quoted if it must be.
fn parse_new_name(typed_text: &str) -> Result<String, String> {
    let inner = typed_text.strip_circumfix('"', '"');
    let bytes = inner.map_or(typed_text.as_bytes().into(), unescape);
    if bytes.is_empty() || bytes.contains(&0) {
        return Err("a name can neither be empty nor contain a null byte".into());
    }
    if inner.is_none() && bytes.iter().all(u8::is_ascii_digit) {
        return Err(format!(
            "numbers follow the order of the text; type a name, or `\"{typed_text}\"` with its quotes"
        ));
    }
    Ok(quote(&bytes))
}

/// `new` has its sigil, which labels and the strings of summary entries go without.
fn create_rename_edit(document: &Document, occurrence: &Occurrence, new: &str) -> Edit {
    let is_local = matches!(occurrence.entity.key, EntityKey::Local(_));
    let text = match document.slice(occurrence.range).as_str() {
        label if is_local && !label.starts_with('%') => new[1..].to_owned(),
        "comdat" => format!("comdat({new})"),
        old if old.starts_with('"') => format!("\"{}\"", new[1..].trim_matches('"')),
        _ => new.to_owned(),
    };
    Edit::replace(occurrence.range, text)
}

/// A value without a written name takes the number after the last one. So when `value` gives up its
/// number, the unnamed ones that follow would each take another. This finds the first of them that
/// the text refers to, whose number must then be written out.
fn find_shifted_number<'a>(
    document: &Document,
    entity: &Entity,
    value: Value<'a>,
) -> Option<(Value<'a>, u32)> {
    /// Each costs a search. Writing out a number that nothing refers to does no harm.
    const MAX_SEARCHED_VALUES: usize = 16;
    let freed_number: u32 = value.name()?.parse().ok()?;
    let mut implicit_values: Vec<(Value, u32)> = (value.body.locals())
        .filter_map(|local| match local.local_name() {
            LocalName::Implicit(number) if number > freed_number => Some((local, number)),
            _ => None,
        })
        .collect();
    implicit_values.sort_by_key(|&(_, number)| number);
    let run = implicit_values
        .into_iter()
        .zip(freed_number.saturating_add(1)..=u32::MAX)
        .take_while(|(local, next)| local.1 == *next);
    let mut run = run.map(|(local, _)| local);
    let referenced = run.by_ref().take(MAX_SEARCHED_VALUES).find(|(local, number)| {
        let entity = Entity { key: EntityKey::Local(number.to_string()), scope: entity.scope };
        let search_range = match local.as_block() {
            Some(_) => get_search_range(document, &entity),
            None => entity.scope,
        };
        !find_occurrences(document, &entity, search_range, 1).is_empty()
    });
    referenced.or_else(|| run.next())
}

/// Gives a name to a parameter, block or result that has none in the text.
fn name_implicit_value(value: Value, name: &str, newline: &str) -> Option<Edit> {
    let LocalName::Implicit(_) = value.local_name() else { return None };
    irlens_transform::write_name(value, name, newline)
}
