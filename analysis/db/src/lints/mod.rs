//! Warnings about hazards that LLVM accepts. Each lint has its own file, and is called from here.
//!
//! They run on every keystroke and on every file of a cold check, so each must rule out the common
//! case before it asks for any analysis.

mod layout;
pub mod memory;
mod paths;
mod proposed;
pub mod speculated_cast_load;
mod storage;
mod unsupported_cast;

pub mod dead_check;

use irlens_base::{Diagnostics, LoweredChunk};
use irlens_llvm::{Module, cfg::FunctionAnalyses};

use self::paths::LivePaths;

/// Runs the lints on the items outside function bodies.
pub(crate) fn check_items(module: &Module, lowered: &LoweredChunk, out: &mut Diagnostics) {
    layout::check_layout(module, lowered, out);
    proposed::check_proposed_syntax(module, module.get_items(lowered), out);
}

/// Runs the lints on one function. Hazards in provably dead blocks are dropped.
pub(crate) fn check_function(function: &FunctionAnalyses, out: &mut Diagnostics) {
    let mut hazards = Diagnostics::default();
    memory::check_memory_accesses(function, &mut hazards);
    unsupported_cast::check_casts(function, &mut hazards);
    speculated_cast_load::check_cast_loads(function, &mut hazards);
    if hazards.0.is_empty() {
        return;
    }

    let mut paths = LivePaths::new(function);
    out.0.extend(hazards.0.into_iter().filter(|hazard| {
        !function.body.find_block_at(hazard.range.start()).is_some_and(|block| paths.is_dead(block))
    }));
}

/// Runs the lints on one FIR function.
pub(crate) fn check_fir_function(function: irlens_fir::Function, out: &mut Diagnostics) {
    storage::check_storage(function, out);
}
