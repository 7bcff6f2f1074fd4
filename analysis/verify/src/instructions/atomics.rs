//! The orderings, types and sizes of atomic operations.

use irlens_base::{Edit, TextRange, code};
use irlens_llvm::{
    Access, AtomicOrdering, AtomicOrdering::*, Flags, Inst, Module, Opcode, RmwOp, Type, TypeKind,
};
use irlens_target::VersionSet;

use super::operators::{check_operand, check_operand_type};
use crate::{
    error::{VerifierError, VerifierResult, check_condition, ensure},
    keywords::{FindKeyword, find_keyword},
    versioned::VersionedCheck,
};

code! {
    /// The operation cannot have this ordering: a load cannot release, a store cannot acquire, and
    /// a fence or read-modify-write cannot be `unordered`.
    ATOMIC_ORDERING = "atomic-ordering", Error, ll:
        "define void @f() {\n  fence monotonic\n  ret void\n}";

    /// An atomic operation requires a supported type whose size in bytes is a power of two. An
    /// atomic load or store also requires an explicit alignment.
    ATOMIC_ACCESS = "atomic-access", Error, ll:
        "define void @f(ptr %p) {\n  store atomic i24 0, ptr %p seq_cst, align 4\n  ret void\n}";
}

#[inline]
pub(super) fn check_inst(module: &Module, inst: Inst) -> VerifierResult {
    match inst.access() {
        Some(access @ Access { ordering: Some(ordering), .. }) => {
            check_atomic(module, inst, access, ordering)
        }
        _ => Ok(()),
    }
}

fn check_atomic(
    module: &Module,
    inst: Inst,
    access: Access,
    ordering: AtomicOrdering,
) -> VerifierResult {
    let opcode = inst.opcode();
    let invalid_orderings: &[_] = match opcode {
        Opcode::Load => &[Release, AcqRel],
        Opcode::Store => &[Acquire, AcqRel],
        Opcode::Fence => &[Unordered, Monotonic],
        _ => &[Unordered],
    };
    ensure!(
        !invalid_orderings.contains(&ordering),
        ATOMIC_ORDERING,
        inst.find_keyword(ordering.name()),
        "`{opcode}` cannot be `{ordering}`"
    );
    if let Some(failure @ (Unordered | Release | AcqRel)) = access.failure_ordering {
        let after_success =
            TextRange::new(inst.find_keyword(ordering.name()).end(), inst.range().end());
        let range = find_keyword(&inst.body.text, after_success, failure.name());
        let message = format!(
            "invalid `cmpxchg` failure ordering `{failure}`: expected `monotonic`, `acquire` or `seq_cst`"
        );
        return Err(VerifierError::new(&ATOMIC_ORDERING, range.unwrap_or(inst.range()), message));
    }

    // Check the operands. A fence has none.
    let Some((_, ty)) = inst.accessed_pointer_and_type() else { return Ok(()) };
    if inst.flags().contains(Flags::ELEMENTWISE) {
        ensure!(
            ordering != SeqCst,
            ATOMIC_ORDERING,
            inst.find_keyword(ordering.name()),
            "an `elementwise` operation cannot be `{ordering}`"
        );
        ensure!(
            matches!(ty.element_count(), Some((_, false))),
            ATOMIC_ACCESS,
            inst.find_keyword("elementwise"),
            "`elementwise` needs a fixed vector, not `{ty}`"
        );
    }
    if matches!(opcode, Opcode::CmpXchg | Opcode::AtomicRmw) {
        check_operand(inst, 0, Type::is_pointer, "a pointer")?;
        check_operand_type(inst, 2, ty)?;
    } else if access.align.is_none() {
        return Err(create_missing_alignment_error(module, inst, ty, ordering));
    }

    // Check the accessed type and its size.
    let range = || inst.find_keyword(&ty.to_string());
    if let Some(expected) = find_unmet_type_requirement(inst, access, ty) {
        let operation = access.operation.map_or_default(|operation| format!(" {operation}"));
        let message = format!("`{opcode}{operation}` needs {expected}, not `{ty}`");
        return Err(VerifierError::new(&ATOMIC_ACCESS, range(), message));
    }
    let Ok(layout) = module.get_type_layout(ty) else { return Ok(()) };
    let bits = layout.bits;
    ensure!(
        bits >= 8 && bits.is_power_of_two(),
        ATOMIC_ACCESS,
        range(),
        "atomic access type `{ty}` has {bits} bits: expected a power of two, at least 8"
    );
    check_condition!(
        access.operation.is_none_or(|operation| operation.is_float() || !ty.is_vector()),
        ATOMIC_ACCESS,
        range(),
        "an integer `atomicrmw` cannot operate on the vector `{ty}`"
    )
    .only_in(VersionSet::until(22))
}

fn find_unmet_type_requirement(inst: Inst, access: Access, ty: Type) -> Option<&'static str> {
    let ty = if inst.flags().contains(Flags::ELEMENTWISE) { ty.scalar_type() } else { ty };
    let is_int_or_pointer = |ty: Type| ty.is_int() || ty.is_pointer();
    let is_scalar = |ty: Type| is_int_or_pointer(ty) || ty.is_float();
    let is_scalable = ty.element_count().is_some_and(|(_, scalable)| scalable);
    let (is_valid, expected) = match (inst.opcode(), access.operation) {
        (Opcode::CmpXchg, _) => (is_int_or_pointer(ty), "an integer or a pointer"),
        (_, None) => (
            is_scalar(ty.scalar_type()) || matches!(ty.scalar_type().kind(), TypeKind::Byte(_)),
            "an integer, pointer or floating-point type to be atomic",
        ),
        (_, Some(RmwOp::Xchg)) => {
            (is_scalar(ty), "an integer, a pointer or a floating-point number")
        }
        (_, Some(operation)) if operation.is_float() => (
            ty.scalar_type().is_float() && !is_scalable,
            "a floating-point number or a fixed vector of them",
        ),
        _ => {
            (ty.scalar_type().is_int() && !is_scalable, "an integer or a fixed vector of integers")
        }
    };
    (!is_valid).then_some(expected)
}

#[cold]
fn create_missing_alignment_error(
    module: &Module,
    inst: Inst,
    ty: Type,
    ordering: AtomicOrdering,
) -> VerifierError {
    let range = inst.find_keyword(ordering.name());
    let message = format!("an atomic `{}` requires an explicit alignment", inst.opcode());
    let error = VerifierError::new(&ATOMIC_ACCESS, range, message);
    let Some(align) = module.get_abi_align(ty) else { return error };
    error.suggest_edit(
        format!("Add `align {align}`"),
        Edit::insert(range.end(), format!(", align {align}")),
    )
}
