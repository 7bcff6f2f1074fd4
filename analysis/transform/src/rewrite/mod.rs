//! The changes that one iteration of a pass makes to a function. `render` converts them to text
//! edits.

mod code;
mod dead_insts;
mod locals;
mod render;

use cranelift_entity::SecondaryMap;
use irlens_base::{Name, TextRange, TextSize};
use irlens_llvm::{
    Attachment, BlockId, Inst, InstId, LocalName, Opcode, Type, Value, ValueId,
    cfg::FunctionAnalyses,
};
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use self::{
    code::{CodeFragment, InstTemplate, ValueRef, build_phi, code},
    locals::{
        NameGenerator, find_last_local, get_local_number, iter_metadata_values, rename_definition,
    },
};
use super::{TransformOptions, lines};

#[derive(Clone, Copy)]
pub(super) struct PassContext<'a> {
    pub options: &'a TransformOptions,
    /// The instruction at the cursor, when the pass is to change only that.
    pub focus: Option<InstId>,
    /// The blocks that a `blockaddress` references, sorted. They must not be removed.
    pub address_taken: &'a [BlockId],
}

/// The position of a new or moved instruction. Instructions at one position keep their insertion
/// order.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum InsertPoint<'a> {
    /// The start of a block, for a phi.
    BlockStart(BlockId),
    /// After a block's phis and its landing pad.
    AfterPhis(BlockId),
    /// The original position of this instruction, even if it is deleted or moved.
    Before(Inst<'a>),
    /// The end of the block that was inserted before this one.
    NewBlock(BlockId),
}

/// Orders insertion points by source position: the following instruction, then a rank.
type SortKey = (InstId, InsertRank);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum InsertRank {
    NewBlock,
    BlockStart,
    AfterPhis,
    Before,
}

#[derive(Clone, Copy)]
enum InsertedInst {
    Moved(InstId),
    New(u32),
}

#[derive(Clone, Copy, Default, PartialEq)]
enum ValueState {
    #[default]
    Kept,
    Moved,
    Deleted,
}

/// A new instruction or label. A void instruction has no name.
struct NewInst<'a> {
    name: Option<String>,
    code: InstTemplate<'a>,
}

pub(super) struct Rewrite<'a> {
    pub function: &'a FunctionAnalyses<'a>,
    pub context: PassContext<'a>,
    replacements: FxHashMap<ValueId, ValueRef<'a>>,
    /// The state of each instruction and label.
    states: SecondaryMap<ValueId, ValueState>,
    patches: FxHashMap<InstId, Vec<(TextRange, InstTemplate<'a>)>>,
    insertions: Vec<(SortKey, InsertedInst)>,
    dead_candidates: FxHashSet<InstId>,
    new_insts: Vec<NewInst<'a>>,
    new_blocks: FxHashMap<BlockId, u32>,
    declarations: Vec<(Name, String)>,
    name_generator: NameGenerator<'a>,
    has_deletions: bool,
    decline_reason: Option<String>,
}

impl<'a> Rewrite<'a> {
    pub(crate) fn new_insts(function: &'a FunctionAnalyses<'a>, context: PassContext<'a>) -> Self {
        Rewrite {
            function,
            context,
            replacements: FxHashMap::default(),
            states: SecondaryMap::new(),
            patches: FxHashMap::default(),
            insertions: Vec::new(),
            dead_candidates: FxHashSet::default(),
            new_insts: Vec::new(),
            new_blocks: FxHashMap::default(),
            declarations: Vec::new(),
            name_generator: NameGenerator::new(function.body),
            has_deletions: false,
            decline_reason: None,
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        !self.has_deletions && self.insertions.is_empty() && self.patches.is_empty()
    }

    pub(crate) fn selected_inst(&self) -> Option<Inst<'a>> {
        self.context.focus.map(|id| self.function.body.get_inst(id))
    }

    /// Whether `inst` is in scope: it is the focus, or there is no focus.
    pub(crate) fn is_in_scope(&self, inst: Inst) -> bool {
        self.context.focus.is_none_or(|focus| inst.id() == Some(focus))
    }

    /// The in-scope instructions with `opcode`, in reverse postorder. Excludes unreachable code,
    /// whose values may depend on themselves.
    pub(crate) fn collect_candidates(&self, opcode: Opcode) -> Vec<Inst<'a>> {
        let (body, cfg) = (self.function.body, || self.function.cfg());
        if let Some(focus) = self.selected_inst() {
            let is_reachable = focus.block().is_some_and(|block| cfg().is_reachable(block));
            return Vec::from_iter((focus.opcode() == opcode && is_reachable).then_some(focus));
        }
        let mut candidates: Vec<Inst> =
            body.insts().filter(|inst| inst.opcode() == opcode).collect();
        let get_rpo_index = |inst: &Inst| cfg().get_rpo_index(inst.block()?);
        candidates.retain(|inst| get_rpo_index(inst).is_some());
        candidates.sort_by_key(get_rpo_index);
        candidates
    }

    /// Records why the focused instruction is not transformed. The first reason is kept.
    pub(crate) fn report_missed_optimization(&mut self, reason: impl FnOnce() -> String) {
        if self.context.focus.is_some() {
            self.decline_reason.get_or_insert_with(reason);
        }
    }

    pub(crate) fn into_reason(self) -> String {
        self.decline_reason.unwrap_or_else(|| super::NO_CHANGE_REASON.to_owned())
    }

    pub(crate) fn is_address_taken(&self, block: BlockId) -> bool {
        self.context.address_taken.binary_search(&block).is_ok()
    }

    /// Whether `block` may contain non-phi instructions besides its terminator.
    pub(crate) fn can_insert_non_phi(&self, block: BlockId) -> bool {
        self.function
            .body
            .get_terminator(block)
            .is_some_and(|terminator| terminator.opcode() != Opcode::CatchSwitch)
    }

    pub(crate) fn is_deleted(&self, inst: Inst) -> bool {
        self.states[inst.value().id] == ValueState::Deleted
    }

    /// Follows the replacements of `value` recorded so far.
    pub(crate) fn resolve_value(&self, value: impl Into<ValueRef<'a>>) -> ValueRef<'a> {
        let mut value = value.into();
        while let ValueRef::Existing(old) = value
            && let Some(&next) = self.replacements.get(&old.id)
        {
            value = next;
        }
        value
    }

    /// Deletes `inst`. Debug records that reference it get `poison`.
    pub(crate) fn delete(&mut self, inst: Inst<'a>) {
        self.delete_value(inst.value());
    }

    fn delete_value(&mut self, value: Value) {
        self.states[value.id] = ValueState::Deleted;
        self.has_deletions = true;
    }

    /// Deletes `inst`, and replaces all its uses with `replacement`.
    pub(crate) fn replace(&mut self, inst: Inst<'a>, replacement: impl Into<ValueRef<'a>>) {
        self.replacements.insert(inst.value().id, self.resolve_value(replacement));
        self.delete(inst);
    }

    /// Deletes `inst`, which must have no side effects, if it is unused at the end of the
    /// iteration.
    pub(crate) fn delete_if_unused(&mut self, inst: Inst<'a>) {
        self.dead_candidates.extend(inst.id());
    }

    /// Deletes the label of `block`, and its instructions that have not been moved.
    pub(crate) fn delete_block(&mut self, block: BlockId) {
        self.delete_value(self.function.body.get_label(block));
        for inst in self.function.body.iter_block_insts(block) {
            if self.states[inst.value().id] == ValueState::Kept {
                self.delete(inst);
            }
        }
    }

    /// Merges `block` into `predecessor`, which must directly precede it, by deleting its label.
    pub(crate) fn merge_block(&mut self, block: BlockId, predecessor: BlockId) {
        let body = self.function.body;
        self.replacements
            .insert(body.get_label(block).id, self.resolve_value(body.get_label(predecessor)));
        self.delete_value(body.get_label(block));
    }

    /// Moves an instruction, with its name and its comment.
    pub(crate) fn move_to(&mut self, inst: Inst<'a>, insert_point: InsertPoint<'a>) {
        self.states[inst.value().id] = ValueState::Moved;
        self.insertions
            .push((self.get_sort_key(insert_point), InsertedInst::Moved(get_inst_id(inst))));
    }

    /// Reserves a value for [`Rewrite::define_value`]. Its name is that of `name_source` plus
    /// `suffix`.
    pub(crate) fn reserve_value(
        &mut self,
        ty: Type,
        name_source: Value,
        suffix: &str,
    ) -> ValueRef<'a> {
        let name = Some(self.name_generator.derive_name(name_source, suffix));
        self.new_insts.push(NewInst { name, code: InstTemplate::new() });
        ValueRef::New(ty, self.new_insts.len() as u32 - 1)
    }

    pub(crate) fn define_value(
        &mut self,
        reserved: ValueRef<'a>,
        insert_point: InsertPoint<'a>,
        code: InstTemplate<'a>,
    ) {
        let ValueRef::New(_, index) = reserved else { unreachable!("`reserve` gives a new value") };
        self.new_insts[index as usize].code = code;
        self.insertions.push((self.get_sort_key(insert_point), InsertedInst::New(index)));
    }

    /// Inserts a non-void instruction, named as by [`Rewrite::reserve_value`].
    pub(crate) fn insert_value(
        &mut self,
        insert_point: InsertPoint<'a>,
        ty: Type,
        name: (Value, &str),
        code: InstTemplate<'a>,
    ) -> ValueRef<'a> {
        let value = self.reserve_value(ty, name.0, name.1);
        self.define_value(value, insert_point, code);
        value
    }

    /// Inserts a void instruction.
    pub(crate) fn insert_void(&mut self, insert_point: InsertPoint<'a>, code: InstTemplate<'a>) {
        self.insertions.push((
            self.get_sort_key(insert_point),
            InsertedInst::New(self.new_insts.len() as u32),
        ));
        self.new_insts.push(NewInst { name: None, code });
    }

    /// Creates the block for [`InsertPoint::NewBlock`], and returns its label. `block` must not be the
    /// entry block.
    pub(crate) fn insert_block_before(&mut self, block: BlockId, suffix: &str) -> ValueRef<'a> {
        let label = self.reserve_value(Type::LABEL, self.function.body.get_label(block), suffix);
        debug_assert_ne!(block, BlockId::ENTRY, "the entry block must stay first");
        self.new_blocks.insert(block, self.new_insts.len() as u32 - 1);
        label
    }

    /// Replaces the whole tokens at `range` of `inst` with `code`. The patches of one instruction
    /// must not overlap.
    pub(crate) fn patch_tokens(
        &mut self,
        inst: Inst<'a>,
        range: TextRange,
        code: InstTemplate<'a>,
    ) {
        self.patches.entry(get_inst_id(inst)).or_default().push((range, code));
    }

    /// Replaces all of an instruction but its name and its attachments.
    pub(crate) fn replace_operation(&mut self, inst: Inst<'a>, mut code: InstTemplate<'a>) {
        let text = &*self.function.body.text;
        let range = inst.range();
        let find_opcode_offset =
            || irlens_syntax::ll::lex(inst.text()).nth(2).map_or(0, |token| token.start);
        let is_named = matches!(inst.value().local_name(), LocalName::Written(_));
        let start = range.start() + TextSize::new(if is_named { find_opcode_offset() } else { 0 });
        let first_attachment = inst.attachments().next();
        let end = first_attachment.map_or(range.end(), |first| {
            lines::extend_to_comma(text, start, first.range()).start()
        });
        let range = TextRange::new(start, end);
        code.push(extract_comments(&text[range]));
        self.patch_tokens(inst, range, code);
    }

    pub(crate) fn set_operand(
        &mut self,
        inst: Inst<'a>,
        index: usize,
        replacement: impl Into<ValueRef<'a>>,
    ) {
        self.patch_tokens(inst, inst.uses().get_in_bounds(index).range, code![replacement.into()]);
    }

    /// Redirects each edge from `terminator` to `old_successor` to `new_successor`.
    pub(crate) fn redirect_edges(
        &mut self,
        terminator: Inst<'a>,
        old_successor: BlockId,
        new_successor: ValueRef<'a>,
    ) {
        for (index, operand) in terminator.operands().enumerate() {
            if operand.as_block() == Some(old_successor) {
                self.set_operand(terminator, index, new_successor);
            }
        }
    }

    /// Maps each entry of `phi` to a new value and label, or removes it on `None`. At least one
    /// entry must remain.
    pub(crate) fn edit_incoming(
        &mut self,
        phi: Inst<'a>,
        mut map_incoming: impl FnMut(Value<'a>, BlockId) -> Option<(ValueRef<'a>, ValueRef<'a>)>,
    ) {
        let body = self.function.body;
        // An entry spans its value and its label, so the text between two entries is `], [`.
        let get_entry_range = |index: usize| {
            phi.uses()
                .get_in_bounds(2 * index)
                .range
                .cover(phi.uses().get_in_bounds(2 * index + 1).range)
        };
        let mut is_any_kept = false;
        for (index, (value, block)) in phi.incoming().enumerate() {
            let Some((new_value, new_label)) = map_incoming(value, block) else {
                let range = match is_any_kept {
                    true => TextRange::new(
                        get_entry_range(index - 1).end(),
                        get_entry_range(index).end(),
                    ),
                    false => TextRange::new(
                        get_entry_range(index).start(),
                        get_entry_range(index + 1).start(),
                    ),
                };
                self.patch_tokens(phi, range, vec![extract_comments(&body.text[range])]);
                continue;
            };
            is_any_kept = true;
            if new_value != value.into() {
                self.set_operand(phi, 2 * index, new_value);
            }
            if new_label != body.get_label(block).into() {
                self.set_operand(phi, 2 * index + 1, new_label);
            }
        }
    }

    /// Removes the attachments for which `is_dropped` returns true. Idempotent.
    pub(crate) fn drop_attachments(
        &mut self,
        inst: Inst<'a>,
        is_dropped: impl Fn(Attachment) -> bool,
    ) {
        for attachment in inst.attachments().filter(|&attachment| is_dropped(attachment)) {
            self.drop_tokens(inst, attachment.range());
        }
    }

    /// Removes the attachment, attribute or flag at `range`, with the preceding comma or
    /// whitespace.
    pub(crate) fn drop_tokens(&mut self, inst: Inst<'a>, range: TextRange) {
        let edit =
            lines::remove_list_element(&self.function.body.text, inst.range().start(), range);
        let patches = self.patches.entry(get_inst_id(inst)).or_default();
        if patches.iter().all(|(range, _)| *range != edit.range) {
            patches.push((edit.range, code![edit.text]));
        }
    }

    /// Adds `declaration` to the module, unless the module already has a global called `name`.
    pub(crate) fn declare_function(&mut self, name: Name, declaration: impl FnOnce() -> String) {
        let is_requested = self.declarations.iter().any(|(requested, _)| *requested == name);
        if !is_requested && self.function.module.get_global(name).is_none() {
            self.declarations.push((name, declaration()));
        }
    }

    fn get_patches(&self, inst: Inst) -> &[(TextRange, InstTemplate<'a>)] {
        self.patches.get(&get_inst_id(inst)).map_or(&[], Vec::as_slice)
    }

    fn get_sort_key(&self, insert_point: InsertPoint<'a>) -> SortKey {
        let is_phi_or_pad = |inst: &Inst| {
            matches!(
                inst.opcode(),
                Opcode::Phi | Opcode::LandingPad | Opcode::CatchPad | Opcode::CleanupPad
            )
        };
        let insts = |block| self.function.body.iter_block_insts(block);
        let (anchor, rank) = match insert_point {
            InsertPoint::NewBlock(block) => (insts(block).next(), InsertRank::NewBlock),
            InsertPoint::BlockStart(block) => (insts(block).next(), InsertRank::BlockStart),
            InsertPoint::AfterPhis(block) => {
                (insts(block).find(|inst| !is_phi_or_pad(inst)), InsertRank::AfterPhis)
            }
            InsertPoint::Before(inst) => (Some(inst), InsertRank::Before),
        };
        (get_inst_id(anchor.expect("a verified block has a terminator")), rank)
    }
}

fn get_inst_id(inst: Inst) -> InstId {
    inst.id().expect("constant expressions are not rewritten")
}

/// Whether one of `patches`, which must be sorted, contains `range`.
fn is_patched(patches: &[(TextRange, InstTemplate)], range: TextRange) -> bool {
    let before = patches.partition_point(|patch| patch.0.start() <= range.start());
    patches[..before].last().is_some_and(|patch| patch.0.contains_range(range))
}

/// The comments in code that is about to be replaced.
fn extract_comments<'a>(code: &str) -> CodeFragment<'a> {
    let comments = lines::collect_comments(code);
    if comments.is_empty() { comments.into() } else { format!(" {comments}").into() }
}

/// The `, !dbg !7` suffix of `inst`, for code that replaces it.
pub(super) fn format_debug_location<'a>(inst: Inst<'a>) -> CodeFragment<'a> {
    inst.get_attachment("dbg")
        .map_or("".into(), |location| format!(", !dbg {}", location.text()).into())
}
