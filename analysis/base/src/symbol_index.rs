//! The symbol table of one module, across its chunks, for both languages.
//!
//! The index is outside salsa, because one salsa dependency per symbol makes the cost of an edit
//! linear in the file size. Instead a [`SymbolResolver`] records the dependencies of each chunk's
//! check, and after an edit the database rechecks the chunks whose dependencies changed.

use std::{
    cell::RefCell,
    fmt,
    hash::{BuildHasher, Hash},
    sync::Arc,
};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Diagnostics, Name, SharedText, TextRange, TextSize};

#[cfg(test)]
mod tests;

/// The key of the index: an entity that one chunk defines and other chunks may reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    /// `@name`, in either language.
    Global(Name),
    /// A named type, `%name`.
    Type(Name),
    Comdat(Name),
    AttributeGroup(u32),
    Metadata(u32),
    NamedMetadata(Name),
    Summary(u32),
    DataLayout,
    Triple,
    /// A type or attribute alias, `!name` or `#name`. The name includes the sigil.
    Alias(Name),
    /// A (kind, key) pair with no spelling in the source, for a constraint that spans chunks. Each
    /// language assigns its own kinds. Lowering defines the symbol at every occurrence, and the
    /// check enumerates them with [`SymbolResolver::resolve_all`].
    Synthetic(u8, u32),
}

impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Symbol::Global(name) => write!(f, "@{name}"),
            Symbol::Type(name) => write!(f, "%{name}"),
            Symbol::Comdat(name) => write!(f, "${name}"),
            Symbol::AttributeGroup(number) => write!(f, "#{number}"),
            Symbol::Metadata(number) => write!(f, "!{number}"),
            Symbol::NamedMetadata(name) => write!(f, "!{name}"),
            Symbol::Summary(number) => write!(f, "^{number}"),
            Symbol::DataLayout => f.write_str("target datalayout"),
            Symbol::Triple => f.write_str("target triple"),
            Symbol::Alias(name) => name.fmt(f),
            Symbol::Synthetic(kind, key) => write!(f, "synthetic {kind}:{key}"),
        }
    }
}

/// The part of a symbol's definition that a check depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DependencyKind {
    /// The number of definitions, their [`Definition::class`], and their order relative to the
    /// dependent.
    Existence,
    /// The definition's text up to [`Definition::interface_end`].
    Interface,
    /// The definition's entire text.
    Body,
}

#[derive(Clone, Copy, Debug)]
pub struct Definition {
    pub symbol: Symbol,
    /// The index into the language's list of items of this kind.
    pub item: u32,
    /// A language-defined classification that is part of [`DependencyKind::Existence`].
    pub class: u32,
    pub range: TextRange,
    pub name_range: TextRange,
    /// The end of the text that is visible to other chunks: for a function, the start of its body.
    pub interface_end: TextSize,
}

/// Identifies a chunk within its document. Unlike the chunk's position, it is stable across edits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ChunkId(pub u32);

/// One chunk after lowering. All its ranges are relative to `text`.
pub struct LoweredChunk {
    pub chunk: ChunkId,
    pub text: SharedText,
    /// In source order.
    pub definitions: Vec<Definition>,
    /// Syntax errors and lowering errors.
    pub diagnostics: Diagnostics,
    /// The symbols that lowering resolved.
    pub dependencies: DependencySet,
}

/// The items of each lowered chunk, in the model of the document's language.
pub struct ItemTable<I>(Vec<Option<Arc<I>>>);

impl<I> Default for ItemTable<I> {
    fn default() -> Self {
        ItemTable(Vec::new())
    }
}

impl<I> ItemTable<I> {
    pub fn insert(&mut self, chunk: ChunkId, items: Arc<I>) {
        self.0.resize(self.0.len().max(chunk.0 as usize + 1), None);
        self.0[chunk.0 as usize] = Some(items);
    }

    pub fn remove(&mut self, chunk: ChunkId) {
        self.0.get_mut(chunk.0 as usize).and_then(Option::take);
    }

    #[inline]
    pub fn get(&self, chunk: ChunkId) -> Option<&I> {
        self.0.get(chunk.0 as usize)?.as_deref()
    }
}

impl<I> std::ops::Index<&LoweredChunk> for ItemTable<I> {
    type Output = I;

    #[inline]
    fn index(&self, lowered: &LoweredChunk) -> &I {
        self.get(lowered.chunk).expect("every indexed chunk has items in its language's table")
    }
}

/// A set of (symbol, [`DependencyKind`]) pairs, stored as hashes: a collision only causes a
/// redundant recheck.
#[derive(Clone, Debug, Default)]
pub struct DependencySet {
    keys: Vec<u32>,
    /// One bit for each [`DependencyKind`] in `keys`. Few chunks have a `Body` dependency, so after
    /// an edit to a body most sets are rejected without searching `keys`.
    kind_mask: u8,
    includes_whole_module: bool,
}

impl DependencySet {
    #[inline]
    pub fn record(&mut self, symbol: Symbol, kind: DependencyKind) {
        self.keys.push(FxBuildHasher.hash_one((symbol, kind)) as u32);
        self.kind_mask |= 1 << kind as u8;
    }

    /// Records a dependency on the whole module, which every edit invalidates.
    pub fn record_whole_module(&mut self) {
        self.includes_whole_module = true;
    }

    pub fn extend(&mut self, other: &DependencySet) {
        self.keys.extend(&other.keys);
        self.kind_mask |= other.kind_mask;
        self.includes_whole_module |= other.includes_whole_module;
    }

    /// Sorts and deduplicates the keys, as [`DependencySet::overlaps`] requires.
    pub fn finish(mut self) -> DependencySet {
        self.keys.sort_unstable();
        self.keys.dedup();
        self.keys.shrink_to_fit();
        self
    }

    pub fn overlaps(&self, other: &DependencySet) -> bool {
        let (left, right) = (&self.keys, &other.keys);
        let (smaller, larger) =
            if left.len() < right.len() { (left, right) } else { (right, left) };
        self.includes_whole_module && other.includes_whole_module
            || self.kind_mask & other.kind_mask != 0
                && smaller.iter().any(|key| larger.binary_search(key).is_ok())
    }
}

/// A definition and its containing chunk.
#[derive(Clone, Copy)]
pub struct DefinitionRef<'a> {
    pub lowered: &'a LoweredChunk,
    pub definition: &'a Definition,
}

impl<'a> DefinitionRef<'a> {
    pub fn text(self) -> &'a str {
        &self.lowered.text[self.definition.range]
    }

    pub fn interface(self) -> &'a str {
        let range = TextRange::new(self.definition.range.start(), self.definition.interface_end);
        &self.lowered.text[range]
    }

    /// Compares with `definition` by identity, which distinguishes definitions of the same symbol.
    pub fn is_same_definition(self, definition: &Definition) -> bool {
        std::ptr::eq(self.definition, definition)
    }
}

/// Locates a definition: its chunk's slot, and its index in that chunk's `definitions`.
#[derive(Clone, Copy, PartialEq)]
struct Entry {
    slot: u32,
    definition_index: u32,
}

const VACANT: Entry = Entry { slot: u32::MAX, definition_index: 0 };

/// Entries per page of `Symbol::Metadata` keys. Their numbers are dense, so paging keeps the hash
/// table small and puts consecutive numbers in one cache line.
const PAGE_SIZE: usize = 32;

/// A chunk that was added to or removed from a [`SymbolIndex`].
pub struct ChunkChange {
    pub lowered: Arc<LoweredChunk>,
    /// The number of retained chunks that precede it.
    pub retained_chunks_before: usize,
}

/// Maps each symbol of a module to its definitions.
#[derive(Default)]
pub struct SymbolIndex {
    slots: Vec<Option<Arc<LoweredChunk>>>,
    /// The occupied slots, in source order.
    order: Vec<u32>,
    /// The first definition of each symbol that is not in `metadata`.
    first_definitions: FxHashMap<Symbol, Entry>,
    metadata: FxHashMap<u32, Box<[Entry; PAGE_SIZE]>>,
    /// All definitions, in source order, of each symbol that has more than one.
    duplicates: FxHashMap<Symbol, Vec<Entry>>,
}

impl SymbolIndex {
    /// Replaces the indexed chunks with `chunks`, indexing only the new ones. Retained chunks must
    /// keep their relative order. Returns the removed and the added chunks, each in source order.
    pub fn update(&mut self, chunks: &[Arc<LoweredChunk>]) -> (Vec<ChunkChange>, Vec<ChunkChange>) {
        // Match the chunks to their slots by pointer identity.
        let slots = self.slots.iter().zip(0..);
        let mut stale_slots: FxHashMap<*const LoweredChunk, u32> = slots
            .filter_map(|(lowered, slot)| Some((Arc::as_ptr(lowered.as_ref()?), slot)))
            .collect();
        let retained_slots: Vec<_> =
            chunks.iter().map(|lowered| stale_slots.remove(&Arc::as_ptr(lowered))).collect();
        let stale_slots: FxHashSet<u32> = stale_slots.into_values().collect();

        // Remove the unmatched chunks.
        let mut removed = Vec::new();
        for (position, slot) in std::mem::take(&mut self.order).into_iter().enumerate() {
            if stale_slots.contains(&slot)
                && let Some(lowered) = self.remove_chunk(slot)
            {
                let retained_chunks_before = position - removed.len();
                removed.push(ChunkChange { lowered, retained_chunks_before });
            }
        }

        // Add the new chunks, reusing vacant slots.
        let mut vacant_slots: Vec<u32> = (0..self.slots.len() as u32).collect();
        vacant_slots.retain(|&slot| self.slots[slot as usize].is_none());
        let (mut added, mut unsorted_symbols) = (Vec::new(), Vec::new());
        for (lowered, retained_slot) in chunks.iter().zip(retained_slots) {
            let slot = retained_slot.unwrap_or_else(|| {
                let retained_chunks_before = self.order.len() - added.len();
                added.push(ChunkChange { lowered: lowered.clone(), retained_chunks_before });
                self.add_chunk(lowered, vacant_slots.pop(), &mut unsorted_symbols)
            });
            self.order.push(slot);
        }
        self.sort_duplicates(unsorted_symbols);
        (removed, added)
    }

    /// The chunks, in source order.
    fn chunks(&self) -> impl DoubleEndedIterator<Item = &LoweredChunk> {
        self.order.iter().filter_map(|&slot| self.slots[slot as usize].as_deref())
    }

    /// Indexes `lowered` in `vacant_slot`, or else in a new slot, and returns the slot. Pushes the
    /// symbols that it redefines onto `unsorted_symbols`.
    fn add_chunk(
        &mut self,
        lowered: &Arc<LoweredChunk>,
        vacant_slot: Option<u32>,
        unsorted_symbols: &mut Vec<Symbol>,
    ) -> u32 {
        let slot = vacant_slot.unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() as u32 - 1
        });
        self.slots[slot as usize] = Some(lowered.clone());
        for (definition, definition_index) in lowered.definitions.iter().zip(0..) {
            let (symbol, entry) = (definition.symbol, Entry { slot, definition_index });
            match *self.get_first_entry_mut(symbol) {
                VACANT => *self.get_first_entry_mut(symbol) = entry,
                first => {
                    self.duplicates.entry(symbol).or_insert_with(|| vec![first]).push(entry);
                    unsorted_symbols.push(symbol);
                }
            }
        }
        slot
    }

    fn remove_chunk(&mut self, slot: u32) -> Option<Arc<LoweredChunk>> {
        let lowered = self.slots[slot as usize].take()?;
        for &Definition { symbol, .. } in &lowered.definitions {
            let mut first = self.get_first_entry(symbol).filter(|entry| entry.slot != slot);
            if let Some(entries) = self.duplicates.get_mut(&symbol) {
                entries.retain(|entry| entry.slot != slot);
                first = entries.first().copied();
                if entries.len() < 2 {
                    self.duplicates.remove(&symbol);
                }
            }
            *self.get_first_entry_mut(symbol) = first.unwrap_or(VACANT);
            if first.is_none() {
                self.first_definitions.remove(&symbol);
            }
        }
        Some(lowered)
    }

    fn sort_duplicates(&mut self, unsorted_symbols: Vec<Symbol>) {
        if unsorted_symbols.is_empty() {
            return;
        }
        let mut positions = vec![0; self.slots.len()];
        for (index, &slot) in self.order.iter().enumerate() {
            positions[slot as usize] = index;
        }
        for symbol in FxHashSet::from_iter(unsorted_symbols) {
            let entries = self.duplicates.entry(symbol).or_default();
            entries.sort_by_key(|entry| (positions[entry.slot as usize], entry.definition_index));
            *self.get_first_entry_mut(symbol) = entries[0];
        }
    }

    fn get_first_entry_mut(&mut self, symbol: Symbol) -> &mut Entry {
        match symbol {
            Symbol::Metadata(number) => {
                let page = self.metadata.entry(number / PAGE_SIZE as u32);
                &mut page.or_insert_with(|| Box::new([VACANT; PAGE_SIZE]))
                    [number as usize % PAGE_SIZE]
            }
            _ => self.first_definitions.entry(symbol).or_insert(VACANT),
        }
    }

    #[inline]
    fn get_first_entry(&self, symbol: Symbol) -> Option<Entry> {
        let entry = match symbol {
            Symbol::Metadata(number) => {
                self.metadata.get(&(number / PAGE_SIZE as u32))?[number as usize % PAGE_SIZE]
            }
            _ => *self.first_definitions.get(&symbol)?,
        };
        (entry != VACANT).then_some(entry)
    }

    #[inline]
    fn get_definition(&self, Entry { slot, definition_index }: Entry) -> DefinitionRef<'_> {
        let lowered = self.slots[slot as usize].as_ref().expect("entries refer to occupied slots");
        DefinitionRef { lowered, definition: &lowered.definitions[definition_index as usize] }
    }
}

/// Resolves symbols in a [`SymbolIndex`], and records each query as a dependency.
///
/// A check may use the part of a [`DefinitionRef`] that the requested [`DependencyKind`] covers,
/// but never its ranges, which are not tracked. It refers to another chunk with
/// `RelatedLocation::Definition`.
pub struct SymbolResolver<'a> {
    index: &'a SymbolIndex,
    dependencies: RefCell<DependencySet>,
    cancellation: &'a dyn CancellationCheck,
}

/// Unwinds if the current request has been canceled.
pub trait CancellationCheck {
    fn unwind_if_cancelled(&self);
}

impl<'a> SymbolResolver<'a> {
    pub fn new(index: &'a SymbolIndex, cancellation: &'a dyn CancellationCheck) -> Self {
        SymbolResolver { index, dependencies: RefCell::default(), cancellation }
    }

    /// Returns the first definition of `symbol`.
    #[inline]
    pub fn resolve(&self, symbol: Symbol, kind: DependencyKind) -> Option<DefinitionRef<'a>> {
        self.record(symbol, kind);
        Some(self.index.get_definition(self.index.get_first_entry(symbol)?))
    }

    /// Returns every definition of `symbol`, in source order.
    pub fn resolve_all(
        &self,
        symbol: Symbol,
        kind: DependencyKind,
    ) -> impl Iterator<Item = DefinitionRef<'a>> + use<'a> {
        let index = self.index;
        let redefinitions = index.duplicates.get(&symbol).map_or(&[][..], |entries| &entries[1..]);
        self.resolve(symbol, kind)
            .into_iter()
            .chain(redefinitions.iter().map(|&entry| index.get_definition(entry)))
    }

    /// Whether the first definition of `symbol` starts after `offset` in the chunk `lowered`.
    pub fn is_defined_after(
        &self,
        symbol: Symbol,
        lowered: &LoweredChunk,
        offset: TextSize,
    ) -> bool {
        let Some(first) = self.resolve(symbol, DependencyKind::Existence) else { return false };
        if first.lowered.chunk == lowered.chunk {
            return first.definition.range.start() > offset;
        }
        self.chunk_order().find(|&chunk| chunk == lowered.chunk || chunk == first.lowered.chunk)
            == Some(lowered.chunk)
    }

    #[inline]
    pub fn record(&self, symbol: Symbol, kind: DependencyKind) {
        self.dependencies.borrow_mut().record(symbol, kind);
    }

    /// Returns the chunks in source order, and records a dependency on the whole module.
    pub fn all_chunks(&self) -> impl DoubleEndedIterator<Item = &'a LoweredChunk> + use<'a> {
        self.dependencies.borrow_mut().record_whole_module();
        self.index.chunks()
    }

    /// Returns the chunk ids in source order. Records no dependency, because an edit never reorders
    /// retained chunks.
    pub fn chunk_order(&self) -> impl Iterator<Item = ChunkId> + use<'a> {
        self.index.chunks().map(|lowered| lowered.chunk)
    }

    /// Unwinds if an edit or the client has canceled the current request. Long loops call this.
    #[inline]
    pub fn unwind_if_cancelled(&self) {
        self.cancellation.unwind_if_cancelled();
    }

    pub fn into_dependencies(self) -> DependencySet {
        self.dependencies.into_inner().finish()
    }
}
