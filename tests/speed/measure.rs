//! Timing, and printing tables.

use std::{
    path::Path,
    process::{Command, Stdio},
    time::Instant,
};

use support::llvm::find_tool;
use wait4::Wait4;

/// Times are in milliseconds.
#[derive(Clone, Copy)]
pub(crate) struct ResourceUsage {
    pub cpu: f64,
    pub wall: f64,
    pub peak_bytes: f64,
}

pub(crate) fn measure_milliseconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e3
}

/// Runs a command, which must exit with 0 or 1.
pub(crate) fn measure_once(command: &mut Command) -> ResourceUsage {
    let start = Instant::now();
    let usage =
        command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap().wait4().unwrap();
    let wall = start.elapsed().as_secs_f64() * 1e3;
    std::assert_matches!(usage.status.code(), Some(0 | 1), "{command:?}: {}", usage.status);
    let cpu = (usage.rusage.utime + usage.rusage.stime).as_secs_f64() * 1e3;
    ResourceUsage { cpu, wall, peak_bytes: usage.rusage.maxrss as f64 }
}

/// The median cost of each command, interleaved so that all run under the same load.
pub(crate) fn measure_interleaved<const N: usize>(
    rounds: usize,
    mut commands: [Command; N],
) -> [ResourceUsage; N] {
    let rounds: Vec<[ResourceUsage; N]> =
        (0..rounds).map(|_| commands.each_mut().map(measure_once)).collect();
    std::array::from_fn(|index| {
        let median = |get_metric: fn(&ResourceUsage) -> f64| {
            compute_percentile(rounds.iter().map(|round| get_metric(&round[index])).collect(), 50)
        };
        ResourceUsage {
            cpu: median(|cost| cost.cpu),
            wall: median(|cost| cost.wall),
            peak_bytes: median(|cost| cost.peak_bytes),
        }
    })
}

pub(crate) fn compute_percentile(mut samples: Vec<f64>, percent: usize) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[(samples.len() * percent).div_ceil(100) - 1]
}

pub(crate) fn create_irlens_command(arguments: &[&str], input: &Path) -> Command {
    let mut command = Command::new(support::command::get_binary_path());
    command.args(arguments).arg(input);
    command
}

pub(crate) fn is_fir(input: &Path) -> bool {
    input.extension().is_some_and(|extension| extension == "fir")
}

/// LLVM's own way to read and verify `input`.
pub(crate) fn create_reference_command(input: &Path) -> Command {
    let (program, arguments) = match is_fir(input) {
        true => ("fir-opt", ["-o", "/dev/null"]),
        false => ("opt", ["-passes=verify", "-disable-output"]),
    };
    let mut command = find_tool(program);
    command.args(arguments).arg(input);
    command
}

pub(crate) fn get_size_in_megabytes(input: &Path) -> f64 {
    input.metadata().unwrap().len() as f64 / 1e6
}

pub(crate) fn format_label(input: &Path) -> String {
    format!("{} ({:.1} MB)", input.file_name().unwrap().display(), get_size_in_megabytes(input))
}

pub(crate) fn print_table_header(title: &str, headings: &[&str]) {
    println!("\n### {title}\n\n| {} |\n|{}", headings.join(" | "), "---|".repeat(headings.len()));
}
