//! JSON-RPC over the standard streams.
//!
//! tower-lsp's own transport stops at the first message that it cannot decode, blocks on `exit`, and
//! serializes every result on the thread that reads edits. This module drives `LspService` directly.

mod decode;
mod framing;
mod normalize;
mod uris;
mod writer;

use std::{io, panic::AssertUnwindSafe, thread, time::Duration};

use decode::Incoming;
pub(super) use decode::SUBSTITUTE_CHARACTERS;
use futures_util::{FutureExt, SinkExt, StreamExt};
use tokio::{sync::mpsc, task::JoinSet};
use tower::Service;
use tower_lsp::{
    ClientSocket, LspService,
    jsonrpc::{Error, Request, Response},
};
pub(super) use writer::{MessageWriter, set_serialized_result};

use super::backend::Backend;

/// How long `exit` waits for pending responses to be written.
const EXIT_TIMEOUT: Duration = Duration::from_secs(1);

#[derive(PartialEq, Eq)]
pub(super) enum Termination {
    EndOfInput,
    ExitAfterShutdown,
    ExitWithoutShutdown,
}

/// Serves until the client sends `exit` or closes standard input.
pub(super) async fn run_message_loop(
    mut service: LspService<Backend>,
    socket: ClientSocket,
    writer: MessageWriter,
) -> io::Result<Termination> {
    let (mut server_requests, mut client_responses) = socket.split();
    let request_writer = writer.clone();
    tokio::spawn(async move {
        while let Some(request) = server_requests.next().await {
            request_writer.send(&request);
        }
    });

    let mut messages = spawn_reader();
    let mut pending_requests = JoinSet::new();
    let mut is_shut_down = false;
    let termination = loop {
        let Some(message) = messages.recv().await else { break Termination::EndOfInput };
        match message? {
            Incoming::Request(request) if request.method() == "exit" => {
                break match is_shut_down {
                    true => Termination::ExitAfterShutdown,
                    false => Termination::ExitWithoutShutdown,
                };
            }
            Incoming::Request(request) => {
                is_shut_down |= request.method() == "shutdown";
                // The first poll happens here, so handlers start in the order of arrival.
                let mut call = Box::pin(dispatch_request(&mut service, request, writer.clone()));
                if (&mut call).now_or_never().is_none() {
                    pending_requests.spawn(call);
                }
            }
            Incoming::Response(response) => _ = client_responses.send(response).await,
            Incoming::Invalid { response, changed_document } => {
                if let Some(response) = response {
                    writer.send(&response);
                }
                if let Some(uri) = changed_document {
                    service.inner().mark_out_of_sync(uri);
                }
            }
        }
        while pending_requests.try_join_next().is_some() {}
    };

    let drain = async {
        pending_requests.join_all().await;
        writer.flush().await;
    };
    match termination {
        Termination::EndOfInput => drain.await,
        _ => _ = tokio::time::timeout(EXIT_TIMEOUT, drain).await,
    }
    Ok(termination)
}

/// Reads and decodes standard input on its own thread. The channel closes at the end of input.
fn spawn_reader() -> mpsc::UnboundedReceiver<io::Result<Incoming>> {
    let (sender, receiver) = mpsc::unbounded_channel();
    thread::spawn(move || {
        let mut stdin = io::stdin().lock();
        while let Some(body) = framing::read_body(&mut stdin).transpose() {
            let has_failed = body.is_err();
            if sender.send(body.map(|body| decode::decode_message(&body))).is_err() || has_failed {
                break;
            }
        }
    });
    receiver
}

/// Returns a future that handles `request` and writes its response, if it has an id.
fn dispatch_request(
    service: &mut LspService<Backend>,
    request: Request,
    writer: MessageWriter,
) -> impl Future<Output = ()> + use<> {
    tracing::debug!(method = request.method(), id = ?request.id(), "received");
    writer.record_uri_spelling(&request);
    let id = request.id().cloned();
    // tower-lsp would send no response to a `$/` request.
    let is_reserved = id.is_some() && request.method().starts_with("$/");
    let call = (!is_reserved).then(|| service.call(request));
    let response = async move {
        let error = match call {
            None => Error::method_not_found(),
            Some(call) => match AssertUnwindSafe(call).catch_unwind().await {
                Ok(Ok(response)) => return response,
                Ok(Err(_)) | Err(_) => Error::internal_error(),
            },
        };
        id.map(|id| Response::from_error(id, error))
    };
    writer.send_response(response)
}
