//! Turns a load through a phi or select into a phi or select of loads.

use irlens_llvm::{BlockId, Inst, Opcode, Value, cfg::FunctionAnalyses};
use irlens_memory::{
    effects,
    effects::InstEffects,
    speculation::{LoadAccess, PoisonFix, ProgramPoint, SpeculationAnalysis},
};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    convert::is_token_like,
    is_reachable,
    slices::{AllocaSlices, is_phi_or_select, iter_incoming_values},
};
use crate::{
    rewrite::{
        CodeFragment, InsertPoint, Rewrite, ValueRef, build_phi, code, format_debug_location,
    },
    speculative_execution,
};

pub(super) struct PhiSelectSpeculator<'a> {
    function: &'a FunctionAnalyses<'a>,
    speculation: SpeculationAnalysis<'a, 'a>,
    visited: FxHashSet<Value<'a>>,
    /// The phis and selects whose incoming values are all the same pointer.
    trivial: Vec<Inst<'a>>,
    speculatable: Vec<Inst<'a>>,
    poison_fixes: Vec<PoisonFix<'a>>,
}

impl<'a> PhiSelectSpeculator<'a> {
    pub(super) fn new(function: &'a FunctionAnalyses<'a>) -> Self {
        let (visited, trivial, speculatable, poison_fixes) = Default::default();
        PhiSelectSpeculator {
            function,
            speculation: SpeculationAnalysis::new(function),
            visited,
            trivial,
            speculatable,
            poison_fixes,
        }
    }

    pub(super) fn analyze_slices(&mut self, rewrite: &mut Rewrite<'a>, slices: &AllocaSlices<'a>) {
        let pointers = slices.pointers.iter().map(|&(pointer, _)| pointer);
        self.trivial.extend(
            pointers.filter(|&pointer| is_phi_or_select(pointer) && is_reachable(rewrite, pointer)),
        );
        for &merge in &slices.phis_and_selects {
            if !self.visited.insert(merge.value())
                || !is_reachable(rewrite, merge)
                || self.function.iter_users(merge.value()).any(is_phi_or_select)
            {
                continue;
            }
            match self.prove_loads_safe(merge) {
                Ok(poison_fixes) => {
                    self.poison_fixes.extend(poison_fixes);
                    self.speculatable.push(merge);
                }
                Err(reason) => rewrite.report_missed_optimization(|| {
                    format!("the load through `{}` cannot be speculated: {reason}", merge.value())
                }),
            }
        }
    }

    /// Applies one kind of rewrite, since each invalidates the proofs of the next. Returns whether
    /// promotion must wait for the next iteration.
    pub(super) fn apply_rewrites(self, rewrite: &mut Rewrite<'a>) -> bool {
        if !self.trivial.is_empty() {
            for merge in self.trivial {
                iter_incoming_values(merge)
                    .take(1)
                    .for_each(|incoming| rewrite.replace(merge, incoming));
            }
        } else if !self.poison_fixes.is_empty() {
            speculative_execution::apply_poison_fixes(rewrite, self.poison_fixes);
        } else {
            for merge in self.speculatable {
                match merge.opcode() {
                    Opcode::Select => speculate_select_loads(rewrite, merge),
                    _ => speculate_phi_loads(rewrite, merge),
                };
                rewrite.delete(merge);
            }
            return false;
        }
        true
    }

    fn prove_loads_safe(&self, merge: Inst<'a>) -> Result<Vec<PoisonFix<'a>>, String> {
        let function = self.function;
        let mut poison_fixes = Vec::new();
        let mut prove_load = |load: Inst<'a>, pointer, point| {
            let read =
                LoadAccess::from_access(function.module, load).ok_or("its size is not fixed")?;
            let verdict = self.speculation.check_load_safety(LoadAccess { pointer, ..read }, point);
            if !speculative_execution::is_proved_safe(function, &verdict) {
                return Err(speculative_execution::format_first_blocker(&verdict));
            }
            poison_fixes.extend(verdict.poison_fixes);
            Ok(())
        };
        let loads = function.iter_users(merge.value()).collect_vec();
        if !loads.iter().all(|&load| {
            effects::is_simple(load) && LoadAccess::from_access(function.module, load).is_some()
        }) {
            return Err("it is volatile, atomic or of no fixed size".into());
        }
        if merge.opcode() == Opcode::Select {
            for (&load, pointer) in
                loads.iter().cartesian_product(iter_incoming_values(merge).collect_vec())
            {
                prove_load(load, pointer, ProgramPoint::before_inst(load))?;
            }
        } else if let Some(&first_load) = loads.first() {
            self.check_phi_block(merge, &loads)?;
            for (pointer, predecessor) in merge.incoming() {
                let end = ProgramPoint::from_block_end(function, predecessor)
                    .filter(|end| matches!(end.next.opcode(), Opcode::Br | Opcode::Switch));
                let end = end.ok_or("it would have to precede a terminator with side effects")?;
                // If `predecessor` has one successor, the load is guaranteed to execute.
                if function.cfg().get_successors(predecessor).len() > 1 {
                    prove_load(first_load, pointer, end)?;
                }
            }
        }
        Ok(poison_fixes)
    }

    /// Checks that `loads` are guaranteed to execute, and that no write precedes them in the block
    /// of `phi`.
    fn check_phi_block(&self, phi: Inst<'a>, loads: &[Inst<'a>]) -> Result<(), String> {
        let module = self.function.module;
        let block =
            phi.block().filter(|&block| loads.iter().all(|load| load.block() == Some(block)));
        let block = block.ok_or("it is not in the phi's block")?;

        if !loads.iter().map(|load| load.ty()).all_equal()
            || loads.iter().any(|load| is_token_like(module, load.ty()))
        {
            return Err(
                "its type differs from that of another load, or is not allowed in a phi".into()
            );
        }
        let mut preceding_insts = self
            .function
            .body
            .iter_block_insts(block)
            .take_while(|inst| Some(inst) != loads.last());
        match preceding_insts.find(|&inst| InstEffects::from_inst(module, inst).has_side_effects())
        {
            Some(inst) => Err(format!("`{}` precedes it and has side effects", inst.text())),
            None => Ok(()),
        }
    }
}

/// Inserts a simple load from `pointer` with the type and alignment of `load`.
fn clone_load<'a>(
    rewrite: &mut Rewrite<'a>,
    insert_point: InsertPoint<'a>,
    load: Inst<'a>,
    pointer: Value<'a>,
    suffix: &str,
) -> ValueRef<'a> {
    let align = LoadAccess::from_access(rewrite.function.module, load).map_or(1, |read| read.align);
    let code = code![
        "load ",
        load.ty(),
        ", ",
        CodeFragment::from_typed_value(pointer),
        format!(", align {align}"),
        format_debug_location(load)
    ];
    rewrite.insert_value(insert_point, load.ty(), (load.value(), suffix), code)
}

fn speculate_select_loads<'a>(rewrite: &mut Rewrite<'a>, select: Inst<'a>) -> Option<()> {
    let (condition, true_value, false_value) = select.operands().collect_tuple()?;
    for load in rewrite.function.iter_users(select.value()) {
        let true_value = clone_load(rewrite, InsertPoint::Before(load), load, true_value, "true");
        let false_value =
            clone_load(rewrite, InsertPoint::Before(load), load, false_value, "false");
        rewrite.replace_operation(
            load,
            code![
                "select ",
                CodeFragment::from_typed_value(condition),
                ", ",
                true_value.typed(),
                ", ",
                false_value.typed()
            ],
        );
        rewrite.drop_attachments(load, |attachment| attachment.kind() != "dbg");
    }
    Some(())
}

fn speculate_phi_loads<'a>(rewrite: &mut Rewrite<'a>, merge: Inst<'a>) -> Option<()> {
    let body = rewrite.function.body;
    let mut loads = rewrite.function.iter_users(merge.value());
    let first_load = loads.next()?;
    // Duplicate edges from one block must have the same incoming value.
    let mut loads_by_block: FxHashMap<BlockId, ValueRef> = FxHashMap::default();
    let mut entries = Vec::new();
    for (pointer, predecessor) in merge.incoming() {
        let end = InsertPoint::Before(body.get_terminator(predecessor)?);
        let value = *loads_by_block
            .entry(predecessor)
            .or_insert_with(|| clone_load(rewrite, end, first_load, pointer, "early"));
        entries.push((value, body.get_label(predecessor)));
    }
    rewrite.replace_operation(first_load, build_phi(first_load.ty(), entries));
    rewrite.drop_attachments(first_load, |attachment| attachment.kind() != "dbg");
    rewrite.move_to(first_load, InsertPoint::BlockStart(merge.block()?));
    loads.for_each(|other| rewrite.replace(other, first_load));
    Some(())
}
