//! The "C" locale: `ctype.h`, the tables that glibc's macros index, and `localeconv`.

use super::{Handled, INT, LibraryCall, create_integer};
use crate::{failure::Result, machine::Machine, scalar::Scalar, shape::Leaf};

type ClassTest = fn(&u8) -> bool;

/// In the order of glibc's class bits.
const CLASSES: [(&str, ClassTest); 12] = [
    ("isupper", u8::is_ascii_uppercase),
    ("islower", u8::is_ascii_lowercase),
    ("isalpha", u8::is_ascii_alphabetic),
    ("isdigit", u8::is_ascii_digit),
    ("isxdigit", u8::is_ascii_hexdigit),
    ("isspace", is_space),
    ("isprint", |byte| matches!(byte, b' '..=b'~')),
    ("isgraph", u8::is_ascii_graphic),
    ("isblank", |byte| matches!(byte, b' ' | b'\t')),
    ("iscntrl", u8::is_ascii_control),
    ("ispunct", u8::is_ascii_punctuation),
    ("isalnum", u8::is_ascii_alphanumeric),
];

pub(super) fn is_space(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

fn get_class_bits(character: i32) -> i32 {
    let Ok(byte) = u8::try_from(character) else { return 0 };
    (0..).zip(CLASSES).map(|(bit, (_, is_member))| i32::from(is_member(&byte)) << bit).sum()
}

fn convert_to_lowercase(character: i32) -> i32 {
    u8::try_from(character).map_or(character, |byte| byte.to_ascii_lowercase().into())
}

fn convert_to_uppercase(character: i32) -> i32 {
    u8::try_from(character).map_or(character, |byte| byte.to_ascii_uppercase().into())
}

impl Machine<'_, '_> {
    pub(super) fn call_ctype(&mut self, call: LibraryCall) -> Handled {
        let is_big_endian = self.memory.is_big_endian;
        // glibc stores the class bits in big-endian order on every target.
        let order_bytes =
            |bits: i32| if is_big_endian { bits } else { (bits as u16).swap_bytes().into() };
        Ok(Some(match call.name {
            "localeconv" => self.get_locale_conventions()?,
            "tolower" => create_integer(convert_to_lowercase(call.get_u64(0)? as i32).into()),
            "toupper" => create_integer(convert_to_uppercase(call.get_u64(0)? as i32).into()),
            "__ctype_b_loc" => {
                self.get_table("classes", 16, |character| order_bytes(get_class_bits(character)))?
            }
            "__ctype_tolower_loc" => self.get_table("lowercase", 32, convert_to_lowercase)?,
            "__ctype_toupper_loc" => self.get_table("uppercase", 32, convert_to_uppercase)?,
            name => {
                let Some(bit) = CLASSES.iter().position(|class| class.0 == name) else {
                    return Ok(None);
                };
                create_integer(
                    order_bytes(get_class_bits(call.get_u64(0)? as i32) & 1 << bit).into(),
                )
            }
        }))
    }

    /// Returns a `struct lconv`: ten strings, of which only the decimal point is not empty, then
    /// fourteen `char` fields that are `CHAR_MAX`.
    fn get_locale_conventions(&mut self) -> Result<Scalar> {
        let pointer_size = self.get_pointer_size();
        let conventions = self.get_library_object("lconv", 10 * pointer_size + 16)?;
        let decimal_point = self.get_library_object("decimal_point", 2)?;
        self.memory.write_string(decimal_point, b".")?;
        for index in 0..10 {
            let string = decimal_point.add_offset(index.min(1));
            self.memory.store(
                conventions.add_offset(index * pointer_size),
                self.pointer_leaf,
                string,
            )?;
        }
        self.memory.fill(conventions.add_offset(10 * pointer_size), 14, Scalar::new(127))?;
        Ok(conventions)
    }

    /// Returns a pointer to a pointer to entry 0 of a table for the characters from -128 to 255.
    fn get_table(
        &mut self,
        name: &'static str,
        width: u32,
        get_entry: impl Fn(i32) -> i32,
    ) -> Result<Scalar> {
        if let Some(&pointer) = self.library.objects.get(name) {
            return Ok(pointer);
        }
        let entry_size = u64::from(width / 8);
        let pointer = self.get_library_object(name, 8 + 384 * entry_size)?;
        for (index, character) in (0..).zip(-128..256) {
            let entry = create_integer(get_entry(character).into());
            self.memory.store(
                pointer.add_offset(8 + index * entry_size),
                Leaf { width, ..INT },
                entry,
            )?;
        }
        self.memory.store(pointer, self.pointer_leaf, pointer.add_offset(8 + 128 * entry_size))?;
        Ok(pointer)
    }
}
