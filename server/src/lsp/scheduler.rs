//! Runs request handlers on worker threads, each on a snapshot of its document.

use std::panic::AssertUnwindSafe;

use irlens_db::{Cancelled, PendingEditCount};
use lsp_types::Url;
use serde::Serialize;
use tokio::sync::oneshot;
use tower_lsp::jsonrpc::{Error, Result};

use super::{
    documents::{DocumentQueue, Message, RequestScope, SnapshotRequest},
    session::Snapshot,
    transport,
};

pub(super) type Handler<P, R> = fn(&Snapshot, P) -> Result<R>;

/// tower-lsp drops a request's future when the client cancels it, and this then calls the function.
struct CancelOnDrop<F: FnOnce()>(Option<F>);

impl<F: FnOnce()> Drop for CancelOnDrop<F> {
    fn drop(&mut self) {
        if let Some(cancel) = self.0.take() {
            cancel();
        }
    }
}

impl DocumentQueue {
    /// Runs `handler` on the document as it was when the request arrived. Returns the default if the
    /// document is not open. A panic fails this request alone.
    pub(super) async fn respond<P: Send + 'static, R: Default + Send + 'static>(
        &self,
        uri: Url,
        parameters: P,
        handler: Handler<P, R>,
    ) -> Result<R> {
        let work = move |snapshot| handler(&snapshot, parameters);
        let outcome = self.run_on_snapshot(uri, RequestScope::Positions, work).await;
        outcome.unwrap_or(Err(Error::content_modified()))
    }

    /// Like `respond`, for a result that may be large. The return value is only a placeholder.
    pub(super) async fn respond_preserialized<
        P: Send + 'static,
        R: Default + Serialize + 'static,
    >(
        &self,
        uri: Url,
        parameters: P,
        handler: Handler<P, R>,
    ) -> Result<R> {
        let outcome = self.run_preserialized(uri, RequestScope::Positions, parameters, handler);
        outcome.await.unwrap_or(Err(Error::content_modified()))
    }

    /// Like `respond_preserialized`, for a request without positions. If an edit preempts it, it
    /// restarts on the new text, unless `client_retries` it after a `ContentModified` error.
    pub(super) async fn respond_for_whole_document<P, R>(
        &self,
        uri: Url,
        client_retries: bool,
        parameters: P,
        handler: Handler<P, R>,
    ) -> Result<R>
    where
        P: Clone + Send + 'static,
        R: Default + Serialize + 'static,
    {
        loop {
            let (uri, scope) = (uri.clone(), RequestScope::WholeDocument);
            match self.run_preserialized(uri, scope, parameters.clone(), handler).await {
                Some(result) => return result,
                None if client_retries => return Err(Error::content_modified()),
                None => {}
            }
        }
    }

    async fn run_preserialized<P: Send + 'static, R: Default + Serialize + 'static>(
        &self,
        uri: Url,
        scope: RequestScope,
        parameters: P,
        handler: Handler<P, R>,
    ) -> Option<Result<R>> {
        let work = move |snapshot| {
            let result = handler(&snapshot, parameters)?;
            // An edit waits for every snapshot.
            drop(snapshot);
            serde_json::to_vec(&result).map(Some).map_err(|_| Error::internal_error())
        };
        Some(self.run_on_snapshot(uri, scope, work).await?.map(|json| {
            json.into_iter().for_each(transport::set_serialized_result);
            R::default()
        }))
    }

    /// Returns `None` if an edit preempted `work`.
    async fn run_on_snapshot<R: Default + Send + 'static>(
        &self,
        uri: Url,
        scope: RequestScope,
        work: impl FnOnce(Snapshot) -> Result<R> + Send + 'static,
    ) -> Option<Result<R>> {
        let (reply, snapshot) = oneshot::channel();
        let cancellation = PendingEditCount::default();
        let request = SnapshotRequest { uri, scope, cancellation: cancellation.clone(), reply };
        self.send(Message::Snapshot(request));
        let mut cancel_refresh = CancelOnDrop(Some(move || cancellation.add_edit()));
        let snapshot = snapshot.await;
        cancel_refresh.0 = None;
        let Ok(snapshot) = snapshot else { return Some(Ok(R::default())) };
        let snapshot = snapshot?;

        let token = snapshot.document.cancellation_token();
        let _cancel_work = CancelOnDrop(Some(move || token.cancel()));
        let work = move || Cancelled::catch(AssertUnwindSafe(|| work(snapshot)));
        let message = match tokio::task::spawn_blocking(work).await {
            Ok(Ok(result)) => return Some(result),
            Ok(Err(Cancelled::PropagatedPanic)) => "a query panicked".to_owned(),
            Ok(Err(_)) => return None,
            Err(panic) => panic.to_string(),
        };
        let message = format!("irlens has a bug: {message}").into();
        Some(Err(Error { message, ..Error::internal_error() }))
    }
}
