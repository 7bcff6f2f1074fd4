//! Top-level `uselistorder` and `uselistorder_bb` directives, against the uses before them.

use irlens_base::{Diagnostics, LoweredChunk, Name, Symbol, wording::format_count};
use irlens_llvm::{
    Global, GlobalFlags, Module, OutOfLineValue, USE_LIST_ORDER, UseListOrder, ValueKind,
};
use rustc_hash::FxHashMap;

use crate::error::{RecordErrors, VerifierResult, ensure};

/// The use count of each global. `None` if a constant uses it, because LLVM uniques and folds
/// constants.
type UseCounts = FxHashMap<Name, Option<usize>>;

pub(super) fn check_use_list_orders(
    module: &Module,
    lowered: &LoweredChunk,
    diagnostics: &mut Diagnostics,
) {
    let orders = &module.get_items(lowered).use_list_orders;
    if orders.is_empty() || module.env.is_incomplete {
        return;
    }
    let chunks = module.resolver.all_chunks().take_while(|chunk| chunk.chunk != lowered.chunk);
    let mut counts = UseCounts::default();
    for global in chunks.flat_map(|chunk| &module.get_items(chunk).globals) {
        count_uses(global, &mut counts);
    }
    let mut globals = module.get_items(lowered).globals.iter().peekable();
    for order in orders {
        while let Some(global) =
            globals.next_if(|global| global.range.start() < order.range.start())
        {
            count_uses(global, &mut counts);
        }
        diagnostics.record_result(match order.block {
            Some(block) => check_block(module, lowered, order, block),
            None => check_use_count(
                order,
                order.global,
                counts.get(&order.global).map_or(Some(0), |count| *count),
            ),
        });
    }
}

fn count_uses(global: &Global, counts: &mut UseCounts) {
    let body = &global.body;
    let header = [global.initializer, global.personality, global.prefix, global.prologue];
    for operand in body.insts().flat_map(|inst| inst.uses()).chain(header.into_iter().flatten()) {
        if let Some(name) = body.get_value(operand.value).as_global()
            && let Some(count) = counts.entry(name).or_insert(Some(0))
        {
            *count += 1;
        }
    }
    let elements = body.values().flat_map(|value| value.elements());
    let constant_operands =
        body.expressions().flat_map(|expression| expression.uses()).chain(elements);
    counts.extend(
        constant_operands
            .filter_map(|operand| Some((body.get_value(operand.value).as_global()?, None))),
    );
    for value in body.values() {
        if let (ValueKind::DsoLocalEquivalent(name) | ValueKind::NoCfi(name), _)
        | (_, Some(&OutOfLineValue::BlockAddress { function: name, .. })) =
            (value.kind(), value.as_out_of_line())
        {
            counts.insert(name, None);
        }
    }
}

fn check_use_count(order: &UseListOrder, name: Name, uses: Option<usize>) -> VerifierResult {
    let Some(uses) = uses else { return Ok(()) };
    let listed = format_count(order.index_count, "use");
    ensure!(
        uses == order.index_count,
        USE_LIST_ORDER,
        order.range,
        "`uselistorder` lists {listed}, but `@{name}` has {uses} at this point"
    );
    Ok(())
}

fn check_block(
    module: &Module,
    lowered: &LoweredChunk,
    order: &UseListOrder,
    block: Name,
) -> VerifierResult {
    let (name, range) = (order.global, order.range);
    let is_later = module.resolver.is_defined_after(Symbol::Global(name), lowered, range.start());
    let function =
        module.get_global_with_body(name).filter(|global| global.has_body() && !is_later);
    ensure!(
        function.is_some(),
        USE_LIST_ORDER,
        range,
        "`uselistorder_bb` requires `@{name}` to be a function that is defined before it"
    );
    let Some(function) = function.filter(|global| !global.flags.contains(GlobalFlags::BROKEN_CODE))
    else {
        return Ok(());
    };
    let body = &function.body;
    let block_id = body.find_local(&block).and_then(|value| value.as_block());
    ensure!(block_id.is_some(), USE_LIST_ORDER, range, "`@{name}` has no block `%{block}`");
    let edge_count =
        body.insts().flat_map(|inst| inst.successors()).filter(|&to| Some(to) == block_id).count();
    // A `blockaddress` anywhere in the module is one more use.
    ensure!(
        (edge_count..=edge_count + 1).contains(&order.index_count),
        USE_LIST_ORDER,
        range,
        "`uselistorder_bb` lists {}, but `%{block}` has {edge_count}",
        format_count(order.index_count, "use")
    );
    Ok(())
}
