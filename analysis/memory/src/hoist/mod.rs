//! Whether an instruction can be hoisted out of a loop, and if not, why. The hover and the `licm`
//! pass share it.
//!
//! Each loop's write index and safety info are computed once, and each result is cached, so
//! querying every instruction of a loop takes nearly linear time.

mod loop_safety;

use std::{cell::RefCell, rc::Rc, sync::OnceLock};

use irlens_llvm::{
    AttrKind, AttributeIndex, Call, Inst, ModRef, Opcode, Type, Value,
    cfg::{FunctionAnalyses, Loop, LoopId},
};
use rustc_hash::{FxHashMap, FxHashSet};

use self::loop_safety::LoopSafetyInfo;
pub use self::loop_safety::MayNotExecuteReason;
use super::{
    alias::{AliasAnalysis, AliasReason, CrossIteration, MemoryLocation},
    effects::{InstEffects, is_unordered},
    memory_ssa::WriteIndex,
    scopes::AliasScopes,
    speculation::{ProgramPoint, SpeculationAnalysis, SpeculationResult},
};

/// How many writes one load is compared with. LLVM's own limit is 100.
pub const MAX_WRITES: usize = 256;

/// Why an instruction may run just before the loop.
#[derive(Clone)]
pub enum HoistSafety<'a> {
    /// It executes whenever the loop is entered, so it keeps its metadata and attributes.
    GuaranteedToExecute,
    /// It might not execute. Its UB-implying attributes and metadata must be dropped, and the
    /// verdict's poison fixes applied.
    Speculated(Rc<SpeculationResult<'a>>),
}

/// Why an instruction must stay in the loop.
#[derive(Clone)]
pub enum HoistBlocker<'a> {
    /// A phi, a terminator, an `alloca`, an EH pad, or an instruction with side effects.
    NotMovable,
    /// A volatile load, or an atomic load that is stronger than `unordered`.
    Ordered,
    /// This operand is computed in the loop, and cannot be hoisted.
    VariantOperand(Inst<'a>),
    Clobbered(Clobber<'a>),
    /// More than [`MAX_WRITES`] writes would have to be ruled out.
    TooManyWrites,
    /// It might not run, and is not speculatable before the loop.
    Conditional(MayNotExecuteReason<'a>, Rc<SpeculationResult<'a>>),
}

/// A write in the loop that may clobber the location that is read.
#[derive(Clone, Copy)]
pub struct Clobber<'a> {
    pub inst: Inst<'a>,
    pub reason: AliasReason<'a>,
}

pub type HoistResult<'a> = Result<HoistSafety<'a>, HoistBlocker<'a>>;

pub struct HoistAnalysis<'f, 'a> {
    function: &'f FunctionAnalyses<'a>,
    aliases: &'f AliasAnalysis<'f, 'a>,
    speculation: SpeculationAnalysis<'f, 'a>,
    results: RefCell<FxHashMap<(Value<'a>, LoopId), HoistResult<'a>>>,
}

/// The facts about one loop that take time proportional to its size. `MemorySsa` caches them.
#[derive(Default)]
pub(crate) struct LoopSummary {
    writes: OnceLock<WriteIndex>,
    safety_info: OnceLock<LoopSafetyInfo>,
    declares_scopes: OnceLock<bool>,
}

impl<'f, 'a> HoistAnalysis<'f, 'a> {
    pub fn new(aliases: &'f AliasAnalysis<'f, 'a>) -> Self {
        let function = aliases.function;
        let speculation = SpeculationAnalysis::with_memory_ssa(function, aliases.memory_ssa());
        HoistAnalysis { function, aliases, speculation, results: RefCell::default() }
    }

    /// Whether `inst`, which is in `loop_`, can move to the end of that loop's preheader. Its
    /// operands in the loop can then be hoisted too, and must be hoisted first.
    pub fn check_hoistability(&self, inst: Inst<'a>, loop_: Loop) -> HoistResult<'a> {
        let key = (inst.value(), loop_.id);
        if let Some(cached) = self.results.borrow().get(&key) {
            return cached.clone();
        }
        // In code with errors, an instruction may depend on itself.
        self.results.borrow_mut().insert(key, Err(HoistBlocker::NotMovable));
        let result =
            stacker::maybe_grow(128 << 10, 1 << 20, || self.compute_hoistability(inst, loop_));
        self.results.borrow_mut().insert(key, result.clone());
        result
    }

    fn compute_hoistability(&self, inst: Inst<'a>, loop_: Loop) -> HoistResult<'a> {
        self.check_movability(inst)?;
        let is_in_loop =
            |operand: &Inst| operand.block().is_some_and(|block| loop_.contains(block));
        let mut operands = inst.operands().filter_map(Value::as_inst).filter(is_in_loop);
        if let Some(operand) =
            operands.find(|&operand| self.check_hoistability(operand, loop_).is_err())
        {
            return Err(HoistBlocker::VariantOperand(operand));
        }
        match self.find_clobbers(inst, loop_, 1).pop() {
            Some(blocker) => Err(blocker),
            None => self.check_execution_safety(inst, loop_),
        }
    }

    fn check_movability(&self, inst: Inst<'a>) -> Result<(), HoistBlocker<'a>> {
        use Opcode::*;
        let is_movable = match inst.opcode() {
            _ if inst.is_broken() || inst.ty() == Type::TOKEN || inst.ty() == Type::VOID => false,
            Load if !is_unordered(inst) => return Err(HoistBlocker::Ordered),
            Call => inst.as_call().is_some_and(|call| self.is_movable(call)),
            Phi | Alloca | LandingPad => false,
            opcode => {
                !opcode.is_terminator()
                    && !InstEffects::from_inst(self.function.module, inst).has_side_effects()
            }
        };
        is_movable.ok_or(HoistBlocker::NotMovable)
    }

    fn is_movable(&self, call: Call<'a>) -> bool {
        let module = self.function.module;
        let is_convergent = module.call_has_fn_attr(call, AttrKind::Convergent);
        // A coroutine may resume on another thread, so a call that accesses no memory may still
        // vary.
        let coroutine = AttrKind::PresplitCoroutine;
        let may_change_thread = module
            .get_attribute(self.function.global, AttributeIndex::Function, coroutine)
            .is_some();
        !is_convergent
            && !may_change_thread
            && call.bundles().is_empty()
            && call.intrinsic_name() != Some("experimental.gc.relocate")
            && !InstEffects::from_inst(module, call.inst).has_side_effects()
    }

    /// Up to `max_count` writes in `loop_` that may clobber what `inst` reads. Its operands must be
    /// invariant.
    pub fn find_clobbers(
        &self,
        inst: Inst<'a>,
        loop_: Loop,
        max_count: usize,
    ) -> Vec<HoistBlocker<'a>> {
        let memory = InstEffects::from_inst(self.function.module, inst).memory;
        if memory.union_of_locations().is_empty() || inst.get_attachment("invariant.load").is_some()
        {
            return Vec::new();
        }
        let summary = self.get_loop_summary(loop_);
        let get_write_index =
            || summary.writes.get_or_init(|| WriteIndex::new(self.aliases, self.iter_insts(loop_)));
        if !(memory.inaccessible | memory.errno | memory.other).is_empty() {
            let clobber =
                |inst| HoistBlocker::Clobbered(Clobber { inst, reason: AliasReason::UnknownCall });
            let write =
                get_write_index().find_any_write().map(|id| self.function.body.get_inst(id));
            return write.map(clobber).into_iter().collect();
        }
        let (mut blockers, mut reported) = (Vec::new(), FxHashSet::default());
        for location in self.collect_read_locations(inst, loop_) {
            let candidates = get_write_index().iter_clobber_candidates(self.aliases, &location);
            for (count, write) in candidates.map(|id| self.function.body.get_inst(id)).enumerate() {
                if blockers.len() == max_count {
                    return blockers;
                }
                if count == MAX_WRITES {
                    return if blockers.is_empty() {
                        vec![HoistBlocker::TooManyWrites]
                    } else {
                        blockers
                    };
                }
                let mod_ref = self.aliases.get_mod_ref(write, &location, CrossIteration::No);
                if mod_ref.may_write() && reported.insert(write.id()) {
                    blockers.push(HoistBlocker::Clobbered(Clobber {
                        inst: write,
                        reason: mod_ref.reason,
                    }));
                }
            }
        }
        blockers
    }

    /// The non-constant locations that `inst` reads.
    fn collect_read_locations(&self, inst: Inst<'a>, loop_: Loop) -> Vec<MemoryLocation<'a>> {
        let arguments =
            inst.as_call().into_iter().flat_map(|call| self.aliases.iter_argument_locations(call));
        let read = arguments
            .filter(|(access, _)| access.contains(ModRef::READ))
            .map(|(_, location)| location);
        let accessed = self.aliases.get_location(inst).into_iter().chain(read);
        let mut locations: Vec<_> =
            accessed.filter(|location| !self.aliases.is_constant(location)).collect();
        for location in &mut locations {
            location.scopes.take_if(|_| !self.are_scopes_valid(inst, loop_));
        }
        locations
    }

    /// A scope that the loop declares implies no alias only within one iteration. That suffices
    /// only if `inst` executes in every iteration.
    fn are_scopes_valid(&self, inst: Inst<'a>, loop_: Loop) -> bool {
        let has_declaration = || self.iter_insts(loop_).any(AliasScopes::is_declaration);
        if !*self.get_loop_summary(loop_).declares_scopes.get_or_init(has_declaration) {
            return true;
        }
        let (loops, cfg) = (self.function.loops(), self.function.cfg());
        let is_innermost = || {
            loop_.blocks().iter().all(|&block| {
                loops.get_innermost_loop(block).is_some_and(|innermost| innermost.id == loop_.id)
            })
        };
        let dominates_latches =
            |block| loop_.latches(cfg).all(|end| self.function.dominators().dominates(block, end));
        loop_.blocks().len() <= MAX_WRITES
            && inst.block().is_some_and(dominates_latches)
            && is_innermost()
    }

    /// Whether `inst` may execute before `loop_`, assuming that its result is the same there.
    pub fn check_execution_safety(&self, inst: Inst<'a>, loop_: Loop) -> HoistResult<'a> {
        let summary = self.get_loop_summary(loop_);
        let safety_info =
            summary.safety_info.get_or_init(|| LoopSafetyInfo::new(self.function, loop_));
        let Some(reason) = safety_info.find_may_not_execute_reason(self.function, inst) else {
            return Ok(HoistSafety::GuaranteedToExecute);
        };
        let entry = self.get_preheader_point(loop_).ok_or(HoistBlocker::NotMovable)?;
        let verdict = Rc::new(self.speculation.check_speculation_safety_at(inst, entry));
        if verdict.is_safe_given_operands() {
            return Ok(HoistSafety::Speculated(verdict));
        }
        Err(HoistBlocker::Conditional(reason, verdict))
    }

    /// A point whose facts are valid at the end of the preheader, even if there is no preheader
    /// yet.
    pub fn get_preheader_point(&self, loop_: Loop) -> Option<ProgramPoint<'a>> {
        let (function, header) = (self.function, loop_.header());
        match function.dominators().get_unique_entering_predecessor(header) {
            Some(from) => ProgramPoint::from_edge(function, from, header),
            None => function.body.iter_block_insts(header).next().map(ProgramPoint::before_inst),
        }
    }

    fn iter_insts(&self, loop_: Loop) -> impl Iterator<Item = Inst<'a>> {
        let body = self.function.body;
        loop_.blocks().iter().flat_map(move |&block| body.iter_block_insts(block))
    }

    fn get_loop_summary(&self, loop_: Loop) -> &LoopSummary {
        self.aliases.memory_ssa().get_loop_summary(self.function, loop_)
    }
}
