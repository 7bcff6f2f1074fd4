//! Hovers on the data layout's specifiers, on the triple, and on `addrspace(N)`.

use irlens_base::{TextRange, to_absolute_range};
use irlens_llvm::{Module, Type, parse_type};
use irlens_syntax::ll::SyntaxKind;
use irlens_target::{
    CastKind, Target, VersionSet, layout,
    layout::{SpecifierForm, SpecifierValue},
};
use itertools::Itertools;

use super::Hover;
use crate::{cursor::llvm::CursorContext, render::markdown};

fn find_string_at<'a>(
    cursor: &CursorContext<'a>,
    strings: &[TextRange],
) -> Option<(TextRange, &'a str)> {
    let string = *strings.iter().find(|string| string.contains_inclusive(cursor.offset))?;
    Some((string, &cursor.chunk.text()[string]))
}

pub(super) fn compute_specifier_hover(cursor: &CursorContext) -> Option<Hover> {
    let (string, text) = find_string_at(cursor, &cursor.items.layout_strings)?;
    let mut specifiers = layout::parse_specifiers(text).0.into_iter();
    let specifier = specifiers.find(|specifier| {
        to_absolute_range(string, &specifier.range).contains_inclusive(cursor.offset)
    })?;
    let written = &text[specifier.range.clone()];
    let mut paragraphs = Vec::new();
    paragraphs.extend(
        SpecifierForm::find_for_specifier(written)
            .map(|form| format!("**{}**: `{}`", form.summary, form.syntax)),
    );
    paragraphs.push(specifier.value.explain());
    let accepted_by =
        specifier.release_errors.iter().fold(VersionSet::ALL, |set, error| set - error.rejected_by);
    if accepted_by != VersionSet::ALL && !accepted_by.is_empty() {
        paragraphs.push(format!("Accepted by LLVM {accepted_by}."));
    }
    if let SpecifierValue::Pointer { space, .. } = specifier.value {
        paragraphs.extend(describe_target_space(cursor.module.target(), space));
    }
    Some(Hover {
        range: to_absolute_range(string, &specifier.range),
        markdown: paragraphs.join("\n\n"),
    })
}

pub(super) fn compute_triple_hover(cursor: &CursorContext) -> Option<Hover> {
    let (range, text) = find_string_at(cursor, &cursor.items.triple_strings)?;
    let target = Target::from_triple(text);
    let markdown = if target.is_known() {
        let default = markdown::format_code_block(
            "text",
            &target.default_layout(cursor.module.env.versions.predicted),
        );
        format!(
            "**{}**, with {}-bit pointers. Its default data layout:\n\n{default}",
            target.arch(),
            target.pointer_bits()
        )
    } else {
        "irlens does not know this target, so it assumes nothing about its address spaces.".into()
    };
    Some(Hover { range, markdown })
}

pub(super) fn compute_address_space_hover(cursor: &CursorContext) -> Option<Hover> {
    let node = cursor.find_token()?.parent().filter(|node| node.kind() == SyntaxKind::AddrSpace)?;
    let space =
        parse_type(&format!("ptr {node}"), cursor.module.env).and_then(Type::address_space)?;
    let (layout, target) = (cursor.module.layout(), cursor.module.target());
    let name =
        layout.get_space_name(space).map(|name| format!(", named {}", markdown::format_code(name)));
    let mut paragraphs = vec![format!("**Address space {space}**{}", name.unwrap_or_default())];
    paragraphs.extend(describe_target_space(target, space));
    paragraphs.push(describe_representation(cursor.module, space));
    paragraphs.extend(describe_casts(cursor.module, space));
    Some(Hover { range: node.text_range(), markdown: paragraphs.join("\n\n") })
}

fn describe_target_space(target: &Target, space: u32) -> Option<String> {
    let known = target.find_space(space)?;
    Some(format!(
        "On {} this is the **{}** address space. {}",
        target.arch(),
        known.name,
        known.description
    ))
}

fn describe_representation(module: &Module, space: u32) -> String {
    let layout = module.layout();
    let mut sentences = vec![layout.get_pointer_layout(space).explain(space)];
    let roles = [
        (layout.alloca_space(), "the stack"),
        (layout.globals_space(), "new global variables"),
        (layout.program_space(), "functions"),
    ];
    let role_names = roles.iter().filter(|role| role.0 == space).map(|role| role.1).join(", ");
    if space != 0 && !role_names.is_empty() {
        sentences.push(format!("The data layout uses it for: {role_names}."));
    }
    sentences.extend(
        layout
            .find_cast_group(space)
            .map(|group| SpecifierValue::CastGroup(group.to_vec()).explain()),
    );
    sentences.join(" ")
}

/// Where a cast from this space leads on the target, by what it does.
fn describe_casts(module: &Module, from: u32) -> Option<String> {
    const KINDS: [(CastKind, &str); 5] = [
        (CastKind::NoOp, "is a no-op"),
        (CastKind::PreservesObject, "changes the bits, and keeps the object"),
        (CastKind::NoOpInBits, "keeps the bits, but may reach other memory"),
        (CastKind::Converts, "is valid for some pointers only"),
        (CastKind::Unsupported, "is not supported"),
    ];
    let target = module.target();
    target.find_space(from)?;
    let others = || {
        let known = target.address_spaces().iter().map(|space| space.number);
        std::iter::once(0).chain(known).dedup().filter(|&to| to != from)
    };
    let lines = KINDS.iter().filter_map(|&(kind, verdict)| {
        let spaces = others().filter(|&to| target.classify_cast(from, to).kind == kind);
        let spaces = spaces.map(|to| target.format_space(to)).join(", ");
        (!spaces.is_empty()).then(|| format!("- A cast to {spaces} {verdict}."))
    });
    Some(lines.format("\n").to_string()).filter(|list| !list.is_empty())
}
