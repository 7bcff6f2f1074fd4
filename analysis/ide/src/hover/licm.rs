//! "Why is this not hoisted?", for a load in a loop.

use irlens_base::wording::take_with_count;
use irlens_llvm::{Inst, Opcode, cfg::Loop};
use irlens_memory::{
    alias::AliasAnalysis,
    effects::is_volatile,
    hoist::{Clobber, HoistAnalysis, HoistBlocker, HoistSafety, MAX_WRITES, MayNotExecuteReason},
    upstream::{LicmDifference, LicmModel, MEMSSA_CHECK_LIMIT},
};
use itertools::Itertools;

use super::access::describe_clobber;
use crate::render::{
    alias_reason::{describe_alias_reason, describe_inst_with_callee},
    explanation::{ExplanationRenderer, format_value},
    markdown::{MAX_BULLETS, format_code, format_limited_list},
};

/// How far a varying address is followed towards its cause.
const MAX_OPERAND_DEPTH: usize = 64;

pub(super) fn render_section<'a>(
    renderer: ExplanationRenderer<'_, 'a>,
    aliases: &AliasAnalysis<'_, 'a>,
    load: Inst<'a>,
) -> Option<String> {
    if load.opcode() != Opcode::Load {
        return None;
    }
    let block = load.block()?;
    let enclosing_loop = renderer.function.loops().get_innermost_loop(block)?;
    let hover = LicmHover {
        renderer,
        aliases,
        hoisting: HoistAnalysis::new(aliases),
        load,
        enclosing_loop,
    };
    Some(match hover.hoisting.check_hoistability(load, enclosing_loop) {
        Ok(safety) => hover.render_hoistable(&safety),
        Err(blocker) => hover.render_blocked(blocker),
    })
}

struct LicmHover<'h, 'a> {
    renderer: ExplanationRenderer<'h, 'a>,
    aliases: &'h AliasAnalysis<'h, 'a>,
    hoisting: HoistAnalysis<'h, 'a>,
    load: Inst<'a>,
    enclosing_loop: Loop<'h>,
}

impl<'a> LicmHover<'_, 'a> {
    fn describe_loop(&self, natural_loop: Loop) -> String {
        format!(
            "the loop at {}",
            self.renderer.format_value_with_line(
                self.renderer.function.body.get_label(natural_loop.header())
            )
        )
    }

    fn render_hoistable(&self, safety: &HoistSafety<'a>) -> String {
        let execution = match safety {
            HoistSafety::GuaranteedToExecute => {
                "it is guaranteed to execute if the loop is entered"
            }
            HoistSafety::Speculated(_) => "it is speculatable before the loop",
        };
        let verdict = format!(
            "**This load can be hoisted** out of {}: its address is invariant, nothing in the loop may \
             write it, and {execution}.",
            self.describe_loop(self.enclosing_loop)
        );
        match self.create_licm_model().predict_missed_hoist(safety) {
            Some(difference) => format!("{verdict} {}", self.describe_difference(difference)),
            None => verdict,
        }
    }

    fn create_licm_model(&self) -> LicmModel<'_, 'a> {
        LicmModel {
            aliases: self.aliases,
            hoisting: &self.hoisting,
            speculation: self.renderer.function.create_speculation_analysis(),
            load: self.load,
            enclosing_loop: self.enclosing_loop,
        }
    }

    fn describe_difference(&self, difference: LicmDifference<'a>) -> String {
        let function = self.renderer.function;
        let version = function.module.env.versions.predicted;
        let cause = match difference {
            LicmDifference::OptimizeNone => "it skips `optnone` functions".to_owned(),
            LicmDifference::SharedExit(exit) => format!(
                "its LICM does not prove that the first iteration skips the exit to {}, as that \
                 block has several predecessors",
                format_value(function.body.get_label(exit))
            ),
            LicmDifference::NotSpeculatable(inst) => {
                format!("its LICM cannot prove that {} is speculatable", format_value(inst.value()))
            }
            LicmDifference::ClobberWalkLimit => format!(
                "its MemorySSA clobber walker stops after {MEMSSA_CHECK_LIMIT} alias checks \
                 (`-memssa-check-limit`), and over {} writes may execute before this load",
                MEMSSA_CHECK_LIMIT / 2
            ),
            LicmDifference::WeakerAliasAnalysis { write, reason } => format!(
                "to rule out {}, its alias analysis would have to prove that {}",
                describe_inst_with_callee(self.renderer, write),
                describe_alias_reason(self.renderer, self.aliases, reason)
            ),
            LicmDifference::AssumesFiniteInnerLoop => {
                "its LICM assumes that every inner loop terminates, and may hoist this load"
                    .to_owned()
            }
            LicmDifference::AssumesSpeculatable => {
                "its LICM would consider this load speculatable, and hoist it".to_owned()
            }
            LicmDifference::AssumesVolatileReturns => {
                "its LICM assumes that only a volatile store can trap".to_owned()
            }
            LicmDifference::DeletesUnusedPtrToInt => {
                "nothing uses that `ptrtoint`, so its LICM may delete it first".to_owned()
            }
            LicmDifference::ScalarPromotion => {
                return format!(
                    "LLVM {version}'s LICM may still promote this location to a register, if it can sink the stores too."
                );
            }
        };
        let modal_verb = if difference.is_definite() { "would" } else { "may" };
        format!("**LLVM {version} {modal_verb} differ:** {cause}.")
    }

    fn render_blocked(&self, blocker: HoistBlocker<'a>) -> String {
        let (hoisting, load, enclosing_loop) = (&self.hoisting, self.load, self.enclosing_loop);
        let blockers = match blocker {
            HoistBlocker::Clobbered(_) | HoistBlocker::TooManyWrites => {
                let mut blockers = hoisting.find_clobbers(load, enclosing_loop, usize::MAX);
                // Insert it before the writes that the truncated list omits.
                if let Err(blocker) = hoisting.check_execution_safety(load, enclosing_loop) {
                    blockers.insert(blockers.len().min(MAX_BULLETS - 1), blocker);
                }
                blockers
            }
            _ => vec![blocker],
        };
        let heading =
            format!("**Why is this not hoisted** out of {}?", self.describe_loop(enclosing_loop));
        let list = format_limited_list(&blockers, |blocker| self.describe_blocker(load, blocker));
        let difference = self.create_licm_model().predict_extra_hoist(&blockers);
        let prediction = difference.map(|difference| self.describe_difference(difference));
        [heading, list].into_iter().chain(prediction).join("\n\n")
    }

    fn describe_blocker(&self, inst: Inst<'a>, blocker: &HoistBlocker<'a>) -> String {
        let renderer = self.renderer;
        match blocker {
            HoistBlocker::NotMovable => {
                format!("this {} cannot be hoisted", format_code(inst.opcode().name()))
            }
            HoistBlocker::Ordered => {
                "it is volatile or atomic, so it must execute in each iteration".to_owned()
            }
            HoistBlocker::VariantOperand(operand) => self.describe_variant_address(*operand),
            HoistBlocker::Clobbered(Clobber { inst: writer, reason }) => {
                let location = self.aliases.get_location(inst);
                let cause =
                    describe_clobber(renderer, self.aliases, *writer, *reason, location.as_ref());
                format!("{} may write it: {cause}", describe_inst_with_callee(renderer, *writer))
            }
            HoistBlocker::TooManyWrites => {
                format!(
                    "the loop has more than {MAX_WRITES} writes that would have to be ruled out"
                )
            }
            HoistBlocker::Conditional(reason, verdict) => {
                let missing = renderer
                    .describe_unproved(inst, verdict)
                    .into_iter()
                    .map(|missing| missing.text);
                let missing = take_with_count(missing, MAX_BULLETS).join(" ");
                format!(
                    "{}, and it is not speculatable before the loop. {missing}",
                    self.describe_may_not_execute(*reason)
                )
            }
        }
    }

    /// Follows the operands that vary to the instruction that is the cause.
    fn describe_variant_address(&self, address: Inst<'a>) -> String {
        let next =
            |inst: &Inst<'a>| match self.hoisting.check_hoistability(*inst, self.enclosing_loop) {
                Err(HoistBlocker::VariantOperand(operand)) => Some(operand),
                _ => None,
            };
        let cause = std::iter::successors(Some(address), next)
            .take(MAX_OPERAND_DEPTH)
            .last()
            .unwrap_or(address);
        let located = self.renderer.format_value_with_line(cause.value());
        let subject = match cause == address {
            true => format!("its address {located} varies"),
            false => format!(
                "its address {} varies, because it depends on {located}",
                format_value(address.value())
            ),
        };
        match self.hoisting.check_hoistability(cause, self.enclosing_loop) {
            Ok(_) | Err(HoistBlocker::VariantOperand(_)) => subject,
            Err(HoistBlocker::NotMovable) if cause.opcode() == Opcode::Phi => {
                format!("{subject}, a phi in the loop")
            }
            Err(blocker) => {
                format!(
                    "{subject}, which cannot be hoisted: {}",
                    self.describe_blocker(cause, &blocker)
                )
            }
        }
    }

    fn describe_may_not_execute(&self, reason: MayNotExecuteReason<'a>) -> String {
        match reason {
            MayNotExecuteReason::Branch(branch) => {
                format!("{} may skip it", self.renderer.describe_inst(branch))
            }
            MayNotExecuteReason::MayNotReturn(inst) if is_volatile(inst) => {
                format!(
                    "the volatile access on {} precedes it, and may trap",
                    self.renderer.format_inst_line(inst)
                )
            }
            MayNotExecuteReason::MayNotReturn(inst) => {
                format!(
                    "{} precedes it, and may throw or not return",
                    describe_inst_with_callee(self.renderer, inst)
                )
            }
            MayNotExecuteReason::MayLoopForever(latch) => {
                format!(
                    "the inner loop whose latch is on {} precedes it, and may not terminate",
                    self.renderer.format_inst_line(latch)
                )
            }
        }
    }
}
