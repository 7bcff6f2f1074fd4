//! Inlay hints: implicit numbers, offsets, TBAA types, source positions and speculation verdicts.

use cranelift_entity::EntityRef;
use irlens_base::{TextRange, TextSize};
use irlens_db::Chunk;
use irlens_llvm::{BlockId, Inst, LocalName, Opcode, Value, cfg::FunctionAnalyses};
use irlens_memory::{
    pointer_decomposition::Gep, speculation::SpeculationAnalysis, tbaa::TbaaGraph,
};
use itertools::Itertools;

use super::{HintKind, InlayHint};
use crate::render::{
    explanation::{ExplanationRenderer, format_signed_sum},
    source_position::SourcePosition,
};

/// An editor may ask for the whole of a huge function, and shows a screenful.
const MAX_INSTRUCTIONS: usize = 20_000;

struct HintCollector<'h, 'a> {
    renderer: ExplanationRenderer<'h, 'a>,
    tbaa: &'h TbaaGraph<'a>,
    speculation: SpeculationAnalysis<'h, 'a>,
    enabled_kinds: &'h [HintKind],
    /// Their offsets are relative to the chunk.
    hints: &'h mut Vec<InlayHint>,
}

pub(super) fn compute_inlay_hints(
    chunk: Chunk,
    requested_range: TextRange,
    enabled_kinds: &[HintKind],
) -> Vec<InlayHint> {
    let requested_range = requested_range - chunk.start();
    let (document, mut hints) = (&chunk.document(), Vec::new());
    let globals = chunk.globals();
    for global in globals
        .filter(|global| global.has_body() && global.range.intersect(requested_range).is_some())
    {
        chunk.with_function(global, |function| {
            let (renderer, speculation) = (
                ExplanationRenderer { document, function },
                function.create_speculation_analysis(),
            );
            let tbaa = &TbaaGraph::new(function.module);
            HintCollector { renderer, tbaa, speculation, enabled_kinds, hints: &mut hints }
                .visit_function(requested_range);
        });
    }
    hints.retain(|hint| requested_range.contains_inclusive(hint.offset));
    hints.iter_mut().for_each(|hint| hint.offset += chunk.start());
    hints
}

impl<'a> HintCollector<'_, 'a> {
    fn visit_function(&mut self, requested_range: TextRange) {
        let body = self.renderer.function.body;
        for parameter in body.parameters() {
            let value = body.get_value(parameter.value);
            self.add_hint(HintKind::ImplicitNumber, parameter.range.end(), || {
                format_implicit_number(value, "%", "")
            });
        }
        let first = body.find_block_at(requested_range.start()).map_or(0, BlockId::index);
        let insts = (first..body.blocks().len())
            .flat_map(|index| body.iter_block_insts(BlockId::new(index)));
        let insts = insts.skip_while(|inst| inst.range().end() < requested_range.start());
        let insts = insts.take_while(|inst| inst.range().start() <= requested_range.end());
        for inst in insts.take(MAX_INSTRUCTIONS) {
            self.renderer.document.unwind_if_cancelled();
            self.add_implicit_numbers(inst);
            self.add_analysis_hints(inst);
        }
    }

    fn add_implicit_numbers(&mut self, inst: Inst<'a>) {
        let body = inst.body;
        let started_block =
            inst.block().filter(|&block| body.iter_block_insts(block).next() == Some(inst));
        let label =
            started_block.and_then(|block| format_implicit_number(body.get_label(block), "", ":"));
        for label in [label, format_implicit_number(inst.value(), "%", " =")] {
            if let Some(hint) =
                self.add_hint(HintKind::ImplicitNumber, inst.range().start(), || label)
            {
                hint.is_prefix = true;
            }
        }
    }

    fn add_analysis_hints(&mut self, inst: Inst<'a>) {
        if inst.is_broken() {
            return;
        }
        let (HintCollector { renderer, tbaa, .. }, end) = (&*self, inst.range().end());
        let (renderer, tbaa, module) = (*renderer, *tbaa, renderer.function.module);
        let operands_end = inst.uses().last().map_or(end, |last| last.range.end());
        self.add_hint(HintKind::GepOffset, operands_end, || {
            let offset = Gep::from_inst(module, inst)?.offset?;
            Some(match offset.as_constant() {
                Some(bytes @ (1 | -1)) => format!("{bytes:+} byte"),
                Some(bytes) => format!("{bytes:+} bytes"),
                None => format!("{} bytes", format_signed_sum(&offset).replace('`', "")),
            })
        });
        for attachment in inst.attachments() {
            let (node, end) = (|| module.get_node(attachment.md()), attachment.range().end());
            match attachment.kind() {
                "tbaa" => self.add_hint(HintKind::TbaaType, end, || {
                    Some(tbaa.describe_tag(tbaa.decode_tag(node()?)?))
                }),
                "dbg" => self.add_hint(HintKind::SourcePosition, end, || {
                    Some(SourcePosition::from_node(module, node()?)?.to_string())
                }),
                _ => None,
            };
        }
        if !self.enabled_kinds.contains(&HintKind::GuardedLoad)
            || !is_guarded_load(renderer.function, inst)
        {
            return;
        }
        if renderer.function.is_speculatable(&self.speculation, inst) {
            return;
        }
        let verdict = self.speculation.check_speculation_safety(inst);
        if let Some(hint) =
            self.add_hint(HintKind::GuardedLoad, end, || Some("not speculatable".to_owned()))
        {
            let reasons = renderer.describe_unproved(inst, &verdict).into_iter();
            hint.tooltip = Some(reasons.map(|missing| format!("- {}", missing.text)).join("\n"));
        }
    }

    /// Computes the label only if its kind is enabled.
    fn add_hint(
        &mut self,
        kind: HintKind,
        offset: TextSize,
        label: impl FnOnce() -> Option<String>,
    ) -> Option<&mut InlayHint> {
        let label = self.enabled_kinds.contains(&kind).then(label)??;
        self.hints.push(InlayHint { offset, label, kind, tooltip: None, is_prefix: false });
        self.hints.last_mut()
    }
}

fn format_implicit_number(value: Value, prefix: &str, suffix: &str) -> Option<String> {
    let LocalName::Implicit(number) = value.local_name() else { return None };
    Some(format!("{prefix}{number}{suffix}"))
}

/// Whether it is a load in a block that is entered only by one outcome of a test.
fn is_guarded_load(function: &FunctionAnalyses, inst: Inst) -> bool {
    let find_entering_branch = || {
        function
            .body
            .get_terminator(function.dominators().get_unique_entering_predecessor(inst.block()?)?)
    };
    let is_conditional =
        |branch: Inst| branch.as_call().is_none() && branch.successors().nth(1).is_some();
    inst.opcode() == Opcode::Load && find_entering_branch().is_some_and(is_conditional)
}
