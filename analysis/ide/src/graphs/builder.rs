//! The language-independent part of building a function's graph.

use irlens_base::{
    TextRange, TextSize,
    graph::{BlockId, Cfg, DominatorTree, Loop, LoopId},
};
use irlens_db::{Chunk, Document, FunctionFilter};
use rustc_hash::FxHashMap;

use super::{Edge, Graph, Group, Node, Row, RowStyle};

pub(super) const CFG_TITLE: &str = "Control flow";

pub(super) const DOMINATOR_TREE_TITLE: &str = "Dominator tree";

/// Maps the loops of one CFG to their indices in `Graph::groups`.
pub(super) type LoopGroups = FxHashMap<LoopId, usize>;

/// Offsets and ranges are relative to `chunk`.
pub(super) struct GraphBuilder<'d> {
    pub document: &'d Document,
    pub chunk: Chunk<'d>,
    pub cursor: Option<TextSize>,
    pub graph: Graph,
}

impl<'d> GraphBuilder<'d> {
    pub(super) fn new(
        document: &'d Document,
        chunk: Chunk<'d>,
        filter: FunctionFilter,
        title: String,
    ) -> Self {
        let cursor = filter.cursor().map(|offset| offset - chunk.start());
        GraphBuilder { document, chunk, cursor, graph: Graph { title, ..Graph::default() } }
    }

    /// Creates a row that links to the first line of `range`.
    pub(super) fn create_row(
        &self,
        text: impl Into<String>,
        range: TextRange,
        style: RowStyle,
    ) -> Row {
        let line = self.document.get_line_number(self.chunk.start() + range.start());
        Row { text: text.into(), line: Some(line), style }
    }

    /// Adds a node with the heading `text`, and returns its index.
    pub(super) fn add_node(
        &mut self,
        text: impl Into<String>,
        range: TextRange,
        group: Option<usize>,
    ) -> usize {
        let heading = self.create_row(text, range, RowStyle::Plain);
        self.graph.nodes.push(Node { rows: vec![heading], group, ..Node::default() });
        self.graph.nodes.len() - 1
    }

    pub(super) fn add_edge(&mut self, from: usize, to: usize, label: &str, is_back_edge: bool) {
        debug_assert!(from.max(to) < self.graph.nodes.len(), "edge to a missing node");
        self.graph.edges.push(Edge { from, to, label: label.to_owned(), back: is_back_edge });
    }

    /// Adds a group inside `parent`, and returns its index.
    pub(super) fn add_group(&mut self, label: String, parent: Option<usize>) -> usize {
        self.graph.groups.push(Group { label, parent });
        self.graph.groups.len() - 1
    }

    /// Returns the group of `inner_loop`, after adding it and its parents if `loop_groups` lacks them.
    /// `outer_group` contains the top-level loops, and is the result if `inner_loop` is `None`.
    pub(super) fn get_or_add_loop_group(
        &mut self,
        inner_loop: Option<Loop>,
        outer_group: Option<usize>,
        loop_groups: &mut LoopGroups,
        format_block: impl Fn(BlockId) -> String,
    ) -> Option<usize> {
        let ancestors = std::iter::successors(inner_loop, |child| child.parent());
        let new_loops: Vec<_> =
            ancestors.take_while(|ancestor| !loop_groups.contains_key(&ancestor.id)).collect();
        for new_loop in new_loops.into_iter().rev() {
            let label = format!("loop at {}", format_block(new_loop.header()));
            let parent = new_loop.parent().map(|parent| loop_groups[&parent.id]).or(outer_group);
            loop_groups.insert(new_loop.id, self.add_group(label, parent));
        }
        inner_loop.map(|inner_loop| loop_groups[&inner_loop.id]).or(outer_group)
    }

    /// Adds an edge from each block's immediate dominator. Node `i` is the block `blocks[i]`.
    pub(super) fn add_dominator_edges(&mut self, dominators: &DominatorTree, blocks: &[BlockId]) {
        debug_assert!(blocks.is_sorted() && blocks.len() == self.graph.nodes.len());
        for (to, &block) in blocks.iter().enumerate() {
            if let Some(from) =
                dominators.idom(block).and_then(|idom| blocks.binary_search(&idom).ok())
            {
                self.add_edge(from, to, "", false);
            }
        }
    }
}

pub(super) fn is_back_edge(
    cfg: &Cfg,
    dominators: &DominatorTree,
    from: BlockId,
    to: BlockId,
) -> bool {
    cfg.is_reachable(from) && dominators.dominates(to, from)
}
