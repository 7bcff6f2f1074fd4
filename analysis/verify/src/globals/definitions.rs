//! Top-level definitions: redefinitions, the numbering of globals, and recursive structs.

use irlens_base::{Definition, DependencyKind, Diagnostics, LoweredChunk, Name, Symbol, code};
use irlens_llvm::{Module, SyntheticSymbol, Type, TypeDef, TypeKind};
use irlens_target::VersionSet;
use rustc_hash::FxHashSet;

use crate::{
    cycles::find_cycle_representatives,
    error::{RecordErrors, VerifierError, VerifierResult},
};

code! {
    /// A module defines a global, type, comdat or metadata node twice. A function is either
    /// declared or defined, never both.
    REDEFINITION = "redefinition", Error, ll:
        "declare void @f()\ndefine void @f() {\n  ret void\n}";

    /// The numbers of unnamed globals must increase through the file. Gaps are allowed.
    GLOBAL_NUMBERING = "global-numbering", Error, ll: "@1 = global i8 0\n@0 = global i8 0";

    /// A struct contains itself by value, directly or through other types, so its size is infinite.
    RECURSIVE_TYPE = "recursive-type", Error, ll: "%list = type { i32, %list }";

    /// LLVM parses a file in one pass. A struct must be defined before any use that requires its
    /// body, such as a constant or a `getelementptr`.
    TYPE_DEFINED_LATER = "type-defined-later", Error, ll:
        "@g = global %pair { i8 1, i8 2 }\n%pair = type { i8, i8 }";
}

pub(super) fn check_definitions(
    module: &Module,
    lowered: &LoweredChunk,
    diagnostics: &mut Diagnostics,
) {
    check_recursion(module, lowered, diagnostics);
    // A pass dump may print its items in any order, and more than once.
    if module.env.is_incomplete {
        return;
    }
    let mut last_number = None;
    for definition in &lowered.definitions {
        let number = match definition.symbol {
            Symbol::Global(name) => name.number(),
            Symbol::Type(_) | Symbol::Comdat(_) | Symbol::Metadata(_) => None,
            _ => continue,
        };
        let is_first = diagnostics.record_result(check_redefinition(module, definition));
        if let Some(number) = number {
            let last = last_number
                .replace(number)
                .or_else(|| find_previous_global_number(module, lowered));
            if is_first {
                check_number(definition, number, last, diagnostics);
            }
        }
    }
    check_forward_type_uses(module, lowered, diagnostics);
}

#[inline]
fn check_redefinition(module: &Module, definition: &Definition) -> VerifierResult {
    let symbol = definition.symbol;
    if module
        .resolver
        .resolve(symbol, DependencyKind::Existence)
        .is_none_or(|first| first.is_same_definition(definition))
    {
        return Ok(());
    }
    let error = VerifierError::new(
        &REDEFINITION,
        definition.name_range,
        format!("`{symbol}` is already defined"),
    );
    Err(error.with_related(symbol, "first defined here"))
}

fn find_previous_global_number(module: &Module, lowered: &LoweredChunk) -> Option<u32> {
    let definitions = module
        .resolver
        .resolve_all(SyntheticSymbol::NumberedGlobals.into(), DependencyKind::Existence);
    let previous =
        definitions.take_while(|definition| definition.lowered.chunk != lowered.chunk).last()?;
    Some(previous.definition.class)
}

fn check_number(
    definition: &Definition,
    number: u32,
    last: Option<u32>,
    diagnostics: &mut Diagnostics,
) {
    let Some(last) = last.filter(|&last| last > number) else { return };
    let message =
        format!("global `@{number}` is out of order: expected a number greater than {last}");
    diagnostics
        .report(&GLOBAL_NUMBERING, definition.name_range, message)
        .add_related(Symbol::Global(Name::new(&last.to_string())), "this comes before it");
}

fn check_recursion(module: &Module, lowered: &LoweredChunk, diagnostics: &mut Diagnostics) {
    let types = || {
        lowered.definitions.iter().filter_map(|definition| match definition.symbol {
            Symbol::Type(name) => Some((name, definition)),
            _ => None,
        })
    };
    let recursive = FxHashSet::from_iter(find_cycle_representatives(
        types().map(|(name, _)| name),
        |name, contained| {
            if let Some(TypeDef::Struct(body)) = module.get_type_def(name) {
                body.fields.iter().for_each(|&field| collect_contained_structs(field, contained));
            }
        },
    ));
    if recursive.is_empty() {
        return;
    }
    for (name, definition) in types().filter(|(name, _)| recursive.contains(name)) {
        if check_redefinition(module, definition).is_ok() {
            let message = format!("`%{name}` contains itself; use a `ptr` for the recursive field");
            diagnostics
                .report(&RECURSIVE_TYPE, definition.name_range, message)
                .restrict_to_versions(VersionSet::since(20));
        }
    }
}

fn collect_contained_structs(ty: Type, contained: &mut Vec<Name>) {
    let element_types = match ty.kind() {
        TypeKind::Named(name) => return contained.push(*name),
        TypeKind::Array(_, element) => std::slice::from_ref(element),
        TypeKind::Struct(body) => &body.fields,
        TypeKind::Target(target) => &target.types,
        _ => return,
    };
    element_types
        .iter()
        .for_each(|&element_type| collect_contained_structs(element_type, contained));
}

fn check_forward_type_uses(module: &Module, lowered: &LoweredChunk, diagnostics: &mut Diagnostics) {
    for &(name, range) in &module.get_items(lowered).late_type_uses {
        let symbol = Symbol::Type(name);
        let is_defined_later =
            matches!(module.get_type_def(name), Some(TypeDef::Struct(_) | TypeDef::Alias(_)))
                && module.resolver.is_defined_after(symbol, lowered, range.start());
        if is_defined_later {
            let message = format!(
                "`{symbol}` is used before its definition where its body is required; move the definition up"
            );
            diagnostics
                .report(&TYPE_DEFINED_LATER, range, message)
                .add_related(symbol, "defined here");
        }
    }
}
