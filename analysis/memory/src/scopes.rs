//! Scoped no-alias metadata, `!alias.scope` and `!noalias`, which inlining creates from `noalias`
//! parameters.

use std::borrow::Cow;

use irlens_llvm::{Inst, Md, MdNode, Module};
use rustc_hash::FxHashSet;

/// The identity of a scope or a domain. LLVM uniques named nodes that are not `distinct`.
#[derive(Clone, PartialEq, Eq, Hash)]
enum NodeIdentity<'a> {
    Unique(MdNode<'a>),
    /// Identified by the node's string operands.
    Named(Vec<Cow<'a, str>>),
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Scope<'a> {
    domain: NodeIdentity<'a>,
    identity: NodeIdentity<'a>,
}

/// The `!alias.scope` and `!noalias` lists of one instruction.
#[derive(Default)]
pub struct AliasScopes<'a> {
    alias_scopes: Vec<(Scope<'a>, MdNode<'a>)>,
    noalias_scopes: FxHashSet<Scope<'a>>,
}

impl<'a> AliasScopes<'a> {
    pub fn from_inst(module: &Module<'a>, inst: Inst<'a>) -> Self {
        let read_attachment = |kind| read_scope_list(module, inst.get_attachment(kind)?);
        AliasScopes {
            alias_scopes: read_attachment("alias.scope").unwrap_or_default(),
            noalias_scopes: read_attachment("noalias")
                .into_iter()
                .flatten()
                .map(|(scope, _)| scope)
                .collect(),
        }
    }

    /// Whether the instruction starts a new instance of some scope each time it runs.
    pub fn is_declaration(inst: Inst) -> bool {
        inst.intrinsic_name() == Some("experimental.noalias.scope.decl")
    }

    /// A scope that proves that the two instructions do not alias.
    pub fn find_noalias_scope(&self, other: &Self) -> Option<MdNode<'a>> {
        self.find_scope_excluded_by(other).or_else(|| other.find_scope_excluded_by(self))
    }

    /// The `!noalias` list of `other` must contain all scopes of `self` in some domain.
    fn find_scope_excluded_by(&self, other: &Self) -> Option<MdNode<'a>> {
        if other.noalias_scopes.is_empty() {
            return None;
        }
        let scopes = self.alias_scopes.iter().map(|(scope, _)| scope);
        let uncovered = scopes.filter(|scope| !other.noalias_scopes.contains(scope));
        let uncovered_domains: FxHashSet<_> = uncovered.map(|scope| &scope.domain).collect();
        self.alias_scopes
            .iter()
            .find(|(scope, _)| !uncovered_domains.contains(&scope.domain))
            .map(|&(_, node)| node)
    }
}

fn read_scope_list<'a>(module: &Module<'a>, list: Md<'a>) -> Option<Vec<(Scope<'a>, MdNode<'a>)>> {
    let read_scope = |md| {
        let node = module.get_node(md)?;
        let domain = get_node_identity(module.get_node(node.get_operand(1)?)?);
        Some((Scope { domain, identity: get_node_identity(node) }, node))
    };
    module.get_node(list).filter(|list| !list.is_broken())?.operands().map(read_scope).collect()
}

fn get_node_identity(node: MdNode<'_>) -> NodeIdentity<'_> {
    if node.is_distinct() || node.get_operand(0).and_then(Md::as_str).is_none() {
        return NodeIdentity::Unique(node);
    }
    NodeIdentity::Named(node.operands().filter_map(Md::as_str).collect())
}
