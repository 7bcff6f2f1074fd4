//! Sizes, alignments and field offsets of types, under the module's data layout.

use std::cell::RefCell;

use irlens_target::layout::Alignment;
use rustc_hash::FxHashMap;

use super::{Module, Struct, Type, TypeDef, TypeKind};

/// The size and alignment of a type. If it is scalable, each size is multiplied by `vscale`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TypeLayout {
    pub bits: u64,
    /// The bytes that a load reads and a store writes.
    pub store_size: u64,
    /// The bytes from one array element to the next, which are also those of an `alloca`.
    pub alloc_size: u64,
    pub align: Alignment,
    pub scalable: bool,
}

/// Why a type has no [`TypeLayout`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TypeLayoutError {
    /// The type is sized, but its size in bits overflows a `u64`.
    TooLarge,
    /// The type is unsized, such as `void`, an opaque struct or a function type.
    Unsized,
    /// It is undefined, contains itself, or has some other error that is reported elsewhere.
    Broken,
}

/// The result of one traversal of an aggregate type.
#[derive(Clone)]
struct AggregateInfo {
    layout: Result<TypeLayout, TypeLayoutError>,
    offsets: Vec<u64>,
    contained_types: ContainedTypes,
}

/// The scalable and target extension types that a type is or contains at any depth.
#[derive(Clone, Copy, Default)]
struct ContainedTypes {
    scalable: bool,
    target: Option<Type>,
    non_global: Option<Type>,
    non_local: Option<Type>,
}

/// A [`Module`]'s cache of [`AggregateInfo`]. Without it, types that double at each level would
/// take exponential time.
#[derive(Default)]
pub(super) struct AggregateCache(RefCell<FxHashMap<Type, AggregateInfo>>);

impl Module<'_> {
    pub fn get_type_layout(&self, ty: Type) -> Result<TypeLayout, TypeLayoutError> {
        let layout = self.layout();
        match *ty.kind() {
            TypeKind::Int(bits) | TypeKind::Byte(bits) => {
                TypeLayout::new(bits.into(), layout.get_integer_align(bits), false)
            }
            TypeKind::Float(kind) => {
                TypeLayout::new(kind.bits().into(), layout.get_float_align(kind.bits()), false)
            }
            TypeKind::Pointer(space) => {
                let pointer = layout.get_pointer_layout(space);
                TypeLayout::new(pointer.bits.into(), pointer.align, false)
            }
            TypeKind::X86Amx => TypeLayout::new(8192, Alignment::from_abi(64), false),
            TypeKind::Vector { count, scalable, element } => {
                let element = self.get_type_layout(element)?;
                let bits =
                    element.bits.checked_mul(count.into()).ok_or(TypeLayoutError::TooLarge)?;
                TypeLayout::new(bits, layout.get_vector_align(bits, element.align), scalable)
            }
            TypeKind::Target(ref target) => {
                self.get_type_layout(target.properties().layout.ok_or(TypeLayoutError::Unsized)?)
            }
            TypeKind::Array(..) | TypeKind::Struct(_) | TypeKind::Named(_) => {
                self.with_aggregate_info(ty, |info| info.layout)
            }
            TypeKind::Unknown => Err(TypeLayoutError::Broken),
            TypeKind::Void
            | TypeKind::Label
            | TypeKind::Metadata
            | TypeKind::Token
            | TypeKind::Function(_) => Err(TypeLayoutError::Unsized),
        }
    }

    /// False only if the type is known to be unsized, so that a check may report it.
    #[inline]
    pub fn is_sized(&self, ty: Type) -> bool {
        ty.is_int() || ty.is_pointer() || self.get_type_layout(ty) != Err(TypeLayoutError::Unsized)
    }

    /// The layout of a type whose size is a known constant.
    pub fn get_fixed_layout(&self, ty: Type) -> Option<TypeLayout> {
        self.get_type_layout(ty).ok().filter(|layout| !layout.scalable)
    }

    pub fn get_size_in_bits(&self, ty: Type) -> Option<u64> {
        Some(self.get_fixed_layout(ty)?.bits)
    }

    pub fn store_size(&self, ty: Type) -> Option<u64> {
        Some(self.get_fixed_layout(ty)?.store_size)
    }

    pub fn get_alloc_size(&self, ty: Type) -> Option<u64> {
        Some(self.get_fixed_layout(ty)?.alloc_size)
    }

    pub fn get_abi_align(&self, ty: Type) -> Option<u64> {
        Some(self.get_type_layout(ty).ok()?.align.abi)
    }

    /// The byte at which a struct's field starts, if that is a known constant.
    pub fn get_field_offset(&self, ty: Type, field: usize) -> Option<u64> {
        if !ty.is_aggregate() {
            return None;
        }
        self.with_aggregate_info(ty, |info| {
            let offset = info.offsets.get(field).copied();
            offset.filter(|&offset| offset == 0 || !info.contained_types.scalable)
        })
    }

    /// The last field of a struct that starts at or before `byte`, and where it starts.
    pub fn find_field_at(&self, ty: Type, byte: u64) -> Option<(usize, u64)> {
        self.get_struct_body(ty)?;
        self.with_aggregate_info(ty, |info| {
            let field = info.offsets.partition_point(|&start| start <= byte).checked_sub(1)?;
            (!info.contained_types.scalable).then_some((field, info.offsets[field]))
        })
    }

    /// The element or field of an aggregate that starts at or before `byte`, and the offset into it.
    pub fn find_element_at(&self, ty: Type, byte: u64) -> Option<(Type, u64)> {
        if let TypeKind::Array(_, element) = *ty.kind() {
            return Some((element, byte.checked_rem(self.get_alloc_size(element)?)?));
        }
        let (field, start) = self.find_field_at(ty, byte)?;
        Some((self.get_struct_body(ty)?.fields[field], byte - start))
    }

    /// Whether `ty` is or contains a scalable vector or a scalable target extension type.
    pub fn is_scalable(&self, ty: Type) -> bool {
        self.find_contained_types(ty).scalable
    }

    /// The first target extension type that `ty` is or contains.
    pub fn find_target_type(&self, ty: Type) -> Option<Type> {
        self.find_contained_types(ty).target
    }

    /// The first target extension type within `ty` that a global variable cannot have.
    pub fn find_non_global_target_type(&self, ty: Type) -> Option<Type> {
        self.find_contained_types(ty).non_global
    }

    /// The first target type within `ty` that may not be on the stack.
    pub fn find_non_local_target_type(&self, ty: Type) -> Option<Type> {
        self.find_contained_types(ty).non_local
    }

    fn find_contained_types(&self, ty: Type) -> ContainedTypes {
        match ty.kind() {
            TypeKind::Vector { scalable, .. } => {
                ContainedTypes { scalable: *scalable, ..ContainedTypes::default() }
            }
            TypeKind::Target(target) => {
                let properties = target.properties();
                ContainedTypes {
                    scalable: properties.layout.is_some_and(|layout| self.is_scalable(layout)),
                    target: Some(ty),
                    non_global: (!properties.may_be_global).then_some(ty),
                    non_local: (!properties.may_be_local).then_some(ty),
                }
            }
            _ if ty.is_aggregate() => self.with_aggregate_info(ty, |info| info.contained_types),
            _ => ContainedTypes::default(),
        }
    }

    fn with_aggregate_info<T>(&self, aggregate: Type, read: impl FnOnce(&AggregateInfo) -> T) -> T {
        if let Some(info) = self.aggregates.0.borrow().get(&aggregate) {
            return read(info);
        }
        // A recursive type finds this placeholder.
        self.aggregates
            .0
            .borrow_mut()
            .insert(aggregate, AggregateInfo::without_layout(TypeLayoutError::Broken));
        // Named types can nest as deep as the file is long.
        let info =
            stacker::maybe_grow(64 << 10, 1 << 20, || self.compute_aggregate_info(aggregate));
        let result = read(&info);
        self.aggregates.0.borrow_mut().insert(aggregate, info);
        result
    }

    fn compute_aggregate_info(&self, aggregate: Type) -> AggregateInfo {
        match aggregate.kind() {
            &TypeKind::Array(count, element) => AggregateInfo {
                layout: self
                    .get_type_layout(element)
                    .and_then(|element| element.to_array_layout(count)),
                offsets: Vec::new(),
                contained_types: self.find_contained_types(element),
            },
            TypeKind::Struct(body) => self.compute_struct_info(body),
            TypeKind::Named(name) => match self.get_type_def(*name) {
                Some(TypeDef::Struct(body)) => self.compute_struct_info(body),
                Some(TypeDef::Opaque) => AggregateInfo::without_layout(TypeLayoutError::Unsized),
                Some(TypeDef::Alias(_) | TypeDef::TooLarge) | None => {
                    AggregateInfo::without_layout(TypeLayoutError::Broken)
                }
            },
            _ => AggregateInfo::without_layout(TypeLayoutError::Broken),
        }
    }

    fn compute_struct_info(&self, body: &Struct) -> AggregateInfo {
        let contained = body.fields.iter().map(|&field| self.find_contained_types(field));
        let contained_types = contained.fold(ContainedTypes::default(), ContainedTypes::or);
        let mut offsets = Vec::with_capacity(body.fields.len());
        let layout = self.lay_out_fields(body, contained_types.scalable, &mut offsets);
        AggregateInfo { layout, offsets, contained_types }
    }

    fn lay_out_fields(
        &self,
        body: &Struct,
        scalable: bool,
        offsets: &mut Vec<u64>,
    ) -> Result<TypeLayout, TypeLayoutError> {
        let fields = || body.fields.iter().map(|&field| self.get_type_layout(field));
        // The only scalable structs with a size are those of one vector type.
        let is_heterogeneous =
            scalable && body.fields.iter().any(|&ty| !ty.is_vector() || ty != body.fields[0]);
        let errors = fields()
            .filter_map(Result::err)
            .chain(is_heterogeneous.then_some(TypeLayoutError::Unsized));
        if let Some(error) = errors.max() {
            return Err(error);
        }
        let (mut end, mut max_align) = (0, 1);
        for field in fields().flatten() {
            let align = if body.packed { 1 } else { field.align.abi };
            let offset = round_up(end, align)?;
            offsets.push(offset);
            end = offset.checked_add(field.alloc_size).ok_or(TypeLayoutError::TooLarge)?;
            max_align = max_align.max(align);
        }
        let minimum_align = self.layout().aggregate_align();
        let align = Alignment {
            abi: if body.packed { 1 } else { minimum_align.abi.max(max_align) },
            preferred: minimum_align.preferred.max(max_align),
        };
        let bits = round_up(end, max_align)?.checked_mul(8).ok_or(TypeLayoutError::TooLarge)?;
        TypeLayout::new(bits, align, scalable)
    }
}

impl TypeLayout {
    #[inline]
    fn new(bits: u64, align: Alignment, scalable: bool) -> Result<Self, TypeLayoutError> {
        let store_size = bits.div_ceil(8);
        Ok(Self { bits, store_size, alloc_size: round_up(store_size, align.abi)?, align, scalable })
    }

    fn to_array_layout(self, count: u64) -> Result<Self, TypeLayoutError> {
        let bits = self.alloc_size.checked_mul(count).and_then(|bytes| bytes.checked_mul(8));
        Self::new(bits.ok_or(TypeLayoutError::TooLarge)?, self.align, self.scalable)
    }
}

impl AggregateInfo {
    fn without_layout(reason: TypeLayoutError) -> Self {
        Self {
            layout: Err(reason),
            offsets: Vec::new(),
            contained_types: ContainedTypes::default(),
        }
    }
}

impl ContainedTypes {
    fn or(self, later: Self) -> Self {
        Self {
            scalable: self.scalable || later.scalable,
            target: self.target.or(later.target),
            non_global: self.non_global.or(later.non_global),
            non_local: self.non_local.or(later.non_local),
        }
    }
}

#[inline]
fn round_up(bytes: u64, align: u64) -> Result<u64, TypeLayoutError> {
    Ok(bytes.checked_add(align - 1).ok_or(TypeLayoutError::TooLarge)? & !(align - 1))
}
