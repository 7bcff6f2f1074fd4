//! Reports the progress of a scan to the client.

use std::sync::atomic::{AtomicU32, Ordering};

use lsp_types::{request::WorkDoneProgressCreate, *};
use tokio::{runtime::Handle, sync::mpsc};
use tower_lsp::Client;

/// Sends `End` when dropped. No method blocks on the client.
pub(super) struct Progress {
    sender: mpsc::UnboundedSender<WorkDoneProgress>,
    total_count: usize,
}

impl Progress {
    pub(super) fn begin_progress(runtime: &Handle, client: Client, total_count: usize) -> Progress {
        static NEXT_TOKEN_ID: AtomicU32 = AtomicU32::new(0);
        let token = format!("irlens/index/{}", NEXT_TOKEN_ID.fetch_add(1, Ordering::Relaxed));
        let token = ProgressToken::String(token);
        let (sender, mut queue) = mpsc::unbounded_channel();
        runtime.spawn(async move {
            let create = WorkDoneProgressCreateParams { token: token.clone() };
            if client.send_request::<WorkDoneProgressCreate>(create).await.is_err() {
                return;
            }
            while let Some(update) = queue.recv().await {
                let value = ProgressParamsValue::WorkDone(update);
                let update = ProgressParams { token: token.clone(), value };
                client.send_notification::<notification::Progress>(update).await;
            }
        });
        let title = "Indexing IR files".to_owned();
        let begin = WorkDoneProgressBegin { title, percentage: Some(0), ..Default::default() };
        _ = sender.send(WorkDoneProgress::Begin(begin));
        Progress { sender, total_count }
    }

    pub(super) fn report(&self, completed_count: usize) {
        _ = self.sender.send(WorkDoneProgress::Report(WorkDoneProgressReport {
            cancellable: None,
            message: Some(format!("{completed_count} of {}", self.total_count)),
            percentage: Some((completed_count * 100 / self.total_count) as u32),
        }));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        _ = self.sender.send(WorkDoneProgress::End(WorkDoneProgressEnd::default()));
    }
}
