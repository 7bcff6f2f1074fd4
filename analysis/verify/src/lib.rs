//! The verifier: everything that LLVM rejects and that lowering has not reported.
//!
//! Of a module's items, it checks:
//!
//! - [`globals`]: that each symbol is defined once and in order; that no struct is recursive; that
//!   each reference resolves, in its address space; `blockaddress`; linkage, visibility and
//!   comdats; aliases and ifuncs; `@llvm.used` and similar lists; that intrinsics are only called;
//!   use-list orders
//! - [`signatures`]: calling conventions, and the types that only intrinsics may take
//! - [`attributes`]: against their types, their positions and each other
//! - [`data_layout`], [`target_types`], [`metadata`] and [`debug_info`]
//!
//! Of a function body, it checks:
//!
//! - [`instructions`]: operand types, casts, indices, sizes, atomics, call arguments, `musttail`,
//!   operand bundles, inline assembly, `swifterror` and `inalloca`
//! - [`control_flow`]: terminators, phis against predecessors, dominance, exception handling,
//!   funclets and convergence control
//! - [`intrinsics`], metadata attachments and debug records
//!
//! One mistake produces one diagnostic: a check returns its first violation as an
//! [`error::VerifierError`], and skips input that already has an error. [`versioned`] restricts a
//! rule to the releases that have it.

mod attributes;
mod constants;
mod control_flow;
mod cycles;
mod data_layout;
mod debug_info;
mod error;
mod globals;
mod instructions;
mod intrinsics;
mod keywords;
mod metadata;

mod signatures;
mod target_types;
mod versioned;

pub use globals::{UNDEFINED_COMDAT, UNDEFINED_GLOBAL, UNDEFINED_METADATA, is_missing_symbol};
use irlens_base::{Diagnostics, LoweredChunk};
use irlens_llvm::{Items, Module, cfg::FunctionAnalyses};

pub use self::{
    debug_info::{DebugRecord, get_variable_size_in_bits},
    metadata::VerifiedMetadataCache,
};

/// Checks all items of the chunk `lowered`, except function bodies.
pub fn check_items<'a>(
    module: &'a Module<'a>,
    lowered: &'a LoweredChunk,
    diagnostics: &mut Diagnostics,
) {
    let items: &Items = module.get_items(lowered);
    globals::check_globals(module, lowered, diagnostics);
    attributes::check_headers(module, &items.globals, diagnostics);
    for body in items.bodies() {
        instructions::check_expressions(module, body, diagnostics);
    }
    data_layout::check_layout_string(module, lowered, diagnostics);
    target_types::check_items(module, items, diagnostics);
    metadata::check_items(module, items, diagnostics);
    debug_info::check_items(module, items, diagnostics);
}

/// Checks the body of `function` in one traversal. `verified` may be shared by the functions of a
/// module.
pub fn check_function(
    function: &FunctionAnalyses,
    verified: &mut VerifiedMetadataCache,
    diagnostics: &mut Diagnostics,
) {
    let mut attachments = metadata::AttachmentChecker::new(verified);
    let mut debug_info = debug_info::DebugInfoChecker::new(function);
    let mut flow = control_flow::ControlFlowChecker::new(function, diagnostics);
    instructions::special_arguments::check_parameters(function, diagnostics);
    instructions::memory::check_logical_pointers(function, diagnostics);
    for inst in function.body.insts() {
        flow.visit_inst(function, inst, diagnostics);
        if inst.is_broken() {
            continue;
        }
        instructions::check_inst(function, inst, diagnostics);
        attachments.check_inst(function.module, inst, diagnostics);
        debug_info.check_inst(inst, diagnostics);
        target_types::check_inst(function.module, inst, diagnostics);
        if let Some(call) = inst.as_call() {
            intrinsics::check_call(function, call, diagnostics);
        }
    }
    flow.finish_function(function, diagnostics);
}
