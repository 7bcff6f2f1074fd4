//! `renumber` and `name-values`.
//!
//! Both resolve uses from the source text, because lowering does not resolve a number that is
//! defined twice, which is the typical result of inserting a line among numbered values.

use irlens_base::{Diagnostic, Edit, TextRange, TextSize};
use irlens_llvm::{
    BlockId, Body, Inst, InstId, Intrinsic, LOCAL_NUMBERING, LocalName, Opcode, REDEFINED_LOCAL,
    Type, Value, ValueId, ValueKind, cfg::FunctionAnalyses,
};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{
    driver, lines, predecessor_comments, references,
    rewrite::{
        NameGenerator, find_last_local, get_local_number, iter_metadata_values, rename_definition,
    },
};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum NamingStyle {
    Consecutive,
    Named,
}

impl NamingStyle {
    /// LLVM upgrades the old forms of some intrinsics to calls without a result, and a name on one
    /// then fails its verifier.
    fn should_name(self, value: Value) -> bool {
        let call = || value.as_inst()?.as_call();
        self == NamingStyle::Named
            && !call().and_then(Intrinsic::from_call).is_some_and(Intrinsic::is_void)
    }
}

/// Whether `renumber` fixes `error` in `text`.
pub fn is_numbering_error(text: &str, error: &Diagnostic) -> bool {
    let token = text[error.range].trim_matches(['%', ':']);
    *error.code == LOCAL_NUMBERING || *error.code == REDEFINED_LOCAL && token.parse::<u32>().is_ok()
}

/// One use of a number.
#[derive(Clone, Copy)]
struct LocalUse<'a> {
    range: TextRange,
    /// The explicit or implied type at the use.
    ty: Type,
    user: Option<Inst<'a>>,
    /// For a phi's value, the label that follows it.
    incoming_label: Option<TextRange>,
}

impl LocalUse<'_> {
    fn without_user(range: TextRange, ty: Type) -> Self {
        LocalUse { range, ty, user: None, incoming_label: None }
    }

    fn parse_number(&self, body: &Body) -> Option<u32> {
        body.text[self.range].strip_prefix('%')?.parse().ok()
    }
}

/// Whether renumbering is unambiguous: no two values, and no two blocks, share a number.
pub fn has_distinct_numbers(body: &Body) -> bool {
    iter_definitions(body)
        .filter_map(|value| Some((get_local_number(value)?, value.as_block().is_some())))
        .all_unique()
}

/// The first use of a number that nothing defines. Renumbering could bind it to another value.
pub fn find_undefined_number(function: &FunctionAnalyses) -> Option<u32> {
    let body = function.body;
    let defined: FxHashSet<u32> = iter_definitions(body).filter_map(get_local_number).collect();
    let mut undefined = None;
    visit_local_uses(function, |local_use| {
        let is_preds_comment = local_use.user.is_none() && local_use.ty == Type::LABEL;
        if undefined.is_none() && !is_preds_comment {
            undefined = local_use.parse_number(body).filter(|number| !defined.contains(number));
        }
    });
    undefined
}

pub(super) fn needs_renaming(body: &Body, style: NamingStyle) -> bool {
    let mut numbered =
        iter_definitions(body).filter_map(|value| Some((value, get_local_number(value)?))).zip(0..);
    numbered.any(|((value, number), index)| style.should_name(value) || number != index)
}

/// The edits that give each numbered local its new name.
pub(super) fn rename_locals(
    function: &FunctionAnalyses,
    style: NamingStyle,
    line_ending: &str,
) -> Vec<Edit> {
    let body = function.body;
    if !needs_renaming(body, style) {
        return Vec::new();
    }
    let mut name_generator = NameGenerator::new(body);
    let numbered =
        iter_definitions(body).filter_map(|value| Some((value, get_local_number(value)?)));
    let mut numbers = 0u32..;
    let assign_name = |(value, number): (Value, u32)| {
        let name = match style.should_name(value) {
            true => name_generator.make_unique(generate_name(value, number)),
            false => numbers.next().unwrap_or_default().to_string(),
        };
        NumberedLocal { number, value: value.id, name }
    };
    let locals = numbered.map(assign_name).sorted_by_key(|local| local.number).collect();
    let renaming = Renaming { function, locals };
    let edits = renaming.collect_edits(style, line_ending, None);
    if renaming.locals.is_sorted_by(|first, second| first.number < second.number) {
        return edits;
    }
    // The CFG, which resolves duplicate numbers, is available only once the labels are unique.
    let lowered = driver::relower_function(function.module, function.global, edits);
    renaming.collect_edits(
        style,
        line_ending,
        Some(&FunctionAnalyses::new(function.module, driver::get_only_global(&lowered))),
    )
}

/// The parameters, blocks and instructions, in source order.
fn iter_definitions(body: &Body) -> impl Iterator<Item = Value<'_>> {
    let parameters = body.arguments();
    let iter_block_definitions = |block| {
        std::iter::once(body.get_label(block)).chain(body.iter_block_insts(block).map(Inst::value))
    };
    parameters.chain(body.blocks().flat_map(iter_block_definitions))
}

/// A name made of the kind or opcode of `value`, and its old `number`.
fn generate_name(value: Value, number: u32) -> String {
    match value.kind() {
        ValueKind::Block(BlockId::ENTRY) => "entry".to_owned(),
        ValueKind::Block(_) => format!("bb{number}"),
        _ => match value.as_inst().map(Inst::opcode) {
            Some(Opcode::GetElementPtr) => format!("gep{number}"),
            Some(opcode) => format!("{opcode}{number}"),
            None => format!("arg{number}"),
        },
    }
}

/// The edit that gives `name` to `value`, whose number is implicit.
pub fn write_name(value: Value, name: &str, line_ending: &str) -> Option<Edit> {
    let (text, range) = (&*value.body.text, value.definition_range()?);
    // An explicit empty name still takes a number.
    let match_empty_name = |start: TextSize, empty_name: &str| {
        text[start.into()..]
            .starts_with(empty_name)
            .then(|| TextRange::at(start, TextSize::of(empty_name)))
    };
    Some(match value.kind() {
        ValueKind::Block(block) => {
            match match_empty_name(value.body.get_block_range(block).start(), "\"\":") {
                Some(empty_name) => Edit::replace(empty_name, format!("{name}:")),
                None => match lines::get_indentation(text, range.start()) {
                    Some(indent) => Edit::insert(
                        range.start() - TextSize::of(indent),
                        format!("{name}:{line_ending}"),
                    ),
                    None => Edit::insert(range.start(), format!("{name}: ")),
                },
            }
        }
        ValueKind::Inst(_) => match match_empty_name(range.start(), "%\"\"") {
            Some(empty_name) => Edit::replace(empty_name, format!("%{name}")),
            None => Edit::insert(range.start(), format!("%{name} = ")),
        },
        _ if text[range].ends_with("%\"\"") => {
            Edit::replace(TextRange::new(range.end() - TextSize::of("\"\""), range.end()), name)
        }
        _ => Edit::insert(range.end(), format!(" %{name}")),
    })
}

/// Visits each use of a local: in operands, debug records, use-list orders and `; preds` comments.
fn visit_local_uses<'a>(function: &FunctionAnalyses<'a>, mut visit: impl FnMut(LocalUse<'a>)) {
    let (body, text) = (function.body, &*function.body.text);
    for inst in body.insts() {
        let is_phi = inst.opcode() == Opcode::Phi;
        for (index, (operand, value)) in inst.uses().iter().zip(inst.operands()).enumerate() {
            let is_label =
                is_phi && index % 2 == 1 || text[operand.typed_range()].starts_with("label");
            let ty = if is_label { Type::LABEL } else { value.ty() };
            let incoming_label = if is_phi && !is_label {
                inst.uses().get(index + 1).map(|label| label.range)
            } else {
                None
            };
            visit(LocalUse { range: operand.range, ty, user: Some(inst), incoming_label });
        }
        for (value, md) in iter_metadata_values(inst).filter(|(value, _)| !value.is_constant()) {
            let range = find_last_local(text, md.range());
            range.into_iter().for_each(|range| {
                visit(LocalUse { range, ty: value.ty(), user: Some(inst), incoming_label: None })
            });
        }
    }
    let function_range = function.global.range;
    for directive in references::find_use_list_orders(&text[function_range]) {
        // `references` renames the block operand of a `blockaddress`.
        let directive = directive + function_range.start();
        let range = find_last_local(text, directive)
            .filter(|name| text[name.end().into()..].trim_start().starts_with(','));
        range.into_iter().for_each(|range| visit(LocalUse::without_user(range, Type::UNKNOWN)));
    }
    for comment in body.blocks().filter_map(|block| predecessor_comments::find_comment(body, block))
    {
        comment
            .names
            .into_iter()
            .for_each(|range| visit(LocalUse::without_user(range, Type::LABEL)));
    }
}

/// A local that has a number, and its new name.
struct NumberedLocal {
    number: u32,
    value: ValueId,
    name: String,
}

struct Renaming<'f, 'a> {
    function: &'f FunctionAnalyses<'a>,
    /// Sorted by number, then in source order.
    locals: Vec<NumberedLocal>,
}

impl<'a> Renaming<'_, 'a> {
    /// `relowered` is the same function with unique numbers.
    fn collect_edits(
        &self,
        style: NamingStyle,
        line_ending: &str,
        relowered: Option<&FunctionAnalyses>,
    ) -> Vec<Edit> {
        let body = self.function.body;
        let mut edits = Vec::with_capacity(self.locals.len() + body.all_operands().len());
        for NumberedLocal { number, value, name } in &self.locals {
            let value = body.get_value(*value);
            let is_implicit = value.local_name() == LocalName::Implicit(*number);
            edits.extend(match is_implicit && style.should_name(value) {
                true => write_name(value, name, line_ending),
                false => rename_definition(value, name),
            });
        }
        visit_local_uses(self.function, |local_use| {
            let changed = self
                .resolve_use(local_use, relowered)
                .filter(|local| body.text[local_use.range][1..] != local.name);
            edits.extend(
                changed.map(|local| Edit::replace(local_use.range, ["%", &local.name].concat())),
            );
        });
        edits
    }

    /// Resolves `local_use`. Among locals with one number, it prefers the nearest preceding
    /// definition that has the right type and dominates the use.
    fn resolve_use(
        &self,
        local_use: LocalUse<'a>,
        relowered: Option<&FunctionAnalyses>,
    ) -> Option<&NumberedLocal> {
        /// Bounds the search, so that many duplicates of one number are not quadratic.
        const MAX_CANDIDATES: usize = 32;
        let body = self.function.body;
        let number = local_use.parse_number(body)?;
        // Without gaps, a number equals its index.
        let has_number_at =
            |index: usize| self.locals.get(index).is_some_and(|local| local.number == number);
        let index = number as usize;
        if has_number_at(index)
            && !has_number_at(index + 1)
            && !has_number_at(index.wrapping_sub(1))
        {
            return Some(&self.locals[index]);
        }
        let rest = &self.locals[self.locals.partition_point(|local| local.number < number)..];
        let locals = &rest[..rest.partition_point(|local| local.number == number)];
        let resolve_label = |range| {
            body.get_value(
                self.resolve_use(LocalUse::without_user(range, Type::LABEL), None)?.value,
            )
            .as_block()
        };
        let user = local_use
            .incoming_label
            .and_then(resolve_label)
            .map_or(local_use.user, |predecessor| body.get_terminator(predecessor));
        let offset = user.map_or(local_use.range, Inst::range).start();
        let get_definition_start = |local: &NumberedLocal| {
            body.get_value(local.value).definition_range().unwrap_or_default().start()
        };
        let (before, after) =
            locals.split_at(locals.partition_point(|local| get_definition_start(local) < offset));
        let nearest_first =
            before.iter().rev().take(MAX_CANDIDATES).chain(after.iter().take(MAX_CANDIDATES));
        let is_available = |definition: InstId| {
            let (relowered, user) = relowered.zip(user.and_then(Inst::id))?;
            Some(relowered.is_available(
                relowered.body.get_inst(definition).value(),
                relowered.body.get_inst(user),
            ))
        };
        nearest_first.min_by_key(|local| {
            let value = body.get_value(local.value);
            let is_other_kind = value.as_block().is_some() != (local_use.ty == Type::LABEL);
            let is_unavailable =
                value.as_inst().and_then(Inst::id).and_then(is_available) == Some(false);
            let is_unnamed_result =
                value.as_inst().is_some() && matches!(value.local_name(), LocalName::Implicit(_));
            (
                is_other_kind,
                value.ty().conflicts_with(local_use.ty),
                is_unavailable,
                is_unnamed_result,
            )
        })
    }
}
