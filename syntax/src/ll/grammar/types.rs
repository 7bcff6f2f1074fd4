//! Types.

use rowan::TextRange;

use super::*;
use crate::{SyntaxFix, flat::Marker};

#[inline]
pub(super) fn parse_type(p: &mut Parser) -> ParseResult {
    p.state.pointee = None;
    p.with_checkpoint(|p, marker| {
        let start = p.token.start;
        let is_ptr = p.at(Kw(K::Ptr));
        parse_base_type(p, marker)?;
        match p.kind {
            Kw(K::AddrSpace) if is_ptr => Ok(()),
            Star | LParen | Kw(K::AddrSpace) => parse_type_suffixes(p, marker, start, is_ptr),
            _ => Ok(()),
        }
    })
}

#[inline]
fn parse_base_type(p: &mut Parser, marker: Marker) -> ParseResult {
    match p.kind {
        Kw(K::Ptr) => {
            p.bump();
            if p.at(Kw(K::AddrSpace)) {
                return p.wrap_in_node(marker, PtrType, parse_optional_address_space);
            }
        }
        LocalName => p.bump_as(TypeName),
        kind if kind.is_type() => p.bump(),
        _ => {
            parse_compound_type(p)?;
            p.state.pointee = None;
        }
    }
    Ok(())
}

pub(super) fn parse_compound_type(p: &mut Parser) -> ParseResult {
    match p.kind {
        LBracket => p.parse_nested_node(ArrayType, |p| {
            p.bump();
            parse_count_and_element(p)?;
            p.expect(RBracket)
        }),
        LBrace => p.parse_nested_node(StructType, |p| p.parse_list(BRACES, parse_type)),
        LAngle => p.with_nesting(parse_vector_or_packed_struct),
        Kw(K::Target | K::Opaque) => parse_target_type(p),
        _ => Err(p.report_expected("a type")),
    }
}

fn parse_vector_or_packed_struct(p: &mut Parser) -> ParseResult {
    let marker = p.tree.checkpoint();
    p.parse_clause(VectorType, |p| {
        if p.at(LBrace) {
            p.tree.set_kind(marker, StructType);
            p.parse_list(BRACES, parse_type)?;
        } else {
            if p.eat(Kw(K::VScale)) {
                p.expect(Kw(K::X))?;
            }
            parse_count_and_element(p)?;
        }
        p.expect(RAngle)
    })
}

fn parse_count_and_element(p: &mut Parser) -> ParseResult {
    parse_integer(p)?;
    p.expect(Kw(K::X))?;
    parse_type(p)
}

/// LLVM's `target("name", types, 1)`, or the proposal's `opaque("name", types, i32 1)`.
pub(super) fn parse_target_type(p: &mut Parser) -> ParseResult {
    let is_proposed = p.at(Kw(K::Opaque));
    p.parse_nested_node(TargetType, |p| {
        p.bump();
        p.expect(LParen)?;
        parse_string(p)?;
        let mut has_integer = false;
        while p.eat(Comma) {
            let is_typed_integer = p.at(IntType) && p.is_next(Int);
            if is_typed_integer && !is_proposed {
                return Err(p.report_current_token(
                    "the integers of `target(...)` are written without a type",
                ));
            } else if is_typed_integer {
                values::parse_operand(p)?;
                has_integer = true;
            } else if has_integer || p.at(Int) {
                parse_integer(p)?;
                has_integer = true;
            } else {
                parse_type(p)?;
            }
        }
        p.expect(RParen)
    })
}

/// The `*` of typed pointers, and the parameters of function types.
fn parse_type_suffixes(p: &mut Parser, marker: Marker, start: u32, is_ptr: bool) -> ParseResult {
    if is_ptr && p.at(Star) {
        let fix = SyntaxFix::from_edit("Remove the `*`", p.token.range(), "");
        let message = "`ptr*` is not a type: `ptr` is already an opaque pointer";
        p.report_error(p.token.range(), message.into(), Some(fix));
    }
    loop {
        let pointee_range = TextRange::new(start.into(), p.tree.last_token_end().into());
        match p.kind {
            Star | Kw(K::AddrSpace) => {
                p.wrap_in_node(marker, TypedPtrType, |p| {
                    parse_optional_address_space(p)?;
                    p.expect(Star)
                })?;
                p.state.pointee = Some(pointee_range);
            }
            LParen => {
                p.wrap_in_node(marker, FunctionType, |p| {
                    parse_variadic_list(p, parse_parameter_type)
                })?;
                p.state.pointee = None;
            }
            _ => return Ok(()),
        }
    }
}

fn parse_parameter_type(p: &mut Parser) -> ParseResult {
    parse_type(p)?;
    match p.kind {
        LocalName => Err(p.report_current_token("the parameters of a function type have no names")),
        Attr(_) => {
            Err(p.report_current_token("the parameters of a function type have no attributes"))
        }
        _ => Ok(()),
    }
}

/// A list in parentheses whose last element may be `...`.
pub(super) fn parse_variadic_list(
    p: &mut Parser,
    parse_element: impl Fn(&mut Parser) -> ParseResult,
) -> ParseResult {
    p.parse_list(PARENS, |p| match p.eat(Ellipsis) {
        true if p.at(RParen) => Ok(()),
        true => Err(p.report_expected("`)` after `...`")),
        false => parse_element(p),
    })
}

/// Parses the explicit type of `load`, `getelementptr` or `alias`, and the comma after it. Before
/// LLVM 3.7 the pointer operand came first.
pub(super) fn parse_explicit_type(p: &mut Parser, keyword: &str) -> ParseResult {
    let start = TextRange::empty(p.token.start.into());
    parse_type(p)?;
    if !(p.kind.is_simple_value() || matches!(p.kind, Op(_)) && !p.token.starts_line) {
        return p.expect(Comma);
    }
    let pointee = p.pointee_text();
    let fix = pointee.map(|pointee| {
        SyntaxFix::from_edit(format!("State the type `{pointee}`"), start, format!("{pointee}, "))
    });
    let message = format!(
        "`{keyword}` needs a type before its pointer, as in `{keyword} {}, ptr ...`; \
         LLVM stopped inferring it from the pointer's type in version 3.7",
        pointee.unwrap_or("i32")
    );
    p.report_error(start.cover(p.token.range()), message, fix);
    Err(ReportedError)
}
