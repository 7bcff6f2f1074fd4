//! The arenas of the item being lowered.

use cranelift_entity::{EntityRef, PrimaryMap};
use rustc_hash::FxHashMap;

use crate::{
    Body, OutOfLineValue, Type, ValueId, ValueKind,
    body::ValueData,
    packed::{Overflow, PackedKind},
};

/// A pool of at least this length is moved instead of copied, to limit peak memory.
const MIN_MOVED_POOL_LENGTH: usize = 1 << 15;

/// In an initializer with more distinct constants than this, deduplicating numbers costs more than
/// it saves.
const MAX_DEDUPLICATED_CONSTANTS: usize = 1 << 10;

/// A body that is reused for each item, which amortizes the growth of its pools.
#[derive(Default)]
pub(super) struct Arenas {
    pub(super) body: Body,
    constants: FxHashMap<(Type, ValueKind), ValueId>,
    /// An initializer is being lowered.
    pub(super) is_in_initializer: bool,
}

impl Arenas {
    /// Empty arenas for the same chunk.
    pub(super) fn clone_empty(&self) -> Arenas {
        let body = Body { chunk: self.body.chunk, text: self.body.text.clone(), ..Body::default() };
        Arenas { body, ..Arenas::default() }
    }

    /// Reserves capacity for an item with `element_count` nodes and tokens. Growing a pool copies
    /// it, which touches twice the memory, whereas unused capacity is never touched.
    pub(super) fn reserve_for(&mut self, element_count: usize) {
        self.body.insts.reserve(element_count / 8);
        self.body.values.reserve(element_count / 6);
        self.body.operands.reserve(element_count / 4);
        self.body.overflow.payloads.reserve(element_count / 32);
        self.body.blocks.reserve(element_count / 32);
    }

    #[inline]
    pub(super) fn add_value(&mut self, ty: Type, kind: ValueKind) -> ValueId {
        let data = self.body.pack_value(ty, kind);
        self.body.values.push(data)
    }

    /// Returns the body's unique value for this scalar constant or global.
    #[inline]
    pub(super) fn intern_constant(&mut self, ty: Type, kind: ValueKind) -> ValueId {
        let is_number = matches!(kind, ValueKind::Int(_) | ValueKind::Float(_));
        if self.is_in_initializer && is_number && self.constants.len() > MAX_DEDUPLICATED_CONSTANTS
        {
            return self.add_value(ty, kind);
        }
        *self.constants.entry((ty, kind)).or_insert_with(|| {
            let data = self.body.pack_value(ty, kind);
            self.body.values.push(data)
        })
    }

    pub(super) fn add_out_of_line(&mut self, ty: Type, out_of_line: OutOfLineValue) -> ValueId {
        self.body.out_of_line.push(out_of_line);
        self.add_value(ty, ValueKind::OutOfLine(self.body.out_of_line.len() as u32 - 1))
    }

    /// Returns the lowered body and resets the arenas. Only long pools keep spare capacity.
    pub(super) fn take_body(&mut self) -> Body {
        self.constants.clear();
        self.body.first_use_indices.take();
        let body = &mut self.body;
        Body {
            chunk: body.chunk,
            text: body.text.clone(),
            values: take_map(&mut body.values),
            insts: take_map(&mut body.insts),
            blocks: take_map(&mut body.blocks),
            expressions: body.expressions.drain(..).collect(),
            parameters: body.parameters.drain(..).collect(),
            operands: take_pool(&mut body.operands),
            calls: take_pool(&mut body.calls),
            bundles: body.bundles.drain(..).collect(),
            attributes: take_pool(&mut body.attributes),
            owner_attributes: std::mem::take(&mut body.owner_attributes),
            attachments: take_pool(&mut body.attachments),
            md_nodes: take_pool(&mut body.md_nodes),
            md_operands: take_pool(&mut body.md_operands),
            out_of_line: body.out_of_line.drain(..).collect(),
            first_use_indices: Default::default(),
            overflow: Overflow {
                ranges: body.overflow.ranges.drain(..).collect(),
                kinds: take_pool(&mut body.overflow.kinds),
                operands: body.overflow.operands.drain(..).collect(),
                payloads: take_pool(&mut body.overflow.payloads),
                names: body.overflow.names.drain(..).collect(),
            },
        }
    }
}

impl Body {
    #[inline]
    pub(super) fn pack_value(&mut self, ty: Type, kind: ValueKind) -> ValueData {
        ValueData { ty, kind: PackedKind::new(kind, &mut self.overflow) }
    }
}

fn take_pool<T>(pool: &mut Vec<T>) -> Vec<T> {
    if pool.len() >= MIN_MOVED_POOL_LENGTH {
        return std::mem::take(pool);
    }
    let mut taken = Vec::with_capacity(pool.len());
    taken.append(pool);
    taken
}

fn take_map<K: EntityRef, T>(map: &mut PrimaryMap<K, T>) -> PrimaryMap<K, T> {
    let mut pool = Vec::from(std::mem::take(map));
    let taken = take_pool(&mut pool);
    *map = pool.into();
    taken.into()
}
