//! The attribute aliases that define a section's TBAA trees, at its start, as `fir-opt` prints
//! them.

use irlens_base::{DependencyKind, Edit, Name, Symbol, TextRange, TextSize};
use irlens_db::{Chunk, Document, ModuleSection};
use irlens_fir::{Alias, Items, tbaa::TbaaTag};
use irlens_syntax::fir::quote;
use rustc_hash::FxHashMap;

use crate::lines;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum AliasKind {
    Node,
    Tag,
}

pub(super) struct TbaaAliases<'a> {
    section: ModuleSection<'a>,
    /// The start of the section's first module or operation.
    insert_position: Option<(Chunk<'a>, TextSize)>,
    names: FxHashMap<(AliasKind, TbaaTag), Name>,
    /// The use count of each existing TBAA alias.
    use_counts: FxHashMap<Symbol, usize>,
    /// The existing aliases that have lost a use.
    dead_candidates: Vec<Symbol>,
    new_lines: Vec<String>,
    next_numbers: FxHashMap<&'static str, usize>,
}

fn iter_references(items: &Items, range: TextRange) -> impl Iterator<Item = Symbol> {
    let references = &items.references;
    let following = &references
        [references.partition_point(|reference| reference.range.start() < range.start())..];
    following
        .iter()
        .take_while(move |reference| reference.range.end() <= range.end())
        .map(|reference| reference.symbol)
}

impl<'a> TbaaAliases<'a> {
    pub(super) fn new(section: ModuleSection<'a>) -> Self {
        let (names, use_counts, dead_candidates, new_lines, next_numbers) = Default::default();
        let mut aliases = TbaaAliases {
            section,
            insert_position: None,
            names,
            use_counts,
            dead_candidates,
            new_lines,
            next_numbers,
        };
        for chunk in section.chunks() {
            if aliases.insert_position.is_none() {
                aliases.read_definitions(chunk);
            }
            for reference in chunk.fir_items().into_iter().flat_map(|items| &items.references) {
                aliases.use_counts.entry(reference.symbol).and_modify(|count| *count += 1);
            }
        }
        aliases
    }

    fn read_definitions(&mut self, chunk: Chunk<'a>) {
        let Some((lowered, module)) = chunk.fir_module() else { return };
        let items = module.get_items(lowered);
        let starts = items
            .items
            .first()
            .map(|item| item.range)
            .into_iter()
            .chain(items.delimiters.first().map(|brace| brace.range));
        let end = starts.map(TextRange::start).min();
        self.insert_position = end.map(|end| (chunk, end));
        for definition in lowered
            .definitions
            .iter()
            .take_while(|definition| end.is_none_or(|end| definition.range.start() < end))
        {
            let (Symbol::Alias(name), Some(Alias::Attribute(value))) =
                (definition.symbol, items.aliases.get(definition.item as usize))
            else {
                continue;
            };
            let tag = module.decode_tag(value).map(|tag| (AliasKind::Tag, tag));
            let is_tbaa = lowered.text[definition.range].contains("#llvm.tbaa_");
            if let Some(key) =
                tag.or_else(|| Some((AliasKind::Node, module.decode_type_node(value)?)))
                && is_tbaa
            {
                self.names.entry(key).or_insert(name);
                self.use_counts.insert(definition.symbol, 0);
            }
        }
    }

    /// Returns the alias of `tag`, creating it if needed, and counts one more use.
    pub(super) fn intern_tag(&mut self, tag: &TbaaTag) -> Name {
        self.intern_alias(AliasKind::Tag, tag)
    }

    fn intern_alias(&mut self, alias_kind: AliasKind, path: &TbaaTag) -> Name {
        if let Some(&name) = self.names.get(&(alias_kind, path.clone())) {
            self.use_counts.entry(Symbol::Alias(name)).and_modify(|count| *count += 1);
            return name;
        }
        let id = quote(path.id());
        let (kind, parameters) = match (alias_kind, &path.0[..]) {
            (AliasKind::Tag, _) => {
                let node = self.intern_alias(AliasKind::Node, path);
                ("tbaa_tag", format!("base_type = {node}, access_type = {node}, offset = 0"))
            }
            (AliasKind::Node, [ancestors @ .., _]) if !ancestors.is_empty() => {
                let parent = self.intern_alias(AliasKind::Node, &TbaaTag(ancestors.to_vec()));
                ("tbaa_type_desc", format!("id = {id}, members = {{<{parent}, 0>}}"))
            }
            (AliasKind::Node, _) => ("tbaa_root", format!("id = {id}")),
        };
        let name = self.generate_name(kind);
        self.new_lines.push(format!("{name} = #llvm.{kind}<{parameters}>"));
        self.names.insert((alias_kind, path.clone()), name);
        name
    }

    fn generate_name(&mut self, kind: &'static str) -> Name {
        let number = self.next_numbers.entry(kind).or_default();
        loop {
            let name = Name::new(&if *number == 0 {
                format!("#{kind}")
            } else {
                format!("#{kind}{number}")
            });
            *number += 1;
            if self
                .section
                .resolver()
                .resolve(Symbol::Alias(name), DependencyKind::Existence)
                .is_none()
            {
                return name;
            }
        }
    }

    /// Decrements the use counts of the aliases referenced in `range`, which is being replaced.
    pub(super) fn remove_uses_in(&mut self, items: &Items, range: TextRange) {
        for symbol in iter_references(items, range) {
            self.use_counts.entry(symbol).and_modify(|count| *count = count.saturating_sub(1));
            self.dead_candidates.push(symbol);
        }
    }

    /// Adds the new aliases, and removes those whose last use the pass removed.
    pub(super) fn into_edits(mut self, document: &Document) -> Vec<Edit> {
        let mut edits = Vec::new();
        while let Some(symbol) = self.dead_candidates.pop() {
            if self.use_counts.get(&symbol) != Some(&0) {
                continue;
            }
            let Some(resolved) = self.section.resolver().resolve(symbol, DependencyKind::Existence)
            else {
                continue;
            };
            self.use_counts.remove(&symbol);
            let defining_chunk =
                self.section.chunks().next().map(|chunk| chunk.get_sibling(resolved.lowered.chunk));
            if let Some(items) = defining_chunk.and_then(Chunk::fir_items) {
                self.remove_uses_in(items, resolved.definition.range);
            }
            let start = document.get_chunk(resolved.lowered.chunk).start();
            edits.push(
                lines::remove_tokens(&resolved.lowered.text, resolved.definition.range)
                    .shift_by(start),
            );
        }
        if let Some((chunk, end)) = self.insert_position
            && !self.new_lines.is_empty()
        {
            let line_ending = document.line_ending();
            let offset = lines::get_indentation(chunk.text(), end)
                .map_or(end, |indentation| end - TextSize::of(indentation));
            edits.push(Edit::insert(
                offset + chunk.start(),
                self.new_lines.join(line_ending) + line_ending,
            ));
        }
        edits
    }
}
