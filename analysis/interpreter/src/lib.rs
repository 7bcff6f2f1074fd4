//! An interpreter for LLVM IR that detects undefined behavior.
//!
//! [`run`] translates each function to register code on its first call, and executes it. Vectors
//! and aggregates occupy one register for each scalar. Whatever is not implemented ends the run with
//! [`FailureKind::Unsupported`]. The crate does no I/O except through [`Streams`].

mod access;
mod call;
mod cast;
mod code;
mod constant;
mod constraints;
mod execute;
mod failure;
mod float;
mod integer;
mod intrinsics;
mod library;
mod machine;
mod memory;
mod program;
mod scalar;
mod shape;
mod trace;
mod translate;
mod varargs;
mod wide;

pub use failure::{Failure, FailureKind, Location};
pub use program::{Completion, Entry, Options, Streams, run};
