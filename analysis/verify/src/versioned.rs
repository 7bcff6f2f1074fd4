//! Combinators for rules that only some LLVM releases have. They make a check return the first
//! violation of each release.

use irlens_target::VersionSet;

use crate::error::VerifierResult;

pub(super) trait VersionedCheck: Sized {
    /// Restricts an error to `versions`.
    fn only_in(self, versions: VersionSet) -> Self;

    /// Restricts an error to the release `first` and later ones.
    #[inline]
    fn since(self, first: u8) -> Self {
        self.only_in(VersionSet::since(first))
    }

    /// Like `and_then`, but also runs `next` after an error that some release accepts. Use it
    /// instead of `?` after a restricted rule, because `?` would skip the remaining rules.
    fn and_check(self, next: impl FnOnce() -> Self) -> Self;
}

impl VersionedCheck for VerifierResult {
    #[inline]
    fn only_in(self, versions: VersionSet) -> Self {
        self.map_err(|error| error.restrict_to_versions(versions))
    }

    #[inline]
    fn and_check(self, next: impl FnOnce() -> Self) -> Self {
        match self {
            Err(first) if first.collect_rejecting_versions() == VersionSet::ALL => Err(first),
            previous => match (previous, next()) {
                (Err(first), Err(second)) => Err(first.merge_with(second)),
                (previous, result) => previous.and(result),
            },
        }
    }
}

/// Like `try_for_each`, with [`VersionedCheck::and_check`] between the items.
#[inline]
pub(super) fn check_each<T>(
    items: impl IntoIterator<Item = T>,
    mut check: impl FnMut(T) -> VerifierResult,
) -> VerifierResult {
    // An error of some releases does not end the loop, since a later item may fail in the others.
    let mut result = Ok(());
    for item in items {
        result = result.and_check(|| check(item));
    }
    result
}
