//! Termination, `setjmp`, `qsort` and the process environment.

use irlens_base::escape_controls;

use super::{Handled, LibraryCall, convert_io_error};
use crate::{
    failure::{Result, Stop},
    machine::Machine,
    memory::ObjectKind,
    scalar::Scalar,
};

/// The status that a shell reports for `SIGABRT`.
const ABORT_STATUS: i32 = 134;

#[derive(Clone, Copy)]
pub(super) struct JumpTarget {
    frame_index: usize,
    serial_number: u64,
    next_index: usize,
}

impl Machine<'_, '_> {
    pub(super) fn call_control(&mut self, call: LibraryCall) -> Handled {
        match call.name {
            "exit" | "_exit" | "_Exit" => {
                return Err(Box::new(Stop::Exit {
                    status: call.get_u64(0)? as i32,
                    runs_handlers: call.name == "exit",
                }));
            }
            "abort" => return Err(self.abort("abort")),
            "__assert_fail" => {
                let condition = self.memory.read_string(call.get(0)?)?;
                return Err(self.abort(&format!("assert({})", String::from_utf8_lossy(&condition))));
            }
            "atexit" => self.library.exit_handlers.push((call.get(0)?, Scalar::ZERO)),
            "__cxa_atexit" => self.library.exit_handlers.push((call.get(0)?, call.get(1)?)),
            "setjmp" | "_setjmp" | "__sigsetjmp" => {
                self.memory.write_bytes(call.get(0)?, &[0])?;
                let frame_index = self.frames.len() - 1;
                let frame = &self.frames[frame_index];
                let target = JumpTarget {
                    frame_index,
                    serial_number: frame.serial_number,
                    next_index: frame.next_index,
                };
                self.library.jump_targets.insert(call.get(0)?.bits, target);
            }
            "longjmp" | "_longjmp" | "siglongjmp" => {
                self.jump_to_buffer(call.get(0)?)?;
                return Ok(Some(Scalar::new(call.get(1)?.bits.max(1))));
            }
            "qsort" => {
                self.sort_array(call.get(0)?, call.get_u64(1)?, call.get_u64(2)?, call.get(3)?)?
            }
            "__errno_location" => return self.get_library_object("errno", 4).map(Some),
            // The environment is empty, and the clocks stay at zero.
            "getenv" | "clock" => {}
            "time" if call.get_u64(0)? == 0 => {}
            _ => return Ok(None),
        }
        Ok(Some(Scalar::ZERO))
    }

    pub(crate) fn abort(&mut self, cause: &str) -> Box<Stop> {
        match writeln!(
            self.streams.error,
            "irlens: the program aborted in `{}`",
            escape_controls(cause)
        ) {
            Ok(()) => Box::new(Stop::Exit { status: ABORT_STATUS, runs_handlers: false }),
            Err(error) => convert_io_error(error),
        }
    }

    /// Makes the `setjmp` call that filled `buffer` the current call.
    fn jump_to_buffer(&mut self, buffer: Scalar) -> Result<()> {
        self.memory.read_bytes(buffer, 1)?;
        let Some(&target) = self.library.jump_targets.get(&buffer.bits) else {
            return Err(Stop::unsupported("`longjmp` to a buffer that was not passed to `setjmp`"));
        };
        if self
            .frames
            .get(target.frame_index)
            .is_none_or(|frame| frame.serial_number != target.serial_number)
        {
            return Err(Stop::undefined(
                "invalid-longjmp",
                "the function that called `setjmp` has returned",
            ));
        }
        if target.frame_index < self.entry_depth {
            return Err(Stop::unsupported("`longjmp` out of a callback"));
        }
        self.truncate_frames(target.frame_index + 1);
        self.frames[target.frame_index].next_index = target.next_index;
        Ok(())
    }

    /// Sorts `count` elements of `size` bytes with a stable merge sort.
    fn sort_array(
        &mut self,
        array: Scalar,
        count: u64,
        size: u64,
        comparator: Scalar,
    ) -> Result<()> {
        if count < 2 {
            return Ok(());
        }
        let (middle, get_element) = (count / 2, |index: u64| array.add_offset(index * size));
        let buffer = self.allocate(ObjectKind::Library, count.saturating_mul(size), 16, 0)?;
        self.sort_array(array, middle, size, comparator)?;
        self.sort_array(get_element(middle), count - middle, size, comparator)?;
        let (mut left, mut right) = (0, middle);
        for index in 0..count {
            let mut takes_left = right == count;
            if left < middle && right < count {
                let results =
                    self.call_function(comparator, &[get_element(left), get_element(right)])?;
                let order = results
                    .first()
                    .ok_or_else(|| Stop::unsupported("a comparator without a result"))?;
                takes_left = order.require_defined("the comparator's result")? as i32 <= 0;
            }
            let source = if takes_left { &mut left } else { &mut right };
            self.memory.copy(buffer.add_offset(index * size), get_element(*source), size, false)?;
            *source += 1;
        }
        self.memory.copy(array, buffer, count * size, false)?;
        self.memory.free(buffer.provenance, self.site);
        Ok(())
    }
}
