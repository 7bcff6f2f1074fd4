//! Reads the target from a module's attributes.

use irlens_syntax::fir::{Cursor, SyntaxKind as K};
use irlens_target::Target;
use itertools::Itertools;

use super::types::parse_scalar_type;
use crate::{AttributeEntry, TargetInfo, TypeKind};

pub(super) fn lower_target_info<'a>(
    entries: &[AttributeEntry],
    dictionaries: impl Iterator<Item = Cursor<'a>>,
) -> Option<TargetInfo> {
    let get_string = |key| {
        AttributeEntry::find_by_key(entries, key)?.value.as_str().filter(|text| !text.is_empty())
    };
    let layout = get_string("llvm.data_layout")
        .map(str::to_owned)
        .or_else(|| dictionaries.flat_map(Cursor::children).find_map(convert_dlti_spec))
        .or_else(|| {
            Some(
                Target::from_triple(get_string("llvm.target_triple")?)
                    .default_layout(irlens_target::LlvmVersion::NEWEST),
            )
        });
    let kind_map = get_string("fir.kindmap");
    (layout.is_some() || kind_map.is_some())
        .then(|| TargetInfo::new(layout.as_deref(), kind_map.unwrap_or_default()))
}

/// Converts `dlti.dl_spec = ...` to the equivalent LLVM layout string. In both of its spellings,
/// each type is followed by `dense<alignments>`.
fn convert_dlti_spec(entry: Cursor) -> Option<String> {
    entry.find_child(K::Key).filter(|key| key.text() == "dlti.dl_spec")?;
    let mut specifiers = Vec::new();
    for group in entry.descendants().filter(|node| node.kind() == K::Group) {
        for (ty, _, dense, values) in group.children().tuple_windows() {
            if ty.kind() != K::Type || dense.text() != "dense" {
                continue;
            }
            let numbers: Vec<_> = values
                .descendants()
                .filter(|token| token.kind() == K::Int)
                .map(Cursor::text)
                .collect();
            let Some(first) = numbers.first() else { continue };
            match parse_scalar_type(ty.text()) {
                Some(TypeKind::Integer { bits, .. }) => specifiers.push(format!("i{bits}:{first}")),
                Some(TypeKind::Float { bits, .. }) => specifiers.push(format!("f{bits}:{first}")),
                _ if ty.text() == "!llvm.ptr" => {
                    specifiers.push(format!("p:{first}:{}", numbers.get(1).unwrap_or(first)))
                }
                _ => {}
            }
        }
    }
    (!specifiers.is_empty()).then(|| specifiers.join("-"))
}
