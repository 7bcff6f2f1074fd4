//! Target extension types: their parameters, and where their properties allow them.

use irlens_base::{Diagnostics, TextRange, code};
use irlens_llvm::{
    AttrKind, Attribute, Body, Global, GlobalKind, Inst, InstPayload, Items, Module,
    TargetProperties, Type, Value, ValueKind,
};
use irlens_target::VersionSet;

code! {
    /// A `target(...)` type is used in a way that its properties forbid. The name determines
    /// whether it is sized, has a `zeroinitializer`, and may be in a global variable or on the
    /// stack. An unknown name has none of these properties. Hover over the type to see them.
    TARGET_TYPE = "target-type", Error, ll: "@w = external global target(\"acme.widget\")";
}

pub(super) fn check_items(module: &Module, items: &Items, diagnostics: &mut Diagnostics) {
    for &(ty, range) in &items.target_types {
        check_parameters(ty, range, diagnostics);
    }
    for global in &items.globals {
        check_global(module, global, diagnostics);
        check_zero_initializers(&global.body, diagnostics);
    }
    check_zero_initializers(&items.metadata, diagnostics);
}

#[inline]
pub(super) fn check_inst(module: &Module, inst: Inst, diagnostics: &mut Diagnostics) {
    if let Some(call) = inst.as_call() {
        check_byval_types(module, call.attributes(), diagnostics);
    }
    let ty = match inst.payload() {
        InstPayload::Alloca { ty, .. } => {
            // An unsized type is reported as `unsized-type` instead.
            if let Some(target_type) = module.find_non_local_target_type(ty)
                && module.is_sized(ty)
            {
                diagnostics
                    .report(
                        &TARGET_TYPE,
                        inst.range(),
                        format!("`{target_type}` cannot be on the stack"),
                    )
                    .restrict_to_versions(get_non_local_versions(target_type));
            }
            Some(ty)
        }
        InstPayload::Gep { source } => Some(source),
        _ => inst.accessed_pointer_and_type().map(|(_, ty)| ty),
    };
    if let Some(ty) = ty.filter(|ty| ty.is_aggregate() || ty.target_type().is_some()) {
        check_size_in_older_versions(module, ty, inst.range(), diagnostics);
    }
}

/// The releases in which the properties of the target type `ty` satisfy `predicate`.
pub(super) fn filter_versions_by_properties(
    ty: Type,
    predicate: impl Fn(TargetProperties) -> bool,
) -> VersionSet {
    ty.target_type().map_or_default(|target| target.collect_versions_where(predicate))
}

fn get_non_local_versions(ty: Type) -> VersionSet {
    VersionSet::since(20) & filter_versions_by_properties(ty, |properties| !properties.may_be_local)
}

/// Reports a use of the size of `ty` for the releases in which a target type in it is unsized.
fn check_size_in_older_versions(
    module: &Module,
    ty: Type,
    range: TextRange,
    diagnostics: &mut Diagnostics,
) {
    let Some(target_type) = module.find_target_type(ty) else { return };
    let rejected_by =
        filter_versions_by_properties(target_type, |properties| properties.layout.is_none());
    if !rejected_by.is_empty() && module.is_sized(ty) {
        diagnostics
            .report(&TARGET_TYPE, range, format!("`{target_type}` has no size"))
            .restrict_to_versions(rejected_by);
    }
}

fn check_parameters(ty: Type, range: TextRange, diagnostics: &mut Diagnostics) {
    let Some(target) = ty.target_type().filter(|target| !target.proposed) else { return };
    let Some(known) = target.find_known_type() else { return };
    let Some((types, integers)) = &known.arity else { return };
    if target.types.len() == *types && integers.contains(&target.integers.len()) {
        return;
    }
    let expected = match (types, integers.start(), integers.end()) {
        (0, _, 0) => "no parameters".to_owned(),
        (0, 0, count) => format!("at most {count} integer parameter and no type"),
        (0, _, count) => format!("{count} integer parameter and no type"),
        (_, _, count) => format!("{types} type and {count} integer as parameters"),
    };
    diagnostics
        .report(&TARGET_TYPE, range, format!("`{}` takes {expected}", target.name))
        .restrict_to_versions(VersionSet::since(20) & known.versions);
}

fn check_global(module: &Module, global: &Global, diagnostics: &mut Diagnostics) {
    check_byval_types(module, global.attributes(), diagnostics);
    let ty = global.value_type;
    if global.kind != GlobalKind::Variable {
        return;
    }
    let Some(target_type) = module.find_non_global_target_type(ty) else {
        return check_size_in_older_versions(module, ty, global.type_range, diagnostics);
    };
    if module.is_scalable(ty) || (global.is_definition() && !module.is_sized(ty)) {
        return;
    }
    // LLVM looks inside arrays and structs since release 20.
    let rejected_by = VersionSet::since(if target_type == ty { 16 } else { 20 })
        & filter_versions_by_properties(target_type, |properties| !properties.may_be_global);
    let message = format!("`{target_type}` cannot be in a global variable");
    diagnostics.report(&TARGET_TYPE, global.type_range, message).restrict_to_versions(rejected_by);
}

fn check_byval_types(module: &Module, attributes: &[Attribute], diagnostics: &mut Diagnostics) {
    for attribute in attributes.iter().filter(|attribute| attribute.kind() == Some(AttrKind::ByVal))
    {
        let ty = attribute.as_type().filter(|&ty| module.is_sized(ty));
        if let Some(target_type) = ty.and_then(|ty| module.find_non_local_target_type(ty)) {
            let message = format!(
                "target extension type `{target_type}` cannot be on the stack, so it cannot be passed `byval`"
            );
            diagnostics
                .report(&TARGET_TYPE, attribute.range, message)
                .restrict_to_versions(get_non_local_versions(target_type));
        }
    }
}

fn check_zero_initializers(body: &Body, diagnostics: &mut Diagnostics) {
    let get_rejecting_versions = |value: Value| match value.kind() {
        ValueKind::Zero => {
            filter_versions_by_properties(value.ty(), |properties| !properties.zeroable)
        }
        _ => VersionSet::EMPTY,
    };
    if body.values().all(|value| get_rejecting_versions(value).is_empty()) {
        return;
    }
    for operand in body.all_operands() {
        let value = body.get_value(operand.value);
        let rejected_by = get_rejecting_versions(value);
        if !rejected_by.is_empty() {
            let message = format!("`{}` has no `zeroinitializer`; use `poison`", value.ty());
            diagnostics
                .report(&TARGET_TYPE, operand.range, message)
                .restrict_to_versions(rejected_by);
        }
    }
}
