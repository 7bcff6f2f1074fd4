//! A single-threaded memoization table for lazily computed analysis results.

use std::{cell::RefCell, hash::Hash, rc::Rc};

use rustc_hash::FxHashMap;

pub struct Cache<K, V>(RefCell<FxHashMap<K, Rc<V>>>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Cache(RefCell::default())
    }
}

impl<K: Hash + Eq, V> Cache<K, V> {
    /// Returns the value for `key`, calling `compute` on a miss. Panics if `compute` re-enters this
    /// cache.
    pub fn get_or_compute(&self, key: K, compute: impl FnOnce() -> V) -> Rc<V> {
        self.0.borrow_mut().entry(key).or_insert_with(|| Rc::new(compute())).clone()
    }
}
