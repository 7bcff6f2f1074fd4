//! The control-flow graph and its depth-first traversal orders.

use std::collections::VecDeque;

use cranelift_entity::EntityRef;

use super::{BlockId, FlatMultimap};

const UNREACHABLE: u32 = u32::MAX;

pub struct Cfg {
    successors: FlatMultimap<BlockId, BlockId>,
    predecessors: FlatMultimap<BlockId, BlockId>,
    reverse_postorder: Vec<BlockId>,
    /// The reachable blocks in DFS preorder, each with the index of its DFS parent in this list.
    pub(super) preorder: Vec<(BlockId, u32)>,
    numbers: Vec<DfsNumbers>,
}

#[derive(Clone, Copy)]
struct DfsNumbers {
    preorder: u32,
    postorder: u32,
}

impl Cfg {
    /// Builds the graph from (source, destination) pairs, which must be sorted by source.
    pub fn from_edges(block_count: usize, edges: &[(BlockId, BlockId)]) -> Cfg {
        let mut cfg = Cfg {
            successors: FlatMultimap::new(block_count, |add| {
                edges.iter().for_each(|edge| add(edge.0, edge.1))
            }),
            predecessors: FlatMultimap::new(block_count, |add| {
                edges.iter().for_each(|edge| add(edge.1, edge.0));
            }),
            reverse_postorder: Vec::with_capacity(block_count),
            preorder: Vec::with_capacity(block_count),
            numbers: vec![
                DfsNumbers { preorder: UNREACHABLE, postorder: UNREACHABLE };
                block_count
            ],
        };
        if block_count > 0 {
            cfg.compute_dfs_numbers();
        }
        cfg
    }

    fn compute_dfs_numbers(&mut self) {
        self.numbers[0].preorder = 0;
        self.preorder.push((BlockId::ENTRY, 0));
        let mut stack = vec![(BlockId::ENTRY, self.successors.get(BlockId::ENTRY).iter())];
        while let Some((block, unvisited)) = stack.last_mut() {
            let parent = self.numbers[block.index()].preorder;
            if let Some(&next) =
                unvisited.find(|next| self.numbers[next.index()].preorder == UNREACHABLE)
            {
                self.numbers[next.index()].preorder = self.preorder.len() as u32;
                self.preorder.push((next, parent));
                stack.push((next, self.successors.get(next).iter()));
            } else {
                self.numbers[block.index()].postorder = self.reverse_postorder.len() as u32;
                self.reverse_postorder.push(*block);
                stack.pop();
            }
        }
        self.reverse_postorder.reverse();
    }

    pub fn block_count(&self) -> usize {
        self.numbers.len()
    }

    /// One entry per edge, in the order given to [`Cfg::from_edges`].
    #[inline]
    pub fn get_successors(&self, block: BlockId) -> &[BlockId] {
        self.successors.get(block)
    }

    /// One entry per edge, in ascending order. Includes unreachable blocks.
    #[inline]
    pub fn get_predecessors(&self, block: BlockId) -> &[BlockId] {
        self.predecessors.get(block)
    }

    /// The reachable blocks. Only an edge that closes a cycle leads to an earlier block.
    pub fn reverse_postorder(&self) -> &[BlockId] {
        &self.reverse_postorder
    }

    /// The index of `block` in [`Cfg::reverse_postorder`]; `None` if it is unreachable.
    #[inline]
    pub fn get_rpo_index(&self, block: BlockId) -> Option<usize> {
        let postorder = self.numbers[block.index()].postorder;
        (postorder != UNREACHABLE).then(|| self.reverse_postorder.len() - 1 - postorder as usize)
    }

    #[inline]
    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.get_preorder_number(block).is_some()
    }

    #[inline]
    pub(super) fn get_preorder_number(&self, block: BlockId) -> Option<u32> {
        Some(self.numbers[block.index()].preorder).filter(|&number| number != UNREACHABLE)
    }

    /// Finds a shortest path from the entry to `target` whose edges all satisfy `is_edge_allowed`.
    pub fn find_path_to(
        &self,
        target: BlockId,
        is_edge_allowed: impl Fn(BlockId, BlockId) -> bool,
    ) -> Option<Vec<BlockId>> {
        let mut next_on_path = vec![None; self.block_count()];
        let mut queue = VecDeque::from([target]);
        while let Some(block) = queue.pop_front() {
            if block == BlockId::ENTRY {
                let path = std::iter::successors(Some(block), |step| next_on_path[step.index()]);
                return Some(path.collect());
            }
            for &from in self.get_predecessors(block) {
                if from != target
                    && next_on_path[from.index()].is_none()
                    && is_edge_allowed(from, block)
                {
                    next_on_path[from.index()] = Some(block);
                    queue.push_back(from);
                }
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::test_graphs::*;

    fn append_postorder(cfg: &Cfg, block: BlockId, visited: &mut [bool], order: &mut Vec<BlockId>) {
        if !std::mem::replace(&mut visited[block.index()], true) {
            for &successor in cfg.get_successors(block) {
                append_postorder(cfg, successor, visited, order);
            }
            order.push(block);
        }
    }

    #[test]
    fn reverse_postorder_matches_recursive_dfs() {
        for (seed, cfg) in generate_cfgs() {
            let (mut visited, mut expected) = (vec![false; cfg.block_count()], Vec::new());
            append_postorder(&cfg, BlockId::ENTRY, &mut visited, &mut expected);
            expected.reverse();
            assert_eq!(cfg.reverse_postorder(), expected, "seed {seed}");
            for block in list_blocks(&cfg) {
                let index = expected.iter().position(|&other| other == block);
                assert_eq!(cfg.get_rpo_index(block), index, "seed {seed}");
                assert_eq!(cfg.is_reachable(block), visited[block.index()], "seed {seed}");
            }
        }
    }

    #[test]
    fn find_path_to_returns_shortest_allowed_path() {
        let is_allowed =
            |from: BlockId, to: BlockId| !(from.index() + 2 * to.index()).is_multiple_of(7);
        for (seed, cfg) in generate_cfgs() {
            let mut edges = list_edges(&cfg);
            edges.retain(|&(from, to)| is_allowed(from, to));
            let distances = compute_distances(&cfg, BlockId::ENTRY, &edges);
            for target in list_blocks(&cfg) {
                let path = cfg.find_path_to(target, is_allowed);
                let length = path.as_ref().map(|path| path.len() - 1);
                assert_eq!(length, distances[target.index()], "seed {seed}");
                let Some(path) = path else { continue };
                assert_eq!((path[0], path[path.len() - 1]), (BlockId::ENTRY, target));
                assert!(path.windows(2).all(|pair| edges.contains(&(pair[0], pair[1]))));
            }
        }
    }
}
