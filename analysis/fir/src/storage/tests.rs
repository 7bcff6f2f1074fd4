use std::{collections::BTreeSet, sync::Arc};

use fastrand::Rng;
use irlens_base::{CancellationCheck, ChunkId, ItemTable, SymbolIndex, SymbolResolver};
use itertools::Itertools;

use super::*;
use crate::Module;

const STORAGE_SIZE: u64 = 40;

struct NeverCanceled;

impl CancellationCheck for NeverCanceled {
    fn unwind_if_cancelled(&self) {}
}

/// A byte array in the COMMON block. A `size` of `None` is a dynamic extent.
struct Variable {
    offset: u64,
    size: Option<u64>,
    is_target: bool,
}

impl Variable {
    fn bytes(&self) -> Range<u64> {
        self.offset..self.size.map_or(STORAGE_SIZE, |size| self.offset + size)
    }

    fn shares_byte_with(&self, other: &Variable) -> bool {
        self.bytes().any(|byte| other.bytes().contains(&byte))
    }
}

fn generate_variables(seed: u64) -> Vec<Variable> {
    let mut rng = Rng::with_seed(seed);
    let count = rng.usize(1..12);
    let generate_variable = |_| Variable {
        offset: rng.u64(..STORAGE_SIZE - 8),
        size: if rng.u8(..25) == 0 { None } else { Some(rng.u64(..=8)) },
        is_target: rng.u8(..6) == 0,
    };
    (0..count).map(generate_variable).collect()
}

/// Declares each of `variables` as `v<index>` in one function, and analyzes that function.
fn analyze_variables(variables: &[Variable]) -> Storage {
    let storage_type = Type::new_byte_storage(STORAGE_SIZE);
    let mut text =
        format!("func.func @f() {{\n  %block = fir.address_of(@block_) : {storage_type}\n");
    for (index, Variable { offset, size, is_target }) in variables.iter().enumerate() {
        let extent = size.map_or("?".to_owned(), |size| size.to_string());
        let ty = format!("!fir.ref<!fir.array<{extent}xi8>>");
        let flags = if *is_target { "fortran_attrs = #fir.var_attrs<target>, " } else { "" };
        text += &format!(
            "  %p{index} = fir.undefined {ty}\n  \
             %v{index} = fir.declare %p{index} storage(%block[{offset}]) \
             {{{flags}uniq_name = \"_QFfEv{index}\"}} : ({ty}, {storage_type}) -> {ty}\n"
        );
    }
    text += "  return\n}\n";

    let (lowered, items, _) = crate::lower_chunk(ChunkId(0), &text.into());
    assert_eq!(lowered.diagnostics.0, []);
    let (lowered, mut index, mut item_table) =
        (Arc::new(lowered), SymbolIndex::default(), ItemTable::default());
    index.update(std::slice::from_ref(&lowered));
    item_table.insert(lowered.chunk, Arc::new(items));
    let module = Module::new(SymbolResolver::new(&index, &NeverCanceled), &item_table, false);
    let function = module.iter_functions(&lowered).next().unwrap();
    let mut analysis = StorageAnalysis::new(function, &mut AddressAnalysis::new(function));

    assert_eq!(analysis.blocks.len(), 1);
    assert_eq!(analysis.blocks[0].members.len(), variables.len());
    for (index, member) in analysis.blocks[0].members.iter().enumerate() {
        assert_eq!(analysis.find_by_declare(member.declare).unwrap().1, index);
    }
    analysis.blocks.remove(0)
}

fn get_variable_index(member: &Member) -> usize {
    member.name()[1..].parse().unwrap()
}

/// Returns the distance from `start` to each variable in the overlap graph, by breadth-first search.
fn compute_distances(variables: &[Variable], start: usize) -> Vec<Option<usize>> {
    let mut distances = vec![None; variables.len()];
    distances[start] = Some(0);
    let mut queue = std::collections::VecDeque::from([(start, 0)]);
    while let Some((from, distance)) = queue.pop_front() {
        for to in 0..variables.len() {
            if distances[to].is_none() && variables[from].shares_byte_with(&variables[to]) {
                distances[to] = Some(distance + 1);
                queue.push_back((to, distance + 1));
            }
        }
    }
    distances
}

#[test]
fn subsets_match_components_of_overlap_graph() {
    for seed in 0..150 {
        let variables = generate_variables(seed);
        let storage = analyze_variables(&variables);
        assert!(storage.subsets.is_sorted_by(|a, b| a.bytes.end <= b.bytes.start), "seed {seed}");
        for member in &storage.members {
            let index = get_variable_index(member);
            assert_eq!(member.offset..member.end, variables[index].bytes(), "seed {seed}");
            assert_eq!(member.subset.is_none(), variables[index].size == Some(0), "seed {seed}");
            let Some(subset) = member.subset.map(|subset| &storage.subsets[subset]) else {
                continue;
            };

            let expected = compute_distances(&variables, index)
                .iter()
                .positions(Option::is_some)
                .collect_vec();
            let actual =
                storage.iter_subset_members(subset).map(get_variable_index).sorted().collect_vec();
            assert_eq!(actual, expected, "seed {seed}");

            let component = expected.iter().map(|&index| &variables[index]).collect_vec();
            let bytes: BTreeSet<u64> =
                component.iter().flat_map(|variable| variable.bytes()).collect();
            assert!(subset.bytes.clone().eq(bytes), "seed {seed}");
            let contains_target = component.iter().any(|variable| variable.is_target);
            assert_eq!(subset.contains_target, contains_target, "seed {seed}");
            let has_unknown_size = component.iter().any(|variable| variable.size.is_none());
            assert_eq!(subset.has_unknown_size, has_unknown_size, "seed {seed}");
        }
    }
}

#[test]
fn overlap_chain_is_shortest_path() {
    for seed in 0..150 {
        let variables = generate_variables(seed);
        let storage = analyze_variables(&variables);
        for subset in &storage.subsets {
            let pairs = subset.members.iter().cartesian_product(&subset.members);
            for (&first, &last) in pairs.filter(|(first, last)| first < last) {
                let mut path = storage.find_overlap_chain(last, first);
                path.insert(0, &storage.members[first]);
                path.push(&storage.members[last]);
                let path = path.into_iter().map(get_variable_index).collect_vec();
                let is_edge =
                    |pair: &[usize]| variables[pair[0]].shares_byte_with(&variables[pair[1]]);
                assert!(path.windows(2).all(is_edge), "seed {seed}");
                let distance = compute_distances(&variables, path[0])[path[path.len() - 1]];
                assert_eq!(Some(path.len() - 1), distance, "seed {seed}");
            }
        }
    }
}

#[test]
fn adjacent_members_are_in_different_subsets() {
    let variables = [4, 0].map(|offset| Variable { offset, size: Some(4), is_target: false });
    let subsets = analyze_variables(&variables).subsets;
    assert_eq!(subsets.into_iter().map(|subset| subset.bytes).collect_vec(), [0..4, 4..8]);
}
