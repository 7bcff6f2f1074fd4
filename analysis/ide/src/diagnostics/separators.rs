//! The part separators that `split-file` rejects.

use irlens_base::{Diagnostics, TextRange, TextSize, code};
use irlens_db::{Chunk, Document, SectionKind};
use rustc_hash::FxHashMap;

code! {
    /// `split-file` rejects this `;--- name` line, so the test fails before it runs any other tool.
    /// Each part needs a name of its own, with no white space before or after it.
    SPLIT_FILE_PART = "split-file-part", Error, ll:
        "; RUN: split-file %s %t\n;--- a.ll\n@x = global i8 0\n;--- a.ll\n@y = global i8 0";
}

/// The offset of the first separator with each name.
pub(super) struct SeparatorIndex<'a>(FxHashMap<&'a str, TextSize>);

impl<'a> SeparatorIndex<'a> {
    pub(crate) fn from_document(document: &'a Document) -> Self {
        let mut first_offsets = FxHashMap::default();
        for chunk in document.sections().filter_map(|section| section.marker()) {
            if let Some(name) = get_raw_name(chunk) {
                first_offsets.entry(name).or_insert(chunk.start());
            }
        }
        SeparatorIndex(first_offsets)
    }

    pub(crate) fn check_chunk(&self, document: &Document, chunk: Chunk, out: &mut Diagnostics) {
        let Some(name) = get_raw_name(chunk) else { return };
        let problem = match self.0.get(name) {
            _ if name.is_empty() => "the part has no name".to_owned(),
            _ if name.trim() != name => {
                "the part's name has white space before or after it".to_owned()
            }
            Some(&first) if first != chunk.start() => {
                format!(
                    "the part `{name}` is already defined on line {}",
                    document.get_line_number(first)
                )
            }
            _ => return,
        };
        let range = TextRange::up_to(TextSize::of(chunk.text().trim_end()));
        out.report(&SPLIT_FILE_PART, range, format!("`split-file` rejects this line: {problem}"));
    }
}

/// The untrimmed name in `chunk`, if it is a `split-file` separator.
fn get_raw_name(chunk: Chunk<'_>) -> Option<&str> {
    let section = chunk.section();
    let is_separator = matches!(section.kind(), SectionKind::SplitFile | SectionKind::Foreign)
        && section.marker()?.start() == chunk.start();
    if !is_separator {
        return None;
    }
    Some(chunk.text().lines().next()?.split_once("--- ")?.1)
}
