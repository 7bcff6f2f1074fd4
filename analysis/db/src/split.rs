//! Chooses tentative chunk boundaries, and finds the marker lines that begin a new module.

use std::ops::Range;

use irlens_syntax::{fir, ll};
use memchr::{memchr_iter, memmem};

use super::{DocumentOptions, Language};

/// The kind of marker that begins a module section.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SectionKind {
    /// The start of the file.
    Start,
    /// `;--- name`, in a test that runs `split-file`.
    SplitFile,
    /// MLIR's `// -----`.
    Divider,
    /// `*** IR Dump After ... ***`.
    PassDump,
    /// A `split-file` part or a dump in some other language, which is not read.
    Foreign,
}

/// The range of text that becomes one chunk.
pub(super) struct Segment {
    pub(super) range: Range<usize>,
    /// Set if the segment is the marker line of a section of this kind.
    pub(super) marker: Option<SectionKind>,
}

#[derive(Clone, Copy)]
pub(super) struct Splitter<'a> {
    pub(super) language: Language,
    pub(super) options: &'a DocumentOptions,
    pub(super) run_line_flags: RunLineFlags,
}

bitflags::bitflags! {
    /// The properties of a test's `RUN:` lines that determine its sections.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub(super) struct RunLineFlags: u8 {
        /// Without it, `;--- x` is an ordinary comment.
        const SPLIT_FILE = 1;
        /// A `RUN:` line passes the file to a tool, so it is a test and a dump banner is a comment.
        const READS_FILE = 2;
        /// Without it, MLIR's tools treat `// -----` as an ordinary comment.
        const SPLIT_INPUT_FILE = 4;
    }
}

impl RunLineFlags {
    pub(super) fn from_text(text: &str, language: Language) -> RunLineFlags {
        let mut flags = RunLineFlags::empty();
        let mut line_end = 0;
        for offset in memmem::find_iter(text.as_bytes(), "RUN:") {
            if offset < line_end {
                continue;
            }
            let line = find_line_range(text, offset);
            line_end = line.end;
            // A string constant may hold the same text.
            if text[line.start..offset].contains('"') {
                continue;
            }
            let command = &text[offset..line.end];
            for (word, flag) in [
                ("split-file", RunLineFlags::SPLIT_FILE),
                ("%s", RunLineFlags::READS_FILE),
                ("split-input-file", RunLineFlags::SPLIT_INPUT_FILE),
            ] {
                if command.contains(word) {
                    flags |= flag;
                }
            }
        }
        if language == Language::Fir { flags } else { flags - RunLineFlags::SPLIT_INPUT_FILE }
    }
}

impl Splitter<'_> {
    /// Splits `text`, which begins at the start of a line, into at least one segment.
    pub(super) fn split(self, text: &str) -> Vec<Segment> {
        let mut segments = Vec::new();
        let mut start = 0;
        for (line, kind) in self.find_markers(text) {
            self.split_code(text, start..line.start, &mut segments);
            start = line.end;
            segments.push(Segment { range: line, marker: Some(kind) });
        }
        self.split_code(text, start..text.len(), &mut segments);
        if segments.is_empty() {
            segments.push(Segment { range: 0..0, marker: None });
        }
        segments
    }

    /// Whether a chunk may begin with `text`.
    pub(super) fn starts_chunk(self, text: &str) -> bool {
        self.starts_item(text) || self.classify_marker(&text[find_line_range(text, 0)]).is_some()
    }

    fn starts_item(self, text: &str) -> bool {
        match self.language {
            Language::Llvm => ll::starts_item(text),
            Language::Fir => fir::starts_item(text),
        }
    }

    fn split_code(
        self,
        text: &str,
        Range { mut start, end }: Range<usize>,
        segments: &mut Vec<Segment>,
    ) {
        let size = self.options.chunk_size;
        while start < end {
            let find_item_starts = |bytes: Range<usize>| {
                let lines = memchr_iter(b'\n', &text.as_bytes()[bytes.clone()]);
                let starts = lines.map(move |offset| bytes.start + offset + 1);
                starts.filter(|&line| self.starts_item(&text[line..end]))
            };
            let target_end = end.min(start + size);
            let next = find_item_starts(target_end..end).next().unwrap_or(end);
            let boundary = if (next - start) / 4 > size {
                // A very large item gets its own chunk, so that edits to its neighbors do not
                // reparse it.
                find_item_starts(start..target_end).next_back().unwrap_or(next)
            } else if end - next > size / 2 {
                next
            } else {
                // Absorbing a small remainder avoids splitting a chunk that grows by a few lines.
                end
            };
            segments.push(Segment { range: start..boundary, marker: None });
            start = boundary;
        }
    }

    fn find_markers(self, text: &str) -> Vec<(Range<usize>, SectionKind)> {
        let mut needles = vec![];
        match self.language {
            _ if self.options.plain => {}
            Language::Fir => needles.push("// -----"),
            Language::Llvm => needles.push("*** "),
        }
        if self.run_line_flags.contains(RunLineFlags::SPLIT_FILE) {
            needles.push("--- ");
        }
        let mut markers = Vec::new();
        for needle in needles {
            let finder = memmem::Finder::new(needle);
            let mut search_start = 0;
            while let Some(offset) = finder.find(&text.as_bytes()[search_start..]) {
                let line = find_line_range(text, search_start + offset);
                search_start = line.end;
                markers.extend(self.classify_marker(&text[line.clone()]).map(|kind| (line, kind)));
            }
        }
        markers.sort_by_key(|(line, _)| line.start);
        markers.dedup();
        markers
    }

    fn classify_marker(self, line: &str) -> Option<SectionKind> {
        if self.run_line_flags.contains(RunLineFlags::SPLIT_FILE)
            && let Some(name) = parse_split_file_name(line)
        {
            let is_foreign = match Language::from_path(name) {
                Some(language) => language != self.language,
                None => name.contains('.') || name == "gen",
            };
            return Some(if is_foreign { SectionKind::Foreign } else { SectionKind::SplitFile });
        }
        match self.language {
            _ if self.options.plain => None,
            _ if self.run_line_flags - RunLineFlags::SPLIT_FILE == RunLineFlags::READS_FILE => None,
            Language::Fir if line.starts_with("// -----// IR Dump") => {
                (!self.run_line_flags.contains(RunLineFlags::READS_FILE))
                    .then_some(SectionKind::PassDump)
            }
            Language::Fir => (line.trim() == "// -----").then_some(SectionKind::Divider),
            Language::Llvm if line.starts_with("# *** IR Dump") => Some(SectionKind::Foreign),
            Language::Llvm => {
                let banner = line.trim_prefix("; ");
                let is_banner =
                    banner.starts_with("*** IR ") || banner.starts_with("*** Final LLVM ");
                is_banner.then_some(SectionKind::PassDump)
            }
        }
    }
}

/// The name in a line such as `;--- a.ll`.
pub(super) fn parse_split_file_name(line: &str) -> Option<&str> {
    let rest = line.strip_prefix("//").or_else(|| line.get(1..))?;
    Some(rest.strip_prefix("--- ")?.trim())
}

/// The range of the line that contains `offset`, including its line ending.
fn find_line_range(text: &str, offset: usize) -> Range<usize> {
    let (before, after) = text.as_bytes().split_at(offset);
    let start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
    start..memchr::memchr(b'\n', after).map_or(text.len(), |newline| offset + newline + 1)
}
