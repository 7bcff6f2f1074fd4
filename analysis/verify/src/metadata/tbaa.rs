//! Validates `!tbaa` access tags and their type nodes, which [`irlens_llvm::tbaa`] reads.

use irlens_llvm::{
    Md, MdKind, MdNode, Module, Value,
    tbaa::{TagFormat, TagNode, TypeNode},
};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::operands::{MdOperand, NodeName, may_be_same, resolve_operand, resolve_operands};
use crate::error::{VerifierError, VerifierResult, bail, ensure};

/// Detects a cycle in a traversal. It does not allocate for paths of up to 8 nodes.
#[derive(Default)]
struct VisitedNodes<'a> {
    inline: SmallVec<MdNode<'a>, 8>,
    overflow: FxHashSet<MdNode<'a>>,
}

impl<'a> VisitedNodes<'a> {
    /// Returns whether `node` was newly inserted.
    fn insert(&mut self, node: MdNode<'a>) -> bool {
        if self.inline.contains(&node) {
            return false;
        }
        if self.inline.len() == self.inline.capacity() {
            return self.overflow.insert(node);
        }
        self.inline.push(node);
        true
    }
}

/// Checks an instruction's `!tbaa`, which may also have the scalar format.
pub(super) fn check_attached_tag<'a>(module: &Module<'a>, node: MdNode<'a>) -> VerifierResult {
    let tag = read_tag(module, node)?;
    if tag.format == TagFormat::Scalar {
        return check_scalar_tag(module, node, tag);
    }
    check_path_tag(module, node, tag)
}

/// Checks a tag that must have a base type, an access type and an offset.
pub(super) fn check_tag<'a>(module: &Module<'a>, node: MdNode<'a>) -> VerifierResult {
    check_path_tag(module, node, read_tag(module, node)?)
}

fn read_tag<'a>(module: &Module<'a>, node: MdNode<'a>) -> VerifierResult<TagNode<'a>> {
    // An undefined operand would change the detected format.
    resolve_operands(module, node)?;
    match TagNode::from_node(module, node) {
        Some(tag) if node.kind() == MdKind::Tuple => Ok(tag),
        _ => Err(create_malformed_tag_error(node)),
    }
}

#[cold]
fn create_malformed_tag_error(node: MdNode) -> VerifierError {
    let message = format!(
        "invalid TBAA tag {}: expected `!{{base type, access type, integer offset, ...}}`",
        NodeName(node)
    );
    VerifierError::without_code(None, message)
}

fn check_scalar_tag<'a>(module: &Module<'a>, node: MdNode<'a>, tag: TagNode<'a>) -> VerifierResult {
    let ty = TypeNode::with_format(node, tag.format);
    let parent = match ty.parent().and_then(|parent| module.get_node(parent)) {
        Some(parent) if has_name(ty) && !tag.has_extra_operands => parent,
        _ => bail!(
            "invalid TBAA tag {}: expected `!{{base type, access type, offset, ...}}` or the scalar type `!{{name, parent}}`",
            NodeName(node)
        ),
    };
    check_immutable_flag(node, tag)?;
    ensure!(
        TypeNode::with_format(parent, tag.format).is_root() || is_scalar_type(module, parent)?,
        "invalid parent {} of TBAA type {}: expected a chain of scalar types that ends in a root",
        NodeName(parent),
        NodeName(node)
    );
    Ok(())
}

fn check_path_tag<'a>(module: &Module<'a>, node: MdNode<'a>, tag: TagNode<'a>) -> VerifierResult {
    let Some(offset) = tag.offset.and_then(as_int_constant) else {
        return Err(create_malformed_tag_error(node));
    };
    resolve_operands(module, tag.access_type)?;

    let is_sized = tag.format == TagFormat::Sized;
    ensure!(
        !tag.has_extra_operands && (!is_sized || tag.size.and_then(as_int_constant).is_some()),
        "invalid {} TBAA tag {}: expected `!{{base type, access type, offset{}[, immutable flag]}}`",
        if is_sized { "new-format" } else { "struct-path" },
        NodeName(node),
        if is_sized { ", integer size" } else { "" }
    );
    check_immutable_flag(node, tag)?;
    ensure!(
        is_sized || is_scalar_type(module, tag.access_type)?,
        "invalid TBAA access type {}: expected a scalar type whose parent chain ends in a root",
        NodeName(tag.access_type)
    );
    check_access_path(module, tag, offset)
}

fn check_immutable_flag(node: MdNode, tag: TagNode) -> VerifierResult {
    ensure!(
        tag.immutable_flag.is_none_or(|flag| matches!(
            as_int_constant(flag).and_then(Value::as_uint),
            Some(0 | 1)
        )),
        "invalid immutability flag in TBAA tag {}: expected 0 or 1 as the last operand",
        NodeName(node)
    );
    Ok(())
}

fn as_int_constant(md: Md<'_>) -> Option<Value<'_>> {
    md.as_value().filter(|value| value.is_int_constant())
}

fn has_name(ty: TypeNode) -> bool {
    ty.name().and_then(Md::as_str).is_some()
}

/// Whether `node` and its ancestors are scalar types, up to a root.
fn is_scalar_type<'a>(module: &Module<'a>, mut node: MdNode<'a>) -> VerifierResult<bool> {
    let mut visited = VisitedNodes::default();
    while node.operands().len() <= 3 && visited.insert(node) {
        let ty = TypeNode::with_format(node, TagFormat::Scalar);
        let is_scalar = node.kind() == MdKind::Tuple && ty.has_scalar_layout() && has_name(ty);
        let (true, Some(parent)) = (is_scalar, ty.parent()) else {
            return resolve_operands(module, node).map(|_| false);
        };
        let Some(parent) = resolve_operand(module, parent)?.as_node() else { break };
        if TypeNode::with_format(parent, TagFormat::Scalar).is_root() {
            return Ok(true);
        }
        node = parent;
    }
    Ok(false)
}

/// Descends from the base type through the fields at `tag_offset`, and requires the access type on
/// that path.
fn check_access_path<'a>(
    module: &Module<'a>,
    tag: TagNode<'a>,
    tag_offset: Value,
) -> VerifierResult {
    let TagNode { format, base_type, access_type, .. } = tag;
    let start_offset = tag_offset.as_uint().ok_or_else(VerifierError::already_reported)?;
    let (mut node, mut offset, mut visited) = (base_type, start_offset, VisitedNodes::default());
    let (mut has_access_type, mut is_scalar) = (false, false);
    while !TypeNode::with_format(node, format).is_root() {
        ensure!(visited.insert(node), "cycle in TBAA types: {} contains itself", NodeName(node));

        // Read the type. The parents of a scalar type are scalar too.
        is_scalar = is_scalar || has_access_type || is_scalar_type(module, node)?;
        let has_only_parent = node.kind() == MdKind::Tuple && node.operands().len() == 2;
        if has_only_parent && !is_scalar {
            // LLVM's verifier stops here without a diagnostic.
            return Ok(());
        }
        let fields = if has_only_parent {
            Fields::new()
        } else {
            // An unresolved operand takes precedence over a malformed field.
            read_fields(module, node, format)
                .map_err(|error| resolve_operands(module, node).err().unwrap_or(error))?
        };

        // Check the remaining offset.
        has_access_type = has_access_type
            || may_be_same(module, &MdOperand::Node(node), &MdOperand::Node(access_type));
        ensure!(
            offset == 0 || !(has_access_type || is_scalar),
            "offset {start_offset} of {} is not the start of a field: it is byte {offset} of {}",
            NodeName(base_type),
            NodeName(node)
        );
        ensure!(
            fields.first().is_none_or(|(_, field_offset)| field_offset.ty() == tag_offset.ty()),
            "the field offsets of TBAA type {} have type `{}`: expected `{}`, the type of the tag's offset",
            NodeName(node),
            fields[0].1.ty(),
            tag_offset.ty()
        );
        if has_access_type && format == TagFormat::Sized {
            return Ok(());
        }

        // Continue with the field at `offset`, or with the parent.
        let field = fields.iter().rfind(|(_, field_offset)| field_offset.as_uint() <= Some(offset));
        node = match (field, TypeNode::with_format(node, TagFormat::Scalar).parent()) {
            (Some(&(field_type, field_offset)), _) => {
                offset -= field_offset.as_uint().unwrap_or(0);
                field_type
            }
            (None, Some(parent)) if has_only_parent => match resolve_operand(module, parent)? {
                MdOperand::Node(parent) => parent,
                _ => break,
            },
            (None, _) => break,
        };
    }
    ensure!(
        has_access_type,
        "at offset {start_offset}, the base type {} has no field of the access type {}",
        NodeName(base_type),
        NodeName(access_type)
    );
    Ok(())
}

/// The type and the offset of each field.
type Fields<'a> = SmallVec<(MdNode<'a>, Value<'a>), 8>;

fn read_fields<'a>(
    module: &Module<'a>,
    node: MdNode<'a>,
    format: TagFormat,
) -> VerifierResult<Fields<'a>> {
    let ty = TypeNode::with_format(node, format);
    let (has_header, expected_layout) = if format == TagFormat::Sized {
        (
            ty.size().and_then(as_int_constant).is_some() && ty.name().is_some(),
            "parent, size, name, (type, offset, size)...",
        )
    } else {
        (has_name(ty), "name, (type, offset)...")
    };
    let create_layout_error = || {
        let message =
            format!("invalid TBAA type {}: expected `!{{{expected_layout}}}`", NodeName(node));
        VerifierError::without_code(None, message)
    };
    if node.kind() != MdKind::Tuple || !has_header || ty.has_incomplete_field() {
        return Err(create_layout_error());
    }

    let mut fields = Fields::new();
    for field in ty.fields() {
        let has_valid_size = field.size.is_none_or(|size| as_int_constant(size).is_some());
        let (MdOperand::Node(field_type), Some(offset), true) =
            (resolve_operand(module, field.ty)?, as_int_constant(field.offset), has_valid_size)
        else {
            return Err(create_layout_error());
        };
        ensure!(
            fields.last().is_none_or(|(_, previous)| previous.ty() == offset.ty()
                && previous.as_uint() <= offset.as_uint()),
            "invalid field offset `{} {offset}` in TBAA type {}: expected non-decreasing offsets of one integer type",
            offset.ty(),
            NodeName(node)
        );
        fields.push((field_type, offset));
    }
    Ok(fields)
}
