//! Edits of the `as:` groups in a layout string. All other specifiers are preserved verbatim.

use itertools::Itertools;

use super::{SpecifierValue, parse_specifiers};

/// The result of [`add_group`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GroupEdit {
    /// The whole new layout string.
    pub text: String,
    /// The specifier that contains both address spaces, such as `as:0:1:4`.
    pub specifier: String,
    /// The other pairs that become no-ops because groups were extended or merged.
    pub additional_noop_pairs: Vec<(u32, u32)>,
}

/// Puts the distinct `first_space` and `second_space` in one group, merging their existing groups.
pub fn add_group(text: &str, first_space: u32, second_space: u32) -> GroupEdit {
    let merged_groups: Vec<_> = (parse_specifiers(text).0.into_iter())
        .filter_map(|specifier| match specifier.value {
            SpecifierValue::CastGroup(group)
                if group.contains(&first_space) || group.contains(&second_space) =>
            {
                Some((specifier.range, group))
            }
            _ => None,
        })
        .collect();
    let get_members = |space: u32| {
        let group = merged_groups.iter().find(|(_, group)| group.contains(&space));
        group.map_or(vec![space], |(_, group)| group.clone())
    };
    let (left, right) = (get_members(first_space), get_members(second_space));
    let specifier = format!("as:{}", left.iter().chain(&right).sorted().dedup().join(":"));
    let additional_noop_pairs = (left.iter().cartesian_product(&right))
        .filter(|&(&from, &to)| (from, to) != (first_space, second_space) && !left.contains(&to))
        .map(|(&from, &to)| (from.min(to), from.max(to)))
        .sorted()
        .collect();

    let mut text = text.to_owned();
    if let Some((second, _)) = merged_groups.get(1) {
        text.replace_range(second.start - 1..second.end, "");
    }
    match merged_groups.first() {
        Some((first, _)) => text.replace_range(first.clone(), &specifier),
        None if text.is_empty() => text.push_str(&specifier),
        None => text = format!("{text}-{specifier}"),
    }
    GroupEdit { text, specifier, additional_noop_pairs }
}

/// Returns `text` without its `as:` specifiers, which no released LLVM accepts.
pub fn remove_groups(text: &str) -> String {
    text.split('-').filter(|specifier| !specifier.starts_with("as:")).join("-")
}
