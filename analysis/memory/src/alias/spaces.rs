//! Aliasing rules of GPU address spaces.

use irlens_target::{Arch, Target};

/// The disjoint memory regions of `target`, each with its address spaces. An address space that is
/// not listed, such as the generic one, may refer to any region.
fn get_memory_regions(target: &Target) -> &'static [&'static [u32]] {
    match target.arch() {
        Arch::AmdGpu => &[&[1, 4, 6, 7, 8, 9], &[2], &[3], &[5]],
        Arch::Nvptx => &[&[1, 101], &[3, 7], &[4], &[5]],
        _ => &[],
    }
}

/// The index of the memory region of `space`, if it refers to exactly one.
pub(super) fn find_memory_region(target: &Target, space: u32) -> Option<usize> {
    get_memory_regions(target).iter().position(|spaces| spaces.contains(&space))
}

/// Whether `space` is read-only while a kernel runs.
pub(super) fn is_constant(target: &Target, space: u32) -> bool {
    matches!((target.arch(), space), (Arch::AmdGpu, 4 | 6) | (Arch::Nvptx, 4))
}
