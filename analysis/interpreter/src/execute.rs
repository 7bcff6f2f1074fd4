//! The dispatch loop, and the operations that do not transfer control.

use irlens_llvm::{Flags, Opcode, Predicate, RmwOp};

use crate::{
    access::AccessKind,
    code::{Edge, OperationKind, Register},
    failure::{Result, Stop},
    float, integer,
    machine::{Machine, Scalars},
    memory::{Liveness, ObjectKind},
    scalar::{Scalar, get_mask},
    shape::{Leaf, LeafKind, Shape},
};

impl Machine<'_, '_> {
    /// Executes until the frame at `entry_depth` returns, and returns its result.
    pub(crate) fn execute_frames(&mut self) -> Result<Scalars> {
        let max_steps = self.options.max_steps.unwrap_or(u64::MAX);
        let mut phi_values = Vec::new();
        loop {
            let frame = self.frames.last().expect("a frame is active");
            let (code, mut index) = (frame.code.clone(), frame.next_index);
            loop {
                let operation = &code.operations[index];
                index += 1;
                self.site = operation.site;
                if self.step_count == max_steps {
                    return Err(Stop::limit(format!("the limit of {max_steps} steps was reached")));
                }
                self.step_count += 1;
                let edge = match &operation.kind {
                    OperationKind::Jump(edge) => edge,
                    OperationKind::Branch { condition, cases, default } => {
                        let value =
                            self.read(*condition).require_defined("the branch condition")?;
                        let case = cases.binary_search_by_key(&value, |case| case.0).ok();
                        case.map(|case| &cases[case].1).or(default.as_ref()).ok_or_else(|| {
                            Stop::undefined(
                                "invalid-branch",
                                "the address is not a destination of the `indirectbr`",
                            )
                        })?
                    }
                    OperationKind::Call(call) => {
                        self.frames.last_mut().expect("a frame is active").next_index = index;
                        self.execute_call(call)?;
                        break;
                    }
                    OperationKind::Return { value, count } => {
                        let values = self.leave_frame(self.read_all(*value, *count))?;
                        if self.frames.len() == self.entry_depth {
                            return Ok(values);
                        }
                        self.complete_call(&values)?;
                        break;
                    }
                    kind => {
                        self.execute_operation(kind, operation.result, operation.count)?;
                        if self.options.is_tracing {
                            self.trace_result(operation.result, operation.count)?;
                        }
                        continue;
                    }
                };
                self.execute_phis(edge, &mut phi_values)?;
                index = code.block_starts[edge.block];
            }
        }
    }

    #[inline]
    fn execute_phis(&mut self, edge: &Edge, values: &mut Vec<Scalar>) -> Result<()> {
        values.clear();
        values.extend(edge.moves.iter().map(|&(_, source)| self.read(source)));
        for (&(destination, _), &value) in edge.moves.iter().zip(&*values) {
            self.write(destination, value);
        }
        if self.options.is_tracing {
            self.trace_phis(edge.block, values)?;
        }
        Ok(())
    }

    #[inline]
    fn write_lanes(
        &mut self,
        result: Register,
        count: u32,
        compute: impl Fn(&mut Self, u32) -> Result<Scalar>,
    ) -> Result<()> {
        for lane in 0..count {
            let value = compute(self, lane)?;
            self.write(result + lane, value);
        }
        Ok(())
    }

    /// Executes an operation whose result is the `count` registers from `result`.
    #[inline]
    pub(crate) fn execute_operation(
        &mut self,
        kind: &OperationKind,
        result: Register,
        count: u32,
    ) -> Result<()> {
        use OperationKind::*;
        match *kind {
            Integer { opcode, flags, width, left, right } => {
                self.write_lanes(result, count, |machine, lane| {
                    integer::compute_binary(
                        opcode,
                        flags,
                        width,
                        machine.read(left + lane),
                        machine.read(right + lane),
                    )
                })?
            }
            Float { opcode, flags, kind, left, right } => {
                self.write_lanes(result, count, |machine, lane| {
                    Ok(compute_float(
                        opcode,
                        flags,
                        kind,
                        machine.read(left + lane),
                        machine.read(right + lane),
                    ))
                })?
            }
            Compare { predicate, flags, leaf, left, right } => {
                self.write_lanes(result, count, |machine, lane| {
                    Ok(compare(
                        predicate,
                        flags,
                        leaf,
                        machine.read(left + lane),
                        machine.read(right + lane),
                    ))
                })?
            }
            Cast { opcode, flags, from, to, source } => {
                self.write_lanes(result, count, |machine, lane| {
                    machine.cast(opcode, flags, from, to, machine.read(source + lane))
                })?
            }
            Bitcast { from, to, source, source_count } => {
                let values = self.bitcast(from, to, &self.read_all(source, source_count))?;
                self.write_all(result, &values);
            }
            Select { condition, if_true, if_false } => {
                self.write_lanes(result, count, |machine, lane| {
                    let condition = machine.read(condition.get_lane(lane));
                    let source = if condition.bits == 0 { if_false } else { if_true };
                    Ok(if condition.is_poison() { condition } else { machine.read(source + lane) })
                })?
            }
            Freeze { source, ref shape } => self.write_lanes(result, count, |machine, lane| {
                let value = machine.read(source + lane);
                if value.undefined == 0 {
                    return Ok(value);
                }
                let bits =
                    value.bits & !value.undefined | machine.random.u128(..) & value.undefined;
                Ok(Scalar::new(bits & get_mask(shape.leaves[lane as usize].width)))
            })?,
            Gather(ref sources) => self.write_lanes(result, count, |machine, lane| {
                Ok(machine.read(sources[lane as usize]))
            })?,
            ExtractElement { vector, length, index } => {
                let index = self.read(index).bits;
                self.write(
                    result,
                    if index < length.into() {
                        self.read(vector + index as u32)
                    } else {
                        Scalar::POISON
                    },
                );
            }
            InsertElement { vector, element, index } => {
                self.write_lanes(result, count, |machine, lane| {
                    let index = machine.read(index).bits;
                    let source = if index == lane.into() { element } else { vector + lane };
                    Ok(if index < count.into() { machine.read(source) } else { Scalar::POISON })
                })?
            }
            Gep(ref gep) => {
                self.write_lanes(result, count, |machine, lane| Ok(machine.compute_gep(gep, lane)))?
            }
            Alloca { size, count, align, address_space, is_inactive } => {
                let count = count
                    .map_or(Ok(1), |count| self.read(count).require_defined("the element count"))?;
                let size = size.saturating_mul(count.try_into().unwrap_or(u64::MAX));
                let pointer = self.allocate(ObjectKind::Stack, size, align, address_space)?;
                if is_inactive && let Some(object) = self.memory.find_object_mut(pointer.provenance)
                {
                    object.liveness = Liveness::Inactive;
                }
                self.write(result, pointer);
            }
            Load { pointer, ref shape, align, ref constraints } => {
                check_addressable(shape)?;
                let position = self.memory.resolve(
                    self.read(pointer),
                    shape.store_size,
                    align,
                    AccessKind::Read,
                )?;
                self.write_lanes(result, count, |machine, lane| {
                    let value = machine.memory.read_leaf(position, shape.leaves[lane as usize])?;
                    match constraints {
                        Some(constraints) => machine.constrain(
                            constraints,
                            value,
                            "the value loaded with `!noundef`",
                        ),
                        None => Ok(value),
                    }
                })?;
            }
            Store { pointer, ref shape, align, value } => match shape.leaves.len() {
                1 => self.store_value(self.read(pointer), shape, align, &[self.read(value)])?,
                length => self.store_value(
                    self.read(pointer),
                    shape,
                    align,
                    &self.read_all(value, length as u32),
                )?,
            },
            CompareExchange { pointer, leaf, align, expected, value } => {
                let position = self.memory.resolve(
                    self.read(pointer),
                    (leaf.width / 8).into(),
                    align,
                    AccessKind::Write,
                )?;
                let previous = self.memory.read_leaf(position, leaf)?;
                let is_equal =
                    compare(Predicate::Eq, Flags::empty(), leaf, previous, self.read(expected));
                if is_equal.undefined != 0 {
                    return Err(Stop::unsupported("`cmpxchg` of undef or poison"));
                }
                if is_equal.bits == 1 {
                    self.memory.write_leaf(position, leaf, self.read(value));
                }
                self.write_all(result, &[previous, is_equal]);
            }
            ReadModifyWrite { pointer, leaf, align, operation, value } => {
                let position = self.memory.resolve(
                    self.read(pointer),
                    (leaf.width / 8).into(),
                    align,
                    AccessKind::Write,
                )?;
                let previous = self.memory.read_leaf(position, leaf)?;
                self.memory.write_leaf(
                    position,
                    leaf,
                    compute_update(operation, leaf, previous, self.read(value))?,
                );
                self.write(result, previous);
            }
            VaArg { list, leaf } => {
                let value = self.execute_va_arg(self.read(list), leaf)?;
                self.write(result, value);
            }
            Wide { opcode, width, result_width, left, right } => {
                let [left, right] =
                    [left, right].map(|first| self.read_all(first, width.div_ceil(128)));
                self.write_all(
                    result,
                    &crate::wide::compute(opcode, width, result_width, &left, &right),
                );
            }
            Unreachable => {
                return Err(Stop::undefined("unreachable", "`unreachable` was executed"));
            }
            Unsupported(ref message) => return Err(Stop::cannot_run(message)),
            Call(_) | Jump(_) | Branch { .. } | Return { .. } => {
                unreachable!("`execute_frames` transfers control")
            }
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn store_value(
        &mut self,
        pointer: Scalar,
        shape: &Shape,
        align: u64,
        values: &[Scalar],
    ) -> Result<()> {
        check_addressable(shape)?;
        let position = self.memory.resolve(pointer, shape.store_size, align, AccessKind::Write)?;
        shape
            .leaves
            .iter()
            .zip(values)
            .for_each(|(&leaf, &value)| self.memory.write_leaf(position, leaf, value));
        Ok(())
    }
}

#[inline]
fn check_addressable(shape: &Shape) -> Result<()> {
    if shape.is_bit_packed {
        return Err(Stop::unsupported(format_args!("`{}` in memory", shape.ty)));
    }
    Ok(())
}

#[inline]
fn compute_float(
    opcode: Opcode,
    flags: Flags,
    kind: irlens_llvm::FloatKind,
    left: Scalar,
    right: Scalar,
) -> Scalar {
    if left.is_poison() || right.is_poison() {
        return if left.is_poison() { left } else { right };
    }
    let bits = match opcode {
        Opcode::FNeg => left.bits ^ 1 << (kind.bits() - 1),
        _ => float::compute_binary(opcode, kind, left.bits, right.bits),
    };
    if float::violates_flags(flags, kind, &[left.bits, right.bits, bits]) {
        Scalar::POISON
    } else {
        Scalar::new(bits)
    }
}

#[inline]
fn compare(predicate: Predicate, flags: Flags, leaf: Leaf, left: Scalar, right: Scalar) -> Scalar {
    let LeafKind::Float(kind) = leaf.kind else {
        return integer::compare(predicate, flags, leaf.width, left, right);
    };
    if left.is_poison()
        || right.is_poison()
        || float::violates_flags(flags, kind, &[left.bits, right.bits])
    {
        return Scalar::POISON;
    }
    float::compare(predicate, kind, left.bits, right.bits).into()
}

/// Returns the value that an `atomicrmw` stores.
fn compute_update(operation: RmwOp, leaf: Leaf, previous: Scalar, value: Scalar) -> Result<Scalar> {
    let apply = |opcode, left, right| {
        integer::compute_binary(opcode, Flags::empty(), leaf.width, left, right)
    };
    let select = |predicate| match compare(predicate, Flags::empty(), leaf, previous, value).bits {
        0 => Ok(value),
        1 => Ok(previous),
        _ => Ok(Scalar::POISON),
    };
    match (operation, leaf.kind) {
        (RmwOp::Xchg, _) => Ok(value),
        (RmwOp::Add, _) => apply(Opcode::Add, previous, value),
        (RmwOp::Sub, _) => apply(Opcode::Sub, previous, value),
        (RmwOp::And, _) => apply(Opcode::And, previous, value),
        (RmwOp::Or, _) => apply(Opcode::Or, previous, value),
        (RmwOp::Xor, _) => apply(Opcode::Xor, previous, value),
        (RmwOp::Nand, _) => apply(
            Opcode::Xor,
            apply(Opcode::And, previous, value)?,
            Scalar::new(get_mask(leaf.width)),
        ),
        (RmwOp::Max, _) => select(Predicate::Sgt),
        (RmwOp::Min, _) => select(Predicate::Slt),
        (RmwOp::UMax, _) => select(Predicate::Ugt),
        (RmwOp::UMin, _) => select(Predicate::Ult),
        (RmwOp::FAdd, LeafKind::Float(kind)) => {
            Ok(compute_float(Opcode::FAdd, Flags::empty(), kind, previous, value))
        }
        (RmwOp::FSub, LeafKind::Float(kind)) => {
            Ok(compute_float(Opcode::FSub, Flags::empty(), kind, previous, value))
        }
        _ => Err(Stop::unsupported(format_args!("`atomicrmw {operation}`"))),
    }
}
