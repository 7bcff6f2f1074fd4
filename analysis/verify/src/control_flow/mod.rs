//! The rules that depend on a function's control flow.

pub(super) mod convergence;
mod dominance;
mod exceptions;
mod funclets;
pub(super) mod phis;
pub(super) mod terminators;

use irlens_base::Diagnostics;
use irlens_llvm::{GlobalFlags, Inst, Opcode, Type, ValueId, cfg::FunctionAnalyses};
use rustc_hash::FxHashSet;

use crate::{error::RecordErrors, versioned::VersionedCheck};

/// The state that the control flow checks collect during the traversal of a function.
pub(super) struct ControlFlowChecker<'a> {
    /// Whether all terminators have valid destinations. If not, these checks would only repeat that
    /// error.
    has_valid_cfg: bool,
    reported_values: FxHashSet<ValueId>,
    /// The EH pads, and the terminators that unwind or exit a pad.
    eh_insts: Vec<Inst<'a>>,
    has_phis: bool,
    has_convergence_control: bool,
}

impl<'a> ControlFlowChecker<'a> {
    pub(super) fn new(function: &FunctionAnalyses<'a>, diagnostics: &mut Diagnostics) -> Self {
        let (global, body) = (function.global, function.body);
        let mut has_valid_cfg =
            global.is_function() && !global.flags.contains(GlobalFlags::BROKEN_CODE);
        for terminator in body.blocks().filter_map(|block| body.get_terminator(block)) {
            has_valid_cfg &= match terminator.is_broken() {
                true => terminators::has_valid_destinations(terminator),
                false => {
                    diagnostics.record_result(terminators::check_destinations(function, terminator))
                }
            };
        }
        ControlFlowChecker {
            has_valid_cfg,
            reported_values: FxHashSet::default(),
            eh_insts: Vec::new(),
            has_phis: false,
            has_convergence_control: false,
        }
    }

    #[inline]
    pub(super) fn visit_inst(
        &mut self,
        function: &FunctionAnalyses,
        inst: Inst<'a>,
        diagnostics: &mut Diagnostics,
    ) {
        if self.has_valid_cfg && !inst.is_broken() {
            dominance::check_operands(function, inst, &mut self.reported_values, diagnostics);
        }
        if exceptions::is_exception_handling(inst.opcode()) {
            self.eh_insts.push(inst);
        }
        self.has_phis |= inst.opcode() == Opcode::Phi;
        self.has_convergence_control |=
            inst.ty() == Type::TOKEN && convergence::is_convergence_control_intrinsic(inst);
    }

    pub(super) fn finish_function(
        self,
        function: &FunctionAnalyses,
        diagnostics: &mut Diagnostics,
    ) {
        if !self.has_valid_cfg {
            return;
        }
        if self.has_phis {
            let mut entries = Vec::new();
            function
                .body
                .blocks()
                .for_each(|block| phis::check_block(function, block, &mut entries, diagnostics));
        }
        exceptions::check_exception_handling(function, &self.eh_insts, diagnostics);
        if self.has_convergence_control {
            diagnostics.record_result(convergence::check_convergence(function).since(17));
        }
    }
}
