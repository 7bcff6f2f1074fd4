//! A call's function type against the declaration and the table.

use irlens_base::{Diagnostics, Name, Symbol, wording::format_count};
use irlens_llvm::{
    Call, Global, GlobalFlags, Intrinsic, Module, Signature, Struct, Type, TypeKind,
    cfg::FunctionAnalyses,
    intrinsics,
    intrinsics::{Resolution, SignatureMismatch, SignaturePosition},
};

use super::{
    INTRINSIC_CALL, INTRINSIC_SIGNATURE,
    release::{ReleaseContext, check_releases},
    upgraded,
};
use crate::UNDEFINED_GLOBAL;

/// Checks the signature of an intrinsic's declaration, which LLVM 23 verifies even without calls.
pub(crate) fn check_declaration(module: &Module, global: &Global, diagnostics: &mut Diagnostics) {
    let name = global.name;
    let Some(resolution) = Resolution::resolve_name(name) else { return };
    if !global.is_function() {
        return;
    }
    let Some(signature) = global.signature() else { return };
    let has_unknown_type =
        signature.result.is_unknown() || signature.parameters.iter().any(|ty| ty.is_unknown());
    // LLVM replaces the declarations of debug intrinsics and renamed ones.
    if has_unknown_type
        || global.is_definition()
        || name.starts_with("llvm.dbg.")
        || intrinsics::is_renamed(name)
    {
        return;
    }
    check_releases(module, resolution, diagnostics, |release, diagnostics| {
        if release.is_since(23)
            && let Some(intrinsic) = release.find_intrinsic()
            && intrinsic.match_signature(signature).is_err()
            && intrinsics::find_upgrade(name, signature, Some(intrinsic)).is_none()
            && let Some(mismatch) = find_mismatch(module, intrinsic, signature)
        {
            let (_, message) = describe_mismatch(intrinsic, signature, mismatch);
            diagnostics.report(&INTRINSIC_SIGNATURE, global.name_range, message);
        }
    });
}

/// Returns whether the call has the signature that `release` expects, so that its rules apply.
pub(super) fn check_call_signature<'a>(
    function: &FunctionAnalyses<'a>,
    call: Call<'a>,
    name: Name,
    release: &ReleaseContext,
    diagnostics: &mut Diagnostics,
) -> bool {
    let module = function.module;
    let Some(signature) = call.signature() else { return false };
    let (declared, intrinsic) = (module.get_global(name), release.find_intrinsic());
    let is_upgraded = |signature| intrinsics::find_upgrade(name, signature, intrinsic).is_some();
    // A name that no release knows is reported with the other undefined globals.
    if declared.is_none() && !module.env.is_incomplete && intrinsics::may_be_undeclared(name) {
        let is_known = intrinsic.is_some() || is_upgraded(signature);
        if !is_known || !release.is_since(18) {
            let cause = if is_known {
                "an intrinsic needs a declaration"
            } else {
                "there is no such intrinsic"
            };
            let message = format!("`@{name}` is not defined, and {cause}");
            diagnostics.report(&UNDEFINED_GLOBAL, call.inst.uses().get_in_bounds(0).range, message);
            return false;
        }
    }

    // Compare the call with the declaration.
    if let Some(declared) = declared {
        if !declared.is_function() || declared.flags.contains(GlobalFlags::BROKEN) {
            return false;
        }
        // LLVM auto-upgrades an older declaration, so only the call's function type is checked.
        let is_replaced = || {
            declared.signature().is_some_and(|declared_signature| {
                is_upgraded(declared_signature)
                    || (is_upgraded(signature)
                        && is_remangled(name, declared_signature, intrinsic)
                        && release.is_since(23))
                    || (intrinsics::is_renamed(name)
                        && has_overloads(declared_signature, intrinsic, signature))
            })
        };
        if declared.value_type != call.function_type() && !is_replaced() {
            let message = format!(
                "this call has the type `{}`, but `@{name}` is declared as `{}`",
                call.function_type(),
                declared.value_type
            );
            diagnostics
                .report(&INTRINSIC_SIGNATURE, call.inst.uses().get_in_bounds(0).range, message)
                .add_related(Symbol::Global(name), "it is declared here");
            return false;
        }
    }

    // Compare the call with the intrinsic table.
    if intrinsic.is_some_and(|intrinsic| intrinsic.match_signature(signature).is_ok()) {
        return true;
    }
    if is_upgraded(signature) {
        if let Err(error) = upgraded::check_upgraded_call(function, call, name, intrinsic, release)
        {
            error.report(&INTRINSIC_CALL, call.inst.uses().get_in_bounds(0).range, diagnostics);
        }
        return false;
    }
    let Some(intrinsic) = intrinsic else { return true };
    let Some(mismatch) = find_mismatch(module, intrinsic, signature) else { return false };
    let (position, message) = describe_mismatch(intrinsic, signature, mismatch);
    let range = position.map_or(call.inst.uses().get_in_bounds(0).range, |index| {
        call.argument_uses().get_in_bounds(index).typed_range()
    });
    let diagnostic = diagnostics.report(&INTRINSIC_SIGNATURE, range, message);
    if declared.is_some_and(|declared| declared.value_type == call.function_type()) {
        diagnostic.add_related(Symbol::Global(name), "the declaration has the same signature");
    }
    false
}

/// How `signature` differs from the intrinsic's, after the upgrade of a named struct of results.
fn find_mismatch(
    module: &Module,
    intrinsic: &Intrinsic,
    signature: &Signature,
) -> Option<SignatureMismatch> {
    intrinsic
        .match_signature(upgrade_named_result(module, signature).as_ref().unwrap_or(signature))
        .err()
}

/// Whether LLVM replaces the declaration because `name` has the wrong suffixes.
fn is_remangled(name: Name, declared: &Signature, intrinsic: Option<&Intrinsic>) -> bool {
    intrinsic.is_some_and(|intrinsic| {
        intrinsic
            .match_signature(declared)
            .is_ok_and(|overloads| intrinsic.mangle_name(&overloads) != *name.unquoted())
    })
}

/// Whether `declared` has the overloaded types of `call`. LLVM takes only those when it redeclares
/// a renamed intrinsic.
fn has_overloads(declared: &Signature, intrinsic: Option<&Intrinsic>, call: &Signature) -> bool {
    let overloads = intrinsic.and_then(|intrinsic| intrinsic.match_signature(call).ok());
    overloads.is_some_and(|types| {
        types.iter().all(|ty| declared.result == *ty || declared.parameters.contains(ty))
    })
}

/// LLVM upgrades a named struct of results to a literal one.
fn upgrade_named_result(module: &Module, signature: &Signature) -> Option<Signature> {
    let fields = module.get_struct_body(signature.result)?.fields.clone();
    let result = Type::new(TypeKind::Struct(Struct { packed: false, fields }));
    Some(Signature { result, parameters: signature.parameters.clone(), ..*signature })
}

/// Returns the index of the mismatched argument, if any, and the message.
fn describe_mismatch(
    intrinsic: &Intrinsic,
    signature: &Signature,
    mismatch: SignatureMismatch,
) -> (Option<usize>, String) {
    let name = format!("`llvm.{}`", intrinsic.name);
    let message = match mismatch {
        SignatureMismatch::Type(SignaturePosition::Parameter(index), expected) => {
            let (position, actual) = (index + 1, signature.parameters[index]);
            let message =
                format!("argument {position} of {name} must be {expected}, not `{actual}`");
            return (Some(index), message);
        }
        SignatureMismatch::Type(SignaturePosition::Result, expected) => {
            format!("the result of {name} must be {expected}, not `{}`", signature.result)
        }
        SignatureMismatch::ParameterCount(count) => format!(
            "{name} has {}, not {}: `{}`",
            format_count(count, "parameter"),
            signature.parameters.len(),
            intrinsic.format_prototype()
        ),
        SignatureMismatch::Variadic(true) => {
            format!("{name} is variadic: its type must end in `...`")
        }
        SignatureMismatch::Variadic(false) => {
            format!("{name} is not variadic: remove `...` from its type")
        }
    };
    (None, message)
}
