//! `alloca`, `load`, `store` and `getelementptr`.

use irlens_base::{Diagnostics, Edit, code, wording::format_count};
use irlens_llvm::{
    Inst, InstPayload, Module, Opcode, Type, TypeKind, Value, cfg::FunctionAnalyses,
};
use irlens_target::{Arch, VersionSet};
use itertools::Itertools;

use super::operators::{
    INVALID_INDEX, INVALID_OPERAND, check_operand, get_operand_type, is_unresolved,
};
use crate::{
    constants::{is_null_value, iter_elements, may_fold},
    error::{VerifierError, VerifierResult, check_condition, ensure},
    keywords::{FindKeyword, find_opcode_range},
    metadata::requires_logical_pointers,
    target_types::filter_versions_by_properties,
    versioned::VersionedCheck,
};

code! {
    /// The instruction requires a sized type. Opaque structs, function types and `token` are
    /// unsized.
    UNSIZED_TYPE = "unsized-type", Error, ll:
        "%file = type opaque\ndefine void @f() {\n  %p = alloca %file\n  ret void\n}";

    /// On AMDGPU the stack is in address space 5, so every `alloca` requires `addrspace(5)`.
    ALLOCA_ADDRESS_SPACE = "alloca-address-space", Error, ll:
        "target triple = \"amdgcn-amd-amdhsa\"\ndefine void @f() {\n  %p = alloca i8\n  ret void\n}";
}

#[inline]
fn check_sized_type(module: &Module, inst: Inst, ty: Type) -> VerifierResult {
    let opcode = inst.opcode();
    if module.is_sized(ty) {
        return Ok(());
    }
    let message = format!("`{opcode}` requires a sized type, but `{ty}` is unsized");
    let result =
        Err(VerifierError::new(&UNSIZED_TYPE, inst.find_keyword(&ty.to_string()), message));
    // Some target types had a size in older releases.
    match ty.target_type() {
        Some(_) => result
            .only_in(filter_versions_by_properties(ty, |properties| properties.layout.is_none())),
        None => result,
    }
}

#[inline]
pub(crate) fn check_alloca(module: &Module, inst: Inst) -> VerifierResult {
    let InstPayload::Alloca { ty, .. } = inst.payload() else { return Ok(()) };
    ensure!(
        *ty.kind() != TypeKind::X86Amx,
        INVALID_OPERAND,
        inst.find_keyword("x86_amx"),
        "`alloca` cannot allocate `x86_amx`"
    );
    check_sized_type(module, inst, ty)?;
    check_operand(inst, 0, Type::is_int, "an integer count")?;
    check_alloca_address_space(module, inst).since(21)
}

#[inline]
fn check_alloca_address_space(module: &Module, inst: Inst) -> VerifierResult {
    if !matches!(module.target().arch(), Arch::AmdGpu | Arch::R600)
        || inst.ty().address_space() == Some(5)
    {
        return Ok(());
    }
    let range = inst.find_keyword("addrspace");
    let error = VerifierError::new(
        &ALLOCA_ADDRESS_SPACE,
        range,
        "on AMDGPU, an `alloca` needs `addrspace(5)`",
    );
    if range != find_opcode_range(inst) || inst.attachments().len() > 0 {
        return Err(error);
    }
    Err(error
        .suggest_edit("Add `addrspace(5)`", Edit::insert(inst.range().end(), ", addrspace(5)")))
}

/// Checks the pointer and the accessed type of a `load` or `store`.
#[inline]
pub(crate) fn check_access(module: &Module, inst: Inst) -> VerifierResult {
    let Some((_, ty)) = inst.accessed_pointer_and_type() else { return Ok(()) };
    check_operand(
        inst,
        usize::from(inst.opcode() == Opcode::Store),
        Type::is_pointer,
        "a pointer",
    )?;
    check_sized_type(module, inst, ty)
}

#[inline]
pub(crate) fn check_gep(module: &Module, inst: Inst) -> VerifierResult {
    let InstPayload::Gep { source } = inst.payload() else { return Ok(()) };
    ensure!(
        !inst.uses().is_empty(),
        INVALID_OPERAND,
        find_opcode_range(inst),
        "`getelementptr` needs a pointer"
    );
    check_operand(inst, 0, |ty| ty.scalar_type().is_pointer(), "a pointer")?;
    let mut element_count = get_operand_type(inst, 0).element_count();
    for index in 1..inst.uses().len() {
        check_operand(inst, index, |ty| ty.scalar_type().is_int(), "an integer index")?;
        let index_element_count = get_operand_type(inst, index).element_count();
        ensure!(
            index_element_count.is_none()
                || element_count.is_none()
                || index_element_count == element_count,
            INVALID_INDEX,
            inst.uses().get_in_bounds(index).typed_range(),
            "`getelementptr` index type `{}` has a different element count than the preceding vector operands",
            get_operand_type(inst, index)
        );
        element_count = element_count.or(index_element_count);
    }
    if source.is_int() && inst.uses().len() <= 2 {
        return Ok(());
    }
    check_source_element_type(module, inst, source)
        .and_check(|| check_gep_indices(module, inst, source))
}

fn check_source_element_type(module: &Module, inst: Inst, source: Type) -> VerifierResult {
    let is_constant = inst.id().is_none();
    if !is_constant || inst.uses().len() > 1 {
        check_sized_type(module, inst, source)?;
    }
    let subject = if is_constant { "a constant `getelementptr`" } else { "`getelementptr`" };
    let is_struct = matches!(source.kind(), TypeKind::Struct(_) | TypeKind::Named(_));
    check_condition!(
        !((is_constant || is_struct) && module.is_scalable(source)),
        UNSIZED_TYPE,
        inst.find_keyword(&source.to_string()),
        "{subject} cannot have the scalable source element type `{source}`"
    )
    .since(if is_struct { 14 } else { 22 })
}

/// Checks the indices after the first against the source element type `source`.
fn check_gep_indices(module: &Module, inst: Inst, source: Type) -> VerifierResult {
    let (mut ty, mut result) = (source, Ok(()));
    for (index, operand) in inst.operands().zip(inst.uses()).skip(2) {
        if let TypeKind::Array(_, element) | TypeKind::Vector { element, .. } = *ty.kind() {
            result = result.and_check(|| {
                check_condition!(
                    !ty.is_vector()
                        || inst.id().is_none()
                        || element.int_bits().is_none_or(|bits| bits.is_multiple_of(8)),
                    INVALID_INDEX,
                    operand.typed_range(),
                    "`getelementptr` cannot index into `{ty}`: its elements are not byte-sized"
                )
                .since(23)
            });
            ty = element;
            continue;
        }
        let range = operand.typed_range();
        let Some(body) = module.get_struct_body(ty) else {
            ensure!(
                is_unresolved(module, ty),
                INVALID_INDEX,
                range,
                "too many indices: `{ty}` has no fields or elements"
            );
            return Ok(());
        };
        let Some(field) = get_field_index(index) else {
            if may_fold(index) {
                return Ok(());
            }
            let message = format!(
                "invalid index `{} {index}` into the struct `{ty}`: expected a constant `i32`",
                index.ty()
            );
            let error = VerifierError::new(&INVALID_INDEX, range, message);
            return Err(match index.as_int() {
                Some(number) => error.suggest_replacement(&format!("i32 {number}")),
                None => error,
            });
        };
        let count = body.fields.len();
        ensure!(
            field < count,
            INVALID_INDEX,
            operand.range,
            "index {field} is out of range: `{ty}` has {}",
            format_count(count, "field")
        );
        ty = body.fields[field];
    }
    result
}

/// Returns the value of `index` if it is a constant `i32` or a fixed-length splat of one.
#[inline]
fn get_field_index(index: Value) -> Option<usize> {
    let number = match index.ty().element_count() {
        _ if index.ty().scalar_type() != Type::I32 => None,
        None => index.as_uint(),
        Some((_, true)) => None,
        Some(_) if is_null_value(index) => Some(0),
        Some(_) => iter_elements(index).map(Value::as_uint).all_equal_value().ok()?,
    };
    Some(number? as usize)
}

/// Reports each `alloca` and `getelementptr` if the module flag `require-logical-pointer` is set.
pub(crate) fn check_logical_pointers(function: &FunctionAnalyses, diagnostics: &mut Diagnostics) {
    let is_unstructured =
        |inst: &Inst| matches!(inst.opcode(), Opcode::Alloca | Opcode::GetElementPtr);
    let mut unstructured_insts = function.body.insts().filter(is_unstructured).peekable();
    if unstructured_insts.peek().is_none() || !requires_logical_pointers(function.module) {
        return;
    }
    for inst in unstructured_insts {
        let opcode = inst.opcode();
        let intrinsic = if opcode == Opcode::Alloca { "alloca" } else { "gep" };
        let message = format!(
            "the module flag `require-logical-pointer` forbids `{opcode}`; call `@llvm.structured.{intrinsic}`"
        );
        diagnostics
            .report(&INVALID_OPERAND, find_opcode_range(inst), message)
            .restrict_to_versions(VersionSet::since(23));
    }
}
