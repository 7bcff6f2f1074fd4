//! `!reqd_work_group_size` on a kernel.

use irlens_llvm::{AttrValue, AttributeIndex, Global, Module};
use irlens_target::Arch;

use super::operands::MdOperand;
use crate::error::{VerifierResult, bail, ensure};

const FLAT_SIZE_KEY: &str = "amdgpu-flat-work-group-size";

pub(super) fn check_required_size<'a>(
    module: &Module<'a>,
    function: &'a Global,
    dimensions: &[MdOperand],
) -> VerifierResult {
    let [MdOperand::Int(x), MdOperand::Int(y), MdOperand::Int(z)] = dimensions else {
        bail!("invalid `!reqd_work_group_size` on `@{}`: expected three integers", function.name)
    };
    let product =
        [x, y, z].iter().try_fold(1u64, |product, size| product.checked_mul(size.as_uint()?));
    let Some(product) = product else {
        bail!(
            "the product of the `!reqd_work_group_size` dimensions {x}, {y} and {z} does not fit in 64 bits"
        )
    };
    if !matches!(module.target().arch(), Arch::AmdGpu | Arch::R600) {
        return Ok(());
    }

    let attributes = module.iter_attributes(function.attributes(), AttributeIndex::Function);
    let flat_sizes = attributes.filter_map(|attribute| match attribute.value {
        AttrValue::String { key, value } if *key == FLAT_SIZE_KEY => Some(value.as_str()),
        _ => None,
    });
    let bounds = flat_sizes.last().and_then(|text| text.split_once(','));
    ensure!(
        bounds.is_some_and(|(min, max)| [min, max].map(parse_unsigned) == [Some(product); 2]),
        "on AMDGPU, this `!reqd_work_group_size` needs the attribute \"{FLAT_SIZE_KEY}\"=\"{product},{product}\""
    );
    Ok(())
}

/// Parses an integer with LLVM's radix prefixes.
fn parse_unsigned(text: &str) -> Option<u64> {
    const PREFIXES: [(&str, u32); 6] =
        [("0x", 16), ("0X", 16), ("0b", 2), ("0B", 2), ("0o", 8), ("0", 8)];
    let text = text.trim();
    let prefixed = PREFIXES.iter().find_map(|&(prefix, radix)| {
        Some((text.strip_prefix(prefix).filter(|digits| !digits.is_empty())?, radix))
    });
    let (digits, radix) = prefixed.unwrap_or((text, 10));
    if digits.starts_with('+') { None } else { u64::from_str_radix(digits, radix).ok() }
}
