//! Tests that need nothing but Rust.

mod alias_soundness;
mod bounds;
mod cases;
mod cli;
mod cli_config;
mod cli_output;
mod cli_writes;
mod codes;
mod docs;
mod editing;
mod fir;
mod incremental;
mod layout;
mod layout_releases;
mod lit;
mod lit_tools;
mod memory;
mod protocol;
mod releases;
mod robustness;
mod server;
mod speculation;
mod speculation_soundness;
mod syntax;
mod transform;
mod verify;
