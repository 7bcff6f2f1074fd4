//! Fixes for a global, type or comdat that is not defined. They need the whole module's names, so
//! they are made on request.

use irlens_base::{Diagnostic, Edit, Name, Symbol, TextRange, TextSize};
use irlens_llvm::{
    Call, Global, Inst, Intrinsic, Module, Type, UNDEFINED_TYPE, intrinsics::is_reserved,
};
use irlens_syntax::{find_closest_word, ll::SyntaxToken};
use irlens_verify::{UNDEFINED_COMDAT, UNDEFINED_GLOBAL};
use itertools::Itertools;

use super::Action;
use crate::{
    cursor::llvm::CursorContext,
    names::{Entity, EntityKey, find_occurrences},
};

pub(super) fn add_undefined_symbol_fixes(
    cursor: &CursorContext,
    diagnostic: &Diagnostic,
    actions: &mut Vec<Action>,
) {
    let (code, range) = (diagnostic.code, diagnostic.range);
    let (sigil, symbol): (char, fn(Name) -> Symbol) = match code {
        _ if code == &UNDEFINED_GLOBAL => ('@', Symbol::Global),
        _ if code == &UNDEFINED_TYPE => ('%', Symbol::Type),
        _ if code == &UNDEFINED_COMDAT => ('$', Symbol::Comdat),
        _ => return,
    };
    let tokens = std::iter::successors(
        cursor.chunk.get_ll_tree(range.start()).token_at_offset(range.start()).right_biased(),
        SyntaxToken::next_token,
    );
    let token = tokens
        .take_while(|token| token.text_range().start() < range.end())
        .find(|token| token.text().starts_with(sigil));
    // A bare `comdat` has its global's name.
    let Some(name) = token
        .as_ref()
        .map(|token| Name::from_token(token.text()))
        .or(cursor.global.map(|global| global.name))
    else {
        return;
    };
    if let Some(token) = &token
        && let Some(similar) = find_similar_name(cursor, name, symbol)
    {
        let spelling = format!("{sigil}{similar}");
        let edits = find_same_spellings(cursor, token, symbol(name))
            .map(|range| Edit::replace(range, &spelling));
        actions.push(Action::new_quick_fix(format!("Write `{spelling}`"), edits.collect()));
    }
    actions.extend(
        cursor.global.and_then(|global| create_definition_fix(cursor, global, symbol(name), range)),
    );
}

fn find_similar_name(
    cursor: &CursorContext,
    name: Name,
    symbol: fn(Name) -> Symbol,
) -> Option<String> {
    if name.number().is_some() {
        return None;
    }
    let definitions = cursor.module.resolver.all_chunks().flat_map(|chunk| &chunk.definitions);
    let names = definitions.filter_map(|definition| match definition.symbol {
        Symbol::Global(other) | Symbol::Type(other) | Symbol::Comdat(other) => {
            (definition.symbol == symbol(other)).then(|| other.text())
        }
        _ => None,
    });
    let (name, names) = (name.text(), Vec::from_iter(names));
    find_closest_word(&name, names.iter().map(|other| &**other))
        .map(str::to_owned)
        .or_else(|| find_similar_intrinsic(&name))
}

/// Keeps whatever follows the misspelled stem, such as `.i32`.
fn find_similar_intrinsic(name: &str) -> Option<String> {
    let name = name.strip_prefix("llvm.")?;
    let mut stems = std::iter::successors(Some(name), |stem| Some(stem.rsplit_once('.')?.0));
    stems.find_map(|stem| {
        let similar = find_closest_word(
            stem,
            Intrinsic::find_names_with_prefix("", irlens_target::LlvmVersion::NEWEST.into()),
        )?;
        Some(format!("llvm.{similar}{}", &name[stem.len()..]))
    })
}

/// Returns the occurrences in the item that are spelled like `token`. Only the first has the error.
fn find_same_spellings(
    cursor: &CursorContext,
    token: &SyntaxToken,
    symbol: Symbol,
) -> impl Iterator<Item = TextRange> {
    let item = token.parent_ancestors().filter(|node| node.parent().is_some()).last();
    let item = cursor.to_absolute_range(item.map_or(token.text_range(), |item| item.text_range()));
    let entity = Entity { key: EntityKey::Symbol(symbol), scope: cursor.chunk.section().range() };
    let occurrences = find_occurrences(cursor.document, &entity, item, usize::MAX).into_iter();
    occurrences
        .map(|occurrence| occurrence.range)
        .filter(|&range| cursor.document.slice(range) == token.text())
}

fn create_definition_fix(
    cursor: &CursorContext,
    user: &Global,
    symbol: Symbol,
    use_range: TextRange,
) -> Option<Action> {
    let blank_line = cursor.document.line_ending().repeat(2);
    let insert_before = |line: String| {
        Edit::insert(cursor.to_absolute_range(user.range).start(), line + &blank_line)
    };
    let (title, edit) = match symbol {
        Symbol::Type(_) => (
            format!("Define `{symbol}` as an opaque struct"),
            insert_before(format!("{symbol} = type opaque")),
        ),
        Symbol::Comdat(_) => {
            (format!("Define `{symbol}`"), insert_before(format!("{symbol} = comdat any")))
        }
        // A number would have to fit the order of the others, and an intrinsic must be LLVM's.
        Symbol::Global(name) if name.number().is_some() || is_reserved(name) => return None,
        _ => {
            let inst = cursor.inst?;
            let edit =
                match inst.as_call().filter(|_| inst.uses().get_in_bounds(0).range == use_range) {
                    Some(call) => {
                        let line = format_function_declaration(cursor.module, call, symbol)?;
                        Edit::insert(
                            cursor.chunk.start() + find_line_end(cursor, user),
                            blank_line + &line,
                        )
                    }
                    None => insert_before(infer_variable_declaration(inst, symbol)?),
                };
            (format!("Declare `{symbol}`"), edit)
        }
    };
    Some(Action::new_quick_fix(title, vec![edit]))
}

/// The end of the item, or of the comment that follows it.
fn find_line_end(cursor: &CursorContext, item: &Global) -> TextSize {
    let rest = cursor.chunk.text()[item.range.end().into()..].lines().next().unwrap_or_default();
    item.range.end() + TextSize::of(if rest.trim_start().starts_with(';') { rest } else { "" })
}

pub(super) fn format_function_declaration(
    module: &Module,
    call: Call,
    symbol: Symbol,
) -> Option<String> {
    if call.inst.is_broken() {
        return None;
    }
    let signature = call.signature()?;
    let parameters = signature.parameters.iter().map(Type::to_string);
    let parameters = parameters.chain(signature.variadic.then(|| "...".to_owned())).join(", ");
    let convention = match call.calling_convention() {
        0 => String::new(),
        number => format!("{} ", irlens_syntax::ll::CallingConv(number)),
    };
    let space = format_address_space(call.callee().ty(), module.layout().program_space());
    Some(format!("declare {convention}{} {symbol}({parameters}){space}", signature.result))
}

/// From a load or store of the variable, which shows its type.
fn infer_variable_declaration(inst: Inst, symbol: Symbol) -> Option<String> {
    let (pointer, ty) = inst.accessed_pointer_and_type()?;
    let is_accessed = pointer.as_global().map(Symbol::Global) == Some(symbol);
    is_accessed.then(|| format_variable(symbol, pointer.ty(), ty))
}

/// The declaration of a variable of type `ty` whose address has type `pointer`.
pub(super) fn format_variable(symbol: Symbol, pointer: Type, ty: Type) -> String {
    format!("{symbol} = external{} global {ty}", format_address_space(pointer, 0))
}

fn format_address_space(pointer: Type, default: u32) -> String {
    let space = pointer.address_space().filter(|&space| space != default);
    space.map_or_default(|space| format!(" addrspace({space})"))
}
