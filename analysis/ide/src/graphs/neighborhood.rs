//! Cuts a finished graph down to what can be read.

use std::{collections::VecDeque, hash::Hash};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Graph;

/// The size limit of a graph that is drawn for a cursor.
pub(super) const MAX_NODES: usize = 60;

/// Returns the first [`MAX_NODES`] nodes of a breadth-first search from `start`.
pub(super) fn find_nearest_nodes<N: Copy + Eq + Hash, I: IntoIterator<Item = N>>(
    start: N,
    get_neighbors: impl Fn(N) -> I,
) -> FxHashSet<N> {
    let (mut visited, mut queue) = (FxHashSet::default(), VecDeque::from([start]));
    while visited.len() < MAX_NODES
        && let Some(node) = queue.pop_front()
    {
        if visited.insert(node) {
            queue.extend(get_neighbors(node));
        }
    }
    visited
}

impl Graph {
    /// Keeps the nodes nearest to the current one, or to the first, and the groups around them.
    pub(crate) fn retain_neighborhood(&mut self) {
        let count = self.nodes.len();
        if count <= MAX_NODES {
            return;
        }
        let undirected_edges =
            self.edges.iter().flat_map(|edge| [(edge.from, edge.to), (edge.to, edge.from)]);
        let neighbors = undirected_edges.into_group_map();
        let start = self.nodes.iter().position(|node| node.current).unwrap_or(0);
        let nearest =
            find_nearest_nodes(start, |node| neighbors.get(&node).into_iter().flatten().copied());
        self.note = Some(format!("The {} nodes nearest to the cursor, of {count}", nearest.len()));

        let new_indices = retain_indices(&mut self.nodes, &nearest);
        self.edges.retain(|edge| nearest.contains(&edge.from) && nearest.contains(&edge.to));
        for edge in &mut self.edges {
            (edge.from, edge.to) = (new_indices[&edge.from], new_indices[&edge.to]);
        }
        let iter_ancestors =
            |group| std::iter::successors(group, |&group: &usize| self.groups[group].parent);
        let used = self.nodes.iter().flat_map(|node| iter_ancestors(node.group)).collect();
        let new_indices = retain_indices(&mut self.groups, &used);
        let parents = self.groups.iter_mut().map(|group| &mut group.parent);
        for group in self.nodes.iter_mut().map(|node| &mut node.group).chain(parents).flatten() {
            *group = new_indices[group];
        }
    }
}

/// Retains the `items` at `indices`, and returns the map from old to new indices.
fn retain_indices<T>(items: &mut Vec<T>, indices: &FxHashSet<usize>) -> FxHashMap<usize, usize> {
    let mut new_indices = 0..;
    items.retain(|_| new_indices.next().is_some_and(|index| indices.contains(&index)));
    indices.iter().copied().sorted().zip(0..).collect()
}
