//! Provenance: the objects that a pointer may be used to access, by the LangRef's "based on".

use std::collections::hash_map::Entry;

use irlens_llvm::{
    AttrKind, AttributeIndex, GlobalKind, Linkage, Opcode, Value, cfg::FunctionAnalyses,
    intrinsics::PSUB,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    expanded_offset::ExpandedOffset,
    library::is_allocation_call,
    pointer_decomposition::{Offset, PointerStep, decompose_pointer},
    underlying_object::{UnderlyingObject, UnderlyingObjectKind, is_dynamic_shared},
};

/// The maximum number of values visited per query.
const MAX_VISITED_VALUES: usize = 256;

/// A decomposition of up to this many steps consumes one unit of fuel. Each further step consumes
/// another, or a report on every pointer of a long chain would be quadratic.
const MAX_UNCOUNTED_STEPS: usize = 16;

/// The classification of an [`UnderlyingObject`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum ObjectKind {
    Stack,
    /// A variable or a function.
    Global,
    /// A GPU kernel's dynamic shared memory. All such variables start at the same address.
    DynamicShared,
    /// The result of an allocation function, or of any call marked `noalias`.
    Allocation,
    /// The function's own copy of a `byval` argument.
    ByValue,
    /// The pointee of a `noalias` argument, which no unrelated pointer accesses during the call.
    NoAliasArgument,
    /// The pointee of any other argument.
    Argument,
    /// `undef`, `poison`, or a null that is no valid address.
    Nothing,
    /// The pointer was loaded, returned by a call or produced by an unmodeled operation.
    Unknown,
}

impl ObjectKind {
    pub fn from_underlying_object<'a>(
        function: &FunctionAnalyses<'a>,
        base: &UnderlyingObject<'a>,
    ) -> ObjectKind {
        let has_attribute = |attribute_index, kind| {
            function.module.get_attribute(function.global, attribute_index, kind).is_some()
        };
        match base.kind {
            UnderlyingObjectKind::Alloca(_) => ObjectKind::Stack,
            UnderlyingObjectKind::Global(global) if is_dynamic_shared(function.module, global) => {
                ObjectKind::DynamicShared
            }
            UnderlyingObjectKind::Global(global) => match global.kind {
                GlobalKind::Variable | GlobalKind::Function => ObjectKind::Global,
                _ => ObjectKind::Unknown,
            },
            UnderlyingObjectKind::Argument(index)
                if has_attribute(AttributeIndex::Parameter(index), AttrKind::ByVal) =>
            {
                ObjectKind::ByValue
            }
            // `noalias` ends when the call returns, which a coroutine does at its first suspension.
            UnderlyingObjectKind::Argument(index)
                if has_attribute(AttributeIndex::Parameter(index), AttrKind::NoAlias)
                    && !function.has_suspend_point() =>
            {
                ObjectKind::NoAliasArgument
            }
            UnderlyingObjectKind::Argument(_) => ObjectKind::Argument,
            UnderlyingObjectKind::Call(call) if is_allocation_call(function.module, call) => {
                ObjectKind::Allocation
            }
            UnderlyingObjectKind::Undefined => ObjectKind::Nothing,
            UnderlyingObjectKind::Null
                if base.value.ty().address_space() == Some(0)
                    && !has_attribute(AttributeIndex::Function, AttrKind::NullPointerIsValid) =>
            {
                ObjectKind::Nothing
            }
            _ => ObjectKind::Unknown,
        }
    }

    /// Whether this is an identified object, as in LLVM's `isIdentifiedObject`.
    pub fn is_identified(self) -> bool {
        self == ObjectKind::Global || self.is_local()
    }

    /// Whether two different underlying objects of kinds `self` and `other` cannot alias.
    pub fn is_distinct_from(self, other: ObjectKind) -> bool {
        match (self, other) {
            (ObjectKind::Argument, local) | (local, ObjectKind::Argument) => local.is_local(),
            (ObjectKind::DynamicShared, object) | (object, ObjectKind::DynamicShared) => {
                object.is_identified()
            }
            _ => self.is_identified() && other.is_identified(),
        }
    }

    /// Whether the object is inaccessible to other code unless this function captures it.
    pub fn is_local(self) -> bool {
        use ObjectKind::*;
        matches!(self, Stack | Allocation | ByValue | NoAliasArgument)
    }
}

/// The source of a pointer's provenance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProvenanceSource<'a> {
    Base(UnderlyingObject<'a>, ObjectKind),
    /// An integer to which no pointer contributes. It reaches only memory that LLVM did not allocate.
    Address(Value<'a>),
    /// An integer of unknown origin, to which any captured pointer may have contributed.
    Integer(Value<'a>),
}

impl<'a> ProvenanceSource<'a> {
    pub fn value(self) -> Value<'a> {
        match self {
            ProvenanceSource::Base(UnderlyingObject { value, .. }, _)
            | ProvenanceSource::Address(value)
            | ProvenanceSource::Integer(value) => value,
        }
    }

    pub fn object_kind(self) -> ObjectKind {
        if let ProvenanceSource::Base(_, object) = self { object } else { ObjectKind::Unknown }
    }
}

#[derive(Clone, Debug)]
pub struct ProvenanceOrigin<'a> {
    pub source: ProvenanceSource<'a>,
    /// The pointer's offset from the source, or `None` if it varies or is unknown.
    pub offset: Option<Offset<'a>>,
    /// The values on one derivation path from the pointer to the source, inclusive.
    pub path: Vec<Value<'a>>,
    /// Some derivation path from the source contains an `inttoptr`.
    pub through_integer: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Provenance<'a> {
    pub origins: Vec<ProvenanceOrigin<'a>>,
    /// The search reached its limit, so there may be more origins.
    pub is_partial: bool,
    /// Some derivation path reaches a non-null source without an `inttoptr`.
    has_direct_path: bool,
}

impl<'a> Provenance<'a> {
    pub fn from_pointer(function: &FunctionAnalyses<'a>, pointer: Value<'a>) -> Self {
        let start = DerivationPath {
            offset: Some(Offset::default()),
            path: vec![],
            through_integer: false,
        };
        let mut search = ProvenanceSearch {
            function,
            provenance: Provenance::default(),
            worklist: vec![(pointer, start)],
            merge_offsets: FxHashMap::default(),
            fuel: MAX_VISITED_VALUES,
        };
        while let Some((pointer, derivation)) = search.worklist.pop() {
            search.visit_pointer(pointer, derivation);
        }
        search.provenance
    }

    /// The underlying objects, or `None` if the search is partial or a path contains an `inttoptr`.
    pub fn iter_underlying_objects(
        &self,
    ) -> Option<impl Iterator<Item = (UnderlyingObject<'a>, ObjectKind)> + Clone> {
        let is_complete = !self.is_partial && !self.may_derive_from_integer();
        is_complete.then(|| {
            self.origins.iter().filter_map(|origin| match origin.source {
                ProvenanceSource::Base(base, object) => Some((base, object)),
                _ => None,
            })
        })
    }

    /// Whether some derivation path goes through an `inttoptr`. The origins are then only the
    /// proposal's association: the pointer may access any exposed object.
    pub fn may_derive_from_integer(&self) -> bool {
        self.origins.iter().any(|origin| origin.through_integer)
    }

    /// Whether every derivation path contains an `inttoptr`. Null counts as `inttoptr 0`.
    pub fn is_inttoptr_derived(&self) -> bool {
        !self.is_partial && !self.origins.is_empty() && !self.has_direct_path
    }
}

/// Whether a pointer based on `base` is provably neither null nor derived from an `inttoptr`.
pub fn is_never_inttoptr_derived(base: &UnderlyingObject, object: ObjectKind) -> bool {
    match base.kind {
        UnderlyingObjectKind::Global(global) => {
            object == ObjectKind::Global && global.linkage != Linkage::ExternWeak
        }
        _ => matches!(object, ObjectKind::Stack | ObjectKind::ByValue),
    }
}

/// The path from the queried pointer to a value that it is derived from.
#[derive(Clone)]
struct DerivationPath<'a> {
    offset: Option<Offset<'a>>,
    path: Vec<Value<'a>>,
    through_integer: bool,
}

struct ProvenanceSearch<'f, 'a> {
    function: &'f FunctionAnalyses<'a>,
    provenance: Provenance<'a>,
    worklist: Vec<(Value<'a>, DerivationPath<'a>)>,
    /// The offset with which each phi, select and `inttoptr` was reached.
    merge_offsets: FxHashMap<(Value<'a>, bool), Option<Offset<'a>>>,
    fuel: usize,
}

impl<'a> ProvenanceSearch<'_, 'a> {
    fn consume_fuel(&mut self) -> bool {
        self.provenance.is_partial |= self.fuel == 0;
        self.fuel = self.fuel.saturating_sub(1);
        !self.provenance.is_partial
    }

    fn visit_pointer(&mut self, pointer: Value<'a>, mut derivation: DerivationPath<'a>) {
        if !self.consume_fuel() {
            return;
        }
        let decomposed = decompose_pointer(self.function, pointer);
        self.fuel =
            self.fuel.saturating_sub(decomposed.path.len().saturating_sub(MAX_UNCOUNTED_STEPS));
        let root = decomposed.root.value;
        derivation.path.extend(decomposed.path.iter().map(|step| step.value).chain([root]));
        derivation.offset = derivation.offset.zip(decomposed.offset).map(|(mut total, offset)| {
            total.add_scaled(&offset, 1);
            total.wrap(decomposed.index_bits);
            total
        });
        if let PointerStep::Base(base) = decomposed.root.step {
            let object = match ObjectKind::from_underlying_object(self.function, &base) {
                // Null need not stay null in another address space.
                ObjectKind::Nothing
                    if derivation.path[0].ty().address_space() != root.ty().address_space() =>
                {
                    ObjectKind::Unknown
                }
                object => object,
            };
            return self.add_origin(ProvenanceSource::Base(base, object), derivation);
        }
        if !self.mark_merge_visited(root, &mut derivation) {
            return;
        }
        match decomposed.root.step {
            PointerStep::Select { arms, .. } => self.push_sources(arms.into_iter(), &derivation),
            PointerStep::Phi(phi) => self.push_sources(phi.operands().step_by(2), &derivation),
            PointerStep::FromInteger(integer) => {
                match ExpandedOffset::match_round_trip(self.function, root) {
                    Some((source, addend)) => {
                        derivation.offset.iter_mut().for_each(|offset| offset.add_constant(addend));
                        self.worklist
                            .push((source, DerivationPath { through_integer: true, ..derivation }));
                    }
                    None => self.visit_integer(integer, derivation),
                }
            }
            step => self.push_sources(step.source().into_iter(), &derivation),
        }
    }

    /// Returns whether the sources of `merge` must be visited. A value that is reached at two
    /// offsets is visited once more, with an unknown offset.
    fn mark_merge_visited(
        &mut self,
        merge: Value<'a>,
        derivation: &mut DerivationPath<'a>,
    ) -> bool {
        match self.merge_offsets.entry((merge, derivation.through_integer)) {
            Entry::Vacant(entry) => {
                entry.insert(derivation.offset.clone());
            }
            Entry::Occupied(entry)
                if entry.get().is_none() || *entry.get() == derivation.offset =>
            {
                return false;
            }
            Entry::Occupied(mut entry) => {
                derivation.offset = None;
                entry.insert(None);
            }
        }
        true
    }

    fn push_sources(
        &mut self,
        sources: impl Iterator<Item = Value<'a>>,
        derivation: &DerivationPath<'a>,
    ) {
        let (first_index, mut visited) = (self.worklist.len(), FxHashSet::default());
        let sources = sources.filter(|&source| visited.insert(source)).take(self.fuel + 1);
        self.worklist.extend(sources.map(|source| (source, derivation.clone())));
        self.worklist[first_index..].reverse();
    }

    /// Visits the pointers that contribute to `integer`. The `inttoptr` is based on each of them.
    fn visit_integer(&mut self, integer: Value<'a>, derivation: DerivationPath<'a>) {
        let derivation = DerivationPath { offset: None, through_integer: true, ..derivation };
        let (mut worklist, mut visited) = (vec![integer], FxHashSet::default());
        let (mut pointers, mut has_unknown_input) = (Vec::new(), false);
        while let Some(value) = worklist.pop() {
            if !visited.insert(value) || !self.consume_fuel() {
                continue;
            }
            match classify_contribution(value) {
                ProvenanceContribution::Nothing => {}
                ProvenanceContribution::Pointer => pointers.push(value),
                ProvenanceContribution::Operands(operands) => {
                    worklist.extend(operands.into_iter().rev())
                }
                ProvenanceContribution::Unknown => {
                    has_unknown_input = true;
                    let path = derivation.path.iter().copied().chain([value]).collect();
                    self.add_origin(
                        ProvenanceSource::Integer(value),
                        DerivationPath { path, ..derivation.clone() },
                    );
                }
            }
        }
        if pointers.is_empty() && !has_unknown_input {
            return self.add_origin(ProvenanceSource::Address(integer), derivation);
        }
        self.push_sources(pointers.into_iter(), &derivation);
    }

    fn add_origin(&mut self, source: ProvenanceSource<'a>, derivation: DerivationPath<'a>) {
        let DerivationPath { offset, path, through_integer } = derivation;
        let is_null = matches!(
            source,
            ProvenanceSource::Base(UnderlyingObject { kind: UnderlyingObjectKind::Null, .. }, _)
        );
        self.provenance.has_direct_path |= !through_integer && !is_null;
        let origins = &mut self.provenance.origins;
        let Some(existing) = origins.iter_mut().find(|origin| origin.source == source) else {
            return origins.push(ProvenanceOrigin { source, offset, path, through_integer });
        };
        existing.through_integer |= through_integer;
        if existing.offset != offset {
            existing.offset = None;
        }
    }
}

/// Whether `integer` provably contributes no provenance to a pointer computed from it.
pub fn has_no_provenance(integer: Value) -> bool {
    let (mut worklist, mut visited) = (vec![integer], FxHashSet::default());
    while let Some(value) = worklist.pop() {
        match classify_contribution(value) {
            _ if !visited.insert(value) => {}
            ProvenanceContribution::Nothing => {}
            ProvenanceContribution::Operands(operands) if visited.len() < MAX_VISITED_VALUES => {
                worklist.extend(operands)
            }
            _ => return false,
        }
    }
    true
}

/// The provenance that a value contributes to an integer computed from it.
enum ProvenanceContribution<'a> {
    Nothing,
    Pointer,
    Operands(Vec<Value<'a>>),
    Unknown,
}

fn classify_contribution(value: Value<'_>) -> ProvenanceContribution<'_> {
    if value.ty().scalar_type().is_pointer() {
        return ProvenanceContribution::Pointer;
    }
    if !value.elements().is_empty() {
        return ProvenanceContribution::Operands(value.elements().values().collect());
    }
    let Some(inst) = value.as_operator() else {
        let is_constant_or_label = value.is_constant() || value.as_block().is_some();
        return if is_constant_or_label {
            ProvenanceContribution::Nothing
        } else {
            ProvenanceContribution::Unknown
        };
    };
    match (inst.opcode(), inst.as_call()) {
        (Opcode::PtrToAddr, _) => ProvenanceContribution::Nothing,
        (_, Some(call)) => match call.intrinsic_name() {
            Some(PSUB | "umin" | "umax" | "smin" | "smax" | "fshl" | "fshr" | "bswap") => {
                ProvenanceContribution::Operands(call.arguments().collect())
            }
            _ => ProvenanceContribution::Unknown,
        },
        (Opcode::VaArg | Opcode::LandingPad, _) => ProvenanceContribution::Unknown,
        _ if inst.is_broken() || inst.access().is_some() => ProvenanceContribution::Unknown,
        _ => ProvenanceContribution::Operands(
            inst.operands().take(2 * MAX_VISITED_VALUES + 2).collect(),
        ),
    }
}
