//! Lowers the flat syntax array to [`Items`].
//!
//! Lowering reports the errors that are local to one item: local names and numbers, literals that
//! do not match their types, invalid types, attribute arguments and metadata fields. The typing
//! rules of instructions, and all checks that involve another item, belong to `verify`.
//!
//! For text with a syntax error, only the names are lowered, and no further error is reported.

mod arenas;
mod attributes;
mod blocks;

mod constants;
mod diagnostics;
mod fields;
mod globals;
mod header;
mod instructions;
mod items;
mod literals;
mod local_key;
mod locals;
mod metadata;

mod synthetic_symbols;
mod types;
mod use_lists;
mod values;

use std::fmt;

use irlens_base::{
    ChunkId, Code, Definition, Diagnostic, Diagnostics, LoweredChunk, Name, SharedText, TextRange,
    TextSize,
};
use irlens_syntax::{
    LlvmVersion, Parse, SyntaxError, VersionSet,
    ll::{self, Cursor, SyntaxKind},
};
use irlens_target::UNSUPPORTED_SYNTAX;
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::{diagnostics::*, header::scan_header};
use super::{
    AttrValue, Body, Items, ModuleEnv, Operand, PoolRange, Type, ValueId, ValueKind,
    env::EnvReader, metadata::MdOperand, packed::PackedOperand,
};

/// Parses and lowers a `text` that does not belong to a document.
pub fn lower_text(chunk: ChunkId, text: &SharedText, env: &ModuleEnv) -> (LoweredChunk, Items) {
    lower_chunk(chunk, text, &ll::parse(text), env, &|| {})
}

/// Lowers one chunk. In a long function it periodically calls `check_cancellation`, which may
/// unwind.
pub fn lower_chunk(
    chunk: ChunkId,
    text: &SharedText,
    parse: &Parse<SyntaxKind>,
    env: &ModuleEnv,
    check_cancellation: &dyn Fn(),
) -> (LoweredChunk, Items) {
    let mut cx = Lowerer { check_cancellation, ..Lowerer::new(text, &parse.errors, env) };
    cx.diagnostics.report_syntax(&parse.errors);
    cx.arenas.body = Body { chunk, text: text.clone(), ..Body::default() };
    items::lower_items(&mut cx, parse.root());
    env.versions.resolve_diagnostics(&mut cx.diagnostics);
    let Lowerer { mut definitions, diagnostics, env, mut items, .. } = cx;
    synthetic_symbols::add_definitions(&items, &mut definitions);
    definitions.shrink_to_fit();
    items.globals.shrink_to_fit();
    (
        LoweredChunk {
            chunk,
            text: text.clone(),
            definitions,
            diagnostics,
            dependencies: env.into_dependencies(),
        },
        items,
    )
}

/// Parses `text` as a type. Returns `None` if it has an error.
pub fn parse_type(text: &str, env: &ModuleEnv) -> Option<Type> {
    let declaration = format!("declare void @f({text})").into();
    let (_, items) = lower_text(ChunkId::default(), &declaration, env);
    let signature = items.globals.first()?.signature()?;
    signature.parameters.first().copied().filter(|ty| !ty.is_unknown())
}

/// The state of lowering one chunk.
struct Lowerer<'a> {
    text: &'a str,
    env: EnvReader<'a>,
    check_cancellation: &'a dyn Fn(),
    syntax_errors: &'a [SyntaxError],
    diagnostics: Diagnostics,
    /// The number of errors so far. A construct is valid if lowering it leaves this unchanged.
    error_count: usize,
    items: Items,
    definitions: Vec<Definition>,
    arenas: arenas::Arenas,
    locals: locals::Locals<'a>,
    /// The operand stack of the instructions and constants being lowered, innermost last.
    pending_operands: Vec<Operand>,
    /// The operand stack of the metadata nodes being lowered.
    pending_metadata: Vec<MdOperand>,
    /// The valid types of this chunk, by their text.
    type_cache: FxHashMap<&'a str, Type>,
    /// Function types, by their result and parameters.
    signature_cache: FxHashMap<Box<[Type]>, Type>,
    /// Avoids lock contention in the interner.
    attribute_cache: FxHashSet<&'static AttrValue>,
    /// The undefined and late-defined types that were already recorded for this item.
    recorded_types: FxHashSet<Name>,
}

impl<'a> Lowerer<'a> {
    fn new(text: &'a str, syntax_errors: &'a [SyntaxError], env: &'a ModuleEnv) -> Self {
        Lowerer {
            text,
            env: EnvReader::new(env),
            check_cancellation: &|| {},
            syntax_errors,
            diagnostics: Diagnostics::default(),
            error_count: 0,
            items: Items::default(),
            definitions: Vec::new(),
            arenas: arenas::Arenas::default(),
            locals: locals::Locals::default(),
            pending_operands: Vec::new(),
            pending_metadata: Vec::new(),
            type_cache: FxHashMap::default(),
            signature_cache: FxHashMap::default(),
            attribute_cache: FxHashSet::default(),
            recorded_types: FxHashSet::default(),
        }
    }

    #[inline]
    fn body(&mut self) -> &mut Body {
        &mut self.arenas.body
    }

    #[cold]
    fn report_error(
        &mut self,
        code: &'static Code,
        range: TextRange,
        message: impl Into<String>,
    ) -> &mut Diagnostic {
        self.error_count += 1;
        self.diagnostics.report(code, range, message)
    }

    /// Reports that only the releases `accepted_by` support `construct`, which is at `node`.
    #[inline(always)]
    fn require_versions(
        &mut self,
        node: Cursor,
        accepted_by: VersionSet,
        construct: fmt::Arguments,
    ) {
        if accepted_by != VersionSet::ALL && self.env.env.versions.should_report(!accepted_by) {
            self.report_unsupported(node, accepted_by, construct);
        }
    }

    /// Like [`Self::require_versions`], with the text of `token` as the construct.
    #[inline(always)]
    fn require_word(&mut self, token: Cursor, accepted_by: VersionSet) {
        if accepted_by != VersionSet::ALL {
            self.require_versions(token, accepted_by, format_args!("`{}`", token.text()));
        }
    }

    /// Like [`Self::require_word`], if `token` is a keyword.
    #[inline]
    fn require_keyword(&mut self, token: Cursor) {
        if let SyntaxKind::Kw(word) = token.kind() {
            self.require_word(token, word.versions());
        }
    }

    #[cold]
    fn report_unsupported(
        &mut self,
        node: Cursor,
        accepted_by: VersionSet,
        construct: fmt::Arguments,
    ) -> &mut Diagnostic {
        let message = match accepted_by.oldest().zip(accepted_by.newest()) {
            Some((first, LlvmVersion::NEWEST)) => format!("LLVM {first} added {construct}"),
            Some((_, last)) => format!("LLVM {} removed {construct}", last.major() + 1),
            None => format!("no LLVM release has {construct}"),
        };
        self.diagnostics
            .report(&UNSUPPORTED_SYNTAX, node.range(), message)
            .restrict_to_versions(!accepted_by)
    }

    /// Whether `node` contains a parse error.
    #[inline]
    fn has_parse_error(&self, node: Cursor) -> bool {
        !self.syntax_errors.is_empty()
            && node.descendants().any(|descendant| descendant.kind() == SyntaxKind::Error)
    }

    fn has_syntax_error(&self, range: TextRange) -> bool {
        let errors = self.syntax_errors;
        let first = errors.partition_point(|error| error.range.start() < range.start());
        errors.get(first).is_some_and(|error| error.range.start() <= range.end())
    }

    /// Moves the pending operands from `stack_start` onward into the body.
    #[inline]
    fn finish_operands(&mut self, stack_start: usize) -> PoolRange {
        debug_assert!(stack_start <= self.pending_operands.len());
        let Body { operands, overflow, .. } = &mut self.arenas.body;
        let start = operands.len();
        operands.extend(
            self.pending_operands[stack_start..]
                .iter()
                .map(|&operand| PackedOperand::new(operand, overflow)),
        );
        self.pending_operands.truncate(stack_start);
        get_pool_range_from(start, operands)
    }

    #[inline]
    fn add_invalid_value(&mut self, ty: Type) -> ValueId {
        self.arenas.add_value(ty, ValueKind::Invalid)
    }
}

/// The range from `start` to the end of `pool`.
#[inline]
fn get_pool_range_from<T>(start: usize, pool: &[T]) -> PoolRange {
    PoolRange { start: start as u32, end: pool.len() as u32 }
}

#[inline]
fn iter_children_of_kind(node: Cursor<'_>, kind: SyntaxKind) -> impl Iterator<Item = Cursor<'_>> {
    node.children().filter(move |child| child.kind() == kind)
}

#[inline]
fn iter_type_children(node: Cursor<'_>) -> impl Iterator<Item = Cursor<'_>> {
    node.children().filter(|child| child.kind().is_type())
}

#[inline]
fn get_first_token(node: Cursor<'_>) -> Cursor<'_> {
    node.children().next().unwrap_or(node)
}

/// The range between the quotes of a `String` token.
fn get_range_inside_quotes(token: Cursor) -> TextRange {
    let quote = TextSize::new(1);
    TextRange::new(token.range().start() + quote, token.range().end() - quote)
}

/// The text between the quotes of a `String` token.
fn strip_quotes(token: Cursor<'_>) -> &str {
    let text = token.text();
    &text[1..text.len() - 1]
}

/// The string of a clause such as `section "text"`.
fn find_string_child(node: Cursor) -> Option<Name> {
    Some(Name::new(strip_quotes(node.find_child(SyntaxKind::String)?)))
}
