//! The control flow between the blocks of one FIR region.

use cranelift_entity::EntityRef;
use irlens_base::{
    graph,
    graph::{Cfg, DominatorTree, LoopInfo},
};
use rustc_hash::FxHashMap;

use super::{BlockId, Body, DefId, OpId, RegionId, Value};

/// The CFG of one region. Its blocks have consecutive ids, which map to graph nodes numbered from
/// zero.
pub struct RegionCfg {
    first_block: BlockId,
    pub cfg: Cfg,
    pub dominators: DominatorTree,
}

impl RegionCfg {
    pub fn new(body: &Body, region: RegionId) -> RegionCfg {
        let blocks = &body.regions[region].blocks;
        let node = |block: BlockId| graph::BlockId::new(block.index() - blocks[0].index());
        let edges = blocks
            .iter()
            .flat_map(|&from| body.iter_successors(from).map(move |to| (node(from), node(to))));
        let cfg = Cfg::from_edges(blocks.len(), &edges.collect::<Vec<_>>());
        RegionCfg { first_block: blocks[0], dominators: DominatorTree::new(&cfg), cfg }
    }

    pub fn to_node(&self, block: BlockId) -> graph::BlockId {
        graph::BlockId::new(block.index() - self.first_block.index())
    }

    pub fn to_block(&self, node: graph::BlockId) -> BlockId {
        BlockId::new(self.first_block.index() + node.index())
    }

    pub fn compute_loops(&self) -> LoopInfo {
        LoopInfo::new(&self.cfg, &self.dominators)
    }
}

/// Dominance queries for the operands of FIR operations.
pub struct ValueAvailability<'a> {
    body: &'a Body,
    region_cfgs: FxHashMap<RegionId, RegionCfg>,
}

impl<'a> ValueAvailability<'a> {
    pub fn new(body: &'a Body) -> Self {
        ValueAvailability { body, region_cfgs: FxHashMap::default() }
    }

    /// Whether `def` dominates `user`, or the ancestor of `user` that is in the region of `def`.
    /// False if there is no such ancestor; true if it is unreachable.
    pub fn is_available(&mut self, def: DefId, user: OpId) -> bool {
        let body = self.body;
        let def_block = body.get_defining_block(def);
        let region = body.blocks[def_block].region;
        let mut ancestors = std::iter::successors(Some(user), |&op| body.get_parent(op));
        let Some(user) = ancestors.find(|&op| body.blocks[body[op].block].region == region) else {
            return false;
        };
        let block = body[user].block;
        let is_after_def =
            body.get_defining_op(Value { def, index: 0 }).is_none_or(|producer| producer < user);
        if (block == def_block && is_after_def)
            || (block != def_block && def_block == body.regions[region].blocks[0])
        {
            return true;
        }
        let region_cfg =
            self.region_cfgs.entry(region).or_insert_with(|| RegionCfg::new(body, region));
        !region_cfg.cfg.is_reachable(region_cfg.to_node(block))
            || region_cfg
                .dominators
                .strictly_dominates(region_cfg.to_node(def_block), region_cfg.to_node(block))
    }
}
