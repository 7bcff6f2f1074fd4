//! Partitions the reverse postorder into minimal intervals such that no edge leads to an earlier
//! interval. Every cycle, reducible or not, is then contained in one interval.

use cranelift_entity::SecondaryMap;

use super::{BlockId, Cfg};

#[derive(Clone, Copy)]
pub struct RpoInterval {
    /// The index of the interval's first block in the reverse postorder.
    pub first_rpo_index: u32,
    pub is_cyclic: bool,
}

/// The interval of each block; `None` for an unreachable block.
pub type RpoIntervals = SecondaryMap<BlockId, Option<RpoInterval>>;

pub fn compute_rpo_intervals(cfg: &Cfg) -> RpoIntervals {
    let mut intervals = RpoIntervals::with_capacity(cfg.block_count());
    // `interval_end` is the highest index with a retreating edge into the current interval.
    let (mut interval_start, mut interval_end) = (0, None);
    for (rpo_index, &block) in cfg.reverse_postorder().iter().enumerate() {
        if interval_end < Some(rpo_index) {
            (interval_start, interval_end) = (rpo_index as u32, None);
        }
        let predecessor_indices =
            cfg.get_predecessors(block).iter().filter_map(|&from| cfg.get_rpo_index(from));
        interval_end =
            interval_end.max(predecessor_indices.filter(|&from| from >= rpo_index).max());
        intervals[block] = Some(RpoInterval {
            first_rpo_index: interval_start,
            is_cyclic: interval_end.is_some(),
        });
    }
    intervals
}

#[cfg(test)]
mod tests {
    use cranelift_entity::EntityRef;

    use super::*;
    use crate::graph::test_graphs::*;

    #[test]
    fn intervals_split_where_no_retreating_edge_crosses() {
        for (seed, cfg) in generate_cfgs() {
            let intervals = compute_rpo_intervals(&cfg);
            let retreating_spans: Vec<_> = (list_edges(&cfg).into_iter())
                .filter_map(|(from, to)| Some(cfg.get_rpo_index(to)?..=cfg.get_rpo_index(from)?))
                .collect();
            let is_boundary = |index: &usize| {
                !retreating_spans.iter().any(|span| span.contains(index) && span.start() < index)
            };
            for block in list_blocks(&cfg) {
                let expected = cfg.get_rpo_index(block).map(|index| {
                    let is_cyclic = retreating_spans.iter().any(|span| span.contains(&index));
                    ((0..=index).rfind(is_boundary).unwrap() as u32, is_cyclic)
                });
                let actual =
                    intervals[block].map(|interval| (interval.first_rpo_index, interval.is_cyclic));
                assert_eq!(actual, expected, "seed {seed}, {block}");
            }
        }
    }

    #[test]
    fn paths_never_lead_to_an_earlier_interval() {
        for (seed, cfg) in generate_cfgs() {
            let (intervals, edges) = (compute_rpo_intervals(&cfg), list_edges(&cfg));
            for &(from, to) in edges.iter().filter(|edge| cfg.is_reachable(edge.0)) {
                let (source, destination) = (intervals[from].unwrap(), intervals[to].unwrap());
                assert!(source.first_rpo_index <= destination.first_rpo_index, "seed {seed}");
                let is_in_cycle = compute_distances(&cfg, to, &edges)[from.index()].is_some();
                assert!(!is_in_cycle || source.is_cyclic, "seed {seed}");
            }
        }
    }
}
