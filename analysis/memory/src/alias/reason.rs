//! The result of an alias query, and its reason.

use irlens_base::AliasResult;
use irlens_llvm::{Inst, MdNode, Value};

use crate::{range::Interval, tbaa::TbaaTag};

#[derive(Clone, Copy)]
pub struct AliasVerdict<'a> {
    pub result: AliasResult,
    pub reason: AliasReason<'a>,
}

impl<'a> AliasVerdict<'a> {
    pub(super) fn new_no_alias(reason: AliasReason<'a>) -> Self {
        AliasVerdict { result: AliasResult::No, reason }
    }

    pub(super) fn new_may_alias(reason: AliasReason<'a>) -> Self {
        AliasVerdict { result: AliasResult::May, reason }
    }
}

#[derive(Clone, Copy)]
pub enum AliasReason<'a> {
    // Reasons for NoAlias, PartialAlias and MustAlias.
    /// One location has size zero.
    Empty,
    /// This pointer is associated with no address.
    NoObject(Value<'a>),
    DistinctObjects(Value<'a>, Value<'a>),
    /// The caller cannot have passed a pointer to `local`.
    NotFromCaller {
        local: Value<'a>,
        argument: Value<'a>,
    },
    /// `local` has not escaped, and the other access is not based on it.
    NotEscaped {
        local: Value<'a>,
    },
    /// The other access is to an object of at least `bytes` bytes, and `object` is smaller.
    TooSmall {
        object: Value<'a>,
        bytes: u64,
    },
    /// These two address spaces are disjoint on the target.
    Spaces(u32, u32),
    /// Both are based on `root`, and the second starts `distance` bytes after the first.
    Distance {
        root: Value<'a>,
        distance: i128,
    },
    /// Both are based on `root`, and the distance lies in this range.
    Ranges {
        root: Value<'a>,
        distance: Interval,
    },
    /// Both are based on `root`, and the distance is `residue` plus a multiple of `stride`.
    Strides {
        root: Value<'a>,
        stride: i128,
        residue: i128,
    },
    /// Both are based on `root`, and an overlap would require an offset that is out of bounds or
    /// wraps.
    Bounded {
        root: Value<'a>,
    },
    /// One location covers all of this object, and the other is inside it.
    WholeObject(Value<'a>),
    /// The result is the same for every incoming value of this phi or select.
    AllIncomingValues(Value<'a>),
    Tags(TbaaTag, TbaaTag),
    Scope(MdNode<'a>),
    /// This pointer points to constant memory.
    Constant(Value<'a>),
    /// The instruction accesses no memory, or only `inaccessiblemem`.
    NoAccess,
    /// The call accesses only `argmem`, and no argument aliases the location.
    OtherArguments,

    // Reasons for MayAlias.
    /// Both are based on `root`, at a distance that depends on `index`, or is unknown.
    UnknownDistance {
        root: Value<'a>,
        index: Option<Value<'a>>,
    },
    /// These pointers are not known to point into different objects.
    UnknownObjects(Value<'a>, Value<'a>),
    /// `local` escapes at `capture`, so other code may access it.
    Escaped {
        local: Value<'a>,
        capture: Inst<'a>,
    },
    /// Both variables name a kernel's dynamic shared memory.
    DynamicShared(Value<'a>, Value<'a>),
    /// The instruction lets other code run, and `capture` captures `local`, perhaps only later.
    Synchronizes {
        local: Value<'a>,
        capture: Inst<'a>,
    },
    /// The coroutine is suspended, and its caller runs until it is resumed.
    Suspends,
    /// This argument of the call may alias the location.
    Argument(Value<'a>),
    /// The call's attributes do not limit which memory it accesses.
    UnknownCall,
    /// An atomic operation or a fence lets other threads' accesses take effect.
    Ordering,
    /// The call can deallocate or revert the memory, as `llvm.stackrestore` and `setjmp` do.
    Unwinds,
}
