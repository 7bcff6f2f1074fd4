//! `graph tbaa`: the types reachable from the tags of the selected functions, with their accesses.

use irlens_db::{Document, FunctionFilter, ModuleSection};
use irlens_llvm::{Global, Inst, Module};
use irlens_memory::tbaa::{TbaaGraph, TbaaTag};

use super::{Edge, Graph, Node, Row, RowStyle};

/// The limit per type node.
const MAX_ACCESS_ROWS: usize = 6;

pub(super) fn build_tbaa_graphs(document: &Document, filter: FunctionFilter) -> Vec<Graph> {
    let is_selected = |section: &ModuleSection| match filter {
        FunctionFilter::Cursor(offset) => section.range().contains_inclusive(offset),
        _ => true,
    };
    let sections = document.sections().filter(is_selected);
    let has_ir = |section: &ModuleSection| section.chunks().any(|chunk| chunk.items().is_some());
    sections
        .filter(has_ir)
        .filter_map(|section| build_module_graph(document, &section.module(), filter))
        .collect()
}

fn build_module_graph<'a>(
    document: &Document,
    module: &'a Module<'a>,
    filter: FunctionFilter,
) -> Option<Graph> {
    let includes = |global: &&Global| {
        filter.includes(global.name, document.to_absolute_range(global.body.chunk, global.range))
    };
    let mut functions: Vec<_> =
        module.iter_globals().filter(includes).filter(|global| global.has_body()).collect();
    let title = match (filter, &functions[..]) {
        (FunctionFilter::Function(_), []) => return None,
        (FunctionFilter::Function(_) | FunctionFilter::Cursor(_), [function]) => {
            format!("TBAA types of @{}", function.name)
        }
        _ => {
            functions = module.iter_globals().collect();
            "TBAA types".to_owned()
        }
    };
    let tbaa = TbaaGraph::new(module);
    let insts = functions.into_iter().flat_map(|function| function.body.insts());
    let tagged = |inst| collect_tags(module, &tbaa, inst).into_iter().map(move |tag| (inst, tag));
    let accesses: Vec<_> = insts.flat_map(tagged).collect();
    let mut graph = build_type_graph(document, &tbaa, title);
    for (inst, tag) in accesses {
        let range = document.to_absolute_range(inst.body.chunk, inst.range());
        let node = &mut graph.nodes[tag.base.0];
        node.current |=
            matches!(filter, FunctionFilter::Cursor(offset) if range.contains_inclusive(offset));
        let (text, line) =
            (describe_access(&tbaa, inst, tag), document.get_line_number(range.start()));
        node.push_row(Row { text, line: Some(line), style: RowStyle::Muted }, MAX_ACCESS_ROWS);
    }
    graph.note = graph.nodes.is_empty().then(|| "No access has a TBAA tag.".to_owned());
    Some(graph)
}

fn collect_tags<'a>(module: &Module<'a>, tbaa: &TbaaGraph<'a>, inst: Inst<'a>) -> Vec<TbaaTag> {
    let copied = inst
        .get_attachment("tbaa.struct")
        .and_then(|md| tbaa.decode_copied_fields(module.get_node(md)?));
    tbaa.get_inst_tag(inst)
        .into_iter()
        .chain(copied.into_iter().flatten().map(|field| field.tag))
        .collect()
}

/// Edges go from the general to the specific, so that each root is on top.
fn build_type_graph(document: &Document, tbaa: &TbaaGraph, title: String) -> Graph {
    let mut graph = Graph { title, ..Graph::default() };
    for (to, ty) in tbaa.types().into_iter().enumerate() {
        let start = document.to_absolute_range(ty.node.body.chunk, ty.node.range()).start();
        let heading = Row {
            text: ty.to_string(),
            line: Some(document.get_line_number(start)),
            style: RowStyle::Plain,
        };
        graph.nodes.push(Node { rows: vec![heading], ..Node::default() });
        let parent = ty.parent().map(|parent| (parent, String::new()));
        let fields =
            ty.fields().iter().map(|field| (field.ty, format!("field at {}", field.offset)));
        let edges = parent.into_iter().chain(fields);
        graph.edges.extend(edges.map(|(from, label)| Edge {
            from: from.0,
            to,
            label,
            back: false,
        }));
    }
    graph
}

fn describe_access(tbaa: &TbaaGraph, inst: Inst, tag: TbaaTag) -> String {
    let operand = match (inst.accessed_pointer_and_type(), inst.as_call()) {
        (Some((pointer, _)), _) => Some(pointer),
        (None, call) => call.map(|call| call.callee()),
    };
    let operand =
        operand.filter(|value| value.as_operator().is_none_or(|operator| operator.id().is_some()));
    let operand = operand.map(|value| format!(" {value}")).unwrap_or_default();
    let field =
        (tag.base != tag.access).then(|| format!(": {} at {}", tbaa.get(tag.access), tag.offset));
    format!("{}{operand}{}", inst.opcode().name(), field.unwrap_or_default())
}
