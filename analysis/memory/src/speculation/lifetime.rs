//! Finds what may deallocate an object between a dereferenceability fact and a later point.
//!
//! A fact is valid only where it is stated: on entry for a parameter, after the defining instruction for
//! a call, load or `alloca`, and at the instruction for an access or an `llvm.assume`.

use irlens_llvm::{
    AtomicOrdering, AttrKind, AttributeIndex, BlockId, Inst, Module, Opcode, Value, ValueKind,
};

use super::{
    Deallocation, FactSource, ProgramPoint, SpeculationAnalysis, facts::POINTEE_ATTRIBUTES,
};
use crate::{
    effects::{InstEffects, SideEffects, returns_twice},
    memory_ssa::{ClobberWalker, WalkStep},
    pointer_decomposition::decompose_pointer,
    stack::is_stackrestore,
};

/// How many phi edges are walked to identify the instruction that may deallocate.
const MAX_WALK_STEPS: usize = 64;

bitflags::bitflags! {
    /// The kinds of instruction that can end the lifetime of an object.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub(crate) struct Deallocators: u8 {
        /// A writing call without `nofree`, or an atomic operation after which another thread may free.
        const FREE = 1;
        /// A writing call without `nosync`. Before LLVM 23, `nofree` does not cover other threads.
        const SYNCHRONIZING_CALL = 1 << 1;
        const STACK_RESTORE = 1 << 2;
    }
}

impl Deallocators {
    fn for_heap(source: FactSource) -> Self {
        if source.requires_nosync() { Self::FREE | Self::SYNCHRONIZING_CALL } else { Self::FREE }
    }

    pub(crate) fn from_inst<'a>(module: &Module<'a>, inst: Inst<'a>) -> Self {
        if inst.is_broken() {
            return Self::all();
        }
        let Some(call) = inst.as_call() else {
            let is_catch = matches!(inst.opcode(), Opcode::CatchPad | Opcode::CatchRet);
            return if is_catch || may_synchronize(inst) { Self::FREE } else { Self::empty() };
        };
        if is_stackrestore(inst) {
            return Self::STACK_RESTORE;
        }
        // Any later instruction may have run before the second return.
        if returns_twice(module, call) {
            return Self::all();
        }
        let effects = InstEffects::from_inst(module, inst);
        let mut kinds = Self::empty();
        if effects.may_write() {
            kinds.set(Self::FREE, effects.side_effects.contains(SideEffects::FREES));
            kinds.set(Self::SYNCHRONIZING_CALL, effects.side_effects.contains(SideEffects::SYNCS));
        }
        kinds
    }
}

/// Whether `inst` is a cross-thread fence, or an atomic access that is stronger than `unordered`.
pub(crate) fn may_synchronize(inst: Inst) -> bool {
    let Some(access) = inst.access() else { return false };
    let is_signal_fence = inst.opcode() == Opcode::Fence
        && access.scope.is_some_and(|scope| scope.as_str() == "singlethread");
    access.ordering > Some(AtomicOrdering::Unordered) && !is_signal_fence
}

/// The position at which a fact is known to be valid: before instruction `index` of the function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct FactPosition {
    pub(crate) block: BlockId,
    pub(crate) index: u32,
}

impl FactPosition {
    const ENTRY: Self = FactPosition { block: BlockId::ENTRY, index: 0 };

    pub(crate) fn before_inst(inst: Inst) -> Self {
        let position = inst.block().zip(inst.id());
        position.map_or(Self::ENTRY, |(block, id)| FactPosition { block, index: id.as_u32() })
    }

    /// Where `source` states a fact about `pointer`.
    pub(crate) fn from_fact(pointer: Value, source: FactSource) -> Self {
        match (source, pointer.as_inst()) {
            (FactSource::Assume(inst) | FactSource::Access(inst), _) => Self::before_inst(inst),
            (_, Some(definition)) => {
                let position = Self::before_inst(definition);
                FactPosition { index: position.index + 1, ..position }
            }
            (_, None) => Self::ENTRY,
        }
    }
}

impl<'a> SpeculationAnalysis<'_, 'a> {
    /// An instruction of one of `kinds` on a path from the last execution of `start` to `point`.
    /// `start` must dominate `point`, or follow it in its block.
    pub(crate) fn find_deallocation_between(
        &self,
        kinds: Deallocators,
        start: FactPosition,
        point: ProgramPoint<'a>,
    ) -> Option<Deallocation<'a>> {
        if kinds.is_empty() {
            return None;
        }
        let (function, body) = (self.function, self.function.body);
        let graph = self.memory_ssa().get_deallocation_graph(function, kinds);
        let find_in_block = |block, from: u32, to: u32| {
            let first_index = FactPosition::before_inst(body.iter_block_insts(block).next()?).index;
            let def = body.get_inst(graph.find_first_def(from.max(first_index)..to)?);
            (def.block() == Some(block)).then_some(Deallocation::At(def))
        };

        // Search the blocks of `start` and `point`. On an edge, the terminator has executed, and it
        // may be an `invoke`.
        let end = FactPosition::before_inst(point.next).index
            + u32::from(point.taken_successor.is_some());
        if start.block == point.block() {
            return find_in_block(start.block, start.index, end);
        }
        let at_either_end = find_in_block(start.block, start.index, u32::MAX)
            .or_else(|| find_in_block(point.block(), 0, end));
        if at_either_end.is_some() {
            return at_either_end;
        }

        // Every MemoryDef in `graph` may deallocate, so the first block with one ends the walk.
        let access = graph.get_defining_access(function, point.next);
        let mut walker = ClobberWalker::new(function, graph, access, MAX_WALK_STEPS);
        if function.dominators().dominates(start.block, point.block()) {
            walker = walker.with_stop_access(graph.get_exit_access(function, start.block));
        }
        let cfg = function.cfg();
        walker.find_map(|step| match step {
            WalkStep::Def(def) => find_in_block(def.block()?, 0, u32::MAX),
            // Prefer an instruction in a direct predecessor to one that is further away.
            WalkStep::Phi(block) => (cfg.get_predecessors(block).iter().take(MAX_WALK_STEPS))
                .filter(|&&from| from != start.block && cfg.is_reachable(from))
                .find_map(|&from| find_in_block(from, 0, u32::MAX)),
            WalkStep::LiveOnEntry => None,
            WalkStep::LimitReached => Some(Deallocation::SearchLimit),
        })
    }

    /// What can invalidate the fact that `source` states about `pointer`.
    pub(super) fn get_deallocators(
        &self,
        pointer: Value<'a>,
        source: FactSource<'a>,
    ) -> Deallocators {
        let object = decompose_pointer(self.function, pointer).root.value;
        // The caller of a coroutine continues at each suspension, and may free its arguments.
        if let ValueKind::Argument(index) = object.kind()
            && self.has_function_attribute(AttrKind::PresplitCoroutine)
        {
            let (module, global) = (self.function.module, self.function.global);
            if module
                .get_attribute(global, AttributeIndex::Parameter(index), AttrKind::ByVal)
                .is_none()
            {
                return Deallocators::for_heap(source);
            }
        }
        self.get_object_deallocators(object, source)
    }

    /// Like [`Self::get_deallocators`], but as in LLVM: for `object` itself, and ignoring coroutines.
    pub(crate) fn get_object_deallocators(
        &self,
        object: Value<'a>,
        source: FactSource<'a>,
    ) -> Deallocators {
        let heap = Deallocators::for_heap(source);
        if let Some(alloca) = object.as_inst_with_opcode(Opcode::Alloca) {
            let is_static =
                self.memory_ssa().stack_restores.is_allocated_until_return(self.function, alloca);
            return if is_static { Deallocators::empty() } else { Deallocators::STACK_RESTORE };
        }
        match object.kind() {
            ValueKind::Global(_) => Deallocators::empty(),
            _ if self.is_exempt_from_deallocation(object) => Deallocators::empty(),
            ValueKind::Argument(index) if self.outlives_call(index, source) => {
                Deallocators::empty()
            }
            ValueKind::Argument(_) => heap,
            _ => heap | Deallocators::STACK_RESTORE,
        }
    }

    /// Whether the object of parameter `index` stays allocated until the function returns.
    fn outlives_call(&self, index: u32, source: FactSource<'a>) -> bool {
        let (module, global) = (self.function.module, self.function.global);
        let has_attribute =
            |kind| module.get_attribute(global, AttributeIndex::Parameter(index), kind).is_some();
        let forbids_free = [AttrKind::NoFree, AttrKind::ReadOnly, AttrKind::ReadNone];
        let effects = InstEffects::from_function(module, global);
        POINTEE_ATTRIBUTES.into_iter().any(has_attribute)
            || has_attribute(AttrKind::NoAlias) && forbids_free.into_iter().any(has_attribute)
            || !effects.may_write()
            || !effects.side_effects.contains(SideEffects::FREES)
                && !(source.requires_nosync() && effects.side_effects.contains(SideEffects::SYNCS))
    }

    /// An `inttoptr` with `!nofree`, or a managed pointer in a function that has no safepoints yet.
    fn is_exempt_from_deallocation(&self, object: Value<'a>) -> bool {
        let function = self.function;
        let has_safepoints = || {
            function
                .iter_calls()
                .any(|call| call.intrinsic_name() == Some("experimental.gc.statepoint"))
        };
        object
            .as_inst_with_opcode(Opcode::IntToPtr)
            .is_some_and(|cast| cast.get_attachment("nofree").is_some())
            || function.global.gc.is_some_and(|gc| gc.as_str() == "statepoint-example")
                && object.ty().address_space() == Some(1)
                && !*self.memory_ssa().has_safepoints.get_or_init(has_safepoints)
    }
}
