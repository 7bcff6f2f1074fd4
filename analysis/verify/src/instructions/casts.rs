//! The source and destination types of casts.

use irlens_base::code;
use irlens_llvm::{Inst, Module, Opcode, Type, TypeKind};

use super::operators::get_operand_type;
use crate::{
    error::{VerifierError, VerifierResult, ensure},
    keywords::find_opcode_range,
};

code! {
    /// The cast opcode is invalid for these types: `trunc` narrows an integer, `bitcast` preserves
    /// the bit width, and only `addrspacecast` changes a pointer's address space.
    INVALID_CAST = "invalid-cast", Error, ll:
        "define i64 @f(ptr %p) {\n  %n = bitcast ptr %p to i64\n  ret i64 %n\n}";
}

#[inline]
pub(crate) fn check_cast(module: &Module, inst: Inst) -> VerifierResult {
    let (opcode, from, to) = (inst.opcode(), get_operand_type(inst, 0), inst.ty());
    if to.is_unknown() {
        return Ok(());
    }
    if !is_valid_cast(opcode, from, to) {
        return Err(create_invalid_cast_error(inst, from, to));
    }
    if let (Opcode::PtrToAddr, Some(space)) = (opcode, from.scalar_type().address_space()) {
        let bits = module.layout().index_bits(space);
        ensure!(
            module.is_true_for_any_layout(
                |layout| to.scalar_type().int_bits() == Some(layout.index_bits(space))
            ) || is_in_metadata(inst),
            INVALID_CAST,
            find_opcode_range(inst),
            "invalid `ptrtoaddr` result type `{to}`: expected `i{bits}`, the address width of `{}`",
            from.scalar_type()
        );
    }
    Ok(())
}

/// Whether the constant expression `inst` is a metadata operand, which LLVM does not verify.
fn is_in_metadata(inst: Inst) -> bool {
    inst.body
        .all_md_operands()
        .any(|md| md.as_value().is_some() && md.range().contains_range(inst.range()))
}

/// Returns the size of `ty` in bits and whether it is scalable, like
/// `Type::getPrimitiveSizeInBits`. The size is 0 if it depends on the data layout.
pub(crate) fn get_primitive_size(ty: Type) -> (u64, bool) {
    let (count, scalable) = ty.element_count().unwrap_or((1, false));
    let bits = match *ty.scalar_type().kind() {
        TypeKind::Int(bits) | TypeKind::Byte(bits) => bits,
        TypeKind::Float(kind) => kind.bits(),
        TypeKind::X86Amx => 8192,
        _ => 0,
    };
    (u64::from(bits) * u64::from(count), scalable)
}

#[inline]
fn is_valid_cast(opcode: Opcode, from: Type, to: Type) -> bool {
    use Opcode::*;
    use TypeKind::*;
    if opcode == BitCast {
        return is_valid_bitcast(from, to);
    }
    from.element_count() == to.element_count()
        && match (opcode, from.scalar_type().kind(), to.scalar_type().kind()) {
            (Trunc, Int(from), Int(to)) => from > to,
            (ZExt | SExt, Int(from), Int(to)) => from < to,
            (FPTrunc, Float(from), Float(to)) => from.bits() > to.bits(),
            (FPExt, Float(from), Float(to)) => from.bits() < to.bits(),
            (AddrSpaceCast, Pointer(from), Pointer(to)) => from != to,
            (FPToUI | FPToSI, Float(_), Int(_))
            | (UIToFP | SIToFP, Int(_), Float(_))
            | (PtrToInt | PtrToAddr, Pointer(_), Int(_))
            | (IntToPtr, Int(_), Pointer(_)) => true,
            _ => false,
        }
}

fn is_valid_bitcast(from: Type, to: Type) -> bool {
    use TypeKind::*;
    let element_count = |ty: Type| ty.element_count().unwrap_or((1, false));
    match (from.scalar_type().kind(), to.scalar_type().kind()) {
        _ if from.is_aggregate() || to.is_aggregate() || to.signature().is_some() => false,
        (Target(target), _) | (_, Target(target)) if target.proposed => false,
        (Pointer(left), Pointer(right)) => {
            left == right && element_count(from) == element_count(to)
        }
        (Pointer(_), Byte(_)) | (Byte(_), Pointer(_)) => true,
        (Pointer(_), _) | (_, Pointer(_)) => false,
        _ => get_primitive_size(from) == get_primitive_size(to),
    }
}

fn describe_cast(opcode: Opcode) -> &'static str {
    use Opcode::*;
    match opcode {
        Trunc => "truncates an integer to a narrower type",
        ZExt | SExt => "extends an integer to a wider type",
        FPTrunc => "truncates a floating-point value to a narrower type",
        FPExt => "extends a floating-point value to a wider type",
        FPToUI | FPToSI => "converts a floating-point value to an integer",
        UIToFP | SIToFP => "converts an integer to a floating-point value",
        PtrToInt | PtrToAddr => "converts a pointer to an integer",
        IntToPtr => "converts an integer to a pointer",
        AddrSpaceCast => "converts a pointer to a different address space",
        _ => {
            "requires equal bit widths, and cannot convert between a pointer and a non-pointer or between address spaces"
        }
    }
}

#[cold]
fn create_invalid_cast_error(inst: Inst, from: Type, to: Type) -> VerifierError {
    let opcode = inst.opcode();
    let reason = if from.is_aggregate() || to.is_aggregate() {
        "aggregate types cannot be cast".into()
    } else if from.target_type().or(to.target_type()).is_some() {
        "target extension types cannot be cast".into()
    } else if opcode != Opcode::BitCast && from.element_count() != to.element_count() {
        "both types must have the same element count".into()
    } else if let (Opcode::BitCast, (left @ 1.., false), (right @ 1.., false)) =
        (opcode, get_primitive_size(from), get_primitive_size(to))
    {
        format!("it requires equal bit widths, but these types have {left} and {right} bits")
    } else {
        format!("it {}", describe_cast(opcode))
    };
    let message = format!("`{opcode}` cannot convert `{from}` to `{to}`: {reason}");
    let is_allowed = |candidate: &Opcode| inst.id().is_some() || candidate.is_constant_expression();
    let valid_opcodes = Opcode::iter()
        .filter(|&candidate| {
            candidate.is_cast()
                && candidate != Opcode::PtrToAddr
                && is_valid_cast(candidate, from, to)
        })
        .filter(|candidate| is_allowed(candidate) && inst.flags().is_empty());
    valid_opcodes.fold(
        VerifierError::new(&INVALID_CAST, find_opcode_range(inst), message),
        |error, candidate| error.suggest_replacement(candidate.name()),
    )
}
