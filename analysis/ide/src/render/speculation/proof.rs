//! Renders a pointer's path from its base, and the facts that prove a load speculatable.

use irlens_base::wording::{capitalize, format_bytes};
use irlens_llvm::{
    AttrKind, AttributeIndex, GlobalKind, Inst, InstPayload, Linkage, Opcode, Value,
};
use irlens_memory::{
    pointer_decomposition::{Gep, IdentityOp, PointerStep},
    range::collect_conditions,
    speculation::{
        AddressPath, AddressSpaceCast, AddressStep, DereferenceableBytes, FactSource,
        KnownAlignment, LoadAccess, NonNullProof, OffsetRange, POISON_FLAGS, PoisonFix,
        SpeculationResult,
    },
    underlying_object::{UnderlyingObject, UnderlyingObjectKind},
};
use itertools::Itertools;

use crate::render::{
    explanation::{
        ExplanationRenderer, describe_accessed_bytes, describe_range, format_prose_list,
        format_signed_sum, format_value,
    },
    markdown::format_code,
};

/// The parameter attributes that a proof can use.
const SHOWN_ATTRIBUTES: [AttrKind; 7] = [
    AttrKind::Alignment,
    AttrKind::Dereferenceable,
    AttrKind::DereferenceableOrNull,
    AttrKind::NonNull,
    AttrKind::ByVal,
    AttrKind::ByRef,
    AttrKind::StructRet,
];

impl<'a> ExplanationRenderer<'_, 'a> {
    /// Returns one line for each pointer of `path`, starting at its base.
    pub(crate) fn describe_path(self, path: &AddressPath<'a>) -> Vec<String> {
        let described = path.steps.iter().enumerate().rev().map(|(index, path_step)| {
            let chosen = path.steps.get(index + 1).map(|source| source.value);
            format!(
                "{}: {}",
                self.format_value_with_line(path_step.value),
                self.describe_step(path_step, chosen)
            )
        });
        described.collect()
    }

    fn describe_step(self, path_step: &AddressStep<'a>, chosen: Option<Value<'a>>) -> String {
        let choice =
            chosen.map_or_default(|chosen| format!(", which may select {}", format_value(chosen)));
        match &path_step.step {
            PointerStep::Base(base) => self.describe_base(base),
            PointerStep::Gep(gep) => {
                format!("{} {}", format_value(gep.source), describe_gep_offset(gep, path_step))
            }
            PointerStep::Identity { source, via } => match via {
                IdentityOp::Bitcast => format!("a `bitcast` of {}", format_value(*source)),
                IdentityOp::Returned => {
                    format!("{}, which the call returns (`returned`)", format_value(*source))
                }
                IdentityOp::Relocation => {
                    format!("{} after a garbage collection", format_value(*source))
                }
                IdentityOp::InvariantGroup => {
                    format!("{} without its invariant group", format_value(*source))
                }
                IdentityOp::ThreadLocal => format!("this thread's {}", format_value(*source)),
                IdentityOp::Alias => format!("an alias of {}", format_value(*source)),
            },
            &PointerStep::Cast { source, from, to } => {
                format!(
                    "{} cast {}{}",
                    format_value(source),
                    self.describe_cast_spaces(from, to),
                    self.describe_cast(AddressSpaceCast { result: path_step.value, from, to })
                )
            }
            PointerStep::Masked { source, mask } => {
                format!("{} masked with {}", format_value(*source), format_value(*mask))
            }
            PointerStep::Select { condition, .. } => {
                format!("a `select` on {}{choice}", format_value(*condition))
            }
            PointerStep::Phi(_) => format!("a phi{choice}"),
            PointerStep::FromInteger(integer) => {
                format!("an `inttoptr` of {}", format_value(*integer))
            }
        }
    }

    fn describe_cast(self, cast: AddressSpaceCast) -> String {
        let (module, AddressSpaceCast { from, to, .. }) = (self.function.module, cast);
        match module.layout().find_cast_group(from).filter(|group| group.contains(&to)) {
            Some(group) => format!(", a no-op by `as:{}`", group.iter().join(":")),
            None if cast.preserves_facts(module) => {
                format!("; {}", module.target().classify_cast(from, to).reason)
            }
            None => String::new(),
        }
    }

    fn describe_base(self, base: &UnderlyingObject<'a>) -> String {
        let module = self.function.module;
        let of =
            |size: Option<u64>| size.map_or_default(|size| format!(" of {}", format_bytes(size)));
        match base.kind {
            UnderlyingObjectKind::Argument(index) => {
                let attributes = module.iter_attributes(
                    self.function.global.attributes(),
                    AttributeIndex::Parameter(index),
                );
                let shown = attributes.filter(|attribute| {
                    attribute.kind().is_some_and(|kind| SHOWN_ATTRIBUTES.contains(&kind))
                });
                match shown.map(|attribute| &self.function.body.text[attribute.range]).join(" ") {
                    none if none.is_empty() => "a parameter".to_owned(),
                    text => format!("a parameter with {}", format_code(text)),
                }
            }
            UnderlyingObjectKind::Alloca(alloca) => {
                match (base.get_size(self.function), alloca.get_operand(0), alloca.payload()) {
                    (None, Some(count), InstPayload::Alloca { ty, .. }) => {
                        format!("an `alloca` of {} × {}", format_value(count), format_code(ty))
                    }
                    (size, ..) => format!("an `alloca`{}", of(size)),
                }
            }
            UnderlyingObjectKind::Global(global) => match global.kind {
                GlobalKind::Variable => {
                    let weak = global.linkage == Linkage::ExternWeak;
                    let kind = if weak { "an `extern_weak`" } else { "a global" };
                    format!("{kind} variable{}", of(module.get_alloc_size(global.value_type)))
                }
                GlobalKind::Alias => "an alias that the linker may replace".to_owned(),
                _ => "a function".to_owned(),
            },
            UnderlyingObjectKind::Call(call) => {
                format!("the result of a call to {}", format_value(call.callee()))
            }
            UnderlyingObjectKind::Load(_) => "loaded from memory".to_owned(),
            UnderlyingObjectKind::Null => "the null pointer".to_owned(),
            UnderlyingObjectKind::Undefined => "an `undef` or `poison` pointer".to_owned(),
            UnderlyingObjectKind::Unknown => match base.value.as_operator() {
                Some(inst) => format!("the result of {}", format_code(inst.opcode().name())),
                None => "a pointer of unknown origin".to_owned(),
            },
        }
    }

    /// Why a speculatable instruction is so, a sentence for each fact.
    pub(crate) fn describe_proof(
        self,
        inst: Inst<'a>,
        verdict: &SpeculationResult<'a>,
    ) -> Vec<String> {
        let Some(access) = verdict.read else {
            return vec![self.describe_non_load_proof(inst, verdict)];
        };
        let paths = &verdict.paths;
        let size_facts = paths.iter().filter_map(|path| {
            Some(self.describe_dereferenceable_proof(path, path.dereferenceable?, access))
        });
        let indices =
            paths.iter().flat_map(|path| &path.steps).flat_map(|path_step| &path_step.indices);
        let guards = indices.filter_map(|&(index, bounds)| {
            let guard = self.describe_guards(index, verdict)?;
            Some(format!(
                "{} {}, as implied by {guard}.",
                format_value(index),
                describe_range(bounds)
            ))
        });
        // Among several paths to one aligned pointer, prefer one with an offset.
        let aligned = paths.iter().filter_map(|path| Some((path, path.alignment?)));
        let aligned = aligned
            .sorted_by_key(|(path, known)| {
                path.steps[known.step_index].distance == Some(OffsetRange::ZERO)
            })
            .unique_by(|(path, known)| path.steps[known.step_index].value)
            .map(|(path, known)| self.describe_alignment(path, known, access));
        size_facts.chain(guards).chain(aligned).map(capitalize).unique().collect()
    }

    /// The nearest branch or assumption that bounds an integer, or what it was widened from.
    fn describe_guards(self, value: Value<'a>, verdict: &SpeculationResult<'a>) -> Option<String> {
        let widened =
            value.as_inst().filter(|inst| matches!(inst.opcode(), Opcode::ZExt | Opcode::SExt));
        let compared =
            [Some(value), widened.and_then(|cast| cast.get_operand(0))].into_iter().flatten();
        let guards =
            compared.flat_map(|value| collect_conditions(self.function, value, verdict.point));
        Some(format_prose_list(guards.map(|condition| self.describe_inst(condition.guard))))
            .filter(|text| !text.is_empty())
    }

    fn describe_non_load_proof(self, inst: Inst<'a>, verdict: &SpeculationResult<'a>) -> String {
        let divisor = inst.get_operand(1).map_or_default(format_value);
        let guard = inst.get_operand(1).and_then(|divisor| self.describe_guards(divisor, verdict));
        let guard = guard.map_or_default(|guard| format!(", as implied by {guard}"));
        match inst.opcode() {
            Opcode::UDiv | Opcode::URem => format!("The divisor {divisor} is not zero{guard}."),
            Opcode::SDiv | Opcode::SRem => {
                format!("The division by {divisor} can neither be by zero nor overflow{guard}.")
            }
            Opcode::Call => "The callee is `speculatable`.".to_owned(),
            opcode => {
                format!(
                    "{} has no side effects, and at worst produces poison.",
                    format_code(opcode.name())
                )
            }
        }
    }

    fn describe_dereferenceable_proof(
        self,
        path: &AddressPath<'a>,
        dereferenceable: DereferenceableBytes<'a>,
        access: LoadAccess<'a>,
    ) -> String {
        let accessed_bytes = path.steps[dereferenceable.step_index]
            .distance
            .map(|span| format!("; {}", describe_accessed_bytes(span, access.size)));
        let null = match dereferenceable.non_null_proof {
            NonNullProof::Declared => " It is declared non-null.".to_owned(),
            NonNullProof::RuledOut(guard) => {
                format!(" It is not null, as implied by {}.", self.describe_inst(guard))
            }
            NonNullProof::Irrelevant | NonNullProof::Possible => String::new(),
        };
        format!(
            "{}{}.{null}",
            self.describe_dereferenceable(path, dereferenceable),
            accessed_bytes.unwrap_or_default()
        )
    }

    /// Such as "`%p` is dereferenceable for 8 bytes".
    pub(crate) fn describe_dereferenceable(
        self,
        path: &AddressPath<'a>,
        dereferenceable: DereferenceableBytes<'a>,
    ) -> String {
        let pointer = format_value(path.steps[dereferenceable.step_index].value);
        let unless = if dereferenceable.non_null_proof == NonNullProof::Irrelevant {
            ""
        } else {
            " unless it is null"
        };
        let source = self.describe_fact_source(dereferenceable.source);
        format!(
            "{pointer} is dereferenceable for {}{unless}{source}",
            format_bytes(dereferenceable.bytes)
        )
    }

    fn describe_alignment(
        self,
        path: &AddressPath<'a>,
        known: KnownAlignment<'a>,
        access: LoadAccess<'a>,
    ) -> String {
        let path_step = &path.steps[known.step_index];
        let offset = match path_step.distance {
            Some(OffsetRange::ZERO) => String::new(),
            _ => format!(", and the offset is a multiple of {}", access.align),
        };
        let source = self.describe_fact_source(known.source);
        format!(
            "{} is aligned to {}{source}{offset}.",
            format_value(path_step.value),
            format_bytes(known.bytes)
        )
    }

    /// Empty for a fact from the pointer's definition, which the path already shows.
    fn describe_fact_source(self, source: FactSource<'a>) -> String {
        match source {
            FactSource::Attribute(_) | FactSource::Object => String::new(),
            FactSource::Assume(assume) => format!(", by {}", self.describe_inst(assume)),
            FactSource::Access(access) => format!(", as {} shows", self.describe_inst(access)),
        }
    }

    /// Lists the changes that a transform must make to speculate the instruction.
    pub(crate) fn describe_required_changes(self, verdict: &SpeculationResult<'a>) -> Vec<String> {
        let (phis, plain): (Vec<Inst>, Vec<Inst>) =
            verdict.moved_insts.iter().partition(|inst| inst.opcode() == Opcode::Phi);
        let names =
            |insts: &[Inst]| format_prose_list(insts.iter().map(|inst| format_value(inst.value())));
        let mut changes = Vec::new();
        if !plain.is_empty() {
            changes.push(format!("{} would be hoisted with it.", names(&plain)));
        }
        if !phis.is_empty() {
            changes.push(format!(
                "A phi cannot be hoisted, so it would execute once for each incoming value of {}.",
                names(&phis)
            ));
        }
        let fixes = verdict.poison_fixes.iter().map(|fix| match *fix {
            PoisonFix::Freeze { value, .. } => format!("`freeze` {}", format_value(value)),
            PoisonFix::DropFlags(inst) => {
                let flags =
                    (inst.flags() & POISON_FLAGS).iter_names().map(|(flag, _)| flag.to_lowercase());
                format!(
                    "drop {} from {}",
                    format_code({ flags }.join(" ")),
                    format_value(inst.value())
                )
            }
        });
        if !verdict.poison_fixes.is_empty() {
            changes.push(format!(
                "A transform must {}, since poison there would be undefined behavior.",
                format_prose_list(fixes)
            ));
        }
        changes
    }
}

pub(crate) fn get_sign_char(number: i128) -> char {
    if number < 0 { '-' } else { '+' }
}

/// Such as "+ 8 bytes" or "+ 4 × `%i` bytes, where `%i` is 0 to 3".
fn describe_gep_offset(gep: &Gep, path_step: &AddressStep) -> String {
    let Some(offset) = &gep.offset else {
        return "+ an offset that is not a linear expression".to_owned();
    };
    let Some(constant) = offset.as_constant() else {
        let sum = format_signed_sum(offset);
        let bounds =
            format_prose_list(path_step.indices.iter().map(|&(index, bounds)| {
                format!("{} {}", format_value(index), describe_range(bounds))
            }));
        return if bounds.is_empty() {
            format!("{sum} bytes")
        } else {
            format!("{sum} bytes, where {bounds}")
        };
    };
    format!("{} {}", get_sign_char(constant), format_bytes(constant.saturating_abs()))
}
