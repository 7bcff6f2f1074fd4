//! Metadata operands, nodes and attachments.

use irlens_syntax::ll::{Cursor, Keyword, MdKind, SyntaxKind as S};
use irlens_target::VersionSet;

use super::{
    Lowerer, METADATA_FIELD, fields, get_first_token, get_pool_range_from, literals,
    values::{self, OperandContext},
};
use crate::{
    MdValue, PoolRange, Type,
    metadata::{AttachmentData, MdNodeData, MdOperand},
};

#[inline]
pub(super) fn is_operand(kind: S) -> bool {
    matches!(
        kind,
        S::MdId | S::MdString | S::MdTuple | S::MdNode | S::Operand | S::Kw(Keyword::Null)
    )
}

/// Lowers a `node` whose kind satisfies [`is_operand`]. It may be a local value only in an
/// instruction.
#[inline]
pub(super) fn lower_operand<'a>(
    cx: &mut Lowerer<'a>,
    node: Cursor<'a>,
    context: OperandContext,
) -> MdOperand {
    let value = match node.kind() {
        S::MdId => literals::parse_id(cx, node).map_or(MdValue::Invalid, MdValue::Ref),
        S::MdString => MdValue::String,
        S::Kw(Keyword::Null) => MdValue::Null,
        S::Operand => {
            let context = if context == OperandContext::Constant {
                context
            } else {
                OperandContext::Instruction
            };
            let error_count = cx.error_count;
            let (operand, _) = values::lower_operand(cx, node, Type::UNKNOWN, context);
            if cx.error_count == error_count {
                MdValue::Value(operand.value)
            } else {
                MdValue::Invalid
            }
        }
        _ => MdValue::Inline(lower_node(cx, node, NodeHeader::default(), context)),
    };
    MdOperand { field: None, value, range: node.range() }
}

/// The `!7 = distinct` that precedes a node.
#[derive(Clone, Copy, Default)]
pub(super) struct NodeHeader {
    pub(super) number: Option<u32>,
    pub(super) distinct: bool,
}

/// The kind of an `MdTuple` or `MdNode`.
#[inline]
pub(super) fn get_node_kind(node: Cursor) -> MdKind {
    match node.children().next().map(Cursor::kind) {
        Some(S::Md(kind)) => kind,
        _ => MdKind::Tuple,
    }
}

/// Lowers an `MdTuple` or `MdNode`, and returns its index among the body's nodes.
pub(super) fn lower_node<'a>(
    cx: &mut Lowerer<'a>,
    node: Cursor<'a>,
    header: NodeHeader,
    context: OperandContext,
) -> u32 {
    let (kind, error_count, stack_start) =
        (get_node_kind(node), cx.error_count, cx.pending_metadata.len());
    cx.require_word(get_first_token(node), kind.versions());
    match kind {
        MdKind::Tuple => push_operands(cx, node, OperandContext::Constant),
        MdKind::DIArgList if context == OperandContext::Constant => {
            let message = "a `!DIArgList` can only be an operand of a debug record or a call";
            cx.diagnostics
                .report(&METADATA_FIELD, node.range(), message)
                .restrict_to_versions(VersionSet::since(18));
        }
        MdKind::DIArgList => push_operands(cx, node, context),
        MdKind::DIExpression => fields::lower_di_expression(cx, node),
        _ => fields::lower_fields(cx, node, kind, header.distinct),
    }
    let operands = finish_operands(cx, stack_start);
    let (NodeHeader { number, distinct }, broken) = (header, cx.error_count != error_count);
    add_node(cx, MdNodeData { kind, distinct, broken, number, operands, range: node.range() })
}

/// Adds a node without operands for text that has a syntax error.
pub(super) fn add_broken_node(cx: &mut Lowerer, node: Cursor, header: NodeHeader) -> u32 {
    let (kind, NodeHeader { number, distinct }) = (get_node_kind(node), header);
    let operands = PoolRange::default();
    add_node(cx, MdNodeData { kind, distinct, broken: true, number, operands, range: node.range() })
}

#[inline]
fn add_node(cx: &mut Lowerer, node: MdNodeData) -> u32 {
    cx.body().md_nodes.push(node);
    cx.body().md_nodes.len() as u32 - 1
}

/// Lowers the operands of a debug record or of named metadata.
#[inline]
pub(super) fn lower_operands<'a>(
    cx: &mut Lowerer<'a>,
    node: Cursor<'a>,
    context: OperandContext,
) -> PoolRange {
    let stack_start = cx.pending_metadata.len();
    push_operands(cx, node, context);
    finish_operands(cx, stack_start)
}

/// Moves the pending metadata operands from `stack_start` onward into the body.
#[inline]
fn finish_operands(cx: &mut Lowerer, stack_start: usize) -> PoolRange {
    let pool = &mut cx.arenas.body.md_operands;
    let start = pool.len();
    pool.extend_from_slice(&cx.pending_metadata[stack_start..]);
    cx.pending_metadata.truncate(stack_start);
    get_pool_range_from(start, pool)
}

/// Lowers every `!7` in a `node` that has a syntax error.
pub(super) fn recover_references<'a>(cx: &mut Lowerer<'a>, node: Cursor<'a>) -> PoolRange {
    let start = cx.body().md_operands.len();
    for token in node.descendants().filter(|descendant| descendant.kind() == S::MdId) {
        let operand = lower_operand(cx, token, OperandContext::Constant);
        cx.body().md_operands.push(operand);
    }
    get_pool_range_from(start, &cx.body().md_operands)
}

#[inline]
fn push_operands<'a>(cx: &mut Lowerer<'a>, node: Cursor<'a>, context: OperandContext) {
    for child in node.children().filter(|child| is_operand(child.kind())) {
        let operand = lower_operand(cx, child, context);
        cx.pending_metadata.push(operand);
    }
}

#[inline]
pub(super) fn lower_attachment<'a>(cx: &mut Lowerer<'a>, attachment: Cursor<'a>) {
    let mut children = attachment.children();
    let (Some(kind), Some(node)) = (children.next(), children.next()) else { return };
    let operand = lower_operand(cx, node, OperandContext::Constant);
    cx.body().attachments.push(AttachmentData { kind: kind.range(), operand });
}
