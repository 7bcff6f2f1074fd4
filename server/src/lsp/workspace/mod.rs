//! The symbols of the whole workspace: for searching, and for going from a `declare` to its definition.
//!
//! Open documents are queried directly. For every other file the index stores only names and
//! ranges, which a background thread updates.

mod progress;
mod scan;

use std::{
    collections::{BTreeMap, HashSet},
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError, mpsc},
    time::Duration,
};

use irlens_db::{Document, Encoding};
use irlens_ide::{SymbolKind, SymbolVisibility};
use lsp_types::{Location, MessageType, Range, SymbolInformation, Url};
use tokio::sync::watch;
use tower_lsp::{Client, jsonrpc::Result};

use self::scan::ScanRequest;
use super::{
    notifier::Notifier,
    session::{Session, Snapshot},
    to_proto,
};

const MAX_RESULTS: usize = 256;

/// A request waits this long for a scan, and then uses the partial index.
const SCAN_TIMEOUT: Duration = Duration::from_secs(2);

/// A global or a named type.
#[derive(Clone)]
pub(super) struct SymbolEntry {
    /// With its sigil.
    name: Box<str>,
    kind: SymbolKind,
    visibility: SymbolVisibility,
    range: Range,
}

#[derive(Clone)]
pub(super) enum SymbolQuery {
    /// Names that contain this text, ignoring ASCII case.
    Search(String),
    /// Externally visible definitions with exactly this name.
    Exported(String),
}

type SymbolsByFile = Mutex<BTreeMap<Url, Arc<[SymbolEntry]>>>;

pub(super) struct Workspace {
    files: Arc<SymbolsByFile>,
    directories: Mutex<Vec<PathBuf>>,
    scan_sender: mpsc::Sender<ScanRequest>,
    notifier: Notifier,
    session: Arc<Session>,
    /// The number of requested scans that have not finished.
    pending_scan_count: watch::Sender<usize>,
}

impl Workspace {
    pub(super) fn new(client: Client, notifier: Notifier, session: Arc<Session>) -> Workspace {
        let (files, pending_scan_count) = (Arc::<SymbolsByFile>::default(), watch::Sender::new(0));
        let scan_sender = scan::spawn_scanner(
            client,
            notifier.clone(),
            session.clone(),
            files.clone(),
            pending_scan_count.clone(),
        );
        Workspace {
            files,
            directories: Mutex::default(),
            scan_sender,
            notifier,
            session,
            pending_scan_count,
        }
    }

    pub(super) fn update_directories(&self, added: impl IntoIterator<Item = Url>, removed: &[Url]) {
        let mut directories = self.directories.lock().unwrap_or_else(PoisonError::into_inner);
        directories.retain(|directory| {
            !removed.iter().any(|uri| uri.to_file_path().as_ref() == Ok(directory))
        });
        directories.extend(added.into_iter().filter_map(|uri| uri.to_file_path().ok()));
        directories.sort();
        directories.dedup();
    }

    /// Reads, in the background, the files that are new or have changed.
    pub(super) fn scan_all(&self) {
        self.request_scan(None);
    }

    /// Like `scan_all`, for one file.
    pub(super) fn scan_file(&self, uri: &Url) {
        if let Ok(path) = uri.to_file_path() {
            self.request_scan(Some(path));
        }
    }

    fn request_scan(&self, only_file: Option<PathBuf>) {
        let directories = self.directories.lock().unwrap_or_else(PoisonError::into_inner).clone();
        self.pending_scan_count.send_modify(|count| *count += 1);
        _ = self.scan_sender.send(ScanRequest { directories, only_file });
    }

    /// Returns the best matches for `query` among `open`, the open documents' entries, and the
    /// index.
    pub(super) async fn find_symbols(
        &self,
        query: SymbolQuery,
        open: Vec<(Url, Vec<SymbolEntry>)>,
    ) -> Vec<SymbolInformation> {
        let mut pending_scan_count = self.pending_scan_count.subscribe();
        let scan = pending_scan_count.wait_for(|&count| count == 0);
        if tokio::time::timeout(SCAN_TIMEOUT, scan).await.is_err() {
            let message = "irlens is still indexing the workspace, so results may be incomplete.";
            self.notifier.show_once(MessageType::INFO, message);
        }
        let (files, session) = (self.files.clone(), self.session.clone());
        let search = move || {
            // Editors differ in which characters of a path they escape.
            let paths: HashSet<_> =
                open.iter().filter_map(|(uri, _)| uri.to_file_path().ok()).collect();
            let is_closed = |uri: &Url| !uri.to_file_path().is_ok_and(|path| paths.contains(&path));
            let files = files.lock().unwrap_or_else(PoisonError::into_inner);
            let open = open
                .iter()
                .flat_map(|(uri, entries)| entries.iter().map(move |entry| (uri, entry)));
            let indexed = files
                .iter()
                .flat_map(|(uri, entries)| entries.iter().map(move |entry| (uri, entry)));
            let rank = |(uri, entry)| Some((query.rank_entry(entry)?, uri, entry));
            let closed = indexed.filter_map(rank).filter(|(_, uri, _)| is_closed(uri));
            select_best_matches(&session, open.filter_map(rank).chain(closed))
        };
        let (mut symbols, match_count) =
            tokio::task::spawn_blocking(search).await.unwrap_or_default();
        if match_count > MAX_RESULTS
            && let Some(last) = symbols.last_mut()
        {
            last.container_name =
                Some(format!("{} more matches not shown", match_count - MAX_RESULTS));
            let message = format!("irlens shows only the best {MAX_RESULTS} matching symbols.");
            self.notifier.show_once(MessageType::INFO, &message);
        }
        symbols
    }
}

/// Returns at most `MAX_RESULTS` symbols, and the number of all matches.
fn select_best_matches<'a>(
    session: &Session,
    matches: impl Iterator<Item = (Rank, &'a Url, &'a SymbolEntry)>,
) -> (Vec<SymbolInformation>, usize) {
    let mut match_count = 0;
    let mut by_rank: BTreeMap<Rank, Vec<SymbolInformation>> = BTreeMap::new();
    for (rank, uri, entry) in matches {
        match_count += 1;
        let symbols = by_rank.entry(rank).or_default();
        if symbols.len() < MAX_RESULTS {
            let location = Location::new(uri.clone(), entry.range);
            let kind = to_proto::convert_symbol_kind(session.workspace_symbol_kinds(), entry.kind);
            symbols.push(to_proto::create_symbol(&entry.name, kind, location));
        }
    }
    (by_rank.into_values().flatten().take(MAX_RESULTS).collect(), match_count)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum MatchKind {
    Exact,
    Prefix,
    Substring,
}

/// Within one `MatchKind`, definitions sort before declarations.
type Rank = (MatchKind, bool);

impl SymbolQuery {
    /// `name` has no sigil.
    fn match_name(&self, name: &str) -> Option<MatchKind> {
        let pattern = match self {
            SymbolQuery::Exported(pattern) => {
                return (name == &pattern[1..]).then_some(MatchKind::Exact);
            }
            SymbolQuery::Search(text) => text.trim_start_matches(['@', '%']).as_bytes(),
        };
        if pattern.is_empty() {
            return Some(MatchKind::Substring);
        }
        let mut windows = name.as_bytes().windows(pattern.len());
        Some(match windows.position(|window| window.eq_ignore_ascii_case(pattern))? {
            0 if name.len() == pattern.len() => MatchKind::Exact,
            0 => MatchKind::Prefix,
            _ => MatchKind::Substring,
        })
    }

    fn rank_entry(&self, entry: &SymbolEntry) -> Option<Rank> {
        let is_candidate = matches!(self, SymbolQuery::Search(_))
            || entry.visibility == SymbolVisibility::Exported;
        if !is_candidate {
            return None;
        }
        let match_kind = self.match_name(entry.name.get(1..)?)?;
        Some((match_kind, entry.visibility == SymbolVisibility::Imported))
    }
}

/// The entries of an open document that may match.
pub(super) fn search_document(snapshot: &Snapshot, query: SymbolQuery) -> Result<Vec<SymbolEntry>> {
    let encoding = snapshot.session.encoding();
    Ok(collect_entries(&snapshot.document, encoding, |name| query.match_name(name).is_some()))
}

fn collect_entries(
    document: &Document,
    encoding: Encoding,
    name_filter: impl Fn(&str) -> bool + Sync,
) -> Vec<SymbolEntry> {
    let entries =
        irlens_ide::collect_exports(document, name_filter).into_iter().map(|export| SymbolEntry {
            name: export.name.into(),
            kind: export.kind,
            visibility: export.visibility,
            range: to_proto::convert_document_range(document, encoding, export.name_range),
        });
    entries.collect()
}
