//! Editor and command-line features as plain data: ranges, Markdown and text edits.
//!
//! Each feature is one module, with a file per language or topic inside it. The features share
//! `chunks`, `cursor`, `names`, `reference` and `render`. Imports between modules are acyclic.
//! Offsets in this API are bytes from the start of the document.

mod actions;
mod call_hierarchy;
mod chunks;
mod completion;
mod cursor;
mod diagnostics;
mod folding;
mod format;
mod fragments;
pub mod graphs;
mod hover;
mod inlay_hints;
mod limited_list;
mod names;
mod navigation;
mod outline;
mod pass_diff;
mod reference;
mod rename;
mod render;
pub mod reports;
mod selection;
mod semantic_tokens;
mod signature_help;
mod source_links;

pub use actions::{
    Action, ActionEffect, ActionKind,
    autofix::{FixSummary, apply_safe_fixes},
    collect_actions, collect_fixes,
};
pub use call_hierarchy::{
    CallEdge, Callable, find_callable, find_incoming_calls, find_outgoing_calls,
};
pub use completion::{Completion, CompletionKind, Completions, compute_completions};
pub use diagnostics::{
    DiagnosticReport, MAX_DIAGNOSTICS, ReportedDiagnostic, build_diagnostic_report,
    codes::describe_code, collect_diagnostics,
};
pub use folding::{Fold, FoldKind, compute_folds};
pub use format::format_document;
pub use fragments::is_fragment;
pub use hover::{Hover, compute_hover, compute_line_hover};
pub use inlay_hints::{HintKind, InlayHint, compute_inlay_hints};
pub use irlens_db::FunctionFilter;
pub use limited_list::LimitedList;
pub use names::{Entity, EntityKey, Occurrence, OccurrenceRole};
pub use navigation::{find_definitions, find_highlights, find_references};
pub use outline::{
    OutlineItem, SymbolKind, SymbolVisibility, WorkspaceSymbol, build_outline, collect_exports,
    find_import_at,
};
pub use rename::{prepare_rename, rename_symbol};
pub use render::{
    demangle::demangle,
    diff::{compute_line_edits, format_unified_diff},
    markdown,
    source_position::SourcePosition,
};
pub use selection::compute_selection_ranges;
pub use semantic_tokens::{SemanticToken, TokenKind, compute_semantic_tokens};
pub use signature_help::{SignatureHelp, compute_signature_help};
pub use source_links::{SourceLink, find_source_links};
