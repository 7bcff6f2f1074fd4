//! The contents of one register.

use crate::failure::{Result, Site, Stop};

/// An integer, floating-point value or pointer of at most 128 bits, zero-extended.
///
/// An `undef` bit is set in `undefined` and clear in `bits`. A poison bit is set in both. The mask
/// is an underapproximation: an operation that does not track a bit selects zero for it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Scalar {
    pub bits: u128,
    pub undefined: u128,
    /// The object that a pointer is based on, or [`WILDCARD`]. For poison, the originating [`Site`].
    pub provenance: u64,
}

/// The provenance of an integer, and of a pointer that may access any exposed object.
pub(crate) const WILDCARD: u64 = 0;

#[inline]
pub(crate) fn get_mask(width: u32) -> u128 {
    u128::MAX.unbounded_shr(128 - width)
}

#[inline]
pub(crate) fn sign_extend(bits: u128, width: u32) -> i128 {
    (bits << (128 - width)) as i128 >> (128 - width)
}

#[inline]
pub(crate) fn fits_signed(value: i128, width: u32) -> bool {
    sign_extend(value as u128, width) == value
}

impl Scalar {
    pub(crate) const POISON: Scalar = Scalar { bits: !0, undefined: !0, provenance: 0 };
    pub(crate) const ZERO: Scalar = Scalar::new(0);

    #[inline]
    pub(crate) const fn new(bits: u128) -> Scalar {
        Scalar { bits, undefined: 0, provenance: WILDCARD }
    }

    /// Creates a value that is not poison, with `undef` bits where `undefined` is set.
    #[inline]
    pub(crate) fn with_undef(bits: u128, undefined: u128, width: u32) -> Scalar {
        let mask = get_mask(width);
        Scalar { bits: bits & !undefined & mask, undefined: undefined & mask, provenance: WILDCARD }
    }

    pub(crate) fn undef(width: u32) -> Scalar {
        Scalar::with_undef(0, !0, width)
    }

    #[inline]
    pub(crate) fn is_poison(self) -> bool {
        self.bits & self.undefined != 0
    }

    #[inline]
    pub(crate) fn add_offset(self, offset: u64) -> Scalar {
        if offset == 0 || self.undefined != 0 {
            return self;
        }
        Scalar { bits: u128::from((self.bits as u64).wrapping_add(offset)), ..self }
    }

    /// Returns the bits, or reports that the value described by `role` is poison or `undef`.
    #[inline]
    pub(crate) fn require_defined(self, role: &str) -> Result<u128> {
        if self.undefined == 0 { Ok(self.bits) } else { Err(self.report_undefined(role)) }
    }

    #[cold]
    fn report_undefined(self, role: &str) -> Box<Stop> {
        if !self.is_poison() {
            return Stop::undefined("undef-use", format!("{role} is undef or uninitialized"));
        }
        Stop::undefined("poison-use", format!("{role} is poison"))
            .with_note(self.provenance as Site, "the poison comes from here")
    }
}

impl From<bool> for Scalar {
    fn from(value: bool) -> Scalar {
        Scalar::new(value.into())
    }
}
