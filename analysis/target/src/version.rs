//! The range of LLVM releases that a module is checked against, and the resolution of
//! version-dependent diagnostics against that range.

use irlens_base::{Diagnostic, Diagnostics, code};
pub use irlens_syntax::{LlvmVersion, VersionSet};

code! {
    /// The selected LLVM release does not have this keyword, flag, attribute or field: it was added
    /// later, or has been removed. The message names the releases that accept it.
    UNSUPPORTED_SYNTAX = "unsupported-syntax", Error, ll:
        "@table = constant [2 x ptr] zeroinitializer\n\
         @entry = global ptr getelementptr ([2 x ptr], ptr @table, i32 0, inrange i32 1)";

    /// The older releases in the module's version range reject this syntax, and the newer ones
    /// accept it. It is reported once per construct and module, and not if the module's producer
    /// accepts it. `--llvm-version` selects one release, and reports that release's errors.
    NEWER_SYNTAX = "newer-syntax", Info, ll: "declare b8 @next_byte()";

    /// The newest release in the module's version range rejects this syntax, and older ones accept
    /// it. It is reported once per construct and module, and not if the module's producer accepts
    /// it. `--llvm-version` selects one release, and reports that release's errors.
    REMOVED_SYNTAX = "removed-syntax", Info, ll: "@huge = constant double 1.0e400";
}

/// The range of a module that has no producer string, when no release is selected.
const DEFAULT_RANGE: VersionSet = VersionSet::since(22);

/// The releases that one module is checked against.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ModuleVersions {
    /// A diagnostic is an error only if every release in this range rejects the input.
    pub range: VersionSet,
    /// The release that predictions about LLVM's optimizer are for.
    pub predicted: LlvmVersion,
    /// The releases that the producer strings name.
    producers: VersionSet,
}

impl Default for ModuleVersions {
    fn default() -> Self {
        ModuleVersions::new(None, VersionSet::EMPTY)
    }
}

impl ModuleVersions {
    pub fn new(selected: Option<LlvmVersion>, producers: VersionSet) -> Self {
        if let Some(predicted) = selected {
            let (range, producers) = (predicted.into(), VersionSet::EMPTY);
            return ModuleVersions { range, predicted, producers };
        }
        let extension =
            producers.oldest().map_or_default(|oldest| VersionSet::since(oldest.major()));
        let predicted = producers.newest().unwrap_or(LlvmVersion::NEWEST);
        ModuleVersions { range: DEFAULT_RANGE | extension, predicted, producers }
    }

    /// Whether input that the releases in `restrict_to_versions` reject gets a diagnostic. Checks of common
    /// constructs call this first, to avoid formatting a message for valid compiler output.
    #[inline]
    pub fn should_report(&self, rejected_by: VersionSet) -> bool {
        rejected_by.intersects(self.range) && rejected_by.is_superset(self.producers)
    }

    /// Whether input that the releases in `restrict_to_versions` reject is an error.
    #[inline]
    pub fn is_error(&self, rejected_by: VersionSet) -> bool {
        rejected_by.is_superset(self.range)
    }

    /// Drops, downgrades or annotates each diagnostic that applies to only some releases.
    pub fn resolve_diagnostics(&self, diagnostics: &mut Diagnostics) {
        diagnostics.0.retain_mut(|diagnostic| {
            let rejected_by = std::mem::replace(&mut diagnostic.rejected_by, VersionSet::ALL);
            let is_reported = self.should_report(rejected_by);
            if is_reported && rejected_by != VersionSet::ALL {
                self.describe_releases(diagnostic, rejected_by);
            }
            is_reported
        });
    }

    fn describe_releases(&self, diagnostic: &mut Diagnostic, rejected_by: VersionSet) {
        let accepted_by = !rejected_by;
        if self.is_error(rejected_by) {
            let newer = accepted_by.iter().find(|&version| version > self.predicted);
            let Some(closest) = newer.or(accepted_by.newest()) else { return };
            diagnostic.message +=
                &format!(" (accepted by LLVM {accepted_by}: use `--llvm-version {closest}`)");
            return;
        }

        let (rejecting, accepting) = (rejected_by & self.range, accepted_by & self.range);
        diagnostic.message +=
            &format!(" (rejected by LLVM {rejecting}, accepted by LLVM {accepting})");
        diagnostic.replaced_code = Some(diagnostic.code);
        let is_removed = rejecting.newest() > accepting.newest();
        diagnostic.code = if is_removed { &REMOVED_SYNTAX } else { &NEWER_SYNTAX };
    }
}
