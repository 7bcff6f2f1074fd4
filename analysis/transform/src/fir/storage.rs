//! `infer-storage` and `export`: both give a declare the storage operand that Flang 22 reads.

use irlens_base::{Edit, TextRange, TextSize};
use irlens_db::{Chunk, Document};
use irlens_fir::{
    BlockId, Declare, Function, Item, OpId, OpKind, Type, TypeKind, Value,
    address::{AddressAnalysis, UnderlyingObject},
    storage::resolve_storage_base,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{format_item_name, should_transform};
use crate::{TransformError, TransformOptions, lines};

/// A declare, and the storage operand to give it.
struct StorageOperand<'a> {
    op: OpId,
    declare: &'a Declare,
    base: Value,
    offset: u64,
}

/// Adds the storage operand to declares whose address is a constant offset into a block of bytes.
pub(crate) fn run_infer_storage(
    document: &Document,
    options: &TransformOptions,
    notes: &mut Vec<String>,
) -> Result<Vec<Edit>, TransformError> {
    Ok(write_storage_operands(document, options, notes, infer_operands))
}

/// Rewrites the proposed `(storage %base+N)` syntax into Flang's.
pub(crate) fn run_export(
    document: &Document,
    options: &TransformOptions,
    notes: &mut Vec<String>,
) -> Result<Vec<Edit>, TransformError> {
    Ok(write_storage_operands(document, options, notes, collect_proposed_operands))
}

pub(crate) fn can_infer(function: Function) -> bool {
    !infer_operands(function).is_empty()
}

pub(crate) fn can_export(function: Function) -> bool {
    !collect_proposed_operands(function).is_empty()
}

fn write_storage_operands(
    document: &Document,
    options: &TransformOptions,
    notes: &mut Vec<String>,
    collect_operands: for<'a> fn(Function<'_, 'a>) -> Vec<StorageOperand<'a>>,
) -> Vec<Edit> {
    let mut edits = Vec::new();
    for chunk in document.chunks() {
        let Some((lowered, module)) = chunk.fir_module() else { continue };
        for function in module.iter_functions(lowered) {
            document.unwind_if_cancelled();
            let operands = collect_operands(function);
            if operands.is_empty() || !should_transform(chunk, function, &options.scope, notes) {
                continue;
            }
            let mut writer = OperandWriter::new(chunk, function, document.line_ending());
            for operand in operands {
                if let Err(reason) = writer.write_operand(&operand) {
                    let line = document
                        .get_line_number(chunk.start() + function.get_op(operand.op).range.start());
                    notes.push(format!(
                        "left the declare on line {line} in {}: {reason}",
                        format_item_name(function)
                    ));
                }
            }
            edits.extend(writer.edits.into_iter().map(|edit| edit.shift_by(chunk.start())));
        }
    }
    edits
}

fn iter_declares<'a>(
    function: Function<'_, 'a>,
) -> impl Iterator<Item = (OpId, &'a Declare)> + use<'a> {
    function.body.ops.iter().filter_map(|(id, op)| Some((id, op.as_declare()?)))
}

fn collect_proposed_operands<'a>(function: Function<'_, 'a>) -> Vec<StorageOperand<'a>> {
    let operands = iter_declares(function).filter_map(|(op, declare)| {
        let clause = declare.storage.as_ref().filter(|clause| clause.is_proposed_syntax)?;
        Some(StorageOperand {
            op,
            declare,
            base: function.body.get_operand(op, clause.operand)?,
            offset: clause.offset?,
        })
    });
    operands.collect()
}

fn infer_operands<'a>(function: Function<'_, 'a>) -> Vec<StorageOperand<'a>> {
    let mut addresses = AddressAnalysis::new(function);
    // An allocation is storage if any variable is addressed as a byte offset into it. Other
    // variables may then use its start address through a conversion alone.
    let mut storages = FxHashSet::default();
    let mut candidates = Vec::new();
    for (op, declare) in
        iter_declares(function).filter(|(_, declare)| declare.dummy_scope.is_none())
    {
        let Some(value) = function.body.get_operand(op, 0) else { continue };
        let address = addresses.resolve(value);
        if matches!(address.underlying_object, UnderlyingObject::Unknown(_))
            || address.variable.is_some()
        {
            continue;
        }
        let chain = collect_address_chain(function, value);
        if declare.storage.is_some()
            || is_common_block(function, address.underlying_object)
            || chain.iter().any(|&step| is_byte_of_array(function, step))
        {
            storages.insert(address.underlying_object);
        }
        let starts: Vec<Value> =
            chain.into_iter().filter(|&step| addresses.resolve(step).offset == Some(0)).collect();
        let size = function.compute_object_size(address.underlying_object);
        let spans_object = |&&step: &&Value| {
            get_byte_array_length(function, step)
                .is_some_and(|length| size.is_none_or(|size| size == length))
        };
        let base = starts.iter().rev().find(spans_object).or(starts.last());
        if let (None, Some(&base), Some(Ok(offset))) =
            (&declare.storage, base, address.offset.map(u64::try_from))
            && function.compute_pointee_size(base).is_none_or(|size| offset <= size)
        {
            candidates
                .push((address.underlying_object, StorageOperand { op, declare, base, offset }));
        }
    }
    candidates
        .into_iter()
        .filter(|(root, _)| storages.contains(root))
        .map(|(_, operand)| operand)
        .collect()
}

/// `value`, and the values that conversions and coordinates derive it from.
fn collect_address_chain(function: Function, value: Value) -> Vec<Value> {
    /// Flang emits three steps; the limit terminates cycles in unreachable code.
    const MAX_STEPS: usize = 32;
    let body = function.body;
    let get_base = |&value: &Value| {
        let op = body
            .get_defining_op(value)
            .filter(|&op| matches!(body[op].kind, OpKind::Convert | OpKind::CoordinateOf))?;
        body.get_operand(op, 0)
    };
    std::iter::successors(Some(value), get_base).take(MAX_STEPS).collect()
}

fn is_byte_of_array(function: Function, value: Value) -> bool {
    let Function { body, module, .. } = function;
    let coordinate =
        body.get_defining_op(value).filter(|&op| body[op].kind == OpKind::CoordinateOf);
    let array = coordinate.and_then(|op| module.get_pointee(function.get_operand_type(op, 0)?));
    matches!(array.map(|ty| module.resolve_type(ty)), Some(TypeKind::Array { element, .. }) if !module.are_distinct_types(element, &Type::new_integer(8)))
}

fn is_common_block(function: Function, root: UnderlyingObject) -> bool {
    let UnderlyingObject::Global(name) = root else { return false };
    function
        .module
        .find_item(name, function.table)
        .and_then(Item::defining_op)
        .is_some_and(|op| op.has_keyword("common"))
}

/// The `N` of a value of type `!fir.ref<!fir.array<Nxi8>>`.
fn get_byte_array_length(function: Function, value: Value) -> Option<u64> {
    let ty = function.type_of(value)?;
    function.module.get_byte_array_length(function.module.get_pointee(&ty)?)
}

struct OperandWriter<'m, 'a> {
    function: Function<'m, 'a>,
    text: &'a str,
    line_ending: &'static str,
    /// The conversions to bytes that have been added to each block.
    conversions: FxHashMap<(BlockId, Value), String>,
    used_names: FxHashSet<&'a str>,
    next_number: usize,
    edits: Vec<Edit>,
}

impl<'m, 'a> OperandWriter<'m, 'a> {
    fn new(chunk: Chunk<'a>, function: Function<'m, 'a>, line_ending: &'static str) -> Self {
        let text = chunk.text();
        let used_names = function.body.defs.values().map(|def| &text[def.range]).collect();
        OperandWriter {
            function,
            text,
            line_ending,
            conversions: FxHashMap::default(),
            used_names,
            next_number: 0,
            edits: Vec::new(),
        }
    }

    fn write_operand(&mut self, operand: &StorageOperand) -> Result<(), &'static str> {
        let (op, declare, offset) =
            (self.function.get_op(operand.op), operand.declare, operand.offset);
        let last_type = declare.last_type.ok_or("its signature is an alias")?;
        let (base, ty) = self.convert_to_byte_array(operand)?;
        let clause = declare.storage.as_ref();
        match clause.and_then(|clause| self.function.get_operand_type(operand.op, clause.operand)) {
            Some(_) => self.edits.push(Edit::replace(last_type, ty.to_string())),
            None => self.edits.push(Edit::insert(last_type.end(), format!(", {ty}"))),
        }
        if let Some(clause) = clause {
            let start = TextSize::of(
                self.text[..clause.range.start().into()].trim_end_matches([' ', '\t']),
            );
            self.edits.push(Edit::delete(TextRange::new(start, clause.range.end())));
        }
        let (true, Some(segments)) = (op.is_generic, op.find_attribute("operandSegmentSizes"))
        else {
            self.edits
                .push(Edit::insert(declare.storage_slot, format!(" storage({base}[{offset}])")));
            return Ok(());
        };

        self.edits.push(Edit::insert(declare.storage_slot, format!(", {base}")));
        let (shapes, scopes) =
            (usize::from(declare.shape.is_some()), usize::from(declare.dummy_scope.is_some()));
        let mut sizes = format!(
            "operandSegmentSizes = array<i32: 1, {shapes}, {}, {scopes}, 1>",
            declare.type_parameter_count
        );
        let entry = format!("storage_offset = {offset} : ui64");
        match op.find_attribute("storage_offset") {
            Some(old_attribute) => self.edits.push(Edit::replace(old_attribute.range, entry)),
            None => sizes = format!("{sizes}, {entry}"),
        }
        self.edits.push(Edit::replace(segments.range, sizes));
        Ok(())
    }

    /// The storage as a reference to a byte array. Inserts a `fir.convert` if it has another type.
    fn convert_to_byte_array(
        &mut self,
        operand: &StorageOperand,
    ) -> Result<(String, Type), &'static str> {
        let (function, op) = (self.function, self.function.get_op(operand.op));
        let ty = function
            .type_of(operand.base)
            .ok_or("the type of its storage is not known")?
            .into_owned();
        let base_name = function.format_value(operand.base);
        if get_byte_array_length(function, operand.base).is_some() {
            return Ok((base_name, ty));
        }
        let get_remaining_size = || {
            let (root, start) =
                resolve_storage_base(&mut AddressAnalysis::new(function), operand.base);
            function.compute_object_size(root)?.checked_sub(start)
        };
        let size = function
            .compute_pointee_size(operand.base)
            .or_else(get_remaining_size)
            .ok_or("the size of its storage is not known")?;
        let bytes = Type::new_byte_storage(size);
        if let Some(name) = self.conversions.get(&(op.block, operand.base)) {
            return Ok((name.clone(), bytes));
        }
        let name = self.generate_name();
        let line = format!("{name} = fir.convert {base_name} : ({ty}) -> {bytes}");
        self.edits.push(lines::prepend_line(self.text, op.range.start(), &line, self.line_ending));
        self.conversions.insert((op.block, operand.base), name.clone());
        Ok((name, bytes))
    }

    fn generate_name(&mut self) -> String {
        loop {
            let name = if self.next_number == 0 {
                "%storage".to_owned()
            } else {
                format!("%storage_{}", self.next_number)
            };
            self.next_number += 1;
            if !self.used_names.contains(&*name) {
                return name;
            }
        }
    }
}
