//! The client capabilities and the document snapshot that request handlers receive.

use std::sync::Arc;

use irlens_db::{Document, Encoding};
use lsp_types::*;
use tokio::sync::OwnedRwLockReadGuard;

use super::{Settings, handlers::tokens::TokenCache, notifier::Notifier};

/// The capabilities that the client declared in `initialize`.
#[derive(Default)]
pub(super) struct Session {
    pub client: ClientCapabilities,
    /// Positions count bytes, which costs nothing to convert. Otherwise they count UTF-16 units.
    is_utf8: bool,
}

impl Session {
    pub(super) fn new(client: ClientCapabilities) -> Session {
        let encodings =
            client.general.as_ref().and_then(|general| general.position_encodings.as_ref());
        let is_utf8 =
            encodings.is_some_and(|encodings| encodings.contains(&PositionEncodingKind::UTF8));
        Session { client, is_utf8 }
    }

    pub(super) fn encoding(&self) -> Encoding {
        if self.is_utf8 { Encoding::Utf8 } else { Encoding::Utf16 }
    }

    pub(super) fn supports_progress(&self) -> bool {
        self.client.window.as_ref().is_some_and(|window| window.work_done_progress == Some(true))
    }

    /// Returns the part of the client's `textDocument` capabilities that `select` picks.
    pub(super) fn get_capability<'a, T>(
        &'a self,
        select: impl FnOnce(&'a TextDocumentClientCapabilities) -> Option<T>,
    ) -> Option<T> {
        self.client.text_document.as_ref().and_then(select)
    }

    pub(super) fn code_action_capabilities(&self) -> Option<&CodeActionClientCapabilities> {
        self.get_capability(|text_document| text_document.code_action.as_ref())
    }

    pub(super) fn supports_action_literals(&self) -> bool {
        self.code_action_capabilities()
            .is_some_and(|code_action| code_action.code_action_literal_support.is_some())
    }

    pub(super) fn supports_apply_edit(&self) -> bool {
        self.client.workspace.as_ref().is_some_and(|workspace| workspace.apply_edit == Some(true))
    }

    pub(super) fn hover_formats(&self) -> Option<&[MarkupKind]> {
        self.get_capability(|text_document| text_document.hover.as_ref()?.content_format.as_deref())
    }

    pub(super) fn document_symbol_kinds(&self) -> Option<&[SymbolKind]> {
        self.get_capability(|text_document| {
            text_document.document_symbol.as_ref()?.symbol_kind.as_ref()?.value_set.as_deref()
        })
    }

    pub(super) fn workspace_symbol_kinds(&self) -> Option<&[SymbolKind]> {
        self.client.workspace.as_ref()?.symbol.as_ref()?.symbol_kind.as_ref()?.value_set.as_deref()
    }

    /// Whether the client sends `method` again after a `ContentModified` error.
    pub(super) fn retries_request(&self, method: &str) -> bool {
        let support =
            self.client.general.as_ref().and_then(|general| general.stale_request_support.as_ref());
        support.is_some_and(|support| {
            support.retry_on_content_modified.iter().any(|name| name == method)
        })
    }
}

/// One version of one open document. The next edit waits until it is dropped, so never keep one.
pub(super) struct Snapshot {
    pub uri: Url,
    pub version: i32,
    pub document: Document,
    /// An edit to the document could not be decoded, so the editor's text may differ.
    pub is_out_of_sync: bool,
    pub session: Arc<Session>,
    pub settings: Arc<Settings>,
    pub notifier: Notifier,
    pub token_cache: TokenCache,
    /// While it is held, an edit waits for this snapshot instead of cancelling it.
    pub edit_guard: Option<OwnedRwLockReadGuard<()>>,
}
