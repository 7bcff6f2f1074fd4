//! A model of the C library in the "C" locale, with glibc's symbols.

mod control;
mod ctype;
mod heap;
pub(crate) mod math;
mod numbers;
mod printf;
mod stdio;
mod strings;

use rustc_hash::FxHashMap;
pub(crate) use stdio::convert_io_error;

use crate::{
    code::CallSite,
    failure::{Result, Stop},
    machine::Machine,
    memory::ObjectKind,
    scalar::{Scalar, get_mask},
    shape::{Leaf, LeafKind},
};

const INT: Leaf = Leaf { kind: LeafKind::Integer, width: 32, offset: 0 };
const EDOM: u128 = 33;
const ERANGE: u128 = 34;

#[derive(Default)]
pub(crate) struct LibraryState {
    /// Each function with its argument, in order of registration.
    pub exit_handlers: Vec<(Scalar, Scalar)>,
    /// The library's own objects, by name.
    objects: FxHashMap<&'static str, Scalar>,
    /// By the address of the `jmp_buf`.
    jump_targets: FxHashMap<u128, control::JumpTarget>,
    /// The bytes that `ungetc` returned to standard input.
    pushed_bytes: Vec<u8>,
    is_input_at_end: bool,
}

#[derive(Clone, Copy)]
struct LibraryCall<'c> {
    name: &'c str,
    site: &'c CallSite,
    values: &'c [Scalar],
}

impl LibraryCall<'_> {
    fn get(self, index: usize) -> Result<Scalar> {
        let value = self.values.get(index).ok_or_else(|| {
            Stop::unsupported(format_args!("`@{}` with too few arguments", self.name))
        })?;
        value.require_defined("an argument of a library function")?;
        Ok(*value)
    }

    fn get_u64(self, index: usize) -> Result<u64> {
        Ok(self.get(index)?.bits as u64)
    }
}

/// The result of a library function, or `None` if the handler does not implement it.
type Handled = Result<Option<Scalar>>;

fn create_integer(value: i64) -> Scalar {
    Scalar::new(value as u128)
}

impl Machine<'_, '_> {
    pub(crate) fn call_library(
        &mut self,
        name: &str,
        site: &CallSite,
        values: &[Scalar],
    ) -> Result<Scalar> {
        let handlers = [
            Self::call_heap,
            Self::call_strings,
            Self::call_stdio,
            Self::call_ctype,
            Self::call_control,
            Self::call_numbers,
            Self::call_math,
        ];
        for handler in handlers {
            if let Some(result) = handler(self, LibraryCall { name, site, values })? {
                let width = site.result_shape.leaves.first().map_or(32, |leaf| leaf.width);
                return Ok(Scalar { bits: result.bits & get_mask(width), ..result });
            }
        }
        Err(Stop::cannot_run(format!(
            "`@{name}` is not defined in the module, and is not a supported library function"
        )))
    }

    pub(crate) fn create_string(&mut self, kind: ObjectKind, text: &[u8]) -> Result<Scalar> {
        let pointer = self.allocate(kind, text.len() as u64 + 1, 16, 0)?;
        self.memory.write_string(pointer, text)?;
        Ok(pointer)
    }

    /// Returns the library's object `name`, which is created as `size` zero bytes on first use.
    fn get_library_object(&mut self, name: &'static str, size: u64) -> Result<Scalar> {
        if let Some(&pointer) = self.library.objects.get(name) {
            return Ok(pointer);
        }
        let pointer = self.allocate(ObjectKind::Library, size, 16, 0)?;
        self.memory.fill(pointer, size, Scalar::ZERO)?;
        self.library.objects.insert(name, pointer);
        Ok(pointer)
    }

    fn set_errno(&mut self, code: u128) -> Result<()> {
        let errno = self.get_library_object("errno", 4)?;
        self.memory.store(errno, INT, Scalar::new(code))
    }
}
