//! What aliases and ifuncs may point to.

use irlens_base::{Diagnostics, Name, Symbol, code};
use irlens_llvm::{Global, GlobalFlags, GlobalKind, Items, Linkage, Module, ValueKind};
use rustc_hash::FxHashSet;

use super::linkage::is_declaration_for_linker;
use crate::{
    constants::visit_subconstants,
    cycles::find_cycle_representatives,
    error::{VerifierError, VerifierResult, ensure},
    versioned::VersionedCheck,
};

code! {
    /// An aliasee must resolve to a definition in this module, without a cycle and without an
    /// interposable alias.
    INVALID_ALIAS = "invalid-alias", Error, ll: "@g = external global i8\n@a = alias i8, ptr @g";

    /// An ifunc's resolver must be a function that this module defines, and that returns a pointer.
    INVALID_IFUNC = "invalid-ifunc", Error, ll:
        "declare ptr @resolve()\n@f = ifunc void (), ptr @resolve";
}

pub(super) fn check_alias_or_ifunc(module: &Module, global: &Global) -> VerifierResult {
    match global.kind {
        GlobalKind::Alias => check_alias(module, global),
        GlobalKind::IFunc => check_resolver(module, global),
        _ => Ok(()),
    }
}

pub(super) fn check_cycles(module: &Module, items: &Items, diagnostics: &mut Diagnostics) {
    let aliases = || items.globals.iter().filter(|global| global.kind == GlobalKind::Alias);
    let names = aliases().map(|alias| alias.name);
    let cyclic = FxHashSet::from_iter(find_cycle_representatives(names, |name, next| {
        if let Some(alias) =
            module.get_global(name).filter(|global| global.kind == GlobalKind::Alias)
        {
            next.extend(collect_referenced_globals(alias));
        }
    }));
    for alias in aliases().filter(|alias| cyclic.contains(&alias.name)) {
        let range = alias.initializer.map_or(alias.name_range, |aliasee| aliasee.range);
        diagnostics.report(
            &INVALID_ALIAS,
            range,
            format!("alias `@{}` is part of an alias cycle", alias.name),
        );
    }
}

/// Returns the globals that the aliasee of `alias` references.
fn collect_referenced_globals(alias: &Global) -> Vec<Name> {
    let mut names = Vec::new();
    if let Some(aliasee) = alias.initial_value() {
        visit_subconstants(aliasee, &mut |operand| names.extend(operand.as_global()));
    }
    names
}

fn find_valid_global<'a>(module: &Module<'a>, name: Name) -> Option<&'a Global> {
    module.get_global(name).filter(|global| !global.flags.contains(GlobalFlags::BROKEN))
}

fn check_alias(module: &Module, alias: &Global) -> VerifierResult {
    let Some((operand, aliasee)) = alias.initializer.zip(alias.initial_value()) else {
        return Ok(());
    };
    let range = operand.range;
    let folded = Some(aliasee.strip_pointer_casts())
        .filter(|stripped| stripped.ty() == aliasee.ty())
        .unwrap_or(aliasee);
    ensure!(
        aliasee.ty().is_pointer(),
        INVALID_ALIAS,
        operand.typed_range(),
        "invalid aliasee type `{}`: expected a pointer",
        aliasee.ty()
    );
    ensure!(
        matches!(folded.kind(), ValueKind::Global(_) | ValueKind::Expression(_)),
        INVALID_ALIAS,
        range,
        "invalid aliasee `{aliasee}`: expected a global or a constant expression"
    );
    let is_available_externally = alias.linkage == Linkage::AvailableExternally;
    ensure!(
        !is_available_externally || aliasee.strip_pointer_casts().as_global().is_some(),
        INVALID_ALIAS,
        range,
        "the aliasee of an `available_externally` alias must be a global value"
    );
    for target in collect_referenced_globals(alias)
        .into_iter()
        .filter_map(|name| find_valid_global(module, name))
    {
        let reason = match target.linkage {
            Linkage::AvailableExternally if is_available_externally => continue,
            _ if is_available_externally => "must be `available_externally`, as this alias is",
            _ if is_declaration_for_linker(target) => {
                "is a declaration, but an alias must point to a definition"
            }
            Linkage::Weak | Linkage::LinkOnce if target.kind == GlobalKind::Alias => {
                "is an interposable alias, so it cannot be an aliasee"
            }
            _ => continue,
        };
        let error =
            VerifierError::new(&INVALID_ALIAS, range, format!("`@{}` {reason}", target.name));
        return Err(error.with_related(Symbol::Global(target.name), "declared here"));
    }
    Ok(())
}

fn check_resolver(module: &Module, ifunc: &Global) -> VerifierResult {
    /// Bounds the traversal of an alias cycle, which [`check_cycles`] reports.
    const MAX_CHAIN_LENGTH: usize = 64;
    let Some(range) = ifunc.initializer.map(|resolver| resolver.range) else { return Ok(()) };
    let mut resolver = ifunc;
    for _ in 0..MAX_CHAIN_LENGTH {
        let name =
            resolver.initial_value().and_then(|value| value.strip_pointer_casts().as_global());
        ensure!(
            name.is_some(),
            INVALID_IFUNC,
            range,
            "the resolver of `@{}` must be a function",
            ifunc.name
        );
        let Some(next) = name.and_then(|name| find_valid_global(module, name)) else { break };
        resolver = next;
        let (reason, first_version) = match resolver.signature() {
            _ if resolver.kind == GlobalKind::Alias => continue,
            _ if !resolver.is_function() => ("be a function", 14),
            _ if is_declaration_for_linker(resolver) => ("be defined in this module", 15),
            Some(signature) if !signature.result.is_pointer() => ("return a pointer", 16),
            _ => break,
        };
        let message = format!("the resolver `@{}` must {reason}", resolver.name);
        let error = VerifierError::new(&INVALID_IFUNC, range, message);
        return Err(error.with_related(Symbol::Global(resolver.name), "declared here"))
            .since(first_version);
    }
    Ok(())
}
