//! Splits values into partitions, and reassembles them.

use std::ops::Range;

use irlens_llvm::{FloatKind, Inst, Module, Type, TypeKind, Value, ValueKind};

use crate::rewrite::{InsertPoint, InstTemplate, Rewrite, ValueRef, code, format_debug_location};

/// Which types are split into their elements.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum SplitLevel {
    Nothing,
    Aggregates,
    /// Both aggregates and vectors. A `bitcast` would spread one poison lane to the others.
    Vectors,
}

/// The fields, elements or lanes of a type.
pub(super) struct Elements<'m, 'a> {
    module: &'m Module<'a>,
    ty: Type,
    count: u64,
}

impl<'m, 'a> Elements<'m, 'a> {
    pub(super) fn from_type(
        module: &'m Module<'a>,
        ty: Type,
        split_level: SplitLevel,
    ) -> Option<Self> {
        let has_no_padding = |lane| {
            module.get_size_in_bits(lane) == module.get_alloc_size(lane).map(|bytes| bytes * 8)
        };
        let count = match *ty.kind() {
            _ if split_level == SplitLevel::Nothing || module.is_scalable(ty) => return None,
            TypeKind::Array(count, _) => count,
            TypeKind::Vector { count, element, .. }
                if split_level == SplitLevel::Vectors && has_no_padding(element) =>
            {
                count.into()
            }
            _ => module.get_struct_body(ty)?.fields.len() as u64,
        };
        Some(Elements { module, ty, count })
    }

    /// Each element's index, type and byte offset.
    pub(super) fn iter(self) -> impl Iterator<Item = (u64, Type, u64)> {
        let Elements { module, ty, count } = self;
        (0..count).filter_map(move |index| match *ty.kind() {
            TypeKind::Array(_, element) | TypeKind::Vector { element, .. } => {
                Some((index, element, index * module.get_alloc_size(element)?))
            }
            _ => Some((
                index,
                module.get_struct_body(ty)?.fields[index as usize],
                module.get_field_offset(ty, index as usize)?,
            )),
        })
    }
}

/// Whether the values of `ty` correspond one to one to the bit patterns of its bytes.
pub(super) fn is_numeric(ty: Type) -> bool {
    match ty.kind() {
        TypeKind::Int(bits) => bits % 8 == 0,
        TypeKind::Float(FloatKind::X86Fp80 | FloatKind::PpcFp128) => false,
        _ => ty.is_float(),
    }
}

/// Whether `ty` is not allowed in a phi.
pub(super) fn is_token_like(module: &Module, ty: Type) -> bool {
    module
        .find_target_type(ty)
        .and_then(Type::target_type)
        .is_some_and(|target_type| target_type.properties().token_like)
}

/// Whether [`InstBuilder::splat_byte`] can represent a `ty` filled with `byte`.
pub(super) fn is_memset_representable(module: &Module, ty: Type, byte: Value) -> bool {
    match byte.as_int() {
        Some(0) => {
            let has_nonzero_null =
                |space| module.layout().get_pointer_layout(space).null_is_all_ones;
            module.find_target_type(ty).is_none()
                && !ty.scalar_type().address_space().is_some_and(has_nonzero_null)
        }
        Some(_) => is_numeric(ty) && module.get_size_in_bits(ty) <= Some(64),
        None => ty == Type::I8,
    }
}

/// Emits the instructions that replace one access.
pub(super) struct InstBuilder<'r, 'a> {
    pub rewrite: &'r mut Rewrite<'a>,
    pub access: Inst<'a>,
    /// New values are named after this `alloca`.
    pub alloca: Value<'a>,
}

impl<'a> InstBuilder<'_, 'a> {
    pub(super) fn module(&self) -> &'a Module<'a> {
        self.rewrite.function.module
    }

    pub(super) fn emit_value(
        &mut self,
        ty: Type,
        suffix: &str,
        mut code: InstTemplate<'a>,
    ) -> ValueRef<'a> {
        code.push(format_debug_location(self.access));
        self.rewrite.insert_value(InsertPoint::Before(self.access), ty, (self.alloca, suffix), code)
    }

    pub(super) fn emit_void(&mut self, mut code: InstTemplate<'a>) {
        code.push(format_debug_location(self.access));
        self.rewrite.insert_void(InsertPoint::Before(self.access), code);
    }

    pub(super) fn extract_element(
        &mut self,
        aggregate: ValueRef<'a>,
        index: u64,
        ty: Type,
    ) -> ValueRef<'a> {
        if let ValueRef::Existing(constant) = aggregate {
            match constant.kind() {
                ValueKind::Aggregate(_) => {
                    return constant
                        .body
                        .get_value(constant.elements().get_in_bounds(index as usize).value)
                        .into();
                }
                ValueKind::Zero if self.module().find_target_type(ty).is_none() => {
                    return ValueRef::zero(ty);
                }
                _ => {}
            }
        }
        let code = match aggregate.ty().is_vector() {
            true => code!["extractelement ", aggregate.typed(), format!(", i32 {index}")],
            false => code!["extractvalue ", aggregate.typed(), format!(", {index}")],
        };
        self.emit_value(ty, "part", code)
    }

    pub(super) fn insert_element(
        &mut self,
        aggregate: ValueRef<'a>,
        index: u64,
        element: ValueRef<'a>,
    ) -> ValueRef<'a> {
        let (opcode, index_type) = if aggregate.ty().is_vector() {
            ("insertelement ", "i32 ")
        } else {
            ("insertvalue ", "")
        };
        self.emit_value(
            aggregate.ty(),
            "whole",
            code![
                opcode,
                aggregate.typed(),
                ", ",
                element.typed(),
                format!(", {index_type}{index}")
            ],
        )
    }

    /// The value of a `ty` that a `memset` fills with `byte`.
    pub(super) fn splat_byte(&mut self, byte: Value<'a>, ty: Type) -> ValueRef<'a> {
        match byte.as_int() {
            Some(0) => ValueRef::zero(ty),
            Some(number) => {
                let bits = ValueRef::Int(
                    self.get_same_size_integer(ty),
                    i64::from_ne_bytes([number as u8; 8]),
                );
                self.emit_cast("bitcast", truncate_constant(bits), ty)
            }
            None => byte.into(),
        }
    }

    /// Extracts the bytes `partition`, as a `ty`, from `scalar`, which occupies `scalar_bytes`.
    pub(super) fn extract_bytes(
        &mut self,
        scalar: ValueRef<'a>,
        scalar_bytes: &Range<u64>,
        partition: &Range<u64>,
        ty: Type,
    ) -> ValueRef<'a> {
        if scalar_bytes == partition {
            return self.emit_cast("bitcast", scalar, ty);
        }
        let shift = self.get_shift_amount(scalar_bytes, partition);
        if let Some(number) = scalar.as_int()
            && shift < 64
        {
            return truncate_constant(ValueRef::Int(ty, number >> shift));
        }
        let mut bits = self.emit_cast("bitcast", scalar, self.get_same_size_integer(scalar.ty()));
        if shift > 0 {
            bits = self.emit_value(
                bits.ty(),
                "shift",
                code!["lshr ", bits.typed(), format!(", {shift}")],
            );
        }
        self.emit_cast("trunc", bits, ty)
    }

    /// Builds the `ty` that occupies `scalar_bytes` from the values of its `partitions`.
    pub(super) fn concatenate_values(
        &mut self,
        ty: Type,
        scalar_bytes: &Range<u64>,
        partitions: &[(Range<u64>, ValueRef<'a>)],
    ) -> ValueRef<'a> {
        if let [(_, only_value)] = partitions {
            return self.emit_cast("bitcast", *only_value, ty);
        }
        let mut result: Option<ValueRef> = None;
        for (partition, value) in partitions {
            let wide_type = self.get_same_size_integer(ty);
            let mut bits = self.emit_cast("zext", *value, wide_type);
            if let shift @ 1.. = self.get_shift_amount(scalar_bytes, partition) {
                bits = self.emit_value(
                    wide_type,
                    "shift",
                    code!["shl ", bits.typed(), format!(", {shift}")],
                );
            }
            result = Some(result.map_or(bits, |previous_bits| {
                self.emit_value(wide_type, "bits", code!["or ", previous_bits.typed(), ", ", bits])
            }));
        }
        result.map_or(ValueRef::undef(ty), |bits| self.emit_cast("bitcast", bits, ty))
    }

    fn emit_cast(&mut self, opcode: &'static str, value: ValueRef<'a>, to: Type) -> ValueRef<'a> {
        if value.ty() == to {
            value
        } else {
            self.emit_value(to, opcode, code![opcode, " ", value.typed(), " to ", to])
        }
    }

    fn get_same_size_integer(&self, ty: Type) -> Type {
        Type::new_int(self.module().get_size_in_bits(ty).unwrap_or(8) as u32)
    }

    /// The number of bits in `scalar_bytes` that are less significant than those of `partition`.
    fn get_shift_amount(&self, scalar_bytes: &Range<u64>, partition: &Range<u64>) -> u64 {
        8 * if self.module().layout().is_big_endian() {
            scalar_bytes.end - partition.end
        } else {
            partition.start - scalar_bytes.start
        }
    }
}

/// Truncates an integer constant to the width of its type.
fn truncate_constant(value: ValueRef) -> ValueRef {
    match (value, value.ty().int_bits()) {
        (ValueRef::Int(ty, number), Some(bits @ ..64)) => {
            ValueRef::Int(ty, number << (64 - bits) >> (64 - bits))
        }
        _ => value,
    }
}
