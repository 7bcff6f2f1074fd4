//! The debug info in a function body: locations, and the calls that require one.

use irlens_base::{DependencyKind, Diagnostics, Edit, Fix, Symbol};
use irlens_llvm::{
    Call, DebugFormat, Global, Inst, Md, MdField, MdKind, MdNode, MdValue, Module, Opcode,
    SyntheticSymbol, cfg::FunctionAnalyses, intrinsics::is_reserved,
};
use irlens_target::VersionSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    CALL_WITHOUT_LOCATION, DEBUG_INFO, INVALID_DEBUG_INFO,
    accessors::{
        self, MAX_CHAIN_LENGTH, describe_node, find_enclosing_subprogram, get_unsigned_field,
    },
    records::DebugRecord,
    roots::DebugInfoRoots,
};
use crate::error::{VerifierResult, bail, ensure, resolve_node};

/// Checks the instructions of one function, in order.
pub(crate) struct DebugInfoChecker<'a> {
    pub(super) module: &'a Module<'a>,
    pub(super) global: &'a Global,
    /// The function's own `!dbg`.
    pub(super) subprogram: Option<MdNode<'a>>,
    /// The variable that describes each argument, by its number.
    pub(super) arguments: FxHashMap<u64, MdNode<'a>>,
    /// Caches the enclosing subprogram of each numbered scope.
    scopes: FxHashMap<u32, Option<MdNode<'a>>>,
    /// The numbers of the locations and `inlinedAt:` nodes that are already checked.
    visited_locations: FxHashSet<u32>,
    /// The subprograms of other functions for which a location was already reported.
    reported_subprograms: FxHashSet<MdNode<'a>>,
    /// For each `DebugFormat`, whether this function has used it yet.
    used_formats: [bool; 2],
    follows_record: bool,
}

impl<'a> DebugInfoChecker<'a> {
    pub(crate) fn new(function: &FunctionAnalyses<'a>) -> Self {
        let module = function.module;
        let attached =
            function.global.get_attachment("dbg").and_then(|md| resolve_node(module, md).ok());
        DebugInfoChecker {
            module,
            global: function.global,
            subprogram: attached
                .filter(|node| node.kind() == MdKind::DISubprogram && node.is_distinct()),
            arguments: FxHashMap::default(),
            scopes: FxHashMap::default(),
            visited_locations: FxHashSet::default(),
            reported_subprograms: FxHashSet::default(),
            used_formats: [false; 2],
            follows_record: false,
        }
    }

    #[inline]
    pub(crate) fn check_inst(&mut self, inst: Inst<'a>, diagnostics: &mut Diagnostics) {
        let is_record = inst.opcode().is_debug_record();
        if std::mem::replace(&mut self.follows_record, is_record) && inst.opcode() == Opcode::Phi {
            diagnostics.report(&DEBUG_INFO, inst.range(), "a debug record cannot precede a phi");
        }
        let mut has_location = false;
        for attachment in inst.attachments() {
            let mut code = &DEBUG_INFO;
            let result = match attachment.kind() {
                "dbg" => {
                    has_location = true;
                    if self.reject_non_location(attachment.md(), diagnostics) {
                        continue;
                    }
                    let result = self.check_location(attachment.md());
                    if result.is_err() && self.is_fatal_location(attachment.md()) {
                        code = &INVALID_DEBUG_INFO;
                    }
                    result
                }
                "DIAssignID" => check_assign_id(inst),
                "llvm.loop" => self.check_loop(attachment.md()),
                _ => continue,
            };
            if let Err(error) = result {
                error.report(code, attachment.range(), diagnostics);
            }
        }
        if let Some(format) = DebugFormat::from_inst(inst) {
            self.check_format(format, inst, diagnostics);
        }
        if is_record
            && let Some(location) = inst.record_operands().last()
            && self.reject_non_location(location, diagnostics)
        {
            return;
        }
        if let Some(record) = DebugRecord::from_inst(inst) {
            if let Err(error) = self.check_record(&record) {
                error.report(&DEBUG_INFO, inst.range(), diagnostics);
            }
        } else if !has_location && let Some(call) = inst.as_call() {
            self.check_call_without_location(call, diagnostics);
        }
    }

    /// Returns the subprogram that encloses the `scope:` of a location, variable or label.
    pub(super) fn find_enclosing_subprogram(&mut self, node: MdNode<'a>) -> Option<MdNode<'a>> {
        let module = self.module;
        let MdValue::Ref(scope) = node.get_field(MdField::Scope)?.get() else {
            return find_enclosing_subprogram(module, node);
        };
        *self.scopes.entry(scope).or_insert_with(|| find_enclosing_subprogram(module, node))
    }

    fn mark_visited(&mut self, md: Md) -> bool {
        let MdValue::Ref(number) = md.get() else { return true };
        self.visited_locations.insert(number)
    }

    /// Reports `md` if it is no `!DILocation`, which LLVM 23's parser rejects where earlier releases
    /// strip the debug info. Returns whether that is an error in the module's range.
    fn reject_non_location(&self, md: Md<'a>, diagnostics: &mut Diagnostics) -> bool {
        const REJECTED_BY: VersionSet = VersionSet::since(23);
        let is_repeated =
            matches!(md.get(), MdValue::Ref(number) if self.visited_locations.contains(&number));
        if is_repeated
            || self.module.get_node_kind(md).is_none_or(|kind| kind == MdKind::DILocation)
        {
            return false;
        }
        let message = "invalid debug location: expected a `!DILocation`";
        diagnostics
            .report(&INVALID_DEBUG_INFO, md.range(), message)
            .restrict_to_versions(REJECTED_BY);
        self.module.env.versions.is_error(REJECTED_BY)
    }

    /// Whether LLVM rejects the module for the location `md`, instead of stripping the debug info.
    fn is_fatal_location(&self, md: Md<'a>) -> bool {
        let chain = std::iter::successors(self.module.get_node(md), |&location| {
            self.module.get_node(accessors::get_non_null_field(location, MdField::InlinedAt)?)
        });
        chain.take(MAX_CHAIN_LENGTH).skip(1).any(has_no_scope)
            && DebugInfoRoots::new(self.module).has_debug_info_version()
    }

    pub(super) fn check_location(&mut self, md: Md<'a>) -> VerifierResult {
        if !self.mark_visited(md) {
            return Ok(());
        }
        let mut location = resolve_node(self.module, md)?;
        ensure!(
            location.kind() == MdKind::DILocation,
            "invalid `!dbg` attachment {} on an instruction: expected a `!DILocation`",
            describe_node(location)
        );
        if get_unsigned_field(location, MdField::AtomGroup) != 0 {
            ensure!(
                self.find_enclosing_subprogram(location).is_none_or(
                    |subprogram| get_unsigned_field(subprogram, MdField::KeyInstructions) != 0
                ),
                "a location with `atomGroup` needs `keyInstructions: true` on its subprogram"
            );
        }

        // The outermost location of the `inlinedAt:` chain must be in the function's subprogram.
        let Some(subprogram) = self.subprogram else { return Ok(()) };
        for _ in 0..MAX_CHAIN_LENGTH {
            let Some(call_site) = accessors::get_non_null_field(location, MdField::InlinedAt)
            else {
                break;
            };
            if !self.mark_visited(call_site) {
                return Ok(());
            }
            location = resolve_node(self.module, call_site)?;
            ensure!(
                !has_no_scope(location),
                "invalid node {} in the `inlinedAt:` chain of this location: expected a `!DILocation`",
                describe_node(location)
            );
        }
        if location.kind() != MdKind::DILocation {
            return Ok(());
        }
        match self.find_enclosing_subprogram(location) {
            Some(other) if other != subprogram && self.reported_subprograms.insert(other) => bail!(
                "this location's scope is in the subprogram {}, but the function's subprogram is {}; inlined code needs `inlinedAt:`",
                describe_node(other),
                describe_node(subprogram)
            ),
            _ => Ok(()),
        }
    }

    fn check_loop(&mut self, id: Md<'a>) -> VerifierResult {
        if self.subprogram.is_none() {
            return Ok(());
        }
        let module = self.module;
        let mut locations = (resolve_node(module, id)?.operands())
            .filter(|&md| module.get_node_kind(md) == Some(MdKind::DILocation));
        locations.try_for_each(|location| self.check_location(location))
    }

    /// Checks that `format` matches the module's first debug record or `llvm.dbg.*` call.
    fn check_format(&mut self, format: DebugFormat, inst: Inst, diagnostics: &mut Diagnostics) {
        if std::mem::replace(&mut self.used_formats[format as usize], true) {
            return;
        }
        let first = self
            .module
            .resolver
            .resolve(SyntheticSymbol::DebugFormat.into(), DependencyKind::Existence);
        if first.is_some_and(|first| first.definition.class != format as u32) {
            let message = "a module cannot have both debug records and calls of `llvm.dbg.*`";
            diagnostics.report(&INVALID_DEBUG_INFO, inst.range(), message).add_related(
                Symbol::from(SyntheticSymbol::DebugFormat),
                "the other format is first used here",
            );
        }
    }

    fn check_call_without_location(&self, call: Call, diagnostics: &mut Diagnostics) {
        let Some(subprogram) = self.subprogram else { return };
        let Some(callee) = self.module.get_callee(call) else { return };
        if !callee.is_definition()
            || callee.linkage.is_interposable()
            || callee.get_attachment("dbg").is_none()
        {
            return;
        }
        let inst = call.inst;
        let message = format!(
            "`@{}` has debug info and may be inlined here, so this call needs a `!dbg` location",
            callee.name
        );
        let diagnostic = diagnostics.report(&CALL_WITHOUT_LOCATION, inst.range(), message);
        if let Some(scope) = subprogram.number() {
            let text = format!(", !dbg !DILocation(line: 0, scope: !{scope})");
            let edit = Edit::insert(inst.range().end(), text);
            diagnostic.add_fix(Fix::new_safe("Add a `!dbg` location with no line", [edit]));
        }
    }
}

fn check_assign_id(inst: Inst) -> VerifierResult {
    let callee = inst.as_call().and_then(Call::callee_name);
    ensure!(
        matches!(inst.opcode(), Opcode::Alloca | Opcode::Store) || callee.is_some_and(is_reserved),
        "`!DIAssignID` is not allowed on this `{}`: expected an `alloca`, a `store` or an intrinsic call",
        inst.opcode()
    );
    Ok(())
}

/// Whether the first operand of `node` is null. LLVM reads any `inlinedAt:` node as a location,
/// with that operand as its scope.
fn has_no_scope(node: MdNode) -> bool {
    use MdKind::*;
    match node.kind() {
        Tuple => node.get_operand(0).is_none_or(|first| matches!(first.get(), MdValue::Null)),
        DIBasicType | DISubroutineType | DIExpression | DINamespace => true,
        DIDerivedType | DICompositeType | DISubprogram => {
            accessors::get_non_null_field(node, MdField::File).is_none()
        }
        _ => false,
    }
}
