//! English descriptions of layout specifiers.

use irlens_base::wording::{format_bytes, format_list};

use super::{Alignment, PointerLayout, PrimitiveKind, SpecifierValue};

/// One kind of specifier, for completion and for the heading of a hover.
#[derive(Debug)]
pub struct SpecifierForm {
    /// The common prefix of all specifiers of this kind.
    pub prefix: &'static str,
    pub syntax: &'static str,
    pub example: &'static str,
    pub summary: &'static str,
}

const fn define_form(
    prefix: &'static str,
    syntax: &'static str,
    example: &'static str,
    summary: &'static str,
) -> SpecifierForm {
    SpecifierForm { prefix, syntax, example, summary }
}

/// Every kind of specifier. Each `prefix` precedes any shorter one that it extends.
pub const SPECIFIER_FORMS: &[SpecifierForm] = &[
    define_form("as:", "as:SPACE:SPACE[:SPACE]...", "as:0:1", "Address spaces with no-op casts"),
    define_form("ni:", "ni:SPACE[:SPACE]...", "ni:1", "Non-integral address spaces"),
    define_form("ve", "ve", "ve", "Vectors aligned like their elements"),
    define_form("e", "e", "e", "Little-endian byte order"),
    define_form("E", "E", "E", "Big-endian byte order"),
    define_form(
        "p",
        "p[FLAGS][SPACE][(NAME)]:SIZE:ABI[:PREFERRED[:INDEX]]",
        "p1:64:64",
        "Pointer size and alignment",
    ),
    define_form("i", "iSIZE:ABI[:PREFERRED]", "i64:64", "Integer alignment"),
    define_form("f", "fSIZE:ABI[:PREFERRED]", "f80:128", "Floating-point alignment"),
    define_form("v", "vSIZE:ABI[:PREFERRED]", "v128:128", "Vector alignment"),
    define_form("a", "a:ABI[:PREFERRED]", "a:0:64", "Struct alignment"),
    define_form("S", "SALIGN", "S128", "Stack alignment"),
    define_form("Fi", "FiABI", "Fi8", "Function pointer alignment, independent of the function's"),
    define_form("Fn", "FnABI", "Fn32", "Function pointer alignment, at least the function's"),
    define_form("P", "PSPACE", "P1", "Address space of functions"),
    define_form("A", "ASPACE", "A5", "Address space of the stack"),
    define_form("G", "GSPACE", "G1", "Address space of new global variables"),
    define_form("m:", "m:MODE", "m:e", "Symbol mangling"),
    define_form("n", "nSIZE[:SIZE]...", "n32:64", "Native integer widths"),
];

impl SpecifierForm {
    /// The kind of the specifier that is spelled `text`.
    pub fn find_for_specifier(text: &str) -> Option<&'static Self> {
        SPECIFIER_FORMS.iter().find(|form| text.starts_with(form.prefix))
    }
}

impl SpecifierValue {
    /// Describes the specifier in complete sentences, which contain no user-supplied text.
    pub fn explain(&self) -> String {
        match self {
            Self::LittleEndian => "Little-endian: the least significant byte comes first.".into(),
            Self::BigEndian => "Big-endian: the most significant byte comes first.".into(),
            Self::Pointer { space, layout, .. } => layout.explain(*space),
            Self::Primitive { kind, bits, align } => {
                let subject = match kind {
                    PrimitiveKind::Integer => format!("`i{bits}` is"),
                    PrimitiveKind::Float => format!("{bits}-bit floating-point types are"),
                    PrimitiveKind::Vector => format!("{bits}-bit vectors are"),
                };
                format!("{subject} {}.", describe_alignment(*align))
            }
            Self::ElementAlignedVectors => {
                "A vector has its element's alignment, unless a `v` specifier lists its size. So `<3 x i32>` is not padded from 12 bytes to 16.".into()
            }
            Self::Aggregate(align) => {
                format!("Structs are {}, or more if a field needs it.", describe_alignment(*align))
            }
            Self::StackAlign(0) => "The stack's alignment is unspecified.".into(),
            Self::FunctionPointerAlign(0) | Self::FunctionPointerMultiple(0) => {
                "The alignment of function pointers is unspecified.".into()
            }
            Self::StackAlign(align) => format!("The stack is aligned to {}.", format_bytes(*align)),
            Self::FunctionPointerAlign(align) => format!(
                "Function pointers are aligned to {}, regardless of the function's own alignment.",
                format_bytes(*align)
            ),
            Self::FunctionPointerMultiple(align) => format!(
                "Function pointers are aligned to {}, or to the function's own alignment if that is larger.",
                format_bytes(*align)
            ),
            Self::ProgramSpace(space) => {
                format!("Functions are in address space {space} unless they specify another.")
            }
            Self::AllocaSpace(space) => format!(
                "The stack is in address space {space}. An `alloca` must still specify `addrspace({space})`."
            ),
            Self::GlobalsSpace(space) => {
                format!("Global variables that LLVM creates are in address space {space}.")
            }
            Self::Mangling(mode) => format!("Symbols are mangled for {}.", describe_mangling(*mode)),
            Self::NativeIntegers(widths) => {
                format!("The processor's native integers have {} bits.", format_list(widths))
            }
            Self::NonIntegral(spaces) => format!(
                "Pointers in address space{} {} are non-integral: their bits may change, so the optimizer adds no casts to or from integers.",
                if spaces.len() == 1 { "" } else { "s" },
                format_list(spaces)
            ),
            Self::CastGroup(spaces) => format!(
                "Casts among address spaces {} preserve both the bits and the address, so a dereferenceable pointer stays dereferenceable. No released LLVM reads `as:`.",
                format_list(spaces)
            ),
            Self::Obsolete => "An obsolete specifier, which LLVM ignores.".into(),
        }
    }
}

impl PointerLayout {
    pub fn explain(&self, space: u32) -> String {
        let mut text = format!(
            "Pointers in address space {space} have {} bits and are {}.",
            self.bits,
            describe_alignment(self.align)
        );
        if self.index_bits != self.bits {
            text += &format!(" Addresses and offsets have {} bits.", self.index_bits);
        }
        if self.is_unstable {
            text += " They are unstable: their bits may change while they are live.";
        }
        if self.has_external_state {
            text += " They carry external state, so they cannot be copied as integers.";
        }
        if self.null_is_all_ones {
            text += " Every bit of `null` is 1.";
        }
        if space == 0 {
            text += " This also applies to every address space that is not listed.";
        }
        text
    }
}

fn describe_mangling(mode: char) -> &'static str {
    match mode {
        'e' => "ELF: private symbols start with `.L`",
        'l' => "GOFF: private symbols start with `L#`",
        'm' => "MIPS: private symbols start with `$`",
        'o' => "Mach-O: private symbols start with `L`, and others with `_`",
        'x' => "32-bit x86 Windows: C symbols start with `_`, and some conventions add `@N`",
        'w' => "Windows COFF: C symbols get no prefix",
        _ => "XCOFF: private symbols start with `L..`",
    }
}

fn describe_alignment(align: Alignment) -> String {
    if align.abi == align.preferred {
        return format!("aligned to {}", format_bytes(align.abi));
    }
    format!("aligned to {} (preferably {})", format_bytes(align.abi), align.preferred)
}
