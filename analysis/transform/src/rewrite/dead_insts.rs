//! Deletes the instructions that a pass left unused, and discards unused new values.

use irlens_llvm::{Inst, InstId};
use rustc_hash::FxHashMap;

use super::{
    CodeFragment, InsertedInst, Rewrite, ValueRef, get_inst_id, is_patched, iter_metadata_values,
};

/// An instruction that is deleted if it is unused.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum DeadInstCandidate {
    Old(InstId),
    New(u32),
}

impl<'a> Rewrite<'a> {
    /// Counts uses in the rewritten code, so it must run after all changes are recorded.
    pub(super) fn remove_dead_candidates(&mut self) {
        let new_indices = self.insertions.iter().filter_map(|&(_, item)| match item {
            InsertedInst::New(index) => Some(index),
            InsertedInst::Moved(_) => None,
        });
        let new_values =
            new_indices.clone().filter(|&index| self.new_insts[index as usize].name.is_some());
        let mut worklist: Vec<DeadInstCandidate> = new_values
            .map(DeadInstCandidate::New)
            .chain(self.dead_candidates.iter().copied().map(DeadInstCandidate::Old))
            .collect();
        if worklist.is_empty() {
            return;
        }

        // Count the uses of each candidate.
        let mut use_counts: FxHashMap<DeadInstCandidate, u32> =
            worklist.iter().map(|&candidate| (candidate, 0)).collect();
        let retained_insts = self.function.body.insts().filter(|&inst| !self.is_deleted(inst));
        for user in retained_insts
            .map(|inst| DeadInstCandidate::Old(get_inst_id(inst)))
            .chain(new_indices.map(DeadInstCandidate::New))
        {
            self.visit_operands(user, &mut |operand| {
                _ = use_counts.get_mut(&operand).map(|count| *count += 1)
            });
        }

        // Delete unused candidates transitively.
        while let Some(candidate) = worklist.pop() {
            let old_inst = if let DeadInstCandidate::Old(id) = candidate {
                Some(self.function.body.get_inst(id))
            } else {
                None
            };
            if use_counts.get(&candidate) != Some(&0)
                || old_inst.is_some_and(|inst| self.is_deleted(inst))
            {
                continue;
            }
            use_counts.remove(&candidate);
            self.visit_operands(candidate, &mut |operand| {
                if let Some(count) = use_counts.get_mut(&operand) {
                    *count -= 1;
                    worklist.push(operand);
                }
            });
            old_inst.into_iter().for_each(|inst| self.delete(inst));
        }
        self.insertions.retain(|&(_, item)| match item {
            InsertedInst::New(index) => {
                self.new_insts[index as usize].name.is_none()
                    || use_counts.contains_key(&DeadInstCandidate::New(index))
            }
            InsertedInst::Moved(_) => true,
        });
    }

    fn visit_operands(&self, user: DeadInstCandidate, visit: &mut impl FnMut(DeadInstCandidate)) {
        let inst: Inst = match user {
            DeadInstCandidate::New(index) => {
                return self.visit_code(&self.new_insts[index as usize].code, visit);
            }
            DeadInstCandidate::Old(id) => self.function.body.get_inst(id),
        };
        let patches = self.get_patches(inst);
        for operand in inst.uses().iter().filter(|operand| !is_patched(patches, operand.range)) {
            self.visit_code(&[inst.body.get_value(operand.value).into()], visit);
        }
        patches.iter().for_each(|(_, code)| self.visit_code(code, visit));
        // A debug record does not keep an existing value alive, but it does keep a new one.
        for (value, _) in iter_metadata_values(inst) {
            if let ValueRef::New(_, index) = self.resolve_value(value) {
                visit(DeadInstCandidate::New(index));
            }
        }
    }

    fn visit_code(&self, code: &[CodeFragment<'a>], visit: &mut impl FnMut(DeadInstCandidate)) {
        for piece in code {
            let (CodeFragment::Value(value) | CodeFragment::Typed(value)) = *piece else {
                continue;
            };
            match self.resolve_value(value) {
                ValueRef::New(_, index) => visit(DeadInstCandidate::New(index)),
                ValueRef::Existing(old) => old
                    .as_inst()
                    .into_iter()
                    .for_each(|inst| visit(DeadInstCandidate::Old(get_inst_id(inst)))),
                ValueRef::Int(..) | ValueRef::Literal(..) => {}
            }
        }
    }
}
