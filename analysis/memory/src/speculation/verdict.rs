//! The result of a speculation query, which hovers, warnings, fixes and transforms share.

use irlens_llvm::{AtomicOrdering, AttrKind, Inst, Module, Value};

use super::{AddressSpaceCast, ProgramPoint};
use crate::{
    pointer_decomposition::PointerStep,
    range::{Interval, ValueRange},
};

/// The bytes that a load reads, and its alignment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LoadAccess<'a> {
    pub pointer: Value<'a>,
    pub size: u64,
    pub align: u64,
}

impl<'a> LoadAccess<'a> {
    /// The location that a load or store accesses, if its size is fixed.
    pub fn from_access(module: &Module<'a>, access: Inst<'a>) -> Option<Self> {
        let (pointer, ty) = access.accessed_pointer_and_type()?;
        let layout = module.get_fixed_layout(ty)?;
        let align = access.align().map_or(layout.align.abi, |align| align.bytes());
        Some(LoadAccess { pointer, size: layout.store_size, align })
    }
}

#[derive(Clone, Debug)]
pub struct SpeculationResult<'a> {
    pub point: ProgramPoint<'a>,
    /// The location that is read, if the query is about a load.
    pub read: Option<LoadAccess<'a>>,
    /// What prevents speculation, other than the address.
    pub blockers: Vec<SpeculationBlocker<'a>>,
    /// For a load, one path for each combination of select arms and phi operands in its address.
    pub paths: Vec<AddressPath<'a>>,
    /// The instructions that compute the operands and must move too, in text order. A phi among
    /// them cannot move: the verdict then applies to each of its incoming values.
    pub moved_insts: Vec<Inst<'a>>,
    /// The changes that the proof requires. Each is a valid rewrite on its own.
    pub poison_fixes: Vec<PoisonFix<'a>>,
}

impl<'a> SpeculationResult<'a> {
    pub(super) fn new(point: ProgramPoint<'a>) -> Self {
        let (blockers, paths, moved, poison_fixes) = Default::default();
        SpeculationResult { point, read: None, blockers, paths, moved_insts: moved, poison_fixes }
    }

    pub fn is_speculatable(&self) -> bool {
        self.blockers.is_empty() && self.unproved_conditions().next().is_none()
    }

    /// Whether the instruction is speculatable, assuming that its operands are available.
    pub fn is_safe_given_operands(&self) -> bool {
        self.blockers.iter().all(|blocker| matches!(blocker, SpeculationBlocker::Operand(_)))
            && self.unproved_conditions().next().is_none()
    }

    /// Every unproved condition, with its path.
    pub fn unproved_conditions(
        &self,
    ) -> impl Iterator<Item = (&AddressPath<'a>, &UnprovedCondition<'a>)> {
        self.paths.iter().flat_map(|path| {
            path.unproved_conditions.iter().map(move |condition| (path, condition))
        })
    }

    /// The casts that block the proof.
    pub fn blocked_casts(&self) -> impl Iterator<Item = AddressSpaceCast<'a>> {
        self.unproved_conditions().filter_map(|(_, condition)| {
            if let UnprovedCondition::Cast(cast) = condition { Some(*cast) } else { None }
        })
    }

    /// Whether some path looks through a cast because of an `as:` group.
    pub fn relies_on_group(&self, module: &Module) -> bool {
        let steps = self.paths.iter().flat_map(|path| &path.steps);
        steps.filter_map(AddressStep::cast).any(|cast| cast.is_declared_noop(module))
    }

    pub(super) fn add_poison_fixes(
        &mut self,
        poison_fixes: impl IntoIterator<Item = PoisonFix<'a>>,
    ) {
        for fix in poison_fixes {
            if !self.poison_fixes.contains(&fix) {
                self.poison_fixes.push(fix);
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpeculationBlocker<'a> {
    /// Its opcode cannot be moved, as with a store, an `alloca`, a phi or a terminator.
    NotMovable,
    Volatile,
    Ordered(AtomicOrdering),
    /// The function has this attribute, whose sanitizer would report the extra load.
    Sanitized(AttrKind),
    /// The loaded type is scalable, or has no size.
    UnknownSize,
    /// The callee is not `speculatable`.
    OpaqueCall,
    Convergent,
    ZeroDivisor(Value<'a>),
    /// The minimum signed value may be divided by -1.
    Overflow {
        dividend: Value<'a>,
        divisor: Value<'a>,
    },
    /// This instruction computes an operand after the point, and is not speculatable itself.
    Operand(Inst<'a>),
    /// The search exceeded a limit.
    TooComplex,
}

/// A change that prevents a speculated instruction from receiving poison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PoisonFix<'a> {
    /// `user` must read `freeze value` instead. All the users of one value share one `freeze`.
    Freeze { value: Value<'a>, user: Inst<'a> },
    /// The instruction or constant expression must lose the flags that can make it poison.
    DropFlags(Inst<'a>),
}

/// One path from the loaded pointer towards a base, and the facts found on it.
#[derive(Clone, Debug)]
pub struct AddressPath<'a> {
    /// From the loaded pointer to the last pointer that the proof uses. It is never empty.
    pub steps: Vec<AddressStep<'a>>,
    /// The fact that covers the bytes read, or else the best that was found.
    pub dereferenceable: Option<DereferenceableBytes<'a>>,
    /// The fact that gives the alignment, or else the best that was found.
    pub alignment: Option<KnownAlignment<'a>>,
    /// If the last pointer lacks a large enough `dereferenceable`: what would invalidate one.
    pub deallocation: Option<Deallocation<'a>>,
    pub unproved_conditions: Vec<UnprovedCondition<'a>>,
}

impl<'a> AddressPath<'a> {
    pub fn last_step(&self) -> &AddressStep<'a> {
        &self.steps[self.steps.len() - 1]
    }
}

#[derive(Clone, Debug)]
pub struct AddressStep<'a> {
    pub value: Value<'a>,
    pub step: PointerStep<'a>,
    /// The offset of the loaded pointer from `value`.
    pub distance: Option<OffsetRange>,
    /// The offset that `step` adds.
    pub step_offset: Option<OffsetRange>,
    /// The variable indices of `step`, with their ranges.
    pub indices: Vec<(Value<'a>, ValueRange)>,
    /// The point at which facts about `value` apply. Beyond a phi, it is the incoming edge.
    pub(super) point: ProgramPoint<'a>,
    pub(super) poison_fixes: Vec<PoisonFix<'a>>,
}

impl<'a> AddressStep<'a> {
    pub fn cast(&self) -> Option<AddressSpaceCast<'a>> {
        AddressSpaceCast::from_step(self.value, &self.step)
    }
}

/// A byte offset: `constant`, plus a variable part with `trailing_zeros` known zero bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OffsetRange {
    from_constant: i128,
    variable: Interval,
    trailing_zeros: u32,
}

impl OffsetRange {
    pub const ZERO: OffsetRange = OffsetRange::from_constant(0);

    pub(super) const fn from_constant(constant: i128) -> OffsetRange {
        OffsetRange {
            from_constant: constant,
            variable: Interval::from_constant(0),
            trailing_zeros: i128::BITS,
        }
    }

    pub(super) fn from_scaled_index(index: ValueRange, scale: i128) -> OffsetRange {
        let variable = index.signed.saturating_mul(Interval::from_constant(scale));
        OffsetRange {
            from_constant: 0,
            variable,
            trailing_zeros: index.trailing_zeros + scale.trailing_zeros(),
        }
    }

    pub fn saturating_add(self, other: OffsetRange) -> OffsetRange {
        OffsetRange {
            from_constant: self.from_constant.saturating_add(other.from_constant),
            variable: self.variable.saturating_add(other.variable),
            trailing_zeros: self.trailing_zeros.min(other.trailing_zeros),
        }
    }

    pub fn interval(self) -> Interval {
        self.variable.saturating_add(Interval::from_constant(self.from_constant))
    }

    /// The largest power of two that is known to divide it.
    pub fn known_alignment(self) -> u64 {
        1 << self.trailing_zeros.min(self.from_constant.trailing_zeros()).min(u64::BITS - 1)
    }

    /// Whether `size` bytes at this offset are within the first `available` bytes.
    pub fn is_in_bounds(self, size: u64, available: u64) -> bool {
        self.interval().is_within(Interval::new(0, i128::from(available) - i128::from(size)))
    }
}

/// A pointer is dereferenceable for `bytes` bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DereferenceableBytes<'a> {
    /// The pointer's index in [`AddressPath::steps`].
    pub step_index: usize,
    pub bytes: u64,
    pub source: FactSource<'a>,
    pub non_null_proof: NonNullProof<'a>,
}

/// A pointer is aligned to `bytes` bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KnownAlignment<'a> {
    /// The pointer's index in [`AddressPath::steps`].
    pub step_index: usize,
    pub bytes: u64,
    pub source: FactSource<'a>,
}

/// The origin of a fact.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FactSource<'a> {
    /// An attribute of the parameter or call, or metadata on the load, that gives the pointer.
    Attribute(AttrKind),
    /// The type or alignment of the `alloca` or global variable.
    Object,
    Assume(Inst<'a>),
    /// An earlier load or store.
    Access(Inst<'a>),
}

impl FactSource<'_> {
    /// Whether a call must be `nosync` as well as `nofree` to preserve the fact. An attribute needs
    /// only `nofree`: LLVM 23 extends that to other threads, and older releases keep it valid anyway.
    pub fn requires_nosync(self) -> bool {
        matches!(self, FactSource::Assume(_) | FactSource::Access(_))
    }
}

/// Why an object is not known to be still allocated at a point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deallocation<'a> {
    /// This instruction may free it, or allow another thread to.
    At(Inst<'a>),
    /// The walk for the deallocating instruction exceeded its limit.
    SearchLimit,
}

/// Whether a [`DereferenceableBytes`] fact depends on the pointer not being null.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NonNullProof<'a> {
    Irrelevant,
    /// It is declared `nonnull`.
    Declared,
    /// This branch, assumption, access or call rules null out.
    RuledOut(Inst<'a>),
    Possible,
}

/// A condition that an [`AddressPath`] fails to prove.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnprovedCondition<'a> {
    /// This cast is neither in an `as:` group nor known to keep the object.
    Cast(AddressSpaceCast<'a>),
    /// No fact makes the path's last pointer dereferenceable.
    NotDereferenceable,
    /// The bytes read, at this offset, may be outside the dereferenceable bytes.
    OutOfBounds(DereferenceableBytes<'a>, OffsetRange),
    MaybeNull(DereferenceableBytes<'a>),
    /// The fact was valid where it was stated, but the object may have been deallocated since.
    MaybeFreed(DereferenceableBytes<'a>, Deallocation<'a>),
    /// This call returns its argument, or poison if that violates an `align` or `nonnull` attribute.
    MaybePoison(Value<'a>),
    /// The source of this cast may lie outside the object, where offsets wrap differently.
    CastOutOfBounds(AddressSpaceCast<'a>),
    /// The offset that this pointer adds to its source is unknown.
    UnknownOffset(Value<'a>),
    /// This phi changes on each loop iteration.
    LoopVariant(Value<'a>),
    /// The path's last pointer is known to be aligned to only this many bytes.
    Underaligned(u64),
    /// The offset from the path's last pointer is not a multiple of the alignment.
    MisalignedOffset(OffsetRange),
}
