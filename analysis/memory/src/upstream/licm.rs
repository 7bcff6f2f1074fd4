//! Predicts where upstream LLVM's LICM disagrees with [`HoistAnalysis`] about a load.

use irlens_llvm::{AttrKind, AttributeIndex, BlockId, Inst, Opcode, Value, cfg::Loop};
use irlens_target::VersionSet;
use itertools::Itertools;

use super::UpstreamResult;
use crate::{
    alias::{AliasAnalysis, AliasReason, CrossIteration},
    effects::{is_unordered, is_volatile},
    hoist::{Clobber, HoistAnalysis, HoistBlocker, HoistSafety, MayNotExecuteReason},
    speculation::SpeculationAnalysis,
};

/// The default of LLVM's `-memssa-check-limit`: how many writes its clobber walker checks.
pub const MEMSSA_CHECK_LIMIT: usize = 100;

/// The default of LLVM's `-capture-tracking-max-uses-to-explore`.
const CAPTURE_TRACKING_MAX_USES: usize = 100;

/// How many instructions of a load's address computation have their operands visited.
const MAX_EXPANDED_INSTS: usize = 64;

/// How many of the hoisted loads are compared with the writes in the loop.
const MAX_COMPARED_LOCATIONS: usize = 6;

/// The releases in which execution always continues after a volatile operation other than a store.
const ASSUMES_VOLATILE_RETURNS: VersionSet = VersionSet::until(22);

/// Why LICM's result for a load would or may differ from irlens's verdict.
#[derive(Clone, Copy)]
pub enum LicmDifference<'a> {
    /// LICM skips the function, which is `optnone`.
    OptimizeNone,
    /// LICM does not prove that the first iteration skips this exit block, which has several
    /// predecessors.
    SharedExit(BlockId),
    /// LICM does not prove this instruction speculatable.
    NotSpeculatable(Inst<'a>),
    /// The clobber walker may reach [`MEMSSA_CHECK_LIMIT`].
    ClobberWalkLimit,
    /// `reason` rules out `write`, but LLVM's alias analysis implements it only in part.
    WeakerAliasAnalysis { write: Inst<'a>, reason: AliasReason<'a> },
    /// LICM may hoist the load because it assumes that inner loops terminate.
    AssumesFiniteInnerLoop,
    /// LICM hoists the load because it considers it speculatable.
    AssumesSpeculatable,
    /// LICM may hoist the load past a volatile operation other than a store.
    AssumesVolatileReturns,
    /// LICM may first delete the unused `ptrtoint` that captures the object.
    DeletesUnusedPtrToInt,
    /// LICM may promote the location, which the loop also stores to, to a register.
    ScalarPromotion,
}

impl LicmDifference<'_> {
    /// Whether LICM's result is predicted to differ, rather than only able to.
    pub fn is_definite(self) -> bool {
        matches!(
            self,
            Self::OptimizeNone
                | Self::SharedExit(_)
                | Self::NotSpeculatable(_)
                | Self::AssumesSpeculatable
        )
    }
}

/// The model of LICM for `load` in `enclosing_loop`.
pub struct LicmModel<'f, 'a> {
    pub aliases: &'f AliasAnalysis<'f, 'a>,
    pub hoisting: &'f HoistAnalysis<'f, 'a>,
    pub speculation: SpeculationAnalysis<'f, 'a>,
    pub load: Inst<'a>,
    pub enclosing_loop: Loop<'f>,
}

impl<'a> LicmModel<'_, 'a> {
    /// Returns why LICM would or may leave the load in the loop, although `safety` allows hoisting.
    pub fn predict_missed_hoist(&self, safety: &HoistSafety<'a>) -> Option<LicmDifference<'a>> {
        let function = self.aliases.function;
        let optnone = function.module.get_attribute(
            function.global,
            AttributeIndex::Function,
            AttrKind::OptimizeNone,
        );
        if optnone.is_some() {
            return Some(LicmDifference::OptimizeNone);
        }
        self.find_unproved_execution(safety).or_else(|| self.find_unproved_no_clobber())
    }

    /// Returns why LICM would or may move the load despite `blockers`.
    pub fn predict_extra_hoist(&self, blockers: &[HoistBlocker<'a>]) -> Option<LicmDifference<'a>> {
        let function = self.aliases.function;
        match blockers {
            [HoistBlocker::Conditional(MayNotExecuteReason::MayLoopForever(_), _)] => {
                Some(LicmDifference::AssumesFiniteInnerLoop)
            }
            [HoistBlocker::Conditional(_, verdict)]
                if self.speculation.predict_upstream(self.load, verdict).is_safe() =>
            {
                Some(LicmDifference::AssumesSpeculatable)
            }
            [HoistBlocker::Conditional(MayNotExecuteReason::MayNotReturn(inst), _)]
                if ASSUMES_VOLATILE_RETURNS.contains(function.module.env.versions.predicted)
                    && inst.opcode() != Opcode::Store
                    && is_volatile(*inst) =>
            {
                Some(LicmDifference::AssumesVolatileReturns)
            }
            [HoistBlocker::Clobbered(Clobber { inst, reason }), ..] => match *reason {
                AliasReason::Escaped { capture, .. }
                    if capture.opcode() == Opcode::PtrToInt
                        && function.uses(capture.value()).len() == 0 =>
                {
                    Some(LicmDifference::DeletesUnusedPtrToInt)
                }
                AliasReason::Distance { distance: 0, .. } if inst.opcode() == Opcode::Store => {
                    Some(LicmDifference::ScalarPromotion)
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// Checks that LICM proves each hoisted instruction guaranteed to execute, or speculatable.
    fn find_unproved_execution(&self, safety: &HoistSafety<'a>) -> Option<LicmDifference<'a>> {
        let speculation = &self.speculation;
        if let (HoistSafety::GuaranteedToExecute, Some(exit)) =
            (safety, self.find_non_dedicated_exit())
        {
            let preheader = self.hoisting.get_preheader_point(self.enclosing_loop)?;
            let verdict = speculation.check_speculation_safety_at(self.load, preheader);
            if !speculation.predict_upstream(self.load, &verdict).is_safe() {
                return Some(LicmDifference::SharedExit(exit));
            }
        }
        let is_unproved =
            |&inst: &Inst<'a>| match self.hoisting.check_hoistability(inst, self.enclosing_loop) {
                Ok(HoistSafety::Speculated(verdict)) => {
                    !matches!(speculation.predict_upstream(inst, &verdict), UpstreamResult::Safe)
                }
                _ => false,
            };
        self.collect_hoisted_insts()
            .into_iter()
            .find(is_unproved)
            .map(LicmDifference::NotSpeculatable)
    }

    /// Returns an exit block with several predecessors to which the header may branch before the load.
    fn find_non_dedicated_exit(&self) -> Option<BlockId> {
        let (cfg, header) = (self.aliases.function.cfg(), self.enclosing_loop.header());
        if self.load.block() == Some(header) {
            return None;
        }
        let mut successors = cfg.get_successors(header).iter().copied();
        successors.find(|&block| {
            !self.enclosing_loop.contains(block) && cfg.get_predecessors(block).len() > 1
        })
    }

    /// Checks that LLVM's MemorySSA and alias analysis rule out each write in the loop.
    fn find_unproved_no_clobber(&self) -> Option<LicmDifference<'a>> {
        let (aliases, body) = (self.aliases, self.aliases.function.body);
        let is_write = |inst: &Inst| {
            inst.opcode() == Opcode::Store || inst.opcode().is_call() || !is_unordered(*inst)
        };
        let loop_insts =
            self.enclosing_loop.blocks().iter().flat_map(|&block| body.iter_block_insts(block));
        let loop_writes = loop_insts.filter(is_write).take(MEMSSA_CHECK_LIMIT).collect_vec();

        // The walker does not stop at the loop header, and may check one write on several paths.
        let may_reach_load =
            |write: &Inst| aliases.reachability().is_potentially_reachable(*write, self.load);
        let mut earlier_writes = body.insts().filter(is_write).filter(may_reach_load);
        if !loop_writes.is_empty() && earlier_writes.nth(MEMSSA_CHECK_LIMIT / 2).is_some() {
            return Some(LicmDifference::ClobberWalkLimit);
        }

        let hoisted_insts = self.collect_hoisted_insts().into_iter();
        let locations = hoisted_insts
            .filter_map(|inst| aliases.get_location(inst))
            .take(MAX_COMPARED_LOCATIONS);
        locations.cartesian_product(loop_writes).find_map(|(location, write)| {
            let reason = aliases.get_mod_ref(write, &location, CrossIteration::No).reason;
            self.is_partly_implemented(reason)
                .then_some(LicmDifference::WeakerAliasAnalysis { write, reason })
        })
    }

    /// Whether LLVM's alias analysis finds `reason` only in some cases.
    fn is_partly_implemented(&self, reason: AliasReason<'a>) -> bool {
        match reason {
            AliasReason::NotEscaped { local } => {
                let captures = self.aliases.get_capture_info(local);
                !captures.captured_components().is_empty()
                    || captures.use_count >= CAPTURE_TRACKING_MAX_USES
            }
            AliasReason::Ranges { .. }
            | AliasReason::Strides { .. }
            | AliasReason::Bounded { .. }
            | AliasReason::AllIncomingValues(_) => true,
            _ => false,
        }
    }

    /// Returns the load and, breadth first, the instructions in the loop that compute its address.
    fn collect_hoisted_insts(&self) -> Vec<Inst<'a>> {
        let is_in_loop =
            |inst: &Inst| inst.block().is_some_and(|block| self.enclosing_loop.contains(block));
        let mut insts = vec![self.load];
        for index in 0..MAX_EXPANDED_INSTS {
            let Some(inst) = insts.get(index).copied() else { break };
            insts.extend(inst.operands().filter_map(Value::as_inst).filter(is_in_loop));
        }
        insts
    }
}
