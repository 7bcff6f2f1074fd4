//! The grammar of layout strings.

use std::ops::{Range, RangeInclusive};

use rustc_hash::FxHashSet;

use super::{Alignment, LayoutError, PointerLayout, PrimitiveKind, Specifier, SpecifierValue};
use crate::VersionSet;

/// Address spaces and sizes are 24-bit numbers.
const FIELD_UPPER_BOUND: u32 = 1 << 24;
const ALIGN_UPPER_BOUND: u32 = 1 << 16;
const MANGLING_MODES: &str = "elmoxwa";

/// LLVM 20 replaced a parser that ignored trailing text and accepted 0 in more fields.
const STRICT_PARSER: VersionSet = VersionSet::since(20);

type ParseResult<T> = Result<T, LayoutError>;

/// Returns every error in `text` that at least one release reports, in source order.
pub fn find_errors(text: &str) -> Vec<LayoutError> {
    let (specifiers, mut errors) = parse_specifiers(text);
    errors.extend(specifiers.into_iter().flat_map(|specifier| specifier.release_errors));
    errors.sort_by_key(|error| error.range.start);
    errors
}

/// The first of [`find_errors`], if every release of `range` rejects the string.
pub fn find_fatal_error(text: &str, range: VersionSet) -> Option<LayoutError> {
    let mut errors = find_errors(text);
    errors.retain(|error| error.rejected_by.intersects(range));
    let rejected_by = errors.iter().fold(VersionSet::EMPTY, |set, error| set | error.rejected_by);
    if rejected_by.is_superset(range) { errors.into_iter().next() } else { None }
}

/// Splits `text` into the specifiers that some release accepts, and one error for each other
/// specifier.
pub fn parse_specifiers(text: &str) -> (Vec<Specifier>, Vec<LayoutError>) {
    let (mut specifiers, mut errors) = (Vec::new(), Vec::new());
    if text.is_empty() {
        return (specifiers, errors);
    }
    let mut state = ParserState::default();
    for specifier in (Substring { text, start: 0 }).split('-') {
        if specifier.text.is_empty() {
            let dash = specifier.start.min(text.len() - 1);
            let message = "a specifier is missing beside this `-`; remove the dash".to_owned();
            errors.push(LayoutError {
                range: dash..dash + 1,
                message,
                rejected_by: VersionSet::ALL,
            });
            continue;
        }
        // An empty field has no bytes to underline.
        let widen_empty_range = |error: LayoutError| {
            if error.range.is_empty() {
                LayoutError { range: specifier.range(), ..error }
            } else {
                error
            }
        };
        let parsed = parse_specifier(specifier, &mut state);
        let release_errors = state.release_errors.drain(..).map(widen_empty_range).collect();
        match parsed {
            Ok(spec) => {
                specifiers.push(Specifier { range: specifier.range(), value: spec, release_errors })
            }
            Err(error) => errors.push(widen_empty_range(error)),
        }
    }
    errors.dedup();
    (specifiers, errors)
}

/// The state that spans the specifiers of one layout string.
#[derive(Default)]
struct ParserState<'a> {
    space_names: FxHashSet<&'a str>,
    grouped_spaces: FxHashSet<u32>,
    /// The version-dependent errors of the current specifier.
    release_errors: Vec<LayoutError>,
}

impl ParserState<'_> {
    fn reject_in(&mut self, rejected_by: VersionSet, error: LayoutError) {
        self.release_errors.push(LayoutError { rejected_by, ..error });
    }

    /// Parses an alignment field in which releases before 20 also accept 0.
    fn parse_align_or_zero(&mut self, field: Substring, field_name: &str) -> ParseResult<u64> {
        field.parse_alignment(field_name).or_else(|error| {
            if !field.is_zero() {
                return Err(error);
            }
            self.reject_in(STRICT_PARSER, error);
            Ok(0)
        })
    }

    /// Splits `rest` at its colons. Releases before 20 ignore fields beyond `field_counts`.
    fn split_fields<'a>(
        &mut self,
        rest: Substring<'a>,
        field_counts: RangeInclusive<usize>,
        make_syntax_error: impl FnOnce() -> LayoutError,
    ) -> ParseResult<Vec<Substring<'a>>> {
        let mut fields: Vec<_> = rest.split(':').collect();
        if fields.len() < *field_counts.start() {
            return Err(make_syntax_error());
        }
        if fields.len() > *field_counts.end() {
            self.reject_in(STRICT_PARSER, make_syntax_error());
            fields.truncate(*field_counts.end());
        }
        Ok(fields)
    }
}

/// A slice of the layout string, with its start offset.
#[derive(Clone, Copy)]
struct Substring<'a> {
    text: &'a str,
    start: usize,
}

impl<'a> Substring<'a> {
    fn range(self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    fn split_at(self, index: usize) -> (Self, Self) {
        let (head, tail) = self.text.split_at(index);
        (Self { text: head, start: self.start }, Self { text: tail, start: self.start + index })
    }

    fn strip_prefix(self, prefix: &str) -> Option<Self> {
        self.text.starts_with(prefix).then(|| self.split_at(prefix.len()).1)
    }

    fn split(self, separator: char) -> impl Iterator<Item = Substring<'a>> {
        self.text.split(separator).scan(self.start, |next, text| {
            let start = std::mem::replace(next, *next + text.len() + 1);
            Some(Substring { text, start })
        })
    }

    fn make_error(self, message: impl Into<String>) -> LayoutError {
        LayoutError { range: self.range(), message: message.into(), rejected_by: VersionSet::ALL }
    }

    fn make_syntax_error(self, form: &str) -> LayoutError {
        self.make_error(format!("this specifier must have the form `{form}`"))
    }

    fn parse_number_below(self, upper_bound: u32, field_name: &str) -> ParseResult<u32> {
        if self.text.is_empty() {
            return Err(self.make_error(format!("the {field_name} is missing")));
        }
        if !self.text.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(self.make_error(format!("the {field_name} must be a decimal number")));
        }
        let number = self.text.parse().ok().filter(|&number| number < upper_bound);
        number
            .ok_or_else(|| self.make_error(format!("the {field_name} must be below {upper_bound}")))
    }

    fn parse_address_space(self) -> ParseResult<u32> {
        self.parse_number_below(FIELD_UPPER_BOUND, "address space")
    }

    fn parse_size(self, field_name: &str) -> ParseResult<u32> {
        match self.parse_number_below(FIELD_UPPER_BOUND, field_name)? {
            0 => Err(self.make_error(format!("the {field_name} cannot be 0"))),
            bits => Ok(bits),
        }
    }

    fn is_zero(self) -> bool {
        !self.text.is_empty() && self.text.bytes().all(|byte| byte == b'0')
    }

    /// Parses an alignment in bits, and returns it in bytes.
    fn parse_alignment(self, field_name: &str) -> ParseResult<u64> {
        let bits = self.parse_number_below(ALIGN_UPPER_BOUND, field_name)?;
        if bits < 8 || !bits.is_power_of_two() {
            return Err(self.make_error(format!(
                "the {field_name} is in bits, and must be 8, 16, 32 or a larger power of two"
            )));
        }
        Ok(u64::from(bits / 8))
    }
}

fn parse_specifier<'a>(
    specifier: Substring<'a>,
    state: &mut ParserState<'a>,
) -> ParseResult<SpecifierValue> {
    if specifier.text.starts_with("ni") {
        return parse_non_integral(specifier);
    }
    if specifier.text.starts_with("as") {
        return parse_cast_group(specifier, state);
    }
    let (head, rest) = specifier.split_at(specifier.text.ceil_char_boundary(1));
    match head.text {
        "e" | "E" => {
            if !rest.text.is_empty() {
                state.reject_in(STRICT_PARSER, specifier.make_syntax_error(head.text));
            }
            Ok(if head.text == "e" {
                SpecifierValue::LittleEndian
            } else {
                SpecifierValue::BigEndian
            })
        }
        "v" if rest.text == "e" => {
            state.reject_in(
                VersionSet::until(22),
                specifier.make_error("the specifier `ve` is not supported"),
            );
            Ok(SpecifierValue::ElementAlignedVectors)
        }
        "p" => parse_pointer(specifier, rest, state),
        "i" => parse_primitive(specifier, rest, PrimitiveKind::Integer, state),
        "f" => parse_primitive(specifier, rest, PrimitiveKind::Float, state),
        "v" => parse_primitive(specifier, rest, PrimitiveKind::Vector, state),
        "a" => parse_aggregate(specifier, rest, state),
        "S" => state.parse_align_or_zero(rest, "stack alignment").map(SpecifierValue::StackAlign),
        "F" => parse_function_pointer(specifier, state),
        "P" => rest.parse_address_space().map(SpecifierValue::ProgramSpace),
        "A" => rest.parse_address_space().map(SpecifierValue::AllocaSpace),
        "G" => rest.parse_address_space().map(SpecifierValue::GlobalsSpace),
        "m" => parse_mangling(specifier),
        "n" => {
            let widths = rest.split(':').map(|width| width.parse_size("integer width"));
            widths.collect::<ParseResult<_>>().map(SpecifierValue::NativeIntegers)
        }
        "s" => Ok(SpecifierValue::Obsolete),
        _ => Err(specifier.make_error(format!("no layout specifier starts with `{}`", head.text))),
    }
}

fn parse_preferred_alignment(abi: u64, field: Option<&Substring>) -> ParseResult<Alignment> {
    let Some(field) = field else { return Ok(Alignment::from_abi(abi)) };
    let preferred = field.parse_alignment("preferred alignment")?;
    if preferred < abi {
        return Err(field.make_error(format!(
            "the preferred alignment cannot be less than the ABI alignment, {} bits",
            abi * 8
        )));
    }
    Ok(Alignment { abi, preferred })
}

fn parse_primitive(
    specifier: Substring,
    rest: Substring,
    kind: PrimitiveKind,
    state: &mut ParserState,
) -> ParseResult<SpecifierValue> {
    let make_syntax_error =
        || specifier.make_syntax_error(&format!("{}SIZE:ABI[:PREFERRED]", &specifier.text[..1]));
    let fields = state.split_fields(rest, 2..=3, make_syntax_error)?;
    let (size, abi) = (fields[0], fields[1]);
    let bits = match size.parse_size("size") {
        Err(error) if size.text.is_empty() || size.is_zero() => {
            state.reject_in(STRICT_PARSER, error);
            0
        }
        bits => bits?,
    };
    let abi_bytes = abi.parse_alignment("ABI alignment")?;
    if kind == PrimitiveKind::Integer && bits == 8 && abi_bytes != 1 {
        let error = abi.make_error("`i8` must have an ABI alignment of 8 bits");
        state.reject_in(VersionSet::since(16), error);
    }
    Ok(SpecifierValue::Primitive {
        kind,
        bits,
        align: parse_preferred_alignment(abi_bytes, fields.get(2))?,
    })
}

fn parse_aggregate(
    specifier: Substring,
    rest: Substring,
    state: &mut ParserState,
) -> ParseResult<SpecifierValue> {
    let fields =
        state.split_fields(rest, 2..=3, || specifier.make_syntax_error("a:ABI[:PREFERRED]"))?;
    let (size, abi) = (fields[0], fields[1]);
    if !size.text.is_empty() && !size.is_zero() {
        return Err(size.make_error("`a` applies to aggregates of every size; remove the size"));
    }
    let abi = if abi.is_zero() { 1 } else { abi.parse_alignment("ABI alignment")? };
    if abi == 1
        && let Some(&preferred) = fields.get(2)
    {
        let preferred = state.parse_align_or_zero(preferred, "preferred alignment")?.max(1);
        return Ok(SpecifierValue::Aggregate(Alignment { abi, preferred }));
    }
    parse_preferred_alignment(abi, fields.get(2)).map(SpecifierValue::Aggregate)
}

/// Each pointer flag, and the releases that accept it.
const POINTER_FLAGS: &[(char, VersionSet)] = &[
    ('u', VersionSet::since(22)),
    ('e', VersionSet::since(22)),
    ('z', VersionSet::since(23)),
    ('o', VersionSet::since(23)),
];

fn check_pointer_flags(flags: Substring, state: &mut ParserState) -> ParseResult<()> {
    for flag in flags.text.chars() {
        let Some(&(_, releases)) = POINTER_FLAGS.iter().find(|row| row.0 == flag) else {
            return Err(flags.make_error(format!(
                "`{flag}` is not a pointer flag; the flags are `u`, `e`, `z` and `o`"
            )));
        };
        state.reject_in(
            !releases,
            flags.make_error(format!("the pointer flag `{flag}` is not supported")),
        );
    }
    if flags.text.matches(['z', 'o']).count() > 1 {
        return Err(flags.make_error("a pointer can have only one of the null flags `z` and `o`"));
    }
    Ok(())
}

fn parse_pointer<'a>(
    specifier: Substring<'a>,
    rest: Substring<'a>,
    state: &mut ParserState<'a>,
) -> ParseResult<SpecifierValue> {
    let make_syntax_error =
        || specifier.make_syntax_error("p[FLAGS][SPACE][(NAME)]:SIZE:ABI[:PREFERRED[:INDEX]]");
    let fields = state.split_fields(rest, 3..=5, make_syntax_error)?;
    let head = fields[0];
    let flag_count = head.text.bytes().take_while(u8::is_ascii_alphabetic).count();
    let (flags, head) = head.split_at(flag_count);
    check_pointer_flags(flags, state)?;
    let (number, name) = head.split_at(head.text.find('(').unwrap_or(head.text.len()));
    let name = parse_space_name(name, state)?;
    let space = if number.text.is_empty() { 0 } else { number.parse_address_space()? };
    let [unstable, external_state, null_is_all_ones] =
        ['u', 'e', 'o'].map(|flag| flags.text.contains(flag));
    if space == 0 && (unstable || external_state) {
        return Err(flags.make_error("address space 0 cannot be unstable or have external state"));
    }

    let bits = fields[1].parse_size("pointer size")?;
    let align =
        parse_preferred_alignment(fields[2].parse_alignment("ABI alignment")?, fields.get(3))?;
    let index_bits = fields.get(4).map_or(Ok(bits), |field| field.parse_size("index size"))?;
    if index_bits > bits {
        let message = format!("the index size cannot exceed the pointer size, {bits} bits");
        state.reject_in(VersionSet::since(18), fields[4].make_error(message));
    }
    let layout = PointerLayout {
        bits,
        index_bits,
        align,
        is_unstable: unstable,
        has_external_state: external_state,
        null_is_all_ones,
    };
    Ok(SpecifierValue::Pointer { space, name, layout })
}

/// Parses an optional `(name)`.
fn parse_space_name<'a>(
    specifier: Substring<'a>,
    state: &mut ParserState<'a>,
) -> ParseResult<Option<String>> {
    let Some(rest) = specifier.text.strip_prefix('(') else { return Ok(None) };
    match rest.strip_suffix(')') {
        None | Some("") => Err(specifier.make_error("write an address space's name as `(name)`")),
        Some("A" | "G" | "P") => Err(specifier
            .make_error("`A`, `G` and `P` already name address spaces; choose another name")),
        Some(name) if !state.space_names.insert(name) => {
            Err(specifier.make_error(format!("another address space is already named `{name}`")))
        }
        Some(name) => {
            state.reject_in(
                VersionSet::until(21),
                specifier.make_error("an address space cannot have a name"),
            );
            Ok(Some(name.to_owned()))
        }
    }
}

fn parse_function_pointer(
    specifier: Substring,
    state: &mut ParserState,
) -> ParseResult<SpecifierValue> {
    if let Some(rest) = specifier.strip_prefix("Fi") {
        return state
            .parse_align_or_zero(rest, "alignment")
            .map(SpecifierValue::FunctionPointerAlign);
    }
    let rest = specifier
        .strip_prefix("Fn")
        .ok_or_else(|| specifier.make_syntax_error("FiABI` or `FnABI"))?;
    state.parse_align_or_zero(rest, "alignment").map(SpecifierValue::FunctionPointerMultiple)
}

fn parse_mangling(specifier: Substring) -> ParseResult<SpecifierValue> {
    let mode = specifier.strip_prefix("m:").ok_or_else(|| specifier.make_syntax_error("m:MODE"))?;
    let letter = mode.text.parse().ok().filter(|&letter: &char| MANGLING_MODES.contains(letter));
    letter.map(SpecifierValue::Mangling).ok_or_else(|| {
        mode.make_error("the mangling mode must be one of `e`, `l`, `m`, `o`, `x`, `w` and `a`")
    })
}

fn parse_non_integral(specifier: Substring) -> ParseResult<SpecifierValue> {
    let list = specifier
        .strip_prefix("ni:")
        .ok_or_else(|| specifier.make_syntax_error("ni:SPACE[:SPACE]..."))?;
    let spaces = list.split(':').map(|field| match field.parse_address_space()? {
        0 => Err(field.make_error("address space 0 cannot be non-integral")),
        space => Ok(space),
    });
    spaces.collect::<ParseResult<_>>().map(SpecifierValue::NonIntegral)
}

fn parse_cast_group(specifier: Substring, state: &mut ParserState) -> ParseResult<SpecifierValue> {
    let list = specifier
        .strip_prefix("as:")
        .ok_or_else(|| specifier.make_syntax_error("as:SPACE:SPACE[:SPACE]..."))?;
    let mut group = Vec::new();
    let mut members = FxHashSet::default();
    for field in list.split(':') {
        let space = field.parse_address_space()?;
        if state.grouped_spaces.contains(&space) {
            return Err(field.make_error(format!(
                "address space {space} is already in another `as:` group; merge the two groups"
            )));
        }
        if !members.insert(space) {
            return Err(field.make_error(format!("this group lists address space {space} twice")));
        }
        group.push(space);
    }
    if group.len() < 2 {
        return Err(specifier.make_error("an `as:` group needs at least two address spaces"));
    }
    state.grouped_spaces.extend(members);
    Ok(SpecifierValue::CastGroup(group))
}
