//! The benchmark: `cargo bench --bench speed [-- SECTION...]`. It prints Markdown tables.
//!
//! Each ratio is to an LLVM program that runs on the same input in the same run. The large inputs
//! are in the directory that `IRLENS_LARGE` names, or else are made in `target/large`.

mod commands;
mod editing;
mod goals;
mod measure;
mod shapes;
mod workspace;

use std::{
    path::{Path, PathBuf},
    process::Command,
};

const SECTIONS: &[(&str, fn())] = &[
    ("check", commands::benchmark_check),
    ("small", commands::benchmark_small_files),
    ("typing", editing::benchmark_typing),
    ("requests", editing::benchmark_requests),
    ("leaks", editing::benchmark_memory_growth),
    ("passes", commands::benchmark_passes),
    ("shapes", shapes::benchmark_scaling),
    ("workspace", workspace::benchmark_scaling),
];

fn main() {
    let selected_sections: Vec<String> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    for argument in &selected_sections {
        let names: Vec<_> = SECTIONS.iter().map(|(name, _)| name).collect();
        assert!(
            names.contains(&&argument.as_str()),
            "no section `{argument}`; there are {names:?}"
        );
    }
    for (name, section) in SECTIONS {
        if selected_sections.is_empty() || selected_sections.iter().any(|argument| argument == name)
        {
            section();
        }
    }
    goals::print_performance_targets();
}

/// The large inputs, smallest first.
fn list_large_inputs() -> Vec<PathBuf> {
    let directory = std::env::var_os("IRLENS_LARGE")
        .map_or(support::get_repository_path("target/large"), PathBuf::from);
    if !directory.join("fortran-fir.fir").exists() {
        let status = Command::new(support::get_repository_path("tools/make-large-inputs"))
            .arg(&directory)
            .status();
        assert!(status.unwrap().success());
    }
    let mut inputs = support::list_files(&directory, &["ll", "fir"]);
    inputs.sort_by_key(|path| path.metadata().unwrap().len());
    inputs
}

fn is_single_function_input(input: &Path) -> bool {
    input.ends_with("one-function.ll")
}

fn find_large_input(name: &str) -> PathBuf {
    list_large_inputs().into_iter().find(|path| path.ends_with(name)).expect(name)
}
