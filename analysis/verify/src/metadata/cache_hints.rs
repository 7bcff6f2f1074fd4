//! `!mem.cache_hint`: pairs of the index of a pointer operand and a node of hints.

use irlens_llvm::{Inst, MdNode, Module};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::operands::{MdOperand, NodeName, resolve_operands};
use crate::error::{VerifierResult, bail, ensure};

pub(super) fn check_hints<'a>(
    module: &Module<'a>,
    inst: Inst<'a>,
    list: MdNode<'a>,
) -> VerifierResult {
    const EXPECTED_FORM_MESSAGE: &str = "expected pairs of an operand index and a hint node";
    let entries = resolve_operands(module, list)?;
    ensure!(
        entries.len().is_multiple_of(2),
        "invalid `!mem.cache_hint` node {}: {EXPECTED_FORM_MESSAGE}",
        NodeName(list)
    );
    let mut previous_index = None;
    for pair in entries.iter().tuples() {
        let (MdOperand::Int(index), MdOperand::Node(hints)) = pair else {
            bail!("invalid `!mem.cache_hint` node {}: {EXPECTED_FORM_MESSAGE}", NodeName(list))
        };
        let Some(index) = index.as_int().and_then(|index| usize::try_from(index).ok()) else {
            bail!(
                "invalid operand index {index} in `!mem.cache_hint`: expected a non-negative integer"
            )
        };
        let operand = match inst.as_call() {
            Some(call) => call.get_argument(index),
            None => inst.get_operand(index),
        };
        ensure!(
            operand.is_some_and(
                |operand| operand.ty().scalar_type().is_pointer() || operand.ty().is_unknown()
            ),
            "invalid operand index {index} in `!mem.cache_hint`: expected the zero-based index of a pointer operand"
        );
        ensure!(
            previous_index.replace(index) < Some(index),
            "operand index {index} in `!mem.cache_hint` is out of order: expected strictly increasing indices"
        );
        check_hint_node(module, *hints)?;
    }
    Ok(())
}

fn check_hint_node<'a>(module: &Module<'a>, node: MdNode<'a>) -> VerifierResult {
    let entries = resolve_operands(module, node)?;
    let mut keys = FxHashSet::default();
    for pair in entries.chunks(2) {
        let [MdOperand::String(key), MdOperand::String(_) | MdOperand::Int(_)] = pair else {
            bail!(
                "invalid hint node {}: expected pairs of a string key and a string or integer value",
                NodeName(node)
            )
        };
        ensure!(keys.insert(key), "hint node {} has the duplicate key `{key}`", NodeName(node));
    }
    Ok(())
}
