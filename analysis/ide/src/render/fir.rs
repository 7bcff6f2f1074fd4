//! Renders FIR's storage subsets and TBAA tags.

use irlens_base::wording::{format_list, format_omitted};
use irlens_fir::{
    BlockId, Function, OpId,
    address::{AddressAnalysis, UnderlyingObject},
    alias::MemberRelation,
    names,
    storage::{Member, Storage, StorageAnalysis, Subset},
    tbaa::{TbaaTag, parse_subset_id},
};
use itertools::Itertools;

use super::{byte_map, markdown, markdown::format_code};

/// Further names in a sentence are only counted.
const MAX_NAMES: usize = 8;

/// "variable `x` in procedure `f` in module `m`"
pub(crate) fn describe_unique_name(unique: &str) -> Option<String> {
    Some(names::demangle_name(unique)?.describe(|name| format_code(name)))
}

/// Returns the kind of storage, derived from `name` and `root`, followed by its name.
fn format_storage_title(name: &str, root: Option<UnderlyingObject>) -> String {
    match (root, names::demangle_name(name)) {
        (Some(UnderlyingObject::Unknown(_)), _) => format!("storage {}", format_code(name)),
        (Some(UnderlyingObject::Allocation(_)), _) => {
            format!("stack equivalence {}", format_code(name))
        }
        _ if name == "__BLNK__" => "blank COMMON".to_owned(),
        (_, Some(decoded)) if decoded.entity.0 == "variable" => {
            format!("equivalence {}", format_code(name))
        }
        (_, Some(decoded)) => {
            format!("COMMON {}", format_code(format_args!("/{}/", decoded.entity.1)))
        }
        (_, None) => {
            format!("COMMON {}", format_code(format_args!("/{}/", name.trim_suffix('_'))))
        }
    }
}

/// The last bullet of a list of `count` items, if only the first [`MAX_NAMES`] are shown.
fn describe_omitted(count: usize) -> Option<String> {
    (count > MAX_NAMES).then(|| format!("- {}", format_omitted(count - MAX_NAMES)))
}

pub(crate) fn format_name_list(items: impl ExactSizeIterator<Item = String>) -> String {
    let count = items.len();
    let mut shown: Vec<_> = items.take(MAX_NAMES).collect();
    shown.extend((count > MAX_NAMES).then(|| format!("{} more", count - MAX_NAMES)));
    format_list(&shown)
}

pub(crate) fn format_tag_path(tag: &TbaaTag) -> String {
    tag.0.iter().map(format_code).join(" → ")
}

/// Renders the byte map, then the details of the member `current`, or else of every subset.
pub(crate) fn render_storage(
    function: Function,
    storage: &Storage,
    current: Option<usize>,
) -> String {
    let size = storage.size.map(|size| format!(", {size} bytes")).unwrap_or_default();
    let viewer = function
        .item
        .name
        .map(|name| format!(", as {} sees it", format_code(names::get_source_name(&name))))
        .unwrap_or_default();
    let mut paragraphs = vec![
        format!(
            "**Storage:** {}{size}{viewer}",
            format_storage_title(&storage.name, Some(storage.underlying_object))
        ),
        markdown::format_code_block("text", &byte_map::draw_members(storage, current)),
    ];
    match current.map(|index| (index, storage.members[index].subset)) {
        Some((index, Some(subset))) => {
            paragraphs.extend(describe_member(function, storage, index, subset))
        }
        Some((_, None)) => {
            paragraphs.push("It has size zero, so it is in no subset and gets no tag.".to_owned())
        }
        None => {
            let subsets = storage.subsets.iter().enumerate().take(MAX_NAMES);
            let lines = subsets.map(|(index, subset)| {
                let tag = function
                    .build_subset_tag(storage, subset)
                    .map(|tag| format!(" Tag: {}.", format_code(tag.id())));
                let joined = describe_transitive_overlap(storage, subset)
                    .map(|sentence| format!(" {sentence}."));
                format!(
                    "- {}{}{}",
                    summarize_subset(storage, index),
                    tag.unwrap_or_default(),
                    joined.unwrap_or_default()
                )
            });
            paragraphs.push(lines.chain(describe_omitted(storage.subsets.len())).join("\n"));
        }
    }
    paragraphs.join("\n\n")
}

fn summarize_subset(storage: &Storage, index: usize) -> String {
    let subset = &storage.subsets[index];
    let members = format_name_list(
        storage.iter_subset_members(subset).map(|member| format_code(member.name())),
    );
    format!(
        "**Subset {}** is bytes {} to {}: {members}.",
        index + 1,
        subset.bytes.start,
        subset.bytes.end - 1
    )
}

/// An example of two members that only others join.
fn describe_transitive_overlap(storage: &Storage, subset: &Subset) -> Option<String> {
    let ends_first = *subset.members.iter().min_by_key(|&&index| storage.members[index].end)?;
    let starts_last = *subset.members.last()?;
    let is_disjoint = !storage.members[ends_first].overlaps(&storage.members[starts_last]);
    is_disjoint.then(|| describe_member_relation(storage, ends_first, starts_last))
}

fn describe_member_relation(storage: &Storage, a: usize, b: usize) -> String {
    MemberRelation::new(storage, a, b).describe(|name| format_code(name))
}

fn describe_member(
    function: Function,
    storage: &Storage,
    index: usize,
    subset_index: usize,
) -> Vec<String> {
    let (member, subset) = (&storage.members[index], &storage.subsets[subset_index]);
    let others = subset.members.iter().copied().filter(|&other| other != index);
    let (overlapping, disjoint): (Vec<_>, Vec<_>) =
        others.partition(|&other| storage.members[other].overlaps(member));
    let mut facts = Vec::new();
    if !overlapping.is_empty() {
        let names = format_name_list(
            overlapping.iter().map(|&other| format_code(storage.members[other].name())),
        );
        facts.push(format!("- {} overlaps {names}.", format_code(member.name())));
    }
    facts.extend(
        disjoint
            .iter()
            .take(MAX_NAMES)
            .map(|&other| format!("- {}.", describe_member_relation(storage, index, other))),
    );
    facts.extend(describe_omitted(disjoint.len()));
    if disjoint.is_empty() {
        facts.extend(
            describe_transitive_overlap(storage, subset).map(|sentence| format!("- {sentence}.")),
        );
    }
    let mut paragraphs = vec![
        summarize_subset(storage, subset_index),
        facts.join("\n"),
        describe_member_tag(function, storage, subset, member),
    ];
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    paragraphs
}

fn describe_member_tag(
    function: Function,
    storage: &Storage,
    subset: &Subset,
    member: &Member,
) -> String {
    match function.build_subset_tag(storage, subset) {
        _ if member.is_volatile => "**TBAA:** no tag, because it is VOLATILE.".to_owned(),
        Ok(tag) if subset.contains_target => {
            format!(
                "**TBAA:** {}\n\nThe subset contains a TARGET, so any POINTER may alias it.",
                format_tag_path(&tag)
            )
        }
        Ok(tag) => format!("**TBAA:** {}", format_tag_path(&tag)),
        Err(untagged) => format!("**TBAA:** no tag, because {}.", untagged.description()),
    }
}

/// Describes the storage that `op` declares, accesses or addresses.
pub(crate) fn describe_storage_operation(
    function: Function,
    storages: &StorageAnalysis,
    op: OpId,
) -> Option<String> {
    let mut addresses = AddressAnalysis::new(function);
    if let Some((block, member)) = storages.find_by_declare(op) {
        return Some(render_storage(function, block, Some(member)));
    }
    let Some(access) = function.get_access(op) else {
        let address = addresses.resolve(function.body.get_first_result(op)?);
        let (block, member) =
            match address.member.and_then(|declare| storages.find_by_declare(declare)) {
                Some((block, member)) => (block, Some(member)),
                None => (storages.find_by_object(address.underlying_object)?, None),
            };
        return Some(render_storage(function, block, member));
    };

    let address = addresses.resolve(access.pointer);
    let verb = if access.is_write { "Writes" } else { "Reads" };
    let bytes = address
        .offset
        .zip(function.compute_access_size(access).filter(|&width| width > 0))
        .map(|(start, width)| {
            format!(
                ", bytes {start} to {} of its storage",
                i128::from(start) + i128::from(width) - 1
            )
        });
    let written = function.decode_tags(op).unwrap_or_default();
    let mut paragraphs = Vec::new();
    let mut derived_tag = None;
    if let Some((block, index)) = storages.find_by_access(function, access, address) {
        let member = &block.members[index];
        paragraphs.push(format!(
            "{verb} {}{}.",
            format_code(member.name()),
            bytes.unwrap_or_default()
        ));
        paragraphs.push(render_storage(function, block, Some(index)));
        derived_tag = function.build_member_tag(block, member);
    } else if let Some(block) = storages.find_by_object(address.underlying_object) {
        paragraphs.push(format!(
            "{verb} storage that is not within a single member{}.",
            bytes.unwrap_or_default()
        ));
        paragraphs.push(render_storage(function, block, None));
    } else if let Some(variable) =
        address.variable.and_then(|variable| function.get_uniq_name(variable))
    {
        paragraphs.push(format!(
            "{verb} {}.",
            describe_unique_name(variable).unwrap_or_else(|| format_code(variable))
        ));
    }
    let unexplained = written.iter().filter(|&tag| Some(tag) != derived_tag.as_ref());
    paragraphs
        .extend(unexplained.map(|tag| format!("**Tag as written:** {}", format_tag_path(tag))));
    (!paragraphs.is_empty()).then(|| paragraphs.join("\n\n"))
}

/// Describes a TBAA type with an `id` like `global data/blk_/bytes_0_to_3`, in FIR or LLVM IR.
pub(crate) fn describe_subset_id(id: &str) -> Option<String> {
    let subset = parse_subset_id(id)?;
    let (first, last) = (subset.bytes.start, subset.bytes.end - 1);
    let storage = if id.starts_with("allocated") {
        format!("stack equivalence {}", format_code(subset.storage))
    } else {
        format_storage_title(subset.storage, None)
    };
    let target = if subset.is_target {
        " They contain a TARGET, so any POINTER may alias them."
    } else {
        ""
    };
    Some(format!(
        "Flang's tag for bytes {first} to {last} of {storage}, both included. They contain one subset of its \
         members: a single variable, or variables that overlap one another, directly or through others. \
         Accesses to its other subsets never alias these.{target}"
    ))
}

pub(crate) fn get_block_name<'a>(function: Function<'_, 'a>, block: BlockId) -> &'a str {
    function.body.blocks[block].label.map_or("entry", |label| &function.chunk.text[label])
}
