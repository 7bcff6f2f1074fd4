//! The operands, flags and result types of instructions and constant expressions.

use irlens_base::Name;
use irlens_syntax::ll::{Cursor, Flag, Keyword, Opcode, SyntaxKind as S};
use irlens_target::VersionSet;
use smallvec::SmallVec;

use super::{
    INVALID_CONSTANT, INVALID_TYPE, Lowerer, attributes, find_string_child, get_pool_range_from,
    iter_children_of_kind, literals, metadata, strip_quotes,
    types::{self, TypePosition},
    values::{self, OperandContext},
};
use crate::{
    Access, AttributeIndex, Body, Bundle, Flags, InstPayload, Operand, Predicate, Struct, Type,
    TypeKind, ValueId, ValueKind,
    body::{CallData, InstData},
    packed::{PackedName, PackedPayload, PackedRange},
};

/// The fields of an instruction or constant expression being lowered. Its operands are on the
/// operand stack.
pub(super) struct InstBuilder<'a> {
    pub(super) name: Option<Cursor<'a>>,
    pub(super) opcode: Opcode,
    pub(super) flags: Flags,
    /// The type that belongs to no operand: the loaded, destination, source element or return type.
    explicit_type: Type,
    /// The written types of the operands. For a call, `explicit_type` and then the argument types.
    operand_types: SmallVec<Type, 8>,
    /// The type of the next operand if it has no written type. It becomes unknown after an error,
    /// so that is reported once.
    implied_type: Type,
    predicate: Option<Predicate>,
    access: Access,
    address_space: Option<u32>,
    convention: u32,
    argument_count: u32,
    bundles: Vec<Bundle>,
}

impl InstBuilder<'_> {
    #[inline]
    pub(super) fn new() -> Self {
        InstBuilder {
            name: None,
            // An instruction without an opcode is conservatively treated as a call.
            opcode: Opcode::Call,
            flags: Flags::empty(),
            explicit_type: Type::UNKNOWN,
            operand_types: SmallVec::new(),
            implied_type: Type::UNKNOWN,
            predicate: None,
            access: Access::default(),
            address_space: None,
            convention: 0,
            argument_count: 0,
            bundles: Vec::new(),
        }
    }

    #[inline]
    fn get_operand_type(&self, index: usize) -> Type {
        self.operand_types.get(index).copied().unwrap_or(Type::UNKNOWN)
    }
}

/// Lowers a `ConstExpr` that is written with type `expected`.
pub(super) fn lower_constant_expression<'a>(
    cx: &mut Lowerer<'a>,
    node: Cursor<'a>,
    expected: Type,
) -> Option<ValueId> {
    let (stack_start, error_count) = (cx.pending_operands.len(), cx.error_count);
    let mut builder = InstBuilder::new();
    let (ty, payload) = lower_children(cx, node, &mut builder, stack_start);
    let operands = cx.finish_operands(stack_start);
    if cx.error_count != error_count {
        return None;
    }
    if ty.conflicts_with(expected) {
        let message = format!("this expression has type `{ty}`, but is used as `{expected}`");
        cx.report_error(&INVALID_CONSTANT, node.range(), message);
        return None;
    }
    let index = cx.body().expressions.len() as u32;
    let value = cx.arenas.add_value(ty, ValueKind::Expression(index));
    let Body { expressions, overflow, .. } = cx.body();
    expressions.push(InstData {
        opcode: builder.opcode,
        flags: builder.flags,
        value,
        block: None.into(),
        name: PackedName::None,
        operands: PackedRange::new(operands, overflow),
        attachments: PackedRange::default(),
        payload: PackedPayload::new(payload, overflow),
        range: PackedRange::from_text_range(node.range(), overflow),
    });
    Some(value)
}

/// Lowers the children of an instruction or expression without parse errors. Returns its result
/// type and payload.
#[inline]
pub(super) fn lower_children<'a>(
    cx: &mut Lowerer<'a>,
    node: Cursor<'a>,
    builder: &mut InstBuilder<'a>,
    stack_start: usize,
) -> (Type, InstPayload) {
    let context =
        if node.kind() == S::Inst { OperandContext::Instruction } else { OperandContext::Constant };
    let first_attribute = cx.body().attributes.len();
    for child in node.children() {
        match child.kind() {
            S::Comma | S::Equals => {}
            S::LocalName => builder.name = Some(child),
            S::Op(opcode) if opcode.is_debug_record() => {
                cx.require_word(child, opcode.versions());
                builder.opcode = opcode;
                return (
                    Type::VOID,
                    InstPayload::Record(metadata::lower_operands(cx, node, context)),
                );
            }
            S::Op(opcode) => {
                builder.opcode = opcode;
                match context {
                    OperandContext::Constant => {
                        let construct = format_args!("`{opcode}` constant expressions");
                        cx.require_versions(
                            child,
                            opcode.constant_expression_versions(),
                            construct,
                        );
                    }
                    _ => cx.require_word(child, opcode.versions()),
                }
            }
            S::Flag(flag) => builder.flags |= lower_flag(cx, child, flag, builder.opcode),
            S::Operand => lower_operand(cx, child, builder, context),
            S::Attachment => metadata::lower_attachment(cx, child),
            S::Align => builder.access.align = literals::parse_alignment(cx, child),
            S::Predicate(predicate) => builder.predicate = Some(predicate),
            S::Incoming => lower_incoming(cx, child, builder),
            S::Case => push_operands(cx, child),
            S::Clause => lower_clause(cx, child),
            S::Kw(Keyword::Caller) => builder.flags |= Flags::UNWINDS_TO_CALLER,
            S::Int => lower_index(cx, child),
            S::AttrList if builder.operand_types.is_empty() => {
                attributes::lower_list(cx, child, AttributeIndex::Return)
            }
            S::AttrList => attributes::lower_list(cx, child, AttributeIndex::Function),
            S::ArgList => lower_arguments(cx, child, builder),
            S::BundleList => builder.bundles = lower_bundles(cx, child, stack_start),
            S::CallConv => builder.convention = literals::parse_calling_convention(cx, child),
            S::AddrSpace => builder.address_space = literals::parse_address_space(cx, child),
            S::InRange => {
                builder.flags |= Flags::INRANGE;
                check_in_range(cx, child);
            }
            S::Kw(Keyword::InRange) => {
                builder.flags |= Flags::INRANGE;
                let construct = format_args!(
                    "`inrange` on an index, for `getelementptr inrange(START, END)` with offsets in \
                     bytes from the result"
                );
                cx.require_versions(child, VersionSet::until(18), construct);
            }
            S::RmwOp(operation) => {
                cx.require_word(child, operation.versions());
                builder.access.operation = Some(operation);
            }
            S::SyncScope => builder.access.scope = find_string_child(child),
            S::Ordering(ordering) => match builder.access.ordering {
                None => builder.access.ordering = Some(ordering),
                Some(_) => builder.access.failure_ordering = Some(ordering),
            },
            kind if kind.is_type() => {
                builder.explicit_type = lower_explicit_type(cx, child, builder.opcode)
            }
            _ => {}
        }
    }

    // LLVM's parser needs the size of the type for a GEP with indices, or a default alignment.
    let needs_size = match builder.opcode {
        Opcode::GetElementPtr => builder.operand_types.len() > 1,
        opcode => opcode == Opcode::Alloca && builder.access.align.is_none(),
    };
    if needs_size {
        types::require_body(cx, builder.explicit_type, node.range());
    }
    (compute_result_type(cx, builder, stack_start), build_payload(cx, builder, first_attribute))
}

#[inline]
fn lower_explicit_type<'a>(cx: &mut Lowerer<'a>, node: Cursor<'a>, opcode: Opcode) -> Type {
    match types::lower_type(cx, node) {
        ty if opcode == Opcode::Ret || opcode.is_call() && ty.signature().is_some() => ty,
        ty if opcode.is_call() => types::check_position(cx, ty, node.range(), TypePosition::Result),
        ty => {
            if matches!(opcode, Opcode::Load | Opcode::Phi) {
                types::require_body(cx, ty, node.range());
            }
            types::check_position(cx, ty, node.range(), TypePosition::Value)
        }
    }
}

#[inline]
fn lower_operand<'a>(
    cx: &mut Lowerer<'a>,
    node: Cursor<'a>,
    builder: &mut InstBuilder<'a>,
    context: OperandContext,
) {
    use Opcode::*;
    let implied_type = match builder.opcode {
        Call | Invoke | CallBr => {
            let address_space = builder.address_space.unwrap_or(cx.env.env.layout.program_space());
            let context =
                if builder.operand_types.is_empty() { OperandContext::Callee } else { context };
            values::push_operand(cx, node, Type::new_pointer(address_space), context);
            return;
        }
        CatchSwitch | CatchRet | CleanupRet | CatchPad | CleanupPad => Type::TOKEN,
        _ => builder.implied_type,
    };
    let error_count = cx.error_count;
    let ty = values::push_operand(cx, node, implied_type, context);
    builder.implied_type = if cx.error_count == error_count { ty } else { Type::UNKNOWN };
    builder.operand_types.push(ty);
}

#[inline]
fn lower_incoming<'a>(cx: &mut Lowerer<'a>, node: Cursor<'a>, builder: &mut InstBuilder<'a>) {
    let error_count = cx.error_count;
    for (operand, ty) in
        iter_children_of_kind(node, S::Operand).zip([builder.explicit_type, Type::LABEL])
    {
        values::push_operand(cx, operand, ty, OperandContext::Instruction);
    }
    if cx.error_count != error_count {
        builder.explicit_type = Type::UNKNOWN;
    }
}

fn push_operands<'a>(cx: &mut Lowerer<'a>, node: Cursor<'a>) {
    for operand in iter_children_of_kind(node, S::Operand) {
        values::push_operand(cx, operand, Type::UNKNOWN, OperandContext::Instruction);
    }
}

/// The model distinguishes `filter` from `catch` by the operand type, so the keyword and the type
/// must agree.
fn lower_clause<'a>(cx: &mut Lowerer<'a>, node: Cursor<'a>) {
    let Some(operand) = node.find_child(S::Operand) else { return };
    let ty = values::push_operand(cx, operand, Type::UNKNOWN, OperandContext::Instruction);
    let message = match (node.find_child(S::Kw(Keyword::Filter)), ty.kind()) {
        (_, TypeKind::Unknown) | (Some(_), TypeKind::Array(..)) | (None, TypeKind::Pointer(_)) => {
            return;
        }
        (Some(_), _) => format!("`filter` requires an array, not `{ty}`"),
        (None, _) => format!("`catch` requires a pointer, not `{ty}`"),
    };
    cx.report_error(&INVALID_TYPE, operand.range(), message);
}

/// An index of `extractvalue` or `insertvalue`.
fn lower_index(cx: &mut Lowerer, token: Cursor) {
    let value = match literals::parse_u32(cx, token, "an index") {
        Some(index) => cx.arenas.intern_constant(Type::I32, ValueKind::Int((index as i32).into())),
        None => cx.add_invalid_value(Type::I32),
    };
    cx.pending_operands.push(Operand { value, range: token.range(), start: token.range().start() });
}

#[inline]
fn lower_arguments<'a>(cx: &mut Lowerer<'a>, list: Cursor<'a>, builder: &mut InstBuilder<'a>) {
    builder.operand_types.push(builder.explicit_type);
    for child in list.children() {
        match child.kind() {
            S::Operand => {
                let context = OperandContext::Argument(builder.argument_count);
                let ty = values::push_operand(cx, child, Type::UNKNOWN, context);
                builder.operand_types.push(types::check_position(
                    cx,
                    ty,
                    child.range(),
                    TypePosition::Parameter,
                ));
                builder.argument_count += 1;
            }
            S::Ellipsis => builder.flags |= Flags::FORWARDS_VARARGS,
            _ => {}
        }
    }
}

fn lower_bundles<'a>(cx: &mut Lowerer<'a>, list: Cursor<'a>, stack_start: usize) -> Vec<Bundle> {
    let lower_bundle = |node: Cursor<'a>| {
        let start = cx.pending_operands.len() - stack_start;
        push_operands(cx, node);
        let tag = Name::new(node.find_child(S::String).map_or("", strip_quotes));
        Bundle {
            tag,
            operands: start..cx.pending_operands.len() - stack_start,
            range: node.range(),
        }
    };
    iter_children_of_kind(list, S::Bundle).map(lower_bundle).collect()
}

#[inline]
fn lower_flag(cx: &mut Lowerer, token: Cursor, flag: Flag, opcode: Opcode) -> Flags {
    cx.require_versions(
        token,
        opcode.get_flag_versions(flag),
        format_args!("`{flag}` on `{opcode}`"),
    );
    match flag {
        Flag::Nuw => Flags::NUW,
        Flag::Nsw => Flags::NSW,
        Flag::Nusw => Flags::NUSW,
        Flag::InBounds => Flags::INBOUNDS,
        Flag::Exact => Flags::EXACT,
        Flag::Disjoint => Flags::DISJOINT,
        Flag::NNeg => Flags::NNEG,
        Flag::SameSign => Flags::SAMESIGN,
        Flag::Fast => Flags::FAST,
        Flag::NNan => Flags::NNAN,
        Flag::NInf => Flags::NINF,
        Flag::Nsz => Flags::NSZ,
        Flag::Arcp => Flags::ARCP,
        Flag::Contract => Flags::CONTRACT,
        Flag::Afn => Flags::AFN,
        Flag::Reassoc => Flags::REASSOC,
        // The ordering implies it.
        Flag::Atomic => Flags::empty(),
        Flag::Volatile => Flags::VOLATILE,
        Flag::Weak => Flags::WEAK,
        Flag::Elementwise => Flags::ELEMENTWISE,
        Flag::InAlloca => Flags::INALLOCA,
        Flag::SwiftError => Flags::SWIFTERROR,
        Flag::Tail => Flags::TAIL,
        Flag::MustTail => Flags::MUSTTAIL,
        Flag::NoTail => Flags::NOTAIL,
        Flag::Cleanup => Flags::CLEANUP,
    }
}

/// Returns the unknown type if the operands violate the instruction's rules, which `verify`
/// reports.
#[inline]
fn compute_result_type(cx: &Lowerer, builder: &InstBuilder, stack_start: usize) -> Type {
    use Opcode::*;
    let first = builder.get_operand_type(0);
    let unless_unknown =
        |operand_type: Type, ty: Type| if operand_type.is_unknown() { operand_type } else { ty };
    match builder.opcode {
        Call | Invoke | CallBr => builder
            .explicit_type
            .signature()
            .map_or(builder.explicit_type, |signature| signature.result),
        Load | Phi | VaArg | LandingPad => builder.explicit_type,
        CatchSwitch | CatchPad | CleanupPad => Type::TOKEN,
        Store | Fence => Type::VOID,
        Alloca => Type::new_pointer(builder.address_space.unwrap_or(0)),
        GetElementPtr if !first.scalar_type().is_pointer() => Type::UNKNOWN,
        GetElementPtr => {
            let vector = builder.operand_types.iter().find(|ty| ty.is_vector());
            vector.map_or(first, |vector| vector.with_scalar_type(first.scalar_type()))
        }
        ICmp | FCmp => unless_unknown(first, first.with_scalar_type(Type::I1)),
        Select | AtomicRmw => builder.get_operand_type(1),
        CmpXchg => {
            let fields = [builder.get_operand_type(1), Type::I1];
            let pair = Struct { packed: false, fields: fields.into() };
            unless_unknown(fields[0], Type::new(TypeKind::Struct(pair)))
        }
        ExtractElement if first.is_vector() => first.scalar_type(),
        ShuffleVector if first.is_vector() && builder.get_operand_type(2).is_vector() => {
            builder.get_operand_type(2).with_scalar_type(first.scalar_type())
        }
        ExtractElement | ShuffleVector => Type::UNKNOWN,
        ExtractValue => get_indexed_type(cx, first, &cx.pending_operands[stack_start + 1..])
            .unwrap_or(Type::UNKNOWN),
        opcode if opcode.is_cast() => builder.explicit_type,
        opcode if opcode.is_terminator() => Type::VOID,
        _ => first,
    }
}

fn get_indexed_type(cx: &Lowerer, aggregate: Type, indices: &[Operand]) -> Option<Type> {
    indices.iter().try_fold(aggregate, |ty, index| {
        let index = cx.arenas.body.get_value(index.value).as_uint()?;
        match *ty.kind() {
            TypeKind::Array(count, element) => (index < count).then_some(element),
            _ => types::get_struct_body(cx, ty)?.fields.get(index as usize).copied(),
        }
    })
}

#[inline]
fn build_payload(
    cx: &mut Lowerer,
    builder: &mut InstBuilder,
    first_attribute: usize,
) -> InstPayload {
    use Opcode::*;
    match builder.opcode {
        Load | Store | Fence | CmpXchg | AtomicRmw => InstPayload::Access(builder.access),
        Alloca => InstPayload::Alloca { ty: builder.explicit_type, align: builder.access.align },
        GetElementPtr => InstPayload::Gep { source: builder.explicit_type },
        Call | Invoke | CallBr => {
            let ty = match builder.explicit_type.signature() {
                Some(_) => builder.explicit_type,
                None => types::intern_signature(cx, &builder.operand_types, false),
            };
            let body = cx.body();
            let first_bundle = body.bundles.len();
            body.bundles.extend(builder.bundles.drain(..));
            let call = CallData {
                ty,
                convention: builder.convention,
                arguments: builder.argument_count,
                attributes: PackedRange::new(
                    get_pool_range_from(first_attribute, &body.attributes),
                    &mut body.overflow,
                ),
                bundles: PackedRange::new(
                    get_pool_range_from(first_bundle, &body.bundles),
                    &mut body.overflow,
                ),
            };
            cx.body().calls.push(call);
            InstPayload::Call(cx.body().calls.len() as u32 - 1)
        }
        _ => builder.predicate.map_or(InstPayload::None, InstPayload::Compare),
    }
}

fn check_in_range(cx: &mut Lowerer, node: Cursor) {
    cx.require_versions(node, VersionSet::since(19), format_args!("`inrange(START, END)`"));
    let mut bounds =
        iter_children_of_kind(node, S::Int).map(|bound| literals::parse_big_integer(bound.text()));
    if bounds.next() >= bounds.next() {
        cx.report_error(
            &INVALID_CONSTANT,
            node.range(),
            "the end of `inrange` must be greater than its start",
        );
    }
}
