//! Tests that compare irlens with LLVM 14 to 23 and Flang 22.

mod alias;
mod autofix;
mod compilers;
mod editing;
mod fortran;
mod intrinsics;
mod layout;
mod licm;
mod lit_tools;
mod marked_lines;
mod mutations;
mod releases;
mod robustness;
mod run;
mod speculation;
mod syntax;
mod transform;
mod verifier_versions;
mod verify;
