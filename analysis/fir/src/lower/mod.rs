//! Lowers the flat syntax array to [`Items`].

mod attributes;
mod dialects;
mod operations;
mod payload;
mod scope;
mod target_info;
mod types;

use irlens_base::{
    ChunkId, Definition, DependencySet, Diagnostics, LoweredChunk, Name, SharedText, Symbol,
    TextRange, TextSize,
};
use irlens_syntax::fir::{self as syntax, Cursor, SyntaxKind as K};

use self::types::TypeCache;
use super::{Alias, Item, Items, ModuleDelimiter, Reference, ReferenceKind, Type};

/// The state shared by all lowering of one chunk.
#[derive(Default)]
struct LoweringContext<'a> {
    types: TypeCache<'a>,
    diagnostics: Diagnostics,
}

struct ChunkLowering<'a> {
    context: LoweringContext<'a>,
    items: Items,
    definitions: Vec<Definition>,
    /// The start offsets of the syntax errors, in ascending order.
    errors: Vec<TextSize>,
}

/// Parses and lowers one chunk. The flag is `Parse::is_unterminated`.
pub fn lower_chunk(chunk: ChunkId, text: &SharedText) -> (LoweredChunk, Items, bool) {
    let parse = syntax::parse(text);
    let mut errors: Vec<_> = parse.errors.iter().map(|error| error.range.start()).collect();
    errors.sort();
    let context = LoweringContext::default();
    let mut lowering =
        ChunkLowering { context, items: Items::default(), definitions: Vec::new(), errors };
    lowering.context.diagnostics.report_syntax(&parse.errors);

    let mut anonymous_ops = Vec::new();
    for node in parse.root().children() {
        let name = if node.kind() == K::Op { find_defined_symbol(node) } else { None };
        if name.is_none() && matches!(node.kind(), K::Op | K::Error) && !is_unnamed_item(text, node)
        {
            anonymous_ops.push(node);
            continue;
        }
        lowering.lower_item(&std::mem::take(&mut anonymous_ops), None);
        match node.kind() {
            K::Op => lowering.lower_item(&[node], name),
            K::Alias => lowering.lower_alias(node),
            K::ModuleOpen | K::ModuleClose => lowering.lower_delimiter(node),
            _ => {}
        }
    }
    lowering.lower_item(&anonymous_ops, None);
    lowering.collect_references(parse.root());
    lowering.items.has_fir_dialect = dialects::has_fir_dialect(parse.root());
    dialects::report_newer_syntax(parse.root(), &mut lowering.context.diagnostics);

    let ChunkLowering { context, items, definitions, .. } = lowering;
    let (diagnostics, dependencies) = (context.diagnostics, DependencySet::default());
    (
        LoweredChunk { chunk, text: text.clone(), definitions, diagnostics, dependencies },
        items,
        parse.is_unterminated,
    )
}

/// Parses `text` as a type.
pub fn parse_type(text: &str) -> Option<Type> {
    let alias = format!("!t = {text}");
    let parse = syntax::parse(&alias);
    let node =
        parse.root().find_child(K::Alias)?.children().find(|child| child.kind().is_type())?;
    Some(LoweringContext::default().lower_type(node))
}

fn parse_symbol_name(token: &str) -> Name {
    Name::new(&syntax::unquote(token.trim_prefix('@')))
}

fn get_operation_name(op: Cursor<'_>) -> &str {
    op.find_child(K::OpName).map_or("", |name| name.text().trim_matches('"'))
}

/// Whether `op` is a function or global whose name is missing. A chunk may start there, so it is an
/// item of its own.
fn is_unnamed_item(text: &str, op: Cursor) -> bool {
    syntax::starts_item(&text[op.range().start().into()..])
        || matches!(get_operation_name(op), "func.func" | "fir.global")
}

/// The token that names the symbol which a top-level operation defines.
fn find_defined_symbol(op: Cursor<'_>) -> Option<Cursor<'_>> {
    let name = get_operation_name(op);
    if op.find_child(K::Results).is_some() || name.contains("call") || name.contains("launch") {
        return None;
    }
    let is_symbol_name =
        |entry: Cursor<'_>| entry.find_child(K::Key).is_some_and(|key| key.text() == "sym_name");
    let mut entries =
        op.children().filter(|child| child.kind() == K::Dictionary).flat_map(Cursor::children);
    if let Some(entry) = entries.find(|&entry| is_symbol_name(entry)) {
        return entry.find_child(K::String);
    }
    let first =
        op.children().find(|child| !matches!(child.kind(), K::OpName | K::Word | K::Dictionary))?;
    matches!(first.kind(), K::SymbolDef | K::SymbolUse).then_some(first)
}

impl<'a> ChunkLowering<'a> {
    /// A definition's class is the number of module delimiters before it, so moving it into another
    /// module invalidates its dependents.
    fn define_symbol(
        &mut self,
        symbol: Symbol,
        item: usize,
        range: TextRange,
        name_range: TextRange,
    ) -> &mut Definition {
        let (item, class) = (item as u32, self.items.delimiters.len() as u32);
        self.definitions.push_mut(Definition {
            symbol,
            item,
            class,
            range,
            name_range,
            interface_end: range.end(),
        })
    }

    fn lower_item(&mut self, ops: &[Cursor<'a>], name: Option<Cursor<'a>>) {
        let (Some(first), Some(last)) = (ops.first(), ops.last()) else { return };
        let range = first.range().cover(last.range());
        let mut body = operations::lower_body(&mut self.context, ops, range);
        let errors = &self.errors[self.errors.partition_point(|&start| start < range.start())..];
        for &start in errors.iter().take_while(|&&start| start <= range.end()) {
            if let Some(op) = body.find_op_at(start) {
                body.ops[op].has_syntax_error = true;
            }
        }

        let index = self.items.items.len();
        if let Some(name) = name {
            let has_generic_op = body.ops.values().any(|op| op.is_generic);
            let region = if has_generic_op { None } else { first.find_child(K::Region) };
            self.define_symbol(
                Symbol::Global(parse_symbol_name(name.text())),
                index,
                range,
                name.range(),
            )
            .interface_end = region.map_or(range.end(), |region| region.range().start());
        }
        // Values defined directly in a module are visible to later items.
        let results =
            ops.iter().filter_map(|op| op.find_child(K::Results)).flat_map(Cursor::children);
        for result in results.filter(|token| token.kind() == K::ValueDef) {
            self.define_symbol(
                Symbol::Alias(Name::new(result.text())),
                index,
                result.range(),
                result.range(),
            );
        }
        let name_range = name.map_or(TextRange::empty(range.start()), Cursor::range);
        self.items.items.push(Item {
            name: name.map(|name| parse_symbol_name(name.text())),
            name_range,
            range,
            body,
        });
    }

    fn lower_alias(&mut self, node: Cursor<'a>) {
        let mut children = node.children();
        let Some(name) = children.next() else { return };
        let value = match children.clone().find(|child| child.kind().is_type()) {
            Some(ty) if name.kind() == K::TypeAliasDef => Alias::Type(self.context.lower_type(ty)),
            _ => Alias::Attribute(self.context.lower_attribute(children.skip(1))),
        };
        self.define_symbol(
            Symbol::Alias(Name::new(name.text())),
            self.items.aliases.len(),
            node.range(),
            name.range(),
        );
        self.items.aliases.push(value);
    }

    fn lower_delimiter(&mut self, node: Cursor<'a>) {
        let head = node.children().next().map_or(node.range(), Cursor::range);
        let name = node.find_child(K::SymbolDef);
        let dictionaries = node.children().filter(|child| child.kind() == K::Dictionary);
        let entries: Vec<_> =
            dictionaries.clone().flat_map(|child| self.context.lower_dictionary(child)).collect();
        let target_info = target_info::lower_target_info(&entries, dictionaries);
        self.define_symbol(
            ModuleDelimiter::SYMBOL,
            self.items.delimiters.len(),
            node.range(),
            head,
        );
        if let Some(name) = name {
            // The symbol belongs to the enclosing module, and has no item.
            self.define_symbol(
                Symbol::Global(parse_symbol_name(name.text())),
                u32::MAX as usize,
                node.range(),
                name.range(),
            );
        }
        let (opens, name) =
            (node.kind() == K::ModuleOpen, name.map(|name| parse_symbol_name(name.text())));
        self.items.delimiters.push(ModuleDelimiter {
            is_opening: opens,
            range: node.range(),
            head_range: head,
            name,
            target_info,
        });
    }

    fn collect_references(&mut self, root: Cursor) {
        let mut location_end = TextSize::new(0);
        // `previous` is the symbol of the previous token; `table` is the symbol before a preceding
        // `::`.
        let (mut previous, mut table) = (None, None);
        let mut definitions =
            self.definitions.iter().map(|definition| definition.name_range).peekable();
        for element in root.descendants() {
            let range = element.range();
            match element.kind() {
                K::Location => location_end = location_end.max(range.end()),
                K::ColonColon => table = previous.take(),
                kind @ (K::SymbolUse | K::AttrAliasUse | K::TypeAliasUse) => {
                    while definitions.next_if(|name| name.start() < range.start()).is_some() {}
                    let symbol = match kind {
                        K::SymbolUse => Symbol::Global(parse_symbol_name(element.text())),
                        _ => Symbol::Alias(Name::new(element.text())),
                    };
                    previous = Some(symbol);
                    let kind = match (table.take(), kind) {
                        (Some(Symbol::Global(table)), K::SymbolUse) => {
                            ReferenceKind::Nested { table }
                        }
                        _ if range.start() < location_end => ReferenceKind::Location,
                        _ => ReferenceKind::Plain,
                    };
                    if definitions.peek() != Some(&range) {
                        self.items.references.push(Reference { symbol, range, kind });
                    }
                }
                _ if element.is_token() => (previous, table) = (None, None),
                _ => {}
            }
        }
    }
}

/// The value of a decimal or hexadecimal literal.
fn parse_integer(token: Cursor) -> Option<i128> {
    match token.text().strip_prefix("0x") {
        Some(digits) => i128::from_str_radix(digits, 16).ok(),
        None => token.text().parse().ok(),
    }
}

fn parse_number<T: TryFrom<i128>>(token: Cursor) -> Option<T> {
    parse_integer(token)?.try_into().ok()
}
