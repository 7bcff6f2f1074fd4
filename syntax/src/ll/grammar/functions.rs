//! Function headers, bodies and blocks.

use super::{instructions::InstructionOutcome, values::parse_operand, *};

/// A function that starts with `keyword`, `define` or `declare`.
pub(super) fn parse_function(p: &mut Parser, keyword: K) {
    p.parse_node(Function, |p| {
        p.bump_as(Kw(keyword));
        if keyword == K::Define {
            return parse_definition(p);
        }
        if parse_attachments(p)
            .and_then(|()| parse_header(p))
            .and_then(|()| expect_declaration_end(p))
            .is_err()
        {
            p.recover_until(|_| false);
        }
    });
}

fn expect_declaration_end(p: &mut Parser) -> ParseResult {
    if p.at(LBrace) {
        return Err(
            p.report_current_token("a `declare` has no body: write `define` to give it one")
        );
    }
    items::expect_item_end(p)
}

fn parse_definition(p: &mut Parser) {
    let expect_body_start = |p: &mut Parser| match p.at(LBrace) {
        true => Ok(()),
        false => Err(p.report_expected("`{` and the function's body")),
    };
    if parse_header(p)
        .and_then(|()| parse_attachments(p))
        .and_then(|()| expect_body_start(p))
        .is_err()
    {
        recover_header(p);
        if p.is_at_item() {
            return;
        }
    }
    p.parse_node(Body, parse_body);
}

/// Skips to the body after an error in a header. Parameters in the skipped text become `Param`
/// children of the function, so they keep their types and attributes. No further errors are
/// reported.
fn recover_header(p: &mut Parser) {
    let is_at_body = |p: &Parser| {
        let ends_line = p.at(LBrace) && p.lookahead().next().is_none();
        ends_line || p.token.starts_line && p.is_at_statement()
    };
    let is_at_parameter =
        |p: &Parser| matches!(p.previous_kind, LParen | Comma) && p.kind.is_type();
    let error_count = p.tree.error_count();
    loop {
        p.recover_until(|p| is_at_body(p) || is_at_parameter(p));
        if !is_at_parameter(p) {
            break;
        }
        let _ = parse_parameter(p);
    }
    p.tree.truncate_errors(error_count);
}

fn parse_attachments(p: &mut Parser) -> ParseResult {
    while p.at(MdName) {
        metadata::parse_attachment(p)?;
    }
    Ok(())
}

fn parse_header(p: &mut Parser) -> ParseResult {
    items::parse_symbol_prefix(p);
    attributes::parse_calling_convention(p)?;
    attributes::parse_value_attributes(p)?;
    types::parse_type(p)?;
    p.expect(GlobalName)?;
    p.parse_node(ParamList, |p| types::parse_variadic_list(p, parse_parameter))?;
    p.eat_any(&[K::UnnamedAddr, K::LocalUnnamedAddr]);
    parse_optional_address_space(p)?;
    attributes::parse_function_attributes(p)?;
    parse_optional_clause(p, Kw(K::Section), Section, parse_string)?;
    parse_optional_clause(p, Kw(K::Partition), Partition, parse_string)?;
    items::parse_optional_comdat(p)?;
    parse_optional_clause(p, ALIGN, Align, parse_integer)?;
    parse_optional_clause(p, Kw(K::PrefAlign), PrefAlign, |p| {
        p.parse_parenthesized(parse_integer)
    })?;
    parse_optional_clause(p, Kw(K::Gc), Gc, parse_string)?;
    parse_optional_clause(p, Kw(K::Prefix), Prefix, parse_operand)?;
    parse_optional_clause(p, Kw(K::Prologue), Prologue, parse_operand)?;
    parse_optional_clause(p, Kw(K::Personality), Personality, parse_operand)
}

fn parse_parameter(p: &mut Parser) -> ParseResult {
    p.parse_node(Param, |p| {
        types::parse_type(p)?;
        attributes::parse_value_attributes(p)?;
        p.eat(LocalName);
        Ok(())
    })
}

fn parse_body(p: &mut Parser) {
    if p.eat(LBrace) && p.at(RBrace) {
        p.report_current_token("a function body needs at least one block");
    }
    let mut last_outcome = parse_blocks(p);
    while p.at(Kw(K::UseListOrder)) {
        p.parse_node(UseListOrder, |p| {
            if items::parse_use_list_order(p).is_err() {
                instructions::skip_to_next_instruction(p);
                last_outcome = InstructionOutcome::SyntaxError;
            }
        });
    }
    // Error recovery on the last line may have consumed the brace.
    if !p.eat(RBrace) && last_outcome != InstructionOutcome::SyntaxError {
        p.report_expected("`}` at the end of the function");
        if !p.is_at_item() {
            p.recover_until(|_| false);
        }
    }
}

pub(super) fn parse_fragment(p: &mut Parser) {
    p.parse_node(Fragment, |p| {
        parse_blocks(p);
        p.eat(RBrace);
    });
}

#[inline]
fn is_at_end_of_blocks(p: &Parser) -> bool {
    matches!(p.kind, RBrace | Kw(K::UseListOrder)) || p.is_at_item()
}

/// Returns the outcome of the last instruction.
fn parse_blocks(p: &mut Parser) -> InstructionOutcome {
    let mut last_outcome = InstructionOutcome::Terminator;
    for block_count in 1.. {
        if is_at_end_of_blocks(p) {
            break;
        }
        if block_count % crate::ll::CANCELLATION_CHECK_INTERVAL == 0 {
            (p.state.options.check_cancelled)();
        }
        p.skip_requested_range();
        p.reuse_blocks();
        let (label_end, label) = (p.token.end, p.token_text());
        last_outcome = p.parse_node(Block, parse_block);
        let is_repeated_label =
            p.tree.last_token_end() == label_end && p.at(Label) && p.token_text() == label;
        // At the next item, the missing `}` is the error.
        if last_outcome == InstructionOutcome::NonTerminator
            && !p.is_at_item()
            && !is_repeated_label
        {
            p.report_current_token("the preceding block needs a terminator such as `ret` or `br`");
        }
    }
    last_outcome
}

fn parse_block(p: &mut Parser) -> InstructionOutcome {
    p.eat(Label);
    let mut last_outcome = InstructionOutcome::NonTerminator;
    while !p.at(Label) && !is_at_end_of_blocks(p) {
        p.skip_requested_range();
        let is_terminator;
        (last_outcome, is_terminator) = instructions::parse_instruction(p);
        if is_terminator {
            break;
        }
    }
    last_outcome
}
