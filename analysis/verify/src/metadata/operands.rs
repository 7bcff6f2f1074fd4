//! The operands of a node, resolved so that a rule can be a slice pattern.

use std::{borrow::Cow, fmt};

use irlens_llvm::{Md, MdKind, MdNode, MdValue, Module, Value, ValueKind};
use smallvec::SmallVec;

use crate::error::{VerifierError, VerifierResult, resolve_node};

pub(super) enum MdOperand<'a> {
    Null,
    String(Cow<'a, str>),
    /// An integer constant.
    Int(Value<'a>),
    /// Any other typed value.
    Value(Value<'a>),
    Node(MdNode<'a>),
}

pub(super) type MdOperands<'a> = SmallVec<MdOperand<'a>, 5>;

#[inline]
pub(super) fn resolve_operand<'a>(
    module: &Module<'a>,
    md: Md<'a>,
) -> VerifierResult<MdOperand<'a>> {
    Ok(match md.get() {
        MdValue::Invalid => return Err(VerifierError::already_reported()),
        MdValue::Null | MdValue::Number | MdValue::Keyword(_) => MdOperand::Null,
        MdValue::String => {
            MdOperand::String(md.as_str().ok_or_else(VerifierError::already_reported)?)
        }
        MdValue::Ref(_) | MdValue::Inline(_) => MdOperand::Node(resolve_node(module, md)?),
        MdValue::Value(id) => match md.body.get_value(id) {
            value if value.kind() == ValueKind::Invalid => {
                return Err(VerifierError::already_reported());
            }
            value if value.is_int_constant() => MdOperand::Int(value),
            value => MdOperand::Value(value),
        },
    })
}

/// Resolves the operands of the tuple `node`. The fields of a specialized node become one `Null`,
/// which no rule accepts.
pub(super) fn resolve_operands<'a>(
    module: &Module<'a>,
    node: MdNode<'a>,
) -> VerifierResult<MdOperands<'a>> {
    let mut operands = MdOperands::new();
    match node.kind() {
        MdKind::Tuple => {
            for md in node.operands() {
                operands.push(resolve_operand(module, md)?);
            }
        }
        MdKind::DIExpression | MdKind::DIAssignID => {}
        _ => operands.push(MdOperand::Null),
    }
    Ok(operands)
}

impl<'a> MdOperand<'a> {
    pub(super) fn is_string(&self) -> bool {
        matches!(self, MdOperand::String(_))
    }

    pub(super) fn is_int(&self) -> bool {
        matches!(self, MdOperand::Int(_))
    }

    pub(super) fn as_uint(&self) -> Option<u64> {
        if let MdOperand::Int(value) = self { value.as_uint() } else { None }
    }

    pub(super) fn as_node(&self) -> Option<MdNode<'a>> {
        if let MdOperand::Node(node) = self { Some(*node) } else { None }
    }
}

/// Displays a node in a message: its number, or a placeholder for an inline node.
pub(super) struct NodeName<'a>(pub(super) MdNode<'a>);

impl fmt::Display for NodeName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0.number() {
            Some(number) => write!(f, "`!{number}`"),
            None if self.0.kind() == MdKind::Tuple => f.write_str("`!{...}`"),
            None => write!(f, "`!{}(...)`", self.0.kind()),
        }
    }
}

/// Whether `left` and `right` may be the same operand after uniquing. Returns `true` if the
/// comparison exceeds `MAX_COMPARISON_STEPS`.
pub(super) fn may_be_same<'a>(
    module: &Module<'a>,
    left: &MdOperand<'a>,
    right: &MdOperand<'a>,
) -> bool {
    const MAX_COMPARISON_STEPS: u32 = 200;
    may_be_same_operand_within_limit(module, left, right, &mut { MAX_COMPARISON_STEPS })
}

fn may_be_same_operand_within_limit<'a>(
    module: &Module<'a>,
    left: &MdOperand<'a>,
    right: &MdOperand<'a>,
    remaining_steps: &mut u32,
) -> bool {
    match (left, right) {
        (MdOperand::Null, MdOperand::Null) => true,
        (MdOperand::String(left), MdOperand::String(right)) => left == right,
        (MdOperand::Int(left), MdOperand::Int(right)) => {
            left.ty() == right.ty() && left.as_int() == right.as_int()
        }
        (MdOperand::Value(left), MdOperand::Value(right)) => {
            left.ty() == right.ty() && left.as_global() == right.as_global()
        }
        (&MdOperand::Node(left), &MdOperand::Node(right)) => {
            if left == right || *remaining_steps == 0 {
                return true;
            }
            *remaining_steps -= 1;
            let is_comparable = !left.is_distinct()
                && !right.is_distinct()
                && (left.kind(), left.operands().len()) == (right.kind(), right.operands().len());
            is_comparable
                && left.operands().zip(right.operands()).all(|(left, right)| {
                    match (resolve_operand(module, left), resolve_operand(module, right)) {
                        (Ok(left), Ok(right)) => {
                            may_be_same_operand_within_limit(module, &left, &right, remaining_steps)
                        }
                        _ => true,
                    }
                })
        }
        _ => false,
    }
}
