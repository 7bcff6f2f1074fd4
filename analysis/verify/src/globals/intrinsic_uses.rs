//! Uses of intrinsics, which can only be called and cannot be defined.

use irlens_base::{DependencyKind, Diagnostics, code};
use irlens_llvm::{
    Global, Inst, Intrinsic, Module, Opcode, Operand, SyntheticSymbol, intrinsics::is_reserved,
};

use crate::{
    error::{VerifierResult, ensure},
    signatures::CALLING_CONVENTION,
};

code! {
    /// A function whose name starts with `llvm.` is an intrinsic. It cannot be defined, its address
    /// cannot be taken, and only the few that may throw can be the callee of an `invoke`.
    INTRINSIC_USE = "intrinsic-use", Error, ll:
        "@p = global ptr @llvm.trap\ndeclare void @llvm.trap()";
}

#[rustfmt::skip]
const INVOKABLE_INTRINSICS: &[&str] = &[
    "coro.await.suspend.bool", "coro.await.suspend.handle", "coro.await.suspend.void",
    "coro.destroy", "coro.resume", "donothing", "experimental.gc.statepoint",
    "experimental.patchpoint", "experimental.patchpoint.void", "seh.scope.begin", "seh.scope.end",
    "seh.try.begin", "seh.try.end", "wasm.rethrow", "wasm.throw",
];

pub(super) fn check_header(module: &Module, function: &Global) -> VerifierResult {
    ensure!(
        !(function.is_definition() && is_reserved(function.name)),
        INTRINSIC_USE,
        function.name_range,
        "`@{}` cannot be defined: names that start with `llvm.` are reserved for intrinsics",
        function.name
    );
    if function.name.starts_with(SyntheticSymbol::DEOPTIMIZE_PREFIX) {
        let first =
            module.resolver.resolve(SyntheticSymbol::Deoptimize.into(), DependencyKind::Existence);
        ensure!(
            first.is_none_or(|first| first.definition.class == function.calling_convention),
            CALLING_CONVENTION,
            function.name_range,
            "all declarations of `llvm.experimental.deoptimize` must have the same calling convention"
        );
    }
    Ok(())
}

pub(super) fn check_uses(module: &Module, global: &Global, diagnostics: &mut Diagnostics) {
    let body = &global.body;
    if !body.values().any(|value| value.as_global().is_some_and(is_reserved)) {
        return;
    }
    let mut check_address = |operand: Operand| {
        let Some(name) =
            body.get_value(operand.value).as_global().filter(|&name| is_reserved(name))
        else {
            return;
        };
        if module
            .get_global(name)
            .map_or(Intrinsic::find_for_global(name).is_some(), Global::is_function)
        {
            let message =
                format!("`@{name}` is an intrinsic, which has no address and can only be called");
            diagnostics.report(&INTRINSIC_USE, operand.range, message);
        }
    };
    let header = [global.initializer, global.personality, global.prefix, global.prologue];
    header.into_iter().flatten().for_each(&mut check_address);
    body.values().flat_map(|value| value.elements()).for_each(&mut check_address);
    // A constant `bitcast` of a pointer changes nothing, and older text calls through one.
    let expressions =
        body.expressions().filter(|expression| expression.opcode() != Opcode::BitCast);
    expressions.flat_map(Inst::uses).for_each(&mut check_address);
    let mut invokes = Vec::new();
    for inst in body.insts() {
        let Some(call) = inst.as_call() else {
            inst.uses().iter().for_each(&mut check_address);
            continue;
        };
        call.argument_uses().iter().for_each(&mut check_address);
        let bundles =
            call.bundles().iter().filter(|bundle| bundle.tag.as_str() != "clang.arc.attachedcall");
        bundles
            .flat_map(|bundle| inst.uses().slice(bundle.operands.clone()))
            .for_each(&mut check_address);
        if inst.opcode() == Opcode::Invoke {
            invokes.extend(
                Intrinsic::from_call(call)
                    .map(|callee| (callee.name, inst.uses().get_in_bounds(0).range)),
            );
        }
    }
    for (name, range) in
        invokes.into_iter().filter(|(name, _)| !INVOKABLE_INTRINSICS.contains(name))
    {
        diagnostics.report(
            &INTRINSIC_USE,
            range,
            format!("`llvm.{name}` cannot be invoked; use `call`"),
        );
    }
}
