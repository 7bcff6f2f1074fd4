//! Runs every check on one chunk.

use irlens_base::{DependencySet, Diagnostics, LoweredChunk};
use irlens_llvm::{
    GlobalFlags, Module, ModuleEnv,
    cfg::{FunctionAnalyses, FunctionGraphs},
};

use crate::lints;

/// `get_graphs` returns the cached graphs of the global at an index, or `None` for transient ones.
pub(super) fn check_llvm_chunk<'a>(
    module: Module<'a>,
    lowered: &'a LoweredChunk,
    get_graphs: impl Fn(u32) -> Option<&'a FunctionGraphs>,
) -> (Diagnostics, DependencySet) {
    let mut diagnostics = lowered.diagnostics.clone();
    irlens_verify::check_items(&module, lowered, &mut diagnostics);
    lints::check_items(&module, lowered, &mut diagnostics);
    let mut verified_metadata = irlens_verify::VerifiedMetadataCache::default();
    let globals = module.get_items(lowered).globals.iter().zip(0..);
    for (global, index) in globals.filter(|(global, _)| global.has_body()) {
        module.resolver.unwind_if_cancelled();
        let function = match get_graphs(index) {
            Some(graphs) => FunctionAnalyses::with_graphs(&module, global, graphs),
            None => FunctionAnalyses::new(&module, global),
        };
        irlens_verify::check_function(&function, &mut verified_metadata, &mut diagnostics);
        if !global.flags.contains(GlobalFlags::BROKEN_CODE) {
            lints::check_function(&function, &mut diagnostics);
        }
    }
    module.env.versions.resolve_diagnostics(&mut diagnostics);
    (diagnostics, module.resolver.into_dependencies())
}

pub(super) fn check_fir_chunk<'a>(
    module: irlens_fir::Module<'a>,
    env: &ModuleEnv,
    lowered: &'a LoweredChunk,
) -> (Diagnostics, DependencySet) {
    let mut diagnostics = lowered.diagnostics.clone();
    irlens_fir::verify::check_chunk(&module, lowered, &mut diagnostics);
    for function in module.iter_functions(lowered) {
        module.resolver.unwind_if_cancelled();
        irlens_fir::verify::check_function(function, &mut diagnostics);
        lints::check_fir_function(function, &mut diagnostics);
    }
    env.versions.resolve_diagnostics(&mut diagnostics);
    (diagnostics, module.resolver.into_dependencies())
}
