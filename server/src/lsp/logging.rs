//! Logs to standard error, which editors keep as the server's log, and reports panics.

use std::backtrace::Backtrace;

use lsp_types::MessageType;
use tracing::level_filters::LevelFilter;

use super::notifier::Notifier;

const LEVEL_VARIABLE: &str = "IRLENS_LOG";

pub(super) fn install_logger(notifier: Notifier) {
    let level = std::env::var(LEVEL_VARIABLE).map_or(Ok(LevelFilter::WARN), |value| value.parse());
    tracing_subscriber::fmt()
        .with_writer(std::io::stderr)
        .with_max_level(level.clone().unwrap_or(LevelFilter::WARN))
        .log_internal_errors(false)
        .init();
    if let Err(error) = level {
        tracing::warn!("ignoring {LEVEL_VARIABLE}: {error}");
    }

    // Cancellation unwinds without calling the hook.
    std::panic::set_hook(Box::new(move |panic| {
        tracing::error!("{panic}\n{}", Backtrace::force_capture());
        let location = panic.location().map(ToString::to_string).unwrap_or_default();
        let message = format!(
            "irlens has a bug: it panicked at {location}, so results may be missing or out of date. \
             The server's log has the details."
        );
        notifier.show_once(MessageType::ERROR, &message);
    }));
}
