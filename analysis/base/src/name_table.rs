//! The storage of [`Name`](crate::Name)s, and its epoch-based reclamation.
//!
//! By default every name is permanent, which is fastest. After [`enable_name_recycling`], each new
//! name gets a recyclable slot, which records the epoch in which it was last interned. Each
//! [`NameLease`] starts an epoch. [`collect_unused_names`] frees the slots that were last interned
//! before the oldest live lease began, since no owner of a lease can have a handle to them.

use std::{
    cmp::Reverse,
    collections::BTreeSet,
    fmt,
    ops::Deref,
    sync::{
        OnceLock,
        atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed},
    },
};

use parking_lot::{MappedRwLockReadGuard, Mutex, RwLock, RwLockReadGuard};

use crate::intern::{INTERNED_VALUE_COUNT, Interner};

/// The bytes that a recyclable name occupies besides its text, including its table entry.
const SLOT_OVERHEAD: usize = size_of::<Slot>() + size_of::<RecyclableText>() + 16;

static SLOTS: Interner<Slot> = Interner::new();
static FREE_SLOTS: Mutex<Vec<&'static Slot>> = Mutex::new(Vec::new());
static IS_RECYCLING_ENABLED: AtomicBool = AtomicBool::new(false);
/// Advanced only while [`LEASE_EPOCHS`] is locked.
static CURRENT_EPOCH: AtomicU64 = AtomicU64::new(0);
/// The first epoch of each live lease.
static LEASE_EPOCHS: Mutex<BTreeSet<u64>> = Mutex::new(BTreeSet::new());
static RECYCLABLE_BYTES: AtomicUsize = AtomicUsize::new(0);
static PROMOTED_BYTES: AtomicUsize = AtomicUsize::new(0);

/// The target of a name handle. It is never deallocated, but a recyclable one is reused.
pub(crate) struct Slot {
    storage: Storage,
    /// The hash of the text, not of the address, so hash tables have the same order in every run.
    hash: AtomicU64,
}

enum Storage {
    Permanent(Box<str>),
    Recyclable(Box<RecyclableText>),
}

#[derive(Default)]
struct RecyclableText {
    /// `None` while the slot is free. It is write-locked only when no handle to the slot exists.
    text: RwLock<Option<Box<str>>>,
    /// Set by the first request for a `&'static str`. The slot is then never freed.
    promoted_text: OnceLock<Box<str>>,
    last_used_epoch: AtomicU64,
}

impl RecyclableText {
    fn read(&'static self) -> NameText {
        if let Some(text) = self.promoted_text.get() {
            return NameText(TextRef::Static(text));
        }
        NameText(TextRef::Guard(RwLockReadGuard::map(self.text.read(), |text| {
            text.as_deref().expect("a `Name` outlived its `NameLease`")
        })))
    }

    fn promote_to_permanent(&'static self) -> &'static str {
        self.promoted_text.get_or_init(|| {
            let text = Box::<str>::from(&*self.read());
            RECYCLABLE_BYTES.fetch_sub(text.len() + SLOT_OVERHEAD, Relaxed);
            PROMOTED_BYTES.fetch_add(2 * text.len() + SLOT_OVERHEAD, Relaxed);
            text
        })
    }
}

impl PartialEq<&str> for Slot {
    #[inline]
    fn eq(&self, text: &&str) -> bool {
        match &self.storage {
            Storage::Permanent(stored) => **stored == **text,
            Storage::Recyclable(recyclable) => recyclable.text.read().as_deref() == Some(*text),
        }
    }
}

impl Slot {
    /// Returns the slot of `text`, allocating one if there is none.
    #[inline]
    pub(crate) fn intern_text(text: &str) -> &'static Slot {
        SLOTS.find_or_insert(text, Slot::allocate_slot, |slot| {
            if let Storage::Recyclable(recyclable) = &slot.storage {
                recyclable.last_used_epoch.store(CURRENT_EPOCH.load(Relaxed), Relaxed);
            }
        })
    }

    fn allocate_slot(text: &str, hash: u64) -> &'static Slot {
        let leak_slot = |storage| &*Box::leak(Box::new(Slot { storage, hash: hash.into() }));
        if !IS_RECYCLING_ENABLED.load(Relaxed) {
            return leak_slot(Storage::Permanent(text.into()));
        }
        let free_slot = FREE_SLOTS.lock().pop();
        let slot = free_slot.unwrap_or_else(|| leak_slot(Storage::Recyclable(Box::default())));
        let Storage::Recyclable(recyclable) = &slot.storage else {
            unreachable!("only recyclable slots are freed");
        };
        *recyclable.text.write() = Some(text.into());
        slot.hash.store(hash, Relaxed);
        RECYCLABLE_BYTES.fetch_add(text.len() + SLOT_OVERHEAD, Relaxed);
        slot
    }

    /// Drops the text if it is recyclable and was last interned before `epoch`. Returns whether it did.
    fn free_if_unused_since(&self, epoch: u64) -> bool {
        let Storage::Recyclable(recyclable) = &self.storage else { return false };
        if recyclable.last_used_epoch.load(Relaxed) >= epoch
            || recyclable.promoted_text.get().is_some()
        {
            return false;
        }
        let text = recyclable.text.write().take().expect("a slot in the table has a text");
        RECYCLABLE_BYTES.fetch_sub(text.len() + SLOT_OVERHEAD, Relaxed);
        true
    }

    #[inline]
    pub(crate) fn text_hash(&self) -> u64 {
        self.hash.load(Relaxed)
    }

    #[inline]
    pub(crate) fn read(&'static self) -> NameText {
        match &self.storage {
            Storage::Permanent(text) => NameText(TextRef::Static(text)),
            Storage::Recyclable(recyclable) => recyclable.read(),
        }
    }

    /// Returns the text, and makes the slot permanent.
    #[inline]
    pub(crate) fn promote_to_permanent(&'static self) -> &'static str {
        match &self.storage {
            Storage::Permanent(text) => text,
            Storage::Recyclable(recyclable) => recyclable.promote_to_permanent(),
        }
    }
}

/// A read guard for the text of a [`Name`](crate::Name).
pub struct NameText(TextRef);

enum TextRef {
    Static(&'static str),
    Guard(MappedRwLockReadGuard<'static, str>),
}

impl NameText {
    /// Returns the text if the name is already permanent.
    pub(crate) fn as_static(&self) -> Option<&'static str> {
        if let TextRef::Static(text) = self.0 { Some(text) } else { None }
    }
}

impl Deref for NameText {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        match &self.0 {
            TextRef::Static(text) => text,
            TextRef::Guard(text) => text,
        }
    }
}

impl fmt::Display for NameText {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self)
    }
}

/// Keeps valid every name that is interned during its lifetime.
///
/// Each document's database owns one, so a name must not outlive the document that it came from.
pub struct NameLease {
    first_epoch: u64,
}

impl Default for NameLease {
    fn default() -> Self {
        let mut epochs = LEASE_EPOCHS.lock();
        let first_epoch = CURRENT_EPOCH.fetch_add(1, Relaxed) + 1;
        epochs.insert(first_epoch);
        NameLease { first_epoch }
    }
}

impl Drop for NameLease {
    fn drop(&mut self) {
        LEASE_EPOCHS.lock().remove(&self.first_epoch);
    }
}

/// Makes the names that are interned from now on recyclable. For long-running processes.
pub fn enable_name_recycling() {
    IS_RECYCLING_ENABLED.store(true, Relaxed);
}

/// Frees each recyclable name that no live [`NameLease`] covers.
pub fn collect_unused_names() {
    // If no other lease exists, this one sets the bound, and later leases begin after it.
    let lease = NameLease::default();
    let oldest_epoch = LEASE_EPOCHS.lock().first().copied().unwrap_or(lease.first_epoch);
    let mut freed_slots = Vec::new();
    SLOTS.retain(|slot| {
        let is_freed = slot.free_if_unused_since(oldest_epoch);
        freed_slots.extend(is_freed.then_some(slot));
        !is_freed
    });

    // Slots are reused in a fixed order, so the interned values that combine several names recur.
    let mut free_slots = FREE_SLOTS.lock();
    free_slots.append(&mut freed_slots);
    free_slots.sort_unstable_by_key(|&slot| Reverse(std::ptr::from_ref(slot)));
}

/// The memory that the interners use. Names from before [`enable_name_recycling`] are not counted.
#[derive(Clone, Copy, Debug)]
pub struct InternerStatistics {
    /// The bytes of the names that [`collect_unused_names`] can free once their leases end.
    pub recyclable_name_bytes: usize,
    /// The bytes of the names that [`Name::as_str`](crate::Name::as_str) made permanent.
    pub promoted_name_bytes: usize,
    /// The number of interned types and attribute values.
    pub value_count: usize,
}

/// Returns the current [`InternerStatistics`], in constant time.
pub fn get_interner_statistics() -> InternerStatistics {
    InternerStatistics {
        recyclable_name_bytes: RECYCLABLE_BYTES.load(Relaxed),
        promoted_name_bytes: PROMOTED_BYTES.load(Relaxed),
        value_count: INTERNED_VALUE_COUNT.load(Relaxed),
    }
}
