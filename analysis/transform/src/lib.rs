//! The passes, as text edits: text that a pass does not change is preserved byte for byte.
//!
//! - [`list_passes`] lists the passes, and [`transform_document`] runs a sequence of them on a document.
//! - [`would_change`], [`get_refusal_reason`] and [`Pass::is_applicable_to_fir`] tell an editor
//!   whether to offer a pass.
//! - [`renumber_functions`], [`is_numbering_error`] and [`write_name`] support fixes and renaming.
//!
//! A function pass reads an immutable [`FunctionAnalyses`] and records its changes in a `Rewrite`.
//! `driver` renders them as text, lowers the function again, and iterates to a fixpoint, so every
//! pass is idempotent. No result is returned unless it verifies.

mod accesses;
mod dce;
mod driver;
mod export;
mod fir;
mod forward_loads;
mod licm;
mod lines;
mod numbering;
mod pointer_copies;
mod pointer_subtraction;
mod predecessor_comments;
mod recover_geps;
mod references;
mod rewrite;
mod speculate;
mod speculative_execution;
mod sroa;
mod ssa_updater;
mod strip_debug;
#[cfg(test)]
mod tests;

use std::fmt;

use irlens_base::{Edit, TextSize, apply_edits};
use irlens_db::{Document, FunctionFilter, Language};
use irlens_llvm::{Inst, cfg::FunctionAnalyses};
use itertools::Itertools;

use self::rewrite::{PassContext, Rewrite};
pub use self::{
    driver::{get_refusal_reason, renumber_functions},
    numbering::{find_undefined_number, has_distinct_numbers, is_numbering_error, write_name},
    pointer_subtraction::is_pointer_difference,
};

const NO_CHANGE_REASON: &str = "the pass has nothing to change here";

/// One row of the pass table.
pub struct Pass {
    pub name: &'static str,
    /// One line, for `--help`.
    pub description: &'static str,
    /// The title of the code action, without the scope and the pass name.
    pub action_title: &'static str,
    pub language: Language,
    kind: PassKind,
}

/// The unit that a pass operates on, and its entry point.
#[derive(Clone, Copy)]
enum PassKind {
    /// Runs one iteration on a function that has no errors and is not `optnone`.
    Function(fn(&mut Rewrite)),
    /// Renames a function's numbered locals.
    Rename(numbering::NamingStyle),
    /// Edits the whole document at once, and adds a note for each item that it skips.
    Document(DocumentPass),
    /// A document pass on FIR. `is_applicable` cheaply tests whether it would change a function.
    Fir { run: DocumentPass, is_applicable: fn(irlens_fir::Function) -> bool },
}

type DocumentPass =
    fn(&Document, &TransformOptions, &mut Vec<String>) -> Result<Vec<Edit>, TransformError>;

static PASSES: &[Pass] = &[
    Pass {
        name: "speculate",
        description: "Fold diamonds and triangles of speculatable code into `select`",
        action_title: "Fold branches into selects",
        language: Language::Llvm,
        kind: PassKind::Function(speculate::run),
    },
    Pass {
        name: "licm",
        description: "Hoist invariant instructions and unclobbered loads out of loops",
        action_title: "Hoist invariant code out of loops",
        language: Language::Llvm,
        kind: PassKind::Function(licm::run),
    },
    Pass {
        name: "sroa",
        description: "Split stack slots and promote them to SSA values",
        action_title: "Promote stack slots to SSA values",
        language: Language::Llvm,
        kind: PassKind::Function(sroa::run),
    },
    Pass {
        name: "forward-loads",
        description: "Replace loads by what was stored or loaded before",
        action_title: "Forward stores and earlier loads",
        language: Language::Llvm,
        kind: PassKind::Function(forward_loads::run),
    },
    Pass {
        name: "dce",
        description: "Remove unused instructions without effects, and unreachable blocks",
        action_title: "Remove dead code",
        language: Language::Llvm,
        kind: PassKind::Function(dce::run),
    },
    Pass {
        name: "psub",
        description: "Subtract pointers with `llvm.psub`",
        action_title: "Subtract pointers with llvm.psub",
        language: Language::Llvm,
        kind: PassKind::Function(pointer_subtraction::run_psub),
    },
    Pass {
        name: "ptrtoaddr",
        description: "Subtract pointers with `ptrtoaddr`",
        action_title: "Subtract pointers with ptrtoaddr",
        language: Language::Llvm,
        kind: PassKind::Function(pointer_subtraction::run_ptrtoaddr),
    },
    Pass {
        name: "pointer-copies",
        description: "Copy pointers as pointers, and not as integers",
        action_title: "Copy pointers as pointers",
        language: Language::Llvm,
        kind: PassKind::Function(pointer_copies::run),
    },
    Pass {
        name: "recover-geps",
        description: "Move address arithmetic into `getelementptr`",
        action_title: "Move address arithmetic into getelementptr",
        language: Language::Llvm,
        kind: PassKind::Function(recover_geps::run),
    },
    Pass {
        name: "export",
        description: "Leave only what LLVM 22 reads",
        action_title: "Leave only what LLVM 22 reads",
        language: Language::Llvm,
        kind: PassKind::Document(export::run),
    },
    Pass {
        name: "renumber",
        description: "Number the numbered values and blocks in order, without gaps",
        action_title: "Renumber values",
        language: Language::Llvm,
        kind: PassKind::Rename(numbering::NamingStyle::Consecutive),
    },
    Pass {
        name: "name-values",
        description: "Give each numbered value and block a name",
        action_title: "Name every value",
        language: Language::Llvm,
        kind: PassKind::Rename(numbering::NamingStyle::Named),
    },
    Pass {
        name: "strip-debug",
        description: "Remove all debug information",
        action_title: "Strip debug information",
        language: Language::Llvm,
        kind: PassKind::Document(strip_debug::run),
    },
    Pass {
        name: "alias-tags",
        description: "Tag the loads and stores of storage members by overlap subset",
        action_title: "Tag the accesses to storage members for TBAA",
        language: Language::Fir,
        kind: PassKind::Fir {
            run: fir::alias_tags::run,
            is_applicable: fir::alias_tags::can_retag,
        },
    },
    Pass {
        name: "infer-storage",
        description: "Add the storage operand to declares, from their address arithmetic",
        action_title: "Add storage operands from the addresses",
        language: Language::Fir,
        kind: PassKind::Fir {
            run: fir::storage::run_infer_storage,
            is_applicable: fir::storage::can_infer,
        },
    },
    Pass {
        name: "export",
        description: "Leave only what Flang 22 reads",
        action_title: "Respell the storage operands as Flang reads them",
        language: Language::Fir,
        kind: PassKind::Fir {
            run: fir::storage::run_export,
            is_applicable: fir::storage::can_export,
        },
    },
];

/// All passes. A name is unique within one language.
pub fn list_passes() -> &'static [Pass] {
    PASSES
}

/// The part of a document that a pass may change.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Scope {
    #[default]
    File,
    /// The function with this name, with or without `@` and quotes.
    Function(String),
    /// The function that contains this offset.
    FunctionAt(TextSize),
    /// The instruction at this offset. A pass that cannot target one instruction uses its function.
    Cursor(TextSize),
}

impl Scope {
    /// The filter that selects the functions in this scope.
    fn to_function_filter(&self) -> FunctionFilter<'_> {
        match self {
            Scope::File => FunctionFilter::File,
            Scope::Function(name) => FunctionFilter::Function(name),
            Scope::FunctionAt(offset) | Scope::Cursor(offset) => FunctionFilter::Cursor(*offset),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct TransformOptions {
    /// Pointers that are subtracted point into one object, as C and C++ require, and an `inttoptr`
    /// of `ptrtoint pointer + offset` accesses only the object of `pointer`.
    pub assume_same_object: bool,
    pub scope: Scope,
}

#[derive(Debug)]
pub struct TransformResult {
    pub text: String,
    /// What was refused or skipped, and why.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TransformError {
    UnknownPass {
        name: String,
        language: Language,
    },
    UnknownFunction(String),
    /// The result would have this error.
    Invalid {
        pass: &'static str,
        problem: String,
    },
}

impl fmt::Display for TransformError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            TransformError::UnknownPass { name, language } => {
                let known_passes = PASSES.iter().filter(|pass| pass.language == *language);
                let known_passes = known_passes.map(|pass| pass.name).format(", ");
                write!(f, "there is no pass `{name}` for {language}; the passes are {known_passes}")
            }
            TransformError::UnknownFunction(name) => {
                write!(f, "the file defines no function `{name}`")
            }
            TransformError::Invalid { pass, problem } => {
                write!(
                    f,
                    "nothing was changed, as the result of `{pass}` would not verify: {problem}"
                )
            }
        }
    }
}

impl std::error::Error for TransformError {}

fn find_pass(name: &str, language: Language) -> Result<&'static Pass, TransformError> {
    let pass = PASSES.iter().find(|pass| pass.name == name && pass.language == language);
    pass.ok_or_else(|| TransformError::UnknownPass { name: name.to_owned(), language })
}

/// Runs `passes` in order on `document`, and returns the new text.
pub fn transform_document(
    document: &Document,
    passes: &[&str],
    options: &TransformOptions,
) -> Result<TransformResult, TransformError> {
    let passes: Vec<&Pass> =
        passes.iter().map(|name| find_pass(name, document.language())).try_collect()?;
    driver::check_scope(document, &options.scope)?;
    let mut result = TransformResult { text: document.text(), notes: Vec::new() };
    // Parsing a document costs as much as a pass, so it is deferred until the next pass needs it.
    let mut current = Some(document.clone());
    let is_function_pass =
        |pass: &Pass| matches!(pass.kind, PassKind::Function(_) | PassKind::Rename(_));
    for group in
        passes.chunk_by(|first, second| is_function_pass(first) && is_function_pass(second))
    {
        let before = current.take().unwrap_or_else(|| parse_document(document, &result.text));
        let (PassKind::Document(run_document_pass) | PassKind::Fir { run: run_document_pass, .. }) =
            group[0].kind
        else {
            match driver::run_passes(&before, group, options, &mut result)? {
                Some(text) => result.text = text,
                None => current = Some(before),
            }
            continue;
        };
        let edits = run_document_pass(&before, options, &mut result.notes)?;
        if edits.is_empty() {
            current = Some(before);
            continue;
        }
        result.text = apply_edits(&result.text, &edits);
        let after = current.insert(parse_document(document, &result.text));
        if let Some(problem) = driver::find_new_error(&before, after) {
            return Err(TransformError::Invalid { pass: group[0].name, problem });
        }
    }
    result.notes = result.notes.into_iter().unique().collect();
    Ok(result)
}

fn parse_document(original: &Document, text: &str) -> Document {
    Document::new(text, original.language(), original.options().clone())
}

/// Checks whether `pass` would change `function`, which must have no errors, or only `focus` in it.
/// Renders no text, so it is cheap enough for a code action menu. The error is the reason why not.
pub fn would_change(
    pass: &str,
    function: &FunctionAnalyses,
    focus: Option<Inst>,
    options: &TransformOptions,
) -> Result<(), String> {
    let pass = find_pass(pass, Language::Llvm).map_err(|error| error.to_string())?;
    let run_iteration = match pass.kind {
        PassKind::Function(run_iteration) => run_iteration,
        PassKind::Rename(style) if !numbering::needs_renaming(function.body, style) => {
            return Err(NO_CHANGE_REASON.to_owned());
        }
        PassKind::Document(_)
            if pass.name == "strip-debug" && !strip_debug::has_debug_info(function.global) =>
        {
            return Err(NO_CHANGE_REASON.to_owned());
        }
        PassKind::Rename(_) | PassKind::Document(_) | PassKind::Fir { .. } => return Ok(()),
    };
    if driver::is_optnone(function) {
        return Err(format!("`@{}` is marked `optnone`", function.global.name));
    }
    let context = PassContext { options, focus: focus.and_then(Inst::id), address_taken: &[] };
    let mut rewrite = Rewrite::new_insts(function, context);
    run_iteration(&mut rewrite);
    if rewrite.is_empty() { Err(rewrite.into_reason()) } else { Ok(()) }
}
