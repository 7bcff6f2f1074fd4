//! FIR types, with aliases unresolved.

use std::{fmt, ops::Deref, sync::Arc};

use irlens_base::Name;
use itertools::Itertools;

#[derive(Clone, Debug, PartialEq)]
pub struct Type(Arc<TypeKind>);

/// An array extent or character length; `None` is the dynamic extent `?`.
pub type Extent = Option<u64>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
pub enum PointerKind {
    #[strum(serialize = "!fir.ref")]
    Ref,
    #[strum(serialize = "!fir.ptr")]
    Ptr,
    #[strum(serialize = "!fir.heap")]
    Heap,
    #[strum(serialize = "!fir.llvm_ptr")]
    Llvm,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
pub enum ShapeKind {
    #[strum(serialize = "!fir.shape")]
    Extents,
    #[strum(serialize = "!fir.shapeshift")]
    BoundsAndExtents,
    #[strum(serialize = "!fir.shift")]
    Bounds,
}

#[derive(Debug, PartialEq)]
pub struct Record {
    pub name: Name,
    pub length_parameter_count: usize,
    /// Empty where the type only refers to its definition, as a recursive one does.
    pub components: Vec<(Name, Type)>,
    pub packed: bool,
}

#[derive(Debug, PartialEq)]
pub enum TypeKind {
    /// The prefix is `i`, `si` or `ui`.
    Integer {
        prefix: &'static str,
        bits: u32,
    },
    Index,
    Float {
        name: Name,
        bits: u32,
    },
    Complex(Type),
    /// `!fir.int`, `!fir.unsigned` or `!fir.logical`, whose width the kind map gives.
    Kinded {
        name: Name,
        kind: u32,
    },
    Character {
        kind: u32,
        length: Extent,
    },
    /// An assumed-rank array has no extents.
    Array {
        extents: Vec<Extent>,
        element: Type,
    },
    Vector {
        length: u64,
        element: Type,
    },
    Record(Record),
    Tuple(Vec<Type>),
    Reference {
        pointer: PointerKind,
        pointee: Type,
        volatile: bool,
    },
    /// `!fir.box`, or `!fir.class` when polymorphic.
    Descriptor {
        polymorphic: bool,
        inner: Type,
        volatile: bool,
        /// The number of codimensions; zero unless it describes a coarray.
        corank: u32,
    },
    BoxChar {
        kind: u32,
    },
    Shape {
        kind: ShapeKind,
        rank: usize,
    },
    Function {
        inputs: Vec<Type>,
        results: Vec<Type>,
    },
    /// The name includes the `!`.
    Alias(Name),
    /// Any other type, or a malformed one, as source text.
    Other(Box<str>),
}

impl Type {
    pub fn new(kind: TypeKind) -> Type {
        Type(Arc::new(kind))
    }

    pub fn new_reference(pointer: PointerKind, pointee: Type) -> Type {
        Type::new(TypeKind::Reference { pointer, pointee, volatile: false })
    }

    pub fn new_integer(bits: u32) -> Type {
        Type::new(TypeKind::Integer { prefix: "i", bits })
    }

    /// `!fir.ref<!fir.array<Nxi8>>`, the only type that Flang allows storage to have.
    pub fn new_byte_storage(size: u64) -> Type {
        let bytes = TypeKind::Array { extents: vec![Some(size)], element: Type::new_integer(8) };
        Type::new_reference(PointerKind::Ref, Type::new(bytes))
    }

    pub fn ptr_eq(&self, other: &Type) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Deref for Type {
    type Target = TypeKind;

    fn deref(&self) -> &TypeKind {
        &self.0
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

/// Prints derived types by name only, because their component lists can be kilobytes long.
impl fmt::Display for TypeKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let format_volatile = |volatile: &bool| if *volatile { ", volatile" } else { "" };
        let extent = |extent: &Extent| extent.map_or("?".to_owned(), |value| value.to_string());
        match self {
            Self::Integer { prefix, bits } => write!(f, "{prefix}{bits}"),
            Self::Index => f.write_str("index"),
            Self::Float { name, .. } | Self::Alias(name) => f.write_str(name),
            Self::Complex(element) => write!(f, "complex<{element}>"),
            Self::Kinded { name, kind } => write!(f, "{name}<{kind}>"),
            Self::Character { kind, length: Some(1) } => write!(f, "!fir.char<{kind}>"),
            Self::Character { kind, length } => write!(f, "!fir.char<{kind},{}>", extent(length)),
            Self::Array { extents, element } if extents.is_empty() => {
                write!(f, "!fir.array<*:{element}>")
            }
            Self::Array { extents, element } => {
                write!(f, "!fir.array<{}x{element}>", extents.iter().map(extent).format("x"))
            }
            Self::Vector { length, element } => write!(f, "!fir.vector<{length}:{element}>"),
            Self::Record(record) => write!(f, "!fir.type<{}>", record.name),
            Self::Tuple(fields) => write!(f, "tuple<{}>", fields.iter().format(", ")),
            Self::Reference { pointer, pointee, volatile } => {
                write!(f, "{pointer}<{pointee}{}>", format_volatile(volatile))
            }
            Self::Descriptor { polymorphic, inner, volatile, corank } => {
                let corank = if *corank > 0 { format!(", corank:{corank}") } else { String::new() };
                write!(
                    f,
                    "!fir.{}<{inner}{}{corank}>",
                    if *polymorphic { "class" } else { "box" },
                    format_volatile(volatile)
                )
            }
            Self::BoxChar { kind } => write!(f, "!fir.boxchar<{kind}>"),
            Self::Shape { kind, rank } => write!(f, "{kind}<{rank}>"),
            Self::Function { inputs, results } => match &results[..] {
                [result] => write!(f, "({}) -> {result}", inputs.iter().format(", ")),
                _ => write!(
                    f,
                    "({}) -> ({})",
                    inputs.iter().format(", "),
                    results.iter().format(", ")
                ),
            },
            Self::Other(text) => f.write_str(text),
        }
    }
}
