//! The named metadata that is the root of the debug info graph.

use std::cell::OnceCell;

use irlens_base::{DependencyKind, Diagnostics};
use irlens_llvm::{Items, Md, MdKind, MdNode, Module, SyntheticSymbol};
use rustc_hash::FxHashSet;

use super::{DEBUG_INFO, fields::COMPILE_UNIT};
use crate::error::{VerifierResult, ensure};

const COMPILE_UNITS_NAME: &str = "llvm.dbg.cu";
const DEBUG_INFO_VERSION: u64 = 3;

/// Each set is computed lazily; most chunks need neither.
pub(super) struct DebugInfoRoots<'a, 'm> {
    module: &'m Module<'a>,
    units: OnceCell<FxHashSet<MdNode<'a>>>,
    reachable_nodes: OnceCell<FxHashSet<MdNode<'a>>>,
}

impl<'a, 'm> DebugInfoRoots<'a, 'm> {
    pub(super) fn new(module: &'m Module<'a>) -> Self {
        DebugInfoRoots { module, units: OnceCell::new(), reachable_nodes: OnceCell::new() }
    }

    /// Whether the node is still reachable after LLVM has discarded the debug info.
    pub(super) fn is_reachable_after_stripping(&self, node: MdNode<'a>) -> bool {
        let reachable_nodes = self.reachable_nodes.get_or_init(|| {
            let lists = self
                .module
                .resolver
                .resolve_all(SyntheticSymbol::NamedMetadata.into(), DependencyKind::Interface);
            let mut worklist: Vec<Md> = Vec::new();
            for definition in lists {
                let items: &Items = self.module.get_items(definition.lowered);
                let list = &items.named_metadata[definition.definition.item as usize];
                if !list.is_debug_info() {
                    worklist.extend(list.iter_operands(items));
                }
            }
            let mut reachable_nodes = FxHashSet::default();
            while let Some(md) = worklist.pop() {
                let node = self.module.get_node(md).filter(|&node| reachable_nodes.insert(node));
                worklist.extend(node.into_iter().flat_map(MdNode::operands));
            }
            reachable_nodes
        });
        reachable_nodes.contains(&node)
    }

    #[inline]
    pub(super) fn check_unit(&self, node: MdNode<'a>) -> VerifierResult {
        if node.kind() != MdKind::DICompileUnit || self.module.env.is_incomplete {
            return Ok(());
        }
        let units = self.units.get_or_init(|| {
            self.module
                .iter_named_metadata(COMPILE_UNITS_NAME)
                .filter_map(|md| self.module.get_node(md))
                .collect()
        });
        ensure!(
            units.contains(&node),
            "this compile unit is not listed in `!{COMPILE_UNITS_NAME}`"
        );
        ensure!(
            self.has_debug_info_version() || !self.is_reachable_after_stripping(node),
            "without the module flag `Debug Info Version`, LLVM strips `!{COMPILE_UNITS_NAME}`, but other named metadata still references this compile unit"
        );
        Ok(())
    }

    /// Checks the named metadata whose names start with `llvm.dbg.`.
    pub(super) fn check_lists(&self, items: &'a Items, diagnostics: &mut Diagnostics) {
        for list in items.named_metadata.iter().filter(|list| list.name.starts_with("llvm.dbg.")) {
            if list.name.as_str() != COMPILE_UNITS_NAME {
                let message = format!(
                    "unrecognized named metadata `!{}` in the `llvm.dbg` namespace: expected `!{COMPILE_UNITS_NAME}`",
                    list.name
                );
                diagnostics.report(&DEBUG_INFO, list.name_range, message);
                continue;
            }
            for md in list.iter_operands(items) {
                if matches!(COMPILE_UNIT.contains_operand(self.module, md), Ok(false)) {
                    let message = format!(
                        "invalid `!{COMPILE_UNITS_NAME}` entry `{}`: expected {}",
                        md.text(),
                        COMPILE_UNIT.description
                    );
                    diagnostics.report(&DEBUG_INFO, md.range(), message);
                }
            }
            if list.iter_operands(items).next().is_some() && !self.has_debug_info_version() {
                let message = format!(
                    "LLVM discards all debug info unless `!llvm.module.flags` contains `!{{i32 2, !\"Debug Info Version\", i32 {DEBUG_INFO_VERSION}}}`"
                );
                diagnostics.report(&DEBUG_INFO, list.name_range, message);
            }
        }
    }

    /// Whether the module has the flag `Debug Info Version` with the current value. An unresolved
    /// flag counts as a match.
    pub(super) fn has_debug_info_version(&self) -> bool {
        let is_version = |flag: MdNode| {
            flag.get_operand(1)
                .and_then(Md::as_str)
                .is_some_and(|name| name == "Debug Info Version")
                && flag.get_operand(2).and_then(Md::as_uint) == Some(DEBUG_INFO_VERSION)
        };
        self.module.env.is_incomplete
            || (self.module.iter_named_metadata("llvm.module.flags")).any(|md| {
                self.module.get_node(md).is_none_or(|flag| flag.is_broken() || is_version(flag))
            })
    }
}
