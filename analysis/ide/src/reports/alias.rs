//! The record of `analyze alias`, which is the same for LLVM IR and FIR.

use std::fmt;

use serde::Serialize;

#[derive(Serialize)]
pub(super) struct AliasRecord<Name> {
    pub function: Name,
    pub lines: [u32; 2],
    pub result: &'static str,
    pub reasons: Vec<String>,
}

impl<Name: fmt::Display> fmt::Display for AliasRecord<Name> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let AliasRecord { function, lines: [first, second], result, reasons } = self;
        write!(f, "@{function}: lines {first} and {second}: {result} ({})", reasons.join("; "))
    }
}
