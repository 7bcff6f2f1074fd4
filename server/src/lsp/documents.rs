//! The thread that owns the open documents, applies edits in order and publishes diagnostics.

use std::{
    collections::{HashMap, HashSet},
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc,
        mpsc::{self, RecvTimeoutError, TrySendError},
    },
    time::{Duration, Instant},
};

use irlens_base::{TextRange, TextSize, get_interner_statistics};
use irlens_db::{Cancelled, Document, DocumentOptions, Language, PendingEditCount};
use lsp_types::{
    DidChangeTextDocumentParams, MessageType, PublishDiagnosticsParams, TextDocumentItem, Url,
};
use parking_lot::Mutex;
use tokio::{
    runtime::Handle,
    sync::{RwLock, oneshot},
};

use super::{
    Settings, from_proto,
    handlers::tokens::TokenCache,
    notifier::Notifier,
    session::{Session, Snapshot},
    settings::resolve_config,
    to_proto,
};
use crate::config::ConfigCache;

/// During typing, each thread's allocator accumulates free pages. They are released at this
/// interval.
const ANALYSES_PER_COLLECTION: usize = 128;

/// Above this size, a request about the whole document would delay a keystroke noticeably.
const LARGE_DOCUMENT_SIZE: TextSize = TextSize::new(256 << 10);

/// How often `irlens.toml` is read again. Not every client watches files, and none watches the
/// directories above the workspace.
const CONFIG_POLL_INTERVAL: Duration = Duration::from_secs(2);

/// Names are not collected until they occupy this many bytes more than the open documents' text.
const NAME_BYTES_MARGIN: usize = 4 << 20;

pub(super) enum Message {
    Initialize(Arc<Session>),
    Configure(Settings),
    /// An `irlens.toml` may have changed.
    ReloadConfig,
    Open(TextDocumentItem, PendingEditCount),
    Change(DidChangeTextDocumentParams),
    /// A `didChange` notification for the document could not be decoded.
    MarkOutOfSync(Url),
    Close(Url),
    Snapshot(SnapshotRequest),
    ListOpen(oneshot::Sender<Vec<Url>>),
}

/// Determines what a later edit does to a running request.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RequestScope {
    /// The request refers to positions in one version, so the edit waits for it.
    Positions,
    /// The request is valid for any version, so in a large document the edit preempts it.
    WholeDocument,
}

pub(super) struct SnapshotRequest {
    pub uri: Url,
    pub scope: RequestScope,
    /// Becomes non-empty when the client cancels the request.
    pub cancellation: PendingEditCount,
    /// Dropped if the document is not open. Receives `None` if an edit preempts the request.
    pub reply: oneshot::Sender<Option<Snapshot>>,
}

type Job = Box<dyn FnOnce() + Send>;

struct OpenDocument {
    document: Document,
    version: i32,
    /// It has changed since its diagnostics were last started.
    is_dirty: bool,
    is_out_of_sync: bool,
    pending_edits: PendingEditCount,
    /// Read-locked by each request that an edit must wait for.
    edit_lock: Arc<RwLock<()>>,
    token_cache: TokenCache,
}

impl OpenDocument {
    /// Waits for the requests that hold `edit_lock`, and cancels all other work on snapshots.
    fn release_snapshots(&mut self) {
        drop(self.edit_lock.blocking_write());
        self.document.cancel_snapshots();
    }

    /// Replaces the database with an unanalyzed one that has the same text.
    fn reload(&mut self, options: DocumentOptions) {
        self.release_snapshots();
        let (text, language) = (self.document.text(), self.document.language());
        self.document = Document::new_unanalyzed(text, language, options);
        self.is_dirty = true;
    }
}

struct Documents {
    open: HashMap<Url, OpenDocument>,
    session: Arc<Session>,
    settings: Arc<Settings>,
    /// The errors in `irlens.toml` files since they were last read again.
    config_errors: HashSet<String>,
    analysis_count: usize,
    /// The bytes of the names that the open documents needed after the last collection. It is `None`
    /// until they have been analyzed again.
    live_name_bytes: Option<usize>,
    /// Accepts a job only while it is idle. On one thread, checks reuse the same memory.
    checker: mpsc::SyncSender<Job>,
    runtime: Handle,
    notifier: Notifier,
}

/// A handle to the thread.
#[derive(Clone)]
pub(super) struct DocumentQueue {
    sender: mpsc::Sender<Message>,
    pending_edits_by_uri: Arc<Mutex<HashMap<Url, PendingEditCount>>>,
}

impl DocumentQueue {
    pub(super) fn send(&self, message: Message) {
        let mut pending_edits_by_uri = self.pending_edits_by_uri.lock();
        match &message {
            Message::Open(item, pending_edits) => {
                _ = pending_edits_by_uri.insert(item.uri.clone(), pending_edits.clone())
            }
            Message::Close(uri) => _ = pending_edits_by_uri.remove(uri),
            Message::Change(change) => {
                pending_edits_by_uri
                    .get(&change.text_document.uri)
                    .into_iter()
                    .for_each(PendingEditCount::add_edit);
            }
            _ => {}
        }
        _ = self.sender.send(message);
    }
}

/// Starts the thread.
pub(super) fn spawn_worker(notifier: Notifier) -> DocumentQueue {
    irlens_base::enable_name_recycling();
    let (checker, jobs) = mpsc::sync_channel::<Job>(0);
    tokio::task::spawn_blocking(move || {
        jobs.into_iter().for_each(|job| _ = catch_unwind(AssertUnwindSafe(job)));
    });
    let (sender, queue) = mpsc::channel();
    let (open, session, settings, config_errors, analysis_count) = Default::default();
    let runtime = Handle::current();
    let mut documents = Documents {
        open,
        session,
        settings,
        config_errors,
        analysis_count,
        live_name_bytes: Some(0),
        checker,
        runtime,
        notifier,
    };
    tokio::task::spawn_blocking(move || {
        let mut last_poll = Instant::now();
        loop {
            let first = match queue.recv_timeout(CONFIG_POLL_INTERVAL) {
                Err(RecvTimeoutError::Disconnected) => break,
                received => received.ok(),
            };
            let poll = (last_poll.elapsed() >= CONFIG_POLL_INTERVAL).then(|| {
                last_poll = Instant::now();
                Message::ReloadConfig
            });
            // A burst of edits is analyzed once.
            for message in poll.into_iter().chain(first).chain(queue.try_iter()) {
                _ = catch_unwind(AssertUnwindSafe(|| documents.handle_message(message)));
            }
            documents.collect_names_if_needed();
            documents.analyze_dirty_documents();
        }
    });
    DocumentQueue { sender, pending_edits_by_uri: Arc::default() }
}

impl Documents {
    fn handle_message(&mut self, message: Message) {
        match message {
            Message::Initialize(session) => self.session = session,
            Message::Configure(settings) => {
                self.settings = Arc::new(settings);
                self.update_options();
            }
            Message::ReloadConfig => self.update_options(),
            Message::Open(item, pending_edits) => self.open_document(item, pending_edits),
            Message::Change(change) => self.apply_change(change),
            Message::MarkOutOfSync(uri) => self.mark_out_of_sync(&uri),
            Message::Close(uri) => {
                self.remove_document(&uri);
                self.release_memory();
                self.notifier.publish_diagnostics(PublishDiagnosticsParams::new(uri, vec![], None));
            }
            Message::ListOpen(reply) => _ = reply.send(self.open.keys().cloned().collect()),
            Message::Snapshot(request) => self.send_snapshot(request),
        }
    }

    fn open_document(&mut self, item: TextDocumentItem, pending_edits: PendingEditCount) {
        let TextDocumentItem { uri, language_id, version, text } = item;
        self.remove_document(&uri);
        let declared_language = matches!(&*language_id, "fir" | "mlir").then_some(Language::Fir);
        let language = declared_language.or(Language::from_path(uri.path())).unwrap_or_default();
        let options = self.resolve_options(&ConfigCache::default(), &uri);
        let open = OpenDocument {
            document: Document::new_unanalyzed(text, language, options),
            version,
            is_dirty: true,
            is_out_of_sync: false,
            pending_edits,
            edit_lock: Arc::default(),
            token_cache: TokenCache::default(),
        };
        self.open.insert(uri, open);
    }

    /// Once this returns, no more diagnostics of the document are published.
    fn remove_document(&mut self, uri: &Url) {
        if let Some(mut open) = self.open.remove(uri) {
            open.release_snapshots();
        }
    }

    /// Returns free pages to the operating system. Only the thread that owns a page can do so.
    fn release_memory(&self) {
        let collect = || mimalloc::collect(true);
        rayon::spawn_broadcast(move |_| collect());
        _ = self.checker.try_send(Box::new(collect));
        self.runtime.spawn(async move { collect() });
        collect();
    }

    fn resolve_options(&mut self, cache: &ConfigCache, uri: &Url) -> DocumentOptions {
        let path = if uri.scheme() == "file" { uri.to_file_path().ok() } else { None };
        let config = path.map(|path| resolve_config(cache, &path)).transpose();
        let config = config.unwrap_or_else(|message| {
            self.notifier.show_once(MessageType::ERROR, &message);
            self.config_errors.insert(message);
            None
        });
        self.settings.build_options(uri, config.unwrap_or_default())
    }

    /// Reads the `irlens.toml` files again, and reloads each document whose options have changed.
    fn update_options(&mut self) {
        let (cache, old_errors) = (ConfigCache::default(), std::mem::take(&mut self.config_errors));
        for uri in Vec::from_iter(self.open.keys().cloned()) {
            let options = self.resolve_options(&cache, &uri);
            if let Some(open) = self.open.get_mut(&uri)
                && *open.document.options() != options
            {
                open.reload(options);
            }
        }
        for message in old_errors.difference(&self.config_errors) {
            self.notifier.allow_repeat(message);
        }
    }

    fn apply_change(&mut self, change: DidChangeTextDocumentParams) {
        let Some(open) = self.open.get_mut(&change.text_document.uri) else { return };
        open.pending_edits.remove_edit();
        // Even with no edits, the last version's diagnostics must not come after this one's.
        open.release_snapshots();
        (open.version, open.is_dirty) = (change.text_document.version, true);
        for change in change.content_changes {
            open.is_out_of_sync &= change.range.is_some();
            let range = match change.range {
                Some(range) => from_proto::convert_document_range(
                    &open.document,
                    self.session.encoding(),
                    range,
                ),
                None => TextRange::up_to(open.document.end()),
            };
            open.document.edit_text(range, &change.text);
        }
    }

    fn mark_out_of_sync(&mut self, uri: &Url) {
        if let Some(open) = self.open.get_mut(uri)
            && !std::mem::replace(&mut open.is_out_of_sync, true)
        {
            self.notifier.show(MessageType::ERROR, &to_proto::format_out_of_sync_error(uri));
        }
    }

    fn send_snapshot(&mut self, request: SnapshotRequest) {
        let SnapshotRequest { uri, scope, cancellation, reply } = request;
        let Some(open) = self.open.get(&uri) else { return };
        if reply.is_closed() {
            return;
        }
        let is_preemptible =
            scope == RequestScope::WholeDocument && open.document.end() > LARGE_DOCUMENT_SIZE;
        let interrupt = if is_preemptible { open.pending_edits.clone() } else { cancellation };
        self.analyze_document(&uri, &interrupt);

        let open = &self.open[&uri];
        let mut snapshot = self.create_snapshot(&uri);
        if !is_preemptible {
            snapshot.edit_guard = open.edit_lock.clone().try_read_owned().ok();
        }
        _ = reply.send((!open.is_dirty).then_some(snapshot));
    }

    fn analyze_dirty_documents(&mut self) {
        let dirty = self.open.iter().filter(|(_, open)| open.is_dirty);
        let dirty =
            Vec::from_iter(dirty.map(|(uri, open)| (uri.clone(), open.pending_edits.clone())));
        for (uri, pending_edits) in dirty {
            self.analyze_document(&uri, &pending_edits);
        }
        if self.open.values().all(|open| !open.is_dirty) {
            self.live_name_bytes.get_or_insert(get_interner_statistics().recyclable_name_bytes);
        }
    }

    /// Frees the names of earlier versions and closed files, once they are over the limit.
    ///
    /// A database keeps alive every name that is interned during its lifetime, so each open document
    /// is reloaded first. The limit grows with the text, which amortizes that cost.
    fn collect_names_if_needed(&mut self) {
        let Some(live_name_bytes) = self.live_name_bytes else { return };
        let text_size: usize =
            self.open.values().map(|open| usize::from(open.document.end())).sum();
        let limit = NAME_BYTES_MARGIN + text_size.max(2 * live_name_bytes);
        if get_interner_statistics().recyclable_name_bytes <= limit {
            return;
        }
        for open in self.open.values_mut() {
            open.reload(open.document.options().clone());
        }
        irlens_base::collect_unused_names();
        self.live_name_bytes = None;
    }

    /// Refreshes a dirty document and starts its diagnostics. If `interrupt` becomes non-empty, the
    /// document may stay dirty.
    fn analyze_document(&mut self, uri: &Url, interrupt: &PendingEditCount) {
        let Some(open) = self.open.get_mut(uri).filter(|open| open.is_dirty) else { return };
        // After a panic the text is still right, and the next edit tries again.
        let outcome =
            catch_unwind(AssertUnwindSafe(|| open.document.refresh_until_edited(interrupt)));
        open.is_dirty = outcome.as_ref().is_err_and(|cause| cause.is::<Cancelled>());
        if outcome.is_err() {
            return;
        }

        self.analysis_count += 1;
        let releases_memory = self.analysis_count.is_multiple_of(ANALYSES_PER_COLLECTION);
        if releases_memory {
            mimalloc::collect(true);
        }
        // The next edit cancels this job, or waits for it, so versions are published in order.
        let snapshot = self.create_snapshot(uri);
        let job: Job = Box::new(move || {
            publish_diagnostics(snapshot);
            if releases_memory {
                mimalloc::collect(true);
            }
        });
        if let Err(TrySendError::Full(job) | TrySendError::Disconnected(job)) =
            self.checker.try_send(job)
        {
            self.runtime.spawn_blocking(job);
        }
    }

    /// Panics if `uri` is not open.
    fn create_snapshot(&self, uri: &Url) -> Snapshot {
        let open = &self.open[uri];
        Snapshot {
            uri: uri.clone(),
            version: open.version,
            document: open.document.clone(),
            is_out_of_sync: open.is_out_of_sync,
            session: self.session.clone(),
            settings: self.settings.clone(),
            notifier: self.notifier.clone(),
            token_cache: open.token_cache.clone(),
            edit_guard: None,
        }
    }
}

fn publish_diagnostics(snapshot: Snapshot) {
    let reported = irlens_ide::collect_diagnostics(&snapshot.document);
    let diagnostics =
        reported.iter().map(|item| to_proto::convert_diagnostic(&snapshot, item)).collect();
    let (uri, version) = (snapshot.uri.clone(), Some(snapshot.version));
    snapshot.notifier.publish_diagnostics(PublishDiagnosticsParams::new(uri, diagnostics, version));
}
