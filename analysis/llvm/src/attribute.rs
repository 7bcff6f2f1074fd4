//! Attributes of functions, parameters, results and variables.

use std::hash::{Hash, Hasher};

use irlens_base::{Interner, Name, TextRange};
use irlens_syntax::ll::AttrKind;
use num_bigint::BigInt;

use super::Type;

/// The position of an attribute in an attribute list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum AttributeIndex {
    Return,
    Parameter(u32),
    /// The function, call or variable itself.
    Function,
}

/// An entry of an attribute list. A list is in source order, which is sorted by [`AttributeIndex`].
#[derive(Clone, Copy, Debug)]
pub struct Attribute {
    pub index: AttributeIndex,
    /// Interned, because few distinct values occur.
    pub value: &'static AttrValue,
    pub range: TextRange,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AttrValue {
    /// Older spellings are upgraded as in LLVM: `nocapture` is `captures(none)`, and `readonly` on
    /// a function is `memory(read)`. Several `memory` attributes at one index are intersected.
    Known(AttrKind, AttrArg),
    /// `"key"="value"`, as written between the quotes. The value may be empty.
    String { key: Name, value: Name },
    /// `#7`. `Module::iter_attributes` expands it.
    Group(u32),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AttrArg {
    None,
    /// A number of bytes, or for `nofpclass`, `allockind` and `uwtable` LLVM's encoding.
    Int(u64),
    Type(Type),
    /// `allocsize` and `vscale_range`.
    Pair(u32, Option<u32>),
    Memory(MemoryEffects),
    Captures {
        other: Captures,
        returned: Captures,
    },
    /// `range` has one and `initializes` has many. Bounds are signed, as constants are.
    Ranges(Box<ConstantRangeList>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ConstantRangeList {
    pub ty: Type,
    /// Half-open.
    pub bounds: Vec<(BigInt, BigInt)>,
}

bitflags::bitflags! {
    /// The argument of `allockind`.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct AllocKinds: u64 {
        const ALLOC = 1;
        const REALLOC = 2;
        const FREE = 4;
        const UNINITIALIZED = 8;
        const ZEROED = 16;
        const ALIGNED = 32;
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct ModRef: u8 {
        const READ = 1;
        const WRITE = 2;
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Captures: u8 {
        const ADDRESS_IS_NULL = 1;
        const ADDRESS = 3;
        const READ_PROVENANCE = 4;
        const PROVENANCE = 12;
    }
}

/// `memory(...)`. `errnomem` and the target's own locations count as `errno` and `inaccessible`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemoryEffects {
    pub argument: ModRef,
    pub inaccessible: ModRef,
    pub errno: ModRef,
    pub other: ModRef,
}

impl MemoryEffects {
    pub const fn for_all_locations(effect: ModRef) -> Self {
        MemoryEffects { argument: effect, inaccessible: effect, errno: effect, other: effect }
    }

    /// Returns the effects that both `self` and `other` allow.
    pub fn intersect(self, other: Self) -> Self {
        MemoryEffects {
            argument: self.argument & other.argument,
            inaccessible: self.inaccessible & other.inaccessible,
            errno: self.errno & other.errno,
            other: self.other & other.other,
        }
    }

    pub fn union_of_locations(self) -> ModRef {
        self.argument | self.inaccessible | self.errno | self.other
    }
}

/// Hashes names by address, as [`Interner::intern`] requires.
impl Hash for AttrValue {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            AttrValue::Known(kind, argument) => (kind, argument).hash(state),
            AttrValue::String { key, value } => (key.address(), value.address()).hash(state),
            AttrValue::Group(number) => number.hash(state),
        }
    }
}

impl AttrValue {
    pub(super) fn intern(self) -> &'static AttrValue {
        static VALUES: Interner<AttrValue> = Interner::new();
        VALUES.intern(self)
    }
}

impl Attribute {
    #[inline]
    pub fn kind(&self) -> Option<AttrKind> {
        if let AttrValue::Known(kind, _) = *self.value { Some(kind) } else { None }
    }

    pub fn argument(&self) -> &AttrArg {
        if let AttrValue::Known(_, argument) = self.value { argument } else { &AttrArg::None }
    }

    pub fn as_int(&self) -> Option<u64> {
        if let AttrArg::Int(number) = self.argument() { Some(*number) } else { None }
    }

    pub fn as_type(&self) -> Option<Type> {
        if let AttrArg::Type(ty) = self.argument() { Some(*ty) } else { None }
    }

    /// Returns the attributes of `list` at `index`, with groups unexpanded.
    pub fn filter_by_index(list: &[Attribute], index: AttributeIndex) -> &[Attribute] {
        let suffix = &list[list.partition_point(|attribute| attribute.index < index)..];
        &suffix[..suffix.partition_point(|attribute| attribute.index == index)]
    }
}
