//! Attributes against their types, their positions and each other.

mod function;
mod set;
mod strings;
mod value;
mod vector_variants;

use irlens_base::{Diagnostics, code};
use irlens_llvm::{
    AttrKind, AttrValue, Attribute, AttributeIndex, Call, Global, GlobalFlags, Intrinsic, Module,
    OutOfLineValue, Signature, Type,
    intrinsics::{find_newest_upgrade, is_reserved},
};
use rustc_hash::FxHashSet;

use self::set::AttributeSet;
use super::error::{VerifierResult, ensure};
use crate::{error::RecordErrors, versioned::VersionedCheck};

code! {
    /// The attribute is incompatible with the type of its parameter or return value: `nonnull`
    /// requires a pointer, `zeroext` an integer, and `byval` a sized type.
    ATTRIBUTE_TYPE = "attribute-type", Error, ll: "declare void @f(i32 nonnull)";

    /// Two attributes contradict each other, or one lacks another that it needs.
    ATTRIBUTE_CONFLICT = "attribute-conflict", Error, ll: "declare void @f() noinline alwaysinline";

    /// The attribute is not allowed on this parameter, function or call. `sret` is for the first or
    /// second parameter of a `void` function, `inalloca` for the last parameter, and `builtin` for
    /// call sites.
    ATTRIBUTE_POSITION = "attribute-position", Error, ll: "declare void @f(i8, i8, ptr sret(i8))";

    /// An attribute's argument or string value is not one that LLVM knows.
    ATTRIBUTE_VALUE = "attribute-value", Error, ll: "declare void @f() \"frame-pointer\"=\"some\"";
}

/// The function or call site that has an attribute list.
#[derive(Clone, Copy)]
enum AttributeOwner<'a> {
    Function(&'a Global),
    Call(Call<'a>),
}

impl<'a> AttributeOwner<'a> {
    fn attributes(self) -> &'a [Attribute] {
        match self {
            AttributeOwner::Function(function) => function.attributes(),
            AttributeOwner::Call(call) => call.attributes(),
        }
    }

    fn create_set(self, module: &'a Module<'a>, unexpanded: &'a [Attribute]) -> AttributeSet<'a> {
        let body = match self {
            AttributeOwner::Function(function) => &function.body,
            AttributeOwner::Call(call) => call.inst.body,
        };
        AttributeSet::new(module, &body.text, unexpanded)
    }

    fn is_intrinsic(self) -> bool {
        match self {
            AttributeOwner::Function(function) => is_reserved(function.name),
            AttributeOwner::Call(call) => call.callee_name().is_some_and(is_reserved),
        }
    }

    fn is_inline_asm(self) -> bool {
        let AttributeOwner::Call(call) = self else { return false };
        matches!(call.callee().as_out_of_line(), Some(OutOfLineValue::InlineAsm { .. }))
    }

    /// Returns the number of parameters of a function, or of arguments of a call.
    fn argument_count(self) -> usize {
        match self {
            AttributeOwner::Function(function) => function.body.parameters().len(),
            AttributeOwner::Call(call) => call.argument_uses().len(),
        }
    }

    fn get_parameter_type(self, signature: &Signature, index: usize) -> Type {
        match (signature.parameters.get(index), self) {
            (Some(&ty), _) => ty,
            (None, AttributeOwner::Call(call)) => {
                call.get_argument(index).map_or(Type::UNKNOWN, |argument| argument.ty())
            }
            (None, AttributeOwner::Function(_)) => Type::UNKNOWN,
        }
    }
}

/// Checks the headers of a chunk's functions.
pub(super) fn check_headers<'a>(
    module: &'a Module<'a>,
    globals: &'a [Global],
    diagnostics: &mut Diagnostics,
) {
    // Most functions share a few large attribute groups, so each group is verified once.
    let mut verified_groups = FxHashSet::default();
    for function in globals
        .iter()
        .filter(|global| global.is_function() && !global.flags.contains(GlobalFlags::BROKEN))
    {
        let Some(signature) = function.signature() else { continue };
        // LLVM replaces the declared attributes of an intrinsic with those from its table.
        if Intrinsic::find_for_global(function.name).is_some()
            || find_newest_upgrade(function.name, signature).is_some()
        {
            continue;
        }
        let owner = AttributeOwner::Function(function);
        check_values(module, owner, signature, diagnostics);
        let unexpanded =
            Attribute::filter_by_index(function.attributes(), AttributeIndex::Function);
        let set = owner.create_set(module, unexpanded);
        let group = match unexpanded {
            [Attribute { value: AttrValue::Group(number), .. }] => Some(*number),
            _ => None,
        };
        if group.is_none_or(|group| !verified_groups.contains(&group)) {
            let result = function::check_attribute_set(&set);
            if result.is_ok() {
                verified_groups.extend(group);
            }
            diagnostics.record_result(result);
        }
        diagnostics.record_result(function::check_against_owner(module, &set, owner, signature));
    }
}

#[inline]
pub(super) fn check_call<'a>(
    module: &'a Module<'a>,
    call: Call<'a>,
    signature: &Signature,
    diagnostics: &mut Diagnostics,
) {
    if call.attributes().is_empty() {
        return;
    }
    // LLVM's auto-upgrade replaces a call of an older form of an intrinsic.
    if call
        .callee_name()
        .is_some_and(|name| is_reserved(name) && find_newest_upgrade(name, signature).is_some())
    {
        return;
    }
    let owner = AttributeOwner::Call(call);
    check_values(module, owner, signature, diagnostics);
    let unexpanded = Attribute::filter_by_index(call.attributes(), AttributeIndex::Function);
    if !unexpanded.is_empty() {
        let set = owner.create_set(module, unexpanded);
        diagnostics.record_result(
            function::check_attribute_set(&set)
                .and_check(|| function::check_against_owner(module, &set, owner, signature)),
        );
    }
}

/// Checks the attributes of the return value and of each parameter.
fn check_values<'a>(
    module: &'a Module<'a>,
    owner: AttributeOwner<'a>,
    signature: &Signature,
    diagnostics: &mut Diagnostics,
) {
    let mut preceding_kinds = set::AttrKindSet::default();
    for unexpanded in owner.attributes().chunk_by(|left, right| left.index == right.index) {
        let index = match unexpanded[0].index {
            AttributeIndex::Function => break,
            AttributeIndex::Return => None,
            AttributeIndex::Parameter(index) => Some(index as usize),
        };
        let set = owner.create_set(module, unexpanded);
        let Some(index) = index else {
            diagnostics.record_result(value::check_attribute_set(module, &set, signature.result));
            continue;
        };
        let result =
            value::check_attribute_set(module, &set, owner.get_parameter_type(signature, index));
        diagnostics.record_result(
            result.and_check(|| {
                value::check_position(&set, owner, signature, index, preceding_kinds)
            }),
        );
        preceding_kinds = preceding_kinds.union(set.kinds);
    }
}

pub(super) fn check_personality(function: &Global) -> VerifierResult {
    let Some(personality) = function.personality else { return Ok(()) };
    ensure!(
        function.is_definition(),
        ATTRIBUTE_POSITION,
        personality.typed_range(),
        "`@{}` is a declaration, but `personality` requires a definition",
        function.name
    );
    Ok(())
}

/// Whether the function attribute `kind` is on `call`, on its callee, or in the intrinsic table.
pub(super) fn call_has_fn_attr(module: &Module, call: Call, kind: AttrKind) -> bool {
    let mut unexpanded = module.iter_attributes(call.attributes(), AttributeIndex::Function);
    unexpanded.any(|attribute| attribute.kind() == Some(kind))
        || callee_has_fn_attr(module, call, kind)
}

fn callee_has_fn_attr(module: &Module, call: Call, kind: AttrKind) -> bool {
    if let Some(intrinsic) = Intrinsic::from_call(call) {
        return intrinsic.newest_properties.has_attribute(kind);
    }
    let callee =
        call.callee().strip_pointer_casts().as_global().and_then(|name| module.get_global(name));
    callee.is_some_and(|callee| {
        module.get_attribute(callee, AttributeIndex::Function, kind).is_some()
    })
}
