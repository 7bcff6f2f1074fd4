//! The `; preds = %a, %b` comments that LLVM prints beside labels.

use std::borrow::Cow;

use irlens_base::{Edit, TextRange, TextSize};
use irlens_llvm::{BlockId, Body, LocalName, cfg::FunctionAnalyses};
use irlens_syntax::ll::{self, SyntaxKind};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::lines;

const PREDS_PREFIX: &str = "; preds =";
const NO_PREDECESSORS: &str = "; No predecessors!";
/// The column at which LLVM starts the comment.
const COMMENT_COLUMN: usize = 50;

/// Selects the incorrect comments to update.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum CommentUpdate {
    /// Only the comments that the passes invalidated.
    Changed,
    All,
}

pub(super) struct PredecessorComment {
    /// From the `;` to the last name.
    pub range: TextRange,
    pub names: SmallVec<TextRange, 4>,
}

pub(super) fn find_comment(body: &Body, block: BlockId) -> Option<PredecessorComment> {
    let LocalName::Written(label) = body.get_label(block).local_name() else { return None };
    let trailer = lines::get_line_trailer(&body.text, label.end())?;
    let comment = trailer.trim_start();
    let start = label.end() + TextSize::of(trailer) - TextSize::of(comment);
    if comment.starts_with(NO_PREDECESSORS) {
        return Some(PredecessorComment {
            range: TextRange::at(start, TextSize::of(NO_PREDECESSORS)),
            names: SmallVec::new(),
        });
    }
    let list_start = start + TextSize::of(PREDS_PREFIX);
    let names = ll::lex(comment.strip_prefix(PREDS_PREFIX)?)
        .filter(|token| token.kind != SyntaxKind::Comma)
        .take_while(|token| token.kind == SyntaxKind::LocalName)
        .map(|token| token.range() + list_start)
        .collect::<SmallVec<_, 4>>();
    Some(PredecessorComment {
        range: TextRange::new(start, names.last().map_or(list_start, |last| last.end())),
        names,
    })
}

/// Formats `label` with an empty comment for [`update_predecessor_comments`] to complete.
pub(super) fn format_label_with_comment(label: &str) -> String {
    format!("{label:width$} {PREDS_PREFIX}", width = COMMENT_COLUMN - 1)
}

/// Renames the label at `label` to `name`, preserving the alignment of a comment at LLVM's column.
pub(super) fn rename_label(text: &str, label: TextRange, name: &str) -> Edit {
    let new_text = format!("{name}:");
    let trailer = lines::get_line_trailer(text, label.end()).unwrap_or("");
    let padding = &trailer[..trailer.len() - trailer.trim_start_matches(' ').len()];
    if usize::from(label.len()) + padding.len() != COMMENT_COLUMN {
        return Edit::replace(label, new_text);
    }
    let padded = TextRange::new(label.start(), label.end() + TextSize::of(padding));
    Edit::replace(padded, format!("{new_text:width$} ", width = COMMENT_COLUMN - 1))
}

/// The edits to `after` that make its comments match its CFG.
pub(super) fn update_predecessor_comments(
    before: &FunctionAnalyses,
    after: &FunctionAnalyses,
    update: CommentUpdate,
) -> Vec<Edit> {
    let text = &after.body.text;
    let mut old_blocks = None;
    let mut edits = Vec::new();
    for block in after.body.blocks() {
        let Some(comment) = find_comment(after.body, block) else { continue };
        let names = get_predecessor_names(after, block);
        let listed_names = comment
            .names
            .iter()
            .map(|&name| irlens_syntax::ll::canonicalize_name(&text[name][1..]));
        if listed_names.sorted().eq(names.iter().cloned().sorted()) {
            continue;
        }
        let old_blocks: &FxHashMap<_, _> = old_blocks.get_or_insert_with(|| {
            before.body.blocks().map(|block| (before.body.get_label(block).name(), block)).collect()
        });
        let old_block = old_blocks.get(&after.body.get_label(block).name());
        if update == CommentUpdate::Changed
            && old_block.is_some_and(|&old_block| get_predecessor_names(before, old_block) == names)
        {
            continue;
        }
        // LLVM lists predecessors in reverse order.
        let list = names.iter().rev().map(|name| format!(" %{name}")).join(",");
        let new_text = if names.is_empty() {
            NO_PREDECESSORS.to_owned()
        } else {
            format!("{PREDS_PREFIX}{list}")
        };
        edits.push(Edit::replace(comment.range, new_text));
    }
    edits
}

fn get_predecessor_names<'a>(function: &FunctionAnalyses<'a>, block: BlockId) -> Vec<Cow<'a, str>> {
    let get_label_name = |&predecessor| function.body.get_label(predecessor).name();
    function.cfg().get_predecessors(block).iter().filter_map(get_label_name).collect()
}
