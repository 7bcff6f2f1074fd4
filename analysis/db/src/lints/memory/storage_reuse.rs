//! Heuristics for memory that is given a new type intentionally, as by a tagged union or a free list.

use irlens_llvm::{Inst, InstId, InstPayload, ModRef, Opcode, Type, TypeKind, Value};
use irlens_memory::{
    alias::{AliasAnalysis, CrossIteration, MemoryLocation},
    pointer_decomposition::{DecomposedPointer, decompose_pointer},
    underlying_object::UnderlyingObjectKind,
};

use crate::lints::paths::guards::{collect_inputs, list_guards};

/// How many instructions between two stores are searched for a read.
const MAX_SCANNED_INSTS: u32 = 512;
/// How many instructions on each side of a store are searched for the store of a discriminant.
const MAX_DISTANCE: usize = 16;
/// How many users of a loaded value are searched.
const MAX_USERS: usize = 32;
/// How many of the nearest guards of a load are searched for a test of a discriminant.
const MAX_GUARDS: usize = 4;

/// Whether `store` may begin a new value's lifetime in the bytes that `prior_access` accessed.
pub(super) fn may_reuse_storage<'a>(
    aliases: &AliasAnalysis<'_, 'a>,
    prior_access: Inst<'a>,
    store: Inst<'a>,
) -> bool {
    let Some((pointer, _)) = store.accessed_pointer_and_type() else { return false };
    let address = decompose_pointer(aliases.function, pointer);
    !has_declared_type(&address)
        && (may_be_consumed(aliases, prior_access, store)
            || sets_discriminant(aliases, store, &address))
}

/// Whether `load` runs only after a test of another field of its object, as a union's member does.
pub(super) fn is_guarded_by_discriminant<'a>(
    aliases: &AliasAnalysis<'_, 'a>,
    load: Inst<'a>,
) -> bool {
    let function = aliases.function;
    let find_root = |access: Inst<'a>| {
        Some(decompose_pointer(function, access.accessed_pointer_and_type()?.0).root.value)
    };
    let Some((block, root)) = load.block().zip(find_root(load)) else { return false };
    let mut inputs = list_guards(function, block).take(MAX_GUARDS).flat_map(collect_inputs);
    inputs.any(|input| input.as_inst_with_opcode(Opcode::Load).and_then(find_root) == Some(root))
}

/// A scalar variable, or an array of scalars other than bytes, keeps its type.
fn has_declared_type(address: &DecomposedPointer) -> bool {
    let mut ty = match address.underlying_object().map(|base| base.kind) {
        Some(UnderlyingObjectKind::Global(global)) => global.value_type,
        Some(UnderlyingObjectKind::Alloca(alloca))
            if let InstPayload::Alloca { ty, .. } = alloca.payload() =>
        {
            ty
        }
        _ => return false,
    };
    while let TypeKind::Array(_, element) = *ty.kind() {
        ty = element;
    }
    ty.is_float() || ty.is_pointer() || ty.is_int() && ty != Type::new_int(8)
}

/// Whether the program may have used the value of `prior_access` before `store` executes.
fn may_be_consumed<'a>(
    aliases: &AliasAnalysis<'_, 'a>,
    prior_access: Inst<'a>,
    store: Inst<'a>,
) -> bool {
    let function = aliases.function;
    if prior_access.block() != store.block() {
        return true;
    }
    if prior_access.opcode() == Opcode::Load {
        let mut users = function.iter_users(prior_access.value()).take(MAX_USERS);
        return users.any(|user| user == store || function.inst_dominates(user, store));
    }
    let Some(location) = aliases.get_location(prior_access) else { return true };
    let location = MemoryLocation { tag: None, ..location };
    let Some((start, end)) = prior_access.id().zip(store.id()) else { return true };
    let may_read = |index| {
        let inst = function.body.get_inst(InstId::from_u32(index));
        aliases.get_mod_ref(inst, &location, CrossIteration::No).access.contains(ModRef::READ)
    };
    end.as_u32() - start.as_u32() >= MAX_SCANNED_INSTS
        || (start.as_u32() + 1..end.as_u32()).any(may_read)
}

/// Whether a byte constant is stored to another field of the object, next to `store`.
fn sets_discriminant<'a>(
    aliases: &AliasAnalysis<'_, 'a>,
    store: Inst<'a>,
    address: &DecomposedPointer<'a>,
) -> bool {
    let function = aliases.function;
    let Some(block) = store.block() else { return false };
    let insts = function.body.iter_block_insts(block);
    let Some((first_id, store_id)) = insts.clone().next().and_then(Inst::id).zip(store.id()) else {
        return false;
    };
    let start = ((store_id.as_u32() - first_id.as_u32()) as usize).saturating_sub(MAX_DISTANCE);
    let is_byte_constant = |value: Value| value.ty() == Type::new_int(8) && value.is_int_constant();
    let mut stores =
        insts.skip(start).take(2 * MAX_DISTANCE).filter(|inst| inst.opcode() == Opcode::Store);
    stores.any(|other| {
        other.get_operand(0).is_some_and(is_byte_constant)
            && other.get_operand(1).map(|pointer| decompose_pointer(function, pointer)).is_some_and(
                |field| field.root.value == address.root.value && field.offset != address.offset,
            )
    })
}
