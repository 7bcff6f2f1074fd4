//! Program points, and the comparisons that are known to be true at one.

use irlens_llvm::{
    BlockId, Inst, Opcode, Predicate, Type, Value,
    cfg::{FunctionAnalyses, get_normal_edge},
};
use itertools::Itertools;
use smallvec::SmallVec;

/// The maximum number of users visited per value. A parameter may have one in each of 40,000
/// blocks.
pub const MAX_USERS: usize = 128;

/// The maximum depth of a comparison in the `and` and `or` tree of a condition.
const MAX_NESTING: u32 = 4;

/// The context of a query: the position before an instruction, or a CFG edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ProgramPoint<'a> {
    /// The instruction that runs next.
    pub next: Inst<'a>,
    /// The successor that `next`, a terminator, is known to go to.
    pub taken_successor: Option<BlockId>,
}

impl<'a> ProgramPoint<'a> {
    pub fn before_inst(inst: Inst<'a>) -> Self {
        ProgramPoint { next: inst, taken_successor: None }
    }

    /// The point before the terminator of `block`, or `None` if a syntax error left it without one.
    pub fn from_block_end(function: &FunctionAnalyses<'a>, block: BlockId) -> Option<Self> {
        function.body.get_terminator(block).map(ProgramPoint::before_inst)
    }

    /// The edge on which a phi in `to` takes its incoming value for `from`.
    pub fn from_edge(function: &FunctionAnalyses<'a>, from: BlockId, to: BlockId) -> Option<Self> {
        Some(ProgramPoint {
            taken_successor: Some(to),
            ..ProgramPoint::from_block_end(function, from)?
        })
    }

    pub fn block(self) -> BlockId {
        self.next.block().unwrap_or(BlockId::ENTRY)
    }

    /// Whether the result of `inst` is available on every path to this point.
    pub fn is_dominated_by(self, function: &FunctionAnalyses<'a>, inst: Inst<'a>) -> bool {
        self.is_available(function, inst.value())
    }

    /// Whether `value` has been computed on every path to here.
    pub fn is_available(self, function: &FunctionAnalyses<'a>, value: Value<'a>) -> bool {
        function.is_available(value, self.next)
            || value.as_inst() == Some(self.next)
                && get_normal_edge(self.next)
                    .is_some_and(|(_, to)| self.taken_successor == Some(to))
    }

    fn is_dominated_by_edge(
        self,
        function: &FunctionAnalyses<'a>,
        from: BlockId,
        to: BlockId,
    ) -> bool {
        (self.block() == from && self.taken_successor == Some(to))
            || function.edge_dominates(from, to, self.block())
    }
}

/// `icmp predicate value, other` is true, and neither operand is poison.
#[derive(Clone, Copy, Debug)]
pub struct Condition<'a> {
    pub predicate: Predicate,
    pub other: Value<'a>,
    /// The branch, switch or `llvm.assume` that makes it true.
    pub guard: Inst<'a>,
}

/// The comparisons of `value` that hold at `point`.
pub fn collect_conditions<'a>(
    function: &FunctionAnalyses<'a>,
    value: Value<'a>,
    point: ProgramPoint<'a>,
) -> SmallVec<Condition<'a>, 2> {
    let mut conditions = SmallVec::new();
    if !std::ptr::eq(value.body, function.body) {
        return conditions;
    }
    for user in function.iter_users(value).take(MAX_USERS) {
        conditions.extend(match user.opcode() {
            _ if user.is_broken() => None,
            Opcode::ICmp => find_icmp_condition(function, user, value, point),
            Opcode::Switch => find_switch_condition(function, user, point),
            _ => None,
        });
    }
    conditions
}

fn find_icmp_condition<'a>(
    function: &FunctionAnalyses<'a>,
    compare: Inst<'a>,
    value: Value<'a>,
    point: ProgramPoint<'a>,
) -> Option<Condition<'a>> {
    if !point.is_dominated_by(function, compare) {
        return None;
    }
    [true, false].into_iter().find_map(|outcome| {
        let guard = find_guard(function, compare.value(), outcome, point, MAX_NESTING)?;
        let (predicate, other) = get_implied_comparison(compare, value, outcome)?;
        Some(Condition { predicate, other, guard })
    })
}

/// The `(predicate, other)` that holds for `value` when `compare` evaluates to `outcome`.
pub fn get_implied_comparison<'a>(
    compare: Inst<'a>,
    value: Value<'a>,
    outcome: bool,
) -> Option<(Predicate, Value<'a>)> {
    if compare.opcode() != Opcode::ICmp {
        return None;
    }
    let icmp_predicate = compare.predicate()?;
    let predicate = if outcome { icmp_predicate } else { invert_predicate(icmp_predicate) };
    match (compare.get_operand(0)?, compare.get_operand(1)?) {
        (left, right) if left == value => Some((predicate, right)),
        (left, right) if right == value => Some((swap_predicate(predicate), left)),
        _ => None,
    }
}

/// The equality that holds at `point` if exactly one case of `switch` leads to it.
fn find_switch_condition<'a>(
    function: &FunctionAnalyses<'a>,
    switch: Inst<'a>,
    point: ProgramPoint<'a>,
) -> Option<Condition<'a>> {
    let block = switch.block()?;
    let cases = || switch.operands().tuples().map(|(value, to): (_, Value)| (value, to.as_block()));
    if switch.uses().len() > 2 * MAX_USERS {
        return None;
    }
    let (other, taken) = cases()
        .skip(1)
        .find(|(_, to)| to.is_some_and(|to| point.is_dominated_by_edge(function, block, to)))?;
    let is_unique_case = cases().filter(|&(_, to)| to == taken).count() == 1;
    is_unique_case.then_some(Condition { predicate: Predicate::Eq, other, guard: switch })
}

/// The branch or `llvm.assume` that implies that `condition` equals `outcome` at `point`.
fn find_guard<'a>(
    function: &FunctionAnalyses<'a>,
    condition: Value<'a>,
    outcome: bool,
    point: ProgramPoint<'a>,
    nesting: u32,
) -> Option<Inst<'a>> {
    function.iter_users(condition).take(MAX_USERS >> (MAX_NESTING - nesting)).find_map(|user| {
        if user.opcode() == Opcode::Br {
            let (true_successor, false_successor) =
                (user.get_operand(1)?.as_block()?, user.get_operand(2)?.as_block()?);
            let taken = if outcome { true_successor } else { false_successor };
            let is_implied = true_successor != false_successor
                && point.is_dominated_by_edge(function, user.block()?, taken);
            return is_implied.then_some(user);
        }
        if is_assume(user) {
            let is_assumed = outcome && user.as_call()?.get_argument(0) == Some(condition);
            return (is_assumed && point.is_dominated_by(function, user)).then_some(user);
        }
        let user_outcome = get_implying_outcome(user, outcome)?;
        find_guard(function, user.value(), user_outcome, point, nesting.checked_sub(1)?)
    })
}

/// The result of the logical `operator` that implies that its operands equal `outcome`.
fn get_implying_outcome(operator: Inst, outcome: bool) -> Option<bool> {
    let is_constant_operand = |index: usize, expected: bool| {
        operator.get_operand(index).and_then(Value::as_uint) == Some(expected.into())
    };
    match operator.opcode() {
        _ if operator.ty() != Type::I1 => None,
        Opcode::And if outcome => Some(true),
        Opcode::Or if !outcome => Some(false),
        Opcode::Select if outcome && is_constant_operand(2, false) => Some(true),
        Opcode::Select if !outcome && is_constant_operand(1, true) => Some(false),
        Opcode::Xor if is_constant_operand(1, true) => Some(!outcome),
        _ => None,
    }
}

pub fn is_assume(inst: Inst) -> bool {
    inst.intrinsic_name() == Some("assume")
}

/// Each integer predicate, its inverse, and its swapped form.
const PREDICATES: [[Predicate; 3]; 10] = {
    use Predicate::*;
    [
        [Eq, Ne, Eq],
        [Ne, Eq, Ne],
        [Sgt, Sle, Slt],
        [Sge, Slt, Sle],
        [Slt, Sge, Sgt],
        [Sle, Sgt, Sge],
        [Ugt, Ule, Ult],
        [Uge, Ult, Ule],
        [Ult, Uge, Ugt],
        [Ule, Ugt, Uge],
    ]
};

fn invert_predicate(predicate: Predicate) -> Predicate {
    PREDICATES.iter().find(|row| row[0] == predicate).map_or(predicate, |row| row[1])
}

fn swap_predicate(predicate: Predicate) -> Predicate {
    PREDICATES.iter().find(|row| row[0] == predicate).map_or(predicate, |row| row[2])
}
