//! Calls with an older signature, which must be valid after LLVM's auto-upgrade.

use irlens_base::Name;
use irlens_llvm::{
    Call, Intrinsic, Signature,
    cfg::FunctionAnalyses,
    intrinsics::{SignatureMismatch, SignaturePosition},
};

use super::{
    call_site::CallSite,
    release::ReleaseContext,
    vectors::{check_signed_offset, get_min_element_count},
};
use crate::error::{VerifierError, VerifierResult, bail, ensure};

/// `intrinsic` is what the call is upgraded to, if it keeps its name.
pub(super) fn check_upgraded_call<'a>(
    function: &FunctionAnalyses<'a>,
    call: Call<'a>,
    name: Name,
    intrinsic: Option<&Intrinsic>,
    release: &ReleaseContext,
) -> VerifierResult {
    let Some(intrinsic) = intrinsic else {
        let site = CallSite { function, call, name: "vector.splice", release };
        if name.starts_with("llvm.x86.") && (name.contains(".pshufl") || name.contains(".pshufh")) {
            return check_word_shuffle(&site);
        }
        // The name without `experimental` is no intrinsic before LLVM 19.
        let is_splice = name.contains(".vector.splice")
            && site.argument_count() == 3
            && (name.contains(".experimental.") || site.is_since(19));
        return if is_splice {
            check_signed_offset(&site, get_min_element_count(&site))
        } else {
            Ok(())
        };
    };
    let site = CallSite { function, call, name: intrinsic.name, release };
    match site.name {
        "masked.load" | "masked.gather" if site.is_since(22) => {
            check_masked_access(&site, intrinsic, 1)
        }
        "masked.store" | "masked.scatter" if site.is_since(22) => {
            check_masked_access(&site, intrinsic, 2)
        }
        _ => Ok(()),
    }
}

/// Checks `pshufl` and `pshufh`, which shuffle one half of each group of eight elements.
fn check_word_shuffle(site: &CallSite) -> VerifierResult {
    ensure!(
        site.result_type().element_count().is_some_and(|(count, _)| count.is_multiple_of(8)),
        "the result must be a vector with a multiple of 8 elements, not `{}`",
        site.result_type()
    );
    Ok(())
}

/// Checks the older form of a masked access, whose argument `alignment` was removed. The other
/// parameters are unchanged.
fn check_masked_access(site: &CallSite, intrinsic: &Intrinsic, alignment: usize) -> VerifierResult {
    let may_be_zero = matches!(site.name, "masked.gather" | "masked.scatter");
    let bytes = site.get_argument(alignment).as_uint();
    ensure!(
        bytes.is_some_and(|bytes| bytes.is_power_of_two() || (bytes == 0 && may_be_zero)),
        at site.get_argument_range(alignment),
        "invalid alignment `{}`: expected a constant power of two", site.get_argument(alignment)
    );
    let old_signature = site.call.signature().ok_or_else(VerifierError::already_reported)?;
    let parameters =
        [&old_signature.parameters[..alignment], &old_signature.parameters[alignment + 1..]]
            .concat();
    match intrinsic.match_signature(&Signature { parameters: parameters.into(), ..*old_signature })
    {
        Err(SignatureMismatch::Type(SignaturePosition::Parameter(index), expected)) => {
            bail!(at site.get_argument_range(index + usize::from(index >= alignment)), "invalid argument type `{}`: expected {expected}", site.get_argument_type(index + usize::from(index >= alignment)))
        }
        Err(SignatureMismatch::Type(SignaturePosition::Result, expected)) => {
            bail!("invalid result type `{}`: expected {expected}", site.result_type())
        }
        _ => Ok(()),
    }
}
