//! The hover: the verdict, the pointer's path, the proof or what is missing, and LLVM's predicted answer.

use irlens_base::wording::{format_bytes, format_omitted, take_with_count};
use irlens_llvm::{Inst, Opcode};
use irlens_memory::speculation::{
    LoadAccess, ProgramPoint, SpeculationAnalysis, SpeculationResult, UnprovedCondition,
    UpstreamLimit, UpstreamResult,
};
use itertools::Itertools;

use crate::{
    cursor::llvm::CursorContext,
    render::{
        explanation::{ExplanationRenderer, format_value},
        markdown,
        markdown::format_code,
    },
};

/// A phi may have thousands of incoming values, so paths and reasons are limited.
const MAX_PATHS: usize = 3;

const MAX_REASONS: usize = 8;

pub(super) fn render_section(cursor: &CursorContext, inst: Inst) -> Option<String> {
    let function = cursor.function?;
    let inst = function.body.get_inst(inst.id()?);
    let opcode = inst.opcode();
    let is_control_flow = opcode.is_terminator() || opcode.is_pad() || opcode == Opcode::Phi;
    if is_control_flow || opcode.is_debug_record() {
        return None;
    }
    let speculation = function.create_speculation_analysis();
    let verdict = speculation.check_speculation_safety(inst);
    let hover = SpeculationHover {
        renderer: ExplanationRenderer { document: cursor.document, function },
        speculation,
        inst,
        verdict,
    };
    Some(if opcode == Opcode::Load { hover.render_detailed() } else { hover.render_brief() })
}

struct SpeculationHover<'w, 'a> {
    renderer: ExplanationRenderer<'w, 'a>,
    speculation: SpeculationAnalysis<'w, 'a>,
    inst: Inst<'a>,
    verdict: SpeculationResult<'a>,
}

impl<'a> SpeculationHover<'_, 'a> {
    fn render_detailed(&self) -> String {
        let SpeculationHover { renderer, inst, verdict, .. } = self;
        let mut paragraphs =
            vec![format!("{} {}", self.render_verdict("load"), self.describe_program_point())];
        paragraphs.extend(verdict.read.map(|access| self.render_paths(access)));
        if verdict.is_speculatable() {
            paragraphs.push(format!(
                "**Proof**\n\n{}",
                format_reasons(renderer.describe_proof(*inst, verdict))
            ));
            paragraphs.push(renderer.describe_required_changes(verdict).join(" "));
        } else {
            let missing = renderer.describe_unproved(*inst, verdict).into_iter();
            let missing = missing.map(|missing| format!("{}: {}", missing.category, missing.text));
            paragraphs
                .push(format!("**What is missing**\n\n{}", format_reasons(missing.collect())));
            paragraphs.extend(self.render_guarded_proof());
        }
        paragraphs.push(
            self.describe_upstream_difference()
                .unwrap_or_else(|| self.describe_upstream_agreement()),
        );
        paragraphs.iter().filter(|paragraph| !paragraph.is_empty()).join("\n\n")
    }

    fn render_brief(&self) -> String {
        let SpeculationHover { renderer, inst, verdict, .. } = self;
        let mut sentences = vec![self.render_verdict(&format_code(inst.opcode().name()))];
        if verdict.is_speculatable() {
            sentences.extend(renderer.describe_proof(*inst, verdict));
            if !verdict.poison_fixes.is_empty() {
                sentences.extend(renderer.describe_required_changes(verdict).pop());
            }
        } else {
            if verdict.is_safe_given_operands() || inst.opcode().is_binary() {
                sentences.push(self.describe_program_point());
            }
            sentences.extend(take_with_count(
                renderer.describe_unproved(*inst, verdict).into_iter().map(|reason| reason.text),
                MAX_REASONS,
            ));
        }
        sentences.extend(self.describe_upstream_difference());
        sentences.join(" ")
    }

    fn render_verdict(&self, subject: &str) -> String {
        let negation = if self.verdict.is_speculatable() { "" } else { "not " };
        format!("**This {subject} is {negation}speculatable.**")
    }

    /// Where the verdict applies.
    fn describe_program_point(&self) -> String {
        let SpeculationHover { renderer, inst, verdict, .. } = self;
        if verdict.point != ProgramPoint::before_inst(*inst) {
            let can =
                if verdict.is_speculatable() { "can safely" } else { "is not known to be safe to" };
            let block = format_code(renderer.function.body.get_label(verdict.point.block()));
            let next = renderer.describe_inst(verdict.point.next);
            return format!("It {can} move to the end of {block}, before {next}.");
        }
        let is_reached =
            inst.block().is_some_and(|block| renderer.function.cfg().is_reachable(block));
        let block = if is_reached { "the entry block" } else { "an unreachable block" };
        format!("It is in {block}, so it is checked at its current position.")
    }

    fn render_paths(&self, access: LoadAccess<'a>) -> String {
        let paths = &self.verdict.paths;
        let description =
            format!("It reads {} with `align {}`", format_bytes(access.size), access.align);
        let intro = match paths.len() {
            0 => return format!("{description}."),
            1 => format!("{description}, through this pointer:"),
            count => {
                format!("{description}, through a pointer with {count} possible derivation paths.")
            }
        };
        let unproved_first = paths.iter().sorted_by_key(|path| path.unproved_conditions.is_empty());
        let listings = unproved_first.take(MAX_PATHS).zip(1..).map(|(path, path_number)| {
            let steps = self.renderer.describe_path(path).into_iter().zip(1..);
            let steps = steps.map(|(step, number)| format!("{number}. {step}")).join("\n");
            if paths.len() == 1 { steps } else { format!("Path {path_number}:\n\n{steps}") }
        });
        let omitted = (paths.len() > MAX_PATHS).then(|| format_omitted(paths.len() - MAX_PATHS));
        std::iter::once(intro).chain(listings).chain(omitted).join("\n\n")
    }

    /// Says so when the facts exist, but only on the guarded path.
    fn render_guarded_proof(&self) -> Option<String> {
        let SpeculationHover { renderer, speculation, inst, verdict } = self;
        let in_place_verdict =
            speculation.check_speculation_safety_at(*inst, ProgramPoint::before_inst(*inst));
        (in_place_verdict.is_speculatable() && verdict.unproved_conditions().next().is_some()).then(
            || {
                let proof =
                    take_with_count(renderer.describe_proof(*inst, &in_place_verdict), MAX_REASONS)
                        .join(" ");
                format!("At its current position it is safe, but only on the guarded path: {proof}")
            },
        )
    }

    fn describe_upstream_difference(&self) -> Option<String> {
        let SpeculationHover { speculation, inst, verdict, .. } = self;
        let difference = match (speculation.predict_upstream(*inst, verdict), verdict.is_safe_given_operands()) {
            (UpstreamResult::Unsafe(limit), true) if verdict.is_speculatable() => {
                format!("It would not prove this: {}.", self.describe_upstream_limit(limit))
            }
            (UpstreamResult::SafeAfter(_), true) if verdict.is_speculatable() => {
                "Only SROA and InstCombine look for the earlier access; SimplifyCFG and LICM do not.".to_owned()
            }
            (upstream, false) if upstream.is_safe() => self.describe_upstream_assumption(upstream),
            _ => return None,
        };
        let version = self.renderer.function.module.env.versions.predicted;
        Some(format!("**LLVM {version} would differ.** {difference}"))
    }

    /// Explains why LLVM considers safe a load that irlens does not.
    fn describe_upstream_assumption(&self, upstream: UpstreamResult<'a>) -> String {
        if self.verdict.blocked_casts().next().is_none() {
            let is_freed = |(_, condition): (_, &UnprovedCondition)| {
                matches!(condition, UnprovedCondition::MaybeFreed(..))
            };
            return match self.verdict.unproved_conditions().any(is_freed) {
                true => "It would ignore that deallocation, and consider this safe.".to_owned(),
                false => "It would consider this safe.".to_owned(),
            };
        }
        let to = match upstream {
            UpstreamResult::SafeAfter(access) => {
                format!(" to {}", self.renderer.describe_inst(access))
            }
            _ => String::new(),
        };
        let module = self.renderer.function.module;
        let advice = match self.verdict.blocked_casts().any(|cast| cast.may_be_unsound(module)) {
            true => "Making the load `volatile` prevents that.",
            false => "On this target that is correct.",
        };
        format!("It looks through every cast{to}, so it would consider this load safe. {advice}")
    }

    fn describe_upstream_agreement(&self) -> String {
        let (verdict, module) = (&self.verdict, self.renderer.function.module);
        let note = if verdict.blocked_casts().next().is_some() {
            ", but not because of the cast: it looks through every cast, and would consider this load safe given the other facts"
        } else if verdict.is_speculatable() && verdict.relies_on_group(module) {
            ", as it looks through every cast, but it reads this file only once `as:` is removed"
        } else {
            ""
        };
        format!("LLVM {} would agree{note}.", module.env.versions.predicted)
    }

    fn describe_upstream_limit(&self, limit: UpstreamLimit<'a>) -> String {
        match limit {
            UpstreamLimit::UnsupportedInst => "it never speculates such an instruction".to_owned(),
            UpstreamLimit::VariableDivisor => "it speculates division by constants only".to_owned(),
            UpstreamLimit::VariableOffset(gep) => {
                format!("it does not analyze the variable offset of {}", format_value(gep))
            }
            UpstreamLimit::IrregularOffset(gep) => format!(
                "it requires each `getelementptr` offset to be a non-negative multiple of the alignment, and that of {} is not",
                format_value(gep)
            ),
            UpstreamLimit::Revisited(pointer) => {
                format!(
                    "it stops when both arms of a `select` are based on {}",
                    format_value(pointer)
                )
            }
            UpstreamLimit::Phi(phi) => {
                format!("it does not look through the phi {}", format_value(phi))
            }
            UpstreamLimit::Alias(alias) => {
                format!("it does not look through the alias {}", format_value(alias))
            }
            UpstreamLimit::CountedAlloca(alloca) => {
                format!("it knows no size for {}, which has an element count", format_value(alloca))
            }
            UpstreamLimit::DepthLimit => "it follows a pointer to a depth of 16 only".to_owned(),
            UpstreamLimit::MaybeFreed(pointer) => format!(
                "to prove that {} is not freed, it scans about 32 instructions back through blocks with one predecessor, and stops at any call without `nofree`",
                format_value(pointer)
            ),
            UpstreamLimit::InsufficientFacts(pointer) => {
                format!("it does not derive these facts about {}", format_value(pointer))
            }
        }
    }
}

fn format_reasons(items: Vec<String>) -> String {
    let rest = items.len().saturating_sub(MAX_REASONS);
    let rest =
        (rest > 0).then(|| format!("and {rest} more, which `irlens analyze speculation` lists."));
    markdown::format_bullets(items.into_iter().take(MAX_REASONS).chain(rest))
}
