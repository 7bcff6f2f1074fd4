//! Correct Rust with enums, small arrays, trait objects and the standard collections.

use std::{collections::HashMap, fmt::Display, mem::MaybeUninit, rc::Rc};

pub enum Cell {
    Integer(u8),
    Float(f64),
    Text(String),
}

pub fn describe_cells(cells: &[Cell]) -> HashMap<String, usize> {
    let mut counts = HashMap::new();
    for cell in cells {
        let value: Rc<dyn Display> = match cell {
            Cell::Integer(integer) => Rc::new(*integer),
            Cell::Float(float) => Rc::new(*float),
            Cell::Text(text) => Rc::new(text.clone()),
        };
        *counts.entry(value.to_string()).or_default() += 1;
    }
    counts
}

pub fn select_median(input: &[u32]) -> u32 {
    let mut values = [0; 5];
    values[..input.len()].copy_from_slice(input);
    values[..input.len()].sort_unstable();
    values[input.len() / 2]
}

/// # Safety
/// `input` has at most 3 elements.
pub unsafe fn copy_prefix(input: &[u16], consume: fn(&MaybeUninit<[u16; 3]>)) {
    let mut prefix = MaybeUninit::<[u16; 3]>::uninit();
    for (index, element) in input.iter().enumerate() {
        unsafe { prefix.as_mut_ptr().cast::<u16>().add(index).write(element ^ 1) };
    }
    consume(&prefix);
}

pub fn widen<T: Copy>(value: T) -> u64 {
    if size_of::<T>() == 8 { unsafe { *(&raw const value).cast::<u64>() } } else { 0 }
}

pub fn read_if_set(value: &u8, is_set: bool) -> u64 {
    if is_set { widen(*value) } else { 0 }
}
