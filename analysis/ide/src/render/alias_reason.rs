//! Renders the reason for an alias result.

use irlens_base::wording::format_bytes;
use irlens_llvm::{Inst, Md, MdNode, Opcode, Value};
use irlens_memory::{
    alias::{AliasAnalysis, AliasReason, MemoryLocation},
    provenance::{ObjectKind, ProvenanceOrigin, ProvenanceSource},
    range::Interval,
    tbaa::TagRelation,
};

use super::{
    explanation::{ExplanationRenderer, format_value},
    markdown::format_code,
};

/// Renders `reason` as a clause about two accesses, in which "it" is the queried call or access.
pub(crate) fn describe_alias_reason<'a>(
    renderer: ExplanationRenderer<'_, 'a>,
    aliases: &AliasAnalysis<'_, 'a>,
    reason: AliasReason<'a>,
) -> String {
    let describe = |tag| format_code(aliases.tbaa.describe_tag(tag));
    let target = renderer.function.module.target();
    match reason {
        AliasReason::Empty => "one of them has size zero".to_owned(),
        AliasReason::NoObject(pointer) => format!("{} is associated with no address", format_value(pointer)),
        AliasReason::DistinctObjects(lhs, rhs) => {
            format!("{} and {} are different objects", format_value(lhs), format_value(rhs))
        }
        AliasReason::NotFromCaller { local, argument } if local.as_inst().is_none() => {
            format!(
                "{} is `noalias` or `byval`, and {} is another argument",
                format_value(local),
                format_value(argument)
            )
        }
        AliasReason::NotFromCaller { local, argument } => {
            format!("{} is allocated in this function, so it cannot alias the argument {}", format_value(local), format_value(argument))
        }
        AliasReason::NotEscaped { local } => {
            format!("{} has not escaped, so only pointers based on it can access it", format_value(local))
        }
        AliasReason::TooSmall { object, bytes: needed } => {
            format!(
                "{} is too small, as the other needs an object of {}",
                format_value(object),
                format_bytes(needed)
            )
        }
        AliasReason::WholeObject(object) => {
            format!("one covers all of {}, and the other is inside it", format_value(object))
        }
        AliasReason::Spaces(lhs, rhs) => format!(
            "{} keeps address spaces {} and {} in separate memories",
            target.arch(),
            target.format_space(lhs),
            target.format_space(rhs)
        ),
        AliasReason::Distance { root, distance: 0 } => {
            format!("both start at the same address, based on {}", format_value(root))
        }
        AliasReason::Distance { root, distance } => {
            format!(
                "both are based on {}, and they start {} apart",
                format_value(root),
                format_bytes(distance.abs())
            )
        }
        AliasReason::Ranges { root, distance: Interval { min, max } } => {
            let least = format_bytes(if min > 0 { min } else { -max });
            format!("both are based on {}, and they start at least {least} apart", format_value(root))
        }
        AliasReason::Strides { root, stride, residue } => format!(
            "both are based on {}, and their distance is always {residue} more than a multiple of {stride}",
            format_value(root)
        ),
        AliasReason::Bounded { root } => {
            format!("one would have to go out of bounds of {}, or wrap, to overlap the other", format_value(root))
        }
        AliasReason::AllIncomingValues(phi_or_select) => format!("this holds for every incoming value of {}", format_value(phi_or_select)),
        AliasReason::Tags(lhs, rhs) => {
            format!("the `!tbaa` tags {} and {} cannot alias", describe(lhs), describe(rhs))
        }
        AliasReason::Scope(scope) => {
            format!(
                "one is in the alias scope {}, which the other lists in `!noalias`",
                format_scope(scope)
            )
        }
        AliasReason::Constant(pointer) => format!("the memory behind {} is constant", format_value(pointer)),
        AliasReason::NoAccess => "it accesses no memory that is accessible to this function".to_owned(),
        AliasReason::OtherArguments => {
            "it accesses only argument memory (`argmem`), and no argument aliases this location"
                .to_owned()
        }
        AliasReason::UnknownDistance { root, index: Some(index) } => {
            format!(
                "both are based on {}, at a distance that depends on {}",
                format_value(root),
                format_value(index)
            )
        }
        AliasReason::UnknownDistance { root, index: None } => {
            format!("both are based on {}, at an unknown distance", format_value(root))
        }
        AliasReason::UnknownObjects(lhs, rhs) if lhs == rhs => {
            format!("{} may have a different value in each iteration", format_value(lhs))
        }
        AliasReason::UnknownObjects(lhs, rhs) => describe_unknown_objects(aliases, lhs, rhs),
        AliasReason::Escaped { local, capture } => {
            format!(
                "{} escapes at {}, so other code may access it",
                format_value(local),
                renderer.describe_inst(capture)
            )
        }
        AliasReason::DynamicShared(lhs, rhs) => format!(
            "{} and {} are both dynamic shared memory, which has one start address",
            format_value(lhs),
            format_value(rhs)
        ),
        AliasReason::Synchronizes { local, capture } => format!(
            "it may synchronize with other code, and {} is captured at {}",
            format_value(local),
            renderer.describe_inst(capture)
        ),
        AliasReason::Suspends => "it suspends the coroutine, so the caller may run, and no argument is `noalias` across it".to_owned(),
        AliasReason::Argument(pointer) => {
            format!("it is passed {}, which may alias this location", format_value(pointer))
        }
        AliasReason::UnknownCall => "no `memory(...)` attribute excludes this location".to_owned(),
        AliasReason::Ordering => {
            "it is atomic, so other threads' writes may take effect there".to_owned()
        }
        AliasReason::Unwinds => "it may deallocate or restore memory that is not passed to it".to_owned(),
    }
}

fn describe_unknown_objects<'a>(
    aliases: &AliasAnalysis<'_, 'a>,
    lhs: Value<'a>,
    rhs: Value<'a>,
) -> String {
    let is_argument = |value: Value<'a>| {
        let origins = &aliases.get_provenance(value).origins;
        matches!(origins[..], [ProvenanceOrigin { source: ProvenanceSource::Base(base, ObjectKind::Argument), .. }] if base.value == value)
    };
    let advice = match (is_argument(lhs), is_argument(rhs)) {
        (true, _) | (_, true) if aliases.function.has_suspend_point() => {
            " (`noalias` does not hold in a coroutine)".to_owned()
        }
        (true, true) => " (neither is `noalias`)".to_owned(),
        (true, false) => format!(" ({} is not `noalias`)", format_value(lhs)),
        (false, true) => format!(" ({} is not `noalias`)", format_value(rhs)),
        (false, false) => String::new(),
    };
    format!(
        "{} and {} may point into the same object{advice}",
        format_value(lhs),
        format_value(rhs)
    )
}

/// Why the `!tbaa` tags of two accesses that may overlap do not prove `NoAlias`.
pub(crate) fn describe_tag_relation<'a>(
    aliases: &AliasAnalysis<'_, 'a>,
    lhs: &MemoryLocation<'a>,
    rhs: &MemoryLocation<'a>,
) -> Option<String> {
    let describe = |tag| format_code(aliases.tbaa.describe_tag(tag));
    match (lhs.tag, rhs.tag) {
        (None, None) => None,
        (Some(lhs), Some(rhs)) if lhs == rhs => {
            Some(format!("both have the tag {}", describe(lhs)))
        }
        (Some(lhs), Some(rhs)) => {
            let tags = format!("the tags {} and {}", describe(lhs), describe(rhs));
            Some(match aliases.tbaa.compare_tags(lhs, rhs) {
                TagRelation::DifferentRoots => format!("{tags} have different roots"),
                TagRelation::Nested => format!("{tags} may alias"),
                _ => format!("{tags} wrongly imply no alias"),
            })
        }
        _ => Some("only one has a `!tbaa` tag".to_owned()),
    }
}

/// "the store on line 7", or "the call to `@f` on line 7".
pub(crate) fn describe_inst_with_callee(renderer: ExplanationRenderer, inst: Inst) -> String {
    match inst.as_call().and_then(|call| call.callee_name()) {
        Some(callee) if inst.opcode() != Opcode::CallBr => {
            format!(
                "the call to {} on {}",
                format_code(format_args!("@{callee}")),
                renderer.format_inst_line(inst)
            )
        }
        _ => renderer.describe_inst(inst),
    }
}

fn format_scope(scope: MdNode) -> String {
    match (scope.operands().find_map(Md::as_str), scope.number()) {
        (Some(name), _) => format_code(name),
        (None, Some(number)) => format_code(format_args!("!{number}")),
        (None, None) => "defined inline".to_owned(),
    }
}
