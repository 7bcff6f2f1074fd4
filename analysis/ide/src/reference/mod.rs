//! The built-in reference to the keywords of LLVM IR and the operations of FIR.

pub(crate) mod fir;
pub(crate) mod llvm;
