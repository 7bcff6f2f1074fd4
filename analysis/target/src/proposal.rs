//! The diagnostic code for proposed syntax, in either language.

use irlens_base::code;

code! {
    /// The construct comes from a proposal, and no released LLVM or Flang parses it: `as:`,
    /// `llvm.psub`, `opaque(...)` or `(storage %b+N)`. The `export` pass rewrites it.
    NOT_IN_LLVM = "not-in-llvm", Info, ll: "target datalayout = \"e-as:0:1\"";
}
