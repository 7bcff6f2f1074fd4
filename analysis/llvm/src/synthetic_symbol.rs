//! Facts that span chunks. Lowering adds each to the symbol index as a definition.

use irlens_base::Symbol;

use super::Inst;

#[derive(Clone, Copy, Debug)]
pub enum SyntheticSymbol {
    /// A function definition has this numbered node as its `!dbg`.
    Subprogram(u32),
    /// Any named metadata definition. `Definition::item` is its index in `Items::named_metadata`.
    NamedMetadata,
    /// A chunk's first use of either [`DebugFormat`], which is the definition's `class`.
    DebugFormat,
    /// A chunk's last numbered global. `Definition::class` is its number.
    NumberedGlobals,
    /// A global named `@""`, which takes the next number.
    UnnamedGlobal,
    /// A declaration of `llvm.experimental.deoptimize`. Its calling convention is the `class`.
    Deoptimize,
}

impl SyntheticSymbol {
    pub const DEOPTIMIZE_PREFIX: &str = "llvm.experimental.deoptimize.";
}

impl From<SyntheticSymbol> for Symbol {
    fn from(symbol: SyntheticSymbol) -> Symbol {
        match symbol {
            SyntheticSymbol::Subprogram(number) => Symbol::Synthetic(0, number),
            SyntheticSymbol::NamedMetadata => Symbol::Synthetic(1, 0),
            SyntheticSymbol::DebugFormat => Symbol::Synthetic(2, 0),
            SyntheticSymbol::NumberedGlobals => Symbol::Synthetic(3, 0),
            SyntheticSymbol::UnnamedGlobal => Symbol::Synthetic(4, 0),
            SyntheticSymbol::Deoptimize => Symbol::Synthetic(5, 0),
        }
    }
}

/// The two ways to describe a variable's location. A module may use only one.
#[derive(Clone, Copy, Debug)]
pub enum DebugFormat {
    Records,
    Intrinsics,
}

impl DebugFormat {
    #[inline]
    pub fn from_inst(inst: Inst) -> Option<DebugFormat> {
        if inst.opcode().is_debug_record() {
            return Some(DebugFormat::Records);
        }
        let name = inst.as_call()?.callee_name()?.text();
        matches!(&*name, "llvm.dbg.value" | "llvm.dbg.declare" | "llvm.dbg.assign")
            .then_some(DebugFormat::Intrinsics)
    }
}
