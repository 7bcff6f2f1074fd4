//! A concurrent table that keeps one copy of each value, so that a handle needs no context.

use std::{
    hash::{BuildHasher, Hash},
    sync::atomic::{AtomicUsize, Ordering},
};

use hashbrown::HashTable;
use parking_lot::Mutex;
use rustc_hash::FxBuildHasher;

/// Enough shards that threads rarely contend for a lock.
const SHARD_COUNT: usize = 64;

/// The number of values that [`Interner::intern`] has allocated, over all interners.
pub(crate) static INTERNED_VALUE_COUNT: AtomicUsize = AtomicUsize::new(0);

/// A set of values that live as long as the process.
pub struct Interner<T: 'static>([Shard<T>; SHARD_COUNT]);

/// Aligned to a cache line. Each entry stores its hash, so resizing reads no value.
#[repr(align(64))]
struct Shard<T: 'static>(Mutex<HashTable<(u64, &'static T)>>);

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Interner::new()
    }
}

impl<T> Interner<T> {
    pub const fn new() -> Self {
        Interner([const { Shard(Mutex::new(HashTable::new())) }; SHARD_COUNT])
    }

    /// Returns the one copy of `value`.
    ///
    /// `T` must hash each [`Name`](crate::Name) by its [`address`](crate::Name::address). The copy
    /// then stays valid, and is reused, when the name's slot is recycled for another text.
    #[inline]
    pub fn intern(&self, value: T) -> &'static T
    where
        T: Hash + PartialEq,
    {
        let allocate = |value, _| {
            INTERNED_VALUE_COUNT.fetch_add(1, Ordering::Relaxed);
            &*Box::leak(Box::new(value))
        };
        self.find_or_insert(value, allocate, |_| {})
    }

    /// Returns the value that equals `key`, or inserts `allocate(key, hash)`. `mark_used` receives
    /// the result while the shard is locked, so it is atomic with respect to [`Self::retain`].
    #[inline]
    pub(crate) fn find_or_insert<K: Hash>(
        &self,
        key: K,
        allocate: impl FnOnce(K, u64) -> &'static T,
        mark_used: impl FnOnce(&T),
    ) -> &'static T
    where
        T: PartialEq<K>,
    {
        let hash = FxBuildHasher.hash_one(&key);
        // `HashTable` uses the lowest and the highest bits of `hash`.
        let mut table = self.0[(hash >> 40) as usize % SHARD_COUNT].0.lock();
        let entry = table.entry(hash, |(_, value)| **value == key, |&(hash, _)| hash);
        let value = entry.or_insert_with(|| (hash, allocate(key, hash))).get().1;
        mark_used(value);
        value
    }

    /// Removes the values for which `is_retained` returns false.
    pub(crate) fn retain(&self, mut is_retained: impl FnMut(&'static T) -> bool) {
        for shard in &self.0 {
            shard.0.lock().retain(|&mut (_, value)| is_retained(value));
        }
    }
}
