//! Accessors for the fields of specialized nodes.

use irlens_base::{TextRange, TextSize};
use irlens_llvm::{Md, MdField, MdKind, MdNode, MdValue, Module};

use super::dwarf::subprogram_flag;
use crate::error::resolve_node;

/// The limit for chains of scopes, `inlinedAt:` and typedefs. A longer chain is treated as a cycle.
pub(super) const MAX_CHAIN_LENGTH: usize = 4096;

/// Returns `field` of `node` if it is present and not `null`.
#[inline]
pub(super) fn get_non_null_field(node: MdNode<'_>, field: MdField) -> Option<Md<'_>> {
    node.get_field(field).filter(|md| md.get() != MdValue::Null)
}

/// The node that a field refers to.
#[inline]
pub(super) fn resolve_field<'a>(
    module: &Module<'a>,
    from: MdNode<'a>,
    field: MdField,
) -> Option<MdNode<'a>> {
    resolve_node(module, from.get_field(field)?).ok()
}

/// Returns the value of `field`, or 0 if it is omitted.
#[inline]
pub(super) fn get_unsigned_field(node: MdNode, field: MdField) -> u64 {
    node.get_field(field).and_then(Md::as_number).map_or(0, |number| number as u64)
}

/// Returns the range of `!DIKind`, where errors of the whole node are reported.
pub(super) fn get_kind_range(node: MdNode) -> TextRange {
    let length = TextSize::of(node.kind().name()) + TextSize::of('!');
    TextRange::at(node.range().start(), length.min(node.range().len()))
}

/// Returns the range of the value of `field`, or of `!DIKind` if it is omitted.
pub(super) fn get_field_range(node: MdNode, field: MdField) -> TextRange {
    node.get_field(field).map_or(get_kind_range(node), Md::range)
}

/// Whether the subprogram or global variable `node` is a definition.
pub(super) fn is_definition(node: MdNode) -> bool {
    match node.get_field(MdField::SpFlags).and_then(Md::as_number) {
        Some(flags) => flags as u64 & subprogram_flag::DEFINITION != 0,
        None => node.get_field(MdField::IsDefinition).and_then(Md::as_number) != Some(0),
    }
}

/// Returns the subprogram that encloses the `scope:` of `node`.
pub(super) fn find_enclosing_subprogram<'a>(
    module: &Module<'a>,
    mut node: MdNode<'a>,
) -> Option<MdNode<'a>> {
    for _ in 0..MAX_CHAIN_LENGTH {
        node = resolve_field(module, node, MdField::Scope)?;
        match node.kind() {
            MdKind::DISubprogram => return Some(node),
            MdKind::DILexicalBlock | MdKind::DILexicalBlockFile => {}
            _ => break,
        }
    }
    None
}

/// Formats the name and number of `node` for a message, as in `` `f` (`!7`) ``.
pub(super) fn describe_node(node: MdNode) -> String {
    let name = node.get_field(MdField::Name).and_then(Md::as_str);
    match (name, node.number()) {
        (Some(name), Some(number)) => format!("`{name}` (`!{number}`)"),
        (Some(name), None) => format!("`{name}`"),
        (None, Some(number)) => format!("`!{number}`"),
        (None, None) => format!("a `!{}`", node.kind()),
    }
}
