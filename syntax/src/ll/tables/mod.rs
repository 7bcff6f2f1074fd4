//! The keywords of LLVM IR, as tables that the parser, the verifier and the editor features all
//! read.
//!
//! Supporting a new keyword is one new row here. A row that ends in `since(N)` or `until(N)`
//! applies to those LLVM releases only.

/// The `VersionSet` of a row.
macro_rules! versions {
    () => {
        $crate::VersionSet::ALL
    };
    ($bound:ident $major:literal) => {
        const { $crate::VersionSet::$bound($major) }
    };
}

/// Defines an enum whose variants each have one spelling.
macro_rules! keyword_enum {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $text:literal $($bound:ident($major:literal))?,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name {
            $($(#[$variant_doc])* $variant,)*
        }

        impl $name {
            /// Every value, in the order of the discriminants.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn iter() -> impl Iterator<Item = Self> + Clone {
                Self::ALL.iter().copied()
            }

            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($text => Some(Self::$variant),)*
                    _ => None,
                }
            }

            /// The releases that have this word.
            #[inline]
            pub const fn versions(self) -> $crate::VersionSet {
                match self {
                    $(Self::$variant => versions!($($bound $major)?),)*
                }
            }

            /// The spelling in IR text.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.name())
            }
        }
    };
}

mod attributes;
mod dwarf;
mod instructions;
mod keywords;
mod metadata;
mod symbols;

pub use attributes::{AttrArgs, AttrKind, AttrPosition};
pub use dwarf::DwarfClass;
pub use instructions::{AtomicOrdering, Flag, Opcode, Predicate, RmwOp};
pub use keywords::{FloatKind, Keyword};
pub use metadata::{FieldShape, FieldSpec, MdField, MdKind};
pub use symbols::{CallingConv, ComdatKind, Linkage, Visibility};
