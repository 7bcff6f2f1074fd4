//! The language server.
//!
//! Handlers run concurrently, so none of them touches a document. Each queues its message, before its
//! first await, to the one thread that owns the documents (`documents`). A request gets a snapshot from
//! that thread and runs on a worker thread, where the client can cancel it.

mod backend;
mod capabilities;
mod diff_viewer;
mod documents;
mod from_proto;
mod handlers;
mod logging;
mod notifier;
mod plain_text;
mod scheduler;
mod session;
mod settings;
mod to_proto;
mod transport;
mod truncation;
mod workspace;

use backend::Backend;
use notifier::Notifier;
pub(crate) use settings::Settings;
use tower_lsp::LspService;
use transport::{MessageWriter, Termination};

/// Serves on the standard streams until the client sends `exit` or closes them.
pub(crate) fn run_server(settings: Settings) -> std::io::Result<()> {
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let runtime = runtime.thread_stack_size(crate::STACK_SIZE).enable_time().build()?;
    let writer = MessageWriter::spawn_worker();
    let notifier = Notifier::new(writer.clone());
    logging::install_logger(notifier.clone());
    let termination = runtime.block_on(async move {
        let builder = LspService::build(|client| Backend::new(client, notifier, settings))
            .custom_method("irlens/status", Backend::get_status)
            .custom_method("irlens/passes", Backend::list_passes)
            .custom_method("irlens/transform", Backend::run_transform)
            .custom_method("irlens/picture", Backend::build_visualization);
        #[cfg(debug_assertions)]
        let builder = builder
            .custom_method("irlens/panic", Backend::trigger_panic)
            .custom_method("irlens/internerStatistics", Backend::get_interner_statistics);
        let (service, socket) = builder.finish();
        transport::run_message_loop(service, socket, writer).await
    });
    runtime.shutdown_background();
    if termination? == Termination::ExitWithoutShutdown {
        // The specification requires this status.
        std::process::exit(1);
    }
    Ok(())
}
