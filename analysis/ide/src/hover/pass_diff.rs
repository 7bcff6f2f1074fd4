//! The hover on the banner of a pass dump.

use irlens_base::{TextRange, TextSize};
use irlens_db::Document;

use super::Hover;
use crate::{
    pass_diff::{compute_pass_diff, find_dump_at},
    render::markdown,
};

/// A hover shows no more of a diff.
const MAX_DIFF_LINES: usize = 60;

/// The hover on a dump's banner.
pub(super) fn compute_hover(document: &Document, offset: TextSize) -> Option<Hover> {
    let section = find_dump_at(document, offset)?;
    let banner = section.marker().filter(|banner| banner.id == document.get_chunk_at(offset).id)?;
    let body = match compute_pass_diff(document, section) {
        Ok(diff) => {
            let shown: Vec<&str> = diff.lines().skip(2).take(MAX_DIFF_LINES).collect();
            let left = diff.lines().count().saturating_sub(MAX_DIFF_LINES + 2);
            let more = if left > 0 {
                format!("\n\n{left} more lines: see the code action.")
            } else {
                String::new()
            };
            markdown::format_code_block("diff", &shown.join("\n")) + &more
        }
        Err(reason) => format!("Nothing to show: {reason}."),
    };
    let range = TextRange::at(banner.start(), TextSize::of(banner.text().trim_end()));
    Some(Hover { range, markdown: format!("{}\n\n{body}", markdown::format_code(section.title())) })
}
