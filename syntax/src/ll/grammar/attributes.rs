//! Attributes and calling conventions. Lowering validates an attribute's position and the keywords
//! in its parentheses.

use super::*;
use crate::{SyntaxFix, ll::AttrArgs};

#[derive(Clone, Copy, PartialEq)]
enum AttributeContext {
    /// On a parameter, an argument or a result.
    Value,
    /// On a function, a call or a global variable.
    Function,
    Group,
}

#[inline]
pub(super) fn parse_value_attributes(p: &mut Parser) -> ParseResult {
    if matches!(p.kind, Attr(_) | String) {
        parse_attribute_list(p, AttributeContext::Value)
    } else {
        Ok(())
    }
}

pub(super) fn parse_function_attributes(p: &mut Parser) -> ParseResult {
    if matches!(p.kind, Attr(_) | String | AttrGroupId) {
        parse_attribute_list(p, AttributeContext::Function)
    } else {
        Ok(())
    }
}

pub(super) fn parse_group(p: &mut Parser) -> ParseResult {
    p.bump();
    p.expect(AttrGroupId)?;
    p.expect(Equals)?;
    p.expect(LBrace)?;
    if p.at(RBrace) {
        return Err(p.report_current_token("an attribute group needs at least one attribute"));
    }
    parse_attribute_list(p, AttributeContext::Group)?;
    if p.eat(RBrace) { Ok(()) } else { Err(p.report_expected("an attribute or `}`")) }
}

fn parse_attribute_list(p: &mut Parser, context: AttributeContext) -> ParseResult {
    p.parse_node(AttrList, |p| {
        loop {
            match p.kind {
                Attr(kind) => parse_attribute(p, kind, context)?,
                String => p.parse_clause(StringAttr, |p| {
                    if p.eat(Equals) { parse_string(p) } else { Ok(()) }
                })?,
                AttrGroupId if context == AttributeContext::Function => p.bump(),
                AttrGroupId if context == AttributeContext::Group => {
                    return Err(
                        p.report_current_token("an attribute group cannot refer to another group")
                    );
                }
                _ => return Ok(()),
            }
        }
    })
}

fn parse_attribute(p: &mut Parser, kind: AttrKind, context: AttributeContext) -> ParseResult {
    let name_range = p.token.range();
    p.parse_clause(Attribute, |p| match kind.args() {
        AttrArgs::None => Ok(()),
        AttrArgs::Align | AttrArgs::StackAlign if context == AttributeContext::Group => {
            p.expect(Equals)?;
            parse_integer(p)
        }
        AttrArgs::Align if !p.at(LParen) => parse_integer(p),
        AttrArgs::OptionalBytes if !p.at(LParen) => Ok(()),
        AttrArgs::Align | AttrArgs::StackAlign | AttrArgs::Bytes | AttrArgs::OptionalBytes => {
            p.parse_parenthesized(parse_integer)
        }
        AttrArgs::Type if p.at(LParen) => p.parse_parenthesized(types::parse_type),
        AttrArgs::Type => {
            let pointee = p.pointee_text();
            let replacement = format!("{kind}({})", pointee.unwrap_or("TYPE"));
            let fix = pointee.map(|_| {
                SyntaxFix::from_edit(format!("Write `{replacement}`"), name_range, &replacement)
            });
            p.report_error(
                name_range,
                format!("`{kind}` requires a type argument: write `{replacement}`"),
                fix,
            );
            Err(ReportedError)
        }
        AttrArgs::AllocKind => p.parse_parenthesized(parse_string),
        AttrArgs::AllocSize | AttrArgs::VScaleRange => p.parse_parenthesized(|p| {
            parse_integer(p)?;
            if p.eat(Comma) { parse_integer(p) } else { Ok(()) }
        }),
        AttrArgs::UwTable if !p.at(LParen) => Ok(()),
        AttrArgs::UwTable => p.parse_parenthesized(|p| {
            expect_one_of_words(p, "`sync` or `async`", ["sync", "async"].into_iter())
        }),
        AttrArgs::Memory | AttrArgs::Captures => p.parse_parenthesized(parse_keyed_words),
        AttrArgs::FpEnv => p.parse_parenthesized(parse_denormal_environment),
        AttrArgs::FpClass => p.parse_parenthesized(parse_float_classes),
        AttrArgs::Range => p.parse_parenthesized(|p| {
            types::parse_type(p)?;
            parse_integer_pair(p)
        }),
        AttrArgs::RangeList => p.parse_parenthesized(|p| {
            p.parse_separated(Comma, |p| p.parse_parenthesized(parse_integer_pair))
        }),
    })
}

/// `read, argmem: readwrite`
fn parse_keyed_words(p: &mut Parser) -> ParseResult {
    p.parse_separated(Comma, |p| {
        eat_key(p);
        expect_any_word(p)
    })
}

/// `preservesign|ieee, float: ieee`. Either part may be omitted.
fn parse_denormal_environment(p: &mut Parser) -> ParseResult {
    let is_at_float_key = |p: &Parser| !p.at(Eof) && p.token_text().trim_suffix(':') == "float";
    if !is_at_float_key(p) {
        parse_denormal_modes(p)?;
        if !p.eat(Comma) {
            return Ok(());
        }
    }
    if !(is_at_float_key(p) && eat_key(p)) {
        return Err(p.report_expected("`float:`"));
    }
    parse_denormal_modes(p)
}

/// The mode for outputs, then optionally `|` and the mode for inputs.
fn parse_denormal_modes(p: &mut Parser) -> ParseResult {
    let modes = ["ieee", "preservesign", "positivezero", "dynamic"];
    let parse_mode = |p: &mut Parser| {
        expect_one_of_words(p, "a denormal mode such as `ieee`", modes.into_iter())
    };
    parse_mode(p)?;
    if p.eat(Bar) { parse_mode(p) } else { Ok(()) }
}

fn parse_float_classes(p: &mut Parser) -> ParseResult {
    if p.eat(Int) {
        return Ok(());
    }
    expect_any_word(p)?;
    while p.kind.is_word() {
        p.bump_as(Word);
    }
    Ok(())
}

fn expect_any_word(p: &mut Parser) -> ParseResult {
    if !p.kind.is_word() {
        return Err(p.report_expected("a keyword"));
    }
    p.bump_as(Word);
    Ok(())
}

pub(super) fn parse_calling_convention(p: &mut Parser) -> ParseResult {
    match p.kind {
        Kw(K::Cc) => p.parse_clause(CallConv, parse_integer),
        ConvName if p.token_text() == "riscv_vls_cc" && p.is_next(LParen) => {
            p.parse_clause(CallConv, |p| p.parse_parenthesized(parse_integer))
        }
        ConvName => p.parse_clause(CallConv, |_| Ok(())),
        _ => Ok(()),
    }
}
