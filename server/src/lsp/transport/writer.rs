//! Writes messages to standard output, from any thread.

use std::{
    cell::Cell,
    io::{self, Write},
    sync::mpsc,
    thread,
};

use lsp_types::notification::{DidOpenTextDocument, Notification};
use serde::Serialize;
use tokio::sync::oneshot;
use tower_lsp::jsonrpc::{Request, Response};

use super::{framing, uris::UriSpellings};

tokio::task_local! {
    static SERIALIZED_RESULT: Cell<Option<Vec<u8>>>;
}

/// Replaces the result of the current request by `json`.
///
/// tower-lsp converts a result to a `Value` on the thread that dispatches edits, which takes hundreds
/// of milliseconds for a large outline. So workers serialize results, and handlers return a default.
pub(crate) fn set_serialized_result(json: Vec<u8>) {
    SERIALIZED_RESULT.with(|result| result.set(Some(json)));
}

enum Command {
    /// A message whose body is `prefix`, `json` and `suffix`.
    Write {
        prefix: String,
        json: Vec<u8>,
        suffix: &'static str,
    },
    RecordUri(String),
    Flush(oneshot::Sender<()>),
}

/// A handle to the output thread. Messages are written whole, in the order in which they are sent.
#[derive(Clone)]
pub(crate) struct MessageWriter(mpsc::Sender<Command>);

impl MessageWriter {
    pub(crate) fn spawn_worker() -> MessageWriter {
        let (sender, commands) = mpsc::channel();
        thread::spawn(move || {
            if let Err(error) = write_messages(commands) {
                tracing::error!("cannot write to standard output: {error}");
            }
        });
        MessageWriter(sender)
    }

    pub(crate) fn send_notification<N: Notification>(&self, params: N::Params) {
        let prefix = format!(r#"{{"jsonrpc":"2.0","method":"{}","params":"#, N::METHOD);
        _ = self.0.send(Command::Write { prefix, json: serialize_message(&params), suffix: "}" });
    }

    pub(super) fn send(&self, message: &impl Serialize) {
        _ = self.0.send(Command::Write {
            prefix: String::new(),
            json: serialize_message(message),
            suffix: "",
        });
    }

    /// Runs `handler`, which may call [`set_serialized_result`], and sends its response.
    pub(super) async fn send_response(self, handler: impl Future<Output = Option<Response>>) {
        let handler = async { (handler.await, SERIALIZED_RESULT.with(Cell::take)) };
        match SERIALIZED_RESULT.scope(Cell::new(None), handler).await {
            (Some(response), Some(json)) if response.is_ok() => {
                let id = serde_json::json!(response.id());
                let prefix = format!(r#"{{"jsonrpc":"2.0","id":{id},"result":"#);
                _ = self.0.send(Command::Write { prefix, json, suffix: "}" });
            }
            (Some(response), _) => self.send(&response),
            (None, _) => {}
        }
    }

    /// If `request` opens a document, later messages spell its URI as `request` does.
    pub(super) fn record_uri_spelling(&self, request: &Request) {
        if request.method() == DidOpenTextDocument::METHOD
            && let Some(uri) =
                request.params().and_then(|params| params["textDocument"]["uri"].as_str())
        {
            _ = self.0.send(Command::RecordUri(uri.to_owned()));
        }
    }

    /// Waits until all messages sent so far are written, or the output is closed.
    pub(super) async fn flush(&self) {
        let (sender, receiver) = oneshot::channel();
        _ = self.0.send(Command::Flush(sender));
        _ = receiver.await;
    }
}

fn serialize_message(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("protocol types serialize to JSON")
}

fn write_messages(commands: mpsc::Receiver<Command>) -> io::Result<()> {
    let (mut stdout, mut spellings) = (io::stdout(), UriSpellings::default());
    for command in commands {
        match command {
            Command::Write { prefix, json, suffix } => {
                let json = spellings.restore(json);
                let header = framing::format_header(prefix.len() + json.len() + suffix.len());
                for bytes in [header.as_bytes(), prefix.as_bytes(), &json, suffix.as_bytes()] {
                    stdout.write_all(bytes)?;
                }
                stdout.flush()?;
            }
            Command::RecordUri(uri) => spellings.record(&uri),
            Command::Flush(sender) => _ = sender.send(()),
        }
    }
    Ok(())
}
