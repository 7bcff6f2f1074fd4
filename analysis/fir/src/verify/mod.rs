//! What `fir-opt` 22 rejects and lowering has not reported:
//!
//! - unbalanced module delimiters;
//! - values, symbols and aliases that are undefined or defined twice;
//! - uses that their definitions do not dominate;
//! - operand and result types that do not match an operation's declared types;
//! - every rule of Flang's verifier for `fir.declare` and `hlfir.declare`.
//!
//! The verifiers of other operations are not reproduced.

mod declare;
mod names;
mod values;

use irlens_base::{Diagnostics, LoweredChunk};

use crate::{Function, Module};

/// Checks the module delimiters, symbol definitions and alias references in `chunk`.
pub fn check_chunk<'a>(
    module: &Module<'a>,
    chunk: &'a LoweredChunk,
    diagnostics: &mut Diagnostics,
) {
    names::check_delimiters(module, chunk, diagnostics);
    names::check_definitions(module, chunk, diagnostics);
    names::check_aliases(module, chunk, diagnostics);
}

/// Checks each operation of `function` that has no syntax error.
pub fn check_function(function: Function, diagnostics: &mut Diagnostics) {
    let mut operand_checker = values::OperandChecker::new(function);
    for (id, op) in function.body.ops.iter().filter(|(_, op)| !op.has_syntax_error) {
        operand_checker.check_operation(id, diagnostics);
        names::check_symbol(function, id, diagnostics);
        declare::check_variable_attributes(function, id, diagnostics);
        if let Some(declare) = op.as_declare() {
            declare::check_declare(function, id, declare, diagnostics);
        }
    }
}
