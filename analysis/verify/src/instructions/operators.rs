//! The operand types of arithmetic, comparisons, `select`, and vector and aggregate operations.
//!
//! Instructions and constant expressions share these rules.

use irlens_base::{code, wording::format_count};
use irlens_llvm::{Flags, Inst, Module, Opcode, Type, TypeDef, TypeKind, Value, ValueKind};

use crate::{
    constants::{is_null_value, iter_elements, may_fold},
    error::{VerifierError, VerifierResult, ensure},
    keywords::{FindKeyword, find_opcode_range},
};

code! {
    /// An operand has an invalid type: `add` requires integers, `fadd` floating-point values,
    /// `load` a pointer, and a branch or `select` an `i1` condition.
    INVALID_OPERAND = "invalid-operand", Error, ll:
        "define float @f(float %x) {\n  %y = add float %x, %x\n  ret float %y\n}";

    /// An index of `getelementptr`, `extractvalue`, `insertvalue` or `shufflevector` is invalid or
    /// out of range. A struct index must be a constant `i32`.
    INVALID_INDEX = "invalid-index", Error, ll:
        "define i8 @f({ i8 } %s) {\n  %x = extractvalue { i8 } %s, 1\n  ret i8 %x\n}";

    /// Fast-math flags on a `call`, `phi` or `select` need a floating-point result.
    FAST_MATH_TYPE = "fast-math-type", Error, ll:
        "define void @f() {\n  call fast void @f()\n  ret void\n}";
}

/// Each integer operation that has a floating-point counterpart, with that counterpart.
const INT_FLOAT_OPCODE_PAIRS: &[(Opcode, Opcode)] = &[
    (Opcode::Add, Opcode::FAdd),
    (Opcode::Sub, Opcode::FSub),
    (Opcode::Mul, Opcode::FMul),
    (Opcode::SDiv, Opcode::FDiv),
    (Opcode::UDiv, Opcode::FDiv),
    (Opcode::SRem, Opcode::FRem),
    (Opcode::URem, Opcode::FRem),
];

#[inline]
pub(crate) fn get_operand_type(inst: Inst, index: usize) -> Type {
    inst.get_operand(index).map_or(Type::UNKNOWN, Value::ty)
}

/// Checks that the type of operand `index`, if present, satisfies `is_valid`. `expected` describes
/// the valid types.
#[inline]
pub(crate) fn check_operand(
    inst: Inst,
    index: usize,
    is_valid: impl Fn(Type) -> bool,
    expected: &str,
) -> VerifierResult {
    match inst.get_operand(index) {
        Some(value) if !is_valid(value.ty()) => {
            Err(create_operand_type_error(inst, index, expected))
        }
        _ => Ok(()),
    }
}

#[inline]
pub(crate) fn check_operand_type(inst: Inst, index: usize, expected: Type) -> VerifierResult {
    if get_operand_type(inst, index).conflicts_with(expected) {
        return Err(create_operand_type_error(inst, index, &format!("`{expected}`")));
    }
    Ok(())
}

#[cold]
fn create_operand_type_error(inst: Inst, index: usize, expected: &str) -> VerifierError {
    let message = format!(
        "`{}` needs {expected} here, not `{}`",
        inst.opcode(),
        get_operand_type(inst, index)
    );
    VerifierError::new(&INVALID_OPERAND, inst.uses().get_in_bounds(index).typed_range(), message)
}

#[inline]
pub(crate) fn check_arithmetic(inst: Inst) -> VerifierResult {
    use Opcode::*;
    let (opcode, ty) = (inst.opcode(), get_operand_type(inst, 0));
    let is_float = matches!(opcode, FNeg | FAdd | FSub | FMul | FDiv | FRem);
    if if is_float { ty.scalar_type().is_float() } else { ty.scalar_type().is_int() } {
        return check_operand_type(inst, 1, ty);
    }
    let expected = if is_float { "floating-point numbers" } else { "integers" };
    let error = VerifierError::new(
        &INVALID_OPERAND,
        find_opcode_range(inst),
        format!("`{opcode}` needs {expected}, not `{ty}`"),
    );
    let counterpart =
        INT_FLOAT_OPCODE_PAIRS.iter().find_map(|&(integer, float)| match ty.scalar_type().kind() {
            TypeKind::Float(_) if integer == opcode => Some(float),
            TypeKind::Int(_) if float == opcode => Some(integer),
            _ => None,
        });
    Err(match counterpart {
        Some(counterpart) if inst.flags().is_empty() && inst.id().is_some() => {
            error.suggest_replacement(counterpart.name())
        }
        _ => error,
    })
}

#[inline]
pub(crate) fn check_comparison(inst: Inst) -> VerifierResult {
    if inst.opcode() == Opcode::FCmp {
        return check_operand(inst, 0, |ty| ty.scalar_type().is_float(), "floating-point numbers");
    }
    check_operand(
        inst,
        0,
        |ty| ty.scalar_type().is_int() || ty.scalar_type().is_pointer(),
        "integers or pointers",
    )
}

pub(crate) fn check_select(inst: Inst) -> VerifierResult {
    let ty = get_operand_type(inst, 1);
    check_operand_type(inst, 2, ty)?;
    check_operand(inst, 1, |ty| ty != Type::TOKEN, "a non-token value")?;
    let is_elementwise = ty.is_vector() && get_operand_type(inst, 0).is_vector();
    check_operand_type(
        inst,
        0,
        if is_elementwise { ty.with_scalar_type(Type::I1) } else { Type::I1 },
    )
}

/// Whether `ty` supports fast-math flags: a floating-point scalar or vector, nested arrays of one,
/// or a homogeneous literal struct of one.
pub(crate) fn is_fp_math_type(ty: Type) -> bool {
    let mut inner = ty;
    while let TypeKind::Array(_, element) = *inner.kind() {
        inner = element;
    }
    match ty.kind() {
        TypeKind::Struct(body) => body.fields.first().is_some_and(|first| {
            first.scalar_type().is_float() && body.fields.iter().all(|field| field == first)
        }),
        _ => inner.scalar_type().is_float(),
    }
}

#[inline]
pub(crate) fn check_fast_math(inst: Inst) -> VerifierResult {
    let ty = inst.ty();
    if !inst.flags().intersects(Flags::FAST) || ty.is_unknown() || is_fp_math_type(ty) {
        return Ok(());
    }
    let flags =
        irlens_syntax::ll::Flag::FAST_MATH.iter().map(|flag| inst.find_keyword(flag.name()));
    let opcode = find_opcode_range(inst);
    let range =
        flags.filter(|&range| range != opcode).reduce(|left_range, left| left_range.cover(left));
    let message = format!("fast-math flags need a floating-point result, not `{ty}`");
    let error = VerifierError::new(&FAST_MATH_TYPE, range.unwrap_or(opcode), message);
    Err(if range.is_some() { error.suggest_removal(&inst.body.text) } else { error })
}

pub(crate) fn check_vector_operation(inst: Inst) -> VerifierResult {
    let (vector, opcode) = (get_operand_type(inst, 0), inst.opcode());
    let arity = if opcode == Opcode::ExtractElement { 2 } else { 3 };
    ensure!(
        inst.uses().len() == arity,
        INVALID_OPERAND,
        find_opcode_range(inst),
        "`{opcode}` takes {arity} operands"
    );
    check_operand(inst, 0, Type::is_vector, "a vector")?;
    match opcode {
        Opcode::ShuffleVector => {
            return check_operand_type(inst, 1, vector)
                .and_then(|()| check_shuffle_mask(inst, vector));
        }
        Opcode::InsertElement => check_operand_type(inst, 1, vector.scalar_type())?,
        _ => {}
    }
    check_operand(inst, arity - 1, Type::is_int, "an integer index")
}

fn check_shuffle_mask(inst: Inst, vector: Type) -> VerifierResult {
    let (Some((count, scalable)), Some(mask)) = (vector.element_count(), inst.get_operand(2))
    else {
        return Ok(());
    };
    let is_valid = |ty: Type| {
        ty.scalar_type() == Type::I32
            && ty.element_count().is_some_and(|(_, is_mask_scalable)| is_mask_scalable == scalable)
    };
    check_operand(
        inst,
        2,
        is_valid,
        if scalable { "a scalable vector of `i32`" } else { "a vector of `i32`" },
    )?;
    let range = inst.uses().get_in_bounds(2).range;
    if mask.is_undefined() || is_null_value(mask) || may_fold(mask) {
        return Ok(());
    }
    ensure!(
        !scalable || mask.elements().len() == 1 && iter_elements(mask).all(Value::is_undefined),
        INVALID_INDEX,
        range,
        "the mask of a scalable shuffle must be `zeroinitializer` or `poison`"
    );
    let is_list = matches!(mask.kind(), ValueKind::Aggregate(_) | ValueKind::Splat(_));
    ensure!(
        is_list,
        INVALID_INDEX,
        range,
        "invalid `shufflevector` mask `{mask}`: expected a constant vector"
    );
    let element_count = 2 * u64::from(count);
    for (element, operand) in iter_elements(mask).zip(mask.elements()) {
        ensure!(
            element.as_uint().map_or_else(
                || element.is_undefined() || may_fold(element),
                |element| element < element_count
            ),
            INVALID_INDEX,
            operand.range,
            "invalid `shufflevector` mask element `{element}`: expected an index from 0 to {}, or `poison`",
            element_count - 1
        );
    }
    Ok(())
}

/// Checks an `extractvalue` or `insertvalue`.
pub(crate) fn check_aggregate_operation(module: &Module, inst: Inst) -> VerifierResult {
    check_operand(inst, 0, Type::is_aggregate, "a struct or an array")?;
    let is_insert = inst.opcode() == Opcode::InsertValue;
    let mut ty = get_operand_type(inst, 0);
    for (index, operand) in inst.operands().zip(inst.uses()).skip(1 + usize::from(is_insert)) {
        let index = index.as_uint().unwrap_or(0);
        let (count, noun, inner) = match (ty.kind(), module.get_struct_body(ty)) {
            (&TypeKind::Array(count, element), _) => (count as usize, "element", Some(element)),
            (_, Some(body)) => {
                (body.fields.len(), "field", body.fields.get(index as usize).copied())
            }
            _ if is_unresolved(module, ty) => return Ok(()),
            _ => {
                let message = format!("too many indices: `{ty}` has no fields or elements");
                return Err(VerifierError::new(&INVALID_INDEX, operand.range, message));
            }
        };
        ensure!(
            index < count as u64,
            INVALID_INDEX,
            operand.range,
            "index {index} is out of range: `{ty}` has {}",
            format_count(count, noun)
        );
        ty = inner.unwrap_or(Type::UNKNOWN);
    }
    if is_insert { check_operand_type(inst, 1, ty) } else { Ok(()) }
}

/// Whether `ty` is unknown, because it has an error or a pass dump omits its definition.
pub(crate) fn is_unresolved(module: &Module, ty: Type) -> bool {
    match *ty.kind() {
        TypeKind::Named(name) => module.get_type_def(name).is_none(),
        _ => ty.is_unknown(),
    }
}

/// Whether `ty` is a named struct without a body.
pub(crate) fn is_opaque(module: &Module, ty: Type) -> bool {
    matches!(*ty.kind(), TypeKind::Named(name) if module.get_type_def(name) == Some(&TypeDef::Opaque))
}

pub(crate) fn check_catchpad_arguments(pad: Inst) -> VerifierResult {
    for (argument, operand) in pad.operands().zip(pad.uses()).skip(1) {
        ensure!(
            argument.is_constant()
                || argument.as_inst().is_some_and(|inst| inst.opcode() == Opcode::Alloca),
            INVALID_OPERAND,
            operand.range,
            "invalid `catchpad` argument `{argument}`: expected a constant or an `alloca`"
        );
    }
    Ok(())
}
