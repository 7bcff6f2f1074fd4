//! A model of upstream LLVM: predicts what the module's LLVM release answers to the questions that
//! this crate answers. The predictions are only reported; no transform or lint relies on them.

mod licm;
mod speculation;

pub use self::{
    licm::{LicmDifference, LicmModel, MEMSSA_CHECK_LIMIT},
    speculation::{UpstreamLimit, UpstreamResult},
};
