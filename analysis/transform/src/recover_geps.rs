//! `recover-geps`: moves address arithmetic into `getelementptr`.

use irlens_llvm::{
    Flags, Inst, InstPayload, Module, Opcode, Type, TypeKind, Value, cfg::FunctionAnalyses,
};
use irlens_memory::{
    alias::{AliasAnalysis, RoundTripFailure},
    pointer_decomposition::Offset,
    provenance,
    provenance::{ObjectKind, Provenance},
};
use itertools::Itertools;

use super::rewrite::{
    CodeFragment, InsertPoint, InstTemplate, Rewrite, ValueRef, code, format_debug_location,
};

/// The maximum number of additions that an address is traced through.
const MAX_TERMS: usize = 32;

pub(super) fn run(rewrite: &mut Rewrite) {
    let alias_analysis = AliasAnalysis::new(rewrite.function);
    let assume_same_object = rewrite.context.options.assume_same_object;
    for cast in rewrite.collect_candidates(Opcode::IntToPtr) {
        let sum = AddressSum::match_inttoptr(rewrite.function, cast).and_then(|sum| {
            if !assume_same_object {
                sum.check_same_object(&alias_analysis, cast)?;
            }
            Ok(sum)
        });
        match sum {
            Ok(sum) => sum.emit_geps(rewrite, cast),
            Err(reason) => rewrite.report_missed_optimization(|| reason),
        }
    }
    for gep in rewrite.collect_candidates(Opcode::GetElementPtr) {
        if split_scaled_index(rewrite, gep).is_none() {
            rewrite.report_missed_optimization(|| {
                "no index is a non-wrapping multiplication by a constant".to_owned()
            });
        }
    }
}

/// `inttoptr (ptrtoint pointer ± term ± ...)`.
struct AddressSum<'a> {
    pointer: Value<'a>,
    /// Each term, and whether it is subtracted.
    terms: Vec<(Value<'a>, bool)>,
    insts: Vec<Inst<'a>>,
}

impl<'a> AddressSum<'a> {
    fn match_inttoptr(function: &FunctionAnalyses<'a>, cast: Inst<'a>) -> Result<Self, String> {
        let layout = function.module.layout();
        let (mut worklist, mut pointer) =
            (Vec::from_iter(cast.get_operand(0).map(|integer| (integer, false))), None);
        let is_address = |space| {
            let bits = cast.get_operand(0).and_then(|integer| integer.ty().int_bits());
            !layout.is_non_integral(space)
                && [layout.get_pointer_bits(space), layout.index_bits(space)].map(Some) == [bits; 2]
        };
        if !cast.ty().address_space().is_some_and(is_address) {
            return Err(
                "the pointer is non-integral, or the integer width differs from its address width"
                    .into(),
            );
        }
        let (mut terms, mut insts) = (Vec::new(), Vec::new());
        while let Some((value, is_negative)) = worklist.pop() {
            if provenance::has_no_provenance(value) {
                terms.push((value, is_negative));
                continue;
            }
            let inst = if insts.len() < MAX_TERMS { value.as_operator() } else { None };
            match inst.map(|inst| (inst, inst.get_operand(0), inst.get_operand(1))) {
                Some((inst, Some(left), Some(right)))
                    if inst.opcode() == Opcode::Sub || is_addition(inst) =>
                {
                    worklist.extend([
                        (right, is_negative != (inst.opcode() == Opcode::Sub)),
                        (left, is_negative),
                    ]);
                }
                Some((inst, Some(source), _))
                    if inst.opcode() == Opcode::PtrToInt
                        && source.ty() == cast.ty()
                        && !is_negative
                        && pointer.is_none() =>
                {
                    pointer = Some(source);
                }
                _ => {
                    return Err(format!("`{value}` may carry the provenance of another pointer"));
                }
            }
            insts.extend(inst);
        }
        let has_object = |&pointer: &Value<'a>| {
            Provenance::from_pointer(function, pointer)
                .origins
                .iter()
                .all(|origin| origin.source.object_kind() != ObjectKind::Nothing)
        };
        let pointer = pointer
            .filter(has_object)
            .ok_or("the integer is not derived from a pointer to an object")?;
        Ok(AddressSum { pointer, terms, insts })
    }

    fn check_same_object(
        &self,
        alias_analysis: &AliasAnalysis<'_, 'a>,
        cast: Inst<'a>,
    ) -> Result<(), String> {
        let mut offset = Offset::default();
        for &(term, is_negative) in &self.terms {
            offset.add_term(term, if is_negative { -1 } else { 1 });
        }
        let Err(failure) = alias_analysis.check_round_trip(cast, self.pointer, offset) else {
            return Ok(());
        };
        let cause = match failure {
            RoundTripFailure::UnknownObject => format!(
                "`{}` is not known to point into a stack object or a constant",
                self.pointer
            ),
            RoundTripFailure::NonAccessUser(user) => {
                format!("`{}` uses it other than as an address", user.text())
            }
            RoundTripFailure::OutOfBounds(access) => {
                format!("`{}` may be out of bounds", access.text())
            }
            RoundTripFailure::OutsideLifetime(access) => {
                format!("`{}` may run outside the object's lifetime", access.text())
            }
        };
        Err(format!("the result may access any exposed object: {cause}"))
    }

    /// Integer arithmetic may wrap and go out of bounds, so the `getelementptr`s have no flags.
    fn emit_geps(self, rewrite: &mut Rewrite<'a>, cast: Inst<'a>) {
        let (insert_point, mut pointer) = (InsertPoint::Before(cast), ValueRef::from(self.pointer));
        for (index, &(term, is_negative)) in self.terms.iter().enumerate() {
            let offset = match (is_negative, term.as_int().and_then(i64::checked_neg)) {
                (false, _) => term.into(),
                (true, Some(negated)) => ValueRef::Int(term.ty(), negated),
                (true, None) => {
                    let negation =
                        code!["sub ", term.ty(), " 0, ", term, format_debug_location(cast)];
                    rewrite.insert_value(insert_point, term.ty(), (term, "neg"), negation)
                }
            };
            let mut step = code!["getelementptr i8, ", pointer.typed(), ", ", offset.typed()];
            if index + 1 == self.terms.len() {
                rewrite.replace_operation(cast, step);
            } else {
                step.push(format_debug_location(cast));
                pointer =
                    rewrite.insert_value(insert_point, cast.ty(), (cast.value(), "step"), step);
            }
        }
        if self.terms.is_empty() {
            rewrite.replace(cast, pointer);
        }
        self.insts.into_iter().for_each(|inst| rewrite.delete_if_unused(inst));
    }
}

fn is_addition(inst: Inst) -> bool {
    inst.opcode() == Opcode::Add
        || inst.opcode() == Opcode::Or && inst.flags().contains(Flags::DISJOINT)
}

/// An index of the form `outer × factor + inner`.
struct ScaledIndex<'a> {
    outer: Value<'a>,
    factor: u64,
    inner: Option<Value<'a>>,
    /// Which of `NSW` and `NUW` hold of all its arithmetic.
    flags: Flags,
    insts: Vec<Inst<'a>>,
}

impl<'a> ScaledIndex<'a> {
    /// All matches of `index` against this form. Indices are sign-extended, so narrow arithmetic
    /// needs `nsw`.
    fn match_index(index: Value<'a>, index_bits: u32) -> Vec<Self> {
        let extension = index.as_inst_with_opcode(Opcode::SExt);
        let Some(root) =
            extension.map_or(Some(index), |sext| sext.get_operand(0)).and_then(Value::as_inst)
        else {
            return Vec::new();
        };
        let mut matches = Vec::from_iter(Self::match_product(root));
        if let Some((left, right)) = root.operands().collect_tuple()
            && is_addition(root)
        {
            let wrap_flags =
                if root.opcode() == Opcode::Or { Flags::NSW | Flags::NUW } else { root.flags() };
            for (scaled, inner) in [(left, right), (right, left)] {
                matches.extend(scaled.as_inst().and_then(Self::match_product).map(|product| {
                    let insts = [&[root][..], &product.insts].concat();
                    ScaledIndex {
                        inner: Some(inner),
                        flags: product.flags & wrap_flags,
                        insts,
                        ..product
                    }
                }));
            }
        }
        matches.retain_mut(|candidate| {
            candidate.insts.extend(extension);
            match root.ty().int_bits() {
                Some(bits) if bits == index_bits => true,
                Some(bits) if bits < index_bits => {
                    candidate.flags &= Flags::NSW;
                    !candidate.flags.is_empty()
                }
                _ => false,
            }
        });
        matches
    }

    fn match_product(inst: Inst<'a>) -> Option<Self> {
        let (left, right) = inst.operands().collect_tuple()?;
        let (outer, factor) = match inst.opcode() {
            Opcode::Mul if left.as_int().is_some() => (right, left.as_int()?),
            Opcode::Mul => (left, right.as_int()?),
            Opcode::Shl => {
                let limit = u64::from(inst.ty().int_bits()?.min(64) - 1);
                (left, 1 << right.as_uint().filter(|&amount| amount < limit)?)
            }
            _ => return None,
        };
        let flags = inst.flags() & (Flags::NSW | Flags::NUW);
        (factor > 1).then(|| ScaledIndex {
            outer,
            factor: factor as u64,
            inner: None,
            flags,
            insts: vec![inst],
        })
    }

    /// The subset of `gep_flags` that stays valid. `outer × factor` alone may be out of bounds
    /// although the sum is not, unless both parts are known to be non-negative.
    fn get_preserved_flags(&self, gep_flags: Flags) -> Flags {
        let unsigned = gep_flags & self.flags & Flags::NUW;
        let is_one_step = self.inner.is_none() || !unsigned.is_empty();
        let signed = if self.flags.contains(Flags::NSW) && is_one_step {
            Flags::INBOUNDS | Flags::NUSW
        } else {
            Flags::empty()
        };
        unsigned | gep_flags & signed
    }
}

/// Rewrites the first index of `gep` whose constant factor can become an array dimension.
fn split_scaled_index<'a>(rewrite: &mut Rewrite<'a>, gep: Inst<'a>) -> Option<()> {
    let module = rewrite.function.module;
    let InstPayload::Gep { source } = gep.payload() else { return None };
    let index_bits = module.layout().index_bits(gep.ty().address_space()?);
    let indices = gep.operands().skip(1).collect_vec();
    let mut indexed_type = None;
    for (position, &index) in indices.iter().enumerate() {
        for scaled in ScaledIndex::match_index(index, index_bits) {
            let inner = scaled.inner.map_or(ValueRef::Int(index.ty(), 0), ValueRef::from);
            let mut new_indices = indices.iter().map(|&index| ValueRef::from(index)).collect_vec();
            let source = match indexed_type.map(Type::kind) {
                // The previous index is zero and is an array index, so it can take `outer`.
                Some(&TypeKind::Array(count, _))
                    if count == scaled.factor
                        && indices[position - 1].as_int() == Some(0)
                        && is_array_index(module, source, &indices[..position]) =>
                {
                    new_indices.splice(position - 1..=position, [scaled.outer.into(), inner]);
                    source
                }
                None => {
                    let row_type = Type::new(TypeKind::Array(scaled.factor, source));
                    let limit = 1 << (index_bits.clamp(1, 48) - 1);
                    if module.get_alloc_size(row_type).is_none_or(|size| size == 0 || size >= limit)
                    {
                        continue;
                    }
                    let omits_inner_index = scaled.inner.is_none() && indices.len() == 1;
                    new_indices.splice(
                        ..1,
                        [scaled.outer.into(), inner].into_iter().take(if omits_inner_index {
                            1
                        } else {
                            2
                        }),
                    );
                    row_type
                }
                _ => continue,
            };
            rewrite.replace_operation(
                gep,
                build_gep(
                    scaled.get_preserved_flags(gep.flags()),
                    source,
                    gep.get_operand(0)?,
                    &new_indices,
                ),
            );
            scaled.insts.into_iter().for_each(|inst| rewrite.delete_if_unused(inst));
            return Some(());
        }
        indexed_type =
            Some(indexed_type.map_or(Some(source), |ty| get_element_type(module, ty, index))?);
    }
    None
}

fn get_element_type(module: &Module, aggregate: Type, index: Value) -> Option<Type> {
    match *aggregate.kind() {
        TypeKind::Array(_, element) => Some(element),
        _ => module.get_struct_body(aggregate)?.fields.get(index.as_uint()? as usize).copied(),
    }
}

/// Whether the last of `indices` is a pointer or array index, and not a struct field index.
fn is_array_index(module: &Module, source: Type, indices: &[Value]) -> bool {
    let [_, middle_indices @ .., _] = indices else { return true };
    let aggregate =
        middle_indices.iter().try_fold(source, |ty, &index| get_element_type(module, ty, index));
    matches!(aggregate.map(Type::kind), Some(TypeKind::Array(..)))
}

fn build_gep<'a>(
    flags: Flags,
    source: Type,
    base: Value<'a>,
    indices: &[ValueRef<'a>],
) -> InstTemplate<'a> {
    let mut code = code!["getelementptr "];
    let flags = if flags.contains(Flags::INBOUNDS) { flags - Flags::NUSW } else { flags };
    for (flag, keyword) in
        [(Flags::INBOUNDS, "inbounds "), (Flags::NUSW, "nusw "), (Flags::NUW, "nuw ")]
    {
        code.extend(flags.contains(flag).then(|| keyword.into()));
    }
    code.extend(code![source, ", ", CodeFragment::from_typed_value(base)]);
    code.extend(indices.iter().flat_map(|index| [", ".into(), index.typed()]));
    code
}
