//! The data for the byte map of a COMMON block or an equivalence.

use irlens_base::{TextSize, wording::format_count};
use irlens_db::{Chunk, Document, FunctionFilter};
use irlens_fir::{Function, OpId, address::AddressAnalysis, storage::Storage};
use serde::Serialize;

use crate::chunks::try_for_each_fir_function;

/// One storage, as one function sees it.
#[derive(Clone, Debug, Serialize)]
pub struct StorageMap {
    pub function: String,
    pub storage: String,
    /// In bytes; at least the end of every member.
    pub size: u64,
    /// By offset.
    pub members: Vec<MapMember>,
    pub subsets: Vec<MapSubset>,
}

#[derive(Clone, Debug, Serialize)]
pub struct MapMember {
    /// As the Fortran source has it.
    pub name: String,
    #[serde(rename = "type")]
    pub ty: String,
    pub offset: u64,
    pub size: u64,
    /// An index into `StorageMap::subsets`, or `None` for a zero-sized member.
    pub subset: Option<usize>,
    /// The line of its declare, counted from 1.
    pub line: u32,
    pub target: bool,
    /// The cursor is on its declare, or on an access to it.
    pub current: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct MapSubset {
    pub first_byte: u64,
    pub last_byte: u64,
    pub tag: Option<String>,
}

/// With the cursor on a global, every function's view of that global.
pub fn build_storage_maps(document: &Document, filter: FunctionFilter) -> Vec<StorageMap> {
    const MAX_FUNCTION_MAPS: usize = 32;
    let (mut maps, mut global) = (Vec::new(), None);
    let Ok(()) = try_for_each_fir_function::<!>(document, filter, |chunk, function| {
        let cursor = filter.cursor().map(|offset| offset - chunk.start());
        global = function
            .item
            .name
            .filter(|_| cursor.is_some() && function.item.has_kind(irlens_fir::OpKind::Global));
        maps.extend(build_function_maps(document, chunk, function, filter, cursor));
        Ok(())
    });
    if let Some(name) = global {
        let Ok(()) =
            try_for_each_fir_function::<!>(document, FunctionFilter::File, |chunk, function| {
                maps.extend(
                    build_function_maps(document, chunk, function, filter, None)
                        .into_iter()
                        .filter(|map| map.storage == *name),
                );
                Ok(())
            });
        if maps.len() > MAX_FUNCTION_MAPS {
            let omitted = format_count(maps.split_off(MAX_FUNCTION_MAPS).len(), "more function");
            maps[MAX_FUNCTION_MAPS - 1].function += &format!(" ({omitted} not shown)");
        }
    }
    maps
}

/// The declare of the member that the operation at `offset` declares, addresses or accesses.
pub(super) fn find_member_at(
    function: Function,
    addresses: &mut AddressAnalysis,
    offset: TextSize,
) -> Option<OpId> {
    let op = function.body.find_op_at(offset)?;
    let value = function
        .get_access(op)
        .map(|access| access.pointer)
        .or(function.body.get_first_result(op))?;
    addresses.resolve(value).member
}

fn build_function_maps(
    document: &Document,
    chunk: Chunk,
    function: Function,
    filter: FunctionFilter,
    cursor: Option<TextSize>,
) -> Vec<StorageMap> {
    let mut addresses = AddressAnalysis::new(function);
    let storages = filter.get_storage_analysis(chunk, function);
    let current = cursor.and_then(|offset| find_member_at(function, &mut addresses, offset));
    let map = |storage: &Storage| {
        let members = storage.members.iter().map(|member| MapMember {
            name: member.name().to_owned(),
            ty: member.ty.as_ref().map(ToString::to_string).unwrap_or_default(),
            offset: member.offset,
            size: member.end - member.offset,
            subset: member.subset,
            line: document
                .get_line_number(chunk.start() + function.get_op(member.declare).range.start()),
            target: member.is_target,
            current: Some(member.declare) == current,
        });
        let subsets = storage.subsets.iter().map(|subset| MapSubset {
            first_byte: subset.bytes.start,
            last_byte: subset.bytes.end - 1,
            tag: function.build_subset_tag(storage, subset).ok().map(|tag| tag.id().to_owned()),
        });
        StorageMap {
            function: function.symbol_name().to_string(),
            storage: storage.name.clone(),
            size: storage
                .members
                .iter()
                .map(|member| member.end)
                .chain(storage.size)
                .max()
                .unwrap_or(0),
            members: members.collect(),
            subsets: subsets.collect(),
        }
    };
    storages.blocks.iter().map(map).collect()
}
