//! The operand layout of TBAA access tags and type nodes, for the verifier and alias analysis.
//!
//! | [`TagFormat`] | Access tag | Type node |
//! |---|---|---|
//! | `Scalar` | `!{name, parent[, immutable]}` | `!{name, parent[, 0]}` |
//! | `StructPath` | `!{base, access, offset[, immutable]}` | `!{name, (type, offset)...}` |
//! | `Sized` | `!{base, access, offset, size[, immutable]}` | `!{parent, size, name, (type, offset, size)...}` |
//!
//! The readers locate operands and do not validate them.

use crate::{Md, MdKind, MdNode, Module};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TagFormat {
    /// A type node that is used as a tag.
    Scalar,
    StructPath,
    /// LLVM's "new format": types and tags have sizes, and an access type may be an aggregate.
    Sized,
}

/// The operands of a `!tbaa` access tag.
#[derive(Clone, Copy)]
pub struct TagNode<'a> {
    pub format: TagFormat,
    /// In the scalar format, this and `access_type` are the tag itself.
    pub base_type: MdNode<'a>,
    pub access_type: MdNode<'a>,
    /// `None` only in the scalar format.
    pub offset: Option<Md<'a>>,
    pub size: Option<Md<'a>>,
    pub immutable_flag: Option<Md<'a>>,
    /// Whether operands follow `immutable_flag`.
    pub has_extra_operands: bool,
}

impl<'a> TagNode<'a> {
    /// Returns `None` if `node` starts with a base type but its access type is not a node.
    pub fn from_node(module: &Module<'a>, node: MdNode<'a>) -> Option<Self> {
        let (format, base_type, access_type) = match find_leading_node(module, node) {
            None => (TagFormat::Scalar, node, node),
            Some(base_type) => {
                let access_type = module.get_node(node.get_operand(1)?)?;
                let is_sized = TypeNode::from_node(module, access_type).is_sized;
                let format = if is_sized { TagFormat::Sized } else { TagFormat::StructPath };
                (format, base_type, access_type)
            }
        };
        let mut operands = node.operands().skip(2);
        let offset = if format == TagFormat::Scalar { None } else { operands.next() };
        let size = if format == TagFormat::Sized { operands.next() } else { None };
        let immutable_flag = operands.next();
        let has_extra_operands = operands.next().is_some();
        Some(TagNode {
            format,
            base_type,
            access_type,
            offset,
            size,
            immutable_flag,
            has_extra_operands,
        })
    }
}

/// A root, scalar or struct type node.
#[derive(Clone, Copy)]
pub struct TypeNode<'a> {
    node: MdNode<'a>,
    is_sized: bool,
}

/// The operands of one field of a [`TypeNode`].
pub struct FieldOperands<'a> {
    pub ty: Md<'a>,
    pub offset: Md<'a>,
    /// `Some` only in the sized format.
    pub size: Option<Md<'a>>,
}

impl<'a> TypeNode<'a> {
    /// Reads `node` in the format that its first operand indicates.
    pub fn from_node(module: &Module<'a>, node: MdNode<'a>) -> Self {
        TypeNode { node, is_sized: find_leading_node(module, node).is_some() }
    }

    /// Reads `node` as a type of a tag with `format`.
    pub fn with_format(node: MdNode<'a>, format: TagFormat) -> Self {
        TypeNode { node, is_sized: format == TagFormat::Sized }
    }

    pub fn is_root(self) -> bool {
        self.node.operands().len() < 2
    }

    /// Whether it has no sizes and at most one field, at offset 0. That field is its parent.
    pub fn has_scalar_layout(self) -> bool {
        !self.is_sized
            && self.node.operands().len() <= 3
            && self.node.get_operand(2).is_none_or(|offset| offset.as_uint() == Some(0))
    }

    pub fn name(self) -> Option<Md<'a>> {
        self.node.get_operand(if self.is_sized { 2 } else { 0 })
    }

    /// The parent type. Without sizes, this is meaningful only for a scalar type.
    pub fn parent(self) -> Option<Md<'a>> {
        self.node.get_operand(if self.is_sized { 0 } else { 1 })
    }

    pub fn size(self) -> Option<Md<'a>> {
        if self.is_sized { self.node.get_operand(1) } else { None }
    }

    /// The fields that have all their operands.
    pub fn fields(self) -> impl Iterator<Item = FieldOperands<'a>> {
        let (first_index, _) = self.get_field_layout();
        let mut operands = self.node.operands().skip(first_index);
        std::iter::from_fn(move || {
            let (ty, offset) = (operands.next()?, operands.next()?);
            let size = if self.is_sized { Some(operands.next()?) } else { None };
            Some(FieldOperands { ty, offset, size })
        })
    }

    /// Whether operands remain after the last of [`Self::fields`].
    pub fn has_incomplete_field(self) -> bool {
        let (first_index, field_width) = self.get_field_layout();
        !self.node.operands().len().saturating_sub(first_index).is_multiple_of(field_width)
    }

    /// Returns the operand index of the first field, and the operand count of each field.
    fn get_field_layout(self) -> (usize, usize) {
        if self.is_sized { (3, 3) } else { (1, 2) }
    }
}

/// Returns the first of three or more operands if it is a node. LLVM uses this test to distinguish
/// a struct-path tag from a scalar tag, and a sized type from an unsized type.
fn find_leading_node<'a>(module: &Module<'a>, node: MdNode<'a>) -> Option<MdNode<'a>> {
    if node.kind() != MdKind::Tuple || node.operands().len() < 3 {
        return None;
    }
    module.get_node(node.get_operand(0)?)
}
