//! `llvm.psub` across two objects.

use irlens_base::{Diagnostics, code};
use irlens_llvm::{Inst, cfg::FunctionAnalyses};
use irlens_memory::{psub, psub::PointerDifference};

code! {
    /// `llvm.psub` gives poison when its operands point into different objects and neither is null or
    /// made from an integer. To measure the distance between two objects, subtract their `ptrtoint`s
    /// or `ptrtoaddr`s.
    PSUB_POISON = "psub-poison", Warning, ll: concat!(
        "declare i64 @llvm.psub.i64.p0.p0(ptr, ptr)\n",
        "define i64 @f() {\n  %a = alloca i32\n  %b = alloca i32\n",
        "  %d = call i64 @llvm.psub.i64.p0.p0(ptr %a, ptr %b)\n  ret i64 %d\n}"
    );
}

pub(super) fn check_psub<'a>(
    function: &FunctionAnalyses<'a>,
    inst: Inst<'a>,
    out: &mut Diagnostics,
) {
    let Some(operands) = psub::get_operands(inst) else { return };
    if let PointerDifference::Poison(left_object, right_object) =
        psub::compute_difference(function, operands)
    {
        let message = format!(
            "this `llvm.psub` is poison, because `{left_object}` and `{right_object}` are different objects; \
             subtract their `ptrtoint`s to get the distance"
        );
        out.report(&PSUB_POISON, inst.range(), message);
    }
}
