//! Builds the analyses of a function from text, for unit tests.

use std::sync::Arc;

use irlens_base::{CancellationCheck, ChunkId, ItemTable, SymbolIndex, SymbolResolver};
use irlens_llvm::{Inst, Module, ModuleEnv, cfg::FunctionAnalyses, lower_text};

struct NeverCanceled;

impl CancellationCheck for NeverCanceled {
    fn unwind_if_cancelled(&self) {}
}

/// Calls `test` on the first global of `text`, which must be a function.
pub(crate) fn with_function(text: String, test: impl FnOnce(&FunctionAnalyses)) {
    let env = ModuleEnv::default();
    let (lowered, items) = lower_text(ChunkId(0), &text.into(), &env);
    let (items, mut item_table) = (Arc::new(items), ItemTable::default());
    item_table.insert(ChunkId(0), items.clone());
    let mut index = SymbolIndex::default();
    index.update(&[Arc::new(lowered)]);
    let module = Module::new(&env, SymbolResolver::new(&index, &NeverCanceled), &item_table);
    let function = FunctionAnalyses::new(&module, &items.globals[0]);
    assert!(!function.body.insts().any(Inst::is_broken));
    test(&function);
}
