//! `!DIExpression`: its operations, and the fragment of a variable that it describes.

use irlens_llvm::{Md, MdField, MdKind, MdNode, Module};

use super::{
    accessors::{MAX_CHAIN_LENGTH, describe_node, get_unsigned_field, resolve_field},
    dwarf::op::*,
};
use crate::error::{VerifierResult, bail, ensure};

struct Operation<'a> {
    md: Md<'a>,
    opcode: u64,
    arguments: [u64; 2],
    is_complete: bool,
}

/// Returns the argument count of `opcode`, or `None` if LLVM does not support it.
fn get_argument_count(opcode: u64) -> Option<usize> {
    Some(match opcode {
        LLVM_FRAGMENT | LLVM_CONVERT | LLVM_EXTRACT_BITS_SEXT | LLVM_EXTRACT_BITS_ZEXT | BREGX => 2,
        CONSTU | CONSTS | DEREF_SIZE | PLUS_UCONST | REGX | BREG0..=BREG31 => 1,
        LLVM_TAG_OFFSET | LLVM_ENTRY_VALUE | LLVM_ARG => 1,
        PLUS | MINUS | MUL | DIV | MOD | NEG | ABS | OR | AND | XOR | NOT | SHL | SHR | SHRA => 0,
        EQ | NE | GT | GE | LT | LE | DUP | OVER | ROT | SWAP | LIT0 | REG0..=REG31 => 0,
        DEREF | XDEREF | STACK_VALUE | PUSH_OBJECT_ADDRESS | LLVM_IMPLICIT_POINTER => 0,
        _ => return None,
    })
}

fn iter_operations(expression: MdNode<'_>) -> impl Iterator<Item = Operation<'_>> {
    let value = |md: Md| md.as_number().map_or(0, |number| number as u64);
    let mut elements = expression.operands();
    std::iter::from_fn(move || {
        let md = elements.next()?;
        let (opcode, mut arguments) = (value(md), [0; 2]);
        let count = get_argument_count(opcode).unwrap_or(0);
        let is_complete = elements.len() >= count;
        for (argument, element) in arguments[..count].iter_mut().zip(&mut elements) {
            *argument = value(element);
        }
        Some(Operation { md, opcode, arguments, is_complete })
    })
}

pub(super) fn check_operations(expression: MdNode) -> VerifierResult {
    let mut operations = iter_operations(expression).peekable();
    operations
        .next_if(|first| first.is_complete && first.opcode == LLVM_ARG && first.arguments[0] == 0);
    let mut is_first = true;
    while let Some(Operation { md, opcode, arguments, is_complete }) = operations.next() {
        let (range, name) = (md.range(), || md.text());
        let Some(count) = get_argument_count(opcode) else {
            bail!(at range, "unsupported `!DIExpression` operation `{}`", name())
        };
        ensure!(is_complete, at range, "`{}` has too few arguments: expected {count}", name());
        let next = operations.peek().map(|next| next.opcode);
        match opcode {
            // `DIExpression::isValid` accepts anything after these operations.
            REG0..=REG31 | BREG0..=BREG31 => break,
            LLVM_ENTRY_VALUE => {
                ensure!(
                    is_first && arguments[0] == 1,
                    at range,
                    "`DW_OP_LLVM_entry_value` must be the first operation, and its argument must be 1"
                );
                break;
            }
            LLVM_FRAGMENT => {
                ensure!(next.is_none(), at range, "`DW_OP_LLVM_fragment` must be the last operation")
            }
            STACK_VALUE => ensure!(
                matches!(next, None | Some(LLVM_FRAGMENT)),
                at range,
                "only `DW_OP_LLVM_fragment` can follow `DW_OP_stack_value`"
            ),
            SWAP => {
                ensure!(expression.operands().len() > 1, at range, "`DW_OP_swap` requires two values on the expression stack")
            }
            _ => {}
        }
        is_first = false;
    }
    Ok(())
}

pub(super) fn is_entry_value(expression: MdNode) -> bool {
    iter_operations(expression).take(2).any(|operation| operation.opcode == LLVM_ENTRY_VALUE)
}

/// Checks that the fragment in `expression`, if any, is a proper subrange of `variable`.
pub(super) fn check_fragment<'a>(
    module: &Module<'a>,
    expression: MdNode<'a>,
    variable: MdNode<'a>,
) -> VerifierResult {
    let fragment = iter_operations(expression)
        .find(|operation| operation.opcode == LLVM_FRAGMENT && operation.is_complete);
    let Some(Operation { arguments: [offset, bits], .. }) = fragment else { return Ok(()) };
    let Some(size) = get_variable_size_in_bits(module, variable) else { return Ok(()) };
    ensure!(
        offset.saturating_add(bits) <= size,
        "{} has {size} bits, so the fragment of {bits} bits at bit offset {offset} is out of bounds",
        describe_node(variable)
    );
    ensure!(
        bits != size,
        "this fragment covers all of {}; remove `DW_OP_LLVM_fragment`",
        describe_node(variable)
    );
    Ok(())
}

/// Returns the size of `variable` in bits, looking through typedefs and qualifiers.
pub fn get_variable_size_in_bits<'a>(module: &Module<'a>, variable: MdNode<'a>) -> Option<u64> {
    let types = std::iter::successors(resolve_field(module, variable, MdField::Type), |&ty| {
        (ty.kind() == MdKind::DIDerivedType)
            .then(|| resolve_field(module, ty, MdField::BaseType))?
    });
    types
        .take(MAX_CHAIN_LENGTH)
        .map(|ty| get_unsigned_field(ty, MdField::Size))
        .find(|&bits| bits != 0)
}
