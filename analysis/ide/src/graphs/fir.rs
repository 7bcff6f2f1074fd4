//! The TBAA tree, the control-flow graph and the dominator tree of a FIR function.

use cranelift_entity::SecondaryMap;
use irlens_base::{TextRange, wording::shorten_text};
use irlens_db::{Document, FunctionFilter};
use irlens_fir::{
    BlockId, Function, OpId, OpKind, RegionCfg, RegionId, address::AddressAnalysis, tbaa::TbaaTag,
};
use rustc_hash::FxHashMap;

use super::{
    Graph, Row, RowStyle,
    builder::{CFG_TITLE, DOMINATOR_TREE_TITLE, GraphBuilder, LoopGroups, is_back_edge},
    storage_map::find_member_at,
};
use crate::{chunks::try_for_each_fir_function, render::fir::get_block_name};

/// A node lists no more members or operations than this.
const MAX_ROWS: usize = 12;

struct FirGraphBuilder<'d, 'm, 'a> {
    builder: GraphBuilder<'d>,
    function: Function<'m, 'a>,
    filter: FunctionFilter<'d>,
}

fn build_graphs(
    document: &Document,
    filter: FunctionFilter,
    title: &str,
    fill: fn(&mut FirGraphBuilder),
) -> Vec<Graph> {
    let mut graphs = Vec::new();
    let Ok(()) = try_for_each_fir_function::<!>(document, filter, |chunk, function| {
        let name = function.item.name.map_or("the module".to_owned(), |name| format!("@{name}"));
        let builder = GraphBuilder::new(document, chunk, filter, format!("{title} of {name}"));
        let mut function_graph = FirGraphBuilder { builder, function, filter };
        fill(&mut function_graph);
        let mut graph = function_graph.builder.graph;
        if filter.cursor().is_some() {
            graph.retain_neighborhood();
        }
        if !graph.nodes.is_empty() {
            graphs.push(graph);
        }
        Ok(())
    });
    graphs
}

/// Draws the tags derived from each function's subsets, and those written on its other accesses.
pub(super) fn build_tbaa_graphs(document: &Document, filter: FunctionFilter) -> Vec<Graph> {
    build_graphs(document, filter, "TBAA tree", |function_graph| function_graph.add_tbaa_tree())
}

pub(super) fn build_cfgs(document: &Document, filter: FunctionFilter) -> Vec<Graph> {
    build_graphs(document, filter, CFG_TITLE, |function_graph| function_graph.add_cfg())
}

pub(super) fn build_dominator_trees(document: &Document, filter: FunctionFilter) -> Vec<Graph> {
    build_graphs(document, filter, DOMINATOR_TREE_TITLE, |function_graph| {
        function_graph.add_dominator_tree()
    })
}

/// The first and the last node of a block, which its structured operations cut into several.
type BlockNodeSpans = SecondaryMap<BlockId, (usize, usize)>;

impl FirGraphBuilder<'_, '_, '_> {
    fn add_row(&mut self, node: usize, row: Row) {
        self.builder.graph.nodes[node].push_row(row, MAX_ROWS);
    }

    fn add_tbaa_tree(&mut self) {
        let function = self.function;
        let mut addresses = AddressAnalysis::new(function);
        let storages = self.filter.get_storage_analysis(self.builder.chunk, function);
        let current_member =
            self.builder.cursor.and_then(|offset| find_member_at(function, &mut addresses, offset));
        let current_op = self.builder.cursor.and_then(|offset| function.body.find_op_at(offset));
        let mut nodes = FxHashMap::default();
        for storage in &storages.blocks {
            for subset in &storage.subsets {
                let Ok(tag) = function.build_subset_tag(storage, subset) else { continue };
                for member in storage.iter_subset_members(subset) {
                    let range = function.get_op(member.declare).range;
                    let node = self.get_or_add_tag_node(&mut nodes, &tag, range);
                    self.add_row(
                        node,
                        self.builder.create_row(member.name(), range, RowStyle::Muted),
                    );
                    self.builder.graph.nodes[node].current |=
                        Some(member.declare) == current_member;
                }
            }
        }
        for access in function.list_accesses() {
            let op = function.get_op(access.op);
            for tag in function.decode_tags(access.op).unwrap_or_default() {
                let node = self.get_or_add_tag_node(&mut nodes, &tag, op.range);
                let text = format!("{} {}", op.name, function.format_value(access.pointer));
                self.add_row(node, self.builder.create_row(text, op.range, RowStyle::Muted));
                self.builder.graph.nodes[node].current |= Some(access.op) == current_op;
            }
        }
    }

    /// The node of `tag`, made with its ancestors if it is new.
    fn get_or_add_tag_node(
        &mut self,
        nodes: &mut FxHashMap<(Option<usize>, String), usize>,
        tag: &TbaaTag,
        range: TextRange,
    ) -> usize {
        let leaf = tag.0.iter().fold(None, |parent, id| {
            let node = *nodes.entry((parent, id.clone())).or_insert_with(|| {
                let node = self.builder.add_node(id, range, None);
                parent
                    .into_iter()
                    .for_each(|parent| self.builder.add_edge(parent, node, "", false));
                node
            });
            Some(node)
        });
        leaf.unwrap_or_default()
    }

    fn find_body_region(&self) -> Option<RegionId> {
        let root = self.function.item.defining_op().filter(|root| root.kind != OpKind::Global)?;
        let &region = root.regions.first()?;
        let body = self.function.body;
        (!body.blocks[body.regions[region].blocks[0]].ops.is_empty()).then_some(region)
    }

    fn add_dominator_tree(&mut self) {
        let Some(region) = self.find_body_region() else { return };
        let body = self.function.body;
        let region_cfg = RegionCfg::new(body, region);
        let blocks = &body.regions[region].blocks;
        for &block in blocks {
            let range = body.blocks[block].range;
            let node = self.builder.add_node(get_block_name(self.function, block), range, None);
            self.builder.graph.nodes[node].current =
                self.builder.cursor.is_some_and(|offset| range.contains_inclusive(offset));
        }
        let cfg_blocks: Vec<_> = blocks.iter().map(|&block| region_cfg.to_node(block)).collect();
        self.builder.add_dominator_edges(&region_cfg.dominators, &cfg_blocks);
    }

    fn add_cfg(&mut self) {
        if let Some(region) = self.find_body_region() {
            self.add_region(region, "entry", None, &mut BlockNodeSpans::new());
        }
    }

    /// Draws a region, and returns its first node and the nodes that leave it.
    fn add_region(
        &mut self,
        region: RegionId,
        entry: &str,
        group: Option<usize>,
        spans: &mut BlockNodeSpans,
    ) -> (usize, Vec<usize>) {
        let body = self.function.body;
        let blocks = &body.regions[region].blocks;
        let region_cfg = RegionCfg::new(body, region);
        let loops = region_cfg.compute_loops();
        let (function, mut loop_groups) = (self.function, LoopGroups::default());
        let format_block = |node| get_block_name(function, region_cfg.to_block(node)).to_owned();
        for natural_loop in loops.iter().rev() {
            self.builder.get_or_add_loop_group(
                Some(natural_loop),
                group,
                &mut loop_groups,
                format_block,
            );
        }
        for &block in blocks {
            let inner_loop = loops.get_innermost_loop(region_cfg.to_node(block));
            let group = self.builder.get_or_add_loop_group(
                inner_loop,
                group,
                &mut loop_groups,
                format_block,
            );
            let name = if body.blocks[block].label.is_some() {
                get_block_name(self.function, block)
            } else {
                entry
            };
            spans[block] = self.add_block(block, name, group, spans);
        }
        for &block in blocks {
            let is_conditional =
                body.blocks[block].ops.last().is_some_and(|&op| body[op].name.ends_with("cond_br"));
            for (index, target) in body.iter_successors(block).enumerate() {
                let label = ["true", "false"].get(index).filter(|_| is_conditional).unwrap_or(&"");
                let back = is_back_edge(
                    &region_cfg.cfg,
                    &region_cfg.dominators,
                    region_cfg.to_node(block),
                    region_cfg.to_node(target),
                );
                self.builder.add_edge(spans[block].1, spans[target].0, label, back);
            }
        }
        let exits = blocks.iter().filter(|&&block| body.iter_successors(block).next().is_none());
        (spans[blocks[0]].0, exits.map(|&block| spans[block].1).collect())
    }

    fn add_block(
        &mut self,
        block: BlockId,
        name: &str,
        group: Option<usize>,
        spans: &mut BlockNodeSpans,
    ) -> (usize, usize) {
        let body = self.function.body;
        let first = self.builder.add_node(name, body.blocks[block].range, group);
        let current = self.builder.cursor.and_then(|offset| body.find_op_at(offset));
        let mut last = first;
        for &id in &body.blocks[block].ops {
            let op = &body[id];
            self.builder.graph.nodes[last].current |= Some(id) == current;
            let has_effect =
                op.results.is_empty() || op.kind == OpKind::Load || op.name.ends_with("call");
            if has_effect || !op.regions.is_empty() {
                self.add_row(
                    last,
                    self.builder.create_row(self.summarize_op(id), op.range, RowStyle::Muted),
                );
            }
            if !op.regions.is_empty() {
                last = irlens_syntax::fir::ensure_sufficient_stack(|| {
                    self.add_structured_op(id, last, group, spans)
                });
            }
        }
        (first, last)
    }

    /// An operation's text up to its types, attributes or regions.
    fn summarize_op(&self, op: OpId) -> String {
        const MAX_SUMMARY_BYTES: usize = 48;
        let text = &self.function.chunk.text[self.function.get_op(op).range];
        let head = text.split(['\n', '\r', '{']).next().unwrap_or(text);
        shorten_text(head.split(" : ").next().unwrap_or(head).trim_end(), MAX_SUMMARY_BYTES)
    }

    /// Draws the regions of a loop, a `fir.if` or the like, and returns the node that follows them.
    fn add_structured_op(
        &mut self,
        id: OpId,
        before: usize,
        group: Option<usize>,
        spans: &mut BlockNodeSpans,
    ) -> usize {
        let op = self.function.get_op(id);
        let is_branch = op.name.ends_with(".if");
        let is_loop = ["loop", "loop_nest", "while", ".for", "elemental", "forall"]
            .iter()
            .any(|end| op.name.ends_with(end));
        let inner_group =
            if is_loop { Some(self.builder.add_group(op.name.to_string(), group)) } else { group };
        let mut exit_nodes = if is_branch { Vec::new() } else { vec![before] };
        for (index, &region) in op.regions.iter().enumerate() {
            let (name, label) = match index {
                0 if is_branch => ("then", "true"),
                _ if is_branch => ("else", "false"),
                _ => (if is_loop { "body" } else { "region" }, ""),
            };
            let (entry, exits) = self.add_region(region, name, inner_group, spans);
            let sources = if is_branch { vec![before] } else { std::mem::take(&mut exit_nodes) };
            sources.into_iter().for_each(|from| self.builder.add_edge(from, entry, label, false));
            if is_loop {
                for &exit in &exits {
                    self.builder.add_edge(exit, entry, "", true);
                }
            }
            exit_nodes.extend(exits);
        }
        let after = self.builder.add_node(
            format!("after {}", op.name),
            TextRange::empty(op.range.end()),
            group,
        );
        exit_nodes.into_iter().for_each(|from| self.builder.add_edge(from, after, "", false));
        if is_loop || (is_branch && op.regions.len() == 1) {
            self.builder.add_edge(before, after, if is_branch { "false" } else { "" }, false);
        }
        after
    }
}
