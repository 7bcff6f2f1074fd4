//! Store-to-load forwarding: the values that a load may return.

use std::cell::RefCell;

use irlens_base::AliasResult;
use irlens_llvm::{BlockId, Inst, Opcode, Value, cfg::FunctionAnalyses};
use irlens_memory::{
    alias::{AliasAnalysis, CrossIteration, MemoryLocation},
    effects::is_simple,
    memory_ssa::WalkStep,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// How many MemoryDefs and phi edges are walked for one load.
const MAX_WALK_STEPS: usize = 512;

pub(crate) type StoredValues<'a> = SmallVec<Value<'a>, 2>;

pub(crate) struct StoreToLoadForwarding<'f, 'a> {
    aliases: AliasAnalysis<'f, 'a>,
    /// The result of `find_only_store` for each `alloca`.
    only_stores: RefCell<FxHashMap<Value<'a>, Option<Inst<'a>>>>,
    loads: RefCell<FxHashMap<Value<'a>, StoredValues<'a>>>,
}

impl<'f, 'a> StoreToLoadForwarding<'f, 'a> {
    pub(crate) fn new(function: &'f FunctionAnalyses<'a>) -> Self {
        let (only_stores, loads) = Default::default();
        StoreToLoadForwarding { aliases: AliasAnalysis::new(function), only_stores, loads }
    }

    /// The operand of each store that `load` may read. Empty if some path has no such store, or if
    /// `load` is not a simple load. Results are cached, so `is_edge_live` may only lose edges from
    /// one call to the next.
    pub(crate) fn find_stored_values(
        &self,
        load: Value<'a>,
        is_edge_live: impl Fn(BlockId, BlockId) -> bool,
    ) -> StoredValues<'a> {
        let Some(inst) = load
            .as_inst_with_opcode(Opcode::Load)
            .filter(|&inst| !inst.is_broken() && is_simple(inst))
        else {
            return StoredValues::new();
        };
        let search = || self.search_stores(inst, is_edge_live).unwrap_or_default();
        self.loads.borrow_mut().entry(load).or_insert_with(search).clone()
    }

    fn search_stores(
        &self,
        load: Inst<'a>,
        is_edge_live: impl Fn(BlockId, BlockId) -> bool,
    ) -> Option<StoredValues<'a>> {
        let (aliases, function) = (&self.aliases, self.aliases.function);
        let get_stored_value =
            |store: Inst<'a>| store.get_operand(0).filter(|value| value.ty() == load.ty());
        let slot = load.get_operand(0)?.strip_pointer_casts();
        if slot.as_inst_with_opcode(Opcode::Alloca).is_some() {
            let mut cache = self.only_stores.borrow_mut();
            let store = *cache.entry(slot).or_insert_with(|| find_only_store(function, slot));
            if let Some(store) = store.filter(|&store| function.inst_dominates(store, load)) {
                return Some([get_stored_value(store)?].into_iter().collect());
            }
        }

        // The `!tbaa` tags may be wrong, so the walk ignores them.
        let location = MemoryLocation { tag: None, ..aliases.get_location(load)? };
        let has_same_address = |other: MemoryLocation<'a>| {
            aliases.query_alias(&other, &location, CrossIteration::No).result == AliasResult::Must
        };
        let mut values = StoredValues::new();
        let walker = aliases.memory_ssa().walk_from(function, load, MAX_WALK_STEPS);
        let mut walker = walker.with_edge_filter(&is_edge_live);
        while let Some(step) = walker.next() {
            let def = match step {
                WalkStep::Def(def) => def,
                WalkStep::Phi(_) => continue,
                WalkStep::LiveOnEntry | WalkStep::LimitReached => return None,
            };
            if !aliases.get_mod_ref(def, &location, CrossIteration::No).may_write() {
                continue;
            }
            if def.opcode() != Opcode::Store || !has_same_address(aliases.get_location(def)?) {
                return None;
            }
            values.push(get_stored_value(def)?);
            walker.prune_path();
        }
        Some(values)
    }
}

/// The one store to `slot`, if every other use only loads from it. Front ends spill parameters to
/// such slots, and their loads may be beyond the walker's step limit.
fn find_only_store<'a>(function: &FunctionAnalyses<'a>, slot: Value<'a>) -> Option<Inst<'a>> {
    let (mut worklist, mut only_store) = (vec![slot], None);
    while let Some(pointer) = worklist.pop() {
        for user in function.iter_users(pointer) {
            match user.opcode() {
                _ if user.is_broken() => return None,
                Opcode::Load => {}
                Opcode::AddrSpaceCast | Opcode::BitCast => worklist.push(user.value()),
                Opcode::Store if only_store.is_none() && user.get_operand(0) != Some(pointer) => {
                    only_store = Some(user);
                }
                _ if matches!(user.intrinsic_name(), Some("lifetime.start" | "lifetime.end")) => {}
                _ => return None,
            }
        }
    }
    only_store
}
