//! Proves that an `inttoptr` of `ptrtoint pointer + offset` accesses only the object of `pointer`.
//!
//! In general it may access any exposed object, and even inside one object it may take the
//! provenance of a `noalias` argument. Neither is possible inside a live stack object of the
//! function, and neither is observable in a constant global.

use irlens_llvm::{Flags, GlobalFlags, Inst, Opcode, Value};
use rustc_hash::FxHashMap;

use super::AliasAnalysis;
use crate::{
    expanded_offset::ExpandedOffset,
    pointer_decomposition::{Offset, decompose_pointer},
    provenance::ObjectKind,
    underlying_object::{UnderlyingObject, UnderlyingObjectKind},
};

/// Why a round trip may access another object than that of its source pointer.
pub enum RoundTripFailure<'a> {
    UnknownObject,
    /// This user is not a memory access through the result, so it may move the pointer.
    NonAccessUser(Inst<'a>),
    OutOfBounds(Inst<'a>),
    OutsideLifetime(Inst<'a>),
}

/// The `llvm.lifetime` calls of each object. Those with an unknown object are under `None`.
pub(super) type LifetimeMarkers<'a> = FxHashMap<Option<Value<'a>>, Vec<Inst<'a>>>;

impl<'a> AliasAnalysis<'_, 'a> {
    /// Checks that `cast`, whose address is `pointer + offset`, can take the provenance of `pointer`.
    pub fn check_round_trip(
        &self,
        cast: Inst<'a>,
        pointer: Value<'a>,
        mut offset: Offset<'a>,
    ) -> Result<(), RoundTripFailure<'a>> {
        let function = self.function;
        let decomposed = decompose_pointer(function, pointer);
        let (Some(base), Some(start)) = (decomposed.underlying_object(), &decomposed.offset) else {
            return Err(RoundTripFailure::UnknownObject);
        };
        if decomposed.crosses_address_space() || !self.has_single_provenance(base) {
            return Err(RoundTripFailure::UnknownObject);
        }
        offset.add_scaled(start, 1);
        offset.wrap(decomposed.index_bits);
        let linear = ExpandedOffset::from_offset(&offset, decomposed.index_bits, Flags::empty());
        let (size, linear) =
            base.get_size(function).zip(linear).ok_or(RoundTripFailure::UnknownObject)?;
        let range = linear.compute_range(function).range;

        for use_ in function.uses(cast.value()) {
            let user = use_.inst;
            let address_index = usize::from(user.opcode() == Opcode::Store);
            let bytes = match user.accessed_pointer_and_type() {
                Some((_, ty)) if use_.index == address_index => function.module.store_size(ty),
                _ => return Err(RoundTripFailure::NonAccessUser(user)),
            };
            let is_in_bounds =
                |bytes| range.min >= 0 && range.max <= i128::from(size) - i128::from(bytes);
            if !bytes.is_some_and(is_in_bounds) {
                return Err(RoundTripFailure::OutOfBounds(user));
            }
            if !self.is_live_at(base.value, user) {
                return Err(RoundTripFailure::OutsideLifetime(user));
            }
        }
        Ok(())
    }

    fn has_single_provenance(&self, base: &UnderlyingObject<'a>) -> bool {
        match base.kind {
            UnderlyingObjectKind::Alloca(alloca) => {
                self.memory_ssa().stack_restores.is_allocated_until_return(self.function, alloca)
            }
            UnderlyingObjectKind::Global(global) => global.flags.contains(GlobalFlags::CONSTANT),
            _ => ObjectKind::from_underlying_object(self.function, base) == ObjectKind::ByValue,
        }
    }

    /// Outside its lifetime, a stack object may share its address with another.
    fn is_live_at(&self, object: Value<'a>, access: Inst<'a>) -> bool {
        let all_markers = self.lifetime_markers.get_or_init(|| self.collect_lifetime_markers());
        if all_markers.contains_key(&None) {
            return false;
        }
        let Some(markers) = all_markers.get(&Some(object)) else { return true };
        let (starts, ends): (Vec<Inst>, Vec<Inst>) =
            markers.iter().partition(|marker| marker.intrinsic_name() == Some("lifetime.start"));
        starts.iter().any(|&start| self.function.inst_dominates(start, access))
            && !ends.iter().any(|&end| self.reachability().is_potentially_reachable(end, access))
    }

    fn collect_lifetime_markers(&self) -> LifetimeMarkers<'a> {
        let mut markers = LifetimeMarkers::default();
        for call in self.function.iter_calls() {
            if matches!(call.intrinsic_name(), Some("lifetime.start" | "lifetime.end"))
                && let Some(pointer) = call.arguments().last()
            {
                let object = self.get_address(pointer).underlying_object().map(|base| base.value);
                markers.entry(object).or_default().push(call.inst);
            }
        }
        markers
    }
}
