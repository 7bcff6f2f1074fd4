//! Traces a loaded pointer to each of its bases, and proves dereferenceability and alignment from
//! the facts about the pointers on each path.

use irlens_llvm::{AttrKind, Flags, Inst, Module, Opcode, Value};
use itertools::Itertools;

use super::{
    AddressPath, AddressStep, Deallocation, DereferenceableBytes, FactSource, KnownAlignment,
    LoadAccess, NonNullProof, OffsetRange, PoisonFix, ProgramPoint, SpeculationAnalysis,
    SpeculationBlocker, SpeculationResult, UnprovedCondition,
    facts::PointerFacts,
    lifetime::{Deallocators, FactPosition},
    poison::{FreezePlanner, iter_incoming_at},
};
use crate::{
    pointer_decomposition,
    pointer_decomposition::{Gep, MAX_STEPS, Offset, PointerStep, decompose_pointer},
    range::ValueRange,
};

/// How many pointers one query may visit, over all its paths.
const MAX_VISITED_POINTERS: usize = 256;

/// Adds to `verdict` the address paths of `read`, and the poison fixes that their proofs need.
pub(super) fn trace_address_paths<'a>(
    speculation: &SpeculationAnalysis<'_, 'a>,
    read: LoadAccess<'a>,
    verdict: &mut SpeculationResult<'a>,
) {
    let point = verdict.point;
    let (steps, cycles) = Default::default();
    let mut tracer =
        AddressTracer { speculation, read, verdict, steps, cycles, fuel: MAX_VISITED_POINTERS };
    let is_complete = tracer.trace_pointer(read.pointer, point, Some(OffsetRange::ZERO)).is_some();
    tracer.check_cycle_lifetimes();
    // Only in unreachable code can every path be a cycle.
    if !is_complete || verdict.paths.is_empty() {
        verdict.blockers.push(SpeculationBlocker::TooComplex);
    }
}

struct AddressTracer<'t, 'a> {
    speculation: &'t SpeculationAnalysis<'t, 'a>,
    read: LoadAccess<'a>,
    verdict: &'t mut SpeculationResult<'a>,
    /// The current path, starting at the loaded pointer.
    steps: Vec<AddressStep<'a>>,
    /// The steps of each cycle that carries a phi's pointer to the next iteration unchanged.
    cycles: Vec<Vec<AddressStep<'a>>>,
    fuel: usize,
}

impl<'a> AddressTracer<'_, 'a> {
    /// Traces `pointer` to a select, a phi or a base. Returns `None` if a limit is exceeded.
    fn trace_pointer(
        &mut self,
        mut pointer: Value<'a>,
        point: ProgramPoint<'a>,
        outer_distance: Option<OffsetRange>,
    ) -> Option<()> {
        let start = self.steps.len();
        // The offset is a sum of terms, so that they can cancel. It restarts at each phi, because
        // beyond one the same index may denote its value in another iteration.
        let mut total = Some(Offset::default());
        loop {
            if self.steps.len() >= MAX_STEPS {
                return None;
            }
            self.fuel = self.fuel.checked_sub(1)?;
            let index_ranges = self.steps[start..].iter().flat_map(|step| &step.indices);
            let distance = total.as_ref().and_then(|total| {
                Some(compute_offset_range(total, index_ranges)?.saturating_add(outer_distance?))
            });
            let (step, offset) = self.build_step(pointer, point, distance);
            match (&mut total, offset) {
                (Some(total), Some(offset)) => total.add_scaled(&offset, 1),
                _ => total = None,
            }
            let source = step.step.source();
            self.steps.push(step);
            match source {
                Some(source) => pointer = source,
                None => break,
            }
        }
        let result = self.trace_incoming_values();
        self.steps.truncate(start);
        result
    }

    fn build_step(
        &self,
        value: Value<'a>,
        point: ProgramPoint<'a>,
        distance: Option<OffsetRange>,
    ) -> (AddressStep<'a>, Option<Offset<'a>>) {
        let function = self.speculation.function;
        let pointer_step = pointer_decomposition::get_pointer_step(function, value);
        let mut planner = FreezePlanner::new(function);
        let mut indices = Vec::new();
        let offset = match &pointer_step {
            PointerStep::Gep(gep) => {
                self.compute_index_ranges(gep, point, &mut planner, &mut indices)
            }
            PointerStep::Masked { .. } => None,
            _ => Some(Offset::default()),
        };
        if let (PointerStep::Select { condition, .. }, Some(select)) =
            (&pointer_step, value.as_operator())
        {
            planner.freeze_if_needed(select, *condition, point);
        }
        let adds = offset.as_ref().and_then(|offset| compute_offset_range(offset, indices.iter()));
        (
            AddressStep {
                value,
                step: pointer_step,
                distance,
                step_offset: adds,
                indices,
                point,
                poison_fixes: planner.poison_fixes,
            },
            offset,
        )
    }

    /// Computes the range of each variable index. A negated index is replaced by its operand, so
    /// that the two terms can cancel.
    fn compute_index_ranges(
        &self,
        gep: &Gep<'a>,
        point: ProgramPoint<'a>,
        planner: &mut FreezePlanner<'_, 'a>,
        indices: &mut Vec<(Value<'a>, ValueRange)>,
    ) -> Option<Offset<'a>> {
        let gep_offset = gep.offset.as_ref()?;
        let index_bits = self.module().layout().index_bits(gep.inst.ty().address_space()?);
        let mut offset = Offset { constant: gep_offset.constant, ..Offset::default() };
        gep.iter_unscaled_indices()
            .for_each(|index| planner.freeze_if_needed(gep.inst, index, point));
        for term in &gep_offset.terms {
            let (user, index, scale) = match match_negation(term.index, index_bits) {
                Some((sub, negated)) => {
                    planner.drop_flags(sub, Flags::empty());
                    (sub, negated, term.scale.checked_neg()?)
                }
                None => (gep.inst, term.index, term.scale),
            };
            indices.push((index, planner.compute_operand_range(user, index, point)?));
            offset.add_term(index, scale);
        }
        Some(offset)
    }

    fn trace_incoming_values(&mut self) -> Option<()> {
        let (last, before) = self.steps.split_last()?;
        if let Some(first_visit) = before.iter().position(|step| step.value == last.value) {
            self.close_cycle(first_visit);
            return Some(());
        }
        let (point, distance) = (last.point, last.distance);
        let incoming: Vec<_> = match last.step {
            PointerStep::Select { arms, .. } => {
                arms.into_iter().dedup().map(|arm| (arm, point)).collect()
            }
            PointerStep::Phi(phi) => iter_incoming_at(self.speculation.function, phi, point)
                .take(MAX_VISITED_POINTERS + 1)
                .collect(),
            _ => Vec::new(),
        };
        let path = self.prove_dereferenceable_and_aligned();
        if incoming.is_empty() || path.unproved_conditions.is_empty() {
            self.add_path(path);
            return Some(());
        }
        incoming
            .into_iter()
            .try_for_each(|(value, point)| self.trace_pointer(value, point, distance))
    }

    /// A pointer that a loop carries unchanged inherits the facts of its initial values.
    fn close_cycle(&mut self, first_visit: usize) {
        let (first, last) = (&self.steps[first_visit], &self.steps[self.steps.len() - 1]);
        let mut cycle_offsets = self.steps[first_visit..].iter().map(|step| step.step_offset);
        let net_offset =
            cycle_offsets.try_fold(OffsetRange::ZERO, |sum, adds| Some(sum.saturating_add(adds?)));
        let mut conditions = self.iter_blocked_casts(self.steps.len()).collect_vec();
        if net_offset != Some(OffsetRange::ZERO) || !matches!(last.step, PointerStep::Phi(_)) {
            conditions.push(UnprovedCondition::LoopVariant(first.value));
        }
        let flagged = self.steps[first_visit..].iter().filter_map(as_flagged_gep);
        self.verdict.add_poison_fixes(flagged.map(|gep| PoisonFix::DropFlags(gep.inst)));
        self.verdict
            .add_poison_fixes(self.steps.iter().flat_map(|step| step.poison_fixes.iter().copied()));
        if conditions.is_empty() {
            self.cycles.push(self.steps[first_visit..].to_vec());
        } else {
            let steps = self.steps.clone();
            let path = AddressPath {
                steps,
                dereferenceable: None,
                alignment: None,
                deallocation: None,
                unproved_conditions: conditions,
            };
            self.verdict.paths.push(path);
        }
    }

    /// An object that enters a cycle must also stay allocated in each iteration.
    fn check_cycle_lifetimes(&mut self) {
        let speculation = self.speculation;
        for path in self.verdict.paths.iter_mut().filter(|path| path.unproved_conditions.is_empty())
        {
            let Some(fact) = path.dereferenceable else { continue };
            let is_entered = |cycle: &&Vec<AddressStep>| {
                path.steps[..fact.step_index].iter().any(|step| step.value == cycle[0].value)
            };
            let deallocation = self.cycles.iter().filter(is_entered).find_map(|cycle| {
                let kinds =
                    speculation.get_deallocators(path.steps[fact.step_index].value, fact.source);
                find_deallocation_after_phis(speculation, cycle, kinds)
            });
            path.unproved_conditions.extend(
                deallocation.map(|deallocation| UnprovedCondition::MaybeFreed(fact, deallocation)),
            );
        }
    }

    /// What may deallocate the object between the fact that `source` states about step `index`, and
    /// the verdict's point.
    fn find_deallocation(&self, index: usize, source: FactSource<'a>) -> Option<Deallocation<'a>> {
        let (speculation, step) = (self.speculation, &self.steps[index]);
        let kinds = speculation.get_deallocators(step.value, source);
        let start = FactPosition::from_fact(step.value, source);
        let is_stated =
            source.requires_nosync() || step.point.is_available(speculation.function, step.value);
        if is_stated
            && let Some(deallocation) =
                speculation.find_deallocation_between(kinds, start, step.point)
        {
            return Some(deallocation);
        }
        find_deallocation_after_phis(speculation, &self.steps[..index], kinds)
    }

    /// Why `fact`, which covers the bytes read, does not apply to the loaded pointer at the point.
    fn find_invalidation(&self, fact: DereferenceableBytes<'a>) -> Option<UnprovedCondition<'a>> {
        let layout = self.module().layout();
        let mut position = Some(OffsetRange::ZERO);
        for step in self.steps[..fact.step_index].iter().rev() {
            if let PointerStep::Identity { source, .. } = step.step
                && self.speculation.may_violate_constraints(step.value, source, step.point)
            {
                return Some(UnprovedCondition::MaybePoison(step.value));
            }
            if let Some(cast) = step.cast().filter(|cast| cast.preserves_facts(self.module())) {
                let commutes = cast.is_declared_noop(self.module())
                    && layout.index_bits(cast.from) == layout.index_bits(cast.to);
                if !commutes && !position.is_some_and(|range| range.is_in_bounds(0, fact.bytes)) {
                    return Some(UnprovedCondition::CastOutOfBounds(cast));
                }
            }
            position =
                position.zip(step.step_offset).map(|(before, adds)| before.saturating_add(adds));
        }
        Some(UnprovedCondition::MaybeFreed(
            fact,
            self.find_deallocation(fact.step_index, fact.source)?,
        ))
    }

    /// Searches the current path for a dereferenceability fact and an alignment fact that cover the
    /// read.
    fn prove_dereferenceable_and_aligned(&self) -> AddressPath<'a> {
        let LoadAccess { size, align, .. } = self.read;
        let distance = |index: usize| self.steps[index].distance;
        let covers_read = |fact: &DereferenceableBytes| {
            fact.non_null_proof != NonNullProof::Possible
                && distance(fact.step_index)
                    .is_some_and(|range| range.is_in_bounds(size, fact.bytes))
        };
        let aligns_read = |known: &KnownAlignment| {
            known.bytes >= align
                && distance(known.step_index).is_some_and(|range| range.known_alignment() >= align)
        };
        // Facts nearer to the base give simpler proofs. Those beyond a blocked cast prove nothing,
        // so they are tried last.
        let last = self.steps.len() - 1;
        let first_blocked = self
            .steps
            .iter()
            .position(|step| self.find_blocked_cast(step).is_some())
            .unwrap_or(last);
        let (mut fact, mut alignment, mut invalidated) = (None, None, None);
        let mut base_facts = PointerFacts::new(last);
        for index in (0..=first_blocked).rev().chain((first_blocked + 1..=last).rev()) {
            let facts = self.collect_facts(index);
            fact = fact.or_else(|| {
                facts.dereferenceable.iter().copied().filter(covers_read).find(|&candidate| {
                    let Some(condition) = self.find_invalidation(candidate) else { return true };
                    invalidated.get_or_insert((candidate, condition));
                    false
                })
            });
            alignment = alignment.or_else(|| facts.alignments.iter().copied().find(aligns_read));
            if index == last {
                base_facts = facts;
            }
            if fact.is_some() && (alignment.is_some() || align == 1) {
                break;
            }
        }
        if align <= 1 {
            alignment = None;
        }

        // Explain each missing fact.
        let (mut conditions, mut deallocation) = (Vec::new(), None);
        if let (None, Some((candidate, condition))) = (fact, invalidated) {
            fact = Some(candidate);
            conditions.push(condition);
        } else if fact.is_none() {
            fact = base_facts.dereferenceable.iter().rev().copied().max_by_key(|fact| fact.bytes);
            self.add_dereferenceability_conditions(fact, &mut conditions);
            if let PointerStep::Base(_) = self.steps[last].step {
                let source = FactSource::Attribute(AttrKind::Dereferenceable);
                deallocation = self.find_deallocation(last, source);
            }
        }
        if alignment.is_none() && align > 1 {
            alignment = base_facts.alignments.iter().rev().copied().max_by_key(|known| known.bytes);
            let known = alignment.map_or(1, |known| known.bytes);
            if known < align {
                conditions.push(UnprovedCondition::Underaligned(known));
            }
            conditions.extend(
                distance(last)
                    .filter(|range| range.known_alignment() < align)
                    .map(UnprovedCondition::MisalignedOffset),
            );
        }

        // Keep only the steps that the proof, or the explanation, refers to.
        let unknown = self.steps.iter().filter(|step| step.step_offset.is_none());
        let is_proved = conditions.is_empty()
            && fact.iter().all(covers_read)
            && alignment.iter().all(aligns_read);
        let last_needed = match is_proved {
            true => fact
                .map(|fact| fact.step_index)
                .max(alignment.map(|fact| fact.step_index))
                .unwrap_or(last),
            false => {
                conditions.extend(unknown.map(|step| UnprovedCondition::UnknownOffset(step.value)));
                last
            }
        };
        let conditions = self.iter_blocked_casts(last_needed).chain(conditions).collect();
        AddressPath {
            steps: self.steps[..=last_needed].to_vec(),
            dereferenceable: fact,
            alignment,
            deallocation,
            unproved_conditions: conditions,
        }
    }

    fn add_dereferenceability_conditions(
        &self,
        best: Option<DereferenceableBytes<'a>>,
        conditions: &mut Vec<UnprovedCondition<'a>>,
    ) {
        let Some(fact) = best else {
            return conditions.push(UnprovedCondition::NotDereferenceable);
        };
        let out_of_bounds = self.steps[fact.step_index]
            .distance
            .filter(|range| !range.is_in_bounds(self.read.size, fact.bytes));
        conditions.extend(out_of_bounds.map(|range| UnprovedCondition::OutOfBounds(fact, range)));
        conditions.extend(
            (fact.non_null_proof == NonNullProof::Possible)
                .then_some(UnprovedCondition::MaybeNull(fact)),
        );
    }

    fn collect_facts(&self, index: usize) -> PointerFacts<'a> {
        let (step, query_point) = (&self.steps[index], self.verdict.point);
        let mut facts = PointerFacts::new(index);
        self.speculation.add_definition_facts(step.value, &step.step, step.point, &mut facts);
        self.speculation.add_assume_facts(step.value, step.point, &mut facts);
        if step.point == query_point {
            self.speculation.add_access_facts(step.value, query_point, &mut facts);
        }
        facts
    }

    fn find_blocked_cast(&self, step: &AddressStep<'a>) -> Option<UnprovedCondition<'a>> {
        step.cast().filter(|cast| !cast.preserves_facts(self.module())).map(UnprovedCondition::Cast)
    }

    /// The blocked casts among the first `count` steps, starting nearest to the base.
    fn iter_blocked_casts(&self, count: usize) -> impl Iterator<Item = UnprovedCondition<'a>> {
        self.steps[..count].iter().rev().filter_map(|step| self.find_blocked_cast(step))
    }

    fn add_path(&mut self, path: AddressPath<'a>) {
        if path.unproved_conditions.is_empty()
            && let Some(fact) = path.dereferenceable
        {
            let module = self.module();
            let traversed = &path.steps[..path.steps.len() - 1];
            self.verdict.add_poison_fixes(
                traversed.iter().flat_map(|step| step.poison_fixes.iter().copied()),
            );
            self.verdict.add_poison_fixes(iter_unproved_gep_fixes(
                module,
                &path.steps[..fact.step_index],
                fact.bytes,
            ));
            if let FactSource::Access(prior) = fact.source {
                let unshared =
                    self.collect_unshared_gep_fixes(path.steps[fact.step_index].value, prior);
                self.verdict.add_poison_fixes(unshared);
            }
        }
        self.verdict.paths.push(path);
    }

    /// The access `prior` shows only that its own pointer is not poison. The flags of other GEPs
    /// that compute the same address may still make `pointer` poison.
    fn collect_unshared_gep_fixes(
        &self,
        pointer: Value<'a>,
        prior: Inst<'a>,
    ) -> Vec<PoisonFix<'a>> {
        let iter_geps = |pointer| {
            let path = decompose_pointer(self.speculation.function, pointer).path.into_iter();
            path.filter_map(|derivation| {
                if let PointerStep::Gep(gep) = derivation.step { Some(gep) } else { None }
            })
        };
        let prior_geps = prior
            .accessed_pointer_and_type()
            .into_iter()
            .flat_map(|(pointer, _)| iter_geps(pointer))
            .collect_vec();
        let has_equivalent = |gep: &Gep<'a>| {
            prior_geps.iter().any(|other| {
                // Equal offsets do not suffice: other indices may overflow where these do not.
                other.inst.operands().eq(gep.inst.operands())
                    && other.offset == gep.offset
                    && (other.inst == gep.inst || !gep.is_reduced)
                    && other.wrap_flags().contains(gep.wrap_flags())
            })
        };
        let unproved =
            iter_geps(pointer).filter(|gep| !gep.wrap_flags().is_empty() && !has_equivalent(gep));
        unproved.map(|gep| PoisonFix::DropFlags(gep.inst)).collect()
    }

    fn module(&self) -> &'a Module<'a> {
        self.speculation.function.module
    }
}

/// A deallocation between a phi of `steps` that has executed, and the point at which its result is
/// used.
fn find_deallocation_after_phis<'a>(
    speculation: &SpeculationAnalysis<'_, 'a>,
    steps: &[AddressStep<'a>],
    kinds: Deallocators,
) -> Option<Deallocation<'a>> {
    let function = speculation.function;
    steps.iter().rev().find_map(|step| match step.step {
        PointerStep::Phi(phi) if step.point.is_dominated_by(function, phi) => {
            let start = FactPosition::before_inst(phi);
            speculation.find_deallocation_between(kinds, start, step.point)
        }
        _ => None,
    })
}

/// Drops the flags of each GEP in `steps` that may leave the `bytes` dereferenceable bytes at the
/// source of the last step.
fn iter_unproved_gep_fixes<'a>(
    module: &Module,
    steps: &[AddressStep<'a>],
    bytes: u64,
) -> impl Iterator<Item = PoisonFix<'a>> {
    let is_in_bounds = move |position: Option<OffsetRange>| {
        position.is_some_and(|range| range.is_in_bounds(0, bytes))
    };
    let mut position = Some(OffsetRange::ZERO);
    steps.iter().rev().filter_map(move |step| {
        let before = position;
        position = before.zip(step.step_offset).map(|(before, adds)| before.saturating_add(adds));
        let gep = as_flagged_gep(step)?;
        let is_nonnegative = gep.inst.operands().skip(1).all(|index| match index.as_int() {
            Some(constant) => constant >= 0,
            None => {
                step.indices.iter().any(|(value, range)| *value == index && range.signed.min >= 0)
            }
        });
        // With one index there is no partial sum that could leave the object.
        let may_be_negative = gep.inst.uses().len() == 2 && !gep.wrap_flags().contains(Flags::NUW);
        // The flags also forbid overflow in each multiplication, and a lossy truncation of an index.
        let index_bits = module.layout().index_bits(gep.inst.ty().address_space().unwrap_or(0));
        let is_truncated = |index: Value<'a>| match index.as_int() {
            Some(constant) => {
                crate::linear_expression::sign_extend(constant.into(), index_bits)
                    != constant.into()
            }
            None => {
                index.ty().int_bits() > Some(index_bits)
                    && gep.iter_unscaled_indices().any(|unscaled| unscaled == index)
            }
        };
        let is_exact = !gep.is_reduced && !gep.inst.operands().skip(1).any(is_truncated);
        let are_flags_proved = is_exact
            && is_in_bounds(before)
            && is_in_bounds(position)
            && (is_nonnegative || may_be_negative);
        (!are_flags_proved).then_some(PoisonFix::DropFlags(gep.inst))
    })
}

fn as_flagged_gep<'h, 'a>(step: &'h AddressStep<'a>) -> Option<&'h Gep<'a>> {
    let PointerStep::Gep(gep) = &step.step else { return None };
    (!gep.wrap_flags().is_empty()).then_some(gep)
}

/// Matches `index` against `sub 0, %x` of width `index_bits`, and returns the `sub` and `%x`.
fn match_negation(index: Value<'_>, index_bits: u32) -> Option<(Inst<'_>, Value<'_>)> {
    let sub = index.as_inst_with_opcode(Opcode::Sub)?;
    let negated = sub.get_operand(1).filter(|negated| !negated.is_constant())?;
    (sub.get_operand(0)?.as_int() == Some(0) && index.ty().int_bits() == Some(index_bits))
        .then_some((sub, negated))
}

fn compute_offset_range<'i, 'a: 'i>(
    offset: &Offset<'a>,
    indices: impl Iterator<Item = &'i (Value<'a>, ValueRange)> + Clone,
) -> Option<OffsetRange> {
    offset.terms.iter().try_fold(OffsetRange::from_constant(offset.constant), |sum, term| {
        let (_, range) = indices.clone().find(|(index, _)| *index == term.index)?;
        Some(sum.saturating_add(OffsetRange::from_scaled_index(*range, term.scale)))
    })
}
