//! Every intrinsic of the supported releases, and the proposed `llvm.psub`: names, signatures and
//! attributes.

mod legacy;
mod mangle;
mod pattern;
mod properties;
mod resolution;
mod table;

use std::fmt;

use irlens_base::Name;
use irlens_target::VersionSet;
use itertools::Itertools;

pub use self::{
    legacy::{UpgradeKind, find_newest_upgrade, find_upgrade, is_renamed, may_be_undeclared},
    mangle::mangle,
    pattern::{SignatureMismatch, SignaturePosition},
    properties::{Properties, ValueProperties},
    resolution::Resolution,
};
use self::{
    pattern::Prototype,
    table::{NAMES, Variant},
};
use super::{Call, Signature, Type};

const PREFIX: &str = "llvm.";

/// The name of the proposal's pointer subtraction, as [`Intrinsic::name`] gives it.
pub const PSUB: &str = "psub";

/// One row of the table, decoded.
pub struct Intrinsic {
    /// Without `llvm.` and without type suffixes: `"memcpy"`, `"lifetime.start"`.
    pub name: &'static str,
    /// The releases that this row describes.
    pub releases: VersionSet,
    /// The properties common to all `releases`. Analyses use these.
    pub properties: Properties,
    /// The properties in the newest of `releases`, which LLVM's verifier uses.
    pub newest_properties: Properties,
    /// The prototype in the newest of `releases`.
    prototype: Prototype,
}

impl Intrinsic {
    /// Returns the intrinsic that `name` denotes in the newest release that has it. Type suffixes
    /// may be missing, wrong or outdated, because LLVM remangles them. [`Intrinsic::match_signature`]
    /// verifies the types.
    #[inline]
    pub fn find_for_global(name: Name) -> Option<&'static Intrinsic> {
        Resolution::resolve_name(name)?.merged.as_ref()
    }

    /// The intrinsic that a call names.
    #[inline]
    pub fn from_call(call: Call) -> Option<&'static Intrinsic> {
        Self::find_for_global(call.callee_name()?)
    }

    /// The names in any of `releases` that start with `prefix`, in order. Both are without `llvm.`.
    pub fn find_names_with_prefix(
        prefix: &str,
        releases: VersionSet,
    ) -> impl Iterator<Item = &'static str> {
        let rows =
            NAMES.iter_rows_from_key(prefix).take_while(move |row| row.0.starts_with(prefix));
        rows.filter(move |row| {
            Variant::parse_all(*row).any(|variant| variant.releases.intersects(releases))
        })
        .map(|row| row.0)
    }

    /// The row with exactly this name, which is without `llvm.`.
    pub fn find_by_name(name: &str) -> Option<Intrinsic> {
        Self::find_in_releases(name, VersionSet::ALL)
    }

    /// Like [`Intrinsic::find_by_name`], restricted to the definitions in `releases`.
    pub fn find_in_releases(name: &str, releases: VersionSet) -> Option<Intrinsic> {
        let variants = Variant::parse_all(NAMES.get(name)?);
        Self::merge_variants(variants.filter(|variant| variant.releases.intersects(releases)))
    }

    /// `variants` have one name, and the newest comes first.
    fn merge_variants(mut variants: impl Iterator<Item = Variant>) -> Option<Intrinsic> {
        let newest = variants.next()?;
        let properties = newest.decode_properties()?;
        let mut merged = Intrinsic {
            name: newest.name,
            releases: newest.releases,
            newest_properties: properties.clone(),
            properties,
            prototype: newest.decode_prototype()?,
        };
        for older in variants {
            let has_same_parameters = older.signature_key == newest.signature_key
                || older.decode_prototype()?.parameters.len() == merged.parameter_count();
            merged.properties.intersect(
                &older.decode_properties()?,
                older.releases,
                has_same_parameters,
            );
            merged.releases = merged.releases | older.releases;
        }
        Some(merged)
    }

    pub fn is_overloaded(&self) -> bool {
        self.prototype.is_overloaded()
    }

    /// Whether it comes from a proposal, so that no LLVM has it.
    pub fn is_proposed(&self) -> bool {
        self.name == PSUB
    }

    /// Whether it returns `void`.
    pub fn is_void(&self) -> bool {
        self.prototype.results.is_empty()
    }

    pub fn parameter_count(&self) -> usize {
        self.prototype.parameters.len()
    }

    /// Matches a function type against the intrinsic's, and returns the overloaded types.
    pub fn match_signature(&self, signature: &Signature) -> Result<Vec<Type>, SignatureMismatch> {
        let overloads = self.prototype.match_signature(signature)?;
        match overloads[..] {
            [_, left, right] if self.is_proposed() && left.conflicts_with(right) => {
                Err(SignatureMismatch::Type(SignaturePosition::Parameter(1), format!("`{left}`")))
            }
            _ => Ok(overloads),
        }
    }

    /// The full name for these overloaded types, such as `llvm.abs.i32`.
    pub fn mangle_name(&self, overloads: &[Type]) -> String {
        let suffixes = overloads.iter().map(|&ty| format!(".{}", mangle(ty))).join("");
        format!("{PREFIX}{}{suffixes}", self.name)
    }

    /// Returns example overloaded types and the resulting function type.
    pub fn create_example(&self) -> Option<(Vec<Type>, Signature)> {
        self.prototype.create_example()
    }

    /// The function type for `overloads`. [`Intrinsic::match_signature`] verifies that they are valid.
    pub fn instantiate_signature(&self, overloads: &[Type]) -> Option<Signature> {
        self.prototype.instantiate_overloads(overloads)
    }

    /// A `declare` line for one instance.
    pub fn format_declaration(&self, overloads: &[Type], signature: &Signature) -> String {
        let parameters = signature.parameters.iter().map(Type::to_string);
        let name = irlens_syntax::ll::quote(self.mangle_name(overloads).as_bytes());
        let parameters = self.format_parameter_list(parameters, signature.variadic);
        format!("declare {} @{name}({parameters})", signature.result)
    }

    /// The general form on one line, such as `T0 @llvm.abs(T0, i1 immarg)`.
    pub fn format_prototype(&self) -> String {
        let Prototype { parameters, variadic, .. } = &self.prototype;
        let parameters =
            self.format_parameter_list(parameters.iter().map(ToString::to_string), *variadic);
        format!("{} @{PREFIX}{}({parameters})", self.prototype.format_result(), self.name)
    }

    fn format_parameter_list(&self, types: impl Iterator<Item = String>, variadic: bool) -> String {
        let annotated = types.enumerate().map(|(index, ty)| {
            if self.properties.get_parameter(index).immarg { format!("{ty} immarg") } else { ty }
        });
        annotated.chain(variadic.then(|| "...".to_owned())).join(", ")
    }
}

/// The general form, then a comment line on each `Tn`.
impl fmt::Display for Intrinsic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.format_prototype())?;
        for (index, condition) in self.prototype.overload_constraints().enumerate() {
            write!(f, "\n  ; T{index} is {condition}")?;
        }
        if self.releases != VersionSet::ALL {
            write!(f, "\n  ; in LLVM {}", self.releases)?;
        }
        Ok(())
    }
}

/// Whether the name starts with `llvm.`, which makes a function an intrinsic even if it is unknown.
#[inline]
pub fn is_reserved(name: Name) -> bool {
    name.text().trim_prefix('"').starts_with(PREFIX)
}
