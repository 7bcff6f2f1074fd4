//! Spaces and indents text as LLVM's printer does.
//!
//! Only the gaps between tokens change, so meaning and comments cannot. Lines are never joined, and
//! are split only to give each item, label, instruction and case its own.

use irlens_base::{Edit, TextRange, TextSize};
use irlens_db::Chunk;
use irlens_syntax::{
    ll,
    ll::{Cursor, Keyword, Opcode, SyntaxKind as K},
};

const MAX_BLANK_LINES: usize = 2;

const INSTRUCTION_INDENT: &str = "  ";

const CASE_INDENT: &str = "    ";

/// Of the second line of an `invoke`, and of the clauses of a `landingpad`.
const CLAUSE_INDENT: &str = "          ";

const PREDECESSORS_COLUMN: usize = 50;

/// The white space that precedes a token.
#[derive(Clone, Copy)]
enum Spacing {
    /// A line break and this indentation.
    Line(&'static str),
    /// This text. If the author broke the line here, the indentation stays as it is.
    Inline(&'static str),
    /// A space, or if the author broke the line here, this indentation.
    SpaceOrLine(&'static str),
    Preserve,
}

const NO_SPACE: Spacing = Spacing::Inline("");

const SPACE: Spacing = Spacing::Inline(" ");

/// A token, and the node that it is a child of.
#[derive(Clone, Copy)]
struct ChildToken<'a> {
    node: Cursor<'a>,
    parent: K,
    parent_text: &'a str,
}

struct Formatter<'a> {
    chunk: Chunk<'a>,
    text: &'a str,
    newline: &'a str,
    /// Edits outside it are dropped.
    edit_range: TextRange,
    previous: Option<ChildToken<'a>>,
    /// Set by a node for its first token.
    pending_spacing: Option<Spacing>,
    in_code: bool,
    /// Of the last instruction.
    opcode: Option<Opcode>,
    /// LLVM prints a space here, after the type of a phi that has no values.
    preserved_space: Option<TextSize>,
    edits: Vec<Edit>,
}

pub(super) fn format_chunk(
    chunk: Chunk,
    requested_range: TextRange,
    newline: &str,
) -> Result<Vec<Edit>, TextSize> {
    let (text, requested_range) = (chunk.text(), requested_range - chunk.start());
    let parse = chunk.get_ll_parse(requested_range);
    let touches = |item: &Cursor| item.range().intersect(requested_range).is_some();
    let items = parse.root().children().filter(touches);
    let checked_range = items.map(Cursor::range).fold(requested_range, TextRange::cover);
    if let Some(error) =
        parse.errors.iter().find(|error| checked_range.contains_inclusive(error.range.start()))
    {
        return Err(chunk.start() + error.range.start());
    }
    let mut formatter = Formatter {
        chunk,
        text,
        newline,
        edit_range: requested_range,
        previous: None,
        pending_spacing: None,
        in_code: false,
        opcode: None,
        preserved_space: None,
        edits: Vec::new(),
    };
    formatter.format_node(parse.root());
    if formatter.previous.is_some() || text.ends_with('\n') {
        formatter.format_gap(TextSize::of(text), Spacing::Line(""));
    }
    Ok(formatter.edits.into_iter().map(|edit| edit.shift_by(chunk.start())).collect())
}

impl<'a> Formatter<'a> {
    /// The parser bounds the depth of trees, and so of this recursion.
    fn format_node(&mut self, node: Cursor<'a>) {
        if node.kind() == K::Block {
            self.chunk.unwind_if_cancelled();
        }
        for child in node.children() {
            let spacing = match (node.kind(), child.kind()) {
                (K::Module, _) | (K::Block, K::Label) | (K::Body | K::Fragment, K::RBrace) => {
                    Some(Spacing::Line(""))
                }
                (_, K::Inst) if child.text().starts_with('#') => Some(Spacing::Line(CASE_INDENT)),
                (_, K::Inst) | (K::Body, K::UseListOrder) => {
                    Some(Spacing::Line(INSTRUCTION_INDENT))
                }
                (_, K::Case) => Some(Spacing::Line(CASE_INDENT)),
                (K::Inst, K::RBracket) if self.opcode == Some(Opcode::Switch) => {
                    Some(Spacing::Line(INSTRUCTION_INDENT))
                }
                (K::Inst, K::Clause | K::Kw(Keyword::To) | K::Flag(ll::Flag::Cleanup)) => {
                    Some(Spacing::SpaceOrLine(CLAUSE_INDENT))
                }
                (_, K::Body) => Some(Spacing::SpaceOrLine("")),
                _ => None,
            };
            self.pending_spacing = spacing.or(self.pending_spacing);
            if child.is_token() {
                self.format_token(ChildToken {
                    node: child,
                    parent: node.kind(),
                    parent_text: node.text(),
                });
            } else {
                self.format_node(child);
            }
            let is_phi_type = self.opcode == Some(Opcode::Phi)
                && node.kind() == K::Inst
                && child.kind().is_type();
            if is_phi_type && node.find_child(K::Incoming).is_none() {
                self.preserved_space = Some(child.range().end());
            }
        }
        self.in_code &= !matches!(node.kind(), K::Body | K::Fragment);
    }

    fn format_token(&mut self, token: ChildToken<'a>) {
        let between = |previous| get_spacing(previous, token);
        let spacing =
            self.pending_spacing.take().or(self.previous.map(between)).unwrap_or(NO_SPACE);
        self.format_gap(token.node.range().start(), spacing);
        self.previous = Some(token);
        self.in_code |= matches!(token.parent, K::Body | K::Block | K::Inst);
        if let (K::Inst, K::Op(opcode)) = (token.parent, token.node.kind()) {
            self.opcode = Some(opcode);
        }
    }

    /// Formats the white space and comments between the previous token and `end`.
    fn format_gap(&mut self, end: TextSize, spacing: Spacing) {
        let start = self.previous.map_or(0.into(), |previous| previous.node.range().end());
        let gap = &self.text[TextRange::new(start, end)];
        if !gap.contains(['\n', ';']) {
            let expected = match spacing {
                _ if !is_blank(gap) => return,
                Spacing::Line(indent) if self.previous.is_none() => indent,
                Spacing::Line(indent) => {
                    return self.replace_text(start, gap, &[self.newline, indent].concat());
                }
                Spacing::Inline(text) => text,
                Spacing::SpaceOrLine(_) => " ",
                Spacing::Preserve => return,
            };
            return self.replace_text(start, gap, expected);
        }
        // A block comment may contain any text, and a lone carriage return ends a line.
        let is_plain = |line: &str| {
            let content = line.trim_start_matches([' ', '\t']);
            content.is_empty() || content.starts_with(';') && !content.contains('\r')
        };
        if gap.lines().all(is_plain) {
            self.format_multiline_gap(start, gap, spacing);
        }
    }

    /// Formats a gap of several lines.
    fn format_multiline_gap(&mut self, mut start: TextSize, gap: &str, spacing: Spacing) {
        let mut blank_lines = 0;
        for (index, line) in
            gap.split_inclusive('\n').chain(gap.ends_with('\n').then_some("")).enumerate()
        {
            let content = line.trim_start_matches([' ', '\t']);
            let blanks = &line[..line.len() - content.len()];
            let is_trailing = index == 0 && self.previous.is_some();
            blank_lines = if is_trailing || content.starts_with(';') { 0 } else { blank_lines + 1 };
            match spacing {
                Spacing::Line(indent) | Spacing::SpaceOrLine(indent) if content.is_empty() => {
                    self.replace_text(start, blanks, indent);
                }
                _ if content.is_empty() => {}
                _ if blank_lines > MAX_BLANK_LINES => self.replace_text(start, line, ""),
                _ if !content.starts_with(';') => self.replace_text(start, blanks, ""),
                _ if is_trailing => self.format_trailing_comment(start, blanks, content),
                // `CHECK:` lines, and the notes that compilers print, stay in the first column.
                Spacing::Line(_) if self.in_code && !blanks.is_empty() => {
                    self.replace_text(start, blanks, INSTRUCTION_INDENT);
                }
                _ => {}
            }
            start += TextSize::of(line);
            if content.starts_with(';') && !content.ends_with('\n') {
                self.replace_text(start, "", self.newline);
            }
        }
    }

    fn format_trailing_comment(&mut self, start: TextSize, blanks: &str, comment: &str) {
        let lists_predecessors =
            comment.starts_with("; preds =") || comment.starts_with("; No predecessors!");
        match self.previous {
            Some(ChildToken { node: label, parent: K::Block, .. }) if lists_predecessors => {
                let width = PREDECESSORS_COLUMN.saturating_sub(label.text().chars().count());
                self.replace_text(start, blanks, &" ".repeat(width.max(1)));
            }
            _ if blanks.is_empty() => self.replace_text(start, blanks, " "),
            _ => {}
        }
    }

    fn replace_text(&mut self, start: TextSize, old: &str, new: &str) {
        let range = TextRange::at(start, TextSize::of(old));
        let is_preserved = old == " " && new.is_empty() && self.preserved_space == Some(start);
        // Comparing empty strings with `==` takes a slow path in some C libraries.
        if !old.bytes().eq(new.bytes()) && !is_preserved && self.edit_range.contains_range(range) {
            self.edits.push(Edit::replace(range, new));
        }
    }
}

fn is_blank(gap: &str) -> bool {
    gap.bytes().all(|byte| matches!(byte, b' ' | b'\t'))
}

/// Returns the spacing between the adjacent tokens `left` and `right` of one statement.
fn get_spacing(left: ChildToken, right: ChildToken) -> Spacing {
    let is_packed = |token: ChildToken| matches!(token.parent, K::StringAttr | K::Attribute);
    let is_pair = |text: &str| text.starts_with("allocsize") || text.starts_with("vscale_range");
    match (left.node.kind(), right.node.kind()) {
        // LLVM prints `cc10`, and two spaces after some conventions.
        _ if left.parent == K::CallConv && left.node.text().starts_with("avr_") => {
            Spacing::Preserve
        }
        (K::Kw(Keyword::Cc), _) => Spacing::Preserve,
        _ if right.parent == K::Summary => Spacing::Preserve,
        (_, K::Comma | K::RParen | K::Star | K::Colon | K::RAngle) => NO_SPACE,
        (K::LParen | K::Bang | K::LAngle | K::Kw(Keyword::C), _) => NO_SPACE,
        (K::LBracket, K::RBracket) | (K::LBrace, K::RBrace) => NO_SPACE,
        (K::LBracket | K::LBrace, _) => get_bracket_spacing(left),
        (_, K::RBracket | K::RBrace) => get_bracket_spacing(right),
        (K::Comma, _) if is_packed(left) && is_pair(left.parent_text) => NO_SPACE,
        (K::Comma, _) => SPACE,
        (_, K::LParen) => match right.parent {
            K::FunctionType | K::ConstExpr | K::SplatConst | K::PtrAuth => SPACE,
            _ => NO_SPACE,
        },
        (K::Equals | K::Bar, _) if is_packed(left) => NO_SPACE,
        (_, K::Equals | K::Bar) if is_packed(right) => NO_SPACE,
        _ => SPACE,
    }
}

/// Returns the spacing on the inner side of a square or curly `bracket`.
fn get_bracket_spacing(bracket: ChildToken) -> Spacing {
    match bracket.parent {
        K::ArrayType | K::ArrayConst | K::MdTuple | K::Inst => NO_SPACE,
        _ => SPACE,
    }
}
