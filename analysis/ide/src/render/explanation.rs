//! Renders values, instructions, lines and ranges for explanations.

use irlens_base::{DependencyKind, Symbol, TextRange, wording::format_list};
use irlens_db::{Document, FunctionContext};
use irlens_llvm::{Inst, Opcode, Value, ValueKind};
use irlens_memory::{
    pointer_decomposition::Offset,
    range::{Interval, ValueRange, is_assume},
    speculation::OffsetRange,
};
use itertools::Itertools;

use super::{markdown, markdown::format_code, speculation::proof::get_sign_char};

/// Further items of a list are only counted.
const MAX_LIST_ITEMS: usize = 6;

/// Puts verdicts about one function into Markdown that also reads well as plain text.
#[derive(Clone, Copy)]
pub(crate) struct ExplanationRenderer<'w, 'a> {
    pub document: &'w Document,
    pub function: &'w FunctionContext<'a>,
}

impl<'a> ExplanationRenderer<'_, 'a> {
    /// A value's name, and the line that defines it.
    pub(crate) fn format_value_with_line(self, value: Value<'a>) -> String {
        let line = match value.as_global() {
            Some(global) => {
                let target = self
                    .function
                    .module
                    .resolver
                    .resolve(Symbol::Global(global), DependencyKind::Existence);
                target.map(|target| {
                    self.document
                        .to_absolute_range(target.lowered.chunk, target.definition.name_range)
                })
            }
            None => value
                .definition_range()
                .map(|range| self.document.to_absolute_range(value.body.chunk, range)),
        };
        match line {
            Some(range) => format!("{} ({})", format_value(value), self.format_line_link(range)),
            None => format_value(value),
        }
    }

    pub(crate) fn format_inst_line(self, inst: Inst) -> String {
        self.format_line_link(self.document.to_absolute_range(inst.body.chunk, inst.range()))
    }

    fn format_line_link(self, range: TextRange) -> String {
        markdown::format_line_link(self.document, range.start())
    }

    /// Such as "the branch on line 7".
    pub(crate) fn describe_inst(self, inst: Inst) -> String {
        let noun = match inst.opcode() {
            Opcode::Br => "branch".to_owned(),
            _ if is_assume(inst) => format_code("llvm.assume"),
            opcode @ (Opcode::Load | Opcode::Store | Opcode::Call) => opcode.name().to_owned(),
            opcode => format_code(opcode.name()),
        };
        format!("the {noun} on {}", self.format_inst_line(inst))
    }

    /// Such as "from address space 0 (generic) to 3 (shared)".
    pub(crate) fn describe_cast_spaces(self, from: u32, to: u32) -> String {
        let target = self.function.module.target();
        format!("from address space {} to {}", target.format_space(from), target.format_space(to))
    }
}

pub(crate) fn format_value(value: Value) -> String {
    match (value.kind(), value.as_operator()) {
        (ValueKind::Expression(_), Some(expression)) => {
            format!("the constant {}", format_code(expression.opcode().name()))
        }
        (ValueKind::Undef, _) => format_code("undef"),
        (ValueKind::Poison, _) => format_code("poison"),
        _ => format_code(value),
    }
}

/// The bytes that a read of `size` may touch, from a distance of `span`.
pub(super) fn describe_accessed_bytes(span: OffsetRange, size: u64) -> String {
    let Interval { min, max } = span.interval();
    let last = max.saturating_add(i128::from(size) - 1);
    match size {
        0 => format!("this load is at byte {min}"),
        _ if min == last => format!("this load needs byte {min}"),
        _ if min == max => format!("this load needs bytes {min} to {last}"),
        _ => format!("this load may read anywhere from byte {min} to {last}"),
    }
}

/// Returns a predicate for `bounds`, such as "is 0 to 3" or "has no known bounds".
pub(super) fn describe_range(bounds: ValueRange) -> String {
    let (any, Interval { min, max }) = (ValueRange::new_full(bounds.bits).signed, bounds.signed);
    match (is_unbounded_below(bounds), max == any.max) {
        _ if min == max => format!("is {min}"),
        (false, false) => format!("is {min} to {max}"),
        (false, true) => format!("is at least {min}"),
        (true, _) if is_unbounded_above(bounds) => "has no known bounds".to_owned(),
        (true, _) => format!("is at most {max}"),
    }
}

/// Whether `bounds` reaches the minimum or the maximum of its integer type.
pub(super) fn is_unbounded(bounds: ValueRange) -> bool {
    is_unbounded_below(bounds) || is_unbounded_above(bounds)
}

fn is_unbounded_below(bounds: ValueRange) -> bool {
    bounds.signed.min == ValueRange::new_full(bounds.bits).signed.min
}

fn is_unbounded_above(bounds: ValueRange) -> bool {
    ValueRange::new_full(bounds.bits).signed.max - bounds.signed.max < 1 << bounds.trailing_zeros
}

/// "a", "a and b", "a, b and c", and so on up to a limit.
pub(crate) fn format_prose_list(items: impl IntoIterator<Item = String>) -> String {
    let mut items = items.into_iter().unique().collect_vec();
    if items.len() > MAX_LIST_ITEMS {
        let rest = items.split_off(MAX_LIST_ITEMS - 1);
        items.push(format!("{} more", rest.len()));
    }
    format_list(&items)
}

/// Such as "+ 8 + 4 × `%i`".
pub(crate) fn format_signed_sum(offset: &Offset) -> String {
    let constant = (offset.constant != 0)
        .then(|| format!("{} {}", get_sign_char(offset.constant), offset.constant.unsigned_abs()));
    let terms = offset.terms.iter().map(|term| match term.scale {
        1 => format!("+ {}", format_value(term.index)),
        scale => format!(
            "{} {} × {}",
            get_sign_char(scale),
            scale.unsigned_abs(),
            format_value(term.index)
        ),
    });
    constant.into_iter().chain(terms).join(" ")
}
