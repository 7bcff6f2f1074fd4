//! The module-level view of a FIR document, for checks and requests.

use std::cell::OnceCell;

use irlens_base::{
    ChunkId, DefinitionRef, DependencyKind, ItemTable, LoweredChunk, Name, Symbol, SymbolResolver,
    TextSize,
};
use irlens_syntax::MAX_NESTING;
use rustc_hash::FxHashMap;

use super::{
    Alias, Attribute, AttributeEntry, Body, Item, Items, ModuleDelimiter, Op, OpId, TargetInfo,
    Type, TypeKind, Value,
};

/// Resolves aliases and symbols across chunks, and records each query as a dependency.
pub struct Module<'a> {
    pub resolver: SymbolResolver<'a>,
    /// True for a pass dump, which may reference symbols that it does not define.
    pub is_incomplete: bool,
    item_table: &'a ItemTable<Items>,
    nesting: OnceCell<ModuleNesting<'a>>,
}

/// A source position that is independent of byte offsets: the chunk's index, and the number of that
/// chunk's module delimiters that precede it.
type Position = (u32, u32);

/// Maps each position to the symbol table of its enclosing `module`. Table 0 is the file's top
/// level.
struct ModuleNesting<'a> {
    chunk_indices: FxHashMap<ChunkId, u32>,
    /// The table that applies from each position onward.
    spans: Vec<(Position, usize)>,
    tables: Vec<SymbolTable<'a>>,
    /// Closing delimiters with no opening one, and opening delimiters that are never closed.
    unmatched: Vec<(ChunkId, &'a ModuleDelimiter)>,
}

struct SymbolTable<'a> {
    parent: Option<usize>,
    opening: Option<(ChunkId, &'a ModuleDelimiter)>,
    target_info: Option<&'a TargetInfo>,
}

impl<'a> ModuleNesting<'a> {
    fn new(module: &Module<'a>) -> Self {
        let resolver = &module.resolver;
        let chunk_indices: FxHashMap<_, _> = resolver.chunk_order().zip(0..).collect();
        let mut tables = vec![SymbolTable { parent: None, opening: None, target_info: None }];
        let (mut spans, mut unmatched, mut current) = (Vec::new(), Vec::new(), 0);
        for resolved in resolver.resolve_all(ModuleDelimiter::SYMBOL, DependencyKind::Body) {
            let delimiter =
                &module.get_items(resolved.lowered).delimiters[resolved.definition.item as usize];
            if delimiter.is_opening {
                tables.push(SymbolTable {
                    parent: Some(current),
                    opening: Some((resolved.lowered.chunk, delimiter)),
                    target_info: delimiter.target_info.as_ref(),
                });
                current = tables.len() - 1;
            } else if let Some(parent) = tables[current].parent {
                tables[current].target_info =
                    tables[current].target_info.or(delimiter.target_info.as_ref());
                current = parent;
            } else {
                unmatched.push((resolved.lowered.chunk, delimiter));
            }
            spans.push((
                (chunk_indices[&resolved.lowered.chunk], resolved.definition.item + 1),
                current,
            ));
        }
        let unclosed = std::iter::successors(Some(current), |&table| tables[table].parent);
        unmatched.extend(unclosed.filter_map(|table| tables[table].opening));
        ModuleNesting { chunk_indices, spans, tables, unmatched }
    }

    fn find_table(&self, chunk: &LoweredChunk, delimiters_before: u32) -> usize {
        let position =
            (self.chunk_indices.get(&chunk.chunk).copied().unwrap_or_default(), delimiters_before);
        let span_count = self.spans.partition_point(|&(start, _)| start <= position);
        span_count.checked_sub(1).map_or(0, |span| self.spans[span].1)
    }
}

impl<'a> Module<'a> {
    pub fn new(
        resolver: SymbolResolver<'a>,
        item_table: &'a ItemTable<Items>,
        is_incomplete: bool,
    ) -> Self {
        Module { resolver, is_incomplete, item_table, nesting: OnceCell::new() }
    }

    #[inline]
    pub fn get_items(&self, lowered: &LoweredChunk) -> &'a Items {
        &self.item_table[lowered]
    }

    fn nesting(&self) -> &ModuleNesting<'a> {
        self.nesting.get_or_init(|| ModuleNesting::new(self))
    }

    /// The symbol table that contains `offset` of `chunk`. Table 0 is outside every `module`.
    pub fn find_table_at(&self, chunk: &LoweredChunk, offset: TextSize) -> usize {
        let delimiter_count = self
            .get_items(chunk)
            .delimiters
            .partition_point(|delimiter| delimiter.range.end() <= offset);
        self.nesting().find_table(chunk, delimiter_count as u32)
    }

    pub fn find_table_of(&self, resolved: DefinitionRef) -> usize {
        self.nesting().find_table(resolved.lowered, resolved.definition.class)
    }

    pub fn get_table_name(&self, table: usize) -> Option<Name> {
        self.nesting().tables[table].opening?.1.name
    }

    /// The number of modules that enclose the items of `table`.
    pub fn compute_table_depth(&self, table: usize) -> usize {
        let tables = &self.nesting().tables;
        std::iter::successors(tables[table].parent, |&table| tables[table].parent).count()
    }

    pub fn has_unmatched_brace(&self, chunk: ChunkId) -> bool {
        self.nesting().unmatched.iter().any(|&(owner, _)| owner == chunk)
    }

    pub(crate) fn is_unmatched(&self, delimiter: &ModuleDelimiter) -> bool {
        self.nesting().unmatched.iter().any(|&(_, unmatched)| std::ptr::eq(unmatched, delimiter))
    }

    /// Whether `resolved` ends at or before `offset` of `chunk`.
    pub fn precedes(
        &self,
        resolved: DefinitionRef,
        chunk: &LoweredChunk,
        offset: TextSize,
    ) -> bool {
        if resolved.lowered.chunk == chunk.chunk {
            return resolved.definition.range.end() <= offset;
        }
        let chunk_indices = &self.nesting().chunk_indices;
        chunk_indices.get(&resolved.lowered.chunk) < chunk_indices.get(&chunk.chunk)
    }

    /// The first definition of `symbol` in one table.
    pub fn find_definition(
        &self,
        symbol: Symbol,
        table: usize,
        kind: DependencyKind,
    ) -> Option<DefinitionRef<'a>> {
        self.resolver
            .resolve_all(symbol, kind)
            .find(|&resolved| self.find_table_of(resolved) == table)
    }

    /// Resolves `@name` in `table`. Only its interface is tracked, so callers must not read its
    /// regions.
    pub fn find_item(&self, name: Name, table: usize) -> Option<&'a Item> {
        let resolved =
            self.find_definition(Symbol::Global(name), table, DependencyKind::Interface)?;
        self.get_items(resolved.lowered).items.get(resolved.definition.item as usize)
    }

    fn find_alias(&self, name: Name) -> Option<&'a Alias> {
        let resolved = self.resolver.resolve(Symbol::Alias(name), DependencyKind::Body)?;
        self.get_items(resolved.lowered).aliases.get(resolved.definition.item as usize)
    }

    /// Resolves the aliases at the top level of `ty`. An undefined or cyclic alias is returned
    /// unresolved.
    pub fn resolve_type<'t>(&self, mut ty: &'t Type) -> &'t TypeKind
    where
        'a: 't,
    {
        for _ in 0..MAX_NESTING {
            let TypeKind::Alias(name) = **ty else { break };
            let Some(Alias::Type(target)) = self.find_alias(name) else { break };
            ty = target;
        }
        ty
    }

    pub(crate) fn resolve_attribute(&self, mut attribute: &'a Attribute) -> &'a Attribute {
        for _ in 0..MAX_NESTING {
            let Attribute::Alias(name) = *attribute else { break };
            let Some(Alias::Attribute(target)) = self.find_alias(name) else { break };
            attribute = target;
        }
        attribute
    }

    pub fn find_attribute(
        &self,
        entries: &'a [AttributeEntry],
        key: &str,
    ) -> Option<&'a Attribute> {
        Some(self.resolve_attribute(&AttributeEntry::find_by_key(entries, key)?.value))
    }

    /// The target of the innermost enclosing module that specifies one.
    fn find_target_info(&self, table: usize) -> &'a TargetInfo {
        let tables = &self.nesting().tables;
        let mut ancestors = std::iter::successors(Some(table), |&table| tables[table].parent);
        ancestors
            .find_map(|table| tables[table].target_info)
            .unwrap_or_else(|| TargetInfo::get_default())
    }

    pub fn iter_functions<'m>(
        &'m self,
        chunk: &'a LoweredChunk,
    ) -> impl Iterator<Item = Function<'m, 'a>> {
        self.get_items(chunk).items.iter().map(move |item| Function::new(self, chunk, item))
    }

    pub fn find_function_at<'m>(
        &'m self,
        chunk: &'a LoweredChunk,
        offset: TextSize,
    ) -> Option<Function<'m, 'a>> {
        let item = self
            .get_items(chunk)
            .items
            .iter()
            .find(|item| item.range.contains_inclusive(offset))?;
        Some(Function::new(self, chunk, item))
    }
}

/// An item with its module context: a function, or any other item that contains operations.
#[derive(Clone, Copy)]
pub struct Function<'m, 'a> {
    pub module: &'m Module<'a>,
    pub chunk: &'a LoweredChunk,
    pub item: &'a Item,
    pub body: &'a Body,
    pub table: usize,
    pub target_info: &'a TargetInfo,
}

impl<'m, 'a> Function<'m, 'a> {
    fn new(module: &'m Module<'a>, chunk: &'a LoweredChunk, item: &'a Item) -> Self {
        let table = module.find_table_at(chunk, item.range.start());
        Function {
            module,
            chunk,
            item,
            body: &item.body,
            table,
            target_info: module.find_target_info(table),
        }
    }

    /// Empty for operations outside any function.
    pub fn name(self) -> &'static str {
        self.item.name.map_or("", Name::as_str)
    }

    /// Like [`Self::name`], but the name stays recyclable.
    pub fn symbol_name(self) -> Name {
        self.item.name.unwrap_or_else(|| Name::new(""))
    }

    pub fn get_op(self, op: OpId) -> &'a Op {
        &self.body.ops[op]
    }

    /// Formats `value` as an operand: `%x` or `%x#1`.
    pub fn format_value(self, value: Value) -> String {
        let def = &self.body.defs[value.def];
        let name = &self.chunk.text[def.range];
        if def.count > 1 { format!("{name}#{}", value.index) } else { name.to_owned() }
    }

    pub fn get_uniq_name(self, op: OpId) -> Option<&'a str> {
        self.module.find_attribute(&self.get_op(op).attributes, "uniq_name")?.as_str()
    }

    /// The flags in a declare's `fortran_attrs`.
    pub fn iter_variable_attributes(
        self,
        op: OpId,
    ) -> impl Iterator<Item = &'static str> + use<'a> {
        let list = self.module.find_attribute(&self.get_op(op).attributes, "fortran_attrs");
        list.into_iter().flat_map(Attribute::entries).filter_map(|entry| match entry.value {
            Attribute::Word(word) => Some(word.as_str()),
            _ => None,
        })
    }

    pub(crate) fn has_variable_attribute(self, op: OpId, attribute_name: &str) -> bool {
        self.iter_variable_attributes(op).any(|word| word == attribute_name)
    }
}
