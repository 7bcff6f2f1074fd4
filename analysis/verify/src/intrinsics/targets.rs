//! The intrinsics of AArch64, ARM, AMDGPU and NVPTX that LLVM's verifier knows.

use irlens_llvm::{AttrKind, AttributeIndex, Global, Opcode, Type, ValueKind};
use irlens_syntax::ll::CallingConv;

use super::{
    call_site::{CallSite, as_intrinsic_call},
    control::resolve_function_argument,
};
use crate::error::{VerifierError, VerifierResult, ensure};

const CHAIN_CONVENTIONS: [CallingConv; 2] =
    [CallingConv::AMDGPU_CS_CHAIN, CallingConv::AMDGPU_CS_CHAIN_PRESERVE];

pub(super) fn check_call(site: &CallSite) -> VerifierResult {
    match site.name {
        "aarch64.ldaxr" | "aarch64.ldxr" | "arm.ldaex" | "arm.ldrex" if site.is_since(15) => {
            site.require_element_type(0)?;
        }
        "aarch64.stlxr" | "aarch64.stxr" | "arm.stlex" | "arm.strex" if site.is_since(15) => {
            site.require_element_type(1)?;
        }
        "aarch64.prefetch" => {
            site.check_argument_max(1, 1, "write flag")?;
            site.check_argument_max(2, 3, "cache level")?;
            site.check_argument_max(3, 1, "stream flag")?;
            site.check_argument_max(4, 1, "data flag")?;
        }
        "aarch64.range.prefetch" => {
            site.check_argument_max(1, 1, "write flag")?;
            site.check_argument_max(2, 1, "stream flag")?;
        }
        "nvvm.setmaxnreg.inc.sync.aligned.u32" | "nvvm.setmaxnreg.dec.sync.aligned.u32" => {
            ensure!(
                site.get_unsigned_argument(0).is_multiple_of(8),
                at site.get_argument_range(0),
                "invalid register count {}: expected a multiple of 8", site.get_unsigned_argument(0)
            )
        }
        name => {
            return name.strip_prefix("amdgcn.").map_or(Ok(()), |name| check_amdgpu(site, name));
        }
    }
    Ok(())
}

fn check_amdgpu(site: &CallSite, name: &str) -> VerifierResult {
    let caller = site.function.global;
    match name {
        "cs.chain" => return check_cs_chain(site),
        "init.exec.from.input" if site.is_since(21) => ensure!(
            is_parameter(site, 0) && is_inreg_parameter(site, 0),
            at site.get_argument_range(0),
            "invalid argument `{}`: expected an `inreg` parameter of the caller", site.get_argument(0)
        ),
        "set.inactive.chain.arg" => {
            ensure!(
                CHAIN_CONVENTIONS.contains(&CallingConv(caller.calling_convention)),
                "only an `amdgpu_cs_chain` or `amdgpu_cs_chain_preserve` function can call `llvm.amdgcn.{name}`"
            );
            ensure!(
                is_parameter(site, 1) && !is_inreg_parameter(site, 1) && !is_inreg_argument(site, 1),
                at site.get_argument_range(1),
                "invalid argument `{}`: expected a parameter of the caller, without `inreg`", site.get_argument(1)
            );
        }
        "call.whole.wave" => {
            return check_whole_wave_call(site, resolve_function_argument(site, 0)?);
        }
        "s.prefetch.data" => ensure!(
            matches!(site.get_argument_type(0).address_space(), Some(0 | 1 | 4 | 10..)),
            at site.get_argument_range(0),
            "invalid pointer type `{}`: expected the flat, global or constant address space", site.get_argument_type(0)
        ),
        "mfma.scale.f32.16x16x128.f8f6f4" | "mfma.scale.f32.32x32x64.f8f6f4" => {
            check_matrix_format(site, 0, 3, [4, 6, 8])?;
            check_matrix_format(site, 1, 4, [4, 6, 8])?;
        }
        "wmma.f32.16x16x128.f8f6f4"
        | "wmma.scale.f32.16x16x128.f8f6f4"
        | "wmma.scale16.f32.16x16x128.f8f6f4" => {
            check_matrix_format(site, 1, 0, [8, 12, 16])?;
            check_matrix_format(site, 3, 2, [8, 12, 16])?;
        }
        "av.load.b128" | "av.store.b128" => {
            return site.require_string_node(site.argument_count() - 1, "synchronization scope");
        }
        _ if is_load_to_lds(name) && site.is_since(23) => ensure!(
            matches!(site.get_unsigned_argument(2), 1 | 2 | 4 | 12 | 16),
            at site.get_argument_range(2),
            "invalid data size {}: expected 1, 2, 4, 12 or 16", site.get_unsigned_argument(2)
        ),
        _ if name.starts_with("cooperative.atomic.") => return check_cooperative_atomic(site),
        _ => {}
    }
    Ok(())
}

fn is_load_to_lds(name: &str) -> bool {
    matches!(name, "load.to.lds" | "load.async.to.lds")
        || name.ends_with(".load.lds")
        || name.ends_with(".load.async.lds")
}

fn is_parameter(site: &CallSite, index: usize) -> bool {
    matches!(site.get_argument(index).kind(), ValueKind::Argument(_))
}

/// Whether argument `index` is an `inreg` parameter of the caller.
fn is_inreg_parameter(site: &CallSite, index: usize) -> bool {
    let ValueKind::Argument(position) = site.get_argument(index).kind() else { return false };
    has_inreg_parameter(site, site.function.global, position)
}

fn has_inreg_parameter<'a>(site: &CallSite<'a, '_>, function: &'a Global, position: u32) -> bool {
    site.module()
        .get_attribute(function, AttributeIndex::Parameter(position), AttrKind::InReg)
        .is_some()
}

fn is_inreg_argument(site: &CallSite, index: usize) -> bool {
    let attribute_index = AttributeIndex::Parameter(index as u32);
    (site.module().iter_attributes(site.call.attributes(), attribute_index))
        .any(|attribute| attribute.kind() == Some(AttrKind::InReg))
}

fn check_cs_chain(site: &CallSite) -> VerifierResult {
    use CallingConv as C;
    const SHADERS: [C; 6] =
        [C::AMDGPU_CS, C::AMDGPU_ES, C::AMDGPU_GS, C::AMDGPU_HS, C::AMDGPU_LS, C::AMDGPU_VS];
    let convention = CallingConv(site.function.global.calling_convention);
    ensure!(
        CHAIN_CONVENTIONS.contains(&convention) || SHADERS.contains(&convention),
        "a function with calling convention `{convention}` cannot call `llvm.amdgcn.cs.chain`: expected a chain or non-pixel shader convention"
    );
    ensure!(is_inreg_argument(site, 2), at site.get_argument_range(2), "the SGPR arguments of `llvm.amdgcn.cs.chain` must be `inreg`");
    ensure!(!is_inreg_argument(site, 3), at site.get_argument_range(3), "the VGPR arguments of `llvm.amdgcn.cs.chain` cannot be `inreg`");
    if site.is_since(23) {
        site.check_argument_max(4, 1, "flags")?;
    }
    let is_followed_by_unreachable = site.find_next_inst().is_none_or(|next| {
        next.opcode() == Opcode::Unreachable
            || as_intrinsic_call(next.value(), "amdgcn.unreachable").is_some()
    });
    ensure!(
        is_followed_by_unreachable || !site.is_since(21),
        "`llvm.amdgcn.cs.chain` must be followed by `unreachable`"
    );
    Ok(())
}

fn check_whole_wave_call<'a>(site: &CallSite<'a, '_>, callee: &'a Global) -> VerifierResult {
    let signature = callee.signature().ok_or_else(VerifierError::already_reported)?;
    ensure!(
        callee.calling_convention == CallingConv::AMDGPU_GFX_WHOLE_WAVE.0 && !signature.variadic,
        at site.get_argument_range(0),
        "invalid callee `@{}`: expected a non-variadic `amdgpu_gfx_whole_wave` function", callee.name
    );
    ensure!(
        signature.parameters.first() == Some(&Type::I1)
            && signature.parameters.len() == site.argument_count(),
        at site.get_argument_range(0),
        "invalid callee `@{}`: expected an `i1` parameter, then one parameter for each remaining argument", callee.name
    );
    for (index, &ty) in signature.parameters.iter().enumerate().skip(1) {
        let is_inreg = has_inreg_parameter(site, callee, index as u32);
        ensure!(
            site.get_argument_type(index) == ty && is_inreg_argument(site, index) == is_inreg,
            at site.get_argument_range(index),
            "argument `{}` does not match the callee's parameter: expected `{ty}{}`", site.get_argument(index),
            if is_inreg { " inreg" } else { "" }
        );
    }
    Ok(())
}

/// Checks argument `matrix` against argument `format`. `lengths` are the element counts for the 4-,
/// 6- and 8-bit formats.
fn check_matrix_format(
    site: &CallSite,
    matrix: usize,
    format: usize,
    lengths: [u32; 3],
) -> VerifierResult {
    site.check_argument_max(format, 4, "matrix format")?;
    let ty = site.get_argument_type(matrix);
    let length =
        ty.element_count().filter(|&(_, scalable)| !scalable && ty.scalar_type() == Type::I32);
    let length = length.map(|(length, _)| length).filter(|length| lengths.contains(length));
    let [small, medium, large] = lengths;
    ensure!(
        length.is_some(),
        at site.get_argument_range(matrix),
        "invalid matrix type `{ty}`: expected a vector of {small}, {medium} or {large} `i32`"
    );
    let required_length = match site.get_unsigned_argument(format) {
        0 | 1 => large,
        2 | 3 => medium,
        _ => small,
    };
    ensure!(length >= Some(required_length), at site.get_argument_range(matrix), "invalid matrix type `{ty}`: format {} requires at least {required_length} elements", site.get_unsigned_argument(format));
    Ok(())
}

fn check_cooperative_atomic(site: &CallSite) -> VerifierResult {
    ensure!(
        matches!(site.get_argument_type(0).address_space(), Some(0 | 1)),
        at site.get_argument_range(0),
        "invalid pointer type `{}`: expected the flat or global address space", site.get_argument_type(0)
    );
    site.require_string_node(site.argument_count() - 1, "synchronization scope")
}
