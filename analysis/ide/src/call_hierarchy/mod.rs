//! The call hierarchy of one module.

mod fir;
mod llvm;

use irlens_base::{Definition, Name, Symbol, TextRange, TextSize};
use irlens_db::{Chunk, Document, Language};
use itertools::Itertools;
use memchr::memmem;
use rustc_hash::FxHashMap;

use crate::{
    chunks::{collect_from_chunks, get_definitions},
    limited_list::LimitedList,
    names::{find_global, resolve_global_at},
    outline::{OutlineItem, SymbolKind, build_outline_item},
};

const MAX_CALLERS: usize = 5_000;

pub(crate) struct CallSite {
    pub callee: Name,
    /// The callee's name at the call.
    pub range: TextRange,
}

/// A function, as its entry in the outline.
pub type Callable = OutlineItem;

/// The calls between one function and another.
pub struct CallEdge {
    pub function: Callable,
    /// In the caller.
    pub call_ranges: Vec<TextRange>,
}

/// The function whose name is at `offset`.
pub fn find_callable(document: &Document, offset: TextSize) -> Option<Callable> {
    let (chunk, definition) = resolve_global_at(document, offset)?;
    build_outline_item(chunk, definition).filter(|item| item.kind == SymbolKind::Function)
}

/// Who calls the function whose name is at `offset`.
pub fn find_incoming_calls(document: &Document, offset: TextSize) -> LimitedList<CallEdge> {
    let Some((home_chunk, &Definition { symbol: Symbol::Global(name), .. })) =
        resolve_global_at(document, offset)
    else {
        return Vec::new().into();
    };
    let finder = memmem::Finder::new(name.trim_matches('"'));
    // A name with escapes may not match textually.
    let may_mention = |text: &str| finder.find(text.as_bytes()).is_some() || text.contains('\\');
    collect_from_chunks(
        document,
        home_chunk.section().range(),
        MAX_CALLERS,
        |chunk, requested_range| {
            if requested_range.is_empty() || !may_mention(chunk.text()) {
                return Vec::new();
            }
            let globals = get_definitions(chunk)
                .iter()
                .filter(|definition| matches!(definition.symbol, Symbol::Global(_)));
            let callers = globals.filter_map(|caller| {
                let sites = find_call_sites(chunk, caller).into_iter();
                let sites =
                    sites.filter(|site| site.callee == name).map(|site| site.range).collect_vec();
                if sites.is_empty() {
                    return None;
                }
                Some(CallEdge { function: build_outline_item(chunk, caller)?, call_ranges: sites })
            });
            callers.collect()
        },
    )
}

/// Returns the callees of the function named at `offset`, in order of first call.
pub fn find_outgoing_calls(document: &Document, offset: TextSize) -> Vec<CallEdge> {
    let Some((chunk, caller)) = resolve_global_at(document, offset) else { return Vec::new() };
    let mut sites: FxHashMap<Name, Vec<TextRange>> = FxHashMap::default();
    for site in find_call_sites(chunk, caller) {
        sites.entry(site.callee).or_default().push(site.range);
    }
    let calls = sites.into_iter().filter_map(|(callee, sites)| {
        let (home_chunk, definition) = find_global(document, chunk.section(), callee)?;
        Some(CallEdge { function: build_outline_item(home_chunk, definition)?, call_ranges: sites })
    });
    calls.sorted_by_key(|calls| calls.call_ranges[0].start()).collect()
}

/// Returns the direct calls in the function `definition`, in order.
fn find_call_sites(chunk: Chunk, definition: &Definition) -> Vec<CallSite> {
    match chunk.document().language() {
        Language::Llvm => llvm::find_call_sites(chunk, definition),
        Language::Fir => fir::find_call_sites(chunk, definition),
    }
}
