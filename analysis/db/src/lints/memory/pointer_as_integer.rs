//! Pointers that pass through memory as integers.

use irlens_base::{Diagnostics, code};
use irlens_llvm::{Inst, Opcode, Value};
use irlens_memory::alias::AliasAnalysis;
use rustc_hash::{FxHashMap, FxHashSet};

use super::prior_accesses::{PriorAccess, find_last_store, is_clobbered_between};

code! {
    /// A pointer is stored, read back as an integer, and cast to a pointer again. The integer load
    /// does not expose the pointer as `ptrtoint` would, so LLVM may decide that the result cannot
    /// access the original object, and the cast hinders alias analysis in any case. A small `memcpy`
    /// turns into this. The `pointer-copies` pass loads it as a pointer instead.
    POINTER_AS_INTEGER = "pointer-as-integer", Warning, ll: concat!(
        "define ptr @f(ptr %p, ptr %slot) {\n  store ptr %p, ptr %slot\n",
        "  %bits = load i64, ptr %slot\n  %q = inttoptr i64 %bits to ptr\n  ret ptr %q\n}"
    );
}

/// The integer loads whose result is the bits of a pointer.
#[derive(Default)]
pub(super) struct PointerLoads<'a> {
    loads: FxHashMap<Value<'a>, TypePun<'a>>,
    reported: FxHashSet<Value<'a>>,
}

/// The store of a pointer, and the first load of its bits as an integer.
#[derive(Clone, Copy)]
struct TypePun<'a> {
    store: Inst<'a>,
    load: Inst<'a>,
}

pub fn is_cast_of_load(cast: Inst) -> bool {
    cast.get_operand(0)
        .and_then(Value::as_inst)
        .is_some_and(|source| source.opcode() == Opcode::Load)
}

impl<'a> PointerLoads<'a> {
    pub(super) fn record_load(&mut self, load: Inst<'a>, prior_accesses: &[PriorAccess<'a>]) {
        if load.opcode() != Opcode::Load || !load.ty().scalar_type().is_int() {
            return;
        }
        let Some(PriorAccess { inst: store, distance: 0, .. }) = find_last_store(prior_accesses)
        else {
            return;
        };
        let Some(stored) = store.get_operand(0) else { return };
        if stored.ty().scalar_type().is_pointer() {
            self.loads.insert(load.value(), TypePun { store, load });
        } else if stored.ty() == load.ty()
            && let Some(&copied) = self.loads.get(&stored)
        {
            self.loads.insert(load.value(), copied);
        }
    }

    pub(super) fn check_cast(
        &mut self,
        aliases: &AliasAnalysis<'_, 'a>,
        cast: Inst<'a>,
        out: &mut Diagnostics,
    ) {
        let Some(&TypePun { store, load }) =
            cast.get_operand(0).and_then(|bits| self.loads.get(&bits))
        else {
            return;
        };
        let Some(pointer) = store.get_operand(0) else { return };
        if !self.reported.insert(load.value())
            || is_clobbered_between(aliases, store, load, |_| true)
        {
            return;
        }
        let message = format!(
            "this reads the pointer `{pointer}` as `{}`, and `{}` casts it back; load it as `{}`",
            load.ty(),
            cast.value(),
            pointer.ty(),
        );
        out.report(&POINTER_AS_INTEGER, load.range(), message)
            .add_related(store.range(), "the pointer is stored here")
            .add_related(cast.range(), "the integer becomes a pointer again here");
    }
}
