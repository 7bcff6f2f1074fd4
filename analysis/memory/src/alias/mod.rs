//! Alias and mod/ref queries. Every result includes its reason.
//!
//! Reuse one [`AliasAnalysis`] for all queries about a function: it caches each pointer's
//! decomposition and provenance, and each object's captures. It computes them on demand.

mod address;
mod compare;
mod mod_ref;
mod reason;
mod round_trip;
mod spaces;

use std::{cell::OnceCell, rc::Rc};

use irlens_base::{AliasResult, Cache};
use irlens_llvm::{Inst, Value, cfg::FunctionAnalyses};

pub(crate) use self::mod_ref::orders_every_location;
use self::{address::Address, round_trip::LifetimeMarkers};
pub use self::{
    mod_ref::ModRefResult,
    reason::{AliasReason, AliasVerdict},
    round_trip::RoundTripFailure,
};
use super::{
    capture_tracking::CaptureInfo,
    effects::returns_twice,
    memory_ssa::{LazyMemorySsa, MemorySsa},
    provenance::Provenance,
    reachability::Reachability,
    scopes::AliasScopes,
    tbaa::{TbaaGraph, TbaaTag},
    underlying_object::UnderlyingObject,
};

/// The bytes that an instruction accesses, with its `!tbaa` tag and alias scopes.
#[derive(Clone)]
pub struct MemoryLocation<'a> {
    pub pointer: Value<'a>,
    pub size: LocationSize,
    pub tag: Option<TbaaTag>,
    pub scopes: Option<Rc<AliasScopes<'a>>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LocationSize {
    /// Exactly this many bytes, starting at the pointer.
    Bytes(u64),
    /// Any number of bytes, starting at the pointer.
    AfterPointer,
    /// Any part of the pointer's object.
    BeforeOrAfterPointer,
}

impl LocationSize {
    pub fn bytes(self) -> Option<u64> {
        if let LocationSize::Bytes(bytes) = self { Some(bytes) } else { None }
    }
}

/// Whether the two accesses of a query may execute in different loop iterations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CrossIteration {
    /// No value that both addresses use is recomputed between the accesses. This is true of an
    /// access and anything that executes between it and an instruction that it dominates.
    No,
    /// The accesses may be in different iterations, so `a[i]` may alias `a[i + 1]`.
    Yes,
}

pub struct AliasAnalysis<'f, 'a> {
    pub function: &'f FunctionAnalyses<'a>,
    pub tbaa: TbaaGraph<'a>,
    memory_ssa: LazyMemorySsa<'f>,
    addresses: Cache<Value<'a>, Address<'a>>,
    provenances: Cache<Value<'a>, Provenance<'a>>,
    capture_infos: Cache<Value<'a>, CaptureInfo<'a>>,
    scopes: Cache<Value<'a>, AliasScopes<'a>>,
    lifetime_markers: OnceCell<LifetimeMarkers<'a>>,
}

impl<'f, 'a> AliasAnalysis<'f, 'a> {
    pub fn new(function: &'f FunctionAnalyses<'a>) -> Self {
        AliasAnalysis {
            function,
            tbaa: TbaaGraph::new(function.module),
            memory_ssa: LazyMemorySsa::default(),
            addresses: Cache::default(),
            provenances: Cache::default(),
            capture_infos: Cache::default(),
            scopes: Cache::default(),
            lifetime_markers: OnceCell::new(),
        }
    }

    /// Like [`Self::new`], but reuses `memory_ssa`, which must have been created for `function`.
    pub fn with_memory_ssa(function: &'f FunctionAnalyses<'a>, memory_ssa: &'f MemorySsa) -> Self {
        AliasAnalysis {
            memory_ssa: LazyMemorySsa::from_borrowed(memory_ssa),
            ..Self::new(function)
        }
    }

    pub fn memory_ssa(&self) -> &MemorySsa {
        self.memory_ssa.get_or_create(self.function)
    }

    /// The location that a `load`, `store`, `cmpxchg` or `atomicrmw` accesses.
    pub fn get_location(&self, access: Inst<'a>) -> Option<MemoryLocation<'a>> {
        let (pointer, ty) = access.accessed_pointer_and_type()?;
        let size = self
            .function
            .module
            .store_size(ty)
            .map_or(LocationSize::AfterPointer, LocationSize::Bytes);
        Some(self.build_location(access, pointer, size))
    }

    fn build_location(
        &self,
        inst: Inst<'a>,
        pointer: Value<'a>,
        size: LocationSize,
    ) -> MemoryLocation<'a> {
        MemoryLocation {
            pointer,
            size,
            tag: self.tbaa.get_inst_tag(inst),
            scopes: self.get_scopes(inst),
        }
    }

    /// Whether two locations overlap. A result proved from the addresses overrides the metadata.
    pub fn query_alias(
        &self,
        first: &MemoryLocation<'a>,
        second: &MemoryLocation<'a>,
        cross_iteration: CrossIteration,
    ) -> AliasVerdict<'a> {
        let by_address = self.compare_locations(first, second, cross_iteration);
        if by_address.result != AliasResult::May {
            return by_address;
        }
        let scopes = first.scopes.as_deref().zip(second.scopes.as_deref());
        self.find_metadata_noalias_reason(first.tag.zip(second.tag), scopes, cross_iteration)
            .map_or(by_address, AliasVerdict::new_no_alias)
    }

    fn find_metadata_noalias_reason(
        &self,
        tags: Option<(TbaaTag, TbaaTag)>,
        scopes: Option<(&AliasScopes<'a>, &AliasScopes<'a>)>,
        cross_iteration: CrossIteration,
    ) -> Option<AliasReason<'a>> {
        if let Some((first, second)) =
            tags.filter(|&(first, second)| !self.tbaa.compare_tags(first, second).may_alias())
        {
            return Some(AliasReason::Tags(first, second));
        }
        let scope = scopes.and_then(|(first, second)| first.find_noalias_scope(second))?;
        (cross_iteration == CrossIteration::No || !self.declares_scope_in_cycle())
            .then_some(AliasReason::Scope(scope))
    }

    /// Whether a scope is declared in a cycle. Such a scope implies nothing across iterations.
    fn declares_scope_in_cycle(&self) -> bool {
        *self.memory_ssa().declares_scope_in_cycle.get_or_init(|| {
            let mut insts = self.function.body.insts();
            insts.any(|inst| {
                AliasScopes::is_declaration(inst)
                    && self.reachability().may_be_in_cycle(inst.value())
            })
        })
    }

    pub fn reachability(&self) -> Reachability<'f, 'a> {
        let function = self.function;
        let find_call = || function.iter_calls().any(|call| returns_twice(function.module, call));
        Reachability {
            function,
            has_returns_twice_call: *self
                .memory_ssa()
                .has_returns_twice_call
                .get_or_init(find_call),
        }
    }

    pub fn get_provenance(&self, pointer: Value<'a>) -> Rc<Provenance<'a>> {
        self.provenances
            .get_or_compute(pointer, || Provenance::from_pointer(self.function, pointer))
    }

    /// The captures of an argument, an `alloca` or a call's result.
    pub fn get_capture_info(&self, object: Value<'a>) -> Rc<CaptureInfo<'a>> {
        self.capture_infos
            .get_or_compute(object, || CaptureInfo::from_pointer(self.function, object))
    }

    fn get_address(&self, pointer: Value<'a>) -> Rc<Address<'a>> {
        self.addresses.get_or_compute(pointer, || Address::from_pointer(self.function, pointer))
    }

    /// The root of `pointer`, its underlying object, and its offset from the root if that is constant.
    pub(crate) fn split_address(
        &self,
        pointer: Value<'a>,
    ) -> (Value<'a>, Option<UnderlyingObject<'a>>, Option<i128>) {
        let address = self.get_address(pointer);
        let offset = address.offset.as_ref().filter(|offset| offset.terms.is_empty());
        (
            address.root.value,
            address.underlying_object().copied(),
            offset.map(|offset| offset.constant),
        )
    }

    fn get_scopes(&self, inst: Inst<'a>) -> Option<Rc<AliasScopes<'a>>> {
        let has_scopes = inst
            .attachments()
            .any(|attachment| matches!(attachment.kind(), "alias.scope" | "noalias"));
        has_scopes.then(|| {
            self.scopes
                .get_or_compute(inst.value(), || AliasScopes::from_inst(self.function.module, inst))
        })
    }
}
