//! Checks of module delimiters, symbols and aliases.

use irlens_base::{DefinitionRef, DependencyKind, Diagnostics, LoweredChunk, SYNTAX, Symbol};

use crate::{Function, Module, ModuleDelimiter, OpId, ReferenceKind, codes::*};

pub(super) fn check_delimiters(
    module: &Module,
    chunk: &LoweredChunk,
    diagnostics: &mut Diagnostics,
) {
    for delimiter in
        module.get_items(chunk).delimiters.iter().filter(|delimiter| module.is_unmatched(delimiter))
    {
        let message = if delimiter.is_opening {
            "this module has no closing `}`"
        } else {
            "this `}` has no matching `{`"
        };
        diagnostics.report(&SYNTAX, delimiter.head_range, message);
    }
}

pub(super) fn check_definitions<'a>(
    module: &Module<'a>,
    chunk: &'a LoweredChunk,
    diagnostics: &mut Diagnostics,
) {
    for definition in
        chunk.definitions.iter().filter(|definition| definition.symbol != ModuleDelimiter::SYMBOL)
    {
        let (symbol, current) = (definition.symbol, DefinitionRef { lowered: chunk, definition });
        let table = module.find_table_of(current);
        let first = match symbol {
            Symbol::Alias(name) if !name.starts_with('%') => {
                if table != 0 {
                    diagnostics.report(
                        &SYNTAX,
                        definition.name_range,
                        "an alias must be defined outside the module",
                    );
                }
                module.resolver.resolve(symbol, DependencyKind::Existence)
            }
            _ => module.find_definition(symbol, table, DependencyKind::Existence),
        };
        let Some(first) = first.filter(|first| !first.is_same_definition(definition)) else {
            continue;
        };
        let is_same_item =
            first.lowered.chunk == chunk.chunk && first.definition.item == definition.item;
        let is_reported = match symbol {
            // In an unknown operation, the apparent definition may be only a reference.
            Symbol::Global(_) => {
                is_definite_definition(module, current)
                    && module
                        .find_definition(symbol, table, DependencyKind::Interface)
                        .is_some_and(|first| is_definite_definition(module, first))
            }
            // Lowering reports a value that one item defines twice.
            Symbol::Alias(name) => !(name.starts_with('%') && is_same_item),
            _ => false,
        };
        if is_reported {
            let diagnostic = diagnostics.report(
                &REDEFINITION,
                definition.name_range,
                format!("`{symbol}` is already defined"),
            );
            if module
                .resolver
                .resolve(symbol, DependencyKind::Existence)
                .is_some_and(|first_in_file| first_in_file.is_same_definition(first.definition))
            {
                diagnostic.add_related(symbol, "first defined here");
            }
        }
    }
}

fn is_definite_definition(module: &Module, resolved: DefinitionRef) -> bool {
    let item = module.get_items(resolved.lowered).items.get(resolved.definition.item as usize);
    item.and_then(|item| item.defining_op()).is_none_or(|op| op.is_generic || op.defines_symbol())
}

pub(super) fn check_aliases<'a>(
    module: &Module<'a>,
    chunk: &'a LoweredChunk,
    diagnostics: &mut Diagnostics,
) {
    for reference in &module.get_items(chunk).references {
        let (symbol @ Symbol::Alias(_), range) = (reference.symbol, reference.range) else {
            continue;
        };
        match module.resolver.resolve(symbol, DependencyKind::Existence) {
            None => {
                _ = diagnostics.report(
                    &UNDEFINED,
                    range,
                    format!("the alias `{symbol}` is not defined"),
                )
            }
            Some(resolved)
                if reference.kind != ReferenceKind::Location
                    && !module.precedes(resolved, chunk, range.start()) =>
            {
                let message = format!("the alias `{symbol}` must be defined before it is used");
                diagnostics.report(&UNDEFINED, range, message).add_related(symbol, "defined here");
            }
            Some(_) => {}
        }
    }
}

pub(super) fn check_symbol(function: Function, id: OpId, diagnostics: &mut Diagnostics) {
    let op = function.get_op(id);
    if function.module.is_incomplete {
        return;
    }
    let Some((name, range)) = op.symbol else { return };
    let code = match &*op.name {
        "func.call"
        | "call"
        | "func.constant"
        | "constant"
        | "llvm.call"
        | "llvm.mlir.addressof" => &UNDEFINED,
        "fir.call" | "fir.address_of" => &UNRESOLVED_SYMBOL,
        _ => return,
    };
    let Function { module, body, chunk, .. } = function;
    let symbol = Symbol::Global(name);
    if module.find_definition(symbol, function.table, DependencyKind::Existence).is_some()
        || chunk.text[usize::from(range.end())..].starts_with("::")
    {
        return;
    }
    // A module nested in another operation has its own symbol table, which is not indexed.
    let mut ancestors = std::iter::successors(body.get_parent(id), |&op| body.get_parent(op));
    if ancestors.all(|op| body[op].is_known_dialect() || &*body[op].name == "gpu.func") {
        diagnostics.report(code, range, format!("this module does not define `{symbol}`"));
    }
}
