//! Updates lowering and the symbol index after edits, and invalidates the dependent results.

use std::sync::Arc;

use irlens_base::{ChunkChange, ChunkId, DefinitionRef, DependencyKind, DependencySet, Symbol};
use irlens_llvm::{ChunkHeader, ModuleEnv};
use irlens_target::{find_producers, layout::DataLayout};
use rustc_hash::{FxHashMap, FxHashSet};
use salsa::Setter;

use super::{
    Language, SectionKind,
    queries::{self, ChunkItems, Database, LayoutInput},
};

impl Database {
    pub(super) fn refresh(&mut self) {
        let sections = self.store.sections.iter().enumerate();
        let edited: Vec<usize> =
            sections.filter(|(_, section)| section.is_edited).map(|(index, _)| index).collect();
        loop {
            self.map_chunks(&self.list_unlowered_chunks(&edited), |db, id| _ = db.get_header(id));
            edited.iter().for_each(|&section| self.update_env(section));
            if self.lower_sections(&edited) {
                break;
            }
        }
        edited.into_iter().for_each(|section| self.update_index(section));
    }

    fn get_header(&self, id: ChunkId) -> Option<&Arc<ChunkHeader>> {
        let slot = self.store.get_slot(id);
        let read_header = || {
            let mut header = match self.store.language {
                Language::Llvm => irlens_llvm::scan_header(&slot.text),
                Language::Fir => ChunkHeader::default(),
            };
            header.producers = find_producers(&slot.text);
            (header != ChunkHeader::default()).then(|| Arc::new(header))
        };
        slot.header.get_or_init(read_header).as_ref()
    }

    fn list_unlowered_chunks(&self, sections: &[usize]) -> Vec<ChunkId> {
        let chunks = sections.iter().flat_map(|&section| self.store.get_code_chunks(section));
        chunks.copied().filter(|&id| self.store.get_slot(id).lowered.is_none()).collect()
    }

    /// Rebuilds the target and named types of `section` if they changed, and invalidates the
    /// lowering of the chunks that read them.
    fn update_env(&mut self, section: usize) {
        let code_chunks = self.store.get_code_chunks(section).to_vec();
        let headers = code_chunks.iter().filter_map(|&id| self.get_header(id));
        let data = &self.store.sections[section];
        if data.headers.as_ref().is_some_and(|old| old.iter().eq(headers.clone())) {
            return;
        }
        let headers: Vec<_> = headers.cloned().collect();
        let header_refs: Vec<&ChunkHeader> = headers.iter().map(|header| &**header).collect();
        let (triple, version) =
            (self.store.options.triple.clone(), self.store.options.llvm_version);
        let is_incomplete = data.kind == SectionKind::PassDump;
        let get_layout = |text: &str| self.update_layout(section, text);
        let env = ModuleEnv::new(&header_refs, &triple, version, is_incomplete, get_layout);

        let data = &self.store.sections[section];
        if data.headers.is_some() {
            let has_same_target = env.has_same_target(&data.env);
            let mut types = DependencySet::default();
            env.collect_changed_types(&data.env, &mut types);
            let types = types.finish();
            self.store_mut().sections[section].changes.extend(&types);
            for id in code_chunks {
                let lowered = self.store.get_slot(id).lowered.as_ref();
                if !has_same_target
                    || lowered.is_none_or(|lowered| lowered.dependencies.overlaps(&types))
                {
                    self.invalidate_lowering(id);
                }
            }
        }
        let data = &mut self.store_mut().sections[section];
        (data.headers, data.env) = (Some(headers), env);
    }

    /// Sets the layout string of `section` to `text`, and returns the parsed layout.
    fn update_layout(&mut self, section: usize, text: &str) -> Arc<DataLayout> {
        let input = self.store.sections[section].layout_input;
        let input = input.unwrap_or_else(|| LayoutInput::new(self, text.to_owned()));
        if input.text(self) != text {
            input.set_text(self).to(text.to_owned());
        }
        self.store_mut().sections[section].layout_input = Some(input);
        queries::data_layout(self, input)
    }

    fn invalidate_lowering(&mut self, id: ChunkId) {
        let input = self.store.get_slot(id).input;
        let epoch = input.lower_epoch(self).wrapping_add(1);
        input.set_lower_epoch(self).to(epoch);
        self.store_mut().remove_items(id);
        let slot = self.store_mut().get_slot_mut(id);
        (slot.lowered, slot.check_dependencies) = Default::default();
    }

    /// Lowers the unlowered chunks of `sections`. Returns false if a chunk boundary was inside a
    /// string or comment, so that chunks were merged.
    fn lower_sections(&mut self, sections: &[usize]) -> bool {
        let ids = self.list_unlowered_chunks(sections);
        let results =
            self.map_chunks(&ids, |db, id| queries::lower(db, db.store.get_slot(id).input).clone());
        let mut unterminated = Vec::new();
        for (id, (lowered, items, is_unterminated)) in ids.into_iter().zip(results) {
            let store = self.store_mut();
            store.get_slot_mut(id).lowered = Some(lowered);
            match items {
                ChunkItems::Llvm(items) => store.llvm_items.insert(id, items),
                ChunkItems::Fir(items) => store.fir_items.insert(id, items),
            }
            if is_unterminated {
                unterminated.push(id);
            }
        }
        let mut boundaries_are_valid = true;
        for id in unterminated.into_iter().rev() {
            boundaries_are_valid &= !self.merge_with_next(id);
        }
        boundaries_are_valid
    }

    /// Merges chunk `id` with the next chunks of its section, and returns whether there were any.
    /// Doubling its size keeps the total cost linear.
    fn merge_with_next(&mut self, id: ChunkId) -> bool {
        let (store, slot) = (&self.store, self.store.get_slot(id));
        let first = store.find_chunk_index(slot.start);
        let last = store.find_chunk_index(slot.start + slot.text.size() + slot.text.size());
        let end = store.get_section(id).chunk_indices.end.min(last + 1);
        let has_next_chunk = end > first + 1;
        if has_next_chunk {
            self.merge_chunks(first..end);
        }
        has_next_chunk
    }

    /// Updates the symbol index of `section`, and invalidates the readers of changed symbols.
    fn update_index(&mut self, section: usize) {
        let code_chunks = self.store.get_code_chunks(section).to_vec();
        let store = self.store_mut();
        let chunks: Vec<_> =
            code_chunks.iter().filter_map(|&id| store.get_slot(id).lowered.clone()).collect();
        store.sections[section].is_edited = false;
        let mut changes = std::mem::take(&mut store.sections[section].changes);
        let (removed, added) = store.sections[section].index.update(&chunks);
        let has_checks =
            code_chunks.iter().any(|&id| store.get_slot(id).check_dependencies.get().is_some());
        if !has_checks && store.functions.get_mut().is_empty() {
            return;
        }

        collect_changed_symbols(&removed, &added, &mut changes);
        changes.record_whole_module();
        let changes = changes.finish();
        self.invalidate_functions(section, &added, &changes);
        for id in code_chunks {
            let slot = self.store.get_slot(id);
            if slot
                .check_dependencies
                .get()
                .is_some_and(|dependencies| dependencies.overlaps(&changes))
            {
                let input = slot.input;
                let epoch = input.check_epoch(self).wrapping_add(1);
                input.set_check_epoch(self).to(epoch);
                self.store_mut().get_slot_mut(id).check_dependencies.take();
            }
        }
    }
}

/// Adds to `changes`, which contains the changed named types, each dependency kind of each symbol
/// that differs between the `old` and `new` chunks.
fn collect_changed_symbols(old: &[ChunkChange], new: &[ChunkChange], changes: &mut DependencySet) {
    type Definitions<'a> = smallvec::SmallVec<(DefinitionRef<'a>, usize), 1>;
    let mut symbols: FxHashMap<Symbol, [Definitions; 2]> = FxHashMap::default();
    for (side, chunks) in [old, new].into_iter().enumerate() {
        for ChunkChange { lowered, retained_chunks_before: position } in chunks {
            for definition in &lowered.definitions {
                symbols.entry(definition.symbol).or_default()[side]
                    .push((DefinitionRef { lowered, definition }, *position));
            }
        }
    }
    // The same text may give a global another type, if its chunk read a type that changed.
    let types = changes.clone().finish();
    let retyped = new.iter().filter(|change| change.lowered.dependencies.overlaps(&types));
    let retyped: FxHashSet<ChunkId> = retyped.map(|change| change.lowered.chunk).collect();
    let is_retyped =
        |(definition, _): &(DefinitionRef, _)| retyped.contains(&definition.lowered.chunk);
    for (symbol, [before, after]) in symbols {
        let differs = |is_equal: fn(DefinitionRef, DefinitionRef) -> bool| {
            before.len() != after.len()
                || before.iter().zip(&after).any(|(a, b)| !is_equal(a.0, b.0))
        };
        let has_moved = before.iter().zip(&after).any(|(a, b)| a.1 != b.1);
        let existence = has_moved || differs(|a, b| a.definition.class == b.definition.class);
        let interface = existence
            || differs(|a, b| a.interface() == b.interface())
            || matches!(symbol, Symbol::Global(_)) && after.iter().any(is_retyped);
        let body = interface || differs(|a, b| a.text() == b.text());
        let kinds = [
            (DependencyKind::Existence, existence),
            (DependencyKind::Interface, interface),
            (DependencyKind::Body, body),
        ];
        for (kind, _) in kinds.into_iter().filter(|(_, changed)| *changed) {
            changes.record(symbol, kind);
        }
    }
}
