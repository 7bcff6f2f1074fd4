//! `alias-tags`: gives each load and store of a storage member the TBAA tag of its subset.
//!
//! The tags go into the tree that Flang itself builds for the function, so they mix with Flang's
//! tags for arguments, locals and pointers. An access with no tag may alias anything, so leaving one
//! out is always safe. Leaving an old tag is not: Flang's `bytes_0_to_27` would be a sibling of
//! `bytes_0_to_23`, and siblings never alias. A storage is therefore retagged wholly or not at all.

use irlens_base::Edit;
use irlens_db::{Document, ModuleSection};
use irlens_fir::{
    AttributeSlot, Function, OpId, OpKind,
    address::{AddressAnalysis, UnderlyingObject},
    storage::{Storage, StorageAnalysis},
    tbaa::TbaaTag,
};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{aliases::TbaaAliases, format_item_name, should_transform};
use crate::{TransformError, TransformOptions};

/// Tags by the id of their root.
type TagsByRoot = FxHashMap<String, FxHashSet<TbaaTag>>;

/// The existing tags of one operation, and its new tag.
struct TagUpdate {
    op: OpId,
    /// The accessed allocation, if the operation is an access.
    root: Option<UnderlyingObject>,
    /// Its tags in this function's tree.
    old_tags: Vec<TbaaTag>,
    new_tag: Option<TbaaTag>,
}

pub(crate) fn run(
    document: &Document,
    options: &TransformOptions,
    notes: &mut Vec<String>,
) -> Result<Vec<Edit>, TransformError> {
    let mut edits = Vec::new();
    for section in document.sections() {
        let inlined = collect_inlined_tags(section);
        let mut aliases = TbaaAliases::new(section);
        for chunk in section.chunks() {
            let Some((lowered, module)) = chunk.fir_module() else { continue };
            for function in module.iter_functions(lowered).filter(|function| {
                function.item.name.is_none() || function.item.has_kind(OpKind::Function)
            }) {
                document.unwind_if_cancelled();
                let mut addresses = AddressAnalysis::new(function);
                let storages = StorageAnalysis::new(function, &mut addresses);
                if storages.blocks.is_empty()
                    || !should_transform(chunk, function, &options.scope, notes)
                {
                    continue;
                }
                for (op, tag) in
                    collect_retagged_accesses(function, &mut addresses, &storages, &inlined, notes)
                {
                    let edit = write_tag(function, op, &aliases.intern_tag(&tag));
                    aliases.remove_uses_in(module.get_items(lowered), edit.range);
                    edits.push(edit.shift_by(chunk.start()));
                }
            }
        }
        edits.extend(aliases.into_edits(document));
    }
    Ok(edits)
}

pub(crate) fn can_retag(function: Function) -> bool {
    let mut addresses = AddressAnalysis::new(function);
    let storages = StorageAnalysis::new(function, &mut addresses);
    let mut accesses =
        function.list_accesses().filter(|access| function.get_op(access.op).kind != OpKind::Assign);
    accesses.any(|access| {
        let member = storages.find_by_access(function, access, addresses.resolve(access.pointer));
        let tag = member.and_then(|(storage, index)| {
            function.build_member_tag(storage, &storage.members[index])
        });
        tag.is_some_and(|tag| function.decode_tags(access.op) != Some(vec![tag]))
    })
}

/// The tags that occur outside the function whose tree they belong to, as after inlining. LLVM may
/// later inline them next to that function's own accesses.
fn collect_inlined_tags(section: ModuleSection) -> TagsByRoot {
    let mut tags_by_root = TagsByRoot::default();
    for (lowered, module) in section
        .chunks()
        .filter(|chunk| chunk.text().contains("tbaa"))
        .filter_map(|chunk| chunk.fir_module())
    {
        for function in module.iter_functions(lowered) {
            let own_root = function.build_tbaa_root();
            let tags = function
                .body
                .ops
                .keys()
                .flat_map(|op| function.decode_tags(op).unwrap_or_default());
            for tag in tags.filter(|tag| !tag.shares_root(&own_root)) {
                tags_by_root.entry(tag.0[0].clone()).or_default().insert(tag);
            }
        }
    }
    tags_by_root
}

/// The accesses whose tags are to change.
fn collect_retagged_accesses(
    function: Function,
    addresses: &mut AddressAnalysis,
    storages: &StorageAnalysis,
    inlined: &TagsByRoot,
    notes: &mut Vec<String>,
) -> Vec<(OpId, TbaaTag)> {
    let Some(updates) = plan_tag_updates(function, addresses, storages) else {
        notes.push(format!(
            "skipped {}: it has TBAA tags that are not plain scalar ones",
            format_item_name(function)
        ));
        return Vec::new();
    };
    let is_assignment = |update: &TagUpdate| function.get_op(update.op).kind == OpKind::Assign;
    if updates.iter().any(|update| {
        is_assignment(update)
            && update.root.and_then(|root| storages.find_by_object(root)).is_some()
    }) {
        notes.push("`hlfir.assign` cannot carry a tag; run `fir-opt --convert-hlfir-to-fir` first to tag its stores too".into());
    }
    let inlined_tags =
        inlined.get(function.build_tbaa_root().id()).into_iter().flatten().map(|tag| (None, tag));
    let unchanged_tags = updates
        .iter()
        .filter(|update| update.new_tag.is_none())
        .flat_map(|update| update.old_tags.iter().map(|tag| (update.root, tag)));
    let retained_tags: FxHashSet<_> = unchanged_tags.chain(inlined_tags).collect();

    let by_root = updates.iter().into_group_map_by(|update| update.root);
    let mut changes = Vec::new();
    for storage in &storages.blocks {
        let accesses = by_root.get(&Some(storage.underlying_object)).into_iter().flatten().copied();
        let tagged: Vec<_> =
            accesses.filter_map(|update| Some((update, update.new_tag.as_ref()?))).collect();
        let new_tags: FxHashSet<_> = tagged.iter().map(|&(_, tag)| tag).collect();
        let replaced_tags: FxHashSet<_> =
            tagged.iter().flat_map(|(update, _)| &update.old_tags).collect();
        match find_tag_conflict(storage, &new_tags, &replaced_tags, &retained_tags) {
            Some(reason) => notes.push(format!(
                "skipped `{}` in {}: {reason}",
                storage.name,
                format_item_name(function)
            )),
            None => {
                let changed = tagged
                    .into_iter()
                    .filter(|(update, tag)| update.old_tags != std::slice::from_ref(*tag));
                changes.extend(changed.map(|(update, tag)| (update.op, tag.clone())));
            }
        }
    }
    changes.sort_by_key(|&(op, _)| op);
    changes
}

/// `None` if a tag that is already there cannot be read.
fn plan_tag_updates(
    function: Function,
    addresses: &mut AddressAnalysis,
    storages: &StorageAnalysis,
) -> Option<Vec<TagUpdate>> {
    let tree = function.build_tbaa_root();
    let mut updates = Vec::new();
    for (op, data) in &function.body.ops {
        let access =
            function.get_access(op).map(|access| (access, addresses.resolve(access.pointer)));
        let (old_tags, other_tree_tags): (Vec<_>, Vec<_>) =
            function.decode_tags(op)?.into_iter().partition(|tag| tag.shares_root(&tree));
        // A tag of another tree carries information that this tree cannot express, so it is
        // retained.
        let can_retag = other_tree_tags.is_empty() && data.kind != OpKind::Assign;
        let member = match access {
            Some((access, address)) if can_retag => {
                storages.find_by_access(function, access, address)
            }
            _ => None,
        };
        let new_tag = member.and_then(|(storage, index)| {
            function.build_member_tag(storage, &storage.members[index])
        });
        let root = member
            .map(|(storage, _)| storage.underlying_object)
            .or(access.map(|(_, address)| address.underlying_object));
        if root.is_some() || !old_tags.is_empty() {
            updates.push(TagUpdate { op, root, old_tags, new_tag });
        }
    }
    Some(updates)
}

/// The reason why `new_tags` for `storage` would give wrong no-alias results against
/// `retained_tags`.
fn find_tag_conflict(
    storage: &Storage,
    new_tags: &FxHashSet<&TbaaTag>,
    replaced_tags: &FxHashSet<&TbaaTag>,
    retained_tags: &FxHashSet<(Option<UnderlyingObject>, &TbaaTag)>,
) -> Option<String> {
    if let Some(member) = storage.members.iter().find(|member| member.has_address_mismatch()) {
        return Some(format!(
            "the address of `{}` is not where its storage operand says",
            member.name()
        ));
    }
    let may_access_storage = |&&(root, tag): &&(Option<UnderlyingObject>, &TbaaTag)| {
        let is_untraced = matches!(root, None | Some(UnderlyingObject::Unknown(_)));
        (is_untraced && replaced_tags.contains(tag))
            || root == Some(storage.underlying_object)
            || !tag.is_in_flang_tree()
            || tag.object_name() == Some(&storage.name)
    };
    // A tag that the pass also assigns denotes the same bytes.
    let conflicts = |tag: &&TbaaTag| {
        !new_tags.contains(tag) && new_tags.iter().any(|new_tag| new_tag.is_no_alias_with(tag))
    };
    let conflicting_tag = retained_tags
        .iter()
        .filter(may_access_storage)
        .map(|&(_, tag)| tag)
        .filter(conflicts)
        .min()?;
    Some(format!(
        "an access keeps the tag `{}`, which would wrongly exclude the new ones",
        conflicting_tag.id()
    ))
}

fn write_tag(function: Function, op: OpId, alias: &str) -> Edit {
    let (op, entry) = (function.get_op(op), format!("tbaa = [{alias}]"));
    match (op.find_attribute("tbaa"), op.attribute_slot) {
        (Some(old_attribute), _) => Edit::replace(old_attribute.range, entry),
        (None, AttributeSlot::AfterEntry(offset)) => Edit::insert(offset, format!(", {entry}")),
        (None, AttributeSlot::EmptyDictionary(offset)) => Edit::insert(offset, entry),
        (None, AttributeSlot::Missing(offset)) => Edit::insert(offset, format!(" {{{entry}}}")),
    }
}
