//! Attributes: their positions and arguments.

use irlens_base::Name;
use irlens_syntax::{
    VersionSet, find_closest_word,
    ll::{AttrArgs, AttrKind, AttrPosition, Cursor, SyntaxKind as S},
};
use itertools::Itertools;
use num_bigint::{BigInt, Sign};

use super::{
    ATTRIBUTE_SYNTAX, Lowerer, iter_children_of_kind, iter_type_children, literals, strip_quotes,
    types::{self, TypePosition},
};
use crate::{
    AllocKinds, AttrArg, AttrValue, Attribute, AttributeIndex, Captures, ConstantRangeList,
    MemoryEffects, ModRef, Type,
};

/// Adds the valid attributes of an `AttrList` to the body.
pub(super) fn lower_list<'a>(cx: &mut Lowerer<'a>, node: Cursor<'a>, index: AttributeIndex) {
    for child in node.children() {
        if let Some(value) = lower_attribute(cx, child, index) {
            let value = cx.attribute_cache.get(&value).copied().unwrap_or_else(|| {
                let interned = value.intern();
                cx.attribute_cache.insert(interned);
                interned
            });
            cx.body().attributes.push(Attribute { index, value, range: child.range() });
        } else if node.children().all(is_zero_alignment) {
            report_invalid_attribute::<()>(
                cx,
                child,
                "an alignment of 0 is dropped, which leaves this group empty",
            );
            return;
        }
    }
}

fn is_zero_alignment(node: Cursor) -> bool {
    node.find_child(S::Equals).is_some()
        && node.find_child(S::Int).is_some_and(|token| token.text() == "0")
}

/// Reports an attribute list on an operand that is not a call argument.
pub(super) fn report_misplaced_list(cx: &mut Lowerer, node: Cursor) {
    report_invalid_attribute::<()>(cx, node, "only the arguments of a call can have attributes");
}

#[cold]
fn report_invalid_attribute<T>(
    cx: &mut Lowerer,
    node: Cursor,
    message: impl Into<String>,
) -> Option<T> {
    cx.report_error(&ATTRIBUTE_SYNTAX, node.range(), message);
    None
}

#[inline]
fn lower_attribute<'a>(
    cx: &mut Lowerer<'a>,
    node: Cursor<'a>,
    index: AttributeIndex,
) -> Option<AttrValue> {
    if node.kind() == S::AttrGroupId {
        return literals::parse_id(cx, node).map(AttrValue::Group);
    }
    let first = node.children().next()?;
    let S::Attr(kind) = first.kind() else {
        let value = node.children().nth(2).map_or("", strip_quotes);
        return Some(AttrValue::String {
            key: Name::new(strip_quotes(first)),
            value: Name::new(value),
        });
    };
    check_position(cx, first, kind, index)?;
    upgrade_attribute(kind, index)
        .or_else(|| Some(AttrValue::Known(kind, lower_argument(cx, node, kind)?)))
}

#[inline]
fn check_position(
    cx: &mut Lowerer,
    token: Cursor,
    kind: AttrKind,
    index: AttributeIndex,
) -> Option<()> {
    let position = match index {
        // A function's own alignment is written among its attributes.
        AttributeIndex::Function if kind == AttrKind::Alignment => return Some(()),
        AttributeIndex::Function => AttrPosition::Function,
        AttributeIndex::Parameter(_) => AttrPosition::Param,
        AttributeIndex::Return => AttrPosition::Return,
    };
    if kind.is_allowed_at(position) {
        match kind.get_versions_for_position(position) {
            versions if versions == kind.versions() => cx.require_word(token, versions),
            versions => {
                cx.require_versions(token, versions, format_args!("`{kind}` on a return value"))
            }
        }
        return Some(());
    }
    let describe_position = |position: &AttrPosition| match position {
        AttrPosition::Function => "functions",
        AttrPosition::Param => "parameters",
        AttrPosition::Return => "return values",
    };
    let positions = kind.positions().iter().map(describe_position).join(" and ");
    report_invalid_attribute(
        cx,
        token,
        format!("`{kind}` applies to {positions}, not to {}", describe_position(&position)),
    )
}

/// Returns the attribute that LLVM upgrades a legacy `kind` to.
#[inline]
fn upgrade_attribute(kind: AttrKind, index: AttributeIndex) -> Option<AttrValue> {
    let (all, no_effects) = (ModRef::all(), MemoryEffects::for_all_locations(ModRef::empty()));
    let effects = match kind {
        AttrKind::NoCapture => {
            let none = AttrArg::Captures { other: Captures::empty(), returned: Captures::empty() };
            return Some(AttrValue::Known(AttrKind::Captures, none));
        }
        _ if index != AttributeIndex::Function => return None,
        AttrKind::ReadNone => no_effects,
        AttrKind::ReadOnly => MemoryEffects::for_all_locations(ModRef::READ),
        AttrKind::WriteOnly => MemoryEffects::for_all_locations(ModRef::WRITE),
        AttrKind::ArgMemOnly => MemoryEffects { argument: all, ..no_effects },
        AttrKind::InaccessibleMemOnly => MemoryEffects { inaccessible: all, ..no_effects },
        AttrKind::InaccessibleMemOrArgMemOnly => {
            MemoryEffects { argument: all, inaccessible: all, ..no_effects }
        }
        _ => return None,
    };
    Some(AttrValue::Known(AttrKind::Memory, AttrArg::Memory(effects)))
}

#[inline]
fn lower_argument<'a>(cx: &mut Lowerer<'a>, node: Cursor<'a>, kind: AttrKind) -> Option<AttrArg> {
    Some(match kind.args() {
        AttrArgs::None | AttrArgs::FpEnv => AttrArg::None,
        // In a group, LLVM rounds any 32-bit number down to a power of two, and drops a zero.
        AttrArgs::Align | AttrArgs::StackAlign if node.find_child(S::Equals).is_some() => {
            let token = node.find_child(S::Int)?;
            let bytes = literals::parse_u32(cx, token, "an alignment in a group")?;
            AttrArg::Int(1 << bytes.checked_ilog2()?)
        }
        AttrArgs::Align | AttrArgs::StackAlign => {
            AttrArg::Int(literals::parse_alignment(cx, node)?.bytes())
        }
        AttrArgs::Bytes | AttrArgs::OptionalBytes => {
            let Some(token) = node.find_child(S::Int) else { return Some(AttrArg::None) };
            if kind.args() == AttrArgs::OptionalBytes {
                let construct = format_args!("the byte count of `{kind}`");
                cx.require_versions(token, VersionSet::since(23), construct);
            }
            match literals::parse_unsigned(cx, token, u64::MAX, "a number of bytes")? {
                0 => {
                    return report_invalid_attribute(
                        cx,
                        token,
                        format!("the byte count of `{kind}` must be nonzero"),
                    );
                }
                bytes => AttrArg::Int(bytes),
            }
        }
        AttrArgs::Type => AttrArg::Type(types::lower_at_position(
            cx,
            iter_type_children(node).next()?,
            TypePosition::Value,
        )),
        AttrArgs::AllocKind => AttrArg::Int(lower_alloc_kind(cx, node.find_child(S::String)?)?),
        AttrArgs::AllocSize | AttrArgs::VScaleRange => lower_integer_pair(cx, node, kind)?,
        AttrArgs::UwTable => {
            let word = node.find_child(S::Word);
            if let Some(word) = word {
                cx.require_word(word, VersionSet::since(15));
            }
            let is_sync = word.is_some_and(|word| word.text() == "sync");
            AttrArg::Int(if is_sync { 1 } else { 2 })
        }
        AttrArgs::Memory => AttrArg::Memory(lower_memory_effects(cx, node)?),
        AttrArgs::Captures => lower_captures(cx, node)?,
        AttrArgs::FpClass => AttrArg::Int(lower_fp_classes(cx, node)?),
        AttrArgs::Range => AttrArg::Ranges(Box::new(lower_range(cx, node)?)),
        AttrArgs::RangeList => AttrArg::Ranges(Box::new(lower_range_list(cx, node)?)),
    })
}

/// Returns the value of `word` in `table`, or reports an error at `token`.
fn look_up_keyword<T: Copy>(
    cx: &mut Lowerer,
    token: Cursor,
    word: &str,
    table: &[(&str, T)],
) -> Option<T> {
    if let Some(&(_, value)) = table.iter().find(|&&(keyword, _)| keyword == word) {
        return Some(value);
    }
    let words = table.iter().map(|&(keyword, _)| keyword);
    let message = match find_closest_word(word, words.clone()) {
        Some(similar) => format!("unknown keyword `{word}`; did you mean `{similar}`?"),
        None => format!("expected one of `{}`", words.format("`, `")),
    };
    report_invalid_attribute(cx, token, message)
}

fn lower_alloc_kind(cx: &mut Lowerer, token: Cursor) -> Option<u64> {
    const KINDS: &[(&str, u64)] = &[
        ("alloc", AllocKinds::ALLOC.bits()),
        ("realloc", AllocKinds::REALLOC.bits()),
        ("free", AllocKinds::FREE.bits()),
        ("uninitialized", AllocKinds::UNINITIALIZED.bits()),
        ("zeroed", AllocKinds::ZEROED.bits()),
        ("aligned", AllocKinds::ALIGNED.bits()),
    ];
    strip_quotes(token)
        .split(',')
        .try_fold(0, |mask, word| Some(mask | look_up_keyword(cx, token, word, KINDS)?))
}

fn lower_integer_pair(cx: &mut Lowerer, node: Cursor, kind: AttrKind) -> Option<AttrArg> {
    let mut numbers = iter_children_of_kind(node, S::Int)
        .map(|token| literals::parse_u32(cx, token, "this number"));
    let (first, second) =
        (numbers.next()??, numbers.next().map_or(Some(None), |number| number.map(Some))?);
    drop(numbers);
    if kind == AttrKind::AllocSize && second == Some(first) {
        return report_invalid_attribute(
            cx,
            node,
            "the size and the count must be different parameters",
        );
    }
    Some(AttrArg::Pair(first, second))
}

/// Each word in the parentheses, with the key before it: `argmem` for `argmem: read`.
fn iter_keyed_words(node: Cursor<'_>) -> impl Iterator<Item = (Option<Cursor<'_>>, Cursor<'_>)> {
    let mut tokens = node.children().peekable();
    std::iter::from_fn(move || {
        let first = tokens.find(|token| matches!(token.kind(), S::Word | S::Label))?;
        let is_key =
            first.kind() == S::Label || tokens.next_if(|token| token.kind() == S::Colon).is_some();
        Some(if is_key { (Some(first), tokens.next()?) } else { (None, first) })
    })
}

fn get_key_text(key: Cursor<'_>) -> &str {
    key.text().trim_end_matches(':')
}

fn lower_memory_effects(cx: &mut Lowerer, node: Cursor) -> Option<MemoryEffects> {
    const ACCESSES: &[(&str, ModRef)] = &[
        ("none", ModRef::empty()),
        ("read", ModRef::READ),
        ("write", ModRef::WRITE),
        ("readwrite", ModRef::all()),
    ];
    const TARGET_DEFAULT: usize = 3;
    const LOCATIONS: &[(&str, (usize, VersionSet))] = &[
        ("argmem", (0, VersionSet::ALL)),
        ("errnomem", (1, VersionSet::since(21))),
        ("inaccessiblemem", (2, VersionSet::ALL)),
        ("target_mem", (TARGET_DEFAULT, VersionSet::since(23))),
        ("target_mem0", (4, VersionSet::since(22))),
        ("target_mem1", (5, VersionSet::since(22))),
    ];
    let (mut other, mut location_accesses) = (ModRef::empty(), [None; LOCATIONS.len()]);
    for (key, word) in iter_keyed_words(node) {
        match key {
            Some(key) => {
                let (location, versions) = look_up_keyword(cx, key, get_key_text(key), LOCATIONS)?;
                cx.require_versions(key, versions, format_args!("`{}`", get_key_text(key)));
                if location == TARGET_DEFAULT
                    && location_accesses[location + 1..].iter().any(Option::is_some)
                {
                    return report_invalid_attribute(
                        cx,
                        key,
                        "`target_mem` must come before its numbered locations",
                    );
                }
                location_accesses[location] =
                    Some(look_up_keyword(cx, word, word.text(), ACCESSES)?);
            }
            None if LOCATIONS.iter().any(|&(location, _)| location == word.text()) => {
                return report_invalid_attribute(
                    cx,
                    word,
                    format!(
                        "expected an access kind after the location, as in `{}: read`",
                        word.text()
                    ),
                );
            }
            None if location_accesses.iter().any(Option::is_some) => {
                return report_invalid_attribute(
                    cx,
                    word,
                    "the default access kind must precede all locations",
                );
            }
            None => other = look_up_keyword(cx, word, word.text(), ACCESSES)?,
        }
    }

    // The target's locations are merged into `inaccessible`.
    let [argument, errno, inaccessible, target, first, second] = location_accesses;
    let [argument, errno, inaccessible, first, second] =
        [argument, errno, inaccessible, first.or(target), second.or(target)]
            .map(|access| access.unwrap_or(other));
    Some(MemoryEffects { argument, errno, inaccessible: inaccessible | first | second, other })
}

fn lower_captures(cx: &mut Lowerer, node: Cursor) -> Option<AttrArg> {
    const COMPONENTS: &[(&str, Captures)] = &[
        ("none", Captures::empty()),
        ("address", Captures::ADDRESS),
        ("address_is_null", Captures::ADDRESS_IS_NULL),
        ("provenance", Captures::PROVENANCE),
        ("read_provenance", Captures::READ_PROVENANCE),
    ];
    let (mut other, mut returned) = (None::<Captures>, None);
    let mut is_after_ret = false;
    for (key, word) in iter_keyed_words(node) {
        if let Some(key) = key {
            look_up_keyword(cx, key, get_key_text(key), &[("ret", ())])?;
            if std::mem::replace(&mut is_after_ret, true) {
                return report_invalid_attribute(cx, key, "duplicate `ret:` location");
            }
        }
        let component = look_up_keyword(cx, word, word.text(), COMPONENTS)?;
        let components = if is_after_ret { &mut returned } else { &mut other };
        if components.is_some_and(|components| components.is_empty() || component.is_empty()) {
            return report_invalid_attribute(
                cx,
                word,
                "`none` cannot be combined with another component",
            );
        }
        *components = Some(components.map_or(component, |components| components | component));
    }
    let other = other.unwrap_or(Captures::empty());
    Some(AttrArg::Captures { other, returned: returned.unwrap_or(other) })
}

fn lower_fp_classes(cx: &mut Lowerer, node: Cursor) -> Option<u64> {
    const ALL: u64 = 0x3ff;
    const CLASSES: &[(&str, u64)] = &[
        ("all", ALL),
        ("nan", 0x3),
        ("snan", 0x1),
        ("qnan", 0x2),
        ("inf", 0x204),
        ("ninf", 0x4),
        ("pinf", 0x200),
        ("norm", 0x108),
        ("nnorm", 0x8),
        ("pnorm", 0x100),
        ("sub", 0x90),
        ("nsub", 0x10),
        ("psub", 0x80),
        ("zero", 0x60),
        ("nzero", 0x20),
        ("pzero", 0x40),
    ];
    let Some(token) = node.find_child(S::Int) else {
        let mut words = iter_children_of_kind(node, S::Word);
        return words.try_fold(0, |mask, word| {
            Some(mask | look_up_keyword(cx, word, word.text(), CLASSES)?)
        });
    };
    match literals::parse_unsigned(cx, token, ALL, "a mask of floating-point classes")? {
        0 => report_invalid_attribute(cx, token, "`nofpclass` must exclude at least one class"),
        mask => Some(mask),
    }
}

fn lower_range<'a>(cx: &mut Lowerer<'a>, node: Cursor<'a>) -> Option<ConstantRangeList> {
    let type_node = iter_type_children(node).next()?;
    let ty = Some(types::lower_type(cx, type_node)).filter(|ty| !ty.is_unknown())?;
    let Some(bits) = ty.int_bits() else {
        return report_invalid_attribute(cx, type_node, "a range must have an integer type");
    };
    let mut lower_bound = |token: Cursor| {
        let value = literals::parse_big_integer(token.text());
        let required_bits =
            if value.sign() == Sign::Minus { (&value + 1u8).bits() + 1 } else { value.bits() };
        if required_bits > u64::from(bits) {
            return report_invalid_attribute(cx, token, format!("this bound does not fit `{ty}`"));
        }
        Some(literals::truncate_signed(value, bits))
    };
    let (low, high) = iter_children_of_kind(node, S::Int).collect_tuple()?;
    let (low, high) = (lower_bound(low)?, lower_bound(high)?);
    if low == high && low.sign() != Sign::NoSign {
        return report_invalid_attribute(
            cx,
            node,
            "the bounds must differ, except in the empty range `0, 0`",
        );
    }
    if low == high {
        cx.require_versions(node, VersionSet::since(20), format_args!("the empty `range`"));
    }
    Some(ConstantRangeList { ty, bounds: vec![(low, high)] })
}

fn lower_range_list(cx: &mut Lowerer, node: Cursor) -> Option<ConstantRangeList> {
    let numbers = iter_children_of_kind(node, S::Int)
        .map(|token| literals::truncate_signed(literals::parse_big_integer(token.text()), 64));
    let bounds: Vec<(BigInt, BigInt)> = numbers.tuples().collect();
    let is_increasing =
        bounds.iter().flat_map(|(low, high)| [low, high]).is_sorted_by(|a, b| a < b);
    if !is_increasing {
        return report_invalid_attribute(
            cx,
            node,
            "the ranges must be sorted, non-empty, non-adjacent and non-overlapping",
        );
    }
    Some(ConstantRangeList { ty: Type::I64, bounds })
}
