//! The dereferenceability and alignment facts about one pointer at a program point.
//!
//! A dereferenceability fact is collected as stated. `lifetime` decides whether it is still valid
//! at a later point.

use std::borrow::Cow;

use irlens_llvm::{
    AttrKind, AttributeIndex, Flags, Global, GlobalKind, Inst, InstId, InstPayload, Linkage,
    Module, Opcode, Predicate, Value, ValueKind, cfg::Use,
};
use smallvec::SmallVec;

use super::{
    DereferenceableBytes, FactSource, KnownAlignment, NonNullProof, ProgramPoint,
    SpeculationAnalysis,
    poison::{CallConstraints, FreezePlanner},
};
use crate::{
    declared_facts::DeclaredFacts,
    effects::InstEffects,
    pointer_decomposition::{PointerStep, decompose_pointer},
    range,
    range::{MAX_USERS, collect_conditions, is_assume},
    underlying_object::{UnderlyingObject, UnderlyingObjectKind},
};

/// The parameter attributes that name the type of what the parameter points to.
pub(super) const POINTEE_ATTRIBUTES: [AttrKind; 5] = [
    AttrKind::ByVal,
    AttrKind::StructRet,
    AttrKind::ByRef,
    AttrKind::InAlloca,
    AttrKind::Preallocated,
];

/// How many instructions after the point are searched for an `llvm.assume`. It is LLVM's limit.
const MAX_LOOKAHEAD: usize = 15;

/// Each list has the facts of the pointer's own definition first.
pub(crate) struct PointerFacts<'a> {
    step_index: usize,
    pub(crate) dereferenceable: SmallVec<DereferenceableBytes<'a>, 2>,
    pub(crate) alignments: SmallVec<KnownAlignment<'a>, 2>,
}

impl<'a> PointerFacts<'a> {
    pub(crate) fn new(step_index: usize) -> Self {
        PointerFacts { step_index, dereferenceable: SmallVec::new(), alignments: SmallVec::new() }
    }

    fn add_dereferenceable(&mut self, bytes: u64, source: FactSource<'a>, null: NonNullProof<'a>) {
        self.dereferenceable.push(DereferenceableBytes {
            step_index: self.step_index,
            bytes,
            source,
            non_null_proof: null,
        });
    }

    fn add_alignment(&mut self, bytes: u64, source: FactSource<'a>) {
        self.alignments.push(KnownAlignment { step_index: self.step_index, bytes, source });
    }
}

impl<'a> SpeculationAnalysis<'_, 'a> {
    /// Adds the facts that the definition of `pointer` states.
    pub(crate) fn add_definition_facts(
        &self,
        pointer: Value<'a>,
        step: &PointerStep<'a>,
        point: ProgramPoint<'a>,
        facts: &mut PointerFacts<'a>,
    ) {
        let declared = DeclaredFacts::from_value(self.function, pointer);
        if let Some(bytes) = declared.align {
            facts.add_alignment(bytes, FactSource::Attribute(AttrKind::Alignment));
        }
        // The attributes of a call or load apply only at its position, and are dropped if it moves.
        if point.is_available(self.function, pointer) {
            if declared.dereferenceable > 0 {
                let source = FactSource::Attribute(AttrKind::Dereferenceable);
                facts.add_dereferenceable(
                    declared.dereferenceable,
                    source,
                    NonNullProof::Irrelevant,
                );
            }
            if declared.dereferenceable_or_null > declared.dereferenceable {
                let source = FactSource::Attribute(AttrKind::DereferenceableOrNull);
                let is_declared = declared.nonnull
                    || declared.dereferenceable > 0 && self.is_null_invalid(pointer);
                let null = if is_declared {
                    NonNullProof::Declared
                } else {
                    self.prove_non_null(pointer, point)
                };
                facts.add_dereferenceable(declared.dereferenceable_or_null, source, null);
            }
        }
        if let PointerStep::Base(base) = step {
            self.add_object_facts(*base, point, facts);
        }
    }

    fn add_object_facts(
        &self,
        base: UnderlyingObject<'a>,
        point: ProgramPoint<'a>,
        facts: &mut PointerFacts<'a>,
    ) -> Option<()> {
        let module = self.function.module;
        match base.kind {
            UnderlyingObjectKind::Alloca(alloca) => {
                let InstPayload::Alloca { ty, align } = alloca.payload() else { return None };
                let layout = module.get_type_layout(ty).ok()?;
                facts.add_alignment(
                    align.map_or(layout.align.preferred, |align| align.bytes()),
                    FactSource::Object,
                );
                let compute_count_range = |count| {
                    range::compute_range(
                        self.function,
                        count,
                        Some(ProgramPoint::before_inst(alloca)),
                    )
                };
                let count = alloca
                    .get_operand(0)
                    .map_or(Some(1), |count| Some(compute_count_range(count)?.unsigned.min))?;
                let bytes = layout.alloc_size.checked_mul(u64::try_from(count).ok()?)?;
                facts.add_dereferenceable(bytes, FactSource::Object, NonNullProof::Irrelevant);
            }
            UnderlyingObjectKind::Global(global) if global.kind == GlobalKind::Variable => {
                facts.add_alignment(get_variable_alignment(module, global)?, FactSource::Object);
                let null = match global.linkage {
                    Linkage::ExternWeak => self.prove_non_null(base.value, point),
                    _ => NonNullProof::Irrelevant,
                };
                facts.add_dereferenceable(
                    module.get_alloc_size(global.value_type)?,
                    FactSource::Object,
                    null,
                );
            }
            UnderlyingObjectKind::Argument(index) => {
                let (kind, ty) = POINTEE_ATTRIBUTES.into_iter().find_map(|kind| {
                    let attribute = module.get_attribute(
                        self.function.global,
                        AttributeIndex::Parameter(index),
                        kind,
                    )?;
                    Some((kind, attribute.as_type()?))
                })?;
                let layout = module.get_type_layout(ty).ok()?;
                facts.add_dereferenceable(
                    layout.store_size,
                    FactSource::Attribute(kind),
                    NonNullProof::Irrelevant,
                );
                if kind == AttrKind::StructRet && facts.alignments.is_empty() {
                    facts.add_alignment(layout.align.abi, FactSource::Attribute(kind));
                }
            }
            _ => {}
        }
        Some(())
    }

    /// Whether `result`, a call that returns `source`, may be poison because of its attributes.
    pub(super) fn may_violate_constraints(
        &self,
        result: Value<'a>,
        source: Value<'a>,
        point: ProgramPoint<'a>,
    ) -> bool {
        let Some(required) = CallConstraints::from_result(self.function, result, source) else {
            return false;
        };
        if !FreezePlanner::new(self.function).may_be_poison(result, point) {
            return false;
        }
        let decomposed = decompose_pointer(self.function, source);
        let offset = decomposed.constant_offset().and_then(|offset| u64::try_from(offset).ok());
        let Some(offset) = offset else { return true };
        let mut facts = PointerFacts::new(0);
        self.add_definition_facts(decomposed.root.value, &decomposed.root.step, point, &mut facts);
        let known_align = facts.alignments.iter().map(|known| known.bytes).max().unwrap_or(1);
        let is_aligned = known_align >= required.align && offset.is_multiple_of(required.align);
        let is_nonnull = self.is_null_invalid(source)
            && facts
                .dereferenceable
                .iter()
                .any(|fact| fact.non_null_proof != NonNullProof::Possible && offset < fact.bytes);
        !is_aligned || required.nonnull && !is_nonnull
    }

    /// Adds the facts of the `llvm.assume` bundles that apply at `point`.
    pub(crate) fn add_assume_facts(
        &self,
        pointer: Value<'a>,
        point: ProgramPoint<'a>,
        facts: &mut PointerFacts<'a>,
    ) {
        for (assume, tag, constants) in self.iter_assumptions(pointer, point) {
            let source = FactSource::Assume(assume);
            match (&*tag, &constants[..]) {
                ("align", &[bytes] | &[bytes, 0]) if bytes.is_power_of_two() => {
                    facts.add_alignment(bytes, source);
                }
                ("dereferenceable", &[bytes]) => {
                    facts.add_dereferenceable(bytes, source, NonNullProof::Irrelevant)
                }
                _ => {}
            }
        }
    }

    /// Adds the facts that dominating loads and stores of the same address imply.
    pub(super) fn add_access_facts(
        &self,
        pointer: Value<'a>,
        point: ProgramPoint<'a>,
        facts: &mut PointerFacts<'a>,
    ) {
        let accesses = self.iter_prior_accesses(pointer, point);
        let (mut size, mut align) = (0, 0);
        for prior in accesses.filter(|prior| prior.has_same_casts) {
            let source = FactSource::Access(prior.inst);
            if prior.read.align > align {
                align = prior.read.align;
                facts.add_alignment(align, source);
            }
            if prior.read.size > size {
                size = prior.read.size;
                facts.add_dereferenceable(size, source, NonNullProof::Irrelevant);
            }
        }
    }

    /// Each `llvm.assume` bundle about `pointer` that applies at `point`: its call, tag and
    /// constants.
    fn iter_assumptions(
        &self,
        pointer: Value<'a>,
        point: ProgramPoint<'a>,
    ) -> impl Iterator<Item = (Inst<'a>, Cow<'static, str>, SmallVec<u64, 2>)> {
        self.iter_uses(pointer).filter_map(move |Use { inst, index }| {
            let bundles = inst.as_call()?.bundles();
            let bundle = bundles.iter().find(|bundle| bundle.operands.start == index)?;
            let constants =
                bundle.operands.clone().skip(1).map(|index| inst.get_operand(index)?.as_uint());
            let is_applicable = is_assume(inst)
                && (point.is_dominated_by(self.function, inst)
                    || self.is_guaranteed_to_follow(inst, point));
            is_applicable.then_some((
                inst,
                bundle.tag.unquoted(),
                constants.collect::<Option<_>>()?,
            ))
        })
    }

    /// Whether `inst` is at most `MAX_LOOKAHEAD` instructions after `point` in its block, and
    /// nothing in between can throw, diverge or free.
    fn is_guaranteed_to_follow(&self, inst: Inst<'a>, point: ProgramPoint<'a>) -> bool {
        let (Some(first), Some(last)) = (point.next.id(), inst.id()) else { return false };
        let preserves_facts = |id: u32| {
            let between = self.function.body.get_inst(InstId::from_u32(id));
            let effects = InstEffects::from_inst(self.function.module, between);
            effects.is_guaranteed_to_transfer_execution() && !effects.may_free()
        };
        let mut between = first.as_u32()..last.as_u32();
        inst.block() == Some(point.block())
            && first < last
            && between.len() <= MAX_LOOKAHEAD
            && between.all(preserves_facts)
    }

    fn prove_non_null(&self, pointer: Value<'a>, point: ProgramPoint<'a>) -> NonNullProof<'a> {
        let checked =
            collect_conditions(self.function, pointer, point).into_iter().find(|condition| {
                condition.other.kind() == ValueKind::Null
                    && matches!(condition.predicate, Predicate::Ne | Predicate::Ugt)
            });
        let assumed = || self.iter_assumptions(pointer, point).find(|(_, tag, _)| tag == "nonnull");
        let used = || {
            self.iter_uses(pointer).find(|&used| {
                self.requires_non_null(used) && point.is_dominated_by(self.function, used.inst)
            })
        };
        (checked.map(|condition| condition.guard))
            .or_else(|| Some(assumed()?.0))
            .or_else(|| Some(used()?.inst))
            .map_or(NonNullProof::Possible, NonNullProof::RuledOut)
    }

    /// Whether null in this operand is undefined behavior.
    fn requires_non_null(&self, Use { inst, index }: Use<'a>) -> bool {
        let is_invalid =
            || inst.get_operand(index).is_some_and(|pointer| self.is_null_invalid(pointer));
        if let Some(call) = inst.as_call() {
            let Some(argument) = index.checked_sub(1) else { return false };
            let slot = AttributeIndex::Parameter(argument as u32);
            let has_attribute =
                |kind| self.function.module.find_call_attribute(call, slot, kind).is_some();
            return has_attribute(AttrKind::NonNull) && has_attribute(AttrKind::NoUndef)
                || has_attribute(AttrKind::Dereferenceable) && is_invalid();
        }
        let is_address = matches!((inst.opcode(), index), (Opcode::Load, 0) | (Opcode::Store, 1));
        is_address && !inst.flags().contains(Flags::VOLATILE) && is_invalid()
    }

    fn is_null_invalid(&self, pointer: Value<'a>) -> bool {
        pointer.ty().address_space() == Some(0)
            && !self.has_function_attribute(AttrKind::NullPointerIsValid)
    }

    fn iter_uses(&self, pointer: Value<'a>) -> impl Iterator<Item = Use<'a>> {
        let is_local = std::ptr::eq(pointer.body, self.function.body);
        is_local.then(|| self.function.uses(pointer).take(MAX_USERS)).into_iter().flatten()
    }
}

/// A variable without `align` has its preferred alignment only if this is a strong definition.
fn get_variable_alignment(module: &Module, variable: &Global) -> Option<u64> {
    const LARGE_GLOBAL_ALIGN: u64 = 16;
    if let Some(align) = variable.align {
        return Some(align.bytes());
    }
    let layout = module.get_fixed_layout(variable.value_type)?;
    let is_strong = variable.linkage.is_local()
        || matches!(variable.linkage, Linkage::External | Linkage::Appending);
    Some(match variable.is_definition() && is_strong {
        true if layout.bits > 8 * LARGE_GLOBAL_ALIGN => {
            layout.align.preferred.max(LARGE_GLOBAL_ALIGN)
        }
        true => layout.align.preferred,
        false => layout.align.abi,
    })
}
