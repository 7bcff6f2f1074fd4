//! The embedded tables, which `tools/generate_intrinsics.py` writes.
//!
//! Each is text whose lines are `KEY VALUE`, sorted by key. They are binary-searched in place, so
//! they cost nothing at startup.

use irlens_target::VersionSet;

use super::{Properties, pattern::Prototype};

pub(super) const NAMES: Table = Table(include_str!("data/names.txt"));
const SIGNATURES: Table = Table(include_str!("data/signatures.txt"));
const PROPERTIES: Table = Table(include_str!("data/properties.txt"));

#[derive(Clone, Copy)]
pub(super) struct Table(&'static str);

impl Table {
    /// Returns the table's copy of `key`, and its value.
    pub(super) fn get(self, key: &str) -> Option<(&'static str, &'static str)> {
        self.iter_rows_from_key(key).next().filter(|row| row.0 == key)
    }

    /// The rows whose keys are not less than `key`.
    pub(super) fn iter_rows_from_key(
        self,
        key: &str,
    ) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
        // Both bounds are starts of lines.
        let (mut low, mut high) = (0, self.0.len());
        while low < high {
            let start = self.0[..low.midpoint(high)].rfind('\n').map_or(0, |newline| newline + 1);
            let line = self.0[start..].split_inclusive('\n').next().unwrap_or_default();
            if split_row(line).0 < key {
                low = start + line.len();
            } else {
                high = start;
            }
        }
        self.0[low..].lines().map(split_row)
    }
}

/// One definition of an intrinsic, and the consecutive releases that have it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Variant {
    pub(super) name: &'static str,
    pub(super) releases: VersionSet,
    pub(super) signature_key: &'static str,
    properties_key: &'static str,
}

impl Variant {
    /// Reads each `FIRST-LAST:SIGNATURE:PROPERTIES` of a row of [`NAMES`]. The newest comes first.
    pub(super) fn parse_all(
        (name, variants): (&'static str, &'static str),
    ) -> impl Iterator<Item = Variant> {
        variants.split(' ').filter_map(move |text| {
            let (first, rest) = text.split_once('-')?;
            let (last, keys) = rest.split_once(':')?;
            let (signature_key, properties_key) = keys.split_once(':')?;
            let releases = VersionSet::between(first.parse().ok()?, last.parse().ok()?);
            Some(Variant { name, releases, signature_key, properties_key })
        })
    }

    pub(super) fn decode_prototype(self) -> Option<Prototype> {
        Prototype::parse(SIGNATURES.get(self.signature_key)?.1)
    }

    pub(super) fn decode_properties(self) -> Option<Properties> {
        Some(Properties::parse(PROPERTIES.get(self.properties_key)?.1))
    }
}

fn split_row(line: &'static str) -> (&'static str, &'static str) {
    line.split_once(' ').unwrap_or((line, ""))
}
