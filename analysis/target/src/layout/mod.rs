//! The `target datalayout` string: the grammar of every supported release, LLVM's defaults,
//! plus `as:` cast groups.
//!
//! Sizes are in bits and alignments in bytes, as in LLVM's own interface.

mod cast_groups;
mod explain;
mod parse;

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

pub use cast_groups::{GroupEdit, add_group, remove_groups};
pub use explain::{SPECIFIER_FORMS, SpecifierForm};
pub use parse::{find_errors, find_fatal_error, parse_specifiers};

use crate::VersionSet;

#[cfg(test)]
mod tests;

/// The required and the preferred alignment of a type, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Alignment {
    pub abi: u64,
    pub preferred: u64,
}

impl Alignment {
    pub const fn from_abi(bytes: u64) -> Self {
        Self { abi: bytes, preferred: bytes }
    }

    /// The size rounded up to a power of two: the alignment of a type that has no specifier.
    fn from_bit_width(bits: u64) -> Self {
        Self::from_abi(bits.div_ceil(8).next_power_of_two())
    }
}

/// How pointers of one address space are represented.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PointerLayout {
    pub bits: u32,
    /// The width of addresses and of `getelementptr` arithmetic.
    pub index_bits: u32,
    pub align: Alignment,
    /// The bits of a pointer may change while it is live, as with a moving garbage collector.
    pub is_unstable: bool,
    /// A pointer has state outside its bits, such as a CHERI tag.
    pub has_external_state: bool,
    /// The bits of `null` are all ones instead of all zeros.
    pub null_is_all_ones: bool,
}

/// The kinds of type whose alignment is specified per bit width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PrimitiveKind {
    Integer,
    Float,
    Vector,
}

/// The parsed value of one dash-separated specifier.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SpecifierValue {
    LittleEndian,
    BigEndian,
    Pointer {
        space: u32,
        name: Option<String>,
        layout: PointerLayout,
    },
    Primitive {
        kind: PrimitiveKind,
        bits: u32,
        align: Alignment,
    },
    /// `ve`: a vector whose size is not listed has its element's alignment.
    ElementAlignedVectors,
    Aggregate(Alignment),
    /// 0 leaves the alignment unspecified.
    StackAlign(u64),
    /// `Fi`: the alignment of function pointers, independent of the function's alignment.
    FunctionPointerAlign(u64),
    /// `Fn`: function pointers are aligned to this and to the function's own alignment.
    FunctionPointerMultiple(u64),
    ProgramSpace(u32),
    AllocaSpace(u32),
    GlobalsSpace(u32),
    Mangling(char),
    NativeIntegers(Vec<u32>),
    NonIntegral(Vec<u32>),
    CastGroup(Vec<u32>),
    /// `s...`, which LLVM parses and ignores.
    Obsolete,
}

/// A well-formed specifier and its byte range in the layout string.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Specifier {
    pub range: Range<usize>,
    pub value: SpecifierValue,
    /// The errors that only some releases report for it.
    pub release_errors: Vec<LayoutError>,
}

/// An error and its byte range in the layout string.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LayoutError {
    pub range: Range<usize>,
    pub message: String,
    pub rejected_by: VersionSet,
}

/// A parsed layout string. The default value corresponds to the empty string.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataLayout {
    big_endian: bool,
    default_pointer: PointerLayout,
    pointers: BTreeMap<u32, PointerLayout>,
    space_names: BTreeMap<u32, String>,
    non_integral: BTreeSet<u32>,
    integers: BTreeMap<u32, Alignment>,
    floats: BTreeMap<u32, Alignment>,
    vectors: BTreeMap<u32, Alignment>,
    has_element_aligned_vectors: bool,
    aggregate: Alignment,
    program_space: u32,
    alloca_space: u32,
    globals_space: u32,
    cast_groups: Vec<Vec<u32>>,
}

impl Default for DataLayout {
    fn default() -> Self {
        let build_natural_table = |sizes: &[u32]| -> BTreeMap<u32, Alignment> {
            sizes.iter().map(|&bits| (bits, Alignment::from_bit_width(bits.into()))).collect()
        };
        let mut integers = build_natural_table(&[8, 16, 32]);
        integers.insert(64, Alignment { abi: 4, preferred: 8 });
        Self {
            big_endian: false,
            default_pointer: PointerLayout {
                bits: 64,
                index_bits: 64,
                align: Alignment::from_abi(8),
                is_unstable: false,
                has_external_state: false,
                null_is_all_ones: false,
            },
            pointers: BTreeMap::new(),
            space_names: BTreeMap::new(),
            non_integral: BTreeSet::new(),
            integers,
            floats: build_natural_table(&[16, 32, 64, 128]),
            vectors: BTreeMap::new(),
            has_element_aligned_vectors: false,
            aggregate: Alignment { abi: 1, preferred: 8 },
            program_space: 0,
            alloca_space: 0,
            globals_space: 0,
            cast_groups: Vec::new(),
        }
    }
}

impl DataLayout {
    /// Parses `text`. Specifiers that every release rejects are returned as errors and ignored; the
    /// others apply.
    pub fn parse(text: &str) -> (Self, Vec<LayoutError>) {
        let (specifiers, errors) = parse_specifiers(text);
        let mut layout = Self::default();
        for specifier in specifiers {
            layout.apply(specifier.value);
        }
        (layout, errors)
    }

    fn apply(&mut self, value: SpecifierValue) {
        match value {
            SpecifierValue::LittleEndian => self.big_endian = false,
            SpecifierValue::BigEndian => self.big_endian = true,
            SpecifierValue::Pointer { space, name, layout } => {
                if space == 0 {
                    self.default_pointer = layout;
                } else {
                    self.pointers.insert(space, layout);
                }
                match name {
                    Some(name) => self.space_names.insert(space, name),
                    None => self.space_names.remove(&space),
                };
            }
            SpecifierValue::Primitive { kind, bits, align } => {
                let table = match kind {
                    PrimitiveKind::Integer => &mut self.integers,
                    PrimitiveKind::Float => &mut self.floats,
                    PrimitiveKind::Vector => &mut self.vectors,
                };
                table.insert(bits, align);
            }
            SpecifierValue::ElementAlignedVectors => self.has_element_aligned_vectors = true,
            SpecifierValue::Aggregate(align) => self.aggregate = align,
            SpecifierValue::ProgramSpace(space) => self.program_space = space,
            SpecifierValue::AllocaSpace(space) => self.alloca_space = space,
            SpecifierValue::GlobalsSpace(space) => self.globals_space = space,
            SpecifierValue::NonIntegral(spaces) => self.non_integral.extend(spaces),
            SpecifierValue::CastGroup(spaces) => self.cast_groups.push(spaces),
            // These matter only to code generation.
            SpecifierValue::StackAlign(_)
            | SpecifierValue::NativeIntegers(_)
            | SpecifierValue::FunctionPointerAlign(_)
            | SpecifierValue::FunctionPointerMultiple(_)
            | SpecifierValue::Mangling(_)
            | SpecifierValue::Obsolete => {}
        }
    }

    pub fn is_big_endian(&self) -> bool {
        self.big_endian
    }

    /// The pointer layout of `space`. A space without a `p` specifier uses that of space 0.
    pub fn get_pointer_layout(&self, space: u32) -> PointerLayout {
        if space == 0 {
            return self.default_pointer;
        }
        let mut layout = *self.pointers.get(&space).unwrap_or(&self.default_pointer);
        if self.non_integral.contains(&space) {
            layout.is_unstable = true;
            layout.has_external_state = false;
        }
        layout
    }

    /// Whether `null` has a nonzero representation in some address space, so that zeroed memory is
    /// not `null` there.
    pub fn has_nonzero_null(&self) -> bool {
        self.collect_address_spaces()
            .into_iter()
            .chain([0])
            .any(|space| self.get_pointer_layout(space).null_is_all_ones)
    }

    pub fn get_pointer_bits(&self, space: u32) -> u32 {
        self.get_pointer_layout(space).bits
    }

    pub fn index_bits(&self, space: u32) -> u32 {
        self.get_pointer_layout(space).index_bits
    }

    /// Whether `ptrtoint` of one pointer may give different results at different times.
    pub fn is_unstable(&self, space: u32) -> bool {
        self.get_pointer_layout(space).is_unstable
    }

    /// Whether pointers of `space` cannot be rebuilt from an integer.
    pub fn is_non_integral(&self, space: u32) -> bool {
        let pointer = self.get_pointer_layout(space);
        pointer.is_unstable || pointer.has_external_state
    }

    /// A width without a specifier uses the next larger entry, or else the largest.
    pub fn get_integer_align(&self, bits: u32) -> Alignment {
        let entry = self.integers.range(bits..).next().or(self.integers.last_key_value());
        entry.map_or(Alignment::from_abi(1), |(_, &align)| align)
    }

    pub fn get_float_align(&self, bits: u32) -> Alignment {
        self.floats.get(&bits).copied().unwrap_or(Alignment::from_bit_width(bits.into()))
    }

    /// The alignment of a vector of `bits` total bits (the minimum size, if it is scalable) whose
    /// element type has the alignment `element`.
    pub fn get_vector_align(&self, bits: u64, element: Alignment) -> Alignment {
        let explicit = u32::try_from(bits).ok().and_then(|bits| self.vectors.get(&bits));
        let fallback = if self.has_element_aligned_vectors {
            element
        } else {
            Alignment::from_bit_width(bits)
        };
        explicit.copied().unwrap_or(fallback)
    }

    /// The minimum alignment of a struct.
    pub fn aggregate_align(&self) -> Alignment {
        self.aggregate
    }

    pub fn program_space(&self) -> u32 {
        self.program_space
    }

    pub fn alloca_space(&self) -> u32 {
        self.alloca_space
    }

    pub fn globals_space(&self) -> u32 {
        self.globals_space
    }

    /// Resolves `addrspace("name")`, including the predefined `"A"`, `"G"` and `"P"`.
    pub fn find_named_space(&self, name: &str) -> Option<u32> {
        match name {
            "A" => Some(self.alloca_space),
            "G" => Some(self.globals_space),
            "P" => Some(self.program_space),
            _ => self
                .space_names
                .iter()
                .find(|(_, space_name)| *space_name == name)
                .map(|(&space, _)| space),
        }
    }

    /// The name that a `p` specifier gives to `space`.
    pub fn get_space_name(&self, space: u32) -> Option<&str> {
        self.space_names.get(&space).map(String::as_str)
    }

    /// Every address space that the layout mentions, and space 0.
    pub fn collect_address_spaces(&self) -> BTreeSet<u32> {
        let default_spaces = [0, self.program_space, self.alloca_space, self.globals_space];
        let explicit = self.pointers.keys().chain(&self.non_integral);
        explicit.chain(self.cast_groups.iter().flatten()).copied().chain(default_spaces).collect()
    }

    /// The `as:` groups, in the order written.
    pub fn cast_groups(&self) -> &[Vec<u32>] {
        &self.cast_groups
    }

    pub fn find_cast_group(&self, space: u32) -> Option<&[u32]> {
        self.cast_groups.iter().find(|group| group.contains(&space)).map(Vec::as_slice)
    }

    /// Whether the layout declares the cast a no-op: `from` and `to` are equal or in the same `as:`
    /// group.
    pub fn is_noop_cast(&self, from: u32, to: u32) -> bool {
        from == to || self.find_cast_group(from).is_some_and(|group| group.contains(&to))
    }
}
