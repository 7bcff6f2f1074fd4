//! Type-based alias analysis: the type graph of `!tbaa` and `!tbaa.struct`, and LLVM's rule for
//! comparing two tags. [`irlens_llvm::tbaa`] reads the operands of the nodes.

use std::{borrow::Cow, cell::RefCell, fmt, rc::Rc};

pub use irlens_llvm::tbaa::TagFormat;
use irlens_llvm::{
    Inst, Md, MdNode, Module,
    tbaa::{FieldOperands, TagNode, TypeNode},
};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

/// The types decoded so far. Equal nodes that are not `distinct` are uniqued to one type, as in
/// LLVM.
pub struct TbaaGraph<'a> {
    module: &'a Module<'a>,
    types: RefCell<Vec<TbaaType<'a>>>,
    by_contents: RefCell<FxHashMap<Rc<TypeContents<'a>>, TypeId>>,
    /// `None` for a malformed node and for one that is being decoded, so a cycle counts as
    /// malformed.
    by_node: RefCell<FxHashMap<MdNode<'a>, Option<TypeId>>>,
    tags: RefCell<FxHashMap<MdNode<'a>, Option<TbaaTag>>>,
}

/// An index into a [`TbaaGraph`]. A type's parent and fields have lower ids, so the graph is
/// acyclic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TypeId(pub usize);

/// A scalar type, a struct type or a root. It prints as its name.
#[derive(Clone)]
pub struct TbaaType<'a> {
    /// The first node that was read with these contents.
    pub node: MdNode<'a>,
    contents: Rc<TypeContents<'a>>,
}

#[derive(Default, PartialEq, Eq, Hash)]
struct TypeContents<'a> {
    name: Cow<'a, str>,
    parent: Option<TypeId>,
    fields: Vec<Field>,
    /// Only the new format has sizes.
    size: Option<u64>,
    /// Prevents uniquing with other nodes that have the same contents.
    identity: Option<MdNode<'a>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Field {
    pub offset: u64,
    pub ty: TypeId,
}

/// An access of the type `access`, at `offset` bytes into the type `base`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TbaaTag {
    pub base: TypeId,
    pub access: TypeId,
    pub offset: u64,
    /// The immutability flag: the accessed memory is constant.
    pub is_immutable: bool,
    pub format: TagFormat,
}

/// One field of a `!tbaa.struct` list.
pub struct CopiedField {
    pub offset: u64,
    pub size: u64,
    pub tag: TbaaTag,
}

/// The result of comparing two tags.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TagRelation {
    /// The tags have different roots, so they may alias.
    DifferentRoots,
    /// One access may be to the other's object or to a subobject of it.
    Nested,
    /// The tags access different fields of this struct.
    DifferentFields(TypeId),
    /// Neither type can be a subobject of the other.
    Unrelated,
}

impl TagRelation {
    pub fn may_alias(self) -> bool {
        matches!(self, TagRelation::DifferentRoots | TagRelation::Nested)
    }
}

impl TbaaType<'_> {
    /// The parent type. `None` for a root, and for a struct in the struct-path format.
    pub fn parent(&self) -> Option<TypeId> {
        self.contents.parent
    }

    pub fn fields(&self) -> &[Field] {
        &self.contents.fields
    }
}

impl fmt::Display for TbaaType<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (&*self.contents.name, self.node.number()) {
            ("", Some(number)) => write!(f, "!{number}"),
            ("", None) => f.write_str("(unnamed)"),
            (name, _) => f.write_str(&irlens_base::escape_controls(name)),
        }
    }
}

impl<'a> TbaaGraph<'a> {
    pub fn new(module: &'a Module<'a>) -> Self {
        TbaaGraph {
            module,
            types: RefCell::default(),
            by_contents: RefCell::default(),
            by_node: RefCell::default(),
            tags: RefCell::default(),
        }
    }

    pub fn get(&self, id: TypeId) -> TbaaType<'a> {
        self.types.borrow()[id.0].clone()
    }

    /// The types of every tag that has been read, in the order of their ids.
    pub fn types(&self) -> Vec<TbaaType<'a>> {
        self.types.borrow().clone()
    }

    /// An instruction's `!tbaa` tag, if it has a well-formed one.
    pub fn get_inst_tag(&self, inst: Inst<'a>) -> Option<TbaaTag> {
        self.decode_tag(self.module.get_node(inst.get_attachment("tbaa")?)?)
    }

    pub fn decode_tag(&self, node: MdNode<'a>) -> Option<TbaaTag> {
        *self.tags.borrow_mut().entry(node).or_insert_with(|| self.read_tag(node))
    }

    /// The fields of a `!tbaa.struct` node, if all are well formed.
    pub fn decode_copied_fields(&self, node: MdNode<'a>) -> Option<Vec<CopiedField>> {
        let field = |(offset, size, tag): (Md, Md, Md<'a>)| {
            let tag = self.decode_tag(self.module.get_node(tag)?)?;
            Some(CopiedField { offset: offset.as_uint()?, size: size.as_uint()?, tag })
        };
        node.operands().tuples().map(field).collect()
    }

    /// Yields `ty` and its ancestors, up to the root.
    pub fn iter_ancestors(&self, ty: TypeId) -> impl Iterator<Item = TypeId> {
        std::iter::successors(Some(ty), |&ty| self.get(ty).parent())
    }

    /// Yields the access path of `tag` from its base type, with the offset into each type. Without
    /// sizes, the path continues past the access type to the root.
    pub fn iter_access_path(&self, tag: TbaaTag) -> impl Iterator<Item = Field> {
        let base = Field { offset: tag.offset, ty: tag.base };
        std::iter::successors(Some(base), move |outer| {
            if tag.format == TagFormat::Sized && outer.ty == tag.access {
                return None;
            }
            let ty = self.get(outer.ty);
            match ty.fields().iter().rfind(|field| field.offset <= outer.offset) {
                Some(field) => Some(Field { offset: outer.offset - field.offset, ty: field.ty }),
                None => Some(Field { offset: outer.offset, ty: ty.parent()? }),
            }
        })
    }

    /// Formats `tag` as `int` or `int at offset 4 of pair`.
    pub fn describe_tag(&self, tag: TbaaTag) -> String {
        let access = self.get(tag.access);
        if tag.base == tag.access {
            return access.to_string();
        }
        format!("{access} at offset {} of {}", tag.offset, self.get(tag.base))
    }

    pub fn compare_tags(&self, left: TbaaTag, right: TbaaTag) -> TagRelation {
        if (left.base, left.access, left.offset) == (right.base, right.access, right.offset) {
            return TagRelation::Nested;
        }
        let Some(common) = self.find_common_ancestor(left.access, right.access) else {
            return TagRelation::DifferentRoots;
        };
        let find_subobject_relation = self
            .find_subobject_relation(left, right, common)
            .or_else(|| self.find_subobject_relation(right, left, common));
        find_subobject_relation.unwrap_or(TagRelation::Unrelated)
    }

    fn find_common_ancestor(&self, mut left: TypeId, mut right: TypeId) -> Option<TypeId> {
        while left != right {
            (left, right) = (left.min(right), self.get(left.max(right)).parent()?);
        }
        Some(left)
    }

    /// Returns the relation if `inner` may access a subobject of `outer`, like LLVM's
    /// `mayBeAccessToSubobjectOf`. `common` is the least common ancestor of their access types.
    fn find_subobject_relation(
        &self,
        outer: TbaaTag,
        inner: TbaaTag,
        common: TypeId,
    ) -> Option<TagRelation> {
        if outer.base == outer.access && outer.access == common {
            return Some(TagRelation::Nested);
        }
        if let Some(Field { offset, ty }) =
            self.iter_access_path(outer).find(|step| step.ty == inner.base)
        {
            let may_overlap = offset == inner.offset || ty == outer.access || ty == inner.access;
            return Some(if may_overlap {
                TagRelation::Nested
            } else {
                TagRelation::DifferentFields(ty)
            });
        }
        let contains_field_type =
            outer.format == TagFormat::Sized && self.contains_field_type(outer.access, inner.base);
        contains_field_type.then_some(TagRelation::Nested)
    }

    /// Whether `outer` has a field of the type `field_type`, at any depth.
    fn contains_field_type(&self, outer: TypeId, field_type: TypeId) -> bool {
        let (mut worklist, mut visited) = (vec![outer], FxHashSet::default());
        while let Some(ty) = worklist.pop() {
            let ty = self.get(ty);
            worklist
                .extend(ty.fields().iter().map(|field| field.ty).filter(|&ty| visited.insert(ty)));
        }
        visited.contains(&field_type)
    }

    fn read_tag(&self, node: MdNode<'a>) -> Option<TbaaTag> {
        let TagNode { format, base_type, access_type, offset, immutable_flag, .. } =
            TagNode::from_node(self.module, node)?;
        let constant = immutable_flag.and_then(Md::as_uint).is_some_and(|flag| flag & 1 == 1);
        if format == TagFormat::Scalar {
            // `decode_type` would read the immutability flag as a field offset.
            let ty =
                self.intern_type(node, self.read_scalar_type(TypeNode::with_format(node, format))?);
            return Some(TbaaTag {
                base: ty,
                access: ty,
                offset: 0,
                is_immutable: constant,
                format,
            });
        }
        let (base, access) = (self.decode_type(base_type)?, self.decode_type(access_type)?);
        let tag =
            TbaaTag { base, access, offset: offset?.as_uint()?, is_immutable: constant, format };
        self.iter_access_path(tag).any(|step| step.ty == access).then_some(tag)
    }

    fn decode_type_operand(&self, md: Md<'a>) -> Option<TypeId> {
        self.decode_type(self.module.get_node(md)?)
    }

    /// The type that a node describes, if it is well formed.
    pub fn decode_type(&self, node: MdNode<'a>) -> Option<TypeId> {
        if let Some(&cached) = self.by_node.borrow().get(&node) {
            return cached;
        }
        self.by_node.borrow_mut().insert(node, None);
        let contents = stacker::maybe_grow(64 << 10, 1 << 20, || self.read_type(node))?;
        let id = self.intern_type(node, contents);
        self.by_node.borrow_mut().insert(node, Some(id));
        Some(id)
    }

    fn read_type(&self, node: MdNode<'a>) -> Option<TypeContents<'a>> {
        if node.is_broken() {
            return None;
        }
        let ty = TypeNode::from_node(self.module, node);
        if ty.has_scalar_layout() {
            return self.read_scalar_type(ty);
        }

        let mut contents = TypeContents { name: get_type_name(ty), ..TypeContents::default() };
        if let Some(size) = ty.size() {
            contents.parent = Some(self.decode_type_operand(ty.parent()?)?);
            contents.size = Some(size.as_uint()?);
        }
        let decode_field = |field: FieldOperands<'a>| {
            Some(Field { ty: self.decode_type_operand(field.ty)?, offset: field.offset.as_uint()? })
        };
        contents.fields = ty.fields().map(decode_field).collect::<Option<_>>()?;
        Some(contents)
    }

    fn read_scalar_type(&self, ty: TypeNode<'a>) -> Option<TypeContents<'a>> {
        let parent = match ty.parent().and_then(|parent| self.module.get_node(parent)) {
            Some(parent) => Some(self.decode_type(parent)?),
            None => None,
        };
        Some(TypeContents { name: get_type_name(ty), parent, ..TypeContents::default() })
    }

    fn intern_type(&self, node: MdNode<'a>, mut contents: TypeContents<'a>) -> TypeId {
        let is_anonymous_root = contents.name.is_empty() && contents.parent.is_none();
        if node.is_distinct() || (is_anonymous_root && contents.fields.is_empty()) {
            contents.identity = Some(node);
        }
        let contents = Rc::new(contents);
        *self.by_contents.borrow_mut().entry(contents.clone()).or_insert_with(|| {
            let mut types = self.types.borrow_mut();
            types.push(TbaaType { node, contents });
            TypeId(types.len() - 1)
        })
    }
}

fn get_type_name(ty: TypeNode<'_>) -> Cow<'_, str> {
    ty.name().and_then(Md::as_str).unwrap_or_default()
}
