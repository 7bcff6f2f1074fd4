//! The dominating accesses to an address: a scoped hash table, as in LLVM's EarlyCSE.

use std::hash::Hash;

use irlens_llvm::{Inst, cfg::FunctionAnalyses};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Maps each key, which defines when two addresses are equal, to a chain of accesses with their
/// data. Each access in a chain dominates the next. Operations take amortized constant time.
pub struct AccessTable<'a, K, V = ()> {
    chains: FxHashMap<K, SmallVec<(Inst<'a>, V), 1>>,
}

impl<K, V> Default for AccessTable<'_, K, V> {
    fn default() -> Self {
        AccessTable { chains: FxHashMap::default() }
    }
}

impl<'a, K: Eq + Hash, V> AccessTable<'a, K, V> {
    /// Records `access` under `key`, and returns the accesses under `key` that dominate it, the
    /// nearest last. Accesses must be inserted in a preorder of the dominator tree.
    pub fn insert(
        &mut self,
        function: &FunctionAnalyses<'a>,
        key: K,
        access: Inst<'a>,
        data: V,
    ) -> &[(Inst<'a>, V)] {
        let chain = self.chains.entry(key).or_default();
        let nearest = chain.iter().rposition(|&(prior, _)| function.inst_dominates(prior, access));
        let dominating_count = nearest.map_or(0, |index| index + 1);
        chain.truncate(dominating_count);
        chain.push((access, data));
        &chain[..dominating_count]
    }

    /// The access that was last inserted under `key`, preceded by those that dominate it.
    pub fn get_chain(&self, key: &K) -> &[(Inst<'a>, V)] {
        self.chains.get(key).map_or(&[], |chain| chain)
    }
}
