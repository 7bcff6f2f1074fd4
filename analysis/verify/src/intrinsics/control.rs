//! Intrinsics with constraints on the stack frame, the calling function or the surrounding control
//! flow.

use irlens_llvm::{
    AttrKind, AttributeIndex, BlockId, Body, Call, Global, GlobalFlags, Inst, Opcode, Value,
    ValueKind, cfg::FunctionAnalyses,
};
use rustc_hash::FxHashSet;

use super::call_site::{CallSite, as_intrinsic_call, is_alloca};
use crate::error::{VerifierError, VerifierResult, bail, ensure};

const PREALLOCATED_SETUP: &str = "call.preallocated.setup";

/// The personalities whose handlers are funclets.
const SCOPED_PERSONALITIES: &[&str] = &[
    "__CxxFrameHandler3",
    "__C_specific_handler",
    "_except_handler3",
    "_except_handler4",
    "ProcessCLRException",
    "__gxx_wasm_personality_v0",
];

pub(super) fn check_call(site: &CallSite) -> VerifierResult {
    match site.name {
        "va_start" if site.is_since(19) => ensure!(
            site.function.global.signature().is_none_or(|signature| signature.variadic),
            "`llvm.va_start` can only be called in a variadic function"
        ),
        "stackprotector" => ensure!(
            is_alloca(site.get_argument(1).strip_pointer_casts()),
            at site.get_argument_range(1),
            "invalid stack protector slot `{}`: expected an `alloca`", site.get_argument(1)
        ),
        "init.trampoline" => _ = resolve_function_argument(site, 1)?,
        "localescape" => return check_localescape(site),
        "localrecover" => return check_localrecover(site),
        "eh.exceptionpointer" | "eh.exceptioncode" => ensure!(
            site.get_argument(0).as_inst_with_opcode(Opcode::CatchPad).is_some(),
            at site.get_argument_range(0),
            "invalid token `{}`: expected the result of a `catchpad`", site.get_argument(0)
        ),
        "experimental.guard" => return check_deopt_bundle(site),
        "experimental.deoptimize" => {
            return check_deopt_bundle(site).and_then(|()| check_deoptimize_return(site));
        }
        "callbr.landingpad" => return check_callbr_landingpad(site),
        PREALLOCATED_SETUP => return check_preallocated_setup(site),
        "call.preallocated.arg" | "call.preallocated.teardown" => {
            ensure!(
                as_intrinsic_call(site.get_argument(0), PREALLOCATED_SETUP).is_some(),
                at site.get_argument_range(0),
                "invalid token `{}`: expected the result of `llvm.{PREALLOCATED_SETUP}`", site.get_argument(0)
            );
            let preallocated = site.module().find_call_attribute(
                site.call,
                AttributeIndex::Function,
                AttrKind::Preallocated,
            );
            ensure!(
                preallocated.is_some() || site.name.ends_with("teardown"),
                "`llvm.call.preallocated.arg` requires the call site attribute `preallocated(TYPE)`"
            );
        }
        name if name.starts_with("objc.") && may_lower_to_call(name) && site.is_since(17) => {
            ensure!(
                site.call.get_bundle("funclet").is_some()
                    || !is_in_funclet(site.function, site.call.inst),
                "inside a funclet, `llvm.{name}` requires a `\"funclet\"` operand bundle"
            )
        }
        _ => {}
    }
    Ok(())
}

pub(super) fn resolve_function_argument<'a>(
    site: &CallSite<'a, '_>,
    index: usize,
) -> VerifierResult<&'a Global> {
    let name = site.get_argument(index).strip_pointer_casts().as_global();
    match name
        .map(|name| site.module().get_global(name).ok_or_else(VerifierError::already_reported))
        .transpose()?
    {
        Some(global) if global.is_function() => Ok(global),
        _ => {
            bail!(at site.get_argument_range(index), "invalid argument `{}` of `llvm.{}`: expected a function", site.get_argument(index), site.name)
        }
    }
}

fn find_localescape(body: &Body) -> Option<Call<'_>> {
    let entry = body.blocks().next()?;
    body.iter_block_insts(entry).find_map(|inst| as_intrinsic_call(inst.value(), "localescape"))
}

fn check_localescape(site: &CallSite) -> VerifierResult {
    let inst = site.call.inst;
    ensure!(
        inst.block() == Some(BlockId::ENTRY),
        "`llvm.localescape` is only allowed in the entry block"
    );
    ensure!(
        find_localescape(inst.body).is_none_or(|first| first.inst == inst),
        "a function can call `llvm.localescape` only once"
    );
    for (index, argument) in site.call.arguments().enumerate() {
        let slot = argument.strip_pointer_casts();
        let is_static = slot.as_inst().is_some_and(|alloca| {
            alloca.block() == Some(BlockId::ENTRY) && alloca.operands().all(Value::is_int_constant)
        });
        ensure!(
            (is_alloca(slot) && is_static) || slot.kind() == ValueKind::Null,
            at site.get_argument_range(index),
            "invalid `llvm.localescape` argument `{argument}`: expected a static `alloca` (constant size, in the entry block)"
        );
    }
    Ok(())
}

fn check_localrecover(site: &CallSite) -> VerifierResult {
    let parent = resolve_function_argument(site, 0)?;
    ensure!(parent.is_definition(), at site.get_argument_range(0), "`llvm.localrecover` requires a function defined in this module, but `@{}` is a declaration", parent.name);
    let parent = site
        .module()
        .get_global_with_body(parent.name)
        .ok_or_else(VerifierError::already_reported)?;
    let escaped_count =
        find_localescape(&parent.body).map_or(0, |escape| escape.argument_uses().len());
    ensure!(
        site.get_unsigned_argument(2) < escaped_count as u64 || parent.flags.contains(GlobalFlags::BROKEN_CODE),
        at site.get_argument_range(2),
        "index {} is out of range: expected less than {escaped_count}, the number of arguments that `@{}` passes to `llvm.localescape`", site.get_unsigned_argument(2),
        parent.name
    );
    Ok(())
}

fn check_deopt_bundle(site: &CallSite) -> VerifierResult {
    ensure!(
        site.call.get_bundle("deopt").is_some(),
        "`llvm.{}` needs a `\"deopt\"` bundle",
        site.name
    );
    Ok(())
}

fn check_deoptimize_return(site: &CallSite) -> VerifierResult {
    let Some(caller_signature) = site.function.global.signature() else { return Ok(()) };
    ensure!(
        !site.result_type().conflicts_with(caller_signature.result),
        "`llvm.experimental.deoptimize` returns `{}`: expected the caller's return type `{}`",
        site.result_type(),
        caller_signature.result
    );
    let returns_result = |next: Inst| {
        next.is_broken()
            || (next.opcode() == Opcode::Ret
                && next.operands().all(|operand| operand == site.call.inst.value()))
    };
    ensure!(
        site.find_next_inst().is_none_or(returns_result),
        "`llvm.experimental.deoptimize` must be followed by a `ret` of its result"
    );
    Ok(())
}

fn check_callbr_landingpad(site: &CallSite) -> VerifierResult {
    let Some(source) = site.get_argument(0).as_inst_with_opcode(Opcode::CallBr) else {
        bail!(at site.get_argument_range(0), "invalid argument `{}`: expected the result of a `callbr`", site.get_argument(0))
    };
    let (body, Some(block)) = (site.function.body, site.call.inst.block()) else { return Ok(()) };
    let predecessors = site.function.cfg().get_predecessors(block);
    ensure!(
        predecessors.iter().all(|&from| Some(from) == source.block())
            && source.successors().skip(1).any(|target| target == block),
        "this block must be an indirect destination of that `callbr`, and have no other predecessor"
    );
    ensure!(
        body.iter_block_insts(block).find(|inst| !inst.opcode().is_debug_record())
            == Some(site.call.inst),
        "`llvm.callbr.landingpad` must be the first instruction of its block"
    );
    Ok(())
}

fn check_preallocated_setup(site: &CallSite) -> VerifierResult {
    let (module, token) = (site.module(), site.call.inst.value());
    let Some(count) = site.get_argument(0).as_uint() else {
        bail!(at site.get_argument_range(0), "invalid preallocated argument count `{}`: expected a constant", site.get_argument(0))
    };
    let mut call_count = 0;
    for user in site.function.iter_users(token).filter(|user| !user.is_broken()) {
        let range = user.range();
        let Some(call) = user.as_call() else { bail!(at range, "only calls can use `{token}`") };
        if as_intrinsic_call(user.value(), "call.preallocated.arg").is_some() {
            ensure!(
                call.get_argument(1).and_then(Value::as_uint).is_some_and(|index| index < count),
                at range,
                "invalid `llvm.call.preallocated.arg` index: expected a constant less than {count}, the argument count of `{token}`"
            );
            continue;
        }
        if as_intrinsic_call(user.value(), "call.preallocated.teardown").is_some() {
            continue;
        }
        call_count += 1;
        ensure!(call_count == 1, at range, "only one call can use the arguments of `{token}`");
        let preallocated = (0..call.argument_uses().len() as u32).filter(|&index| {
            module
                .find_call_attribute(call, AttributeIndex::Parameter(index), AttrKind::Preallocated)
                .is_some()
        });
        let preallocated = preallocated.count() as u64;
        ensure!(
            preallocated == count && preallocated > 0,
            at range,
            "wrong number of `preallocated` arguments: `{token}` specifies {count} (at least 1 is required), found {preallocated}"
        );
        let has_token_bundle = call.bundles().iter().any(|bundle| {
            bundle.tag.as_str() == "preallocated"
                && user.get_operand(bundle.operands.start) == Some(token)
        });
        ensure!(has_token_bundle, at range, "this call must pass `{token}` in a `\"preallocated\"` bundle");
    }
    Ok(())
}

/// The Objective-C intrinsics that are lowered to calls of the runtime.
fn may_lower_to_call(name: &str) -> bool {
    !name.starts_with("objc.clang.arc.") && !name.starts_with("objc.arc.annotation.")
}

/// Whether `inst` is inside a funclet. Follows predecessors to the nearest pad or the entry block.
fn is_in_funclet(function: &FunctionAnalyses, inst: Inst) -> bool {
    let body = function.body;
    let personality =
        function.global.personality.and_then(|operand| body.get_value(operand.value).as_global());
    if !personality.is_some_and(|name| SCOPED_PERSONALITIES.contains(&name.as_str())) {
        return false;
    }
    let is_pad = |inst: Inst| matches!(inst.opcode(), Opcode::CatchPad | Opcode::CleanupPad);
    let (mut next, mut visited) = (inst.block(), FxHashSet::default());
    while let Some(block) = next.filter(|&block| visited.insert(block)) {
        if body.iter_block_insts(block).any(is_pad) {
            return true;
        }
        // The predecessor that comes first in reverse postorder is closer to the entry.
        let cfg = function.cfg();
        let reachable = cfg.get_predecessors(block).iter().filter(|&&from| cfg.is_reachable(from));
        next = reachable.copied().min_by_key(|&from| cfg.get_rpo_index(from));
        if let Some(terminator) = next.and_then(|from| body.get_terminator(from))
            && terminator.opcode() == Opcode::CatchRet
        {
            // It returns to the parent of its pad's `catchswitch`.
            return get_parent_pad(terminator)
                .and_then(get_parent_pad)
                .and_then(get_parent_pad)
                .is_some();
        }
    }
    false
}

fn get_parent_pad(inst: Inst<'_>) -> Option<Inst<'_>> {
    inst.get_operand(0)?.as_inst()
}
