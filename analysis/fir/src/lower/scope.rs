//! The scoped symbol table of SSA value names.
//!
//! All names of a region are declared on entry, because a use may precede its definition in the
//! source. They conflict only with the names of enclosing regions whose definitions have been
//! visited.

use rustc_hash::FxHashMap;

use crate::DefId;

#[derive(Clone, Copy)]
struct Binding {
    def: DefId,
    /// The number of enclosing regions.
    depth: usize,
    is_visited: bool,
}

#[derive(Default)]
pub(super) struct Scope<'a> {
    names: FxHashMap<&'a str, Binding>,
    /// The binding that each declaration shadowed, to restore on region exit.
    shadowed: Vec<(&'a str, Option<Binding>)>,
    regions: Vec<RegionFrame>,
}

struct RegionFrame {
    shadowed_start: usize,
    /// Names defined at a lower depth may be shadowed.
    min_conflict_depth: usize,
}

/// Whether a region may define a name that an outer region has defined.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shadowing {
    Allowed,
    Forbidden,
}

impl<'a> Scope<'a> {
    pub(super) fn enter_region(&mut self, shadowing: Shadowing) {
        let inherited = self.regions.last().map_or(0, |outer| outer.min_conflict_depth);
        let min_conflict_depth =
            if shadowing == Shadowing::Allowed { self.regions.len() + 1 } else { inherited };
        self.regions.push(RegionFrame { shadowed_start: self.shadowed.len(), min_conflict_depth });
    }

    pub(super) fn exit_region(&mut self) {
        let Some(frame) = self.regions.pop() else { return };
        for (name, outer) in self.shadowed.drain(frame.shadowed_start..).rev() {
            match outer {
                Some(outer) => self.names.insert(name, outer),
                None => self.names.remove(name),
            };
        }
    }

    /// Binds `name` to `def`, and returns the conflicting definition, if any.
    pub(super) fn declare_value(&mut self, name: &'a str, def: DefId) -> Option<DefId> {
        let depth = self.regions.len();
        let outer = self.names.get(name).copied();
        if let Some(first) = outer.filter(|outer| outer.depth == depth) {
            return Some(first.def);
        }
        self.names.insert(name, Binding { def, depth, is_visited: false });
        self.shadowed.push((name, outer));
        let min_conflict_depth = self.regions.last()?.min_conflict_depth;
        outer
            .filter(|outer| outer.is_visited && outer.depth >= min_conflict_depth)
            .map(|outer| outer.def)
    }

    /// Records that lowering has visited the definition of `name`.
    pub(super) fn mark_visited(&mut self, name: &str) {
        if let Some(binding) = self.names.get_mut(name) {
            binding.is_visited = true;
        }
    }

    pub(super) fn find_definition(&self, name: &str) -> Option<DefId> {
        self.names.get(name).map(|binding| binding.def)
    }

    pub(super) fn is_visited(&self, name: &str) -> bool {
        self.names.get(name).is_some_and(|binding| binding.is_visited)
    }
}
