//! Prints a graph in Graphviz's DOT.

use std::{
    fmt,
    fmt::{Display, Formatter},
};

use super::{Graph, Node, RowStyle};

impl Display for Graph {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let note =
            self.note.as_deref().map_or_default(|note| format!("<br/>{}", HtmlEscaped(note)));
        writeln!(f, "digraph {{\n  label=<{}{note} >;\n  labelloc=t;", HtmlEscaped(&self.title))?;
        writeln!(f, "  node [shape=box, fontname=monospace];")?;
        let mut members = vec![Vec::new(); self.groups.len() + 1];
        let mut inner = members.clone();
        let slot = |group: Option<usize>| group.map_or(0, |group| group + 1);
        self.nodes
            .iter()
            .enumerate()
            .for_each(|(index, node)| members[slot(node.group)].push(index));
        self.groups
            .iter()
            .enumerate()
            .for_each(|(index, group)| inner[slot(group.parent)].push(index));
        // `None` closes a group.
        let mut pending = vec![Some(0)];
        while let Some(next) = pending.pop() {
            let Some(slot) = next else {
                writeln!(f, "  }}")?;
                continue;
            };
            if slot > 0 {
                let label = HtmlEscaped(&self.groups[slot - 1].label);
                writeln!(f, "  subgraph cluster_{slot} {{ label=<{label} >; style=dashed;")?;
                pending.push(None);
            }
            members[slot].iter().try_for_each(|&index| write_node(f, index, &self.nodes[index]))?;
            pending.extend(inner[slot].iter().rev().map(|group| Some(group + 1)));
        }
        for edge in &self.edges {
            write!(f, "  n{} -> n{}", edge.from, edge.to)?;
            if !edge.label.is_empty() {
                write!(f, " [label=<{}>]", HtmlEscaped(&edge.label))?;
            }
            writeln!(f, "{};", if edge.back { " [style=dashed]" } else { "" })?;
        }
        f.write_str("}")
    }
}

fn write_node(f: &mut Formatter, index: usize, node: &Node) -> fmt::Result {
    write!(f, "  n{index} [label=<")?;
    for row in node.rows.iter().filter(|row| !row.text.is_empty()) {
        let color = match row.style {
            RowStyle::Plain => "black",
            RowStyle::Muted => "gray40",
            RowStyle::Good => "darkgreen",
            RowStyle::Bad => "firebrick",
        };
        write!(f, r#"<font color="{color}">{}</font><br align="left"/>"#, HtmlEscaped(&row.text))?;
    }
    writeln!(f, " >];")
}

/// Text inside an HTML-like label. Graphviz also expands `\N` and the like there.
struct HtmlEscaped<'a>(&'a str);

impl Display for HtmlEscaped<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.0.chars().try_for_each(|c| match c {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '"' => f.write_str("&quot;"),
            '\\' => f.write_str("\\\\"),
            _ if c.is_control() => f.write_str(" "),
            _ => write!(f, "{c}"),
        })
    }
}
