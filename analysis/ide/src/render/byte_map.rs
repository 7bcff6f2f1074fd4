//! Draws a storage's members as text, one row each.

use std::{fmt::Write, ops::Range};

use irlens_base::wording::shorten_text;
use irlens_fir::storage::Storage;
use itertools::Itertools;

const MAX_ROWS: usize = 20;

/// The bar's width when every member is wide enough to see.
const BAR_WIDTH: u128 = 28;

const MAX_NAME_BYTES: usize = 24;

pub(crate) fn draw_members(storage: &Storage, current: Option<usize>) -> String {
    let count = storage.members.len();
    let first =
        current.unwrap_or(0).saturating_sub(MAX_ROWS / 2).min(count.saturating_sub(MAX_ROWS));
    let shown = first..count.min(first + MAX_ROWS);
    let members = &storage.members[shown.clone()];
    let segments = compute_segments(storage, shown.clone());

    let rows = members.iter().map(|member| {
        let name: String = member.name().chars().filter(|c| !c.is_control()).collect();
        let name = shorten_text(&name, MAX_NAME_BYTES);
        let bytes = match member.size {
            Some(0) => "no bytes".to_owned(),
            Some(_) => format!("{} to {}", member.offset, member.end.saturating_sub(1)),
            None => format!("{} to ?", member.offset),
        };
        (name, bytes)
    });
    let rows: Vec<_> = rows.collect();
    let name_width = rows.iter().map(|row| row.0.chars().count()).max().unwrap_or(0);
    let bytes_width = rows.iter().map(|row| row.1.len()).max().unwrap_or(0);

    let mut text = String::new();
    if shown.start > 0 {
        let _ = writeln!(text, "  ({} members before)", shown.start);
    }
    for ((index, member), (name, bytes)) in shown.clone().zip(members).zip(rows) {
        let cell = |(bytes, width): &(Range<u64>, usize)| {
            if member.offset <= bytes.start && bytes.end <= member.end { "█" } else { "·" }
                .repeat(*width)
        };
        let bar: String = segments.iter().map(cell).collect();
        let mark = if Some(index) == current { '>' } else { ' ' };
        let subset =
            member.subset.map(|subset| format!("  subset {}", subset + 1)).unwrap_or_default();
        let target = if member.is_target { ", TARGET" } else { "" };
        let _ = writeln!(
            text,
            "{mark} {name:name_width$}  {bar}  {bytes:bytes_width$}{subset}{target}"
        );
    }
    if shown.end < count {
        let _ = writeln!(text, "  ({} members after)", count - shown.end);
    }
    text
}

/// Returns the byte ranges between member boundaries, each with a proportional, nonzero width.
fn compute_segments(storage: &Storage, shown: Range<usize>) -> Vec<(Range<u64>, usize)> {
    let ends = storage.members[shown].iter().flat_map(|member| [member.offset, member.end]);
    let cuts: Vec<u64> = ends.chain([0]).chain(storage.size).sorted().dedup().collect();
    let total = u128::from(cuts.last().copied().unwrap_or(0).max(1));
    let column = |byte: u64| (u128::from(byte) * BAR_WIDTH / total) as usize;
    cuts.iter()
        .tuple_windows()
        .map(|(&start, &end)| (start..end, (column(end) - column(start)).max(1)))
        .collect()
}
