//! Target types that are reinterpreted through memory.

use irlens_base::{Diagnostics, code};
use irlens_llvm::{Inst, Module, Opcode, Type, TypeKind, Value, ValueKind};
use irlens_memory::alias::AliasAnalysis;

use super::prior_accesses::{PriorAccess, find_last_store, is_clobbered_between};

code! {
    /// Memory that holds a `target(...)` or `opaque(...)` value is read as another type, or the other
    /// way round. Such types allow no casts, and what this load gives is up to the target: it may be
    /// undefined. Load the type that was stored, and convert it with one of the target's intrinsics.
    TARGET_TYPE_PUN = "target-type-pun", Warning, ll: concat!(
        "define ptr @f(target(\"spirv.Event\") %event, ptr %slot) {\n",
        "  store target(\"spirv.Event\") %event, ptr %slot\n",
        "  %raw = load ptr, ptr %slot\n  ret ptr %raw\n}"
    );
}

/// How many levels of an aggregate are searched for a target type.
const MAX_NESTING: usize = 16;

pub(super) fn check_load<'a>(
    aliases: &AliasAnalysis<'_, 'a>,
    load: Inst<'a>,
    prior_accesses: &[PriorAccess<'a>],
    out: &mut Diagnostics,
) {
    let module = aliases.function.module;
    if load.opcode() != Opcode::Load {
        return;
    }
    let Some(store) = find_last_store(prior_accesses) else { return };
    let Some(value) = store.inst.get_operand(0).filter(|value| value.ty() != load.ty()) else {
        return;
    };
    let stored = find_scalar_type_at(module, value.ty(), store.distance.max(0));
    let Some((stored, loaded)) =
        stored.zip(find_scalar_type_at(module, load.ty(), (-store.distance).max(0)))
    else {
        return;
    };
    let is_target = |ty: Type| ty.target_type().is_some();
    // Front ends initialize memory with zero or undefined constants of any type.
    if stored.conflicts_with(loaded)
        && (is_target(stored) || is_target(loaded) && !is_zero_or_undefined(value))
        && !is_clobbered_between(aliases, store.inst, load, |def| def.opcode().is_call())
    {
        let message = format!(
            "this reads memory that holds `{stored}` as `{loaded}`; a target type cannot be converted, \
             so the result is up to the target"
        );
        let note = format!("`{stored}` is stored here");
        out.report(&TARGET_TYPE_PUN, load.range(), message).add_related(store.inst.range(), note);
    }
}

fn is_zero_or_undefined(value: Value) -> bool {
    use ValueKind::{Int, Null, Poison, Undef, Zero};
    matches!(value.kind(), Int(0) | Null | Zero | Undef | Poison)
}

/// The innermost element type of `ty` that starts at or before `offset`.
fn find_scalar_type_at(module: &Module, mut ty: Type, offset: i128) -> Option<Type> {
    let mut offset = u64::try_from(offset).ok()?;
    for _ in 0..MAX_NESTING {
        if !matches!(ty.kind(), TypeKind::Array(..)) && module.get_struct_body(ty).is_none() {
            return Some(ty.scalar_type());
        }
        // In a scalable struct, only the first field has a known offset.
        let get_first_field = || Some((*module.get_struct_body(ty)?.fields.first()?, offset));
        (ty, offset) = module.find_element_at(ty, offset).or_else(get_first_field)?;
    }
    None
}
