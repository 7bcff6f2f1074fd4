//! The first pass over a chunk: its target lines and named types.

use irlens_base::Name;
use irlens_syntax::ll::{self, Cursor, Keyword, SyntaxKind, unescape_lossy};
use memchr::memmem;

use super::{Lowerer, iter_children_of_kind, strip_quotes, types};
use crate::{ChunkHeader, ModuleEnv};

/// The target lines and type definitions of a chunk.
///
/// It runs on every chunk before any is lowered, so it parses only up to the last line that could
/// be one of them.
pub fn scan_header(text: &str) -> ChunkHeader {
    let first_global = memchr::memchr(b'@', text.as_bytes());
    let mut header =
        ChunkHeader { types_before_globals: first_global.map(|_| 0), ..ChunkHeader::default() };
    let Some(last) = find_last_candidate(text) else {
        return header;
    };
    let mut lines =
        memchr::memchr_iter(b'\n', &text.as_bytes()[last..]).map(|offset| last + offset + 1);
    let end = lines.find(|&line| ll::starts_item(&text[line..])).unwrap_or(text.len());
    let mut parse = ll::parse(&text[..end]);
    if parse.is_unterminated {
        parse = ll::parse(text);
    }

    let find_last_string = |kind| {
        let lines = iter_children_of_kind(parse.root(), kind);
        let string = lines.filter_map(|line| line.find_child(SyntaxKind::String)).last()?;
        Some(unescape_lossy(strip_quotes(string)).into_owned())
    };
    header.layout = find_last_string(SyntaxKind::DataLayout);
    header.triple = find_last_string(SyntaxKind::TargetTriple);

    // An incomplete module leaves every `%name` as it is written.
    let env = ModuleEnv::new(&[&header], "", None, true, |text| {
        irlens_target::layout::DataLayout::parse(text).0.into()
    });
    let mut cx = Lowerer::new(text, &parse.errors, &env);
    for item in iter_children_of_kind(parse.root(), SyntaxKind::TypeDef)
        .filter(|&item| is_candidate(text, item))
    {
        let Some(name) = item.children().next() else { continue };
        header.types.push((Name::from_token(name.text()), types::lower_definition(&mut cx, item)));
        if first_global.is_some_and(|offset| offset > item.range().start().into()) {
            header.types_before_globals = Some(header.types.len());
        }
    }
    header
}

/// The offset of the last candidate for a target line or a type definition, even an incomplete one.
fn find_last_candidate(text: &str) -> Option<usize> {
    let unindented = memmem::find_iter(text.as_bytes(), "\n%").last().map(|offset| offset + 1);
    let words =
        ["type", "opaque", "triple", "datalayout"].map(|word| find_last_keyword(text, word));
    words.into_iter().chain([unindented, text.starts_with('%').then_some(0)]).max()?
}

/// Whether [`find_last_candidate`] detects this `TypeDef` regardless of where the chunk ends.
fn is_candidate(text: &str, item: Cursor) -> bool {
    let before = &text[..item.range().start().into()];
    let has_keyword =
        |word| item.descendants().any(|descendant| descendant.kind() == SyntaxKind::Kw(word));
    before.is_empty()
        || before.ends_with('\n')
        || has_keyword(Keyword::Type)
        || has_keyword(Keyword::Opaque)
}

/// The offset of the last occurrence of `word` as a keyword, not as a label or part of a name.
fn find_last_keyword(text: &str, word: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let is_whole_word = |&offset: &usize| {
        let before = bytes[..offset].last().is_some_and(|byte| b" \t\r\n\0=/".contains(byte));
        let is_name_byte = |byte: &u8| byte.is_ascii_alphanumeric() || b"_:".contains(byte);
        before && !bytes.get(offset + word.len()).is_some_and(is_name_byte)
    };
    memmem::find_iter(bytes, word).filter(is_whole_word).last()
}
