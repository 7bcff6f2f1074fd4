//! Type inference for values, where the text of an operation determines them.

use std::borrow::Cow;

use super::{Function, Module, Op, OpId, OpKind, PointerKind, Type, TypeKind, Value, ValueSource};

/// Bounds a type comparison, which can take exponential time if the types share aliases.
const MAX_COMPARISON_STEPS: u32 = 2_000;

/// Whether `convert` is a non-truncating integer conversion.
pub(super) fn preserves_integer_value(convert: &Op) -> bool {
    let get_bit_width = |types: &[Type]| match **types.first()? {
        TypeKind::Index => Some(64),
        TypeKind::Integer { prefix: "i", bits } => Some(bits),
        _ => None,
    };
    let Some(TypeKind::Function { inputs, results }) = convert.types.last().map(|ty| &**ty) else {
        return false;
    };
    matches!((get_bit_width(inputs), get_bit_width(results)), (Some(from), Some(to)) if from <= to)
}

impl<'a> Function<'_, 'a> {
    /// The operand and result types, if the operation is known to list both.
    pub fn get_signature(self, op: OpId) -> Option<(&'a [Type], &'a [Type])> {
        let op = self.get_op(op);

        if !op.lists_all_types || op.has_syntax_error {
            return None;
        }
        match self.module.resolve_type(op.types.last()?) {
            TypeKind::Function { inputs, results } => Some((inputs, results)),
            _ => None,
        }
    }

    /// The type that operation `id` declares for the operand at `index`.
    pub fn get_operand_type(self, id: OpId, index: usize) -> Option<&'a Type> {
        let op = self.get_op(id);
        if let Some((inputs, _)) = self.get_signature(id) {
            // The list omits the callee of an indirect call, and the proposed storage operand.
            let operand_count = self.body.get_operands(id).len();
            return match op.storage_clause().filter(|clause| clause.is_proposed_syntax) {
                Some(clause) if index != clause.operand => {
                    inputs.get(index - usize::from(index > clause.operand))
                }
                _ if inputs.len() != operand_count => None,
                Some(_) => inputs.last(),
                None => inputs.get(index),
            };
        }
        match (op.kind, index) {
            _ if op.has_syntax_error => None,
            (OpKind::Load, 0) | (OpKind::Store, 1) | (OpKind::Arithmetic | OpKind::Compare, _) => {
                op.types.last()
            }
            (OpKind::Assign, _) => op.types.get(index),
            _ => match &*op.name {
                "return" | "func.return" | "fir.result" | "fir.has_value" | "fir.freemem" => {
                    op.types.get(index)
                }
                "fir.unpack_array" => op.types.first(),
                _ => None,
            },
        }
    }

    pub fn type_of(self, value: Value) -> Option<Cow<'a, Type>> {
        let (id, first) = match self.body.defs[value.def].source {
            ValueSource::Argument { ref ty, .. } => return ty.as_ref().map(Cow::Borrowed),
            ValueSource::Results { op, first } => (op, first),
        };
        let index = first.checked_add(value.index)? as usize;
        if let Some((_, results)) = self.get_signature(id) {
            return results.get(index).map(Cow::Borrowed);
        }
        let op = self.get_op(id);
        if op.has_syntax_error {
            return None;
        }
        let declared = op.types.first()?;
        Some(Cow::Borrowed(match op.kind {
            OpKind::Alloca => {
                return Some(Cow::Owned(Type::new_reference(PointerKind::Ref, declared.clone())));
            }
            OpKind::AllocMem => {
                return Some(Cow::Owned(Type::new_reference(PointerKind::Heap, declared.clone())));
            }
            OpKind::Compare => {
                let is_scalar = !matches!(
                    self.module.resolve_type(declared),
                    TypeKind::Other(_) | TypeKind::Alias(_)
                );
                return is_scalar.then(|| Cow::Owned(Type::new_integer(1)));
            }
            OpKind::Load => self.module.get_pointee(declared)?,
            OpKind::Constant | OpKind::AddressOf | OpKind::Arithmetic => op.types.last()?,
            _ => match &*op.name {
                "fir.undefined" | "fir.zero_bits" | "fir.absent" | "fir.dummy_scope" => declared,
                "fir.do_loop" | "fir.if" => op.types.get(index)?,
                _ => return None,
            },
        }))
    }
}

impl<'a> Module<'a> {
    pub fn get_pointee<'t>(&self, ty: &'t Type) -> Option<&'t Type>
    where
        'a: 't,
    {
        match self.resolve_type(ty) {
            TypeKind::Reference { pointee, .. } => Some(pointee),
            _ => None,
        }
    }

    /// The `N` of `!fir.array<Nxi8>`.
    pub fn get_byte_array_length(&self, ty: &Type) -> Option<u64> {
        let TypeKind::Array { extents, element } = self.resolve_type(ty) else { return None };
        match (&extents[..], self.resolve_type(element)) {
            (&[length], TypeKind::Integer { prefix: "i", bits: 8 }) => length,
            _ => None,
        }
    }

    /// The Fortran entity behind a reference, a descriptor, or a reference to a descriptor.
    pub fn get_entity_type<'t>(&self, ty: &'t Type) -> &'t Type
    where
        'a: 't,
    {
        let pointee = self.get_pointee(ty).unwrap_or(ty);
        match self.resolve_type(pointee) {
            TypeKind::Descriptor { inner, .. } => self.get_pointee(inner).unwrap_or(inner),
            _ => pointee,
        }
    }

    /// Whether `a` and `b` are provably different types.
    pub fn are_distinct_types(&self, a: &Type, b: &Type) -> bool {
        self.are_distinct_within_budget(a, b, &mut { MAX_COMPARISON_STEPS })
    }

    fn are_distinct_within_budget(&self, a: &Type, b: &Type, remaining_steps: &mut u32) -> bool {
        use TypeKind::*;
        if a.ptr_eq(b) || *remaining_steps == 0 {
            return false;
        }
        *remaining_steps -= 1;
        let mut are_distinct = |a: &Type, b: &Type| {
            stacker::maybe_grow(32 << 10, 1 << 20, || {
                self.are_distinct_within_budget(a, b, remaining_steps)
            })
        };
        let mut are_distinct_lists = |a: &[Type], b: &[Type]| {
            a.len() != b.len() || a.iter().zip(b).any(|(a, b)| are_distinct(a, b))
        };
        let as_slice = std::slice::from_ref;
        match (self.resolve_type(a), self.resolve_type(b)) {
            (Alias(_) | Other(_), _) | (_, Alias(_) | Other(_)) => false,
            (Record(a), Record(b)) => a.name != b.name,
            (Complex(a), Complex(b)) => are_distinct_lists(as_slice(a), as_slice(b)),
            (Tuple(a), Tuple(b)) => are_distinct_lists(a, b),
            (Array { extents, element: a }, Array { extents: other, element: b }) => {
                extents != other || are_distinct_lists(as_slice(a), as_slice(b))
            }
            (Vector { length, element: a }, Vector { length: other, element: b }) => {
                length != other || are_distinct_lists(as_slice(a), as_slice(b))
            }
            (
                Reference { pointer: p, pointee: a, volatile: v },
                Reference { pointer: q, pointee: b, volatile: w },
            ) => (p, v) != (q, w) || are_distinct_lists(as_slice(a), as_slice(b)),
            (
                Descriptor { polymorphic: p, inner: a, volatile: v, corank: m },
                Descriptor { polymorphic: q, inner: b, volatile: w, corank: n },
            ) => (p, v, m) != (q, w, n) || are_distinct_lists(as_slice(a), as_slice(b)),
            (Function { inputs: a, results: r }, Function { inputs: b, results: s }) => {
                are_distinct_lists(a, b) || are_distinct_lists(r, s)
            }
            (a, b) => a != b,
        }
    }
}
