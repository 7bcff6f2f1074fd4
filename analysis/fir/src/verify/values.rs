//! Checks of an operation's operands, successors and results.

use irlens_base::{DependencyKind, Diagnostics, Name, Symbol, wording::format_count};

use crate::{Function, OpId, OpKind, Use, Value, ValueAvailability, codes::*};

pub(super) struct OperandChecker<'m, 'a> {
    function: Function<'m, 'a>,
    availability: ValueAvailability<'a>,
}

impl<'m, 'a> OperandChecker<'m, 'a> {
    pub(super) fn new(function: Function<'m, 'a>) -> Self {
        OperandChecker { function, availability: ValueAvailability::new(function.body) }
    }

    pub(super) fn check_operation(&mut self, op: OpId, diagnostics: &mut Diagnostics) {
        let body = self.function.body;
        for (index, operand) in body.get_operands(op).iter().enumerate() {
            match operand.value {
                None => self.check_outer_value(operand, diagnostics),
                Some(value) => {
                    self.check_dominance(op, operand, value, diagnostics);
                    self.check_type(op, index, value, diagnostics);
                }
            }
        }
        for successor in &body[op].successors {
            if successor
                .block
                .is_some_and(|block| body.regions[body.blocks[block].region].blocks[0] == block)
            {
                diagnostics.report(
                    &DOMINANCE,
                    successor.range,
                    "the entry block of a region cannot be a branch target",
                );
            }
        }
        self.check_counts(op, diagnostics);
    }

    /// Checks an operand that its item does not define. Functions and globals are isolated from
    /// above, so they cannot use the values of the enclosing module.
    fn check_outer_value(&self, operand: &Use, diagnostics: &mut Diagnostics) {
        let Function { module, chunk, item, .. } = self.function;
        let name = &chunk.text[operand.range];
        let is_isolated_from_above =
            item.has_kind(OpKind::Function) || item.has_kind(OpKind::Global);
        if is_isolated_from_above
            || module
                .resolver
                .resolve(Symbol::Alias(Name::new(name)), DependencyKind::Existence)
                .is_none()
        {
            diagnostics.report(
                &UNDEFINED,
                operand.range,
                format!("no value `{name}` is visible here"),
            );
        }
    }

    fn check_dominance(
        &mut self,
        op: OpId,
        operand: &Use,
        value: Value,
        diagnostics: &mut Diagnostics,
    ) {
        let Function { body, chunk, .. } = self.function;
        // Dominance does not apply in a module, and an unknown operation may have a graph region.
        let owner = body.regions[body.blocks[body.get_defining_block(value.def)].region].op;
        if owner.is_some_and(|owner| body[owner].is_known_dialect())
            && !self.availability.is_available(value.def, op)
        {
            let message = format!(
                "`{}` is not defined on every path to this use",
                &chunk.text[operand.range]
            );
            diagnostics
                .report(&DOMINANCE, operand.range, message)
                .add_related(body.defs[value.def].range, "defined here");
        }
    }

    fn check_type(&self, op: OpId, index: usize, value: Value, diagnostics: &mut Diagnostics) {
        let function = self.function;
        let (Some(declared), Some(actual)) =
            (function.get_operand_type(op, index), function.type_of(value))
        else {
            return;
        };
        if function.module.are_distinct_types(declared, &actual) {
            let message = format!(
                "`{}` has type `{actual}`, but is used as `{declared}`",
                function.format_value(value)
            );
            let definition = function.body.defs[value.def].range;
            diagnostics
                .report(&TYPE, function.body.get_operands(op)[index].range, message)
                .add_related(definition, "defined here");
        }
    }

    fn check_counts(&self, id: OpId, diagnostics: &mut Diagnostics) {
        let Function { body, .. } = self.function;
        let op = &body[id];
        let signature = self.function.get_signature(id);
        let results = match (signature, op.kind) {
            (Some((_, results)), _) => results.len() as u64,
            (None, OpKind::Store | OpKind::Assign | OpKind::Function | OpKind::Global) => 0,
            (
                None,
                OpKind::Load
                | OpKind::Alloca
                | OpKind::AddressOf
                | OpKind::Constant
                | OpKind::Arithmetic,
            ) => 1,
            _ => return,
        };
        let named_count: u64 = op.results.iter().map(|&def| u64::from(body.defs[def].count)).sum();
        if named_count != results
            && let Some(&first) = op.results.first()
        {
            let message = format!(
                "`{}` has {} here, not {named_count}",
                op.name,
                format_count(results, "result")
            );
            diagnostics.report(&TYPE, body.defs[first].range, message);
        }

        let Some((inputs, _)) = signature else { return };
        let operands = body.get_operands(id).len();
        let is_proposed = op.storage_clause().is_some_and(|clause| clause.is_proposed_syntax);
        let is_indirect_call = !op.is_generic && op.name.ends_with("call") && op.symbol.is_none();
        if inputs.len() != operands
            && !((is_proposed || is_indirect_call) && inputs.len() + 1 == operands)
        {
            let (operands, types) =
                (format_count(operands, "operand"), format_count(inputs.len(), "operand type"));
            diagnostics.report(
                &TYPE,
                op.name_range,
                format!("`{}` has {operands} but lists {types}", op.name),
            );
        }
    }
}
