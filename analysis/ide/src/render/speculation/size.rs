//! Explains why the bytes that a load reads are not known to be dereferenceable, with suggestions.

use irlens_llvm::{AttrKind, Opcode, Value};
use irlens_memory::{
    declared_facts::DeclaredFacts,
    library::is_allocation_call,
    pointer_decomposition::{Offset, PointerStep, Term},
    range,
    range::ValueRange,
    speculation::{
        AddressPath, DereferenceableBytes, FactSource, LoadAccess, OffsetRange, SpeculationBlocker,
        SpeculationResult,
    },
    underlying_object::UnderlyingObjectKind,
};
use itertools::Itertools;

use crate::render::explanation::{
    ExplanationRenderer, describe_accessed_bytes, describe_range, format_prose_list, format_value,
    is_unbounded,
};

/// An index that ranges over more bytes than this calls for a bound, not for a larger attribute.
const MAX_SUGGESTED_RANGE: i128 = 1 << 20;

impl<'a> ExplanationRenderer<'_, 'a> {
    pub(crate) fn describe_not_dereferenceable(
        self,
        path: &AddressPath<'a>,
        access: LoadAccess<'a>,
    ) -> String {
        let end = path.last_step();
        let declared = DeclaredFacts::from_value(self.function, end.value);
        if declared.dereferenceable.max(declared.dereferenceable_or_null) > 0 {
            return format!(
                "{} is known to be dereferenceable only at its definition, on the guarded path.",
                self.format_value_with_line(end.value)
            );
        }
        let accessed_bytes = match (describe_unbounded_indices(path), end.distance) {
            (Some(unbounded), _) => format!(", and {unbounded}"),
            (None, Some(span)) => format!("; {}", describe_accessed_bytes(span, access.size)),
            (None, None) => String::new(),
        };
        let origin = match &end.step {
            PointerStep::FromInteger(_) => {
                Some("An `inttoptr` result has no known dereferenceable size.")
            }
            PointerStep::Base(base) => match base.kind {
                UnderlyingObjectKind::Call(call)
                    if is_allocation_call(self.function.module, call) =>
                {
                    Some("An allocation may have failed, or been freed.")
                }
                _ => None,
            },
            _ => None,
        };
        let first = format!(
            "{} is not known to be dereferenceable{accessed_bytes}.",
            format_value(end.value)
        );
        let advice = [origin.map(Into::into), self.suggest_dereferenceable(path, access)];
        std::iter::once(first).chain(advice.into_iter().flatten()).join(" ")
    }

    pub(crate) fn describe_out_of_bounds(
        self,
        path: &AddressPath<'a>,
        (dereferenceable, span): (DereferenceableBytes<'a>, OffsetRange),
        access: LoadAccess<'a>,
        verdict: &SpeculationResult<'a>,
    ) -> String {
        let first = match describe_unbounded_indices(path) {
            Some(unbounded) => format!(
                "{}, but {unbounded}.",
                self.describe_dereferenceable(path, dereferenceable)
            ),
            None => format!(
                "{}; {}.",
                self.describe_dereferenceable(path, dereferenceable),
                describe_accessed_bytes(span, access.size)
            ),
        };
        let offset = span.interval();
        let base =
            if let PointerStep::Base(base) = &path.last_step().step { Some(base) } else { None };
        let is_whole_object =
            base.and_then(|base| base.get_size(self.function)) == Some(dereferenceable.bytes);
        let remark = match base.map(|base| base.kind) {
            _ if offset.min != offset.max => suggest_index_bounds(path, dereferenceable, access),
            _ if is_whole_object => Some("That is outside the object.".to_owned()),
            _ if offset.min < 0 => {
                Some("No attribute covers the bytes before a pointer.".to_owned())
            }
            Some(UnderlyingObjectKind::Alloca(_)) => {
                Some("A lower bound on its element count would prove a larger size.".to_owned())
            }
            Some(UnderlyingObjectKind::Global(_)) => {
                Some("Only the size declared in this module is known.".to_owned())
            }
            _ => None,
        };
        let advice = [
            remark,
            self.describe_poison_index(path, verdict),
            self.suggest_dereferenceable(path, access),
        ];
        std::iter::once(first).chain(advice.into_iter().flatten()).join(" ")
    }

    /// The attribute that would supply the size, and what would still invalidate it.
    fn suggest_dereferenceable(
        self,
        path: &AddressPath<'a>,
        access: LoadAccess<'a>,
    ) -> Option<String> {
        let suggestion = format_dereferenceable_advice(path, access)?;
        let Some(deallocation) = path.deallocation else { return Some(suggestion) };
        let source = FactSource::Attribute(AttrKind::Dereferenceable);
        let cause = self.describe_deallocation(path.last_step().value, source, deallocation);
        Some(format!("{suggestion} Even then, {cause}"))
    }

    /// Explains an index that is bounded only if it is not poison.
    fn describe_poison_index(
        self,
        path: &AddressPath<'a>,
        verdict: &SpeculationResult<'a>,
    ) -> Option<String> {
        // An index that cannot be computed at the point has a plainer reason for lacking bounds.
        if verdict.blockers.iter().any(|blocker| matches!(blocker, SpeculationBlocker::Operand(_)))
        {
            return None;
        }
        iter_indices(path).find_map(|(index, frozen_range)| {
            let written_range = range::compute_range(self.function, index, Some(verdict.point))?;
            (is_unbounded(frozen_range) && !is_unbounded(written_range)).then(|| {
                format!(
                    "As written, {} {} or else poison, and nothing before that point rules poison out.",
                    format_value(index),
                    describe_range(written_range)
                )
            })
        })
    }
}

fn iter_indices<'a>(path: &AddressPath<'a>) -> impl Iterator<Item = (Value<'a>, ValueRange)> {
    path.steps.iter().flat_map(|path_step| path_step.indices.iter().copied())
}

/// Such as "the index `%i` has no known bounds", if some index may be huge.
fn describe_unbounded_indices(path: &AddressPath) -> Option<String> {
    let offset = path.last_step().distance?.interval();
    if offset.max.saturating_sub(offset.min) <= MAX_SUGGESTED_RANGE {
        return None;
    }
    let width = |bounds: ValueRange| bounds.signed.max - bounds.signed.min;
    let widest = iter_indices(path).map(|(_, bounds)| width(bounds)).max()?;
    let unbounded =
        iter_indices(path).filter(|&(_, bounds)| is_unbounded(bounds) || width(bounds) == widest);
    let unbounded = unbounded
        .map(|(index, bounds)| format!("{} {}", format_value(index), describe_range(bounds)));
    Some(format!("the index {}", format_prose_list(unbounded)))
}

/// The bounds that would keep the read inside the extent: on the index if there is just one.
fn suggest_index_bounds(
    path: &AddressPath,
    dereferenceable: DereferenceableBytes,
    access: LoadAccess,
) -> Option<String> {
    let max_offset = i128::from(dereferenceable.bytes.checked_sub(access.size)?);
    let mut total = Offset::default();
    for path_step in &path.steps[..dereferenceable.step_index] {
        if let PointerStep::Gep(gep) = &path_step.step {
            total.add_scaled(gep.offset.as_ref()?, 1);
        }
    }
    let (subject, min, max) = match total.terms[..] {
        [Term { index, scale }] if scale > 0 => {
            let last = max_offset.saturating_sub(total.constant).div_euclid(scale);
            (format_value(index), total.constant.div_euclid(scale).saturating_neg(), last)
        }
        _ => ("the offset".to_owned(), 0, max_offset),
    };
    (min <= max).then(|| {
        format!("A mask, or a check before that point, must keep {subject} from {min} to {max}.")
    })
}

/// Suggests the attribute or metadata that would make the base of `path` dereferenceable for
/// `access`.
fn format_dereferenceable_advice(path: &AddressPath, access: LoadAccess) -> Option<String> {
    let (size, position) = (
        compute_required_bytes(path, access)?,
        describe_attribute_position(path.last_step().value)?,
    );
    let annotation = match is_load(path.last_step().value) {
        true => format!("!dereferenceable !{{i64 {size}}}"),
        false => format!("dereferenceable({size})"),
    };
    Some(format!("`{annotation}` on {position} would supply it."))
}

/// Returns the dereferenceable bytes that the base of `path` needs, if an attribute could supply
/// them.
pub(crate) fn compute_required_bytes(path: &AddressPath, access: LoadAccess) -> Option<u64> {
    let offset = path.last_step().distance?.interval();
    let is_copy = path
        .dereferenceable
        .is_some_and(|fact| fact.source == FactSource::Attribute(AttrKind::ByVal));
    let is_plausible =
        !is_copy && offset.min >= 0 && offset.max - offset.min <= MAX_SUGGESTED_RANGE;
    if !is_plausible {
        return None;
    }
    u64::try_from(offset.max).ok()?.checked_add(access.size.max(1))
}

/// Names the position where an attribute or metadata for `pointer` would be written.
pub(super) fn describe_attribute_position(pointer: Value) -> Option<&'static str> {
    match pointer.as_inst() {
        Some(inst) if inst.opcode().is_call() => Some("the call's result"),
        Some(_) if is_load(pointer) => Some("the load that defines it"),
        None if !pointer.is_constant() => Some("the parameter"),
        _ => None,
    }
}

pub(super) fn is_load(value: Value) -> bool {
    value.as_inst_with_opcode(Opcode::Load).is_some()
}
