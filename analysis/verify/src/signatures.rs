//! Function headers and calls against their calling convention, and the types only intrinsics take.

use irlens_base::{TextRange, code};
use irlens_llvm::{
    AttrKind, AttributeIndex, Call, Global, Module, Signature, Type, TypeKind,
    intrinsics::is_reserved,
};
use irlens_syntax::ll::CallingConv;
use irlens_target::VersionSet;

use super::{
    error::{VerifierError, VerifierResult, check_condition, ensure},
    keywords::FindKeyword,
    versioned::{VersionedCheck, check_each},
};

code! {
    /// The calling convention restricts the function's type or attributes. Kernels and shaders are
    /// entry points, which cannot be called.
    CALLING_CONVENTION = "calling-convention", Error, ll: "declare fastcc void @f(i32, ...)";

    /// Only an intrinsic may take or return `metadata`, `token`, `x86_amx` or a token-like target
    /// type.
    INTRINSIC_ONLY_TYPE = "intrinsic-only-type", Error, ll: "declare void @f(token)";
}

bitflags::bitflags! {
    /// The features that a calling convention forbids.
    #[derive(Clone, Copy)]
    struct ConventionRestrictions: u8 {
        const VARARGS = 1;
        const RESULT = 1 << 1;
        const SRET = 1 << 2;
        const STACK_ARGUMENTS = 1 << 3;
        const CALLS = 1 << 4;
    }
}

fn get_restrictions(convention: CallingConv) -> ConventionRestrictions {
    match convention {
        CallingConv::AMDGPU_KERNEL
        | CallingConv::AMDGPU_CS_CHAIN
        | CallingConv::AMDGPU_CS_CHAIN_PRESERVE => ConventionRestrictions::all(),
        CallingConv::SPIR_KERNEL => {
            ConventionRestrictions::all() - ConventionRestrictions::STACK_ARGUMENTS
        }
        CallingConv::AMDGPU_VS
        | CallingConv::AMDGPU_HS
        | CallingConv::AMDGPU_GS
        | CallingConv::AMDGPU_PS
        | CallingConv::AMDGPU_CS => ConventionRestrictions::all() - ConventionRestrictions::RESULT,
        CallingConv::AMDGPU_ES | CallingConv::AMDGPU_LS => ConventionRestrictions::CALLS,
        CallingConv::AMDGPU_GFX_WHOLE_WAVE => {
            ConventionRestrictions::VARARGS | ConventionRestrictions::CALLS
        }
        CallingConv::FAST
        | CallingConv::COLD
        | CallingConv::INTEL_OCL_BI
        | CallingConv::PTX_KERNEL
        | CallingConv::PTX_DEVICE => ConventionRestrictions::VARARGS,
        _ => ConventionRestrictions::empty(),
    }
}

/// Returns the releases in which `ty` is token-like: its values cannot pass through phis or
/// non-intrinsic calls.
#[inline]
pub(super) fn get_token_like_versions(ty: Type) -> VersionSet {
    match ty.kind() {
        TypeKind::Target(target) => {
            VersionSet::since(22)
                & target.collect_versions_where(|properties| properties.token_like)
        }
        _ if ty == Type::TOKEN => VersionSet::ALL,
        _ => VersionSet::EMPTY,
    }
}

#[inline]
fn check_non_intrinsic_type(ty: Type, range: impl FnOnce() -> TextRange) -> VerifierResult {
    let rejected_by = match ty.kind() {
        TypeKind::Metadata | TypeKind::X86Amx => VersionSet::ALL,
        _ => get_token_like_versions(ty),
    };
    check_condition!(
        rejected_by.is_empty(),
        INTRINSIC_ONLY_TYPE,
        range(),
        "only an intrinsic can take or return `{ty}`"
    )
    .only_in(rejected_by)
}

pub(super) fn check_header(module: &Module, function: &Global) -> VerifierResult {
    let Some(signature) = function.signature() else { return Ok(()) };
    let mut result = Ok(());
    if !is_reserved(function.name) {
        let ranges = function.body.parameters().iter().map(|parameter| parameter.type_range);
        let parameters = signature.parameters.iter().copied().zip(ranges);
        let types = parameters.chain([(signature.result, function.type_range)]);
        result = check_each(types, |(ty, range)| check_non_intrinsic_type(ty, || range));
    }
    if CallingConv(function.calling_convention) == CallingConv::C {
        return result;
    }
    result
        .and_check(|| check_restrictions(module, function, signature))
        .and_check(|| check_first_parameter(module, function, signature))
}

fn check_restrictions(module: &Module, function: &Global, signature: &Signature) -> VerifierResult {
    let convention = CallingConv(function.calling_convention);
    let restrictions = get_restrictions(convention);
    ensure!(
        !restrictions.contains(ConventionRestrictions::RESULT) || signature.result == Type::VOID,
        CALLING_CONVENTION,
        function.type_range,
        "calling convention `{convention}` requires the return type `void`, not `{}`",
        signature.result
    );
    for attribute in function.attributes() {
        let (AttributeIndex::Parameter(index), Some(kind)) = (attribute.index, attribute.kind())
        else {
            continue;
        };
        let restriction = match kind {
            AttrKind::StructRet => ConventionRestrictions::SRET,
            AttrKind::ByVal | AttrKind::Preallocated | AttrKind::InAlloca => {
                ConventionRestrictions::STACK_ARGUMENTS
            }
            AttrKind::ByRef
                if signature.parameters[index as usize].address_space()
                    == Some(module.layout().alloca_space()) =>
            {
                ConventionRestrictions::STACK_ARGUMENTS
            }
            _ => continue,
        };
        let qualifier = if kind == AttrKind::ByRef { " in the alloca address space" } else { "" };
        ensure!(
            !restrictions.contains(restriction),
            CALLING_CONVENTION,
            attribute.range,
            "`{convention}` does not allow `{kind}`{qualifier}"
        );
    }
    ensure!(
        !restrictions.contains(ConventionRestrictions::VARARGS) || !signature.variadic,
        CALLING_CONVENTION,
        function.find_keyword("..."),
        "calling convention `{convention}` does not support variadic functions"
    );
    Ok(())
}

fn check_first_parameter(
    module: &Module,
    function: &Global,
    signature: &Signature,
) -> VerifierResult {
    let convention = CallingConv(function.calling_convention);
    let has_attribute =
        |kind| module.get_attribute(function, AttributeIndex::Parameter(0), kind).is_some();
    let first = signature.parameters.first();
    let expected = match convention {
        CallingConv::X86_INTR if first.is_some() && !has_attribute(AttrKind::ByVal) => "`byval`",
        CallingConv::AMDGPU_GFX_WHOLE_WAVE
            if first != Some(&Type::I1) || has_attribute(AttrKind::InReg) =>
        {
            "an `i1` that is not `inreg`"
        }
        _ => return Ok(()),
    };
    let range = function.body.parameters().first().map_or(function.name_range, |first| first.range);
    let message = format!("with `{convention}`, the first parameter must be {expected}");
    Err(VerifierError::new(&CALLING_CONVENTION, range, message))
}

pub(super) fn check_call(module: &Module, call: Call, signature: &Signature) -> VerifierResult {
    let convention = CallingConv(call.calling_convention());
    check_condition!(
        !get_restrictions(convention).contains(ConventionRestrictions::CALLS),
        CALLING_CONVENTION,
        call.inst.find_keyword(&convention.to_string()),
        "`{convention}` is for entry points, which cannot be called"
    )
    .since(
        if matches!(
            convention,
            CallingConv::AMDGPU_CS_CHAIN | CallingConv::AMDGPU_CS_CHAIN_PRESERVE
        ) {
            17
        } else {
            21
        },
    )
    .and_check(|| check_call_types(module, call, signature))
}

#[inline]
fn check_call_types(module: &Module, call: Call, signature: &Signature) -> VerifierResult {
    if call.callee_name().is_some_and(is_reserved) {
        return Ok(());
    }
    let arguments = signature.parameters.iter().zip(call.argument_uses());
    let arguments = arguments.filter(|(ty, _)| *ty.kind() != TypeKind::X86Amx);
    let result = check_each(arguments, |(&ty, argument)| {
        check_non_intrinsic_type(ty, || argument.typed_range())
    })
    .and_check(|| {
        check_non_intrinsic_type(signature.result, || call.inst.uses().get_in_bounds(0).range)
    });
    // For a direct call, the error is reported on the callee's declaration.
    if result.is_err() && module.get_callee(call).is_some() { Ok(()) } else { result }
}
