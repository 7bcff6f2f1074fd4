//! Seeded random graphs, and naive definitions to test the graph algorithms against.

use cranelift_entity::EntityRef;
use fastrand::Rng;

use super::{BlockId, Cfg};

pub(super) type Edge = (BlockId, BlockId);

pub(super) fn build_cfg(block_count: usize, edges: &[(usize, usize)]) -> Cfg {
    let edges = edges.iter().map(|&(from, to)| (BlockId::new(from), BlockId::new(to)));
    let mut edges: Vec<Edge> = edges.collect();
    edges.sort_by_key(|&(from, _)| from);
    Cfg::from_edges(block_count, &edges)
}

/// Yields graphs with their seeds. They include nested loops, irreducible cycles, self-loops,
/// parallel edges, edges into the entry and unreachable blocks.
pub(super) fn generate_cfgs() -> impl Iterator<Item = (u64, Cfg)> {
    (0..400).map(|seed| {
        let mut rng = Rng::with_seed(seed);
        let block_count = rng.usize(1..=14);
        let chain = (1..block_count).filter(|_| rng.u8(..8) > 0);
        let mut edges: Vec<_> = chain.map(|to| (to - 1, to)).collect();
        for _ in 0..rng.usize(..=block_count + 2) {
            edges.push((rng.usize(..block_count), rng.usize(..block_count)));
        }
        rng.shuffle(&mut edges);
        (seed, build_cfg(block_count, &edges))
    })
}

pub(super) fn list_blocks(cfg: &Cfg) -> Vec<BlockId> {
    (0..cfg.block_count()).map(BlockId::new).collect()
}

pub(super) fn list_edges(cfg: &Cfg) -> Vec<Edge> {
    let list_outgoing = |from| cfg.get_successors(from).iter().map(move |&to| (from, to));
    list_blocks(cfg).into_iter().flat_map(list_outgoing).collect()
}

/// Returns each block's distance from `start` over `edges`, by repeated relaxation.
pub(super) fn compute_distances(cfg: &Cfg, start: BlockId, edges: &[Edge]) -> Vec<Option<usize>> {
    let mut distances = vec![None; cfg.block_count()];
    distances[start.index()] = Some(0);
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for (from, to) in edges {
            if let Some(distance) = distances[from.index()]
                && distances[to.index()].is_none_or(|previous| distance + 1 < previous)
            {
                distances[to.index()] = Some(distance + 1);
                has_changed = true;
            }
        }
    }
    distances
}

/// Returns the matrix `[dominator][block]`: whether deleting `dominator` disconnects `block`.
pub(super) fn compute_dominance_matrix(cfg: &Cfg) -> Vec<Vec<bool>> {
    let compute_row = |dominator| {
        let mut edges = list_edges(cfg);
        edges.retain(|&(_, to)| to != dominator);
        let distances = compute_distances(cfg, BlockId::ENTRY, &edges);
        distances.iter().map(|distance| dominator == BlockId::ENTRY || distance.is_none()).collect()
    };
    list_blocks(cfg).into_iter().map(compute_row).collect()
}
