//! Intrinsics for integers, memory and hints.

use irlens_llvm::{AttrKind, Attribute, GlobalFlags, Type, ValueKind};
use irlens_target::layout::DataLayout;

use super::{
    assume::check_assume,
    call_site::{CallSite, as_intrinsic_call, is_alloca},
};
use crate::{
    error::{VerifierError, VerifierResult, bail, ensure},
    metadata::check_declared_scope,
};

pub(super) fn check_call(site: &CallSite) -> VerifierResult {
    let module = site.module();
    match site.name {
        "lifetime.start" | "lifetime.end" => ensure!(
            is_alloca(site.get_argument(0))
                || site.get_argument(0).kind() == ValueKind::Poison
                || (as_intrinsic_call(site.get_argument(0), "structured.alloca").is_some() && site.is_since(23)),
            at site.get_argument_range(0),
            "invalid lifetime marker argument `{}`: expected an `alloca` or `poison`", site.get_argument(0)
        ),
        "assume" => return check_assume(site),
        "experimental.noalias.scope.decl" => {
            return check_declared_scope(
                module,
                site.get_argument(0).as_metadata().ok_or_else(VerifierError::already_reported)?,
            );
        }
        "ucmp" | "scmp" => {
            ensure!(
                site.result_type().scalar_type().int_bits() >= Some(2),
                "invalid result type `{}`: expected at least 2 bits",
                site.result_type()
            );
            return site.check_same_shape();
        }
        "bswap" => ensure!(
            site.result_type().scalar_type().int_bits().is_some_and(|bits| bits % 16 == 0),
            "invalid `llvm.bswap` type `{}`: expected an even number of bytes",
            site.result_type().scalar_type()
        ),
        "smul.fix" | "smul.fix.sat" | "sdiv.fix" | "sdiv.fix.sat" => return check_scale(site, 1),
        "umul.fix" | "umul.fix.sat" | "udiv.fix" | "udiv.fix.sat" => return check_scale(site, 0),
        "prefetch" => {
            site.check_argument_max(1, 1, "read/write flag")?;
            site.check_argument_max(2, 3, "locality")?;
            if site.is_since(16) {
                site.check_argument_max(3, 1, "cache type")?;
            }
        }
        "memcpy.element.unordered.atomic" | "memmove.element.unordered.atomic" => {
            return check_atomic_elements(site, 2);
        }
        "memset.element.unordered.atomic" => return check_atomic_elements(site, 1),
        "experimental.memset.pattern" if site.is_since(21) => {
            ensure!(module.is_sized(site.get_argument_type(1)), at site.get_argument_range(1), "invalid pattern type `{}`: expected a sized type", site.get_argument_type(1));
        }
        "invariant.start" => {
            ensure!(site.get_signed_argument(0) >= -1, at site.get_argument_range(0), "invalid size {}: expected -1 or a non-negative integer", site.get_signed_argument(0));
        }
        "preserve.array.access.index" | "preserve.struct.access.index" => {
            site.require_element_type(0)?;
        }
        "reloc.none" => ensure!(
            site.get_string_argument(0).is_some(),
            at site.get_argument_range(0),
            "invalid `llvm.reloc.none` symbol: expected a metadata string"
        ),
        "ptrmask" if site.is_since(18) => return check_pointer_mask(site),
        "get.dynamic.area.offset" if site.is_since(21) => {
            let offset =
                |layout: &DataLayout| Type::new_int(layout.get_pointer_bits(layout.alloca_space()));
            ensure!(
                module.is_true_for_any_layout(|layout| site.result_type() == offset(layout)),
                "invalid result type `{}`: expected `{}`, the pointer width of the alloca address space",
                site.result_type(),
                offset(module.layout())
            );
        }
        "thread.pointer" if site.is_since(21) => ensure!(
            module.is_true_for_any_layout(
                |layout| site.result_type().address_space() == Some(layout.globals_space())
            ),
            "invalid result type `{}`: expected a pointer in the globals address space, {}",
            site.result_type(),
            module.layout().globals_space()
        ),
        "threadlocal.address" if site.is_since(19) => {
            let global = site.get_argument(0).as_global().map(|name| module.get_global(name));
            ensure!(
                global.is_some_and(|resolved| resolved.is_none_or(|global| global.flags.contains(GlobalFlags::THREAD_LOCAL))),
                at site.get_argument_range(0),
                "invalid argument `{}`: expected a `thread_local` global", site.get_argument(0)
            );
        }
        "sponentry" if site.is_since(23) => ensure!(
            module.is_true_for_any_layout(
                |layout| site.result_type().address_space() == Some(layout.alloca_space())
            ),
            "invalid result type `{}`: expected a pointer in the alloca address space, {}",
            site.result_type(),
            module.layout().alloca_space()
        ),
        "write_volatile_register" => return site.require_string_node(0, "register name"),
        _ => {}
    }
    Ok(())
}

/// Checks the scale of a fixed-point operation. `sign_bits` is 1 if it is signed, else 0.
fn check_scale(site: &CallSite, sign_bits: u32) -> VerifierResult {
    let bits = site.result_type().scalar_type().int_bits().unwrap_or(u32::MAX);
    site.check_argument_max(2, bits.saturating_sub(sign_bits).into(), "scale")
}

/// Checks the element size, and the alignment of the first `pointer_count` arguments.
fn check_atomic_elements(site: &CallSite, pointer_count: usize) -> VerifierResult {
    let size = site.get_unsigned_argument(3);
    ensure!(size.is_power_of_two(), at site.get_argument_range(3), "invalid element size {size}: expected a power of two");
    for index in 0..pointer_count {
        ensure!(
            site.find_argument_attribute(index, AttrKind::Alignment).and_then(Attribute::as_int) >= Some(size),
            at site.get_argument_range(index),
            "pointer argument `{}` requires at least `align {size}`, the element size", site.get_argument(index)
        );
    }
    Ok(())
}

fn check_pointer_mask(site: &CallSite) -> VerifierResult {
    let (pointer, mask) = (site.get_argument_type(0), site.get_argument_type(1));
    let Some(space) = pointer.scalar_type().address_space() else {
        bail!(at site.get_argument_range(0), "invalid argument type `{pointer}`: expected a pointer or a vector of pointers")
    };
    let expected =
        |layout: &DataLayout| pointer.with_scalar_type(Type::new_int(layout.index_bits(space)));
    ensure!(
        site.module().is_true_for_any_layout(|layout| mask == expected(layout)),
        at site.get_argument_range(1),
        "invalid mask type `{mask}`: expected `{}`, the index type of `{pointer}`",
        expected(site.module().layout())
    );
    Ok(())
}
