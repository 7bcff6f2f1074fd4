//! The forest of natural loops. An irreducible cycle is not a loop.

use std::ops::Range;

use cranelift_entity::{EntityRef, PrimaryMap, entity_impl, packed_option::PackedOption};
use itertools::Itertools;

use super::{BlockId, Cfg, DominatorTree};

/// An inner loop has a lower id than its enclosing loops.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LoopId(u32);
entity_impl!(LoopId, "loop");

#[derive(Default)]
pub struct LoopInfo {
    loops: PrimaryMap<LoopId, LoopData>,
    /// `innermost` and `positions` are indexed by block, and empty if there is no loop.
    innermost: Vec<PackedOption<LoopId>>,
    positions: Vec<u32>,
    /// Every block that is in a loop, ordered so that each loop is a contiguous range.
    blocks: Vec<BlockId>,
}

struct LoopData {
    header: BlockId,
    parent: Option<LoopId>,
    /// A skew-binary jump pointer to an ancestor or to the loop itself: any ancestor is reachable
    /// in a logarithmic number of steps.
    jump_pointer: LoopId,
    depth: u32,
    blocks: Range<u32>,
}

impl LoopInfo {
    pub fn new(cfg: &Cfg, dominators: &DominatorTree) -> LoopInfo {
        let mut loops = LoopInfo::default();
        // A union-find forest: for each loop, a known enclosing loop, or itself.
        let mut enclosing_loops = Vec::new();
        let mut worklist = Vec::new();
        for &header in cfg.reverse_postorder().iter().rev() {
            let predecessors = cfg.get_predecessors(header).iter();
            worklist.extend(
                predecessors
                    .filter(|&&from| cfg.is_reachable(from) && dominators.dominates(header, from)),
            );
            if !worklist.is_empty() {
                loops.discover_loop(cfg, header, &mut worklist, &mut enclosing_loops);
            }
        }
        if !loops.is_empty() {
            loops.assign_block_ranges(cfg);
        }
        loops
    }

    /// Creates the loop of `header` by a backward traversal from the latches in `worklist`, in
    /// which each inner loop counts as one node.
    fn discover_loop(
        &mut self,
        cfg: &Cfg,
        header: BlockId,
        worklist: &mut Vec<BlockId>,
        enclosing_loops: &mut Vec<LoopId>,
    ) {
        self.innermost.resize(cfg.block_count(), PackedOption::default());
        let id = self.loops.next_key();
        self.loops.push(LoopData {
            header,
            parent: None,
            jump_pointer: id,
            depth: 1,
            blocks: 0..1,
        });
        enclosing_loops.push(id);
        self.innermost[header.index()] = id.into();
        while let Some(block) = worklist.pop() {
            let (entry_block, size) = match self.innermost[block.index()].expand() {
                None => {
                    self.innermost[block.index()] = id.into();
                    (block, 1)
                }
                Some(inner) => {
                    let inner = find_outermost(enclosing_loops, inner);
                    if inner == id {
                        continue;
                    }
                    enclosing_loops[inner.index()] = id;
                    self.loops[inner].parent = Some(id);
                    (self.loops[inner].header, self.loops[inner].blocks.end)
                }
            };
            self.loops[id].blocks.end += size;
            worklist.extend(
                cfg.get_predecessors(entry_block).iter().filter(|&&from| cfg.is_reachable(from)),
            );
        }
    }

    /// Converts each loop's block count to a range of `blocks`, and sets its depth and jump
    /// pointer.
    fn assign_block_ranges(&mut self, cfg: &Cfg) {
        self.positions = vec![u32::MAX; cfg.block_count()];
        let mut next_positions = vec![0; self.loops.len()];
        for &block in cfg.reverse_postorder() {
            let Some(id) = self.innermost[block.index()].expand() else { continue };
            if self.loops[id].header == block {
                let size = self.loops[id].blocks.end;
                let mut start = self.blocks.len() as u32;
                if let Some(parent) = self.loops[id].parent {
                    start = next_positions[parent.index()];
                    next_positions[parent.index()] += size;
                    self.loops[id].depth = self.loops[parent].depth + 1;
                    let near = self.loops[parent].jump_pointer;
                    let far = self.loops[near].jump_pointer;
                    let [parent_depth, near_depth, far_depth] =
                        [parent, near, far].map(|ancestor| self.loops[ancestor].depth);
                    self.loops[id].jump_pointer =
                        if parent_depth - near_depth == near_depth - far_depth {
                            far
                        } else {
                            parent
                        };
                } else {
                    self.blocks.resize((start + size) as usize, block);
                }
                self.loops[id].blocks = start..start + size;
                next_positions[id.index()] = start;
            }
            self.positions[block.index()] = next_positions[id.index()];
            self.blocks[next_positions[id.index()] as usize] = block;
            next_positions[id.index()] += 1;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.loops.is_empty()
    }

    pub fn get(&self, id: LoopId) -> Loop<'_> {
        Loop { id, loops: self }
    }

    /// Every loop, inner loops before their parents.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Loop<'_>> + ExactSizeIterator {
        self.loops.keys().map(|id| self.get(id))
    }

    /// The innermost loop that contains `block`.
    #[inline]
    pub fn get_innermost_loop(&self, block: BlockId) -> Option<Loop<'_>> {
        Some(self.get(self.innermost.get(block.index())?.expand()?))
    }
}

/// The union-find root of `id`, with path halving.
fn find_outermost(enclosing_loops: &mut [LoopId], mut id: LoopId) -> LoopId {
    while enclosing_loops[id.index()] != id {
        enclosing_loops[id.index()] = enclosing_loops[enclosing_loops[id.index()].index()];
        id = enclosing_loops[id.index()];
    }
    id
}

/// A borrowed handle to a loop.
#[derive(Clone, Copy)]
pub struct Loop<'a> {
    pub id: LoopId,
    loops: &'a LoopInfo,
}

impl<'a> Loop<'a> {
    fn data(self) -> &'a LoopData {
        &self.loops.loops[self.id]
    }

    pub fn header(self) -> BlockId {
        self.data().header
    }

    pub fn parent(self) -> Option<Loop<'a>> {
        Some(self.loops.get(self.data().parent?))
    }

    /// 1 for an outermost loop.
    pub fn depth(self) -> u32 {
        self.data().depth
    }

    /// The loop at `depth` among this loop and its ancestors.
    pub fn get_ancestor_at_depth(self, depth: u32) -> Option<Loop<'a>> {
        self.find_innermost(|outer| outer.depth() <= depth)
            .filter(|ancestor| ancestor.depth() == depth)
    }

    /// Counts the loops that contain `block`, among this loop and its ancestors.
    pub fn count_common_loops(self, block: BlockId) -> u32 {
        self.find_innermost(|outer| outer.contains(block)).map_or(0, Loop::depth)
    }

    /// Finds the innermost of this loop and its ancestors that satisfies `predicate`, which must be
    /// monotonic: true for the parent of every loop for which it is true.
    fn find_innermost(mut self, predicate: impl Fn(Loop) -> bool) -> Option<Loop<'a>> {
        while !predicate(self) {
            let (parent, jump_pointer) = (self.parent()?, self.loops.get(self.data().jump_pointer));
            self = if predicate(jump_pointer) { parent } else { jump_pointer };
        }
        Some(self)
    }

    /// The loop's blocks, including those of inner loops. Each follows its dominators, so the
    /// header is first.
    pub fn blocks(self) -> &'a [BlockId] {
        let Range { start, end } = self.data().blocks;
        &self.loops.blocks[start as usize..end as usize]
    }

    #[inline]
    pub fn contains(self, block: BlockId) -> bool {
        self.data().blocks.contains(&self.loops.positions[block.index()])
    }

    /// The sources of the back edges to the header.
    pub fn latches(self, cfg: &'a Cfg) -> impl Iterator<Item = BlockId> {
        let predecessors = cfg.get_predecessors(self.header()).iter().copied().dedup();
        predecessors.filter(move |&from| self.contains(from))
    }

    /// The edges that leave the loop, as (inside, outside).
    pub fn exit_edges(self, cfg: &'a Cfg) -> impl Iterator<Item = (BlockId, BlockId)> {
        let edges = |&from| cfg.get_successors(from).iter().map(move |&to| (from, to));
        self.blocks().iter().flat_map(edges).filter(move |&(_, to)| !self.contains(to))
    }

    /// The header's only predecessor outside the loop, if the header is its only successor.
    pub fn preheader(self, cfg: &Cfg) -> Option<BlockId> {
        let entering =
            cfg.get_predecessors(self.header()).iter().filter(|&&from| !self.contains(from));
        entering.exactly_one().ok().copied().filter(|&from| cfg.get_successors(from).len() == 1)
    }
}

impl PartialEq for Loop<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Loop<'_> {}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use super::*;
    use crate::graph::test_graphs::*;

    /// Maps each header to the reachable blocks that reach a latch without entering the header.
    fn compute_natural_loops(cfg: &Cfg) -> BTreeMap<BlockId, BTreeSet<BlockId>> {
        let (dominance, edges) = (compute_dominance_matrix(cfg), list_edges(cfg));
        let mut loops = BTreeMap::<_, BTreeSet<_>>::new();
        for &(latch, header) in &edges {
            if cfg.is_reachable(latch) && dominance[header.index()][latch.index()] {
                let reversed = edges.iter().filter(|edge| edge.1 != header);
                let reversed = reversed.map(|&(from, to)| (to, from)).collect_vec();
                let distances = compute_distances(cfg, latch, &reversed);
                let reachable = cfg.reverse_postorder().iter();
                let blocks = reachable.filter(|block| distances[block.index()].is_some());
                loops.entry(header).or_default().extend(blocks);
            }
        }
        loops
    }

    fn build_loop_info(cfg: &Cfg) -> LoopInfo {
        LoopInfo::new(cfg, &DominatorTree::new(cfg))
    }

    #[test]
    fn loop_forest_matches_natural_loop_definition() {
        for (seed, cfg) in generate_cfgs() {
            let (loop_info, expected) = (build_loop_info(&cfg), compute_natural_loops(&cfg));
            assert_eq!(loop_info.iter().len(), expected.len(), "seed {seed}");
            // The headers of the loops that contain `block`, innermost first.
            let list_headers = |block| {
                let loops = expected.iter().filter(|(_, blocks)| blocks.contains(&block));
                loops
                    .sorted_by_key(|(_, blocks)| blocks.len())
                    .map(|(&header, _)| header)
                    .collect_vec()
            };
            for block in list_blocks(&cfg) {
                let ancestors =
                    std::iter::successors(loop_info.get_innermost_loop(block), |inner| {
                        inner.parent()
                    });
                assert_eq!(
                    ancestors.map(Loop::header).collect_vec(),
                    list_headers(block),
                    "seed {seed}"
                );
            }
            for actual in loop_info.iter() {
                let (blocks, headers) =
                    (&expected[&actual.header()], list_headers(actual.header()));
                assert!(actual.blocks().iter().sorted().eq(blocks), "seed {seed}");
                assert_eq!(actual.blocks()[0], actual.header(), "seed {seed}");
                assert_eq!(actual.depth() as usize, headers.len(), "seed {seed}");
                assert!(actual.parent().is_none_or(|parent| actual.id < parent.id), "seed {seed}");
                for block in list_blocks(&cfg) {
                    assert_eq!(actual.contains(block), blocks.contains(&block), "seed {seed}");
                    let common = headers.iter().filter(|header| expected[header].contains(&block));
                    assert_eq!(
                        actual.count_common_loops(block) as usize,
                        common.count(),
                        "seed {seed}"
                    );
                }
            }
        }
    }

    #[test]
    fn latches_exits_and_preheader_match_edge_list() {
        for (seed, cfg) in generate_cfgs() {
            let edges = list_edges(&cfg);
            for actual in build_loop_info(&cfg).iter() {
                let incoming = edges.iter().filter(|edge| edge.1 == actual.header());
                let (latches, entering): (Vec<_>, Vec<_>) =
                    incoming.map(|edge| edge.0).partition(|&from| actual.contains(from));
                assert!(actual.latches(&cfg).eq(latches.into_iter().unique()), "seed {seed}");

                let exits =
                    edges.iter().filter(|edge| actual.contains(edge.0) && !actual.contains(edge.1));
                assert!(
                    actual.exit_edges(&cfg).sorted().eq(exits.copied().sorted()),
                    "seed {seed}"
                );

                let preheader = match entering[..] {
                    [from] if cfg.get_successors(from) == [actual.header()] => Some(from),
                    _ => None,
                };
                assert_eq!(actual.preheader(&cfg), preheader, "seed {seed}");
            }
        }
    }

    #[test]
    fn irreducible_cycle_is_not_a_loop() {
        assert!(build_loop_info(&build_cfg(3, &[(0, 1), (0, 2), (1, 2), (2, 1)])).is_empty());
    }

    #[test]
    fn jump_pointers_reach_every_depth() {
        const MAX_DEPTH: usize = 70;
        // The block at index `depth` is the header of the loop at that depth.
        let mut edges = (0..=2 * MAX_DEPTH).tuple_windows().collect_vec();
        edges.extend((1..=MAX_DEPTH).map(|depth| (2 * MAX_DEPTH + 1 - depth, depth)));
        let loop_info = build_loop_info(&build_cfg(2 * MAX_DEPTH + 1, &edges));
        assert_eq!(loop_info.iter().len(), MAX_DEPTH);
        for inner in loop_info.iter() {
            for depth in 0..=MAX_DEPTH as u32 + 1 {
                let expected =
                    (1..=inner.depth()).contains(&depth).then_some(BlockId::new(depth as usize));
                assert_eq!(inner.get_ancestor_at_depth(depth).map(Loop::header), expected);
            }
        }
    }
}
