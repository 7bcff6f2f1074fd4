//! The lists of chunks and module sections, and how an edit updates them.

use std::{
    ops::Range,
    sync::{Arc, OnceLock, atomic::AtomicBool},
};

use irlens_base::{
    CancellationCheck, ChunkId, DependencySet, ItemTable, LoweredChunk, SharedText, SymbolIndex,
    SymbolResolver, TextRange, TextSize,
};
use irlens_llvm::{ChunkHeader, ModuleEnv};
use irlens_syntax::{Parse, ll};
use parking_lot::Mutex;
use salsa::Setter;

use super::{
    DocumentOptions, Language, PendingEditCount, QueryRunCounts, SectionKind,
    function::FunctionTable,
    queries::{ChunkInput, Database, LayoutInput},
    split::{RunLineFlags, Segment, Splitter},
};
use crate::lit::CommentDirectives;

#[derive(Default)]
pub(super) struct Store {
    pub(super) language: Language,
    pub(super) options: DocumentOptions,
    run_line_flags: RunLineFlags,
    /// Keeps valid the names that this document interns.
    _name_lease: irlens_base::NameLease,
    /// Indexed by [`ChunkId`].
    slots: Vec<ChunkSlot>,
    /// Slots to reuse, since salsa never frees an input.
    free_slots: Vec<ChunkId>,
    pub(super) order: Vec<ChunkId>,
    pub(super) sections: Vec<SectionData>,
    /// The items of each chunk whose [`ChunkSlot::lowered`] is set. Only the table of the
    /// document's language is used.
    pub(super) llvm_items: ItemTable<irlens_llvm::Items>,
    pub(super) fir_items: ItemTable<irlens_fir::Items>,
    pub(super) functions: Mutex<FunctionTable>,
    pub(super) run_counts: Mutex<QueryRunCounts>,
    pub(super) pending_edits: PendingEditCount,
    /// The text and parse of the last edited oversized chunk, which the next parse reuses.
    pub(super) last_oversized_parse: Mutex<Option<(SharedText, Parse<'static, ll::SyntaxKind>)>>,
}

pub(super) struct ChunkSlot {
    pub(super) input: ChunkInput,
    pub(super) text: SharedText,
    pub(super) marker: Option<SectionKind>,
    /// Whether the slot has been refilled since the document was loaded.
    pub(super) is_edited: bool,
    pub(super) start: TextSize,
    pub(super) first_line: u32,
    line_break_count: u32,
    pub(super) section: u32,
    /// Its target lines and named types, if it has any.
    pub(super) header: OnceLock<Option<Arc<ChunkHeader>>>,
    /// `None` from an edit until the next refresh, and always in a chunk that is not code.
    pub(super) lowered: Option<Arc<LoweredChunk>>,
    /// The symbols that its checks read; unset until they have run.
    pub(super) check_dependencies: OnceLock<DependencySet>,
    /// Whether its checks reported nothing; valid while `check_dependencies` is set. It avoids
    /// revalidating every chunk of a large file after a keystroke.
    pub(super) is_clean: AtomicBool,
    pub(super) comment_directives: OnceLock<CommentDirectives>,
}

impl ChunkSlot {
    pub(super) fn needs_check(&self) -> bool {
        self.lowered.is_some() && self.check_dependencies.get().is_none()
    }
}

pub(super) struct SectionData {
    pub(super) kind: SectionKind,
    /// Its indices in [`Store::order`], including that of its marker line.
    pub(super) chunk_indices: Range<usize>,
    /// Its text has changed since the last refresh.
    pub(super) is_edited: bool,
    /// Dependency keys invalidated by the current refresh; retained on cancellation.
    pub(super) changes: DependencySet,
    /// The headers that `env` was built from; `None` before the first refresh.
    pub(super) headers: Option<Vec<Arc<ChunkHeader>>>,
    /// The key of the `data_layout` query; `None` before the first refresh.
    pub(super) layout_input: Option<LayoutInput>,
    pub(super) env: ModuleEnv,
    pub(super) index: SymbolIndex,
}

impl Store {
    pub(super) fn get_slot(&self, id: ChunkId) -> &ChunkSlot {
        &self.slots[id.0 as usize]
    }

    pub(super) fn get_slot_mut(&mut self, id: ChunkId) -> &mut ChunkSlot {
        &mut self.slots[id.0 as usize]
    }

    pub(super) fn remove_items(&mut self, id: ChunkId) {
        self.llvm_items.remove(id);
        self.fir_items.remove(id);
    }

    pub(super) fn get_section(&self, id: ChunkId) -> &SectionData {
        &self.sections[self.get_slot(id).section as usize]
    }

    /// The chunks of `section` that contain code.
    pub(super) fn get_code_chunks(&self, section: usize) -> &[ChunkId] {
        let SectionData { kind, chunk_indices, .. } = &self.sections[section];
        match kind {
            SectionKind::Start => &self.order[chunk_indices.clone()],
            SectionKind::Foreign => &[],
            _ => &self.order[chunk_indices.start + 1..chunk_indices.end],
        }
    }

    /// The index in `order` of the last chunk that starts at or before `offset`.
    pub(super) fn find_chunk_index(&self, offset: TextSize) -> usize {
        self.order.partition_point(|&id| self.get_slot(id).start <= offset) - 1
    }

    /// Whether the user is typing in a very large item of chunk `id`.
    pub(super) fn is_edited_and_oversized(&self, id: ChunkId) -> bool {
        let slot = self.get_slot(id);
        slot.is_edited && self.options.is_oversized(slot.text.size())
    }

    /// Creates a view of `section` with an empty dependency set.
    pub(super) fn create_llvm_module<'a>(
        &'a self,
        section: &'a SectionData,
        cancellation: &'a dyn CancellationCheck,
    ) -> irlens_llvm::Module<'a> {
        let resolver = SymbolResolver::new(&section.index, cancellation);
        irlens_llvm::Module::new(&section.env, resolver, &self.llvm_items)
    }

    /// Like [`Store::create_llvm_module`], for FIR.
    pub(super) fn create_fir_module<'a>(
        &'a self,
        section: &'a SectionData,
        cancellation: &'a dyn CancellationCheck,
    ) -> irlens_fir::Module<'a> {
        let resolver = SymbolResolver::new(&section.index, cancellation);
        irlens_fir::Module::new(resolver, &self.fir_items, section.env.is_incomplete)
    }

    fn splitter(&self) -> Splitter<'_> {
        let Store { language, ref options, run_line_flags, .. } = *self;
        Splitter { language, options, run_line_flags }
    }

    fn get_slot_at(&self, index: usize) -> &ChunkSlot {
        self.get_slot(self.order[index])
    }

    /// Recomputes each chunk's start offset, first line and section.
    fn update_chunk_positions(&mut self) {
        let (mut start, mut line, mut section) = (TextSize::new(0), 0, 0);
        self.sections[0].chunk_indices = 0..0;
        for (index, id) in self.order.iter().enumerate() {
            let slot = &mut self.slots[id.0 as usize];
            if slot.marker.is_some() {
                section += 1;
                self.sections[section].chunk_indices.start = index;
            }
            self.sections[section].chunk_indices.end = index + 1;
            (slot.start, slot.first_line, slot.section) = (start, line, section as u32);
            start += slot.text.size();
            line += slot.line_break_count;
        }
    }
}

impl Database {
    pub(super) fn from_text(
        text: String,
        language: Language,
        options: DocumentOptions,
    ) -> Database {
        let run_line_flags = if options.plain {
            RunLineFlags::empty()
        } else {
            RunLineFlags::from_text(&text, language)
        };
        let mut store = Store { language, options, run_line_flags, ..Store::default() };
        let segments = store.splitter().split(&text);
        let kinds = [SectionKind::Start]
            .into_iter()
            .chain(segments.iter().filter_map(|segment| segment.marker));
        store.sections = kinds
            .map(|kind| {
                let (changes, env, index) = Default::default();
                SectionData {
                    kind,
                    chunk_indices: 0..0,
                    is_edited: true,
                    changes,
                    headers: None,
                    layout_input: None,
                    env,
                    index,
                }
            })
            .collect();
        let mut db = Database { store: Arc::new(store), storage: Default::default() };
        db.replace_chunks(0..0, &text.into(), segments);
        db
    }

    /// Panics if a snapshot exists.
    pub(super) fn store_mut(&mut self) -> &mut Store {
        Arc::get_mut(&mut self.store).expect("snapshots were cancelled")
    }

    /// Applies an edit to the chunks that `range` overlaps. Returns false, and changes nothing, if
    /// the edit adds or removes a section or changes the `RunLineFlags`.
    pub(super) fn try_splice(&mut self, range: TextRange, replacement: &str) -> bool {
        let store = &*self.store;
        let splitter = store.splitter();
        let mut chunk_indices =
            store.find_chunk_index(range.start())..store.find_chunk_index(range.end()) + 1;
        let (first, last) =
            (store.get_slot_at(chunk_indices.start), store.get_slot_at(chunk_indices.end - 1));
        let before = &first.text[..(range.start() - first.start).into()];
        let after = &last.text[(range.end() - last.start).into()..];
        let mut text = [before, replacement, after].concat();
        // The last chunk keeps its line ending, but the first may have lost its first item.
        // Text that is added before a marker may lie in a comment that the chunk before left open.
        if chunk_indices.start > 0 && (first.marker.is_some() || !splitter.starts_chunk(&text)) {
            chunk_indices.start -= 1;
            text.insert_str(0, &store.get_slot_at(chunk_indices.start).text);
        }
        // Code follows a marker without a first item, so text that is added after one joins that code.
        if store.order.len() > chunk_indices.end && last.marker.is_some() {
            text.push_str(&store.get_slot_at(chunk_indices.end).text);
            chunk_indices.end += 1;
        }
        let old = || chunk_indices.clone().map(|index| store.get_slot_at(index));
        let segments = splitter.split(&text);
        let has_same_sections = old()
            .filter_map(|slot| slot.marker)
            .eq(segments.iter().filter_map(|segment| segment.marker))
            && RunLineFlags::from_text(&text, store.language)
                == old().map(|slot| RunLineFlags::from_text(&slot.text, store.language)).collect();
        if has_same_sections {
            self.replace_chunks(chunk_indices, &text.into(), segments);
        }
        has_same_sections
    }

    /// Merges the adjacent code chunks at `chunk_indices` into one.
    pub(super) fn merge_chunks(&mut self, chunk_indices: Range<usize>) {
        let text: String =
            chunk_indices.clone().map(|index| &*self.store.get_slot_at(index).text).collect();
        let merged = Segment { range: 0..text.len(), marker: None };
        self.replace_chunks(chunk_indices, &text.into(), vec![merged]);
    }

    fn replace_chunks(
        &mut self,
        chunk_indices: Range<usize>,
        text: &SharedText,
        segments: Vec<Segment>,
    ) {
        let old = self.store.order[chunk_indices.clone()].to_vec();
        let old_sections: Vec<u32> =
            old.iter().map(|&id| self.store.get_slot(id).section).collect();
        let mut new = Vec::with_capacity(segments.len());
        for (index, Segment { range, marker }) in segments.into_iter().enumerate() {
            let id = old.get(index).copied().or_else(|| self.store_mut().free_slots.pop());
            new.push(self.fill_slot(id, text.slice(range), marker));
        }
        for &id in old.iter().skip(new.len()) {
            self.fill_slot(Some(id), SharedText::default(), None);
            self.store_mut().free_slots.push(id);
        }
        let store = self.store_mut();
        store.order.splice(chunk_indices, new.iter().copied());
        store.update_chunk_positions();
        let new_sections: Vec<u32> = new.iter().map(|&id| store.get_slot(id).section).collect();
        for section in old_sections.into_iter().chain(new_sections) {
            store.sections[section as usize].is_edited = true;
        }
    }

    /// Stores `text` in slot `id`, or in a new slot if `id` is `None`.
    fn fill_slot(
        &mut self,
        id: Option<ChunkId>,
        text: SharedText,
        marker: Option<SectionKind>,
    ) -> ChunkId {
        let line_break_count = super::position::count_line_breaks(&text);
        let id = id.unwrap_or(ChunkId(self.store.slots.len() as u32));
        let old = self.store.slots.get(id.0 as usize).map(|slot| slot.input);
        let input = old.unwrap_or_else(|| ChunkInput::new(self, id, text.clone(), 0, 0));
        let (
            start,
            first_line,
            section,
            header,
            lowered,
            check_dependencies,
            is_clean,
            comment_directives,
        ) = Default::default();
        let slot = ChunkSlot {
            input,
            text,
            marker,
            is_edited: old.is_some(),
            start,
            first_line,
            line_break_count,
            section,
            header,
            lowered,
            check_dependencies,
            is_clean,
            comment_directives,
        };
        if old.is_some() {
            input.set_text(self).to(slot.text.clone());
            *self.store_mut().get_slot_mut(id) = slot;
            self.store_mut().remove_items(id);
        } else {
            self.store_mut().slots.push(slot);
        }
        id
    }
}
