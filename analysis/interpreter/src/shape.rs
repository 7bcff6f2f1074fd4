//! Flattens types to lists of scalars.

use std::rc::Rc;

use irlens_llvm::{FloatKind, Type, TypeKind};
use itertools::Itertools;

use crate::{
    failure::{Result, Stop},
    float,
    machine::Machine,
    scalar::{Scalar, sign_extend},
};

const MAX_LEAF_COUNT: u64 = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LeafKind {
    Integer,
    Byte,
    Float(FloatKind),
    Pointer(u32),
}

/// One scalar of a type.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Leaf {
    pub kind: LeafKind,
    pub width: u32,
    /// In bytes, from the start of the value.
    pub offset: u64,
}

pub(crate) struct Shape {
    pub ty: Type,
    pub leaves: Vec<Leaf>,
    pub store_size: u64,
    /// It contains a vector whose elements are not whole bytes, so `Leaf::offset` is invalid.
    pub is_bit_packed: bool,
}

impl Shape {
    /// Formats `values`, which has one element for each leaf.
    pub(crate) fn format_value(&self, values: &[Scalar]) -> String {
        let text = self.leaves.iter().zip(values).map(format_scalar).join(", ");
        match self.ty.kind() {
            TypeKind::Vector { .. } => format!("{} <{text}>", self.ty),
            TypeKind::Int(129..) => format!("{} (128-bit limbs, lowest first: {text})", self.ty),
            TypeKind::Array(..) => format!("{} [{text}]", self.ty),
            TypeKind::Struct(_) | TypeKind::Named(_) => format!("{} {{ {text} }}", self.ty),
            _ => format!("{} {text}", self.ty),
        }
    }
}

fn format_scalar((leaf, &value): (&Leaf, &Scalar)) -> String {
    match leaf.kind {
        _ if value.is_poison() => "poison".into(),
        _ if value.undefined.count_ones() == leaf.width => "undef".into(),
        _ if value.undefined != 0 => {
            format!("{:#x} (undef bits {:#x})", value.bits, value.undefined)
        }
        LeafKind::Pointer(_) if value.bits == 0 => "null".into(),
        LeafKind::Pointer(_) | LeafKind::Byte => format!("{:#x}", value.bits),
        LeafKind::Float(kind) => float::format(kind, value.bits),
        LeafKind::Integer if leaf.width == 1 => (value.bits != 0).to_string(),
        LeafKind::Integer => sign_extend(value.bits, leaf.width).to_string(),
    }
}

impl Machine<'_, '_> {
    pub(crate) fn get_shape(&mut self, ty: Type) -> Result<Rc<Shape>> {
        if let Some(shape) = self.shapes.get(&ty) {
            return Ok(shape.clone());
        }
        let store_size = self.module.store_size(ty).unwrap_or(0);
        let mut shape = Shape { ty, leaves: Vec::new(), store_size, is_bit_packed: false };
        self.collect_leaves(ty, 0, &mut shape)?;
        let shape = Rc::new(shape);
        self.shapes.insert(ty, shape.clone());
        Ok(shape)
    }

    /// Returns the leaf of a scalar type, or of a vector's element type.
    pub(crate) fn get_leaf(&self, ty: Type) -> Result<Leaf> {
        let (kind, width) = match *ty.scalar_type().kind() {
            TypeKind::Int(width @ ..=128) => (LeafKind::Integer, width),
            TypeKind::Byte(width @ ..=128) => (LeafKind::Byte, width),
            TypeKind::Float(kind) if kind != FloatKind::PpcFp128 => {
                (LeafKind::Float(kind), kind.bits())
            }
            TypeKind::Pointer(space) if self.module.layout().get_pointer_bits(space) <= 64 => {
                (LeafKind::Pointer(space), self.module.layout().get_pointer_bits(space))
            }
            _ => return Err(Stop::unsupported(format_args!("the type `{ty}`"))),
        };
        Ok(Leaf { kind, width, offset: 0 })
    }

    pub(crate) fn get_size(&self, ty: Type) -> Result<u64> {
        self.module
            .get_alloc_size(ty)
            .ok_or_else(|| Stop::unsupported(format_args!("the type `{ty}`")))
    }

    /// Returns the type and byte offset of the element at `index` of the aggregate `ty`.
    pub(crate) fn get_element(&self, ty: Type, index: u64) -> Result<(Type, u64)> {
        if let TypeKind::Array(_, element) = *ty.kind() {
            return Ok((element, index.wrapping_mul(self.get_size(element)?)));
        }
        let field =
            self.module.get_struct_body(ty).and_then(|body| body.fields.get(index as usize));
        let element = field.copied().zip(self.module.get_field_offset(ty, index as usize));
        element.ok_or_else(|| Stop::unsupported(format_args!("the type `{ty}`")))
    }

    fn collect_leaves(&self, ty: Type, offset: u64, shape: &mut Shape) -> Result<()> {
        let count = match *ty.kind() {
            TypeKind::Int(width @ 129..) if ty == shape.ty && width.is_multiple_of(8) => {
                for start in (0..width).step_by(128) {
                    let limb_width = (width - start).min(128);
                    let bit_offset =
                        if self.memory.is_big_endian { width - start - limb_width } else { start };
                    shape.leaves.push(Leaf {
                        kind: LeafKind::Integer,
                        width: limb_width,
                        offset: (bit_offset / 8).into(),
                    });
                }
                return Ok(());
            }
            TypeKind::Void | TypeKind::Metadata => return Ok(()),
            TypeKind::Vector { scalable: true, .. } => {
                return Err(Stop::unsupported(format_args!("the scalable type `{ty}`")));
            }
            TypeKind::Vector { count, .. } => count.into(),
            TypeKind::Array(count, _) => count,
            _ => self.module.get_struct_body(ty).map_or(1, |body| body.fields.len() as u64),
        };
        if count.saturating_add(shape.leaves.len() as u64) > MAX_LEAF_COUNT {
            return Err(Stop::unsupported(format_args!(
                "a value of over {MAX_LEAF_COUNT} scalars"
            )));
        }
        for index in 0..count {
            if ty.is_aggregate() {
                let (element, element_offset) = self.get_element(ty, index)?;
                self.collect_leaves(element, offset + element_offset, shape)?;
            } else {
                let leaf = self.get_leaf(ty)?;
                shape.is_bit_packed |= ty.is_vector() && !leaf.width.is_multiple_of(8);
                shape
                    .leaves
                    .push(Leaf { offset: offset + index * u64::from(leaf.width / 8), ..leaf });
            }
        }
        Ok(())
    }
}
