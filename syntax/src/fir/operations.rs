//! The syntax of single operations: the generic form, and the custom forms that are known.

use super::{
    SyntaxKind::*,
    attributes, balanced,
    forms::{self, FormatElement},
    items,
    parser::Parser,
    types,
};
use crate::parser::{ParseResult, ReportedError};

/// `(operands)[successors] <{properties}> (regions) {attributes} : type`
pub(super) fn parse_generic_form(p: &mut Parser) -> ParseResult {
    p.expect(LParen)?;
    p.parse_list(RParen, parse_value)?;
    if p.eat(LBracket) {
        p.parse_list(RBracket, |p| p.expect(BlockUse))?;
    }
    parse_optional_properties(p)?;
    if p.eat(LParen) {
        p.parse_list(RParen, items::parse_region)?;
    }
    attributes::parse_optional_dictionary(p)?;
    p.expect(Colon)?;
    parse_signature(p)?;
    attributes::parse_optional_location(p)
}

pub(super) fn parse_optional_properties(p: &mut Parser) -> ParseResult {
    if !p.eat(LAngle) {
        return Ok(());
    }
    attributes::parse_attribute(p)?;
    p.expect(RAngle)
}

pub(super) fn parse_custom_form(p: &mut Parser, name: &str) -> ParseResult {
    for &element in forms::find_assembly_format(name).unwrap_or(&[FormatElement::Remainder]) {
        parse_format_element(p, element)?;
    }
    attributes::parse_optional_location(p)
}

fn parse_format_element(p: &mut Parser, element: FormatElement) -> ParseResult {
    match element {
        FormatElement::Token(kind) => p.expect(kind),
        FormatElement::Word(word) => p.expect_word(word),
        FormatElement::Value => parse_operand(p),
        FormatElement::Values => parse_operands(p),
        FormatElement::Binding => p.expect_as(ValueUse, ValueDef),
        FormatElement::Symbol => attributes::parse_symbol_reference(p),
        FormatElement::Successor => {
            p.expect(BlockUse)?;
            if p.at(LParen) { balanced::parse_group(p) } else { Ok(()) }
        }
        FormatElement::Attributes => attributes::parse_optional_dictionary(p),
        FormatElement::Type => types::parse_type(p),
        FormatElement::FunctionType => parse_signature(p),
        FormatElement::Clauses => balanced::parse_elements_until(p, |p| p.at(Colon)),
        FormatElement::Remainder => {
            balanced::parse_operation_remainder(p);
            Ok(())
        }
        FormatElement::Constant => {
            attributes::parse_optional_dictionary(p)?;
            attributes::parse_attribute(p)
        }
        FormatElement::Characters if p.at(Int) || p.at(Float) => {
            Err(p.report_expected("a string or a list of character codes"))
        }
        FormatElement::Characters => attributes::parse_attribute(p),
        FormatElement::CharacterType if p.at(TypeAliasUse) || p.token_text() == "!fir.char" => {
            types::parse_type(p)
        }
        FormatElement::CharacterType => Err(p.report_expected("a `!fir.char` type")),
        FormatElement::Reductions => {
            balanced::parse_elements_until(p, |p| p.at(LBrace) || p.is_at_word("reduce"))?;
            if p.eat_word("reduce") { p.parse_nested_node(Group, parse_reductions) } else { Ok(()) }
        }
        FormatElement::OptionalTypedValues
            if !p.at(ValueUse) || balanced::is_at_operation_end(p) =>
        {
            Ok(())
        }
        FormatElement::OptionalTypedValues => {
            parse_operands(p)?;
            attributes::parse_optional_dictionary(p)?;
            p.expect(Colon)?;
            p.parse_separated(Comma, types::parse_type)
        }
        FormatElement::Function => parse_function(p),
        FormatElement::Global => parse_global(p),
        FormatElement::Declare => parse_declare(p),
    }
}

/// `(byref @recipe #fir.reduce_attr<add> %outer -> %inner, ... : types)`
fn parse_reductions(p: &mut Parser) -> ParseResult {
    p.expect(LParen)?;
    loop {
        p.eat_word("byref");
        attributes::parse_symbol_reference(p)?;
        attributes::parse_attribute(p)?;
        parse_value(p)?;
        p.expect(Arrow)?;
        parse_value(p)?;
        if !p.eat(Comma) {
            p.expect(Colon)?;
            return p.parse_list(RParen, types::parse_type);
        }
    }
}

fn parse_signature(p: &mut Parser) -> ParseResult {
    if p.at(TypeAliasUse) { types::parse_named_type(p) } else { types::parse_function_type(p) }
}

/// `%name` or `%name#1`
pub(super) fn parse_value(p: &mut Parser) -> ParseResult {
    p.expect(ValueUse)?;
    if p.at(AttrAliasUse) && !p.token.starts_line && p.token_text().as_bytes()[1].is_ascii_digit() {
        p.bump_as(ResultIndex);
    }
    Ok(())
}

/// A value, unless it is the result of the operation on the next line.
fn parse_operand(p: &mut Parser) -> ParseResult {
    if p.token.starts_line && balanced::starts_operation(p, p.token) {
        return Err(p.report_expected("an operand"));
    }
    parse_value(p)
}

fn parse_operands(p: &mut Parser) -> ParseResult {
    p.parse_separated(Comma, parse_operand)
}

/// `%name: type {attributes} loc(...)`
pub(super) fn parse_parameter(p: &mut Parser) -> ParseResult {
    p.parse_nested_node(Parameter, |p| {
        p.expect_as(ValueUse, ValueDef)?;
        p.expect(Colon)?;
        types::parse_type(p)?;
        attributes::parse_optional_dictionary(p)?;
        attributes::parse_optional_location(p)
    })
}

fn parse_function(p: &mut Parser) -> ParseResult {
    if matches!(p.token_text(), "private" | "public" | "nested") {
        p.bump();
    }
    p.expect_as(SymbolUse, SymbolDef)?;
    if p.at(LParen) && p.peek().kind == ValueUse {
        p.bump();
        p.parse_list(RParen, parse_parameter)?;
    } else if p.at(LParen) {
        types::parse_type_list(p)?;
    } else {
        p.expect(LParen)?;
    }
    if p.eat(Arrow) {
        types::parse_result_types(p)?;
    }
    if p.eat_word("attributes") {
        attributes::parse_dictionary(p)?;
    }
    if p.at(LBrace) { items::parse_region(p) } else { Ok(()) }
}

/// `linkage @name(value) {attributes} constant target : type {initializer}`
fn parse_global(p: &mut Parser) -> ParseResult {
    p.eat(Word);
    p.expect_as(SymbolUse, SymbolDef)?;
    if p.eat(LParen) {
        attributes::parse_attribute(p)?;
        p.expect(RParen)?;
    }
    attributes::parse_optional_dictionary(p)?;
    p.eat_word("constant");
    p.eat_word("target");
    p.expect(Colon)?;
    types::parse_type(p)?;
    if p.at(LBrace) { items::parse_region(p) } else { Ok(()) }
}

fn parse_declare(p: &mut Parser) -> ParseResult {
    parse_operand(p)?;
    if p.at(LParen) && p.peek().kind != Word {
        p.parse_nested_node(ShapeClause, |p| {
            p.bump();
            parse_value(p)?;
            p.expect(RParen)
        })?;
    }
    // The proposal does not specify where its clause is among the other clauses.
    let mut has_storage = parse_optional_proposed_storage(p)?;
    if p.is_at_word("typeparams") {
        p.parse_nested_node(TypeParamsClause, |p| {
            p.bump();
            parse_operands(p)
        })?;
    }
    has_storage = has_storage || parse_optional_proposed_storage(p)?;
    if p.is_at_word("dummy_scope") {
        p.parse_nested_node(DummyScopeClause, |p| {
            p.bump();
            parse_operand(p)?;
            if p.eat_word("arg") { p.expect(Int) } else { Ok(()) }
        })?;
    }
    has_storage = has_storage || parse_optional_proposed_storage(p)?;
    if !has_storage && p.is_at_word("storage") {
        p.parse_nested_node(StorageClause, parse_storage)?;
    }
    p.eat_word("skip_rebox");
    attributes::parse_optional_dictionary(p)?;
    p.expect(Colon)?;
    parse_signature(p)
}

/// `storage(%base[4])`
fn parse_storage(p: &mut Parser) -> ParseResult {
    p.bump();
    p.expect(LParen)?;
    parse_value(p)?;
    p.expect(LBracket)?;
    p.expect(Int)?;
    p.expect(RBracket)?;
    p.expect(RParen)
}

/// `(storage %base+4)`
fn parse_optional_proposed_storage(p: &mut Parser) -> Result<bool, ReportedError> {
    if !p.at(LParen) {
        return Ok(false);
    }
    p.parse_nested_node(StorageClause, |p| {
        p.bump();
        p.expect_word("storage")?;
        parse_value(p)?;
        p.expect(Plus)?;
        p.expect(Int)?;
        p.expect(RParen)
    })?;
    Ok(true)
}
