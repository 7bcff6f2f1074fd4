//! Variadic arguments, which are all passed in one stack object.
//!
//! On x86-64 System V, `va_list` is a struct whose register save area is marked as exhausted. On
//! other supported targets it is a pointer to the next argument.

use irlens_target::Arch;

use crate::{
    code::CallSite,
    failure::{Result, Stop},
    machine::Machine,
    memory::ObjectKind,
    scalar::Scalar,
    shape::{Leaf, LeafKind},
};

/// The `gp_offset` and `fp_offset` fields when no register is left, in little-endian order.
const EXHAUSTED_REGISTER_OFFSETS: [u8; 8] = [48, 0, 0, 0, 176, 0, 0, 0];
const SYSTEM_V_LIST_SIZE: u64 = 24;

impl Machine<'_, '_> {
    /// Whether `va_list` is the System V struct. Fails if the target's `va_list` is not modeled.
    fn has_system_v_list(&self) -> Result<bool> {
        let triple = &self.module.env.triple;
        let is_windows =
            ["windows", "mingw", "cygwin", "uefi"].iter().any(|name| triple.contains(name));
        match self.module.target().arch() {
            Arch::X86 if self.pointer_leaf.width == 64 => Ok(!is_windows),
            Arch::X86 if triple.starts_with('i') => Ok(false),
            Arch::Unknown => Ok(false),
            _ => Err(Stop::unsupported(format_args!("`va_list` on `{triple}`"))),
        }
    }

    /// Returns the alignment in the argument area of a value with the natural alignment `align`.
    fn get_slot_align(&self, align: u64) -> u64 {
        let pointer_size = self.get_pointer_size();
        if pointer_size == 8 { align.max(8) } else { pointer_size }
    }

    /// Copies the arguments of `call` from index `fixed_count` on to a new stack object.
    pub(crate) fn store_variadic_arguments(
        &mut self,
        call: &CallSite,
        fixed_count: usize,
    ) -> Result<Scalar> {
        let arguments = call.arguments.get(fixed_count..).unwrap_or_default();
        let (mut offsets, mut end) = (Vec::new(), 0u64);
        for argument in arguments {
            let size = argument.shape.store_size;
            let natural_align =
                if argument.shape.ty.is_aggregate() { 1 } else { size.next_power_of_two() };
            let (size, align) = argument.constraints.byval.unwrap_or((size, natural_align));
            let offset = end.next_multiple_of(self.get_slot_align(align));
            offsets.push(offset);
            end = (offset + size).next_multiple_of(self.get_pointer_size());
        }
        let area = self.allocate(ObjectKind::Stack, end, 64, 0)?;
        for (argument, offset) in arguments.iter().zip(offsets) {
            let values = self.read_all(argument.register, argument.shape.leaves.len() as u32);
            match argument.constraints.byval {
                Some((size, _)) => {
                    self.memory.copy(area.add_offset(offset), values[0], size, false)?
                }
                None => self.store_value(area.add_offset(offset), &argument.shape, 1, &values)?,
            }
        }
        Ok(area)
    }

    /// Returns the address of the field of `list` that points to the next argument.
    fn get_cursor_field(&self, list: Scalar) -> Result<Scalar> {
        Ok(if self.has_system_v_list()? { list.add_offset(8) } else { list })
    }

    pub(crate) fn start_list(&mut self, list: Scalar) -> Result<()> {
        let area = self.frames.last().and_then(|frame| frame.variadic_arguments);
        let area =
            area.ok_or_else(|| Stop::unsupported("`llvm.va_start` without a variadic call"))?;
        if self.has_system_v_list()? {
            self.memory.fill(list, SYSTEM_V_LIST_SIZE, Scalar::ZERO)?;
            self.memory.write_bytes(list, &EXHAUSTED_REGISTER_OFFSETS)?;
        }
        self.memory.store(self.get_cursor_field(list)?, self.pointer_leaf, area)
    }

    pub(crate) fn copy_list(&mut self, destination: Scalar, source: Scalar) -> Result<()> {
        let size =
            if self.has_system_v_list()? { SYSTEM_V_LIST_SIZE } else { self.get_pointer_size() };
        self.memory.copy(destination, source, size, true)
    }

    /// Returns the pointer to the next argument, given a `va_list` argument of a library function.
    pub(crate) fn get_list_cursor(&mut self, list: Scalar) -> Result<Scalar> {
        if self.has_system_v_list()? {
            self.memory.load(list.add_offset(8), self.pointer_leaf)
        } else {
            Ok(list)
        }
    }

    /// Reads the argument at `cursor`, and advances `cursor` past it.
    pub(crate) fn read_variadic(
        &mut self,
        cursor: &mut Scalar,
        kind: LeafKind,
        width: u32,
    ) -> Result<Scalar> {
        let size = u64::from(width.div_ceil(8));
        let address = cursor.require_defined("the `va_list`")? as u64;
        let pointer = cursor
            .add_offset(address.wrapping_neg() % self.get_slot_align(size.next_power_of_two()));
        *cursor = pointer.add_offset(size.next_multiple_of(self.get_pointer_size()));
        self.memory.load(pointer, Leaf { kind, width, offset: 0 })
    }

    pub(crate) fn execute_va_arg(&mut self, list: Scalar, leaf: Leaf) -> Result<Scalar> {
        let field = self.get_cursor_field(list)?;
        let mut cursor = self.memory.load(field, self.pointer_leaf)?;
        let value = self.read_variadic(&mut cursor, leaf.kind, leaf.width)?;
        self.memory.store(field, self.pointer_leaf, cursor)?;
        Ok(value)
    }
}
