//! Classifies each `ptrtoint` and `inttoptr` by its purpose.

use irlens_llvm::{Inst, Opcode, Value, cfg::FunctionAnalyses};

/// The maximum number of phis and selects that a copied integer is traced through.
const MAX_DEPTH: u32 = 4;
const MAX_INCOMING_VALUES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CastPurpose {
    /// A `ptrtoint` that is used only in `sub`s of two `ptrtoint`s.
    Subtraction,
    /// A `ptrtoint` that is only stored, or an `inttoptr` of an integer that was only loaded.
    Copy,
    Other,
}

/// Classifies `cast`, which must be a `ptrtoint` or an `inttoptr`.
pub fn classify_cast_purpose(function: &FunctionAnalyses, cast: Inst) -> CastPurpose {
    if cast.opcode() == Opcode::IntToPtr {
        let is_copy =
            cast.get_operand(0).is_some_and(|integer| is_loaded_integer(integer, MAX_DEPTH));
        return if is_copy { CastPurpose::Copy } else { CastPurpose::Other };
    }
    let mut users = function.iter_users(cast.value());
    match users.len() {
        0 => CastPurpose::Other,
        _ if users.clone().all(is_pointer_subtraction) => CastPurpose::Subtraction,
        _ if users.all(|user| user.opcode() == Opcode::Store) => CastPurpose::Copy,
        _ => CastPurpose::Other,
    }
}

fn is_pointer_subtraction(inst: Inst) -> bool {
    let is_ptrtoint =
        |value: Value| value.as_operator().is_some_and(|cast| cast.opcode() == Opcode::PtrToInt);
    inst.opcode() == Opcode::Sub && inst.operands().all(is_ptrtoint)
}

fn is_loaded_integer(integer: Value, depth: u32) -> bool {
    let Some(inst) = integer.as_inst() else { return false };
    let is_copied = |incoming| is_loaded_integer(incoming, depth - 1);
    match inst.opcode() {
        Opcode::Load => true,
        _ if depth == 0 || inst.uses().len() > 2 * MAX_INCOMING_VALUES => false,
        Opcode::Phi => inst.operands().step_by(2).all(is_copied),
        Opcode::Select => inst.operands().skip(1).all(is_copied),
        _ => false,
    }
}
