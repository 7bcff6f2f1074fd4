//! Names the instruction that may deallocate an object, and the attributes that would rule that out.

use irlens_llvm::{AttrKind, AttributeIndex, Inst, Value, ValueKind};
use irlens_memory::{
    effects::{InstEffects, SideEffects, returns_twice},
    library::is_free,
    pointer_decomposition::decompose_pointer,
    speculation::{Deallocation, FactSource},
};

use crate::render::{
    alias_reason::describe_inst_with_callee,
    explanation::{ExplanationRenderer, format_value},
    markdown::format_code,
};

impl<'a> ExplanationRenderer<'_, 'a> {
    /// A clause and its advice, such as "the call to `@g` on line 4 may free it before that point.
    /// `nofree` on the call or its callee would rule that out." `source` states the fact about `pointer`.
    pub(crate) fn describe_deallocation(
        self,
        pointer: Value<'a>,
        source: FactSource<'a>,
        deallocation: Deallocation<'a>,
    ) -> String {
        let (cause, call_advice) = match deallocation {
            Deallocation::At(inst) => self.describe_deallocating_inst(inst, source),
            Deallocation::SearchLimit => (
                "the search for a deallocation before that point exceeded its block limit".into(),
                None,
            ),
        };
        let is_free_call = matches!(deallocation, Deallocation::At(inst)
            if inst.as_call().is_some_and(|call| is_free(self.function.module, call)));
        let object = decompose_pointer(self.function, pointer).root.value;
        // `nosync` would be false of a function that contains the atomic operation.
        let needs_false_nosync = source.requires_nosync()
            && matches!(deallocation, Deallocation::At(inst) if inst.access().is_some());
        let (module, global) = (self.function.module, self.function.global);
        let is_coroutine = module
            .get_attribute(global, AttributeIndex::Function, AttrKind::PresplitCoroutine)
            .is_some();
        let is_parameter = matches!(object.kind(), ValueKind::Argument(_));
        let parameter_advice = (is_parameter && !is_coroutine).then(|| {
            let on_parameter = format!("`noalias nofree` on {}", format_value(object));
            let attributes = if source.requires_nosync() { "nofree nosync" } else { "nofree" };
            match is_free_call || needs_false_nosync {
                true => on_parameter,
                false => format!("`{attributes}` on this function or {on_parameter}"),
            }
        });
        match (call_advice.filter(|_| !is_free_call), parameter_advice) {
            (Some(call), Some(parameter)) => {
                format!("{cause}. {call} would rule that out, as would {parameter}.")
            }
            (Some(advice), None) | (None, Some(advice)) => {
                format!("{cause}. {advice} would rule that out.")
            }
            (None, None) => format!("{cause}."),
        }
    }

    /// What `inst` does to the object, and the attributes that it lacks if it is a call.
    fn describe_deallocating_inst(
        self,
        inst: Inst<'a>,
        source: FactSource<'a>,
    ) -> (String, Option<String>) {
        let module = self.function.module;
        let subject = describe_inst_with_callee(self, inst);
        let other_thread = "may synchronize with a thread that frees it before that point";
        let Some(call) = inst.as_call() else {
            return match inst.access() {
                _ if inst.is_broken() => {
                    (format!("{subject} has an error, so it may free it"), None)
                }
                Some(_) => (format!("{subject} is atomic, and {other_thread}"), None),
                None => (format!("{subject} may free it before that point"), None),
            };
        };
        if call.intrinsic_name() == Some("stackrestore") {
            return (format!("{subject} may deallocate it before that point"), None);
        }
        if returns_twice(module, call) {
            return (format!("{subject} may return a second time, after it is freed"), None);
        }
        let hazards = InstEffects::from_inst(module, inst).side_effects;
        let needs_nosync = source.requires_nosync() && hazards.contains(SideEffects::SYNCS);
        let (action, attributes) = match (hazards.contains(SideEffects::FREES), needs_nosync) {
            (true, true) => ("may free it before that point", "nofree nosync"),
            (true, false) => ("may free it before that point", "nofree"),
            (false, _) => (other_thread, "nosync"),
        };
        let advice = format!("{} on the call or its callee", format_code(attributes));
        (format!("{subject} {action}"), Some(advice))
    }
}
