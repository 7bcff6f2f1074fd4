//! Whether an instruction may read or write a location.

use irlens_base::AliasResult;
use irlens_llvm::{
    AtomicOrdering, AttrKind, AttributeIndex, Call, Captures, Flags, GlobalFlags, Inst, ModRef,
    Opcode, OutOfLineValue, Value, cfg::is_suspend_point,
};

use super::{AliasAnalysis, AliasReason, CrossIteration, LocationSize, MemoryLocation, spaces};
use crate::{
    capture_tracking::Capture,
    effects::{
        InstEffects, SideEffects, get_argument_mod_ref, get_mem_intrinsic_length,
        orders_other_memory, returns_twice,
    },
    provenance::ObjectKind,
    stack::is_stackrestore,
    underlying_object::{UnderlyingObject, UnderlyingObjectKind},
};

/// The size of `errno`.
const INT_BYTES: u64 = 4;

/// What an instruction may do to a location.
#[derive(Clone, Copy)]
pub struct ModRefResult<'a> {
    pub access: ModRef,
    /// The reason for the write, if there is one; otherwise for the read; otherwise for no access.
    pub reason: AliasReason<'a>,
}

impl<'a> ModRefResult<'a> {
    fn new_no_mod_ref(reason: AliasReason<'a>) -> Self {
        ModRefResult { access: ModRef::empty(), reason }
    }

    pub fn may_write(&self) -> bool {
        self.access.contains(ModRef::WRITE)
    }

    fn merge(&mut self, other: Self) {
        if !self.may_write() && (self.access.is_empty() || other.may_write()) {
            self.reason = other.reason;
        }
        self.access |= other.access;
    }
}

impl<'a> AliasAnalysis<'_, 'a> {
    /// Freeing the memory, or ending its lifetime, counts as writing it.
    pub fn get_mod_ref(
        &self,
        inst: Inst<'a>,
        location: &MemoryLocation<'a>,
        cross_iteration: CrossIteration,
    ) -> ModRefResult<'a> {
        let result = match inst.as_call() {
            Some(call) if !inst.is_broken() => {
                self.get_call_mod_ref(call, location, cross_iteration)
            }
            _ => self.get_inst_mod_ref(inst, location, cross_iteration),
        };
        if result.may_write() && self.is_constant(location) {
            let reason = AliasReason::Constant(location.pointer);
            return ModRefResult { access: result.access - ModRef::WRITE, reason };
        }
        result
    }

    fn get_inst_mod_ref(
        &self,
        inst: Inst<'a>,
        location: &MemoryLocation<'a>,
        cross_iteration: CrossIteration,
    ) -> ModRefResult<'a> {
        if orders_every_location(inst) {
            return ModRefResult { access: ModRef::all(), reason: AliasReason::Ordering };
        }
        let (access, accessed) = match (inst.opcode(), self.get_location(inst)) {
            (Opcode::Load, Some(accessed)) => (ModRef::READ, accessed),
            (Opcode::Store, Some(accessed)) => (ModRef::WRITE, accessed),
            (_, Some(accessed)) => (ModRef::all(), accessed),
            (Opcode::VaArg, _) if let Some(list) = inst.get_operand(0) => {
                (ModRef::all(), self.build_location(inst, list, LocationSize::AfterPointer))
            }
            _ => {
                let access =
                    InstEffects::from_inst(self.function.module, inst).memory.union_of_locations();
                let reason = if access.is_empty() {
                    AliasReason::NoAccess
                } else {
                    AliasReason::UnknownCall
                };
                return ModRefResult { access, reason };
            }
        };
        let verdict = self.query_alias(&accessed, location, cross_iteration);
        let access = if verdict.result == AliasResult::No { ModRef::empty() } else { access };
        ModRefResult { access, reason: verdict.reason }
    }

    fn get_call_mod_ref(
        &self,
        call: Call<'a>,
        location: &MemoryLocation<'a>,
        cross_iteration: CrossIteration,
    ) -> ModRefResult<'a> {
        let mut memory = InstEffects::from_inst(self.function.module, call.inst).memory;
        if (memory.argument | memory.errno | memory.other).is_empty() {
            return ModRefResult::new_no_mod_ref(AliasReason::NoAccess);
        }
        if self.may_unwind_location(call, location) {
            return ModRefResult { access: ModRef::all(), reason: AliasReason::Unwinds };
        }
        if is_suspend_point(call) && !self.is_in_frame(location) {
            return ModRefResult { access: ModRef::all(), reason: AliasReason::Suspends };
        }
        // These are marked as writing only to prevent their reordering.
        if matches!(call.intrinsic_name(), Some("invariant.start" | "experimental.guard")) {
            (memory.argument, memory.other) =
                (memory.argument & ModRef::READ, memory.other & ModRef::READ);
            memory.errno &= ModRef::READ;
        }
        let mut result = ModRefResult::new_no_mod_ref(AliasReason::OtherArguments);
        if !memory.argument.is_empty() {
            for (access, argument) in self.iter_argument_locations(call) {
                let access = access & memory.argument;
                if !result.access.contains(access)
                    && self.query_alias(&argument, location, cross_iteration).result
                        != AliasResult::No
                {
                    result.merge(ModRefResult {
                        access,
                        reason: AliasReason::Argument(argument.pointer),
                    });
                }
            }
        }
        if !memory.other.contains(memory.errno) && self.may_be_errno(location) {
            memory.other |= memory.errno;
        }
        if !result.access.contains(memory.other) {
            result.merge(self.get_non_argument_mod_ref(
                call,
                memory.other,
                location,
                cross_iteration,
            ));
        }
        result
    }

    /// What `call` may do to `location` through pointers other than its arguments.
    fn get_non_argument_mod_ref(
        &self,
        call: Call<'a>,
        access: ModRef,
        location: &MemoryLocation<'a>,
        cross_iteration: CrossIteration,
    ) -> ModRefResult<'a> {
        let (tags, scopes) =
            (self.tbaa.get_inst_tag(call.inst).zip(location.tag), self.get_scopes(call.inst));
        let scopes = scopes.as_deref().zip(location.scopes.as_deref());
        if let Some(reason) = self.find_metadata_noalias_reason(tags, scopes, cross_iteration) {
            return ModRefResult::new_no_mod_ref(reason);
        }
        let provenance = self.get_provenance(self.get_address(location.pointer).root.value);
        let Some(bases) = provenance.iter_underlying_objects() else {
            return ModRefResult { access, reason: AliasReason::UnknownCall };
        };
        let synchronizes = self.may_synchronize(call);
        let mut result = ModRefResult::new_no_mod_ref(AliasReason::NoAccess);
        for (base, object) in bases {
            // An allocation sets the contents of its own result.
            if !object.is_local() || base.value == call.inst.value() {
                return ModRefResult { access, reason: AliasReason::UnknownCall };
            }
            let local = base.value;
            if synchronizes {
                result.merge(self.get_synchronization_effect(local, access));
                continue;
            }
            let is_tail = call.inst.flags().intersects(Flags::TAIL | Flags::MUSTTAIL);
            let exposure = self.find_exposure(local, Some(call.inst));
            result.merge(match exposure.filter(|_| !(is_tail && object == ObjectKind::Stack)) {
                Some(Capture { inst: capture, .. }) => {
                    let is_writable = self.get_capture_info(local).exposed == Captures::PROVENANCE;
                    let access = if is_writable { access } else { access & ModRef::READ };
                    ModRefResult { access, reason: AliasReason::Escaped { local, capture } }
                }
                None => ModRefResult::new_no_mod_ref(AliasReason::NotEscaped { local }),
            });
        }
        result
    }

    /// Whether `call` lets other code access the local objects that are captured only later, or
    /// returned. LLVM 23 assumes this of inline assembly, and not of ordinary calls.
    pub(crate) fn may_synchronize(&self, call: Call<'a>) -> bool {
        if !matches!(call.callee().as_out_of_line(), Some(OutOfLineValue::InlineAsm { .. })) {
            return is_suspend_point(call);
        }
        let InstEffects { memory, side_effects } =
            InstEffects::from_inst(self.function.module, call.inst);
        side_effects.contains(SideEffects::SYNCS) && memory.other.contains(ModRef::WRITE)
    }

    /// The part of `access` that a capture of `local` anywhere in the function permits.
    fn get_synchronization_effect(&self, local: Value<'a>, access: ModRef) -> ModRefResult<'a> {
        let Some(Capture { inst: capture, components, .. }) =
            self.get_capture_info(local).strongest_capture
        else {
            return ModRefResult::new_no_mod_ref(AliasReason::NotEscaped { local });
        };
        let is_writable = components.contains(Captures::PROVENANCE);
        let access = if is_writable { access } else { access & ModRef::READ };
        ModRefResult { access, reason: AliasReason::Synchronizes { local, capture } }
    }

    /// Whether `location` must be in an `alloca` or a `byval` copy.
    fn is_in_frame(&self, location: &MemoryLocation<'a>) -> bool {
        self.get_provenance(location.pointer).iter_underlying_objects().is_some_and(|mut bases| {
            bases.all(|(_, object)| matches!(object, ObjectKind::Stack | ObjectKind::ByValue))
        })
    }

    /// What a call may do through each of its pointer arguments and bundle operands.
    pub fn iter_argument_locations(
        &self,
        call: Call<'a>,
    ) -> impl Iterator<Item = (ModRef, MemoryLocation<'a>)> {
        let pointers = call.inst.operands().skip(1).enumerate();
        pointers.filter(|(_, operand)| operand.ty().scalar_type().is_pointer()).map(
            move |(index, pointer)| {
                let access = get_argument_mod_ref(self.function.module, call, index);
                (access, self.build_location(call.inst, pointer, get_argument_size(call)))
            },
        )
    }

    /// Whether `call` can revert or deallocate `location` without a pointer to it.
    fn may_unwind_location(&self, call: Call<'a>, location: &MemoryLocation<'a>) -> bool {
        let is_static = |(base, object): (UnderlyingObject, ObjectKind)| match base.kind {
            UnderlyingObjectKind::Alloca(alloca) => {
                self.memory_ssa().stack_restores.is_allocated_until_return(self.function, alloca)
            }
            _ => object.is_identified(),
        };
        if !is_stackrestore(call.inst) {
            return self.may_unwind_memory(call);
        }
        !self
            .get_provenance(location.pointer)
            .iter_underlying_objects()
            .is_some_and(|mut bases| bases.all(is_static))
    }

    pub(crate) fn may_unwind_memory(&self, call: Call<'a>) -> bool {
        returns_twice(self.function.module, call) || is_stackrestore(call.inst)
    }

    fn may_be_errno(&self, location: &MemoryLocation<'a>) -> bool {
        let module = self.function.module;
        let tags = module.iter_named_metadata("llvm.errno.tbaa");
        let mut tags = tags.map(|md| self.tbaa.decode_tag(module.get_node(md)?)).peekable();
        let is_other_type = tags.peek().is_some()
            && tags.all(|errno| {
                errno
                    .zip(location.tag)
                    .is_some_and(|(errno, tag)| !self.tbaa.compare_tags(errno, tag).may_alias())
            });
        !is_other_type && location.size.bytes().is_none_or(|bytes| bytes <= INT_BYTES)
    }

    /// Whether nothing may write the location while the function runs.
    pub fn is_constant(&self, location: &MemoryLocation<'a>) -> bool {
        let (module, address) = (self.function.module, self.get_address(location.pointer));
        let is_constant = |(base, object): (UnderlyingObject, ObjectKind)| match base.kind {
            UnderlyingObjectKind::Global(global) => global.flags.contains(GlobalFlags::CONSTANT),
            UnderlyingObjectKind::Argument(index) if object == ObjectKind::NoAliasArgument => {
                let slot = AttributeIndex::Parameter(index);
                module.get_attribute(self.function.global, slot, AttrKind::ReadOnly).is_some()
            }
            _ => false,
        };
        location.tag.is_some_and(|tag| tag.is_immutable)
            || address.space.is_some_and(|space| spaces::is_constant(module.target(), space))
            || self
                .get_provenance(address.root.value)
                .iter_underlying_objects()
                .is_some_and(|mut bases| bases.all(is_constant))
    }
}

/// As in LLVM, even a `monotonic` store stays in order with the accesses around it.
pub(crate) fn orders_every_location(inst: Inst) -> bool {
    let ordering = inst.access().and_then(|access| access.ordering);
    orders_other_memory(inst)
        || (inst.opcode() == Opcode::Store && ordering == Some(AtomicOrdering::Monotonic))
}

fn get_argument_size(call: Call) -> LocationSize {
    match (get_mem_intrinsic_length(call), call.intrinsic_name()) {
        (Some(length), _) => {
            length.as_uint().map_or(LocationSize::AfterPointer, LocationSize::Bytes)
        }
        (_, Some("masked.load" | "masked.store")) => LocationSize::AfterPointer,
        _ => LocationSize::BeforeOrAfterPointer,
    }
}
