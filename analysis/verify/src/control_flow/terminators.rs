//! Branches, switches and returns, and the entry block.

use irlens_base::{TextRange, code};
use irlens_llvm::{BlockId, Inst, Opcode, OutOfLineValue, Type, ValueKind, cfg::FunctionAnalyses};
use rustc_hash::FxHashMap;

use crate::{
    constants::may_fold,
    error::{VerifierError, VerifierResult, ensure},
    instructions::operators::{
        INVALID_OPERAND, check_operand, check_operand_type, get_operand_type,
    },
};

code! {
    /// The operand of `ret` must have the function's return type. A `void` function uses `ret
    /// void`.
    RETURN_TYPE = "return-type", Error, ll: "define i32 @f() {\n  ret void\n}";

    /// The cases of a `switch` are distinct integer constants of the condition's type.
    SWITCH_CASE = "switch-case", Error, ll:
        "define void @f(i8 %n) {\n  switch i8 %n, label %a [ i8 1, label %a  i8 1, label %a ]\na:\n  ret void\n}";

    /// The entry block cannot have predecessors. A loop needs a separate block before its header.
    BRANCH_TO_ENTRY = "branch-to-entry", Error, ll:
        "define void @f() {\nentry:\n  br label %entry\n}";
}

/// Whether operand `index` of the terminator `inst` is a successor.
#[inline]
fn is_destination(inst: Inst, index: usize) -> bool {
    match (inst.opcode(), inst.as_call()) {
        (Opcode::Ret | Opcode::Resume, _) => false,
        (Opcode::Br, _) => index > 0 || inst.uses().len() == 1,
        (Opcode::Switch, _) => index % 2 == 1,
        (_, Some(call)) => index >= call.first_successor_index(),
        _ => index > 0,
    }
}

/// Whether each successor operand of the malformed terminator `inst` is a block.
pub(crate) fn has_valid_destinations(inst: Inst) -> bool {
    let mut operands = inst.operands().enumerate();
    operands.all(|(index, value)| !is_destination(inst, index) || value.as_block().is_some())
}

/// Checks the successors of `inst`. The other control flow checks require them to be valid.
#[inline]
pub(crate) fn check_destinations(function: &FunctionAnalyses, inst: Inst) -> VerifierResult {
    for (index, value) in
        inst.operands().enumerate().filter(|&(index, _)| is_destination(inst, index))
    {
        check_operand_type(inst, index, Type::LABEL)?;
        if value.as_block() == Some(BlockId::ENTRY) && function.global.is_function() {
            let message =
                "the entry block cannot have predecessors; insert a new entry block before it";
            let entry = value.definition_range().unwrap_or(inst.range());
            let error = VerifierError::new(
                &BRANCH_TO_ENTRY,
                inst.uses().get_in_bounds(index).range,
                message,
            );
            return Err(error.with_related(entry, "the entry block"));
        }
    }
    Ok(())
}

#[inline]
pub(crate) fn check_terminator(function: &FunctionAnalyses, inst: Inst) -> VerifierResult {
    match inst.opcode() {
        Opcode::Ret => check_return(function, inst),
        Opcode::Br if inst.uses().len() > 1 => check_operand_type(inst, 0, Type::I1),
        Opcode::IndirectBr => check_operand(inst, 0, Type::is_pointer, "a pointer"),
        Opcode::Switch => check_switch(inst),
        _ => Ok(()),
    }
}

fn check_return(function: &FunctionAnalyses, inst: Inst) -> VerifierResult {
    let Some(signature) = function.global.signature() else { return Ok(()) };
    let (expected, actual) =
        (signature.result, inst.get_operand(0).map_or(Type::VOID, |value| value.ty()));
    if !expected.conflicts_with(actual) {
        return Ok(());
    }
    let range = inst.uses().first().map_or(inst.range(), |operand| operand.typed_range());
    let message = format!("`@{}` returns `{expected}`, not `{actual}`", function.global.name);
    let error = VerifierError::new(&RETURN_TYPE, range, message)
        .with_related(function.global.type_range, "the return type");
    Err(match inst.get_operand(0).and_then(|value| value.as_int()) {
        _ if expected == Type::VOID => error.suggest_replacement("void"),
        Some(number) if expected.is_int() && actual != Type::I1 => {
            error.suggest_replacement(&format!("{expected} {number}"))
        }
        _ => error,
    })
}

fn check_switch(inst: Inst) -> VerifierResult {
    check_operand(inst, 0, Type::is_int, "an integer")?;
    let ty = get_operand_type(inst, 0);
    let mut visited: FxHashMap<_, TextRange> = FxHashMap::default();
    visited.reserve(inst.uses().len() / 2);
    for (case, operand) in inst.operands().zip(inst.uses()).skip(2).step_by(2) {
        let range = operand.range;
        ensure!(
            case.ty() == ty,
            INVALID_OPERAND,
            operand.typed_range(),
            "`switch` case has type `{}`: expected `{ty}`, the type of the condition",
            case.ty()
        );
        let number = match (case.kind(), case.as_out_of_line()) {
            (ValueKind::Int(number), _) => Ok(number),
            (_, Some(OutOfLineValue::WideInt(number))) => Err(number),
            _ => {
                ensure!(
                    may_fold(case),
                    SWITCH_CASE,
                    range,
                    "invalid `switch` case `{case}`: expected an integer constant"
                );
                continue;
            }
        };
        if let Some(first) = visited.insert(number, range) {
            let error = VerifierError::new(
                &SWITCH_CASE,
                range,
                format!("duplicate `switch` case `{ty} {case}`"),
            );
            return Err(error.with_related(first, "the first case"));
        }
    }
    Ok(())
}
