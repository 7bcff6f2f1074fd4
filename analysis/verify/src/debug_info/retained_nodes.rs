//! Function-local entities: what a subprogram may retain, and what a compile unit may not list.

use irlens_llvm::{MdField, MdKind, MdNode, Module};
use irlens_target::VersionSet;
use rustc_hash::FxHashMap;

use super::{
    accessors::{
        describe_node, find_enclosing_subprogram, get_field_range, get_unsigned_field,
        resolve_field,
    },
    fields::TYPE,
    nodes::iter_list_field,
    records::are_different_nodes,
};
use crate::{
    error::{VerifierResult, check_condition, ensure, resolve_node},
    versioned::{VersionedCheck, check_each},
};

pub(super) fn check_subprogram<'a>(module: &Module<'a>, subprogram: MdNode<'a>) -> VerifierResult {
    let range = || get_field_range(subprogram, MdField::RetainedNodes);
    let mut arguments = FxHashMap::default();
    check_each(iter_list_field(module, subprogram, MdField::RetainedNodes), |entry| {
        let retained = resolve_node(module, entry)?;
        let is_type = TYPE.contains_operand(module, entry)?;
        let is_static = retained.kind() == MdKind::DIGlobalVariableExpression;
        // LLVM 23 drops a retained type of another scope as it reads the module.
        ensure!(
            !is_static || is_owned_by(module, retained, subprogram),
            at range(),
            "{} is retained here, but the scope of its variable is not inside this subprogram",
            describe_node(retained)
        );
        if is_type || is_static {
            return check_condition!(
                false,
                at range(),
                "`retainedNodes` contains {}, a type or global variable: expected a local variable, label or imported entity",
                describe_node(retained)
            )
            .only_in(VersionSet::until(22));
        }
        check_condition!(
            is_owned_by(module, retained, subprogram),
            at range(),
            "{} is retained here, but its scope is not inside this subprogram",
            describe_node(retained)
        )
        .since(22)?;

        let argument_number = get_unsigned_field(retained, MdField::Arg);
        if argument_number == 0 {
            return Ok(());
        }
        let first = *arguments.entry(argument_number).or_insert(retained);
        check_condition!(
            first == retained || !are_different_nodes(first, retained),
            at range(),
            "the retained variables {} and {} both have `arg: {argument_number}`",
            describe_node(first),
            describe_node(retained)
        )
        .since(23)
    })
}

/// Returns the node that has the `scope:` of the list entry `entry`.
fn find_scoped_node<'a>(module: &Module<'a>, entry: MdNode<'a>) -> Option<MdNode<'a>> {
    match entry.kind() {
        MdKind::DIGlobalVariableExpression => resolve_field(module, entry, MdField::Var),
        _ => Some(entry),
    }
}

fn is_owned_by<'a>(module: &Module<'a>, retained: MdNode<'a>, subprogram: MdNode<'a>) -> bool {
    // Declarations are uniqued, so only a `distinct` subprogram can be compared by identity.
    if !subprogram.is_distinct() {
        return true;
    }
    let Some(node) = find_scoped_node(module, retained) else { return true };
    match find_enclosing_subprogram(module, node) {
        Some(owner) => owner == subprogram,
        // A local variable or label with no local scope is reported on its own line.
        None => {
            matches!(node.kind(), MdKind::DILocalVariable | MdKind::DILabel)
                || resolve_field(module, node, MdField::Scope).is_none()
        }
    }
}

pub(super) fn check_compile_unit<'a>(module: &Module<'a>, unit: MdNode<'a>) -> VerifierResult {
    for field in [MdField::Enums, MdField::Globals, MdField::Imports] {
        let listed =
            iter_list_field(module, unit, field).filter_map(|entry| module.get_node(entry));
        for node in listed.filter_map(|entry| find_scoped_node(module, entry)) {
            ensure!(
                find_enclosing_subprogram(module, node).is_none(),
                at get_field_range(unit, field),
                "{} is local to a function; move it from `{field}` to that subprogram's `retainedNodes`",
                describe_node(node)
            );
        }
    }
    Ok(())
}
