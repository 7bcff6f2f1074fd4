//! `export`: rewrites the proposed extensions into IR that LLVM 22 accepts.

use irlens_base::{Edit, Name, TextRange, TextSize};
use irlens_db::{Chunk, Document, ModuleSection};
use irlens_llvm::{
    AttrKind, Attribute, AttributeIndex, Call, Global, Inst, Intrinsic, Items, Opcode, Value,
    ValueId, ValueKind, cfg::FunctionAnalyses, intrinsics::PSUB,
};
use irlens_memory::{pointer_decomposition, pointer_decomposition::PointerStep};
use irlens_syntax::ll::{self, SyntaxKind};
use irlens_target::layout;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    PassContext, Rewrite, Scope, TransformError, TransformOptions, driver, lines,
    rewrite::{CodeFragment, InsertPoint, code, format_debug_location},
};

pub(super) fn run(
    document: &Document,
    options: &TransformOptions,
    notes: &mut Vec<String>,
) -> Result<Vec<Edit>, TransformError> {
    let mut edits = Vec::new();
    for section in document.sections() {
        let module = section.module();
        if let Some(refusal) = driver::find_layout_refusal(&module) {
            notes.push(refusal);
            continue;
        }
        let has_psub = module.iter_globals().any(is_psub_declaration);
        let old_note_count = notes.len();
        for chunk in section.chunks().filter(|chunk| has_psub || chunk.text().contains("llvm.psub"))
        {
            for global in driver::iter_functions(chunk, &options.scope)
                .filter(|global| iter_psub_calls(global).next().is_some())
            {
                if let Some(refusal) = driver::get_refusal_reason(chunk, global) {
                    notes.push(refusal);
                    continue;
                }
                let function = FunctionAnalyses::new(&module, global);
                let mut rewrite = Rewrite::new_insts(
                    &function,
                    PassContext { options, focus: None, address_taken: &[] },
                );
                iter_psub_calls(global).for_each(|call| lower_psub(&mut rewrite, call));
                let rendered = rewrite.render(document.line_ending());
                edits.extend(rendered.edits.into_iter().map(|edit| edit.shift_by(chunk.start())));
            }
        }
        if has_psub {
            edits.extend(weaken_captures(section));
        }
        if options.scope != Scope::File {
            continue;
        }
        for (chunk, items) in section.chunks().filter_map(|chunk| Some((chunk, chunk.items()?))) {
            let mut chunk_edits = rewrite_opaque_types(chunk.text(), items);
            chunk_edits.extend(remove_cast_groups(chunk.text(), items));
            if notes.len() == old_note_count {
                let declarations =
                    items.globals.iter().filter(|global| is_psub_declaration(global));
                chunk_edits.extend(
                    declarations.map(|global| lines::remove_item(chunk.text(), global.range)),
                );
            }
            edits.extend(chunk_edits.into_iter().map(|edit| edit.shift_by(chunk.start())));
        }
    }
    // Discard the edits inside a removed declaration or directive.
    edits.sort_by_key(|edit| {
        (edit.range.start(), !edit.range.is_empty(), std::cmp::Reverse(edit.range.end()))
    });
    edits.dedup_by(|next, kept| next.range.start() < kept.range.end());
    Ok(edits)
}

fn is_psub(name: Name) -> bool {
    Intrinsic::find_for_global(name).is_some_and(|intrinsic| intrinsic.name == PSUB)
}

fn is_psub_declaration(global: &Global) -> bool {
    global.is_function() && !global.is_definition() && is_psub(global.name)
}

fn iter_psub_calls(global: &Global) -> impl Iterator<Item = Call<'_>> {
    let calls =
        global.body.insts().filter(|inst| inst.opcode() == Opcode::Call).filter_map(Inst::as_call);
    calls.filter(|call| call.callee_name().is_some_and(is_psub))
}

fn remove_cast_groups(text: &str, items: &Items) -> impl Iterator<Item = Edit> {
    items.layout_strings.iter().filter_map(|&range| {
        let without_groups = layout::remove_groups(&text[range]);
        (without_groups != text[range]).then(|| Edit::replace(range, without_groups))
    })
}

fn rewrite_opaque_types(text: &str, items: &Items) -> Vec<Edit> {
    if !items
        .target_types
        .iter()
        .any(|(ty, _)| ty.target_type().is_some_and(|target_type| target_type.proposed))
    {
        return Vec::new();
    }
    let mut edits = Vec::new();
    let parse = ll::parse(text);
    for node in parse.root().descendants() {
        let children = || node.children().collect_vec();
        match node.kind() {
            // The proposal also writes `%t = opaque(...)`.
            SyntaxKind::TypeDef
                if let [_, _, ty] = children()[..]
                    && ty.kind() == SyntaxKind::TargetType =>
            {
                edits.push(Edit::insert(ty.range().start(), "type "));
            }
            SyntaxKind::TargetType if node.text().starts_with("opaque") => {
                edits.push(Edit::replace(
                    TextRange::at(node.range().start(), TextSize::of("opaque")),
                    "target",
                ));
                for number in node.children().filter(|child| child.kind() == SyntaxKind::Operand) {
                    let value = number.children().last().unwrap_or(number);
                    edits.push(Edit::delete(TextRange::new(
                        number.range().start(),
                        value.range().start(),
                    )));
                }
            }
            _ => {}
        }
    }
    edits
}

/// Lowers `call` to a `sub`, which refines it. In an unstable address space it uses `ptrtoaddr`,
/// since adding a `ptrtoint` is invalid there.
fn lower_psub<'a>(rewrite: &mut Rewrite<'a>, call: Call<'a>) {
    let (inst, layout) = (call.inst, rewrite.function.module.layout());
    let Some((left, right)) = call.arguments().collect_tuple() else { return };
    let is_address = |space| {
        layout.is_unstable(space)
            && inst.ty().scalar_type().int_bits() == Some(layout.index_bits(space))
    };
    let cast = if left.ty().scalar_type().address_space().is_some_and(is_address) {
        "ptrtoaddr "
    } else {
        "ptrtoint "
    };
    let [left, right] = [(left, "lhs"), (right, "rhs")].map(|(pointer, side)| {
        let code = code![
            cast,
            CodeFragment::from_typed_value(pointer),
            " to ",
            inst.ty(),
            format_debug_location(inst)
        ];
        rewrite.insert_value(InsertPoint::Before(inst), inst.ty(), (inst.value(), side), code)
    });
    rewrite.replace_operation(inst, code!["sub ", left.typed(), ", ", right]);
    rewrite.drop_attachments(inst, |attachment| attachment.kind() != "dbg");
}

/// `llvm.psub` captures nothing and `ptrtoint` everything. So a parameter that may reach one loses
/// its `captures(...)`, and with it each parameter that is passed on to that one.
fn weaken_captures(section: ModuleSection) -> Vec<Edit> {
    let module = section.module();
    let mut calls: FxHashMap<Name, Vec<(Chunk, &Global, Call)>> = FxHashMap::default();
    let mut worklist = Vec::new();
    for chunk in section.chunks() {
        for global in driver::iter_functions(chunk, &Scope::File) {
            for call in global.body.insts().filter_map(Inst::as_call) {
                let Some(callee) = call.callee_name() else { continue };
                if is_psub(callee) {
                    worklist.extend(call.arguments().map(|pointer| (chunk, global, pointer)));
                }
                calls.entry(callee).or_default().push((chunk, global, call));
            }
        }
    }
    let (mut visited, mut edits) = (FxHashSet::default(), Vec::new());
    let mut remove_captures =
        |chunk: Chunk, owner_range: TextRange, attributes: &[Attribute], index| {
            let parameter_attributes =
                Attribute::filter_by_index(attributes, AttributeIndex::Parameter(index)).iter();
            for attribute in parameter_attributes
                .filter(|attribute| attribute.kind() == Some(AttrKind::Captures))
            {
                edits.push(
                    lines::remove_list_element(chunk.text(), owner_range.start(), attribute.range)
                        .shift_by(chunk.start()),
                );
            }
        };
    while let Some((chunk, global, pointer)) = worklist.pop() {
        if !visited.insert((global.name, pointer)) {
            continue;
        }
        let sources = collect_pointer_sources(&FunctionAnalyses::new(&module, global), pointer);
        worklist.extend(sources.into_iter().map(|id| (chunk, global, global.body.get_value(id))));
        let ValueKind::Argument(index) = pointer.kind() else { continue };
        remove_captures(chunk, global.range, global.attributes(), index);
        for &(chunk, caller, call) in calls.get(&global.name).into_iter().flatten() {
            remove_captures(chunk, call.inst.range(), call.attributes(), index);
            worklist
                .extend(call.get_argument(index as usize).map(|pointer| (chunk, caller, pointer)));
        }
    }
    edits
}

/// The values of the same function that a pointer may be a copy of, or be derived from.
fn collect_pointer_sources<'a>(
    function: &FunctionAnalyses<'a>,
    pointer: Value<'a>,
) -> Vec<ValueId> {
    let Some(inst) = pointer.as_inst().filter(|inst| inst.opcode() != Opcode::Alloca) else {
        return Vec::new();
    };
    match pointer_decomposition::get_pointer_step(function, pointer) {
        PointerStep::Select { .. } | PointerStep::Phi(_) => inst
            .operands()
            .filter(|operand| operand.ty() == pointer.ty())
            .map(|operand| operand.id)
            .collect(),
        step => match step.source() {
            Some(source) => vec![source.id],
            // The source is unknown, so it may be any parameter.
            None => function.body.parameters().iter().map(|parameter| parameter.value).collect(),
        },
    }
}
