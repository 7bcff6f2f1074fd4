//! The names and numbers of one function's values and blocks.
//!
//! A value is created at its first use, and completed at its definition. Forward references are
//! checked at the end of the function.

use indexmap::IndexMap;
use irlens_base::{Edit, Fix, TextRange};
use irlens_syntax::{find_closest_word, ll::Cursor};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{
    LOCAL_NUMBERING, Lowerer, OPERAND_TYPE, REDEFINED_LOCAL, UNDEFINED_LOCAL,
    local_key::{CanonicalName, LocalKey},
};
use crate::{
    BlockId, Body, Flags, Inst, LocalName, Opcode, Operand, Type, Value, ValueId, ValueKind,
    body::ValueData, packed::PackedOperand,
};

/// Each suggestion compares a name with all the others, so only this many errors get one.
const MAX_SUGGESTIONS: usize = 20;

#[derive(Clone, Copy, Default)]
enum Binding {
    #[default]
    Unbound,
    /// Used, and not yet defined.
    ForwardReferenced(ValueId),
    Defined(ValueId),
    /// An error makes the definition uncertain, so its uses are not checked.
    Uncertain,
}

struct ForwardRef {
    value: ValueId,
    written_type: Type,
    range: TextRange,
}

/// The definitions that broken or partial text may lack.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum MissingDefinitions {
    #[default]
    None,
    Numbers,
    All,
}

#[derive(Default)]
pub(super) struct Locals<'a> {
    /// Its table is small and its entries are in order, so a huge function stays in the cache.
    names: IndexMap<CanonicalName<'a>, Binding, FxBuildHasher>,
    /// By number, below the length of `range`. Higher numbers are kept among the names.
    numbers: Vec<Binding>,
    /// The function's text.
    range: TextRange,
    next_number: u32,
    missing_definitions: MissingDefinitions,
    forward_refs: Vec<ForwardRef>,
    /// The values whose misuse as a type has been reported.
    reported_mismatches: FxHashSet<(ValueId, Type)>,
    /// A label is undefined or defined twice.
    has_missing_edges: bool,
}

impl<'a> Locals<'a> {
    /// Starts a function whose text has this range.
    pub(super) fn enter_function(&mut self, range: TextRange) {
        self.range = range;
        // Growing a list copies it, whereas unused capacity is never touched.
        let line_count = usize::from(range.len()) / 32;
        self.names.reserve((line_count / 2).min(25_000));
        self.numbers.reserve(line_count);
        self.forward_refs.reserve(line_count / 2);
    }

    #[inline]
    fn get_binding_mut(&mut self, key: LocalKey<'a>) -> &mut Binding {
        match key {
            LocalKey::Number(number) if number < u32::from(self.range.len()) => {
                let number = number as usize;
                if number >= self.numbers.len() {
                    self.numbers.resize(number + 16, Binding::Unbound);
                }
                &mut self.numbers[number]
            }
            LocalKey::Number(number) => {
                self.names.entry(CanonicalName::new(number.to_string().into())).or_default()
            }
            LocalKey::Text(text) => self.names.entry(text).or_default(),
        }
    }

    /// Records that text with a parse error may have defined `name`.
    pub(super) fn mark_uncertain(&mut self, name: LocalKey<'a>) {
        let binding = self.get_binding_mut(name);
        if !matches!(binding, Binding::Defined(_)) {
            *binding = Binding::Uncertain;
        }
    }

    pub(super) fn record_missing_definitions(&mut self, missing_definitions: MissingDefinitions) {
        self.missing_definitions = self.missing_definitions.max(missing_definitions);
    }
}

/// Resolves a `LocalName` token whose written type is `written_type`.
#[inline]
pub(super) fn resolve_use<'a>(
    cx: &mut Lowerer<'a>,
    token: Cursor<'a>,
    written_type: Type,
) -> ValueId {
    let binding = cx.locals.get_binding_mut(LocalKey::from_token(cx.text, token.range()));
    let value = match *binding {
        Binding::Defined(value)
            if !cx.arenas.body.get_value(value).ty().conflicts_with(written_type) =>
        {
            return value;
        }
        Binding::Defined(value) => {
            report_type_mismatch(cx, value, written_type, token.range());
            return cx.add_invalid_value(written_type);
        }
        Binding::Uncertain => return cx.add_invalid_value(written_type),
        Binding::ForwardReferenced(value) => value,
        Binding::Unbound => {
            let value = cx.arenas.add_value(written_type, ValueKind::Invalid);
            *binding = Binding::ForwardReferenced(value);
            value
        }
    };
    cx.locals.forward_refs.push(ForwardRef { value, written_type, range: token.range() });
    value
}

/// Defines a parameter, block or result. If `name` is `None`, it takes the next number.
#[inline]
pub(super) fn define_local<'a>(
    cx: &mut Lowerer<'a>,
    name: Option<Cursor<'a>>,
    data: ValueData,
) -> (ValueId, LocalName) {
    let Some(token) = name.filter(|token| !matches!(token.text(), "%\"\"" | "\"\":")) else {
        return define_unnamed(cx, data);
    };
    let key = LocalKey::from_token(cx.text, token.range());
    let mut out_of_order = None;
    let is_numeric =
        || token.text().bytes().all(|byte| byte.is_ascii_digit() || b"%:".contains(&byte));
    if matches!(key, LocalKey::Text(_)) && is_numeric() {
        cx.report_error(&LOCAL_NUMBERING, token.range(), "this number does not fit 32 bits");
    }
    if let LocalKey::Number(number) = key {
        let next = std::mem::replace(&mut cx.locals.next_number, number.saturating_add(1));
        out_of_order = (number < next && cx.locals.missing_definitions != MissingDefinitions::All)
            .then_some(next);
    }
    let binding = cx.locals.get_binding_mut(key);
    let (previous, value) = (*binding, bind_definition(&mut cx.arenas, binding, data));
    match (previous, out_of_order) {
        (Binding::Defined(first), _) => report_redefinition(cx, token, first, value),
        (_, Some(next)) => {
            let message =
                format!("value numbers must increase, so this one must be {next} or greater");
            cx.report_error(&LOCAL_NUMBERING, token.range(), message);
        }
        _ => {}
    }
    (value, LocalName::Written(token.range()))
}

fn define_unnamed(cx: &mut Lowerer, data: ValueData) -> (ValueId, LocalName) {
    let number = cx.locals.next_number;
    cx.locals.next_number = number.saturating_add(1);
    let is_uncertain = cx.locals.missing_definitions != MissingDefinitions::None;
    let binding = cx.locals.get_binding_mut(LocalKey::Number(number));
    let value = match binding {
        Binding::Defined(_) => cx.arenas.body.values.push(data),
        _ if is_uncertain => cx.arenas.body.values.push(data),
        _ => bind_definition(&mut cx.arenas, binding, data),
    };
    (value, LocalName::Implicit(number))
}

#[inline]
fn bind_definition(
    arenas: &mut super::arenas::Arenas,
    binding: &mut Binding,
    data: ValueData,
) -> ValueId {
    let value = match *binding {
        Binding::ForwardReferenced(value) => {
            arenas.body.values[value] = data;
            value
        }
        _ => arenas.body.values.push(data),
    };
    *binding = Binding::Defined(value);
    value
}

#[cold]
fn report_redefinition<'a>(
    cx: &mut Lowerer<'a>,
    token: Cursor<'a>,
    first: ValueId,
    second: ValueId,
) {
    let second_is_block = cx.arenas.body.get_value(second).ty() == Type::LABEL;
    let first = cx.arenas.body.get_value(first);
    let (name, definition_range) =
        (first.to_string(), first.definition_range().unwrap_or(token.range()));
    let LocalName::Implicit(_) = first.local_name() else {
        cx.locals.has_missing_edges |= second_is_block || first.as_block().is_some();
        *cx.locals.get_binding_mut(LocalKey::from_token(cx.text, token.range())) =
            Binding::Uncertain;
        let message = format!("`{name}` is already defined in this function");
        cx.report_error(&REDEFINED_LOCAL, token.range(), message)
            .add_related(definition_range, "first defined here");
        return;
    };
    // A block that starts after a misplaced terminator is a follow-on error.
    let is_follow_on_block =
        |block| block != BlockId::ENTRY && cx.has_syntax_error(cx.locals.range);
    if cx.locals.missing_definitions == MissingDefinitions::All
        || first.as_block().is_some_and(is_follow_on_block)
    {
        return;
    }
    let description = match first.kind() {
        ValueKind::Inst(_) => "instruction",
        ValueKind::Argument(_) => "parameter",
        _ => "block",
    };
    let fix = first.as_inst().map(|_| {
        let unused = format!("%unused{}", &name[1..]);
        let edit = Edit::insert(definition_range.start(), format!("{unused} = "));
        Fix::new_suggestion(format!("Name the earlier result `{unused}`"), [edit])
    });
    let message = format!(
        "`{name}` is already defined: an earlier unnamed {description} implicitly has that number"
    );
    let diagnostic = cx.report_error(&LOCAL_NUMBERING, token.range(), message);
    diagnostic.add_related(
        definition_range,
        format!("this {description} has no name, so it is `{name}`"),
    );
    diagnostic.fixes.extend(fix);
}

/// One wrong definition would otherwise be reported at each of its uses.
#[cold]
fn report_type_mismatch(cx: &mut Lowerer, value: ValueId, written_type: Type, range: TextRange) {
    cx.locals.has_missing_edges |= written_type == Type::LABEL;
    if !cx.locals.reported_mismatches.insert((value, written_type)) {
        cx.error_count += 1;
        return;
    }
    let value = cx.arenas.body.get_value(value);
    let (name, ty, definition_range) = (&cx.text[range], value.ty(), value.definition_range());
    let message = match (ty == Type::LABEL, written_type == Type::LABEL) {
        (true, _) => {
            format!("`{name}` is a block, but a value of type `{written_type}` is expected")
        }
        (_, true) => format!("`{name}` is a value of type `{ty}`, but a block is expected"),
        _ => format!("`{name}` has type `{ty}`, but is used here as `{written_type}`"),
    };
    let diagnostic = cx.report_error(&OPERAND_TYPE, range, message);
    diagnostic.add_related(definition_range.unwrap_or(range), format!("defined here as `{ty}`"));
}

/// Checks the forward references, and resets the function's state. Returns whether CFG edges may be
/// missing.
pub(super) fn finish_function(cx: &mut Lowerer) -> bool {
    let mut forward_refs = std::mem::take(&mut cx.locals.forward_refs);
    let mut placeholders = FxHashMap::default();
    let mut last_mismatch = None;
    for forward_ref in &forward_refs {
        let value = cx.arenas.body.get_value(forward_ref.value);
        if value.kind() == ValueKind::Invalid {
            report_undefined(cx, forward_ref, &forward_refs);
        } else if value.ty().conflicts_with(forward_ref.written_type) {
            // A phi states its type once, so it gets one error.
            let user = cx.arenas.body.find_inst_at(forward_ref.range.start()).map(Inst::range);
            if last_mismatch.replace((user, forward_ref.written_type))
                != Some((user, forward_ref.written_type))
            {
                report_type_mismatch(
                    cx,
                    forward_ref.value,
                    forward_ref.written_type,
                    forward_ref.range,
                );
            }
            placeholders.insert(forward_ref.range, cx.add_invalid_value(forward_ref.written_type));
        }
    }
    if !placeholders.is_empty() {
        replace_mismatched_operands(cx.body(), &placeholders);
    }

    // Reset the state, but keep its allocations.
    let Locals { mut names, mut numbers, has_missing_edges, .. } = std::mem::take(&mut cx.locals);
    names.clear();
    forward_refs.clear();
    numbers.clear();
    cx.locals = Locals { names, numbers, forward_refs, ..Locals::default() };
    has_missing_edges
}

/// Replaces the operands at the ranges in `placeholders`, and marks their instructions as broken.
#[cold]
fn replace_mismatched_operands(body: &mut Body, placeholders: &FxHashMap<TextRange, ValueId>) {
    for inst in body.insts.values_mut() {
        for packed in &mut body.operands[inst.operands.to_pool_range(&body.overflow).range()] {
            let operand = packed.unpack(&body.overflow);
            if let Some(&value) = placeholders.get(&operand.range) {
                *packed = PackedOperand::new(Operand { value, ..operand }, &mut body.overflow);
                inst.flags |= Flags::BROKEN;
            }
        }
    }
}

#[cold]
fn report_undefined(cx: &mut Lowerer, forward_ref: &ForwardRef, forward_refs: &[ForwardRef]) {
    let is_label = forward_ref.written_type == Type::LABEL;
    cx.locals.has_missing_edges |= is_label;
    let name = &cx.text[forward_ref.range];
    let is_number = matches!(LocalKey::from_token(cx.text, forward_ref.range), LocalKey::Number(_));
    let is_suppressed = forward_ref.written_type.is_unknown()
        || cx.locals.missing_definitions
            >= if is_number { MissingDefinitions::Numbers } else { MissingDefinitions::All }
        || !matches!(
            cx.locals.get_binding_mut(LocalKey::from_token(cx.text, forward_ref.range)),
            Binding::ForwardReferenced(_)
        );
    if is_suppressed || !cx.locals.reported_mismatches.insert((forward_ref.value, Type::VOID)) {
        return;
    }
    let may_suggest = !is_number && cx.locals.reported_mismatches.len() <= MAX_SUGGESTIONS;
    let similar = if may_suggest { find_similar_name(cx, forward_ref) } else { None };
    let description = if is_label { "block" } else { "value" };
    let mut message = format!("this function has no {description} `{name}`");
    message.extend(similar.as_ref().map(|similar| format!("; did you mean `{similar}`?")));
    let fix = similar.map(|similar| {
        let uses = forward_refs.iter().filter(|other| {
            (other.value, other.written_type) == (forward_ref.value, forward_ref.written_type)
        });
        let edits = uses.map(|other| Edit::replace(other.range, &similar));
        Fix::new_suggestion(format!("Write `{similar}`"), edits)
    });
    cx.report_error(&UNDEFINED_LOCAL, forward_ref.range, message).fixes.extend(fix);
}

fn find_similar_name(cx: &Lowerer, forward_ref: &ForwardRef) -> Option<String> {
    let name = &cx.text[forward_ref.range][1..];
    // Only a phi can use its own result.
    let user = cx
        .arenas
        .body
        .find_inst_at(forward_ref.range.start())
        .filter(|user| user.opcode() != Opcode::Phi);
    let user_result = user.map(|user| user.value().id);
    let is_candidate = |value: Value| {
        !value.ty().conflicts_with(forward_ref.written_type) && Some(value.id) != user_result
    };
    let candidates = cx.locals.names.iter().filter_map(|(name, binding)| match *binding {
        Binding::Defined(value) if is_candidate(cx.arenas.body.get_value(value)) => {
            Some(name.as_str())
        }
        _ => None,
    });
    find_closest_word(name, candidates).map(|similar| format!("%{similar}"))
}
