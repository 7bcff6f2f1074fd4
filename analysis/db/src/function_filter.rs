//! Selects the functions that a report, graph or pass applies to.

use std::sync::Arc;

use irlens_base::{Name, Symbol, TextRange, TextSize};
use irlens_fir::{address::AddressAnalysis, storage::StorageAnalysis};

use super::{Chunk, Document, FunctionContext};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionFilter<'a> {
    File,
    /// As the user typed it: with or without `@` and quotes.
    Function(&'a str),
    Cursor(TextSize),
}

impl FunctionFilter<'_> {
    /// Whether the filter matches the function `name`, whose range in the document is `range`.
    pub fn includes(self, name: Name, range: TextRange) -> bool {
        match self {
            FunctionFilter::File => true,
            FunctionFilter::Cursor(offset) => range.contains_inclusive(offset),
            FunctionFilter::Function(input) => name.matches_user_input(input),
        }
    }

    /// Whether the filter matches any global of `document`.
    pub fn exists_in(self, document: &Document) -> bool {
        document.chunks().any(|chunk| {
            chunk.lowered().into_iter().flat_map(|lowered| &lowered.definitions).any(|definition| {
                let range = definition.range + chunk.start();
                matches!(definition.symbol, Symbol::Global(name) if self.includes(name, range))
            })
        })
    }

    pub fn cursor(self) -> Option<TextSize> {
        match self {
            FunctionFilter::Cursor(offset) => Some(offset),
            _ => None,
        }
    }

    /// The chunks that may contain a matching function.
    pub fn iter_chunks(self, document: &Document) -> impl Iterator<Item = Chunk<'_>> + use<'_> {
        document.iter_chunks_in_range(
            self.cursor().map_or(TextRange::up_to(document.end()), TextRange::empty),
        )
    }

    /// Calls `visit` on each matching LLVM function definition, and stops at the first error. With
    /// [`FunctionFilter::File`] the analyses are transient: salsa evicts only at the next edit, so
    /// caching them would retain those of the whole file.
    pub fn try_for_each<E>(
        self,
        document: &Document,
        mut visit: impl FnMut(Chunk, &FunctionContext) -> Result<(), E>,
    ) -> Result<(), E> {
        self.iter_chunks(document).try_for_each(|chunk| {
            self.try_for_each_in_chunk(chunk, |function| visit(chunk, function))
        })
    }

    /// The storage subsets of `function` in `chunk`: transient for [`FunctionFilter::File`], and
    /// otherwise cached.
    pub fn get_storage_analysis(
        self,
        chunk: Chunk,
        function: irlens_fir::Function,
    ) -> Arc<StorageAnalysis> {
        match self {
            FunctionFilter::File => {
                Arc::new(StorageAnalysis::new(function, &mut AddressAnalysis::new(function)))
            }
            _ => chunk.storage_analysis(function),
        }
    }

    /// Like [`FunctionFilter::try_for_each`], within `chunk`.
    pub fn try_for_each_in_chunk<E>(
        self,
        chunk: Chunk,
        mut visit: impl FnMut(&FunctionContext) -> Result<(), E>,
    ) -> Result<(), E> {
        let module = chunk.module();
        for global in chunk.globals() {
            if global.has_body() && self.includes(global.name, global.range + chunk.start()) {
                module.resolver.unwind_if_cancelled();
                if self == FunctionFilter::File {
                    visit(&FunctionContext::new_transient(&module, global))?;
                } else {
                    chunk.with_function(global, &mut visit)?;
                }
            }
        }
        Ok(())
    }
}
