//! Operands and constants.

use super::{types::parse_type, *};
use crate::ll::{Flag, Opcode};

/// `type value`
pub(super) fn parse_operand(p: &mut Parser) -> ParseResult {
    p.parse_node(Operand, |p| {
        parse_type(p)?;
        parse_value(p)
    })
}

/// A value whose type is stated elsewhere.
pub(super) fn parse_untyped_operand(p: &mut Parser) -> ParseResult {
    p.parse_node(Operand, parse_value)
}

/// `type attributes value` or `metadata ...`, as calls, bundles and pads take them.
pub(super) fn parse_argument(p: &mut Parser) -> ParseResult {
    p.parse_node(Operand, |p| {
        parse_type(p)?;
        if p.previous_kind == Kw(K::Metadata) {
            return metadata::parse_metadata(p);
        }
        attributes::parse_value_attributes(p)?;
        parse_value(p)
    })
}

#[inline]
pub(super) fn parse_value(p: &mut Parser) -> ParseResult {
    if p.kind.is_simple_value() {
        p.bump();
        return Ok(());
    }
    p.with_nesting(parse_compound_constant)
}

fn parse_compound_constant(p: &mut Parser) -> ParseResult {
    match p.kind {
        LBracket => p.parse_node(ArrayConst, |p| p.parse_list(BRACKETS, parse_operand)),
        LBrace => p.parse_node(StructConst, |p| p.parse_list(BRACES, parse_operand)),
        LAngle if p.peek() == LBrace => p.parse_clause(StructConst, |p| {
            p.parse_list(BRACES, parse_operand)?;
            p.expect(RAngle)
        }),
        LAngle => p.parse_node(VectorConst, |p| p.parse_list(ANGLES, parse_operand)),
        Kw(K::C) => p.parse_clause(StringConst, parse_string),
        Kw(K::Splat) => p.parse_clause(SplatConst, |p| p.parse_parenthesized(parse_operand)),
        Kw(K::PtrAuth) => p.parse_clause(PtrAuth, |p| p.parse_list(PARENS, parse_operand)),
        Kw(K::DsoLocalEquivalent) => p.parse_clause(DsoLocalEquivalent, |p| p.expect(GlobalName)),
        Kw(K::NoCfi) => p.parse_clause(NoCfi, |p| p.expect(GlobalName)),
        Kw(K::BlockAddress) => {
            p.parse_clause(BlockAddress, |p| p.parse_parenthesized(parse_function_and_block))
        }
        Kw(K::Asm) => p.parse_clause(InlineAsm, parse_inline_asm),
        Op(opcode) if !p.token.starts_line || is_at_constant_expression(p) => {
            parse_constant_expression(p, opcode)
        }
        _ => Err(p.report_expected("a value")),
    }
}

/// Distinguishes a constant expression at the start of a line from the next instruction.
fn is_at_constant_expression(p: &Parser) -> bool {
    let next = p.lookahead().find(|kind| !matches!(kind, SyntaxKind::Flag(_)));
    matches!(next, Some(LParen | Kw(K::InRange)) | None) && p.token.kind != Op(Opcode::Unreachable)
}

pub(super) fn parse_function_and_block(p: &mut Parser) -> ParseResult {
    p.expect(GlobalName)?;
    p.expect(Comma)?;
    p.expect(LocalName)
}

fn parse_inline_asm(p: &mut Parser) -> ParseResult {
    for option in [Kw(K::SideEffect), Attr(AttrKind::StackAlignment), Kw(K::IntelDialect)] {
        p.eat(option);
    }
    p.eat(Kw(K::Unwind));
    parse_string(p)?;
    p.expect(Comma)?;
    parse_string(p)
}

fn parse_constant_expression(p: &mut Parser, opcode: Opcode) -> ParseResult {
    if opcode.constant_expression_versions().is_empty() {
        return Err(p.report_expected("a value"));
    }
    p.parse_clause(ConstExpr, |p| {
        if matches!(opcode, Opcode::ICmp | Opcode::FCmp) {
            instructions::parse_predicate(p, opcode)?;
        } else if !opcode.is_cast() {
            parse_flags(p, opcode)?;
        }
        match opcode {
            Opcode::GetElementPtr => {
                parse_optional_clause(p, Kw(K::InRange), InRange, |p| {
                    p.parse_parenthesized(parse_integer_pair)
                })?;
                p.parse_parenthesized(parse_gep_operands)
            }
            _ if opcode.is_cast() => p.parse_parenthesized(parse_cast),
            Opcode::FNeg => p.parse_parenthesized(parse_operand),
            Opcode::ExtractValue | Opcode::InsertValue => {
                p.parse_parenthesized(|p| instructions::parse_aggregate_operands(p, opcode))
            }
            Opcode::InsertElement | Opcode::ShuffleVector | Opcode::Select => {
                p.parse_parenthesized(|p| parse_operands(p, 3))
            }
            _ => p.parse_parenthesized(|p| parse_operands(p, 2)),
        }
    })
}

fn parse_gep_operands(p: &mut Parser) -> ParseResult {
    types::parse_explicit_type(p, "getelementptr")?;
    parse_operand(p)?;
    while p.eat(Comma) {
        p.eat(Kw(K::InRange));
        parse_operand(p)?;
    }
    Ok(())
}

/// `operand to type`
pub(super) fn parse_cast(p: &mut Parser) -> ParseResult {
    parse_operand(p)?;
    p.expect(Kw(K::To))?;
    parse_type(p)
}

/// Exactly `count` comma-separated operands.
pub(super) fn parse_operands(p: &mut Parser, count: usize) -> ParseResult {
    parse_operand(p)?;
    (1..count).try_for_each(|_| {
        p.expect(Comma)?;
        parse_operand(p)
    })
}

/// The flags after an opcode.
#[inline]
pub(super) fn parse_flags(p: &mut Parser, opcode: Opcode) -> ParseResult {
    let allowed = opcode.flags();
    let mut seen_mask = 0u32;
    loop {
        let flag = match p.kind {
            SyntaxKind::Flag(flag) if !p.is_at_statement() => flag,
            Attr(_) | Linkage(_) if opcode != Opcode::Call => match Flag::from_name(p.token_text())
            {
                Some(flag) if allowed.contains(&flag) => flag,
                _ => return Ok(()),
            },
            _ => return Ok(()),
        };
        let Some(index) = allowed.iter().position(|&allowed| allowed == flag) else {
            return Err(
                p.report_current_token(format!("`{opcode}` does not take the flag `{flag}`"))
            );
        };
        let may_repeat = opcode == Opcode::GetElementPtr || Flag::FAST_MATH.contains(&flag);
        if seen_mask & 1 << index != 0 && !may_repeat {
            return Err(p.report_current_token(format!("`{flag}` is specified twice")));
        }
        let is_ordered = (Opcode::Alloca..=Opcode::AtomicRmw).contains(&opcode)
            || opcode == Opcode::UIToFP && p.previous_kind == Flag(Flag::NNeg);
        if is_ordered && seen_mask >> index != 0 {
            let later_flag = allowed[seen_mask.ilog2() as usize];
            return Err(p.report_current_token(format!("`{flag}` must come before `{later_flag}`")));
        }
        seen_mask |= 1 << index;
        p.bump_as(SyntaxKind::Flag(flag));
    }
}
