//! A reference-counted string slice, so that splitting a file into chunks copies no text.

use std::{
    fmt,
    ops::{Deref, Range},
    sync::Arc,
};

use super::{TextRange, TextSize};

/// Converts `bytes`, which is relative to the start of `outer`, to an absolute range.
pub fn to_absolute_range(outer: TextRange, bytes: &Range<usize>) -> TextRange {
    let offset = |index: usize| outer.start() + TextSize::new(index as u32);
    TextRange::new(offset(bytes.start), offset(bytes.end))
}

#[derive(Clone, Default)]
pub struct SharedText {
    buffer: Arc<String>,
    start: u32,
    end: u32,
}

impl SharedText {
    pub fn size(&self) -> TextSize {
        TextSize::new(self.end - self.start)
    }

    pub fn slice(&self, range: Range<usize>) -> SharedText {
        let (start, end) = (self.start + range.start as u32, self.start + range.end as u32);
        SharedText { buffer: self.buffer.clone(), start, end }
    }
}

impl From<String> for SharedText {
    fn from(text: String) -> SharedText {
        SharedText { start: 0, end: text.len() as u32, buffer: Arc::new(text) }
    }
}

impl Deref for SharedText {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        &self.buffer[self.start as usize..self.end as usize]
    }
}

impl fmt::Debug for SharedText {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "SharedText({} bytes)", self.len())
    }
}
