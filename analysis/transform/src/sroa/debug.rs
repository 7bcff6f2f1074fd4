//! Preserves debug information under promotion: a `#dbg_declare` becomes a `#dbg_value` at each
//! write and each phi.

use std::ops::Range;

use irlens_base::Name;
use irlens_llvm::{Inst, Md, Module, Opcode, Value, cfg::FunctionAnalyses};
use irlens_verify::{DebugRecord, get_variable_size_in_bits};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{partitions::Partitions, slices::AllocaSlices};
use crate::rewrite::{CodeFragment, InsertPoint, InstTemplate, Rewrite, ValueRef, code};

/// A function's records that describe memory, by their pointer.
pub(super) struct DebugRecordIndex<'a>(FxHashMap<Value<'a>, Vec<(Inst<'a>, DebugRecord<'a>)>>);

impl<'a> DebugRecordIndex<'a> {
    pub(super) fn new(function: &FunctionAnalyses<'a>) -> Self {
        let mut records: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (inst, record) in
            function.body.insts().filter_map(|inst| Some((inst, DebugRecord::from_inst(inst)?)))
        {
            let address_index = if record.opcode == Opcode::DbgAssign { 4 } else { 0 };
            if let Some(pointer) = record.operands.get(address_index).and_then(|md| md.as_value()) {
                records.entry(pointer).or_default().push((inst, record));
            }
        }
        DebugRecordIndex(records)
    }
}

/// A source variable, or a fragment of one, that is stored in the `alloca`.
struct DebugVariable<'a> {
    record: Inst<'a>,
    name: Md<'a>,
    location: Md<'a>,
    /// Its bit range within the `alloca`.
    bits: Range<u64>,
    /// The bit offset within the variable, if this is a fragment.
    fragment: Option<u64>,
    /// The `alloca` holds the variable's address.
    is_indirect: bool,
}

pub(super) struct DebugVariables<'a> {
    all: Vec<DebugVariable<'a>>,
    alloca_size: u64,
}

impl<'a> DebugVariables<'a> {
    /// Removes the records of an `alloca`, and adds new ones for the partitions that stay in
    /// memory. A variable with an unsupported location expression is shown as optimized out.
    pub(super) fn migrate_records(
        rewrite: &mut Rewrite<'a>,
        records: &DebugRecordIndex<'a>,
        slices: &AllocaSlices<'a>,
        partitions: &Partitions,
    ) -> Self {
        let module = rewrite.function.module;
        let mut variables = Vec::new();
        for &(pointer, offset) in &slices.pointers {
            for (inst, record) in records.0.get(&pointer.value()).into_iter().flatten() {
                let (&[first, name, expression, ..], Some(location)) =
                    (&record.operands[..], record.location)
                else {
                    continue;
                };
                let is_indirect =
                    || get_dwarf_operations(module, expression).contains(&"DW_OP_deref");
                match record.opcode {
                    Opcode::DbgValue if !is_indirect() => continue,
                    Opcode::DbgAssign | Opcode::DbgValue => {
                        let value = match first.as_value().filter(|value| !value.is_constant()) {
                            // With no record here, the variable would keep the value of the last one.
                            _ if record.opcode == Opcode::DbgValue => "ptr poison".into(),
                            local => {
                                local.map_or(first.text().into(), CodeFragment::from_typed_value)
                            }
                        };
                        let code = build_record(
                            rewrite,
                            *inst,
                            "value",
                            value,
                            [name.text(), expression.text()],
                            location,
                        );
                        rewrite.insert_void(InsertPoint::Before(*inst), code);
                    }
                    _ => variables.extend(DebugVariable::from_record(
                        module,
                        *inst,
                        [name, expression, location],
                        offset,
                        slices.size,
                    )),
                }
                rewrite.delete(*inst);
            }
        }
        for variable in variables.iter().filter(|variable| !variable.is_indirect) {
            for partition in partitions.all.iter().filter(|partition| partition.is_memory()) {
                let operation = (partition.bytes.start > 0)
                    .then(|| format!("DW_OP_plus_uconst, {}", partition.bytes.start));
                if let Some(expression) =
                    variable.build_expression(&partition.bytes, slices.size, operation)
                {
                    let (address, metadata_operands) = (
                        CodeFragment::from_typed_value(slices.alloca),
                        [variable.name.text(), &expression],
                    );
                    let code = build_record(
                        rewrite,
                        variable.record,
                        "declare",
                        address,
                        metadata_operands,
                        variable.location,
                    );
                    rewrite.insert_void(InsertPoint::Before(variable.record), code);
                }
            }
        }
        DebugVariables { all: variables, alloca_size: slices.size }
    }

    /// Inserts a `#dbg_value` for each variable in `bytes`, which now hold `value`.
    pub(super) fn emit_value_records(
        &self,
        rewrite: &mut Rewrite<'a>,
        insert_point: InsertPoint<'a>,
        bytes: &Range<u64>,
        value: ValueRef<'a>,
    ) {
        for variable in &self.all {
            let operation = variable.is_indirect.then(|| "DW_OP_deref".to_owned());
            if let Some(expression) = variable.build_expression(bytes, self.alloca_size, operation)
            {
                let metadata_operands = [variable.name.text(), &expression];
                let code = build_record(
                    rewrite,
                    variable.record,
                    "value",
                    value.typed(),
                    metadata_operands,
                    variable.location,
                );
                rewrite.insert_void(insert_point, code);
            }
        }
    }
}

impl<'a> DebugVariable<'a> {
    fn from_record(
        module: &Module<'a>,
        record: Inst<'a>,
        [name, expression, location]: [Md<'a>; 3],
        offset: i128,
        alloca_size: u64,
    ) -> Option<Self> {
        let operations = get_dwarf_operations(module, expression);
        let (added_offset, rest) = match &operations[..] {
            ["DW_OP_plus_uconst", added_offset, rest @ ..] => (added_offset.parse().ok()?, rest),
            rest => (0, rest),
        };
        let start = u64::try_from(offset).ok()?.checked_add(added_offset)?.checked_mul(8)?;
        let (fragment, size) = match rest {
            [] => (
                None,
                module.get_node(name).and_then(|node| get_variable_size_in_bits(module, node)),
            ),
            ["DW_OP_deref"] => (None, None),
            ["DW_OP_LLVM_fragment", fragment_start, size] => {
                (Some(fragment_start.parse().ok()?), Some(size.parse().ok()?))
            }
            _ => return None,
        };
        // If the size is unknown, only a value of the whole `alloca` can describe the variable.
        let bits = size.map_or(Some(start..start), |size| Some(start..start.checked_add(size)?))?;
        (start / 8 <= alloca_size).then_some(DebugVariable {
            record,
            name,
            location,
            bits,
            fragment,
            is_indirect: rest.len() == 1,
        })
    }

    /// The `DIExpression` for the part of the variable in `bytes`, starting with `operation`.
    fn build_expression(
        &self,
        bytes: &Range<u64>,
        alloca_size: u64,
        operation: Option<String>,
    ) -> Option<String> {
        let bits = bytes.start.checked_mul(8)?..bytes.end.checked_mul(8)?;
        let covers_alloca =
            *bytes == (0..alloca_size) && self.bits.start == 0 && self.bits.end <= bits.end;
        let fragment_bits = match self.fragment {
            None if covers_alloca || bits == self.bits => None,
            _ if bits.start < self.bits.start || self.bits.end < bits.end => return None,
            fragment_start => Some((
                fragment_start.unwrap_or(0).checked_add(bits.start - self.bits.start)?,
                bits.end - bits.start,
            )),
        };
        let fragment = fragment_bits
            .map(|(fragment_start, size)| format!("DW_OP_LLVM_fragment, {fragment_start}, {size}"));
        Some(format!("!DIExpression({})", operation.into_iter().chain(fragment).format(", ")))
    }
}

fn get_dwarf_operations<'a>(module: &Module<'a>, expression: Md<'a>) -> Vec<&'a str> {
    module.get_node(expression).into_iter().flat_map(|node| node.operands()).map(Md::text).collect()
}

/// Builds a debug record or an intrinsic call, as `template` is: a module never has both forms.
fn build_record<'a>(
    rewrite: &mut Rewrite<'a>,
    template: Inst<'a>,
    kind: &str,
    value: CodeFragment<'a>,
    [name, expression]: [&str; 2],
    location: Md,
) -> InstTemplate<'a> {
    let location = location.text();
    if template.opcode().is_debug_record() {
        return code![
            format!("#dbg_{kind}("),
            value,
            format!(", {name}, {expression}, {location})")
        ];
    }
    let callee = Name::new(&format!("llvm.dbg.{kind}"));
    rewrite.declare_function(callee, || {
        format!("declare void @{callee}(metadata, metadata, metadata)")
    });
    let rest = format!(", metadata {name}, metadata {expression}), !dbg {location}");
    code![format!("call void @{callee}(metadata "), value, rest]
}
