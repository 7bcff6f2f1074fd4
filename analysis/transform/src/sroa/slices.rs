//! Collects the uses of an `alloca`'s address, and the byte range of each access.

use std::ops::Range;

use irlens_llvm::{
    BlockId, Call, Flags, Inst, InstPayload, Opcode, Type, Value,
    cfg::{FunctionAnalyses, Use},
};
use irlens_memory::{
    effects, pointer_decomposition,
    pointer_decomposition::{IdentityOp, PointerStep},
    speculation::AddressSpaceCast,
};
use itertools::Itertools;
use rustc_hash::FxHashSet;

pub(super) struct AllocaSlices<'a> {
    pub alloca: Inst<'a>,
    pub ty: Type,
    /// For a scalable type, when `vscale` is 1.
    pub size: u64,
    /// In source order.
    pub accesses: Vec<Slice<'a>>,
    /// The `alloca` and each pointer at a known offset in it.
    pub pointers: Vec<(Inst<'a>, i128)>,
    pub lifetime_markers: Vec<Inst<'a>>,
    /// The phis and selects that may yield such a pointer. Their only users are loads, phis and
    /// selects.
    pub phis_and_selects: Vec<Inst<'a>>,
}

pub(super) struct Slice<'a> {
    pub inst: Inst<'a>,
    pub bytes: Range<u64>,
    pub kind: SliceKind<'a>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum SliceKind<'a> {
    Load(Type),
    Store(Value<'a>),
    /// A `memset` with this byte.
    Memset(Value<'a>),
    CopyIn,
    CopyOut,
    /// An access that must stay in memory, such as a volatile one or one of unknown length.
    Unpromotable,
}

impl SliceKind<'_> {
    pub(super) fn ty(self) -> Option<Type> {
        match self {
            SliceKind::Load(ty) => Some(ty),
            SliceKind::Store(value) => Some(value.ty()),
            _ => None,
        }
    }

    pub(super) fn is_read(self) -> bool {
        matches!(self, SliceKind::Load(_) | SliceKind::CopyOut)
    }
}

pub(super) enum SliceError<'a> {
    NotStatic,
    Escapes(Inst<'a>),
    VariableOffset(Inst<'a>),
    Cast(u32, u32),
    OutOfBounds(Inst<'a>),
}

impl SliceError<'_> {
    pub(super) fn format_reason(&self) -> String {
        match self {
            SliceError::NotStatic => {
                "it is not a static `alloca` in the entry block, or is `inalloca` or `swifterror`"
                    .into()
            }
            SliceError::Escapes(user) => format!("`{}` needs its address", user.text()),
            SliceError::VariableOffset(gep) => {
                format!("the offset of `{}` is not constant", gep.value())
            }
            SliceError::Cast(from, to) => {
                format!("no `as:` group makes its cast from address space {from} to {to} a no-op")
            }
            SliceError::OutOfBounds(access) => format!("`{}` is out of bounds", access.text()),
        }
    }
}

/// The values that `merge`, a phi or select, may yield.
pub(super) fn iter_incoming_values(merge: Inst<'_>) -> impl Iterator<Item = Value<'_>> {
    let (skipped, stride) = if merge.opcode() == Opcode::Select { (1, 1) } else { (0, 2) };
    merge.operands().skip(skipped).step_by(stride)
}

pub(super) fn is_phi_or_select(inst: Inst) -> bool {
    matches!(inst.opcode(), Opcode::Phi | Opcode::Select)
}

impl<'a> AllocaSlices<'a> {
    pub(super) fn from_alloca(
        function: &FunctionAnalyses<'a>,
        alloca: Inst<'a>,
    ) -> Result<Self, SliceError<'a>> {
        let (ty, size) = get_static_size(function, alloca).ok_or(SliceError::NotStatic)?;
        let (accesses, lifetime_markers, phis_and_selects) = Default::default();
        let mut slices = AllocaSlices {
            alloca,
            ty,
            size,
            accesses,
            pointers: vec![(alloca, 0)],
            lifetime_markers,
            phis_and_selects,
        };
        let mut visited_merges = FxHashSet::default();
        let mut next_index = 0;
        while let Some(&(pointer, offset)) = slices.pointers.get(next_index) {
            for use_ in function.uses(pointer.value()) {
                if !is_phi_or_select(use_.inst) || visited_merges.insert(use_.inst.value()) {
                    slices.visit_use(function, use_, offset)?;
                }
            }
            next_index += 1;
        }
        next_index = 0;
        while let Some(&merge) = slices.phis_and_selects.get(next_index) {
            for user in
                function.iter_users(merge.value()).filter(|user| user.opcode() != Opcode::Load)
            {
                if !is_phi_or_select(user) {
                    return Err(SliceError::Escapes(user));
                }
                slices.phis_and_selects.extend(visited_merges.insert(user.value()).then_some(user));
            }
            next_index += 1;
        }
        slices.accesses.sort_by_key(|slice| slice.inst.id());
        // A copy within the `alloca` has two slices, and is not promoted.
        for duplicates in slices
            .accesses
            .chunk_by_mut(|first, second| first.inst == second.inst)
            .filter(|duplicates| duplicates.len() > 1)
        {
            duplicates.iter_mut().for_each(|slice| slice.kind = SliceKind::Unpromotable);
        }
        Ok(slices)
    }

    fn visit_use(
        &mut self,
        function: &FunctionAnalyses<'a>,
        use_: Use<'a>,
        offset: i128,
    ) -> Result<(), SliceError<'a>> {
        let (user, module) = (use_.inst, function.module);
        let escape_error = Err(SliceError::Escapes(user));
        match (user.opcode(), user.accessed_pointer_and_type()) {
            (Opcode::Store, _) if use_.index == 0 => escape_error,
            (Opcode::Load | Opcode::Store, Some((_, ty))) => {
                let Ok(layout) = module.get_type_layout(ty) else { return escape_error };
                if (layout.scalable || module.is_scalable(self.ty))
                    && (ty != self.ty || offset != 0)
                {
                    return escape_error;
                }
                let kind = match user.get_operand(0) {
                    _ if user.flags().contains(Flags::VOLATILE)
                        || effects::orders_other_memory(user) =>
                    {
                        SliceKind::Unpromotable
                    }
                    Some(value) if user.opcode() == Opcode::Store => SliceKind::Store(value),
                    _ => SliceKind::Load(ty),
                };
                self.add_slice(user, offset, Some(layout.store_size), kind)
            }
            (Opcode::Call, _) => user
                .as_call()
                .map_or(escape_error, |call| self.visit_call(function, call, use_.index, offset)),
            (Opcode::Phi | Opcode::Select, _) => {
                match iter_incoming_values(user).all_equal() {
                    true => self.pointers.push((user, offset)),
                    false => self.phis_and_selects.push(user),
                }
                Ok(())
            }
            _ if !user.ty().is_pointer() || user.opcode().is_call() => escape_error,
            _ => {
                let added_offset =
                    match pointer_decomposition::get_pointer_step(function, user.value()) {
                        PointerStep::Gep(gep) => gep
                            .offset
                            .and_then(|offset| offset.as_constant())
                            .ok_or(SliceError::VariableOffset(user))?,
                        PointerStep::Cast { from, to, .. }
                            if !(AddressSpaceCast { result: user.value(), from, to })
                                .preserves_facts(module) =>
                        {
                            return Err(SliceError::Cast(from, to));
                        }
                        PointerStep::Cast { .. }
                        | PointerStep::Identity { via: IdentityOp::Bitcast, .. } => 0,
                        _ => return escape_error,
                    };
                self.pointers.push((
                    user,
                    offset.checked_add(added_offset).ok_or(SliceError::OutOfBounds(user))?,
                ));
                Ok(())
            }
        }
    }

    /// `operand_index` includes the callee as operand 0.
    fn visit_call(
        &mut self,
        function: &FunctionAnalyses<'a>,
        call: Call<'a>,
        operand_index: usize,
        offset: i128,
    ) -> Result<(), SliceError<'a>> {
        let escape_error = Err(SliceError::Escapes(call.inst));
        let kind = match (call.intrinsic_name(), operand_index, call.get_argument(1)) {
            (Some("lifetime.start" | "lifetime.end"), ..) => {
                self.lifetime_markers.push(call.inst);
                return Ok(());
            }
            _ if function.module.is_scalable(self.ty) => return escape_error,
            (Some("memset" | "memset.inline"), 1, Some(byte)) => SliceKind::Memset(byte),
            (Some("memcpy" | "memcpy.inline" | "memmove"), 1, _) => SliceKind::CopyIn,
            (Some("memcpy" | "memcpy.inline" | "memmove"), 2, _) => SliceKind::CopyOut,
            _ => return escape_error,
        };
        let length = call.get_argument(2).and_then(Value::as_uint);
        let is_plain = call.arguments().len() == 4
            && call.get_argument(3).and_then(Value::as_int) == Some(0)
            && call.bundles().is_empty();
        self.add_slice(
            call.inst,
            offset,
            length,
            if is_plain && length.is_some() { kind } else { SliceKind::Unpromotable },
        )
    }

    /// If `length` is `None`, the slice extends to the end of the `alloca`.
    fn add_slice(
        &mut self,
        inst: Inst<'a>,
        offset: i128,
        length: Option<u64>,
        kind: SliceKind<'a>,
    ) -> Result<(), SliceError<'a>> {
        let bytes = || {
            let start = u64::try_from(offset).ok()?;
            let end = length.map_or(Some(self.size), |length| start.checked_add(length))?;
            (start <= end && end <= self.size).then_some(start..end)
        };
        let bytes = bytes().ok_or(SliceError::OutOfBounds(inst))?;
        self.accesses.push(Slice { inst, bytes, kind });
        Ok(())
    }
}

fn get_static_size(function: &FunctionAnalyses, alloca: Inst) -> Option<(Type, u64)> {
    let InstPayload::Alloca { ty, .. } = alloca.payload() else { return None };
    let is_plain = alloca.block() == Some(BlockId::ENTRY)
        && !alloca.flags().intersects(Flags::INALLOCA | Flags::SWIFTERROR);
    if !is_plain {
        return None;
    }
    let count = alloca.alloca_count()?;
    Some((ty, function.module.get_type_layout(ty).ok()?.alloc_size.checked_mul(count)?))
}
