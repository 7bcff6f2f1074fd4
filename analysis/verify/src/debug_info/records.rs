//! Debug records, and the calls of `llvm.dbg.*` that LLVM turns into them.

use irlens_llvm::{
    AttrKind, AttributeIndex, Global, Inst, Md, MdField, MdKind, MdNode, MdValue, Module, Opcode,
    Value, ValueKind,
};
use smallvec::SmallVec;

use super::{
    DebugInfoChecker,
    accessors::{describe_node, get_non_null_field, get_unsigned_field},
    dwarf::flag,
    expression,
    fields::{ASSIGN_ID, EXPRESSION, LABEL, LOCATION, OperandClass, VARIABLE},
};
use crate::{
    error::{VerifierResult, bail, check_condition, ensure, resolve_node},
    versioned::VersionedCheck,
};

/// A debug record, or a call of one of the intrinsics that records have replaced.
pub struct DebugRecord<'a> {
    pub opcode: Opcode,
    /// The operands, excluding `location`.
    pub operands: SmallVec<Md<'a>, 7>,
    pub location: Option<Md<'a>>,
}

impl<'a> DebugRecord<'a> {
    #[inline]
    pub fn from_inst(inst: Inst<'a>) -> Option<Self> {
        if inst.opcode().is_debug_record() {
            let mut operands: SmallVec<_, _> = inst.record_operands().collect();
            return Some(DebugRecord { opcode: inst.opcode(), location: operands.pop(), operands });
        }
        let call = inst.as_call()?;
        let opcode = match call.callee_name()?.text().strip_prefix("llvm.dbg.")? {
            "value" | "addr" => Opcode::DbgValue,
            "declare" => Opcode::DbgDeclare,
            "assign" => Opcode::DbgAssign,
            "label" => Opcode::DbgLabel,
            _ => return None,
        };
        let operands = call.arguments().filter_map(|argument| argument.as_metadata()).collect();
        Some(DebugRecord { opcode, operands, location: inst.get_attachment("dbg") })
    }
}

impl<'a> DebugInfoChecker<'a> {
    pub(super) fn check_record(&mut self, record: &DebugRecord<'a>) -> VerifierResult {
        let module = self.module;
        let (subject, value) = match record.operands[..] {
            [label] if record.opcode == Opcode::DbgLabel => {
                (resolve_node_of_class(module, label, LABEL)?, None)
            }
            [value, variable, expression, ref assignment @ ..] => {
                check_value(module, record.opcode, value)?;
                let variable = resolve_node_of_class(module, variable, VARIABLE)?;
                let expression = resolve_node_of_class(module, expression, EXPRESSION)?;
                if let &[id, address, address_expression] = assignment {
                    resolve_node_of_class(module, id, ASSIGN_ID)?;
                    check_value(module, record.opcode, address)?;
                    resolve_node_of_class(module, address_expression, EXPRESSION)?;
                }
                (variable, Some((value, expression)))
            }
            _ => bail!(
                "too few debug record operands: expected a value, a variable and an expression"
            ),
        };
        let Some(md) = record.location else { bail!("this call needs a `!dbg` location") };
        let location = resolve_node_of_class(module, md, LOCATION)?;
        self.check_location(md)?;
        if let (Some(subject_subprogram), Some(location_subprogram)) =
            (self.find_enclosing_subprogram(subject), self.find_enclosing_subprogram(location))
        {
            ensure!(
                subject_subprogram == location_subprogram,
                "{} is in the subprogram {}, but the `!dbg` location is in {}",
                describe_node(subject),
                describe_node(subject_subprogram),
                describe_node(location_subprogram)
            );
        }
        let Some((value, expression)) = value else { return Ok(()) };
        if expression.operands().len() > 0 {
            check_expression(module, self.global, subject, value, expression)?;
        }
        self.check_argument(subject, location)
    }

    fn check_argument(&mut self, variable: MdNode<'a>, location: MdNode<'a>) -> VerifierResult {
        if self.subprogram.is_none() || get_non_null_field(location, MdField::InlinedAt).is_some() {
            return Ok(());
        }
        let position = get_unsigned_field(variable, MdField::Arg);
        if position == 0 {
            return Ok(());
        }
        let previous = self.arguments.insert(position, variable);
        match previous
            .filter(|&previous| previous != variable && are_different_nodes(previous, variable))
        {
            Some(previous) => bail!(
                "conflicting debug info for argument {position}: both {} and {} describe it",
                describe_node(previous),
                describe_node(variable)
            ),
            None => Ok(()),
        }
    }
}

/// Whether `left` and `right` remain separate nodes after uniquing.
pub(super) fn are_different_nodes(left: MdNode, right: MdNode) -> bool {
    left.is_distinct()
        || right.is_distinct()
        || !left.operands().map(Md::text).eq(right.operands().map(Md::text))
}

#[inline]
fn resolve_node_of_class<'a>(
    module: &Module<'a>,
    md: Md<'a>,
    class: OperandClass,
) -> VerifierResult<MdNode<'a>> {
    ensure!(class.contains_operand(module, md)?, at md.range(), "invalid debug record operand `{}`: expected {}", md.text(), class.description);
    resolve_node(module, md)
}

fn check_value<'a>(module: &Module<'a>, opcode: Opcode, md: Md<'a>) -> VerifierResult {
    if let Some(value) = md.as_value() {
        let ty = value.ty();
        return check_condition!(
            opcode != Opcode::DbgDeclare || ty.is_pointer() || ty.is_int() || ty.is_unknown(),
            at md.range(),
            "the location of a `#dbg_declare` has type `{ty}`: expected a pointer or an integer"
        )
        .since(21);
    }
    let node = if md.get() == MdValue::String { None } else { Some(resolve_node(module, md)?) };
    ensure!(
        node.is_some_and(|node| node.kind() == MdKind::DIArgList || node.operands().len() == 0),
        at md.range(),
        "invalid debug record location `{}`: expected a value, a `!DIArgList` or the empty node `!{{}}`", md.text()
    );
    Ok(())
}

fn check_expression<'a>(
    module: &Module<'a>,
    function: &'a Global,
    variable: MdNode<'a>,
    value: Md<'a>,
    expression: MdNode<'a>,
) -> VerifierResult {
    // Front ends describe the members of an anonymous union as artificial variables of other sizes.
    if get_unsigned_field(variable, MdField::Flags) & flag::ARTIFICIAL == 0 {
        expression::check_fragment(module, expression, variable)?;
    }
    if !expression::is_entry_value(expression) {
        return Ok(());
    }
    let may_be_entry_value = |value: Value| match value.kind() {
        ValueKind::Argument(index) => module
            .get_attribute(function, AttributeIndex::Parameter(index), AttrKind::SwiftAsync)
            .is_some(),
        kind => matches!(kind, ValueKind::Undef | ValueKind::Poison | ValueKind::Invalid),
    };
    check_condition!(
        value.as_value().is_none_or(may_be_entry_value),
        "`DW_OP_LLVM_entry_value` is only allowed for a `swiftasync` argument"
    )
    .since(17)
}
