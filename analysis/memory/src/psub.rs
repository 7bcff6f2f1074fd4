//! The result of the proposed `llvm.psub` intrinsic.

use irlens_llvm::{Call, Inst, Value, cfg::FunctionAnalyses, intrinsics::PSUB};

use super::{
    pointer_decomposition::decompose_pointer,
    provenance::{ObjectKind, Provenance, is_never_inttoptr_derived},
    underlying_object::UnderlyingObject,
};

#[derive(Clone, Copy, Debug)]
pub enum PointerDifference<'a> {
    /// Both are based on `root`. The result is their distance, which may be a constant.
    SameObject { root: Value<'a>, bytes: Option<i128> },
    /// This operand is null or derived from an `inttoptr`, so the result is the difference of two
    /// `ptrtoint`s.
    IntToPtrDerived(Value<'a>),
    /// The operands are in different objects, such as these two, and neither is derived from an
    /// `inttoptr`.
    Poison(Value<'a>, Value<'a>),
    /// The case is known only at run time.
    Unknown,
}

/// The two pointers, if `inst` is a call to `llvm.psub`.
pub fn get_operands(inst: Inst<'_>) -> Option<[Value<'_>; 2]> {
    let is_psub = |call: &Call| {
        call.callee_name().is_some_and(|name| name.text().contains(PSUB))
            && call.intrinsic_name() == Some(PSUB)
    };
    let call = inst.as_call().filter(is_psub)?;
    let pointers = [call.get_argument(0)?, call.get_argument(1)?];
    pointers.iter().all(|pointer| pointer.ty().is_pointer()).then_some(pointers)
}

pub fn compute_difference<'a>(
    function: &FunctionAnalyses<'a>,
    [left, right]: [Value<'a>; 2],
) -> PointerDifference<'a> {
    let (left_provenance, right_provenance) =
        (Provenance::from_pointer(function, left), Provenance::from_pointer(function, right));
    if let Some((pointer, _)) = [(left, &left_provenance), (right, &right_provenance)]
        .iter()
        .find(|operand| operand.1.is_inttoptr_derived())
    {
        return PointerDifference::IntToPtrDerived(*pointer);
    }
    let (minuend, subtrahend) =
        (decompose_pointer(function, left), decompose_pointer(function, right));
    if minuend.root.value == subtrahend.root.value {
        let index_bits =
            function.module.layout().index_bits(left.ty().address_space().unwrap_or(0));
        let is_full_width = minuend.index_bits == index_bits && subtrahend.index_bits == index_bits;
        let bytes =
            minuend.offset.zip(subtrahend.offset).and_then(|(mut distance, subtrahend_offset)| {
                distance.add_scaled(&subtrahend_offset, -1);
                distance.wrap(minuend.index_bits);
                if is_full_width { distance.as_constant() } else { None }
            });
        return PointerDifference::SameObject { root: minuend.root.value, bytes };
    }
    prove_distinct_objects(&left_provenance, &right_provenance)
        .unwrap_or(PointerDifference::Unknown)
}

fn prove_distinct_objects<'a>(
    left_provenance: &Provenance<'a>,
    right_provenance: &Provenance<'a>,
) -> Option<PointerDifference<'a>> {
    // A failed allocation returns null, but after a successful one the result is poison.
    let is_object = |(base, object): &(UnderlyingObject, ObjectKind)| {
        *object == ObjectKind::Allocation || is_never_inttoptr_derived(base, *object)
    };
    let (mut left, mut right) =
        (left_provenance.iter_underlying_objects()?, right_provenance.iter_underlying_objects()?);
    let are_all_objects = left.clone().chain(right.clone()).all(|base| is_object(&base));
    let has_common_object =
        left.clone().any(|left_base| right.clone().any(|right_base| left_base.0 == right_base.0));
    let poison = PointerDifference::Poison(left.next()?.0.value, right.next()?.0.value);
    (are_all_objects && !has_common_object).then_some(poison)
}
