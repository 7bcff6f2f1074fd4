//! The names of the vector function ABI: `_ZGV<isa><mask><lanes><parameters>_<scalar>(<vector>)`.

use irlens_llvm::Signature;

/// Whether `mangled` can name a vector variant of a function with this signature.
pub(super) fn is_valid_variant_name(mangled: &str, signature: &Signature) -> bool {
    parse_parameter_count(mangled) == Some(signature.parameters.len())
}

fn parse_parameter_count(mangled: &str) -> Option<usize> {
    let rest = mangled.strip_prefix("_ZGV")?;
    let internal = rest.strip_prefix("_LLVM_");
    let lanes = internal.or_else(|| rest.get(1..))?.strip_prefix(['M', 'N'])?;
    let rest = match lanes.strip_prefix('x') {
        // Only SVE and RISC-V have scalable vectors.
        Some(after) => rest.starts_with(['s', 'r']).then_some(after)?,
        None => parse_leading_number(lanes).filter(|&(count, _)| count > 0)?.1,
    };
    let (mut parameters, names) = rest.split_once('_')?;
    let (scalar, vector) =
        names.split_once('(').map_or((names, None), |(scalar, vector)| (scalar, Some(vector)));
    let is_redirected = vector.is_some_and(|name| name.len() > 1 && name.ends_with(')'));
    if scalar.is_empty() || !is_redirected && (vector.is_some() || internal.is_some()) {
        return None;
    }
    let mut count = 0;
    while !parameters.is_empty() {
        parameters = skip_parameter(parameters)?;
        count += 1;
    }
    (count > 0).then_some(count)
}

/// Returns `text` after one parameter token (vector, uniform, or linear with a step) and its
/// optional alignment.
fn skip_parameter(text: &str) -> Option<&str> {
    let rest = match text.strip_prefix(['l', 'R', 'L', 'U']) {
        Some(step) if step.starts_with('s') => parse_leading_number(&step[1..])?.1,
        Some(step) => step.trim_start_matches('n').trim_start_matches(|c: char| c.is_ascii_digit()),
        None => text.strip_prefix(['v', 'u'])?,
    };
    let Some(alignment) = rest.strip_prefix('a') else { return Some(rest) };
    Some(parse_leading_number(alignment).filter(|(bytes, _)| bytes.is_power_of_two())?.1)
}

/// Returns the decimal number at the start of `text`, and the remainder.
fn parse_leading_number(text: &str) -> Option<(u32, &str)> {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    Some((digits.parse().ok()?, rest))
}
