//! `@llvm.used`, `@llvm.compiler.used`, `@llvm.global_ctors` and `@llvm.global_dtors`.

use irlens_base::{Name, TextRange, code};
use irlens_llvm::{Global, GlobalKind, Linkage, Module, Type, TypeKind, Value, ValueKind};
use itertools::Itertools;

use crate::{
    constants::{is_null_value, iter_elements},
    error::{VerifierResult, check_condition, ensure},
    metadata::has_constructor_signing_flag,
    versioned::VersionedCheck,
};

code! {
    /// `@llvm.used` and `@llvm.compiler.used` are `appending` arrays of named globals.
    /// `@llvm.global_ctors` and `@llvm.global_dtors` are `appending` arrays of `{ i32, ptr, ptr }`.
    /// Nothing may refer to them.
    SPECIAL_GLOBAL = "special-global", Error, ll:
        "@g = global i8 0\n@llvm.used = global [1 x ptr] [ptr @g]";
}

enum SpecialGlobalKind {
    Used,
    Constructors,
}

#[inline]
fn classify_special_global(name: Name) -> Option<SpecialGlobalKind> {
    match &*name.text() {
        "llvm.used" | "llvm.compiler.used" => Some(SpecialGlobalKind::Used),
        "llvm.global_ctors" | "llvm.global_dtors" => Some(SpecialGlobalKind::Constructors),
        _ => None,
    }
}

#[inline]
pub(super) fn is_special_global(name: Name) -> bool {
    classify_special_global(name).is_some()
}

pub(super) fn check_use(module: &Module, name: Name, range: TextRange) -> VerifierResult {
    check_condition!(
        !is_special_global(name)
            || module.get_global(name).is_none_or(|global| global.kind != GlobalKind::Variable),
        SPECIAL_GLOBAL,
        range,
        "`@{name}` is an intrinsic global variable, so it cannot have uses"
    )
    .since(17)
}

pub(super) fn check_variable(module: &Module, global: &Global) -> VerifierResult {
    let (Some(list), GlobalKind::Variable) = (classify_special_global(global.name), global.kind)
    else {
        return Ok(());
    };
    ensure!(
        !global.is_definition() || global.linkage == Linkage::Appending,
        SPECIAL_GLOBAL,
        global.name_range,
        "`@{}` must have `appending` linkage",
        global.name
    );
    let &TypeKind::Array(_, element) = global.value_type.kind() else { return Ok(()) };
    match list {
        SpecialGlobalKind::Used => check_used_list(module, global, element),
        SpecialGlobalKind::Constructors => check_constructors(module, global, element),
    }
}

fn check_constructors(module: &Module, global: &Global, element: Type) -> VerifierResult {
    let function_pointer = Type::new_pointer(module.layout().program_space());
    let fields = module.get_struct_body(element).map_or(&[][..], |body| &body.fields);
    let hint = if fields.len() == 2 { "; add `ptr null` as the third field" } else { "" };
    ensure!(
        fields.len() == 3 && fields[..2] == [Type::I32, function_pointer] && fields[2].is_pointer(),
        SPECIAL_GLOBAL,
        global.type_range,
        "`@{}` must be an array of `{{ i32, {function_pointer}, ptr }}`{hint}",
        global.name
    );
    check_signed_constructors(module, global).since(23)
}

/// The function pointer of each entry of a list of constructors or destructors.
fn iter_constructor_pointers(list: &Global) -> impl Iterator<Item = Value<'_>> {
    list.initial_value()
        .into_iter()
        .flat_map(iter_elements)
        .filter_map(|entry| iter_elements(entry).nth(1))
}

fn check_signed_constructors(module: &Module, global: &Global) -> VerifierResult {
    let is_signed = |pointer: Value| matches!(pointer.kind(), ValueKind::PtrAuth(_));
    check_condition!(
        !iter_constructor_pointers(global).any(is_signed) || upgrades_signed_constructors(module),
        SPECIAL_GLOBAL,
        global.name_range,
        "`@{}` cannot contain `ptrauth` constants; request signing with the module flag `ptrauth-init-fini`",
        global.name
    )
}

/// LLVM replaces the signatures with module flags if all entries have the same standard signature.
fn upgrades_signed_constructors(module: &Module) -> bool {
    const DISCRIMINATOR: u64 = 0xD9D4;
    let has_address_discriminator = |pointer: Value| {
        let ValueKind::PtrAuth(_) = pointer.kind() else { return None };
        let mut operands = iter_elements(pointer).skip(2);
        if operands.next()?.as_uint()? != DISCRIMINATOR {
            return None;
        }
        match operands.next() {
            Some(address) if !is_null_value(address) => {
                (address.as_operator()?.get_operand(0)?.as_uint()? == 1).then_some(true)
            }
            _ => Some(false),
        }
    };
    let lists = ["llvm.global_ctors", "llvm.global_dtors"]
        .into_iter()
        .filter_map(|name| module.get_global_with_body(Name::new(name)));
    let mut schemes = lists.flat_map(iter_constructor_pointers).map(has_address_discriminator);
    matches!(schemes.all_equal_value(), Ok(Some(_))) && !has_constructor_signing_flag(module)
}

fn check_used_list(module: &Module, global: &Global, element: Type) -> VerifierResult {
    let name = global.name;
    ensure!(
        element.is_pointer(),
        SPECIAL_GLOBAL,
        global.type_range,
        "`@{name}` must be an array of pointers"
    );
    let Some((operand, value)) = global.initializer.zip(global.initial_value()) else {
        return Ok(());
    };
    ensure!(
        matches!(value.kind(), ValueKind::Aggregate(_)) && !is_null_value(value),
        SPECIAL_GLOBAL,
        operand.range,
        "`@{name}` must list at least one global"
    );
    for (member, operand) in iter_elements(value).zip(value.elements()) {
        let member =
            member.strip_pointer_casts().as_global().filter(|member| member.number().is_none());
        ensure!(
            member.is_some_and(|name| module
                .get_global(name)
                .is_none_or(|global| global.kind != GlobalKind::IFunc)),
            SPECIAL_GLOBAL,
            operand.range,
            "invalid member of `@{name}`: expected a named variable, function or alias"
        );
    }
    Ok(())
}
