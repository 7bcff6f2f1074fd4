//! The reports of `irlens analyze`.

mod alias;
mod fir;
mod layout;
mod memory;
mod speculation;

use std::{fmt::Display, io};

use irlens_db::{Chunk, Document, FunctionFilter, Language};
use serde::Serialize;

use crate::render::explanation::ExplanationRenderer;

/// Where a report writes its records, as they are made.
pub struct ReportWriter<'a> {
    pub writer: &'a mut dyn io::Write,
    /// Write one JSON object per line instead of plain text.
    pub is_json: bool,
}

impl ReportWriter<'_> {
    pub fn write_record(&mut self, record: &(impl Serialize + Display)) -> io::Result<()> {
        if !self.is_json {
            return writeln!(self.writer, "{record}");
        }
        serde_json::to_writer(&mut *self.writer, record)?;
        writeln!(self.writer)
    }

    /// Runs `callback` in parallel on each LLVM function that `filter` selects, and writes the
    /// records in order. They are buffered, so this is unsuitable for a report of quadratic size.
    pub(super) fn for_each_function(
        &mut self,
        document: &Document,
        filter: FunctionFilter,
        callback: impl Fn(Chunk, ExplanationRenderer, &mut ReportWriter) -> io::Result<()> + Sync,
    ) -> io::Result<()> {
        const CHUNK_BATCH_SIZE: usize = 256;
        let json = self.is_json;
        let records = |chunk: Chunk| {
            let (document, mut bytes) = (&chunk.document(), Vec::new());
            let mut output = ReportWriter { writer: &mut bytes, is_json: json };
            filter.try_for_each_in_chunk(chunk, |function| {
                callback(chunk, ExplanationRenderer { document, function }, &mut output)
            })?;
            io::Result::Ok(bytes)
        };
        for ids in Vec::from_iter(filter.iter_chunks(document).map(|chunk| chunk.id))
            .chunks(CHUNK_BATCH_SIZE)
        {
            for bytes in document.map_chunks(ids, records) {
                self.writer.write_all(&bytes?)?;
            }
        }
        Ok(())
    }
}

pub struct Report {
    pub name: &'static str,
    pub language: Language,
    pub write: fn(&Document, FunctionFilter, &mut ReportWriter) -> io::Result<()>,
}

pub const REPORTS: &[Report] = &[
    Report { name: "layout", language: Language::Llvm, write: layout::write_layout_report },
    Report {
        name: "speculation",
        language: Language::Llvm,
        write: speculation::write_speculation_report,
    },
    Report { name: "provenance", language: Language::Llvm, write: memory::write_provenance_report },
    Report { name: "alias", language: Language::Llvm, write: memory::write_alias_report },
    Report { name: "casts", language: Language::Llvm, write: memory::write_cast_report },
    Report { name: "alias", language: Language::Fir, write: fir::write_alias_report },
    Report { name: "storage", language: Language::Fir, write: fir::write_storage_report },
];
