//! The grammar of LLVM IR. Each rule starts at its first token and builds the node that
//! [`SyntaxKind`](super::SyntaxKind) documents.

mod attributes;
mod functions;
mod instructions;
mod items;
mod metadata;
mod summary;
mod types;
mod values;

pub(super) use items::parse_module;

use super::{
    AttrKind, Keyword as K,
    SyntaxKind::{self, *},
    parser::Parser,
};
use crate::parser::{ParseResult, ReportedError};

const PARENS: [SyntaxKind; 2] = [LParen, RParen];
const BRACKETS: [SyntaxKind; 2] = [LBracket, RBracket];
const BRACES: [SyntaxKind; 2] = [LBrace, RBrace];
const ANGLES: [SyntaxKind; 2] = [LAngle, RAngle];
const ALIGN: SyntaxKind = Attr(AttrKind::Alignment);

fn parse_integer(p: &mut Parser) -> ParseResult {
    p.expect(Int)
}

fn parse_string(p: &mut Parser) -> ParseResult {
    p.expect(String)
}

fn parse_integer_pair(p: &mut Parser) -> ParseResult {
    parse_integer(p)?;
    p.expect(Comma)?;
    parse_integer(p)
}

/// Parses a clause of `kind` if the current token is `keyword`.
#[inline]
fn parse_optional_clause(
    p: &mut Parser,
    keyword: SyntaxKind,
    kind: SyntaxKind,
    rule: impl FnOnce(&mut Parser) -> ParseResult,
) -> ParseResult {
    if p.at(keyword) { p.parse_clause(kind, rule) } else { Ok(()) }
}

fn parse_optional_address_space(p: &mut Parser) -> ParseResult {
    parse_optional_clause(p, Kw(K::AddrSpace), AddrSpace, |p| {
        p.parse_parenthesized(|p| if p.eat(String) { Ok(()) } else { parse_integer(p) })
    })
}

/// Consumes one of `words` as a `Word`, regardless of its lexed kind.
fn expect_one_of_words(
    p: &mut Parser,
    expected: &str,
    words: impl Iterator<Item = &'static str> + Clone,
) -> ParseResult {
    if !p.kind.is_word() || !words.clone().any(|word| word == p.token_text()) {
        return Err(p.report_expected_one_of(expected, words));
    }
    p.bump_as(Word);
    Ok(())
}

/// Consumes `key:`, which may have whitespace before the colon.
fn eat_key(p: &mut Parser) -> bool {
    if p.kind.is_word() && p.is_next(Colon) {
        p.bump_as(Word);
        return p.eat(Colon);
    }
    p.eat(Label)
}
