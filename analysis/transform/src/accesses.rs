//! Finds the dominating store or load whose value is available to a load.
//!
//! Addresses are equal when they are the same expression of the same values. An `icmp` that shows
//! two pointers equal is not used, since their provenance may differ.

use cranelift_entity::{SecondaryMap, packed_option::PackedOption};
use irlens_llvm::{
    Inst, InstPayload, Opcode, Predicate, Type, Value, ValueId, cfg::FunctionAnalyses,
};
use irlens_memory::{
    alias::AliasAnalysis,
    effects,
    memory_ssa::{AccessTable, DefsBetween},
    pointer_decomposition::{Gep, IdentityOp, MAX_STEPS, Offset, PointerStep, get_pointer_step},
    speculation::{AddressSpaceCast, is_pure},
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// How many MemoryDefs and phi edges may lie between two accesses.
const MAX_WALK_STEPS: usize = 400;
/// How many prior accesses to an address are tried, the nearest first.
const MAX_CANDIDATES: usize = 4;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct CanonicalAddress<'a> {
    pub root: Value<'a>,
    pub offset: Offset<'a>,
    size: AccessSize,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum AccessSize {
    Bytes(u64),
    Scalable(Type),
}

#[derive(PartialEq, Eq, Hash)]
struct Expression {
    opcode: Opcode,
    ty: Type,
    source: Option<Type>,
    predicate: Option<Predicate>,
    operands: SmallVec<ValueId, 4>,
}

/// Why no prior access can be forwarded to a load.
pub(super) enum ForwardingFailure<'a> {
    NoAccess,
    Clobbered(Inst<'a>),
    WalkLimit,
}

impl ForwardingFailure<'_> {
    pub(super) fn format_reason(&self) -> String {
        match self {
            ForwardingFailure::NoAccess => {
                "no suitable store or load of this address comes before it on every path".into()
            }
            ForwardingFailure::Clobbered(write) => {
                format!("`{}` may change the memory first", write.text())
            }
            ForwardingFailure::WalkLimit => {
                "too many writes lie between it and the earlier access".into()
            }
        }
    }
}

/// A load, with the accesses to its address that dominate it.
pub(super) struct LoadQuery<'q, 'a> {
    pub(super) load: Inst<'a>,
    pub(super) address: &'q CanonicalAddress<'a>,
    /// The nearest is last.
    prior_accesses: &'q [(Inst<'a>, ())],
    aliases: &'q AliasAnalysis<'q, 'a>,
    numbering: &'q mut ValueNumbering<'a>,
}

/// Calls `visit` on each simple, reachable load, after the loads that dominate it.
pub(super) fn visit_loads<'a>(
    function: &'a FunctionAnalyses<'a>,
    mut visit: impl FnMut(LoadQuery<'_, 'a>),
) {
    let aliases = AliasAnalysis::new(function);
    let mut numbering = ValueNumbering {
        function,
        leaders: SecondaryMap::new(),
        expressions: FxHashMap::default(),
    };
    let mut table = AccessTable::default();
    for &block in function.dominators().preorder() {
        for inst in function.body.iter_block_insts(block) {
            let is_simple_access =
                matches!(inst.opcode(), Opcode::Load | Opcode::Store) && effects::is_simple(inst);
            if !is_simple_access {
                numbering.number_inst(inst);
                continue;
            }
            let Some((pointer, ty)) = inst.accessed_pointer_and_type() else { continue };
            let address = numbering.compute_address(pointer, ty);
            let prior_accesses = table.insert(function, address.clone(), inst, ());
            if inst.opcode() == Opcode::Load {
                let (address, aliases, numbering) = (&address, &aliases, &mut numbering);
                visit(LoadQuery { load: inst, address, prior_accesses, aliases, numbering });
            }
        }
    }
}

/// The value that a store wrote, or that a load read.
pub(super) fn get_accessed_value(access: Inst<'_>) -> Value<'_> {
    access.get_operand(0).filter(|_| access.opcode() == Opcode::Store).unwrap_or(access.value())
}

impl<'a> LoadQuery<'_, 'a> {
    /// The nearest prior access whose value satisfies `is_usable`, if no MemoryDef clobbers it.
    pub(super) fn find_available_access(
        &self,
        is_usable: impl Fn(Value<'a>) -> bool,
    ) -> Result<Inst<'a>, ForwardingFailure<'a>> {
        let aliases = self.aliases;
        let mut candidates = self.prior_accesses.iter().rev().take(MAX_CANDIDATES);
        let &(source, ()) = candidates
            .find(|&&(access, ())| is_usable(get_accessed_value(access)))
            .ok_or(ForwardingFailure::NoAccess)?;
        let DefsBetween { defs, cross_iteration } = (aliases.memory_ssa())
            .collect_defs_between(aliases.function, source, self.load, MAX_WALK_STEPS)
            .ok_or(ForwardingFailure::WalkLimit)?;
        if defs.is_empty() {
            return Ok(source);
        }
        let location = aliases.get_location(self.load).ok_or(ForwardingFailure::NoAccess)?;
        let is_clobber =
            |&def: &Inst<'a>| aliases.get_mod_ref(def, &location, cross_iteration).may_write();
        match defs.into_iter().find(is_clobber) {
            Some(clobber) => Err(ForwardingFailure::Clobbered(clobber)),
            None => Ok(source),
        }
    }

    /// Records that the load returns `value`, so that addresses computed from either are equal.
    pub(super) fn record_loaded_value(&mut self, value: Value<'a>) {
        self.numbering.leaders[self.load.value().id] = self.numbering.get_leader(value).id.into();
    }
}

struct ValueNumbering<'a> {
    function: &'a FunctionAnalyses<'a>,
    /// The first value that each value is known to equal.
    leaders: SecondaryMap<ValueId, PackedOption<ValueId>>,
    expressions: FxHashMap<Expression, ValueId>,
}

impl<'a> ValueNumbering<'a> {
    fn get_leader(&self, value: Value<'a>) -> Value<'a> {
        self.leaders[value.id].expand().map_or(value, |id| self.function.body.get_value(id))
    }

    /// Flags are ignored: where they matter the address is poison, and the access undefined.
    fn number_inst(&mut self, inst: Inst<'a>) {
        let (opcode, ty) = (inst.opcode(), inst.ty());
        if !(ty.is_int() || ty.is_pointer())
            || !(is_pure(opcode) || opcode.is_binary())
            || opcode == Opcode::Freeze
        {
            return;
        }
        let source =
            if let InstPayload::Gep { source } = inst.payload() { Some(source) } else { None };
        let operands = inst.operands().map(|operand| self.get_leader(operand).id).collect();
        let expression = Expression { opcode, ty, source, predicate: inst.predicate(), operands };
        let id = inst.value().id;
        self.leaders[id] = (*self.expressions.entry(expression).or_insert(id)).into();
    }

    fn compute_address(&self, pointer: Value<'a>, ty: Type) -> CanonicalAddress<'a> {
        let module = self.function.module;
        let index_bits = |space| module.layout().index_bits(space);
        let (mut root, mut offset) = (self.get_leader(pointer), Offset::default());
        for _ in 0..MAX_STEPS {
            if root.as_operator().is_none() {
                break;
            }
            let source = match get_pointer_step(self.function, root) {
                PointerStep::Gep(Gep { source, offset: Some(gep_offset), .. }) => {
                    offset.constant = offset.constant.wrapping_add(gep_offset.constant);
                    for term in &gep_offset.terms {
                        offset.add_term(self.get_leader(term.index), term.scale);
                    }
                    source
                }
                PointerStep::Identity {
                    source,
                    via: IdentityOp::Bitcast | IdentityOp::Returned,
                } => source,
                PointerStep::Cast { source, from, to }
                    if (AddressSpaceCast { result: root, from, to }).preserves_facts(module)
                        && (index_bits(from) == index_bits(to) || offset == Offset::default()) =>
                {
                    source
                }
                _ => break,
            };
            root = self.get_leader(source);
        }
        offset.wrap(index_bits(root.ty().address_space().unwrap_or(0)));
        offset.terms.sort_by_key(|term| term.index.id);
        CanonicalAddress {
            root,
            offset,
            size: module.store_size(ty).map_or(AccessSize::Scalable(ty), AccessSize::Bytes),
        }
    }
}
