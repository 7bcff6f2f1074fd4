//! Flang's TBAA trees: computes the tag of a subset, and decodes the tags in a file.

use std::ops::Range;

use irlens_syntax::MAX_NESTING;

use super::{
    Attribute, Function, OpId,
    address::UnderlyingObject,
    storage::{Member, Storage, Subset},
};

const ROOT_PREFIX: &str = "Flang function root ";
const ANY_ACCESS: &str = "any access";
const ANY_DATA: &str = "any data access";
const GLOBAL_DATA: &str = "global data";
const TARGET_DATA: &str = "target data";
const ALLOCATED_DATA: &str = "allocated data";
const BRANCHES: [&str; 5] =
    [GLOBAL_DATA, TARGET_DATA, ALLOCATED_DATA, "dummy arg data", "direct data"];

/// The ids of a node and its ancestors, the root first. Nodes are equal when their paths are.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TbaaTag(pub Vec<String>);

impl TbaaTag {
    pub fn id(&self) -> &str {
        self.0.last().map_or("", String::as_str)
    }

    /// Whether LLVM's TBAA returns NoAlias for accesses with these tags.
    pub fn is_no_alias_with(&self, other: &TbaaTag) -> bool {
        self.shares_root(other) && self.0.iter().zip(&other.0).any(|(id, other)| id != other)
    }

    pub fn shares_root(&self, other: &TbaaTag) -> bool {
        self.0.first() == other.0.first()
    }

    /// Whether the path has the structure of Flang's tree, so that its id identifies the memory
    /// that it covers.
    pub fn is_in_flang_tree(&self) -> bool {
        match &self.0.iter().map(String::as_str).collect::<Vec<_>>()[1..] {
            [] | [ANY_ACCESS] | [ANY_ACCESS, ANY_DATA | "descriptor member"] => true,
            [ANY_ACCESS, ANY_DATA, branch, descendants @ ..] => {
                BRANCHES.contains(branch) && descendants.iter().all(|id| id.starts_with(branch))
            }
            _ => false,
        }
    }

    /// The global, allocation or argument that a tag of Flang's tree is for.
    pub fn object_name(&self) -> Option<&str> {
        self.0.get(4)?.strip_prefix(self.0[3].as_str())?.strip_prefix('/')
    }
}

/// Why the accesses of a subset get no tag.
#[derive(Clone, Copy)]
pub enum UntaggedReason {
    Descriptor,
    UnknownStorage,
    UnknownSize,
}

impl UntaggedReason {
    pub fn description(self) -> &'static str {
        match self {
            Self::Descriptor => {
                "the subset contains a descriptor, which Flang tags separately from data"
            }
            Self::UnknownStorage => {
                "the storage is neither a global nor an allocation of this function"
            }
            Self::UnknownSize => "the size of one of the subset's members is not known",
        }
    }
}

impl Function<'_, '_> {
    pub fn build_tbaa_root(self) -> TbaaTag {
        TbaaTag(vec![format!("{ROOT_PREFIX}{}", self.name()).trim_end().to_owned()])
    }

    /// Returns the tag of `subset`. One TARGET member puts the whole subset under `target data`,
    /// because a pointer to that member may access bytes of the others.
    pub fn build_subset_tag(
        self,
        storage: &Storage,
        subset: &Subset,
    ) -> Result<TbaaTag, UntaggedReason> {
        if subset.contains_descriptor {
            return Err(UntaggedReason::Descriptor);
        }
        if subset.has_unknown_size {
            return Err(UntaggedReason::UnknownSize);
        }
        let branch = match storage.underlying_object {
            UnderlyingObject::Unknown(_) => return Err(UntaggedReason::UnknownStorage),
            _ if subset.contains_target => TARGET_DATA,
            UnderlyingObject::Global(_) => GLOBAL_DATA,
            UnderlyingObject::Allocation(_) => ALLOCATED_DATA,
        };
        let object_id = format!("{branch}/{}", storage.name);
        let subset_id =
            format!("{object_id}/bytes_{}_to_{}", subset.bytes.start, subset.bytes.end - 1);
        let mut tag = self.build_tbaa_root();
        tag.0.extend([
            ANY_ACCESS.to_owned(),
            ANY_DATA.to_owned(),
            branch.to_owned(),
            object_id,
            subset_id,
        ]);
        Ok(tag)
    }

    /// The tag of an access to one member, if it gets any.
    pub fn build_member_tag(self, storage: &Storage, member: &Member) -> Option<TbaaTag> {
        if member.is_volatile {
            return None;
        }
        let subset = member.subset?;
        self.build_subset_tag(storage, &storage.subsets[subset]).ok()
    }

    /// The tags in the `tbaa` attribute of `op`. `None` if one of them is not a scalar tag.
    pub fn decode_tags(self, op: OpId) -> Option<Vec<TbaaTag>> {
        let Some(list) = self.module.find_attribute(&self.get_op(op).attributes, "tbaa") else {
            return Some(Vec::new());
        };
        let Attribute::List(tags) = list else { return None };
        tags.iter().map(|tag| self.module.decode_tag(&tag.value)).collect()
    }
}

impl<'a> super::Module<'a> {
    /// The path of a `#llvm.tbaa_tag` whose base and access types are one scalar type.
    pub fn decode_tag(&self, tag: &'a Attribute) -> Option<TbaaTag> {
        let fields = self.resolve_attribute(tag).entries();
        let path = self.decode_type_node(self.find_attribute(fields, "access_type")?)?;
        (self.decode_type_node(self.find_attribute(fields, "base_type")?)? == path).then_some(path)
    }

    /// The path of a `#llvm.tbaa_root`, or of a `#llvm.tbaa_type_desc` with one parent.
    pub fn decode_type_node(&self, mut node: &'a Attribute) -> Option<TbaaTag> {
        let mut path = Vec::new();
        while path.len() < MAX_NESTING {
            let fields = self.resolve_attribute(node).entries();
            path.push(self.find_attribute(fields, "id")?.as_str()?.to_owned());
            let Some(members) = self.find_attribute(fields, "members") else {
                path.reverse();
                return Some(TbaaTag(path));
            };
            let [member] = members.entries() else { return None };
            let [parent, offset] = self.resolve_attribute(&member.value).entries() else {
                return None;
            };
            offset.value.as_integer().filter(|&offset| offset == 0)?;
            node = &parent.value;
        }
        None
    }
}

/// A parsed id such as `global data/blk_/bytes_0_to_3`.
pub struct SubsetId<'a> {
    pub is_target: bool,
    pub storage: &'a str,
    pub bytes: Range<u64>,
}

pub fn parse_subset_id(id: &str) -> Option<SubsetId<'_>> {
    let (branch, rest) = id.split_once('/').filter(|(branch, _)| BRANCHES.contains(branch))?;
    let (storage, bytes) = rest.rsplit_once("/bytes_")?;
    let (first, last) = bytes.split_once("_to_")?;
    let bytes = first.parse().ok()?..last.parse::<u64>().ok()?.checked_add(1)?;
    (!bytes.is_empty()).then_some(SubsetId { is_target: branch == TARGET_DATA, storage, bytes })
}
