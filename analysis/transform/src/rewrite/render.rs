//! Turns a [`Rewrite`] into text edits.

use std::{cell::OnceCell, fmt::Write};

use cranelift_entity::{EntityRef, SecondaryMap};
use irlens_base::{Edit, Name, TextRange, TextSize, apply_edits};
use irlens_llvm::{BlockId, Body, Inst, InstId, LocalName, Type, Value, ValueId};
use irlens_target::VersionSet;

use super::{
    CodeFragment, InsertRank, InsertedInst, Rewrite, SortKey, ValueRef, ValueState,
    find_last_local, get_inst_id, get_local_number, is_patched, iter_metadata_values,
    rename_definition,
};
use crate::{lines, predecessor_comments, references};

/// The releases that reject a gap in the numbers of locals.
const CONSECUTIVE_NUMBERING_VERSIONS: VersionSet = VersionSet::until(17);

pub(crate) struct RenderedRewrite {
    /// Relative to the function's chunk.
    pub edits: Vec<Edit>,
    /// The ids of the address-taken blocks and of the focus in the new text. A moved or deleted
    /// focus is `None`.
    pub address_taken: Vec<BlockId>,
    pub focus: Option<InstId>,
    pub declarations: Vec<(Name, String)>,
}

impl<'a> Rewrite<'a> {
    pub(crate) fn render(mut self, line_ending: &str) -> RenderedRewrite {
        self.insertions.sort_by_key(|&(position, _)| position);
        self.patches.values_mut().for_each(|patches| patches.sort_by_key(|patch| patch.0.start()));
        self.compress_replacement_chains();
        self.remove_dead_candidates();
        let renderer = Renderer {
            rewrite: &self,
            body: self.function.body,
            line_ending,
            numbers: self.assign_numbers(),
            constant_ranges: OnceCell::new(),
            first_record: OnceCell::new(),
        };
        RenderedRewrite {
            edits: renderer.collect_edits(),
            address_taken: self.remap_block_ids(self.context.address_taken),
            focus: self.selected_inst().and_then(|focus| self.remap_inst_id(focus)),
            declarations: self.declarations,
        }
    }

    /// Applies path compression to the replacements, so that a long chain is followed once.
    fn compress_replacement_chains(&mut self) {
        for mut id in self.replacements.keys().copied().collect::<Vec<_>>() {
            let last = self.resolve_value(self.replacements[&id]);
            while let Some(ValueRef::Existing(next)) = self.replacements.insert(id, last)
                && ValueRef::Existing(next) != last
            {
                id = next.id;
            }
        }
    }

    /// The numbered locals that are left, in their new order.
    fn collect_numbered_locals(&self) -> Vec<(Value<'a>, u32)> {
        let body = self.function.body;
        let mut order: Vec<Value> = body.arguments().collect();
        let is_kept = |value: &Value| self.states[value.id] == ValueState::Kept;
        let mut insertions = &self.insertions[..];
        let mut take_moved_values = |position| {
            take_insertions(&mut insertions, position).iter().filter_map(|&(_, insertion)| {
                match insertion {
                    InsertedInst::Moved(id) => Some(body.get_inst(id).value()),
                    InsertedInst::New(_) => None,
                }
            })
        };
        for block in body.blocks() {
            for (index, inst) in body.iter_block_insts(block).enumerate() {
                if index == 0 {
                    order.extend(take_moved_values((get_inst_id(inst), InsertRank::NewBlock)));
                    order.extend(Some(body.get_label(block)).filter(is_kept));
                }
                order.extend(take_moved_values((get_inst_id(inst), InsertRank::Before)));
                order.extend(Some(inst.value()).filter(is_kept));
            }
        }
        order.into_iter().filter_map(|value| Some((value, get_local_number(value)?))).collect()
    }

    /// The numbers that change. Where gaps are legal, explicit numbers are kept if they remain
    /// increasing.
    fn assign_numbers(&self) -> SecondaryMap<ValueId, Option<u32>> {
        let numbered = self.collect_numbered_locals();
        let mut next_number = 0;
        let try_keep_number = |&(value, old_number): &(Value, u32)| {
            let new_number = if value.local_name() == LocalName::Implicit(old_number) {
                next_number
            } else {
                old_number
            };
            (std::mem::replace(&mut next_number, new_number.saturating_add(1)) <= new_number)
                .then_some(new_number)
        };
        let kept_numbers: Option<Vec<u32>> =
            if self.function.module.env.versions.should_report(CONSECUTIVE_NUMBERING_VERSIONS) {
                None
            } else {
                numbered.iter().map(try_keep_number).collect()
            };
        let new_numbers = kept_numbers.unwrap_or_else(|| (0..numbered.len() as u32).collect());
        let mut changed_numbers = SecondaryMap::new();
        for (&(value, _), new_number) in numbered
            .iter()
            .zip(new_numbers)
            .filter(|((_, old_number), new_number)| old_number != new_number)
        {
            changed_numbers[value.id] = Some(new_number);
        }
        changed_numbers
    }

    fn remap_block_ids(&self, old_blocks: &[BlockId]) -> Vec<BlockId> {
        let body = self.function.body;
        let (mut count, mut new_ids) = (0, Vec::new());
        for block in body.blocks().take(old_blocks.last().map_or(0, |last| last.index() + 1)) {
            count += usize::from(self.new_blocks.contains_key(&block));
            if old_blocks[new_ids.len()] == block {
                new_ids.push(BlockId::new(count));
            }
            count += usize::from(self.states[body.get_label(block).id] == ValueState::Kept);
        }
        new_ids
    }

    fn remap_inst_id(&self, inst: Inst) -> Option<InstId> {
        let is_kept = |inst: &Inst| self.states[inst.value().id] == ValueState::Kept;
        let kept_count =
            self.function.body.insts().take(get_inst_id(inst).index()).filter(is_kept).count();
        let inserted_count =
            self.insertions.partition_point(|&((anchor, _), _)| anchor <= get_inst_id(inst));
        is_kept(&inst).then(|| InstId::new(kept_count + inserted_count))
    }
}

/// Splits off the insertions up to and including those at `last`.
fn take_insertions<'i>(
    insertions: &mut &'i [(SortKey, InsertedInst)],
    last: SortKey,
) -> &'i [(SortKey, InsertedInst)] {
    let taken;
    (taken, *insertions) =
        insertions.split_at(insertions.iter().take_while(|insertion| insertion.0 <= last).count());
    taken
}

struct Renderer<'r, 'a> {
    rewrite: &'r Rewrite<'a>,
    body: &'a Body,
    line_ending: &'r str,
    numbers: SecondaryMap<ValueId, Option<u32>>,
    first_record: OnceCell<Option<Inst<'a>>>,
    /// The source range of each constant.
    constant_ranges: OnceCell<SecondaryMap<ValueId, TextRange>>,
}

impl<'a> Renderer<'_, 'a> {
    fn collect_edits(&self) -> Vec<Edit> {
        let (body, text) = (self.body, &*self.body.text);
        let mut edits = Vec::new();
        edits.extend(
            body.parameters()
                .iter()
                .filter_map(|parameter| self.renumber_local(body.get_value(parameter.value))),
        );
        let mut insertions = &self.rewrite.insertions[..];
        for block in body.blocks() {
            for (index, inst) in body.iter_block_insts(block).enumerate() {
                if index == 0 {
                    edits.extend(self.render_new_block(
                        block,
                        take_insertions(&mut insertions, (get_inst_id(inst), InsertRank::NewBlock)),
                    ));
                    edits.extend(self.edit_label(block));
                }
                for &(_, insertion) in
                    take_insertions(&mut insertions, (get_inst_id(inst), InsertRank::Before))
                {
                    edits.push(self.insert_line_before(inst, &self.render_insertion(insertion)));
                }
                match self.rewrite.states[inst.value().id] {
                    ValueState::Kept => self.edit_inst(inst, &mut edits),
                    ValueState::Moved => {
                        edits.push(lines::delete_range(text, get_range_with_comments(inst)))
                    }
                    ValueState::Deleted => edits.push(lines::remove_tokens(text, inst.range())),
                }
            }
        }
        // Use-list orders depend on use counts and do not affect semantics, so they are removed.
        let function_range = self.rewrite.function.global.range;
        let directives = references::find_use_list_orders(&text[function_range]).into_iter();
        edits.extend(
            directives.map(|range| lines::remove_tokens(text, range + function_range.start())),
        );
        edits
    }

    /// Debug records are often indented further than instructions.
    fn insert_line_before(&self, anchor: Inst<'a>, line: &str) -> Edit {
        let (body, text) = (self.body, &*self.body.text);
        let is_record = |inst: &Inst| inst.opcode().is_debug_record();
        let reference_inst = match (line.starts_with('#'), is_record(&anchor)) {
            (true, false) => *self.first_record.get_or_init(|| body.insts().find(is_record)),
            (false, true) => anchor.block().and_then(|block| body.get_terminator(block)),
            _ => Some(anchor),
        };
        let indent = reference_inst.and_then(|reference_inst| {
            lines::get_indentation(text, reference_inst.range().start())
        });
        let is_moved = self.rewrite.states[anchor.value().id] == ValueState::Moved;
        let start = if is_moved { get_range_with_comments(anchor) } else { anchor.range() }.start();
        lines::prepend_indented_line(text, start, indent.unwrap_or("  "), line, self.line_ending)
    }

    fn renumber_local(&self, value: Value) -> Option<Edit> {
        rename_definition(value, &self.numbers[value.id]?.to_string())
    }

    fn edit_label(&self, block: BlockId) -> Option<Edit> {
        let (label, text) = (self.body.get_label(block), &*self.body.text);
        if self.rewrite.states[label.id] == ValueState::Kept {
            return self.renumber_local(label);
        }
        let LocalName::Written(range) = label.local_name() else { return None };
        let comment = predecessor_comments::find_comment(self.body, block).filter(|comment| {
            lines::get_line_trailer(text, comment.range.end())
                .is_some_and(|trailer| trailer.trim().is_empty())
        });
        let edit =
            lines::delete_range(text, comment.map_or(range, |comment| range.cover(comment.range)));
        Some(lines::extend_to_blank_line(text, edit))
    }

    /// The new block before `block`, laid out like that one.
    fn render_new_block(
        &self,
        block: BlockId,
        insertions: &[(SortKey, InsertedInst)],
    ) -> Option<Edit> {
        let text = &*self.body.text;
        let name =
            self.rewrite.new_insts[*self.rewrite.new_blocks.get(&block)? as usize].name.as_ref()?;
        let start = self.body.get_block_range(block).start();
        let label_indent = lines::get_indentation(text, start).unwrap_or("");
        let first = self.body.iter_block_insts(block).next()?;
        let indent = lines::get_indentation(text, first.range().start()).unwrap_or("  ");
        let mut new_lines = Vec::new();
        new_lines.extend(
            lines::find_blank_line_before(text, start - TextSize::of(label_indent))
                .map(|_| String::new()),
        );
        let label = format!("{label_indent}{name}:");
        new_lines.push(
            predecessor_comments::find_comment(self.body, block)
                .map_or(label.clone(), |_| predecessor_comments::format_label_with_comment(&label)),
        );
        new_lines.extend(
            insertions
                .iter()
                .map(|&(_, insertion)| format!("{indent}{}", self.render_insertion(insertion))),
        );
        let previous = self.body.get_block_range(BlockId::new(block.index() - 1));
        Some(lines::append_lines(text, previous.end(), &new_lines, self.line_ending))
    }

    fn render_insertion(&self, insertion: InsertedInst) -> String {
        match insertion {
            InsertedInst::Moved(id) => {
                let (inst, mut edits) = (self.body.get_inst(id), Vec::new());
                self.edit_inst(inst, &mut edits);
                let range = get_range_with_comments(inst);
                edits.iter_mut().for_each(|edit| edit.range -= range.start());
                apply_edits(&self.body.text[range], &edits)
            }
            InsertedInst::New(index) => {
                let new_inst = &self.rewrite.new_insts[index as usize];
                new_inst.name.as_ref().map_or_default(|name| format!("%{name} = "))
                    + &self.render_code(&new_inst.code)
            }
        }
    }

    /// The edits inside an instruction that is not deleted.
    fn edit_inst(&self, inst: Inst<'a>, edits: &mut Vec<Edit>) {
        edits.extend(self.renumber_local(inst.value()));
        let patches = self.rewrite.get_patches(inst);
        edits.extend(
            patches.iter().map(|(range, code)| Edit::replace(*range, self.render_code(code))),
        );

        let is_changed = |value: Value| {
            self.rewrite.states[value.id] == ValueState::Deleted || self.numbers[value.id].is_some()
        };
        let operands =
            inst.uses().iter().map(|operand| (self.body.get_value(operand.value), operand.range));
        let in_metadata = iter_metadata_values(inst).filter(|&(value, _)| is_changed(value));
        let references = operands.chain(in_metadata.filter_map(|(value, md)| {
            Some((value, find_last_local(&self.body.text, md.range())?))
        }));
        for (value, range) in
            references.filter(|&(value, range)| is_changed(value) && !is_patched(patches, range))
        {
            edits.push(Edit::replace(range, self.render_code(&[value.into()])));
        }
    }

    fn render_code(&self, code: &[CodeFragment<'a>]) -> String {
        let mut text = String::new();
        for piece in code {
            _ = match *piece {
                CodeFragment::Text(ref literal) => text.write_str(literal),
                CodeFragment::Type(ty) => write!(text, "{ty}"),
                CodeFragment::Value(value) => self.write_value(value, &mut text),
                CodeFragment::Typed(value) => write!(text, "{} ", value.ty())
                    .and_then(|()| self.write_value(value, &mut text)),
            };
        }
        text
    }

    fn write_value(&self, value: ValueRef<'a>, text: &mut String) -> std::fmt::Result {
        match self.rewrite.resolve_value(value) {
            ValueRef::Int(ty, number) if ty == Type::I1 => write!(text, "{}", number != 0),
            ValueRef::Int(_, number) => write!(text, "{number}"),
            ValueRef::Literal(_, spelling) => text.write_str(spelling),
            ValueRef::New(_, index) => {
                write!(
                    text,
                    "%{}",
                    self.rewrite.new_insts[index as usize].name.as_deref().unwrap_or("")
                )
            }
            ValueRef::Existing(old) if self.rewrite.states[old.id] == ValueState::Deleted => {
                self.write_value(ValueRef::poison(old.ty()), text)
            }
            ValueRef::Existing(old) => match (self.numbers[old.id], old.local_name()) {
                (Some(number), _) | (_, LocalName::Implicit(number)) => write!(text, "%{number}"),
                (_, LocalName::Written(range)) => {
                    write!(text, "%{}", self.body.text[range].trim_matches(['%', ':']))
                }
                (_, LocalName::None) => {
                    text.write_str(&self.body.text[self.get_constant_ranges()[old.id]])
                }
            },
        }
    }

    fn get_constant_ranges(&self) -> &SecondaryMap<ValueId, TextRange> {
        self.constant_ranges.get_or_init(|| {
            let mut ranges = SecondaryMap::new();
            for operand in self.body.all_operands().iter().rev() {
                ranges[operand.value] = operand.range;
            }
            ranges
        })
    }
}

/// An instruction with the comments directly above it, and the one at the end of its line.
fn get_range_with_comments(inst: Inst) -> TextRange {
    let (body, range) = (inst.body, inst.range());
    let trailer = lines::get_line_trailer(&body.text, range.end()).unwrap_or("");
    let previous =
        get_inst_id(inst).index().checked_sub(1).map(|index| body.get_inst(InstId::new(index)));
    let previous = previous.filter(|previous| previous.block() == inst.block()).map(Inst::range);
    let label = || match body.get_label(inst.block()?).local_name() {
        LocalName::Written(label) => Some(label),
        _ => None,
    };
    let gap = TextRange::new(
        previous.or_else(label).map_or(range.start(), TextRange::end),
        range.start(),
    );
    TextRange::new(
        lines::find_leading_comments(&body.text, gap),
        range.end() + TextSize::of(trailer.trim_end()),
    )
}
