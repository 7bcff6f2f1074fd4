//! Accesses outside every object that their pointer is based on.

use irlens_base::{Diagnostics, RelatedLocation, Symbol, code, wording::format_count};
use irlens_llvm::{BlockId, Call, Flags, Inst, Opcode, Value, cfg::FunctionAnalyses};
use irlens_memory::{
    effects::get_mem_intrinsic_length,
    out_of_bounds::{OutOfBoundsAccess, find_out_of_bounds_access},
    pointer_decomposition::{
        DecomposedPointer, DerivationStep, IdentityOp, PointerStep, decompose_pointer,
    },
    range::Interval,
};

use super::length_dispatch::LengthDispatch;

code! {
    /// A pointer may be used to access only the objects that it is based on, and this access is
    /// provably outside them, so it is undefined even if other memory lies at that address. A pointer
    /// may leave its object and come back. To reach another object by arithmetic, compute an integer
    /// from `ptrtoint` of that object, and cast it with `inttoptr`.
    FOREIGN_ACCESS = "foreign-access", Warning, ll: concat!(
        "@a = global [4 x i8] zeroinitializer\n",
        "define i8 @f() {\n  %p = getelementptr i8, ptr @a, i64 4\n",
        "  %v = load i8, ptr %p\n  ret i8 %v\n}"
    );
}

/// Checks the pointers of a `memcpy`, `memmove` or `memset` whose length is a constant.
pub(super) fn check_call<'a>(
    function: &FunctionAnalyses<'a>,
    dispatch: &LengthDispatch<'_, 'a>,
    call: Call<'a>,
    out: &mut Diagnostics,
) {
    let Some(bytes) = get_mem_intrinsic_length(call).and_then(Value::as_uint) else { return };
    for pointer in call.arguments().filter(|argument| argument.ty().is_pointer()) {
        check_access(
            function,
            dispatch,
            call.inst,
            &decompose_pointer(function, pointer),
            bytes,
            out,
        );
    }
}

pub(super) fn check_access<'a>(
    function: &FunctionAnalyses<'a>,
    dispatch: &LengthDispatch<'_, 'a>,
    inst: Inst<'a>,
    address: &DecomposedPointer<'a>,
    bytes: u64,
    out: &mut Diagnostics,
) {
    let Some(foreign) = find_out_of_bounds_access(function, address, bytes) else { return };
    if is_intentional(inst, address, foreign)
        || is_optimizer_artifact(dispatch, inst, bytes, foreign)
    {
        return;
    }
    let diagnostic =
        out.report(&FOREIGN_ACCESS, inst.range(), format_message(inst, address, bytes, foreign));
    let object = match foreign {
        OutOfBoundsAccess::OutsideObject { object, .. }
        | OutOfBoundsAccess::CrossObject { object, .. } => Some(object),
        OutOfBoundsAccess::Null { .. } => None,
    };
    let definition = object.and_then(|object| match object.as_global() {
        Some(name) => Some(RelatedLocation::Definition(Symbol::Global(name))),
        None => object.definition_range().map(RelatedLocation::Range),
    });
    if let Some(location) = definition {
        diagnostic.add_related(location, "the pointer is based on this object");
    }
}

/// Two kinds of access are reported only in the hover. A volatile access to null is an intentional
/// trap. An access at offset 0 with a vector type, or through a pointer `bitcast`, may overrun the
/// object, but the error is then in the type and not in the pointer.
fn is_intentional(inst: Inst, address: &DecomposedPointer, foreign: OutOfBoundsAccess) -> bool {
    let is_bitcast = |derivation: &DerivationStep| {
        matches!(derivation.step, PointerStep::Identity { via: IdentityOp::Bitcast, .. })
    };
    match foreign {
        OutOfBoundsAccess::Null { .. } => inst.flags().contains(Flags::VOLATILE),
        OutOfBoundsAccess::OutsideObject { start, .. } if start == Interval::from_constant(0) => {
            inst.accessed_pointer_and_type()
                .is_some_and(|(_, ty)| ty.is_vector() || address.path.iter().any(is_bitcast))
        }
        _ => false,
    }
}

/// Unrolling, vectorizing and inlining leave accesses behind branches that a correct program never
/// takes, such as the fourth copy of a loop over three elements. Only the hover reports these.
fn is_optimizer_artifact<'a>(
    dispatch: &LengthDispatch<'_, 'a>,
    inst: Inst<'a>,
    bytes: u64,
    foreign: OutOfBoundsAccess<'a>,
) -> bool {
    let Some(block) = inst.block().filter(|&block| block != BlockId::ENTRY) else { return false };
    match foreign {
        OutOfBoundsAccess::CrossObject { .. } => false,
        _ if inst.accessed_pointer_and_type().is_some_and(|(_, ty)| ty.is_vector()) => true,
        // InstCombine marks a path as never taken by storing `poison` through null.
        OutOfBoundsAccess::Null { .. } => {
            inst.opcode() == Opcode::Store && inst.get_operand(0).is_some_and(Value::is_undefined)
        }
        OutOfBoundsAccess::OutsideObject { object, start, .. } => dispatch
            .is_guarded_by_length_check(object, block, start.min.saturating_add(bytes.into())),
    }
}

/// The diagnostic message for an out-of-bounds access of `bytes` bytes.
pub fn format_message(
    inst: Inst,
    address: &DecomposedPointer,
    bytes: u64,
    foreign: OutOfBoundsAccess,
) -> String {
    let (opcode, pointer) = (inst.opcode().name(), address.pointer());
    match foreign {
        OutOfBoundsAccess::Null { has_offset: false } => {
            format!("this {opcode} goes through null, which is associated with no address")
        }
        OutOfBoundsAccess::Null { has_offset: true } => format!(
            "`{pointer}` is based on null, so it may access no memory; use `inttoptr` to make a \
             pointer from an address"
        ),
        OutOfBoundsAccess::CrossObject { object, other } => format!(
            "`{pointer}` points into `{other}`, but is based on `{object}` and may access only that; \
             derive it from `{other}` instead"
        ),
        OutOfBoundsAccess::OutsideObject { object, size, start } => {
            format!(
                "`{object}` has {}; this {opcode} {}",
                format_count(size, "byte"),
                format_accessed_bytes(start, bytes)
            )
        }
    }
}

fn format_accessed_bytes(Interval { min, max }: Interval, bytes: u64) -> String {
    match bytes {
        1 if min == max => format!("needs byte {min}"),
        _ if min == max => format!("needs bytes {min} to {}", min + i128::from(bytes) - 1),
        _ if max < 0 => format!("starts at byte {max} or earlier"),
        _ if min > 0 => format!("starts at byte {min} or later"),
        _ => format!("needs {bytes}"),
    }
}
