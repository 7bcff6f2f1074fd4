//! The types of an intrinsic, as patterns over its overloaded types `T0`, `T1`...

use std::fmt;

use irlens_base::Name;
use itertools::Itertools;

use crate::{FloatKind, Signature, Struct, TargetType, Type, TypeKind};

/// How a function type differs from the intrinsic's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SignatureMismatch {
    /// The intrinsic has this many parameters.
    ParameterCount(usize),
    /// Whether the intrinsic is variadic.
    Variadic(bool),
    /// The position, and a description of the expected type.
    Type(SignaturePosition, String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SignaturePosition {
    Result,
    Parameter(usize),
}

pub(super) struct Prototype {
    /// Several results are returned as a struct.
    pub(super) results: Vec<Pattern>,
    pub(super) parameters: Vec<Pattern>,
    pub(super) variadic: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Pattern {
    Fixed(Type),
    /// Defines an overloaded type. They are numbered in the order in which they appear.
    Overload(usize, OverloadKind),
    /// Derived from the overloaded type with this number.
    Derived(usize, Derivation),
}

#[derive(Clone, Copy)]
pub(super) enum OverloadKind {
    Any,
    Integer,
    Float,
    Vector,
    Pointer,
    IntegerScalar,
    FloatScalar,
    IntegerVector,
    FloatVector,
    PointerVector,
    /// A vector of pointers with the element count of the overloaded type with this number.
    PointersFor(usize),
}

#[derive(Clone, Copy)]
pub(super) enum Derivation {
    Same,
    /// The same, which must be a vector.
    Vector,
    Extended,
    Truncated,
    Element,
    /// Each element is split in two, this many times.
    Subdivided(u32),
    BitcastToInt,
    /// The number of elements is divided by this.
    OneNthElements(u32),
    /// This element type, with the element count of the overloaded type.
    SameVectorWidth(Type),
}

impl Prototype {
    /// Reads `RESULT... = PARAMETER... [...]`.
    pub(super) fn parse(row: &str) -> Option<Self> {
        let (results, parameters) = row.split_once('=')?;
        let fixed = parameters.strip_suffix("...");
        let parse_all =
            |words: &str| words.split_whitespace().map(Pattern::parse).collect::<Option<_>>();
        Some(Self {
            results: parse_all(results)?,
            parameters: parse_all(fixed.unwrap_or(parameters))?,
            variadic: fixed.is_some(),
        })
    }

    fn overload_kinds(&self) -> impl Iterator<Item = OverloadKind> {
        self.results.iter().chain(&self.parameters).filter_map(|pattern| match *pattern {
            Pattern::Overload(_, overload_kind) => Some(overload_kind),
            _ => None,
        })
    }

    pub(super) fn is_overloaded(&self) -> bool {
        self.overload_kinds().next().is_some()
    }

    /// Describes the constraint on each overloaded type.
    pub(super) fn overload_constraints(&self) -> impl Iterator<Item = &'static str> {
        self.overload_kinds().map(OverloadKind::description)
    }

    pub(super) fn format_result(&self) -> String {
        match &self.results[..] {
            [] => "void".into(),
            [single] => single.to_string(),
            multiple => format!("{{ {} }}", multiple.iter().format(", ")),
        }
    }

    pub(super) fn match_signature(
        &self,
        signature: &Signature,
    ) -> Result<Vec<Type>, SignatureMismatch> {
        if signature.parameters.len() != self.parameters.len() {
            return Err(SignatureMismatch::ParameterCount(self.parameters.len()));
        }

        // Pair each pattern with its actual type.
        let result_mismatch = || {
            SignatureMismatch::Type(
                SignaturePosition::Result,
                format!("`{}`", self.format_result()),
            )
        };
        let results = match (self.results.len(), signature.result.kind()) {
            (0, TypeKind::Void) => &[],
            (1, _) => std::slice::from_ref(&signature.result),
            (count @ 2.., TypeKind::Struct(body)) if body.fields.len() == count => &body.fields,
            _ => return Err(result_mismatch()),
        };
        let results =
            self.results.iter().zip(results).map(|pair| (SignaturePosition::Result, pair));
        let parameters = (self.parameters.iter().zip(&signature.parameters).enumerate())
            .map(|(index, pair)| (SignaturePosition::Parameter(index), pair));
        let pairs = results.chain(parameters);

        // Bind the overloaded types, then check every pattern against them.
        let definitions = pairs.clone().filter(|(_, pair)| matches!(pair.0, Pattern::Overload(..)));
        let overloads: Vec<Type> = definitions.map(|(_, (_, &ty))| ty).collect();
        // A mismatched overloaded type is reported before the types derived from it.
        let mismatches = pairs.filter(|(_, (pattern, ty))| !pattern.accepts(**ty, &overloads));
        match mismatches.min_by_key(|(_, pair)| matches!(pair.0, Pattern::Derived(..))) {
            Some((SignaturePosition::Result, _)) if self.results.len() > 1 => {
                Err(result_mismatch())
            }
            Some((position, (pattern, _))) => {
                Err(SignatureMismatch::Type(position, pattern.describe_expected_type(&overloads)))
            }
            None if signature.variadic != self.variadic => {
                Err(SignatureMismatch::Variadic(self.variadic))
            }
            None => Ok(overloads),
        }
    }

    /// Tries scalars, then vectors, and then the lengths that divide into three, five and seven parts.
    pub(super) fn create_example(&self) -> Option<(Vec<Type>, Signature)> {
        let vector =
            |count| Type::new(TypeKind::Vector { count, scalable: false, element: Type::I32 });
        let candidates = [8, 12, 10, 14].into_iter().map(|count| (vector(count), vector(count)));
        std::iter::once((Type::I32, vector(8))).chain(candidates).find_map(|(base_type, vector)| {
            let overloads: Vec<_> = (self.overload_kinds())
                .map(|overload_kind| match overload_kind {
                    OverloadKind::Any | OverloadKind::Integer => base_type,
                    OverloadKind::Float => base_type.with_scalar_type(Type::FLOAT),
                    OverloadKind::Vector | OverloadKind::IntegerVector => vector,
                    OverloadKind::IntegerScalar => Type::I32,
                    OverloadKind::FloatScalar => Type::FLOAT,
                    OverloadKind::FloatVector => vector.with_scalar_type(Type::FLOAT),
                    OverloadKind::Pointer => Type::PTR,
                    OverloadKind::PointerVector | OverloadKind::PointersFor(_) => {
                        vector.with_scalar_type(Type::PTR)
                    }
                })
                .collect();
            let signature = self.instantiate_overloads(&overloads)?;
            Some((overloads, signature))
        })
    }

    pub(super) fn instantiate_overloads(&self, overloads: &[Type]) -> Option<Signature> {
        let instantiate_all = |patterns: &[Pattern]| -> Option<Box<[Type]>> {
            patterns.iter().map(|pattern| pattern.instantiate_overloads(overloads)).collect()
        };
        let fields = instantiate_all(&self.results)?;
        let result = match *fields {
            [] => Type::VOID,
            [single] => single,
            _ => Type::new(TypeKind::Struct(Struct { packed: false, fields })),
        };
        Some(Signature {
            result,
            parameters: instantiate_all(&self.parameters)?,
            variadic: self.variadic,
        })
    }
}

impl Pattern {
    /// Parses a fixed type, or `KIND#N` with an optional `:DETAIL`.
    fn parse(word: &str) -> Option<Self> {
        let Some((kind, rest)) = word.split_once('#') else {
            return parse_fixed_type(word).map(Self::Fixed);
        };
        let (number, argument) = rest.split_once(':').unwrap_or((rest, ""));
        let number = number.parse().ok()?;
        Some(match kind {
            "any" => Self::Overload(number, OverloadKind::Any),
            "int" => Self::Overload(number, OverloadKind::Integer),
            "fp" => Self::Overload(number, OverloadKind::Float),
            "vec" => Self::Overload(number, OverloadKind::Vector),
            "ptr" => Self::Overload(number, OverloadKind::Pointer),
            "intscalar" => Self::Overload(number, OverloadKind::IntegerScalar),
            "fpscalar" => Self::Overload(number, OverloadKind::FloatScalar),
            "intvec" => Self::Overload(number, OverloadKind::IntegerVector),
            "fpvec" => Self::Overload(number, OverloadKind::FloatVector),
            "ptrvec" => Self::Overload(number, OverloadKind::PointerVector),
            "ptrs" => Self::Overload(number, OverloadKind::PointersFor(argument.parse().ok()?)),
            "same" => Self::Derived(number, Derivation::Same),
            "wide" => Self::Derived(number, Derivation::Extended),
            "narrow" => Self::Derived(number, Derivation::Truncated),
            "element" => Self::Derived(number, Derivation::Element),
            "halves" => Self::Derived(number, Derivation::Subdivided(1)),
            "quarters" => Self::Derived(number, Derivation::Subdivided(2)),
            "bits" => Self::Derived(number, Derivation::BitcastToInt),
            "part" => Self::Derived(number, Derivation::OneNthElements(argument.parse().ok()?)),
            "lanes" if argument == format!("element#{number}") => {
                Self::Derived(number, Derivation::Vector)
            }
            "lanes" => {
                Self::Derived(number, Derivation::SameVectorWidth(parse_fixed_type(argument)?))
            }
            _ => return None,
        })
    }

    fn instantiate_overloads(self, overloads: &[Type]) -> Option<Type> {
        match self {
            Self::Fixed(ty) => Some(ty),
            Self::Overload(number, _) => overloads.get(number).copied(),
            Self::Derived(number, derivation) => derivation.apply(*overloads.get(number)?),
        }
    }

    fn accepts(self, ty: Type, overloads: &[Type]) -> bool {
        let Self::Overload(_, overload_kind) = self else {
            return self.instantiate_overloads(overloads) == Some(ty);
        };
        match overload_kind {
            OverloadKind::Any => true,
            OverloadKind::Integer => ty.scalar_type().is_int(),
            OverloadKind::Float => ty.scalar_type().is_float(),
            OverloadKind::Vector => ty.is_vector(),
            OverloadKind::Pointer => ty.is_pointer(),
            OverloadKind::IntegerScalar => ty.is_int(),
            OverloadKind::FloatScalar => ty.is_float(),
            OverloadKind::IntegerVector => ty.is_vector() && ty.scalar_type().is_int(),
            OverloadKind::FloatVector => ty.is_vector() && ty.scalar_type().is_float(),
            OverloadKind::PointerVector => ty.is_vector() && ty.scalar_type().is_pointer(),
            OverloadKind::PointersFor(number) => {
                let lanes = overloads.get(number).and_then(|data| data.element_count());
                lanes.is_some() && ty.element_count() == lanes && ty.scalar_type().is_pointer()
            }
        }
    }

    fn describe_expected_type(self, overloads: &[Type]) -> String {
        match (self, self.instantiate_overloads(overloads)) {
            (Self::Overload(_, overload_kind), _) => overload_kind.description().into(),
            (_, Some(ty)) => format!("`{ty}`"),
            (_, None) => format!("`{self}`, which is undefined for these overloaded types"),
        }
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (number, derivation) = match *self {
            Self::Fixed(ty) => return ty.fmt(f),
            Self::Overload(number, _) => (number, Derivation::Same),
            Self::Derived(number, derivation) => (number, derivation),
        };
        match derivation {
            Derivation::Same | Derivation::Vector => write!(f, "T{number}"),
            Derivation::Extended => write!(f, "widened(T{number})"),
            Derivation::Truncated => write!(f, "narrowed(T{number})"),
            Derivation::Element => write!(f, "element(T{number})"),
            Derivation::Subdivided(subdivision_count) => {
                write!(f, "subdivided(T{number}, {})", 1 << subdivision_count)
            }
            Derivation::BitcastToInt => write!(f, "as_integers(T{number})"),
            Derivation::OneNthElements(parts) => write!(f, "part(T{number}, 1/{parts})"),
            Derivation::SameVectorWidth(element) => write!(f, "<lanes(T{number}) x {element}>"),
        }
    }
}

impl OverloadKind {
    fn description(self) -> &'static str {
        match self {
            Self::Any => "any type",
            Self::Integer => "an integer or a vector of integers",
            Self::Float => "a floating-point type or a vector of one",
            Self::Vector => "a vector",
            Self::Pointer => "a pointer",
            Self::IntegerScalar => "an integer",
            Self::FloatScalar => "a floating-point type",
            Self::IntegerVector => "a vector of integers",
            Self::FloatVector => "a vector of floating-point numbers",
            Self::PointerVector => "a vector of pointers",
            Self::PointersFor(_) => "a vector of pointers, one for each element of the data",
        }
    }
}

impl Derivation {
    fn apply(self, ty: Type) -> Option<Type> {
        let with_count = |count: u32, element| {
            let (_, scalable) = ty.element_count()?;
            Some(Type::new(TypeKind::Vector { count, scalable, element }))
        };
        let element = ty.scalar_type();
        match self {
            Self::Same => Some(ty),
            Self::Vector => ty.is_vector().then_some(ty),
            Self::Extended => {
                Some(ty.with_scalar_type(Type::new_int(element.int_bits()?.checked_mul(2)?)))
            }
            Self::Truncated if ty.is_int() || ty.is_vector() => {
                Some(ty.with_scalar_type(halve_width(element)?))
            }
            Self::Truncated => None,
            Self::Element => ty.is_vector().then_some(element),
            Self::Subdivided(subdivision_count) => {
                let element =
                    (0..subdivision_count).try_fold(element, |element, _| halve_width(element))?;
                with_count(ty.element_count()?.0.checked_mul(1 << subdivision_count)?, element)
            }
            Self::BitcastToInt => match *element.kind() {
                TypeKind::Float(kind) => {
                    with_count(ty.element_count()?.0, Type::new_int(kind.bits()))
                }
                _ => (ty.is_vector() && element.is_int()).then_some(ty),
            },
            Self::OneNthElements(parts) => {
                let count = ty.element_count()?.0;
                if count % parts == 0 { with_count(count / parts, element) } else { None }
            }
            Self::SameVectorWidth(element) => Some(ty.with_scalar_type(element)),
        }
    }
}

fn halve_width(ty: Type) -> Option<Type> {
    match ty.kind() {
        TypeKind::Int(bits) => Some(Type::new_int(bits / 2)),
        TypeKind::Float(FloatKind::Double) => Some(Type::FLOAT),
        TypeKind::Float(FloatKind::Float) => Some(Type::HALF),
        _ => None,
    }
}

/// Parses a type such as `i32`, `float`, `p3`, `v4:i32` or `nxv2:double`.
fn parse_fixed_type(word: &str) -> Option<Type> {
    if let Some((vector_prefix, element)) = word.split_once(':') {
        let (prefix, count) = vector_prefix.split_once('v')?;
        let (count, element) = (count.parse().ok()?, parse_fixed_type(element)?);
        return Some(Type::new(TypeKind::Vector { count, scalable: prefix == "nx", element }));
    }
    let parse_number_after = |prefix: char| word.strip_prefix(prefix)?.parse().ok();
    let make_target_type = |name| {
        // Patterns are cached in a `static`.
        let name = Name::new(name).into_permanent();
        let (types, integers) = Default::default();
        TypeKind::Target(TargetType { proposed: false, name, types, integers })
    };
    let kind = match word {
        "token" => TypeKind::Token,
        "metadata" => TypeKind::Metadata,
        "x86_amx" => TypeKind::X86Amx,
        "svcount" => make_target_type("aarch64.svcount"),
        "externref" => make_target_type("wasm.externref"),
        "funcref" => make_target_type("wasm.funcref"),
        _ => (FloatKind::from_name(word).map(TypeKind::Float))
            .or_else(|| parse_number_after('i').map(TypeKind::Int))
            .or_else(|| parse_number_after('p').map(TypeKind::Pointer))?,
    };
    Some(Type::new(kind))
}
