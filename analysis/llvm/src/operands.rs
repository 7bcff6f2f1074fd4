//! The uses of values, with their source ranges.

use std::{ops::RangeBounds, slice};

use irlens_base::{TextRange, TextSize};

use super::{Body, PoolRange, Value, ValueId, packed::PackedOperand};

/// One use of a value.
#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub value: ValueId,
    /// The range of the value, without its type.
    pub range: TextRange,
    /// Where its type starts, or the value if no type is written.
    pub start: TextSize,
}

impl Operand {
    /// From its type to its value.
    pub fn typed_range(&self) -> TextRange {
        TextRange::new(self.start, self.range.end())
    }
}

/// A slice of operands, which are unpacked on access.
#[derive(Clone, Copy)]
pub struct Operands<'a> {
    body: &'a Body,
    packed: &'a [PackedOperand],
}

impl Body {
    #[inline]
    pub(super) fn get_operands_in_range(&self, list: PoolRange) -> Operands<'_> {
        Operands { body: self, packed: &self.operands[list.range()] }
    }

    /// Every operand of the body's instructions and constants.
    pub fn all_operands(&self) -> Operands<'_> {
        Operands { body: self, packed: &self.operands }
    }
}

impl<'a> Operands<'a> {
    #[inline]
    pub fn len(self) -> usize {
        self.packed.len()
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.packed.is_empty()
    }

    /// Panics if `index` is out of bounds.
    #[inline]
    pub fn get_in_bounds(self, index: usize) -> Operand {
        self.packed[index].unpack(&self.body.overflow)
    }

    #[inline]
    pub fn get(self, index: usize) -> Option<Operand> {
        (index < self.len()).then(|| self.get_in_bounds(index))
    }

    pub fn first(self) -> Option<Operand> {
        self.get(0)
    }

    pub fn last(self) -> Option<Operand> {
        self.iter().next_back()
    }

    #[inline]
    pub fn slice(self, indices: impl RangeBounds<usize>) -> Self {
        let indices = (indices.start_bound().cloned(), indices.end_bound().cloned());
        Operands { packed: &self.packed[indices], ..self }
    }

    #[inline]
    pub fn iter(self) -> Iter<'a> {
        Iter { body: self.body, packed: self.packed.iter() }
    }

    #[inline]
    pub fn get_value(self, index: usize) -> Option<Value<'a>> {
        Some(self.body.get_value(self.get(index)?.value))
    }

    #[inline]
    pub fn values(self) -> impl DoubleEndedIterator<Item = Value<'a>> + ExactSizeIterator + Clone {
        self.iter().map(move |operand| self.body.get_value(operand.value))
    }
}

impl<'a> IntoIterator for Operands<'a> {
    type Item = Operand;
    type IntoIter = Iter<'a>;

    #[inline]
    fn into_iter(self) -> Iter<'a> {
        self.iter()
    }
}

#[derive(Clone)]
pub struct Iter<'a> {
    body: &'a Body,
    packed: slice::Iter<'a, PackedOperand>,
}

impl Iterator for Iter<'_> {
    type Item = Operand;

    #[inline]
    fn next(&mut self) -> Option<Operand> {
        Some(self.packed.next()?.unpack(&self.body.overflow))
    }

    #[inline]
    fn nth(&mut self, skip_count: usize) -> Option<Operand> {
        Some(self.packed.nth(skip_count)?.unpack(&self.body.overflow))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.packed.size_hint()
    }
}

impl DoubleEndedIterator for Iter<'_> {
    #[inline]
    fn next_back(&mut self) -> Option<Operand> {
        Some(self.packed.next_back()?.unpack(&self.body.overflow))
    }
}

impl ExactSizeIterator for Iter<'_> {}
