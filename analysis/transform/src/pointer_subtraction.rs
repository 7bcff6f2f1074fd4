//! `psub` and `ptrtoaddr`: subtract two pointers without exposing them.

use std::cell::OnceCell;

use irlens_base::Name;
use irlens_llvm::{
    Inst, Intrinsic, Opcode, Signature, Value, cfg::FunctionAnalyses, intrinsics::PSUB,
};
use irlens_memory::{alias::AliasAnalysis, effects, psub};
use irlens_syntax::ll::quote;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::rewrite::{CodeFragment, InsertPoint, Rewrite, ValueRef, code, format_debug_location};

/// `sub (ptrtoint left), (ptrtoint right)`.
struct PointerSubtraction<'a> {
    sub: Inst<'a>,
    casts: [Inst<'a>; 2],
    pointers: [Value<'a>; 2],
}

/// Whether the instruction subtracts one `ptrtoint` from another.
pub fn is_pointer_difference(inst: Inst) -> bool {
    PointerSubtraction::match_inst(inst).is_some()
}

impl<'a> PointerSubtraction<'a> {
    fn match_inst(sub: Inst<'a>) -> Option<Self> {
        let match_ptrtoint = |index| {
            sub.get_operand(index)?
                .as_operator()
                .filter(|operator| operator.opcode() == Opcode::PtrToInt)
        };
        let casts = [match_ptrtoint(0)?, match_ptrtoint(1)?];
        let pointers = [casts[0].get_operand(0)?, casts[1].get_operand(0)?];
        (sub.opcode() == Opcode::Sub && sub.ty().is_int()).then_some(PointerSubtraction {
            sub,
            casts,
            pointers,
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum TargetForm {
    Psub,
    PtrToAddr,
}

pub(super) fn run_psub(rewrite: &mut Rewrite) {
    let subtractions = collect_legal_subtractions(rewrite, TargetForm::Psub);
    let Some(intrinsic) = subtractions.first().and_then(|_| Intrinsic::find_by_name(PSUB)) else {
        return;
    };
    for PointerSubtraction { sub, casts, pointers: [left, right] } in subtractions {
        let overloads = [sub.ty(), left.ty(), right.ty()];
        let name = Name::new(&quote(intrinsic.mangle_name(&overloads).as_bytes()));
        let signature =
            Signature { result: sub.ty(), parameters: overloads[1..].into(), variadic: false };
        rewrite.declare_function(name, || intrinsic.format_declaration(&overloads, &signature));
        let (left, right) =
            (CodeFragment::from_typed_value(left), CodeFragment::from_typed_value(right));
        rewrite.replace_operation(
            sub,
            code!["call ", sub.ty(), " @", name.as_str(), "(", left, ", ", right, ")"],
        );
        casts.into_iter().for_each(|cast| rewrite.delete_if_unused(cast));
    }
}

pub(super) fn run_ptrtoaddr(rewrite: &mut Rewrite) {
    let subtractions = collect_legal_subtractions(rewrite, TargetForm::PtrToAddr);
    let sub_values: FxHashSet<Value> =
        subtractions.iter().map(|subtraction| subtraction.sub.value()).collect();
    let mut addresses: FxHashMap<Value, ValueRef> = FxHashMap::default();
    for PointerSubtraction { sub, casts, pointers } in subtractions {
        for (index, (cast, pointer)) in casts.into_iter().zip(pointers).enumerate() {
            let address = *addresses.entry(cast.value()).or_insert_with(|| {
                let mut code =
                    code!["ptrtoaddr ", CodeFragment::from_typed_value(pointer), " to ", sub.ty()];
                // A cast with other users must continue to expose the pointer.
                if cast.id().is_some()
                    && rewrite
                        .function
                        .iter_users(cast.value())
                        .all(|user| sub_values.contains(&user.value()))
                {
                    rewrite.replace_operation(cast, code);
                    return cast.into();
                }
                let anchor = if cast.id().is_some() { cast } else { sub };
                code.push(format_debug_location(anchor));
                rewrite.insert_value(
                    InsertPoint::Before(anchor),
                    sub.ty(),
                    (pointer, "address"),
                    code,
                )
            });
            if address != cast.into() {
                rewrite.set_operand(sub, index, address);
            }
        }
    }
}

fn collect_legal_subtractions<'a>(
    rewrite: &mut Rewrite<'a>,
    form: TargetForm,
) -> Vec<PointerSubtraction<'a>> {
    let function = rewrite.function;
    if !function.body.insts().any(is_pointer_difference) {
        return Vec::new();
    }
    let assume_same_object = rewrite.context.options.assume_same_object;
    let checker = LegalityChecker {
        alias_analysis: AliasAnalysis::new(function),
        flows: OnceCell::new(),
        form,
        assume_same_object,
    };
    let mut subtractions = rewrite
        .collect_candidates(Opcode::Sub)
        .into_iter()
        .filter_map(PointerSubtraction::match_inst)
        .collect_vec();
    subtractions.retain(|subtraction| {
        checker
            .check_subtraction(subtraction)
            .map_err(|reason| rewrite.report_missed_optimization(|| reason.to_owned()))
            .is_ok()
    });
    subtractions
}

const EXPOSURE_NEEDED: &str = "an `inttoptr` may access the objects that these casts expose";

struct LegalityChecker<'a> {
    alias_analysis: AliasAnalysis<'a, 'a>,
    flows: OnceCell<IntegerFlows<'a>>,
    form: TargetForm,
    assume_same_object: bool,
}

impl<'a> LegalityChecker<'a> {
    fn check_subtraction(&self, subtraction: &PointerSubtraction<'a>) -> Result<(), &'static str> {
        let (function, result) = (self.alias_analysis.function, subtraction.sub.value());
        let (layout, [left, right]) = (function.module.layout(), subtraction.pointers);
        let space = match left.ty().address_space() {
            Some(space) if left.ty() == right.ty() => space,
            _ => return Err("the pointers are in different address spaces"),
        };
        if layout.is_unstable(space) {
            return Err("addresses in this space are unstable");
        }
        let is_full_width = self.form == TargetForm::PtrToAddr
            || layout.get_pointer_bits(space) == layout.index_bits(space);
        if result.ty().int_bits() != Some(layout.index_bits(space)) || !is_full_width {
            return Err("the integer width differs from the address width");
        }
        // With such an operand, `llvm.psub` is defined as exactly this subtraction.
        let relation = psub::compute_difference(function, [left, right]);
        if self.form == TargetForm::Psub
            && matches!(relation, psub::PointerDifference::IntToPtrDerived(_))
        {
            return Ok(());
        }
        let flows = self.flows.get_or_init(|| IntegerFlows::new(function));
        let escapes = flows.escaping.contains(&result);
        if flows.inttoptr_inputs.contains(&result) || escapes && flows.casts_unknown_integers {
            return Err("the difference may reach an `inttoptr`, which needs the pointers exposed");
        }
        if self.assume_same_object {
            return Ok(());
        }
        let has_local_object = self.may_be_local(left) || self.may_be_local(right);
        if flows.has_inttoptr && has_local_object {
            return Err(EXPOSURE_NEEDED);
        }
        if matches!(relation, psub::PointerDifference::SameObject { .. })
            || self.has_same_base_object(left, right)
        {
            return Ok(());
        }
        match self.form {
            TargetForm::Psub => {
                Err("the pointers may be in different objects, which would make it poison")
            }
            TargetForm::PtrToAddr if escapes => {
                Err("the difference leaves the function, and may reach an `inttoptr` elsewhere")
            }
            // A branch on the difference reveals the address of one object relative to the other.
            TargetForm::PtrToAddr
                if flows.has_inttoptr || (has_local_object && flows.calls_functions) =>
            {
                Err(EXPOSURE_NEEDED)
            }
            TargetForm::PtrToAddr => Ok(()),
        }
    }

    /// Whether alias analysis would gain from removing the exposure of the object of `pointer`.
    fn may_be_local(&self, pointer: Value<'a>) -> bool {
        let provenance = self.alias_analysis.get_provenance(pointer);
        provenance.is_partial
            || provenance.origins.iter().any(|origin| origin.source.object_kind().is_local())
    }

    /// Whether both pointers have the same single underlying object. An allocation in a cycle
    /// creates many objects, so it does not qualify.
    fn has_same_base_object(&self, left: Value<'a>, right: Value<'a>) -> bool {
        let get_unique_base = |pointer| {
            let provenance = self.alias_analysis.get_provenance(pointer);
            let (base, _) = provenance.iter_underlying_objects()?.exactly_one().ok()?;
            Some(base.value)
                .filter(|&base| !self.alias_analysis.reachability().may_be_in_cycle(base))
        };
        get_unique_base(left).is_some_and(|base| get_unique_base(right) == Some(base))
    }
}

/// The data flow of a function's integers.
struct IntegerFlows<'a> {
    /// The values that contribute to the operand of an `inttoptr`.
    inttoptr_inputs: FxHashSet<Value<'a>>,
    /// Some of `inttoptr_inputs` come from memory or from a call.
    casts_unknown_integers: bool,
    /// The values that contribute to a value that is stored, passed or returned.
    escaping: FxHashSet<Value<'a>>,
    has_inttoptr: bool,
    /// Some callee is not an intrinsic, so it may contain an `inttoptr`.
    calls_functions: bool,
}

impl<'a> IntegerFlows<'a> {
    fn new(function: &FunctionAnalyses<'a>) -> Self {
        let insts = || function.body.insts();
        let inttoptr_inputs =
            collect_transitive_operands(insts().filter(|inst| inst.opcode() == Opcode::IntToPtr));
        let is_unknown = |inst: Inst| {
            inst.access().is_some() || inst.as_call().is_some() || inst.opcode() == Opcode::VaArg
        };
        let casts_unknown_integers =
            inttoptr_inputs.iter().any(|value| value.as_inst().is_some_and(is_unknown));
        let may_leak_operands = |inst: &Inst<'a>| match inst.as_call() {
            Some(call) => call.intrinsic_name().is_none_or(|name| {
                let is_memory = name.starts_with("mem");
                !is_memory && effects::InstEffects::from_inst(function.module, *inst).may_write()
            }),
            None => {
                inst.access().is_some() || matches!(inst.opcode(), Opcode::Ret | Opcode::Resume)
            }
        };
        IntegerFlows {
            inttoptr_inputs,
            casts_unknown_integers,
            escaping: collect_transitive_operands(insts().filter(may_leak_operands)),
            has_inttoptr: insts().any(|inst| inst.opcode() == Opcode::IntToPtr),
            calls_functions: function.iter_calls().any(|call| call.intrinsic_name().is_none()),
        }
    }
}

/// The transitive operands of `users`. The search stops at comparisons, and at pointers, whose
/// provenance is independent of their indices.
fn collect_transitive_operands<'a>(users: impl Iterator<Item = Inst<'a>>) -> FxHashSet<Value<'a>> {
    let mut worklist = users.flat_map(Inst::operands).collect_vec();
    let mut operands = FxHashSet::default();
    while let Some(value) = worklist.pop() {
        let inst = value
            .as_inst()
            .filter(|inst| inst.opcode() != Opcode::ICmp && !inst.ty().scalar_type().is_pointer());
        if let Some(inst) = inst
            && operands.insert(value)
        {
            worklist.extend(inst.operands());
        }
    }
    operands
}
