//! The cursor context in FIR.

use irlens_base::{DefinitionRef, DependencyKind, LoweredChunk, Name, Symbol, TextRange, TextSize};
use irlens_db::{Chunk, Document};
use irlens_fir::{BlockId, Function, Module, OpId, Reference, ReferenceKind, Value};
use irlens_syntax::fir::{SyntaxKind as K, SyntaxToken};

/// Its offset and ranges are relative to `chunk`.
pub(crate) struct FirCursorContext<'m, 'a> {
    pub document: &'a Document,
    pub chunk: Chunk<'a>,
    pub lowered: &'a LoweredChunk,
    pub module: &'m Module<'a>,
    pub offset: TextSize,
    pub function: Option<Function<'m, 'a>>,
}

/// The entity to which a name resolves.
#[derive(Clone, Copy)]
pub(crate) enum ResolvedName<'m, 'a> {
    Value(Function<'m, 'a>, Value),
    Block(Function<'m, 'a>, BlockId),
    /// A symbol or an alias, by its definition.
    Symbol(DefinitionRef<'a>),
    Undefined(Symbol),
}

/// Calls `callback` with what lies at `offset`, if that is FIR.
pub(crate) fn with_fir_cursor<T>(
    document: &Document,
    offset: TextSize,
    callback: impl FnOnce(&FirCursorContext) -> Option<T>,
) -> Option<T> {
    let chunk = document.get_chunk_at(offset);
    let (lowered, module) = chunk.fir_module()?;
    let offset = offset.min(chunk.range().end()) - chunk.start();
    let function = module.find_function_at(lowered, offset);
    callback(&FirCursorContext { document, chunk, lowered, module: &module, offset, function })
}

/// The definition that a use of a symbol or an alias means.
pub(crate) fn resolve_reference<'a>(
    module: &Module<'a>,
    chunk: &LoweredChunk,
    reference: Reference,
) -> Option<DefinitionRef<'a>> {
    let mut candidates =
        module.resolver.resolve_all(reference.symbol, DependencyKind::Existence).peekable();
    let first = *candidates.peek()?;
    let current_table = module.find_table_at(chunk, reference.range.start());
    match reference.kind {
        ReferenceKind::Nested { table } => candidates
            .find(|&target| module.get_table_name(module.find_table_of(target)) == Some(table)),
        _ if matches!(reference.symbol, Symbol::Alias(_)) => Some(first),
        _ => candidates.find(|&target| module.find_table_of(target) == current_table),
    }
}

impl<'m, 'a> FirCursorContext<'m, 'a> {
    /// Returns the token at the cursor. At a boundary, prefers a name or keyword to punctuation.
    pub(crate) fn find_token(&self) -> Option<SyntaxToken> {
        let is_word = |token: &SyntaxToken| (K::Word..=K::String).contains(&token.kind());
        self.chunk.get_fir_tree(self.offset).token_at_offset(self.offset).max_by_key(is_word)
    }

    /// The operation that the cursor is on, unless it is only between that operation's inner ones.
    pub(crate) fn find_op(&self) -> Option<(Function<'m, 'a>, OpId)> {
        let function = self.function?;
        let op = function.body.find_op_at(self.offset)?;
        let mut regions =
            function.get_op(op).regions.iter().map(|&region| function.body.regions[region].range);
        regions.all(|region| !region.contains(self.offset)).then_some((function, op))
    }

    /// Returns the entity named at the cursor, and the range of the name.
    pub(crate) fn resolve_name(&self) -> Option<(ResolvedName<'m, 'a>, TextRange)> {
        self.function
            .and_then(|function| self.resolve_local(function))
            .or_else(|| self.resolve_symbol())
    }

    fn resolve_local(
        &self,
        function: Function<'m, 'a>,
    ) -> Option<(ResolvedName<'m, 'a>, TextRange)> {
        let body = function.body;
        let token = self.find_token()?;
        let token = if token.kind() == K::ResultIndex { token.prev_token()? } else { token };
        let range = token.text_range();
        let named = match token.kind() {
            K::ValueDef | K::ValueUse => {
                let defined = body
                    .defs
                    .iter()
                    .find(|(_, def)| def.range == range)
                    .map(|(def, _)| Value { def, index: 0 });
                match defined.or_else(|| body.uses.iter().find(|used| used.range == range)?.value) {
                    Some(value) => ResolvedName::Value(function, value),
                    None => ResolvedName::Symbol(self.module.resolver.resolve(
                        Symbol::Alias(Name::new(token.text())),
                        DependencyKind::Existence,
                    )?),
                }
            }
            K::BlockDef => ResolvedName::Block(
                function,
                body.blocks.iter().find(|(_, block)| block.label == Some(range))?.0,
            ),
            K::BlockUse => {
                let successors = &body[body.find_op_at(range.start())?].successors;
                ResolvedName::Block(
                    function,
                    successors.iter().find(|successor| successor.range == range)?.block?,
                )
            }
            _ => return None,
        };
        Some((named, range))
    }

    fn resolve_symbol(&self) -> Option<(ResolvedName<'m, 'a>, TextRange)> {
        let contains_cursor = |range: TextRange| range.contains_inclusive(self.offset);
        let references = &self.module.get_items(self.lowered).references;
        if let Some(&reference) =
            references.iter().find(|reference| contains_cursor(reference.range))
        {
            let target = resolve_reference(self.module, self.lowered, reference);
            return Some((
                target.map_or(ResolvedName::Undefined(reference.symbol), ResolvedName::Symbol),
                reference.range,
            ));
        }
        let mut named = self
            .lowered
            .definitions
            .iter()
            .filter(|definition| !matches!(definition.symbol, Symbol::Synthetic(..)));
        let definition = named.find(|definition| contains_cursor(definition.name_range))?;
        Some((
            ResolvedName::Symbol(DefinitionRef { lowered: self.lowered, definition }),
            definition.name_range,
        ))
    }

    /// A range of this chunk, as a range of the document.
    pub(crate) fn to_absolute_range(&self, range: TextRange) -> TextRange {
        range + self.chunk.start()
    }
}
