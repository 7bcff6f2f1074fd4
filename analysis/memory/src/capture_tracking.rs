//! Capture tracking: the uses that may reveal a pointer's address or provenance to other code.

use irlens_llvm::{
    AttrArg, AttrKind, AttributeIndex, Call, Captures, Flags, Inst, Intrinsic, Opcode, Type, Value,
    ValueKind,
    cfg::{FunctionAnalyses, Use},
    intrinsics::PSUB,
};
use rustc_hash::FxHashSet;

use super::{
    effects::InstEffects,
    library::is_free,
    pointer_decomposition::{IdentityOp, MAX_STEPS, PointerStep, get_pointer_step},
    provenance::{Provenance, is_never_inttoptr_derived},
};

/// The maximum number of uses visited beyond phis and selects. Many objects can share those uses,
/// so visiting all of them could take quadratic time.
const MAX_SHARED_USES: usize = 2048;

/// An instruction that captures some components of the pointer.
#[derive(Clone, Copy, Debug)]
pub struct Capture<'a> {
    pub inst: Inst<'a>,
    pub components: Captures,
    pub kind: CaptureKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CaptureKind {
    /// It is the value that is written to memory.
    Stored,
    Passed,
    Returned,
    /// By `ptrtoint` or `ptrtoaddr`.
    Converted,
    Compared,
    /// By an `llvm.psub` whose other operand may be derived from an `inttoptr`.
    Subtracted,
    /// It is the address of a volatile access.
    Volatile,
    /// It is inserted into an aggregate or a vector, or has another use that is not tracked.
    Other,
    /// The analysis reached its use limit.
    Untracked,
}

impl Capture<'_> {
    /// The provenance components that this capture exposes to other code before the function
    /// returns.
    fn get_exposed_components(&self) -> Captures {
        if self.kind == CaptureKind::Returned {
            Captures::empty()
        } else {
            self.components & Captures::PROVENANCE
        }
    }
}

pub struct CaptureInfo<'a> {
    /// In source order.
    pub captures: Vec<Capture<'a>>,
    /// The capture through which other code may first reach the object while the function runs.
    pub first_exposure: Option<Capture<'a>>,
    /// The provenance components that all captures expose before the function returns.
    pub exposed: Captures,
    /// The first capture of full provenance, or else of read provenance. A `ret` counts.
    pub strongest_capture: Option<Capture<'a>>,
    /// The number of uses visited.
    pub use_count: usize,
    /// The pointer itself, and every value that may be based on it without going through a capture.
    derived: FxHashSet<Value<'a>>,
    /// Whether `pointer_decomposition::decompose_pointer` leads back to the pointer from all of `derived`.
    is_decomposable: bool,
}

impl<'a> CaptureInfo<'a> {
    /// Visits the transitive uses of `pointer`, which is an argument or an instruction's result.
    pub fn from_pointer(function: &FunctionAnalyses<'a>, pointer: Value<'a>) -> Self {
        let mut info = CaptureInfo::visit_uses(function, pointer);
        info.captures.sort_by_key(|capture| capture.inst.id());
        let get_rpo_index = |capture: &Capture| function.cfg().get_rpo_index(capture.inst.block()?);
        let exposures = info.captures.iter().filter(|capture| {
            !capture.get_exposed_components().is_empty() && get_rpo_index(capture).is_some()
        });
        info.exposed = exposures.clone().map(Capture::get_exposed_components).collect();
        info.first_exposure = exposures.copied().min_by_key(get_rpo_index);
        info.strongest_capture =
            [Captures::PROVENANCE, Captures::READ_PROVENANCE].into_iter().find_map(|components| {
                info.captures
                    .iter()
                    .copied()
                    .find(|capture| capture.components.contains(components))
            });
        info
    }

    fn visit_uses(function: &FunctionAnalyses<'a>, pointer: Value<'a>) -> Self {
        let mut info = CaptureInfo {
            captures: Vec::new(),
            first_exposure: None,
            exposed: Captures::empty(),
            strongest_capture: None,
            use_count: 0,
            derived: FxHashSet::from_iter([pointer]),
            is_decomposable: true,
        };
        // Each value with its number of derivation steps, or `None` beyond a phi or select.
        let mut worklist = vec![(pointer, Some(0))];
        let mut shared_use_count = 0;
        while let Some((value, step_count)) = worklist.pop() {
            for use_ in function.uses(value) {
                info.use_count += 1;
                shared_use_count += usize::from(step_count.is_none());
                if shared_use_count > MAX_SHARED_USES {
                    return CaptureInfo::mark_untracked(pointer, use_.inst, info);
                }
                let UseEffect { components, kind, flow } =
                    classify_use(function, pointer, value, use_);
                if !components.is_empty() {
                    info.captures.push(Capture { inst: use_.inst, components, kind });
                }
                if flow != ResultFlow::None && info.derived.insert(use_.inst.value()) {
                    let step_count = match step_count {
                        Some(count) if flow == ResultFlow::Derived => Some(count + 1),
                        _ => None,
                    };
                    info.is_decomposable &=
                        step_count.is_some_and(|step_count| step_count < MAX_STEPS);
                    worklist.push((use_.inst.value(), step_count));
                }
            }
        }
        info
    }

    /// The unvisited uses may be anywhere, so the capture is attributed to the definition.
    fn mark_untracked(pointer: Value<'a>, last_user: Inst<'a>, mut info: Self) -> Self {
        let inst = pointer.as_inst().or_else(|| pointer.body.insts().next()).unwrap_or(last_user);
        info.captures =
            vec![Capture { inst, components: Captures::all(), kind: CaptureKind::Untracked }];
        info
    }

    /// The union of the components of all captures.
    pub fn captured_components(&self) -> Captures {
        self.captures.iter().map(|capture| capture.components).collect()
    }

    pub fn is_derived(&self, value: Value<'a>) -> bool {
        self.derived.contains(&value)
    }

    /// Whether every access to the object decomposes to it: no exposure, phi or select intervenes.
    pub fn has_only_direct_accesses(&self) -> bool {
        self.is_decomposable && self.first_exposure.is_none()
    }
}

/// The effect of one use on the pointer.
struct UseEffect {
    components: Captures,
    kind: CaptureKind,
    flow: ResultFlow,
}

/// Whether the user's result is based on the pointer.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ResultFlow {
    None,
    Derived,
    /// The result is based either on the pointer or on another value.
    Merged,
}

impl UseEffect {
    fn capturing(components: Captures, kind: CaptureKind) -> Self {
        UseEffect { components, kind, flow: ResultFlow::None }
    }

    fn non_capturing(flow: ResultFlow) -> Self {
        UseEffect { components: Captures::empty(), kind: CaptureKind::Other, flow }
    }
}

fn classify_use<'a>(
    function: &FunctionAnalyses<'a>,
    object: Value<'a>,
    value: Value<'a>,
    Use { inst, index }: Use<'a>,
) -> UseEffect {
    let all = Captures::all();
    match (inst.opcode(), index) {
        _ if inst.is_broken() => UseEffect::capturing(all, CaptureKind::Other),
        (Opcode::Store, 1) | (Opcode::Load | Opcode::CmpXchg | Opcode::AtomicRmw, 0) => {
            let volatile = inst.flags().contains(Flags::VOLATILE);
            let what = if volatile { Captures::ADDRESS } else { Captures::empty() };
            UseEffect::capturing(what, CaptureKind::Volatile)
        }
        (Opcode::Store | Opcode::CmpXchg | Opcode::AtomicRmw, _) => {
            UseEffect::capturing(all, CaptureKind::Stored)
        }
        (Opcode::VaArg, _) => UseEffect::non_capturing(ResultFlow::None),
        (Opcode::GetElementPtr | Opcode::BitCast | Opcode::AddrSpaceCast, _) => {
            let is_pointer = inst.ty().is_pointer();
            if is_pointer {
                UseEffect::non_capturing(ResultFlow::Derived)
            } else {
                UseEffect::capturing(all, CaptureKind::Other)
            }
        }
        (Opcode::Phi | Opcode::Select | Opcode::Freeze, _) => {
            UseEffect::non_capturing(ResultFlow::Merged)
        }
        (Opcode::PtrToInt, _) => UseEffect::capturing(all, CaptureKind::Converted),
        (Opcode::PtrToAddr, _) => UseEffect::capturing(Captures::ADDRESS, CaptureKind::Converted),
        (Opcode::ICmp, _) => {
            let with_null = inst.operands().any(|operand| operand.kind() == ValueKind::Null);
            let only_null = with_null && value == object;
            let what = if only_null { Captures::ADDRESS_IS_NULL } else { Captures::ADDRESS };
            UseEffect::capturing(what, CaptureKind::Compared)
        }
        (Opcode::Ret, _) => UseEffect::capturing(all, CaptureKind::Returned),
        _ => match inst.as_call() {
            Some(call) => classify_call_use(function, object, call, index),
            None => UseEffect::capturing(all, CaptureKind::Other),
        },
    }
}

fn classify_call_use<'a>(
    function: &FunctionAnalyses<'a>,
    object: Value<'a>,
    call: Call<'a>,
    operand_index: usize,
) -> UseEffect {
    // Calling a pointer does not capture it.
    let Some(index) = operand_index.checked_sub(1) else {
        return UseEffect::non_capturing(ResultFlow::None);
    };
    let name = call.intrinsic_name();
    let Some(argument) = call.get_argument(index) else {
        let components = if name == Some("assume") { Captures::empty() } else { Captures::all() };
        return UseEffect::capturing(components, CaptureKind::Passed);
    };
    if name == Some(PSUB) {
        let other = call.get_argument(usize::from(index == 0));
        let is_relative =
            other.is_some_and(|other| is_relative_subtraction(function, object, other));
        let components = if is_relative { Captures::empty() } else { Captures::all() };
        return UseEffect::capturing(components, CaptureKind::Subtracted);
    }
    let (components, returned) = get_declared_captures(function, call, index);
    let result = call.inst.ty().is_pointer().then(|| get_pointer_step(function, call.inst.value()));
    match result.filter(|step| step.source() == Some(argument)) {
        Some(PointerStep::Identity { via: IdentityOp::Returned, .. }) => {
            UseEffect { components, kind: CaptureKind::Passed, flow: ResultFlow::Derived }
        }
        Some(_) => UseEffect::non_capturing(ResultFlow::Derived),
        None if returned.is_empty() || call.inst.ty() == Type::VOID => {
            UseEffect::capturing(components, CaptureKind::Passed)
        }
        None if call.inst.ty().is_pointer() && components != Captures::all() => {
            UseEffect { components, kind: CaptureKind::Passed, flow: ResultFlow::Merged }
        }
        None => UseEffect::capturing(components | returned, CaptureKind::Passed),
    }
}

/// Whether subtracting `other` cannot reveal the address of `object`. An argument or a loaded
/// pointer may be derived from an `inttoptr`, and the difference would then reveal it.
fn is_relative_subtraction<'a>(
    function: &FunctionAnalyses<'a>,
    object: Value<'a>,
    other: Value<'a>,
) -> bool {
    Provenance::from_pointer(function, other).iter_underlying_objects().is_some_and(|mut bases| {
        bases.all(|(base, kind)| base.value == object || is_never_inttoptr_derived(&base, kind))
    })
}

/// The components of argument `index` that `call` may capture: by other means, and through its
/// result.
fn get_declared_captures<'a>(
    function: &FunctionAnalyses<'a>,
    call: Call<'a>,
    index: usize,
) -> (Captures, Captures) {
    const NONE: (Captures, Captures) = (Captures::empty(), Captures::empty());
    let module = function.module;
    let is_builtin_nocapture = Intrinsic::from_call(call).is_some_and(|intrinsic| {
        intrinsic.properties.get_parameter(index).nocapture || intrinsic.name == "objectsize"
    });
    if is_builtin_nocapture || is_free(module, call) {
        return NONE;
    }
    let mut captures = (Captures::all(), Captures::all());
    for attribute in module.iter_call_attributes(call, AttributeIndex::Parameter(index as u32)) {
        match (attribute.kind(), attribute.argument()) {
            (Some(AttrKind::ByVal), _) => return NONE,
            (_, &AttrArg::Captures { other, returned }) => {
                captures = (captures.0 & other, captures.1 & returned);
            }
            _ => {}
        }
    }
    // A call that cannot write, unwind or diverge can capture only through its result.
    let effects = InstEffects::from_inst(module, call.inst);
    if !effects.has_side_effects() {
        captures.0 = Captures::empty();
    }
    captures
}
