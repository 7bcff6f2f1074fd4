//! Runs a check once for each equivalence class of releases.

use std::cell::Cell;

use irlens_base::Diagnostics;
use irlens_llvm::{Intrinsic, Module, intrinsics::Resolution};
use irlens_target::{LlvmVersion, VersionSet};

/// The release whose rules one run of a check applies.
pub(super) struct ReleaseContext {
    version: LlvmVersion,
    resolution: &'static Resolution,
    /// The releases for which every query so far had the same result.
    equivalent: Cell<VersionSet>,
}

impl ReleaseContext {
    /// Whether this is the release `first` or a later one.
    pub(super) fn is_since(&self, first: u8) -> bool {
        let later = VersionSet::since(first);
        let is_later = later.contains(self.version);
        self.equivalent.update(|set| set & if is_later { later } else { !later });
        is_later
    }

    /// Returns the intrinsic that the checked name resolves to in this release.
    pub(super) fn find_intrinsic(&self) -> Option<&'static Intrinsic> {
        let (intrinsic, releases) = self.resolution.find_in_release(self.version);
        self.equivalent.update(|set| set & releases);
        intrinsic
    }
}

/// Reports the diagnostic of `check` for the newest failing release in the module's range. Its
/// `rejected_by` is the set of all failing releases.
pub(super) fn check_releases(
    module: &Module,
    resolution: &'static Resolution,
    diagnostics: &mut Diagnostics,
    check: impl Fn(&ReleaseContext, &mut Diagnostics),
) {
    let run_check = |mut remaining: VersionSet| {
        let (mut first_diagnostic, mut rejected_by) = (None, VersionSet::EMPTY);
        while let Some(version) = remaining.newest() {
            let release = ReleaseContext { version, resolution, equivalent: Cell::new(remaining) };
            let mut release_diagnostics = Diagnostics::default();
            check(&release, &mut release_diagnostics);
            let equivalent = release.equivalent.get();
            remaining = remaining - equivalent;
            for diagnostic in release_diagnostics
                .0
                .into_iter()
                .filter(|diagnostic| diagnostic.rejected_by.intersects(equivalent))
            {
                rejected_by = rejected_by | (diagnostic.rejected_by & equivalent);
                first_diagnostic.get_or_insert(diagnostic);
            }
        }
        (first_diagnostic, rejected_by)
    };
    let range = module.env.versions.range;
    let (Some(mut diagnostic), rejected_in_range) = run_check(range) else { return };
    // The other releases only appear in the message, which must not suggest one that merely ignores
    // the intrinsic.
    let releases_without_intrinsic = !range - resolution.collect_releases();
    diagnostic.rejected_by = rejected_in_range
        | releases_without_intrinsic
        | run_check(!range - releases_without_intrinsic).1;
    diagnostics.0.push(diagnostic);
}
