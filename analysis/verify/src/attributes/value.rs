//! The attributes of a parameter, argument or result.

use irlens_llvm::{
    AttrArg, AttrKind, AttrKind::*, Attribute, Module, Signature, Type, TypeKind, TypeLayoutError,
};

use super::{
    ATTRIBUTE_CONFLICT, ATTRIBUTE_POSITION, ATTRIBUTE_TYPE, AttributeOwner,
    set::{AttrKindSet, AttributeSet},
    strings,
};
use crate::{
    error::VerifierResult,
    instructions::{casts::get_primitive_size, operators::is_fp_math_type},
    versioned::VersionedCheck,
};

const MUTUALLY_EXCLUSIVE: &[AttrKindSet] = &[
    // `sret` and `inreg` may be combined.
    AttrKindSet::from_slice(&[ByVal, InAlloca, Preallocated, Nest, ByRef, StructRet]),
    AttrKindSet::from_slice(&[ByVal, InAlloca, Preallocated, Nest, ByRef, InReg]),
    AttrKindSet::from_slice(&[InAlloca, ReadOnly]),
    AttrKindSet::from_slice(&[StructRet, Returned]),
    AttrKindSet::from_slice(&[ZExt, SExt]),
    AttrKindSet::from_slice(&[ReadNone, ReadOnly, WriteOnly]),
    AttrKindSet::from_slice(&[ReadNone, ReadOnly, Writable]),
];

/// At most one parameter of a function may have each of these.
const UNIQUE_KINDS: AttrKindSet =
    AttrKindSet::from_slice(&[Nest, Returned, StructRet, SwiftSelf, SwiftAsync, SwiftError]);

const POSITIONAL_KINDS: AttrKindSet = AttrKindSet::from_slice(&[InAlloca, ImmArg, ElementType]);

pub(super) fn check_attribute_set(module: &Module, set: &AttributeSet, ty: Type) -> VerifierResult {
    if ty.is_unknown() {
        return Ok(());
    }
    for attribute in set.iter() {
        let Some(kind) = attribute.kind() else { continue };
        if let Some(expected) = find_unmet_requirement(attribute, kind, ty) {
            return Err(set.create_error(
                &ATTRIBUTE_TYPE,
                attribute,
                format!("`{kind}` needs {expected}, not `{ty}`"),
            ));
        }
        if let (ByVal | ByRef | InAlloca | Preallocated, Some(pointee)) =
            (kind, attribute.as_type())
            && matches!(module.get_type_layout(pointee), Err(TypeLayoutError::Unsized))
        {
            let message = format!("`{kind}` requires a sized type, but `{pointee}` is unsized");
            return Err(set.create_error(&ATTRIBUTE_TYPE, attribute, message));
        }
    }
    if set.kinds.contains(ImmArg)
        && let Some(other) =
            set.iter().find(|attribute| !matches!(attribute.kind(), Some(ImmArg | Range)))
    {
        return Err(set.create_error(
            &ATTRIBUTE_CONFLICT,
            other,
            "only `range` can be combined with `immarg`",
        ));
    }
    set.check_exclusive(MUTUALLY_EXCLUSIVE)?;
    strings::check_booleans(set).and_check(|| check_pointee_size(module, set).since(19))
}

#[inline]
fn check_pointee_size(module: &Module, set: &AttributeSet) -> VerifierResult {
    for kind in [ByVal, ByRef, InAlloca, Preallocated] {
        if let Some(attribute) = set.get(kind)
            && let Some(pointee) = attribute.as_type()
            && module.get_type_layout(pointee).is_ok_and(|layout| layout.alloc_size >= 1 << 32)
        {
            let message =
                format!("`{kind}` type `{pointee}` is too large: expected less than 4 GiB");
            return Err(set.create_error(&ATTRIBUTE_TYPE, attribute, message));
        }
    }
    Ok(())
}

/// Describes the types that `attribute` requires, if `ty` is not one of them.
#[inline]
fn find_unmet_requirement(attribute: &Attribute, kind: AttrKind, ty: Type) -> Option<&'static str> {
    let (is_valid, expected) = match kind {
        NoUndef => (ty != Type::VOID, "a non-void type"),
        AllocAlign | SExt | ZExt => (ty.is_int(), "an integer"),
        Alignment => (ty.scalar_type().is_pointer(), "a pointer or a vector of pointers"),
        NoFPClass => (is_fp_math_type(ty), "a floating-point type"),
        Range => (
            matches!(attribute.argument(), AttrArg::Ranges(ranges) if ranges.ty == ty.scalar_type()),
            "the integer type of its bounds",
        ),
        NoAlias
        | NonNull
        | ReadNone
        | ReadOnly
        | Dereferenceable
        | DereferenceableOrNull
        | Writable
        | DeadOnUnwind
        | DeadOnReturn
        | Initializes
        | Captures
        | Nest
        | SwiftError
        | Preallocated
        | InAlloca
        | ByVal
        | StructRet
        | ByRef
        | ElementType
        | AllocatedPointer => (ty.is_pointer(), "a pointer"),
        _ => return None,
    };
    (!is_valid).then_some(expected)
}

/// Checks that `set` is allowed on parameter `index`. `preceding_kinds` are the attributes of the
/// parameters before it.
#[inline]
pub(super) fn check_position(
    set: &AttributeSet,
    owner: AttributeOwner,
    signature: &Signature,
    index: usize,
    preceding_kinds: AttrKindSet,
) -> VerifierResult {
    if set.kinds.count_intersection(UNIQUE_KINDS.union(POSITIONAL_KINDS)) == 0 {
        return Ok(());
    }
    let is_fixed = index < signature.parameters.len();
    let is_header = matches!(owner, AttributeOwner::Function(_));
    for attribute in set.iter() {
        let Some(kind) = attribute.kind() else { continue };
        let is_counted = is_fixed || matches!(kind, Nest | Returned);
        let reason = match kind {
            _ if UNIQUE_KINDS.contains(kind) && preceding_kinds.contains(kind) && is_counted => {
                "is already on an earlier parameter"
            }
            StructRet if !is_fixed && !is_statepoint(owner) => "cannot be on a variadic argument",
            StructRet if is_fixed && index > 1 => "must be on the first or second parameter",
            StructRet if is_header && signature.result != Type::VOID => {
                "needs a function that returns `void`"
            }
            InAlloca
                if index + 1
                    != if is_fixed {
                        signature.parameters.len()
                    } else {
                        owner.argument_count()
                    } =>
            {
                "must be on the last parameter"
            }
            Returned
                if !can_losslessly_bitcast(
                    owner.get_parameter_type(signature, index),
                    signature.result,
                ) =>
            {
                "requires a parameter type that matches the return type"
            }
            ImmArg if is_fixed && !owner.is_intrinsic() => "is only allowed on intrinsics",
            ElementType if is_header => "is only allowed on call sites",
            ElementType if is_fixed && !owner.is_intrinsic() && !owner.is_inline_asm() => {
                "is only allowed on calls of intrinsics and inline assembly"
            }
            _ => continue,
        };
        return Err(set.create_error(&ATTRIBUTE_POSITION, attribute, format!("`{kind}` {reason}")));
    }
    Ok(())
}

fn is_statepoint(owner: AttributeOwner) -> bool {
    let AttributeOwner::Call(call) = owner else { return false };
    call.intrinsic_name() == Some("experimental.gc.statepoint")
}

fn can_losslessly_bitcast(left: Type, right: Type) -> bool {
    let is_vector_like = |ty: Type| ty.is_vector() || *ty.kind() == TypeKind::X86Amx;
    left == right
        || is_vector_like(left)
            && is_vector_like(right)
            && get_primitive_size(left) == get_primitive_size(right)
}
