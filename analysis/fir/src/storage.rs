//! The members of COMMON blocks and equivalences, and the subsets that their overlaps form.
//!
//! Within a subset each member overlaps another, and members of different subsets never overlap.
//! Subsets are formed per function. That is sound because each function has a TBAA root of its own,
//! and accesses under different roots may always alias.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Function, OpId, StorageClause, Type, TypeKind, Value,
    address::{AddressAnalysis, MemoryAccess, ResolvedAddress, UnderlyingObject},
    names,
};

/// The storage blocks that one function's declares reference.
#[derive(Default)]
pub struct StorageAnalysis {
    /// In the order of their first declares.
    pub blocks: Vec<Storage>,
    /// For each declare, its index in `blocks` and its index in that block's `members`.
    indices_by_declare: FxHashMap<OpId, (usize, usize)>,
    blocks_by_object: FxHashMap<UnderlyingObject, usize>,
    /// The actual arguments of TARGET dummy arguments. During an inlined call, a POINTER may alias
    /// an actual argument that is not itself a TARGET.
    pub pointer_reachable_objects: FxHashSet<UnderlyingObject>,
}

/// One COMMON block or equivalence.
pub struct Storage {
    pub underlying_object: UnderlyingObject,
    /// The global's symbol, the allocation's `get_uniq_name`, or else the value's name.
    pub name: String,
    pub size: Option<u64>,
    /// The global or the allocation as a whole is a TARGET.
    pub is_target: bool,
    /// Sorted by offset, then by decreasing size.
    pub members: Vec<Member>,
    /// Sorted by offset.
    pub subsets: Vec<Subset>,
}

/// A variable that is declared with a storage operand.
pub struct Member {
    pub declare: OpId,
    pub uniq_name: String,
    pub ty: Option<Type>,
    pub offset: u64,
    /// `None` if the size is not static. The member then extends to the end of the storage.
    pub size: Option<u64>,
    /// One past its last byte.
    pub end: u64,
    /// The offset of the declared address in the storage, if it is a constant offset into it.
    pub address_offset: Option<i128>,
    /// The underlying object of the declared address, if it is provably not the storage.
    pub foreign_object: Option<UnderlyingObject>,
    /// The end offset of the storage according to the type of the storage operand.
    pub declared_storage_end: Option<u64>,
    pub is_target: bool,
    pub is_volatile: bool,
    pub contains_descriptor: bool,
    /// The index in [`Storage::subsets`]; `None` for a zero-sized member.
    pub subset: Option<usize>,
}

/// A connected component of the overlap graph of a storage's members.
#[derive(Default)]
pub struct Subset {
    pub bytes: Range<u64>,
    /// Indices of [`Storage::members`], in order.
    pub members: Vec<usize>,
    /// A POINTER may alias some of its bytes.
    pub contains_target: bool,
    pub contains_descriptor: bool,
    pub has_unknown_size: bool,
}

impl Member {
    fn new(function: Function, declare: OpId, offset: u64, storage_size: Option<u64>) -> Member {
        let address_type = function.get_operand_type(declare, 0);
        let ty = address_type.and_then(|ty| function.module.get_pointee(ty));
        let size = ty.and_then(|ty| function.size_of(ty));
        let end = match size {
            Some(size) => offset.saturating_add(size.bytes),
            None => storage_size.unwrap_or(u64::MAX).max(offset),
        };
        let is_volatile = function.has_variable_attribute(declare, "volatile")
            || address_type.is_some_and(|ty| {
                matches!(
                    function.module.resolve_type(ty),
                    TypeKind::Reference { volatile: true, .. }
                )
            });
        Member {
            declare,
            uniq_name: function.get_uniq_name(declare).unwrap_or_default().to_owned(),
            ty: ty.cloned(),
            offset,
            size: size.map(|size| size.bytes),
            end,
            address_offset: None,
            foreign_object: None,
            declared_storage_end: None,
            is_target: function.has_variable_attribute(declare, "target"),
            is_volatile,
            contains_descriptor: size.is_some_and(|size| size.contains_descriptor),
            subset: None,
        }
    }

    pub fn name(&self) -> &str {
        names::get_source_name(&self.uniq_name)
    }

    /// Whether the declared address provably differs from the one that the storage operand
    /// specifies.
    pub fn has_address_mismatch(&self) -> bool {
        self.foreign_object.is_some()
            || self.address_offset.is_some_and(|actual| actual != i128::from(self.offset))
    }

    pub fn overlaps(&self, other: &Member) -> bool {
        self.offset.max(other.offset) < self.end.min(other.end)
    }
}

impl StorageAnalysis {
    pub fn new(function: Function, addresses: &mut AddressAnalysis) -> Self {
        // Collect the members, and the actual arguments of TARGET dummy arguments.
        let mut analysis = StorageAnalysis::default();
        for (id, op) in &function.body.ops {
            if op.as_declare().is_some_and(|declare| declare.dummy_scope.is_some())
                && function.has_variable_attribute(id, "target")
                && let Some(actual) = function.body.get_operand(id, 0)
            {
                let object = addresses.resolve(actual).underlying_object;
                analysis.pointer_reachable_objects.insert(object);
            }
            if let Some(clause) = op.storage_clause() {
                analysis.add_member(function, addresses, id, clause);
            }
        }

        // Form the subsets. This sorts the members, so they are indexed afterward.
        for (block, storage) in analysis.blocks.iter_mut().enumerate() {
            storage.form_subsets();
            if analysis.pointer_reachable_objects.contains(&storage.underlying_object) {
                storage.subsets.iter_mut().for_each(|subset| subset.contains_target = true);
            }
            for (index, member) in storage.members.iter().enumerate() {
                analysis.indices_by_declare.insert(member.declare, (block, index));
            }
        }
        analysis
    }

    /// Adds `declare` to the storage that `clause` names, unless its operand or offset is invalid.
    fn add_member(
        &mut self,
        function: Function,
        addresses: &mut AddressAnalysis,
        declare: OpId,
        clause: &StorageClause,
    ) {
        let Function { body, module, .. } = function;
        let (Some(base), Some(offset)) = (body.get_operand(declare, clause.operand), clause.offset)
        else {
            return;
        };
        let (object, base_offset) = resolve_storage_base(addresses, base);
        let block = *self.blocks_by_object.entry(object).or_insert_with(|| {
            self.blocks.push(Storage::new(function, object));
            self.blocks.len() - 1
        });
        let storage = &mut self.blocks[block];

        // The type of the storage operand bounds a storage of unknown size.
        let declared_size = function
            .get_operand_type(declare, clause.operand)
            .and_then(|ty| module.get_byte_array_length(module.get_pointee(ty)?))
            .or_else(|| function.compute_pointee_size(base));
        let stated_end = declared_size.and_then(|size| size.checked_add(base_offset));
        storage.size = storage.size.or(stated_end);
        let mut member =
            Member::new(function, declare, base_offset.saturating_add(offset), storage.size);
        member.declared_storage_end = stated_end;

        // Record where the declared address points, for comparison with `offset`.
        if let Some(address) = body.get_operand(declare, 0).map(|value| addresses.resolve(value)) {
            if address.underlying_object == object {
                member.address_offset = address.offset.map(i128::from);
            } else if address.underlying_object.is_identified() && object.is_identified() {
                member.foreign_object = Some(address.underlying_object);
            }
        }
        storage.members.push(member);
    }

    /// The storage that a declare names, and the index of its member there.
    pub fn find_by_declare(&self, declare: OpId) -> Option<(&Storage, usize)> {
        self.indices_by_declare.get(&declare).map(|&(block, member)| (&self.blocks[block], member))
    }

    pub fn find_by_object(&self, object: UnderlyingObject) -> Option<&Storage> {
        self.blocks_by_object.get(&object).map(|&block| &self.blocks[block])
    }

    /// The member that `access` is based on, unless the access is provably outside its bounds.
    pub fn find_by_access(
        &self,
        function: Function,
        access: MemoryAccess,
        address: ResolvedAddress,
    ) -> Option<(&Storage, usize)> {
        let (storage, index) = self.find_by_declare(address.member?)?;
        let member = &storage.members[index];
        let is_out_of_bounds = address.offset_in_member.is_some_and(|start| {
            let end =
                i128::from(start) + i128::from(function.compute_access_size(access).unwrap_or(0));
            start < 0 || end > i128::from(member.end - member.offset)
        });
        if is_out_of_bounds { None } else { Some((storage, index)) }
    }
}

/// The underlying object of the storage operand `base`, and the byte offset into it.
pub fn resolve_storage_base(
    addresses: &mut AddressAnalysis,
    base: Value,
) -> (UnderlyingObject, u64) {
    let address = addresses.resolve(base);
    match address.offset.map(u64::try_from) {
        Some(Ok(offset)) => (address.underlying_object, offset),
        _ => (UnderlyingObject::Unknown(base), 0),
    }
}

impl Storage {
    fn new(function: Function, object: UnderlyingObject) -> Self {
        let name = function.format_object_name(object);
        let (size, is_target) =
            (function.compute_object_size(object), function.is_target_object(object));
        Storage {
            underlying_object: object,
            name,
            size,
            is_target,
            members: Vec::new(),
            subsets: Vec::new(),
        }
    }

    /// Sorts the members by offset, and merges overlapping ones into subsets in one sweep.
    fn form_subsets(&mut self) {
        self.members.sort_by_key(|member| (member.offset, std::cmp::Reverse(member.end)));
        for (index, member) in
            self.members.iter_mut().enumerate().filter(|(_, member)| member.end > member.offset)
        {
            let subset = match self.subsets.last_mut() {
                Some(last) if member.offset < last.bytes.end => last,
                _ => self
                    .subsets
                    .push_mut(Subset { bytes: member.offset..member.end, ..Subset::default() }),
            };
            subset.bytes.end = subset.bytes.end.max(member.end);
            subset.members.push(index);
            subset.contains_target |= member.is_target || self.is_target;
            subset.contains_descriptor |= member.contains_descriptor;
            subset.has_unknown_size |= member.size.is_none();
            member.subset = Some(self.subsets.len() - 1);
        }
    }

    pub fn iter_subset_members<'s>(
        &'s self,
        subset: &'s Subset,
    ) -> impl ExactSizeIterator<Item = &'s Member> {
        subset.members.iter().map(|&index| &self.members[index])
    }

    /// Finds a shortest chain of overlapping members between the members at indices `a` and `b`,
    /// which must be in one subset. The chain is sorted by offset, and is empty if the two overlap.
    pub(crate) fn find_overlap_chain(&self, a: usize, b: usize) -> Vec<&Member> {
        let (first, last) = (&self.members[a.min(b)], &self.members[a.max(b)]);
        debug_assert_eq!(first.subset, last.subset);
        let mut candidates = self.members.iter().peekable();
        let (mut chain, mut covered_end) = (Vec::new(), first.end);
        while covered_end <= last.offset {
            let overlapping =
                std::iter::from_fn(|| candidates.next_if(|member| member.offset < covered_end));
            let Some(next_member) = overlapping
                .max_by_key(|member| member.end)
                .filter(|next_member| next_member.end > covered_end)
            else {
                break;
            };
            covered_end = next_member.end;
            chain.push(next_member);
        }
        chain
    }
}

#[cfg(test)]
mod tests;
