//! Metadata nodes, operands and attachments.

use std::borrow::Cow;

use irlens_base::TextRange;
use irlens_syntax::ll::{MdField, MdKind, unescape_lossy};

use super::{Body, PoolRange, Value, ValueId};

#[derive(Clone, Copy)]
pub(super) struct MdNodeData {
    pub(super) kind: MdKind,
    pub(super) distinct: bool,
    pub(super) broken: bool,
    pub(super) number: Option<u32>,
    pub(super) operands: PoolRange,
    pub(super) range: TextRange,
}

#[derive(Clone, Copy)]
pub(super) struct MdOperand {
    pub(super) field: Option<MdField>,
    pub(super) value: MdValue,
    pub(super) range: TextRange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MdValue {
    /// A placeholder for an operand whose error was already reported.
    Invalid,
    Null,
    /// `!7`. It may be undefined: `verify` reports that.
    Ref(u32),
    /// An inline node, by its index among the body's nodes.
    Inline(u32),
    /// `!"text"`, or a field's `"text"`.
    String,
    /// An untyped number in a specialized node.
    Number,
    /// A `DW_*` constant, a set of flags, a Boolean or another keyword, as its number.
    Keyword(u32),
    /// A typed value, such as `i32 7` or `ptr %p`.
    Value(ValueId),
}

#[derive(Clone, Copy)]
pub(super) struct AttachmentData {
    /// The token `!kind`.
    pub(super) kind: TextRange,
    pub(super) operand: MdOperand,
}

/// One metadata operand. `Module::get_node` follows it to a node.
#[derive(Clone, Copy)]
pub struct Md<'a> {
    pub body: &'a Body,
    pub(super) operand: &'a MdOperand,
}

impl<'a> Md<'a> {
    #[inline]
    pub fn get(self) -> MdValue {
        self.operand.value
    }

    /// The field that this operand sets in a specialized node.
    #[inline]
    pub fn field(self) -> Option<MdField> {
        self.operand.field
    }

    /// Without the field's name.
    #[inline]
    pub fn range(self) -> TextRange {
        self.operand.range
    }

    pub fn text(self) -> &'a str {
        &self.body.text[self.range()]
    }

    pub fn as_str(self) -> Option<Cow<'a, str>> {
        let MdValue::String = self.get() else { return None };
        let inner = self.text().split_once('"')?.1.strip_suffix('"')?;
        Some(unescape_lossy(inner))
    }

    pub fn as_value(self) -> Option<Value<'a>> {
        if let MdValue::Value(id) = self.get() { Some(self.body.get_value(id)) } else { None }
    }

    /// A typed integer constant, zero-extended.
    pub fn as_uint(self) -> Option<u64> {
        self.as_value()?.as_uint()
    }

    /// The number or keyword in a specialized node's field.
    pub fn as_number(self) -> Option<i128> {
        match self.get() {
            MdValue::Keyword(number) => Some(number.into()),
            MdValue::Number => self.text().parse().ok(),
            _ => None,
        }
    }

    #[inline]
    pub fn as_inline(self) -> Option<MdNode<'a>> {
        if let MdValue::Inline(index) = self.get() {
            Some(self.body.get_md_node(index))
        } else {
            None
        }
    }
}

/// A tuple or a specialized node. Two handles are equal when they refer to the same text; LLVM also
/// uniques nodes with equal contents, unless they are `distinct`.
#[derive(Clone, Copy)]
pub struct MdNode<'a> {
    pub body: &'a Body,
    data: &'a MdNodeData,
}

impl<'a> MdNode<'a> {
    #[inline]
    pub fn kind(self) -> MdKind {
        self.data.kind
    }

    pub fn is_distinct(self) -> bool {
        self.data.distinct
    }

    /// An error was reported in its text, so operands may be missing.
    pub fn is_broken(self) -> bool {
        self.data.broken
    }

    /// `None` for an inline node.
    pub fn number(self) -> Option<u32> {
        self.data.number
    }

    /// Without `!N =`.
    pub fn range(self) -> TextRange {
        self.data.range
    }

    #[inline]
    pub fn operands(self) -> impl DoubleEndedIterator<Item = Md<'a>> + ExactSizeIterator + Clone {
        self.body.get_md_operands_in_range(self.data.operands)
    }

    pub fn get_operand(self, index: usize) -> Option<Md<'a>> {
        self.operands().nth(index)
    }

    /// A field that is written, even as `null`.
    #[inline]
    pub fn get_field(self, field: MdField) -> Option<Md<'a>> {
        self.operands().find(|operand| operand.field() == Some(field))
    }
}

impl PartialEq for MdNode<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.data, other.data)
    }
}

impl Eq for MdNode<'_> {}

impl std::hash::Hash for MdNode<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.data, state);
    }
}

/// `!kind !N` on an instruction or global.
#[derive(Clone, Copy)]
pub struct Attachment<'a> {
    body: &'a Body,
    data: &'a AttachmentData,
}

impl<'a> Attachment<'a> {
    /// Without the `!`.
    #[inline]
    pub fn kind(self) -> &'a str {
        &self.body.text[self.data.kind][1..]
    }

    #[inline]
    pub fn md(self) -> Md<'a> {
        Md { body: self.body, operand: &self.data.operand }
    }

    /// Without the comma before it.
    pub fn range(self) -> TextRange {
        self.data.kind.cover(self.data.operand.range)
    }
}

impl Body {
    /// Every inline or numbered node in this body.
    pub fn md_nodes(&self) -> impl Iterator<Item = MdNode<'_>> {
        self.md_nodes.iter().map(|data| MdNode { body: self, data })
    }

    /// Every metadata operand written in this body, attachments included.
    pub fn all_md_operands(&self) -> impl Iterator<Item = Md<'_>> {
        let attachment_operands = self.attachments.iter().map(|attachment| &attachment.operand);
        self.md_operands.iter().chain(attachment_operands).map(|operand| Md { body: self, operand })
    }

    #[inline]
    pub(super) fn get_md_node(&self, index: u32) -> MdNode<'_> {
        MdNode { body: self, data: &self.md_nodes[index as usize] }
    }

    #[inline]
    pub(super) fn get_md_operands_in_range(
        &self,
        list: PoolRange,
    ) -> impl DoubleEndedIterator<Item = Md<'_>> + ExactSizeIterator + Clone {
        self.md_operands[list.range()].iter().map(|operand| Md { body: self, operand })
    }

    #[inline]
    pub(super) fn iter_attachments(
        &self,
        list: PoolRange,
    ) -> impl ExactSizeIterator<Item = Attachment<'_>> {
        self.attachments[list.range()].iter().map(|data| Attachment { body: self, data })
    }
}
