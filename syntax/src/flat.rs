//! The flat preorder array that both grammars write, and the cursor that reads it.
//!
//! Whitespace and comments are the gaps between tokens, so they use no memory until a rowan tree is
//! built.

use std::ops::Range;

use rowan::{TextRange, TextSize};

const BYTE_ORDER_MARK: char = '\u{feff}';

/// The offset at which lexing starts: after any byte-order mark, which [`TreeBuilder::new`]
/// reports.
pub(crate) fn skip_byte_order_mark(text: &str) -> usize {
    if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len_utf8() } else { 0 }
}

/// Whether only spaces and tabs are between a line ending and `offset`.
pub(crate) fn is_at_line_start(text: &str, offset: usize) -> bool {
    text[..offset].trim_end_matches([' ', '\t']).ends_with(['\n', '\r'])
}

/// A node or a token, in eight bytes. A node ends where its last element does.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Element<K> {
    pub(crate) kind: K,
    /// [`Extent::get_size`] in the low 15 bits, and `TOKEN_BIT`.
    size: u16,
    /// The start offset or, if the size is `LARGE_SIZE`, an index into [`Parse::large_extents`].
    start: u32,
}

const TOKEN_BIT: u16 = 1 << 15;
const LARGE_SIZE: u16 = TOKEN_BIT - 1;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    pub(crate) start: u32,
    /// The length of a token, or the number of elements inside a node.
    pub(crate) size: u32,
}

impl<K> Element<K> {
    #[inline]
    fn new(kind: K, token_bit: u16, extent: Extent, large_extents: &mut Vec<Extent>) -> Self {
        if extent.size < LARGE_SIZE.into() {
            return Element { kind, size: token_bit | extent.size as u16, start: extent.start };
        }
        large_extents.push(extent);
        Element { kind, size: token_bit | LARGE_SIZE, start: large_extents.len() as u32 - 1 }
    }

    #[inline]
    pub(crate) fn is_token(&self) -> bool {
        self.size >= TOKEN_BIT
    }

    #[inline]
    pub(crate) fn get_extent(&self, large_extents: &[Extent]) -> Extent {
        match self.size & LARGE_SIZE {
            LARGE_SIZE => large_extents[self.start as usize],
            size => Extent { start: self.start, size: size.into() },
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub range: TextRange,
    pub message: String,
    pub fix: Option<SyntaxFix>,
}

/// A mechanical edit that preserves the intended meaning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxFix {
    pub title: String,
    pub edits: Vec<(TextRange, String)>,
    /// Whether it is a spelling suggestion, which must not be applied automatically.
    pub is_heuristic: bool,
}

impl SyntaxFix {
    /// A fix that replaces `range` with `text`.
    pub(crate) fn from_edit(
        title: impl Into<String>,
        range: TextRange,
        text: impl Into<String>,
    ) -> Self {
        SyntaxFix { title: title.into(), edits: vec![(range, text.into())], is_heuristic: false }
    }
}

/// The result of parsing one text.
#[derive(Debug)]
pub struct Parse<'t, K> {
    pub(crate) text: &'t str,
    pub(crate) elements: Vec<Element<K>>,
    /// The extents whose size does not fit in an [`Element`].
    pub(crate) large_extents: Vec<Extent>,
    /// The start offset of each placeholder token for a skipped range.
    pub(crate) skipped_offsets: Vec<u32>,
    pub errors: Vec<SyntaxError>,
    /// Whether appended text could change this parse, as when the text ends inside a string. A
    /// chunk boundary is confirmed when this is false.
    pub is_unterminated: bool,
}

impl<K: Copy + PartialEq> Parse<'_, K> {
    pub fn root(&self) -> Cursor<'_, K> {
        Cursor { parse: self, index: 0 }
    }

    /// The same parse, borrowing another copy of its text. With `""` it can be stored for later.
    pub fn with_text(self, text: &str) -> Parse<'_, K> {
        let Parse { elements, large_extents, skipped_offsets, errors, is_unterminated, .. } = self;
        Parse { text, elements, large_extents, skipped_offsets, errors, is_unterminated }
    }
}

/// A position in a [`TreeBuilder`] at which a node starts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Marker(usize);

/// Builds the array of a [`Parse`]. Nodes must be finished innermost first.
pub(crate) struct TreeBuilder<'t, K> {
    parse: Parse<'t, K>,
    last_token_end: u32,
    /// The ranges that are not parsed, sorted by offset.
    skipped_ranges: &'t [TextRange],
}

impl<'t, K: Copy> TreeBuilder<'t, K> {
    pub(crate) fn new(text: &'t str, root: K, skipped_ranges: &'t [TextRange]) -> Self {
        let skipped_length: usize =
            skipped_ranges.iter().map(|range| usize::from(range.len())).sum();
        let elements = Vec::with_capacity((text.len() - skipped_length) / 3 + 1);
        let (large_extents, skipped_offsets, errors) = Default::default();
        let parse = Parse {
            text,
            elements,
            large_extents,
            skipped_offsets,
            errors,
            is_unterminated: false,
        };
        let mut builder = TreeBuilder { parse, last_token_end: 0, skipped_ranges };
        builder.start_node(root);
        if text.starts_with(BYTE_ORDER_MARK) {
            let range = TextRange::up_to(TextSize::of(BYTE_ORDER_MARK));
            let fix = SyntaxFix::from_edit("Remove the byte-order mark", range, "");
            let message = "the file starts with a byte-order mark, which LLVM's tools reject";
            builder.push_error(SyntaxError { range, message: message.into(), fix: Some(fix) });
        }
        builder
    }

    #[inline]
    pub(crate) fn push_token(&mut self, kind: K, start: u32, end: u32) {
        self.last_token_end = end;
        let extent = Extent { start, size: end - start };
        self.parse.elements.push(Element::new(
            kind,
            TOKEN_BIT,
            extent,
            &mut self.parse.large_extents,
        ));
    }

    /// Appends the complete nodes at `indices` in `source_parse`, shifted to begin at `start`.
    /// Returns the kind of the last element.
    pub(crate) fn copy_elements(
        &mut self,
        source_parse: &Parse<K>,
        indices: Range<usize>,
        start: TextSize,
    ) -> K {
        let (Parse { elements, large_extents, .. }, source) =
            (&mut self.parse, &source_parse.elements[indices]);
        let shift =
            u32::from(start).wrapping_sub(source[0].get_extent(&source_parse.large_extents).start);
        let shift_extent = |element: &Element<K>| {
            let Extent { start, size } = element.get_extent(&source_parse.large_extents);
            Extent { start: start.wrapping_add(shift), size }
        };
        elements.extend(source.iter().map(|element| {
            Element::new(
                element.kind,
                element.size & TOKEN_BIT,
                shift_extent(element),
                large_extents,
            )
        }));
        let last = &source[source.len() - 1];
        self.last_token_end = shift_extent(last).start + shift_extent(last).size;
        last.kind
    }

    /// If a skipped range starts at `offset`, adds a placeholder token of `kind` for it and returns
    /// its end. In the rowan tree that token consists of spaces.
    #[inline]
    pub(crate) fn push_skipped_range(&mut self, kind: K, offset: TextSize) -> Option<TextSize> {
        while self.skipped_ranges.first()?.start() < offset {
            self.skipped_ranges = &self.skipped_ranges[1..];
        }
        let range = self.skipped_ranges[0];
        if range.start() != offset {
            return None;
        }
        self.parse.skipped_offsets.push(offset.into());
        self.push_token(kind, offset.into(), range.end().into());
        Some(range.end())
    }

    #[inline]
    pub(crate) fn start_node(&mut self, kind: K) -> Marker {
        let marker = self.checkpoint();
        self.parse.elements.push(Self::create_empty_node(kind, self.last_token_end));
        marker
    }

    /// Finishes the node that starts at `marker`. A node spans its tokens; an empty node is
    /// positioned at the end of the preceding token.
    #[inline]
    pub(crate) fn finish_node(&mut self, marker: Marker) {
        let Parse { elements, large_extents, .. } = &mut self.parse;
        let (node, descendants) = elements[marker.0..].split_at_mut(1);
        let first = descendants.iter().find(|element| element.is_token()).unwrap_or(&node[0]);
        let extent =
            Extent { start: first.get_extent(large_extents).start, size: descendants.len() as u32 };
        node[0] = Element::new(node[0].kind, 0, extent, large_extents);
    }

    /// Changes the kind of a started node, once more of it has been seen.
    #[inline]
    pub(crate) fn set_kind(&mut self, marker: Marker, kind: K) {
        self.parse.elements[marker.0].kind = kind;
    }

    /// Returns the current position, for [`TreeBuilder::start_node_at`].
    #[inline]
    pub(crate) fn checkpoint(&self) -> Marker {
        Marker(self.parse.elements.len())
    }

    /// Starts a node around everything written since `marker`.
    pub(crate) fn start_node_at(&mut self, marker: Marker, kind: K) -> Marker {
        let first = self.parse.elements.get(marker.0);
        let start = first
            .map_or(self.last_token_end, |first| first.get_extent(&self.parse.large_extents).start);
        self.parse.elements.insert(marker.0, Self::create_empty_node(kind, start));
        marker
    }

    /// The end offset of the last token.
    #[inline]
    pub(crate) fn last_token_end(&self) -> u32 {
        self.last_token_end
    }

    pub(crate) fn push_error(&mut self, error: SyntaxError) {
        self.parse.errors.push(error);
    }

    pub(crate) fn error_count(&self) -> usize {
        self.parse.errors.len()
    }

    /// Discards the errors after the first `count`.
    pub(crate) fn truncate_errors(&mut self, count: usize) {
        self.parse.errors.truncate(count);
    }

    pub(crate) fn build(mut self, is_unterminated: bool) -> Parse<'t, K> {
        self.finish_node(Marker(0));
        Parse { is_unterminated, ..self.parse }
    }

    #[inline]
    fn create_empty_node(kind: K, offset: u32) -> Element<K> {
        Element { kind, size: 0, start: offset }
    }
}

/// A node or token of a [`Parse`]. It is two machine words, so it is passed in registers.
#[derive(Clone, Copy)]
pub struct Cursor<'a, K> {
    parse: &'a Parse<'a, K>,
    index: usize,
}

impl<'a, K: Copy + PartialEq> Cursor<'a, K> {
    #[inline]
    fn element(self) -> &'a Element<K> {
        &self.parse.elements[self.index]
    }

    #[inline]
    fn extent(self) -> Extent {
        self.element().get_extent(&self.parse.large_extents)
    }

    /// The index of the last descendant, or of this element if it has none.
    #[inline]
    fn last_index(self) -> usize {
        self.index + if self.is_token() { 0 } else { self.extent().size as usize }
    }

    /// The index of this element in the array.
    pub(crate) fn index(self) -> usize {
        self.index
    }

    #[inline]
    pub fn kind(self) -> K {
        self.element().kind
    }

    #[inline]
    pub fn is_token(self) -> bool {
        self.element().is_token()
    }

    #[inline(always)]
    pub fn range(self) -> TextRange {
        let extent = self.extent();
        // The last element is a token, or else an empty node, whose size is zero.
        let last = match self.is_token() {
            true => extent,
            false => Cursor { index: self.index + extent.size as usize, ..self }.extent(),
        };
        TextRange::new(extent.start.into(), (last.start + last.size).into())
    }

    #[inline]
    pub fn text(self) -> &'a str {
        &self.parse.text[self.range()]
    }

    /// The nodes and tokens directly inside this one.
    #[inline]
    pub fn children(self) -> Children<'a, K> {
        Children {
            next_child: Cursor { index: self.index + 1, ..self },
            last_index: self.last_index(),
        }
    }

    #[inline]
    pub fn find_child(self, kind: K) -> Option<Self> {
        self.children().find(|child| child.kind() == kind)
    }

    /// All descendants of this node, in preorder.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index + 1..self.last_index() + 1).map(move |index| Cursor { index, ..self })
    }
}

#[derive(Clone)]
pub struct Children<'a, K> {
    next_child: Cursor<'a, K>,
    last_index: usize,
}

impl<K> Children<'_, K> {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.next_child.index > self.last_index
    }
}

impl<'a, K: Copy + PartialEq> Iterator for Children<'a, K> {
    type Item = Cursor<'a, K>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        if self.is_empty() {
            return None;
        }
        let child = self.next_child;
        self.next_child.index = child.last_index() + 1;
        Some(child)
    }
}
