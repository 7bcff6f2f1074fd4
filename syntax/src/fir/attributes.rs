//! Attributes, dictionaries and locations.

use super::{SyntaxKind::*, balanced, parser::Parser, types};
use crate::parser::ParseResult;

pub(super) fn parse_optional_dictionary(p: &mut Parser) -> ParseResult {
    if p.at(LBrace) { parse_dictionary(p) } else { Ok(()) }
}

pub(super) fn parse_dictionary(p: &mut Parser) -> ParseResult {
    parse_dictionary_with(p, parse_attribute)
}

/// An operation's custom syntax may resemble a dictionary with keyword values: `{type = private}`.
pub(super) fn parse_keyword_dictionary(p: &mut Parser) -> ParseResult {
    parse_dictionary_with(p, |p| {
        let is_keyword = p.at(Word) && matches!(p.peek().kind, Comma | RBrace);
        if is_keyword { p.expect(Word) } else { parse_attribute(p) }
    })
}

fn parse_dictionary_with(
    p: &mut Parser,
    parse_entry_value: fn(&mut Parser) -> ParseResult,
) -> ParseResult {
    p.parse_nested_node(Dictionary, |p| {
        p.expect(LBrace)?;
        p.parse_list(RBrace, |p| parse_entry(p, parse_entry_value))
    })
}

fn parse_entry(p: &mut Parser, parse_entry_value: fn(&mut Parser) -> ParseResult) -> ParseResult {
    if !p.at(Word) && !p.at(String) {
        return Err(p.report_expected("an attribute's name"));
    }
    p.parse_nested_node(Entry, |p| {
        p.bump_as(Key);
        if p.eat(Equals) { parse_entry_value(p) } else { Ok(()) }
    })
}

pub(super) fn parse_attribute(p: &mut Parser) -> ParseResult {
    match p.token.kind {
        LBrace => return parse_dictionary(p),
        LParen => return types::parse_function_type(p),
        LBracket => {
            return p.parse_nested_node(Group, |p| {
                p.bump();
                p.parse_list(RBracket, parse_attribute)
            });
        }
        SymbolUse => return parse_symbol_reference(p),
        Int | Float | String | AttrAliasUse => p.bump(),
        Minus => {
            p.bump();
            if !p.eat(Float) {
                p.expect(Int)?;
            }
        }
        AttrName => {
            p.bump();
            if p.at(LAngle) {
                balanced::parse_group(p)?;
            }
        }
        _ if types::starts_named_type(p, p.token) => return types::parse_named_type(p),
        Word => parse_keyword_attribute(p)?,
        _ => return Err(p.report_expected("an attribute's value")),
    }
    if p.eat(Colon) { types::parse_type(p) } else { Ok(()) }
}

fn parse_keyword_attribute(p: &mut Parser) -> ParseResult {
    match p.token_text() {
        "true" | "false" | "unit" => {
            p.bump();
            Ok(())
        }
        "loc" if p.peek().kind == LParen => parse_optional_location(p),
        "distinct" if p.peek().kind == LBracket => {
            p.bump();
            balanced::parse_group(p)?;
            if p.at(LAngle) { balanced::parse_group(p) } else { p.expect(LAngle) }
        }
        _ if p.peek().kind == LAngle => {
            p.bump();
            balanced::parse_group(p)
        }
        _ => Err(p.report_expected("an attribute's value")),
    }
}

/// `@name` or `@table::@name`
pub(super) fn parse_symbol_reference(p: &mut Parser) -> ParseResult {
    p.parse_separated(ColonColon, |p| p.expect(SymbolUse))
}

pub(super) fn is_at_location(p: &Parser) -> bool {
    p.is_at_word("loc") && p.peek().kind == LParen
}

pub(super) fn parse_optional_location(p: &mut Parser) -> ParseResult {
    if !is_at_location(p) {
        return Ok(());
    }
    p.parse_nested_node(Location, |p| {
        p.bump();
        balanced::parse_group(p)
    })
}
