//! Evaluates constants and initializes globals.

use irlens_base::Name;
use irlens_llvm::{
    FloatKind, GlobalFlags, GlobalKind, Linkage, OutOfLineValue, TypeKind, Value, ValueKind,
    float::FloatLiteral,
};
use irlens_syntax::ll::unescape;

use crate::{
    code::{CONSTANT_BIT, Register},
    failure::{Result, Stop},
    machine::{Function, Machine, Scalars},
    memory::ObjectKind,
    scalar::{Scalar, get_mask},
    shape::LeafKind,
    translate::Translator,
};

impl<'a> Machine<'a, '_> {
    pub(crate) fn initialize_globals(&mut self) -> Result<()> {
        let mut variables = Vec::new();
        for global in self.module.iter_globals() {
            let (name, space, ty) = (global.name, global.address_space, global.value_type);
            let align = global.align.map(|align| align.bytes());
            let pointer = match (global.kind, global.initial_value()) {
                (GlobalKind::Variable, Some(value)) => {
                    let align = align.or(self.module.get_abi_align(ty)).unwrap_or(1);
                    let pointer =
                        self.allocate(ObjectKind::Global(name), self.get_size(ty)?, align, space)?;
                    variables.push((global, pointer, value));
                    pointer
                }
                _ if global.linkage == Linkage::ExternWeak => Scalar::ZERO,
                (GlobalKind::Variable | GlobalKind::Function, _) => match self
                    .create_library_variable(name.as_str())?
                {
                    Some(pointer) if !global.is_function() => pointer,
                    _ => {
                        self.allocate(ObjectKind::External(name), 0, align.unwrap_or(16), space)?
                    }
                },
                _ => continue,
            };
            if global.is_function() && pointer.bits != 0 {
                self.functions.insert(
                    pointer.bits as u64,
                    Function { global, name: name.as_str(), code: None },
                );
            }
            self.globals.insert(name, pointer);
        }
        for (global, pointer, value) in variables {
            // Padding is zero, as in an object file.
            self.memory.fill(pointer, self.get_size(global.value_type)?, Scalar::ZERO)?;
            self.store_constant(pointer, value)?;
            if let Some(object) = self.memory.find_object_mut(pointer.provenance) {
                object.is_constant = global.flags.contains(GlobalFlags::CONSTANT);
            }
        }
        Ok(())
    }

    /// Stores `value` to zeroed memory.
    fn store_constant(&mut self, pointer: Scalar, value: Value<'a>) -> Result<()> {
        match value.kind() {
            ValueKind::Zero => Ok(()),
            ValueKind::Undef => {
                self.memory.fill(pointer, self.get_size(value.ty())?, Scalar::undef(8))
            }
            ValueKind::Bytes(range) => {
                self.memory.write_bytes(pointer, &unescape(&value.body.text[range]))
            }
            ValueKind::Aggregate(_) if !value.ty().is_vector() => {
                for (index, element) in (0..).zip(value.elements().values()) {
                    let (_, offset) = self.get_element(value.ty(), index)?;
                    self.store_constant(pointer.add_offset(offset), element)?;
                }
                Ok(())
            }
            _ => {
                let (shape, values) = (self.get_shape(value.ty())?, self.evaluate_constant(value)?);
                self.store_value(pointer, &shape, 1, &values)
            }
        }
    }

    pub(crate) fn add_constants(&mut self, values: &[Scalar]) -> Register {
        let register = self.constants.len() as Register | CONSTANT_BIT;
        self.constants.extend_from_slice(values);
        register
    }

    pub(crate) fn get_block_address(&mut self, function: Name, block: &str) -> u128 {
        let next_address = self.block_addresses.len() as u128 + 2;
        *self.block_addresses.entry((function, block.to_owned())).or_insert(next_address)
    }

    pub(crate) fn get_global_pointer(&mut self, name: Name) -> Result<Scalar> {
        if let Some(&pointer) = self.globals.get(&name) {
            return Ok(pointer);
        }
        let alias = self.module.get_global(name).filter(|global| global.kind == GlobalKind::Alias);
        match alias.and_then(|alias| alias.initial_value()) {
            Some(aliasee) => Ok(self.evaluate_constant(aliasee)?[0]),
            None => Err(Stop::unsupported(format_args!("the ifunc or undefined symbol `@{name}`"))),
        }
    }

    pub(crate) fn evaluate_constant(&mut self, value: Value<'a>) -> Result<Scalars> {
        let shape = self.get_shape(value.ty())?;
        if let (Some(width @ 129..), Some(integer)) = (value.ty().int_bits(), value.as_big_int()) {
            return Ok(crate::wide::split_limbs(&integer, &num_bigint::BigInt::ZERO, width));
        }
        let create_error = || Stop::unsupported(format_args!("the constant `{value}`"));
        let scalar = match (value.kind(), value.as_out_of_line()) {
            (ValueKind::Null | ValueKind::Zero | ValueKind::Metadata(_), _) => Scalar::ZERO,
            (ValueKind::Poison, _) => Scalar::POISON,
            (ValueKind::Undef, _) => {
                return Ok(shape.leaves.iter().map(|leaf| Scalar::undef(leaf.width)).collect());
            }
            (ValueKind::Int(_), _) | (_, Some(OutOfLineValue::WideInt(_))) => {
                let integer = value.as_big_int().and_then(|integer| i128::try_from(integer).ok());
                Scalar::new(
                    integer.ok_or_else(create_error)? as u128 & get_mask(shape.leaves[0].width),
                )
            }
            (ValueKind::Float(bits), _) => {
                let LeafKind::Float(kind) = shape.leaves[0].kind else {
                    return Err(create_error());
                };
                Scalar::new(get_float_bits(value, kind, bits).ok_or_else(create_error)?)
            }
            (
                ValueKind::Global(name)
                | ValueKind::DsoLocalEquivalent(name)
                | ValueKind::NoCfi(name),
                _,
            ) => self.get_global_pointer(name)?,
            (_, Some(OutOfLineValue::BlockAddress { function, block, .. })) => {
                Scalar::new(self.get_block_address(*function, block.as_str()))
            }
            (ValueKind::Bytes(range), _) => {
                return Ok(unescape(&value.body.text[range])
                    .iter()
                    .map(|&byte| Scalar::new(byte.into()))
                    .collect());
            }
            (ValueKind::Splat(_), _) => {
                self.evaluate_constant(value.elements().get_value(0).ok_or_else(create_error)?)?[0]
            }
            (ValueKind::Aggregate(_), _) => {
                let mut scalars = Scalars::new();
                for element in value.elements().values() {
                    scalars.extend(self.evaluate_constant(element)?);
                }
                return Ok(scalars);
            }
            (ValueKind::Expression(_), _) => {
                return self.evaluate_expression(value, shape.leaves.len());
            }
            (_, Some(OutOfLineValue::InlineAsm { .. })) => {
                return Err(Stop::unsupported("inline assembly"));
            }
            _ => return Err(create_error()),
        };
        Ok(std::iter::repeat_n(scalar, shape.leaves.len()).collect())
    }

    /// Executes a constant expression of `count` scalars as an instruction, in temporary registers.
    fn evaluate_expression(&mut self, value: Value<'a>, count: usize) -> Result<Scalars> {
        let expression = value.as_operator().expect("the value is a constant expression");
        let kind = Translator::new(self, None).translate_inst(expression)?;
        let length = self.registers.len();
        let result = (length - self.register_base) as Register;
        self.registers.resize(length + count, Scalar::ZERO);
        self.execute_operation(&kind, result, count as u32)?;
        Ok(self.registers.drain(length..).collect())
    }
}

/// Returns the exact bits of the constant `value`, whose nearest `f64` has `nearest_bits`.
fn get_float_bits(value: Value, kind: FloatKind, nearest_bits: u64) -> Option<u128> {
    let nearest = f64::from_bits(nearest_bits);
    if matches!(value.ty().kind(), TypeKind::Float(FloatKind::Double | FloatKind::Float))
        && !nearest.is_nan()
    {
        return Some(crate::float::convert(FloatKind::Double, kind, nearest_bits.into()));
    }
    match value.to_string().as_str() {
        "zeroinitializer" => Some(0),
        text => Some(FloatLiteral::parse(text, kind).ok()?.bits),
    }
}
