//! A short reference to the words of LLVM IR, read from `llvm_keywords.txt`.
//!
//! There, `[section] #anchor` begins a section and `WORD... #anchor = summary` is an entry. The
//! anchors are the LangRef's; an entry without one takes its section's. An indented line gives the
//! form of the entry above, with `<placeholders>`.

use std::sync::LazyLock;

use irlens_syntax::ll::SyntaxKind as K;
use itertools::Itertools;

use crate::render::markdown;

const LANGREF: &str = "https://llvm.org/docs/LangRef.html";

#[derive(Clone, Copy)]
pub(crate) struct ReferenceEntry {
    pub section: &'static str,
    pub keyword: &'static str,
    /// In Markdown.
    pub summary: &'static str,
    anchor: &'static str,
    pub syntax: Option<&'static str>,
}

static ENTRIES: LazyLock<Vec<ReferenceEntry>> = LazyLock::new(|| {
    let mut entries: Vec<ReferenceEntry> = Vec::new();
    let (mut section, mut section_anchor) = ("", "");
    for line in include_str!("llvm_keywords.txt").lines() {
        if let Some((name, rest)) = line.strip_prefix('[').and_then(|header| header.split_once(']'))
        {
            (section, section_anchor) = (name, rest.trim_start_matches([' ', '#']));
        } else if let (Some(form), Some(last)) = (line.strip_prefix("  "), entries.last_mut()) {
            last.syntax = Some(form);
        } else if let Some((head, summary)) = line.split_once(" = ") {
            let (renderer, anchor) = head.split_once(" #").unwrap_or((head, section_anchor));
            let entry =
                |word| ReferenceEntry { section, keyword: word, summary, anchor, syntax: None };
            entries.extend(renderer.split(' ').map(entry));
        }
    }
    entries
});

pub(crate) fn iter_section(name: &str) -> impl Iterator<Item = &'static ReferenceEntry> {
    ENTRIES.iter().filter(move |entry| entry.section == name)
}

pub(crate) fn find_entry(section_name: &str, word: &str) -> Option<&'static ReferenceEntry> {
    iter_section(section_name).find(|entry| entry.keyword == word)
}

/// The entry for a token of this kind and text.
pub(crate) fn find_token_entry(kind: K, text: &str) -> Option<&'static ReferenceEntry> {
    let section = match kind {
        K::Op(_) => "instruction",
        K::Flag(_) => "flag",
        K::Attr(_) => "attribute",
        K::Predicate(_) => "predicate",
        K::RmwOp(_) => "atomic operation",
        K::Ordering(_) => "memory ordering",
        K::Linkage(_) => "linkage",
        K::Visibility(_) => "visibility",
        K::ConvName => "calling convention",
        K::MdName => "attachment",
        K::Md(_) => "metadata node",
        K::Kw(_) => return find_entry("keyword", text).or_else(|| find_entry("item", text)),
        _ => return None,
    };
    find_entry(section, text)
}

impl ReferenceEntry {
    /// The summary, and a link to the LangRef.
    pub(crate) fn render_documentation(&self) -> String {
        format!("{} [LangRef]({LANGREF}#{})", self.summary, self.anchor)
    }

    /// Renders the syntax, or else the keyword and its section, followed by the documentation.
    pub(crate) fn render_hover(&self) -> String {
        let heading = match self.syntax {
            Some(form) => markdown::format_code_block("llvm", form),
            None => format!("{} ({})", markdown::format_code(self.keyword), self.section),
        };
        format!("{heading}\n\n{}", self.render_documentation())
    }

    /// The form as a snippet. Placeholders of one name are typed together.
    pub(crate) fn build_snippet(&self) -> Option<String> {
        let mut pieces = self.syntax?.split('<');
        let mut snippet = pieces.next()?.to_owned();
        let pairs = pieces.filter_map(|piece| piece.split_once('>')).collect_vec();
        let names = pairs.iter().map(|(name, _)| name).unique().collect_vec();
        for (name, after) in &pairs {
            let stop = 1 + names.iter().position(|known| *known == name)?;
            snippet += &format!("${{{stop}:{name}}}{after}");
        }
        Some(snippet.replace("\\n", "\n"))
    }
}
