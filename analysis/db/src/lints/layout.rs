//! Checks the data layout against the target triple, and its `as:` groups against both.

use irlens_base::{
    Diagnostics, Edit, Fix, LoweredChunk, Symbol, TextRange, code, to_absolute_range,
};
use irlens_llvm::Module;
use irlens_target::{
    Arch, NOT_IN_LLVM, layout,
    layout::{DataLayout, Specifier, SpecifierValue},
};
use itertools::Itertools;

code! {
    /// The data layout contradicts the target triple in byte order or pointer width. The optimizer
    /// uses the layout and the code generator uses the triple, so sizes and offsets are folded
    /// incorrectly, and LLVM's verifier does not report it. The layout of an older LLVM is not a
    /// mismatch.
    LAYOUT_TRIPLE_MISMATCH = "layout-triple-mismatch", Warning, ll:
        "target datalayout = \"E\"\ntarget triple = \"x86_64-unknown-linux-gnu\"";

    /// An `as:` group says that casts among its address spaces keep every bit, but their pointers
    /// have different widths.
    CAST_GROUP_WIDTH = "cast-group-width", Warning, ll: "target datalayout = \"p1:32:32-as:0:1\"";

    /// An `as:` group says that a cast is a no-op, and on the triple's target it is not. Loads through
    /// that cast would be speculated with an address that may not be valid.
    CAST_GROUP_TARGET = "cast-group-target", Warning, ll:
        "target datalayout = \"as:0:3\"\ntarget triple = \"nvptx64-nvidia-cuda\"";
}

pub(super) fn check_layout(module: &Module, lowered: &LoweredChunk, out: &mut Diagnostics) {
    let Some(string_range) = module.find_effective_layout_range(lowered) else { return };
    let text = &lowered.text[string_range];
    let (specifiers, errors) = layout::parse_specifiers(text);
    for Specifier { range, value: spec, .. } in &specifiers {
        if let SpecifierValue::CastGroup(group) = spec {
            check_group(module, group, to_absolute_range(string_range, range), out);
        }
    }
    // An invalid specifier may be the one that would have resolved a mismatch.
    if text.is_empty() || !errors.is_empty() || module.env.triple.is_empty() {
        return;
    }
    let Some((message, specifier)) = find_triple_mismatch(module, &specifiers) else { return };
    let range = specifier
        .map_or(string_range, |specifier| to_absolute_range(string_range, &specifier.range));
    let groups = specifiers
        .iter()
        .filter(|specifier| matches!(specifier.value, SpecifierValue::CastGroup(_)));
    let default = module.default_layout();
    let corrected = std::iter::once(&*default)
        .chain(groups.map(|specifier| &text[specifier.range.clone()]))
        .join("-");
    out.report(&LAYOUT_TRIPLE_MISMATCH, range, message)
        .add_related(Symbol::Triple, "the triple is set here")
        .add_fix(Fix::new_suggestion(
            "Use the triple's default layout",
            [Edit::replace(string_range, corrected)],
        ));
}

fn check_group(module: &Module, group: &[u32], range: TextRange, out: &mut Diagnostics) {
    /// Targets distinguish only a dozen address spaces, and comparing all pairs is quadratic.
    const MAX_COMPARED_SPACES: usize = 64;
    let (layout, target) = (module.layout(), module.target());
    out.report(&NOT_IN_LLVM, range, "no released LLVM reads `as:`; the `export` pass removes it");

    let mut widths =
        group.iter().map(|&space| (space, layout.get_pointer_bits(space))).tuple_windows();
    if let Some(((first, first_bits), (second, second_bits))) = widths.find(|(a, b)| a.1 != b.1) {
        let message = format!(
            "pointers have {first_bits} bits in address space {first} and {second_bits} in address space {second}, so a cast between them cannot keep every bit"
        );
        out.report(&CAST_GROUP_WIDTH, range, message);
    }

    let mut pairs = group.iter().take(MAX_COMPARED_SPACES).cartesian_product(group);
    if let Some((&from, &to)) =
        pairs.find(|&(&from, &to)| !target.classify_cast(from, to).kind.allows_group())
    {
        let message = format!(
            "on {}, a cast from address space {} to {} is not a no-op: {}",
            target.arch(),
            target.format_space(from),
            target.format_space(to),
            target.classify_cast(from, to).reason
        );
        out.report(&CAST_GROUP_TARGET, range, message)
            .add_related(Symbol::Triple, "the triple is set here");
    }
}

/// The message for the first significant mismatch, and the specifier that causes it, unless a
/// default does.
fn find_triple_mismatch<'s>(
    module: &Module,
    specifiers: &'s [Specifier],
) -> Option<(String, Option<&'s Specifier>)> {
    let (layout, target) = (module.layout(), module.target());
    let format_byte_order =
        |is_big_endian| if is_big_endian { "big-endian" } else { "little-endian" };
    if let Some(is_big_endian) =
        target.is_big_endian().filter(|&is_big_endian| is_big_endian != layout.is_big_endian())
    {
        let message = format!(
            "the layout is {}, but the triple is {}",
            format_byte_order(!is_big_endian),
            format_byte_order(is_big_endian)
        );
        let specifier = specifiers.iter().rfind(|specifier| {
            matches!(specifier.value, SpecifierValue::BigEndian | SpecifierValue::LittleEndian)
        });
        return Some((message, specifier));
    }
    let find_pointer_specifier = |address_space| {
        specifiers
            .iter()
            .rfind(|specifier| matches!(specifier.value, SpecifierValue::Pointer { space, .. } if space == address_space))
    };
    let (space, expected) = if target.arch() == Arch::AmdGpu {
        // Its other address spaces were renumbered in LLVM 7.
        let default = DataLayout::parse(&module.default_layout()).0;
        let mut stable_widths =
            [1, 3, 5].into_iter().map(|space| (space, default.get_pointer_bits(space)));
        stable_widths.find(|&(space, bits)| {
            find_pointer_specifier(space).is_some() && layout.get_pointer_bits(space) != bits
        })?
    } else if target.allows_pointer_bits(layout.get_pointer_bits(0)) {
        return None;
    } else {
        (0, target.pointer_bits())
    };
    let message = format!(
        "the layout gives pointers in address space {space} {} bits, but on this {} target they have {expected}",
        layout.get_pointer_bits(space),
        target.arch()
    );
    Some((message, find_pointer_specifier(space)))
}
