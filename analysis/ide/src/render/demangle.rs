//! The source names of C++ and Rust symbols.

use std::{fmt, fmt::Write};

/// Substitutions let a short symbol expand to an exponentially long name.
const MAX_NAME_BYTES: usize = 2_000;

/// Returns the demangled name of `symbol`, or `None` if it is not mangled.
pub fn demangle(symbol: &str) -> Option<String> {
    // A leading byte 1 tells LLVM to use the name as it is.
    let symbol = symbol.trim_prefix('\u{1}');
    if !["_Z", "__Z", "_R", "__R"].iter().any(|prefix| symbol.starts_with(prefix)) {
        return None;
    }
    let mut name = BoundedWriter::default();
    // Rust's legacy mangling is a subset of Itanium's, identified by its hash suffix.
    let written = match rustc_demangle::try_demangle(symbol) {
        Ok(rust) if !symbol.trim_start_matches('_').starts_with('Z') || symbol.contains("17h") => {
            write!(name, "{rust:#}")
        }
        _ => {
            let options = cpp_demangle::DemangleOptions::new();
            cpp_demangle::Symbol::new(symbol).ok()?.structured_demangle(&mut name, &options)
        }
    };
    match written {
        Ok(()) => Some(name.0),
        Err(_) => (name.0.len() >= MAX_NAME_BYTES).then(|| name.0 + "…"),
    }
}

#[derive(Default)]
struct BoundedWriter(String);

impl Write for BoundedWriter {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if self.0.len() >= MAX_NAME_BYTES {
            return Err(fmt::Error);
        }
        self.0.write_str(text)
    }
}
