//! A function's blocks, and the names and positions of its instructions.

use irlens_base::{Edit, Fix, TextRange};
use irlens_syntax::ll::{CANCELLATION_CHECK_INTERVAL, Cursor, Opcode, SyntaxKind as S};

use super::{
    FORWARDED_ARGUMENTS, Lowerer, NAMED_VOID, get_pool_range_from,
    instructions::{InstBuilder, lower_children},
    iter_children_of_kind,
    local_key::LocalKey,
    locals::{self, MissingDefinitions},
};
use crate::{
    BlockId, Body, Flags, InstPayload, LocalName, Operand, PoolRange, Type, ValueKind,
    body::{BlockData, InstData},
    packed::{PackedName, PackedPayload, PackedRange},
};

/// Lowers the blocks of a `Body` or `Fragment`. `variadic` tells whether the function is, if known.
/// Returns the `uselistorder` directives after them.
pub(super) fn lower_blocks<'a>(
    cx: &mut Lowerer<'a>,
    code: Cursor<'a>,
    variadic: Option<bool>,
) -> Vec<Cursor<'a>> {
    let mut directives = Vec::new();
    for (node, count) in code.children().zip(1..) {
        if node.kind() != S::Block {
            directives.extend((node.kind() == S::UseListOrder).then_some(node));
            continue;
        }
        if count % CANCELLATION_CHECK_INTERVAL == 0 {
            (cx.check_cancellation)();
        }
        let label = node.children().next().filter(|first| first.kind() == S::Label);
        let block = cx.body().blocks.next_key();
        let data = cx.body().pack_value(Type::LABEL, ValueKind::Block(block));
        let (value, name) = locals::define_local(cx, label, data);
        let start = cx.body().insts.len() as u32;
        let insts = PoolRange { start, end: start };
        cx.body().blocks.push(BlockData { value, name, insts, range: node.range() });
        for inst in iter_children_of_kind(node, S::Inst) {
            lower_instruction(cx, inst, block, variadic);
        }
        cx.body().blocks[block].insts.end = cx.body().insts.len() as u32;
    }
    directives
}

fn lower_instruction<'a>(
    cx: &mut Lowerer<'a>,
    node: Cursor<'a>,
    block: BlockId,
    variadic: Option<bool>,
) {
    let (stack_start, error_count) = (cx.pending_operands.len(), cx.error_count);
    let first_attachment = cx.body().attachments.len();
    let mut builder = InstBuilder::new();
    let has_parse_error = cx.has_parse_error(node);
    let (mut ty, payload) = if has_parse_error {
        recover_instruction(cx, node, &mut builder);
        (Type::UNKNOWN, InstPayload::None)
    } else {
        lower_children(cx, node, &mut builder, stack_start)
    };
    if builder.flags.intersects(Flags::MUSTTAIL | Flags::FORWARDS_VARARGS) {
        check_forwarding(cx, node, builder.flags, variadic);
    }
    if ty == Type::VOID
        && let Some(name) = builder.name
    {
        report_named_void(cx, node, name, builder.opcode);
        ty = Type::UNKNOWN;
    }
    if has_parse_error || cx.error_count != error_count {
        builder.flags |= Flags::BROKEN;
        ty = if ty == Type::VOID { ty } else { Type::UNKNOWN };
    }

    let id = cx.body().insts.next_key();
    let data = cx.body().pack_value(ty, ValueKind::Inst(id));
    let (value, name) = if ty == Type::VOID || has_parse_error && builder.name.is_none() {
        (cx.body().values.push(data), LocalName::None)
    } else {
        locals::define_local(cx, builder.name, data)
    };
    let operands = cx.finish_operands(stack_start);
    let Body { overflow, attachments, .. } = cx.body();
    let inst = InstData {
        opcode: builder.opcode,
        flags: builder.flags,
        value,
        block: block.into(),
        name: PackedName::new(name, id, overflow),
        operands: PackedRange::new(operands, overflow),
        attachments: PackedRange::new(get_pool_range_from(first_attachment, attachments), overflow),
        payload: PackedPayload::new(payload, overflow),
        range: PackedRange::from_text_range(node.range(), overflow),
    };
    cx.body().insts.push(inst);
}

/// Recovers the name, the opcode and the local operands of an instruction that has a parse error.
#[cold]
fn recover_instruction<'a>(cx: &mut Lowerer<'a>, node: Cursor<'a>, builder: &mut InstBuilder<'a>) {
    builder.name = node.find_child(S::LocalName);
    let opcode = node.children().find_map(|child| match child.kind() {
        S::Op(opcode) => Some(opcode),
        _ => None,
    });
    builder.opcode = opcode.unwrap_or(builder.opcode);
    cx.locals.record_missing_definitions(match opcode {
        // It may be a malformed label or definition.
        None if node.find_child(S::Equals).is_none() => MissingDefinitions::All,
        Some(Opcode::Store | Opcode::Br | Opcode::Ret) => MissingDefinitions::None,
        _ if builder.name.is_some() => MissingDefinitions::None,
        _ => MissingDefinitions::Numbers,
    });
    let rest = node.descendants().skip(usize::from(builder.name.is_some()));
    let mut tokens = rest.filter(|descendant| descendant.is_token()).peekable();
    while let Some(token) = tokens.next() {
        let is_defined = tokens.peek().is_some_and(|next| next.kind() == S::Equals);
        match token.kind() {
            S::Label => cx.locals.mark_uncertain(LocalKey::from_token(cx.text, token.range())),
            S::LocalName if is_defined => {
                cx.locals.mark_uncertain(LocalKey::from_token(cx.text, token.range()))
            }
            S::LocalName => {
                let (value, range) = (locals::resolve_use(cx, token, Type::UNKNOWN), token.range());
                cx.pending_operands.push(Operand { value, range, start: range.start() });
            }
            _ => {}
        }
    }
}

#[cold]
fn report_named_void(cx: &mut Lowerer, node: Cursor, name: Cursor, opcode: Opcode) {
    let description =
        if opcode.is_call() { "a call that returns `void`".into() } else { format!("`{opcode}`") };
    let message = format!("{description} produces no value, so it cannot have a name");
    let rest = node.children().nth(2).map_or(node.range().end(), |rest| rest.range().start());
    let edit = Edit::delete(TextRange::new(name.range().start(), rest));
    cx.report_error(&NAMED_VOID, name.range(), message)
        .add_fix(Fix::new_suggestion("Remove the name", [edit]));
}

fn check_forwarding(cx: &mut Lowerer, node: Cursor, flags: Flags, variadic: Option<bool>) {
    let Some(list) = node.find_child(S::ArgList) else { return };
    let (token, message) = match (list.find_child(S::Ellipsis), variadic) {
        (Some(ellipsis), _) if !flags.contains(Flags::MUSTTAIL) => {
            (ellipsis, "only a `musttail` call can forward `...`")
        }
        (Some(ellipsis), Some(false)) => {
            (ellipsis, "this function is not variadic, so it has no `...` to forward")
        }
        (None, Some(true)) => {
            (list, "in a variadic function, a `musttail` call must end its arguments with `...`")
        }
        _ => return,
    };
    cx.report_error(&FORWARDED_ARGUMENTS, token.range(), message);
}
