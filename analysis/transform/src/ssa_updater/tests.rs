//! Seeded properties that compare [`SsaUpdater`] with naive algorithms on random CFGs.

use std::{collections::BTreeSet, fmt::Write};

use irlens_db::{Document, DocumentOptions, Language};
use irlens_llvm::{BlockId, Inst, Opcode, cfg::FunctionAnalyses};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Definition, SsaContext, SsaUpdater};

const FUNCTION_COUNT: u64 = 400;

/// A function whose CFG may have irreducible cycles, duplicate edges and unreachable blocks.
/// Each store is a write of the variable.
fn generate_function(seed: u64) -> String {
    let mut rng = fastrand::Rng::with_seed(seed);
    let (block_count, store_period) = (rng.usize(1..16), rng.u8(1..8));
    let mut text = format!("define void @seed{seed}(ptr %p, i1 %c) {{\nbr label %b0\n");
    for block in 0..block_count {
        writeln!(text, "b{block}:").unwrap();
        for _ in 0..2 {
            if rng.u8(..=store_period) == 0 {
                text.push_str("store i8 0, ptr %p\n");
            }
        }
        let (next, target) = ((block + 1) % block_count, rng.usize(..block_count));
        match rng.u8(..10) {
            0 => writeln!(text, "ret void"),
            1..=2 => writeln!(text, "br label %b{target}"),
            _ => writeln!(text, "br i1 %c, label %b{next}, label %b{target}"),
        }
        .unwrap();
    }
    text + "}\n"
}

fn check_property(property: impl Fn(&FunctionAnalyses, &SsaUpdater)) {
    let text: String = (0..FUNCTION_COUNT).map(generate_function).collect();
    let document = Document::new(text, Language::Llvm, DocumentOptions::default());
    let mut function_count = 0;
    for chunk in document.chunks() {
        let module = chunk.module();
        for global in chunk.globals() {
            let function = FunctionAnalyses::new(&module, global);
            let is_write = |inst: &Inst| {
                inst.opcode() == Opcode::Store && function.cfg().is_reachable(inst.block().unwrap())
            };
            let context = SsaContext::new(&function);
            let writes = function.body.insts().filter(is_write).collect();
            property(&function, &SsaUpdater::new(&context, writes));
            function_count += 1;
        }
    }
    assert_eq!(function_count, FUNCTION_COUNT);
}

fn collect_predecessors(function: &FunctionAnalyses, block: BlockId) -> Vec<BlockId> {
    let cfg = function.cfg();
    cfg.get_predecessors(block).iter().copied().filter(|&from| cfg.is_reachable(from)).collect()
}

/// Executes random paths, and evaluates each phi on its incoming edge. Every queried definition
/// must evaluate to the write that executed last.
#[test]
fn definitions_evaluate_to_the_last_executed_write() {
    check_property(|function, updater| {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..8 {
            let (mut block, mut last_write) = (BlockId::ENTRY, Definition::LiveOnEntry);
            let mut phi_values = FxHashMap::default();
            for _ in 0..40 {
                let evaluate = |definition| match definition {
                    Definition::Phi(block) => phi_values[&block],
                    _ => definition,
                };
                for inst in function.body.iter_block_insts(block) {
                    let actual = evaluate(updater.get_definition_before(inst));
                    assert_eq!(actual, last_write, "@{}", function.global.name);
                    if let Some(index) = updater.writes.iter().position(|&write| write == inst) {
                        last_write = Definition::Write(index);
                    }
                }
                let live_out = evaluate(updater.get_definition_at_end(block));
                assert_eq!(live_out, last_write, "@{}", function.global.name);

                let Some(&successor) = rng.choice(function.cfg().get_successors(block)) else {
                    break;
                };
                phi_values.insert(successor, live_out);
                block = successor;
            }
        }
    });
}

#[test]
fn phis_are_exactly_the_iterated_dominance_frontier() {
    check_property(|function, updater| {
        let dominators = function.dominators();
        let is_in_frontier = |join: BlockId, block: BlockId| {
            let dominates = |other| block == other || dominators.strictly_dominates(block, other);
            collect_predecessors(function, join).into_iter().any(dominates)
                && !dominators.strictly_dominates(block, join)
        };
        let mut worklist = updater.writes.iter().filter_map(|write| write.block()).collect_vec();
        let mut expected = BTreeSet::new();
        while let Some(block) = worklist.pop() {
            let frontier = function.body.blocks().filter(|&join| is_in_frontier(join, block));
            worklist.extend(frontier.filter(|&join| expected.insert(join)));
        }
        let actual: BTreeSet<_> = updater.phi_blocks.iter().copied().collect();
        assert_eq!(actual, expected, "@{}", function.global.name);
    });
}
