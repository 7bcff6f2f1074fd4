//! A function's control flow: edges, dominators, loops and def-use lists.

use std::sync::OnceLock;

pub use irlens_base::graph::{Cfg, DominatorTree, Loop, LoopId, LoopInfo, RpoInterval};
use irlens_base::graph::{FlatMultimap, RpoIntervals, compute_rpo_intervals};

use crate::{BlockId, Body, Call, Global, Inst, InstId, Module, Opcode, Operand, Value, ValueId};

/// A function with its module and its graphs: the argument of every per-function analysis.
pub struct FunctionAnalyses<'a> {
    pub module: &'a Module<'a>,
    pub global: &'a Global,
    pub body: &'a Body,
    transient_graphs: FunctionGraphs,
    /// Used instead of `transient_graphs` if the caller has a cache.
    cached_graphs: Option<&'a FunctionGraphs>,
}

/// The graphs and indexes of one body, each built on first use. None may read the module, because
/// the database keeps them for as long as the body is unchanged.
#[derive(Default)]
pub struct FunctionGraphs {
    cfg: OnceLock<Cfg>,
    dominators: OnceLock<DominatorTree>,
    loops: OnceLock<LoopInfo>,
    rpo_intervals: OnceLock<RpoIntervals>,
    calls: OnceLock<Vec<InstId>>,
    has_suspend_point: OnceLock<bool>,
    uses: OnceLock<FlatMultimap<ValueId, (InstId, u32)>>,
    operand_indices: OnceLock<FlatMultimap<ValueId, u32>>,
}

/// One operand of one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use<'a> {
    pub inst: Inst<'a>,
    /// The operand's index in [`Inst::uses`].
    pub index: usize,
}

impl<'a> Use<'a> {
    pub fn operand(self) -> Operand {
        self.inst.uses().get_in_bounds(self.index)
    }

    /// For a phi, the block that the value comes from.
    pub fn incoming_block(self) -> Option<BlockId> {
        if self.inst.opcode() != Opcode::Phi {
            return None;
        }
        self.inst.get_operand(self.index + 1)?.as_block()
    }
}

impl<'a> FunctionAnalyses<'a> {
    /// Creates analyses whose graphs are dropped with them.
    pub fn new(module: &'a Module<'a>, global: &'a Global) -> Self {
        let (body, transient_graphs) = (&global.body, FunctionGraphs::default());
        FunctionAnalyses { module, global, body, transient_graphs, cached_graphs: None }
    }

    /// Creates analyses that read and fill `graphs`, which must not be shared with another body.
    pub fn with_graphs(
        module: &'a Module<'a>,
        global: &'a Global,
        graphs: &'a FunctionGraphs,
    ) -> Self {
        FunctionAnalyses { cached_graphs: Some(graphs), ..Self::new(module, global) }
    }

    #[inline]
    fn graphs(&self) -> &FunctionGraphs {
        self.cached_graphs.unwrap_or(&self.transient_graphs)
    }

    pub fn cfg(&self) -> &Cfg {
        self.graphs().cfg.get_or_init(|| build_cfg(self.body))
    }

    pub fn dominators(&self) -> &DominatorTree {
        self.graphs().dominators.get_or_init(|| DominatorTree::new(self.cfg()))
    }

    pub fn loops(&self) -> &LoopInfo {
        self.graphs().loops.get_or_init(|| LoopInfo::new(self.cfg(), self.dominators()))
    }

    pub fn get_rpo_interval(&self, block: BlockId) -> Option<RpoInterval> {
        self.graphs().rpo_intervals.get_or_init(|| compute_rpo_intervals(self.cfg()))[block]
    }

    /// The function's calls, in text order.
    pub fn iter_calls(&self) -> impl Iterator<Item = Call<'a>> {
        let collect_ids =
            || self.body.insts().filter_map(|inst| inst.as_call()?.inst.id()).collect();
        let ids = self.graphs().calls.get_or_init(collect_ids);
        ids.iter().filter_map(|&id| self.body.get_inst(id).as_call())
    }

    /// Whether the function is a coroutine whose caller may run before the body has finished.
    pub fn has_suspend_point(&self) -> bool {
        *self.graphs().has_suspend_point.get_or_init(|| self.iter_calls().any(is_suspend_point))
    }

    /// The uses of `value`, in text order. References inside constants and metadata are excluded.
    pub fn uses(&self, value: Value) -> impl ExactSizeIterator<Item = Use<'a>> + Clone {
        let body = self.body;
        let use_lists = self.graphs().uses.get_or_init(|| {
            FlatMultimap::new(body.values().len(), |add| {
                for (inst, id) in body.insts().zip(0..) {
                    for (operand, index) in inst.uses().iter().zip(0..) {
                        add(operand.value, (InstId::from_u32(id), index));
                    }
                }
            })
        });
        let value_uses = use_lists.get(value.id).iter();
        value_uses
            .map(move |&(inst, index)| Use { inst: body.get_inst(inst), index: index as usize })
    }

    /// Every operand that is `value`, including those inside constants and metadata.
    pub fn find_operands(&self, value: Value) -> impl Iterator<Item = Operand> {
        let operands = self.body.all_operands();
        let indices = self.graphs().operand_indices.get_or_init(|| {
            FlatMultimap::new(self.body.values().len(), |add| {
                operands.iter().zip(0..).for_each(|(operand, index)| add(operand.value, index));
            })
        });
        indices.get(value.id).iter().map(move |&index| operands.get_in_bounds(index as usize))
    }

    /// The user of each of [`FunctionAnalyses::uses`], so an instruction may occur several times.
    pub fn iter_users(&self, value: Value) -> impl ExactSizeIterator<Item = Inst<'a>> + Clone {
        self.uses(value).map(|use_| use_.inst)
    }

    /// Whether every path from the entry to `block` takes the edge `from -> to`. Of two parallel
    /// edges, neither dominates anything.
    pub fn edge_dominates(&self, from: BlockId, to: BlockId, block: BlockId) -> bool {
        let dominators = self.dominators();
        dominators.dominates(to, block)
            && dominators.get_unique_entering_predecessor(to) == Some(from)
    }

    /// Whether `first` has run on every path to `second`. No instruction dominates itself.
    pub fn inst_dominates(&self, first: Inst, second: Inst) -> bool {
        match (first.block(), second.block()) {
            (Some(first_block), Some(second_block)) if first_block == second_block => {
                first.id() < second.id()
            }
            (Some(first_block), Some(second_block)) => {
                self.dominators().dominates(first_block, second_block)
            }
            _ => false,
        }
    }

    /// Whether `value` may be used just before `inst`.
    pub fn is_available(&self, value: Value, inst: Inst) -> bool {
        let (Some(definition), Some(block)) = (value.as_inst(), inst.block()) else {
            return value.as_inst().is_none();
        };
        match get_normal_edge(definition) {
            Some((from, to)) => self.edge_dominates(from, to, block),
            None => self.inst_dominates(definition, inst),
        }
    }

    /// LLVM's rule for an operand: a phi reads it on the incoming edge, an `invoke` has a result
    /// only on its normal edge, and unreachable code may use anything.
    pub fn dominates_use(&self, definition: Inst, use_: Use) -> bool {
        let incoming = use_.incoming_block();
        let (Some(definition_block), Some(block)) =
            (definition.block(), incoming.or(use_.inst.block()))
        else {
            return true;
        };
        let dominates = match get_normal_edge(definition) {
            Some((from, to)) if incoming == Some(from) && use_.inst.block() == Some(to) => true,
            Some((from, to)) => self.edge_dominates(from, to, block),
            None if definition_block == block => {
                incoming.is_some() || definition.id() < use_.inst.id()
            }
            None => self.dominators().dominates(definition_block, block),
        };
        dominates || !self.cfg().is_reachable(block)
    }
}

fn build_cfg(body: &Body) -> Cfg {
    let mut edges = Vec::new();
    for from in body.blocks() {
        if let Some(terminator) = body.get_terminator(from) {
            edges.extend(terminator.successors().map(|to| (from, to)));
        }
    }
    Cfg::from_edges(body.blocks().len(), &edges)
}

/// The edge on which an `invoke` returns.
pub fn get_normal_edge(inst: Inst) -> Option<(BlockId, BlockId)> {
    if inst.opcode() != Opcode::Invoke {
        return None;
    }
    inst.block().zip(inst.successors().next())
}

/// Whether `call` is `llvm.coro.suspend`, or its `.retcon` or `.async` form.
pub fn is_suspend_point(call: Call) -> bool {
    call.callee_name().is_some_and(|name| name.starts_with("llvm.coro.suspend"))
}
