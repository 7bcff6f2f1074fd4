//! The instructions that access memory, listed so that those near an access, and their count, are
//! found without scanning the function.

use irlens_llvm::{Inst, InstId, ModRef, Opcode, cfg::FunctionAnalyses};
use itertools::{Either, Itertools};

use crate::{
    alias::AliasAnalysis,
    effects::{InstEffects, orders_other_memory},
};

#[derive(Default)]
pub(crate) struct AccessList {
    /// The instructions that may read or write accessible memory, in ascending order.
    accesses: Vec<InstId>,
    /// Those of `accesses` that may clobber a load.
    writes: Vec<InstId>,
    /// `writes`, each with the first index of its RPO interval, sorted. Unreachable ones come first.
    writes_by_interval: Vec<(Option<usize>, InstId)>,
}

impl AccessList {
    fn new(function: &FunctionAnalyses) -> Self {
        let mut list = AccessList::default();
        for inst in function.body.insts() {
            let memory = InstEffects::from_inst(function.module, inst).memory;
            let mod_ref = memory.argument | memory.errno | memory.other;
            let Some(id) = inst.id() else { continue };
            if !mod_ref.is_empty() {
                list.accesses.push(id);
            }

            // A volatile load has side effects, but clobbers nothing.
            let only_reads = inst.opcode() == Opcode::Load && !orders_other_memory(inst);
            if mod_ref.contains(ModRef::WRITE) && !only_reads {
                let interval = inst.block().and_then(|block| function.get_rpo_interval(block));
                list.writes.push(id);
                list.writes_by_interval
                    .push((interval.map(|interval| interval.first_rpo_index as usize), id));
            }
        }
        list.writes_by_interval.sort_unstable();
        list
    }
}

impl<'a> AliasAnalysis<'_, 'a> {
    /// The other instructions that could conflict with `access`, nearest in the text first, and
    /// their count. For a load they are the writes that may execute before it, those above it
    /// first; for any other instruction, all accesses.
    pub fn list_conflict_candidates(
        &self,
        access: Inst<'a>,
    ) -> (impl Iterator<Item = Inst<'a>>, usize) {
        let (function, reachability) = (self.function, self.reachability());
        let list = self.memory_ssa().access_list.get_or_init(|| AccessList::new(function));
        let is_load = access.opcode() == Opcode::Load;
        let ids = if is_load { &list.writes } else { &list.accesses };
        let (before, after) = ids.split_at(ids.partition_point(|&id| Some(id) < access.id()));
        let is_listed = after.first().is_some_and(|&id| Some(id) == access.id());
        let (before, after) = (before.iter().rev(), &after[usize::from(is_listed)..]);

        let to_inst = move |&id: &InstId| function.body.get_inst(id);
        let (candidates, count) = if is_load {
            let may_precede =
                move |&write: &Inst| reachability.is_potentially_reachable(write, access);
            // The writes that may precede `access` are a prefix of `writes_by_interval`.
            let count =
                list.writes_by_interval.partition_point(|(_, id)| may_precede(&to_inst(id)));
            (Either::Left(before.chain(after).map(to_inst).filter(may_precede)), count)
        } else {
            let index = access.id().map_or(0, InstId::as_u32);
            let distance = move |id: &InstId| id.as_u32().abs_diff(index);
            let nearest =
                before.merge_by(after, move |left, right| distance(left) <= distance(right));
            (Either::Right(nearest.map(to_inst)), ids.len())
        };
        let count = count - usize::from(is_listed);
        (candidates.take(count), count)
    }
}
