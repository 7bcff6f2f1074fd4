//! Instructions and debug records.

use super::{
    types::parse_type,
    values::{parse_argument, parse_operand, parse_operands, parse_untyped_operand},
    *,
};
use crate::{
    SyntaxFix, find_closest_word,
    ll::{AtomicOrdering, Flag, Opcode, Predicate, RmwOp, lex},
};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum InstructionOutcome {
    NonTerminator,
    Terminator,
    /// The instruction has a syntax error, so no further error is reported for its block.
    SyntaxError,
}

/// Returns the outcome, and whether the opcode is a terminator.
pub(super) fn parse_instruction(p: &mut Parser) -> (InstructionOutcome, bool) {
    p.begin_statement();
    p.parse_node(Inst, |p| {
        let opcode = parse_result_and_opcode(p);
        let is_terminator = opcode.as_ref().is_ok_and(|opcode| opcode.is_terminator());
        let outcome = match opcode.and_then(|opcode| parse_after_opcode(p, opcode)) {
            Ok(()) if is_terminator => InstructionOutcome::Terminator,
            Ok(()) => InstructionOutcome::NonTerminator,
            Err(ReportedError) => {
                skip_to_next_instruction(p);
                InstructionOutcome::SyntaxError
            }
        };
        (outcome, is_terminator)
    })
}

/// Skips to the next line that begins an instruction, including a misspelled one.
pub(super) fn skip_to_next_instruction(p: &mut Parser) {
    let start = p.token.start;
    p.recover_until(|p| {
        p.token.starts_line && (p.is_at_statement() || p.at(Word) && p.token.start != start)
    });
}

/// The result's name, the tail call marker and the opcode.
#[inline]
fn parse_result_and_opcode(p: &mut Parser) -> ParseResult<Opcode> {
    let is_named = p.eat(LocalName);
    if is_named {
        p.expect(Equals)?;
    }
    match p.kind {
        Op(opcode) if !(is_named && opcode.is_debug_record()) => {
            p.bump();
            Ok(opcode)
        }
        SyntaxKind::Flag(Flag::Tail | Flag::MustTail | Flag::NoTail) => {
            p.bump();
            p.expect(Op(Opcode::Call)).map(|()| Opcode::Call)
        }
        _ => Err(report_label_without_colon(p).unwrap_or_else(|| {
            p.report_expected_one_of("an instruction", Opcode::iter().map(Opcode::name))
        })),
    }
}

/// Reports a name that is alone on its line and in the first column, as a label would be.
#[cold]
fn report_label_without_colon(p: &mut Parser) -> Option<ReportedError> {
    let range = p.find_unindented_line()?;
    let name = &p.text[range];
    let label = format!("{name}:");
    let is_label = lex(&label).map(|token| token.kind).eq([Label]);
    if !is_label || find_closest_word(name, [Opcode::Unreachable.name()]).is_some() {
        return None;
    }
    let message = format!("expected an instruction, found `{name}`; a label ends with `:`");
    let fix = SyntaxFix::from_edit(format!("Write `{label}`"), range, label);
    p.report_error(range, message, Some(SyntaxFix { is_heuristic: true, ..fix }));
    Some(ReportedError)
}

fn parse_after_opcode(p: &mut Parser, opcode: Opcode) -> ParseResult {
    use Opcode::{AtomicRmw, CmpXchg, Fence, Load, Store};
    if opcode.is_debug_record() {
        parse_debug_record(p, opcode)?;
    } else {
        match opcode {
            Load | Store | Fence | CmpXchg | AtomicRmw => parse_memory_access(p, opcode)?,
            _ => parse_instruction_operands(p, opcode)?,
        }
        while p.previous_kind == Comma || p.eat(Comma) {
            metadata::parse_attachment(p)?;
        }
    }
    if p.token.starts_line || p.is_at_statement() || p.is_at_item() || p.peek() == Equals {
        return Ok(());
    }
    Err(p.report_expected("`,` or the end of the instruction"))
}

/// Consumes a comma. Returns whether it is followed by something other than a metadata attachment.
#[inline]
fn eat_operand_comma(p: &mut Parser) -> bool {
    p.eat(Comma) && !p.at(MdName)
}

fn parse_instruction_operands(p: &mut Parser, opcode: Opcode) -> ParseResult {
    use Opcode::*;
    values::parse_flags(p, opcode)?;
    match opcode {
        Call | Invoke | CallBr => parse_call(p, opcode),
        Alloca => parse_alloca(p),
        GetElementPtr => {
            types::parse_explicit_type(p, "getelementptr")?;
            parse_operand(p)?;
            while eat_operand_comma(p) {
                parse_operand(p)?;
            }
            Ok(())
        }
        Ret if p.at(Kw(K::Void)) && !p.is_next(LParen) => parse_type(p),
        Ret | Resume | FNeg | Freeze => parse_operand(p),
        Br => parse_operands(p, if p.at(Kw(K::Label)) { 1 } else { 3 }),
        Switch => parse_switch(p),
        IndirectBr => {
            parse_operand(p)?;
            p.expect(Comma)?;
            p.parse_list(BRACKETS, parse_operand)
        }
        Unreachable => Ok(()),
        CatchSwitch | CatchRet | CleanupRet | CatchPad | CleanupPad => parse_funclet(p, opcode),
        LandingPad => parse_landing_pad(p),
        Phi => parse_phi(p),
        ICmp | FCmp => {
            parse_predicate(p, opcode)?;
            parse_binary_operands(p)
        }
        ExtractElement => parse_operands(p, 2),
        Select | InsertElement | ShuffleVector => parse_operands(p, 3),
        ExtractValue | InsertValue => parse_aggregate_operands(p, opcode),
        VaArg => {
            parse_operand(p)?;
            p.expect(Comma)?;
            parse_type(p)
        }
        _ if opcode.is_cast() => values::parse_cast(p),
        _ => parse_binary_operands(p),
    }
}

/// The operands and indices of `extractvalue` or `insertvalue`.
pub(super) fn parse_aggregate_operands(p: &mut Parser, opcode: Opcode) -> ParseResult {
    parse_operands(p, if opcode == Opcode::ExtractValue { 1 } else { 2 })?;
    p.expect(Comma)?;
    parse_integer(p)?;
    while eat_operand_comma(p) {
        parse_integer(p)?;
    }
    Ok(())
}

fn parse_binary_operands(p: &mut Parser) -> ParseResult {
    parse_operand(p)?;
    p.expect(Comma)?;
    if p.kind.is_type() {
        return Err(p.report_current_token(
            "the second operand has the type of the first: remove this type",
        ));
    }
    parse_untyped_operand(p)
}

pub(super) fn parse_predicate(p: &mut Parser, opcode: Opcode) -> ParseResult {
    let (is_applicable, expected): (fn(Predicate) -> bool, _) = match opcode {
        Opcode::ICmp => (Predicate::is_integer, "an integer predicate such as `eq` or `slt`"),
        _ => (Predicate::is_float, "a floating-point predicate such as `oeq` or `ult`"),
    };
    let lexed_predicate = match p.kind {
        SyntaxKind::Predicate(predicate) => Some(predicate),
        Kw(K::True) => Some(Predicate::True),
        Kw(K::False) => Some(Predicate::False),
        _ => None,
    };
    let Some(predicate) = lexed_predicate.filter(|&predicate| is_applicable(predicate)) else {
        let names =
            Predicate::iter().filter(|&candidate| is_applicable(candidate)).map(Predicate::name);
        return Err(p.report_expected_one_of(expected, names));
    };
    p.bump_as(SyntaxKind::Predicate(predicate));
    Ok(())
}

fn parse_switch(p: &mut Parser) -> ParseResult {
    parse_operands(p, 2)?;
    p.expect(LBracket)?;
    while !p.eat(RBracket) {
        if p.at(Eof) || p.is_at_statement() {
            return Err(p.report_expected("`]` after the last case"));
        }
        p.parse_node(Case, |p| parse_operands(p, 2))?;
    }
    Ok(())
}

fn parse_phi(p: &mut Parser) -> ParseResult {
    parse_type(p)?;
    let mut has_incoming = p.at(LBracket);
    while has_incoming {
        p.parse_node(Incoming, |p| {
            p.expect(LBracket)?;
            parse_untyped_operand(p)?;
            p.expect(Comma)?;
            parse_untyped_operand(p)?;
            p.expect(RBracket)
        })?;
        has_incoming = eat_operand_comma(p);
    }
    Ok(())
}

fn parse_alloca(p: &mut Parser) -> ParseResult {
    parse_type(p)?;
    if !eat_operand_comma(p) {
        return Ok(());
    }
    if !matches!(p.kind, ALIGN | Kw(K::AddrSpace)) {
        parse_operand(p)?;
        if !eat_operand_comma(p) {
            return Ok(());
        }
    }
    if p.at(ALIGN) {
        p.parse_clause(Align, parse_integer)?;
        if !eat_operand_comma(p) {
            return Ok(());
        }
    }
    if !p.at(Kw(K::AddrSpace)) {
        return Err(p.report_expected("`align`, `addrspace` or a metadata attachment"));
    }
    parse_optional_address_space(p)
}

fn parse_memory_access(p: &mut Parser, opcode: Opcode) -> ParseResult {
    let is_atomic = p.at(SyntaxKind::Flag(Flag::Atomic));
    values::parse_flags(p, opcode)?;

    // Operands, which determine the number of orderings.
    let ordering_count = match opcode {
        Opcode::Load | Opcode::Store => {
            if opcode == Opcode::Load {
                types::parse_explicit_type(p, "load")?;
            }
            parse_operands(p, if opcode == Opcode::Load { 1 } else { 2 })?;
            if !is_atomic && matches!(p.kind, Ordering(_) | Kw(K::SyncScope)) {
                return Err(
                    p.report_current_token(format!("only `{opcode} atomic` has an ordering"))
                );
            }
            usize::from(is_atomic)
        }
        Opcode::CmpXchg => parse_operands(p, 3).map(|()| 2)?,
        Opcode::AtomicRmw => {
            parse_rmw_operation(p)?;
            parse_operands(p, 2).map(|()| 1)?
        }
        _ => 1,
    };

    // Synchronization scope and orderings.
    if ordering_count > 0 {
        parse_optional_clause(p, Kw(K::SyncScope), SyncScope, |p| {
            p.parse_parenthesized(parse_string)
        })?;
    }
    for expected in ["an ordering such as `seq_cst`", "a second ordering, for failure"]
        .iter()
        .take(ordering_count)
    {
        if !matches!(p.kind, Ordering(_)) {
            let names = AtomicOrdering::iter().map(AtomicOrdering::name);
            return Err(p.report_expected_one_of(expected, names));
        }
        p.bump();
    }

    // Alignment.
    while opcode != Opcode::Fence && eat_operand_comma(p) {
        if !p.at(ALIGN) {
            return Err(p.report_expected("`align` or a metadata attachment"));
        }
        p.parse_clause(Align, parse_integer)?;
    }
    Ok(())
}

fn parse_rmw_operation(p: &mut Parser) -> ParseResult {
    let operation = if p.kind.is_word() { RmwOp::from_name(p.token_text()) } else { None };
    let Some(operation) = operation else {
        let names = RmwOp::iter().map(RmwOp::name);
        return Err(p.report_expected_one_of("an operation such as `add` or `xchg`", names));
    };
    p.bump_as(SyntaxKind::RmwOp(operation));
    Ok(())
}

fn parse_call(p: &mut Parser, opcode: Opcode) -> ParseResult {
    attributes::parse_calling_convention(p)?;
    attributes::parse_value_attributes(p)?;
    if opcode != Opcode::CallBr {
        parse_optional_address_space(p)?;
    }
    parse_type(p)?;
    parse_untyped_operand(p)?;
    p.parse_node(ArgList, |p| types::parse_variadic_list(p, parse_argument))?;
    attributes::parse_function_attributes(p)?;
    if p.at(LBracket) {
        p.parse_node(BundleList, parse_bundles)?;
    }
    if opcode == Opcode::Call {
        return Ok(());
    }
    p.expect(Kw(K::To))?;
    parse_operand(p)?;
    if opcode == Opcode::CallBr {
        return p.parse_list(BRACKETS, parse_operand);
    }
    p.expect(Kw(K::Unwind))?;
    parse_operand(p)
}

fn parse_bundles(p: &mut Parser) -> ParseResult {
    if p.peek() == RBracket {
        return Err(p.report_current_token("a list of operand bundles cannot be empty"));
    }
    p.parse_list(BRACKETS, |p| {
        p.parse_node(Bundle, |p| {
            parse_string(p)?;
            p.parse_list(PARENS, parse_argument)
        })
    })
}

fn parse_landing_pad(p: &mut Parser) -> ParseResult {
    parse_type(p)?;
    if p.at(Kw(K::Personality)) {
        return Err(p.report_current_token(
            "since LLVM 3.7, `personality` belongs at the end of the function header",
        ));
    }
    p.eat(SyntaxKind::Flag(Flag::Cleanup));
    while matches!(p.kind, Kw(K::Catch | K::Filter)) {
        p.parse_clause(Clause, parse_operand)?;
    }
    Ok(())
}

fn parse_funclet(p: &mut Parser, opcode: Opcode) -> ParseResult {
    let is_return = matches!(opcode, Opcode::CatchRet | Opcode::CleanupRet);
    p.expect(Kw(if is_return { K::From } else { K::Within }))?;
    if !(is_return || p.at(LocalName) || p.at(Kw(K::None)) && opcode != Opcode::CatchPad) {
        return Err(p.report_expected("the parent pad"));
    }
    parse_untyped_operand(p)?;
    match opcode {
        Opcode::CatchPad | Opcode::CleanupPad => return p.parse_list(BRACKETS, parse_argument),
        Opcode::CatchRet => {
            p.expect(Kw(K::To))?;
            return parse_operand(p);
        }
        Opcode::CatchSwitch if p.at(LBracket) && p.peek() == RBracket => {
            return Err(p.report_current_token("a `catchswitch` needs at least one handler"));
        }
        Opcode::CatchSwitch => p.parse_list(BRACKETS, parse_operand)?,
        _ => {}
    }
    p.expect(Kw(K::Unwind))?;
    if p.eat(Kw(K::To)) { p.expect(Kw(K::Caller)) } else { parse_operand(p) }
}

fn parse_debug_record(p: &mut Parser, opcode: Opcode) -> ParseResult {
    use metadata::{parse_metadata, parse_node};
    let operand_rules: &[fn(&mut Parser) -> ParseResult] = match opcode {
        Opcode::DbgLabel => &[parse_node, parse_node],
        Opcode::DbgAssign => &[
            parse_metadata,
            parse_node,
            parse_node,
            parse_node,
            parse_metadata,
            parse_node,
            parse_node,
        ],
        _ => &[parse_metadata, parse_node, parse_node, parse_node],
    };
    for (index, parse_record_operand) in operand_rules.iter().enumerate() {
        p.expect(if index == 0 { LParen } else { Comma })?;
        parse_record_operand(p)?;
    }
    p.expect(RParen)
}
