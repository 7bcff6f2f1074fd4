//! LLVM releases and sets of them. Table rows and diagnostics carry such a set.

use std::{
    fmt,
    ops::{BitAnd, BitOr, Not, Sub},
    str::FromStr,
};

use itertools::Itertools;

/// The major version of a supported LLVM release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LlvmVersion(u8);

impl LlvmVersion {
    pub const OLDEST: LlvmVersion = LlvmVersion(14);
    pub const NEWEST: LlvmVersion = LlvmVersion(23);

    /// The supported release that is closest to `major`.
    pub fn from_clamped_major(major: u32) -> LlvmVersion {
        LlvmVersion(major.clamp(Self::OLDEST.0.into(), Self::NEWEST.0.into()) as u8)
    }

    pub const fn major(self) -> u8 {
        self.0
    }
}

impl fmt::Display for LlvmVersion {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The error for text that is not a supported major version.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnsupportedVersion(String);

impl fmt::Display for UnsupportedVersion {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (text, supported) = (&self.0, VersionSet::ALL);
        write!(f, "unsupported LLVM version `{text}`: expected a major version from {supported}")
    }
}

impl std::error::Error for UnsupportedVersion {}

impl TryFrom<i64> for LlvmVersion {
    type Error = UnsupportedVersion;

    fn try_from(major: i64) -> Result<Self, Self::Error> {
        let version = VersionSet::ALL.iter().find(|version| i64::from(version.0) == major);
        version.ok_or_else(|| UnsupportedVersion(major.to_string()))
    }
}

impl FromStr for LlvmVersion {
    type Err = UnsupportedVersion;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse::<i64>().map_err(|_| UnsupportedVersion(text.to_owned()))?.try_into()
    }
}

/// A set of supported releases. It displays as `22`, `18 to 23` or `14, 17 to 19`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct VersionSet(u32);

impl VersionSet {
    pub const EMPTY: VersionSet = VersionSet(0);
    pub const ALL: VersionSet = VersionSet::since(LlvmVersion::OLDEST.0);

    /// The releases from `first` to `last`, both included.
    pub const fn between(first: u8, last: u8) -> VersionSet {
        assert!(LlvmVersion::OLDEST.0 <= first && first <= last && last <= LlvmVersion::NEWEST.0);
        VersionSet(((2 << (last - first)) - 1) << (first - LlvmVersion::OLDEST.0))
    }

    /// `first` and every later release.
    pub const fn since(first: u8) -> VersionSet {
        VersionSet::between(first, LlvmVersion::NEWEST.0)
    }

    /// `last` and every earlier release.
    pub const fn until(last: u8) -> VersionSet {
        VersionSet::between(LlvmVersion::OLDEST.0, last)
    }

    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub fn contains(self, version: LlvmVersion) -> bool {
        self.intersects(version.into())
    }

    #[inline]
    pub const fn intersects(self, other: VersionSet) -> bool {
        self.0 & other.0 != 0
    }

    #[inline]
    pub const fn is_superset(self, other: VersionSet) -> bool {
        self.0 & other.0 == other.0
    }

    /// In ascending order.
    pub fn iter(self) -> impl DoubleEndedIterator<Item = LlvmVersion> + Clone {
        let supported = (LlvmVersion::OLDEST.0..=LlvmVersion::NEWEST.0).map(LlvmVersion);
        supported.filter(move |&version| self.contains(version))
    }

    pub fn oldest(self) -> Option<LlvmVersion> {
        self.iter().next()
    }

    pub fn newest(self) -> Option<LlvmVersion> {
        self.iter().next_back()
    }
}

impl From<LlvmVersion> for VersionSet {
    #[inline]
    fn from(version: LlvmVersion) -> VersionSet {
        VersionSet(1 << (version.0 - LlvmVersion::OLDEST.0))
    }
}

impl FromIterator<LlvmVersion> for VersionSet {
    fn from_iter<I: IntoIterator<Item = LlvmVersion>>(versions: I) -> VersionSet {
        versions.into_iter().fold(VersionSet::EMPTY, |set, version| set | version.into())
    }
}

impl BitOr for VersionSet {
    type Output = VersionSet;

    #[inline]
    fn bitor(self, other: VersionSet) -> VersionSet {
        VersionSet(self.0 | other.0)
    }
}

impl BitAnd for VersionSet {
    type Output = VersionSet;

    #[inline]
    fn bitand(self, other: VersionSet) -> VersionSet {
        VersionSet(self.0 & other.0)
    }
}

impl Sub for VersionSet {
    type Output = VersionSet;

    #[inline]
    fn sub(self, other: VersionSet) -> VersionSet {
        VersionSet(self.0 & !other.0)
    }
}

impl Not for VersionSet {
    type Output = VersionSet;

    #[inline]
    fn not(self) -> VersionSet {
        VersionSet::ALL - self
    }
}

impl fmt::Display for VersionSet {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let runs = self.iter().map(|version| (version.0, version.0)).coalesce(|run, next| {
            if run.1 + 1 == next.0 { Ok((run.0, next.1)) } else { Err((run, next)) }
        });
        let runs = runs.format_with(", ", |(first, last), write| {
            if first == last { write(&first) } else { write(&format_args!("{first} to {last}")) }
        });
        write!(f, "{runs}")
    }
}

impl fmt::Debug for VersionSet {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "VersionSet({self})")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn display_coalesces_consecutive_versions() {
        assert_eq!(VersionSet::between(22, 22).to_string(), "22");
        assert_eq!(VersionSet::since(18).to_string(), "18 to 23");
        assert_eq!((!VersionSet::between(15, 20)).to_string(), "14, 21 to 23");
    }

    #[test]
    fn unsupported_versions_are_rejected() {
        assert_eq!("19".parse::<LlvmVersion>().map(LlvmVersion::major), Ok(19));
        for text in ["13", "24", "-1", "22.1", ""] {
            assert_eq!(text.parse::<LlvmVersion>(), Err(UnsupportedVersion(text.to_owned())));
        }
    }
}
