//! `stdio.h`, for the three standard streams.

use std::io;

use super::{Handled, LibraryCall, create_integer};
use crate::{
    failure::{Result, Stop},
    machine::Machine,
    memory::ObjectKind,
    scalar::Scalar,
};

const EOF: i64 = -1;

pub(crate) fn convert_io_error(error: io::Error) -> Box<Stop> {
    Stop::cannot_run(format!("a standard stream failed: {error}"))
}

impl Machine<'_, '_> {
    /// Creates the variable `name`, if the library defines it.
    pub(crate) fn create_library_variable(&mut self, name: &'static str) -> Result<Option<Scalar>> {
        if !matches!(name, "stdin" | "stdout" | "stderr") {
            return Ok(None);
        }
        // The fields of a `FILE` are not modeled.
        let stream = self.allocate(ObjectKind::External(irlens_base::Name::new(name)), 0, 16, 0)?;
        self.library.objects.insert(name, stream);
        let variable = self.allocate(ObjectKind::Library, self.get_pointer_size(), 16, 0)?;
        self.memory.store(variable, self.pointer_leaf, stream)?;
        Ok(Some(variable))
    }

    pub(super) fn call_stdio(&mut self, call: LibraryCall) -> Handled {
        let result = match call.name {
            "printf" | "vprintf" | "fprintf" | "vfprintf" => {
                let stream = if call.name.ends_with("fprintf") { Some(call.get(0)?) } else { None };
                let text = self.format_call(call, stream.is_some().into())?;
                self.write_stream(stream, &text)?
            }
            "sprintf" | "vsprintf" | "snprintf" | "vsnprintf" => {
                let is_bounded = call.name.ends_with("nprintf");
                let text = self.format_call(call, 1 + usize::from(is_bounded))?;
                let capacity = if is_bounded { call.get_u64(1)? as usize } else { usize::MAX };
                if capacity > 0 {
                    self.memory
                        .write_string(call.get(0)?, &text[..text.len().min(capacity - 1)])?;
                }
                text.len() as i64
            }
            "puts" => self.write_stream(
                None,
                &[&self.memory.read_string(call.get(0)?)?, &b"\n"[..]].concat(),
            )?,
            "fputs" => self
                .write_stream(Some(call.get(1)?), &self.memory.read_string(call.get(0)?)?)?
                .min(1),
            "putchar" | "putc" | "fputc" => {
                let byte = call.get_u64(0)? as u8;
                self.write_stream(call.values.get(1).copied(), &[byte])?;
                byte.into()
            }
            "fwrite" => {
                let bytes = self
                    .memory
                    .read_bytes(call.get(0)?, call.get_u64(1)?.saturating_mul(call.get_u64(2)?))?;
                self.write_stream(Some(call.get(3)?), &bytes)? / call.get_u64(1)?.max(1) as i64
            }
            "fflush" => self.streams.output.flush().map(|()| 0).map_err(convert_io_error)?,
            "ferror" => 0,
            "feof" => {
                (self.is_stream(call.get(0)?, "stdin") && self.library.is_input_at_end).into()
            }
            "getchar" | "getc" | "fgetc" => self
                .read_input(call.values.first().copied(), 1, None)?
                .first()
                .map_or(EOF, |&byte| byte.into()),
            "ungetc" if self.is_stream(call.get(1)?, "stdin") => match call.get_u64(0)? as i32 {
                -1 => EOF,
                character => {
                    self.library.pushed_bytes.push(character as u8);
                    self.library.is_input_at_end = false;
                    (character as u8).into()
                }
            },
            "fread" => {
                let size = call.get_u64(1)?;
                let bytes = self.read_input(
                    Some(call.get(3)?),
                    size.saturating_mul(call.get_u64(2)?),
                    None,
                )?;
                self.memory.write_bytes(call.get(0)?, &bytes)?;
                (bytes.len() as u64 / size.max(1)) as i64
            }
            "fgets" => {
                let capacity = call.get_u64(1)? as i32;
                let line =
                    self.read_input(Some(call.get(2)?), capacity.max(1) as u64 - 1, Some(b'\n'))?;
                if line.is_empty() && capacity != 1 {
                    return Ok(Some(Scalar::ZERO));
                }
                self.memory.write_string(call.get(0)?, &line)?;
                return call.get(0).map(Some);
            }
            _ => return Ok(None),
        };
        Ok(Some(create_integer(result)))
    }

    /// Formats the arguments of `call`, whose format string is at `format_index`.
    fn format_call(&mut self, call: LibraryCall, format_index: usize) -> Result<Vec<u8>> {
        let (format, stack_length) =
            (self.memory.read_string(call.get(format_index)?)?, self.stack_objects.len());
        let cursor = if call.name.starts_with('v') {
            self.get_list_cursor(call.get(format_index + 1)?)?
        } else {
            self.store_variadic_arguments(call.site, format_index + 1)?
        };
        let text = self.format_arguments(&format, cursor)?;
        self.truncate_stack(stack_length);
        Ok(text)
    }

    fn is_stream(&self, stream: Scalar, name: &str) -> bool {
        self.library.objects.get(name).is_some_and(|pointer| pointer.bits == stream.bits)
    }

    /// Writes to `stream`, or to standard output for `None`, and returns the number of bytes.
    fn write_stream(&mut self, stream: Option<Scalar>, bytes: &[u8]) -> Result<i64> {
        let writer = match stream {
            Some(stream) if self.is_stream(stream, "stderr") => &mut *self.streams.error,
            Some(stream) if !self.is_stream(stream, "stdout") => {
                return Err(Stop::unsupported(
                    "writing to a stream other than `stdout` and `stderr`",
                ));
            }
            _ => &mut *self.streams.output,
        };
        writer.write_all(bytes).map_err(convert_io_error)?;
        Ok(bytes.len() as i64)
    }

    /// Reads at most `max_length` bytes of standard input, up to and including `delimiter`.
    fn read_input(
        &mut self,
        stream: Option<Scalar>,
        max_length: u64,
        delimiter: Option<u8>,
    ) -> Result<Vec<u8>> {
        if stream.is_some_and(|stream| !self.is_stream(stream, "stdin")) {
            return Err(Stop::unsupported("reading from a stream other than `stdin`"));
        }
        let mut bytes = Vec::new();
        while (bytes.len() as u64) < max_length
            && bytes.last().is_none_or(|&byte| Some(byte) != delimiter)
        {
            if let Some(byte) = self.library.pushed_bytes.pop() {
                bytes.push(byte);
            } else if let Some(&byte) =
                self.streams.input.fill_buf().map_err(convert_io_error)?.first()
            {
                self.streams.input.consume(1);
                bytes.push(byte);
            } else {
                self.library.is_input_at_end = true;
                break;
            }
        }
        Ok(bytes)
    }
}
