//! The module-level input of lowering: the target and the named types.

use std::{cell::RefCell, sync::Arc};

use irlens_base::{DependencyKind, DependencySet, Name, Symbol};
use irlens_target::{LlvmVersion, ModuleVersions, Target, VersionSet, layout::DataLayout};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Struct, Type, TypeKind};

/// The limit on the size of an expanded type alias. Nested aliases can double a type on each line,
/// and code that traverses or prints a literal type relies on this bound.
pub(super) const MAX_TYPE_NODE_COUNT: usize = 1 << 16;

/// The right-hand side of `%name = type ...`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TypeDef {
    Struct(Struct),
    Opaque,
    /// An alias of a non-struct type.
    Alias(Type),
    /// An alias that expands to more than [`MAX_TYPE_NODE_COUNT`] types, or exceeds the nesting
    /// limit.
    TooLarge,
}

/// One chunk's contribution to the [`ModuleEnv`]. Every `%name` in it is a [`TypeKind::Named`],
/// even an alias.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ChunkHeader {
    pub layout: Option<String>,
    pub triple: Option<String>,
    /// The releases that its producer strings name.
    pub producers: VersionSet,
    pub types: Vec<(Name, TypeDef)>,
    /// The number of `types` that precede the chunk's first `@`, if it has one.
    pub types_before_globals: Option<usize>,
}

#[derive(Clone, Debug, Default)]
pub struct ModuleEnv {
    /// The effective triple: the file's, or else the user's setting. It may be empty.
    pub triple: String,
    pub target: Target,
    pub versions: ModuleVersions,
    /// The file's layout string, if it has one.
    pub layout_string: Option<String>,
    /// The file's layout, or else the triple's default.
    pub layout: Arc<DataLayout>,
    /// The module is a pass dump, so the symbols that it uses may be defined elsewhere.
    pub is_incomplete: bool,
    types: FxHashMap<Name, TypeDef>,
    /// The types that may be defined after a global. LLVM itself prints none there.
    late_types: FxHashSet<Name>,
}

impl ModuleEnv {
    pub fn new(
        headers: &[&ChunkHeader],
        default_triple: &str,
        selected_version: Option<LlvmVersion>,
        is_incomplete: bool,
        parse_layout: impl FnOnce(&str) -> Arc<DataLayout>,
    ) -> ModuleEnv {
        let producers = headers.iter().flat_map(|header| header.producers.iter()).collect();
        let versions = ModuleVersions::new(selected_version, producers);
        let written = headers.iter().rev().find_map(|header| header.triple.as_deref());
        let triple = written.unwrap_or(default_triple).to_owned();
        let target = Target::from_triple(&triple);
        let layout_string = headers.iter().rev().find_map(|header| header.layout.clone());
        let written = layout_string.as_deref().filter(|string| !string.is_empty());
        let layout = parse_layout(written.unwrap_or(&target.default_layout(versions.predicted)));
        let types = resolve_aliases(headers.iter().flat_map(|header| &header.types));
        ModuleEnv {
            triple,
            target,
            versions,
            layout_string,
            layout,
            is_incomplete,
            types,
            late_types: collect_types_defined_after_globals(headers),
        }
    }

    /// Whether lowering and the checks see the same target in `other`. Layouts are compared by value.
    pub fn has_same_target(&self, other: &ModuleEnv) -> bool {
        (&self.triple, &self.layout, self.has_implied_layout(), self.versions)
            == (&other.triple, &other.layout, other.has_implied_layout(), other.versions)
    }

    /// Whether `layout` is the triple's default because the file has no layout string.
    pub(super) fn has_implied_layout(&self) -> bool {
        self.layout_string.as_deref().is_none_or(str::is_empty)
    }

    /// Adds to `changes` the named types that differ in `other`.
    pub fn collect_changed_types(&self, other: &ModuleEnv, changes: &mut DependencySet) {
        for (first, second) in [(self, other), (other, self)] {
            for (&name, definition) in &first.types {
                if second.types.get(&name) != Some(definition) {
                    changes.record(Symbol::Type(name), DependencyKind::Interface);
                }
            }
        }
        for &name in self.late_types.symmetric_difference(&other.late_types) {
            changes.record(Symbol::Type(name), DependencyKind::Interface);
        }
    }

    /// Whether a global may precede the definition of the type `name`.
    #[inline]
    pub(super) fn is_defined_late(&self, name: Name) -> bool {
        self.late_types.contains(&name)
    }

    /// Callers record the read, as `Symbol::Type` with `DependencyKind::Interface`.
    #[inline]
    pub(super) fn get_type_def(&self, name: Name) -> Option<&TypeDef> {
        self.types.get(&name)
    }
}

fn collect_types_defined_after_globals(headers: &[&ChunkHeader]) -> FxHashSet<Name> {
    let later_headers = headers.iter().skip_while(|header| header.types_before_globals.is_none());
    let early_count =
        later_headers.clone().next().and_then(|header| header.types_before_globals).unwrap_or(0);
    later_headers
        .flat_map(|header| &header.types)
        .skip(early_count)
        .map(|&(name, _)| name)
        .collect()
}

/// LLVM lets an alias be used only after its definition, so one pass in order resolves them all.
fn resolve_aliases<'a>(
    definitions: impl Iterator<Item = &'a (Name, TypeDef)>,
) -> FxHashMap<Name, TypeDef> {
    fn resolve_type(ty: Type, cache: &FxHashMap<Name, TypeDef>) -> Type {
        match ty.kind() {
            TypeKind::Named(name) => match cache.get(name) {
                Some(TypeDef::Alias(target)) => *target,
                Some(TypeDef::TooLarge) => Type::UNKNOWN,
                _ => ty,
            },
            _ => ty.map_subtypes(|subtype| resolve_type(subtype, cache)),
        }
    }
    let mut types = FxHashMap::default();
    let mut has_alias = false;
    let mut size_cache = FxHashMap::default();
    for (name, definition) in definitions {
        let resolved = match definition {
            TypeDef::Alias(target) => {
                has_alias = true;
                let target = resolve_type(*target, &types);
                let (node_count, depth) = measure_type(target, &mut size_cache);
                let fits = node_count <= MAX_TYPE_NODE_COUNT && depth <= irlens_syntax::MAX_NESTING;
                if fits { TypeDef::Alias(target) } else { TypeDef::TooLarge }
            }
            TypeDef::Struct(body) if has_alias => {
                let fields = body.fields.iter().map(|&field| resolve_type(field, &types)).collect();
                TypeDef::Struct(Struct { fields, ..*body })
            }
            _ => definition.clone(),
        };
        types.entry(*name).or_insert(resolved);
    }
    types
}

/// Returns the node count and the nesting depth of `ty` when fully expanded.
fn measure_type(ty: Type, cache: &mut FxHashMap<Type, (usize, usize)>) -> (usize, usize) {
    if let Some(&size) = cache.get(&ty) {
        return size;
    }
    let (mut node_count, mut depth) = (1, 1);
    ty.map_subtypes(|subtype| {
        let subtype_size = measure_type(subtype, cache);
        (node_count, depth) =
            (subtype_size.0.saturating_add(node_count), depth.max(subtype_size.1 + 1));
        subtype
    });
    cache.insert(ty, (node_count, depth));
    (node_count, depth)
}

/// A view of the [`ModuleEnv`] that records which types lowering reads.
pub(crate) struct EnvReader<'a> {
    pub(crate) env: &'a ModuleEnv,
    dependencies: RefCell<DependencySet>,
}

impl<'a> EnvReader<'a> {
    pub(crate) fn new(env: &'a ModuleEnv) -> Self {
        EnvReader { env, dependencies: RefCell::default() }
    }

    #[inline]
    pub(crate) fn get_type_def(&self, name: Name) -> Option<&'a TypeDef> {
        self.dependencies.borrow_mut().record(Symbol::Type(name), DependencyKind::Interface);
        self.env.get_type_def(name)
    }

    pub(crate) fn into_dependencies(self) -> DependencySet {
        self.dependencies.into_inner().finish()
    }
}
