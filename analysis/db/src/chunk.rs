//! The handles through which requests read chunks and module sections.

use std::sync::atomic::Ordering;

use irlens_base::{
    CancellationCheck, ChunkId, Diagnostic, LoweredChunk, SymbolResolver, TextRange, TextSize,
};
use irlens_llvm::{Global, Items, Module};
use irlens_syntax::{Kind, Parse, RowanLanguage, ll, rowan::SyntaxNode};
use irlens_target::ModuleVersions;
use line_index::LineIndex;

use super::{
    Language, SectionKind, excerpt,
    queries::{self, Database},
    split::parse_split_file_name,
    store::ChunkSlot,
};
use crate::lit::{CommentDirectives, DirectiveCandidates};

/// A run of top-level items, or the marker line of a section. Its ranges are relative to
/// [`Chunk::start_server`].
#[derive(Clone, Copy)]
pub struct Chunk<'a> {
    pub(super) db: &'a Database,
    pub id: ChunkId,
}

impl<'a> Chunk<'a> {
    pub(super) fn new(db: &'a Database, id: ChunkId) -> Self {
        Chunk { db, id }
    }

    fn slot(self) -> &'a ChunkSlot {
        self.db.store.get_slot(self.id)
    }

    pub fn text(self) -> &'a str {
        &self.slot().text
    }

    pub fn start(self) -> TextSize {
        self.slot().start
    }

    /// The start offset of chunk `other` of the same document.
    pub fn get_chunk_start(self, other: ChunkId) -> TextSize {
        Chunk::new(self.db, other).start()
    }

    /// Its range in the document.
    pub fn range(self) -> TextRange {
        TextRange::at(self.start(), self.slot().text.size())
    }

    /// The line on which it starts, counting from 0.
    pub fn first_line(self) -> u32 {
        self.slot().first_line
    }

    pub fn section(self) -> ModuleSection<'a> {
        ModuleSection::new(self.db, self.slot().section as usize)
    }

    /// A snapshot of the document that it belongs to.
    pub fn document(self) -> super::Document {
        super::Document { db: self.db.clone() }
    }

    /// Another chunk of the same document.
    pub fn get_sibling(self, id: ChunkId) -> Chunk<'a> {
        Chunk::new(self.db, id)
    }

    /// `None` for a marker line, and for the text of a foreign section.
    pub fn lowered(self) -> Option<&'a LoweredChunk> {
        self.slot().lowered.as_deref()
    }

    /// `None` unless it is LLVM IR.
    pub fn items(self) -> Option<&'a Items> {
        self.db.store.llvm_items.get(self.id)
    }

    /// `None` unless it is FIR.
    pub fn fir_items(self) -> Option<&'a irlens_fir::Items> {
        self.db.store.fir_items.get(self.id)
    }

    /// Its functions, variables and aliases, if it is LLVM IR.
    pub fn globals(self) -> impl Iterator<Item = &'a Global> {
        self.items().into_iter().flat_map(|items| &items.globals)
    }

    pub fn module(self) -> Module<'a> {
        self.section().module()
    }

    /// `None` unless it is FIR.
    pub fn fir_module(self) -> Option<(&'a LoweredChunk, irlens_fir::Module<'a>)> {
        let store = &self.db.store;
        if store.language != Language::Fir {
            return None;
        }
        Some((self.lowered()?, store.create_fir_module(store.get_section(self.id), self.db)))
    }

    /// The raw diagnostics, before the user's settings and a lit test's expectations apply.
    pub fn diagnostics(self) -> &'a [Diagnostic] {
        let slot = self.slot();
        let is_clean =
            slot.check_dependencies.get().is_some() && slot.is_clean.load(Ordering::Relaxed);
        if is_clean || slot.lowered.is_none() {
            return &[];
        }
        &queries::diagnostics(self.db, slot.input).0
    }

    pub fn comment_directives(self) -> &'a CommentDirectives {
        self.slot().comment_directives.get_or_init(|| {
            CommentDirectives::from_text(&super::position::replace_lone_carriage_returns(
                self.text(),
            ))
        })
    }

    /// Its comments that begin like FileCheck directives.
    pub fn directive_candidates(self) -> &'a DirectiveCandidates {
        queries::directive_candidates(self.db, self.slot().input)
    }

    /// The range that a tree requested for `range` covers. In an oversized chunk, the text outside
    /// it may be blank.
    pub fn get_excerpt_range(self, range: TextRange) -> TextRange {
        excerpt::align_to_cells(range, self.slot().text.size(), &self.db.store.options)
    }

    /// The cached tree of the [excerpt](Chunk::excerpt_range) around `focus`. `K` must be the
    /// document's language.
    pub fn get_syntax_tree<K: Kind>(self, focus: TextRange) -> SyntaxNode<RowanLanguage<K>> {
        SyntaxNode::new_root(queries::cached_syntax_tree(
            self.db,
            self.slot().input,
            self.get_excerpt_range(focus),
        ))
    }

    /// An uncached tree, for whole-file requests: salsa evicts only at the next edit.
    pub fn get_transient_tree<K: Kind>(self, focus: TextRange) -> SyntaxNode<RowanLanguage<K>> {
        SyntaxNode::new_root(
            queries::build_syntax_tree(self.db, self.id, self.get_excerpt_range(focus)).0,
        )
    }

    /// Transient trees, each with the range of the chunk that it covers. An oversized chunk yields
    /// several, so that an edit can cancel between them.
    pub fn transient_trees<K: Kind>(
        self,
    ) -> impl Iterator<Item = (SyntaxNode<RowanLanguage<K>>, TextRange)> {
        let step = TextSize::new(self.db.store.options.chunk_size.min(1 << 20) as u32 * 4);
        let mut covered_end = TextSize::new(0);
        std::iter::from_fn(move || {
            self.unwind_if_cancelled();
            (covered_end < self.slot().text.size()).then(|| {
                let (tree, end) =
                    queries::build_syntax_tree(self.db, self.id, TextRange::at(covered_end, step));
                (
                    SyntaxNode::new_root(tree),
                    TextRange::new(std::mem::replace(&mut covered_end, end), end),
                )
            })
        })
    }

    pub fn unwind_if_cancelled(self) {
        self.db.unwind_if_cancelled();
    }

    pub fn get_ll_tree(self, focus: TextSize) -> ll::SyntaxNode {
        self.get_syntax_tree(TextRange::empty(focus))
    }

    pub fn get_fir_tree(self, focus: TextSize) -> irlens_syntax::fir::SyntaxNode {
        self.get_syntax_tree(TextRange::empty(focus))
    }

    /// The flat form of [`Chunk::get_transient_tree`], for LLVM IR.
    pub fn get_ll_parse(self, focus: TextRange) -> Parse<'a, ll::SyntaxKind> {
        excerpt::parse_llvm(self.db, self.id, self.get_excerpt_range(focus))
    }

    pub(super) fn line_index(self) -> &'a LineIndex {
        queries::chunk_line_index(self.db, self.slot().input)
    }
}

/// One module: a whole file, a section of a lit test, or one dump in a pass log.
#[derive(Clone, Copy)]
pub struct ModuleSection<'a> {
    db: &'a Database,
    /// Its index among the document's sections.
    pub index: usize,
}

impl<'a> ModuleSection<'a> {
    pub(super) fn new(db: &'a Database, index: usize) -> Self {
        ModuleSection { db, index }
    }

    pub fn kind(self) -> SectionKind {
        self.db.store.sections[self.index].kind
    }

    /// The marker line that begins it, unless it is the first section.
    pub fn marker(self) -> Option<Chunk<'a>> {
        if self.kind() == SectionKind::Start { None } else { self.all_chunks().next() }
    }

    /// A `split-file` name, or a dump's banner such as `After SROAPass on f`. It may be empty.
    pub fn title(self) -> &'a str {
        let line = self.marker().map_or("", Chunk::text);
        if let Some(name) = parse_split_file_name(line) {
            return name;
        }
        let banner = line.split_once("IR ").or_else(|| line.split_once("*** "));
        let title = banner.map_or("", |(_, title)| title);
        title.trim_start_matches("Dump ").trim_end_matches(|c| " \t\r\n*/-:".contains(c))
    }

    /// Whether it is a dump from `-print-changed=diff`, each of whose lines begins with a mark.
    pub fn is_diff(self) -> bool {
        let mut lines = self.chunks().flat_map(|chunk| chunk.text().lines());
        let is_marked = |line: &str| line.starts_with([' ', '\t', '+', '-', '\x1b']);
        (self.kind(), self.db.store.language) == (SectionKind::PassDump, Language::Llvm)
            && lines.find(|line| !line.trim().is_empty()).is_some_and(is_marked)
    }

    /// Its range in the document, including its marker line.
    pub fn range(self) -> TextRange {
        let mut ranges = self.all_chunks().map(Chunk::range);
        let first = ranges.next().unwrap_or_default();
        ranges.next_back().map_or(first, |last| first.cover(last))
    }

    /// Its chunks of code.
    pub fn chunks(self) -> impl DoubleEndedIterator<Item = Chunk<'a>> + Clone {
        self.db.store.get_code_chunks(self.index).iter().map(move |&id| Chunk::new(self.db, id))
    }

    pub fn llvm_versions(self) -> ModuleVersions {
        self.db.store.sections[self.index].env.versions
    }

    pub fn resolver(self) -> SymbolResolver<'a> {
        SymbolResolver::new(&self.db.store.sections[self.index].index, self.db)
    }

    pub fn module(self) -> Module<'a> {
        self.db.store.create_llvm_module(&self.db.store.sections[self.index], self.db)
    }

    fn all_chunks(self) -> impl DoubleEndedIterator<Item = Chunk<'a>> {
        let store = &self.db.store;
        store.order[store.sections[self.index].chunk_indices.clone()]
            .iter()
            .map(move |&id| Chunk::new(self.db, id))
    }
}
