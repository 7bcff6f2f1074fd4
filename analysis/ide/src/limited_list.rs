//! The result of a feature that limits its number of items.

use std::ops::Deref;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LimitedList<T> {
    pub items: Vec<T>,
    /// The limit, if the search stopped at it before the end of the input.
    pub truncated_at: Option<usize>,
}

impl<T> From<Vec<T>> for LimitedList<T> {
    /// Wraps a complete result.
    fn from(items: Vec<T>) -> Self {
        LimitedList { items, truncated_at: None }
    }
}

impl<T> Deref for LimitedList<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T> IntoIterator for LimitedList<T> {
    type Item = T;
    type IntoIter = std::vec::IntoIter<T>;

    fn into_iter(self) -> Self::IntoIter {
        self.items.into_iter()
    }
}
