//! Sends notifications to the client, from any thread.

use std::{collections::HashSet, sync::Arc};

use lsp_types::{
    MessageType, PublishDiagnosticsParams, ShowMessageParams,
    notification::{PublishDiagnostics, ShowMessage},
};
use parking_lot::Mutex;

use super::transport::MessageWriter;

#[derive(Clone)]
pub(super) struct Notifier {
    writer: MessageWriter,
    shown_messages: Arc<Mutex<HashSet<String>>>,
}

impl Notifier {
    pub(super) fn new(writer: MessageWriter) -> Notifier {
        Notifier { writer, shown_messages: Arc::default() }
    }

    pub(super) fn publish_diagnostics(&self, params: PublishDiagnosticsParams) {
        self.writer.send_notification::<PublishDiagnostics>(params);
    }

    pub(super) fn show(&self, typ: MessageType, message: &str) {
        tracing::info!("showing {message:?}");
        // VS Code renders `[text](command:...)` as a link, and `message` may quote a file.
        let message = message.replace("](", "] (");
        self.writer.send_notification::<ShowMessage>(ShowMessageParams { typ, message });
    }

    /// Shows `message` unless it has been shown since the last [`Notifier::allow_repeat`].
    pub(super) fn show_once(&self, typ: MessageType, message: &str) {
        if self.shown_messages.lock().insert(message.to_owned()) {
            self.show(typ, message);
        }
    }

    pub(super) fn allow_repeat(&self, message: &str) {
        self.shown_messages.lock().remove(message);
    }
}
