//! The side effects of an instruction: it may read, write or free memory, unwind, or not return.
//! `alias` determines *which* locations it accesses.

use irlens_llvm::{
    AtomicOrdering, AttrArg, AttrKind, Attribute, AttributeIndex, Call, Flags, Global, Inst,
    Intrinsic, MemoryEffects, ModRef, Module, Opcode, OutOfLineValue, Value, ValueKind,
};

use super::library::{LibraryFunction, get_library_function};

bitflags::bitflags! {
    /// The side effects of an instruction other than reads and writes.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct SideEffects: u8 {
        const THROWS = 1;
        /// It may loop forever, trap, or exit the program.
        const DIVERGES = 1 << 1;
        const FREES = 1 << 2;
        /// It may synchronize with another thread, which may then write or free memory.
        const SYNCS = 1 << 3;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InstEffects {
    /// For a non-call instruction, `argument` is the memory at its pointer operand.
    pub memory: MemoryEffects,
    pub side_effects: SideEffects,
}

const NO_MEMORY: MemoryEffects = MemoryEffects::for_all_locations(ModRef::empty());
const ALL_MEMORY: MemoryEffects = MemoryEffects::for_all_locations(ModRef::all());

impl InstEffects {
    const NONE: InstEffects = InstEffects { memory: NO_MEMORY, side_effects: SideEffects::empty() };
    const ANY: InstEffects = InstEffects { memory: ALL_MEMORY, side_effects: SideEffects::all() };

    /// As in LLVM, a volatile or ordered access counts as both a read and a write.
    pub fn from_inst<'a>(module: &Module<'a>, inst: Inst<'a>) -> InstEffects {
        let access_operand = |argument| InstEffects {
            memory: MemoryEffects { argument, ..NO_MEMORY },
            side_effects: SideEffects::empty(),
        };
        match inst.opcode() {
            _ if inst.is_broken() => InstEffects::ANY,
            Opcode::Load if is_unordered(inst) => access_operand(ModRef::READ),
            Opcode::Store if is_unordered(inst) => access_operand(ModRef::WRITE),
            Opcode::VaArg => access_operand(ModRef::all()),
            Opcode::Load | Opcode::Store | Opcode::CmpXchg | Opcode::AtomicRmw | Opcode::Fence => {
                get_ordered_access_effects(inst)
            }
            Opcode::Call | Opcode::Invoke | Opcode::CallBr => {
                inst.as_call().map_or(InstEffects::ANY, |call| get_call_effects(module, call))
            }
            Opcode::CatchPad | Opcode::CatchRet => InstEffects::ANY,
            Opcode::Resume | Opcode::CleanupRet | Opcode::CatchSwitch => {
                InstEffects { side_effects: SideEffects::THROWS, ..InstEffects::NONE }
            }
            _ => InstEffects::NONE,
        }
    }

    /// The effects that the attributes of `function` allow its body.
    pub fn from_function<'a>(module: &Module<'a>, function: &'a Global) -> InstEffects {
        let mut effects = InstEffects::ANY;
        for attribute in module.iter_attributes(function.attributes(), AttributeIndex::Function) {
            effects.apply_attribute(attribute);
        }
        effects
    }

    pub fn may_write(self) -> bool {
        self.memory.union_of_locations().contains(ModRef::WRITE)
    }

    /// Whether an object may be freed here, by this thread or by one that it synchronizes with.
    pub fn may_free(self) -> bool {
        self.side_effects.intersects(SideEffects::FREES | SideEffects::SYNCS)
    }

    /// As LLVM's `isGuaranteedToTransferExecutionToSuccessor`.
    pub fn is_guaranteed_to_transfer_execution(self) -> bool {
        !self.side_effects.intersects(SideEffects::THROWS | SideEffects::DIVERGES)
    }

    pub fn has_side_effects(self) -> bool {
        self.may_write() || !self.is_guaranteed_to_transfer_execution()
    }
}

/// Whether an access is neither volatile nor atomic.
pub fn is_simple(access: Inst) -> bool {
    !access.flags().contains(Flags::VOLATILE) && get_ordering(access).is_none()
}

/// Whether an access is not volatile, and at most `unordered`.
pub fn is_unordered(access: Inst) -> bool {
    !access.flags().contains(Flags::VOLATILE)
        && get_ordering(access) <= Some(AtomicOrdering::Unordered)
}

/// Whether an access or fence orders the accesses to *other* addresses too.
pub fn orders_other_memory(inst: Inst) -> bool {
    let Some(access) = inst.access() else { return false };
    access.ordering.max(access.failure_ordering) > Some(AtomicOrdering::Monotonic)
}

fn get_ordering(access: Inst) -> Option<AtomicOrdering> {
    access.access()?.ordering
}

fn get_ordered_access_effects(inst: Inst) -> InstEffects {
    let is_volatile_access = inst.flags().contains(Flags::VOLATILE);
    let mut side_effects = SideEffects::empty();
    side_effects.set(SideEffects::DIVERGES, is_volatile_access);
    side_effects.set(SideEffects::SYNCS, is_volatile_access || orders_other_memory(inst));
    let memory = if orders_other_memory(inst) {
        ALL_MEMORY
    } else {
        let inaccessible = if is_volatile_access { ModRef::all() } else { ModRef::empty() };
        MemoryEffects { argument: ModRef::all(), inaccessible, ..NO_MEMORY }
    };
    InstEffects { memory, side_effects }
}

/// Each function attribute with the side effect that it excludes.
const EXCLUDING_ATTRIBUTES: [(AttrKind, SideEffects); 4] = [
    (AttrKind::NoUnwind, SideEffects::THROWS),
    (AttrKind::WillReturn, SideEffects::DIVERGES),
    (AttrKind::NoFree, SideEffects::FREES),
    (AttrKind::NoSync, SideEffects::SYNCS),
];

fn get_call_effects<'a>(module: &Module<'a>, call: Call<'a>) -> InstEffects {
    let mut effects = get_builtin_effects(module, call);
    let callee_attributes = module.get_callee(call).map_or(&[][..], |callee| callee.attributes());
    module
        .iter_attributes(callee_attributes, AttributeIndex::Function)
        .for_each(|attribute| effects.apply_attribute(attribute));
    // Operand bundles override the callee's attributes, but not those of the call site.
    let bundle_mod_ref = get_bundle_mod_ref(call);
    let MemoryEffects { argument, inaccessible, errno, other } = &mut effects.memory;
    [argument, inaccessible, errno, other]
        .into_iter()
        .for_each(|location| *location |= bundle_mod_ref);
    for attribute in module.iter_attributes(call.attributes(), AttributeIndex::Function) {
        effects.apply_attribute(attribute);
    }
    if call
        .attributes()
        .iter()
        .chain(callee_attributes)
        .any(|attribute| attribute.kind() == Some(AttrKind::ByVal))
    {
        effects.memory.argument |= ModRef::READ;
    }
    if !effects.may_write() {
        effects.side_effects.remove(SideEffects::FREES);
    }
    if let Some(OutOfLineValue::InlineAsm { side_effects: true, .. }) =
        call.callee().as_out_of_line()
    {
        effects.memory.inaccessible = ModRef::all();
    }
    match get_volatile_flag(call) {
        Some(true) => {
            effects.side_effects.insert(SideEffects::DIVERGES);
            effects.memory.inaccessible = ModRef::all();
        }
        Some(false) => effects.side_effects.remove(SideEffects::SYNCS),
        None => {}
    }
    effects
}

/// Whether `inst` is a volatile access, or a call of a memory intrinsic with `isvolatile` set.
pub fn is_volatile(inst: Inst) -> bool {
    inst.flags().contains(Flags::VOLATILE)
        || inst.as_call().and_then(get_volatile_flag) == Some(true)
}

/// The `isvolatile` argument of a memory intrinsic, or `None` if `call` has no such parameter.
fn get_volatile_flag(call: Call) -> Option<bool> {
    let index = match call.intrinsic_name()? {
        "matrix.column.major.load" => 2,
        "memcpy"
        | "memcpy.inline"
        | "memmove"
        | "memset"
        | "memset.inline"
        | "experimental.memset.pattern"
        | "matrix.column.major.store" => 3,
        _ => return None,
    };
    Some(call.get_argument(index).and_then(Value::as_uint) != Some(0))
}

impl InstEffects {
    fn apply_attribute(&mut self, attribute: &Attribute) {
        if let AttrArg::Memory(memory) = attribute.argument() {
            self.memory = self.memory.intersect(*memory);
        }
        if let Some((_, side_effect)) =
            EXCLUDING_ATTRIBUTES.iter().find(|row| attribute.kind() == Some(row.0))
        {
            self.side_effects.remove(*side_effect);
        }
    }
}

/// The effects of `call` as an intrinsic or a library function, regardless of its attributes.
fn get_builtin_effects<'a>(module: &Module<'a>, call: Call<'a>) -> InstEffects {
    if let Some(Intrinsic { properties, .. }) = Intrinsic::from_call(call) {
        let not_excluded = EXCLUDING_ATTRIBUTES
            .iter()
            .filter(|(attribute, _)| !properties.has_attribute(*attribute));
        return InstEffects {
            memory: properties.memory,
            side_effects: not_excluded.map(|row| row.1).collect(),
        };
    }
    let allocator_effects =
        MemoryEffects { inaccessible: ModRef::all(), errno: ModRef::WRITE, ..NO_MEMORY };
    match get_library_function(module, call) {
        Some(LibraryFunction::Malloc(_)) => {
            InstEffects { memory: allocator_effects, side_effects: SideEffects::SYNCS }
        }
        Some(LibraryFunction::Realloc | LibraryFunction::Free) => InstEffects {
            memory: MemoryEffects { argument: ModRef::all(), ..allocator_effects },
            side_effects: SideEffects::FREES | SideEffects::SYNCS,
        },
        // A program may replace `operator new` with anything.
        Some(LibraryFunction::New) | None => InstEffects::ANY,
    }
}

/// The accesses that the operand bundles of `call` may make to any memory.
fn get_bundle_mod_ref(call: Call) -> ModRef {
    if call.bundles().is_empty() || call.intrinsic_name() == Some("assume") {
        return ModRef::empty();
    }
    let get_tag_mod_ref = |tag: &str| match tag.trim_matches('"') {
        "ptrauth" | "kcfi" | "convergencectrl" | "deactivation-symbol" => ModRef::empty(),
        "deopt" | "funclet" => ModRef::READ,
        _ => ModRef::all(),
    };
    call.bundles().iter().map(|bundle| get_tag_mod_ref(&bundle.tag)).collect()
}

/// Whether `call` may return a second time from any later point, as `setjmp` does.
pub fn returns_twice<'a>(module: &Module<'a>, call: Call<'a>) -> bool {
    module.find_call_attribute(call, AttributeIndex::Function, AttrKind::ReturnsTwice).is_some()
        || call.intrinsic_name() == Some("eh.sjlj.setjmp")
}

/// The length argument of a `memcpy`, `memmove` or `memset`.
pub fn get_mem_intrinsic_length(call: Call<'_>) -> Option<Value<'_>> {
    let length = call.get_argument(2).filter(|length| length.ty().is_int())?;
    let name = call.intrinsic_name()?;
    matches!(name, "memcpy" | "memcpy.inline" | "memmove" | "memset" | "memset.inline")
        .then_some(length)
}

/// The accesses through argument `index` that `readnone`, `readonly`, `writeonly` and `byval`
/// allow. The [`InstEffects`] of `call` restrict them further.
pub fn get_argument_mod_ref<'a>(module: &Module<'a>, call: Call<'a>, index: usize) -> ModRef {
    let builtin_mod_ref = Intrinsic::from_call(call)
        .map(|intrinsic| intrinsic.properties.get_parameter(index).access);
    let get_allowed_mod_ref = |attribute: &Attribute| match attribute.kind() {
        Some(AttrKind::ReadNone) => ModRef::empty(),
        Some(AttrKind::ReadOnly | AttrKind::ByVal) => ModRef::READ,
        Some(AttrKind::WriteOnly) => ModRef::WRITE,
        _ => ModRef::all(),
    };
    let attributes = module.iter_call_attributes(call, AttributeIndex::Parameter(index as u32));
    attributes.fold(builtin_mod_ref.unwrap_or(ModRef::all()), |mod_ref, attribute| {
        mod_ref & get_allowed_mod_ref(attribute)
    })
}

/// Whether the instruction can be deleted when nothing uses its result.
pub fn is_trivially_removable<'a>(module: &Module<'a>, inst: Inst<'a>) -> bool {
    let opcode = inst.opcode();
    if opcode.is_pad() || opcode.is_terminator() || opcode.is_debug_record() || inst.is_broken() {
        return false;
    }
    let Some(call) = inst.as_call() else {
        return !InstEffects::from_inst(module, inst).has_side_effects();
    };
    let first_argument = call.get_argument(0).map(Value::kind);
    match call.intrinsic_name() {
        _ if inst.flags().contains(Flags::MUSTTAIL) => false,
        Some(name) if name.starts_with("dbg.") => false,
        Some("stacksave" | "launder.invariant.group") => true,
        Some("assume") => call.bundles().is_empty() && first_argument == Some(ValueKind::Int(-1)),
        _ => {
            matches!(get_library_function(module, call), Some(LibraryFunction::Malloc(_)))
                || !get_call_effects(module, call).has_side_effects()
        }
    }
}
