//! Lexers, parsers and lossless trees for LLVM IR text and Flang's FIR.
//!
//! Parsing never fails: it returns a [`Parse`], a flat preorder array and a list of errors.
//! Lowering reads that array through a [`Cursor`]; text-based features use the rowan tree that
//! [`Parse::build_green_tree`] builds from it.

mod confusables;
pub mod fir;
mod flat;
mod green;
pub mod ll;
mod parser;
mod suggest;
mod version;

pub use flat::{Children, Cursor, Parse, SyntaxError, SyntaxFix};
pub use green::{Kind, RowanLanguage};
pub use rowan::{self, TextRange, TextSize};
pub use suggest::find_closest_word;
pub use version::{LlvmVersion, UnsupportedVersion, VersionSet};

/// The maximum nesting depth of brackets, types and constants. Dropping a rowan tree recurses.
pub const MAX_NESTING: usize = 256;
