//! The symbols of a module: their definitions, their references, and the checks of each global.

mod aliases;
mod definitions;
mod intrinsic_uses;
mod linkage;
mod references;
mod special_globals;
mod use_lists;

use irlens_base::{Diagnostics, LoweredChunk};
use irlens_llvm::{Global, GlobalFlags, GlobalKind, Items, Module, ValueKind};
pub use references::{UNDEFINED_COMDAT, UNDEFINED_GLOBAL, UNDEFINED_METADATA, is_missing_symbol};

use super::{attributes, error::VerifierResult, signatures, versioned::VersionedCheck};
use crate::error::RecordErrors;

pub(super) fn check_globals<'a>(
    module: &'a Module<'a>,
    lowered: &'a LoweredChunk,
    diagnostics: &mut Diagnostics,
) {
    let items: &Items = module.get_items(lowered);
    definitions::check_definitions(module, lowered, diagnostics);
    references::check_references(module, lowered, diagnostics);
    for global in items.globals.iter().filter(|global| is_fully_lowered(global)) {
        diagnostics.record_result(check_global(module, global));
        intrinsic_uses::check_uses(module, global, diagnostics);
        super::intrinsics::check_declaration(module, global, diagnostics);
    }
    aliases::check_cycles(module, items, diagnostics);
    use_lists::check_use_list_orders(module, lowered, diagnostics);
}

fn is_fully_lowered(global: &Global) -> bool {
    global.kind != GlobalKind::Fragment
        && !global.flags.contains(GlobalFlags::BROKEN)
        && !global.value_type.is_unknown()
        && global.initial_value().is_none_or(|value| value.kind() != ValueKind::Invalid)
}

fn check_global(module: &Module, global: &Global) -> VerifierResult {
    linkage::check_global(module, global).and_check(|| match global.kind {
        GlobalKind::Function => intrinsic_uses::check_header(module, global)
            .and_check(|| signatures::check_header(module, global))
            .and_check(|| attributes::check_personality(global)),
        GlobalKind::Variable => special_globals::check_variable(module, global),
        _ => aliases::check_alias_or_ifunc(module, global),
    })
}
