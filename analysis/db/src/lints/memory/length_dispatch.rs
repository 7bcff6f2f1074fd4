//! Code that handles several lengths, applied to an object that is large enough only for the shorter ones.
//!
//! Unrolling a loop, or inlining a copy routine that branches on its length, gives one access per
//! length. On a small object the longer ones overrun it, and a correct program never reaches them.
//! It is recognized by a second access to the object, in bounds, that another test of the same value
//! selects.

use std::cell::OnceCell;

use irlens_llvm::{BlockId, Inst, Opcode, Value, cfg::FunctionAnalyses};
use irlens_memory::{
    effects::get_mem_intrinsic_length, out_of_bounds::find_out_of_bounds_access,
    pointer_decomposition::decompose_shallow,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::lints::paths::guards::{collect_inputs, list_guards};

/// How many of the nearest guards of each access are compared.
const MAX_GUARDS: usize = 2;
/// How many blocks with an in-bounds access are compared with one overrun, on each side of it.
const MAX_SIBLINGS: usize = 32;

pub(super) struct LengthDispatch<'f, 'a> {
    function: &'f FunctionAnalyses<'a>,
    /// The blocks, in order, in which each object has an access that may be in bounds.
    valid_accesses: OnceCell<FxHashMap<Value<'a>, Vec<BlockId>>>,
}

impl<'f, 'a> LengthDispatch<'f, 'a> {
    pub(super) fn new(function: &'f FunctionAnalyses<'a>) -> Self {
        LengthDispatch { function, valid_accesses: OnceCell::new() }
    }

    /// Whether the overrun of `object` in `block`, which ends at byte `end`, is such a longer case.
    pub(super) fn is_guarded_by_length_check(
        &self,
        object: Value<'a>,
        block: BlockId,
        end: i128,
    ) -> bool {
        let function = self.function;
        let mut guards = list_guards(function, block).take(MAX_GUARDS).peekable();
        if guards.peek().is_none() {
            return false;
        }
        let accesses = self.valid_accesses.get_or_init(|| index_valid_accesses(function));
        let Some(blocks) = accesses.get(&object) else { return false };
        let first = blocks.partition_point(|&sibling| sibling < block).saturating_sub(MAX_SIBLINGS);
        let siblings = || blocks[first..].iter().copied().take(2 * MAX_SIBLINGS);

        guards.any(|guard| {
            let inputs: FxHashSet<_> = collect_inputs(guard).into_iter().collect();
            let is_multiway = guard.opcode() == Opcode::Switch || compares_with_length(guard, end);
            siblings().any(|sibling| {
                list_guards(function, sibling).take(MAX_GUARDS).any(|other| {
                    if other == guard {
                        return is_multiway && !function.dominators().dominates(sibling, block);
                    }
                    collect_inputs(other).iter().any(|input| inputs.contains(input))
                })
            })
        })
    }
}

/// Whether `guard` compares a value with `length`, as `value >= length` or `value > length - 1`.
fn compares_with_length(guard: Inst, length: i128) -> bool {
    let limit = guard.get_operand(0).and_then(|condition| {
        condition.as_inst_with_opcode(Opcode::ICmp)?.get_operand(1)?.as_int()
    });
    limit.is_some_and(|limit| (length.saturating_sub(1)..=length).contains(&limit.into()))
}

fn index_valid_accesses<'a>(function: &FunctionAnalyses<'a>) -> FxHashMap<Value<'a>, Vec<BlockId>> {
    let mut blocks: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for inst in function.body.insts().filter(|inst| !inst.is_broken()) {
        let Some(block) = inst.block() else { continue };
        let scalar_access = inst
            .accessed_pointer_and_type()
            .and_then(|(pointer, ty)| Some((pointer, function.module.store_size(ty)?)));
        // A `memcpy` of a variable length counts as its shortest case.
        let intrinsic_accesses = inst.as_call().and_then(|call| {
            let bytes = get_mem_intrinsic_length(call)?.as_uint().unwrap_or(1);
            Some(
                call.arguments()
                    .filter(|argument| argument.ty().is_pointer())
                    .map(move |pointer| (pointer, bytes)),
            )
        });
        for (pointer, bytes) in
            scalar_access.into_iter().chain(intrinsic_accesses.into_iter().flatten())
        {
            let address = decompose_shallow(function, pointer);
            if find_out_of_bounds_access(function, &address, bytes).is_none() {
                let object_blocks = blocks.entry(address.root.value).or_default();
                if object_blocks.last() != Some(&block) {
                    object_blocks.push(block);
                }
            }
        }
    }
    blocks
}
