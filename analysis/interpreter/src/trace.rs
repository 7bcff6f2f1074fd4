//! Prints the value of each instruction.

use irlens_base::escape_controls;
use irlens_llvm::{Inst, Opcode};

use crate::{
    Location, code::Register, failure::Result, library::convert_io_error, machine::Machine,
    scalar::Scalar,
};

impl<'a> Machine<'a, '_> {
    #[cold]
    pub(crate) fn trace_result(&mut self, result: Register, count: u32) -> Result<()> {
        match self.find_location(self.site) {
            Some(location) if count > 0 => {
                self.trace_value(location, &self.read_all(result, count))
            }
            _ => Ok(()),
        }
    }

    /// Prints the phis of the block at `block_index`, whose scalars are `values`.
    #[cold]
    pub(crate) fn trace_phis(&mut self, block_index: usize, mut values: &[Scalar]) -> Result<()> {
        let Some(Location { function, .. }) = self.find_location(self.site) else { return Ok(()) };
        let block = irlens_llvm::BlockId::from_u32(block_index as u32);
        for inst in function
            .body
            .iter_block_insts(block)
            .take_while(|inst: &Inst| inst.opcode() == Opcode::Phi)
        {
            self.trace_value(Location { function, inst }, values)?;
            values = &values[self.get_shape(inst.ty())?.leaves.len()..];
        }
        Ok(())
    }

    fn trace_value(
        &mut self,
        Location { function, inst }: Location<'a>,
        values: &[Scalar],
    ) -> Result<()> {
        let value = self.get_shape(inst.ty())?.format_value(values);
        let line = format!("@{}: {} = {value}", function.name, inst.value());
        let line = format!("{}\n", escape_controls(&line));
        self.streams.error.write_all(line.as_bytes()).map_err(convert_io_error)
    }
}
