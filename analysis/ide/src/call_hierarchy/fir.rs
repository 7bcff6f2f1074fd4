//! The call sites of a FIR function.

use irlens_base::Definition;
use irlens_db::Chunk;

use super::CallSite;
use crate::outline::fir::get_item;

pub(super) fn find_call_sites(chunk: Chunk, definition: &Definition) -> Vec<CallSite> {
    let ops = get_item(chunk, definition).into_iter().flat_map(|item| item.body.ops.values());
    let calls = ops.filter(|op| op.name.ends_with("call")).filter_map(|op| op.symbol);
    calls.map(|(callee, range)| CallSite { callee, range: range + chunk.start() }).collect()
}
