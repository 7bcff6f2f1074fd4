//! Inlay hints for the TBAA tags of FIR accesses.

use irlens_base::TextRange;
use irlens_db::Chunk;
use irlens_fir::address::AddressAnalysis;

use super::{HintKind, InlayHint};
use crate::render::fir::format_tag_path;

/// Adds after each access its written tag, or else the tag derived from its subset.
pub(super) fn compute_tag_hints(chunk: Chunk, requested_range: TextRange) -> Vec<InlayHint> {
    let Some((lowered, module)) = chunk.fir_module() else { return Vec::new() };
    let requested_range = requested_range - chunk.start();
    let mut hints = Vec::new();
    for function in module
        .iter_functions(lowered)
        .filter(|function| requested_range.intersect(function.item.range).is_some())
    {
        let mut addresses = AddressAnalysis::new(function);
        let storages = chunk.storage_analysis(function);
        for access in function.list_accesses().filter(|access| {
            requested_range.contains_inclusive(function.get_op(access.op).range.end())
        }) {
            let written = function.decode_tags(access.op).and_then(|tags| tags.into_iter().next());
            let derived_tag = || {
                let (storage, member) =
                    storages.find_by_access(function, access, addresses.resolve(access.pointer))?;
                function.build_member_tag(storage, &storage.members[member])
            };
            let Some(tag) = written.or_else(derived_tag) else { continue };
            hints.push(InlayHint {
                offset: function.get_op(access.op).range.end() + chunk.start(),
                label: tag.id().to_owned(),
                kind: HintKind::TbaaType,
                tooltip: Some(format_tag_path(&tag)),
                is_prefix: false,
            });
        }
    }
    hints
}
