//! Address decomposition: traces an address through subscripts, conversions and declares to its
//! underlying object.

use cranelift_entity::SecondaryMap;
use irlens_base::Name;

use super::{
    AddressPath, DefId, Function, OpId, OpKind, OpPayload, PathStep, Type, TypeKind, Value,
};

/// The allocation that an address points into.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum UnderlyingObject {
    /// Identified by symbol, because several `fir.address_of` may refer to one global.
    Global(Name),
    /// A `fir.alloca` or `fir.allocmem`.
    Allocation(OpId),
    /// An argument, a loaded pointer or the result of some other operation.
    Unknown(Value),
}

impl UnderlyingObject {
    /// Whether this is an identified object. Distinct identified objects do not overlap.
    pub fn is_identified(self) -> bool {
        !matches!(self, UnderlyingObject::Unknown(_))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct ResolvedAddress {
    pub underlying_object: UnderlyingObject,
    /// The byte offset from the underlying object, if constant.
    pub offset: Option<i64>,
    /// The nearest declare in the chain of bases.
    pub variable: Option<OpId>,
    /// The nearest declare with a storage operand, unless a dummy argument's declare is nearer: the
    /// dummy argument of an inlined call may extend beyond its actual argument.
    pub member: Option<OpId>,
    /// The byte offset from `member`, if constant.
    pub offset_in_member: Option<i64>,
}

impl ResolvedAddress {
    fn from_object(object: UnderlyingObject) -> ResolvedAddress {
        ResolvedAddress {
            underlying_object: object,
            offset: Some(0),
            variable: None,
            member: None,
            offset_in_member: None,
        }
    }

    fn add_offset(self, bytes: Option<i64>) -> ResolvedAddress {
        let add = |offset: Option<i64>| offset?.checked_add(bytes?);
        ResolvedAddress {
            offset: add(self.offset),
            offset_in_member: add(self.offset_in_member),
            ..self
        }
    }
}

/// Computes and caches the [`Address`] of each value in one function.
pub struct AddressAnalysis<'m, 'a> {
    function: Function<'m, 'a>,
    cache: SecondaryMap<DefId, Option<ResolvedAddress>>,
}

impl<'m, 'a> AddressAnalysis<'m, 'a> {
    pub fn new(function: Function<'m, 'a>) -> Self {
        AddressAnalysis { function, cache: SecondaryMap::with_capacity(function.body.defs.len()) }
    }

    pub fn resolve(&mut self, value: Value) -> ResolvedAddress {
        // Follow the bases back to an underlying object or a cached address.
        let mut chain = Vec::new();
        let mut current = value;
        let mut address = loop {
            let Some((op, base)) = self.find_base(current) else {
                break self.identify_object(current);
            };
            if let Some(cached) = self.cache[current.def] {
                break cached;
            }
            // A placeholder until the chain is unwound. It terminates cycles in unreachable code.
            self.cache[current.def] =
                Some(ResolvedAddress::from_object(UnderlyingObject::Unknown(current)));
            chain.push((op, current.def));
            current = base;
        };

        // Apply the operations in execution order, caching each result.
        for (op, def) in chain.into_iter().rev() {
            address = self.apply_operation(op, address);
            self.cache[def] = Some(address);
        }
        address
    }

    fn identify_object(&self, value: Value) -> ResolvedAddress {
        let body = self.function.body;
        let object = body.get_defining_op(value).and_then(|op| match body[op].kind {
            OpKind::AddressOf => body[op].symbol.map(|(name, _)| UnderlyingObject::Global(name)),
            OpKind::Alloca | OpKind::AllocMem => Some(UnderlyingObject::Allocation(op)),
            _ => None,
        });
        ResolvedAddress::from_object(object.unwrap_or(UnderlyingObject::Unknown(value)))
    }

    /// Returns the operation that derives `value` from a base address in the same allocation, and
    /// that base.
    fn find_base(&self, value: Value) -> Option<(OpId, Value)> {
        let Function { body, module, .. } = self.function;
        let op = body.get_defining_op(value)?;
        if body[op].kind == OpKind::Load {
            return None;
        }
        let base_type = module.resolve_type(self.function.get_operand_type(op, 0)?);
        let is_descriptor = |ty: &TypeKind| matches!(ty, TypeKind::Descriptor { .. });
        let preserves_object = match (body[op].kind, base_type) {
            (OpKind::Declare | OpKind::HlfirDeclare, _) => true,
            (OpKind::Convert, _) => {
                matches!(base_type, TypeKind::Reference { .. } | TypeKind::Descriptor { .. })
            }
            // Subscripts on the address of a descriptor index its data, which is a different
            // object.
            (
                OpKind::CoordinateOf | OpKind::ArrayCoor | OpKind::Designate,
                TypeKind::Reference { pointee, .. },
            ) => !is_descriptor(module.resolve_type(pointee)),
            (
                OpKind::CoordinateOf
                | OpKind::ArrayCoor
                | OpKind::Designate
                | OpKind::BoxConversion,
                _,
            ) => true,
            _ => false,
        };
        if preserves_object { Some((op, body.get_operand(op, 0)?)) } else { None }
    }

    fn apply_operation(&self, id: OpId, base: ResolvedAddress) -> ResolvedAddress {
        let op = self.function.get_op(id);
        match &op.payload {
            OpPayload::Declare(declare) => {
                let (member, offset_in_member) = match (&declare.storage, declare.dummy_scope) {
                    (Some(_), _) => (Some(id), Some(0)),
                    (None, Some(_)) => (None, None),
                    (None, None) => (base.member, base.offset_in_member),
                };
                ResolvedAddress { variable: Some(id), member, offset_in_member, ..base }
            }
            OpPayload::Path(path) => base.add_offset(self.compute_path_offset(id, path)),
            _ if op.kind == OpKind::Convert => base,
            // With a slice operand, the descriptor starts at an unknown offset in the same
            // variable.
            _ if op.kind == OpKind::BoxConversion
                && self.function.body.get_operands(id).len() == 1 =>
            {
                base
            }
            _ => base.add_offset(None),
        }
    }

    fn compute_path_offset(&self, op: OpId, path: &AddressPath) -> Option<i64> {
        let function = self.function;
        let get_constant =
            |index: usize| function.body.as_constant(function.body.get_operand(op, index)?);
        let mut ty: &Type = function.module.get_pointee(function.get_operand_type(op, 0)?)?;
        let mut steps = &path.steps[..];
        let mut offset = 0i64;
        while let Some(&step) = steps.first() {
            let (bytes, selected_type, step_count) = match (function.module.resolve_type(ty), step)
            {
                (TypeKind::Array { extents, element }, _) => {
                    let mut stride = i64::try_from(function.size_of(element)?.bytes).ok();
                    let mut bytes = 0i64;
                    for (dimension, extent) in extents.iter().enumerate() {
                        let PathStep::Operand(subscript) = *steps.get(dimension)? else {
                            return None;
                        };
                        let (lower_bound, count) =
                            self.get_dimension_bounds(op, path, dimension)?;
                        let index = get_constant(subscript)?.checked_sub(lower_bound)?;
                        bytes = bytes.checked_add(index.checked_mul(stride?)?)?;
                        let count = count.or_else(|| (*extent)?.try_into().ok());
                        stride = count.and_then(|count| stride?.checked_mul(count));
                    }
                    (bytes, element, Some(extents.len()).filter(|&rank| rank > 0)?)
                }
                (TypeKind::Record(record), PathStep::Component(name)) => {
                    let index =
                        record.components.iter().position(|component| component.0 == name)?;
                    (
                        function.compute_component_offsets(ty)?[index].try_into().ok()?,
                        &record.components[index].1,
                        1,
                    )
                }
                (TypeKind::Tuple(fields), PathStep::Operand(operand)) => {
                    let index = usize::try_from(get_constant(operand)?).ok()?;
                    (
                        (*function.compute_component_offsets(ty)?.get(index)?).try_into().ok()?,
                        &fields[index],
                        1,
                    )
                }
                (TypeKind::Complex(element), PathStep::Operand(operand)) => (
                    get_constant(operand)?
                        .checked_mul(function.size_of(element)?.bytes.try_into().ok()?)?,
                    element,
                    1,
                ),
                _ => return None,
            };
            (offset, ty, steps) = (offset.checked_add(bytes)?, selected_type, &steps[step_count..]);
        }
        Some(offset)
    }

    /// Returns the lower bound of `dimension`, and its extent if a shape operand makes it constant.
    fn get_dimension_bounds(
        &self,
        op: OpId,
        path: &AddressPath,
        dimension: usize,
    ) -> Option<(i64, Option<i64>)> {
        let Function { body, module, .. } = self.function;
        let shape = match body[op].kind {
            OpKind::CoordinateOf => return Some((0, None)),
            OpKind::ArrayCoor => body.get_operand(op, path.shape?)?,
            // An `hlfir.designate` uses the shape operand of the operation that defines its
            // variable.
            _ => {
                let is_shape = |&value: &Value| {
                    let ty = self.function.type_of(value);
                    ty.is_some_and(|ty| matches!(module.resolve_type(&ty), TypeKind::Shape { .. }))
                };
                let operands = |variable_op| {
                    (0..body.get_operands(variable_op).len())
                        .flat_map(move |index| body.get_operand(variable_op, index))
                };
                let variable_op = body.get_defining_op(body.get_operand(op, 0)?);
                match variable_op.and_then(|variable_op| operands(variable_op).rfind(is_shape)) {
                    Some(shape) => shape,
                    None => return Some((1, None)),
                }
            }
        };
        let shape = body.get_defining_op(shape)?;
        let get_constant = |index| body.as_constant(body.get_operand(shape, index)?);
        match body[shape].kind {
            OpKind::Shape => Some((1, get_constant(dimension))),
            OpKind::ShapeShift => {
                Some((get_constant(2 * dimension)?, get_constant(2 * dimension + 1)))
            }
            _ => None,
        }
    }
}

/// A read or a write of memory.
#[derive(Clone, Copy)]
pub struct MemoryAccess<'a> {
    pub op: OpId,
    pub is_write: bool,
    pub pointer: Value,
    pub pointer_type: Option<&'a Type>,
}

impl<'a> Function<'_, 'a> {
    /// The memory access of `op`: a `fir.load`, a `fir.store`, or the write of an `hlfir.assign`.
    pub fn get_access(self, op: OpId) -> Option<MemoryAccess<'a>> {
        let operand = match self.get_op(op).kind {
            OpKind::Load => 0,
            OpKind::Store | OpKind::Assign => 1,
            _ => return None,
        };
        let pointer = self.body.get_operand(op, operand)?;
        Some(MemoryAccess {
            op,
            is_write: operand == 1,
            pointer,
            pointer_type: self.get_operand_type(op, operand),
        })
    }

    pub fn list_accesses(self) -> impl Iterator<Item = MemoryAccess<'a>> {
        self.body.ops.keys().filter_map(move |op| self.get_access(op))
    }

    /// The number of bytes that `access` reads or writes.
    pub fn compute_access_size(self, access: MemoryAccess) -> Option<u64> {
        Some(self.size_of(self.module.get_pointee(access.pointer_type?)?)?.bytes)
    }
}

impl Function<'_, '_> {
    /// The size in bytes of the pointee of `value`.
    pub fn compute_pointee_size(self, value: Value) -> Option<u64> {
        let ty = self.type_of(value)?;
        Some(self.size_of(self.module.get_pointee(&ty)?)?.bytes)
    }

    /// The global's symbol, the allocation's `get_uniq_name`, or else the name of the value.
    pub fn format_object_name(self, object: UnderlyingObject) -> String {
        match object {
            UnderlyingObject::Global(name) => name.to_string(),
            UnderlyingObject::Allocation(op) => {
                match (self.get_uniq_name(op), self.body.get_first_result(op)) {
                    (Some(name), _) => name.to_owned(),
                    (None, result) => {
                        result.map(|result| self.format_value(result)).unwrap_or_default()
                    }
                }
            }
            UnderlyingObject::Unknown(value) => self.format_value(value),
        }
    }

    pub fn compute_object_size(self, object: UnderlyingObject) -> Option<u64> {
        match object {
            UnderlyingObject::Global(name) => {
                let global = self
                    .module
                    .find_item(name, self.table)?
                    .defining_op()
                    .filter(|op| op.kind == OpKind::Global)?;
                let ty = match self.module.find_attribute(&global.attributes, "type") {
                    Some(super::Attribute::Type(ty)) => ty,
                    _ if global.is_generic => return None,
                    _ => global.types.last()?,
                };
                Some(self.size_of(ty)?.bytes)
            }
            // The operands are a dynamic element count or dynamic lengths.
            UnderlyingObject::Allocation(op) if !self.body.get_operands(op).is_empty() => None,
            UnderlyingObject::Allocation(op) => {
                self.compute_pointee_size(self.body.get_first_result(op)?)
            }
            UnderlyingObject::Unknown(_) => None,
        }
    }

    /// Whether the global or the allocation itself is marked TARGET.
    pub fn is_target_object(self, object: UnderlyingObject) -> bool {
        match object {
            UnderlyingObject::Global(name) => {
                let global =
                    self.module.find_item(name, self.table).and_then(|item| item.defining_op());
                global.is_some_and(|global| global.has_keyword("target"))
            }
            UnderlyingObject::Allocation(op) => {
                self.get_op(op).find_attribute("fir.target").is_some()
            }
            UnderlyingObject::Unknown(_) => false,
        }
    }
}
