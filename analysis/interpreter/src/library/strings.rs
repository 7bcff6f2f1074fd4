//! `string.h`.

use super::{Handled, LibraryCall, create_integer, heap::MALLOC};
use crate::{failure::Result, machine::Machine, scalar::Scalar};

impl Machine<'_, '_> {
    pub(super) fn call_strings(&mut self, call: LibraryCall) -> Handled {
        let read_string = |index| self.memory.read_string(call.get(index)?);
        let read_prefix = |index, max_length| {
            self.memory.read_until(call.get(index)?, max_length, |byte| byte == 0)
        };
        let get_pointer = |offset: Option<usize>| -> Result<Scalar> {
            offset.map_or(Ok(Scalar::ZERO), |offset| Ok(call.get(0)?.add_offset(offset as u64)))
        };
        Ok(Some(match call.name {
            "strlen" => create_integer(read_string(0)?.len() as i64),
            "strnlen" => create_integer(read_prefix(0, call.get_u64(1)?)?.len() as i64),
            "strcmp" | "strcoll" => compare_bytes(&read_string(0)?, &read_string(1)?),
            "strncmp" => compare_bytes(
                &read_prefix(0, call.get_u64(2)?)?,
                &read_prefix(1, call.get_u64(2)?)?,
            ),
            "memcmp" | "bcmp" => {
                let size = call.get_u64(2)?;
                compare_bytes(
                    &self.memory.read_bytes(call.get(0)?, size)?,
                    &self.memory.read_bytes(call.get(1)?, size)?,
                )
            }
            "memchr" => {
                let (needle, size) = (call.get_u64(1)? as u8, call.get_u64(2)?);
                let length =
                    self.memory.read_until(call.get(0)?, size, |byte| byte == needle)?.len();
                get_pointer(if (length as u64) < size { Some(length) } else { None })?
            }
            "strchr" | "strrchr" => {
                let (mut text, needle) = (read_string(0)?, call.get_u64(1)? as u8);
                text.push(0);
                let is_match = |&byte: &u8| byte == needle;
                get_pointer(if call.name == "strchr" {
                    text.iter().position(is_match)
                } else {
                    text.iter().rposition(is_match)
                })?
            }
            "strstr" => {
                let (text, needle) = (read_string(0)?, read_string(1)?);
                get_pointer((0..=text.len()).find(|&start| text[start..].starts_with(&needle)))?
            }
            "strpbrk" => {
                let set = read_string(1)?;
                get_pointer(read_string(0)?.iter().position(|byte| set.contains(byte)))?
            }
            "strspn" | "strcspn" => {
                let (set, is_accepted) = (read_string(1)?, call.name == "strspn");
                create_integer(
                    read_string(0)?
                        .iter()
                        .take_while(|byte| set.contains(byte) == is_accepted)
                        .count() as i64,
                )
            }
            "strcpy" | "stpcpy" | "strcat" | "strncat" => {
                let text = read_prefix(
                    1,
                    if call.name == "strncat" { call.get_u64(2)? } else { u64::MAX },
                )?;
                let offset = if call.name.ends_with("cat") { read_string(0)?.len() } else { 0 };
                self.memory.write_string(get_pointer(Some(offset))?, &text)?;
                get_pointer(Some(if call.name == "stpcpy" { text.len() } else { 0 }))?
            }
            "strncpy" => {
                let text = read_prefix(1, call.get_u64(2)?)?;
                self.memory.fill(call.get(0)?, call.get_u64(2)?, Scalar::ZERO)?;
                self.memory.write_bytes(call.get(0)?, &text)?;
                call.get(0)?
            }
            "strdup" => self.create_string(MALLOC, &read_string(0)?)?,
            "memcpy" | "memmove" => {
                self.memory.copy(
                    call.get(0)?,
                    call.get(1)?,
                    call.get_u64(2)?,
                    call.name == "memmove",
                )?;
                call.get(0)?
            }
            "memset" => {
                self.memory.fill(call.get(0)?, call.get_u64(2)?, call.get(1)?)?;
                call.get(0)?
            }
            _ => return Ok(None),
        }))
    }
}

/// Returns the difference of the first unequal bytes. A missing byte counts as zero.
fn compare_bytes(left: &[u8], right: &[u8]) -> Scalar {
    let index = left.iter().zip(right).take_while(|(left, right)| left == right).count();
    let get_byte = |bytes: &[u8]| i64::from(bytes.get(index).copied().unwrap_or(0));
    create_integer(get_byte(left) - get_byte(right))
}
