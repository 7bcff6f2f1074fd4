//! The irlens binary: a language server and a command line, both front ends to `irlens_ide`.

mod cli;
mod config;
mod files;
mod lsp;

use std::process::ExitCode;

/// Lowering makes many small allocations on several threads, which the system allocators do slowly.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// For every analysis thread. Recursion is bounded, but exceeds some platforms' default stack.
const STACK_SIZE: usize = 32 << 20;

fn main() -> ExitCode {
    _ = rayon::ThreadPoolBuilder::new().stack_size(STACK_SIZE).build_global();
    let worker = std::thread::Builder::new().stack_size(STACK_SIZE).spawn(cli::run);
    worker.ok().and_then(|worker| worker.join().ok()).unwrap_or(cli::ExitStatus::Failed.into())
}
