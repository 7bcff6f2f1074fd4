//! A pointer as a root and a linear offset.

use irlens_llvm::{Flags, Inst, Value, cfg::FunctionAnalyses};
use itertools::Itertools;

use super::spaces;
use crate::{
    expanded_offset::{Epoch, ExpandedOffset},
    pointer_decomposition::{
        DecomposedPointer, DerivationStep, Gep, PointerStep, decompose_pointer,
    },
    reachability::Reachability,
    underlying_object::UnderlyingObject,
};

/// The maximum number of nested recurrences that are expanded.
const MAX_LOOP_DEPTH: usize = 4;

#[derive(Clone)]
pub(super) struct Address<'a> {
    pub root: DerivationStep<'a>,
    /// The epoch of the root, which is 0 if it is not in a cycle.
    pub epoch: Epoch,
    /// The epoch of the root's operands, which may be in a cycle even if the root is not.
    pub operand_epoch: Epoch,
    /// `None` when it is unknown.
    pub offset: Option<ExpandedOffset<'a>>,
    /// The lower bound on the offset that `nuw` implies.
    pub min_offset: Option<i128>,
    /// An address space of the pointer or its root that maps to a single memory region of the
    /// target.
    pub space: Option<u32>,
    /// The pointer is not in its root's address space.
    pub changes_space: bool,
    /// A cast narrows the width in which `offset` is computed. Equal offsets then prove no overlap.
    pub is_offset_modular: bool,
}

impl<'a> Address<'a> {
    /// A pointer that a loop advances by a constant becomes `start + stride × iteration count`.
    pub(super) fn from_pointer(function: &FunctionAnalyses<'a>, pointer: Value<'a>) -> Self {
        let mut address = Address::from_decomposition(function, pointer);
        for _ in 0..MAX_LOOP_DEPTH {
            let PointerStep::Phi(phi) = address.root.step else { break };
            let Some((start, increment)) = match_recurrence(function, phi) else { break };
            let is_offset_modular = address.is_offset_modular;
            address = Address::from_decomposition(function, start)
                .add_offset(Some(&increment))
                .add_offset(address.offset.as_ref());
            address.is_offset_modular |= is_offset_modular;
        }
        let target = function.module.target();
        let spaces = [pointer, address.root.value].map(|value| value.ty().address_space());
        address.changes_space = spaces[0] != spaces[1];
        address.space = spaces
            .into_iter()
            .flatten()
            .find(|&space| spaces::find_memory_region(target, space).is_some());
        address
    }

    fn from_decomposition(function: &FunctionAnalyses<'a>, pointer: Value<'a>) -> Self {
        let decomposed = decompose_pointer(function, pointer);
        let offset = (decomposed.offset.as_ref()).and_then(|offset| {
            ExpandedOffset::from_offset(offset, decomposed.index_bits, decomposed.wrap_flags)
        });
        let is_monotonic = offset.is_some()
            && decomposed.wrap_flags.contains(Flags::NUW)
            && !decomposed.crosses_address_space();
        let min_offset = match &decomposed.offset {
            Some(offset) if is_monotonic => Some(offset.constant),
            _ => None,
        };
        let is_offset_modular = may_drop_high_bits(function, &decomposed);
        Address {
            root: decomposed.root,
            epoch: 0,
            operand_epoch: 0,
            offset,
            min_offset,
            space: None,
            changes_space: false,
            is_offset_modular,
        }
    }

    pub(super) fn underlying_object(&self) -> Option<&UnderlyingObject<'a>> {
        if let PointerStep::Base(base) = &self.root.step { Some(base) } else { None }
    }

    pub(super) fn add_offset(mut self, addend: Option<&ExpandedOffset<'a>>) -> Self {
        self.min_offset = None;
        self.offset = self.offset.zip(addend).map(|(mut offset, addend)| {
            offset.add_scaled(addend, 1);
            offset
        });
        self
    }

    /// Assigns `epoch` to every value of the address that may be in a cycle.
    pub(super) fn with_epoch(mut self, epoch: Epoch, reachability: Reachability) -> Self {
        let get_epoch = |value| if reachability.may_be_in_cycle(value) { epoch } else { 0 };
        (self.epoch, self.operand_epoch) = (get_epoch(self.root.value), epoch);
        if let Some(offset) = &mut self.offset {
            offset.set_epochs(get_epoch);
        }
        self
    }

    /// Whether both roots are provably the same address.
    pub(super) fn shares_root(&self, other: &Self) -> bool {
        let is_same_root = match (&self.root.step, &other.root.step) {
            (PointerStep::Base(first), PointerStep::Base(second)) => first == second,
            _ => self.root.value == other.root.value,
        };
        is_same_root && self.epoch == other.epoch
    }
}

/// Matches `phi` as a recurrence with a constant stride. Returns its start value and its offset
/// from it.
fn match_recurrence<'a>(
    function: &FunctionAnalyses<'a>,
    phi: Inst<'a>,
) -> Option<(Value<'a>, ExpandedOffset<'a>)> {
    let [first, _, second, _] = phi.operands().collect_array()?;
    let header = phi.block().filter(|&block| function.cfg().is_reachable(block))?;
    [(first, second), (second, first)].into_iter().find_map(|(start, next)| {
        let next = Address::from_decomposition(function, next);
        if next.root.value != phi.value() {
            return None;
        }
        let increment = next.offset?;
        let is_defined_outside_loop = function.is_available(start, phi)
            && start.as_inst().and_then(Inst::block) != Some(header);
        if !is_defined_outside_loop {
            return None;
        }
        Some((start, increment.into_recurrence(function.body.get_label(header))?))
    })
}

/// Whether a `getelementptr` on the path may add more than the narrowest index width can hold.
fn may_drop_high_bits<'a>(
    function: &FunctionAnalyses<'a>,
    decomposed: &DecomposedPointer<'a>,
) -> bool {
    if !decomposed.crosses_address_space() {
        return false;
    }
    // Half of the signed range, so that the distance between two such offsets fits too.
    let limit = 1i128 << (decomposed.index_bits.clamp(2, 100) - 2);
    let mut magnitude = 0i128;
    decomposed.path.iter().any(|derivation| {
        let PointerStep::Gep(Gep { inst, offset: Some(offset), .. }) = &derivation.step else {
            return false;
        };
        let index_bits =
            function.module.layout().index_bits(inst.ty().address_space().unwrap_or(0));
        if index_bits == decomposed.index_bits {
            return false;
        }
        let Some(linear) = ExpandedOffset::from_offset(offset, index_bits, Flags::empty()) else {
            return true;
        };
        let range = linear.compute_range(function).range;
        magnitude = magnitude.saturating_add(range.max.max(range.min.saturating_neg()));
        magnitude >= limit
    })
}
