//! Whether an instruction can execute at another point without undefined behavior.
//!
//! A [`SpeculationResult`] contains the proof, or every missing fact. It ignores cost. Only facts
//! that are valid **at the point** are used: a branch condition, an `llvm.assume` or the attributes
//! of a call on the guarded path prove nothing. An access through a poison pointer is undefined, so
//! where a `freeze` or a dropped flag rules out poison, the proof requires that [`PoisonFix`].

mod address_paths;
mod casts;
pub(crate) mod facts;
pub(crate) mod lifetime;
mod poison;
mod prior_accesses;
mod verdict;

use irlens_base::Cache;
use irlens_llvm::{
    AtomicOrdering, AttrKind, AttributeIndex, BlockId, Call, Flags, Inst, Opcode, OutOfLineValue,
    Value, ValueKind, cfg::FunctionAnalyses,
};
use num_bigint::BigInt;
use rustc_hash::FxHashSet;

pub(crate) use self::lifetime::Deallocators;
pub use self::{
    casts::AddressSpaceCast,
    poison::POISON_FLAGS,
    verdict::{
        AddressPath, AddressStep, Deallocation, DereferenceableBytes, FactSource, KnownAlignment,
        LoadAccess, NonNullProof, OffsetRange, PoisonFix, SpeculationBlocker, SpeculationResult,
        UnprovedCondition,
    },
};
use self::{poison::FreezePlanner, prior_accesses::BlockAccessTable};
use super::memory_ssa::{LazyMemorySsa, MemorySsa};
pub use super::{
    range::ProgramPoint,
    upstream::{UpstreamLimit, UpstreamResult},
};

/// How many instructions may move with the speculated one. It keeps the cost of a query independent
/// of the size of its block.
const MAX_MOVED_INSTS: usize = 96;

/// These report a load that the source program does not make.
const SANITIZERS: [AttrKind; 3] =
    [AttrKind::SanitizeAddress, AttrKind::SanitizeHWAddress, AttrKind::SanitizeThread];

/// Violating one of these is undefined behavior, and not only poison.
pub const UB_IMPLYING_ATTRIBUTES: [AttrKind; 3] =
    [AttrKind::NoUndef, AttrKind::Dereferenceable, AttrKind::DereferenceableOrNull];

/// Speculation queries for one function. Reuse it across queries: it indexes the accesses of each
/// block on first use.
pub struct SpeculationAnalysis<'f, 'a> {
    pub(crate) function: &'f FunctionAnalyses<'a>,
    memory_ssa: LazyMemorySsa<'f>,
    block_accesses: Cache<BlockId, BlockAccessTable<'a>>,
}

impl<'f, 'a> SpeculationAnalysis<'f, 'a> {
    pub fn new(function: &'f FunctionAnalyses<'a>) -> Self {
        let (memory_ssa, block_accesses) = Default::default();
        SpeculationAnalysis { function, memory_ssa, block_accesses }
    }

    /// Like [`Self::new`], but reuses `memory_ssa`, which must have been created for `function`.
    pub fn with_memory_ssa(function: &'f FunctionAnalyses<'a>, memory_ssa: &'f MemorySsa) -> Self {
        let memory_ssa = LazyMemorySsa::from_borrowed(memory_ssa);
        SpeculationAnalysis { memory_ssa, ..Self::new(function) }
    }

    fn memory_ssa(&self) -> &MemorySsa {
        self.memory_ssa.get_or_create(self.function)
    }

    /// The point that "speculatable" refers to: the end of the immediate dominator of the block of
    /// `inst`, or the position of `inst` if there is none.
    pub fn get_hoist_point(&self, inst: Inst<'a>) -> ProgramPoint<'a> {
        let dominator = inst.block().and_then(|block| self.function.dominators().idom(block));
        let end = dominator.and_then(|block| ProgramPoint::from_block_end(self.function, block));
        end.unwrap_or(ProgramPoint::before_inst(inst))
    }

    /// Whether `inst` is speculatable, with the instructions that compute its operands.
    pub fn check_speculation_safety(&self, inst: Inst<'a>) -> SpeculationResult<'a> {
        self.check_speculation_safety_at(inst, self.get_hoist_point(inst))
    }

    /// Whether `inst` could run at `point`, with the instructions that compute its operands.
    pub fn check_speculation_safety_at(
        &self,
        inst: Inst<'a>,
        point: ProgramPoint<'a>,
    ) -> SpeculationResult<'a> {
        let mut verdict = self.check_inst_safety(inst, point);
        if !verdict.blockers.contains(&SpeculationBlocker::NotMovable) {
            self.add_moved_operands(inst.operands(), &mut verdict);
        }
        verdict
    }

    /// Whether a new, plain load could run at `point`.
    pub fn check_load_safety(
        &self,
        read: LoadAccess<'a>,
        point: ProgramPoint<'a>,
    ) -> SpeculationResult<'a> {
        let mut verdict = SpeculationResult::new(point);
        self.check_read(read, &mut verdict);
        self.add_moved_operands([read.pointer], &mut verdict);
        verdict
    }

    /// The verdict on `inst`, assuming that its operands are available at `point`.
    fn check_inst_safety(&self, inst: Inst<'a>, point: ProgramPoint<'a>) -> SpeculationResult<'a> {
        let mut verdict = SpeculationResult::new(point);
        match inst.opcode() {
            _ if inst.is_broken() => verdict.blockers.push(SpeculationBlocker::NotMovable),
            Opcode::Load => self.check_load(inst, &mut verdict),
            Opcode::UDiv | Opcode::URem | Opcode::SDiv | Opcode::SRem => {
                self.check_division(inst, &mut verdict);
            }
            Opcode::Call => verdict.blockers.extend(match inst.as_call() {
                Some(call) => self.find_call_blocker(call),
                None => Some(SpeculationBlocker::NotMovable),
            }),
            opcode if is_pure(opcode) => {}
            _ => verdict.blockers.push(SpeculationBlocker::NotMovable),
        }
        verdict
    }

    fn check_load(&self, load: Inst<'a>, verdict: &mut SpeculationResult<'a>) {
        if load.flags().contains(Flags::VOLATILE) {
            verdict.blockers.push(SpeculationBlocker::Volatile);
        }
        let ordering = load.access().and_then(|access| access.ordering);
        let ordered = ordering.filter(|&ordering| ordering > AtomicOrdering::Unordered);
        verdict.blockers.extend(ordered.map(SpeculationBlocker::Ordered));
        match LoadAccess::from_access(self.function.module, load) {
            Some(read) => self.check_read(read, verdict),
            None => verdict.blockers.push(SpeculationBlocker::UnknownSize),
        }
    }

    fn check_read(&self, read: LoadAccess<'a>, verdict: &mut SpeculationResult<'a>) {
        let sanitizers = SANITIZERS.into_iter().filter(|&kind| self.has_function_attribute(kind));
        verdict.blockers.extend(sanitizers.map(SpeculationBlocker::Sanitized));
        verdict.read = Some(read);
        address_paths::trace_address_paths(self, read, verdict);
    }

    fn has_function_attribute(&self, kind: AttrKind) -> bool {
        self.function
            .module
            .get_attribute(self.function.global, AttributeIndex::Function, kind)
            .is_some()
    }

    fn check_division(&self, division: Inst<'a>, verdict: &mut SpeculationResult<'a>) {
        let (Some(dividend), Some(divisor)) = (division.get_operand(0), division.get_operand(1))
        else {
            return verdict.blockers.push(SpeculationBlocker::NotMovable);
        };
        let mut planner = FreezePlanner::new(self.function);
        let mut may_equal =
            |value: Value<'a>, number: Option<i128>| match may_constant_equal(value, number) {
                Some(result) => result,
                None => planner.compute_operand_range(division, value, verdict.point).is_none_or(
                    |bounds| bounds.may_equal(number.unwrap_or(1 << (bounds.bits - 1))),
                ),
            };
        if may_equal(divisor, Some(0)) {
            verdict.blockers.push(SpeculationBlocker::ZeroDivisor(divisor));
        }
        if is_signed_division(division) && may_equal(divisor, Some(-1)) && may_equal(dividend, None)
        {
            verdict.blockers.push(SpeculationBlocker::Overflow { dividend, divisor });
        }
        verdict.add_poison_fixes(planner.poison_fixes);
    }

    fn find_call_blocker(&self, call: Call<'a>) -> Option<SpeculationBlocker<'a>> {
        let has_attribute = |kind| self.function.module.call_has_fn_attr(call, kind);
        if !has_attribute(AttrKind::Speculatable) {
            return Some(SpeculationBlocker::OpaqueCall);
        }
        // `speculatable` covers the callee's code. It covers neither the copy that `byval` makes at
        // the call, nor a UB-implying parameter attribute of the callee, which cannot be dropped.
        let module = self.function.module;
        let has_ub_implying_attribute = |index| {
            let slot = AttributeIndex::Parameter(index as u32);
            let find_callee_attribute = |kind| {
                module.get_callee(call).and_then(|callee| module.get_attribute(callee, slot, kind))
            };
            module.find_call_attribute(call, slot, AttrKind::ByVal).is_some()
                || UB_IMPLYING_ATTRIBUTES.into_iter().find_map(find_callee_attribute).is_some()
        };
        if has_attribute(AttrKind::NoReturn)
            || (0..call.arguments().len()).any(has_ub_implying_attribute)
        {
            return Some(SpeculationBlocker::NotMovable);
        }
        has_attribute(AttrKind::Convergent).then_some(SpeculationBlocker::Convergent)
    }

    /// Adds to `verdict` the instructions that compute `operands` and are not available at its
    /// point.
    fn add_moved_operands(
        &self,
        operands: impl IntoIterator<Item = Value<'a>>,
        verdict: &mut SpeculationResult<'a>,
    ) {
        let point = verdict.point;
        let is_unavailable = |value: &Value<'a>| !point.is_available(self.function, *value);
        let mut worklist: Vec<_> = operands.into_iter().filter(is_unavailable).collect();
        let mut visited = FxHashSet::default();
        while let Some(value) = worklist.pop() {
            let Some(inst) = value.as_inst().filter(|_| visited.insert(value)) else { continue };
            if visited.len() > MAX_MOVED_INSTS || inst.uses().len() > 2 * MAX_MOVED_INSTS {
                return verdict.blockers.push(SpeculationBlocker::TooComplex);
            }
            let operand_verdict = self.check_inst_safety(inst, point);
            if operand_verdict.is_speculatable() || self.is_acyclic_phi(inst) {
                verdict.moved_insts.push(inst);
                verdict.add_poison_fixes(operand_verdict.poison_fixes);
                worklist.extend(inst.operands().filter(is_unavailable));
            } else {
                verdict.blockers.push(SpeculationBlocker::Operand(inst));
            }
        }
        verdict.moved_insts.sort_by_key(|inst| inst.id());
    }

    /// Whether `phi` is a phi without a back edge, so that each incoming value can be checked
    /// separately.
    fn is_acyclic_phi(&self, phi: Inst<'a>) -> bool {
        let get_rpo_index = |block| self.function.cfg().get_rpo_index(block);
        let phi_index = phi.block().and_then(get_rpo_index);
        phi.opcode() == Opcode::Phi
            && phi.incoming().all(|(_, from)| get_rpo_index(from) < phi_index)
    }
}

/// Whether no instruction with `opcode` has side effects or undefined behavior.
pub fn is_pure(opcode: Opcode) -> bool {
    use Opcode::*;
    match opcode {
        UDiv | URem | SDiv | SRem => false,
        FNeg | GetElementPtr | ICmp | FCmp | Select | Freeze | ExtractElement | InsertElement
        | ShuffleVector | ExtractValue | InsertValue => true,
        _ => opcode.is_binary() || opcode.is_cast(),
    }
}

pub(crate) fn is_signed_division(division: Inst) -> bool {
    matches!(division.opcode(), Opcode::SDiv | Opcode::SRem)
}

/// Whether some lane of the integer constant `value` equals `number`, or the minimum signed value
/// if `number` is `None`. Returns `None` unless every lane is an integer literal.
pub(crate) fn may_constant_equal(value: Value, number: Option<i128>) -> Option<bool> {
    let signed_min = || BigInt::from(-1) << (value.ty().int_bits().unwrap_or(1).max(1) - 1);
    let expected = || number.map_or_else(signed_min, Into::into);
    match (value.kind(), value.as_out_of_line()) {
        (ValueKind::Int(constant), _) => Some(expected() == constant.into()),
        (_, Some(OutOfLineValue::WideInt(constant))) => Some(expected() == *constant),
        (ValueKind::Zero, _) => Some(number == Some(0)),
        (ValueKind::Aggregate(_) | ValueKind::Splat(_), _) => {
            let mut lanes = value.elements().iter().map(|lane| value.body.get_value(lane.value));
            lanes.try_fold(false, |any, lane| Some(any | may_constant_equal(lane, number)?))
        }
        _ => None,
    }
}
