//! The pointer decomposition that speculation, provenance and alias analysis share.
//!
//! [`get_pointer_step`] goes from a pointer to the value it is derived from. [`decompose_pointer`] repeats
//! that up to an underlying object, a phi, a select or an `inttoptr`. Both record address space
//! casts, and leave it to the caller whether those may be looked through.

use irlens_llvm::{
    AttrKind, AttributeIndex, Call, Flags, GlobalKind, Inst, InstPayload, Intrinsic, Module,
    Opcode, TypeKind, Value, cfg::FunctionAnalyses,
};

use crate::{
    linear_expression::{LinearExpression, LinearTerm, LinearVariable},
    underlying_object::UnderlyingObject,
};

/// The maximum number of steps in [`decompose_pointer`]; LLVM's is at most 16. The limit also terminates
/// cycles in unreachable code.
pub const MAX_STEPS: usize = 64;

/// The operation that defines a pointer.
#[derive(Clone, Debug)]
pub enum PointerStep<'a> {
    Gep(Gep<'a>),
    /// The same address and provenance as `source`.
    Identity {
        source: Value<'a>,
        via: IdentityOp,
    },
    /// An `addrspacecast`.
    Cast {
        source: Value<'a>,
        from: u32,
        to: u32,
    },
    /// `llvm.ptrmask`: the same object, at an unknown offset.
    Masked {
        source: Value<'a>,
        mask: Value<'a>,
    },
    Select {
        condition: Value<'a>,
        arms: [Value<'a>; 2],
    },
    Phi(Inst<'a>),
    /// An `inttoptr` of this integer.
    FromInteger(Value<'a>),
    /// The pointer is not visibly derived from another.
    Base(UnderlyingObject<'a>),
}

/// An operation that returns its pointer operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IdentityOp {
    Bitcast,
    /// A call whose argument is marked `returned`.
    Returned,
    /// `llvm.experimental.gc.relocate`.
    Relocation,
    /// `llvm.launder.invariant.group` or `llvm.strip.invariant.group`.
    InvariantGroup,
    /// `llvm.threadlocal.address`.
    ThreadLocal,
    /// A non-interposable global alias. Its source value belongs to the alias's own body.
    Alias,
}

/// A `getelementptr`, instruction or constant expression alike.
#[derive(Clone, Debug)]
pub struct Gep<'a> {
    pub inst: Inst<'a>,
    pub source: Value<'a>,
    /// `None` when a stride is scalable or unknown, or the result is a vector.
    pub offset: Option<Offset<'a>>,
    /// Reducing `offset` to the index width changed one of its coefficients.
    pub(super) is_reduced: bool,
}

impl<'a> Gep<'a> {
    pub fn from_inst(module: &Module<'a>, inst: Inst<'a>) -> Option<Self> {
        let mut offset = compute_gep_offset(module, inst);
        let is_reduced = (offset.as_mut().zip(inst.ty().address_space()))
            .is_some_and(|(offset, space)| offset.wrap(module.layout().index_bits(space)));
        Some(Gep { inst, source: inst.get_operand(0)?, offset, is_reduced })
    }

    /// The non-constant indices that have no term in `offset`, as with a stride of zero. They do
    /// not affect the address, but they propagate poison.
    pub fn iter_unscaled_indices(&self) -> impl Iterator<Item = Value<'a>> {
        let terms = self.offset.iter().flat_map(|offset| &offset.terms);
        let is_unscaled = move |index: &Value<'a>| {
            index.as_int().is_none() && terms.clone().all(|term| term.index != *index)
        };
        self.inst.operands().skip(1).filter(is_unscaled)
    }

    /// Which of `INBOUNDS`, `NUSW` and `NUW` hold. `inbounds` implies `nusw`.
    pub fn wrap_flags(&self) -> Flags {
        let flags = self.inst.flags() & (Flags::INBOUNDS | Flags::NUSW | Flags::NUW);
        if flags.contains(Flags::INBOUNDS) { flags | Flags::NUSW } else { flags }
    }
}

/// A byte offset, modulo 2 to the power of the index width.
pub type Offset<'a> = LinearExpression<Value<'a>>;

/// A term of an [`Offset`]. Its index is first sign-extended or truncated to the index width.
pub type Term<'a> = LinearTerm<Value<'a>>;

impl LinearVariable for Value<'_> {
    fn as_constant(self) -> Option<i128> {
        self.as_int().map(i128::from)
    }
}

impl<'a> PointerStep<'a> {
    /// The pointer that this one is derived from, if there is exactly one.
    pub fn source(&self) -> Option<Value<'a>> {
        match *self {
            PointerStep::Gep(Gep { source, .. })
            | PointerStep::Identity { source, .. }
            | PointerStep::Cast { source, .. }
            | PointerStep::Masked { source, .. } => Some(source),
            PointerStep::Select { .. }
            | PointerStep::Phi(_)
            | PointerStep::FromInteger(_)
            | PointerStep::Base(_) => None,
        }
    }
}

/// Returns the operation that defines `pointer`.
pub fn get_pointer_step<'a>(
    function: &FunctionAnalyses<'a>,
    pointer: Value<'a>,
) -> PointerStep<'a> {
    let step = match pointer.as_operator() {
        Some(inst) if inst.is_broken() => None,
        Some(inst) => get_operator_step(function, inst),
        None => get_alias_step(function.module, pointer),
    };
    step.unwrap_or_else(|| {
        PointerStep::Base(UnderlyingObject::from_value(function.module, pointer))
    })
}

fn get_operator_step<'a>(
    function: &FunctionAnalyses<'a>,
    inst: Inst<'a>,
) -> Option<PointerStep<'a>> {
    let first = inst.get_operand(0)?;
    Some(match inst.opcode() {
        Opcode::GetElementPtr => PointerStep::Gep(Gep::from_inst(function.module, inst)?),
        Opcode::BitCast if first.ty().scalar_type().is_pointer() => {
            PointerStep::Identity { source: first, via: IdentityOp::Bitcast }
        }
        Opcode::AddrSpaceCast => {
            let (from, to) = (
                first.ty().scalar_type().address_space()?,
                inst.ty().scalar_type().address_space()?,
            );
            PointerStep::Cast { source: first, from, to }
        }
        Opcode::Select => PointerStep::Select {
            condition: first,
            arms: [inst.get_operand(1)?, inst.get_operand(2)?],
        },
        Opcode::Phi => PointerStep::Phi(inst),
        Opcode::IntToPtr => PointerStep::FromInteger(first),
        _ => return get_call_step(function, inst.as_call()?),
    })
}

fn get_call_step<'a>(function: &FunctionAnalyses<'a>, call: Call<'a>) -> Option<PointerStep<'a>> {
    let make_identity_step =
        |source: Option<Value<'a>>, via| Some(PointerStep::Identity { source: source?, via });
    let intrinsic = Intrinsic::from_call(call);
    match intrinsic.map(|intrinsic| intrinsic.name) {
        Some("launder.invariant.group" | "strip.invariant.group") => {
            make_identity_step(call.get_argument(0), IdentityOp::InvariantGroup)
        }
        // A coroutine may be resumed on another thread, which has its own copy.
        Some("threadlocal.address") => {
            let coroutine = function.module.get_attribute(
                function.global,
                AttributeIndex::Function,
                AttrKind::PresplitCoroutine,
            );
            if coroutine.is_some() {
                None
            } else {
                make_identity_step(call.get_argument(0), IdentityOp::ThreadLocal)
            }
        }
        Some("experimental.gc.relocate") => {
            make_identity_step(get_relocated_pointer(function, call), IdentityOp::Relocation)
        }
        Some("ptrmask") => {
            Some(PointerStep::Masked { source: call.get_argument(0)?, mask: call.get_argument(1)? })
        }
        _ => {
            let is_returned = |&index: &usize| {
                let attribute_index = AttributeIndex::Parameter(index as u32);
                function
                    .module
                    .find_call_attribute(call, attribute_index, AttrKind::Returned)
                    .is_some()
                    || intrinsic
                        .is_some_and(|intrinsic| intrinsic.properties.get_parameter(index).returned)
            };
            let source = call.get_argument((0..call.arguments().len()).find(is_returned)?);
            make_identity_step(
                source.filter(|source| source.ty() == call.inst.ty()),
                IdentityOp::Returned,
            )
        }
    }
}

/// The derived pointer that `relocate`, a `gc.relocate`, selects from its statepoint.
fn get_relocated_pointer<'a>(
    function: &FunctionAnalyses<'a>,
    relocate: Call<'a>,
) -> Option<Value<'a>> {
    let mut statepoint = relocate.get_argument(0)?.as_inst()?;
    if statepoint.opcode() == Opcode::LandingPad {
        let &[invoke_block] = function.cfg().get_predecessors(statepoint.block()?) else {
            return None;
        };
        statepoint = function.body.get_terminator(invoke_block)?;
    }
    let statepoint = statepoint.as_call()?;
    let index = usize::try_from(relocate.get_argument(2)?.as_uint()?).ok()?;
    match statepoint.get_bundle("gc-live") {
        Some(live) => statepoint.inst.get_operand(live.operands.clone().nth(index)?),
        None => statepoint.get_argument(index),
    }
}

fn get_alias_step<'a>(module: &Module<'a>, pointer: Value<'a>) -> Option<PointerStep<'a>> {
    let name = pointer.as_global()?;
    let global = module.get_global(name)?;
    if global.kind != GlobalKind::Alias || module.is_interposable(global) {
        return None;
    }
    Some(PointerStep::Identity {
        source: module.get_global_with_body(name)?.initial_value()?,
        via: IdentityOp::Alias,
    })
}

/// The bytes that a `getelementptr` adds to its pointer, before they are reduced to the index width.
fn compute_gep_offset<'a>(module: &Module<'a>, gep: Inst<'a>) -> Option<Offset<'a>> {
    let InstPayload::Gep { source } = gep.payload() else { return None };
    gep.ty().address_space()?;
    let mut offset = Offset::default();
    let mut add_strides = |index: Value<'a>, stride: Option<u64>| {
        if index.as_int() != Some(0) {
            offset.add_term(index, stride?.into());
        }
        Some(())
    };
    let mut indices = gep.operands().skip(1);
    if let Some(first) = indices.next() {
        add_strides(first, module.get_alloc_size(source))?;
    }
    let (mut ty, mut field_offsets) = (source, 0i128);
    for index in indices {
        ty = match *ty.kind() {
            TypeKind::Array(_, element) => {
                add_strides(index, module.get_alloc_size(element))?;
                element
            }
            // Lanes have no padding between them.
            TypeKind::Vector { element, .. } => {
                add_strides(index, module.store_size(element))?;
                element
            }
            _ => {
                let field = usize::try_from(index.as_uint()?).ok()?;
                field_offsets += i128::from(module.get_field_offset(ty, field)?);
                *module.get_struct_body(ty)?.fields.get(field)?
            }
        };
    }
    offset.constant = offset.constant.wrapping_add(field_offsets);
    Some(offset)
}

/// A pointer, and the operation that defines it.
#[derive(Clone, Debug)]
pub struct DerivationStep<'a> {
    pub value: Value<'a>,
    pub step: PointerStep<'a>,
}

/// A pointer as `root + offset`.
#[derive(Clone, Debug)]
pub struct DecomposedPointer<'a> {
    /// An underlying object, a select, a phi or an `inttoptr`. If the step limit was reached, the
    /// root's step still has a [`PointerStep::source`].
    pub root: DerivationStep<'a>,
    /// `None` after `llvm.ptrmask`, or a `getelementptr` whose offset is unknown.
    pub offset: Option<Offset<'a>>,
    /// The narrowest index width on `path`. The offset is exact modulo 2 to this power.
    pub index_bits: u32,
    /// The [`Gep::wrap_flags`] common to all `getelementptr`s on `path`. Empty if a coefficient of
    /// `offset` was reduced: the sum of the constants may wrap even though no single step does.
    pub wrap_flags: Flags,
    /// From the pointer down to, but not including, the root.
    pub path: Vec<DerivationStep<'a>>,
}

impl<'a> DecomposedPointer<'a> {
    /// The pointer that was decomposed.
    pub fn pointer(&self) -> Value<'a> {
        self.path.first().unwrap_or(&self.root).value
    }

    /// Whether `path` contains an `addrspacecast`.
    pub fn crosses_address_space(&self) -> bool {
        self.path.iter().any(|derivation| matches!(derivation.step, PointerStep::Cast { .. }))
    }

    pub fn underlying_object(&self) -> Option<&UnderlyingObject<'a>> {
        if let PointerStep::Base(base) = &self.root.step { Some(base) } else { None }
    }

    pub fn constant_offset(&self) -> Option<i128> {
        self.offset.as_ref()?.as_constant()
    }
}

/// Walks from `pointer` through every step that has one source, address space casts included.
pub fn decompose_pointer<'a>(
    function: &FunctionAnalyses<'a>,
    pointer: Value<'a>,
) -> DecomposedPointer<'a> {
    decompose_with_limit(function, pointer, MAX_STEPS)
}

/// Like [`decompose_pointer`], for callers that process every access of a function. If the chain exceeds
/// [`MAX_STEPS`], it takes only a few steps, which suffice to relate adjacent accesses.
pub fn decompose_shallow<'a>(
    function: &FunctionAnalyses<'a>,
    pointer: Value<'a>,
) -> DecomposedPointer<'a> {
    const MAX_SHALLOW_STEPS: usize = 2;
    let get_gep_source =
        |value: &Value<'a>| value.as_inst_with_opcode(Opcode::GetElementPtr)?.get_operand(0);
    let exceeds_step_limit =
        std::iter::successors(Some(pointer), get_gep_source).nth(MAX_STEPS + 1).is_some();
    decompose_with_limit(
        function,
        pointer,
        if exceeds_step_limit { MAX_SHALLOW_STEPS } else { MAX_STEPS },
    )
}

fn decompose_with_limit<'a>(
    function: &FunctionAnalyses<'a>,
    pointer: Value<'a>,
    max_steps: usize,
) -> DecomposedPointer<'a> {
    let index_bits = |space: u32| function.module.layout().index_bits(space);
    let mut decomposed = DecomposedPointer {
        root: DerivationStep { value: pointer, step: get_pointer_step(function, pointer) },
        offset: Some(Offset::default()),
        index_bits: index_bits(pointer.ty().scalar_type().address_space().unwrap_or(0)),
        wrap_flags: Flags::INBOUNDS | Flags::NUSW | Flags::NUW,
        path: Vec::new(),
    };
    while let Some(source) = decomposed.root.step.source()
        && decomposed.path.len() < max_steps
    {
        match &decomposed.root.step {
            PointerStep::Gep(gep) => {
                decomposed.wrap_flags &=
                    if gep.is_reduced { Flags::empty() } else { gep.wrap_flags() };
                match (&mut decomposed.offset, &gep.offset) {
                    (Some(total), Some(gep_offset)) => total.add_scaled(gep_offset, 1),
                    _ => decomposed.offset = None,
                }
            }
            PointerStep::Cast { from, .. } => {
                decomposed.index_bits = decomposed.index_bits.min(index_bits(*from))
            }
            PointerStep::Masked { .. } => decomposed.offset = None,
            _ => {}
        }
        let next = DerivationStep { value: source, step: get_pointer_step(function, source) };
        decomposed.path.push(std::mem::replace(&mut decomposed.root, next));
    }
    if let Some(offset) = &mut decomposed.offset {
        if offset.wrap(decomposed.index_bits) {
            decomposed.wrap_flags = Flags::empty();
        }
        offset.terms.sort_by_key(|term| term.index.id);
    }
    decomposed
}
