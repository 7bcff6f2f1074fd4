//! Expands path arguments to the files that they name.

use std::path::PathBuf;

use anyhow::Result;

use super::args::Inputs;
use crate::{config::ConfigCache, files};

#[derive(Default)]
pub(super) struct DiscoveredFiles {
    pub paths: Vec<Result<PathBuf>>,
    /// IR files in the given directories that are hidden, ignored or excluded.
    pub skipped_count: usize,
}

/// Ignore rules apply only inside directories: a file that is named explicitly is never skipped.
pub(super) fn discover_files(inputs: &Inputs, configs: &ConfigCache) -> DiscoveredFiles {
    let mut discovered = DiscoveredFiles::default();
    for path in &inputs.paths {
        if !path.is_dir() {
            discovered.paths.push(Ok(path.clone()));
            continue;
        }
        if inputs.no_ignore {
            discovered.paths.extend(files::list_all_ir_files(path));
            continue;
        }

        // An invalid configuration is reported when the file is processed.
        let is_excluded = |path: &PathBuf| {
            configs.resolve_file_config(path).is_ok_and(|config| config.is_excluded)
        };
        let included: Vec<_> = files::list_ir_files(path)
            .filter(|entry| !entry.as_ref().is_ok_and(is_excluded))
            .collect();
        let total_count = files::list_all_ir_files(path).flatten().count();
        discovered.skipped_count += total_count.saturating_sub(included.iter().flatten().count());
        discovered.paths.extend(included);
    }
    discovered
}
