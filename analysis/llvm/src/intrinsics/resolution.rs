//! The intrinsic that a global's name denotes in each release.

use std::sync::{LazyLock, OnceLock};

use dashmap::DashMap;
use irlens_base::Name;
use irlens_target::{LlvmVersion, VersionSet};
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::{
    Intrinsic, PREFIX, is_reserved, legacy,
    table::{NAMES, Variant},
};

pub struct Resolution {
    /// The intrinsic of the newest release that knows the name, merged over all its releases.
    pub(super) merged: Option<Intrinsic>,
    /// Disjoint. A release that is in none has no such intrinsic.
    definitions: Vec<Definition>,
}

struct Definition {
    releases: VersionSet,
    variant: Variant,
    decoded: OnceLock<Option<Intrinsic>>,
}

impl Resolution {
    /// `None` unless `name` starts with `llvm.`.
    #[inline]
    pub fn resolve_name(name: Name) -> Option<&'static Resolution> {
        // Rows are decoded when first named, and live as long as the process.
        static RESOLVED: LazyLock<DashMap<Name, &'static Resolution, FxBuildHasher>> =
            LazyLock::new(DashMap::default);
        if !is_reserved(name) {
            return None;
        }
        if let Some(resolution) = RESOLVED.get(&name) {
            return Some(*resolution);
        }
        let entry = RESOLVED.entry(name.into_permanent());
        Some(*entry.or_insert_with(|| Box::leak(Box::new(Self::new(name)))))
    }

    fn new(name: Name) -> Resolution {
        let name = name.unquoted();
        let name = name.strip_prefix(PREFIX).unwrap_or_default();
        let mut definitions = find_definitions(name, VersionSet::ALL);
        let current_name = legacy::upgrade_name(name);
        if current_name != name {
            let unresolved = !collect_releases(&definitions);
            definitions.extend(find_definitions(&current_name, unresolved));
        }
        let newest = definitions.iter().max_by_key(|definition| definition.releases.newest());
        let merged = newest.and_then(|definition| Intrinsic::find_by_name(definition.variant.name));
        Resolution { merged, definitions }
    }

    /// The intrinsic exactly as `release` defines it, and all the releases with the same answer.
    pub fn find_in_release(&self, release: LlvmVersion) -> (Option<&Intrinsic>, VersionSet) {
        let Some(definition) =
            self.definitions.iter().find(|definition| definition.releases.contains(release))
        else {
            return (None, !collect_releases(&self.definitions));
        };
        let decode = || Intrinsic::merge_variants(std::iter::once(definition.variant));
        (definition.decoded.get_or_init(decode).as_ref(), definition.releases)
    }

    /// The releases that have an intrinsic with this name.
    pub fn collect_releases(&self) -> VersionSet {
        collect_releases(&self.definitions)
    }
}

fn collect_releases(definitions: &[Definition]) -> VersionSet {
    definitions.iter().fold(VersionSet::EMPTY, |set, definition| set | definition.releases)
}

/// In each release the longest matching name applies, and only an overloaded intrinsic may have
/// suffixes.
fn find_definitions(name: &str, mut unresolved: VersionSet) -> Vec<Definition> {
    let stems = std::iter::successors(Some(name), |stem| Some(stem.rsplit_once('.')?.0));
    let variants = stems.filter_map(|stem| NAMES.get(stem)).flat_map(Variant::parse_all);
    let definitions = variants.filter_map(|variant| {
        let releases = variant.releases & unresolved;
        unresolved = unresolved - releases;
        let matches = !releases.is_empty()
            && (variant.name == name || variant.decode_prototype()?.is_overloaded());
        matches.then(|| Definition { releases, variant, decoded: OnceLock::new() })
    });
    definitions.collect_vec()
}
