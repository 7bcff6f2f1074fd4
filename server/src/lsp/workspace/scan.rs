//! The thread that reads the workspace's files.

use std::{
    collections::HashMap,
    panic::catch_unwind,
    path::{Path, PathBuf},
    sync::{Arc, PoisonError, mpsc},
    time::SystemTime,
};

use irlens_db::{Document, DocumentOptions, Encoding, Language};
use lsp_types::{MessageType, Url};
use rayon::prelude::*;
use tokio::{runtime::Handle, sync::watch};
use tower_lsp::Client;

use super::{SymbolEntry, SymbolsByFile, collect_entries, progress::Progress};
use crate::{
    config::ConfigCache,
    files,
    lsp::{notifier::Notifier, session::Session, settings::resolve_config},
};

/// A larger file is searched only while it is open: indexing it would take memory and CPU time from
/// the open documents.
const MAX_FILE_SIZE: u64 = 32 << 20;

/// Files are read, and progress is reported, this many at a time.
const BATCH_SIZE: usize = 128;

/// A file is read again when its size or time differs.
type FileStamp = (u64, Option<SystemTime>);

pub(super) struct ScanRequest {
    pub(super) directories: Vec<PathBuf>,
    /// If set, no other file is examined.
    pub(super) only_file: Option<PathBuf>,
}

struct Scanner {
    notifier: Notifier,
    client: Client,
    session: Arc<Session>,
    runtime: Handle,
    files: Arc<SymbolsByFile>,
    stamps: HashMap<PathBuf, FileStamp>,
}

/// Starts the thread. Each request counts in `pending_scan_count` until it is done.
pub(super) fn spawn_scanner(
    client: Client,
    notifier: Notifier,
    session: Arc<Session>,
    files: Arc<SymbolsByFile>,
    pending_scan_count: watch::Sender<usize>,
) -> mpsc::Sender<ScanRequest> {
    let (sender, queue) = mpsc::channel::<ScanRequest>();
    let (runtime, stamps) = (Handle::current(), HashMap::new());
    let mut scanner = Scanner { client, notifier, session, runtime, files, stamps };
    tokio::task::spawn_blocking(move || {
        // A separate pool with half the cores, so that an edit never queues behind a scan.
        let thread_count =
            std::thread::available_parallelism().map_or(1, |count| count.get().div_ceil(2));
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(thread_count).stack_size(crate::STACK_SIZE);
        let Ok(pool) = pool.build() else { return };
        while let Ok(first) = queue.recv() {
            let requests: Vec<_> = std::iter::once(first).chain(queue.try_iter()).collect();
            // A full scan subsumes all earlier requests.
            let last_full_scan = requests.iter().rposition(|request| request.only_file.is_none());
            for request in &requests[last_full_scan.unwrap_or(0)..] {
                pool.install(|| scanner.scan(request));
            }
            pool.broadcast(|_| mimalloc::collect(true));
            pending_scan_count.send_modify(|count| *count -= requests.len());
        }
    });
    sender
}

impl Scanner {
    fn scan(&mut self, request: &ScanRequest) {
        let old_stamps = match &request.only_file {
            None => std::mem::take(&mut self.stamps),
            Some(path) => self.stamps.remove_entry(path).into_iter().collect(),
        };
        let is_first_scan = old_stamps.is_empty() && request.only_file.is_none();
        let stamps = self.collect_stamps(request);
        let changed = stamps.iter().filter(|&(path, stamp)| old_stamps.get(path) != Some(stamp));
        let changed: Vec<PathBuf> = changed.map(|(path, _)| path.clone()).collect();
        self.stamps.extend(stamps);

        let removed = old_stamps.keys().filter(|path| !self.stamps.contains_key(*path));
        for uri in removed.filter_map(|path| Url::from_file_path(path).ok()) {
            self.files.lock().unwrap_or_else(PoisonError::into_inner).remove(&uri);
        }

        // Progress is reported only for the first scan and for large updates.
        let needs_progress = changed.len() > BATCH_SIZE || is_first_scan && !changed.is_empty();
        let progress = (needs_progress && self.session.supports_progress())
            .then(|| Progress::begin_progress(&self.runtime, self.client.clone(), changed.len()));
        let encoding = self.session.encoding();
        for (index, batch) in changed.chunks(BATCH_SIZE).enumerate() {
            progress.iter().for_each(|progress| progress.report(index * BATCH_SIZE));
            let index_file = |path: &PathBuf| {
                Some((Url::from_file_path(path).ok()?, read_symbols(path, encoding)))
            };
            let indexed: Vec<_> = batch.par_iter().filter_map(index_file).collect();
            self.files.lock().unwrap_or_else(PoisonError::into_inner).extend(indexed);
        }
    }

    /// Returns the stamp of each file that `request` covers and that belongs in the index.
    fn collect_stamps(&self, request: &ScanRequest) -> HashMap<PathBuf, FileStamp> {
        let directories = request.directories.iter();
        let paths: Vec<PathBuf> = match &request.only_file {
            None => directories
                .flat_map(|directory| files::list_ir_files(directory))
                .flatten()
                .collect(),
            Some(file) => {
                directories.filter_map(|directory| find_unignored_file(directory, file)).collect()
            }
        };
        let (mut stamps, config_cache) = (HashMap::new(), ConfigCache::default());
        for path in paths {
            match resolve_config(&config_cache, &path) {
                Ok(config) if config.is_excluded => continue,
                Ok(_) => {}
                Err(message) => self.notifier.show_once(MessageType::ERROR, &message),
            }
            let Ok(metadata) = path.metadata() else { continue };
            if metadata.len() <= MAX_FILE_SIZE {
                stamps.insert(path, (metadata.len(), metadata.modified().ok()));
            } else if request.only_file.is_none() {
                let message = format!(
                    "irlens searches a file larger than {} MB only while it is open.",
                    MAX_FILE_SIZE >> 20
                );
                self.notifier.show_once(MessageType::INFO, &message);
            }
        }
        stamps
    }
}

/// Returns `file` if a scan of `directory` would find it. Only the ancestors of `file` are read.
fn find_unignored_file(directory: &Path, file: &Path) -> Option<PathBuf> {
    if !file.starts_with(directory) || Language::from_path(file).is_none() {
        return None;
    }
    let target = file.to_owned();
    let mut walk = ignore::WalkBuilder::new(directory);
    walk.require_git(false).filter_entry(move |entry| target.starts_with(entry.path()));
    walk.build().flatten().map(ignore::DirEntry::into_path).find(|path| path == file)
}

/// A file that cannot be read has no symbols.
fn read_symbols(path: &Path, encoding: Encoding) -> Arc<[SymbolEntry]> {
    let symbols = catch_unwind(|| {
        let text = files::read_lossy(path).ok()?;
        let document = Document::new(text, Language::from_path(path)?, DocumentOptions::default());
        Some(collect_entries(&document, encoding, |_| true))
    });
    symbols.ok().flatten().unwrap_or_default().into()
}
