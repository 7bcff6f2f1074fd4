//! Determines which `alloca`s an `llvm.stackrestore` may deallocate.

use std::sync::OnceLock;

use irlens_llvm::{BlockId, Flags, Inst, InstId, Value, cfg::FunctionAnalyses};

pub(super) fn is_stackrestore(inst: Inst) -> bool {
    calls_intrinsic(inst, "stackrestore")
}

fn calls_intrinsic(inst: Inst, name: &str) -> bool {
    inst.as_call().is_some_and(|call| call.intrinsic_name() == Some(name))
}

#[derive(Default)]
pub(super) struct StackRestoreInfo {
    first_stacksave: OnceLock<Option<InstId>>,
    has_stackrestore: OnceLock<bool>,
}

impl StackRestoreInfo {
    /// Whether `alloca` stays allocated until `function` returns.
    pub(super) fn is_allocated_until_return(
        &self,
        function: &FunctionAnalyses,
        alloca: Inst,
    ) -> bool {
        let body = function.body;
        let find_first_stacksave = || {
            body.iter_block_insts(BlockId::ENTRY)
                .find(|&inst| calls_intrinsic(inst, "stacksave"))?
                .id()
        };
        let is_static = alloca.block() == Some(BlockId::ENTRY)
            && alloca.operands().all(Value::is_constant)
            && !alloca.flags().contains(Flags::INALLOCA)
            && self
                .first_stacksave
                .get_or_init(find_first_stacksave)
                .is_none_or(|stacksave| alloca.id() < Some(stacksave));
        is_static
            || !self
                .has_stackrestore
                .get_or_init(|| function.iter_calls().any(|call| is_stackrestore(call.inst)))
    }
}
