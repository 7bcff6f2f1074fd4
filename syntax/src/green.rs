//! Builds the lossless rowan tree from the flat array.

use std::{fmt::Debug, hash::Hash, marker::PhantomData};

use rowan::{GreenNode, GreenNodeBuilder, GreenToken, SyntaxKind, SyntaxNode, TextRange, TextSize};

use crate::Parse;

/// The node and token kinds of one language.
pub trait Kind: Copy + Debug + Ord + Hash {
    fn to_raw(self) -> u16;
    fn from_raw(raw: u16) -> Self;
    /// The kind and non-zero length of the whitespace or comment that `gap` starts with.
    fn lex_trivia(gap: &str) -> (Self, usize);
}

/// The rowan language whose kinds are `K`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RowanLanguage<K>(PhantomData<K>);

impl<K: Kind> rowan::Language for RowanLanguage<K> {
    type Kind = K;

    fn kind_from_raw(raw: SyntaxKind) -> K {
        K::from_raw(raw.0)
    }

    fn kind_to_raw(kind: K) -> SyntaxKind {
        SyntaxKind(kind.to_raw())
    }
}

impl<K: Kind> Parse<'_, K> {
    /// The start of the first skipped range at or after `offset`, or else the end of the text.
    pub fn find_next_skipped_offset(&self, offset: TextSize) -> TextSize {
        let mut starts = self.skipped_offsets.iter().map(|&start| TextSize::new(start));
        starts.find(|&start| start >= offset).unwrap_or(TextSize::of(self.text))
    }

    /// The rowan tree, which prints back as the parsed text. No node but the root starts or ends
    /// with trivia.
    pub fn build_green_tree(&self) -> GreenNode {
        let mut tree = GreenNodeBuilder::new();
        // The index of the last element of each open node, excluding the root.
        let mut open_nodes: Vec<usize> = Vec::new();
        let mut placeholders = Vec::new();
        let (mut written_end, mut skipped_offsets) = (0, self.skipped_offsets.iter().peekable());
        tree.start_node(SyntaxKind(self.elements[0].kind.to_raw()));
        for (index, element) in self.elements.iter().enumerate().skip(1) {
            let extent = element.get_extent(&self.large_extents);
            let (start, size) = (extent.start as usize, extent.size as usize);
            if start > written_end {
                write_trivia::<K>(&mut tree, &self.text[written_end..start]);
                written_end = start;
            }
            let kind = SyntaxKind(element.kind.to_raw());
            if element.is_token() && skipped_offsets.next_if_eq(&&extent.start).is_some() {
                written_end = start + size;
                tree.token(kind, " ");
                placeholders.push((extent.start, size));
            } else if element.is_token() {
                written_end = start + size;
                tree.token(kind, &self.text[start..written_end]);
            } else {
                tree.start_node(kind);
                open_nodes.push(index + size);
            }
            while open_nodes.pop_if(|last| *last == index).is_some() {
                tree.finish_node();
            }
        }
        write_trivia::<K>(&mut tree, &self.text[written_end..]);
        tree.finish_node();
        placeholders.into_iter().fold(tree.finish(), expand_skipped_token::<K>)
    }
}

/// Expands the one-space placeholder at `start` to `length` spaces. It is done after building,
/// because the builder would hash each copy of the shared token.
fn expand_skipped_token<K: Kind>(root: GreenNode, (start, length): (u32, usize)) -> GreenNode {
    const MAX_PLACEHOLDER_LENGTH: usize = 1 << 14;
    let root = SyntaxNode::<RowanLanguage<K>>::new_root(root);
    let placeholder = root.covering_element(TextRange::at(start.into(), 1.into()));
    let create_spaces =
        |count| GreenToken::new(SyntaxKind(placeholder.kind().to_raw()), &" ".repeat(count));
    let piece_length = length.min(MAX_PLACEHOLDER_LENGTH);
    let remainder = (length % piece_length > 0).then(|| create_spaces(length % piece_length));
    let pieces = std::iter::repeat_n(create_spaces(piece_length), length / piece_length)
        .chain(remainder)
        .map(Into::into);
    let (parent, index) = (placeholder.parent().unwrap_or(root), placeholder.index());
    parent.replace_with(parent.green().splice_children(index..=index, pieces))
}

fn write_trivia<K: Kind>(tree: &mut GreenNodeBuilder, mut gap: &str) {
    while !gap.is_empty() {
        let (kind, length) = K::lex_trivia(gap);
        tree.token(SyntaxKind(kind.to_raw()), &gap[..length]);
        gap = &gap[length..];
    }
}
