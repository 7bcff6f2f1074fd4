//! The dominator tree, by the semi-NCA algorithm of Georgiadis and Tarjan.

use cranelift_entity::{EntityRef, packed_option::PackedOption};
use itertools::Itertools;

use super::{BlockId, Cfg, FlatMultimap};

pub struct DominatorTree {
    nodes: Vec<Node>,
    children: FlatMultimap<BlockId, BlockId>,
    preorder: Vec<BlockId>,
}

#[derive(Clone, Copy, Default)]
struct Node {
    idom: PackedOption<BlockId>,
    unique_entering_predecessor: PackedOption<BlockId>,
    /// The node's subtree as a range of the tree's preorder; empty for an unreachable block.
    subtree_start: u32,
    subtree_size: u32,
}

impl DominatorTree {
    pub fn new(cfg: &Cfg) -> DominatorTree {
        let order = cfg.reverse_postorder();
        let mut nodes = vec![Node::default(); cfg.block_count()];

        // Map the immediate dominators from DFS numbers to blocks.
        if order.len() > 1 {
            for (&(block, _), idom) in
                cfg.preorder.iter().zip(compute_immediate_dominators(cfg)).skip(1)
            {
                nodes[block.index()].idom = cfg.preorder[idom as usize].0.into();
            }
        }

        // Accumulate subtree sizes bottom-up.
        for block in order.iter().rev() {
            nodes[block.index()].subtree_size += 1;
            if let Some(idom) = nodes[block.index()].idom.expand() {
                nodes[idom.index()].subtree_size += nodes[block.index()].subtree_size;
            }
        }

        // Number the tree in preorder, so that each subtree is a contiguous range.
        let children = FlatMultimap::new(nodes.len(), |add| {
            for &block in order {
                if let Some(idom) = nodes[block.index()].idom.expand() {
                    add(idom, block);
                }
            }
        });
        let mut preorder = order.to_vec();
        for &block in order {
            let mut next = nodes[block.index()].subtree_start;
            preorder[next as usize] = block;
            for child in children.get(block) {
                nodes[child.index()].subtree_start = next + 1;
                next += nodes[child.index()].subtree_size;
            }
        }

        // Find the blocks with a single edge from outside their subtree.
        let mut tree = DominatorTree { nodes, children, preorder };
        for &block in order {
            let entering = cfg
                .get_predecessors(block)
                .iter()
                .filter(|&&predecessor| !tree.dominates(block, predecessor));
            tree.nodes[block.index()].unique_entering_predecessor =
                entering.exactly_one().ok().copied().into();
        }
        tree
    }

    /// `None` for the entry and for unreachable blocks.
    #[inline]
    pub fn idom(&self, block: BlockId) -> Option<BlockId> {
        self.nodes[block.index()].idom.expand()
    }

    /// Whether every path from the entry to `block` contains `dominator`. A block dominates itself,
    /// and every block vacuously dominates an unreachable one.
    #[inline]
    pub fn dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        let (ancestor, descendant) = (&self.nodes[dominator.index()], &self.nodes[block.index()]);
        descendant.subtree_size == 0
            || descendant.subtree_start.wrapping_sub(ancestor.subtree_start) < ancestor.subtree_size
    }

    #[inline]
    pub fn strictly_dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        dominator != block && self.dominates(dominator, block)
    }

    /// The source of the edge that dominates `block`, if any. Every other edge into `block` then
    /// comes from a block that `block` dominates.
    #[inline]
    pub fn get_unique_entering_predecessor(&self, block: BlockId) -> Option<BlockId> {
        self.nodes[block.index()].unique_entering_predecessor.expand()
    }

    /// The blocks that `block` immediately dominates, in reverse postorder.
    pub fn get_children(&self, block: BlockId) -> &[BlockId] {
        self.children.get(block)
    }

    /// `block`, then each of its dominators up to the entry.
    pub fn iter_ancestors(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        std::iter::successors(Some(block), |&block| self.idom(block))
    }

    /// The reachable blocks in preorder of the dominator tree.
    pub fn preorder(&self) -> &[BlockId] {
        &self.preorder
    }
}

/// Returns the immediate dominator of each reachable block. Indices and values are DFS preorder
/// numbers.
fn compute_immediate_dominators(cfg: &Cfg) -> Vec<u32> {
    let count = cfg.preorder.len() as u32;
    let mut idom: Vec<u32> = cfg.preorder.iter().map(|&(_, parent)| parent).collect();
    let mut semidominators: Vec<u32> = (0..count).collect();
    let mut forest = LinkEvalForest {
        ancestor: idom.clone(),
        min_semidominator: semidominators.clone(),
        path: Vec::new(),
    };

    // Compute the semidominators in reverse preorder.
    for node in (1..count).rev() {
        let predecessors = cfg.get_predecessors(cfg.preorder[node as usize].0).iter();
        let predecessors =
            predecessors.filter_map(|&predecessor| cfg.get_preorder_number(predecessor));
        let min_semidominator =
            predecessors.map(|predecessor| forest.eval_semidominator(predecessor, node)).min();
        semidominators[node as usize] = min_semidominator.unwrap_or(0);
        forest.min_semidominator[node as usize] = semidominators[node as usize];
    }

    // The immediate dominator is the nearest common ancestor of the parent and the semidominator.
    for node in 1..count as usize {
        while idom[node] > semidominators[node] {
            idom[node] = idom[idom[node] as usize];
        }
    }
    idom
}

/// The nodes of the DFS tree whose semidominators are known, with path compression.
struct LinkEvalForest {
    ancestor: Vec<u32>,
    /// The minimum semidominator on the path from a node up to, and excluding, its `ancestor`.
    min_semidominator: Vec<u32>,
    path: Vec<u32>,
}

impl LinkEvalForest {
    /// Returns the minimum semidominator among `node` and its ancestors that are numbered above
    /// `current`, or `node` itself if `node <= current`.
    fn eval_semidominator(&mut self, node: u32, current: u32) -> u32 {
        let mut parent = node;
        while parent > current && self.ancestor[parent as usize] > current {
            self.path.push(parent);
            parent = self.ancestor[parent as usize];
        }
        while let Some(child) = self.path.pop() {
            self.min_semidominator[child as usize] =
                self.min_semidominator[child as usize].min(self.min_semidominator[parent as usize]);
            self.ancestor[child as usize] = self.ancestor[parent as usize];
            parent = child;
        }
        self.min_semidominator[node as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::test_graphs::*;

    #[test]
    fn dominance_matches_node_deletion() {
        for (seed, cfg) in generate_cfgs() {
            let (tree, matrix) = (DominatorTree::new(&cfg), compute_dominance_matrix(&cfg));
            for block in list_blocks(&cfg) {
                let mut expected = list_blocks(&cfg);
                expected.retain(|dominator| matrix[dominator.index()][block.index()]);
                let mut actual = list_blocks(&cfg);
                actual.retain(|&dominator| tree.dominates(dominator, block));
                assert_eq!(actual, expected, "seed {seed}, {block}");
                if cfg.is_reachable(block) {
                    // Dominators precede the blocks that they dominate in the reverse postorder.
                    expected
                        .sort_by_key(|&dominator| std::cmp::Reverse(cfg.get_rpo_index(dominator)));
                    assert_eq!(tree.iter_ancestors(block).collect_vec(), expected, "seed {seed}");
                } else {
                    assert_eq!(tree.idom(block), None, "seed {seed}");
                }
            }
        }
    }

    #[test]
    fn preorder_visits_children_recursively() {
        fn list_subtree(tree: &DominatorTree, root: BlockId) -> Vec<BlockId> {
            assert!(tree.get_children(root).iter().all(|&child| tree.idom(child) == Some(root)));
            let subtrees =
                tree.get_children(root).iter().flat_map(|&child| list_subtree(tree, child));
            std::iter::once(root).chain(subtrees).collect()
        }
        for (seed, cfg) in generate_cfgs() {
            let tree = DominatorTree::new(&cfg);
            assert_eq!(tree.preorder(), list_subtree(&tree, BlockId::ENTRY), "seed {seed}");
            assert_eq!(tree.preorder().len(), cfg.reverse_postorder().len(), "seed {seed}");
        }
    }

    #[test]
    fn unique_entering_predecessor_matches_edge_deletion() {
        for (seed, cfg) in generate_cfgs() {
            let (tree, edges) = (DominatorTree::new(&cfg), list_edges(&cfg));
            let mut expected = vec![None; cfg.block_count()];
            for (index, &(from, to)) in edges.iter().enumerate() {
                let mut remaining = edges.clone();
                remaining.remove(index);
                let distances = compute_distances(&cfg, BlockId::ENTRY, &remaining);
                if cfg.is_reachable(to) && distances[to.index()].is_none() {
                    expected[to.index()] = Some(from);
                }
            }
            let blocks = list_blocks(&cfg).into_iter();
            let actual =
                blocks.map(|block| tree.get_unique_entering_predecessor(block)).collect_vec();
            assert_eq!(actual, expected, "seed {seed}");
        }
    }

    #[test]
    fn long_cycle_does_not_overflow_stack() {
        const BLOCK_COUNT: usize = 50_000;
        let mut edges = (0..BLOCK_COUNT).tuple_windows().collect_vec();
        edges.push((BLOCK_COUNT - 1, 1));
        let tree = DominatorTree::new(&build_cfg(BLOCK_COUNT, &edges));
        assert_eq!(tree.iter_ancestors(BlockId::new(BLOCK_COUNT - 1)).count(), BLOCK_COUNT);
    }
}
