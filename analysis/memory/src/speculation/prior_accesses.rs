//! The loads and stores of an address that dominate a program point.

use irlens_llvm::{BlockId, Flags, Inst, Opcode, Value, cfg::FunctionAnalyses};
use smallvec::SmallVec;

use super::{LoadAccess, ProgramPoint, SpeculationAnalysis, poison::CallConstraints};
use crate::{
    memory_ssa::AccessTable,
    pointer_decomposition::{Offset, PointerStep, decompose_shallow},
};

/// How many dominators are searched for an access, and how many accesses to the address in each.
const MAX_DOMINATORS: usize = 8;
const MAX_CANDIDATES: usize = 32;

/// A canonical address, so that two pointers with the same computation are equal.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct AccessKey<'a> {
    root: Value<'a>,
    offset: Offset<'a>,
    /// Each non-zero offset that is added to the result of a cast, after the number of casts that
    /// follow it. An offset does not commute with a cast that changes the representation.
    offsets_after_casts: Vec<(usize, Offset<'a>)>,
}

/// The casts in the derivation of an address, other than declared no-ops.
type AddressSpacePath = SmallVec<(u32, u32), 2>;

pub(crate) struct PriorAccess<'a> {
    pub(crate) inst: Inst<'a>,
    pub(crate) read: LoadAccess<'a>,
    /// Its pointer is derived through the same casts as the queried pointer.
    pub(super) has_same_casts: bool,
}

/// The non-volatile loads and stores of one block. Blocks are indexed on demand, so one query is
/// cheap in a long function.
pub(super) type BlockAccessTable<'a> =
    AccessTable<'a, AccessKey<'a>, (LoadAccess<'a>, AddressSpacePath)>;

fn build_access_table<'a>(function: &FunctionAnalyses<'a>, block: BlockId) -> BlockAccessTable<'a> {
    let mut table = AccessTable::default();
    let is_nonvolatile_access = |inst: &Inst| {
        matches!(inst.opcode(), Opcode::Load | Opcode::Store)
            && !inst.flags().contains(Flags::VOLATILE)
    };
    for inst in function.body.iter_block_insts(block).filter(is_nonvolatile_access) {
        let Some(read) = LoadAccess::from_access(function.module, inst) else { continue };
        let (address, casts) = compute_address(function, read.pointer);
        table.insert(function, address, inst, (read, casts));
    }
    table
}

impl<'a> SpeculationAnalysis<'_, 'a> {
    /// The accesses to the address of `pointer` that dominate `point`, the nearest first.
    pub(crate) fn iter_prior_accesses(
        &self,
        pointer: Value<'a>,
        point: ProgramPoint<'a>,
    ) -> impl Iterator<Item = PriorAccess<'a>> {
        let function = self.function;
        let (address, casts) = compute_address(function, pointer);
        let blocks = function.dominators().iter_ancestors(point.block()).take(MAX_DOMINATORS);
        blocks.flat_map(move |block| {
            let table =
                self.block_accesses.get_or_compute(block, || build_access_table(function, block));
            let chain = table.get_chain(&address);
            let end = chain
                .partition_point(|(inst, _)| block != point.block() || inst.id() < point.next.id());
            let nearest = chain[..end].iter().rev().take(MAX_CANDIDATES);
            Vec::from_iter(nearest.map(|&(inst, (read, ref prior_casts))| PriorAccess {
                inst,
                read,
                has_same_casts: prior_casts.iter().eq(&casts),
            }))
        })
    }

    /// Whether LLVM's backward scan from `point` reaches `access`. It stops at the start of the
    /// block, and at a call that may write.
    pub(crate) fn is_in_upstream_scan_range(
        &self,
        access: Inst<'a>,
        point: ProgramPoint<'a>,
    ) -> bool {
        let Some((start, end)) = access.id().zip(point.next.id()) else { return false };
        let get_calls = || self.memory_ssa().get_call_def_graph(self.function);
        access.block() == Some(point.block())
            && get_calls().find_first_def(start.as_u32()..end.as_u32()).is_none()
    }
}

/// The walk stops at a step that may give poison for a reason other than its flags, since an access
/// through another pointer to the same address does not rule that out.
fn compute_address<'a>(
    function: &FunctionAnalyses<'a>,
    pointer: Value<'a>,
) -> (AccessKey<'a>, AddressSpacePath) {
    let layout = function.module.layout();
    let normalize = |offset: &mut Offset<'a>, pointer: Value<'a>| {
        offset.wrap(layout.index_bits(pointer.ty().address_space().unwrap_or(0)));
        offset.terms.sort_by_key(|term| term.index.id);
    };
    let (mut root, mut offset) = (pointer, Offset::default());
    let (mut casts, mut offsets_after_casts) = (AddressSpacePath::new(), Vec::new());
    for derivation in decompose_shallow(function, pointer).path {
        match &derivation.step {
            PointerStep::Gep(gep) if gep.iter_unscaled_indices().next().is_none() => {
                let Some(gep_offset) = &gep.offset else { break };
                let mut sum = offset.clone();
                sum.add_scaled(gep_offset, 1);
                normalize(&mut sum, root);
                // An index whose terms cancel may still be poison.
                let has_term = |index| sum.terms.iter().any(|term| term.index == index);
                if !gep_offset.terms.iter().all(|term| has_term(term.index)) {
                    break;
                }
                offset = sum;
            }
            &PointerStep::Cast { from, to, .. } => {
                let is_noop = layout.is_noop_cast(from, to);
                let commutes = is_noop && layout.index_bits(from) == layout.index_bits(to);
                if !commutes && offset != Offset::default() {
                    offsets_after_casts.push((casts.len(), std::mem::take(&mut offset)));
                }
                if !is_noop {
                    casts.push((from, to));
                }
            }
            &PointerStep::Identity { source, .. }
                if CallConstraints::from_result(function, derivation.value, source).is_none() => {}
            _ => break,
        }
        root = derivation.step.source().unwrap_or(root);
    }
    (AccessKey { root, offset, offsets_after_casts }, casts)
}
