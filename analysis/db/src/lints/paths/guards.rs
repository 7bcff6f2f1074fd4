//! The branches that decide whether a block runs, and the values that they test.

use irlens_llvm::{BlockId, Inst, Opcode, Type, Value, cfg::FunctionAnalyses};
use smallvec::SmallVec;

/// How many dominators of a block are searched for guards.
const MAX_DOMINATORS: usize = 32;
/// How many values that a condition depends on are collected.
const MAX_INPUTS: usize = 32;
/// A block with more predecessors is not taken for a `switch` case.
const MAX_CASE_PREDECESSORS: usize = 8;

/// The conditional `br`s and `switch`es that lead to `block`, nearest first.
pub(crate) fn list_guards<'a>(
    function: &FunctionAnalyses<'a>,
    block: BlockId,
) -> impl Iterator<Item = Inst<'a>> {
    let dominators = function.dominators();
    dominators.iter_ancestors(block).take(MAX_DOMINATORS).filter_map(move |target| {
        let source = dominators.idom(target)?;
        let branch = function.body.get_terminator(source)?;
        let is_guard = match branch.opcode() {
            Opcode::Br => {
                branch.uses().len() == 3
                    && dominators.get_unique_entering_predecessor(target) == Some(source)
            }
            // A case may also be entered by falling through from another.
            Opcode::Switch => {
                let predecessors = function.cfg().get_predecessors(target);
                predecessors.len() <= MAX_CASE_PREDECESSORS && predecessors.contains(&source)
            }
            _ => false,
        };
        is_guard.then_some(branch)
    })
}

/// The values other than `i1`s and numbers that the condition of `guard` is computed from, nearest
/// first. A reload of a local variable ends the search.
pub(crate) fn collect_inputs<'a>(guard: Inst<'a>) -> SmallVec<Value<'a>, 8> {
    let mut inputs: SmallVec<Value, 8> = guard.get_operand(0).into_iter().collect();
    let mut next = 0;
    while let Some(&value) = inputs.get(next) {
        next += 1;
        let Some(inst) = value.as_operator().filter(|&inst| !is_reload(inst)) else { continue };
        for operand in inst.operands().take(MAX_INPUTS) {
            let is_literal = operand.is_constant()
                && operand.as_global().is_none()
                && operand.as_operator().is_none();
            let is_input = !is_literal && operand.as_block().is_none();
            if is_input && inputs.len() < MAX_INPUTS && !inputs.contains(&operand) {
                inputs.push(operand);
            }
        }
    }
    inputs.retain(|value| value.ty() != Type::I1);
    inputs
}

fn is_reload(inst: Inst) -> bool {
    inst.opcode() == Opcode::Load
        && inst.get_operand(0).is_some_and(|pointer| {
            pointer.strip_pointer_casts().as_inst_with_opcode(Opcode::Alloca).is_some()
        })
}
