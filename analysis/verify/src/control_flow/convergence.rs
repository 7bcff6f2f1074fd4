//! Convergence control tokens.

use cranelift_entity::SecondaryMap;
use irlens_base::code;
use irlens_llvm::{
    AttrKind, AttributeIndex, BlockId, Call, Inst,
    cfg::{FunctionAnalyses, LoopId},
};
use rustc_hash::FxHashSet;

use crate::{
    attributes::call_has_fn_attr,
    error::{VerifierError, VerifierResult, ensure},
    instructions::bundles,
};

code! {
    /// A convergence control token is misused. In a function that has one, every convergent call
    /// needs a `"convergencectrl"` bundle. Convergence regions must be well nested, and a token
    /// defined outside a loop may be used in it only by one `@llvm.experimental.convergence.loop`
    /// in the header.
    CONVERGENCE_CONTROL = "convergence-control", Error, ll:
        "define void @f() {\n  %t = call token @llvm.experimental.convergence.entry()\n  ret void\n}";
}

/// Returns `entry`, `anchor` or `loop` if `inst` calls that convergence control intrinsic.
#[inline]
fn get_control_intrinsic_name(inst: Inst) -> Option<&'static str> {
    inst.intrinsic_name()?.strip_prefix("experimental.convergence.")
}

#[inline]
pub(crate) fn is_convergence_control_intrinsic(inst: Inst) -> bool {
    get_control_intrinsic_name(inst).is_some()
}

fn find_control_token(call: Call<'_>) -> Option<Inst<'_>> {
    bundles::find_bundle_operand(call, "convergencectrl")?
        .as_inst()
        .filter(|&defining_inst| is_convergence_control_intrinsic(defining_inst))
}

/// Checks a function that defines at least one convergence control token.
pub(crate) fn check_convergence(function: &FunctionAnalyses) -> VerifierResult {
    for block in function.body.blocks() {
        let mut follows_convergent = false;
        for call in function.body.iter_block_insts(block).filter_map(Inst::as_call) {
            check_call(function, call, follows_convergent)?;
            follows_convergent |= call_has_fn_attr(function.module, call, AttrKind::Convergent);
        }
    }
    check_regions(function)
}

fn check_call(function: &FunctionAnalyses, call: Call, follows_convergent: bool) -> VerifierResult {
    let has_token = call.get_bundle("convergencectrl").is_some();
    let is_convergent = || {
        function
            .module
            .get_attribute(function.global, AttributeIndex::Function, AttrKind::Convergent)
            .is_some()
    };
    let reason = match get_control_intrinsic_name(call.inst) {
        Some("entry") if !is_convergent() => "is only allowed in a `convergent` function",
        Some("entry") if call.inst.block() != Some(BlockId::ENTRY) => {
            "is only allowed in the entry block"
        }
        Some("entry" | "loop") if follows_convergent => {
            "must be the first convergent operation in its block"
        }
        Some("entry" | "anchor") if has_token => "cannot have a \"convergencectrl\" bundle",
        Some("loop") if !has_token => "requires a \"convergencectrl\" bundle",
        None if !has_token && call_has_fn_attr(function.module, call, AttrKind::Convergent) => {
            "is convergent and the function uses controlled convergence, so the call requires a \"convergencectrl\" bundle"
        }
        _ => return Ok(()),
    };
    let message = format!("`{}` {reason}", call.callee());
    Err(VerifierError::new(&CONVERGENCE_CONTROL, call.inst.uses().get_in_bounds(0).range, message))
}

/// Checks that regions are well nested: a use of a token ends the regions of all later tokens.
fn check_regions(function: &FunctionAnalyses) -> VerifierResult {
    let mut live_in: SecondaryMap<BlockId, Option<Vec<Inst>>> = SecondaryMap::new();
    let (mut hearts, is_reducible) = (FxHashSet::default(), is_reducible(function));
    for &block in function.cfg().reverse_postorder() {
        let mut live = live_in[block].take().unwrap_or_default();
        for call in function.body.iter_block_insts(block).filter_map(Inst::as_call) {
            if let Some(token) =
                find_control_token(call).filter(|&token| function.inst_dominates(token, call.inst))
            {
                let depth = live.iter().rposition(|&other| other == token);
                ensure!(
                    depth.is_some(),
                    CONVERGENCE_CONTROL,
                    call.inst.uses().get_in_bounds(0).range,
                    "convergence regions are not well nested: the region of `{}` ended at a use of an outer token",
                    token.value()
                );
                live.truncate(depth.map_or(0, |depth| depth + 1));
                check_loop_use(function, call, token, &mut hearts)?;
                ensure!(
                    is_reducible || !is_in_irreducible_cycle(function, block, token),
                    CONVERGENCE_CONTROL,
                    call.inst.uses().get_in_bounds(0).range,
                    "convergence token `{}` cannot be used in an irreducible cycle that does not contain its definition",
                    token.value()
                );
            }
            if is_convergence_control_intrinsic(call.inst) {
                live.push(call.inst);
            }
        }

        // A token is live in a successor if it is live out of all its predecessors.
        for &next in function.cfg().get_successors(block) {
            let dominates_successor = |token: &&Inst| {
                token.block().is_some_and(|defining_block| {
                    function.dominators().dominates(defining_block, next)
                })
            };
            match &mut live_in[next] {
                Some(live_tokens) => live_tokens.retain(|token| {
                    live.binary_search_by_key(&get_token_order(function, *token), |live_token| {
                        get_token_order(function, *live_token)
                    })
                    .is_ok()
                }),
                unvisited => {
                    *unvisited =
                        Some(live.iter().take_while(dominates_successor).copied().collect())
                }
            }
        }
    }
    Ok(())
}

/// Returns the sort key of `token`. Live tokens form a dominance chain, so they are sorted by it.
fn get_token_order(function: &FunctionAnalyses, token: Inst) -> impl Ord + use<> {
    (token.block().and_then(|block| function.cfg().get_rpo_index(block)), token.id())
}

fn check_loop_use(
    function: &FunctionAnalyses,
    call: Call,
    token: Inst,
    hearts: &mut FxHashSet<LoopId>,
) -> VerifierResult {
    let Some((block, defining_block)) = call.inst.block().zip(token.block()) else { return Ok(()) };
    let enclosing_loops =
        std::iter::successors(function.loops().get_innermost_loop(block), |inner| inner.parent());
    let Some(entered_loop) = enclosing_loops
        .take_while(|enclosing_loop| !enclosing_loop.contains(defining_block))
        .last()
    else {
        return Ok(());
    };
    let (range, token) = (call.inst.uses().get_in_bounds(0).range, token.value());
    ensure!(
        get_control_intrinsic_name(call.inst) == Some("loop") && entered_loop.header() == block,
        CONVERGENCE_CONTROL,
        range,
        "convergence token `{token}` is defined outside this loop, so only `@llvm.experimental.convergence.loop` in the header `{}` may use it",
        function.body.get_label(entered_loop.header())
    );
    ensure!(
        hearts.insert(entered_loop.id),
        CONVERGENCE_CONTROL,
        range,
        "second use of a convergence token defined outside this loop (`{token}`): expected at most one cycle heart"
    );
    Ok(())
}

/// Whether every cycle is a natural loop.
fn is_reducible(function: &FunctionAnalyses) -> bool {
    let cfg = function.cfg();
    cfg.reverse_postorder().iter().all(|&from| {
        let mut retreating_edges = cfg
            .get_successors(from)
            .iter()
            .filter(|&&to| cfg.get_rpo_index(to) <= cfg.get_rpo_index(from));
        retreating_edges.all(|&to| function.dominators().dominates(to, from))
    })
}

/// Whether `block` is in a cycle that excludes the definition of `token` and has a back edge from a
/// block that `block` does not dominate.
fn is_in_irreducible_cycle(function: &FunctionAnalyses, block: BlockId, token: Inst) -> bool {
    let mut visited: FxHashSet<BlockId> = token.block().into_iter().collect();
    let mut worklist = Vec::from_iter(visited.insert(block).then_some(block));
    while let Some(from) = worklist.pop() {
        let next = function.cfg().get_successors(from);
        if next.contains(&block) && !function.dominators().dominates(block, from) {
            return true;
        }
        worklist.extend(next.iter().filter(|&&to| visited.insert(to)));
    }
    false
}
