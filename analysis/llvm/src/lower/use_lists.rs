//! `uselistorder` directives. Those of locals are checked here; `verify` counts the uses of
//! globals.

use cranelift_entity::SecondaryMap;
use irlens_base::Name;
use irlens_syntax::{
    VersionSet,
    ll::{Cursor, Opcode, SyntaxKind as S},
};

use super::{
    Lowerer, USE_LIST_ORDER, get_first_token, iter_children_of_kind, literals,
    values::{self, OperandContext},
};
use crate::{Body, Type, UseListOrder, ValueId, ValueKind};

/// Checks the `directives` at the end of a function body, which must already be lowered.
pub(super) fn check_function_directives<'a>(
    cx: &mut Lowerer<'a>,
    code: Cursor<'a>,
    directives: Vec<Cursor<'a>>,
) {
    let mut uses = None;
    for directive in directives {
        let Some((count, node)) =
            check_indices(cx, directive).zip(directive.find_child(S::Operand))
        else {
            continue;
        };
        let (operand, _) =
            values::lower_operand(cx, node, Type::UNKNOWN, OperandContext::Instruction);
        let value = cx.arenas.body.get_value(operand.value);
        let use_count = uses.get_or_insert_with(|| count_uses(value.body))[value.id];
        let rejected_by = match value.kind() {
            _ if count == use_count => continue,
            // Before LLVM 23, a `blockaddress` anywhere in the module is one more use.
            ValueKind::Block(_) if count == use_count + 1 => VersionSet::since(23),
            ValueKind::Argument(_) | ValueKind::Inst(_) | ValueKind::Block(_) => VersionSet::ALL,
            _ => continue,
        };
        if !cx.has_syntax_error(code.range()) {
            let message = format!(
                "this directive has {count} indices, but the use count of `{value}` is {use_count}"
            );
            cx.report_error(&USE_LIST_ORDER, directive.range(), message)
                .restrict_to_versions(rejected_by);
        }
    }
}

/// Lowers a top-level directive.
pub(super) fn lower_top_level_directive<'a>(cx: &mut Lowerer<'a>, directive: Cursor<'a>) {
    let Some(count) = check_indices(cx, directive) else { return };
    cx.require_keyword(get_first_token(directive));
    let parent = directive.find_child(S::Operand).unwrap_or(directive);
    if parent.kind() == S::Operand {
        values::lower_operand(cx, parent, Type::UNKNOWN, OperandContext::Constant);
    }
    let find_name = |kind| parent.find_child(kind).map(|token| Name::from_token(token.text()));
    let block = directive.find_child(S::LocalName).map(|token| Name::from_token(token.text()));
    if block.is_some_and(|block| block.number().is_some()) {
        cx.report_error(
            &USE_LIST_ORDER,
            directive.range(),
            "`uselistorder_bb` requires a named block",
        );
    } else if let Some(global) = find_name(S::GlobalName) {
        cx.items.use_list_orders.push(UseListOrder {
            global,
            block,
            index_count: count,
            range: directive.range(),
        });
    }
}

fn count_uses(body: &Body) -> SecondaryMap<ValueId, usize> {
    let mut uses = SecondaryMap::new();
    for inst in body.insts() {
        // A phi names its blocks without using them.
        let step = if inst.opcode() == Opcode::Phi { 2 } else { 1 };
        for operand in inst.uses().iter().step_by(step) {
            uses[operand.value] += 1;
        }
    }
    uses
}

/// Checks that the indices are a non-identity permutation, and returns their count.
fn check_indices(cx: &mut Lowerer, directive: Cursor) -> Option<usize> {
    if cx.has_parse_error(directive) {
        return None;
    }
    let tokens = iter_children_of_kind(directive, S::Int);
    let indices = tokens.map(|token| literals::parse_u32(cx, token, "an index"));
    let mut indices: Vec<u32> = indices.collect::<Option<_>>()?;
    let was_sorted = indices.is_sorted();
    indices.sort_unstable();
    let message = match indices.len() {
        ..2 => "a use-list order requires at least two indices",
        _ if !indices.iter().copied().eq(0..indices.len() as u32) => {
            "the indices must be a permutation of 0 to their count minus 1"
        }
        _ if was_sorted => "these indices do not change the use-list order",
        count => return Some(count),
    };
    cx.report_error(&USE_LIST_ORDER, directive.range(), message);
    None
}
