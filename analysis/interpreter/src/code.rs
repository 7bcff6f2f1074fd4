//! The register code that functions are translated to.

use std::rc::Rc;

use irlens_llvm::{Flags, FloatKind, Opcode, Predicate, RmwOp, Type};

use crate::{
    constraints::Constraints,
    failure::Site,
    shape::{Leaf, Shape},
};

/// An index into the frame's registers or, with [`CONSTANT_BIT`], into the constant pool. A value of
/// several scalars is in consecutive registers.
pub(crate) type Register = u32;
pub(crate) const CONSTANT_BIT: Register = 1 << 31;

pub(crate) struct Code {
    pub operations: Vec<Operation>,
    /// The index of each block's first operation.
    pub block_starts: Vec<usize>,
    pub register_count: usize,
    pub parameters: Vec<Argument>,
    pub result_constraints: Constraints,
    pub is_noreturn: bool,
}

pub(crate) struct Operation {
    pub kind: OperationKind,
    pub result: Register,
    /// The number of scalars in the result.
    pub count: u32,
    pub site: Site,
}

pub(crate) enum OperationKind {
    Integer {
        opcode: Opcode,
        flags: Flags,
        width: u32,
        left: Register,
        right: Register,
    },
    Float {
        opcode: Opcode,
        flags: Flags,
        kind: FloatKind,
        left: Register,
        right: Register,
    },
    Compare {
        predicate: Predicate,
        flags: Flags,
        leaf: Leaf,
        left: Register,
        right: Register,
    },
    Cast {
        opcode: Opcode,
        flags: Flags,
        from: Leaf,
        to: Leaf,
        source: Register,
    },
    Bitcast {
        from: Leaf,
        to: Leaf,
        source: Register,
        source_count: u32,
    },
    Select {
        condition: Lanes,
        if_true: Register,
        if_false: Register,
    },
    Freeze {
        source: Register,
        shape: Rc<Shape>,
    },
    /// Copies one register to each scalar of the result.
    Gather(Vec<Register>),
    ExtractElement {
        vector: Register,
        length: u32,
        index: Register,
    },
    InsertElement {
        vector: Register,
        element: Register,
        index: Register,
    },
    Gep(Gep),
    /// An operation whose operands or result are integers of more than 128 bits.
    Wide {
        opcode: Opcode,
        width: u32,
        result_width: u32,
        left: Register,
        right: Register,
    },
    Alloca {
        size: u64,
        count: Option<Register>,
        align: u64,
        address_space: u32,
        is_inactive: bool,
    },
    Load {
        pointer: Register,
        shape: Rc<Shape>,
        align: u64,
        constraints: Option<Box<Constraints>>,
    },
    Store {
        pointer: Register,
        shape: Rc<Shape>,
        align: u64,
        value: Register,
    },
    CompareExchange {
        pointer: Register,
        leaf: Leaf,
        align: u64,
        expected: Register,
        value: Register,
    },
    ReadModifyWrite {
        pointer: Register,
        leaf: Leaf,
        align: u64,
        operation: RmwOp,
        value: Register,
    },
    VaArg {
        list: Register,
        leaf: Leaf,
    },
    Call(Box<CallSite>),
    Jump(Edge),
    /// A conditional `br`, `switch` or `indirectbr`. `cases` is sorted by value.
    Branch {
        condition: Register,
        cases: Vec<(u128, Edge)>,
        default: Option<Edge>,
    },
    Return {
        value: Register,
        count: u32,
    },
    Unreachable,
    /// Ends the run with this message, if it is executed.
    Unsupported(String),
}

/// An operand that is a vector, or a scalar that applies to every lane.
#[derive(Clone, Copy)]
pub(crate) struct Lanes {
    pub register: Register,
    pub is_vector: bool,
}

impl Lanes {
    #[inline]
    pub(crate) fn get_lane(self, lane: u32) -> Register {
        if self.is_vector { self.register + lane } else { self.register }
    }
}

pub(crate) struct Gep {
    pub base: Lanes,
    pub steps: Vec<GepStep>,
    pub flags: Flags,
    pub index_width: u32,
    pub is_null_invalid: bool,
}

pub(crate) struct GepStep {
    pub index: Lanes,
    pub width: u32,
    pub scale: u64,
}

pub(crate) struct Edge {
    pub block: usize,
    /// The destination and source of each scalar of the block's phis.
    pub moves: Vec<(Register, Register)>,
}

/// An argument of a call, or a parameter of a function.
pub(crate) struct Argument {
    pub register: Register,
    pub shape: Rc<Shape>,
    pub constraints: Constraints,
}

pub(crate) enum Callee {
    Intrinsic(&'static str),
    Pointer(Register),
}

pub(crate) struct CallSite {
    pub callee: Callee,
    pub function_type: Type,
    pub flags: Flags,
    pub arguments: Vec<Argument>,
    pub result_shape: Rc<Shape>,
    pub result_constraints: Constraints,
}
