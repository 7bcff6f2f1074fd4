//! Replaces the accesses to an `alloca`'s promoted partitions with SSA values.

use std::ops::Range;

use irlens_llvm::{AttrKind, Attribute, AttributeIndex, BlockId, Call, Inst, Type, Value};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{
    convert::{Elements, InstBuilder},
    debug::{DebugRecordIndex, DebugVariables},
    is_reachable,
    partitions::{Partitions, Storage},
    slices::{AllocaSlices, Slice, SliceKind},
};
use crate::{
    rewrite::{CodeFragment, InsertPoint, InstTemplate, Rewrite, ValueRef, build_phi, code},
    ssa_updater::{Definition, SsaContext, SsaUpdater},
};

pub(super) fn promote_partitions<'a>(
    rewrite: &mut Rewrite<'a>,
    ssa_context: &SsaContext<'a>,
    records: &DebugRecordIndex<'a>,
    slices: &AllocaSlices<'a>,
    partitions: &Partitions,
) {
    let alloca = slices.alloca.value();
    let is_rewritten = |slice: &&Slice| {
        slice.kind != SliceKind::Unpromotable
            && (slice.bytes.is_empty()
                || partitions.iter_range(&slice.bytes).any(|(_, partition)| !partition.is_memory()))
    };
    let (reachable, unreachable): (Vec<_>, Vec<_>) = slices
        .accesses
        .iter()
        .filter(is_rewritten)
        .partition(|slice| is_reachable(rewrite, slice.inst));
    let debug_variables = DebugVariables::migrate_records(rewrite, records, slices, partitions);

    let mut store_rewriter = StoreRewriter {
        partitions,
        debug_variables: &debug_variables,
        definitions: vec![Vec::new(); partitions.all.len()],
    };
    for slice in reachable.iter().filter(|slice| !slice.kind.is_read() && !slice.bytes.is_empty()) {
        store_rewriter
            .rewrite_write(&mut InstBuilder { rewrite, access: slice.inst, alloca }, slice);
    }
    let build_variable = |definitions: Vec<(Inst<'a>, ValueRef<'a>)>| {
        let (writes, values) = definitions.into_iter().unzip();
        SsaVariable {
            updater: SsaUpdater::new(ssa_context, writes),
            values,
            phis: FxHashMap::default(),
        }
    };
    let mut load_rewriter = LoadRewriter {
        partitions,
        alloca,
        variables: store_rewriter.definitions.into_iter().map(build_variable).collect(),
        incomplete_phis: Vec::new(),
    };
    for slice in reachable.iter().filter(|slice| slice.kind.is_read()) {
        load_rewriter.rewrite_read(&mut InstBuilder { rewrite, access: slice.inst, alloca }, slice);
    }
    load_rewriter.complete_phis(rewrite, &debug_variables);

    reachable.iter().chain(&unreachable).for_each(|slice| rewrite.delete(slice.inst));
    if slices.accesses.iter().all(|slice| slice.kind != SliceKind::Unpromotable)
        && !partitions.all.iter().any(|partition| partition.is_memory())
    {
        let pointers = slices.pointers.iter().map(|&(pointer, _)| pointer);
        pointers
            .chain(slices.lifetime_markers.iter().copied())
            .for_each(|inst| rewrite.delete(inst));
    } else {
        slices.pointers[1..].iter().for_each(|&(pointer, _)| rewrite.delete_if_unused(pointer));
    }
}

struct StoreRewriter<'c, 'a> {
    partitions: &'c Partitions,
    debug_variables: &'c DebugVariables<'a>,
    /// For each partition, its writes and their values, in source order.
    definitions: Vec<Vec<(Inst<'a>, ValueRef<'a>)>>,
}

impl<'a> StoreRewriter<'_, 'a> {
    fn rewrite_write(&mut self, builder: &mut InstBuilder<'_, 'a>, slice: &Slice<'a>) {
        if let SliceKind::Store(value) = slice.kind {
            return self.store_value(
                builder,
                builder.rewrite.resolve_value(value),
                slice.bytes.start,
            );
        }
        let Some(transfer) = MemTransfer::from_slice(slice) else { return };
        for (index, partition) in self.partitions.iter_range(&slice.bytes) {
            let Storage::Promoted(ty) = partition.storage else { continue };
            let value = match slice.kind {
                SliceKind::Memset(byte) => builder.splat_byte(byte, ty),
                _ => {
                    let source = transfer.emit_pointer_operand(builder, 1, partition.bytes.start);
                    builder.emit_value(ty, "copy", [code!["load ", ty, ", "], source].concat())
                }
            };
            self.define_partition(builder, index, value);
        }
        transfer.emit_unpromoted_ranges(builder, self.partitions, slice);
    }

    fn store_value(&mut self, builder: &mut InstBuilder<'_, 'a>, value: ValueRef<'a>, start: u64) {
        let module = builder.module();
        if let Some(elements) = Elements::from_type(module, value.ty(), self.partitions.split_level)
        {
            for (index, ty, offset) in elements.iter() {
                let element = builder.extract_element(value, index, ty);
                self.store_value(builder, element, start + offset);
            }
            return;
        }
        let scalar_bytes =
            start..start + module.get_type_layout(value.ty()).map_or(0, |layout| layout.store_size);
        for (index, partition) in self.partitions.iter_range(&scalar_bytes) {
            if let Storage::Promoted(ty) = partition.storage {
                let partition_value =
                    builder.extract_bytes(value, &scalar_bytes, &partition.bytes, ty);
                self.define_partition(builder, index, partition_value);
            }
        }
    }

    fn define_partition(
        &mut self,
        builder: &mut InstBuilder<'_, 'a>,
        index: usize,
        value: ValueRef<'a>,
    ) {
        self.definitions[index].push((builder.access, value));
        self.debug_variables.emit_value_records(
            builder.rewrite,
            InsertPoint::Before(builder.access),
            &self.partitions.all[index].bytes,
            value,
        );
    }
}

struct SsaVariable<'f, 'a> {
    updater: SsaUpdater<'f, 'a>,
    /// The value of each write.
    values: Vec<ValueRef<'a>>,
    phis: FxHashMap<BlockId, ValueRef<'a>>,
}

struct LoadRewriter<'c, 'a> {
    partitions: &'c Partitions,
    alloca: Value<'a>,
    variables: Vec<SsaVariable<'c, 'a>>,
    /// The phis that are reserved but have no operands yet, with their partition index and block.
    incomplete_phis: Vec<(usize, BlockId, ValueRef<'a>)>,
}

impl<'a> LoadRewriter<'_, 'a> {
    fn rewrite_read(&mut self, builder: &mut InstBuilder<'_, 'a>, slice: &Slice<'a>) {
        if let SliceKind::Load(ty) = slice.kind {
            let value = match slice.bytes.is_empty() {
                true => ValueRef::undef(ty),
                false => self.load_value(builder, ty, slice.bytes.start),
            };
            return builder.rewrite.replace(slice.inst, value);
        }
        let Some(transfer) = MemTransfer::from_slice(slice) else { return };
        for (bytes, value) in self.get_partition_values(builder, &slice.bytes) {
            let destination = transfer.emit_pointer_operand(builder, 0, bytes.start);
            builder.emit_void([code!["store ", value.typed(), ", "], destination].concat());
        }
        transfer.emit_unpromoted_ranges(builder, self.partitions, slice);
    }

    fn load_value(
        &mut self,
        builder: &mut InstBuilder<'_, 'a>,
        ty: Type,
        start: u64,
    ) -> ValueRef<'a> {
        let module = builder.module();
        if let Some(elements) = Elements::from_type(module, ty, self.partitions.split_level) {
            return elements.iter().fold(ValueRef::undef(ty), |aggregate, (index, ty, offset)| {
                let element = self.load_value(builder, ty, start + offset);
                builder.insert_element(aggregate, index, element)
            });
        }
        let scalar_bytes =
            start..start + module.get_type_layout(ty).map_or(0, |layout| layout.store_size);
        let values = self.get_partition_values(builder, &scalar_bytes);
        builder.concatenate_values(ty, &scalar_bytes, &values)
    }

    /// The values of the promoted partitions within `bytes`, just before the access.
    fn get_partition_values(
        &mut self,
        builder: &mut InstBuilder<'_, 'a>,
        bytes: &Range<u64>,
    ) -> Vec<(Range<u64>, ValueRef<'a>)> {
        let values = self.partitions.iter_range(bytes).filter_map(|(index, partition)| {
            let Storage::Promoted(ty) = partition.storage else { return None };
            let definition = self.variables[index].updater.get_definition_before(builder.access);
            Some((
                partition.bytes.clone(),
                self.materialize_definition(builder.rewrite, index, ty, definition),
            ))
        });
        values.collect()
    }

    fn materialize_definition(
        &mut self,
        rewrite: &mut Rewrite<'a>,
        index: usize,
        ty: Type,
        definition: Definition,
    ) -> ValueRef<'a> {
        let variable = &mut self.variables[index];
        match definition {
            Definition::LiveOnEntry => ValueRef::undef(ty),
            Definition::Write(index) => variable.values[index],
            Definition::Phi(block) => *variable.phis.entry(block).or_insert_with(|| {
                let phi = rewrite.reserve_value(ty, self.alloca, "phi");
                self.incomplete_phis.push((index, block, phi));
                phi
            }),
        }
    }

    fn complete_phis(&mut self, rewrite: &mut Rewrite<'a>, debug_variables: &DebugVariables<'a>) {
        let (cfg, body) = (rewrite.function.cfg(), rewrite.function.body);
        while let Some((index, block, phi)) = self.incomplete_phis.pop() {
            let get_incoming = |&predecessor: &BlockId| {
                let reaching_definition = cfg
                    .is_reachable(predecessor)
                    .then(|| self.variables[index].updater.get_definition_at_end(predecessor));
                let value = reaching_definition.map_or(ValueRef::poison(phi.ty()), |definition| {
                    self.materialize_definition(rewrite, index, phi.ty(), definition)
                });
                (value, body.get_label(predecessor))
            };
            let code = build_phi(phi.ty(), cfg.get_predecessors(block).iter().map(get_incoming));
            rewrite.define_value(phi, InsertPoint::BlockStart(block), code);
            if rewrite.can_insert_non_phi(block) {
                debug_variables.emit_value_records(
                    rewrite,
                    InsertPoint::AfterPhis(block),
                    &self.partitions.all[index].bytes,
                    phi,
                );
            }
        }
    }
}

/// A `memcpy`, `memmove` or `memset`, one of whose pointers is at offset `start` in the `alloca`.
struct MemTransfer<'a> {
    call: Call<'a>,
    start: u64,
}

impl<'a> MemTransfer<'a> {
    fn from_slice(slice: &Slice<'a>) -> Option<Self> {
        Some(MemTransfer { call: slice.inst.as_call()?, start: slice.bytes.start })
    }

    /// The pointer argument `argument_index`, advanced to correspond to `alloca_offset`, and its
    /// alignment.
    fn emit_pointer(
        &self,
        builder: &mut InstBuilder<'_, 'a>,
        argument_index: usize,
        alloca_offset: u64,
    ) -> (ValueRef<'a>, u64) {
        let base = self
            .call
            .inst
            .body
            .get_value(self.call.argument_uses().get_in_bounds(argument_index).value);
        let attributes = Attribute::filter_by_index(
            self.call.attributes(),
            AttributeIndex::Parameter(argument_index as u32),
        )
        .iter();
        let align = attributes
            .filter(|attribute| attribute.kind() == Some(AttrKind::Alignment))
            .find_map(Attribute::as_int)
            .unwrap_or(1);
        let offset = alloca_offset - self.start;
        if offset == 0 {
            return (base.into(), align);
        }
        let index_bits =
            builder.module().layout().index_bits(base.ty().address_space().unwrap_or(0));
        let gep = code![
            "getelementptr inbounds i8, ",
            CodeFragment::from_typed_value(base),
            format!(", i{index_bits} {offset}")
        ];
        (builder.emit_value(base.ty(), "field", gep), align.min(1 << offset.trailing_zeros()))
    }

    /// The pointer operand and the `align` of a load or store.
    fn emit_pointer_operand(
        &self,
        builder: &mut InstBuilder<'_, 'a>,
        argument_index: usize,
        alloca_offset: u64,
    ) -> InstTemplate<'a> {
        let (pointer, align) = self.emit_pointer(builder, argument_index, alloca_offset);
        code![pointer.typed(), format!(", align {align}")]
    }

    /// Repeats the transfer for each contiguous byte range that stays in memory.
    fn emit_unpromoted_ranges(
        &self,
        builder: &mut InstBuilder<'_, 'a>,
        partitions: &Partitions,
        slice: &Slice<'a>,
    ) {
        let unpromoted = partitions
            .iter_range(&slice.bytes)
            .filter(|(_, partition)| partition.is_memory())
            .map(|(_, partition)| partition.bytes.clone());
        let ranges = unpromoted.coalesce(|left, right| {
            if left.end == right.start { Ok(left.start..right.end) } else { Err((left, right)) }
        });
        for range in ranges {
            let mut code = code!["call void ", self.call.callee(), "("];
            for (index, argument) in self.call.arguments().enumerate() {
                code.extend(match index {
                    _ if argument.ty().is_pointer() => {
                        let (pointer, align) = self.emit_pointer(builder, index, range.start);
                        code![pointer.ty(), format!(" align {align} "), pointer, ", "]
                    }
                    2 => code![argument.ty(), format!(" {}, ", range.end - range.start)],
                    3 => code![CodeFragment::from_typed_value(argument), ")"],
                    _ => code![CodeFragment::from_typed_value(argument), ", "],
                });
            }
            builder.emit_void(code);
        }
    }
}
