//! Text edits that preserve the surrounding lines, indentation and comments.
//!
//! Only [`get_line_range`] searches for the start of a line, so a function on a single line is not
//! quadratic.

use irlens_base::{Edit, TextRange, TextSize};
use irlens_syntax::ll;

const HORIZONTAL_WHITESPACE: [char; 2] = [' ', '\t'];
const LINE_BREAKS: [char; 2] = ['\n', '\r'];

/// Splits `text` at its last line ending, which is LF, CRLF or a lone CR, and omits that ending.
fn split_last_line(text: &str) -> Option<(&str, &str)> {
    let (before, line) = text.rsplit_once(LINE_BREAKS)?;
    let is_line_feed = text[before.len()..].starts_with('\n');
    Some((if is_line_feed { before.trim_suffix('\r') } else { before }, line))
}

/// The line around `offset`, without its line ending.
pub(super) fn get_line_range(text: &str, offset: TextSize) -> TextRange {
    let (before, after) = text.split_at(offset.into());
    let (head, tail) = (before.rsplit(LINE_BREAKS).next(), after.split(LINE_BREAKS).next());
    TextRange::new(
        offset - TextSize::of(head.unwrap_or("")),
        offset + TextSize::of(tail.unwrap_or("")),
    )
}

/// The whitespace before `offset`, if nothing else precedes it on its line.
pub(super) fn get_indentation(text: &str, offset: TextSize) -> Option<&str> {
    let before = &text[..offset.into()];
    let code = before.trim_end_matches(HORIZONTAL_WHITESPACE);
    (code.is_empty() || code.ends_with(LINE_BREAKS)).then(|| &before[code.len()..])
}

/// The whitespace and the `;` comment after `offset`, if no code follows on its line.
pub(super) fn get_line_trailer(text: &str, offset: TextSize) -> Option<&str> {
    let after = &text[offset.into()..];
    let ends_line = after
        .trim_start_matches(HORIZONTAL_WHITESPACE)
        .chars()
        .next()
        .is_none_or(|next| ";\r\n".contains(next));
    ends_line
        .then(|| &after[..memchr::memchr2(b'\r', b'\n', after.as_bytes()).unwrap_or(after.len())])
}

/// The start of the line before `line_start`, if that line is blank.
pub(super) fn find_blank_line_before(text: &str, line_start: TextSize) -> Option<TextSize> {
    let previous_lines =
        split_last_line(&text[..line_start.into()]).filter(|(_, line)| line.is_empty())?.0;
    let previous_lines = previous_lines.trim_end_matches(HORIZONTAL_WHITESPACE);
    previous_lines.ends_with(LINE_BREAKS).then(|| TextSize::of(previous_lines))
}

/// The start of the comment lines directly above the token that follows `gap`.
pub(super) fn find_leading_comments(text: &str, gap: TextRange) -> TextSize {
    let mut start = gap.end();
    let mut before = if text[gap].contains("/*") { "" } else { &text[gap] };
    while let Some((previous_lines, _)) = split_last_line(before)
        && let Some((_, line)) = split_last_line(previous_lines)
        && line.trim_start().starts_with(';')
    {
        start = gap.start() + TextSize::of(previous_lines) - TextSize::of(line.trim_start());
        before = previous_lines;
    }
    start
}

/// Removes the whole tokens at `range`, preserving comments. A line that becomes empty is removed.
pub(super) fn remove_tokens(text: &str, range: TextRange) -> Edit {
    let comments = collect_comments(&text[range]);
    let ends_line = get_line_trailer(text, range.end()).is_some_and(|rest| rest.trim().is_empty());
    match comments.trim_end() {
        "" => delete_range(text, range),
        trimmed if ends_line => Edit::replace(range, trimmed),
        _ => Edit::replace(range, comments),
    }
}

/// Removes the top-level item at `range`, and the blank line before it.
pub(super) fn remove_item(text: &str, range: TextRange) -> Edit {
    extend_to_blank_line(text, remove_tokens(text, range))
}

/// Extends the removal of whole lines to an empty line above them.
pub(super) fn extend_to_blank_line(text: &str, mut edit: Edit) -> Edit {
    if text[edit.range].ends_with(LINE_BREAKS)
        && let Some(previous_lines) = find_blank_line_before(text, edit.range.start())
    {
        edit.range = edit.range.cover_offset(previous_lines);
    }
    edit
}

/// Deletes `range` including its comments, and its line if that becomes empty.
pub(super) fn delete_range(text: &str, range: TextRange) -> Edit {
    let after = &text[range.end().into()..];
    let next = after.trim_start_matches(HORIZONTAL_WHITESPACE);
    let next_line = next
        .strip_prefix("\r\n")
        .or(next.strip_prefix(LINE_BREAKS))
        .or(next.is_empty().then_some(""));
    let get_offset_of = |rest: &str| range.end() + TextSize::of(&after[..after.len() - rest.len()]);
    Edit::delete(match get_indentation(text, range.start()).zip(next_line) {
        Some((indent, rest)) => {
            TextRange::new(range.start() - TextSize::of(indent), get_offset_of(rest))
        }
        None => TextRange::new(range.start(), get_offset_of(next)),
    })
}

/// The comments between the tokens of `code`, concatenated.
pub(super) fn collect_comments(code: &str) -> String {
    let mut comments = String::new();
    if !code.contains([';', '/']) {
        return comments;
    }
    let mut end = 0;
    for token in ll::lex(code) {
        comments.push_str(code[end..token.start as usize].trim_start());
        end = token.end as usize;
    }
    comments
}

/// Extends `range`, an attachment or a list element, to the preceding comma. Lexing starts at
/// `owner_start`.
pub(super) fn extend_to_comma(text: &str, owner_start: TextSize, range: TextRange) -> TextRange {
    let before = &text[TextRange::new(owner_start, range.start())];
    let last = ll::lex(before).filter(|token| token.kind != ll::SyntaxKind::Eof).last();
    let start = match last {
        Some(comma) if comma.kind == ll::SyntaxKind::Comma => comma.start,
        Some(other) => other.end,
        None => return range,
    };
    TextRange::new(owner_start + TextSize::new(start), range.end())
}

/// Removes the list element at `range` with its comma. `scan_start` is a token boundary before that
/// comma.
pub(super) fn remove_list_element(text: &str, scan_start: TextSize, range: TextRange) -> Edit {
    let range = extend_to_comma(text, scan_start, range);
    let comments = collect_comments(&text[range]);
    Edit::replace(range, if comments.is_empty() { comments } else { format!(" {comments}") })
}

/// Inserts `line` before `offset`, with the indentation of the code at `offset`.
pub(super) fn prepend_line(text: &str, offset: TextSize, line: &str, line_ending: &str) -> Edit {
    prepend_indented_line(
        text,
        offset,
        get_indentation(text, offset).unwrap_or("  "),
        line,
        line_ending,
    )
}

pub(super) fn prepend_indented_line(
    text: &str,
    offset: TextSize,
    indent: &str,
    line: &str,
    line_ending: &str,
) -> Edit {
    match get_indentation(text, offset) {
        Some(existing_indent) => Edit::insert(
            offset - TextSize::of(existing_indent),
            [indent, line, line_ending].concat(),
        ),
        None => Edit::insert(offset, [line, line_ending, indent].concat()),
    }
}

/// Adds lines after the code that ends at `offset`, and after its comment.
pub(super) fn append_lines(
    text: &str,
    offset: TextSize,
    lines: &[String],
    line_ending: &str,
) -> Edit {
    let added: String = lines.iter().flat_map(|line| [line_ending, line]).collect();
    match get_line_trailer(text, offset) {
        Some(rest) => Edit::insert(offset + TextSize::of(rest), added),
        None => Edit::insert(offset, added + line_ending),
    }
}
