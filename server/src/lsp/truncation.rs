//! Tells the user when a result was truncated. The protocol has no field for that, except in
//! completion lists.

use irlens_ide::LimitedList;
use lsp_types::MessageType;

use super::session::Snapshot;

/// How the truncation of one request's result is reported.
pub(super) struct TruncationNotice {
    item_noun: &'static str,
    /// The editor sends the request without a user action, so the message appears once per document.
    is_automatic: bool,
}

pub(super) const REFERENCES: TruncationNotice = TruncationNotice::new("references", false);
pub(super) const CALLERS: TruncationNotice = TruncationNotice::new("callers", false);
pub(super) const OUTLINE: TruncationNotice = TruncationNotice::new("outline items", true);
pub(super) const FOLDS: TruncationNotice = TruncationNotice::new("folding ranges", true);
pub(super) const TOKENS: TruncationNotice = TruncationNotice::new("semantic tokens", true);
pub(super) const INLAY_HINTS: TruncationNotice = TruncationNotice::new("inlay hints", true);
pub(super) const LINKS: TruncationNotice = TruncationNotice::new("source links", true);

impl TruncationNotice {
    const fn new(item_noun: &'static str, is_automatic: bool) -> TruncationNotice {
        TruncationNotice { item_noun, is_automatic }
    }

    /// Shows a message if `list` was truncated, and returns its items.
    pub(super) fn report_truncation<T>(&self, snapshot: &Snapshot, list: LimitedList<T>) -> Vec<T> {
        let Some(limit) = list.truncated_at else { return list.items };
        let name = super::to_proto::format_file_name(&snapshot.uri);
        let message = format!("irlens shows only the first {limit} {} in {name}.", self.item_noun);
        if self.is_automatic {
            snapshot.notifier.show_once(MessageType::INFO, &message);
        } else {
            snapshot.notifier.show(MessageType::WARNING, &message);
        }
        list.items
    }
}
