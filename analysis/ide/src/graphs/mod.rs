//! The graphs that `irlens graph` prints as DOT and that editors draw.

mod builder;
mod dot;
mod fir;
mod llvm;
mod neighborhood;
pub mod storage_map;
mod tbaa;

use irlens_base::wording::format_omitted;
use irlens_db::{Document, FunctionFilter, Language};
use serde::Serialize;

pub struct GraphKind {
    pub name: &'static str,
    pub language: Language,
    /// With `FunctionFilter::Cursor`, a large graph is reduced to the cursor's neighborhood.
    pub build: fn(&Document, FunctionFilter) -> Vec<Graph>,
}

pub const GRAPHS: &[GraphKind] = &[
    GraphKind { name: "cfg", language: Language::Llvm, build: llvm::build_cfgs },
    GraphKind { name: "dominators", language: Language::Llvm, build: llvm::build_dominator_trees },
    GraphKind { name: "cfg", language: Language::Fir, build: fir::build_cfgs },
    GraphKind { name: "dominators", language: Language::Fir, build: fir::build_dominator_trees },
    GraphKind { name: "tbaa", language: Language::Llvm, build: tbaa::build_tbaa_graphs },
    GraphKind { name: "tbaa", language: Language::Fir, build: fir::build_tbaa_graphs },
];

#[derive(Clone, Debug, Default, Serialize)]
pub struct Graph {
    pub title: String,
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    /// Boxes around nodes, such as loops.
    pub groups: Vec<Group>,
    /// Describes the omitted nodes, if any.
    pub note: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Node {
    /// The first is the node's heading.
    pub rows: Vec<Row>,
    /// An index into `Graph::groups`.
    pub group: Option<usize>,
    /// The node contains the cursor, or is the entity at the cursor.
    pub current: bool,
    /// The number of rows that [`Node::push_row`] omitted. The last row states it.
    #[serde(skip)]
    pub omitted_row_count: usize,
}

impl Node {
    /// Adds `row`, unless `limit` rows already follow the heading. Then it is only counted.
    pub(super) fn push_row(&mut self, row: Row, limit: usize) {
        if self.rows.len() <= limit {
            return self.rows.push(row);
        }
        let line = if self.omitted_row_count > 0 {
            self.rows.pop().and_then(|last_row| last_row.line)
        } else {
            row.line
        };
        self.omitted_row_count += 1;
        self.rows.push(Row {
            text: format_omitted(self.omitted_row_count),
            line,
            style: RowStyle::Muted,
        });
    }
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Row {
    pub text: String,
    /// The 1-based line that the row links to.
    pub line: Option<u32>,
    #[serde(rename = "tone")]
    pub style: RowStyle,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum RowStyle {
    #[default]
    Plain,
    Muted,
    /// A load that can be speculated.
    Good,
    /// A load that cannot.
    Bad,
}

/// `from` and `to` are indices into `Graph::nodes`.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub label: String,
    /// Whether this is a loop's back edge.
    pub back: bool,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Group {
    pub label: String,
    pub parent: Option<usize>,
}
