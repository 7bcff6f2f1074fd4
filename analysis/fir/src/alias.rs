//! Alias analysis for the memory accesses of one function.

use irlens_base::AliasResult;

use super::{
    Function, OpId, OpKind, TypeKind, ValueSource,
    address::{AddressAnalysis, MemoryAccess, ResolvedAddress, UnderlyingObject},
    storage::{Member, Storage, StorageAnalysis},
    tbaa::TbaaTag,
};

pub struct AliasVerdict {
    pub result: AliasResult,
    pub reasons: Vec<String>,
}

impl AliasVerdict {
    fn new(result: AliasResult, reason: impl Into<String>) -> AliasVerdict {
        AliasVerdict { result, reasons: vec![reason.into()] }
    }
}

/// The address, size and aliasing properties of one access.
pub struct MemoryLocation<'s, 'a> {
    pub access: MemoryAccess<'a>,
    address: ResolvedAddress,
    size: Option<u64>,
    member: Option<(&'s Storage, usize)>,
    object_kind: ObjectKind,
    /// A Fortran POINTER may alias the location.
    is_target: bool,
    /// The access is an assignment that also writes the data of allocatables.
    is_deep_assignment: bool,
    /// Fortran's rules do not exclude that the location is the data of an allocatable.
    may_be_allocatable_data: bool,
    name: String,
    tags: Vec<TbaaTag>,
}

/// The classification of an underlying object.
#[derive(Clone, Copy, PartialEq)]
enum ObjectKind {
    Global,
    Allocation,
    /// A dummy argument that the function declares, so that Fortran's aliasing rules apply.
    Dummy,
    Argument,
    /// The target of a Fortran POINTER.
    Pointee,
    Unknown,
}

/// Collects the facts about `access` that [`query_alias`] needs.
pub fn get_memory_location<'s, 'a>(
    function: Function<'_, 'a>,
    addresses: &mut AddressAnalysis,
    storages: &'s StorageAnalysis,
    access: MemoryAccess<'a>,
) -> MemoryLocation<'s, 'a> {
    let address = addresses.resolve(access.pointer);
    let member = storages.find_by_access(function, access, address);
    let object_kind = classify_object(function, addresses, address);
    let is_target = match (member, address.variable) {
        (Some((storage, index)), _) => storage.members[index]
            .subset
            .is_none_or(|subset| storage.subsets[subset].contains_target),
        (None, Some(variable)) => {
            function.is_target_object(address.underlying_object)
                || storages.pointer_reachable_objects.contains(&address.underlying_object)
                || storages.find_by_object(address.underlying_object).is_some()
                || function.has_variable_attribute(variable, "target")
                || is_inlined_dummy(function, variable, object_kind)
        }
        (None, None) => true,
    };
    let name = match (
        address.variable.and_then(|variable| function.get_uniq_name(variable)),
        address.underlying_object,
    ) {
        (Some(name), _) => super::names::get_source_name(name).to_owned(),
        (None, UnderlyingObject::Global(name)) => format!("@{name}"),
        (None, _) => function.format_value(access.pointer),
    };
    let tags = function.decode_tags(access.op).unwrap_or_default();
    let is_heap = matches!(address.underlying_object, UnderlyingObject::Allocation(op) if function.get_op(op).kind == OpKind::AllocMem);
    MemoryLocation {
        access,
        address,
        size: function.compute_access_size(access),
        member,
        object_kind,
        is_target,
        is_deep_assignment: is_deep_assignment(function, access),
        may_be_allocatable_data: is_heap || object_kind == ObjectKind::Argument,
        name,
        tags,
    }
}

fn is_deep_assignment(function: Function, access: MemoryAccess) -> bool {
    let module = function.module;
    if function.get_op(access.op).kind != OpKind::Assign {
        return false;
    }
    let Some(ty) = access.pointer_type else { return false };
    let element = match module.resolve_type(module.get_entity_type(ty)) {
        TypeKind::Array { element, .. } => element,
        _ => module.get_entity_type(ty),
    };
    let may_contain_descriptor =
        |ty| function.size_of(ty).is_none_or(|size| size.contains_descriptor);
    module
        .get_pointee(ty)
        .is_some_and(|ty| matches!(module.resolve_type(ty), TypeKind::Descriptor { .. }))
        || matches!(module.resolve_type(element), TypeKind::Record(_))
            && may_contain_descriptor(element)
}

/// Whether `variable` is a dummy argument of an inlined call, whose actual argument may be a
/// TARGET.
fn is_inlined_dummy(function: Function, variable: OpId, object_kind: ObjectKind) -> bool {
    object_kind != ObjectKind::Dummy
        && function
            .get_op(variable)
            .as_declare()
            .is_some_and(|declare| declare.dummy_scope.is_some())
}

fn classify_object(
    function: Function,
    addresses: &mut AddressAnalysis,
    address: ResolvedAddress,
) -> ObjectKind {
    let Function { body, module, .. } = function;
    let value = match address.underlying_object {
        UnderlyingObject::Global(_) => return ObjectKind::Global,
        UnderlyingObject::Allocation(_) => return ObjectKind::Allocation,
        UnderlyingObject::Unknown(value) => value,
    };
    match body.defs[value.def].source {
        ValueSource::Argument { block, .. } => {
            let region = &body.regions[body.blocks[block].region];
            if region.blocks[0] != block
                || region.op.is_none_or(|op| body[op].kind != OpKind::Function)
            {
                return ObjectKind::Unknown;
            }
            let is_dummy = address.variable.is_some_and(|variable| {
                body[variable].as_declare().is_some_and(|declare| declare.dummy_scope.is_some())
                    && body.get_operand(variable, 0) == Some(value)
                    && !function.iter_variable_attributes(variable).any(|attribute| {
                        matches!(attribute, "volatile" | "asynchronous" | "pointer")
                    })
            });
            if is_dummy { ObjectKind::Dummy } else { ObjectKind::Argument }
        }
        ValueSource::Results { op, .. } => {
            let descriptor = function.get_access(op).filter(|access| !access.is_write);
            let is_pointer = descriptor.is_some_and(|load| {
                let loaded = load
                    .pointer_type
                    .and_then(|ty| module.get_pointee(ty))
                    .map(|ty| module.resolve_type(ty));
                matches!(loaded, Some(TypeKind::Descriptor { .. }))
                    && addresses.resolve(load.pointer).variable.is_some_and(|variable| {
                        function.has_variable_attribute(variable, "pointer")
                            && !function.has_variable_attribute(variable, "cray_pointee")
                    })
            });
            if is_pointer { ObjectKind::Pointee } else { ObjectKind::Unknown }
        }
    }
}

/// Returns whether `a` and `b`, two accesses of one function, overlap.
pub fn query_alias(a: &MemoryLocation, b: &MemoryLocation) -> AliasVerdict {
    if a.address.underlying_object == b.address.underlying_object {
        return compare_within_object(a, b);
    }
    let proof = prove_no_alias_by_object_kind(a, b)
        .or_else(|| prove_no_alias_by_object_kind(b, a))
        .or_else(|| prove_no_alias_by_tbaa(a, b));
    match proof {
        Some(reason) => AliasVerdict::new(AliasResult::No, reason),
        None => AliasVerdict::new(
            AliasResult::May,
            format!("no rule proves that `{}` and `{}` are disjoint", a.name, b.name),
        ),
    }
}

fn prove_no_alias_by_object_kind(a: &MemoryLocation, b: &MemoryLocation) -> Option<String> {
    use ObjectKind::*;
    let (first, second) = (&a.name, &b.name);
    let has_write = a.access.is_write || b.access.is_write;
    Some(match (a.object_kind, b.object_kind) {
        _ if a.is_deep_assignment && b.may_be_allocatable_data
            || b.is_deep_assignment && a.may_be_allocatable_data =>
        {
            return None;
        }
        (Global | Allocation, Global | Allocation) => {
            format!("`{first}` and `{second}` are in different allocations")
        }
        (Allocation, Dummy | Argument) => {
            format!("`{first}` is allocated after the argument `{second}` was passed")
        }
        (Dummy, Dummy | Global) if has_write && !(a.is_target && b.is_target) => format!(
            "`{first}` is a dummy argument, and Fortran forbids accessing it as `{second}` when either is written"
        ),
        (Global | Allocation, Pointee) if !a.is_target => {
            format!("`{first}` is not a TARGET, so no POINTER points to it")
        }
        (Dummy, Pointee) if has_write && !a.is_target => {
            format!(
                "`{first}` is a dummy argument and not a TARGET, so Fortran forbids accessing it through a POINTER"
            )
        }
        _ => return None,
    })
}

fn prove_no_alias_by_tbaa(a: &MemoryLocation, b: &MemoryLocation) -> Option<String> {
    let ([first], [second]) = (&a.tags[..], &b.tags[..]) else { return None };
    first
        .is_no_alias_with(second)
        .then(|| format!("their TBAA tags are `{}` and `{}`", first.id(), second.id()))
}

fn compare_within_object(a: &MemoryLocation, b: &MemoryLocation) -> AliasVerdict {
    let get_byte_range = |location: &MemoryLocation| {
        let start = i128::from(location.address.offset?);
        Some(start..start + i128::from(location.size.filter(|&size| size > 0)?))
    };
    let mut verdict = match (get_byte_range(a), get_byte_range(b)) {
        (Some(first), Some(second)) => {
            let result = match first.start.max(second.start) < first.end.min(second.end) {
                _ if first == second => AliasResult::Must,
                true => AliasResult::Partial,
                false => AliasResult::No,
            };
            let (a_last, b_last) = (first.end - 1, second.end - 1);
            AliasVerdict::new(
                result,
                format!(
                    "they access bytes {} to {a_last} and {} to {b_last} of one object",
                    first.start, second.start
                ),
            )
        }
        _ if a.access.pointer == b.access.pointer => {
            AliasVerdict::new(AliasResult::Must, "they use the same address")
        }
        _ => AliasVerdict::new(
            AliasResult::May,
            "they are in one object, and an offset or size is not constant",
        ),
    };
    if let (Some((storage, first)), Some((other, second))) = (a.member, b.member)
        && std::ptr::eq(storage, other)
        && first != second
    {
        let reason =
            MemberRelation::new(storage, first, second).describe(|name| format!("`{name}`"));
        let (first, second) = (&storage.members[first], &storage.members[second]);
        let has_valid_range =
            |member: &Member| member.subset.is_some() && !member.has_address_mismatch();
        if verdict.result == AliasResult::May
            && !first.overlaps(second)
            && has_valid_range(first)
            && has_valid_range(second)
        {
            return AliasVerdict::new(AliasResult::No, reason);
        }
        verdict.reasons.push(reason);
    }
    verdict
}

/// The overlap relation between two members of one storage.
pub struct MemberRelation<'s> {
    storage: &'s Storage,
    /// Indices of the two members, in order.
    pair: [usize; 2],
}

impl<'s> MemberRelation<'s> {
    pub fn new(storage: &'s Storage, a: usize, b: usize) -> Self {
        MemberRelation { storage, pair: [a.min(b), a.max(b)] }
    }

    /// Returns a sentence without a final period, with `quote` applied to each name.
    pub fn describe(&self, quote: impl Fn(&str) -> String) -> String {
        const MAX_CHAIN_NAMES: usize = 12;
        let [first, second] = self.pair.map(|index| &self.storage.members[index]);
        let pair = format!("{} and {}", quote(first.name()), quote(second.name()));
        if first.overlaps(second) {
            return format!(
                "{pair} share bytes {} to {}",
                second.offset,
                first.end.min(second.end) - 1
            );
        }
        if first.subset.is_none() || first.subset != second.subset {
            return format!("{pair} are in different subsets of {}", quote(&self.storage.name));
        }
        let chain = self.storage.find_overlap_chain(self.pair[0], self.pair[1]);
        let names: Vec<_> =
            chain.iter().take(MAX_CHAIN_NAMES).map(|member| quote(member.name())).collect();
        let omitted_count = chain.len() - names.len();
        let omitted_suffix =
            if omitted_count > 0 { format!(", and {omitted_count} more") } else { String::new() };
        format!(
            "{pair} are joined through {}{omitted_suffix}, though they do not overlap",
            names.join(", then ")
        )
    }
}
