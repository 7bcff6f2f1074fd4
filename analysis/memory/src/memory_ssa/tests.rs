//! Seeded properties that compare MemorySSA with a search over the instructions of every path.

use std::{collections::BTreeSet, fmt::Write};

use irlens_llvm::{BlockId, Inst, InstId, Opcode, cfg::FunctionAnalyses};
use itertools::Itertools;

use super::{AccessTable, MemorySsa, WalkStep, WriteIndex, def_graph::MemoryAccess};
use crate::{
    alias::{AliasAnalysis, CrossIteration},
    speculation::{
        Deallocation, Deallocators, ProgramPoint, SpeculationAnalysis, lifetime::FactPosition,
    },
    test_support::with_function,
};

const SEED_COUNT: u64 = 150;
const POINTERS: [&str; 6] = ["%p", "%p4", "%q", "%local", "%local4", "@global"];

/// A function whose CFG may have irreducible cycles, parallel edges and unreachable blocks.
fn generate_function(seed: u64) -> String {
    let mut rng = fastrand::Rng::with_seed(seed);
    let block_count = rng.usize(2..12);
    let mut text = "define void @f(ptr %p, ptr %q, i1 %c) {
          %local = alloca i64
          %local4 = getelementptr i8, ptr %local, i64 4
          %p4 = getelementptr i8, ptr %p, i64 4
          br label %b0\n"
        .to_owned();
    for block in 0..block_count {
        writeln!(text, "b{block}:").unwrap();
        for index in 0..rng.usize(0..4) {
            let pointer = POINTERS[rng.usize(..POINTERS.len())];
            let ty = if rng.bool() { "i32" } else { "i64" };
            match rng.u8(0..8) {
                0 => writeln!(text, "call void @opaque()"),
                1..=3 => writeln!(text, "store {ty} 0, ptr {pointer}"),
                _ => writeln!(text, "%v{block}.{index} = load {ty}, ptr {pointer}"),
            }
            .unwrap();
        }
        let (next, target) = ((block + 1) % block_count, rng.usize(..block_count));
        match rng.u8(0..10) {
            0 => writeln!(text, "ret void"),
            1..=2 => writeln!(text, "br label %b{target}"),
            _ => writeln!(text, "br i1 %c, label %b{next}, label %b{target}"),
        }
        .unwrap();
    }
    text + "}\ndeclare void @opaque()\n@global = global i64 0\n"
}

fn check_property(property: impl Fn(&FunctionAnalyses, u64)) {
    for seed in 0..SEED_COUNT {
        with_function(generate_function(seed), |function| property(function, seed));
    }
}

fn is_write(inst: Inst) -> bool {
    matches!(inst.opcode(), Opcode::Store | Opcode::Call)
}

fn collect_reachable_insts<'a>(function: &FunctionAnalyses<'a>) -> Vec<Inst<'a>> {
    let blocks = function.dominators().preorder().iter();
    blocks.flat_map(|&block| function.body.iter_block_insts(block)).collect()
}

fn collect_dominating_pairs<'a>(function: &FunctionAnalyses<'a>) -> Vec<(Inst<'a>, Inst<'a>)> {
    let insts = collect_reachable_insts(function);
    let pairs = insts.iter().copied().cartesian_product(insts.clone());
    pairs.filter(|&(first, second)| function.inst_dominates(first, second)).collect()
}

/// The instructions on the paths backward from `start`, each path up to and including the first
/// instruction that satisfies `is_end`. `None` represents the function's entry.
fn search_backward<'a>(
    function: &FunctionAnalyses<'a>,
    start: Inst<'a>,
    is_end: impl Fn(Inst<'a>) -> bool,
) -> BTreeSet<Option<InstId>> {
    let (body, cfg) = (function.body, function.cfg());
    let (mut visited, mut worklist) = (BTreeSet::new(), vec![start]);
    while let Some(inst) = worklist.pop() {
        let block = inst.block().unwrap();
        let previous = match body.iter_block_insts(block).take_while(|&other| other != inst).last()
        {
            Some(previous) => vec![previous],
            None => (cfg.get_predecessors(block).iter().filter(|&&from| cfg.is_reachable(from)))
                .map(|&from| body.get_terminator(from).unwrap())
                .collect(),
        };
        if previous.is_empty() {
            visited.insert(None);
        }
        let unvisited = previous.into_iter().filter(|previous| visited.insert(previous.id()));
        worklist.extend(unvisited.filter(|&previous| !is_end(previous)));
    }
    visited
}

/// The instructions that may execute after the last execution of `first` and before `second`.
fn find_insts_between<'a>(
    function: &FunctionAnalyses<'a>,
    first: Inst<'a>,
    second: Inst<'a>,
) -> Vec<Inst<'a>> {
    let ids = search_backward(function, second, |inst| inst == first).into_iter();
    ids.map(|id| function.body.get_inst(id.unwrap())).filter(|&inst| inst != first).collect()
}

#[test]
fn memory_ssa_is_send_and_sync() {
    fn assert_shareable<T: Send + Sync + 'static>() {}
    assert_shareable::<MemorySsa>();
}

#[test]
fn defs_between_match_path_search() {
    check_property(|function, seed| {
        let memory_ssa = MemorySsa::new(function);
        for (first, second) in collect_dominating_pairs(function) {
            let mut expected = find_insts_between(function, first, second);
            expected.retain(|&inst| is_write(inst));
            let between = memory_ssa.collect_defs_between(function, first, second, usize::MAX);
            let mut actual = between.unwrap().defs;
            actual.sort_by_key(|def| def.id());
            assert_eq!(actual, expected, "seed {seed}");
        }
    });
}

#[test]
fn pruned_walk_yields_nearest_clobber_of_each_path() {
    check_property(|function, seed| {
        let aliases = AliasAnalysis::new(function);
        for access in collect_reachable_insts(function) {
            let Some(location) = aliases.get_location(access) else { continue };
            let is_clobber =
                |inst| aliases.get_mod_ref(inst, &location, CrossIteration::No).may_write();
            let mut expected = search_backward(function, access, is_clobber);
            expected.retain(|id| id.is_none_or(|id| is_clobber(function.body.get_inst(id))));

            let mut actual = BTreeSet::new();
            let mut walker = aliases.memory_ssa().walk_from(function, access, usize::MAX);
            while let Some(step) = walker.next() {
                match step {
                    WalkStep::Def(def) if is_clobber(def) => {
                        assert!(actual.insert(def.id()), "seed {seed}");
                        walker.prune_path();
                    }
                    WalkStep::LiveOnEntry => assert!(actual.insert(None), "seed {seed}"),
                    _ => assert_ne!(step, WalkStep::LimitReached),
                }
            }
            assert_eq!(actual, expected, "seed {seed}");
        }
    });
}

#[test]
fn phis_merge_distinct_definitions() {
    check_property(|function, seed| {
        let memory_ssa = MemorySsa::new(function);
        for inst in collect_reachable_insts(function) {
            let mut reaching = search_backward(function, inst, is_write);
            reaching.retain(|id| id.is_none_or(|id| is_write(function.body.get_inst(id))));
            let access = memory_ssa.get_def_graph(function).get_defining_access(function, inst);
            assert_eq!(matches!(access, MemoryAccess::Phi(_)), reaching.len() > 1, "seed {seed}");
        }
    });
}

#[test]
fn deallocation_search_matches_path_search() {
    check_property(|function, seed| {
        let speculation = SpeculationAnalysis::new(function);
        for (first, second) in collect_dominating_pairs(function) {
            // The fact is stated before `first`, so `first` itself may deallocate.
            let mut calls = find_insts_between(function, first, second);
            calls.push(first);
            calls.retain(|inst| inst.opcode() == Opcode::Call);
            let (start, point) =
                (FactPosition::before_inst(first), ProgramPoint::before_inst(second));
            match speculation.find_deallocation_between(Deallocators::FREE, start, point) {
                Some(Deallocation::At(call)) => assert!(calls.contains(&call), "seed {seed}"),
                Some(Deallocation::SearchLimit) => panic!("seed {seed} exceeded the step limit"),
                None => assert!(calls.is_empty(), "seed {seed}"),
            }
        }
    });
}

#[test]
fn access_table_returns_all_dominating_accesses() {
    check_property(|function, seed| {
        let get_pointer = |inst: Inst| Some(inst.accessed_pointer_and_type()?.0.id);
        let (insts, mut table) = (collect_reachable_insts(function), AccessTable::default());
        for &access in insts.iter().filter(|&&inst| get_pointer(inst).is_some()) {
            let is_prior = |&prior: &Inst| {
                get_pointer(prior) == get_pointer(access) && function.inst_dominates(prior, access)
            };
            let expected = insts.iter().copied().filter(is_prior).map(|prior| (prior, ()));
            let actual = table.insert(function, get_pointer(access), access, ());
            assert_eq!(actual, expected.collect_vec(), "seed {seed}");
        }
    });
}

#[test]
fn write_index_omits_no_clobber() {
    check_property(|function, seed| {
        let aliases = AliasAnalysis::new(function);
        let index = WriteIndex::new(&aliases, function.body.insts());
        for location in function.body.insts().filter_map(|inst| aliases.get_location(inst)) {
            let candidates = index.iter_clobber_candidates(&aliases, &location).collect_vec();
            for inst in function.body.insts() {
                let is_clobber =
                    aliases.get_mod_ref(inst, &location, CrossIteration::No).may_write();
                assert!(!is_clobber || candidates.contains(&inst.id().unwrap()), "seed {seed}");
            }
        }
    });
}

const LOOP_WITH_STORE: &str = "define void @f(ptr %p, i1 %c) {
entry:
  store i32 0, ptr %p
  br label %loop
loop:
  %v = load i32, ptr %p
  store i32 1, ptr %p
  br i1 %c, label %loop, label %exit
exit:
  ret void
}";

#[test]
fn walk_reports_back_edge_and_step_limit() {
    with_function(LOOP_WITH_STORE.to_owned(), |function| {
        let (memory_ssa, insts) = (MemorySsa::new(function), function.body.insts().collect_vec());
        let collect_defs = |first: usize, second: usize, max_steps| {
            let between = memory_ssa.collect_defs_between(
                function,
                insts[first],
                insts[second],
                max_steps,
            )?;
            Some((between.defs, between.cross_iteration))
        };
        // Two phi edges and one MemoryDef lie between the first store and the load.
        assert_eq!(collect_defs(0, 2, 3), Some((vec![insts[3]], CrossIteration::Yes)));
        assert_eq!(collect_defs(0, 2, 2), None);
        assert_eq!(collect_defs(2, 5, 1), Some((vec![insts[3]], CrossIteration::No)));
    });
}

#[test]
fn edge_filter_skips_incoming_access() {
    with_function(LOOP_WITH_STORE.to_owned(), |function| {
        let (memory_ssa, insts) = (MemorySsa::new(function), function.body.insts().collect_vec());
        let is_edge_live = |from, _| from == BlockId::ENTRY;
        let walker = memory_ssa.walk_from(function, insts[2], 10).with_edge_filter(&is_edge_live);
        let phi = WalkStep::Phi(insts[2].block().unwrap());
        assert_eq!(walker.collect_vec(), [phi, WalkStep::Def(insts[0]), WalkStep::LiveOnEntry]);
    });
}
