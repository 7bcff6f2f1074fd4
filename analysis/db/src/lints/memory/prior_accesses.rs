//! The accesses that dominate a given access and must overlap it.
//!
//! Accesses are keyed by their root, the variable part of their offset, and the words that they
//! cover. Only the nearest few under each key are compared, so each access costs constant time.

use std::cmp::Reverse;

use irlens_llvm::{Inst, Opcode, Value, cfg::FunctionAnalyses};
use irlens_memory::{
    alias::{AliasAnalysis, CrossIteration, MemoryLocation},
    memory_ssa::AccessTable,
    pointer_decomposition::{DecomposedPointer, Term},
};
use smallvec::SmallVec;

const WORD_BYTES: i128 = 8;
/// How many words of a large access are indexed.
const MAX_WORDS: usize = 4;
/// How many prior accesses to one word are compared.
const MAX_PRIOR_ACCESSES: usize = 12;
/// How many MemoryDefs and phi edges may lie between two accesses.
const MAX_WALK_STEPS: usize = 512;

/// An access that dominates the current one and overlaps it.
#[derive(Clone, Copy)]
pub(super) struct PriorAccess<'a> {
    pub(super) inst: Inst<'a>,
    /// The offset of the current access from this one, in bytes.
    pub(super) distance: i128,
    sequence_number: u32,
}

/// The nearest of `prior_accesses` that writes, if it is a `store`.
pub(super) fn find_last_store<'a>(prior_accesses: &[PriorAccess<'a>]) -> Option<PriorAccess<'a>> {
    let write = prior_accesses.iter().find(|access| access.inst.opcode() != Opcode::Load);
    write.copied().filter(|write| write.inst.opcode() == Opcode::Store)
}

/// Whether a MemoryDef that satisfies `is_relevant` may clobber the location of `second` after
/// `first`, which dominates it. `!tbaa` tags are ignored. Returns true if the walk exceeds its limit.
pub(super) fn is_clobbered_between<'a>(
    aliases: &AliasAnalysis<'_, 'a>,
    first: Inst<'a>,
    second: Inst<'a>,
    is_relevant: impl Fn(Inst) -> bool,
) -> bool {
    let Some(location) = aliases.get_location(second) else { return true };
    let location = MemoryLocation { tag: None, ..location };
    let between =
        aliases.memory_ssa().collect_defs_between(aliases.function, first, second, MAX_WALK_STEPS);
    let Some(between) = between else { return true };
    let mut defs = between.defs.into_iter().filter(|&def| is_relevant(def));
    defs.any(|def| aliases.get_mod_ref(def, &location, CrossIteration::No).may_write())
}

/// A root, the variable part of an offset, and a word index.
type WordKey<'a> = (Value<'a>, SmallVec<Term<'a>, 1>, i128);

#[derive(Clone, Copy)]
struct AccessedRange {
    start: i128,
    size: u64,
    sequence_number: u32,
}

#[derive(Default)]
pub(super) struct OverlapIndex<'a> {
    table: AccessTable<'a, WordKey<'a>, AccessedRange>,
    access_count: u32,
    /// The buffer for the result of `insert_access`.
    overlapping: Vec<PriorAccess<'a>>,
}

impl<'a> OverlapIndex<'a> {
    /// Records `access`, and returns its prior accesses, the nearest first. Accesses must be
    /// inserted in a preorder of the dominator tree.
    pub(super) fn insert_access(
        &mut self,
        function: &FunctionAnalyses<'a>,
        access: Inst<'a>,
        address: &DecomposedPointer<'a>,
        size: u64,
    ) -> &[PriorAccess<'a>] {
        self.overlapping.clear();
        let Some(offset) = &address.offset else { return &[] };
        if address.index_bits > 64 {
            return &[];
        }
        self.access_count += 1;
        let (start, end) = (offset.constant, offset.constant + i128::from(size));
        let range = AccessedRange { start, size, sequence_number: self.access_count };
        let words = start.div_euclid(WORD_BYTES)..=(end - 1).div_euclid(WORD_BYTES);
        for word in words.take(MAX_WORDS) {
            let key = (address.root.value, SmallVec::from(&offset.terms[..]), word);
            let dominating = self.table.insert(function, key, access, range);
            for &(inst, prior) in dominating.iter().rev().take(MAX_PRIOR_ACCESSES) {
                if prior.start < end && start < prior.start + i128::from(prior.size) {
                    let (distance, sequence_number) = (start - prior.start, prior.sequence_number);
                    self.overlapping.push(PriorAccess { inst, distance, sequence_number });
                }
            }
        }
        self.overlapping.sort_unstable_by_key(|prior| Reverse(prior.sequence_number));
        &self.overlapping
    }
}
