//! Which address space casts a proof may look through.

use irlens_llvm::{Module, Value};
use irlens_target::CastKind;

use crate::pointer_decomposition::PointerStep;

/// An `addrspacecast` on the path from a pointer to its base.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AddressSpaceCast<'a> {
    pub result: Value<'a>,
    pub from: u32,
    pub to: u32,
}

impl<'a> AddressSpaceCast<'a> {
    /// The cast, if the `step` that gives `result` is one.
    pub fn from_step(result: Value<'a>, step: &PointerStep) -> Option<Self> {
        let &PointerStep::Cast { from, to, .. } = step else { return None };
        Some(AddressSpaceCast { result, from, to })
    }

    /// Whether an `as:` group declares it a no-op.
    pub fn is_declared_noop(self, module: &Module) -> bool {
        module.layout().is_noop_cast(self.from, self.to)
    }

    /// Whether the facts about its source apply to its result.
    pub fn preserves_facts(self, module: &Module) -> bool {
        self.is_declared_noop(module) || self.get_kind(module) == CastKind::PreservesObject
    }

    /// Whether looking through it may be unsound. A cast that is a no-op on the target only lacks
    /// its `as:` group.
    pub fn may_be_unsound(self, module: &Module) -> bool {
        !self.preserves_facts(module) && self.get_kind(module) != CastKind::NoOp
    }

    fn get_kind(self, module: &Module) -> CastKind {
        module.target().classify_cast(self.from, self.to).kind
    }
}
