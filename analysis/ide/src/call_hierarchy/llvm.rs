//! The call sites of an LLVM function.

use irlens_base::Definition;
use irlens_db::Chunk;

use super::CallSite;
use crate::outline::llvm::get_global;

pub(super) fn find_call_sites(chunk: Chunk, definition: &Definition) -> Vec<CallSite> {
    let insts = get_global(chunk, definition).into_iter().flat_map(|global| global.body.insts());
    let sites = insts.filter_map(|inst| {
        let callee = inst.as_call()?.callee_name()?;
        Some(CallSite { callee, range: inst.uses().first()?.range + chunk.start() })
    });
    sites.collect()
}
