//! `strip-debug`: removes debug records and attachments, then the metadata that only they kept alive.

use irlens_base::{Edit, Symbol};
use irlens_db::{Chunk, Document, ModuleSection};
use irlens_llvm::{Attachment, Global, Inst, Md, MdNode, MdValue, Module, Type};
use irlens_syntax::ll::{MdKind, Opcode};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Scope, TransformError, TransformOptions, driver, lines};

const DEBUG_ATTACHMENTS: [&str; 3] = ["dbg", "DIAssignID", "heapallocsite"];
const COMPILE_UNITS: &str = "llvm.dbg.cu";

pub(super) fn run(
    document: &Document,
    options: &TransformOptions,
    notes: &mut Vec<String>,
) -> Result<Vec<Edit>, TransformError> {
    let mut edits = Vec::new();
    for section in document.sections() {
        let ids = section.chunks().map(|chunk| chunk.id).collect_vec();
        let mut section_result = StripResult::default();
        for result in document.map_chunks(&ids, |chunk| strip_chunk(chunk, &options.scope)) {
            section_result.edits.extend(result.edits);
            section_result.refusals.extend(result.refusals);
            section_result.live_roots.extend(result.live_roots);
            section_result.removed_roots.extend(result.removed_roots);
            section_result.loop_ids.extend(result.loop_ids);
        }
        // A function that is not stripped may reference any metadata.
        if options.scope == Scope::File && section_result.refusals.is_empty() {
            remove_dead_metadata(section, &mut section_result);
        }
        edits.extend(section_result.edits);
        notes.extend(section_result.refusals);
    }
    Ok(edits)
}

/// The edits to the globals, and the numbers of the metadata that they refer to.
#[derive(Default)]
struct StripResult {
    edits: Vec<Edit>,
    refusals: Vec<String>,
    live_roots: Vec<u32>,
    removed_roots: Vec<u32>,
    loop_ids: Vec<u32>,
}

fn strip_chunk(chunk: Chunk, scope: &Scope) -> StripResult {
    let mut result = StripResult::default();
    for global in chunk.globals() {
        if !scope.to_function_filter().includes(global.name, global.range + chunk.start()) {
            continue;
        }
        match driver::get_refusal_reason(chunk, global) {
            Some(refusal) => result.refusals.push(refusal),
            None => strip_global(global, &mut result),
        }
    }
    result.edits.iter_mut().for_each(|edit| edit.range += chunk.start());
    result
}

fn strip_global(global: &Global, result: &mut StripResult) {
    let text = &*global.body.text;
    let is_debug = |attachment: &Attachment| DEBUG_ATTACHMENTS.contains(&attachment.kind());
    let first_edit_index = result.edits.len();
    for attachment in global.attachments().filter(is_debug) {
        result.edits.push(lines::remove_list_element(
            text,
            global.range.start(),
            attachment.range(),
        ));
    }
    for inst in global.body.insts() {
        if is_debug_statement(inst) {
            result.edits.push(lines::remove_tokens(text, inst.range()));
            continue;
        }
        let mut scan_start =
            inst.uses().last().map_or(inst.range().start(), |last| last.range.end());
        for attachment in inst.attachments() {
            if is_debug(&attachment) {
                result.edits.push(lines::remove_list_element(text, scan_start, attachment.range()));
            } else if attachment.kind() == "llvm.loop" {
                result.loop_ids.extend(get_node_number(attachment.md()));
            }
            scan_start = attachment.range().end();
        }
    }
    let removed = result.edits[first_edit_index..].iter().map(|edit| edit.range).collect_vec();
    for md in global.body.all_md_operands() {
        let roots = if driver::is_contained_in(&removed, md.range()) {
            &mut result.removed_roots
        } else {
            &mut result.live_roots
        };
        roots.extend(get_node_number(md));
    }
}

pub(super) fn has_debug_info(global: &Global) -> bool {
    let mut result = StripResult::default();
    strip_global(global, &mut result);
    !result.edits.is_empty()
}

/// A debug record, or a call to one of the intrinsics that records have replaced.
pub(super) fn is_debug_statement(inst: Inst) -> bool {
    if inst.opcode() != Opcode::Call {
        return inst.opcode().is_debug_record();
    }
    let callee = inst.as_call().and_then(|call| call.callee_name());
    callee.is_some_and(|name| name.starts_with("llvm.dbg.") && inst.ty() == Type::VOID)
}

fn get_node_number(md: Md) -> Option<u32> {
    if let MdValue::Ref(number) = md.get() { Some(number) } else { None }
}

/// Removes the metadata that became unreachable. A tuple that was already unused is kept.
fn remove_dead_metadata(section: ModuleSection, result: &mut StripResult) {
    let module = section.module();
    let chunks = || section.chunks().filter_map(|chunk| Some((chunk, chunk.items()?)));
    let mut graph = MetadataGraph { module: &module, loop_tuples: FxHashSet::default() };
    graph.loop_tuples = graph.collect_loop_tuples(std::mem::take(&mut result.loop_ids));
    for (_, items) in chunks() {
        for list in &items.named_metadata {
            let roots = if list.is_debug_info() {
                &mut result.removed_roots
            } else {
                &mut result.live_roots
            };
            list.iter_operands(items).for_each(|md| graph.collect_references(md, roots));
        }
        let debug_nodes = items.metadata.md_nodes().filter(|node| node.kind() != MdKind::Tuple);
        result.removed_roots.extend(debug_nodes.filter_map(MdNode::number));
    }

    // Mark the live nodes.
    let iter_node_numbers =
        || chunks().flat_map(|(_, items)| items.metadata.md_nodes().filter_map(MdNode::number));
    let removable = graph.collect_reachable(std::mem::take(&mut result.removed_roots));
    result.live_roots.extend(iter_node_numbers().filter(|&number| !removable.contains(&number)));
    let mut live = graph.collect_reachable(result.live_roots.clone());
    // A compile unit that something else still refers to must stay listed.
    let keeps_compile_units = module
        .iter_named_metadata(COMPILE_UNITS)
        .filter_map(get_node_number)
        .any(|unit| live.contains(&unit));
    if keeps_compile_units {
        module
            .iter_named_metadata(COMPILE_UNITS)
            .for_each(|md| graph.collect_references(md, &mut result.live_roots));
        live = graph.collect_reachable(result.live_roots.clone());
    }

    // Remove the dead definitions, and the source locations in live loop identifiers.
    for (chunk, items) in chunks() {
        let text = chunk.text();
        for definition in chunk.lowered().into_iter().flat_map(|lowered| &lowered.definitions) {
            let item = definition.item as usize;
            let is_dead = match definition.symbol {
                Symbol::Metadata(number) => !live.contains(&number),
                Symbol::NamedMetadata(name) => {
                    items.named_metadata[item].is_debug_info()
                        && !(keeps_compile_units && &*name == COMPILE_UNITS)
                }
                Symbol::Global(name) => {
                    name.starts_with("llvm.dbg.") && items.globals[item].is_function()
                }
                _ => false,
            };
            if is_dead {
                result
                    .edits
                    .push(lines::remove_tokens(text, definition.range).shift_by(chunk.start()));
            }
        }
        for order in
            items.use_list_orders.iter().filter(|order| order.global.starts_with("llvm.dbg."))
        {
            result.edits.push(lines::remove_tokens(text, order.range).shift_by(chunk.start()));
        }
        let is_loop = |node: &MdNode| {
            node.number()
                .is_some_and(|number| graph.loop_tuples.contains(&number) && live.contains(&number))
        };
        for node in items.metadata.md_nodes().filter(is_loop) {
            result
                .edits
                .extend(graph.remove_locations(node).map(|edit| edit.shift_by(chunk.start())));
        }
    }
}

struct MetadataGraph<'a> {
    module: &'a Module<'a>,
    /// The tuples that describe loops. Their `DILocation` operands are removed.
    loop_tuples: FxHashSet<u32>,
}

impl<'a> MetadataGraph<'a> {
    fn is_location(&self, md: Md<'a>) -> bool {
        self.module.get_node_kind(md) == Some(MdKind::DILocation)
    }

    /// The loop identifiers, and the tuples within them such as follow-up attributes.
    fn collect_loop_tuples(&self, mut worklist: Vec<u32>) -> FxHashSet<u32> {
        let mut visited = FxHashSet::default();
        while let Some(number) = worklist.pop() {
            let tuple =
                self.module.get_numbered_node(number).filter(|node| node.kind() == MdKind::Tuple);
            if let Some(tuple) = tuple
                && visited.insert(number)
            {
                worklist.extend(tuple.operands().filter_map(get_node_number));
            }
        }
        visited
    }

    /// The first operand, the loop itself or the name of a property, always stays.
    fn remove_locations(&self, tuple: MdNode<'a>) -> impl Iterator<Item = Edit> {
        let locations = tuple.operands().tuple_windows().filter(|&(_, md)| self.is_location(md));
        locations.map(move |(previous, md)| {
            lines::remove_list_element(&tuple.body.text, previous.range().end(), md.range())
        })
    }

    /// Appends the numbered nodes that `md` references. The parser limits the depth of inline
    /// nodes.
    fn collect_references(&self, md: Md<'a>, references: &mut Vec<u32>) {
        references.extend(get_node_number(md));
        md.as_inline()
            .into_iter()
            .flat_map(MdNode::operands)
            .for_each(|inner| self.collect_references(inner, references));
    }

    fn collect_reachable(&self, mut worklist: Vec<u32>) -> FxHashSet<u32> {
        let mut visited = FxHashSet::default();
        while let Some(number) = worklist.pop() {
            if !visited.insert(number) {
                continue;
            }
            let Some(node) = self.module.get_numbered_node(number) else { continue };
            let is_loop = node.kind() == MdKind::Tuple && self.loop_tuples.contains(&number);
            for (index, md) in node.operands().enumerate() {
                if !(is_loop && index > 0 && self.is_location(md)) {
                    self.collect_references(md, &mut worklist);
                }
            }
        }
        visited
    }
}
