//! `analyze storage` and `analyze alias`.

use std::{fmt, io};

use irlens_db::{Document, FunctionFilter};
use irlens_fir::{
    Function,
    address::AddressAnalysis,
    alias::{get_memory_location, query_alias},
    storage::Storage,
};
use itertools::Itertools;
use serde::Serialize;

use super::{ReportWriter, alias::AliasRecord};
use crate::{chunks::try_for_each_fir_function, render::byte_map};

#[derive(Serialize)]
struct StorageRecord<'s, 'a> {
    function: &'a str,
    storage: &'s str,
    size: Option<u64>,
    subsets: Vec<SubsetRecord<'s>>,
    #[serde(skip)]
    source: &'s Storage,
}

#[derive(Serialize)]
struct SubsetRecord<'a> {
    first_byte: u64,
    last_byte: u64,
    members: Vec<&'a str>,
    tag: Option<String>,
}

impl fmt::Display for StorageRecord<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "@{}: {}", self.function.escape_debug(), self.storage.escape_debug())?;
        self.size.iter().try_for_each(|size| write!(f, ", {size} bytes"))?;
        write!(f, "\n{}", byte_map::draw_members(self.source, None))?;
        for (number, (record, subset)) in (1..).zip(self.subsets.iter().zip(&self.source.subsets)) {
            let names = self
                .source
                .iter_subset_members(subset)
                .map(|member| member.name().escape_debug())
                .format(", ");
            let tag = record.tag.as_deref().unwrap_or("no tag").escape_debug();
            writeln!(
                f,
                "  subset {number}: bytes {} to {} ({names}): {tag}",
                record.first_byte, record.last_byte
            )?;
        }
        Ok(())
    }
}

fn create_storage_record<'s, 'a>(
    function: Function<'_, 'a>,
    storage: &'s Storage,
) -> StorageRecord<'s, 'a> {
    let subsets = storage.subsets.iter().map(|subset| SubsetRecord {
        first_byte: subset.bytes.start,
        last_byte: subset.bytes.end - 1,
        members: storage
            .iter_subset_members(subset)
            .map(|member| &*member.uniq_name)
            .unique()
            .collect(),
        tag: function.build_subset_tag(storage, subset).ok().map(|tag| tag.id().to_owned()),
    });
    let subsets = subsets.collect();
    StorageRecord {
        function: function.name(),
        storage: &storage.name,
        size: storage.size,
        subsets,
        source: storage,
    }
}

pub(super) fn write_storage_report(
    document: &Document,
    filter: FunctionFilter,
    output: &mut ReportWriter,
) -> io::Result<()> {
    try_for_each_fir_function(document, filter, |chunk, function| {
        let storages = filter.get_storage_analysis(chunk, function);
        storages
            .blocks
            .iter()
            .try_for_each(|storage| output.write_record(&create_storage_record(function, storage)))
    })
}

pub(super) fn write_alias_report(
    document: &Document,
    filter: FunctionFilter,
    output: &mut ReportWriter,
) -> io::Result<()> {
    try_for_each_fir_function(document, filter, |chunk, function| {
        let mut addresses = AddressAnalysis::new(function);
        let storages = filter.get_storage_analysis(chunk, function);
        let located = function.list_accesses().map(|access| {
            let line =
                document.get_line_number(chunk.start() + function.get_op(access.op).range.start());
            (line, get_memory_location(function, &mut addresses, &storages, access))
        });
        for [(first_line, first), (second_line, second)] in
            located.collect::<Vec<_>>().iter().array_combinations()
        {
            let verdict = query_alias(first, second);
            let (lines, result) = ([*first_line, *second_line], verdict.result.into());
            output.write_record(&AliasRecord {
                function: function.name(),
                lines,
                result,
                reasons: verdict.reasons,
            })?;
        }
        Ok(())
    })
}
