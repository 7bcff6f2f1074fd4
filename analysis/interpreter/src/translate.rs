//! Translates a function to register code.

use irlens_llvm::{
    AttrKind, AttributeIndex, BlockId, Call, Flags, Global, Inst, InstPayload, Opcode, Type,
    TypeKind, Value, ValueId,
};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    Location,
    code::{
        Argument, CallSite, Callee, Code, Edge, Gep, GepStep, Lanes, Operation, OperationKind,
        Register,
    },
    failure::{Result, Site, Stop},
    machine::Machine,
    scalar::Scalar,
    shape::LeafKind,
    wide,
};

pub(crate) struct Translator<'m, 'a, 'r> {
    machine: &'m mut Machine<'a, 'r>,
    /// `None` for a constant expression.
    function: Option<&'a Global>,
    registers: FxHashMap<ValueId, Register>,
    register_count: u32,
    /// The operands of the function's `llvm.lifetime.start` calls.
    inactive_allocas: FxHashSet<ValueId>,
}

impl<'m, 'a, 'r> Translator<'m, 'a, 'r> {
    pub(crate) fn new(machine: &'m mut Machine<'a, 'r>, function: Option<&'a Global>) -> Self {
        let insts = function.into_iter().flat_map(|function| function.body.insts());
        let markers = insts.filter(|inst| inst.intrinsic_name() == Some("lifetime.start"));
        let inactive_allocas =
            markers.filter_map(|inst| Some(inst.as_call()?.arguments().last()?.id)).collect();
        Translator {
            machine,
            function,
            registers: FxHashMap::default(),
            register_count: 0,
            inactive_allocas,
        }
    }

    pub(crate) fn translate_function(mut self) -> Result<Code> {
        let function = self.function.expect("the translator has a function");
        let (module, body) = (self.machine.module, &function.body);
        let mut parameters = Vec::new();
        for (index, value) in (0..).zip(body.arguments()) {
            let attributes =
                module.iter_attributes(function.attributes(), AttributeIndex::Parameter(index));
            parameters.push(self.translate_argument(value, attributes)?);
        }
        let (mut operations, mut block_starts) = (Vec::new(), Vec::new());
        for block in body.blocks() {
            block_starts.push(operations.len());
            for inst in body.iter_block_insts(block).filter(|inst| !has_no_operation(*inst)) {
                self.machine.locations.push(Location { function, inst });
                let site = self.machine.locations.len() as Site;
                if let Err(stop) = self.append_operations(inst, site, &mut operations) {
                    let Stop::Failure { message, .. } = *stop else { return Err(stop) };
                    operations.push(Operation {
                        kind: OperationKind::Unsupported(message),
                        result: 0,
                        count: 0,
                        site,
                    });
                }
            }
        }
        let result_attributes =
            module.iter_attributes(function.attributes(), AttributeIndex::Return);
        Ok(Code {
            operations,
            block_starts,
            register_count: self.register_count as usize,
            parameters,
            result_constraints: self.machine.collect_attributes(result_attributes)?,
            is_noreturn: module
                .get_attribute(function, AttributeIndex::Function, AttrKind::NoReturn)
                .is_some(),
        })
    }

    fn append_operations(
        &mut self,
        inst: Inst<'a>,
        site: Site,
        operations: &mut Vec<Operation>,
    ) -> Result<()> {
        let count = self.count_leaves(inst.ty())?;
        let result = if count == 0 { 0 } else { self.get_register(inst.value())? };
        operations.push(Operation { kind: self.translate_inst(inst)?, result, count, site });
        if inst.opcode() == Opcode::Invoke {
            let kind = OperationKind::Jump(self.translate_edges(inst)?.swap_remove(0));
            operations.push(Operation { kind, result: 0, count: 0, site });
        }
        Ok(())
    }

    fn count_leaves(&mut self, ty: Type) -> Result<u32> {
        Ok(self.machine.get_shape(ty)?.leaves.len() as u32)
    }

    fn get_register(&mut self, value: Value<'a>) -> Result<Register> {
        if let Some(&register) = self.registers.get(&value.id) {
            return Ok(register);
        }
        let register = if value.as_inst().is_some()
            || matches!(value.kind(), irlens_llvm::ValueKind::Argument(_))
        {
            let register = self.register_count;
            self.register_count += self.count_leaves(value.ty())?;
            register
        } else {
            let scalars = self.machine.evaluate_constant(value)?;
            self.machine.add_constants(&scalars)
        };
        self.registers.insert(value.id, register);
        Ok(register)
    }

    fn get_operand(&mut self, inst: Inst<'a>, index: usize) -> Result<Register> {
        self.get_register(get_value(inst, index))
    }

    fn get_lanes(&mut self, value: Value<'a>) -> Result<Lanes> {
        Ok(Lanes { register: self.get_register(value)?, is_vector: value.ty().is_vector() })
    }

    /// Returns the register of each scalar of `value`.
    fn list_registers(&mut self, value: Value<'a>) -> Result<Vec<Register>> {
        let first = self.get_register(value)?;
        Ok((first..first + self.count_leaves(value.ty())?).collect())
    }

    pub(crate) fn translate_inst(&mut self, inst: Inst<'a>) -> Result<OperationKind> {
        use OperationKind as Kind;
        let (opcode, flags, ty) = (inst.opcode(), inst.flags(), inst.ty());
        let get_type = |index| get_value(inst, index).ty();
        let module = self.machine.module;
        let get_align =
            |ty| inst.align().map(|align| align.bytes()).or(module.get_abi_align(ty)).unwrap_or(1);
        let mut types = inst.operands().map(Value::ty).chain([ty]);
        if let Some(wide_type) = types.find(|&ty| wide::is_wide(ty)) {
            if wide::is_supported(opcode)
                && let (Some(width), Some(result_width)) = (get_type(0).int_bits(), ty.int_bits())
            {
                let (left, right) =
                    (self.get_operand(inst, 0)?, self.get_operand(inst, inst.uses().len() - 1)?);
                return Ok(Kind::Wide { opcode, width, result_width, left, right });
            }
            if !matches!(opcode, Opcode::Load | Opcode::Store | Opcode::Select | Opcode::Freeze) {
                return Err(Stop::unsupported(format_args!("`{opcode}` with `{wide_type}`")));
            }
        }
        Ok(match opcode {
            _ if opcode.is_binary() || opcode == Opcode::FNeg => {
                let (left, right) =
                    (self.get_operand(inst, 0)?, self.get_operand(inst, inst.uses().len() - 1)?);
                let leaf = self.machine.get_leaf(ty)?;
                match leaf.kind {
                    LeafKind::Float(kind) => Kind::Float { opcode, flags, kind, left, right },
                    _ => Kind::Integer { opcode, flags, width: leaf.width, left, right },
                }
            }
            _ if opcode.is_cast() => {
                let (from, to) = (self.machine.get_leaf(get_type(0))?, self.machine.get_leaf(ty)?);
                let source = self.get_operand(inst, 0)?;
                match opcode {
                    Opcode::BitCast => Kind::Bitcast {
                        from,
                        to,
                        source,
                        source_count: self.count_leaves(get_type(0))?,
                    },
                    _ => Kind::Cast { opcode, flags, from, to, source },
                }
            }
            Opcode::ICmp | Opcode::FCmp => Kind::Compare {
                predicate: inst.predicate().expect("a comparison has a predicate"),
                flags,
                leaf: self.machine.get_leaf(get_type(0))?,
                left: self.get_operand(inst, 0)?,
                right: self.get_operand(inst, 1)?,
            },
            Opcode::Select => Kind::Select {
                condition: self.get_lanes(get_value(inst, 0))?,
                if_true: self.get_operand(inst, 1)?,
                if_false: self.get_operand(inst, 2)?,
            },
            Opcode::Freeze => Kind::Freeze {
                source: self.get_operand(inst, 0)?,
                shape: self.machine.get_shape(ty)?,
            },
            Opcode::ExtractElement => Kind::ExtractElement {
                vector: self.get_operand(inst, 0)?,
                length: self.count_leaves(get_type(0))?,
                index: self.get_operand(inst, 1)?,
            },
            Opcode::InsertElement => Kind::InsertElement {
                vector: self.get_operand(inst, 0)?,
                element: self.get_operand(inst, 1)?,
                index: self.get_operand(inst, 2)?,
            },
            Opcode::ShuffleVector => Kind::Gather(self.translate_shuffle(inst)?),
            Opcode::ExtractValue | Opcode::InsertValue => {
                Kind::Gather(self.translate_aggregate_access(inst)?)
            }
            Opcode::GetElementPtr => Kind::Gep(self.translate_gep(inst)?),
            Opcode::Alloca => {
                let InstPayload::Alloca { ty: allocated, .. } = inst.payload() else {
                    unreachable!("invalid alloca")
                };
                Kind::Alloca {
                    size: self.machine.get_size(allocated)?,
                    count: inst.get_operand(0).map(|count| self.get_register(count)).transpose()?,
                    align: get_align(allocated),
                    address_space: ty.address_space().unwrap_or(0),
                    is_inactive: self.inactive_allocas.contains(&inst.value().id),
                }
            }
            Opcode::Load => Kind::Load {
                pointer: self.get_operand(inst, 0)?,
                shape: self.machine.get_shape(ty)?,
                align: get_align(ty),
                constraints: self.machine.collect_metadata(inst),
            },
            Opcode::Store => Kind::Store {
                pointer: self.get_operand(inst, 1)?,
                shape: self.machine.get_shape(get_type(0))?,
                align: get_align(get_type(0)),
                value: self.get_operand(inst, 0)?,
            },
            Opcode::CmpXchg if !get_type(1).is_vector() => Kind::CompareExchange {
                pointer: self.get_operand(inst, 0)?,
                leaf: self.machine.get_leaf(get_type(1))?,
                align: get_align(get_type(1)),
                expected: self.get_operand(inst, 1)?,
                value: self.get_operand(inst, 2)?,
            },
            Opcode::AtomicRmw if !ty.is_vector() => Kind::ReadModifyWrite {
                pointer: self.get_operand(inst, 0)?,
                leaf: self.machine.get_leaf(ty)?,
                align: get_align(ty),
                operation: inst
                    .access()
                    .and_then(|access| access.operation)
                    .expect("atomicrmw has an operation"),
                value: self.get_operand(inst, 1)?,
            },
            Opcode::VaArg if !ty.is_vector() => {
                Kind::VaArg { list: self.get_operand(inst, 0)?, leaf: self.machine.get_leaf(ty)? }
            }
            Opcode::Call | Opcode::Invoke => Kind::Call(Box::new(
                self.translate_call(inst.as_call().expect("a call has a callee"))?,
            )),
            Opcode::Br if inst.uses().len() == 1 => {
                Kind::Jump(self.translate_edges(inst)?.swap_remove(0))
            }
            Opcode::Br | Opcode::Switch | Opcode::IndirectBr => self.translate_branch(inst)?,
            Opcode::Ret => match inst.get_operand(0) {
                Some(value) => Kind::Return {
                    value: self.get_register(value)?,
                    count: self.count_leaves(value.ty())?,
                },
                None => Kind::Return { value: 0, count: 0 },
            },
            Opcode::Unreachable => Kind::Unreachable,
            _ => return Err(Stop::unsupported(format_args!("this `{opcode}` instruction"))),
        })
    }

    fn translate_shuffle(&mut self, inst: Inst<'a>) -> Result<Vec<Register>> {
        let sources =
            [self.list_registers(get_value(inst, 0))?, self.list_registers(get_value(inst, 1))?]
                .concat();
        let poison = self.machine.add_constants(&[Scalar::POISON]);
        let mask = self.machine.evaluate_constant(get_value(inst, 2))?;
        Ok(mask
            .iter()
            .map(|index| if index.undefined == 0 { sources[index.bits as usize] } else { poison })
            .collect())
    }

    fn translate_aggregate_access(&mut self, inst: Inst<'a>) -> Result<Vec<Register>> {
        let is_insertion = inst.opcode() == Opcode::InsertValue;
        let (mut ty, mut start) = (get_value(inst, 0).ty(), 0);
        for index in inst.operands().skip(1 + usize::from(is_insertion)).filter_map(Value::as_uint)
        {
            for preceding in 0..index {
                start += self.count_leaves(self.machine.get_element(ty, preceding)?.0)? as usize;
            }
            ty = self.machine.get_element(ty, index)?.0;
        }
        let range = start..start + self.count_leaves(ty)? as usize;
        let mut registers = self.list_registers(get_value(inst, 0))?;
        if !is_insertion {
            return Ok(registers[range].to_vec());
        }
        registers[range].copy_from_slice(&self.list_registers(get_value(inst, 1))?);
        Ok(registers)
    }

    fn translate_gep(&mut self, inst: Inst<'a>) -> Result<Gep> {
        let InstPayload::Gep { source: mut ty } = inst.payload() else {
            unreachable!("invalid getelementptr")
        };
        let module = self.machine.module;
        let mut steps = Vec::new();
        for (position, index) in inst.operands().skip(1).enumerate() {
            if position > 0 {
                if let TypeKind::Array(_, element) | TypeKind::Vector { element, .. } = *ty.kind() {
                    ty = element;
                } else {
                    let field = self.machine.evaluate_constant(index)?[0].bits as u64;
                    let offset;
                    (ty, offset) = self.machine.get_element(ty, field)?;
                    let register = self.machine.add_constants(&[Scalar::new(offset.into())]);
                    steps.push(GepStep {
                        index: Lanes { register, is_vector: false },
                        width: 64,
                        scale: 1,
                    });
                    continue;
                }
            }
            if index.as_int() != Some(0) {
                let width = self.machine.get_leaf(index.ty())?.width;
                steps.push(GepStep {
                    index: self.get_lanes(index)?,
                    width,
                    scale: self.machine.get_size(ty)?,
                });
            }
        }
        let space = inst.ty().scalar_type().address_space().unwrap_or(0);
        let allows_null = |function| {
            module
                .get_attribute(function, AttributeIndex::Function, AttrKind::NullPointerIsValid)
                .is_some()
        };
        Ok(Gep {
            base: self.get_lanes(get_value(inst, 0))?,
            steps,
            flags: inst.flags(),
            index_width: module.layout().index_bits(space),
            is_null_invalid: space == 0 && !self.function.is_some_and(allows_null),
        })
    }

    fn translate_argument(
        &mut self,
        value: Value<'a>,
        attributes: impl Iterator<Item = &'a irlens_llvm::Attribute>,
    ) -> Result<Argument> {
        Ok(Argument {
            register: self.get_register(value)?,
            shape: self.machine.get_shape(value.ty())?,
            constraints: self.machine.collect_attributes(attributes)?,
        })
    }

    fn translate_call(&mut self, call: Call<'a>) -> Result<CallSite> {
        if call.inst.flags().contains(Flags::FORWARDS_VARARGS) {
            return Err(Stop::unsupported("forwarding variadic arguments"));
        }
        let module = self.machine.module;
        let callee = match call.intrinsic_name() {
            Some(name) => Callee::Intrinsic(name),
            None => Callee::Pointer(self.get_register(call.callee())?),
        };
        let mut arguments = Vec::new();
        for (index, value) in (0..).zip(call.arguments()) {
            arguments.push(self.translate_argument(
                value,
                module.iter_call_attributes(call, AttributeIndex::Parameter(index)),
            )?);
        }
        Ok(CallSite {
            callee,
            function_type: call.function_type(),
            flags: call.inst.flags(),
            arguments,
            result_shape: self.machine.get_shape(call.inst.ty())?,
            result_constraints: self
                .machine
                .collect_attributes(module.iter_call_attributes(call, AttributeIndex::Return))?,
        })
    }

    fn translate_branch(&mut self, inst: Inst<'a>) -> Result<OperationKind> {
        let mut edges = self.translate_edges(inst)?;
        let (mut values, mut default) = (Vec::new(), None);
        match (inst.opcode(), self.function) {
            (Opcode::IndirectBr, Some(function)) => {
                for block in inst.successors() {
                    let name = inst.body.get_label(block).name().unwrap_or_default();
                    values.push(self.machine.get_block_address(function.name, &name));
                }
            }
            (Opcode::Switch, _) => {
                default = Some(edges.remove(0));
                for value in inst.operands().skip(2).step_by(2) {
                    values.push(self.machine.evaluate_constant(value)?[0].bits);
                }
            }
            _ => values = vec![1, 0],
        }
        let cases = values.into_iter().zip(edges).sorted_by_key(|case| case.0).collect();
        Ok(OperationKind::Branch { condition: self.get_operand(inst, 0)?, cases, default })
    }

    fn translate_edges(&mut self, terminator: Inst<'a>) -> Result<Vec<Edge>> {
        terminator
            .successors()
            .map(|successor| self.translate_edge(terminator, successor))
            .collect()
    }

    fn translate_edge(&mut self, terminator: Inst<'a>, successor: BlockId) -> Result<Edge> {
        let mut moves = Vec::new();
        for phi in terminator
            .body
            .iter_block_insts(successor)
            .take_while(|inst| inst.opcode() == Opcode::Phi)
        {
            let incoming = phi.incoming().find(|incoming| Some(incoming.1) == terminator.block());
            let (value, _) = incoming.expect("a phi has a value for each predecessor");
            moves.extend(
                self.list_registers(phi.value())?.into_iter().zip(self.list_registers(value)?),
            );
        }
        Ok(Edge { block: successor.as_u32() as usize, moves })
    }
}

fn get_value(inst: Inst<'_>, index: usize) -> Value<'_> {
    inst.get_operand(index).expect("a verified instruction has all its operands")
}

/// Phis are executed by edges, and the others have no effect on a single thread.
fn has_no_operation(inst: Inst) -> bool {
    matches!(inst.opcode(), Opcode::Phi | Opcode::Fence)
        || inst.opcode().is_debug_record()
        || inst.intrinsic_name().is_some_and(|name| name.starts_with("dbg."))
}
