//! The cursor's context in an incomplete statement.
//!
//! A candidate token is probed by parsing the statement's prefix followed by that token, so
//! completion needs no second copy of the grammar.

use irlens_base::{ChunkId, SharedText, TextRange, TextSize};
use irlens_db::{Chunk, Document};
use irlens_llvm::{Global, Items, Module, Type};
use irlens_syntax::{
    ll,
    ll::{Cursor, MdField, MdKind, SyntaxKind as K, Token},
};

/// Only this suffix of a longer statement is parsed, so completion then depends on the sigil alone.
const MAX_STATEMENT_BYTES: u32 = 4 << 10;

const FUNCTION_START: &str = "define void @f() {\n";

/// Its ranges are relative to `chunk`.
pub(crate) struct CompletionContext<'a> {
    pub document: &'a Document,
    pub chunk: Chunk<'a>,
    pub module: Module<'a>,
    /// The function whose body contains the cursor.
    pub function: Option<&'a Global>,
    /// The statement's text before `word_range`.
    pub statement_prefix: &'a str,
    pub tokens: Vec<Token>,
    /// The range of the partial token that ends at the cursor. It may be empty.
    pub word_range: TextRange,
}

/// How the parser classifies a candidate token at the cursor.
pub(super) struct ProbeResult {
    pub kind: K,
    pub parent: K,
    /// The first token of the parent node, such as an attribute's name.
    pub parent_keyword: String,
    pub starts_statement: bool,
    pub role: SyntacticRole,
}

#[derive(Clone, PartialEq)]
pub(super) enum SyntacticRole {
    Other,
    /// An operand, with the text of its type if that is known.
    Value(Option<String>),
    /// A phi's value, with the text of its type.
    Incoming(String),
    Successor,
    Predecessor,
    /// With the text of the call's type.
    Callee(String),
    Attribute(ll::AttrPosition),
    /// In a specialized metadata node, and optionally in one of its fields.
    MetadataNode(MdKind, Option<MdField>),
}

impl<'a> CompletionContext<'a> {
    /// Whether a keyword that the releases `accepted_by` accept causes no diagnostic in this
    /// module.
    pub(crate) fn is_available(&self, accepted_by: irlens_syntax::VersionSet) -> bool {
        !self.module.env.versions.should_report(!accepted_by)
    }

    /// `None` in a comment, and outside LLVM IR.
    pub(crate) fn new(document: &'a Document, offset: TextSize) -> Option<CompletionContext<'a>> {
        let chunk = document.get_chunk_at(offset);
        let (text, items) = (chunk.text(), chunk.items()?);
        let cursor = offset.min(chunk.range().end()) - chunk.start();
        let function = find_enclosing_function(items, text, cursor);
        let start = find_statement_start(chunk, function, cursor);
        let statement = &text[TextRange::new(start, cursor)];
        let mut tokens: Vec<Token> = ll::lex(statement).collect();
        let tail = &statement[tokens.last().map_or(0, |last| last.end as usize)..];
        if tail.rsplit('\n').next().is_some_and(|line| line.contains(';')) {
            return None;
        }
        let is_word = |kind: K| {
            kind == K::Bang || kind.is_word() || kind.spelling().is_none() && kind != K::Label
        };
        let word = tokens.pop_if(|last| tail.is_empty() && is_word(last.kind));
        let word =
            TextRange::new(word.map_or(cursor, |token| start + token.range().start()), cursor);
        let before = &text[TextRange::new(start, word.start())];
        Some(CompletionContext {
            document,
            chunk,
            module: chunk.module(),
            function,
            statement_prefix: before,
            tokens,
            word_range: word,
        })
    }

    pub(crate) fn typed_text(&self) -> &'a str {
        &self.chunk.text()[self.word_range]
    }

    /// Returns the rest of the cursor's line, truncated to [`MAX_STATEMENT_BYTES`].
    pub(crate) fn rest_of_line(&self) -> &'a str {
        let rest = &self.chunk.text()[self.word_range.end().into()..];
        rest[..rest.floor_char_boundary(MAX_STATEMENT_BYTES as usize)].lines().next().unwrap_or("")
    }

    /// Parses the statement with `word` at the cursor. Returns `None` if `word` is invalid there.
    pub(super) fn probe_word(&self, word: &str) -> Option<ProbeResult> {
        let opening = if self.function.is_some() { FUNCTION_START } else { "" };
        let text = [opening, self.statement_prefix, word, "\n"].concat();
        let offset = TextSize::of(opening) + TextSize::of(self.statement_prefix);
        let parse = ll::parse(&text);
        let inner = |node: &Cursor<'_>| node.range().contains(offset);
        let path: Vec<Cursor> =
            std::iter::successors(Some(parse.root()), |node| node.children().find(inner)).collect();
        let inst = path.iter().find(|node| node.kind() == K::Inst);
        let statement = if self.function.is_some() { inst } else { path.get(1) }?;
        let [.., parent, token] = path[..] else { return None };
        let is_first = statement.range().start() == offset;
        let follows_statement = is_first && self.tokens.iter().any(|token| token.kind != K::Label);
        if follows_statement
            || path.iter().any(|node| matches!(node.kind(), K::Error | K::Fragment))
        {
            return None;
        }
        // Any type may be followed by `addrspace(1)*`, but typed pointers are obsolete.
        if matches!(path[..], [.., outer, _, _] if outer.kind() == K::TypedPtrType) {
            return None;
        }
        let parent_keyword = parent.children().next()?.text().to_owned();
        Some(ProbeResult {
            kind: token.kind(),
            parent: parent.kind(),
            parent_keyword,
            starts_statement: is_first,
            role: classify_role(&path),
        })
    }

    /// The type that `text` spells in this module.
    pub(super) fn parse_type(&self, text: &str) -> Option<Type> {
        let declaration = SharedText::from(format!("declare {text} @f()"));
        let (_, items) = irlens_llvm::lower_text(ChunkId::default(), &declaration, self.module.env);
        Some(items.globals.first()?.signature()?.result)
    }
}

fn find_enclosing_function<'a>(
    items: &'a Items,
    text: &str,
    cursor: TextSize,
) -> Option<&'a Global> {
    let started = items.globals.partition_point(|global| global.range.start() < cursor);
    let function = items.globals[..started].last()?;
    let has_body = function.has_body() || function.is_function() && function.is_definition();
    let is_closed = text[function.range].ends_with('}');
    let after_header = text.get(function.header_range.end().into()..cursor.into())?;
    let is_open = after_header.contains(['{', '\n']);
    (has_body && is_open && (!is_closed || cursor < function.range.end())).then_some(function)
}

/// The start of the line, or of the instruction or item that runs on into it.
fn find_statement_start(chunk: Chunk, function: Option<&Global>, cursor: TextSize) -> TextSize {
    let text = chunk.text();
    let earliest = u32::from(cursor).saturating_sub(MAX_STATEMENT_BYTES) as usize;
    let earliest = text.ceil_char_boundary(earliest);
    let newline = text[earliest..cursor.into()].rfind('\n');
    let line = TextSize::new(newline.map_or(earliest, |context| earliest + context + 1) as u32);
    let enclosing_range = match function {
        Some(function) => function.body.find_inst_at(line).map(|inst| inst.range()),
        None => chunk.lowered().and_then(|lowered| {
            let started =
                lowered.definitions.partition_point(|definition| definition.range.start() <= line);
            Some(lowered.definitions[..started].last()?.range)
        }),
    };
    let enclosing_range = enclosing_range
        .filter(|range| range.contains(line) && usize::from(range.start()) >= earliest);
    let start = enclosing_range.map_or(line, TextRange::start);
    // A body may begin on its header's line.
    let body = function.map(|function| function.header_range.end()).filter(|&end| end > start);
    let brace = body.and_then(|end| {
        Some(end + TextSize::new(text[TextRange::new(end, cursor)].find('{')? as u32 + 1))
    });
    brace.unwrap_or(start)
}

/// `path` is the chain of nodes from the root to the candidate token.
fn classify_role(path: &[Cursor]) -> SyntacticRole {
    let type_in = |node: Cursor| {
        Some(node.children().find(|child| child.kind().is_type())?.text().to_owned())
    };
    let word = path[path.len() - 1];
    let comes_after = |node: Cursor, predicate: fn(K) -> bool| {
        node.children()
            .any(|child| predicate(child.kind()) && child.range().end() <= word.range().start())
    };
    let is_operand = |kind| kind == K::Operand;
    match *path {
        // The token starts a constant, so the role is that of the constant.
        [.., constant, _]
            if constant.kind().is_value() && constant.range().start() == word.range().start() =>
        {
            classify_role(&path[..path.len() - 1])
        }
        [.., owner, list, _, _] if list.kind() == K::AttrList => {
            SyntacticRole::Attribute(match owner.kind() {
                K::Param | K::Operand => ll::AttrPosition::Param,
                K::Function | K::Inst if !comes_after(owner, K::is_type) => {
                    ll::AttrPosition::Return
                }
                _ => ll::AttrPosition::Function,
            })
        }
        [.., inst, pair, _, _] if pair.kind() == K::Incoming => match comes_after(pair, is_operand)
        {
            true => SyntacticRole::Predecessor,
            false => SyntacticRole::Incoming(type_in(inst).unwrap_or_default()),
        },
        [.., owner, operand, _] if operand.kind() == K::Operand && !word.kind().is_type() => {
            let is_call = |kind| matches!(kind, K::Op(opcode) if opcode.is_call());
            match type_in(operand) {
                Some(ty) if ty == "label" => SyntacticRole::Successor,
                Some(ty) => SyntacticRole::Value(Some(ty)),
                None if comes_after(owner, is_call) => {
                    SyntacticRole::Callee(type_in(owner).unwrap_or_default())
                }
                None => SyntacticRole::Value(
                    type_in(owner).or_else(|| type_in(owner.find_child(K::Operand)?)),
                ),
            }
        }
        _ => classify_metadata_role(path).unwrap_or(SyntacticRole::Other),
    }
}

fn classify_metadata_role(path: &[Cursor]) -> Option<SyntacticRole> {
    let first_kind = |node: &Cursor| node.children().next().map(Cursor::kind);
    let mut outward = path.iter().rev().skip(1).peekable();
    let field = outward.next_if(|node| node.kind() == K::MdFieldValue).and_then(first_kind);
    let K::Md(kind) = first_kind(outward.next()?)? else { return None };
    Some(SyntacticRole::MetadataNode(
        kind,
        if let Some(K::Field(field)) = field { Some(field) } else { None },
    ))
}
