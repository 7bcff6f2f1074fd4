//! `malloc`, `operator new` and their relatives.

use super::{Handled, LibraryCall};
use crate::{
    failure::{Result, Stop},
    machine::Machine,
    memory::{Liveness, ObjectKind},
    scalar::Scalar,
};

pub(super) const MALLOC: ObjectKind = ObjectKind::Heap("free");

impl Machine<'_, '_> {
    pub(super) fn call_heap(&mut self, call: LibraryCall) -> Handled {
        Ok(Some(match call.name {
            "malloc" => self.allocate(MALLOC, call.get_u64(0)?, 16, 0)?,
            "aligned_alloc" => {
                self.allocate(MALLOC, call.get_u64(1)?, call.get_u64(0)?.max(16), 0)?
            }
            "_Znwm" => self.allocate(ObjectKind::Heap("delete"), call.get_u64(0)?, 16, 0)?,
            "_Znam" => self.allocate(ObjectKind::Heap("delete[]"), call.get_u64(0)?, 16, 0)?,
            "calloc" => {
                let size = call.get_u64(0)?.saturating_mul(call.get_u64(1)?);
                let pointer = self.allocate(MALLOC, size, 16, 0)?;
                self.memory.fill(pointer, size, Scalar::ZERO)?;
                pointer
            }
            "realloc" => {
                let (previous, size) = (call.get(0)?, call.get_u64(1)?);
                let pointer = if size == 0 && previous.bits != 0 {
                    Scalar::ZERO
                } else {
                    self.allocate(MALLOC, size, 16, 0)?
                };
                if let Some((provenance, previous_size)) =
                    self.check_deallocation(previous, "free")?
                {
                    self.memory.copy(pointer, previous, size.min(previous_size), false)?;
                    self.memory.free(provenance, self.site);
                }
                pointer
            }
            "free" => self.deallocate(call.get(0)?, "free")?,
            "_ZdlPv" | "_ZdlPvm" => self.deallocate(call.get(0)?, "delete")?,
            "_ZdaPv" | "_ZdaPvm" => self.deallocate(call.get(0)?, "delete[]")?,
            _ => return Ok(None),
        }))
    }

    fn deallocate(&mut self, pointer: Scalar, function: &'static str) -> Result<Scalar> {
        if let Some((provenance, _)) = self.check_deallocation(pointer, function)? {
            self.memory.free(provenance, self.site);
        }
        Ok(Scalar::ZERO)
    }

    /// Returns the provenance and size of the object that `function` may free, or `None` for null.
    fn check_deallocation(
        &self,
        pointer: Scalar,
        function: &'static str,
    ) -> Result<Option<(u64, u64)>> {
        if pointer.bits == 0 {
            return Ok(None);
        }
        let Ok(slot) = self.memory.find_slot(pointer) else {
            return Err(Stop::undefined(
                "invalid-free",
                format!("`{function}` of a pointer to no live object"),
            ));
        };
        let object = &self.memory.objects[slot];
        let problem = match object.kind {
            ObjectKind::Heap(_) if object.liveness == Liveness::Freed => {
                format!("second `{function}` of")
            }
            ObjectKind::Heap(expected) if expected != function => {
                format!("`{function}` instead of `{expected}` of")
            }
            ObjectKind::Heap(_) if pointer.bits != object.address.into() => {
                format!("`{function}` of an interior pointer of")
            }
            ObjectKind::Heap(_) => return Ok(Some((object.provenance, object.size))),
            _ => format!("`{function}` of"),
        };
        Err(object.report("invalid-free", problem))
    }
}
