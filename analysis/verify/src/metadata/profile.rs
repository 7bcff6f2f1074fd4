//! Profile data: `!prof`, `!memprof` and `!callsite`.

use irlens_llvm::{Inst, MdNode, Module, Opcode, Type};
use itertools::Itertools;

use super::operands::{MdOperand, NodeName, resolve_operands};
use crate::{
    error::{VerifierResult, bail, check_condition, ensure},
    versioned::VersionedCheck,
};

pub(super) fn check_inst(inst: Inst, operands: &[MdOperand]) -> VerifierResult {
    let [MdOperand::String(name), operands @ ..] = operands else {
        bail!(
            "invalid first operand of `!prof`: expected `!\"branch_weights\"`, `!\"VP\"` or `!\"unknown\"`"
        )
    };
    match &**name {
        "branch_weights" => check_branch_weights(inst, operands),
        "VP" => check_value_profile(inst, operands).since(21),
        "unknown" => count_branch_weights(inst).map(drop).since(21).and_check(|| check_unknown_profile(operands)),
        _ => check_condition!(
            false,
            "invalid `!prof` kind `{name}` on an instruction: expected `branch_weights`, `VP` or `unknown`"
        )
        .since(21),
    }
}

pub(super) fn check_function(operands: &[MdOperand]) -> VerifierResult {
    match operands {
        [MdOperand::String(name), operands @ ..] if name == "unknown" => {
            check_unknown_profile(operands)
        }
        [MdOperand::String(name), MdOperand::Int(_) | MdOperand::Value(_), ..]
            if matches!(&**name, "function_entry_count" | "synthetic_function_entry_count") =>
        {
            Ok(())
        }
        _ => {
            bail!("invalid `!prof` on a function: expected `!{{!\"function_entry_count\", i64 N}}`")
        }
    }
}

fn count_branch_weights(inst: Inst) -> VerifierResult<usize> {
    use Opcode::*;
    let count = match inst.opcode() {
        Br | Switch | IndirectBr | CallBr | Invoke => {
            inst.operands().filter(|operand| operand.ty() == Type::LABEL).count()
        }
        Call => 1,
        Select => 2,
        _ => 0,
    };
    ensure!(
        count > 0,
        "branch weights are not allowed on `{}`: expected a branch, a call or a `select`",
        inst.opcode()
    );
    Ok(count)
}

fn check_branch_weights(inst: Inst, operands: &[MdOperand]) -> VerifierResult {
    let expected = count_branch_weights(inst)?;
    // Skip the optional origin marker `!"expected"`.
    let weights = match operands {
        [MdOperand::String(_), rest @ ..] if !rest.is_empty() => rest,
        _ => operands,
    };
    ensure!(
        weights.len() == expected || (inst.opcode() == Opcode::Invoke && weights.len() == 1),
        "wrong number of branch weights on `{}`: expected {}, found {}",
        inst.opcode(),
        expected,
        weights.len()
    );
    ensure!(
        weights.iter().all(MdOperand::is_int),
        "invalid `branch_weights` operand: expected an integer constant"
    );
    Ok(())
}

fn check_value_profile(inst: Inst, operands: &[MdOperand]) -> VerifierResult {
    const VIRTUAL_TABLE: u64 = 2;
    let (kind, pairs) = match operands {
        [MdOperand::Int(kind), _, pairs @ ..] => (kind.as_uint(), pairs),
        _ => (None, operands),
    };
    ensure!(
        kind.is_some() && !pairs.is_empty() && pairs.len().is_multiple_of(2),
        "invalid value profile: expected `!{{!\"VP\", kind, total, (value, count)...}}` with at least one pair"
    );
    ensure!(
        kind <= Some(VIRTUAL_TABLE),
        "invalid value profile kind {}: expected 0, 1 or 2",
        kind.unwrap_or_default()
    );
    ensure!(
        kind == Some(VIRTUAL_TABLE) || inst.as_call().is_some(),
        "a value profile of call targets or memory operation sizes is not allowed on `{}`: expected a call",
        inst.opcode()
    );
    let values = || pairs.iter().step_by(2);
    check_condition!(
        values().all(MdOperand::is_int) && values().map(MdOperand::as_uint).all_unique(),
        "the values of a value profile must be distinct integers"
    )
    .since(23)
}

fn check_unknown_profile(operands: &[MdOperand]) -> VerifierResult {
    check_condition!(
        matches!(operands, [MdOperand::String(pass)] if !pass.is_empty()),
        "`!\"unknown\"` must be followed by one string that names the pass"
    )
    .since(22)
}

pub(super) fn check_memory_profile<'a>(module: &Module<'a>, list: MdNode<'a>) -> VerifierResult {
    let blocks = resolve_operands(module, list)?;
    ensure!(
        !blocks.is_empty(),
        "`!memprof` list {} is empty: expected at least one MemInfoBlock",
        NodeName(list)
    );
    for block in blocks {
        let MdOperand::Node(block) = block else {
            bail!("invalid `!memprof` list {}: expected only MemInfoBlock nodes", NodeName(list))
        };
        let [MdOperand::Node(stack), MdOperand::String(_), sizes @ ..] =
            &resolve_operands(module, block)?[..]
        else {
            bail!(
                "invalid MemInfoBlock {}: expected `!{{call stack, allocation type string, ...}}`",
                NodeName(block)
            )
        };
        check_call_stack(module, *stack)?;
        for size in sizes {
            let pair = size.as_node().map(|pair| resolve_operands(module, pair)).transpose()?;
            check_condition!(
                matches!(pair.as_deref(), Some([MdOperand::Int(_), MdOperand::Int(_)])),
                "invalid MemInfoBlock {}: expected only pairs of integers after the allocation type",
                NodeName(block)
            )
            .since(22)?;
        }
    }
    Ok(())
}

pub(super) fn check_call_stack<'a>(module: &Module<'a>, stack: MdNode<'a>) -> VerifierResult {
    let frames = resolve_operands(module, stack)?;
    ensure!(
        !frames.is_empty() && frames.iter().all(MdOperand::is_int),
        "invalid call stack {}: expected one or more integers",
        NodeName(stack)
    );
    Ok(())
}
