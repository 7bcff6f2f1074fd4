//! Marks `opaque(...)` and `llvm.psub`, which no released LLVM has.

use irlens_base::{Diagnostics, Name, Symbol};
use irlens_llvm::{Intrinsic, Items, Module};
use irlens_target::NOT_IN_LLVM;

pub(super) fn check_proposed_syntax(module: &Module, items: &Items, out: &mut Diagnostics) {
    const PSUB_MESSAGE: &str =
        "no released LLVM has `llvm.psub`; the `export` pass rewrites its calls";
    let is_proposed =
        |name: Name| Intrinsic::find_for_global(name).is_some_and(Intrinsic::is_proposed);
    for &(ty, range) in &items.target_types {
        if ty.target_type().is_some_and(|target| target.proposed) {
            let message = "no released LLVM reads `opaque(...)`; it shipped as `target(...)`";
            out.report(&NOT_IN_LLVM, range, message);
        }
    }
    for global in &items.globals {
        if is_proposed(global.name) {
            out.report(&NOT_IN_LLVM, global.name_range, PSUB_MESSAGE);
        }
        for call in global.body.insts().filter_map(|inst| inst.as_call()) {
            let name = call.callee_name().filter(|name| name.starts_with("llvm.psub"));
            if name
                .is_some_and(|name| is_proposed(name) && !module.is_defined(Symbol::Global(name)))
            {
                out.report(&NOT_IN_LLVM, call.inst.uses().get_in_bounds(0).range, PSUB_MESSAGE);
            }
        }
    }
}
