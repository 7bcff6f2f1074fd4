//! Renders each unproved condition of a speculation verdict, with a suggestion that would prove it.

use irlens_base::wording::{capitalize, format_bytes};
use irlens_llvm::{Inst, Opcode};
use irlens_memory::speculation::{
    AddressPath, AddressSpaceCast, FactSource, LoadAccess, OffsetRange, SpeculationBlocker,
    SpeculationResult, UnprovedCondition,
};
use irlens_target::CastKind;
use itertools::Itertools;

use super::{
    cast_groups::GroupSuggestion,
    size::{describe_attribute_position, is_load},
};
use crate::render::{
    explanation::{ExplanationRenderer, format_value},
    markdown::format_code,
};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct UnprovedReason {
    /// The kind of fact, such as "Size".
    pub category: &'static str,
    /// Whole sentences, which make sense without the topic.
    pub text: String,
}

fn create_reason(topic: &'static str, text: impl Into<String>) -> UnprovedReason {
    UnprovedReason { category: topic, text: capitalize(text.into()) }
}

impl<'a> ExplanationRenderer<'_, 'a> {
    /// Everything that keeps `inst` from running at the verdict's point.
    pub(crate) fn describe_unproved(
        self,
        inst: Inst<'a>,
        verdict: &SpeculationResult<'a>,
    ) -> Vec<UnprovedReason> {
        let blockers = verdict.blockers.iter().map(|blocker| self.describe_blocker(inst, *blocker));
        let conditions = verdict.unproved_conditions().filter_map(|(path, condition)| {
            Some(self.describe_condition(path, *condition, verdict.read?, verdict))
        });
        blockers.chain(conditions).unique().collect()
    }

    fn describe_blocker(self, inst: Inst<'a>, blocker: SpeculationBlocker<'a>) -> UnprovedReason {
        match blocker {
            SpeculationBlocker::NotMovable => create_reason("Effects", describe_not_movable(inst)),
            SpeculationBlocker::Volatile => {
                create_reason("Volatile", "A `volatile` load cannot be speculated or moved.")
            }
            SpeculationBlocker::Ordered(ordering) => create_reason(
                "Atomic",
                format!(
                    "This load is {}; only a plain or `unordered` load may move.",
                    format_code(ordering.name())
                ),
            ),
            SpeculationBlocker::Sanitized(kind) => create_reason(
                "Sanitizer",
                format!(
                    "The function is {}, and the sanitizer could report a load that the program never executes.",
                    format_code(kind.name())
                ),
            ),
            SpeculationBlocker::UnknownSize => create_reason(
                "Size",
                format!(
                    "{} has no fixed size, so no number of dereferenceable bytes covers it.",
                    format_code(inst.ty())
                ),
            ),
            SpeculationBlocker::OpaqueCall => create_reason(
                "Effects",
                format!(
                    "{} is not marked `speculatable`, so a call may have side effects or undefined behavior.",
                    inst.get_operand(0).map_or_default(format_value)
                ),
            ),
            SpeculationBlocker::Convergent => create_reason(
                "Convergence",
                "The call is `convergent`, so the set of threads that execute it must not change.",
            ),
            SpeculationBlocker::ZeroDivisor(divisor) => {
                let is = if divisor.is_constant() {
                    "may have a zero element"
                } else {
                    "may be zero at that point"
                };
                create_reason(
                    "Divisor",
                    format!(
                        "The divisor {} {is}, which is undefined behavior.",
                        format_value(divisor)
                    ),
                )
            }
            SpeculationBlocker::Overflow { dividend, divisor } => create_reason(
                "Overflow",
                format!(
                    "Dividing {} by {} overflows if that is the minimum {} divided by -1.",
                    format_value(dividend),
                    format_value(divisor),
                    format_code(inst.ty().scalar_type())
                ),
            ),
            SpeculationBlocker::Operand(operand) => {
                let cause = match operand.opcode() {
                    Opcode::Phi => "changes on each loop iteration",
                    _ => "is defined after that point and cannot be hoisted there",
                };
                create_reason(
                    "Operand",
                    format!(
                        "It needs {}, which {cause}.",
                        self.format_value_with_line(operand.value())
                    ),
                )
            }
            SpeculationBlocker::TooComplex => create_reason(
                "Limit",
                "Its operands exceed irlens's search limit on instructions or on phi and `select` paths.",
            ),
        }
    }

    fn describe_condition(
        self,
        path: &AddressPath<'a>,
        condition: UnprovedCondition<'a>,
        access: LoadAccess<'a>,
        verdict: &SpeculationResult<'a>,
    ) -> UnprovedReason {
        let end = format_value(path.last_step().value);
        match condition {
            UnprovedCondition::Cast(AddressSpaceCast { from, to, .. }) => {
                create_reason("Cast", self.describe_blocked_cast(from, to))
            }
            UnprovedCondition::NotDereferenceable => {
                create_reason("Size", self.describe_not_dereferenceable(path, access))
            }
            UnprovedCondition::OutOfBounds(dereferenceable, span) => create_reason(
                "Size",
                self.describe_out_of_bounds(path, (dereferenceable, span), access, verdict),
            ),
            UnprovedCondition::MaybeNull(dereferenceable) => {
                let or = match dereferenceable.source {
                    FactSource::Object => "",
                    _ if is_load(path.last_step().value) => ", or `!nonnull`,",
                    _ => ", or `nonnull`,",
                };
                let dereferenceable = self.describe_dereferenceable(path, dereferenceable);
                create_reason(
                    "Null",
                    format!(
                        "{dereferenceable}, and it may be null. A null check before that point{or} would rule that out."
                    ),
                )
            }
            UnprovedCondition::MaybeFreed(dereferenceable, deallocation) => {
                let pointer = path.steps[dereferenceable.step_index].value;
                let cause =
                    self.describe_deallocation(pointer, dereferenceable.source, deallocation);
                create_reason(
                    "Lifetime",
                    format!(
                        "{}, but {cause}",
                        self.describe_dereferenceable(path, dereferenceable)
                    ),
                )
            }
            UnprovedCondition::MaybePoison(result) => create_reason(
                "Poison",
                format!(
                    "{} is poison if the pointer violates the call's `align` or `nonnull`. `noundef` on the call's result would rule that out.",
                    self.format_value_with_line(result)
                ),
            ),
            UnprovedCondition::CastOutOfBounds(cast) => create_reason(
                "Offset",
                format!(
                    "The pointer that is cast to {} may be out of bounds, and offsets wrap differently in the two address spaces. Applying the whole offset on one side of the cast would avoid that.",
                    self.format_value_with_line(cast.result)
                ),
            ),
            UnprovedCondition::UnknownOffset(pointer) => create_reason(
                "Offset",
                format!(
                    "The offset of {} from its base is unknown, so the accessed range is unknown.",
                    self.format_value_with_line(pointer)
                ),
            ),
            UnprovedCondition::LoopVariant(phi) => create_reason(
                "Offset",
                format!(
                    "{} changes on each loop iteration, so its offset is unbounded. Indexing a loop-invariant base with a bounded integer would bound it.",
                    self.format_value_with_line(phi)
                ),
            ),
            UnprovedCondition::Underaligned(known) => {
                let has = match known {
                    1 => "has no known alignment".to_owned(),
                    _ => format!("is aligned to only {}", format_bytes(known)),
                };
                let advice = suggest_alignment(path, access.align);
                create_reason(
                    "Alignment",
                    format!("{end} {has}; this load needs `align {}`. {advice}", access.align),
                )
            }
            UnprovedCondition::MisalignedOffset(span) => {
                let offset = match span.interval() {
                    exact if exact.min == exact.max => {
                        format!("{} from {end}", format_bytes(exact.min))
                    }
                    _ if span.known_alignment() == 1 => {
                        format!("a variable number of bytes from {end}")
                    }
                    _ => format!(
                        "a multiple of only {} from {end}",
                        format_bytes(span.known_alignment())
                    ),
                };
                let (needed, usable) = (access.align, compute_provable_alignment(path));
                create_reason(
                    "Alignment",
                    format!(
                        "The address is {offset}; this load needs `align {needed}`. The load could use `align {usable}`."
                    ),
                )
            }
        }
    }

    fn describe_blocked_cast(self, from: u32, to: u32) -> String {
        let (module, spaces) = (self.function.module, self.describe_cast_spaces(from, to));
        let offer = match GroupSuggestion::new(module, from, to) {
            Ok(offer) => offer,
            Err(refusal) => {
                return format!(
                    "The cast {spaces} does not preserve dereferenceability, because {refusal}. No `as:` group can change that."
                );
            }
        };
        let (cast, group) =
            (module.target().classify_cast(from, to), format_code(&offer.edit.specifier));
        let asserts = format!(
            "Adding {group} to the data layout asserts that it keeps both the bits and the memory"
        );
        let advice = match cast.kind {
            CastKind::NoOp => {
                format!("On this target it is a no-op, so add {group} to the data layout")
            }
            CastKind::Unknown => asserts,
            _ => format!("It keeps the bits, but {}. {asserts}", cast.reason),
        };
        let joins =
            offer.describe_additional_pairs().map_or_default(|joins| format!("; that {joins}"));
        format!("No `as:` group declares the cast {spaces} a no-op. {advice}{joins}.")
    }
}

/// Returns the alignment that `path` proves for the loaded pointer.
pub(crate) fn compute_provable_alignment(path: &AddressPath) -> u64 {
    let through =
        |path_step: usize| path.steps[path_step].distance.map_or(1, OffsetRange::known_alignment);
    path.alignment.map_or(1, |known| known.bytes.min(through(known.step_index)))
}

fn suggest_alignment(path: &AddressPath, align: u64) -> String {
    let pointer = path.last_step().value;
    let is_object = path.alignment.is_some_and(|known| known.source == FactSource::Object);
    let position =
        if is_object { Some("its definition") } else { describe_attribute_position(pointer) };
    let annotation = if is_load(pointer) {
        format!("!align !{{i64 {align}}}")
    } else {
        format!("align {align}")
    };
    let usable = compute_provable_alignment(path);
    match position {
        Some(position) => {
            format!("Put `{annotation}` on {position}, or use `align {usable}` for the load.")
        }
        None => format!("The load could use `align {usable}`."),
    }
}

fn describe_not_movable(inst: Inst) -> &'static str {
    match inst.opcode() {
        _ if inst.is_broken() => "It has an error.",
        Opcode::Store | Opcode::CmpXchg | Opcode::AtomicRmw | Opcode::VaArg => "It writes memory.",
        Opcode::Fence => "It orders other memory accesses.",
        Opcode::Alloca => "It allocates a new object each time it executes.",
        Opcode::Call => {
            "It does not return, copies an argument, or has a parameter attribute whose violation is undefined behavior."
        }
        _ => "It is part of its block's control flow.",
    }
}
