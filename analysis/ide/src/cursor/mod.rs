//! The syntax and the IR at a cursor offset.

pub(crate) mod fir;
pub(crate) mod llvm;
