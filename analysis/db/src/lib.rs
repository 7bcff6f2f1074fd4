//! The incremental database: one [`Document`] for each file.
//!
//! A document is a list of [`Chunk`]s, which are both its text store and its salsa inputs. Chunks
//! are grouped into [`ModuleSection`]s, each of which is one module. An edit replaces the chunks
//! that it overlaps; [`Document::refresh`] lowers those, and invalidates the diagnostics and
//! analyses that depend on a changed symbol.
//!
//! | To get | Use |
//! |---|---|
//! | Text, positions and edits | [`Document`], [`Position`] |
//! | Syntax trees, lowered items and diagnostics | [`Chunk`] |
//! | Symbol resolution and the data layout | [`ModuleSection`] |
//! | The cached analyses of a function | [`Chunk::with_function`], [`Chunk::storage_analysis`] |
//! | The functions that a report or graph covers | [`FunctionFilter`] |
//! | `RUN:` lines and FileCheck directives | [`lit`] |
//! | The lint results that hovers and fixes reuse | [`lints`] |

mod check;
mod chunk;
mod excerpt;
mod function;
mod function_filter;
pub mod lints;
pub mod lit;
mod position;
mod queries;
mod refresh;
mod split;
mod store;

use std::{
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

pub use chunk::{Chunk, ModuleSection};
pub use function::FunctionContext;
pub use function_filter::FunctionFilter;
use irlens_base::{ChunkId, TextRange, TextSize};
use irlens_target::LlvmVersion;
pub use position::{Encoding, Position};
use queries::Database;
pub use queries::QueryRunCounts;
use salsa::Database as _;
pub use salsa::{CancellationToken, Cancelled};
pub use split::SectionKind;

use crate::lit::LitScript;

/// The largest text that a document holds, in bytes. Offsets are 32 bits wide.
pub const MAX_TEXT_SIZE: usize = 1 << 31;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display)]
pub enum Language {
    #[default]
    #[strum(to_string = "LLVM IR")]
    Llvm,
    #[strum(to_string = "FIR")]
    Fir,
}

impl Language {
    /// The language that a file's extension names, if any.
    pub fn from_path(path: impl AsRef<Path>) -> Option<Language> {
        match path.as_ref().extension()?.to_ascii_lowercase().to_str()? {
            "ll" | "llir" => Some(Language::Llvm),
            "fir" | "hlfir" | "mlir" => Some(Language::Fir),
            _ => None,
        }
    }

    /// Whether `path` has the extension that all MLIR dialects share.
    pub fn is_mlir_path(path: impl AsRef<Path>) -> bool {
        path.as_ref().extension().is_some_and(|extension| extension.eq_ignore_ascii_case("mlir"))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DocumentOptions {
    /// Read the file as one module, as `llvm-as` does: no `split-file` sections, pass dumps or
    /// expected errors.
    pub plain: bool,
    /// Only the extension `.mlir` selected FIR, so the file may be in another MLIR dialect.
    pub may_be_other_dialect: bool,
    /// The triple of a module that names none.
    pub triple: String,
    /// The one release to check against. Without it, each module has a range of releases.
    pub llvm_version: Option<LlvmVersion>,
    /// The diagnostic codes that are disabled.
    pub allow: Vec<String>,
    /// The file's URI, for links in hovers. Without it, line numbers are plain text.
    pub uri: Option<String>,
    /// The approximate size of a chunk, in bytes. Results do not depend on it.
    pub chunk_size: usize,
}

impl DocumentOptions {
    /// Whether a chunk of `size` bytes exceeds twice `chunk_size`, which only a large item causes.
    fn is_oversized(&self, size: TextSize) -> bool {
        usize::from(size) / 2 > self.chunk_size
    }
}

impl Default for DocumentOptions {
    fn default() -> Self {
        // Smaller chunks make more of them to revalidate on each keystroke; larger ones make each
        // slower to recheck. At 32 KB both take well under a millisecond in a 100 MB file.
        DocumentOptions {
            plain: false,
            may_be_other_dialect: false,
            triple: String::new(),
            llvm_version: None,
            allow: vec![],
            uri: None,
            chunk_size: 32 << 10,
        }
    }
}

/// Counts the edits that are queued for a document. Clones share the count.
#[derive(Clone, Default)]
pub struct PendingEditCount(Arc<AtomicUsize>);

impl PendingEditCount {
    pub fn add_edit(&self) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }

    pub fn remove_edit(&self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
    }

    fn has_edits(&self) -> bool {
        self.0.load(Ordering::Relaxed) > 0
    }
}

/// One file. A clone is a snapshot for another thread: an edit cancels the work on every snapshot,
/// which unwinds with [`Cancelled`], and waits until they are dropped.
#[derive(Clone)]
pub struct Document {
    db: Database,
}

impl Document {
    pub fn new(text: impl Into<String>, language: Language, options: DocumentOptions) -> Document {
        let mut document = Document::new_unanalyzed(text.into(), language, options);
        document.refresh();
        document
    }

    /// Until [`Document::refresh`], only the text and positions may be read.
    pub fn new_unanalyzed(text: String, language: Language, options: DocumentOptions) -> Document {
        Document { db: Database::from_text(text, language, options) }
    }

    /// Cancels the work on every snapshot, and waits until they are dropped.
    pub fn cancel_snapshots(&mut self) {
        self.db.trigger_cancellation();
    }

    pub fn edit(&mut self, range: TextRange, text: &str) {
        self.edit_text(range, text);
        self.refresh();
    }

    /// Changes only the text, so that consecutive edits are analyzed once. Until
    /// [`Document::refresh`], only the text and positions may be read.
    pub fn edit_text(&mut self, range: TextRange, text: &str) {
        self.cancel_snapshots();
        if !self.db.try_splice(range, text) {
            let mut full_text = self.text();
            full_text.replace_range(std::ops::Range::<usize>::from(range), text);
            self.db = Database::from_text(full_text, self.language(), self.options().clone());
        }
    }

    /// Lowers the edited chunks, and invalidates the results that depend on changed symbols.
    pub fn refresh(&mut self) {
        self.refresh_until_edited(&PendingEditCount::default());
    }

    /// Like [`Document::refresh`], but once `pending_edits` is non-zero, lowering unwinds with
    /// [`Cancelled`]. The next refresh resumes the work.
    pub fn refresh_until_edited(&mut self, pending_edits: &PendingEditCount) {
        if self.db.store.sections.iter().any(|section| section.is_edited) {
            self.db.store_mut().pending_edits = pending_edits.clone();
            self.db.refresh();
        }
    }

    pub fn language(&self) -> Language {
        self.db.store.language
    }

    pub fn options(&self) -> &DocumentOptions {
        &self.db.store.options
    }

    /// The end offset of the text.
    pub fn end(&self) -> TextSize {
        self.chunks().next_back().map_or(0.into(), |last| last.range().end())
    }

    pub fn text(&self) -> String {
        self.slice(TextRange::up_to(self.end()))
    }

    pub fn slice(&self, range: TextRange) -> String {
        let mut text = String::with_capacity(range.len().into());
        for chunk in self.iter_chunks_in_range(range) {
            let overlap = chunk.range().intersect(range).unwrap_or_default();
            text.push_str(&chunk.text()[overlap - chunk.start()]);
        }
        text
    }

    /// The line ending that edits should use.
    pub fn line_ending(&self) -> &'static str {
        irlens_base::detect_line_ending(self.get_chunk_at(0.into()).text())
    }

    /// Every chunk, in order. There is always one.
    pub fn chunks(&self) -> impl DoubleEndedIterator<Item = Chunk<'_>> + ExactSizeIterator + Clone {
        self.db.store.order.iter().map(|&id| self.get_chunk(id))
    }

    /// The chunks that overlap or adjoin `range`.
    pub fn iter_chunks_in_range(
        &self,
        range: TextRange,
    ) -> impl DoubleEndedIterator<Item = Chunk<'_>> {
        let store = &self.db.store;
        let indices = store.find_chunk_index(range.start())..=store.find_chunk_index(range.end());
        store.order[indices].iter().map(|&id| self.get_chunk(id))
    }

    pub fn get_chunk_at(&self, offset: TextSize) -> Chunk<'_> {
        self.get_chunk(self.db.store.order[self.db.store.find_chunk_index(offset)])
    }

    pub fn get_chunk(&self, id: ChunkId) -> Chunk<'_> {
        Chunk::new(&self.db, id)
    }

    /// The file's modules, in order. Most files have one.
    pub fn sections(
        &self,
    ) -> impl DoubleEndedIterator<Item = ModuleSection<'_>> + ExactSizeIterator {
        (0..self.db.store.sections.len()).map(|index| ModuleSection::new(&self.db, index))
    }

    /// Applies `operation` to each chunk in `ids`, in parallel if there are enough of them.
    pub fn map_chunks<T: Send>(
        &self,
        ids: &[ChunkId],
        operation: impl Fn(Chunk) -> T + Sync,
    ) -> Vec<T> {
        self.db.map_chunks(ids, |db, id| operation(Chunk::new(db, id)))
    }

    /// Checks all unchecked chunks in parallel, so that [`Chunk::diagnostics`] is then cached.
    pub fn check(&self) {
        let store = &self.db.store;
        let mut unchecked = store.order.clone();
        unchecked.retain(|&id| store.get_slot(id).needs_check());
        self.map_chunks(&unchecked, |chunk| _ = (chunk.diagnostics(), chunk.comment_directives()));
    }

    /// The file's `RUN:` lines. It is empty unless the file is read as a lit test.
    pub fn lit_script(&self) -> LitScript {
        if self.options().plain {
            return LitScript::default();
        }
        let run_lines = self.chunks().flat_map(|chunk| &chunk.comment_directives().run_lines);
        LitScript::new(run_lines.map(String::as_str))
    }

    /// Cancels the work on this handle, and no other.
    pub fn cancellation_token(&self) -> CancellationToken {
        self.db.cancellation_token()
    }

    /// Unwinds with [`Cancelled`] if an edit or the client has canceled this snapshot.
    pub fn unwind_if_cancelled(&self) {
        self.db.unwind_if_revision_cancelled();
    }

    /// Returns and resets the number of times that each query has run.
    pub fn take_query_run_counts(&self) -> QueryRunCounts {
        std::mem::take(&mut self.db.store.run_counts.lock())
    }
}
