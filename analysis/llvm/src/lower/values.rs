//! Operands: an explicit or implied type, and a value of that type.

use irlens_syntax::ll::{Cursor, SyntaxKind as S};

use super::{
    INVALID_CONSTANT, Lowerer, attributes, constants, get_range_inside_quotes, locals, metadata,
    types::{self, TypePosition},
};
use crate::{AttributeIndex, Operand, OutOfLineValue, Type, ValueId, ValueKind};

/// The context of an operand, which determines the values that it allows.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum OperandContext {
    /// In a constant, a global's header or a metadata node.
    Constant,
    Instruction,
    Callee,
    /// Among the arguments of a call, at this index.
    Argument(u32),
}

/// Lowers an `Operand` node. Returns it with its explicit type, or else `implied`.
#[inline(always)]
pub(super) fn lower_operand<'a>(
    cx: &mut Lowerer<'a>,
    node: Cursor<'a>,
    implied: Type,
    context: OperandContext,
) -> (Operand, Type) {
    let (mut ty, mut last) = (implied, node);
    let mut children = node.children();
    while let Some(child) = children.next() {
        match (child.kind(), context) {
            _ if children.is_empty() => last = child,
            (S::AttrList, OperandContext::Argument(index)) => {
                attributes::lower_list(cx, child, AttributeIndex::Parameter(index));
            }
            (S::AttrList, _) => attributes::report_misplaced_list(cx, child),
            _ => ty = types::lower_at_position(cx, child, TypePosition::Value),
        }
    }
    let value = lower_value(cx, last, ty, context);
    (Operand { value, range: last.range(), start: node.range().start() }, ty)
}

/// Lowers an operand onto the operand stack, and returns its written type.
#[inline(never)]
pub(super) fn push_operand<'a>(
    cx: &mut Lowerer<'a>,
    node: Cursor<'a>,
    implied: Type,
    context: OperandContext,
) -> Type {
    let (operand, ty) = lower_operand(cx, node, implied, context);
    cx.pending_operands.push(operand);
    ty
}

#[inline]
fn lower_value<'a>(
    cx: &mut Lowerer<'a>,
    node: Cursor<'a>,
    ty: Type,
    context: OperandContext,
) -> ValueId {
    let message = match node.kind() {
        S::LocalName if context != OperandContext::Constant => {
            return locals::resolve_use(cx, node, ty);
        }
        S::LocalName => {
            format!("expected a constant, but `{}` is a local value", node.text())
        }
        S::MdId | S::MdString | S::MdTuple | S::MdNode | S::Operand => {
            let operand = metadata::lower_operand(cx, node, context);
            let index = cx.body().md_operands.len() as u32;
            cx.body().md_operands.push(operand);
            return cx.arenas.add_value(ty, ValueKind::Metadata(index));
        }
        S::InlineAsm if context == OperandContext::Callee => return lower_inline_asm(cx, node, ty),
        S::InlineAsm => "inline assembly can only be called".into(),
        _ => {
            return constants::lower_constant(cx, node, ty)
                .unwrap_or_else(|| cx.add_invalid_value(ty));
        }
    };
    cx.report_error(&INVALID_CONSTANT, node.range(), message);
    cx.add_invalid_value(ty)
}

fn lower_inline_asm(cx: &mut Lowerer, node: Cursor, ty: Type) -> ValueId {
    use irlens_syntax::ll::Keyword;
    let has_keyword = |word| node.find_child(S::Kw(word)).is_some();
    let constraints = node.children().last().map_or(node.range(), get_range_inside_quotes);
    let (side_effects, can_unwind) =
        (has_keyword(Keyword::SideEffect), has_keyword(Keyword::Unwind));
    cx.arenas
        .add_out_of_line(ty, OutOfLineValue::InlineAsm { constraints, side_effects, can_unwind })
}
