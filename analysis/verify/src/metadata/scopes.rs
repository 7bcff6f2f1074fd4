//! Alias scopes and access groups.

use irlens_llvm::{Md, MdNode, Module};

use super::operands::{MdOperand, NodeName, resolve_operand, resolve_operands};
use crate::error::{VerifierResult, bail, ensure};

/// Checks the node of an `!alias.scope` or `!noalias` attachment.
pub(super) fn check_scope_list<'a>(module: &Module<'a>, list: MdNode<'a>) -> VerifierResult {
    for scope in resolve_operands(module, list)? {
        let MdOperand::Node(scope) = scope else {
            bail!("invalid alias scope list {}: expected only scope nodes", NodeName(list))
        };
        let domain = match &resolve_operands(module, scope)?[..] {
            [id, MdOperand::Node(domain)] | [id, MdOperand::Node(domain), MdOperand::String(_)]
                if is_valid_identifier(id, scope) =>
            {
                *domain
            }
            _ => bail!(
                "invalid alias scope {}: expected `!{{self or string, domain[, name]}}`",
                NodeName(scope)
            ),
        };
        ensure!(
            matches!(&resolve_operands(module, domain)?[..], [id] | [id, MdOperand::String(_)] if is_valid_identifier(id, domain)),
            "invalid alias domain {}: expected `!{{self or string[, name]}}`",
            NodeName(domain)
        );
    }
    Ok(())
}

/// Checks the argument of `llvm.experimental.noalias.scope.decl`.
pub(crate) fn check_declared_scope<'a>(module: &Module<'a>, md: Md<'a>) -> VerifierResult {
    match resolve_operand(module, md)? {
        MdOperand::Node(list) if list.operands().len() == 1 => check_scope_list(module, list),
        _ => bail!("invalid scope list `{}`: expected exactly one alias scope", md.text()),
    }
}

fn is_valid_identifier(id: &MdOperand, node: MdNode) -> bool {
    id.is_string() || matches!(id, MdOperand::Node(referenced) if *referenced == node)
}

pub(super) fn check_access_groups<'a>(module: &Module<'a>, node: MdNode<'a>) -> VerifierResult {
    let is_group = |node: MdNode| node.is_distinct() && node.operands().len() == 0;
    ensure!(
        resolve_operands(module, node)?.iter().all(|entry| entry.as_node().is_some_and(is_group)),
        "invalid `!llvm.access.group` node {}: expected an access group (`distinct !{{}}`) or a list of access groups",
        NodeName(node)
    );
    Ok(())
}
