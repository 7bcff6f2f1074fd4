//! Converts between byte offsets, and lines and columns.
//!
//! A line ends with LF, CRLF or a lone CR, as in the Language Server Protocol and in LLVM's lexer.

use std::borrow::Cow;

use irlens_base::{ChunkId, TextRange, TextSize};
use line_index::{LineCol, LineIndex, WideEncoding, WideLineCol};

use super::Document;

/// The unit in which columns are counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf16,
    /// Characters.
    Utf32,
}

impl Encoding {
    fn to_wide_encoding(self) -> Option<WideEncoding> {
        match self {
            Encoding::Utf8 => None,
            Encoding::Utf16 => Some(WideEncoding::Utf16),
            Encoding::Utf32 => Some(WideEncoding::Utf32),
        }
    }
}

/// A zero-based line and column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// Returns `text` with each lone CR replaced by LF, which changes no offset.
pub(super) fn replace_lone_carriage_returns(text: &str) -> Cow<'_, str> {
    let mut result = Cow::Borrowed(text);
    for index in memchr::memchr_iter(b'\r', text.as_bytes()) {
        if text.as_bytes().get(index + 1) != Some(&b'\n') {
            result.to_mut().replace_range(index..=index, "\n");
        }
    }
    result
}

pub(super) fn count_line_breaks(text: &str) -> u32 {
    memchr::memchr_iter(b'\n', replace_lone_carriage_returns(text).as_bytes()).count() as u32
}

pub(super) fn build_line_index(text: &str) -> LineIndex {
    LineIndex::new(&replace_lone_carriage_returns(text))
}

impl Document {
    pub fn offset_to_position(&self, offset: TextSize, encoding: Encoding) -> Position {
        let chunk = self.get_chunk_at(offset);
        let relative_offset = chunk.text().floor_char_boundary((offset - chunk.start()).into());
        let line_column = chunk.line_index().line_col(TextSize::new(relative_offset as u32));
        let wide = encoding
            .to_wide_encoding()
            .and_then(|wide| chunk.line_index().to_wide(wide, line_column));
        Position {
            line: chunk.first_line() + line_column.line,
            column: wide.map_or(line_column.col, |wide| wide.col),
        }
    }

    /// Converts a position to an offset, clamping it to the end of its line and of the file.
    pub fn position_to_offset(
        &self,
        Position { line, column }: Position,
        encoding: Encoding,
    ) -> TextSize {
        let Some(range) = self.get_line_range(line) else { return self.end() };
        let chunk = self.get_chunk_at(range.start());
        let line_column =
            WideLineCol { line: line - chunk.first_line(), col: column.min(range.len().into()) };
        let utf8_position = encoding
            .to_wide_encoding()
            .and_then(|wide| chunk.line_index().to_utf8(wide, line_column));
        let column = utf8_position.map_or(column, |LineCol { col, .. }| col);
        let text = &chunk.text()[range - chunk.start()];
        range.start() + TextSize::new(text.floor_char_boundary(column as usize) as u32)
    }

    /// A line, counted from 0, without its ending.
    pub fn get_line_range(&self, line: u32) -> Option<TextRange> {
        let store = &self.db.store;
        let next_index = store.order.partition_point(|&id| store.get_slot(id).first_line <= line);
        let chunk = self.get_chunk(store.order[next_index - 1]);
        let line_with_ending = chunk.line_index().line(line - chunk.first_line())?;
        let text = chunk.text()[line_with_ending].trim_suffix('\n').trim_suffix('\r');
        Some(TextRange::at(chunk.start() + line_with_ending.start(), TextSize::of(text)))
    }

    /// The range of the line that contains `offset`, without its line ending.
    pub fn get_line_range_at(&self, offset: TextSize) -> Option<TextRange> {
        self.get_line_range(self.get_line_number(offset) - 1)
    }

    /// The one-based number of the line that contains `offset`.
    pub fn get_line_number(&self, offset: TextSize) -> u32 {
        self.offset_to_position(offset, Encoding::Utf8).line + 1
    }

    /// If `offset` is in a line's indentation, returns the offset of its first non-blank character.
    pub fn skip_indentation(&self, offset: TextSize) -> TextSize {
        let Some(line) = self.get_line_range_at(offset) else { return offset };
        let chunk = self.get_chunk_at(line.start());
        offset.max(line.end() - TextSize::of(chunk.text()[line - chunk.start()].trim_start()))
    }

    /// Converts `range`, which is relative to `chunk`, to a range of the document.
    pub fn to_absolute_range(&self, chunk: ChunkId, range: TextRange) -> TextRange {
        range + self.get_chunk(chunk).start()
    }
}
