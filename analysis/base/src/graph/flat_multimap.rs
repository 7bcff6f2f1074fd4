//! An immutable multimap in compressed sparse row form.

use std::marker::PhantomData;

use cranelift_entity::EntityRef;

pub struct FlatMultimap<K, V> {
    /// The offset in `values` of each key's list, followed by the end offset of the last list.
    starts: Vec<u32>,
    values: Vec<V>,
    key: PhantomData<K>,
}

impl<K: EntityRef, V: Copy> FlatMultimap<K, V> {
    /// Calls `for_each_pair` twice, to count the pairs and to store them. Both calls must yield the
    /// same pairs.
    #[inline]
    pub fn new(key_count: usize, for_each_pair: impl Fn(&mut dyn FnMut(K, V))) -> Self {
        let mut starts = vec![0; key_count + 2];
        let mut fill_value = None;
        for_each_pair(&mut |key, value| {
            starts[key.index() + 2] += 1;
            fill_value = Some(value);
        });
        for index in 2..starts.len() {
            starts[index] += starts[index - 1];
        }
        let mut values = Vec::new();
        if let Some(fill_value) = fill_value {
            values.resize(starts[key_count + 1] as usize, fill_value);
            for_each_pair(&mut |key, value| {
                let cursor = &mut starts[key.index() + 1];
                values[*cursor as usize] = value;
                *cursor += 1;
            });
        }
        FlatMultimap { starts, values, key: PhantomData }
    }

    #[inline]
    pub fn get(&self, key: K) -> &[V] {
        &self.values[self.starts[key.index()] as usize..self.starts[key.index() + 1] as usize]
    }
}
