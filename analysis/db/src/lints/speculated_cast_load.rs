//! A guarded load that LLVM may speculate above its guard, because it looks through an
//! `addrspacecast`.

use irlens_base::{Diagnostics, code};
use irlens_llvm::{
    AttrKind, AttributeIndex, BlockId, Call, Inst, Opcode, Value, cfg::FunctionAnalyses,
};
use irlens_memory::{
    effects::is_simple,
    pointer_decomposition::{DecomposedPointer, PointerStep, decompose_pointer, get_pointer_step},
    speculation::{AddressSpaceCast, LoadAccess, ProgramPoint, SpeculationAnalysis, is_pure},
    underlying_object::UnderlyingObjectKind,
};
use irlens_syntax::ll::CallingConv;
use irlens_target::{Arch, Cast, CastKind};
use itertools::Itertools;

use super::paths::forwarding::StoreToLoadForwarding;

code! {
    /// A load executes only under some condition, and LLVM would consider it speculatable only
    /// because it looks through an `addrspacecast`. LLVM assumes that the cast of a dereferenceable
    /// pointer is dereferenceable. If the cast changes the address, or the result may point to
    /// other memory, then SimplifyCFG, LICM, SROA or InstCombine can hoist the load above the
    /// condition that made it valid. The warning also marks a load that has already been
    /// speculated, so that only a `select` of its result remains of the branch, and it follows a
    /// pointer through the stack slots of unoptimized code.
    ///
    /// Make the load `volatile`, which every LLVM release honors. If the cast is a no-op on your
    /// target, declare that with an `as:` group in the data layout instead.
    SPECULATED_CAST_LOAD = "speculated-cast-load", Warning, ll: "\
define i8 @read(ptr dereferenceable(1) %any, i1 %is.local) {
entry:
  br i1 %is.local, label %local, label %done
local:
  %near = addrspacecast ptr %any to ptr addrspace(3)
  %byte = load i8, ptr addrspace(3) %near
  ret i8 %byte
done:
  ret i8 0
}";
}

/// How many stack slots a pointer is followed through.
const MAX_SLOTS: usize = 8;
/// How many uses of a load's result are searched for the `select` that replaced its guard.
const MAX_USES: usize = 32;

/// A load that LLVM considers safe to speculate only because it looks through `cast`.
pub struct SpeculationHazard<'a> {
    pub cast: AddressSpaceCast<'a>,
    /// The `select` that discards the result, if the load has already been speculated.
    pub select: Option<Inst<'a>>,
}

pub(super) fn check_cast_loads(function: &FunctionAnalyses, out: &mut Diagnostics) {
    let operators = function.body.insts().chain(function.body.expressions());
    let mut casts =
        operators.filter(|operator| operator.opcode() == Opcode::AddrSpaceCast).map(Inst::value);
    let may_be_unsound = |value| {
        AddressSpaceCast::from_step(value, &get_pointer_step(function, value))
            .is_some_and(|cast| cast.may_be_unsound(function.module))
    };
    if !casts.any(may_be_unsound) {
        return;
    }
    let finder = HazardFinder::new(function);
    for load in function.body.insts().filter(|inst| inst.opcode() == Opcode::Load) {
        if let Some(hazard) = finder.find_hazard(load) {
            report_hazard(function, load, hazard, out);
        }
    }
}

fn report_hazard(
    function: &FunctionAnalyses,
    load: Inst,
    hazard: SpeculationHazard,
    out: &mut Diagnostics,
) {
    let AddressSpaceCast { result, from, to } = hazard.cast;
    let target = function.module.target();
    let reason = match target.classify_cast(from, to) {
        Cast { kind: CastKind::Unknown, .. } => "no `as:` group declares it a no-op",
        Cast { reason, .. } => reason,
    };
    let (from, to) = (target.format_space(from), target.format_space(to));
    let version = function.module.env.versions.predicted;
    let summary = match hazard.select {
        Some(_) => "this load runs even when a `select` discards its result: LLVM".to_owned(),
        None => format!("LLVM {version} may run this load without its guard: it"),
    };
    let message =
        format!("{summary} trusts the cast from address space {from} to {to}, but {reason}");
    let diagnostic = out.report(&SPECULATED_CAST_LOAD, load.range(), message);
    if let Some(cast) = result.as_operator().filter(|cast| std::ptr::eq(cast.body, function.body)) {
        diagnostic.add_related(cast.range(), "LLVM looks through this cast");
    }
    if let Some(select) = hazard.select {
        let note = "this `select` does not guard the load; make the load `volatile` in the source";
        diagnostic.add_related(select.range(), note);
    }
}

/// Finds the [`SpeculationHazard`] of each load in one function.
pub struct HazardFinder<'f, 'a> {
    function: &'f FunctionAnalyses<'a>,
    speculation: SpeculationAnalysis<'f, 'a>,
    forwarding: StoreToLoadForwarding<'f, 'a>,
    last_unconditional_block: BlockId,
}

impl<'f, 'a> HazardFinder<'f, 'a> {
    pub fn new(function: &'f FunctionAnalyses<'a>) -> Self {
        HazardFinder {
            function,
            speculation: SpeculationAnalysis::new(function),
            forwarding: StoreToLoadForwarding::new(function),
            last_unconditional_block: find_last_unconditional_block(function),
        }
    }

    pub fn find_hazard(&self, load: Inst<'a>) -> Option<SpeculationHazard<'a>> {
        let function = self.function;
        let block = load.block().filter(|&block| function.cfg().is_reachable(block))?;
        let segments = self.trace_pointer(load.accessed_pointer_and_type()?.0);
        let is_select =
            |segment: &DecomposedPointer| matches!(segment.root.step, PointerStep::Select { .. });
        if !segments.last().is_some_and(is_select)
            && !list_casts(&segments).any(|cast| cast.may_be_unsound(function.module))
        {
            return None;
        }

        let select = self.find_discarding_select(load, &segments);
        if !function.dominators().dominates(block, self.last_unconditional_block)
            && let Some(cast) =
                self.find_trusted_cast(load, &segments, self.speculation.get_hoist_point(load))
        {
            return Some(SpeculationHazard { cast, select: None });
        }
        select?;
        Some(SpeculationHazard {
            cast: self.find_trusted_cast(load, &segments, ProgramPoint::before_inst(load))?,
            select,
        })
    }

    /// Decomposes `pointer`. While the root is a reload from a stack slot, which SROA will replace
    /// by the stored pointer, that pointer is decomposed as the next segment.
    fn trace_pointer(&self, pointer: Value<'a>) -> Vec<DecomposedPointer<'a>> {
        let decompose_stored = |segment: &DecomposedPointer<'a>| {
            let reload = segment.root.value;
            let slot = decompose_pointer(
                self.function,
                reload.as_inst_with_opcode(Opcode::Load)?.get_operand(0)?,
            );
            slot.root.value.as_inst_with_opcode(Opcode::Alloca)?;
            let stored = self.forwarding.find_stored_values(reload, |_, _| true);
            Some(decompose_pointer(self.function, stored.into_iter().exactly_one().ok()?))
        };
        let first = decompose_pointer(self.function, pointer);
        std::iter::successors(Some(first), decompose_stored).take(MAX_SLOTS).collect()
    }

    /// The possibly unsound cast that LLVM looks through to prove `load` safe at `point`.
    fn find_trusted_cast(
        &self,
        load: Inst<'a>,
        segments: &[DecomposedPointer<'a>],
        point: ProgramPoint<'a>,
    ) -> Option<AddressSpaceCast<'a>> {
        let is_hazardous = |&cast: &AddressSpaceCast<'a>| {
            cast.may_be_unsound(self.function.module) && !self.is_known_valid(cast)
        };
        let (origin, reloaded) = segments.split_last()?;
        let mut verdict = self.speculation.check_speculation_safety_at(load, point);
        if !reloaded.is_empty() {
            // An earlier access through the same cast proves the load safe, and a `volatile` load
            // is never speculated.
            if verdict.is_safe_given_operands() || !is_simple(load) {
                return None;
            }
            let read = verdict.read?;
            let offset: i128 =
                reloaded.iter().map(DecomposedPointer::constant_offset).sum::<Option<_>>()?;
            let offset = u64::try_from(offset).ok().filter(|offset| offset % read.align == 0)?;
            let size = read.size.checked_add(offset)?;
            verdict = self
                .speculation
                .check_load_safety(LoadAccess { pointer: origin.pointer(), size, ..read }, point);
        }
        let cast = list_casts(reloaded).chain(verdict.blocked_casts()).find(is_hazardous)?;
        self.speculation.predict_upstream(load, &verdict).is_safe().then_some(cast)
    }

    /// Whether the source of `cast` is known to point into the destination space: the object was
    /// defined there, or is an NVPTX `alloca` (local memory) or a kernel's parameter (global memory).
    fn is_known_valid(&self, cast: AddressSpaceCast<'a>) -> bool {
        let function = self.function;
        let Some(source) = cast.result.as_operator().and_then(|operator| operator.get_operand(0))
        else {
            return false;
        };
        let segments = self.trace_pointer(source);
        let Some(origin) = segments.last() else { return false };
        let space = origin.root.value.ty().address_space();
        if space == Some(cast.to) {
            // A round trip is valid if the cast that left the space kept the object.
            return list_casts(&segments)
                .last()
                .is_some_and(|first| !first.may_be_unsound(function.module));
        }
        match (
            function.module.target().arch(),
            space,
            cast.to,
            origin.underlying_object().map(|object| object.kind),
        ) {
            (Arch::Nvptx, Some(0), 5, Some(UnderlyingObjectKind::Alloca(_))) => true,
            (
                Arch::AmdGpu | Arch::Nvptx,
                Some(0),
                1,
                Some(UnderlyingObjectKind::Argument(index)),
            ) => {
                let parameter = AttributeIndex::Parameter(index);
                let convention = CallingConv(function.global.calling_convention);
                matches!(convention, CallingConv::AMDGPU_KERNEL | CallingConv::PTX_KERNEL)
                    && function
                        .module
                        .get_attribute(function.global, parameter, AttrKind::ByVal)
                        .is_none()
            }
            _ => false,
        }
    }

    /// The `select` that SimplifyCFG leaves of a branch around `load`: every use of the result
    /// leads, through pure instructions, to an arm of a `select`.
    fn find_discarding_select(
        &self,
        load: Inst<'a>,
        segments: &[DecomposedPointer<'a>],
    ) -> Option<Inst<'a>> {
        let (mut pending, mut selects, mut use_count) = (vec![load.value()], Vec::new(), 0);
        while let Some(value) = pending.pop() {
            for user in self.function.iter_users(value) {
                use_count += 1;
                match user.opcode() {
                    _ if use_count > MAX_USES => return None,
                    Opcode::Select if user.get_operand(0) != Some(value) => selects.push(user),
                    opcode if is_pure(opcode) => pending.push(user.value()),
                    _ if user.intrinsic_name().is_some()
                        && !user.ty().conflicts_with(value.ty()) =>
                    {
                        pending.push(user.value());
                    }
                    _ => return None,
                }
            }
        }

        // A result that both arms use is never discarded.
        if !selects.iter().map(|select| select.value()).all_unique() {
            return None;
        }
        let select = *selects.first()?;
        // Speculation drops this metadata, so a load that has it was unconditional in the source.
        let was_unconditional =
            ["tbaa", "noundef"].iter().any(|kind| load.get_attachment(kind).is_some());
        (!was_unconditional || self.tests_address_space(select.get_operand(0)?, segments))
            .then_some(select)
    }

    /// Whether `condition` is a call such as `llvm.amdgcn.is.shared` on the loaded object.
    fn tests_address_space(
        &self,
        condition: Value<'a>,
        segments: &[DecomposedPointer<'a>],
    ) -> bool {
        let arguments = condition.as_inst().and_then(Inst::as_call).map(Call::arguments);
        arguments.into_iter().flatten().any(|argument| {
            let root = decompose_pointer(self.function, argument).root.value;
            segments.iter().any(|segment| segment.root.value == root)
        })
    }
}

fn list_casts<'a>(
    segments: &[DecomposedPointer<'a>],
) -> impl Iterator<Item = AddressSpaceCast<'a>> {
    let steps = segments.iter().flat_map(|segment| &segment.path);
    steps.filter_map(|link| AddressSpaceCast::from_step(link.value, &link.step))
}

/// The nearest common dominator of the exit blocks. Only its dominators execute unconditionally.
fn find_last_unconditional_block(function: &FunctionAnalyses) -> BlockId {
    let (cfg, dominators) = (function.cfg(), function.dominators());
    let exits = cfg
        .reverse_postorder()
        .iter()
        .copied()
        .filter(|&block| cfg.get_successors(block).is_empty());
    let find_common_dominator = |left, right| {
        dominators
            .iter_ancestors(left)
            .find(|&ancestor| dominators.dominates(ancestor, right))
            .unwrap_or(BlockId::ENTRY)
    };
    exits.reduce(find_common_dominator).unwrap_or(BlockId::ENTRY)
}
