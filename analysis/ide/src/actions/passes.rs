//! The passes on LLVM IR, as actions: at an instruction, on a `define` line and in the file's header.

use irlens_base::{Diagnostic, TextSize};
use irlens_db::{Language, lints::memory::pointer_as_integer::POINTER_AS_INTEGER};
use irlens_llvm::{Global, GlobalKind, Inst, Opcode, Value, cfg::FunctionAnalyses};
use irlens_memory::effects;
use irlens_target::NOT_IN_LLVM;
use irlens_transform::{Pass, Scope, TransformOptions};

use super::{Action, ActionEffect, ActionKind};
use crate::{cursor::llvm::CursorContext, render::diff::compute_line_edits};

/// In a longer function, dry runs would delay the menu. A pass that does not apply then reports the
/// reason when it is selected.
const MAX_DRY_RUN_INSTRUCTIONS: usize = 1500;

const LOAD_AS_POINTER: &str = "Load this integer as a pointer";

/// How the menu shows a pass that does not apply.
#[derive(Clone, Copy, PartialEq)]
enum InapplicablePassPolicy {
    /// A user would expect it here, so it is disabled, with the reason.
    Disable,
    Hide,
}

pub(super) fn add_pass_fixes(
    cursor: &CursorContext,
    diagnostic: &Diagnostic,
    actions: &mut Vec<Action>,
) {
    if *diagnostic.code == NOT_IN_LLVM {
        actions.push(Action {
            kind: ActionKind::QuickFix,
            ..create_pass_action("export", None, Scope::File)
        });
    } else if *diagnostic.code == POINTER_AS_INTEGER {
        let scope = Scope::Cursor(cursor.to_absolute_range(diagnostic.range).start());
        let change = create_lazy_effect(
            "pointer-copies",
            TransformOptions { scope, ..TransformOptions::default() },
        );
        let title = format!("{LOAD_AS_POINTER} (pointer-copies)");
        actions
            .push(Action { preferred: true, ..Action::new(title, ActionKind::QuickFix, change) });
    } else if irlens_transform::is_numbering_error(cursor.chunk.text(), diagnostic) {
        actions.extend(cursor.global.map(|global| create_renumber_fix(cursor, global)));
    }
}

pub(super) fn add_pass_actions(cursor: &CursorContext, actions: &mut Vec<Action>) {
    let Some(function) =
        cursor.function.filter(|function| function.global.kind == GlobalKind::Function)
    else {
        if is_in_file_header(cursor) {
            actions.extend(
                iter_llvm_passes().map(|pass| create_pass_action(pass.name, None, Scope::File)),
            );
        }
        return;
    };
    let global = function.global;
    let mut diagnostics = cursor
        .chunk
        .diagnostics()
        .iter()
        .filter(|diagnostic| global.range.contains_range(diagnostic.range));
    // The error may be on a later line than the one that was inserted.
    if diagnostics
        .any(|diagnostic| irlens_transform::is_numbering_error(cursor.chunk.text(), diagnostic))
    {
        actions.push(create_renumber_fix(cursor, global));
    }
    let mut collector = PassActionCollector {
        cursor,
        function,
        refusal: irlens_transform::get_refusal_reason(cursor.chunk, global),
        actions,
    };
    match cursor.inst {
        Some(inst) => collector.add_instruction_actions(inst),
        None if cursor.offset <= global.header_range.end() + TextSize::of(" {") => {
            collector.add_function_actions()
        }
        None => {}
    }
}

/// On the first line, or on one that names the source or the target.
fn is_in_file_header(cursor: &CursorContext) -> bool {
    let line = cursor.document.get_line_number(cursor.chunk.start() + cursor.offset);
    let text = cursor
        .document
        .get_line_range(line - 1)
        .map(|range| cursor.document.slice(range))
        .unwrap_or_default();
    let starts = |word: &&str| text.trim_start().starts_with(word);
    cursor.global.is_none()
        && (line == 1 || ["source_filename", "target ", "; ModuleID"].iter().any(starts))
}

fn get_function_scope(cursor: &CursorContext, global: &Global) -> Scope {
    Scope::FunctionAt(cursor.to_absolute_range(global.name_range).start())
}

fn create_renumber_fix(cursor: &CursorContext, global: &Global) -> Action {
    let mut action =
        create_pass_action("renumber", Some(global), get_function_scope(cursor, global));
    action.kind = ActionKind::QuickFix;
    let small_function =
        cursor.function.filter(|function| function.body.insts().len() <= MAX_DRY_RUN_INSTRUCTIONS);
    match small_function.and_then(|function| irlens_transform::find_undefined_number(function)) {
        Some(number) => {
            action.change = ActionEffect::Disabled(format!(
                "define `%{number}` first: renumbering could bind it to another value"
            ));
        }
        None => action.preferred = true,
    }
    action
}

fn iter_llvm_passes() -> impl Iterator<Item = &'static Pass> {
    irlens_transform::list_passes().iter().filter(|pass| pass.language == Language::Llvm)
}

fn create_pass_action(pass: &'static str, function: Option<&Global>, scope: Scope) -> Action {
    let title =
        iter_llvm_passes().find(|row| row.name == pass).map_or(pass, |row| row.action_title);
    let scope_name =
        function.map_or("the file".to_owned(), |function| format!("@{}", function.name));
    let change =
        create_lazy_effect(pass, TransformOptions { scope, ..TransformOptions::default() });
    Action::new(format!("{title} in {scope_name} ({pass})"), ActionKind::Rewrite, change)
}

fn create_lazy_effect(pass: &'static str, options: TransformOptions) -> ActionEffect {
    ActionEffect::LazyEdits(Box::new(move |document| {
        let outcome = irlens_transform::transform_document(document, &[pass], &options)
            .map_err(|error| error.to_string())?;
        let edits = compute_line_edits(&document.text(), &outcome.text);
        let describe_no_change = || {
            outcome
                .notes
                .into_iter()
                .next()
                .unwrap_or(format!("`{pass}` has nothing to change here"))
        };
        if edits.is_empty() { Err(describe_no_change()) } else { Ok(edits) }
    }))
}

struct PassActionCollector<'m, 'a> {
    cursor: &'m CursorContext<'a>,
    function: &'a FunctionAnalyses<'a>,
    refusal: Option<String>,
    actions: &'m mut Vec<Action>,
}

impl<'a> PassActionCollector<'_, 'a> {
    fn allows_dry_run(&self) -> bool {
        self.function.body.insts().len() <= MAX_DRY_RUN_INSTRUCTIONS
    }

    fn check_applicable(
        &self,
        pass: &str,
        target_inst: Option<Inst>,
        options: &TransformOptions,
    ) -> Result<(), String> {
        match &self.refusal {
            Some(refusal) => Err(refusal.clone()),
            None if self.allows_dry_run() => {
                irlens_transform::would_change(pass, self.function, target_inst, options)
            }
            None => Ok(()),
        }
    }

    fn add_function_actions(&mut self) {
        let global = self.function.global;
        for pass in iter_llvm_passes().map(|pass| pass.name).filter(|&name| name != "export") {
            let mut action =
                create_pass_action(pass, Some(global), get_function_scope(self.cursor, global));
            match self.check_applicable(pass, None, &TransformOptions::default()) {
                Ok(()) if self.allows_dry_run() => {
                    self.actions.push(create_pass_action(pass, None, Scope::File))
                }
                Ok(()) => {}
                Err(reason) => action.change = ActionEffect::Disabled(reason),
            }
            self.actions.push(action);
        }
    }

    fn add_instruction_actions(&mut self, inst: Inst<'a>) {
        use InapplicablePassPolicy::{Disable, Hide};
        let has_operand_opcode = |opcode| {
            inst.get_operand(0)
                .and_then(Value::as_inst)
                .is_some_and(|operand| operand.opcode() == opcode)
        };
        match inst.opcode() {
            Opcode::Br if inst.uses().len() == 3 => {
                self.add_action("speculate", "Fold this branch into a select", inst, Disable)
            }
            Opcode::Alloca => {
                self.add_action("sroa", "Promote this alloca to SSA values", inst, Disable)
            }
            Opcode::Load => {
                if let Some(branch) = self.find_guarding_branch(inst) {
                    self.add_action(
                        "speculate",
                        "Speculate this load, folding its branch into a select",
                        branch,
                        Disable,
                    );
                }
                self.add_action(
                    "forward-loads",
                    "Forward the earlier store or load to this load",
                    inst,
                    Disable,
                );
                self.add_action("pointer-copies", LOAD_AS_POINTER, inst, Hide);
            }
            Opcode::Store if has_operand_opcode(Opcode::Load) => {
                self.add_action("pointer-copies", "Copy this integer as a pointer", inst, Hide)
            }
            Opcode::IntToPtr if has_operand_opcode(Opcode::Load) => {
                self.add_action("pointer-copies", LOAD_AS_POINTER, inst, Disable)
            }
            Opcode::IntToPtr => self.add_action_assuming_same_object(
                "recover-geps",
                "Turn this arithmetic into a getelementptr",
                inst,
            ),
            Opcode::GetElementPtr => self.add_action(
                "recover-geps",
                "Move the multiplication into the indices",
                inst,
                Hide,
            ),
            Opcode::Sub if irlens_transform::is_pointer_difference(inst) => {
                self.add_subtraction_actions(inst)
            }
            _ => {}
        }
        if self.refusal.is_some() {
            return;
        }
        let Some(block) = inst.block() else { return };
        let is_load = inst.opcode() == Opcode::Load;
        if (is_load || self.allows_dry_run())
            && self.function.loops().get_innermost_loop(block).is_some()
        {
            let title = format!(
                "Hoist this {} out of the loop",
                if is_load { "load" } else { "instruction" }
            );
            self.add_action("licm", &title, inst, if is_load { Disable } else { Hide });
        }
        if self.allows_dry_run() && !self.function.cfg().is_reachable(block) {
            self.add_action("dce", "Remove the unreachable blocks", inst, Disable);
        } else if effects::is_trivially_removable(self.function.module, inst) {
            self.add_action("dce", "Remove this dead instruction", inst, Hide);
        }
    }

    /// Returns the conditional branch of the single predecessor of the block of `inst`.
    fn find_guarding_branch(&self, inst: Inst<'a>) -> Option<Inst<'a>> {
        let &[from] = self.function.cfg().get_predecessors(inst.block()?) else { return None };
        self.function
            .body
            .get_terminator(from)
            .filter(|terminator| terminator.opcode() == Opcode::Br && terminator.uses().len() == 3)
    }

    fn add_subtraction_actions(&mut self, sub: Inst<'a>) {
        for (pass, title) in
            [("psub", "Subtract with llvm.psub"), ("ptrtoaddr", "Subtract with ptrtoaddr")]
        {
            self.add_action_assuming_same_object(pass, title, sub);
        }
    }

    /// Offers `pass`, and its variant with `assume_same_object` if only that one applies.
    fn add_action_assuming_same_object(
        &mut self,
        pass: &'static str,
        title: &str,
        target_inst: Inst<'a>,
    ) {
        self.add_action(pass, title, target_inst, InapplicablePassPolicy::Disable);
        let same_object_options =
            TransformOptions { assume_same_object: true, scope: self.get_inst_scope(target_inst) };
        let is_proved = self.allows_dry_run()
            && self.check_applicable(pass, Some(target_inst), &TransformOptions::default()).is_ok();
        if !is_proved
            && self.check_applicable(pass, Some(target_inst), &same_object_options).is_ok()
        {
            let title = format!("{title}, assuming that both pointers are in one object ({pass})");
            self.actions.push(Action::new(
                title,
                ActionKind::Rewrite,
                create_lazy_effect(pass, same_object_options),
            ));
        }
    }

    fn add_action(
        &mut self,
        pass: &'static str,
        title: &str,
        target_inst: Inst<'a>,
        when_inapplicable: InapplicablePassPolicy,
    ) {
        let options = TransformOptions {
            scope: self.get_inst_scope(target_inst),
            ..TransformOptions::default()
        };
        let change =
            match (self.check_applicable(pass, Some(target_inst), &options), when_inapplicable) {
                (Ok(()), InapplicablePassPolicy::Hide) if !self.allows_dry_run() => return,
                (Ok(()), _) => create_lazy_effect(pass, options),
                (Err(reason), InapplicablePassPolicy::Disable) => ActionEffect::Disabled(reason),
                (Err(_), InapplicablePassPolicy::Hide) => return,
            };
        self.actions.push(Action::new(format!("{title} ({pass})"), ActionKind::Rewrite, change));
    }

    fn get_inst_scope(&self, inst: Inst) -> Scope {
        Scope::Cursor(self.cursor.to_absolute_range(inst.range()).start())
    }
}
