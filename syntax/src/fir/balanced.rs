//! Text with an unknown grammar: balanced brackets around elements that are recognized in any
//! position.

use super::{
    SyntaxKind::*,
    attributes, forms, items,
    lexer::{self, ItemLineMode, Token},
    operations,
    parser::{FirParserState, Parser},
    types,
};
use crate::parser::{Language, ParseResult, ReportedError};

/// Parses the remainder of an operation. Errors are reported and skipped.
pub(super) fn parse_operation_remainder(p: &mut Parser) {
    while !is_at_operation_end(p) {
        let start = p.token.start;
        if parse_element(p).is_err() && p.token.start == start && !is_at_operation_end(p) {
            p.bump();
        }
    }
    if matches!(p.previous_kind, Comma | Colon | Equals | Arrow) {
        let _ = p.report_expected(describe_expected_after(p.previous_kind));
    }
}

fn describe_expected_after(punctuation: super::SyntaxKind) -> &'static str {
    if matches!(punctuation, Colon | Arrow) { "a type" } else { "an operand" }
}

/// Parses elements of an operation until `is_at_end` is true.
pub(super) fn parse_elements_until(
    p: &mut Parser,
    is_at_end: impl Fn(&Parser) -> bool,
) -> ParseResult {
    while !is_at_end(p) && !is_at_operation_end(p) {
        parse_element(p)?;
    }
    Ok(())
}

/// Parses one element of an operation, outside any brackets.
fn parse_element(p: &mut Parser) -> ParseResult {
    match p.token.kind {
        LBrace if is_at_region(p) => items::parse_region(p),
        LBrace if matches!(p.peek().kind, Word | String) => attributes::parse_keyword_dictionary(p),
        LParen if matches!(p.previous_kind, Colon | Arrow) && is_at_type_list(p) => {
            let start = p.tree.checkpoint();
            types::parse_type_list(p)?;
            if !p.at(Arrow) {
                return Ok(());
            }
            let marker = p.tree.start_node_at(start, FunctionType);
            p.finish_node_with(marker, |p| {
                p.with_depth_limit(|p| {
                    p.bump();
                    types::parse_result_types(p)
                })
            })
        }
        RBrace => {
            p.state.open_brace_count -= 1;
            p.expect(RBrace)
        }
        Comma | Colon if matches!(p.previous_kind, Comma | Colon) => {
            Err(p.report_expected(describe_expected_after(p.previous_kind)))
        }
        RParen | RBracket | RAngle => {
            p.report_error_at(p.token, format!("unmatched closing `{}`", p.token_text()));
            Err(ReportedError)
        }
        Word if attributes::is_at_location(p) => attributes::parse_optional_location(p),
        _ => parse_atom(p),
    }
}

fn is_at_type_list(p: &Parser) -> bool {
    let next = p.peek();
    matches!(next.kind, RParen | LParen) || types::starts_named_type(p, next)
}

fn parse_atom(p: &mut Parser) -> ParseResult {
    match p.token.kind {
        LParen | LBracket | LBrace | LAngle => return parse_group(p),
        ValueUse => return operations::parse_value(p),
        Invalid => {
            p.report_invalid_token();
            p.bump();
        }
        _ if types::starts_named_type(p, p.token) => return types::parse_named_type(p),
        _ => p.bump(),
    }
    Ok(())
}

/// Parses the bracketed group that opens at the current token.
pub(super) fn parse_group(p: &mut Parser) -> ParseResult {
    let opening_token = p.token;
    let close = match opening_token.kind {
        LParen => RParen,
        LBracket => RBracket,
        LBrace => RBrace,
        _ => RAngle,
    };
    p.parse_nested_node(Group, |p| {
        p.bump();
        while !p.eat(close) {
            match p.token.kind {
                LBrace if close == RParen && is_at_region(p) => items::parse_region(p)?,
                Eof | RParen | RBracket | RBrace => {
                    return Err(p.report_expected(&FirParserState::describe_kind(close)));
                }
                _ if p.token.starts_line
                    && starts_operation(p, p.token)
                    && !is_at_dictionary_key(p) =>
                {
                    return Err(p.report_expected(&FirParserState::describe_kind(close)));
                }
                _ => parse_atom(p)?,
            }
        }
        Ok(())
    })
}

/// Whether a dotted word is the name of an entry rather than of an operation.
fn is_at_dictionary_key(p: &Parser) -> bool {
    p.at(Word)
        && matches!(p.peek().kind, Equals | Comma | Colon | RBrace | RAngle | RParen | RBracket)
}

/// Whether the current `{` opens a region rather than a dictionary.
pub(super) fn is_at_region(p: &Parser) -> bool {
    let first = p.peek();
    if p.previous_kind == Word && p.text[..p.tree.last_token_end() as usize].ends_with("attributes")
    {
        return false;
    }
    match first.kind {
        BlockUse | RBrace | Eof => true,
        ValueUse => {
            find_token_after_results(p, first).is_some()
                || (first.starts_line && p.previous_kind != LParen)
        }
        String => p.lex_after(first).kind == LParen,
        Word => match p.lex_after(first).kind {
            Equals | Comma => false,
            RBrace => first.starts_line || forms::is_terminator(p.get_token_text(first)),
            _ => first.starts_line || forms::is_operation_name(p.get_token_text(first)),
        },
        _ => false,
    }
}

pub(super) fn is_at_operation_end(p: &Parser) -> bool {
    match p.token.kind {
        Eof | Resources => true,
        RBrace => p.state.open_brace_count == 0 || p.token.starts_line,
        BlockUse => is_at_block_label(p),
        AttrAliasUse | TypeAliasUse => p.token.starts_line && p.peek().kind == Equals,
        // An incomplete result list also starts a line, unless the previous line expects an
        // operand.
        ValueUse
            if p.token.starts_line
                && !matches!(p.previous_kind, Comma | Equals | Arrow | OpName | Word) =>
        {
            find_token_after_results(p, p.token).is_some()
        }
        _ => starts_operation(p, p.token) && (p.token.starts_line || p.previous_kind != OpName),
    }
}

/// `^name:` or `^name(%a: i32):`, as opposed to a successor.
pub(super) fn is_at_block_label(p: &Parser) -> bool {
    if p.previous_kind == Comma || (p.previous_kind == OpName && !p.token.starts_line) {
        return false;
    }
    let mut token = p.peek();
    let mut parenthesis_depth = 0usize;
    while token.kind == LParen || (parenthesis_depth > 0 && !matches!(token.kind, Eof | BlockUse)) {
        match token.kind {
            LParen => parenthesis_depth += 1,
            RParen => parenthesis_depth -= 1,
            _ => {}
        }
        // This may run past the end of a container, and so towards another chunk.
        token = lexer::lex_next_token(p.text, token.end, ItemLineMode::EndOfInput);
    }
    token.kind == Colon
}

pub(super) fn starts_operation(p: &Parser, token: Token) -> bool {
    let is_name = |token: Token| match token.kind {
        Word => forms::is_operation_name(p.get_token_text(token)),
        String => starts_generic_operation(p, token),
        _ => false,
    };
    // After results at the start of a line, the name may omit its dialect.
    let is_short_name = |name: Token| {
        token.starts_line
            && name.kind == Word
            && (p.state.is_in_container || p.get_token_text(name) == "constant")
    };
    match token.kind {
        // Looking ahead from every operand of a list would be quadratic.
        ValueUse if p.previous_kind == Comma && !token.starts_line => false,
        ValueUse => find_token_after_results(p, token)
            .is_some_and(|name| is_name(name) || is_short_name(name)),
        String => token.starts_line && is_name(token),
        _ => is_name(token),
    }
}

/// Whether `name` is followed by a generic operand list. That excludes `fir.dispatch "f"(%a : T)`,
/// `fir.string_lit "text"(4)` and named locations.
fn starts_generic_operation(p: &Parser, name: Token) -> bool {
    let opening_token = p.lex_after(name);
    if opening_token.kind != LParen {
        return false;
    }
    let first = p.lex_after(opening_token);
    match first.kind {
        RParen => true,
        ValueUse => p.lex_after(first).kind != Colon,
        _ => p.get_token_text(name).contains('.') && p.previous_kind != OpName,
    }
}

/// The token after `%a, %b:2 =`, if that is what starts at `token`.
fn find_token_after_results(p: &Parser, mut token: Token) -> Option<Token> {
    const MAX_RESULT_COUNT: usize = 256;
    for _ in 0..MAX_RESULT_COUNT {
        token = p.lex_after(token);
        if token.kind == Colon {
            token = p.lex_after(Some(p.lex_after(token)).filter(|count| count.kind == Int)?);
        }
        match token.kind {
            Equals => return Some(p.lex_after(token)),
            Comma => token = Some(p.lex_after(token)).filter(|next| next.kind == ValueUse)?,
            _ => return None,
        }
    }
    None
}
