//! Cycle detection with Gabow's path-based strongly connected components algorithm.

use std::{collections::hash_map::Entry, hash::Hash};

use rustc_hash::FxHashMap;

/// Returns the maximum node of each cyclic component that is reachable from `roots`, so that the
/// result is independent of the traversal order. Runs in linear time.
pub(super) fn find_cycle_representatives<K: Copy + Ord + Hash>(
    roots: impl IntoIterator<Item = K>,
    mut push_successors: impl FnMut(K, &mut Vec<K>),
) -> Vec<K> {
    let mut pending: Vec<K> = roots.into_iter().collect();
    // `stack` contains the nodes of unfinished components. `stack_indices` maps each visited node
    // to its index in `stack`, or to `None` once its component is finished.
    let mut stack: Vec<K> = Vec::new();
    let mut stack_indices: FxHashMap<K, Option<usize>> = FxHashMap::default();
    let mut components: Vec<Component> = Vec::new();
    let mut representatives = Vec::new();
    loop {
        while let Some(component) =
            components.pop_if(|component| component.pending == pending.len())
        {
            if component.is_cyclic {
                representatives.extend(stack[component.start..].iter().max());
            }
            stack_indices.extend(stack.drain(component.start..).map(|node| (node, None)));
        }
        let Some(node) = pending.pop() else { return representatives };
        match stack_indices.entry(node) {
            Entry::Vacant(entry) => {
                entry.insert(Some(stack.len()));
                components.push(Component {
                    start: stack.len(),
                    pending: pending.len(),
                    is_cyclic: false,
                });
                stack.push(node);
                push_successors(node, &mut pending);
            }
            Entry::Occupied(entry) => {
                let Some(stack_index) = *entry.get() else { continue };
                let component_count =
                    components.partition_point(|component| component.start <= stack_index);
                debug_assert!(component_count > 0, "every node on the stack is in a component");
                components.truncate(component_count);
                components[component_count - 1].is_cyclic = true;
            }
        }
    }
}

/// A strongly connected suffix of the node stack, from the index `start`.
struct Component {
    start: usize,
    /// The length of the worklist before the successors of its first node were pushed.
    pending: usize,
    is_cyclic: bool,
}
