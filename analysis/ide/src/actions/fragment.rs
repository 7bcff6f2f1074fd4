//! The fix that turns a fragment into a module that LLVM accepts.

use irlens_base::{
    Diagnostic, Edit, Name, Symbol, TextRange, TextSize,
    wording::{capitalize, format_list},
};
use irlens_db::{Chunk, Document, ModuleSection};
use irlens_llvm::{Module, Type, UNDEFINED_TYPE};
use irlens_syntax::ll::{Cursor, SyntaxKind as S, quote};
use irlens_verify::{UNDEFINED_COMDAT, UNDEFINED_GLOBAL, UNDEFINED_METADATA};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Action, ActionEffect, ActionKind,
    placeholder_types::PlaceholderTypes,
    undefined::{format_function_declaration, format_variable},
};
use crate::{
    cursor::llvm::CursorContext,
    fragments::{PASTED_FRAGMENT, is_demangled_name, missing::find_missing_symbols},
};

/// The fix is never safe: quoted names are not the linker's, and placeholder layouts are guesses.
pub(super) fn add_fragment_fix(
    cursor: &CursorContext,
    diagnostic: &Diagnostic,
    actions: &mut Vec<Action>,
) {
    if diagnostic.code != &PASTED_FRAGMENT {
        return;
    }
    let diagnostics = cursor.chunk.section().chunks().flat_map(Chunk::diagnostics);
    let has_code = |code| diagnostics.clone().any(|diagnostic| diagnostic.code == code);
    let steps = [
        (diagnostics.clone().any(is_demangled_name), "quote the demangled names"),
        (has_code(&UNDEFINED_GLOBAL) || has_code(&UNDEFINED_COMDAT), "declare the missing globals"),
        (has_code(&UNDEFINED_TYPE), "define placeholder types"),
        (has_code(&UNDEFINED_METADATA), "remove the uses of missing metadata"),
    ];
    let steps =
        steps.into_iter().filter_map(|(applies, step)| applies.then_some(step)).collect_vec();
    let change = ActionEffect::LazyEdits(Box::new(|document| Ok(complete_module(document))));
    let action = Action::new(capitalize(format_list(&steps)), ActionKind::QuickFix, change);
    actions.push(Action { preferred: true, ..action });
}

fn complete_module(document: &Document) -> Vec<Edit> {
    let section = document.get_chunk_at(0.into()).section();
    let module = &section.module();
    let mut completer = ModuleCompleter::new(module, section);
    for chunk in section.chunks() {
        let parse = chunk.get_ll_parse(TextRange::up_to(chunk.range().len()));
        parse.root().children().for_each(|item| completer.visit_item(chunk, item));
    }
    completer.finish(document)
}

struct ModuleCompleter<'a> {
    module: &'a Module<'a>,
    /// The ranges of the demangled names, in the document.
    demangled_ranges: FxHashSet<TextRange>,
    /// The number of visited definitions of each demangled name.
    definition_counts: FxHashMap<Symbol, usize>,
    missing_symbols: Vec<Symbol>,
    /// The start of the first item that is no target line.
    first_item_start: Option<TextSize>,
    edits: Vec<Edit>,
}

impl<'a> ModuleCompleter<'a> {
    fn new(module: &'a Module<'a>, section: ModuleSection) -> Self {
        let demangled_ranges = section.chunks().flat_map(|chunk| {
            let names =
                chunk.diagnostics().iter().filter(|diagnostic| is_demangled_name(diagnostic));
            names.map(move |name| name.range + chunk.start())
        });
        ModuleCompleter {
            module,
            demangled_ranges: demangled_ranges.collect(),
            definition_counts: FxHashMap::default(),
            missing_symbols: Vec::new(),
            first_item_start: None,
            edits: Vec::new(),
        }
    }

    fn visit_item(&mut self, chunk: Chunk, item: Cursor) {
        if !matches!(item.kind(), S::SourceFilename | S::TargetTriple | S::DataLayout) {
            self.first_item_start.get_or_insert(chunk.start() + item.range().start());
        }
        self.missing_symbols.extend(find_missing_symbols(self.module, item));

        // A later definition of a demangled name is another variant of a constructor or destructor.
        let name_token = item.find_child(S::GlobalName).or(item.find_child(S::ComdatName));
        let mut defined_name = name_token.map(|token| Name::from_token(token.text()));
        let demangled_token = name_token.filter(|token| self.is_demangled(chunk, *token));
        if let (Some(token), Some(name)) = (demangled_token, defined_name) {
            let is_comdat = item.kind() == S::ComdatDef;
            let symbol = if is_comdat { Symbol::Comdat(name) } else { Symbol::Global(name) };
            let count = self.definition_counts.entry(symbol).or_default();
            let is_self_alias = item.kind() == S::Alias
                && item
                    .find_child(S::Operand)
                    .is_some_and(|aliasee| aliasee.text().ends_with(token.text()));
            if is_self_alias || (*count > 0 && (is_comdat || item.find_child(S::Body).is_none())) {
                return self.delete_line(chunk, item.range());
            }
            if *count > 0 {
                defined_name = Some(Name::new(&format!("{name}.{count}")));
            }
            *count += 1;
        }
        if item
            .find_child(S::ComdatRef)
            .is_some_and(|comdat| comdat.find_child(S::ComdatName).is_none())
        {
            let comdat = defined_name.map(Symbol::Comdat);
            self.missing_symbols.extend(comdat.filter(|&comdat| !self.module.is_defined(comdat)));
        }

        let mut previous_end = item.range().start();
        let (mut deleted_end, mut comma_start) = (previous_end, None);
        for node in item.descendants() {
            if node.range().start() < deleted_end {
                continue;
            }
            let lacks_metadata = || {
                find_missing_symbols(self.module, node)
                    .any(|symbol| matches!(symbol, Symbol::Metadata(_)))
            };
            match node.kind() {
                S::Attachment if lacks_metadata() => {
                    deleted_end = node.range().end();
                    let range =
                        TextRange::new(comma_start.take().unwrap_or(previous_end), deleted_end);
                    self.edits.push(Edit::delete(range + chunk.start()));
                    previous_end = deleted_end;
                }
                S::Inst if is_metadata_only(self.module, node) => {
                    deleted_end = node.range().end();
                    self.delete_line(chunk, node.range());
                }
                S::GlobalName | S::ComdatName if self.is_demangled(chunk, node) => {
                    let (sigil, name) = node.text().split_at(1);
                    let is_definition =
                        demangled_token.is_some_and(|token| token.range() == node.range());
                    let name =
                        defined_name.filter(|_| is_definition).map_or(name, |name| name.as_str());
                    let spelling = format!("{sigil}{}", quote(name.as_bytes()));
                    self.edits.push(Edit::replace(node.range() + chunk.start(), spelling));
                }
                _ => {}
            }
            if node.is_token() {
                comma_start = (node.kind() == S::Comma).then_some(previous_end);
                previous_end = node.range().end();
            }
        }
    }

    fn is_demangled(&self, chunk: Chunk, token: Cursor) -> bool {
        self.demangled_ranges.contains(&(token.range() + chunk.start()))
    }

    /// Deletes `range`, and its line if the line is otherwise blank.
    fn delete_line(&mut self, chunk: Chunk, range: TextRange) {
        let before = chunk.text()[..range.start().into()].trim_end_matches([' ', '\t']);
        let after =
            chunk.text()[range.end().into()..].split_inclusive('\n').next().unwrap_or_default();
        let is_alone = before.ends_with('\n') && after.trim().is_empty();
        let line = TextRange::new(TextSize::of(before), range.end() + TextSize::of(after));
        self.edits.push(Edit::delete(if is_alone { line } else { range } + chunk.start()));
    }

    fn finish(mut self, document: &Document) -> Vec<Edit> {
        let newline = document.line_ending();
        let placeholders = PlaceholderTypes::from_module(self.module);
        let mut declarations = self.infer_declarations();
        let (mut header, mut footer) = (String::new(), String::new());
        // Numbered globals must be in ascending order.
        let get_number =
            |symbol: &Symbol| if let Symbol::Global(name) = symbol { name.number() } else { None };
        for symbol in self.missing_symbols.iter().copied().unique().sorted_by_key(get_number) {
            match symbol {
                Symbol::Type(name) => {
                    let body = placeholders.format_body(name);
                    header += &format!(
                        "{symbol} = type {body} ; placeholder: the real layout is unknown{newline}"
                    );
                }
                Symbol::Comdat(name) => {
                    header += &format!("{} = comdat any{newline}", Symbol::Comdat(quote_name(name)))
                }
                Symbol::Global(name) => {
                    let quoted = Symbol::Global(quote_name(name));
                    footer += &declarations
                        .remove(&name)
                        .unwrap_or_else(|| format!("{quoted} = external global i8"));
                    footer += newline;
                }
                _ => {}
            }
        }
        if !header.is_empty() {
            let start = self.first_item_start.unwrap_or_default();
            self.edits.insert(0, Edit::insert(start, header + newline));
        }
        if !footer.is_empty() {
            self.edits.push(Edit::insert(document.end(), format!("{newline}{footer}")));
        }
        self.edits
    }

    /// The declaration of each undefined global: from a call, else from a load or store, else from
    /// the address space of any other use.
    fn infer_declarations(&self) -> FxHashMap<Name, String> {
        let module = self.module;
        let is_missing = |name: &Name| module.get_global(*name).is_none();
        let to_symbol = |name| Symbol::Global(quote_name(name));
        let bodies = || module.iter_globals().map(|global| &global.body);
        let instructions = || bodies().flat_map(|body| body.insts());
        let other_uses = bodies().flat_map(|body| body.values()).filter_map(|value| {
            let name = value.as_global().filter(is_missing)?;
            Some((name, format_variable(to_symbol(name), value.ty(), Type::I8)))
        });
        let personalities = module.iter_globals().filter_map(|global| {
            let name =
                global.body.get_value(global.personality?.value).as_global().filter(is_missing)?;
            Some((name, format!("declare {} {}(...)", Type::I32, to_symbol(name))))
        });
        let accesses = instructions().filter_map(|inst| {
            let (pointer, ty) = inst.accessed_pointer_and_type()?;
            let name = pointer.as_global().filter(is_missing)?;
            Some((name, format_variable(to_symbol(name), pointer.ty(), ty)))
        });
        let calls = instructions().filter_map(|inst| {
            let call = inst.as_call()?;
            let name = call.callee_name().filter(is_missing)?;
            Some((name, format_function_declaration(module, call, to_symbol(name))?))
        });
        other_uses.chain(personalities).chain(accesses).chain(calls).collect()
    }
}

/// A demangled name in quotes. Any other name is returned as it is.
fn quote_name(name: Name) -> Name {
    if name.starts_with('"') || name.number().is_some() {
        name
    } else {
        Name::new(&quote(name.as_bytes()))
    }
}

/// Whether `instruction` has no result and takes missing metadata as an operand: a debug record, or
/// a call such as `llvm.dbg.value` or `llvm.experimental.noalias.scope.decl`.
fn is_metadata_only(module: &Module, instruction: Cursor) -> bool {
    let mut operands = instruction.children().filter(|child| child.kind() != S::Attachment);
    instruction.find_child(S::Equals).is_none()
        && operands.any(|operand| {
            let mut tokens =
                operand.descendants().chain([operand]).filter(|child| child.kind() == S::MdId);
            tokens.any(|token| {
                token.text()[1..]
                    .trim_start()
                    .parse()
                    .is_ok_and(|number| !module.is_defined(Symbol::Metadata(number)))
            })
        })
}
