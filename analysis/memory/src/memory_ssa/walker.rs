//! The clobber walker: a bounded depth-first search from a version of memory towards liveOnEntry.

use irlens_llvm::{BlockId, Inst, cfg::FunctionAnalyses};
use rustc_hash::FxHashSet;

use super::{
    MemorySsa,
    def_graph::{DefGraph, MemoryAccess},
};
use crate::alias::CrossIteration;

/// An item of a [`ClobberWalker`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WalkStep<'a> {
    Def(Inst<'a>),
    /// The MemoryPhi of this block. Its incoming accesses follow, the last one first.
    Phi(BlockId),
    LiveOnEntry,
    /// The step limit is exhausted, so the walk ends incomplete.
    LimitReached,
}

/// Yields each access that may precede the start once, the nearest on each path first.
pub struct ClobberWalker<'w, 'a> {
    function: &'w FunctionAnalyses<'a>,
    graph: &'w DefGraph,
    /// Paths end at this access, which is not yielded.
    stop_access: Option<MemoryAccess>,
    is_edge_live: &'w dyn Fn(BlockId, BlockId) -> bool,
    /// Each MemoryDef and each incoming edge of a MemoryPhi costs one step.
    remaining_steps: usize,
    /// The next access on the current path.
    next_access: Option<MemoryAccess>,
    /// The phis on the current path, each with the predecessors that remain to be visited.
    phi_stack: Vec<(BlockId, &'w [BlockId])>,
    visited: FxHashSet<MemoryAccess>,
    has_crossed_back_edge: bool,
}

/// The MemoryDefs on the paths between two instructions.
pub struct DefsBetween<'a> {
    pub defs: Vec<Inst<'a>>,
    /// Whether the walk to one of `defs` may have crossed a back edge.
    pub cross_iteration: CrossIteration,
}

impl MemorySsa {
    /// Walks from the defining access of `inst`, for at most `max_steps` MemoryDefs and phi edges.
    pub fn walk_from<'w, 'a>(
        &'w self,
        function: &'w FunctionAnalyses<'a>,
        inst: Inst<'a>,
        max_steps: usize,
    ) -> ClobberWalker<'w, 'a> {
        let graph = self.get_def_graph(function);
        ClobberWalker::new(function, graph, graph.get_defining_access(function, inst), max_steps)
    }

    /// The MemoryDefs that may execute between the last execution of `first` and `second`, which
    /// `first` must dominate. Returns `None` if the walk exceeds `max_steps`.
    pub fn collect_defs_between<'a>(
        &self,
        function: &FunctionAnalyses<'a>,
        first: Inst<'a>,
        second: Inst<'a>,
        max_steps: usize,
    ) -> Option<DefsBetween<'a>> {
        debug_assert!(function.inst_dominates(first, second));
        let stop_access = self.get_def_graph(function).get_access_after(function, first);
        let mut walker = self.walk_from(function, second, max_steps).with_stop_access(stop_access);
        let mut defs = Vec::new();
        for step in &mut walker {
            match step {
                WalkStep::Def(def) => defs.push(def),
                WalkStep::Phi(_) => {}
                WalkStep::LiveOnEntry | WalkStep::LimitReached => return None,
            }
        }
        let cross_iteration =
            if walker.has_crossed_back_edge { CrossIteration::Yes } else { CrossIteration::No };
        Some(DefsBetween { defs, cross_iteration })
    }
}

impl<'w, 'a> ClobberWalker<'w, 'a> {
    pub(crate) fn new(
        function: &'w FunctionAnalyses<'a>,
        graph: &'w DefGraph,
        start: MemoryAccess,
        max_steps: usize,
    ) -> Self {
        ClobberWalker {
            function,
            graph,
            stop_access: None,
            is_edge_live: &|_, _| true,
            remaining_steps: max_steps,
            next_access: Some(start),
            phi_stack: Vec::new(),
            visited: FxHashSet::default(),
            has_crossed_back_edge: false,
        }
    }

    pub(crate) fn with_stop_access(self, access: MemoryAccess) -> Self {
        ClobberWalker { stop_access: Some(access), ..self }
    }

    /// Skips the incoming edges of a MemoryPhi for which `is_edge_live(from, to)` is false.
    pub fn with_edge_filter(self, is_edge_live: &'w dyn Fn(BlockId, BlockId) -> bool) -> Self {
        ClobberWalker { is_edge_live, ..self }
    }

    /// Ends the current path at the MemoryDef that was yielded last. Other paths are still walked.
    pub fn prune_path(&mut self) {
        self.next_access = None;
    }

    /// Consumes one step. If none remains, ends the walk and returns false.
    fn consume_step(&mut self) -> bool {
        if self.remaining_steps == 0 {
            self.phi_stack.clear();
            return false;
        }
        self.remaining_steps -= 1;
        true
    }

    /// Removes the next incoming edge from `phi_stack`.
    fn pop_edge(&mut self) -> Option<(BlockId, BlockId)> {
        loop {
            let (block, predecessors) = self.phi_stack.last_mut()?;
            if let Some(&predecessor) = predecessors.split_off_last() {
                return Some((predecessor, *block));
            }
            self.phi_stack.pop();
        }
    }
}

impl<'a> Iterator for ClobberWalker<'_, 'a> {
    type Item = WalkStep<'a>;

    fn next(&mut self) -> Option<WalkStep<'a>> {
        let (function, graph) = (self.function, self.graph);
        loop {
            let Some(access) = self.next_access.take() else {
                let (from, to) = self.pop_edge()?;
                if !self.consume_step() {
                    return Some(WalkStep::LimitReached);
                }
                let cfg = function.cfg();
                if cfg.is_reachable(from) && (self.is_edge_live)(from, to) {
                    self.has_crossed_back_edge |= cfg.get_rpo_index(from) >= cfg.get_rpo_index(to);
                    self.next_access = Some(graph.get_exit_access(function, from));
                }
                continue;
            };
            if Some(access) == self.stop_access || !self.visited.insert(access) {
                continue;
            }
            return Some(match access {
                MemoryAccess::LiveOnEntry => WalkStep::LiveOnEntry,
                MemoryAccess::Def(_) if !self.consume_step() => WalkStep::LimitReached,
                MemoryAccess::Def(index) => {
                    let def = function.body.get_inst(graph.defs()[index as usize]);
                    self.next_access =
                        Some(graph.get_access_after_defs(function, def.block(), index as usize));
                    WalkStep::Def(def)
                }
                MemoryAccess::Phi(block) => {
                    self.phi_stack.push((block, function.cfg().get_predecessors(block)));
                    WalkStep::Phi(block)
                }
            });
        }
    }
}
