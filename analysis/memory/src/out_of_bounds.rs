//! Accesses that are provably outside every object that their pointer is based on, and `inbounds`
//! steps that provably leave theirs.

use irlens_llvm::{Flags, Inst, Value, cfg::FunctionAnalyses};

use super::{
    expanded_offset::ExpandedOffset,
    pointer_decomposition::{DecomposedPointer, Gep, Offset, PointerStep, decompose_pointer},
    provenance::ObjectKind,
    range::Interval,
    underlying_object::{UnderlyingObject, UnderlyingObjectKind},
};

/// The maximum number of phis, selects and `inttoptr`s looked through. It bounds the cost per
/// access.
const MAX_DEPTH: u32 = 2;
const MAX_INCOMING_VALUES: usize = 4;

/// From this bit up, an address may hold a tag that the hardware ignores, as under HWASan.
const FIRST_TAG_BIT: u32 = 56;

/// Why an access is undefined behavior. With a phi or a select, the access is undefined for every
/// incoming value, and this is the reason for the first.
#[derive(Clone, Copy, Debug)]
pub enum OutOfBoundsAccess<'a> {
    /// It starts at one of these offsets into an object of `size` bytes, and does not fit.
    OutsideObject { object: Value<'a>, size: u64, start: Interval },
    /// Adding the distance between two objects to `object` gives an address in `other`.
    CrossObject { object: Value<'a>, other: Value<'a> },
    /// It is based on null, possibly at a nonzero offset.
    Null { has_offset: bool },
}

/// Returns the reason if an access to `bytes` bytes at `pointer` is undefined whenever it executes.
pub fn find_out_of_bounds_access<'a>(
    function: &FunctionAnalyses<'a>,
    pointer: &DecomposedPointer<'a>,
    bytes: u64,
) -> Option<OutOfBoundsAccess<'a>> {
    if bytes == 0 { None } else { check_bounds_recursively(function, pointer, bytes, MAX_DEPTH) }
}

fn check_bounds_recursively<'a>(
    function: &FunctionAnalyses<'a>,
    pointer: &DecomposedPointer<'a>,
    bytes: u64,
    depth: u32,
) -> Option<OutOfBoundsAccess<'a>> {
    let check_source = |source: Value<'a>, addend: i128| {
        let constant = pointer.constant_offset()?.wrapping_add(addend);
        let mut decomposed = decompose_pointer(function, source);
        if let Some(offset) = &mut decomposed.offset {
            offset.add_constant(constant);
            offset.wrap(decomposed.index_bits.min(pointer.index_bits));
        }
        decomposed.wrap_flags = Flags::empty();
        check_bounds_recursively(function, &decomposed, bytes, depth.checked_sub(1)?)
    };
    let check_all_incoming = |incoming_values: &mut dyn Iterator<Item = Value<'a>>| {
        let first = check_source(incoming_values.next()?, 0)?;
        incoming_values
            .map(|incoming| check_source(incoming, 0))
            .all(|incoming| incoming.is_some())
            .then_some(first)
    };
    match &pointer.root.step {
        PointerStep::Base(base) => check_object_bounds(function, base, pointer, bytes),
        _ if depth == 0 || pointer.crosses_address_space() => None,
        PointerStep::Select { arms: incoming_values, .. } => {
            check_all_incoming(&mut incoming_values.iter().copied())
        }
        PointerStep::Phi(phi) if phi.uses().len() <= 2 * MAX_INCOMING_VALUES => {
            check_all_incoming(&mut phi.operands().step_by(2))
        }
        PointerStep::FromInteger(_) => {
            let (source, addend) = ExpandedOffset::match_round_trip(function, pointer.root.value)?;
            let tag_bit_count = i128::BITS - FIRST_TAG_BIT;
            let addend = addend << tag_bit_count >> tag_bit_count;
            // An `inttoptr` of null plus an offset is an absolute address.
            check_source(source, addend)
                .filter(|access| !matches!(access, OutOfBoundsAccess::Null { .. }))
        }
        _ => None,
    }
}

fn check_object_bounds<'a>(
    function: &FunctionAnalyses<'a>,
    base: &UnderlyingObject<'a>,
    pointer: &DecomposedPointer<'a>,
    bytes: u64,
) -> Option<OutOfBoundsAccess<'a>> {
    if let UnderlyingObjectKind::Null = base.kind {
        let is_invalid_null = ObjectKind::from_underlying_object(function, base)
            == ObjectKind::Nothing
            && !pointer.crosses_address_space();
        return is_invalid_null
            .then(|| OutOfBoundsAccess::Null { has_offset: pointer.constant_offset() != Some(0) });
    }
    let offset = pointer.offset.as_ref()?;
    if offset.terms.iter().any(|term| term.scale.abs() == 1)
        && let Some(other) = find_cross_object_target(function, base, pointer)
    {
        return Some(OutOfBoundsAccess::CrossObject { object: base.value, other });
    }
    let size = get_object_size(function, base)?;
    let valid_starts = Interval::new(0, i128::from(size) - i128::from(bytes));
    // Range analysis is expensive, so it runs only if the constant part alone is out of bounds.
    if valid_starts.contains(offset.constant) {
        return None;
    }
    let start = ExpandedOffset::from_offset(offset, pointer.index_bits, pointer.wrap_flags)?
        .compute_range(function)
        .range;
    let is_outside = bytes > size || start.max < 0 || start.min > valid_starts.max;
    is_outside.then_some(OutOfBoundsAccess::OutsideObject { object: base.value, size, start })
}

/// A zero-sized global marks an address, such as the start of a section, so its size is unknown.
fn get_object_size<'a>(
    function: &FunctionAnalyses<'a>,
    base: &UnderlyingObject<'a>,
) -> Option<u64> {
    base.get_size(function)
        .filter(|&size| size > 0 || !matches!(base.kind, UnderlyingObjectKind::Global(_)))
}

/// The other object, if `pointer` is `base + (other - base)` and lands inside it.
fn find_cross_object_target<'a>(
    function: &FunctionAnalyses<'a>,
    base: &UnderlyingObject<'a>,
    pointer: &DecomposedPointer<'a>,
) -> Option<Value<'a>> {
    let linear = ExpandedOffset::from_offset(
        pointer.offset.as_ref()?,
        pointer.index_bits,
        pointer.wrap_flags,
    )?;
    let (from, to) = linear.as_distance(function)?;
    let (from, to) = (decompose_pointer(function, from), decompose_pointer(function, to));
    let other = to
        .underlying_object()
        .filter(|&other| other != base && from.underlying_object() == Some(base))?;
    let start = linear.constant + to.constant_offset()? - from.constant_offset()?;
    let is_inside = start == 0 || (0..other.get_size(function)?.into()).contains(&start);
    let are_distinct = ObjectKind::from_underlying_object(function, base)
        .is_distinct_from(ObjectKind::from_underlying_object(function, other));
    // Two external declarations may resolve to one object.
    let is_declaration = |object: &UnderlyingObject| matches!(object.kind, UnderlyingObjectKind::Global(global) if !global.is_definition());
    (is_inside && are_distinct && !(is_declaration(base) && is_declaration(other)))
        .then_some(other.value)
}

/// An `inbounds` step that starts or ends outside its object, and so gives poison.
#[derive(Clone, Copy, Debug)]
pub struct PoisonGep<'a> {
    pub gep: Inst<'a>,
    pub object: Value<'a>,
    /// `None` for null, of which only the address itself is in bounds.
    pub size: Option<u64>,
    pub offset: i128,
}

/// The first `getelementptr` in the derivation of `pointer` that is provably poison.
pub fn find_poison_gep<'a>(
    function: &FunctionAnalyses<'a>,
    pointer: Value<'a>,
) -> Option<PoisonGep<'a>> {
    let decomposed = decompose_pointer(function, pointer);
    let base = decomposed.underlying_object()?;
    let size = match base.kind {
        UnderlyingObjectKind::Null
            if ObjectKind::from_underlying_object(function, base) == ObjectKind::Nothing =>
        {
            None
        }
        _ => Some(get_object_size(function, base)?),
    };
    let valid_offsets = Interval::new(0, size.unwrap_or(0).into());
    let mut total_offset = Offset::default();
    for derivation in decomposed.path.iter().rev() {
        let (gep, gep_offset) = match &derivation.step {
            PointerStep::Gep(Gep { inst, offset, .. }) => (*inst, offset.as_ref()?),
            PointerStep::Identity { .. } => continue,
            PointerStep::Cast { .. } if size.is_some() => continue,
            _ => return None,
        };
        let previous_offset = total_offset.as_constant();
        total_offset.add_scaled(gep_offset, 1);
        total_offset.wrap(decomposed.index_bits);
        let is_nonzero = gep_offset.as_constant().is_some_and(|bytes| bytes != 0);
        if is_nonzero && gep.flags().contains(Flags::INBOUNDS) {
            let mut endpoints = [previous_offset, total_offset.as_constant()].into_iter().flatten();
            if let Some(offset) = endpoints.find(|&offset| !valid_offsets.contains(offset)) {
                return Some(PoisonGep { gep, object: base.value, size, offset });
            }
        }
    }
    None
}
