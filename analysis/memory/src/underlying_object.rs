//! The underlying object of a pointer, and its size.

use std::fmt;

use irlens_llvm::{
    AttrKind, AttributeIndex, Call, Global, GlobalFlags, GlobalKind, Inst, InstPayload, Linkage,
    Module, Opcode, Value, ValueKind, cfg::FunctionAnalyses,
};
use irlens_target::Arch;

use super::library::get_allocation_size;

/// A pointer that is not derived from another, as returned by LLVM's `getUnderlyingObject`.
#[derive(Clone, Copy)]
pub struct UnderlyingObject<'a> {
    pub value: Value<'a>,
    pub kind: UnderlyingObjectKind<'a>,
}

#[derive(Clone, Copy)]
pub enum UnderlyingObjectKind<'a> {
    Alloca(Inst<'a>),
    /// A variable, a function, an ifunc, or an alias that the linker may replace.
    Global(&'a Global),
    Argument(u32),
    Call(Call<'a>),
    Load(Inst<'a>),
    Null,
    /// `undef` or `poison`.
    Undefined,
    /// Anything else, such as an `extractvalue` or a value with an error.
    Unknown,
}

impl<'a> UnderlyingObject<'a> {
    pub(super) fn from_value(module: &Module<'a>, value: Value<'a>) -> Self {
        let classify_inst = |inst: Inst<'a>| match inst.opcode() {
            _ if inst.is_broken() => None,
            Opcode::Alloca => Some(UnderlyingObjectKind::Alloca(inst)),
            Opcode::Load => Some(UnderlyingObjectKind::Load(inst)),
            _ => inst.as_call().map(UnderlyingObjectKind::Call),
        };
        let kind = match value.kind() {
            ValueKind::Argument(index) => Some(UnderlyingObjectKind::Argument(index)),
            ValueKind::Global(name) => (module.get_global(name))
                .filter(|global| !global.flags.contains(GlobalFlags::BROKEN))
                .map(UnderlyingObjectKind::Global),
            ValueKind::Null => Some(UnderlyingObjectKind::Null),
            ValueKind::Undef | ValueKind::Poison => Some(UnderlyingObjectKind::Undefined),
            _ => value.as_inst().and_then(classify_inst),
        };
        UnderlyingObject { value, kind: kind.unwrap_or(UnderlyingObjectKind::Unknown) }
    }

    /// The exact size of the object in bytes. Returns `None` if the linker or the runtime
    /// determines it.
    pub fn get_size(&self, function: &FunctionAnalyses<'a>) -> Option<u64> {
        let module = function.module;
        match self.kind {
            UnderlyingObjectKind::Alloca(alloca) => {
                let InstPayload::Alloca { ty, .. } = alloca.payload() else { return None };
                let count = alloca.alloca_count()?;
                module.get_alloc_size(ty)?.checked_mul(count)
            }
            UnderlyingObjectKind::Global(global) if has_definitive_size(module, global) => {
                module.get_alloc_size(global.value_type)
            }
            UnderlyingObjectKind::Argument(index) => {
                let attribute_index = AttributeIndex::Parameter(index);
                let byval =
                    module.get_attribute(function.global, attribute_index, AttrKind::ByVal)?;
                module.get_alloc_size(byval.as_type()?)
            }
            UnderlyingObjectKind::Call(call) => get_allocation_size(module, call),
            _ => None,
        }
    }
}

/// Whether `global` is a variable whose size cannot change at link time.
fn has_definitive_size(module: &Module, global: &Global) -> bool {
    global.kind == GlobalKind::Variable
        && global.is_definition()
        && !module.is_interposable(global)
        && global.linkage != Linkage::Appending
        && !is_dynamic_shared(module, global)
}

/// Whether `global` names the shared memory that is sized at kernel launch. AMDGPU takes every
/// zero-sized variable in that address space for it, and NVPTX every external one.
pub(super) fn is_dynamic_shared(module: &Module, global: &Global) -> bool {
    const SHARED_ADDRESS_SPACE: u32 = 3;
    if global.address_space != SHARED_ADDRESS_SPACE || global.kind != GlobalKind::Variable {
        return false;
    }
    module.get_alloc_size(global.value_type).is_none_or(|size| size == 0)
        || (module.target().arch() == Arch::Nvptx && !global.is_definition())
}

/// A global is the same object in every body that references it.
impl PartialEq for UnderlyingObject<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
            || self.value.as_global().is_some_and(|name| other.value.as_global() == Some(name))
    }
}

impl Eq for UnderlyingObject<'_> {}

impl fmt::Debug for UnderlyingObject<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.value.fmt(f)
    }
}
