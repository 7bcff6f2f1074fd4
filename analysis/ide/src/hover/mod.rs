//! Hovers. Each file here writes one section; `irlens explain` prints the same text.

mod access;
mod fir;
mod flang_tag;
mod fragment;
mod keywords;
mod layout;
mod licm;
mod names;
mod pass_diff;
mod pointer;
mod speculation;
mod tbaa;
mod types;

use irlens_base::{TextRange, TextSize};
use irlens_db::{Document, Language};
use irlens_llvm::Inst;
use itertools::Itertools;

use crate::cursor::{
    fir::with_fir_cursor,
    llvm::{CursorContext, with_cursor},
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hover {
    pub range: TextRange,
    pub markdown: String,
}

/// Sections about a whole instruction. They show anywhere on it.
const INSTRUCTION_SECTIONS: &[fn(&CursorContext, Inst) -> Option<String>] = &[
    speculation::render_section,
    access::render_section,
    pointer::render_section,
    flang_tag::render_section,
];

/// Sections about the token under the cursor. Their ranges are relative to the chunk.
const TOKEN_SECTIONS: &[fn(&CursorContext) -> Option<Hover>] = &[
    layout::compute_specifier_hover,
    layout::compute_triple_hover,
    layout::compute_address_space_hover,
    types::compute_hover,
    names::compute_hover,
    keywords::compute_hover,
    pointer::compute_hover,
    tbaa::compute_hover,
    flang_tag::compute_hover,
];

pub fn compute_hover(document: &Document, offset: TextSize) -> Option<Hover> {
    if document.get_chunk_at(offset).lowered().is_none() {
        return pass_diff::compute_hover(document, offset);
    }
    match document.language() {
        Language::Llvm => with_cursor(document, offset, compute_llvm_hover),
        Language::Fir => with_fir_cursor(document, offset, fir::compute_hover),
    }
}

/// Returns the hover of the first token on `line` that has one.
pub fn compute_line_hover(document: &Document, line: TextRange) -> Option<Hover> {
    let text = document.slice(line);
    let starts_word = |&(index, c): &(usize, char)| {
        !c.is_whitespace() && (index == 0 || text[..index].ends_with([' ', '\t', '"']))
    };
    let word_starts = text.char_indices().filter(starts_word);
    word_starts
        .take(64)
        .find_map(|(index, _)| compute_hover(document, line.start() + TextSize::new(index as u32)))
}

fn compute_llvm_hover(cursor: &CursorContext) -> Option<Hover> {
    let (ranges, token): (Vec<_>, Vec<_>) = TOKEN_SECTIONS
        .iter()
        .filter_map(|section| section(cursor))
        .map(|hover| (hover.range, hover.markdown))
        .unzip();
    let inst = cursor.inst.filter(|inst| !inst.is_broken());
    let mut inst_sections: Vec<_> =
        INSTRUCTION_SECTIONS.iter().filter_map(|section| section(cursor, inst?)).collect();
    if !inst_sections.is_empty() {
        inst_sections.extend(fragment::describe_missing_context(cursor));
    }
    let range =
        ranges.first().copied().or(inst.filter(|_| !inst_sections.is_empty()).map(Inst::range))?;
    let is_on_opcode = inst.is_some_and(|inst| cursor.offset <= find_opcode_end(inst));
    let sections = if is_on_opcode { [inst_sections, token] } else { [token, inst_sections] };
    Some(Hover {
        range: cursor.to_absolute_range(range),
        markdown: sections.iter().flatten().map(|text| text.trim_end()).join("\n\n---\n\n"),
    })
}

/// Where an instruction's name and opcode end.
fn find_opcode_end(inst: Inst) -> TextSize {
    let name = inst.value().definition_range().filter(|name| *name != inst.range());
    let start = name.map_or(inst.range().start(), TextRange::end);
    let opcode = inst.opcode().name();
    let cursor = inst.body.text[TextRange::new(start, inst.range().end())].find(opcode);
    start + TextSize::new(cursor.map_or(0, |cursor| cursor + opcode.len()) as u32)
}
