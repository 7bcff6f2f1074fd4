//! Types. Those of FIR, and the built-in ones that have a size, are parsed exactly.

use super::{
    SyntaxKind::*,
    attributes, balanced,
    lexer::{self, Token},
    parser::Parser,
};
use crate::parser::ParseResult;

/// The syntax between a type's angle brackets.
#[derive(Clone, Copy)]
enum TypeParameterSyntax {
    /// `<T>`, perhaps with `, volatile`.
    Element,
    /// `<T>`, perhaps with `, volatile` or `, corank:2`.
    Descriptor,
    /// `<4>`
    Number,
    /// `<1>`, `<1,8>` or `<1,?>`
    Character,
    /// `<4x?xT>` or `<*:T>`
    Array,
    /// `<4x?xT>`, with a `?` after a polymorphic `T`.
    Expression,
    /// `<4:T>`
    Vector,
    Record,
    Tuple,
    /// Balanced text.
    Other,
}

fn find_parameter_syntax(name: &str) -> Option<TypeParameterSyntax> {
    Some(match name {
        "!fir.ref" | "!fir.ptr" | "!fir.heap" | "!fir.llvm_ptr" | "!fir.boxproc" | "!fir.tdesc"
        | "complex" => TypeParameterSyntax::Element,
        "!fir.box" | "!fir.class" => TypeParameterSyntax::Descriptor,
        "!fir.int" | "!fir.unsigned" | "!fir.logical" | "!fir.boxchar" | "!fir.shape"
        | "!fir.shapeshift" | "!fir.shift" | "!fir.slice" => TypeParameterSyntax::Number,
        "!fir.char" => TypeParameterSyntax::Character,
        "!fir.array" => TypeParameterSyntax::Array,
        "!hlfir.expr" => TypeParameterSyntax::Expression,
        "!fir.vector" => TypeParameterSyntax::Vector,
        "!fir.type" => TypeParameterSyntax::Record,
        "tuple" => TypeParameterSyntax::Tuple,
        "vector" | "tensor" | "memref" => TypeParameterSyntax::Other,
        _ => return None,
    })
}

fn is_scalar_keyword(word: &str) -> bool {
    let width = word
        .strip_prefix('i')
        .or_else(|| word.strip_prefix("si"))
        .or_else(|| word.strip_prefix("ui"));
    width.is_some_and(|width| !width.is_empty() && width.bytes().all(|byte| byte.is_ascii_digit()))
        || matches!(
            word,
            "f32" | "f64" | "index" | "none" | "f16" | "bf16" | "tf32" | "f80" | "f128"
        )
        || ["f4E", "f6E", "f8E"].iter().any(|small_float| word.starts_with(small_float))
}

/// Whether `token` starts a type other than a function's.
pub(super) fn starts_named_type(p: &Parser, token: Token) -> bool {
    match token.kind {
        TypeName | TypeAliasUse => true,
        Word => {
            let word = p.get_token_text(token);
            is_scalar_keyword(word)
                || (find_parameter_syntax(word).is_some() && p.lex_after(token).kind == LAngle)
        }
        _ => false,
    }
}

pub(super) fn parse_type(p: &mut Parser) -> ParseResult {
    if p.at(LParen) { parse_function_type(p) } else { parse_named_type(p) }
}

pub(super) fn parse_function_type(p: &mut Parser) -> ParseResult {
    if !p.at(LParen) {
        return Err(p.report_expected("a function type such as `(i32) -> i64`"));
    }
    p.parse_nested_node(FunctionType, |p| {
        parse_type_list(p)?;
        p.expect(Arrow)?;
        parse_result_types(p)
    })
}

/// Parses the result types after `->`.
pub(super) fn parse_result_types(p: &mut Parser) -> ParseResult {
    if p.at(LParen) { parse_type_list(p) } else { parse_named_type(p) }
}

/// Calls and function headers may give each type a dictionary.
pub(super) fn parse_type_list(p: &mut Parser) -> ParseResult {
    p.parse_nested_node(TypeList, |p| {
        p.bump();
        p.parse_list(RParen, |p| {
            parse_type(p)?;
            attributes::parse_optional_dictionary(p)
        })
    })
}

pub(super) fn parse_named_type(p: &mut Parser) -> ParseResult {
    if !starts_named_type(p, p.token) {
        return Err(p.report_expected("a type"));
    }
    p.parse_nested_node(Type, |p| {
        if p.eat(TypeAliasUse) {
            return Ok(());
        }
        let (parameter_syntax, is_builtin) = (find_parameter_syntax(p.token_text()), p.at(Word));
        let has_no_parameters =
            matches!(p.token_text(), "!fir.dscope" | "!fir.field" | "!fir.len" | "!fir.void");
        if parameter_syntax.is_none() && !has_no_parameters && p.token_text().starts_with("!fir.") {
            p.report_error_at(p.token, format!("FIR has no type `{}`", p.token_text()));
        }
        let name_end = p.token.end;
        p.bump_as(TypeName);
        if !is_builtin && parameter_syntax.is_some() && p.at(LAngle) && p.token.start > name_end {
            p.report_error_at(
                p.token,
                "whitespace is not allowed between a type name and its `<`".to_owned(),
            );
        }
        match parameter_syntax {
            Some(parameter_syntax) => parse_type_parameters(p, parameter_syntax),
            None if !is_builtin && p.at(LAngle) => balanced::parse_group(p),
            None => Ok(()),
        }
    })
}

fn parse_type_parameters(p: &mut Parser, parameter_syntax: TypeParameterSyntax) -> ParseResult {
    if !matches!(parameter_syntax, TypeParameterSyntax::Other) {
        p.expect(LAngle)?;
    }
    match parameter_syntax {
        TypeParameterSyntax::Other => return balanced::parse_group(p),
        TypeParameterSyntax::Tuple => return p.parse_list(RAngle, parse_type),
        TypeParameterSyntax::Element => {
            parse_type(p)?;
            if p.eat(Comma) {
                p.expect_word("volatile")?;
            }
        }
        TypeParameterSyntax::Descriptor => {
            parse_type(p)?;
            if p.eat(Comma) && !p.eat_word("volatile") {
                expect_type_keyword(p, "corank", "`volatile` or `corank`")?;
                p.expect(Colon)?;
                p.expect(Int)?;
            }
        }
        TypeParameterSyntax::Number => p.expect(Int)?,
        TypeParameterSyntax::Character => {
            p.expect(Int)?;
            if p.eat(Comma) && !p.eat(Question) {
                p.eat(Minus);
                p.expect(Int)?;
            }
        }
        TypeParameterSyntax::Array => {
            if p.eat(Star) {
                p.expect(Colon)?;
            } else {
                parse_extents(p)?;
            }
            parse_type(p)?;
            if p.eat(Comma) {
                attributes::parse_attribute(p)?;
            }
        }
        TypeParameterSyntax::Expression => {
            parse_extents(p)?;
            parse_type(p)?;
            p.eat(Question);
        }
        TypeParameterSyntax::Vector => {
            p.expect(Int)?;
            p.expect(Colon)?;
            parse_type(p)?;
        }
        TypeParameterSyntax::Record => parse_record(p)?,
    }
    p.expect(RAngle)
}

/// `4x?x`. The lexer would read `0xf32` as a number, and `x4xf32` as a word.
fn parse_extents(p: &mut Parser) -> ParseResult {
    while p.at(Int) || p.at(Question) {
        if !p.eat(Question) {
            let digits_end = lexer::skip_digits(p.text.as_bytes(), p.token.start as usize);
            p.bump_until(Int, digits_end as u32);
        }
        if !p.token_text().starts_with('x') {
            return Err(p.report_expected("`x` after the extent"));
        }
        p.bump_until(Punctuation, p.token.start + 1);
    }
    Ok(())
}

fn expect_type_keyword(p: &mut Parser, keyword: &str, expected: &str) -> ParseResult {
    if p.is_at_word(keyword) {
        p.expect_as(Word, TypeKeyword)
    } else {
        Err(p.report_expected(expected))
    }
}

/// `name,sequence(length:i32){component:f32}`, or with `<{...}>` when packed.
fn parse_record(p: &mut Parser) -> ParseResult {
    p.expect(Word)?;
    if p.eat(Comma) {
        expect_type_keyword(p, "sequence", "`sequence`")?;
    }
    if p.at(LParen) {
        p.parse_nested_node(LengthParameters, |p| parse_fields(p, RParen))?;
    }
    let is_packed = p.eat(LAngle);
    if p.at(LBrace) {
        p.parse_nested_node(Components, |p| parse_fields(p, RBrace))?;
    }
    if is_packed { p.expect(RAngle) } else { Ok(()) }
}

fn parse_fields(p: &mut Parser, close: super::SyntaxKind) -> ParseResult {
    p.bump();
    if p.at(close) {
        p.state.open_brace_count += usize::from(close == RBrace);
        return Err(p.report_expected("a name and its type"));
    }
    p.parse_list(close, |p| {
        p.expect_as(Word, Key)?;
        p.expect(Colon)?;
        parse_type(p)
    })
}
