//! Converts Markdown to plain text, for clients that do not render it.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

pub(super) fn strip_markdown(markdown: &str) -> String {
    let mut text = String::new();
    // The next item number of each enclosing list; `None` in a bulleted list.
    let mut lists: Vec<Option<u64>> = Vec::new();
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
        match event {
            Event::Text(content)
            | Event::Code(content)
            | Event::Html(content)
            | Event::InlineHtml(content) => text.push_str(&content),
            Event::SoftBreak | Event::HardBreak => text.push('\n'),
            Event::Start(Tag::List(first_number)) => lists.push(first_number),
            Event::Start(Tag::Item) => {
                append_line_breaks(&mut text, 1);
                text.push_str(&"  ".repeat(lists.len() - 1));
                match lists.last_mut() {
                    Some(Some(number)) => {
                        text.push_str(&format!("{number}. "));
                        *number += 1;
                    }
                    _ => text.push_str("- "),
                }
            }
            Event::End(TagEnd::List(_)) => {
                lists.pop();
                append_line_breaks(&mut text, if lists.is_empty() { 2 } else { 1 });
            }
            Event::End(TagEnd::TableCell) => text.push('\t'),
            Event::End(TagEnd::TableHead | TagEnd::TableRow) => append_line_breaks(&mut text, 1),
            Event::End(
                TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::CodeBlock | TagEnd::Table,
            ) => append_line_breaks(&mut text, 2),
            _ => {}
        }
    }
    text.trim_end().to_owned()
}

/// Makes a non-empty `text` end with at least `count` line breaks.
fn append_line_breaks(text: &mut String, count: usize) {
    text.truncate(text.trim_end_matches('\t').len());
    if !text.is_empty() {
        let existing_count = text.len() - text.trim_end_matches('\n').len();
        text.push_str(&"\n".repeat(count.saturating_sub(existing_count)));
    }
}
