//! Coroutine intrinsics.

use irlens_llvm::{GlobalFlags, GlobalKind, ValueKind};

use super::{
    call_site::{CallSite, as_intrinsic_call, is_alloca},
    control::resolve_function_argument,
};
use crate::error::{VerifierError, VerifierResult, ensure};

const ID_INTRINSICS: [&str; 4] =
    ["coro.id", "coro.id.async", "coro.id.retcon", "coro.id.retcon.once"];

pub(super) fn check_call(site: &CallSite) -> VerifierResult {
    match site.name {
        "coro.id" => {
            if site.is_since(23) {
                check_id_operands(site)?;
            }
            return check_coroutine_info(site);
        }
        "coro.begin" | "coro.begin.custom.abi" if site.is_since(23) => ensure!(
            ID_INTRINSICS.iter().any(|name| as_intrinsic_call(site.get_argument(0), name).is_some()),
            at site.get_argument_range(0),
            "invalid token `{}`: expected the result of `llvm.coro.id` or one of its variants", site.get_argument(0)
        ),
        _ => {}
    }
    Ok(())
}

fn check_id_operands(site: &CallSite) -> VerifierResult {
    ensure!(site.get_argument(0).is_int_constant(), at site.get_argument_range(0), "invalid `llvm.coro.id` alignment `{}`: expected a constant", site.get_argument(0));
    let promise = site.get_argument(1);
    ensure!(
        promise.kind() == ValueKind::Null || is_alloca(promise),
        at site.get_argument_range(1),
        "invalid `llvm.coro.id` promise `{promise}`: expected `null` or an `alloca`"
    );
    if site.get_argument(2).strip_pointer_casts().kind() != ValueKind::Null {
        resolve_function_argument(site, 2)?;
    }
    Ok(())
}

fn check_coroutine_info(site: &CallSite) -> VerifierResult {
    let info = site.get_argument(3).strip_pointer_casts();
    if info.kind() == ValueKind::Null {
        return Ok(());
    }
    let global = info
        .as_global()
        .map(|name| site.module().get_global(name).ok_or_else(VerifierError::already_reported));
    ensure!(
        global.transpose()?.is_some_and(|global| {
            global.kind == GlobalKind::Variable
                && global.flags.contains(GlobalFlags::CONSTANT | GlobalFlags::DEFINITION)
                && global.value_type.is_aggregate()
        }),
        at site.get_argument_range(3),
        "invalid `llvm.coro.id` info argument `{info}`: expected `null` or a constant global with a struct or array initializer"
    );
    Ok(())
}
