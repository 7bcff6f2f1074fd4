//! Allocated objects, their addresses and their lifetimes.

use std::collections::{BTreeMap, VecDeque};

use irlens_base::Name;

use crate::{
    failure::{Result, Site, Stop},
    scalar::{Scalar, get_mask},
};

/// The maximum total size of the live objects, in bytes.
const MAX_LIVE_SIZE: u64 = 1 << 30;
/// The size that each object counts for in addition to its contents.
const OBJECT_OVERHEAD: u64 = 64;
/// The number of freed objects that are retained for reports, before their slots are reused.
const QUARANTINE_LENGTH: usize = 4096;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ObjectKind {
    Stack,
    /// With the name of the function that deallocates it.
    Heap(&'static str),
    Global(Name),
    /// A function or a declared variable, whose contents are unknown.
    External(Name),
    Library,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Liveness {
    Live,
    /// An `alloca` before `llvm.lifetime.start` or after `llvm.lifetime.end`.
    Inactive,
    Freed,
}

pub(crate) struct Object {
    /// The slot index in the low half, and the slot's generation, from 1, in the high half.
    pub provenance: u64,
    pub address: u64,
    pub size: u64,
    pub address_space: u32,
    pub kind: ObjectKind,
    pub liveness: Liveness,
    pub is_constant: bool,
    pub is_exposed: bool,
    pub allocation_site: Site,
    pub deallocation_site: Site,
    /// Each byte's value and its mask of undefined bits, encoded as in [`Scalar`].
    pub bytes: Vec<[u8; 2]>,
    /// Each byte's provenance. It is empty until a pointer is stored.
    pub provenances: Vec<u64>,
}

pub(crate) const UNDEF_BYTE: [u8; 2] = [0, 0xff];

impl Object {
    /// Returns the addresses that are in bounds for `getelementptr`, if the size is known.
    #[inline]
    pub(crate) fn get_bounds(&self) -> Option<std::ops::RangeInclusive<i128>> {
        if matches!(self.kind, ObjectKind::External(_)) {
            return None;
        }
        Some(self.address.into()..=(self.address + self.size).into())
    }

    #[cold]
    pub(crate) fn report(&self, rule: &'static str, message: String) -> Box<Stop> {
        let size = self.size;
        let description = match self.kind {
            ObjectKind::Stack => format!("a {size}-byte stack object"),
            ObjectKind::Heap(_) => format!("a {size}-byte heap object"),
            ObjectKind::Global(name) => format!("the {size}-byte global `@{name}`"),
            ObjectKind::External(name) => format!("`@{name}`"),
            ObjectKind::Library => format!("a {size}-byte object of the C library"),
        };
        Stop::undefined(rule, format!("{message} {description}"))
            .with_note(self.allocation_site, "allocated here")
            .with_note(self.deallocation_site, "its lifetime ended here")
    }
}

#[derive(Default)]
pub(crate) struct Memory {
    pub objects: Vec<Object>,
    pub is_big_endian: bool,
    /// The slot of each exposed live object, by address.
    pub exposed_slots: BTreeMap<u64, usize>,
    freed_slots: VecDeque<usize>,
    /// The end of the last allocation. Addresses are never reused.
    end_address: u64,
    live_size: u64,
}

/// The parameters of an allocation.
#[derive(Clone, Copy)]
pub(crate) struct Allocation {
    pub kind: ObjectKind,
    pub size: u64,
    pub align: u64,
    pub address_space: u32,
    pub pointer_width: u32,
    pub site: Site,
}

impl Memory {
    /// Returns a pointer to a new, uninitialized object.
    pub(crate) fn allocate(&mut self, allocation: Allocation) -> Result<Scalar> {
        let Allocation { kind, size, align, address_space, pointer_width, site } = allocation;
        self.live_size = self.live_size.saturating_add(size).saturating_add(OBJECT_OVERHEAD);
        if self.live_size > MAX_LIVE_SIZE {
            return Err(Stop::limit(format!(
                "allocating {size} bytes exceeds the 1 GiB memory limit"
            )));
        }
        // The gap keeps a one-past-the-end address distinct from the next object's address.
        let address = (self.end_address.max(0xfff) + 1).next_multiple_of(align.clamp(1, 1 << 32));
        self.end_address = address + size;
        if u128::from(self.end_address) > get_mask(pointer_width.min(63)) {
            return Err(Stop::limit(format!("the {pointer_width}-bit addresses are exhausted")));
        }
        let reused_slot = if self.freed_slots.len() > QUARANTINE_LENGTH {
            self.freed_slots.pop_front()
        } else {
            None
        };
        let previous =
            reused_slot.map_or(self.objects.len() as u64, |slot| self.objects[slot].provenance);
        let provenance = previous + (1 << 32);
        let object = Object {
            provenance,
            address,
            size,
            address_space,
            kind,
            liveness: Liveness::Live,
            is_constant: false,
            is_exposed: false,
            allocation_site: site,
            deallocation_site: 0,
            bytes: vec![UNDEF_BYTE; size as usize],
            provenances: Vec::new(),
        };
        match reused_slot {
            Some(slot) => self.objects[slot] = object,
            None => self.objects.push(object),
        }
        Ok(Scalar { bits: address.into(), undefined: 0, provenance })
    }

    /// Frees the object that `provenance` identifies, which must not be freed already.
    pub(crate) fn free(&mut self, provenance: u64, site: Site) {
        let slot = provenance as u32 as usize;
        let object = &mut self.objects[slot];
        debug_assert!(object.provenance == provenance && object.liveness != Liveness::Freed);
        (object.liveness, object.deallocation_site) = (Liveness::Freed, site);
        (object.bytes, object.provenances) = (Vec::new(), Vec::new());
        if object.is_exposed {
            self.exposed_slots.remove(&object.address);
        }
        self.live_size -= object.size + OBJECT_OVERHEAD;
        self.freed_slots.push_back(slot);
    }

    /// Returns `None` for the wildcard provenance, and for a freed object whose slot was reused.
    #[inline]
    pub(crate) fn find_object(&self, provenance: u64) -> Option<&Object> {
        self.objects
            .get(provenance as u32 as usize)
            .filter(|object| object.provenance == provenance)
    }

    pub(crate) fn find_object_mut(&mut self, provenance: u64) -> Option<&mut Object> {
        let object = self.objects.get_mut(provenance as u32 as usize);
        object.filter(|object| object.provenance == provenance)
    }

    pub(crate) fn expose(&mut self, provenance: u64) {
        if let Some(object) = self.find_object_mut(provenance)
            && !object.is_exposed
            && object.liveness != Liveness::Freed
        {
            object.is_exposed = true;
            let address = object.address;
            self.exposed_slots.insert(address, provenance as u32 as usize);
        }
    }
}
