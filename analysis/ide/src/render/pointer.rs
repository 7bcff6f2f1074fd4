//! Renders a pointer's underlying object, its offset and its captures.

use irlens_base::wording::format_bytes;
use irlens_llvm::Captures;
use irlens_memory::{
    capture_tracking::{Capture, CaptureKind},
    pointer_decomposition::Offset,
    provenance::{ObjectKind, ProvenanceSource},
    underlying_object::{UnderlyingObject, UnderlyingObjectKind},
};
use itertools::Itertools;

use super::{
    alias_reason::describe_inst_with_callee,
    explanation::{ExplanationRenderer, format_signed_sum},
};

/// Such as "8 + 4 × `%i`".
pub(crate) fn format_offset(offset: &Offset) -> String {
    match offset.as_constant() {
        Some(constant) => constant.to_string(),
        None => format_signed_sum(offset).trim_start_matches("+ ").to_owned(),
    }
}

/// Returns a noun phrase for `source`, such as "a stack object of 4 bytes".
pub(crate) fn describe_source<'a>(
    renderer: ExplanationRenderer<'_, 'a>,
    source: ProvenanceSource<'a>,
) -> String {
    let (base, object) = match source {
        ProvenanceSource::Base(base, object) => (base, object),
        ProvenanceSource::Address(_) => {
            return "a constant integer address, valid only for memory that LLVM did not allocate"
                .to_owned();
        }
        ProvenanceSource::Integer(_) => {
            return "an integer of unknown origin, which may be the address of any escaped object"
                .to_owned();
        }
    };
    let size = base.get_size(renderer.function).map(|size| format!(" of {}", format_bytes(size)));
    let sized = |components: &str| format!("{components}{}", size.as_deref().unwrap_or_default());
    match object {
        ObjectKind::Stack => sized("a stack object"),
        ObjectKind::Allocation => sized("a new allocation"),
        ObjectKind::ByValue => sized("this function's own `byval` copy"),
        ObjectKind::Global if matches!(base.kind, UnderlyingObjectKind::Global(global) if global.is_function()) => {
            "a function".to_owned()
        }
        ObjectKind::Global if size.is_none() => {
            "a global variable whose size is determined at link time".to_owned()
        }
        ObjectKind::Global => sized("a global variable"),
        ObjectKind::DynamicShared => {
            "dynamic shared memory, whose size is set at kernel launch".to_owned()
        }
        ObjectKind::NoAliasArgument => {
            "a `noalias` argument, through which all accesses to its memory go during this call"
                .to_owned()
        }
        ObjectKind::Argument => "an argument, based on whatever the caller passed".to_owned(),
        ObjectKind::Nothing => "associated with no address".to_owned(),
        ObjectKind::Unknown => describe_unknown_object(&base).to_owned(),
    }
}

pub(crate) fn describe_capture(
    renderer: ExplanationRenderer,
    &Capture { inst, components, kind }: &Capture,
) -> String {
    let action = match kind {
        CaptureKind::Stored => "writes it to memory, which captures",
        CaptureKind::Passed => "may capture",
        CaptureKind::Returned => "returns it, which captures",
        CaptureKind::Converted => "captures",
        CaptureKind::Compared => "compares it, which captures",
        CaptureKind::Subtracted => {
            "has another operand that may be derived from `inttoptr`, so it captures"
        }
        CaptureKind::Volatile => "is volatile, which captures",
        CaptureKind::Other => "is not analyzed, so it may capture",
        CaptureKind::Untracked => {
            return "its uses through phis and selects exceed the capture tracking limit"
                .to_owned();
        }
    };
    let address =
        [(Captures::ADDRESS, "its address"), (Captures::ADDRESS_IS_NULL, "whether it is null")];
    let provenance = [
        (Captures::PROVENANCE, "its provenance"),
        (Captures::READ_PROVENANCE, "its read provenance"),
    ];
    let strongest = |captured_components: [(Captures, &'static str); 2]| {
        captured_components.into_iter().find(|component| components.contains(component.0))
    };
    let captured_components = [address, provenance]
        .into_iter()
        .filter_map(strongest)
        .map(|component| component.1)
        .join(" and ");
    format!("{} {action} {captured_components}", describe_inst_with_callee(renderer, inst))
}

fn describe_unknown_object(base: &UnderlyingObject) -> &'static str {
    match base.kind {
        UnderlyingObjectKind::Load(_) => "a loaded pointer, based on whatever was stored there",
        UnderlyingObjectKind::Call(_) => "a call's result, which may point into any escaped object",
        UnderlyingObjectKind::Null => "null, which may be a valid address here",
        UnderlyingObjectKind::Global(_) => {
            "a symbol that is resolved when the program is linked or loaded"
        }
        _ => "a pointer of unknown origin",
    }
}
