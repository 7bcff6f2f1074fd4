//! Processes many files in parallel.

use std::{
    collections::HashSet,
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
};

use anyhow::{Result, anyhow};
use indicatif::ProgressBar;
use irlens_base::wording::format_count;
use rayon::prelude::*;

use super::{ExitStatus, args::Inputs, discovery::discover_files, report_error};
use crate::config::ConfigCache;

/// Results are printed after each batch of this many files.
const BATCH_SIZE: usize = 256;

pub(super) struct BatchSummary {
    pub status: ExitStatus,
    pub processed_count: usize,
    pub skipped_count: usize,
    pub failures: Vec<InputFailure>,
}

/// An input that could not be processed.
pub(super) struct InputFailure {
    pub path: Option<PathBuf>,
    pub error: anyhow::Error,
}

/// Runs `process` on each file of `inputs`, on all cores, and passes the results to `consume` in
/// order. A file that fails is reported and does not stop the others. Finding no file is a failure.
pub(super) fn for_each_file<T: Send>(
    inputs: &Inputs,
    configs: &ConfigCache,
    process: impl Fn(&Path) -> Result<T> + Sync,
    mut consume: impl FnMut(T) -> Result<ExitStatus>,
) -> Result<BatchSummary> {
    let discovered = discover_files(inputs, configs);
    let (mut paths, skipped_count) = (discovered.paths, discovered.skipped_count);
    if paths.is_empty() {
        let suffix = format_skipped_count(skipped_count);
        paths.push(Err(anyhow!("no LLVM IR or FIR file was found{suffix}")));
    }

    // It draws only when standard error is a terminal.
    let progress =
        if paths.len() > 1 { ProgressBar::new(paths.len() as u64) } else { ProgressBar::hidden() };
    let process_path = |path: Result<PathBuf>| {
        let path = path.map_err(|error| InputFailure { path: None, error })?;
        let result = catch_unwind(AssertUnwindSafe(|| process(&path)))
            .unwrap_or_else(|_| Err(anyhow!("{}: internal error in irlens", path.display())));
        progress.inc(1);
        result.map_err(|error| InputFailure { path: Some(path), error })
    };

    let mut summary = BatchSummary {
        status: ExitStatus::Success,
        processed_count: 0,
        skipped_count,
        failures: vec![],
    };
    // An invalid `irlens.toml` fails every file below it with the same message.
    let mut reported_messages = HashSet::new();
    while !paths.is_empty() {
        let batch = paths.par_drain(..BATCH_SIZE.min(paths.len()));
        for result in batch.map(process_path).collect::<Vec<_>>() {
            match result {
                Ok(output) => {
                    summary.status = summary.status.max(progress.suspend(|| consume(output))?);
                    summary.processed_count += 1;
                }
                Err(failure) => {
                    if reported_messages.insert(format!("{:#}", failure.error)) {
                        progress.suspend(|| report_error(&failure.error));
                    }
                    summary.status = ExitStatus::Failed;
                    summary.failures.push(failure);
                }
            }
        }
    }
    progress.finish_and_clear();
    Ok(summary)
}

/// Returns a clause to append to a summary, or nothing if `skipped_count` is 0.
pub(super) fn format_skipped_count(skipped_count: usize) -> String {
    if skipped_count == 0 {
        return String::new();
    }
    format!("; ignore rules skipped {} (see --no-ignore)", format_count(skipped_count, "file"))
}
