//! References to globals, blocks of other functions, comdats, metadata and summary entries.

use std::borrow::Cow;

use irlens_base::{Code, Diagnostics, Edit, LoweredChunk, Name, Symbol, TextRange, code};
use irlens_llvm::{
    BlockId, Body, Global, GlobalFlags, GlobalKind, Items, MdValue, Module, OutOfLineValue,
    SyntheticSymbol, Type, Value, ValueId, ValueKind,
    intrinsics::{is_reserved, may_be_undeclared},
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::special_globals;
use crate::error::{RecordErrors, VerifierError, VerifierResult, ensure};

code! {
    /// The module neither defines nor declares this global. Only a known intrinsic may be called
    /// without a declaration.
    UNDEFINED_GLOBAL = "undefined-global", Error, ll:
        "define void @f() {\n  call void @g()\n  ret void\n}";

    /// No `$name = comdat ...` defines this comdat. A bare `comdat` means the one with the global's
    /// own name.
    UNDEFINED_COMDAT = "undefined-comdat", Error, ll: "@g = linkonce_odr global i8 0, comdat";

    /// No `!N = ...` defines this metadata node.
    UNDEFINED_METADATA = "undefined-metadata", Error, ll: "!flags = !{!0}";

    /// No `^N = ...` defines this summary entry.
    UNDEFINED_SUMMARY = "undefined-summary", Error, ll:
        "^0 = typeidCompatibleVTable: (name: \"t\", summary: ((offset: 16, ^7)))";

    /// A global is a pointer into the address space where it is defined, and is used as a pointer
    /// into another. An `addrspacecast` converts it.
    GLOBAL_ADDRESS_SPACE = "global-address-space", Error, ll:
        "@g = addrspace(1) global i8 0\n@p = global ptr @g";

    /// `blockaddress` needs a function that the module defines, and a block of it other than the
    /// entry. `dso_local_equivalent` needs a function.
    CODE_ADDRESS = "code-address", Error, ll:
        "@p = global ptr blockaddress(@f, %entry)\ndefine void @f() {\nentry:\n  ret void\n}";
}

pub(super) fn check_references<'a>(
    module: &'a Module<'a>,
    lowered: &'a LoweredChunk,
    diagnostics: &mut Diagnostics,
) {
    let items: &Items = module.get_items(lowered);
    let mut checker = ReferenceChecker { module, lowered, blocks: FxHashMap::default() };
    for global in &items.globals {
        checker.check_body(&global.body, diagnostics);
        if let Some((name, range)) = global.comdat {
            diagnostics.record_result(checker.check_defined(Symbol::Comdat(name), range));
        }
    }
    checker.check_body(&items.metadata, diagnostics);
    for &(symbol, range) in &items.summary_references {
        diagnostics.record_result(checker.check_defined(symbol, range));
    }
}

/// Whether `code` reports an undefined symbol. The message of such a diagnostic depends only on the
/// symbol.
pub fn is_missing_symbol(code: &Code) -> bool {
    [
        &UNDEFINED_GLOBAL,
        &UNDEFINED_COMDAT,
        &UNDEFINED_METADATA,
        &UNDEFINED_SUMMARY,
        &irlens_llvm::UNDEFINED_TYPE,
    ]
    .contains(&code)
}

struct ReferenceChecker<'a> {
    module: &'a Module<'a>,
    lowered: &'a LoweredChunk,
    /// Caches the blocks, by label, of each function that a `blockaddress` references.
    blocks: FxHashMap<Name, FxHashMap<Cow<'a, str>, BlockId>>,
}

impl<'a> ReferenceChecker<'a> {
    fn check_body(&mut self, body: &'a Body, diagnostics: &mut Diagnostics) {
        // A body has one value per global, so filter the values before searching for their
        // references.
        let mut candidates: FxHashSet<ValueId> =
            body.values().filter(|&value| self.needs_check(value)).map(|value| value.id).collect();
        if !candidates.is_empty() {
            let mut references: Vec<_> =
                body.all_operands().iter().map(|operand| (operand.value, operand.range)).collect();
            references.sort_by_key(|(_, range)| range.start());
            let operand_count = references.len();
            references.extend(
                body.all_md_operands().filter_map(|md| Some((md.as_value()?.id, md.range()))),
            );
            // The nodes of a chunk share one body, but each is an item of its own.
            let is_single_item = !std::ptr::eq(body, self.metadata());
            for (index, (id, range)) in references.into_iter().enumerate() {
                if !(if is_single_item { candidates.remove(&id) } else { candidates.contains(&id) })
                {
                    continue;
                }
                let value = body.get_value(id);
                if diagnostics.record_result(self.check_reference(value, range))
                    && is_single_item
                    && index < operand_count
                {
                    diagnostics.record_result(self.check_use(value, range));
                }
            }
        }
        for md in body.all_md_operands() {
            if let MdValue::Ref(number) = md.get() {
                diagnostics.record_result(self.check_defined(Symbol::Metadata(number), md.range()));
            }
        }
    }

    fn metadata(&self) -> &'a Body {
        &self.module.get_items(self.lowered).metadata
    }

    #[inline]
    fn needs_check(&self, value: Value) -> bool {
        match value.kind() {
            ValueKind::Global(name) => {
                let space = self.module.get_global(name).map(|global| global.address_space);
                space != value.ty().address_space() || special_globals::is_special_global(name)
            }
            ValueKind::DsoLocalEquivalent(_) | ValueKind::NoCfi(_) => true,
            _ => matches!(value.as_out_of_line(), Some(OutOfLineValue::BlockAddress { .. })),
        }
    }

    #[inline]
    fn check_defined(&self, symbol: Symbol, range: TextRange) -> VerifierResult {
        if self.module.is_defined(symbol) || self.module.env.is_incomplete {
            return Ok(());
        }
        Err(create_undefined_error(symbol, range))
    }

    fn check_reference(&mut self, value: Value, range: TextRange) -> VerifierResult {
        let name = match (value.kind(), value.as_out_of_line()) {
            (ValueKind::Global(name) | ValueKind::NoCfi(name), _)
            | (ValueKind::DsoLocalEquivalent(name), _)
            | (_, Some(&OutOfLineValue::BlockAddress { function: name, .. })) => name,
            _ => return Ok(()),
        };
        let Some(global) = self.module.get_global(name) else {
            let is_implied = value.as_global().is_some() && may_be_undeclared(name)
                || name.number().is_some()
                    && self.module.is_defined(SyntheticSymbol::UnnamedGlobal.into());
            return if is_implied {
                Ok(())
            } else {
                self.check_defined(Symbol::Global(name), range)
            };
        };
        if global.flags.contains(GlobalFlags::BROKEN) {
            return Ok(());
        }
        check_address_space(value, global, range)?;
        if let ValueKind::DsoLocalEquivalent(_) = value.kind() {
            ensure!(
                global.value_type.signature().is_some(),
                CODE_ADDRESS,
                range,
                "invalid `dso_local_equivalent` operand `@{name}`: expected a function, or an alias or ifunc of function type"
            );
        }
        self.resolve_block_address(value, range).map(drop)
    }

    /// Checks the rules that do not apply to a reference in metadata.
    fn check_use(&mut self, value: Value, range: TextRange) -> VerifierResult {
        if let Some(name) = value.as_global() {
            return special_globals::check_use(self.module, name, range);
        }
        ensure!(
            self.resolve_block_address(value, range)? != Some(BlockId::ENTRY),
            CODE_ADDRESS,
            range,
            "`blockaddress` cannot refer to the entry block"
        );
        Ok(())
    }

    fn resolve_block_address(
        &mut self,
        value: Value,
        range: TextRange,
    ) -> VerifierResult<Option<BlockId>> {
        let Some(&OutOfLineValue::BlockAddress { function: name, block, block_range }) =
            value.as_out_of_line()
        else {
            return Ok(None);
        };
        let is_valid = |global: &&Global| {
            !global.flags.intersects(GlobalFlags::BROKEN | GlobalFlags::BROKEN_CODE)
        };
        let Some(function) = self.module.get_global_with_body(name).filter(is_valid) else {
            return Ok(None);
        };
        ensure!(
            function.kind == GlobalKind::Function && function.is_definition(),
            CODE_ADDRESS,
            range,
            "invalid `blockaddress` operand `@{name}`: expected a function definition"
        );
        let blocks = self.blocks.entry(name).or_insert_with(|| {
            let body = &function.body;
            body.blocks().filter_map(|block| Some((body.get_label(block).name()?, block))).collect()
        });
        let Some(&block_id) = blocks.get(&*block.text()) else {
            let message = format!("`@{name}` has no block `%{block}`");
            let error = VerifierError::new(&CODE_ADDRESS, block_range, message);
            return Err(error.with_related(Symbol::Global(name), "defined here"));
        };
        ensure!(
            block.number().is_none()
                || std::ptr::eq(&function.body, value.body)
                || self.module.resolver.is_defined_after(
                    Symbol::Global(name),
                    self.lowered,
                    range.start()
                ),
            CODE_ADDRESS,
            block_range,
            "`blockaddress` cannot refer to the numbered block `%{block}` after the definition of `@{name}`; give the block a name"
        );
        Ok(Some(block_id))
    }
}

#[cold]
fn create_undefined_error(symbol: Symbol, range: TextRange) -> VerifierError {
    let (code, hint) = match symbol {
        Symbol::Comdat(_) => (&UNDEFINED_COMDAT, format!("; add `{symbol} = comdat any`")),
        Symbol::Metadata(_) => (&UNDEFINED_METADATA, String::new()),
        Symbol::Summary(_) => (&UNDEFINED_SUMMARY, String::new()),
        Symbol::Global(name) if is_reserved(name) => {
            (&UNDEFINED_GLOBAL, ", and LLVM has no such intrinsic".into())
        }
        _ => (&UNDEFINED_GLOBAL, " or declared".into()),
    };
    VerifierError::new(code, range, format!("`{symbol}` is not defined{hint}"))
}

fn check_address_space(value: Value, global: &Global, range: TextRange) -> VerifierResult {
    let (name, actual, expected) =
        (global.name, value.ty(), Type::new_pointer(global.address_space));
    if actual == expected {
        return Ok(());
    }
    let message = format!("`@{name}` has type `{expected}`, but is used here as `{actual}`");
    let error = VerifierError::new(&GLOBAL_ADDRESS_SPACE, range, message).with_related(
        Symbol::Global(name),
        format!("defined in address space {}", global.address_space),
    );
    let reference_text = &value.body.text[range];
    if !reference_text.starts_with('@') {
        return Err(error);
    }
    let cast = format!("addrspacecast ({expected} {reference_text} to {actual})");
    Err(error.suggest_edit("Convert it with `addrspacecast`", Edit::replace(range, cast)))
}
