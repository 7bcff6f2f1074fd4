//! Queries on constants that follow how LLVM's parser canonicalizes them.

use irlens_llvm::{Inst, Value, ValueKind};
use irlens_syntax::ll::unescape;

/// Whether `value` is all zeros, like `Constant::isNullValue`.
pub(super) fn is_null_value(value: Value) -> bool {
    match value.kind() {
        ValueKind::Int(0) | ValueKind::Float(0) | ValueKind::Null | ValueKind::Zero => true,
        ValueKind::Bytes(range) => unescape(&value.body.text[range]).iter().all(|&byte| byte == 0),
        ValueKind::Aggregate(_) | ValueKind::Splat(_) => iter_elements(value).all(is_null_value),
        _ => false,
    }
}

/// Whether `value` is a constant expression that LLVM may fold. irlens does not fold constants.
pub(super) fn may_fold(value: Value) -> bool {
    let mut references_global = false;
    visit_subconstants(value, &mut |operand| references_global |= operand.as_global().is_some());
    matches!(value.kind(), ValueKind::Expression(_)) && !references_global
}

pub(super) fn iter_elements(value: Value<'_>) -> impl Iterator<Item = Value<'_>> {
    value.elements().iter().map(move |element| value.body.get_value(element.value))
}

/// Calls `visitor` on `value` and, recursively, on its operands and elements. The parser bounds the
/// depth.
pub(super) fn visit_subconstants<'a>(value: Value<'a>, visitor: &mut impl FnMut(Value<'a>)) {
    visitor(value);
    let expression = if value.is_constant() { value.as_operator() } else { None };
    for operand in expression.into_iter().flat_map(Inst::operands).chain(iter_elements(value)) {
        visit_subconstants(operand, visitor);
    }
}
