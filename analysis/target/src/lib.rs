//! Facts about targets and LLVM releases, independent of any IR.
//!
//! - [`Target`]: a parsed triple, with its default layout, its [`AddressSpace`]s and the [`Cast`]s
//!   between them.
//! - [`layout`]: the `target datalayout` string, including `as:` cast groups.
//! - [`ModuleVersions`] and [`find_producers`]: the releases that a module is checked against.

mod address_spaces;
mod default_layout;
pub mod layout;
mod producer;
mod proposal;
mod triple;
mod version;

pub use address_spaces::{AddressSpace, Cast, CastKind};
pub use producer::find_producers;
pub use proposal::NOT_IN_LLVM;
pub use triple::{Arch, ObjectFormat, Target};
pub use version::{LlvmVersion, ModuleVersions, UNSUPPORTED_SYNTAX, VersionSet};
