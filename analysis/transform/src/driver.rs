//! Runs function passes to a fixpoint on each function, and verifies the result.

use std::sync::OnceLock;

use irlens_base::{Diagnostic, Edit, LoweredChunk, Name, Severity, TextRange, apply_edits};
use irlens_db::{Chunk, Document};
use irlens_llvm::{
    AttrKind, AttributeIndex, BlockId, Global, Inst, InstId, Items, Module, cfg::FunctionAnalyses,
};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{
    Pass, PassContext, PassKind, Rewrite, Scope, TransformError, TransformOptions, TransformResult,
    lines, numbering, parse_document, predecessor_comments,
    references::{self, AddressTakenBlocks, ReferenceChanges},
};

/// The result of running the passes on one function.
#[derive(Default)]
struct FunctionResult {
    section_index: usize,
    /// In the document's offsets.
    edit: Option<Edit>,
    declarations: Vec<(Name, String)>,
    changes: ReferenceChanges,
    notes: Vec<String>,
    skipped_optnone: Option<Name>,
}

/// Returns the new text, if anything changes. `passes` must be function or renaming passes.
pub(super) fn run_passes(
    document: &Document,
    passes: &[&Pass],
    options: &TransformOptions,
    result: &mut TransformResult,
) -> Result<Option<String>, TransformError> {
    let is_in_scope = |chunk: Chunk, global: &Global| {
        options.scope.to_function_filter().includes(global.name, global.range + chunk.start())
    };
    let Some((mut text, _)) = run_once(document, passes, options, &is_in_scope, result)? else {
        return Ok(None);
    };
    // Removing the last `blockaddress` of a block, in any function, may allow further changes to
    // that block.
    while options.scope == Scope::File
        && references::count_block_addresses(&text)
            < references::count_block_addresses(&result.text)
    {
        result.text.clone_from(&text);
        let rerun =
            run_once(&parse_document(document, &text), passes, options, &is_in_scope, result)?;
        text = rerun.map_or(text, |(new_text, _)| new_text);
    }
    Ok(Some(text))
}

/// Selects among the function definitions of a document.
type FunctionPredicate<'a> = &'a (dyn Fn(Chunk, &Global) -> bool + Sync);

/// Runs `renumber` on the selected functions. Returns the new text and the number of functions
/// changed, or `None` if there are none.
pub fn renumber_functions(
    document: &Document,
    is_selected: FunctionPredicate,
) -> Option<(String, usize)> {
    let pass = super::find_pass("renumber", document.language()).ok()?;
    let mut result = TransformResult { text: document.text(), notes: Vec::new() };
    run_once(document, &[pass], &TransformOptions::default(), is_selected, &mut result).ok()?
}

/// Returns the new text and the number of functions changed, if anything changes.
fn run_once(
    document: &Document,
    passes: &[&Pass],
    options: &TransformOptions,
    is_selected: FunctionPredicate,
    result: &mut TransformResult,
) -> Result<Option<(String, usize)>, TransformError> {
    let address_taken: Vec<OnceLock<AddressTakenBlocks>> =
        document.sections().map(|_| OnceLock::new()).collect();
    let line_ending = document.line_ending();
    let in_scope = document.chunks().filter(|&chunk| {
        iter_functions(chunk, &Scope::File).any(|global| is_selected(chunk, global))
    });
    let function_results =
        document.map_chunks(&in_scope.map(|chunk| chunk.id).collect_vec(), |chunk| {
            let (module, section) = (chunk.module(), chunk.section());
            let address_taken = address_taken[section.index]
                .get_or_init(|| references::collect_address_taken_blocks(section));
            let run_pipeline = |global| {
                FunctionPipeline::new(chunk, &module, global, options, line_ending, address_taken)
                    .run_passes(passes)
            };
            iter_functions(chunk, &Scope::File)
                .filter(|global| is_selected(chunk, global))
                .map(run_pipeline)
                .collect_vec()
        });
    let function_results: Vec<FunctionResult> =
        function_results.into_iter().flatten().try_collect()?;
    let changed_count = function_results.iter().filter(|function| function.edit.is_some()).count();

    let mut edits = Vec::new();
    let mut changes: Vec<ReferenceChanges> =
        document.sections().map(|_| ReferenceChanges::default()).collect();
    let mut declared = FxHashSet::default();
    let mut skipped = Vec::new();
    for function in function_results {
        result.notes.extend(function.notes);
        skipped.extend(function.skipped_optnone);
        let Some(edit) = function.edit else { continue };
        for (name, declaration) in function.declarations {
            if declared.insert((function.section_index, name)) {
                let new_lines = [String::new(), declaration];
                edits.push(lines::append_lines(
                    &result.text,
                    edit.range.end(),
                    &new_lines,
                    line_ending,
                ));
            }
        }
        changes[function.section_index].merge(function.changes);
        edits.push(edit);
    }
    result.notes.extend(format_optnone_note(&skipped));
    if edits.is_empty() {
        return Ok(None);
    }
    let text = apply_edits(&result.text, &edits);
    if !references::has_stale_references(&changes, &text) {
        return Ok(Some((text, changed_count)));
    }
    let after = parse_document(document, &text);
    let reference_edits = after
        .sections()
        .zip(&changes)
        .flat_map(|(section, changes)| references::update_references(section, changes));
    Ok(Some((apply_edits(&text, &reference_edits.collect_vec()), changed_count)))
}

/// A chunk's function definitions that are in scope.
pub(super) fn iter_functions<'a>(
    chunk: Chunk<'a>,
    scope: &Scope,
) -> impl Iterator<Item = &'a Global> {
    chunk.globals().filter(move |global| {
        global.is_function()
            && global.is_definition()
            && scope.to_function_filter().includes(global.name, global.range + chunk.start())
    })
}

pub(super) fn check_scope(document: &Document, scope: &Scope) -> Result<(), TransformError> {
    let Scope::Function(name) = scope else { return Ok(()) };
    let defines_function = |chunk: Chunk| match chunk.fir_module() {
        Some((lowered, module)) => module.iter_functions(lowered).any(|function| {
            function.item.name.is_some_and(|function_name| function_name.matches_user_input(name))
        }),
        None => iter_functions(chunk, scope).next().is_some(),
    };
    let is_found = document.chunks().any(defines_function);
    is_found.ok_or_else(|| TransformError::UnknownFunction(name.clone()))
}

pub(super) fn is_optnone(function: &FunctionAnalyses) -> bool {
    function
        .module
        .get_attribute(function.global, AttributeIndex::Function, AttrKind::OptimizeNone)
        .is_some()
}

fn format_optnone_note(skipped: &[Name]) -> Option<String> {
    let (first, others) = skipped.split_first()?;
    Some(match others.len() {
        0 => format!("skipped `@{first}`: it is marked `optnone`"),
        other_count => {
            format!("skipped `@{first}` and {other_count} more: they are marked `optnone`")
        }
    })
}

fn is_error(diagnostic: &&Diagnostic) -> bool {
    diagnostic.code.severity == Severity::Error
}

fn iter_function_errors<'a>(
    chunk: Chunk<'a>,
    global: &Global,
) -> impl Iterator<Item = &'a Diagnostic> {
    let errors = chunk.diagnostics().iter().filter(is_error);
    errors.filter(|error| global.range.contains_inclusive(error.range.start()))
}

/// The reason why every pass refuses `global`: it has an error, or the data layout has one.
pub fn get_refusal_reason(chunk: Chunk, global: &Global) -> Option<String> {
    find_layout_refusal(&chunk.module()).or_else(|| {
        get_refusal_reason_for_range(chunk, &format_args!("`@{}`", global.name), global.range)
    })
}

/// The reason why every pass refuses `module` if its data layout is invalid: sizes and offsets are
/// then unknown.
pub(super) fn find_layout_refusal(module: &Module) -> Option<String> {
    let error = module.find_layout_error()?;
    Some(format!("refused the module: its data layout has an error: {}", error.message))
}

/// The reason why every pass refuses the item at `range` of `chunk`, if it has an error.
pub(crate) fn get_refusal_reason_for_range(
    chunk: Chunk,
    item_name: &dyn std::fmt::Display,
    range: TextRange,
) -> Option<String> {
    let errors = chunk
        .diagnostics()
        .iter()
        .filter(is_error)
        .filter(|error| range.contains_inclusive(error.range.start()));
    let error = errors.min_by_key(|error| error.range.start())?;
    let line = chunk.document().get_line_number(chunk.start() + error.range.start());
    Some(format!("refused {item_name}: it has an error on line {line}: {}", error.message))
}

/// Describes an error whose code occurs more often in `after` than in `before`.
pub(super) fn find_new_error(before: &Document, after: &Document) -> Option<String> {
    fn iter_errors(document: &Document) -> impl Iterator<Item = (Chunk<'_>, &Diagnostic)> {
        document.check();
        let iter_chunk_errors = |chunk| {
            Chunk::diagnostics(chunk).iter().filter(is_error).map(move |error| (chunk, error))
        };
        document.chunks().flat_map(iter_chunk_errors)
    }
    let new_errors = iter_errors(after).collect_vec();
    new_errors.first()?;
    let old_errors = iter_errors(before).map(|(_, error)| error).collect_vec();
    let mut added_counts = new_errors.iter().counts_by(|(_, error)| error.code.name);
    for error in &old_errors {
        added_counts.entry(error.code.name).and_modify(|count| *count = count.saturating_sub(1));
    }
    let old_messages: FxHashSet<&str> = old_errors.iter().map(|error| &*error.message).collect();
    let candidates = new_errors.iter().filter(|(_, error)| added_counts[error.code.name] > 0);
    let (chunk, error) =
        candidates.min_by_key(|(_, error)| old_messages.contains(&*error.message))?;
    Some(format_error(chunk.text(), error))
}

/// Formats `error` with its source line, since the user never sees `text`.
fn format_error(text: &str, error: &Diagnostic) -> String {
    const MAX_QUOTED_BYTES: usize = 120;
    let line = text[lines::get_line_range(text, error.range.start())].trim();
    let quoted = &line[..line.floor_char_boundary(MAX_QUOTED_BYTES)];
    format!("{}, in `{quoted}{}`", error.message, if quoted.len() < line.len() { "…" } else { "" })
}

/// The state of one function while a sequence of passes runs on it.
struct FunctionPipeline<'a> {
    chunk: Chunk<'a>,
    module: &'a Module<'a>,
    original: &'a Global,
    options: &'a TransformOptions,
    line_ending: &'static str,
    /// The function lowered in isolation, after its first change.
    relowered: Option<(LoweredChunk, Items)>,
    /// The address-taken blocks. Each `blockaddress` keeps the original name until all passes have
    /// run.
    address_taken_names: Vec<Name>,
    address_taken_blocks: Vec<BlockId>,
    /// A label that a `blockaddress` names and the function does not define.
    undefined_label: Option<Name>,
    focus: Option<InstId>,
    comment_update: predecessor_comments::CommentUpdate,
    result: FunctionResult,
}

impl<'a> FunctionPipeline<'a> {
    fn new(
        chunk: Chunk<'a>,
        module: &'a Module<'a>,
        original: &'a Global,
        options: &'a TransformOptions,
        line_ending: &'static str,
        address_taken: &AddressTakenBlocks,
    ) -> Self {
        let (address_taken_names, address_taken_blocks): (Vec<_>, _) =
            references::iter_address_taken_blocks(address_taken, original).unzip();
        let undefined_label = address_taken.get(&original.name).and_then(|labels| {
            let defined: FxHashSet<Name> = address_taken_names.iter().copied().collect();
            labels.difference(&defined).copied().min_by_key(|label| label.to_string())
        });
        let focus = match options.scope {
            Scope::Cursor(offset) => {
                original.body.find_inst_at(offset - chunk.start()).and_then(Inst::id)
            }
            _ => None,
        };
        let result =
            FunctionResult { section_index: chunk.section().index, ..FunctionResult::default() };
        let (relowered, comment_update) = (None, predecessor_comments::CommentUpdate::Changed);
        FunctionPipeline {
            chunk,
            module,
            original,
            options,
            line_ending,
            relowered,
            address_taken_names,
            address_taken_blocks,
            undefined_label,
            focus,
            comment_update,
            result,
        }
    }

    fn run_passes(mut self, passes: &[&Pass]) -> Result<FunctionResult, TransformError> {
        // New numbers or names could bind an undefined use, which would hide the error.
        if let Some(local) = self.find_undefined_local() {
            let function = self.original.name;
            self.result
                .notes
                .push(format!("refused `@{function}`: `%{local}` is used but not defined"));
            return Ok(self.result);
        }

        let mut refusal = get_refusal_reason(self.chunk, self.original);
        let mut last_changing_pass = None;
        for pass in passes {
            let is_changed = match (pass.kind, &refusal) {
                (PassKind::Rename(style @ numbering::NamingStyle::Consecutive), Some(_))
                    if self.is_misnumbered() =>
                {
                    self.rename_locals(style);
                    match self.find_first_error() {
                        None => refusal = None,
                        Some(_) => self.relowered = None,
                    }
                    refusal.is_none()
                }
                (_, Some(_)) | (PassKind::Document(_) | PassKind::Fir { .. }, _) => false,
                (PassKind::Rename(style), None) => self.rename_locals(style),
                (PassKind::Function(run_iteration), None) => {
                    self.run_to_fixpoint(pass.name, run_iteration)?
                }
            };
            self.result.notes.extend(refusal.clone());
            last_changing_pass = is_changed.then_some(pass.name).or(last_changing_pass);
        }
        if let Some((pass, problem)) = last_changing_pass.zip(self.find_first_error()) {
            return Err(TransformError::Invalid { pass, problem });
        }
        Ok(self.finish())
    }

    /// Covers the cases in which a pass would otherwise run: a `blockaddress` in another item, and
    /// a function whose errors `renumber` tries to fix.
    fn find_undefined_local(&self) -> Option<String> {
        if let Some(label) = self.undefined_label {
            return Some(label.to_string());
        }
        if !self.is_misnumbered() {
            return None;
        }
        let number =
            numbering::find_undefined_number(&FunctionAnalyses::new(self.module, self.original))?;
        Some(number.to_string())
    }

    fn is_misnumbered(&self) -> bool {
        let text = self.chunk.text();
        // An unclosed function may end at a label, whose comment then lies outside it.
        text[self.original.range].ends_with('}')
            && self.module.find_layout_error().is_none()
            && iter_function_errors(self.chunk, self.original)
                .any(|error| numbering::is_numbering_error(text, error))
    }

    fn current_global(&self) -> &Global {
        self.relowered.as_ref().map_or(self.original, get_only_global)
    }

    fn rename_locals(&mut self, style: numbering::NamingStyle) -> bool {
        self.comment_update = predecessor_comments::CommentUpdate::All;
        let global = self.current_global();
        let edits = numbering::rename_locals(
            &FunctionAnalyses::new(self.module, global),
            style,
            self.line_ending,
        );
        if edits.is_empty() {
            return false;
        }
        self.relowered = Some(relower_function(self.module, global, edits));
        true
    }

    fn run_to_fixpoint(
        &mut self,
        pass: &'static str,
        run_iteration: fn(&mut Rewrite),
    ) -> Result<bool, TransformError> {
        if is_optnone(&FunctionAnalyses::new(self.module, self.original)) {
            self.result.skipped_optnone = Some(self.original.name);
            return Ok(false);
        }
        // Every iteration makes progress, so this limit only turns a bug in a pass into an error
        // instead of a hang.
        let max_iterations = self.current_global().body.insts().len() + 64;
        for iteration in 0..max_iterations {
            self.module.resolver.unwind_if_cancelled();
            let global = self.current_global();
            let function = FunctionAnalyses::new(self.module, global);
            let (options, focus) = (self.options, self.focus);
            let context = PassContext { options, focus, address_taken: &self.address_taken_blocks };
            let mut rewrite = Rewrite::new_insts(&function, context);
            run_iteration(&mut rewrite);
            if rewrite.is_empty() {
                let reason = (iteration == 0 && focus.is_some()).then(|| rewrite.into_reason());
                self.result.notes.extend(reason);
                return Ok(iteration > 0);
            }
            let rendered = rewrite.render(self.line_ending);
            let lowered = relower_function(self.module, global, rendered.edits);
            if let Some(error) = lowered.0.diagnostics.0.iter().find(is_error) {
                return Err(TransformError::Invalid {
                    pass,
                    problem: format_error(&lowered.0.text, error),
                });
            }
            self.relowered = Some(lowered);
            (self.address_taken_blocks, self.focus) = (rendered.address_taken, rendered.focus);
            self.result.declarations.extend(rendered.declarations);
            self.result.changes.uses_changed = true;
            if focus.is_some() && self.focus.is_none() {
                return Ok(true);
            }
        }
        let problem = format!("it does not reach a fixpoint on `@{}`", self.original.name);
        Err(TransformError::Invalid { pass, problem })
    }

    /// The first error of the changed function.
    fn find_first_error(&self) -> Option<String> {
        let relowered = self.relowered.as_ref()?;
        let mut diagnostics = relowered.0.diagnostics.clone();
        let function = FunctionAnalyses::new(self.module, get_only_global(relowered));
        irlens_verify::check_function(
            &function,
            &mut irlens_verify::VerifiedMetadataCache::default(),
            &mut diagnostics,
        );
        self.module.env.versions.resolve_diagnostics(&mut diagnostics);
        diagnostics.0.iter().find(is_error).map(|error| format_error(&relowered.0.text, error))
    }

    fn finish(mut self) -> FunctionResult {
        if self.relowered.is_none()
            && (self.comment_update == predecessor_comments::CommentUpdate::Changed
                || !self.result.notes.is_empty())
        {
            return self.result;
        }
        let (before, after) = (self.original, self.current_global());
        let comment_edits = predecessor_comments::update_predecessor_comments(
            &FunctionAnalyses::new(self.module, before),
            &FunctionAnalyses::new(self.module, after),
            self.comment_update,
        );
        let text = (self.relowered.is_some() || !comment_edits.is_empty())
            .then(|| apply_function_edits(after, comment_edits));
        let renamed = self.address_taken_names.iter().zip(&self.address_taken_blocks).filter_map(
            |(&old, &block)| {
                let new = Name::new(&after.body.get_label(block).name()?);
                (new != old).then_some(((before.name, old), new))
            },
        );
        self.result.changes.renamed_blocks = renamed.collect();
        self.result.edit = text.map(|text| Edit::replace(before.range + self.chunk.start(), text));
        self.result
    }
}

/// A function's text after edits that are relative to its chunk.
fn apply_function_edits(global: &Global, mut edits: Vec<Edit>) -> String {
    edits.iter_mut().for_each(|edit| edit.range -= global.range.start());
    apply_edits(&global.body.text[global.range], &edits)
}

/// Lowers the edited function in isolation. References to the rest of `module` stay valid, because
/// no function pass changes the function's header.
pub(super) fn relower_function(
    module: &Module,
    global: &Global,
    edits: Vec<Edit>,
) -> (LoweredChunk, Items) {
    irlens_llvm::lower_text(
        global.body.chunk,
        &apply_function_edits(global, edits).into(),
        module.env,
    )
}

pub(super) fn get_only_global((_, items): &(LoweredChunk, Items)) -> &Global {
    &items.globals[0]
}

/// Whether `inner` lies in one of `ranges`, which are in order and do not overlap.
pub(super) fn is_contained_in(ranges: &[TextRange], inner: TextRange) -> bool {
    let before = ranges.partition_point(|range| range.start() <= inner.start());
    ranges[..before].last().is_some_and(|range| range.contains_range(inner))
}
