//! Basic alias analysis: compares two accesses by their underlying objects, offsets, phis and
//! selects.

use std::{borrow::Cow, iter::zip, ops::Range};

use irlens_base::AliasResult;
use irlens_llvm::{Align, Inst, Value};
use itertools::Itertools;

use super::{
    AliasAnalysis, AliasReason, AliasVerdict, CrossIteration, LocationSize, MemoryLocation,
    address::Address, spaces,
};
use crate::{
    capture_tracking::Capture,
    declared_facts::DeclaredFacts,
    expanded_offset::{Epoch, ExtensionKind},
    pointer_decomposition::PointerStep,
    provenance::ObjectKind,
    range::Interval,
    underlying_object::{UnderlyingObject, UnderlyingObjectKind},
};

/// The maximum number of incoming value pairs of phis and selects compared per query.
const MAX_INCOMING_PAIRS: usize = 48;

/// The size of an access with an unknown end: larger than any object, but far from overflow.
const UNBOUNDED_SIZE: i128 = 1 << 80;

/// One of the two accesses of a query.
#[derive(Clone)]
struct AccessedRange<'s, 'a> {
    address: Cow<'s, Address<'a>>,
    size: LocationSize,
}

impl AccessedRange<'_, '_> {
    /// The accessed byte range relative to the root, if the offset is constant.
    fn get_constant_bytes(&self) -> Option<Range<i128>> {
        let start = self.address.offset.as_ref().filter(|offset| offset.terms.is_empty())?.constant;
        Some(start..start + get_max_size(self.size)?)
    }
}

struct AliasQuery<'s, 'f, 'a> {
    analysis: &'s AliasAnalysis<'f, 'a>,
    fuel: usize,
    last_epoch: Epoch,
    /// Both locations use one SSA value as their pointer.
    is_same_pointer: bool,
}

impl<'a> AliasAnalysis<'_, 'a> {
    pub(super) fn compare_locations(
        &self,
        left: &MemoryLocation<'a>,
        right: &MemoryLocation<'a>,
        cross_iteration: CrossIteration,
    ) -> AliasVerdict<'a> {
        if left.size == LocationSize::Bytes(0) || right.size == LocationSize::Bytes(0) {
            return AliasVerdict::new_no_alias(AliasReason::Empty);
        }
        let (first, second) = (self.get_address(left.pointer), self.get_address(right.pointer));
        let second = match cross_iteration {
            CrossIteration::No => Cow::Borrowed(&*second),
            CrossIteration::Yes => {
                Cow::Owned(Address::clone(&second).with_epoch(1, self.reachability()))
            }
        };
        let is_same_pointer = left.pointer == right.pointer;
        AliasQuery { analysis: self, fuel: MAX_INCOMING_PAIRS, last_epoch: 1, is_same_pointer }
            .compare_accesses(
                &AccessedRange { address: Cow::Borrowed(&first), size: left.size },
                &AccessedRange { address: second, size: right.size },
            )
    }

    /// The first capture that may expose `local` to other code at or before `context_inst`.
    pub(super) fn find_exposure(
        &self,
        local: Value<'a>,
        context_inst: Option<Inst>,
    ) -> Option<Capture<'a>> {
        let may_precede = |capture: &Capture| {
            context_inst.is_none_or(|context_inst| {
                self.reachability().is_potentially_reachable(capture.inst, context_inst)
            })
        };
        self.get_capture_info(local).first_exposure.filter(may_precede)
    }
}

impl<'a> AliasQuery<'_, '_, 'a> {
    fn compare_accesses(
        &mut self,
        left: &AccessedRange<'_, 'a>,
        right: &AccessedRange<'_, 'a>,
    ) -> AliasVerdict<'a> {
        if left.address.shares_root(&right.address) {
            return self.compare_same_root(left, right);
        }
        let object_verdict = self.compare_objects(left, right);
        if object_verdict.result == AliasResult::No {
            return object_verdict;
        }
        self.compare_incoming_values(left, right).unwrap_or(object_verdict)
    }

    /// Compares two accesses that have the same root.
    fn compare_same_root(
        &self,
        left: &AccessedRange<'_, 'a>,
        right: &AccessedRange<'_, 'a>,
    ) -> AliasVerdict<'a> {
        let root = left.address.root.value;
        let verdict = self.compare_offsets(left, right);
        let holds_in_either_order = |predicate: fn(
            &Self,
            &AccessedRange<'_, 'a>,
            &AccessedRange<'_, 'a>,
        ) -> Option<bool>| {
            predicate(self, left, right) == Some(true) || predicate(self, right, left) == Some(true)
        };
        match verdict.result {
            AliasResult::May if holds_in_either_order(Self::covers_object) => AliasVerdict {
                result: AliasResult::Partial,
                reason: AliasReason::WholeObject(root),
            },
            AliasResult::May
                if holds_in_either_order(Self::is_disjoint_in_bounds)
                    || holds_in_either_order(Self::is_disjoint_by_nuw) =>
            {
                AliasVerdict::new_no_alias(AliasReason::Bounded { root })
            }
            _ => verdict,
        }
    }

    fn compare_offsets(
        &self,
        left: &AccessedRange<'_, 'a>,
        right: &AccessedRange<'_, 'a>,
    ) -> AliasVerdict<'a> {
        let root = left.address.root.value;
        let unknown_distance =
            |index| AliasVerdict::new_may_alias(AliasReason::UnknownDistance { root, index });
        let (Some(first), Some(second)) = (&left.address.offset, &right.address.offset) else {
            return unknown_distance(None);
        };
        let (Some(first_size), Some(second_size)) =
            (get_max_size(left.size), get_max_size(right.size))
        else {
            return unknown_distance(None);
        };
        let mut distance = second.clone();
        distance.add_scaled(first, -1);
        if distance.terms.is_empty() {
            let distance = distance.constant;
            let earlier_size = if distance < 0 { second_size } else { first_size };
            let result = match distance.abs() {
                0 => AliasResult::Must,
                separation if separation >= earlier_size => AliasResult::No,
                _ if first_size == UNBOUNDED_SIZE || second_size == UNBOUNDED_SIZE => {
                    AliasResult::May
                }
                _ => AliasResult::Partial,
            };
            let is_modular = left.address.is_offset_modular || right.address.is_offset_modular;
            if result != AliasResult::No && is_modular && !self.is_same_pointer {
                return unknown_distance(None);
            }
            return AliasVerdict { result, reason: AliasReason::Distance { root, distance } };
        }
        let offset_range = distance.compute_range(self.analysis.function);
        if offset_range.may_lie_between(-second_size, first_size) {
            let mut variables = distance.terms.iter().map(|term| term.index);
            return unknown_distance(
                variables
                    .find(|variable| variable.extension != ExtensionKind::IterationCount)
                    .map(|variable| variable.value),
            );
        }
        let Interval { min, max } = offset_range.range;
        AliasVerdict::new_no_alias(if min >= first_size || max <= -second_size {
            AliasReason::Ranges { root, distance: offset_range.range }
        } else {
            let (stride, residue) = (offset_range.modulus, offset_range.residue);
            AliasReason::Strides { root, stride, residue: residue.rem_euclid(stride.max(1)) }
        })
    }

    /// Whether `covering_access` spans the whole object, and so overlaps any `other_access` in it.
    fn covers_object(
        &self,
        covering_access: &AccessedRange<'_, 'a>,
        other_access: &AccessedRange<'_, 'a>,
    ) -> Option<bool> {
        let size = covering_access.address.underlying_object()?.get_size(self.analysis.function)?;
        Some(covering_access.size.bytes()? >= size && other_access.size.bytes().is_some())
    }

    /// Whether `variable_access` could overlap `constant_access` only by being out of bounds.
    fn is_disjoint_in_bounds(
        &self,
        variable_access: &AccessedRange<'_, 'a>,
        constant_access: &AccessedRange<'_, 'a>,
    ) -> Option<bool> {
        let object =
            i128::from(self.get_padded_size(variable_access.address.underlying_object()?)?);
        let (size, bytes) =
            (i128::from(variable_access.size.bytes()?), constant_access.get_constant_bytes()?);
        let offset_range =
            variable_access.address.offset.as_ref()?.compute_range(self.analysis.function);
        Some(
            !offset_range
                .may_lie_between((bytes.start - size).max(-1), bytes.end.min(object - size + 1)),
        )
    }

    /// Whether `nuw` implies that `variable_access` starts after the end of `constant_access`.
    fn is_disjoint_by_nuw(
        &self,
        variable_access: &AccessedRange<'_, 'a>,
        constant_access: &AccessedRange<'_, 'a>,
    ) -> Option<bool> {
        if variable_access.size == LocationSize::BeforeOrAfterPointer {
            return None;
        }
        let bytes = constant_access.get_constant_bytes()?;
        Some(bytes.start >= 0 && bytes.end <= variable_access.address.min_offset?)
    }

    /// Like LLVM, this allows for code that reads past an object's end, up to its alignment.
    fn get_padded_size(&self, base: &UnderlyingObject<'a>) -> Option<u64> {
        let align = match base.kind {
            UnderlyingObjectKind::Alloca(alloca) => alloca.align(),
            UnderlyingObjectKind::Global(global) => global.align,
            _ => None,
        };
        base.get_size(self.analysis.function)?
            .checked_next_multiple_of(align.map_or(1, Align::bytes))
    }

    fn compare_objects(
        &self,
        left: &AccessedRange<'_, 'a>,
        right: &AccessedRange<'_, 'a>,
    ) -> AliasVerdict<'a> {
        let roots = [left, right].map(|access| access.address.root.value);
        let target = self.analysis.function.module.target();
        if let Some((first, second)) = left.address.space.zip(right.address.space)
            && spaces::find_memory_region(target, first)
                != spaces::find_memory_region(target, second)
        {
            return AliasVerdict::new_no_alias(AliasReason::Spaces(first, second));
        }
        let left_verdict = self.check_objects_unreachable(left, right);
        if left_verdict.result == AliasResult::No {
            return left_verdict;
        }
        let right_verdict = self.check_objects_unreachable(right, left);
        let is_inconclusive = matches!(right_verdict.reason, AliasReason::UnknownObjects(..));
        match left_verdict.reason {
            _ if !is_inconclusive => right_verdict,
            AliasReason::UnknownObjects(..) => {
                AliasVerdict::new_may_alias(AliasReason::UnknownObjects(roots[0], roots[1]))
            }
            _ => left_verdict,
        }
    }

    /// Returns `No` if `other` cannot reach any object that `access` may be based on.
    fn check_objects_unreachable(
        &self,
        access: &AccessedRange<'_, 'a>,
        other: &AccessedRange<'_, 'a>,
    ) -> AliasVerdict<'a> {
        let root = access.address.root.value;
        let provenance = self.analysis.get_provenance(root);
        let mut verdict = AliasVerdict::new_may_alias(AliasReason::UnknownObjects(
            root,
            other.address.root.value,
        ));
        for (index, (base, object)) in
            provenance.iter_underlying_objects().into_iter().flatten().enumerate()
        {
            verdict = self.check_object_unreachable(access, base, object, other);
            if verdict.result != AliasResult::No {
                break;
            }
            if index > 0 {
                verdict.reason = AliasReason::AllIncomingValues(root);
            }
        }
        verdict
    }

    fn check_object_unreachable(
        &self,
        access: &AccessedRange<'_, 'a>,
        base: UnderlyingObject<'a>,
        object: ObjectKind,
        other: &AccessedRange<'_, 'a>,
    ) -> AliasVerdict<'a> {
        let (function, root) = (self.analysis.function, other.address.root.value);
        // Null need not stay null in another address space.
        if object == ObjectKind::Nothing && !access.address.changes_space {
            return AliasVerdict::new_no_alias(AliasReason::NoObject(base.value));
        }
        let provenance = self.analysis.get_provenance(root);
        let reasons = provenance.iter_underlying_objects().and_then(|bases| {
            let mut reasons = bases.map(|other| prove_distinct_objects((base, object), other));
            let first = reasons.next()??;
            reasons.try_fold(first, |_, next| next.map(|_| AliasReason::AllIncomingValues(root)))
        });
        if let Some(reason) = reasons {
            return AliasVerdict::new_no_alias(reason);
        }
        if object == ObjectKind::DynamicShared
            && let Some(origin) =
                provenance.origins.iter().find(|origin| origin.source.object_kind() == object)
        {
            return AliasVerdict::new_may_alias(AliasReason::DynamicShared(
                base.value,
                origin.source.value(),
            ));
        }
        if object.is_identified()
            && let Some(size) = self.get_padded_size(&base)
        {
            let bytes = other
                .size
                .bytes()
                .unwrap_or(0)
                .max(DeclaredFacts::from_value(function, root).dereferenceable);
            if size < bytes {
                return AliasVerdict::new_no_alias(AliasReason::TooSmall {
                    object: base.value,
                    bytes,
                });
            }
        }
        let local = base.value;
        if !object.is_local() || self.analysis.get_capture_info(local).is_derived(root) {
            return AliasVerdict::new_may_alias(AliasReason::UnknownObjects(local, root));
        }
        // Passes reorder `ptrtoint` and `inttoptr` freely, so a later exposure counts too.
        let definition = if provenance.may_derive_from_integer() { None } else { root.as_inst() };
        match self.analysis.find_exposure(local, definition) {
            Some(Capture { inst, .. }) => {
                AliasVerdict::new_may_alias(AliasReason::Escaped { local, capture: inst })
            }
            None => AliasVerdict::new_no_alias(AliasReason::NotEscaped { local }),
        }
    }

    /// The result common to all incoming values of a phi or select root, if there is one.
    fn compare_incoming_values(
        &mut self,
        left: &AccessedRange<'_, 'a>,
        right: &AccessedRange<'_, 'a>,
    ) -> Option<AliasVerdict<'a>> {
        let merge = if has_phi_or_select_root(left) { left } else { right }.address.root.value;
        let mut common_result = None;
        for (first, second) in self.split_incoming_values(left, right)? {
            let result = self.compare_accesses(&first, &second).result;
            if result == AliasResult::May || *common_result.get_or_insert(result) != result {
                return None;
            }
        }
        Some(AliasVerdict { result: common_result?, reason: AliasReason::AllIncomingValues(merge) })
    }

    /// The pairs of incoming values to compare. Selects on one condition, and phis in one block,
    /// are paired operand by operand.
    fn split_incoming_values<'s>(
        &mut self,
        left_access: &AccessedRange<'s, 'a>,
        right_access: &AccessedRange<'s, 'a>,
    ) -> Option<Vec<(AccessedRange<'s, 'a>, AccessedRange<'s, 'a>)>> {
        let (first, second) = (&*left_access.address, &*right_access.address);
        let is_same_condition = |condition: Value| {
            !condition.is_constant()
                && (first.operand_epoch == second.operand_epoch
                    || !self.analysis.reachability().may_be_in_cycle(condition))
        };
        let incoming_values: Vec<(Option<Value>, Option<Value>)> =
            match (&first.root.step, &second.root.step) {
                (
                    PointerStep::Select { condition, arms: incoming_values },
                    PointerStep::Select { condition: other, arms: other_values },
                ) if condition == other && is_same_condition(*condition) => {
                    zip(incoming_values.map(Some), other_values.map(Some)).collect()
                }
                (PointerStep::Phi(phi), PointerStep::Phi(other))
                    if first.epoch == second.epoch && phi.block() == other.block() =>
                {
                    self.check_fuel(*phi)?;
                    let get_other_incoming =
                        |block| Some(other.incoming().find(|incoming| incoming.1 == block)?.0);
                    let pair_incoming = |(incoming, block)| {
                        Some((Some(incoming), Some(get_other_incoming(block)?)))
                    };
                    phi.incoming().map(pair_incoming).collect::<Option<_>>()?
                }
                _ if has_phi_or_select_root(left_access) => self
                    .get_incoming_values(first)?
                    .into_iter()
                    .map(|incoming| (Some(incoming), None))
                    .collect(),
                _ => self
                    .get_incoming_values(second)?
                    .into_iter()
                    .map(|incoming| (None, Some(incoming)))
                    .collect(),
            };
        self.fuel = self.fuel.checked_sub(incoming_values.len())?;
        self.last_epoch += 1;
        let substitute = |access: &AccessedRange<'s, 'a>, incoming: Option<Value<'a>>| {
            incoming
                .map_or_else(|| access.clone(), |incoming| self.substitute_root(access, incoming))
        };
        Some(
            incoming_values
                .into_iter()
                .map(|(left, right)| {
                    (substitute(left_access, left), substitute(right_access, right))
                })
                .collect(),
        )
    }

    fn check_fuel(&self, phi: Inst) -> Option<()> {
        (phi.uses().len() <= 2 * self.fuel).then_some(())
    }

    fn get_incoming_values(&self, address: &Address<'a>) -> Option<Vec<Value<'a>>> {
        match address.root.step {
            PointerStep::Select { arms, .. } => Some(arms.into()),
            PointerStep::Phi(phi) => {
                self.check_fuel(phi)?;
                Some(phi.incoming().map(|(incoming, _)| incoming).unique().collect())
            }
            _ => None,
        }
    }

    /// `access` with its root replaced by `incoming`. The incoming value of a phi may come from an
    /// earlier iteration.
    fn substitute_root<'s>(
        &self,
        access: &AccessedRange<'s, 'a>,
        incoming: Value<'a>,
    ) -> AccessedRange<'s, 'a> {
        let merge_address = &*access.address;
        let is_phi = matches!(merge_address.root.step, PointerStep::Phi(_));
        let epoch = if is_phi { self.last_epoch } else { merge_address.operand_epoch };
        let mut address = Address::clone(&self.analysis.get_address(incoming));
        if epoch != 0 {
            address = address.with_epoch(epoch, self.analysis.reachability());
        }
        address.space = merge_address.space.or(address.space);
        address.changes_space |= merge_address.changes_space;
        address.is_offset_modular |= merge_address.is_offset_modular;
        AccessedRange {
            address: Cow::Owned(address.add_offset(merge_address.offset.as_ref())),
            size: access.size,
        }
    }
}

fn has_phi_or_select_root(access: &AccessedRange) -> bool {
    matches!(access.address.root.step, PointerStep::Select { .. } | PointerStep::Phi(_))
}

/// The maximum size of an access, or `None` if it may start before its pointer.
fn get_max_size(size: LocationSize) -> Option<i128> {
    match size {
        LocationSize::Bytes(bytes) => Some(bytes.into()),
        LocationSize::AfterPointer => Some(UNBOUNDED_SIZE),
        LocationSize::BeforeOrAfterPointer => None,
    }
}

/// The reason why two underlying objects are distinct, based only on their kinds.
fn prove_distinct_objects<'a>(
    left: (UnderlyingObject<'a>, ObjectKind),
    right: (UnderlyingObject<'a>, ObjectKind),
) -> Option<AliasReason<'a>> {
    let (first, second) = (left.0.value, right.0.value);
    (left.0 != right.0 && left.1.is_distinct_from(right.1)).then_some(match (left.1, right.1) {
        (_, ObjectKind::Argument) => AliasReason::NotFromCaller { local: first, argument: second },
        (ObjectKind::Argument, _) => AliasReason::NotFromCaller { local: second, argument: first },
        _ => AliasReason::DistinctObjects(first, second),
    })
}
