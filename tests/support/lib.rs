//! What the test suites and the benchmark share.

pub mod command;
pub mod document;
pub mod llvm;
pub mod lsp;
pub mod requests;
pub mod verdicts;

use std::path::{Path, PathBuf};

/// A path inside the repository.
pub fn get_repository_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().join(path)
}

/// The files below `directory` that have one of these extensions, by name.
pub fn list_files(directory: &Path, extensions: &[&str]) -> Vec<PathBuf> {
    let walk = ignore::WalkBuilder::new(directory)
        .standard_filters(false)
        .sort_by_file_name(Ord::cmp)
        .build();
    let paths = walk.map(|entry| entry.unwrap().into_path());
    paths
        .filter(|path| {
            extensions.iter().any(|expected| path.extension() == Some(expected.as_ref()))
        })
        .collect()
}

/// How many cases a seeded test runs: `default`, or the value of the environment variable.
pub fn get_case_count(variable: &str, default: usize) -> usize {
    std::env::var(variable).map_or(default, |value| value.parse().expect(variable))
}

/// Concatenates `generate_item(index)` for each index below `count`.
pub fn generate_text(count: usize, generate_item: impl Fn(usize) -> String) -> String {
    (0..count).map(generate_item).collect()
}
