//! Partitions an `alloca` at the start and end of each access, and decides which partitions to
//! promote.
//!
//! Only integers and floats are converted or concatenated. A pointer keeps its provenance and an
//! opaque type its identity, so bytes that are also accessed with another type stay in memory. So
//! do bytes that one `memcpy` writes and another reads: a typed load would spread a poison byte to
//! its neighbors and drop provenance. Only a byte type `bN` preserves both.

use std::ops::Range;

use irlens_llvm::{BlockId, Module, Type, TypeKind, cfg::FunctionAnalyses};
use itertools::Itertools;

use super::{
    convert::{Elements, SplitLevel, is_memset_representable, is_numeric, is_token_like},
    slices::{AllocaSlices, Slice, SliceKind},
};

/// The maximum number of scalars that one load or store is split into.
const MAX_SCALARS: usize = 256;

/// The size of the largest `undef` integer that replaces uninitialized bytes in a copy.
const MAX_UNDEF_BYTES: u64 = 16;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Storage {
    Promoted(Type),
    /// The partition is never read.
    Dead,
    Memory(&'static str),
}

pub(super) struct Partition {
    pub bytes: Range<u64>,
    pub storage: Storage,
}

pub(super) struct Partitions {
    /// In order, from the first byte that is accessed to the last.
    pub all: Vec<Partition>,
    pub split_level: SplitLevel,
    /// Promotion rewrites at least one access.
    changes_any_access: bool,
}

/// A summary of the accesses to one partition.
#[derive(Clone, Default)]
struct PartitionUsage {
    /// The type of the first scalar that covers exactly this partition.
    ty: Option<Type>,
    /// It is part of a wider scalar, or accessed with several types.
    is_converted: bool,
    /// Some scalar that overlaps it is not numeric.
    has_non_numeric_type: bool,
    has_vector: bool,
    /// By a `memcpy` or the like.
    is_read: bool,
    is_written: bool,
    is_copied_in: bool,
    /// The block of the last write in source order, unless that write is a copy.
    last_store_block: Option<BlockId>,
    /// Some copy reads it, and no store earlier in that block determines what it reads.
    copies_out_unknown_bytes: bool,
    unpromotable_reason: Option<&'static str>,
}

impl Partitions {
    pub(super) fn from_slices<'a>(
        function: &FunctionAnalyses<'a>,
        slices: &AllocaSlices<'a>,
    ) -> Partitions {
        let is_uniform =
            slices.accesses.iter().map(|slice| (&slice.bytes, slice.kind.ty())).all_equal();
        let initial_level = if is_uniform { SplitLevel::Nothing } else { SplitLevel::Aggregates };
        let (mut partitions, mut usages) =
            Partitions::partition_slices(function.module, slices, initial_level);
        if usages.iter().any(|usage| usage.has_vector && usage.is_converted) {
            (partitions, usages) =
                Partitions::partition_slices(function.module, slices, SplitLevel::Vectors);
        }
        for (partition, usage) in partitions.all.iter_mut().zip(&usages) {
            partition.storage = usage.select_storage(function.module, slices.ty, &partition.bytes);
        }
        partitions.exclude_special_types(function, slices);
        partitions.unify_overlapping_accesses(slices);
        let is_rewritten = |bytes: &Range<u64>| {
            bytes.is_empty()
                || partitions.iter_range(bytes).any(|(_, partition)| !partition.is_memory())
        };
        let mut promotable =
            slices.accesses.iter().filter(|slice| slice.kind != SliceKind::Unpromotable);
        partitions.changes_any_access =
            slices.accesses.is_empty() || promotable.any(|slice| is_rewritten(&slice.bytes));
        partitions
    }

    /// The reason why no access can be rewritten, if so.
    pub(super) fn get_refusal_reason(&self) -> Option<&'static str> {
        let get_reason = |partition: &Partition| {
            if let Storage::Memory(get_reason) = partition.storage {
                Some(get_reason)
            } else {
                None
            }
        };
        (!self.changes_any_access)
            .then(|| self.all.iter().find_map(get_reason).unwrap_or(UNPROMOTABLE_ACCESS_REASON))
    }

    /// The partitions within `bytes`, each with its index.
    pub(super) fn iter_range(
        &self,
        bytes: &Range<u64>,
    ) -> impl Iterator<Item = (usize, &Partition)> + Clone + use<'_> {
        self.get_index_range(bytes).map(|index| (index, &self.all[index]))
    }

    fn get_index_range(&self, bytes: &Range<u64>) -> Range<usize> {
        let find_index =
            |offset| self.all.partition_point(|partition| partition.bytes.start < offset);
        find_index(bytes.start)..find_index(bytes.end)
    }

    fn partition_slices(
        module: &Module,
        slices: &AllocaSlices,
        split_level: SplitLevel,
    ) -> (Partitions, Vec<PartitionUsage>) {
        let mut scalars = Vec::new();
        let mut oversized_ranges = Vec::new();
        for slice in &slices.accesses {
            let (Some(ty), first_scalar_index) = (slice.kind.ty(), scalars.len()) else { continue };
            if collect_scalars(module, ty, slice.bytes.start, split_level, &mut scalars, &mut {
                MAX_SCALARS
            })
            .is_none()
            {
                scalars.truncate(first_scalar_index);
                oversized_ranges.push(&slice.bytes);
            }
        }
        let ranges = scalars
            .iter()
            .map(|scalar| &scalar.0)
            .chain(slices.accesses.iter().map(|slice| &slice.bytes));
        let boundaries =
            ranges.flat_map(|bytes| [bytes.start, bytes.end]).sorted_unstable().dedup();
        let all_partitions = boundaries
            .tuple_windows()
            .map(|(start, end)| Partition { bytes: start..end, storage: Storage::Dead });
        let partitions =
            Partitions { all: all_partitions.collect(), split_level, changes_any_access: false };
        let mut usages = vec![PartitionUsage::default(); partitions.all.len()];
        for (bytes, ty) in &scalars {
            let covered_usages = &mut usages[partitions.get_index_range(bytes)];
            let is_exact = covered_usages.len() == 1;
            for usage in covered_usages {
                usage.is_converted |= !is_exact || *usage.ty.get_or_insert(*ty) != *ty;
                usage.has_non_numeric_type |= !is_numeric(*ty);
                usage.has_vector |= ty.is_vector();
            }
        }
        for slice in &slices.accesses {
            usages[partitions.get_index_range(&slice.bytes)]
                .iter_mut()
                .for_each(|usage| usage.record_access(slice));
        }
        for bytes in oversized_ranges {
            usages[partitions.get_index_range(bytes)].iter_mut().for_each(|usage| {
                usage.unpromotable_reason = Some("it is accessed as a very large aggregate")
            });
        }
        (partitions, usages)
    }

    /// Keeps a partition in memory if its type has no constant for a `memset`, or would need a phi
    /// that is not allowed.
    fn exclude_special_types<'a>(
        &mut self,
        function: &FunctionAnalyses<'a>,
        slices: &AllocaSlices<'a>,
    ) {
        let module = function.module;
        let writes = slices.accesses.iter().filter(|slice| !slice.kind.is_read());
        let only_write = writes.exactly_one().ok();
        for slice in &slices.accesses {
            let indices = self.get_index_range(&slice.bytes);
            for partition in &mut self.all[indices] {
                let Storage::Promoted(ty) = partition.storage else { continue };

                let follows_write = || {
                    only_write.is_some_and(|write| function.inst_dominates(write.inst, slice.inst))
                };
                match slice.kind {
                    SliceKind::Memset(byte) if !is_memset_representable(module, ty, byte) => {
                        partition.storage = Storage::Memory(
                            "a `memset` gives it a value that its type has no constant for",
                        );
                    }
                    kind if kind.is_read() && is_token_like(module, ty) && !follows_write() => {
                        partition.storage = Storage::Memory("its type is not allowed in a phi");
                    }
                    _ => {}
                }
            }
        }
    }

    /// A load or store is promoted entirely or not at all, so overlapping ones stay in memory
    /// together.
    fn unify_overlapping_accesses(&mut self, slices: &AllocaSlices) {
        let typed = slices
            .accesses
            .iter()
            .filter(|slice| slice.kind.ty().is_some())
            .map(|slice| slice.bytes.clone());
        let clusters = typed.sorted_unstable_by_key(|bytes| bytes.start).coalesce(|left, right| {
            if right.start < left.end {
                Ok(left.start..left.end.max(right.end))
            } else {
                Err((left, right))
            }
        });
        for bytes in clusters {
            let indices = self.get_index_range(&bytes);
            let partitions = &mut self.all[indices];
            if let Some(storage) = partitions
                .iter()
                .find(|partition| partition.is_memory())
                .map(|partition| partition.storage)
            {
                partitions.iter_mut().for_each(|partition| partition.storage = storage);
            }
        }
    }
}

const UNPROMOTABLE_ACCESS_REASON: &str =
    "it has an access that cannot be promoted, such as a volatile one";

impl Partition {
    pub(super) fn is_memory(&self) -> bool {
        matches!(self.storage, Storage::Memory(_))
    }
}

impl PartitionUsage {
    /// Records one access to the partition. Accesses must be recorded in source order.
    fn record_access(&mut self, slice: &Slice) {
        let block = slice.inst.block();
        match slice.kind {
            SliceKind::Load(_) => {}
            // A store of an aggregate does not determine its padding.
            SliceKind::Store(value) if value.ty().is_aggregate() => {}
            SliceKind::Store(_) => self.last_store_block = block,
            SliceKind::Memset(_) => (self.is_written, self.last_store_block) = (true, block),
            SliceKind::CopyIn => {
                (self.is_written, self.is_copied_in, self.last_store_block) = (true, true, None);
            }
            SliceKind::CopyOut => {
                self.is_read = true;
                self.copies_out_unknown_bytes |= self.last_store_block != block;
            }
            SliceKind::Unpromotable => self.unpromotable_reason = Some(UNPROMOTABLE_ACCESS_REASON),
        }
    }

    fn select_storage(&self, module: &Module, allocated_type: Type, bytes: &Range<u64>) -> Storage {
        let size = bytes.end - bytes.start;
        let is_byte_exact = |ty: Type| module.get_size_in_bits(ty) == size.checked_mul(8);
        let promote_as_integer = || Storage::Promoted(Type::new_int(size as u32 * 8));
        let declared_scalar =
            || find_scalar_at(module, allocated_type, bytes.start).filter(|&ty| is_byte_exact(ty));
        let has_byte_type = || {
            let ty = self.ty.or_else(declared_scalar);
            !self.is_converted
                && ty.is_some_and(|ty| matches!(ty.scalar_type().kind(), TypeKind::Byte(_)))
        };
        match (self.unpromotable_reason, self.ty) {
            (Some(reason), _) => Storage::Memory(reason),
            _ if self.is_copied_in && self.copies_out_unknown_bytes && !has_byte_type() => {
                Storage::Memory(
                    "its bytes are copied in and out, and a typed copy would spread poison or drop provenance",
                )
            }
            _ if self.is_converted && self.has_non_numeric_type => Storage::Memory(
                "it is accessed with different types, and one is not a byte-sized integer or float",
            ),
            _ if self.is_converted => promote_as_integer(),
            (_, Some(ty)) if (self.is_read || self.is_written) && !is_byte_exact(ty) => {
                Storage::Memory("it is copied, and its type has padding bits")
            }
            (_, Some(ty)) => Storage::Promoted(ty),
            _ if !self.is_read => Storage::Dead,
            // The copy must still overwrite its destination, which may hold poison.
            _ if !self.is_written && size <= MAX_UNDEF_BYTES => promote_as_integer(),
            _ => match declared_scalar().filter(|&ty| !ty.is_int()) {
                Some(ty) => Storage::Promoted(ty),
                // Bytes as wide as a pointer may hold one, so they are not promoted as an integer.
                None if size.is_power_of_two()
                    && size < u64::from(module.layout().get_pointer_bits(0) / 8) =>
                {
                    promote_as_integer()
                }
                None => Storage::Memory("its bytes are only copied, and their type is unknown"),
            },
        }
    }
}

/// Appends the scalars of a `ty` at offset `start`. Returns `None` when `fuel` is exhausted.
fn collect_scalars(
    module: &Module,
    ty: Type,
    start: u64,
    split_level: SplitLevel,
    scalars: &mut Vec<(Range<u64>, Type)>,
    fuel: &mut usize,
) -> Option<()> {
    *fuel = fuel.checked_sub(1)?;
    let Some(elements) = Elements::from_type(module, ty, split_level) else {
        scalars.push((start..start + module.get_type_layout(ty).ok()?.store_size, ty));
        return Some(());
    };
    elements.iter().try_for_each(|(_, element_type, offset)| {
        collect_scalars(module, element_type, start + offset, split_level, scalars, fuel)
    })
}

/// The scalar type that starts at byte `offset` of `ty`.
fn find_scalar_at(module: &Module, mut ty: Type, mut offset: u64) -> Option<Type> {
    while ty.is_aggregate() {
        (ty, offset) = module.find_element_at(ty, offset)?;
    }
    (offset == 0).then_some(ty)
}
