//! The structure that all dialects share: items, regions, blocks and the start of an operation.

use super::{SyntaxKind::*, attributes, balanced, forms, operations, parser::Parser, types};
use crate::parser::ParseResult;

pub(super) fn parse_file(p: &mut Parser) {
    while p.enter_item() {
        p.state.misaligned_brace = None;
        p.reset_recovery_state();
        let _ = match p.token.kind {
            AttrAliasUse | TypeAliasUse => parse_alias(p),
            RBrace => p.parse_nested_node(ModuleClose, parse_module_close),
            Resources => p.expect(Resources),
            _ if is_at_module(p) => p.parse_nested_node(ModuleOpen, parse_module_open),
            _ => parse_operation(p),
        };
    }
}

fn parse_alias(p: &mut Parser) -> ParseResult {
    p.parse_nested_node(Alias, |p| {
        let is_type = p.at(TypeAliasUse);
        p.bump_as(if is_type { TypeAliasDef } else { AttrAliasDef });
        let result = p.expect(Equals).and_then(|()| {
            if is_type { types::parse_type(p) } else { attributes::parse_attribute(p) }
        });
        if result.is_err() {
            balanced::parse_operation_remainder(p);
        }
        result
    })
}

fn is_at_module(p: &Parser) -> bool {
    (p.at(Word) || p.at(String)) && forms::is_module(p.token_text().trim_matches('"'))
}

fn parse_module_open(p: &mut Parser) -> ParseResult {
    let result = if p.at(String) { parse_generic_module_header(p) } else { parse_module_header(p) };
    if result.is_err() {
        // The body's brace most likely ends the line.
        while !p.token.starts_line {
            p.bump();
        }
    }
    result
}

fn parse_module_header(p: &mut Parser) -> ParseResult {
    p.bump_as(OpName);
    if p.at(SymbolUse) {
        p.bump_as(SymbolDef);
    }
    while p.at(LAngle) || p.at(LBracket) {
        balanced::parse_group(p)?;
    }
    if p.eat_word("attributes") {
        attributes::parse_dictionary(p)?;
    }
    parse_module_body_start(p)
}

fn parse_generic_module_header(p: &mut Parser) -> ParseResult {
    p.bump_as(OpName);
    p.expect(LParen)?;
    p.expect(RParen)?;
    operations::parse_optional_properties(p)?;
    p.expect(LParen)?;
    parse_module_body_start(p)
}

fn parse_module_body_start(p: &mut Parser) -> ParseResult {
    p.expect(LBrace)?;
    if p.at(BlockUse) { parse_block_label(p) } else { Ok(()) }
}

fn parse_module_close(p: &mut Parser) -> ParseResult {
    p.bump();
    if p.eat(RParen) {
        attributes::parse_optional_dictionary(p)?;
        p.expect(Colon)?;
        types::parse_function_type(p)?;
    }
    attributes::parse_optional_location(p)
}

pub(super) fn parse_region(p: &mut Parser) -> ParseResult {
    if !p.at(LBrace) {
        return p.expect(LBrace);
    }
    p.parse_region_node(|p| {
        let opening_brace = p.token;
        let indent = p
            .measure_indent_at(opening_brace.start)
            .min(p.measure_indent_at(p.state.operation_start));
        p.parse_region_contents(|p| {
            p.bump();
            while !p.at(RBrace) && !p.at(Eof) {
                p.skip_requested_range();
                p.reset_recovery_state();
                let _ = if p.at(BlockUse) { parse_block_label(p) } else { parse_operation(p) };
            }
        });
        p.reset_recovery_state();
        if !p.at(RBrace) {
            let unclosed_brace = p.state.misaligned_brace.take().unwrap_or(opening_brace);
            p.report_error_at(unclosed_brace, "this `{` has no closing `}`".to_owned());
        } else if p.token.starts_line && p.measure_indent_at(p.token.start) < indent {
            p.state.misaligned_brace.get_or_insert(opening_brace);
        }
        p.eat(RBrace);
        Ok(())
    })
}

fn parse_block_label(p: &mut Parser) -> ParseResult {
    p.parse_nested_node(Label, |p| {
        p.bump_as(BlockDef);
        let arguments =
            if p.eat(LParen) { p.parse_list(RParen, operations::parse_parameter) } else { Ok(()) };
        let result = arguments.and_then(|()| p.expect(Colon));
        if result.is_err() {
            balanced::parse_operation_remainder(p);
        }
        result
    })
}

/// Always consumes at least one token.
fn parse_operation(p: &mut Parser) -> ParseResult {
    if !matches!(p.token.kind, ValueUse | Word | String) {
        return p.parse_nested_node(Error, |p| {
            p.report_unexpected("an operation");
            if balanced::is_at_operation_end(p) {
                p.bump();
            }
            balanced::parse_operation_remainder(p);
            Ok(())
        });
    }
    p.state.operation_start = p.token.start;
    let marker = p.tree.start_node(Op);
    let result = parse_results(p).and_then(|()| parse_named_operation(p));
    let is_at_end = p.token.starts_line || balanced::is_at_operation_end(p);
    if result.is_ok() && !is_at_end {
        p.report_unexpected("the end of the operation");
    }
    if result.is_err() || !is_at_end {
        balanced::parse_operation_remainder(p);
    }
    p.tree.finish_node(marker);
    Ok(())
}

fn parse_results(p: &mut Parser) -> ParseResult {
    if !p.at(ValueUse) {
        return Ok(());
    }
    p.parse_nested_node(Results, |p| {
        loop {
            p.expect_as(ValueUse, ValueDef)?;
            if p.eat(Colon) {
                p.expect(Int)?;
            }
            if !p.eat(Comma) {
                return p.expect(Equals);
            }
        }
    })
}

fn parse_named_operation(p: &mut Parser) -> ParseResult {
    let is_generic = p.at(String);
    if !is_generic && !p.at(Word) {
        return Err(p.report_expected("an operation's name"));
    }
    let name = p.token_text().trim_matches('"');
    // An unknown operation may set a default dialect for its regions.
    if !is_generic
        && !forms::is_operation_name(name)
        && name != "constant"
        && !p.state.is_in_container
    {
        p.report_error_at(
            p.token,
            format!("`{name}` is not an operation; names look like `fir.load`"),
        );
    }
    p.bump_as(OpName);
    let rule = |p: &mut Parser| {
        if is_generic {
            operations::parse_generic_form(p)
        } else {
            operations::parse_custom_form(p, name)
        }
    };
    if !forms::may_contain_items(name) {
        return rule(p);
    }
    let was_in_container = std::mem::replace(&mut p.state.is_in_container, true);
    let result = rule(p);
    p.state.is_in_container = was_in_container;
    result
}
