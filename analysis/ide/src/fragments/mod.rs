//! Pasted fragments: the text that Compiler Explorer shows, or Julia's `@code_llvm`.
//!
//! Such a text has one cause for many errors, so they are replaced by one diagnostic.

pub(crate) mod missing;

use irlens_base::{
    Code, Diagnostic, SYNTAX, Severity, Symbol, code,
    wording::{format_count, format_list},
};
use irlens_db::{Chunk, Document, Language, ModuleSection, SectionKind};
use irlens_llvm::{AttrValue, Global, GlobalFlags, UNDEFINED_TYPE};
use irlens_syntax::ll::DEMANGLED_NAME_MESSAGE;
use irlens_verify::{UNDEFINED_COMDAT, UNDEFINED_GLOBAL, UNDEFINED_METADATA};
use itertools::Itertools;
use rustc_hash::FxHashSet;

code! {
    /// The text is a fragment of a module, as Compiler Explorer or Julia's `@code_llvm` prints it:
    /// names are demangled, or types, declarations and metadata are filtered out. LLVM rejects it.
    /// irlens reads what is there, and treats the rest as unknown. The fix quotes the names and
    /// declares what is missing.
    ///
    /// It is an error if definitions are missing from a text that has a `target` line, since that
    /// may be a truncated file. `--plain` reports each of LLVM's errors instead.
    PASTED_FRAGMENT = "pasted-fragment", Info, ll:
        "define void @geo::reset(int*)(ptr %p) #0 {\n  store i32 0, ptr %p, !tbaa !5\n  ret void\n}";
}

/// The codes of missing definitions, each with the noun for what is missing.
static MISSING_KINDS: [(&Code, &str); 4] = [
    (&UNDEFINED_TYPE, "type"),
    (&UNDEFINED_GLOBAL, "declaration"),
    (&UNDEFINED_COMDAT, "comdat"),
    (&UNDEFINED_METADATA, "metadata node"),
];

/// A module that is a pasted fragment.
pub(crate) struct Fragment<'a> {
    /// The chunk of the first replaced error, to which the range of `diagnostic` is relative.
    pub(super) chunk: Chunk<'a>,
    pub(super) diagnostic: Diagnostic,
    pub(super) severity: Severity,
    /// The codes of the missing definitions that a filter explains.
    filtered_codes: Vec<&'static Code>,
    /// The start of each demangled name, in the document.
    demangled_starts: FxHashSet<u32>,
}

/// Whether `diagnostic` may be caused by a fragment. A cheap precondition for [`Fragment::from_document`].
pub(crate) fn may_indicate_fragment(diagnostic: &Diagnostic) -> bool {
    is_demangled_name(diagnostic) || irlens_verify::is_missing_symbol(diagnostic.code)
}

pub(crate) fn is_demangled_name(diagnostic: &Diagnostic) -> bool {
    diagnostic.code == &SYNTAX && diagnostic.message == DEMANGLED_NAME_MESSAGE
}

impl<'a> Fragment<'a> {
    /// A lit test, a pass log, and a file read with `--plain` are never fragments.
    pub(super) fn from_document(document: &'a Document) -> Option<Fragment<'a>> {
        let section = document
            .sections()
            .exactly_one()
            .ok()
            .filter(|section| section.kind() == SectionKind::Start)?;
        if document.language() != Language::Llvm
            || document.options().plain
            || !document.lit_script().is_empty()
        {
            return None;
        }
        let diagnostics = || {
            section.chunks().flat_map(|chunk| {
                chunk.diagnostics().iter().map(move |diagnostic| (chunk, diagnostic))
            })
        };
        let demangled =
            diagnostics().filter(|(_, diagnostic)| is_demangled_name(diagnostic)).collect_vec();
        let count_missing = |code: &Code| {
            diagnostics()
                .filter(|(_, diagnostic)| diagnostic.code == code)
                .unique_by(|(_, diagnostic)| &diagnostic.message)
                .count()
        };

        // Look for evidence that a tool removed definitions, rather than that a user mistyped a name.
        let contents = ModuleContents::from_section(section);
        let lacks_metadata = !contents.has_metadata && count_missing(&UNDEFINED_METADATA) > 1;
        let is_julia = contents.has_julia_function && !contents.has_target;
        let is_printed = !demangled.is_empty() || lacks_metadata || is_julia;
        let is_excerpt =
            contents.has_compiler_keyword && !contents.has_target && !contents.has_declaration;
        let lacks_groups = contents.uses_attribute_group && !contents.has_attribute_group;
        if !(is_printed || is_excerpt || lacks_groups) {
            return None;
        }
        let is_filtered = [
            !contents.has_type,
            !contents.has_declaration,
            !contents.has_comdat,
            !contents.has_metadata,
        ];
        let kinds = MISSING_KINDS.iter().zip(is_filtered).filter(|&((code, _), is_filtered)| {
            is_filtered || (is_printed && *code != &UNDEFINED_METADATA)
        });
        let counts = kinds.map(|(&(code, noun), _)| (code, noun, count_missing(code)));
        let counts = counts.filter(|&(_, _, count)| count > 0).collect_vec();
        let filtered_codes = counts.iter().map(|&(code, ..)| code).collect_vec();
        let (chunk, first) = diagnostics()
            .filter(|(_, diagnostic)| {
                is_demangled_name(diagnostic) || filtered_codes.contains(&diagnostic.code)
            })
            .min_by_key(|(chunk, diagnostic)| chunk.start() + diagnostic.range.start())?;

        let mut causes = Vec::new();
        if !demangled.is_empty() {
            causes.push("its names are demangled".to_owned());
        }
        if !counts.is_empty() {
            let mut missing =
                counts.iter().map(|&(_, noun, count)| format_count(count, noun)).collect_vec();
            missing.extend(lacks_groups.then(|| "its attribute groups".to_owned()));
            causes.push(format!("it lacks {}", format_list(&missing)));
        }
        let may_be_truncated = contents.has_target && !counts.is_empty();
        let origin = if is_julia {
            "a fragment of a module, as Julia's `@code_llvm` prints it"
        } else if may_be_truncated {
            "a filtered or truncated fragment of a module"
        } else {
            "a pasted fragment of a module, as Compiler Explorer shows it"
        };
        let message = format!("this is {origin}: {}, so LLVM rejects it", causes.join(" and "));
        Some(Fragment {
            chunk,
            diagnostic: Diagnostic::new(&PASTED_FRAGMENT, first.range, message),
            severity: if may_be_truncated { Severity::Error } else { PASTED_FRAGMENT.severity },
            filtered_codes,
            demangled_starts: demangled
                .iter()
                .map(|(chunk, diagnostic)| (chunk.start() + diagnostic.range.start()).into())
                .collect(),
        })
    }

    /// Whether the fragment's diagnostic replaces `diagnostic`, which belongs to `chunk`.
    pub(super) fn replaces(&self, chunk: Chunk, diagnostic: &Diagnostic) -> bool {
        // The variants of a constructor or destructor demangle to one name, which is then redefined.
        let is_at_demangled_name = diagnostic.code.severity == Severity::Error
            && self.demangled_starts.contains(&(chunk.start() + diagnostic.range.start()).into());
        is_at_demangled_name || self.filtered_codes.contains(&diagnostic.code)
    }
}

/// Whether `document` is a pasted fragment, whose errors are reported as one diagnostic.
pub fn is_fragment(document: &Document) -> bool {
    Fragment::from_document(document).is_some()
}

/// The kinds of items that a module has.
#[derive(Default)]
struct ModuleContents {
    has_target: bool,
    has_type: bool,
    has_comdat: bool,
    has_metadata: bool,
    has_attribute_group: bool,
    has_declaration: bool,
    has_julia_function: bool,
    /// A function is `dso_local` or `unnamed_addr`, which is rare in handwritten IR.
    has_compiler_keyword: bool,
    uses_attribute_group: bool,
}

impl ModuleContents {
    fn from_section(section: ModuleSection) -> ModuleContents {
        let mut contents = ModuleContents::default();
        for chunk in section.chunks() {
            for definition in chunk.lowered().into_iter().flat_map(|lowered| &lowered.definitions) {
                match definition.symbol {
                    Symbol::DataLayout | Symbol::Triple => contents.has_target = true,
                    Symbol::Type(_) => contents.has_type = true,
                    Symbol::Comdat(_) => contents.has_comdat = true,
                    Symbol::Metadata(_) => contents.has_metadata = true,
                    Symbol::AttributeGroup(_) => contents.has_attribute_group = true,
                    _ => {}
                }
            }
            chunk
                .globals()
                .filter(|global| global.is_function())
                .for_each(|function| contents.add_function(function));
        }
        contents
    }

    fn add_function(&mut self, function: &Global) {
        const JULIA_PREFIXES: [&str; 4] = ["julia_", "japi1_", "japi3_", "jfptr_"];
        let keywords =
            GlobalFlags::DSO_LOCAL | GlobalFlags::UNNAMED_ADDR | GlobalFlags::LOCAL_UNNAMED_ADDR;
        let text = function.name.text();
        let name = text.trim_prefix('"');
        self.has_declaration |= !function.is_definition();
        self.has_julia_function |= JULIA_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
        self.has_compiler_keyword |= function.flags.intersects(keywords);
        self.uses_attribute_group |= function
            .attributes()
            .iter()
            .any(|attribute| matches!(*attribute.value, AttrValue::Group(_)));
    }
}
