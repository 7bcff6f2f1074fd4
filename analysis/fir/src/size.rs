//! The sizes of static types, under a module's kind map and data layout.

use std::sync::LazyLock;

use irlens_syntax::MAX_NESTING;
use irlens_target::layout::DataLayout;

use super::{Function, Type, TypeKind};

/// The layout of a module that specifies no target: what Flang's 64-bit targets have in common.
const DEFAULT_LAYOUT: &str = "e-i64:64-i128:128-f80:128";

/// Bounds a size computation, because types that share aliases can be exponentially large.
const MAX_VISITED_TYPES: u32 = 100_000;

/// A module's data layout and kind map.
pub struct TargetInfo {
    layout: DataLayout,
    /// Entries of `fir.kindmap` such as `a1:16`: a category's letter, a kind and its bits.
    kind_map_entries: Vec<(char, u32, u32)>,
}

impl TargetInfo {
    pub fn new(layout: Option<&str>, kind_map: &str) -> TargetInfo {
        let parse_entry = |entry: &str| {
            let mut characters = entry.trim().chars();
            let category = characters.next()?;
            let (kind, bits) = characters.as_str().split_once(':')?;
            Some((category, kind.parse().ok()?, bits.parse().ok()?))
        };
        let layout = DataLayout::parse(layout.unwrap_or(DEFAULT_LAYOUT)).0;
        TargetInfo {
            layout,
            kind_map_entries: kind_map.split(',').filter_map(parse_entry).collect(),
        }
    }

    pub(super) fn get_default() -> &'static TargetInfo {
        static DEFAULT_TARGET: LazyLock<TargetInfo> = LazyLock::new(|| TargetInfo::new(None, ""));
        &DEFAULT_TARGET
    }

    fn get_integer_size(&self, bits: u32) -> Option<TypeSize> {
        TypeSize::from_unpadded(
            u64::from(bits).div_ceil(8),
            self.layout.get_integer_align(bits).abi,
        )
    }

    fn get_kind_size(&self, category: char, kind: u32) -> Option<TypeSize> {
        let mapped =
            self.kind_map_entries.iter().rfind(|entry| (entry.0, entry.1) == (category, kind));
        self.get_integer_size(mapped.map(|entry| entry.2).or(kind.checked_mul(8))?)
    }

    fn get_pointer_size(&self) -> Option<TypeSize> {
        let pointer = self.layout.get_pointer_layout(0);
        TypeSize::from_unpadded(u64::from(pointer.bits).div_ceil(8), pointer.align.abi)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TypeSize {
    /// The allocation size, including padding: the stride of an array of this type.
    pub bytes: u64,
    pub align: u64,
    /// The type contains an array or pointer descriptor, for which Flang has a separate TBAA tag.
    pub contains_descriptor: bool,
}

impl TypeSize {
    const EMPTY: TypeSize = TypeSize { bytes: 0, align: 1, contains_descriptor: false };

    fn from_unpadded(bytes: u64, align: u64) -> Option<TypeSize> {
        Some(TypeSize {
            bytes: bytes.checked_next_multiple_of(align)?,
            align,
            contains_descriptor: false,
        })
    }

    fn checked_mul(self, count: u64) -> Option<TypeSize> {
        Some(TypeSize { bytes: self.bytes.checked_mul(count)?, ..self })
    }

    /// Appends a field, and returns its offset.
    fn append_field(&mut self, field: TypeSize) -> Option<u64> {
        let offset = self.bytes.checked_next_multiple_of(field.align)?;
        self.bytes = offset.checked_add(field.bytes)?;
        self.align = self.align.max(field.align);
        self.contains_descriptor |= field.contains_descriptor;
        Some(offset)
    }

    fn with_tail_padding(self) -> Option<TypeSize> {
        Some(TypeSize { bytes: self.bytes.checked_next_multiple_of(self.align)?, ..self })
    }
}

impl Function<'_, '_> {
    /// `None` if the size is not static, not known, or beyond 64 bits.
    pub fn size_of(self, ty: &Type) -> Option<TypeSize> {
        SizeCalculator { function: self, remaining_visits: MAX_VISITED_TYPES }.compute_size(ty, 0)
    }

    /// The offset of each component of a derived type or tuple.
    pub(crate) fn compute_component_offsets(self, ty: &Type) -> Option<Vec<u64>> {
        let mut offsets = Vec::new();
        let mut calculator = SizeCalculator { function: self, remaining_visits: MAX_VISITED_TYPES };
        calculator.compute_aggregate_size(self.module.resolve_type(ty), 0, |offset| {
            offsets.push(offset)
        })?;
        Some(offsets)
    }
}

struct SizeCalculator<'m, 'a> {
    function: Function<'m, 'a>,
    remaining_visits: u32,
}

impl SizeCalculator<'_, '_> {
    fn compute_size(&mut self, ty: &Type, depth: usize) -> Option<TypeSize> {
        if depth >= MAX_NESTING {
            return None;
        }
        self.remaining_visits = self.remaining_visits.checked_sub(1)?;
        let Function { target_info, module, .. } = self.function;
        match module.resolve_type(ty) {
            &TypeKind::Integer { bits, .. } => target_info.get_integer_size(bits),
            TypeKind::Index | TypeKind::Reference { .. } => target_info.get_pointer_size(),
            &TypeKind::Float { bits, .. } => TypeSize::from_unpadded(
                u64::from(bits / 8),
                target_info.layout.get_float_align(bits).abi,
            ),
            TypeKind::Complex(element) => self.compute_size(element, depth + 1)?.checked_mul(2),
            TypeKind::Kinded { name, kind } => {
                target_info.get_kind_size(if &**name == "!fir.logical" { 'l' } else { 'i' }, *kind)
            }
            &TypeKind::Character { kind, length } => {
                target_info.get_kind_size('a', kind)?.checked_mul(length?)
            }
            TypeKind::Array { extents, .. } if extents.is_empty() => None,
            TypeKind::Array { extents, element } => {
                extents.iter().try_fold(self.compute_size(element, depth + 1)?, |size, &extent| {
                    size.checked_mul(extent?)
                })
            }
            TypeKind::Vector { length, element } => {
                let element = self.compute_size(element, depth + 1)?;
                let element_align = irlens_target::layout::Alignment::from_abi(element.align);
                let bytes = element.checked_mul(*length)?.bytes;
                TypeSize::from_unpadded(
                    bytes,
                    target_info.layout.get_vector_align(bytes.checked_mul(8)?, element_align).abi,
                )
            }
            aggregate @ (TypeKind::Record(_) | TypeKind::Tuple(_)) => {
                self.compute_aggregate_size(aggregate, depth, |_| {})
            }
            // The layout of a coarray's descriptor is not modeled.
            TypeKind::Descriptor { corank: 1.., .. } => None,
            TypeKind::Descriptor { polymorphic, .. } => {
                self.compute_descriptor_size(module.get_entity_type(ty), *polymorphic)
            }
            TypeKind::BoxChar { .. } => target_info.get_pointer_size()?.checked_mul(2),
            TypeKind::Other(text)
                if text.starts_with("!fir.boxproc<") || &**text == "!llvm.ptr" =>
            {
                target_info.get_pointer_size()
            }
            TypeKind::Shape { .. }
            | TypeKind::Function { .. }
            | TypeKind::Alias(_)
            | TypeKind::Other(_) => None,
        }
    }

    fn compute_aggregate_size(
        &mut self,
        ty: &TypeKind,
        depth: usize,
        mut record_offset: impl FnMut(u64),
    ) -> Option<TypeSize> {
        let (fields, packed): (Vec<&Type>, _) = match ty {
            TypeKind::Record(record)
                if record.length_parameter_count == 0 && !record.components.is_empty() =>
            {
                (record.components.iter().map(|(_, ty)| ty).collect(), record.packed)
            }
            TypeKind::Tuple(fields) => (fields.iter().collect(), false),
            _ => return None,
        };
        let mut total = TypeSize::EMPTY;
        for field in fields {
            let size = self.compute_size(field, depth + 1)?;
            record_offset(total.append_field(if packed {
                TypeSize { align: 1, ..size }
            } else {
                size
            })?);
        }
        total.with_tail_padding()
    }

    /// The C descriptor of ISO_Fortran_binding.h, and Flang's addendum for derived types.
    fn compute_descriptor_size(&mut self, entity: &Type, polymorphic: bool) -> Option<TypeSize> {
        let Function { target_info, module, .. } = self.function;
        let (rank, element) = match module.resolve_type(entity) {
            TypeKind::Array { extents, .. } if extents.is_empty() => return None,
            TypeKind::Array { extents, element } => {
                (extents.len() as u64, module.resolve_type(element))
            }
            scalar => (0, scalar),
        };
        let (pointer, length_parameter) =
            (target_info.get_pointer_size()?, target_info.get_integer_size(64)?);
        let mut total = TypeSize { contains_descriptor: true, ..pointer };
        total.append_field(pointer)?; // the element's length
        total.append_field(target_info.get_integer_size(32)?.checked_mul(2)?)?; // version, rank, type and flags
        total.append_field(pointer.checked_mul(3 * rank)?)?;
        if polymorphic || matches!(element, TypeKind::Record(_)) {
            total.append_field(pointer)?;
            total.append_field(length_parameter)?;
        }
        total.with_tail_padding()
    }
}
