//! Interned types.

use std::{
    fmt,
    hash::{Hash, Hasher},
};

use irlens_base::{Interner, Name};
use irlens_syntax::ll::FloatKind;
use itertools::Itertools;

use super::TypeDef;

/// An interned type. Two are equal exactly when LLVM considers them the same type: aliases are
/// resolved, and typed pointers are opaque.
#[derive(Clone, Copy, Eq)]
pub struct Type(&'static TypeKind);

#[derive(Debug, PartialEq, Eq)]
pub enum TypeKind {
    /// A placeholder for a type whose error was already reported. Checks ignore it.
    Unknown,
    Void,
    Label,
    Metadata,
    Token,
    X86Amx,
    Int(u32),
    /// `bN`, which is newer than LLVM 22.
    Byte(u32),
    Float(FloatKind),
    /// A pointer in the given address space.
    Pointer(u32),
    Array(u64, Type),
    Vector {
        count: u32,
        scalable: bool,
        element: Type,
    },
    Struct(Struct),
    /// An identified struct. `Module::get_struct_body` returns its body.
    Named(Name),
    Function(Signature),
    Target(TargetType),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Struct {
    pub packed: bool,
    pub fields: Box<[Type]>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub result: Type,
    pub parameters: Box<[Type]>,
    pub variadic: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub struct TargetType {
    /// Spelled `opaque(...)`, as proposed, and not `target(...)`, as shipped.
    pub proposed: bool,
    /// As written between the quotes.
    pub name: Name,
    pub types: Box<[Type]>,
    pub integers: Box<[u32]>,
}

/// Hashes names by address, as [`Interner::intern`] requires.
impl Hash for TypeKind {
    fn hash<H: Hasher>(&self, state: &mut H) {
        use TypeKind::*;
        std::mem::discriminant(self).hash(state);
        match self {
            Unknown | Void | Label | Metadata | Token | X86Amx => {}
            Int(number) | Byte(number) | Pointer(number) => number.hash(state),
            Float(kind) => kind.hash(state),
            Array(count, element) => (count, element).hash(state),
            Vector { count, scalable, element } => (count, scalable, element).hash(state),
            Struct(body) => body.hash(state),
            Named(name) => name.address().hash(state),
            Function(signature) => signature.hash(state),
            Target(TargetType { proposed, name, types, integers }) => {
                (proposed, name.address(), types, integers).hash(state);
            }
        }
    }
}

/// Declares the types that are common enough to need no lookup.
macro_rules! common_types {
    ($($name:ident = $variant:ident $(($argument:tt))?,)+) => {
        mod common {
            use super::{FloatKind::*, TypeKind};
            $(pub(super) static $name: TypeKind = TypeKind::$variant $(($argument))?;)+
        }

        impl Type {
            $(pub const $name: Type = Type(&common::$name);)+

            #[inline]
            pub fn new(kind: TypeKind) -> Type {
                use FloatKind::*;
                match kind {
                    $(TypeKind::$variant $(($argument))? => Type::$name,)+
                    _ => intern_type(kind),
                }
            }
        }
    };
}

common_types! {
    UNKNOWN = Unknown,
    VOID = Void,
    LABEL = Label,
    METADATA = Metadata,
    TOKEN = Token,
    I1 = Int(1),
    I8 = Int(8),
    I16 = Int(16),
    I32 = Int(32),
    I64 = Int(64),
    HALF = Float(Half),
    FLOAT = Float(Float),
    DOUBLE = Float(Double),
    PTR = Pointer(0),
}

/// Types live as long as the process, so a `Type` needs no context. One that contains a name is
/// reused when that name's slot is recycled.
fn intern_type(kind: TypeKind) -> Type {
    static TYPES: Interner<TypeKind> = Interner::new();
    Type(TYPES.intern(kind))
}

impl Type {
    pub fn new_int(bits: u32) -> Type {
        Type::new(TypeKind::Int(bits))
    }

    pub fn new_pointer(address_space: u32) -> Type {
        Type::new(TypeKind::Pointer(address_space))
    }

    #[inline]
    pub fn kind(self) -> &'static TypeKind {
        self.0
    }

    #[inline]
    pub fn is_unknown(self) -> bool {
        self == Type::UNKNOWN
    }

    /// Whether both types are known and differ, so that a check may report a mismatch.
    #[inline]
    pub fn conflicts_with(self, other: Type) -> bool {
        self != other && !self.is_unknown() && !other.is_unknown()
    }

    #[inline]
    pub fn int_bits(self) -> Option<u32> {
        if let TypeKind::Int(bits) = self.0 { Some(*bits) } else { None }
    }

    /// The address space of a pointer.
    #[inline]
    pub fn address_space(self) -> Option<u32> {
        if let TypeKind::Pointer(address_space) = self.0 { Some(*address_space) } else { None }
    }

    #[inline]
    pub fn is_int(self) -> bool {
        self.int_bits().is_some()
    }

    #[inline]
    pub fn is_pointer(self) -> bool {
        self.address_space().is_some()
    }

    #[inline]
    pub fn is_float(self) -> bool {
        matches!(self.0, TypeKind::Float(_))
    }

    #[inline]
    pub fn is_vector(self) -> bool {
        self.element_count().is_some()
    }

    pub fn is_aggregate(self) -> bool {
        matches!(self.0, TypeKind::Array(..) | TypeKind::Struct(_) | TypeKind::Named(_))
    }

    /// A vector's element count, and whether it is scalable.
    #[inline]
    pub fn element_count(self) -> Option<(u32, bool)> {
        match *self.0 {
            TypeKind::Vector { count, scalable, .. } => Some((count, scalable)),
            _ => None,
        }
    }

    /// A vector's element, or else the type itself.
    #[inline]
    pub fn scalar_type(self) -> Type {
        if let TypeKind::Vector { element, .. } = self.0 { *element } else { self }
    }

    /// Returns a vector of `element` with the element count of `self`, or `element` if `self` is
    /// not a vector.
    pub fn with_scalar_type(self, element: Type) -> Type {
        self.element_count().map_or(element, |(count, scalable)| {
            Type::new(TypeKind::Vector { count, scalable, element })
        })
    }

    #[inline]
    pub fn signature(self) -> Option<&'static Signature> {
        if let TypeKind::Function(signature) = self.0 { Some(signature) } else { None }
    }

    /// The body of a literal struct, or of an identified struct, which `get_definition` resolves.
    #[inline]
    pub(super) fn get_struct_body<'a>(
        self,
        get_definition: impl FnOnce(Name) -> Option<&'a TypeDef>,
    ) -> Option<&'a Struct> {
        match self.kind() {
            TypeKind::Struct(body) => Some(body),
            TypeKind::Named(name) => match get_definition(*name)? {
                TypeDef::Struct(body) => Some(body),
                _ => None,
            },
            _ => None,
        }
    }

    pub fn target_type(self) -> Option<&'static TargetType> {
        if let TypeKind::Target(target) = self.0 { Some(target) } else { None }
    }

    /// Returns this type with `transform` applied to each directly contained type.
    pub fn map_subtypes(self, mut transform: impl FnMut(Type) -> Type) -> Type {
        let mut map_all = |types: &[Type]| types.iter().map(|&ty| transform(ty)).collect();
        Type::new(match self.0 {
            TypeKind::Array(count, element) => TypeKind::Array(*count, transform(*element)),
            TypeKind::Vector { element, .. } => return self.with_scalar_type(transform(*element)),
            TypeKind::Struct(body) => {
                TypeKind::Struct(Struct { fields: map_all(&body.fields), ..*body })
            }
            TypeKind::Function(old) => {
                let parameters = map_all(&old.parameters);
                TypeKind::Function(Signature { parameters, result: transform(old.result), ..*old })
            }
            TypeKind::Target(old) => {
                let (types, integers) = (map_all(&old.types), old.integers.clone());
                TypeKind::Target(TargetType { types, integers, ..*old })
            }
            _ => return self,
        })
    }
}

impl PartialEq for Type {
    #[inline]
    fn eq(&self, other: &Type) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Hash for Type {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

/// As LLVM prints it.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            TypeKind::Unknown => f.write_str("?"),
            TypeKind::Void => f.write_str("void"),
            TypeKind::Label => f.write_str("label"),
            TypeKind::Metadata => f.write_str("metadata"),
            TypeKind::Token => f.write_str("token"),
            TypeKind::X86Amx => f.write_str("x86_amx"),
            TypeKind::Int(bits) => write!(f, "i{bits}"),
            TypeKind::Byte(bits) => write!(f, "b{bits}"),
            TypeKind::Float(kind) => f.write_str(kind.name()),
            TypeKind::Pointer(0) => f.write_str("ptr"),
            TypeKind::Pointer(address_space) => write!(f, "ptr addrspace({address_space})"),
            TypeKind::Array(count, element) => write!(f, "[{count} x {element}]"),
            TypeKind::Vector { count, scalable, element } => {
                write!(f, "<{}{count} x {element}>", if *scalable { "vscale x " } else { "" })
            }
            TypeKind::Struct(Struct { packed, fields }) => {
                let (open, close) = if *packed { ("<{", "}>") } else { ("{", "}") };
                let padding = if fields.is_empty() { "" } else { " " };
                write!(f, "{open}{padding}{}{padding}{close}", fields.iter().format(", "))
            }
            TypeKind::Named(name) => write!(f, "%{name}"),
            TypeKind::Function(Signature { result, parameters, variadic }) => {
                let ellipsis = if parameters.is_empty() { "..." } else { ", ..." };
                let ellipsis = if *variadic { ellipsis } else { "" };
                write!(f, "{result} ({}{ellipsis})", parameters.iter().format(", "))
            }
            TypeKind::Target(TargetType { proposed, name, types, integers }) => {
                let (keyword, prefix) = if *proposed { ("opaque", "i32 ") } else { ("target", "") };
                write!(f, "{keyword}(\"{name}\"")?;
                types.iter().try_for_each(|ty| write!(f, ", {ty}"))?;
                integers.iter().try_for_each(|integer| write!(f, ", {prefix}{integer}"))?;
                f.write_str(")")
            }
        }
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
