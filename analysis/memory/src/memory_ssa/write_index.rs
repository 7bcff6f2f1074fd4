//! An index of MemoryDefs by address, so that a search for the clobbers of a location skips those
//! that write another object, or another range of the same object.

use std::{collections::BTreeMap, ops::Range};

use irlens_base::Name;
use irlens_llvm::{Inst, InstId, ModRef, Opcode, ValueId};
use rustc_hash::FxHashMap;

use crate::{
    alias::{AliasAnalysis, MemoryLocation, orders_every_location},
    effects::InstEffects,
    provenance::ObjectKind,
    underlying_object::UnderlyingObject,
};

/// Larger writes are not indexed by offset, which bounds the range of offsets that a query scans.
const MAX_INDEXED_BYTES: u64 = 64;
const ALL_OFFSETS: Range<i128> = i128::MIN..i128::MAX;

#[derive(Default)]
pub(crate) struct WriteIndex {
    by_root: FxHashMap<Root, RootWrites>,
    /// The roots that may point into any object, in insertion order.
    unidentified_roots: Vec<Root>,
    identified_roots: Vec<Root>,
    /// Calls that may write any escaped object.
    calls: Vec<InstId>,
    /// Instructions that may clobber any location.
    barriers: Vec<InstId>,
    /// One of the instructions that write `inaccessiblemem`.
    inaccessible_write: Option<InstId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Root {
    Global(Name),
    Local(ValueId),
    /// Any constant in the definition of a global alias. It has no id in this function.
    Aliasee,
}

#[derive(Default)]
struct RootWrites {
    by_offset: BTreeMap<i128, Vec<InstId>>,
    /// The writes with a variable offset, an unknown size, or more than `MAX_INDEXED_BYTES`.
    unindexed: Vec<InstId>,
}

/// The properties of a location by which it is indexed.
struct IndexKey<'a> {
    root: Root,
    identified_object: Option<(UnderlyingObject<'a>, ObjectKind)>,
    offset_and_size: Option<(i128, u64)>,
}

impl<'a> IndexKey<'a> {
    fn from_location(aliases: &AliasAnalysis<'_, 'a>, location: &MemoryLocation<'a>) -> Self {
        let (root_value, object, offset) = aliases.split_address(location.pointer);
        let root = match root_value.as_global() {
            Some(name) => Root::Global(name),
            None if std::ptr::eq(root_value.body, aliases.function.body) => {
                Root::Local(root_value.id)
            }
            None => {
                let root = Root::Aliasee;
                return IndexKey { root, identified_object: None, offset_and_size: None };
            }
        };
        let object = object
            .map(|object| (object, ObjectKind::from_underlying_object(aliases.function, &object)));
        IndexKey {
            root,
            identified_object: object.filter(|(_, kind)| kind.is_identified()),
            offset_and_size: offset.zip(location.size.bytes()),
        }
    }
}

impl WriteIndex {
    pub(crate) fn new<'a>(
        aliases: &AliasAnalysis<'_, 'a>,
        insts: impl Iterator<Item = Inst<'a>>,
    ) -> Self {
        let mut index = WriteIndex::default();
        for inst in insts {
            let Some(id) = inst.id() else { continue };
            let memory = InstEffects::from_inst(aliases.function.module, inst).memory;
            if memory.inaccessible.contains(ModRef::WRITE) {
                index.inaccessible_write = Some(id);
            }
            if !(memory.argument | memory.errno | memory.other).contains(ModRef::WRITE) {
                continue;
            }
            match (inst.as_call(), aliases.get_location(inst)) {
                _ if orders_every_location(inst) || inst.is_broken() => index.barriers.push(id),
                (Some(call), _)
                    if !aliases.may_unwind_memory(call) && !aliases.may_synchronize(call) =>
                {
                    if (memory.errno | memory.other).contains(ModRef::WRITE) {
                        index.calls.push(id);
                    }
                    for (access, argument) in aliases.iter_argument_locations(call) {
                        if (access & memory.argument).contains(ModRef::WRITE) {
                            index.insert_write(id, IndexKey::from_location(aliases, &argument));
                        }
                    }
                }
                (_, Some(_)) if inst.opcode() == Opcode::Load => {}
                (_, Some(location)) => {
                    index.insert_write(id, IndexKey::from_location(aliases, &location));
                }
                _ => index.barriers.push(id),
            }
        }
        index
    }

    fn insert_write(&mut self, write: InstId, key: IndexKey) {
        let writes = self.by_root.entry(key.root).or_insert_with(|| {
            match key.identified_object {
                Some(_) => self.identified_roots.push(key.root),
                None => self.unidentified_roots.push(key.root),
            }
            RootWrites::default()
        });
        match key.offset_and_size {
            Some((offset, size)) if size <= MAX_INDEXED_BYTES => {
                writes.by_offset.entry(offset).or_default().push(write);
            }
            _ => writes.unindexed.push(write),
        }
    }

    pub(crate) fn find_any_write(&self) -> Option<InstId> {
        let roots = self.unidentified_roots.iter().chain(&self.identified_roots);
        let rooted = roots.flat_map(|root| self.by_root[root].iter_writes(ALL_OFFSETS));
        let unrooted = self.barriers.iter().chain(&self.calls).chain(&self.inaccessible_write);
        unrooted.chain(rooted).next().copied()
    }

    /// A superset of the instructions that may write `location` under
    /// [`CrossIteration::No`](crate::alias::CrossIteration), the likeliest first. It may have
    /// duplicates.
    pub(crate) fn iter_clobber_candidates<'a>(
        &self,
        aliases: &AliasAnalysis<'_, 'a>,
        location: &MemoryLocation<'a>,
    ) -> impl Iterator<Item = InstId> + use<'_> {
        let IndexKey { root, identified_object, offset_and_size } =
            IndexKey::from_location(aliases, location);
        let offsets = offset_and_size.map_or(ALL_OFFSETS, |(offset, size)| {
            offset - i128::from(MAX_INDEXED_BYTES)..offset + i128::from(size)
        });
        let same_root = self.by_root.get(&root).map(|writes| writes.iter_writes(offsets));

        let is_unescaped_local = identified_object.is_some_and(|(object, kind)| {
            kind.is_local() && aliases.get_capture_info(object.value).has_only_direct_accesses()
        });
        let (calls, unidentified): (&[_], &[_]) =
            if is_unescaped_local { (&[], &[]) } else { (&self.calls, &self.unidentified_roots) };
        let identified = if identified_object.is_some() { &[][..] } else { &self.identified_roots };
        let roots = unidentified.iter().chain(identified).filter(move |&&other| other != root);
        let other_roots = roots.flat_map(|other| self.by_root[other].iter_writes(ALL_OFFSETS));
        let same_root = same_root.into_iter().flatten();
        same_root.chain(&self.barriers).chain(calls).chain(other_roots).copied()
    }
}

impl RootWrites {
    /// The writes that start in `offsets`, by descending offset, and then the unindexed ones.
    fn iter_writes(&self, offsets: Range<i128>) -> impl Iterator<Item = &InstId> {
        self.by_offset.range(offsets).rev().flat_map(|(_, writes)| writes).chain(&self.unindexed)
    }
}
