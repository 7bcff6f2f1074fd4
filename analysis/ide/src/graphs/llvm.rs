//! The control-flow graph and the dominator tree of an LLVM function.

use irlens_base::{
    TextRange,
    wording::{format_omitted, shorten_text, take_with_count},
};
use irlens_db::{Document, FunctionContext, FunctionFilter};
use irlens_llvm::{BlockId, Inst, Opcode};
use irlens_memory::speculation::SpeculationAnalysis;
use itertools::Itertools;

use super::{
    Graph, Row, RowStyle,
    builder::{CFG_TITLE, DOMINATOR_TREE_TITLE, GraphBuilder, LoopGroups, is_back_edge},
    neighborhood::{MAX_NODES, find_nearest_nodes},
};

/// A block shows this many instructions besides its loads and its terminator.
const MAX_ROWS: usize = 8;

/// The number of additional rows that a block may use for loads.
const MAX_LOAD_ROWS: usize = 40;

const MAX_ROW_BYTES: usize = 60;

struct LlvmGraphBuilder<'d, 'a> {
    builder: GraphBuilder<'d>,
    function: &'d FunctionContext<'a>,
}

pub(super) fn build_cfgs(document: &Document, filter: FunctionFilter) -> Vec<Graph> {
    build_graphs(document, filter, CFG_TITLE, |function_graph| function_graph.add_cfg())
}

pub(super) fn build_dominator_trees(document: &Document, filter: FunctionFilter) -> Vec<Graph> {
    build_graphs(document, filter, DOMINATOR_TREE_TITLE, |function_graph| {
        function_graph.add_dominator_tree()
    })
}

fn build_graphs(
    document: &Document,
    filter: FunctionFilter,
    title: &str,
    fill: fn(&mut LlvmGraphBuilder),
) -> Vec<Graph> {
    let mut graphs = Vec::new();
    let Ok(()) = filter.try_for_each::<!>(document, |chunk, function| {
        let title = format!("{title} of @{}", function.global.name);
        let mut function_graph = LlvmGraphBuilder {
            builder: GraphBuilder::new(document, chunk, filter, title),
            function,
        };
        fill(&mut function_graph);
        graphs.push(function_graph.builder.graph);
        Ok(())
    });
    graphs
}

impl<'a> LlvmGraphBuilder<'_, 'a> {
    fn add_cfg(&mut self) {
        let (function, cfg) = (self.function, self.function.cfg());
        let blocks = self.add_block_nodes(|block| {
            [cfg.get_successors(block), cfg.get_predecessors(block)].concat()
        });
        let (speculation, mut loop_groups) =
            (function.create_speculation_analysis(), LoopGroups::default());
        let format_block = |block| function.body.get_label(block).to_string();
        for (from, &block) in blocks.iter().enumerate() {
            self.builder.document.unwind_if_cancelled();
            let rows = self.create_instruction_rows(block, &speculation);
            let inner_loop = function.loops().get_innermost_loop(block);
            let group = self.builder.get_or_add_loop_group(
                inner_loop,
                None,
                &mut loop_groups,
                format_block,
            );
            let node = &mut self.builder.graph.nodes[from];
            node.rows.extend(rows);
            node.group = group;
            for (target, label) in
                function.body.get_terminator(block).map_or_default(collect_labeled_edges)
            {
                if let Ok(to) = blocks.binary_search(&target) {
                    self.builder.add_edge(
                        from,
                        to,
                        &label,
                        is_back_edge(cfg, function.dominators(), block, target),
                    );
                }
            }
        }
    }

    fn add_dominator_tree(&mut self) {
        let dominators = self.function.dominators();
        let blocks = self.add_block_nodes(|block| {
            dominators
                .idom(block)
                .into_iter()
                .chain(dominators.get_children(block).to_vec())
                .collect()
        });
        self.builder.add_dominator_edges(dominators, &blocks);
    }

    /// Adds a node for every block, or for those nearest to the cursor if there are too many.
    /// Returns the blocks in node order, which is ascending.
    fn add_block_nodes(&mut self, get_neighbors: impl Fn(BlockId) -> Vec<BlockId>) -> Vec<BlockId> {
        let body = self.function.body;
        let block_count = body.blocks().len();
        let current_block =
            self.builder.cursor.map(|offset| body.find_block_at(offset).unwrap_or(BlockId::ENTRY));
        let blocks = match current_block {
            Some(start) if block_count > MAX_NODES => {
                let nearest = find_nearest_nodes(start, get_neighbors);
                self.builder.graph.note = Some(format!(
                    "The {} blocks nearest to the cursor, of {block_count}",
                    nearest.len()
                ));
                nearest.into_iter().sorted().collect_vec()
            }
            _ => body.blocks().collect(),
        };
        for &block in &blocks {
            let index = self.builder.add_node(
                body.get_label(block).to_string(),
                body.get_block_range(block),
                None,
            );
            let node = &mut self.builder.graph.nodes[index];
            node.current = Some(block) == current_block;
            if !self.function.cfg().is_reachable(block) {
                node.rows[0].text += " (unreachable)";
                node.rows[0].style = RowStyle::Muted;
            }
        }
        blocks
    }

    /// A long block shows its first instructions, its loads and its terminator.
    fn create_instruction_rows(
        &self,
        block: BlockId,
        speculation: &SpeculationAnalysis<'_, 'a>,
    ) -> Vec<Row> {
        let insts = self.function.body.iter_block_insts(block);
        let (mut rows, mut omitted_count) = (Vec::<Row>::new(), 0);
        for inst in insts.filter(|inst| !inst.opcode().is_debug_record()) {
            let is_load = inst.opcode() == Opcode::Load && !inst.is_broken();
            let row_limit = if is_load { MAX_ROWS + MAX_LOAD_ROWS } else { MAX_ROWS };
            let is_shown = rows.len() < row_limit || inst.opcode().is_terminator();
            if is_shown {
                let style = match is_load.then(|| self.function.is_speculatable(speculation, inst))
                {
                    Some(true) => RowStyle::Good,
                    Some(false) => RowStyle::Bad,
                    None => RowStyle::Muted,
                };
                rows.push(self.builder.create_row(summarize_inst(inst), inst.range(), style));
            } else if omitted_count > 0
                && let Some(marker) = rows.last_mut()
            {
                marker.text = format_omitted(omitted_count + 1);
            } else {
                rows.push(self.builder.create_row(
                    format_omitted(1),
                    inst.range(),
                    RowStyle::Muted,
                ));
            }
            omitted_count = if is_shown { 0 } else { omitted_count + 1 };
        }
        rows
    }
}

/// The start of an instruction's first line, without its attachments.
fn summarize_inst(inst: Inst) -> String {
    let end = inst
        .attachments()
        .next()
        .map_or(inst.range().end(), |attachment| attachment.range().start());
    let text = &inst.body.text[TextRange::new(inst.range().start(), end)];
    let line = text.lines().next().unwrap_or_default().trim_end_matches([',', ' ', '[']);
    shorten_text(line, MAX_ROW_BYTES)
}

/// Returns one edge per successor, labeled with the conditions or case values that select it.
fn collect_labeled_edges(terminator: Inst) -> Vec<(BlockId, String)> {
    const MAX_EDGE_LABELS: usize = 4;
    let outcome = |index: usize| match (terminator.opcode(), index) {
        (Opcode::Br, 0) if terminator.uses().len() > 1 => "true".to_owned(),
        (Opcode::Br, 1) => "false".to_owned(),
        (Opcode::Switch, 0) => "default".to_owned(),
        (Opcode::Switch, _) => {
            terminator.get_operand(2 * index).map(|value| value.to_string()).unwrap_or_default()
        }
        (Opcode::Invoke, 1) => "unwind".to_owned(),
        _ => String::new(),
    };
    let by_target = terminator.successors().zip(0..).sorted().chunk_by(|&(target, _)| target);
    let edges = by_target.into_iter().map(|(target, indices)| {
        let outcomes = indices.map(|(_, index)| outcome(index)).filter(|label| !label.is_empty());
        (target, take_with_count(outcomes, MAX_EDGE_LABELS).join(", "))
    });
    edges.collect()
}
