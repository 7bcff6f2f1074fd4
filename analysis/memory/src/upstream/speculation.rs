//! Predicts the result of `isSafeToSpeculativelyExecute` in the module's LLVM release. LLVM proves
//! less, but looks through every cast, and before LLVM 23 assumes `dereferenceable` after a
//! deallocation.

use irlens_llvm::{AttrKind, Inst, InstId, InstPayload, Intrinsic, Linkage, Opcode, Value};
use irlens_target::VersionSet;
use rustc_hash::FxHashSet;

use crate::{
    pointer_decomposition,
    pointer_decomposition::{IdentityOp, Offset, PointerStep},
    speculation::{
        DereferenceableBytes, FactSource, LoadAccess, NonNullProof, ProgramPoint,
        SpeculationAnalysis, SpeculationBlocker, SpeculationResult,
        facts::PointerFacts,
        is_signed_division,
        lifetime::{Deallocators, FactPosition, may_synchronize},
        may_constant_equal,
    },
    underlying_object::UnderlyingObjectKind,
};

/// The recursion limit of `isDereferenceableAndAlignedPointer`.
const MAX_DEPTH: u32 = 16;

/// The number of instructions that `willNotFreeBetween` scans.
const MAX_SCANNED_INSTRUCTIONS: usize = 33;

/// The releases that know the size of an `alloca` with a constant count.
const SIZES_COUNTED_ALLOCAS: VersionSet = VersionSet::since(23);

/// The releases in which `dereferenceable` holds only where it is stated.
const DEREFERENCEABLE_AT_POINT: VersionSet = VersionSet::since(23);

/// LLVM's predicted result. Like LLVM's check, it assumes that the operands are available.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UpstreamResult<'a> {
    Safe,
    /// Only the scan for an earlier access, which SROA and InstCombine make, proves it.
    SafeAfter(Inst<'a>),
    Unsafe(UpstreamLimit<'a>),
}

impl UpstreamResult<'_> {
    pub fn is_safe(self) -> bool {
        !matches!(self, UpstreamResult::Unsafe(_))
    }
}

/// The limitation that makes LLVM's check fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UpstreamLimit<'a> {
    /// The instruction is of a kind that it never speculates.
    UnsupportedInst,
    VariableDivisor,
    VariableOffset(Value<'a>),
    /// An offset that is negative, or not a multiple of the alignment.
    IrregularOffset(Value<'a>),
    /// Both operands of a `select` are derived from this pointer.
    Revisited(Value<'a>),
    Phi(Value<'a>),
    Alias(Value<'a>),
    CountedAlloca(Value<'a>),
    DepthLimit,
    /// Its short scan does not show that the object of this pointer is still allocated.
    MaybeFreed(Value<'a>),
    /// No known fact gives this pointer the required size and alignment.
    InsufficientFacts(Value<'a>),
}

impl<'a> SpeculationAnalysis<'_, 'a> {
    /// Predicts LLVM's result for `inst` at the point of `verdict`.
    pub fn predict_upstream(
        &self,
        inst: Inst<'a>,
        verdict: &SpeculationResult<'a>,
    ) -> UpstreamResult<'a> {
        let is_shared = |blocker: &SpeculationBlocker| {
            !matches!(
                blocker,
                SpeculationBlocker::Operand(_)
                    | SpeculationBlocker::TooComplex
                    | SpeculationBlocker::Convergent
            )
        };
        if verdict.blockers.iter().any(is_shared) {
            return UpstreamResult::Unsafe(UpstreamLimit::UnsupportedInst);
        }
        match (verdict.read, inst.opcode()) {
            (Some(read), _) => self.predict_load(read, verdict.point),
            (None, Opcode::UDiv | Opcode::URem | Opcode::SDiv | Opcode::SRem) => {
                let is_constant_other_than = |index, number| {
                    inst.get_operand(index).and_then(|operand| may_constant_equal(operand, number))
                        == Some(false)
                };
                let cannot_overflow = !is_signed_division(inst)
                    || is_constant_other_than(1, Some(-1))
                    || is_constant_other_than(0, None);
                let is_safe = is_constant_other_than(1, Some(0)) && cannot_overflow;
                if is_safe {
                    UpstreamResult::Safe
                } else {
                    UpstreamResult::Unsafe(UpstreamLimit::VariableDivisor)
                }
            }
            _ => UpstreamResult::Safe,
        }
    }

    fn predict_load(&self, read: LoadAccess<'a>, point: ProgramPoint<'a>) -> UpstreamResult<'a> {
        let Err(limit) = self.check_dereferenceable_and_aligned(
            read,
            point,
            MAX_DEPTH,
            &mut FxHashSet::default(),
        ) else {
            return UpstreamResult::Safe;
        };
        let address = read.pointer.strip_pointer_casts();
        let mut accesses = self
            .iter_prior_accesses(read.pointer, point)
            .take_while(|earlier| self.is_in_upstream_scan_range(earlier.inst, point));
        let earlier_access = accesses.find(|earlier| {
            earlier.read.size >= read.size
                && earlier.read.align >= read.align
                && are_equivalent_addresses(earlier.read.pointer.strip_pointer_casts(), address)
        });
        earlier_access.map_or(UpstreamResult::Unsafe(limit), |earlier| {
            UpstreamResult::SafeAfter(earlier.inst)
        })
    }

    /// `isDereferenceableAndAlignedPointer`.
    fn check_dereferenceable_and_aligned(
        &self,
        read: LoadAccess<'a>,
        point: ProgramPoint<'a>,
        depth: u32,
        visited: &mut FxHashSet<Value<'a>>,
    ) -> Result<(), UpstreamLimit<'a>> {
        let (pointer, depth) =
            (read.pointer, depth.checked_sub(1).ok_or(UpstreamLimit::DepthLimit)?);
        if !visited.insert(pointer) {
            return Err(UpstreamLimit::Revisited(pointer));
        }
        let mut check_source = |pointer, size| {
            self.check_dereferenceable_and_aligned(
                LoadAccess { pointer, size, ..read },
                point,
                depth,
                visited,
            )
        };
        let step = pointer_decomposition::get_pointer_step(self.function, pointer);
        match &step {
            PointerStep::Gep(gep) => {
                if gep.iter_unscaled_indices().next().is_some() {
                    return Err(UpstreamLimit::VariableOffset(pointer));
                }
                let offset = gep.offset.as_ref().and_then(Offset::as_constant);
                let offset = offset.ok_or(UpstreamLimit::VariableOffset(pointer))?;
                let aligned_offset =
                    u64::try_from(offset).ok().filter(|offset| offset % read.align == 0);
                let size = aligned_offset.and_then(|offset| offset.checked_add(read.size));
                check_source(gep.source, size.ok_or(UpstreamLimit::IrregularOffset(pointer))?)
            }
            PointerStep::Select { arms, .. } => {
                arms.iter().try_for_each(|&arm| check_source(arm, read.size))
            }
            PointerStep::Identity { via: IdentityOp::Alias, .. } => {
                Err(UpstreamLimit::Alias(pointer))
            }
            _ => {
                let Err(limit) = self.check_pointer_facts(read, &step, point) else {
                    return Ok(());
                };
                match step {
                    PointerStep::Identity { source, .. } | PointerStep::Cast { source, .. } => {
                        check_source(source, read.size)
                    }
                    PointerStep::Phi(_) => Err(UpstreamLimit::Phi(pointer)),
                    _ if is_counted_alloca(pointer)
                        && self.get_upstream_object_size(&step).is_none() =>
                    {
                        Err(UpstreamLimit::CountedAlloca(pointer))
                    }
                    _ => Err(limit),
                }
            }
        }
    }

    /// Whether the pointer's definition alone, or assumptions alone, give both size and alignment.
    fn check_pointer_facts(
        &self,
        read: LoadAccess<'a>,
        step: &PointerStep<'a>,
        point: ProgramPoint<'a>,
    ) -> Result<(), UpstreamLimit<'a>> {
        let mut facts = PointerFacts::new(0);
        self.add_definition_facts(read.pointer, step, point, &mut facts);
        facts.dereferenceable.retain(|extent| {
            extent.source != FactSource::Object
                || self.get_upstream_object_size(step).is_some_and(|size| size >= read.size)
        });
        self.add_assume_facts(read.pointer, point, &mut facts);
        let covers = |extent: &&DereferenceableBytes| {
            extent.non_null_proof != NonNullProof::Possible && extent.bytes >= read.size
        };
        let is_assumed = |source: FactSource| matches!(source, FactSource::Assume(_));
        let is_aligned = |extent: &&DereferenceableBytes| {
            let mut usable_alignments = (facts.alignments.iter())
                .filter(|alignment| is_assumed(extent.source) || !is_assumed(alignment.source));
            read.align == 1 || usable_alignments.any(|alignment| alignment.bytes >= read.align)
        };
        let mut limit = UpstreamLimit::InsufficientFacts(read.pointer);
        for extent in facts.dereferenceable.iter().filter(covers).filter(is_aligned) {
            if self.is_fact_valid_upstream(read.pointer, extent.source, point) {
                return Ok(());
            }
            limit = UpstreamLimit::MaybeFreed(read.pointer);
        }
        Err(limit)
    }

    /// Whether LLVM takes the fact that `source` states about `pointer` to hold at `point`.
    fn is_fact_valid_upstream(
        &self,
        pointer: Value<'a>,
        source: FactSource<'a>,
        point: ProgramPoint<'a>,
    ) -> bool {
        let start = FactPosition::from_fact(pointer, source);
        if !DEREFERENCEABLE_AT_POINT.contains(self.function.module.env.versions.predicted) {
            let kinds = self.get_object_deallocators(pointer, source);
            return !matches!(source, FactSource::Assume(_))
                || self.find_deallocation_between(kinds, start, point).is_none();
        }
        let attribute = FactSource::Attribute(AttrKind::Dereferenceable);
        !self.get_object_deallocators(pointer, attribute).contains(Deallocators::FREE)
            || self.will_not_free_between(start, point)
    }

    /// LLVM 23's `willNotFreeBetween`, which follows only blocks that have one predecessor.
    fn will_not_free_between(&self, start: FactPosition, point: ProgramPoint<'a>) -> bool {
        let function = self.function;
        let may_free = |inst: Inst<'a>| match inst.as_call() {
            // The analyses take an intrinsic's weakest attributes, but LLVM has its own release's.
            Some(call) => {
                let intrinsic = Intrinsic::from_call(call);
                !intrinsic.is_some_and(|intrinsic| {
                    intrinsic.newest_properties.has_attribute(AttrKind::NoFree)
                }) && !function.module.call_has_fn_attr(call, AttrKind::NoFree)
            }
            None => may_synchronize(inst),
        };
        let (mut block, mut end) = (point.block(), FactPosition::before_inst(point.next).index);
        let mut scanned_count = 0;
        // The bound also ends a cycle of unreachable blocks.
        for _ in 0..=MAX_SCANNED_INSTRUCTIONS {
            let Some(first) = function.body.iter_block_insts(block).next() else { return false };
            let is_start = block == start.block;
            let first = if is_start { start.index } else { FactPosition::before_inst(first).index };
            let insts = (first..end).map(|index| function.body.get_inst(InstId::from_u32(index)));
            for inst in insts.filter(|inst| !inst.opcode().is_debug_record()) {
                scanned_count += 1;
                if scanned_count > MAX_SCANNED_INSTRUCTIONS || may_free(inst) {
                    return false;
                }
            }
            if is_start {
                return first <= end;
            }
            let &[predecessor] = function.cfg().get_predecessors(block) else { return false };
            let Some(terminator) = function.body.get_terminator(predecessor) else { return false };
            (block, end) = (predecessor, FactPosition::before_inst(terminator).index + 1);
        }
        false
    }

    /// LLVM leaves out an object's tail padding, and knows no size for some objects.
    fn get_upstream_object_size(&self, step: &PointerStep<'a>) -> Option<u64> {
        let PointerStep::Base(base) = step else { return None };
        let version = self.function.module.env.versions.predicted;
        let ty = match base.kind {
            UnderlyingObjectKind::Global(global) if global.linkage != Linkage::ExternWeak => {
                global.value_type
            }
            UnderlyingObjectKind::Alloca(_) if SIZES_COUNTED_ALLOCAS.contains(version) => {
                return base.get_size(self.function);
            }
            UnderlyingObjectKind::Alloca(alloca) if !is_counted_alloca(base.value) => {
                let InstPayload::Alloca { ty, .. } = alloca.payload() else { return None };
                ty
            }
            _ => return None,
        };
        Some(self.function.module.get_type_layout(ty).ok()?.store_size)
    }
}

fn is_counted_alloca(pointer: Value) -> bool {
    pointer
        .as_inst_with_opcode(Opcode::Alloca)
        .is_some_and(|alloca| alloca.alloca_count() != Some(1))
}

/// Whether two pointers to one address are the same value, or the same operation on the same values.
fn are_equivalent_addresses<'a>(left: Value<'a>, right: Value<'a>) -> bool {
    let is_same_operation = |(left, right): (Inst<'a>, Inst<'a>)| {
        left.opcode() == right.opcode() && left.operands().eq(right.operands())
    };
    left == right || left.as_operator().zip(right.as_operator()).is_some_and(is_same_operation)
}
