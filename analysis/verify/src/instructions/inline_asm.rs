//! The constraint string of inline assembly, against the call.

use irlens_base::{TextRange, TextSize, code, wording::format_count};
use irlens_llvm::{
    AttrKind, Attribute, AttributeIndex, Call, Module, Opcode, OutOfLineValue, Signature, Type,
    TypeKind,
};
use irlens_syntax::ll::unescape;
use rustc_hash::FxHashMap;

use super::calls::INVALID_CALLBR;
use crate::{
    error::{VerifierError, VerifierResult, check_condition, ensure},
    keywords::FindKeyword,
    versioned::VersionedCheck,
};

code! {
    /// The constraints of inline assembly are malformed or do not match the call. Outputs come
    /// first, then inputs and labels, then clobbers. The direct outputs make up the result; each
    /// input, and each indirect output such as `=*m`, takes one argument.
    ASM_CONSTRAINTS = "asm-constraints", Error, ll:
        "define void @f() {\n  call void asm \"nop\", \"r\"()\n  ret void\n}";
}

#[derive(Clone, Copy, PartialEq)]
enum ConstraintKind {
    Output,
    Input,
    Label,
    Clobber,
}

struct Constraint {
    kind: ConstraintKind,
    is_indirect: bool,
    alternatives: usize,
    range: TextRange,
}

impl Constraint {
    fn is_result(&self) -> bool {
        self.kind == ConstraintKind::Output && !self.is_indirect
    }

    fn takes_argument(&self) -> bool {
        self.kind == ConstraintKind::Input
            || self.kind == ConstraintKind::Output && self.is_indirect
    }
}

pub(super) fn check_constraints(
    module: &Module,
    call: Call,
    signature: &Signature,
) -> VerifierResult {
    let Some(&OutOfLineValue::InlineAsm { constraints: range, can_unwind, .. }) =
        call.callee().as_out_of_line()
    else {
        return Ok(());
    };
    let constraints = parse_constraints(&call.inst.body.text, range)?;
    let range = TextRange::new(range.start() - TextSize::of('"'), range.end() + TextSize::of('"'));
    ensure!(!signature.variadic, ASM_CONSTRAINTS, range, "inline assembly cannot be variadic");
    check_constraint_order(&constraints)?;
    check_result(module, &constraints, signature.result, range)?;
    check_arguments(call, &constraints, range)?;
    let labels =
        constraints.iter().filter(|constraint| constraint.kind == ConstraintKind::Label).count();
    if call.inst.opcode() != Opcode::CallBr {
        ensure!(labels == 0, ASM_CONSTRAINTS, range, "only a `callbr` can have label constraints");
        return Ok(());
    }
    ensure!(
        !can_unwind,
        INVALID_CALLBR,
        call.inst.find_keyword("unwind"),
        "the inline assembly of a `callbr` cannot be `unwind`"
    );
    let destinations = call.inst.successors().skip(1).count();
    // LLVM 14 passes each indirect destination as a `blockaddress` argument instead.
    check_condition!(
        labels == destinations,
        ASM_CONSTRAINTS,
        range,
        "this `callbr` has {}: expected one `!i` label constraint for each, found {labels}",
        format_count(destinations, "indirect destination")
    )
    .since(15)
}

/// Maps an output index and an alternative index to the index of the tied input.
type TiedOperands = FxHashMap<(usize, Option<usize>), usize>;

fn parse_constraints(text: &str, string_range: TextRange) -> VerifierResult<Vec<Constraint>> {
    let (mut constraints, mut tied_operands) = (Vec::new(), TiedOperands::default());
    let mut start = string_range.start();
    if string_range.is_empty() {
        return Ok(constraints);
    }
    for constraint_text in text[string_range].split(',') {
        let range = TextRange::at(start, TextSize::of(constraint_text));
        let parsed =
            parse_constraint(&unescape(constraint_text), range, &constraints, &mut tied_operands);
        constraints
            .push(parsed.map_err(|reason| VerifierError::new(&ASM_CONSTRAINTS, range, reason))?);
        start = range.end() + TextSize::of(',');
    }
    Ok(constraints)
}

fn parse_constraint(
    text: &[u8],
    range: TextRange,
    previous_constraints: &[Constraint],
    tied_operands: &mut TiedOperands,
) -> Result<Constraint, &'static str> {
    let (kind, rest) = match text {
        [b'~', b'{', ..] => (ConstraintKind::Clobber, &text[1..]),
        [b'~', ..] => return Err("a clobber is written `~{name}`"),
        [b'=', rest @ ..] => (ConstraintKind::Output, rest),
        [b'!', rest @ ..] => (ConstraintKind::Label, rest),
        _ => (ConstraintKind::Input, text),
    };

    // Parse the modifiers.
    let is_indirect = rest.starts_with(b"*");
    let rest = &rest[usize::from(is_indirect)..];
    let (modifiers, mut codes) =
        rest.split_at(rest.iter().take_while(|byte| b"&%#*".contains(byte)).count());
    match modifiers {
        b"" | b"%" => {}
        b"&" | b"&%" | b"%&" if kind == ConstraintKind::Output => {}
        _ => return Err("a constraint may have one `%`, and an output also one `&`"),
    }
    if codes.is_empty() {
        return Err("this constraint has no code, such as `r` or `m`");
    }

    // Parse the constraint codes of each alternative.
    let alternatives = 1 + text.iter().filter(|&&byte| byte == b'|').count();
    let mut alternative = (alternatives > 1).then_some(0);
    while let [first, rest @ ..] = codes {
        let length = match first {
            b'{' => {
                2 + rest.iter().position(|&byte| byte == b'}').ok_or("this `{` is not closed")?
            }
            b'^' => 3,
            b'@' => 2 + rest.first().map_or(0, |digit| digit.saturating_sub(b'0').into()),
            b'0'..=b'9' => {
                let length = codes.iter().take_while(|byte| byte.is_ascii_digit()).count();
                let output =
                    String::from_utf8_lossy(&codes[..length]).parse().unwrap_or(usize::MAX);
                tie_operand(kind, (output, alternative), previous_constraints, tied_operands)?;
                length
            }
            b'|' => {
                alternative = alternative.map(|index| index + 1);
                1
            }
            _ => 1,
        };
        codes = codes.get(length..).unwrap_or_default();
    }
    Ok(Constraint { kind, is_indirect, alternatives, range })
}

fn tie_operand(
    kind: ConstraintKind,
    key: (usize, Option<usize>),
    previous_constraints: &[Constraint],
    tied_operands: &mut TiedOperands,
) -> Result<(), &'static str> {
    let output = previous_constraints
        .get(key.0)
        .filter(|output| output.kind == ConstraintKind::Output && kind == ConstraintKind::Input);
    let output =
        output.ok_or("invalid matching constraint: expected an input with the zero-based index of an earlier output")?;
    if key.1.is_some_and(|index| output.alternatives == 1 || index >= output.alternatives) {
        return Err("the output that this is tied to has fewer alternatives");
    }
    match tied_operands.insert(key, previous_constraints.len()) {
        Some(other) if other != previous_constraints.len() => {
            Err("another input is already tied to that output")
        }
        _ => Ok(()),
    }
}

fn check_constraint_order(constraints: &[Constraint]) -> VerifierResult {
    let (mut is_past_outputs, mut is_past_inputs) = (false, false);
    for &Constraint { kind, range, .. } in constraints {
        ensure!(
            kind != ConstraintKind::Output || !is_past_outputs,
            ASM_CONSTRAINTS,
            range,
            "outputs must come before all other constraints"
        );
        ensure!(
            kind == ConstraintKind::Clobber || !is_past_inputs,
            ASM_CONSTRAINTS,
            range,
            "inputs and labels must come before the clobbers"
        );
        is_past_outputs |= kind != ConstraintKind::Output;
        is_past_inputs |= kind == ConstraintKind::Clobber;
    }
    Ok(())
}

fn check_result(
    module: &Module,
    constraints: &[Constraint],
    result: Type,
    range: TextRange,
) -> VerifierResult {
    let outputs = constraints.iter().filter(|constraint| constraint.is_result()).count();
    let is_struct = matches!(result.kind(), TypeKind::Struct(_) | TypeKind::Named(_));
    let (is_valid, expected) = match outputs {
        0 => (result == Type::VOID, "`void`"),
        1 => (!is_struct, "a non-struct type"),
        _ => (
            module
                .get_struct_body(result)
                .map_or(is_struct && module.env.is_incomplete, |body| body.fields.len() == outputs),
            "a struct with one field per output",
        ),
    };
    ensure!(
        is_valid,
        ASM_CONSTRAINTS,
        range,
        "with {}, the inline assembly must return {expected}, not `{result}`",
        format_count(outputs, "output")
    );
    Ok(())
}

fn check_arguments(call: Call, constraints: &[Constraint], range: TextRange) -> VerifierResult {
    let argument_constraints =
        || constraints.iter().filter(|constraint| constraint.takes_argument());
    let (expected, actual) = (argument_constraints().count(), call.argument_uses().len());
    ensure!(
        expected == actual,
        ASM_CONSTRAINTS,
        range,
        "the constraints take {}, but the call has {actual}",
        format_count(expected, "argument")
    );
    for (((constraint, argument), operand), index) in
        argument_constraints().zip(call.arguments()).zip(call.argument_uses()).zip(0..)
    {
        let attributes =
            Attribute::filter_by_index(call.attributes(), AttributeIndex::Parameter(index));
        let has_type =
            attributes.iter().any(|attribute| attribute.kind() == Some(AttrKind::ElementType));
        let (text, range) = (&call.inst.body.text[constraint.range], operand.typed_range());
        if constraint.is_indirect {
            ensure!(
                argument.ty().is_pointer() && has_type,
                ASM_CONSTRAINTS,
                range,
                "`{text}` is indirect, so its argument must be a pointer with `elementtype(...)`"
            );
        } else {
            ensure!(
                !has_type,
                ASM_CONSTRAINTS,
                range,
                "`{text}` is not indirect, so its argument takes no `elementtype`"
            );
        }
    }
    Ok(())
}
