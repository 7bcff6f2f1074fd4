//! The string attributes whose values LLVM validates.

use irlens_base::Name;
use irlens_llvm::{AllocKinds, AttrKind, Attribute, AttributeIndex, Module, Signature};
use irlens_syntax::ll::{quote, unescape, unescape_lossy};
use irlens_target::VersionSet;
use itertools::Itertools;

use super::{
    ATTRIBUTE_CONFLICT, ATTRIBUTE_POSITION, ATTRIBUTE_VALUE, AttributeOwner, set::AttributeSet,
    vector_variants,
};
use crate::{
    error::VerifierResult,
    versioned::{VersionedCheck, check_each},
};

const BOOLEAN_VALUES: &[&str] = &["true", "false", ""];
const DENORMAL_MODES: &[&str] = &["ieee", "preserve-sign", "positive-zero", "dynamic", ""];

/// A function may have at most one key of each group.
#[rustfmt::skip]
const MUTUALLY_EXCLUSIVE: &[&[&str]] = &[
    &["aarch64_pstate_sm_enabled", "aarch64_pstate_sm_compatible"],
    &["aarch64_new_za", "aarch64_in_za", "aarch64_out_za", "aarch64_inout_za",
      "aarch64_preserves_za", "aarch64_za_state_agnostic"],
    &["aarch64_new_zt0", "aarch64_in_zt0", "aarch64_out_zt0", "aarch64_inout_zt0",
      "aarch64_preserves_zt0", "aarch64_za_state_agnostic"],
];

/// Whether the value of `key` must be a Boolean at any attribute index.
fn is_boolean(key: &str) -> bool {
    matches!(
        key,
        "allow_direct_access_in_hot_patch_function"
            | "less-precise-fpmad"
            | "loader-replaceable"
            | "marked_for_windows_hot_patching"
            | "no-infs-fp-math"
            | "no-inline-line-tables"
            | "no-jump-tables"
            | "no-nans-fp-math"
            | "no-signed-zeros-fp-math"
            | "profile-sample-accurate"
            | "use-sample-profile"
    )
}

/// The releases that have rules for the string attribute `key`.
fn get_versions_with_rules(key: &str) -> VersionSet {
    VersionSet::since(match key {
        "no-infs-fp-math" | "no-nans-fp-math" => return VersionSet::until(22),
        "denormal-fp-math" | "denormal-fp-math-f32" | "aarch64_zt0_undef" => {
            return VersionSet::between(20, 22);
        }
        "aarch64_pstate_sm_enabled" | "aarch64_pstate_sm_compatible" => 16,
        "sign-return-address"
        | "sign-return-address-key"
        | "branch-target-enforcement"
        | "vector-function-abi-variant" => 18,
        "branch-protection-pauth-lr" | "guarded-control-stack" => 19,
        "aarch64_za_state_agnostic" => 20,
        _ if key.starts_with("aarch64_") => {
            if key.ends_with("_zt0") {
                18
            } else {
                19
            }
        }
        "allow_direct_access_in_hot_patch_function"
        | "loader-replaceable"
        | "marked_for_windows_hot_patching"
        | "patchable-function-entry-section"
        | "alloc-variant-zeroed" => 21,
        "modular-format" | "target-features" => 22,
        _ => return VersionSet::ALL,
    })
}

fn describe_expected_choices(value: &str, choices: &[&str]) -> Option<String> {
    let format_choices = || choices.iter().filter(|choice| !choice.is_empty()).format("\", \"");
    (!choices.contains(&value)).then(|| format!("one of \"{}\"", format_choices()))
}

/// Describes the expected value of the function attribute `key`, if `value` is invalid.
fn find_unmet_requirement(key: &str, value: &str) -> Option<String> {
    let expect_unless = |is_valid: bool, expected: &str| (!is_valid).then(|| expected.to_owned());
    match key {
        "frame-pointer" => describe_expected_choices(
            value,
            &["all", "non-leaf", "non-leaf-no-reserve", "reserved", "none"],
        ),
        "sign-return-address" => describe_expected_choices(value, &["none", "all", "non-leaf"]),
        "sign-return-address-key" => describe_expected_choices(value, &["a_key", "b_key"]),
        "branch-target-enforcement" | "branch-protection-pauth-lr" | "guarded-control-stack" => {
            describe_expected_choices(value, BOOLEAN_VALUES)
        }
        "denormal-fp-math" | "denormal-fp-math-f32" => {
            value.splitn(2, ',').find_map(|mode| describe_expected_choices(mode, DENORMAL_MODES))
        }
        "patchable-function-prefix" | "patchable-function-entry" | "warn-stack-size" => {
            expect_unless(parse_unsigned(value).is_some(), "an unsigned integer")
        }
        "patchable-function-entry-section" | "alloc-variant-zeroed" => {
            expect_unless(!value.is_empty(), "a non-empty name")
        }
        "target-features" => expect_unless(
            value.is_empty() || value.split(',').all(|feature| feature.starts_with(['+', '-'])),
            "a list of features that each start with `+` or `-`",
        ),
        _ => None,
    }
}

fn parse_unsigned(text: &str) -> Option<u32> {
    if text.starts_with('+') { None } else { text.parse().ok() }
}

#[inline]
pub(super) fn check_booleans(set: &AttributeSet) -> VerifierResult {
    check_values(set, |key, value| {
        if is_boolean(key) { describe_expected_choices(value, BOOLEAN_VALUES) } else { None }
    })
}

#[inline]
fn check_values(
    set: &AttributeSet,
    find_unmet_requirement: impl Fn(&str, &str) -> Option<String>,
) -> VerifierResult {
    check_each(set.strings(), |(attribute, key, value)| {
        let (key, value) = (&*key.text(), value.text());
        let Some(expected) = find_unmet_requirement(key, &value) else { return Ok(()) };
        let is_overridden =
            set.get_string(key).is_some_and(|(last, _)| !std::ptr::eq(last, attribute));
        if is_overridden || find_unmet_requirement(key, &unescape_lossy(&value)).is_none() {
            return Ok(());
        }
        let message = format!("\"{key}\" must be {expected}, not \"{value}\"");
        Err(set.create_error(&ATTRIBUTE_VALUE, attribute, message))
            .only_in(get_versions_with_rules(key))
    })
}

pub(super) fn check_attribute_set(set: &AttributeSet) -> VerifierResult {
    check_booleans(set)
        .and_check(|| check_values(set, find_unmet_requirement))
        .and_check(|| check_each(MUTUALLY_EXCLUSIVE, |group| check_exclusive(set, group)))
        .and_check(|| match set.get_string("sign-return-address-key") {
            Some((attribute, _)) if set.get_string("sign-return-address").is_none() => {
                let message = "\"sign-return-address-key\" requires \"sign-return-address\"";
                Err(set.create_error(&ATTRIBUTE_CONFLICT, attribute, message)).since(19)
            }
            _ => Ok(()),
        })
}

fn check_exclusive(set: &AttributeSet, keys: &[&str]) -> VerifierResult {
    let mut present = set.strings().filter(|(_, key, _)| keys.contains(&&*key.text()));
    let Some((_, first, _)) = present.next() else { return Ok(()) };
    let Some((attribute, second, _)) = present.find(|&(_, key, _)| key != first) else {
        return Ok(());
    };
    let message = format!("\"{second}\" cannot be combined with \"{first}\"");
    Err(set.create_error(&ATTRIBUTE_CONFLICT, attribute, message))
        .only_in(get_versions_with_rules(&first) & get_versions_with_rules(&second))
}

pub(super) fn check_against_owner(
    module: &Module,
    set: &AttributeSet,
    owner: AttributeOwner,
    signature: &Signature,
) -> VerifierResult {
    check_each(set.strings(), |(attribute, key, value)| {
        let key = &*key.text();
        let violation = match key {
            "aarch64_zt0_undef" if matches!(owner, AttributeOwner::Function(_)) => {
                let message = format!("\"{key}\" is only allowed on call sites");
                return Err(set.create_error(&ATTRIBUTE_POSITION, attribute, message))
                    .only_in(get_versions_with_rules(key));
            }
            "modular-format" => find_modular_format_violation(&value, signature),
            "alloc-variant-zeroed" => {
                find_zeroed_variant_violation(module, set, value, owner, signature)
            }
            "vector-function-abi-variant"
                if !vector_variants::is_valid_variant_name(&value, signature) =>
            {
                Some((
                    "be a VFABI mangled name whose parameters match the function's",
                    VersionSet::ALL,
                ))
            }
            _ => None,
        };
        let Some((expected, versions)) = violation else { return Ok(()) };
        Err(set.create_error(
            &ATTRIBUTE_VALUE,
            attribute,
            format!("invalid value \"{value}\": \"{key}\" must {expected}"),
        ))
        .only_in(versions & get_versions_with_rules(key))
    })
}

/// An unmet requirement, and the releases that have it.
type UnmetRequirement = (&'static str, VersionSet);

fn find_modular_format_violation(value: &str, signature: &Signature) -> Option<UnmetRequirement> {
    const FIRST_ARGUMENT_REQUIREMENT: &str = "have a one-based argument index as its third field";
    let Some((_, format_index, first_index, function_name, implementation_name)) =
        value.split(',').next_tuple()
    else {
        return Some(("have at least five comma-separated fields", VersionSet::ALL));
    };
    let positions = 1..=signature.parameters.len() + usize::from(signature.variadic);
    let is_position =
        |text| parse_unsigned(text).is_some_and(|index| positions.contains(&(index as usize)));
    // LLVM 23 accepts 0 for a function without formatted arguments.
    let is_zero = parse_unsigned(first_index) == Some(0);
    if !is_zero && !is_position(first_index) {
        return Some((FIRST_ARGUMENT_REQUIREMENT, VersionSet::ALL));
    }
    let expected = if !is_position(format_index) {
        "have the one-based index of the format string as its second field"
    } else if function_name.is_empty() || implementation_name.is_empty() {
        "have non-empty names as its fourth and fifth fields"
    } else {
        return is_zero.then_some((FIRST_ARGUMENT_REQUIREMENT, VersionSet::until(22)));
    };
    Some((expected, if is_zero { VersionSet::ALL } else { VersionSet::since(23) }))
}

fn find_zeroed_variant_violation(
    module: &Module,
    set: &AttributeSet,
    name: Name,
    owner: AttributeOwner,
    signature: &Signature,
) -> Option<UnmetRequirement> {
    let variant = module
        .get_global(Name::new(&quote(&unescape(&name))))
        .filter(|global| global.is_function())?;
    let attributes = Attribute::filter_by_index(variant.attributes(), AttributeIndex::Function);
    let variant_set = AttributeOwner::Function(variant).create_set(module, attributes);
    let family = |set: &AttributeSet| set.get_string("alloc-family").map(|(_, family)| family);
    if family(set).is_some() && family(set) != family(&variant_set) {
        return Some(("name a function of the same \"alloc-family\"", VersionSet::ALL));
    }
    let kinds = variant_set.get(AttrKind::AllocKind).and_then(|kinds| kinds.as_int()).unwrap_or(0);
    if !AllocKinds::from_bits_truncate(kinds).contains(AllocKinds::ZEROED) {
        return Some(("name a function with `allockind(\"zeroed\")`", VersionSet::ALL));
    }
    if variant.signature()? != signature {
        return Some(("name a function of the same type", VersionSet::ALL));
    }
    matches!(owner, AttributeOwner::Function(function) if function.calling_convention != variant.calling_convention)
        .then_some(("name a function with the same calling convention", VersionSet::since(23)))
}
