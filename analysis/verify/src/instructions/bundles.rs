//! The operand bundles that LLVM verifies. Other tags may have any operands.

use irlens_base::code;
use irlens_llvm::{AttrKind, Bundle, Call, Inst, Module, Opcode, Type, Value, ValueKind};
use irlens_target::VersionSet;

use crate::{
    attributes::call_has_fn_attr,
    control_flow::convergence,
    error::{VerifierError, VerifierResult, ensure},
    versioned::{VersionedCheck, check_each},
};

code! {
    /// An operand bundle that LLVM knows, such as `"funclet"`, `"ptrauth"` or `"kcfi"`, is repeated
    /// or has the wrong operands.
    OPERAND_BUNDLE = "operand-bundle", Error, ll:
        "define void @f(ptr %g) {\n  call void %g() [ \"kcfi\"(i64 1) ]\n  ret void\n}";
}

/// The functions that a `"clang.arc.attachedcall"` may name, after `objc_` or `llvm.objc.`.
const ATTACHED_CALL_FUNCTIONS: &[&str] = &[
    "retainAutoreleasedReturnValue",
    "claimAutoreleasedReturnValue",
    "unsafeClaimAutoreleasedReturnValue",
];

pub(crate) fn iter_bundle_operands<'a>(
    call: Call<'a>,
    bundle: &Bundle,
) -> impl Iterator<Item = Value<'a>> {
    bundle.operands.clone().filter_map(move |index| call.inst.get_operand(index))
}

/// Returns the first operand of the bundle `tag` of `call`.
pub(crate) fn find_bundle_operand<'a>(call: Call<'a>, tag: &str) -> Option<Value<'a>> {
    iter_bundle_operands(call, call.get_bundle(tag)?).next()
}

#[inline]
pub(crate) fn check_bundles(module: &Module, call: Call) -> VerifierResult {
    let mut visited = Vec::new();
    check_each(call.bundles(), |bundle| {
        check_bundle(module, call, bundle, &mut visited)
            .only_in(get_versions_with_rules(&bundle.tag))
    })
}

/// The releases that have rules for the bundle `tag`.
fn get_versions_with_rules(tag: &str) -> VersionSet {
    match tag {
        "ptrauth" => VersionSet::since(15),
        "kcfi" => VersionSet::since(16),
        "convergencectrl" => VersionSet::since(17),
        _ => VersionSet::ALL,
    }
}

fn check_bundle<'a>(
    module: &Module,
    call: Call,
    bundle: &'a Bundle,
    visited: &mut Vec<&'a Bundle>,
) -> VerifierResult {
    let values: Vec<Value> = iter_bundle_operands(call, bundle).collect();
    let Some((is_valid, expected)) = match_bundle_operands(&bundle.tag, &values) else {
        return Ok(());
    };
    let (tag, range) = (bundle.tag, bundle.range);
    if let Some(first) = visited.iter().find(|first| first.tag == tag) {
        let message = format!("duplicate \"{tag}\" operand bundle: expected at most one per call");
        return Err(VerifierError::new(&OPERAND_BUNDLE, range, message)
            .with_related(first.range, "the first bundle"));
    }
    visited.push(bundle);
    let is_undecidable = values.iter().any(|value| value.kind() == ValueKind::Invalid);
    ensure!(
        is_valid || is_undecidable,
        OPERAND_BUNDLE,
        range,
        "invalid \"{tag}\" operand bundle: expected {expected}"
    );
    check_against_call(module, call, bundle)
}

/// For a known `tag`, returns whether `values` are valid operands, and a description of the
/// expected ones.
fn match_bundle_operands(tag: &str, values: &[Value]) -> Option<(bool, &'static str)> {
    let single_operand = if let [single_operand] = *values { Some(single_operand) } else { None };
    let defining_inst = single_operand.and_then(Value::as_inst);
    let is_key = |value: Value| value.ty() == Type::I32 && value.as_int().is_some();
    Some(match tag {
        "deopt" | "gc-transition" | "gc-live" => (true, "any operands"),
        "cfguardtarget" => (single_operand.is_some(), "one operand"),
        "kcfi" => (single_operand.is_some_and(is_key), "one constant `i32`"),
        "ptrauth" => (
            matches!(*values, [key, discriminator] if is_key(key) && discriminator.ty() == Type::I64),
            "a constant `i32` key and an `i64` discriminator",
        ),
        "funclet" => (
            defining_inst
                .is_some_and(|pad| matches!(pad.opcode(), Opcode::CatchPad | Opcode::CleanupPad)),
            "the token of one `catchpad` or `cleanuppad`",
        ),
        "preallocated" => (
            defining_inst.and_then(Inst::intrinsic_name) == Some("call.preallocated.setup"),
            "the token of one call of `@llvm.call.preallocated.setup`",
        ),
        "convergencectrl" => (
            defining_inst.is_some_and(convergence::is_convergence_control_intrinsic),
            "the token of one call of an `@llvm.experimental.convergence` intrinsic",
        ),
        "clang.arc.attachedcall" => (
            single_operand.and_then(Value::as_global).is_some_and(|name| {
                let unprefixed =
                    name.strip_prefix("objc_").or_else(|| name.strip_prefix("llvm.objc."));
                unprefixed.is_some_and(|unprefixed| ATTACHED_CALL_FUNCTIONS.contains(&unprefixed))
            }),
            "one function that retains or claims an autoreleased return value",
        ),
        _ => return None,
    })
}

fn check_against_call(module: &Module, call: Call, bundle: &Bundle) -> VerifierResult {
    let (result, range) = (call.inst.ty(), bundle.range);
    match bundle.tag.as_str() {
        "ptrauth" => {
            ensure!(
                module.get_callee(call).is_none(),
                OPERAND_BUNDLE,
                range,
                "only an indirect call can have a \"ptrauth\" bundle"
            );
        }
        "clang.arc.attachedcall" => {
            ensure!(
                result.is_pointer()
                    || result == Type::VOID && call_has_fn_attr(module, call, AttrKind::NoReturn),
                OPERAND_BUNDLE,
                range,
                "a call with a \"clang.arc.attachedcall\" bundle must return a pointer, or be `void` and `noreturn`; this one returns `{result}`"
            );
        }
        _ => {}
    }
    Ok(())
}
