//! `musttail` calls, whose callee reuses the caller's stack frame.

use cranelift_entity::EntityRef;
use irlens_base::{TextRange, code};
use irlens_llvm::{
    AttrArg, AttrKind, AttrKind::*, Attribute, AttributeIndex, Call, InstId, Intrinsic, Opcode,
    Signature, ValueKind, cfg::FunctionAnalyses,
};
use irlens_syntax::ll::CallingConv;

use super::calls::is_debug_info;
use crate::{
    error::{VerifierError, VerifierResult, ensure},
    keywords::FindKeyword,
    versioned::VersionedCheck,
};

code! {
    /// A `musttail` call immediately precedes a `ret` of its result. It has the caller's calling
    /// convention, function type and ABI attributes; `tailcc` and `swifttailcc` allow different
    /// parameters.
    MUSTTAIL = "musttail", Error, ll:
        "declare void @g(i8)\ndefine void @f() {\n  musttail call void @g(i8 0)\n  ret void\n}";
}

/// The parameter attributes that affect the ABI.
const ABI_ATTRIBUTES: &[AttrKind] = &[
    StructRet,
    ByVal,
    InAlloca,
    InReg,
    StackAlignment,
    SwiftSelf,
    SwiftAsync,
    SwiftError,
    Preallocated,
    ByRef,
];

const TAILCC_FORBIDDEN_ATTRIBUTES: &[AttrKind] =
    &[InAlloca, InReg, SwiftError, Preallocated, ByRef];

pub(super) fn check_musttail_call(
    function: &FunctionAnalyses,
    call: Call,
    callee: &Signature,
) -> VerifierResult {
    let range = || call.inst.find_keyword("musttail");
    ensure!(
        call.callee().is_constant() || call.callee().as_out_of_line().is_none(),
        MUSTTAIL,
        range(),
        "inline assembly cannot be tail called"
    );
    let Some(caller) = function.global.signature() else { return Ok(()) };
    let convention = CallingConv(function.global.calling_convention);
    let create_mismatch_error = |subject: &str| {
        let message = format!("a `musttail` call must have the same {subject} as its caller");
        Err(VerifierError::new(&MUSTTAIL, range(), message)
            .with_related(function.global.name_range, "the caller"))
    };
    if caller.variadic != callee.variadic {
        return create_mismatch_error("variadic flag (`...`)");
    }
    if caller.result != callee.result {
        return create_mismatch_error("return type");
    }
    if convention.0 != call.calling_convention() {
        return create_mismatch_error("calling convention");
    }
    check_return(function, call)
        .and_check(|| check_parameters(function, call, caller, callee, create_mismatch_error))
}

fn check_parameters(
    function: &FunctionAnalyses,
    call: Call,
    caller: &Signature,
    callee: &Signature,
    create_mismatch_error: impl Fn(&str) -> VerifierResult,
) -> VerifierResult {
    let convention = CallingConv(function.global.calling_convention);
    let (attributes, call_attributes) = (function.global.attributes(), call.attributes());
    if matches!(convention, CallingConv::TAIL | CallingConv::SWIFTTAIL) {
        ensure!(
            !caller.variadic,
            MUSTTAIL,
            call.inst.find_keyword("musttail"),
            "with `{convention}`, a `musttail` call cannot be variadic"
        );
        return attributes
            .iter()
            .chain(call_attributes)
            .try_for_each(|attribute| check_tailcc_attribute(attribute, convention));
    }
    if caller.parameters != callee.parameters && Intrinsic::from_call(call).is_none() {
        return create_mismatch_error("parameter types");
    }
    match (0..caller.parameters.len() as u32).find(|&index| {
        !iter_abi_attributes(attributes, index).eq(iter_abi_attributes(call_attributes, index))
    }) {
        Some(index) => create_mismatch_error(&format!("ABI attributes on argument {}", index + 1)),
        None => Ok(()),
    }
}

fn check_tailcc_attribute(attribute: &Attribute, convention: CallingConv) -> VerifierResult {
    let (AttributeIndex::Parameter(_), Some(kind)) = (attribute.index, attribute.kind()) else {
        return Ok(());
    };
    ensure!(
        !TAILCC_FORBIDDEN_ATTRIBUTES.contains(&kind),
        MUSTTAIL,
        attribute.range,
        "with `{convention}`, neither a `musttail` call nor its caller may use `{kind}`"
    );
    Ok(())
}

/// Yields the argument of each ABI attribute of parameter `index`, or `None` for an absent one.
fn iter_abi_attributes(list: &[Attribute], index: u32) -> impl Iterator<Item = Option<&AttrArg>> {
    let attributes = Attribute::filter_by_index(list, AttributeIndex::Parameter(index));
    let get_argument = |kind| {
        attributes.iter().rfind(|attribute| attribute.kind() == Some(kind)).map(Attribute::argument)
    };
    let alignment = get_argument(ByVal).or(get_argument(ByRef)).and(get_argument(Alignment));
    ABI_ATTRIBUTES.iter().map(move |&kind| get_argument(kind)).chain([alignment])
}

fn check_return(function: &FunctionAnalyses, call: Call) -> VerifierResult {
    let after = call.inst.id().map_or(0, |id| id.index() + 1)..function.body.insts().len();
    let rest = after.map(|index| function.body.get_inst(InstId::new(index)));
    let mut rest = rest.filter(|&inst| !is_debug_info(inst)).peekable();
    let cast = rest.next_if(|inst| {
        inst.opcode() == Opcode::BitCast && inst.get_operand(0) == Some(call.inst.value())
    });
    let result = cast.unwrap_or(call.inst).value();
    let Some(next) = rest.next().filter(|next| !next.is_broken()) else { return Ok(()) };
    let error = |message: &str, next_range: TextRange| {
        Err(VerifierError::new(&MUSTTAIL, call.inst.find_keyword("musttail"), message)
            .with_related(next_range, "the next instruction"))
    };
    match next.get_operand(0) {
        _ if next.opcode() != Opcode::Ret => {
            error("a `musttail` call must immediately precede a `ret`", next.range())
        }
        Some(value)
            if value != result && !value.is_undefined() && value.kind() != ValueKind::Invalid =>
        {
            error("the result of a `musttail` call must be returned", next.range())
        }
        _ => cast.map_or(Ok(()), |cast| {
            error(
                "a `bitcast` is not allowed between a `musttail` call and its `ret`",
                cast.range(),
            )
            .since(23)
        }),
    }
}
