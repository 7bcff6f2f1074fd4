//! The hover on a pointer: what it may access, whether it is poison, and where its object escapes.
//! A call to `llvm.psub` shows what its operands make of it.

use irlens_base::{
    TextRange,
    wording::{capitalize, format_omitted},
};
use irlens_llvm::{Captures, Inst, Opcode, Value, ValueKind};
use irlens_memory::{
    capture_tracking::CaptureInfo,
    out_of_bounds::{PoisonGep, find_poison_gep},
    provenance::{Provenance, ProvenanceOrigin, ProvenanceSource},
    psub,
    psub::PointerDifference,
};
use itertools::Itertools;

use super::Hover;
use crate::{
    cursor::llvm::CursorContext,
    render::{
        explanation::{ExplanationRenderer, format_signed_sum, format_value},
        markdown::format_limited_list,
        pointer::{describe_capture, describe_source, format_offset},
    },
};

/// The middle of a longer derivation path is omitted.
const MAX_PATH_STEPS: usize = 8;

/// Describes the pointer at the cursor.
pub(super) fn compute_hover(cursor: &CursorContext) -> Option<Hover> {
    let (pointer, range) = find_pointer_at(cursor)?;
    let renderer = ExplanationRenderer { document: cursor.document, function: cursor.function? };
    Some(Hover { range, markdown: describe_provenance(renderer, pointer)? })
}

/// Describes the result of `inst`, unless the cursor is on a pointer, which has its own section.
pub(super) fn render_section(cursor: &CursorContext, inst: Inst) -> Option<String> {
    let renderer = ExplanationRenderer { document: cursor.document, function: cursor.function? };
    let inst = renderer.function.body.get_inst(inst.id()?);
    if let Some(operands) = psub::get_operands(inst) {
        return Some(describe_subtraction(renderer, operands));
    }
    let is_applicable = inst.ty().is_pointer()
        && inst.opcode() != Opcode::Load
        && find_pointer_at(cursor).is_none();
    if is_applicable { describe_provenance(renderer, inst.value()) } else { None }
}

fn find_pointer_at<'a>(cursor: &CursorContext<'a>) -> Option<(Value<'a>, TextRange)> {
    let is_callee =
        |value| cursor.inst.and_then(Inst::as_call).is_some_and(|call| call.callee() == value);
    cursor.find_value().filter(|&(value, _)| value.ty().is_pointer() && !is_callee(value))
}

fn describe_provenance<'a>(
    renderer: ExplanationRenderer<'_, 'a>,
    pointer: Value<'a>,
) -> Option<String> {
    let function = renderer.function;
    let provenance = Provenance::from_pointer(function, pointer);
    let mut paragraphs = match &provenance.origins[..] {
        [] => return None,
        [ProvenanceOrigin { source: source @ ProvenanceSource::Base(base, object), .. }]
            if base.value == pointer =>
        {
            let mut paragraphs = vec![format!(
                "**Provenance.** {} is {}.",
                format_value(pointer),
                describe_source(renderer, *source)
            )];
            paragraphs.extend(object.is_local().then(|| describe_captures(renderer, pointer)));
            paragraphs
        }
        origins => vec![
            format!("**Provenance.** {} is based on, and may access only:", format_value(pointer)),
            format_limited_list(origins, |origin| describe_origin(renderer, origin)),
        ],
    };
    if provenance.may_derive_from_integer() {
        paragraphs.push(
            "That is the proposal's association. LLVM lets an `inttoptr` access any exposed \
             object, and so do the alias answers and the passes."
                .to_owned(),
        );
    }
    paragraphs.extend(
        provenance
            .is_partial
            .then(|| "The search reached its limit, so there may be more origins.".to_owned()),
    );
    paragraphs.extend(
        find_poison_gep(function, pointer)
            .map(|step| describe_poison_step(renderer, pointer, step)),
    );
    Some(paragraphs.join("\n\n"))
}

fn describe_origin<'a>(
    renderer: ExplanationRenderer<'_, 'a>,
    origin: &ProvenanceOrigin<'a>,
) -> String {
    let offset = match &origin.offset {
        _ if !matches!(origin.source, ProvenanceSource::Base(..)) => String::new(),
        Some(offset) => format!(", at offset {}", format_offset(offset)),
        None => ", at an unknown offset".to_owned(),
    };
    let integer = if origin.through_integer { ", through `inttoptr`" } else { "" };
    let mut steps = origin.path.iter().map(|&value| format_value(value)).collect_vec();
    if steps.len() > MAX_PATH_STEPS {
        let omitted = format_omitted(steps.len() - MAX_PATH_STEPS);
        steps.splice(MAX_PATH_STEPS / 2..steps.len() - MAX_PATH_STEPS / 2, [omitted]);
    }
    let (source, path) =
        (renderer.format_value_with_line(origin.source.value()), steps.join(" ← "));
    format!("{source}{offset}: {}. Path{integer}: {path}", describe_source(renderer, origin.source))
}

/// Such as "`@a` + 4".
pub(super) fn format_origin_address(origin: &ProvenanceOrigin) -> String {
    let source = format_value(origin.source.value());
    match &origin.offset {
        Some(offset) => format!("{source} {}", format_signed_sum(offset)).trim_end().to_owned(),
        None if matches!(origin.source, ProvenanceSource::Base(..)) => {
            format!("an unknown offset from {source}")
        }
        None => format!("an address derived from {source}"),
    }
}

fn describe_poison_step<'a>(
    renderer: ExplanationRenderer<'_, 'a>,
    pointer: Value<'a>,
    step: PoisonGep<'a>,
) -> String {
    let PoisonGep { gep, object, size, offset } = step;
    let limit = match size {
        Some(size) => format!("only offsets 0 to {size} of {} are in bounds", format_value(object)),
        None => "only null itself is in bounds of null".to_owned(),
    };
    format!(
        "**{} is poison.** {} is `inbounds`, but is at offset {offset}, and {limit}. Without \
         `inbounds`, a pointer may go out of bounds and back in.",
        capitalize(format_value(pointer)),
        capitalize(renderer.describe_inst(gep)),
    )
}

fn describe_captures<'a>(renderer: ExplanationRenderer<'_, 'a>, local: Value<'a>) -> String {
    let escape = CaptureInfo::from_pointer(renderer.function, local);
    let (subject, captured) = (format_value(local), escape.captured_components());
    let heading = match captured {
        _ if captured.is_empty() => {
            return format!(
                "**{subject} does not escape:** nothing captures its address or its provenance."
            );
        }
        _ if captured.intersects(Captures::PROVENANCE) => format!("**{subject} escapes:**"),
        _ => format!(
            "**{subject} does not escape:** only its address is captured, so no other pointer may access it."
        ),
    };
    let mut captures = escape.captures;
    captures.sort_by_key(|capture| !capture.components.intersects(Captures::PROVENANCE));
    format!(
        "{heading}\n\n{}",
        format_limited_list(&captures, |capture| describe_capture(renderer, capture))
    )
}

fn describe_subtraction<'a>(
    renderer: ExplanationRenderer<'_, 'a>,
    operands: [Value<'a>; 2],
) -> String {
    let [left, right] = operands.map(format_value);
    let meaning = match psub::compute_difference(renderer.function, operands) {
        PointerDifference::SameObject { root, bytes: distance } => {
            let distance =
                distance.map(|distance| format!(", which is {distance}")).unwrap_or_default();
            format!(
                "Both are based on {}, so this is their distance in bytes{distance}.",
                format_value(root)
            )
        }
        PointerDifference::IntToPtrDerived(operand) => {
            let verb = if operand.kind() == ValueKind::Null { "counts as" } else { "is" };
            format!(
                "{} {verb} derived from `inttoptr`, so this is the difference of two `ptrtoint`s, and it \
                 captures as they do.",
                format_value(operand)
            )
        }
        PointerDifference::Poison(lhs, rhs) => format!(
            "**This is poison:** {} and {} are different objects, and neither operand is derived from `inttoptr`.",
            format_value(lhs),
            format_value(rhs)
        ),
        PointerDifference::Unknown => format!(
            "This is their distance in bytes if {left} and {right} are in one object, or if either is null \
             or derived from `inttoptr`. Otherwise it is poison."
        ),
    };
    format!("**Pointer subtraction.** {meaning}")
}
