//! `analyze layout`: the layout in force, its address spaces, and every named type.

use std::{fmt, io};

use irlens_base::{Symbol, escape_controls};
use irlens_db::{Document, FunctionFilter, ModuleSection};
use irlens_llvm::{Module, Type, TypeDef, TypeKind};
use irlens_target::layout;
use itertools::Itertools;
use serde::Serialize;

use super::ReportWriter;
use crate::render::type_layout::{FieldLayout, compute_field_layouts, describe_size};

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum LayoutRecord<'a> {
    Layout {
        triple: &'a str,
        layout: &'a str,
        /// `file`, `triple` or `default`.
        source: &'static str,
        big_endian: bool,
        groups: &'a [Vec<u32>],
    },
    Specifier {
        text: &'a str,
        meaning: String,
    },
    AddressSpace {
        number: u32,
        name: Option<&'a str>,
        pointer_bits: u32,
        index_bits: u32,
        align: u64,
        non_integral: bool,
    },
    Type {
        name: String,
        line: u32,
        size: Option<u64>,
        align: Option<u64>,
        description: String,
        fields: Vec<FieldLayout>,
    },
}

/// The layout is per module, so the function filter is ignored.
pub(super) fn write_layout_report(
    document: &Document,
    _: FunctionFilter,
    out: &mut ReportWriter,
) -> io::Result<()> {
    for section in
        document.sections().filter(|section| section.chunks().any(|chunk| chunk.items().is_some()))
    {
        let module = section.module();
        write_target(&module, out)?;
        write_types(document, section, &module, out)?;
    }
    Ok(())
}

fn write_target(module: &Module, out: &mut ReportWriter) -> io::Result<()> {
    let (layout, target) = (module.layout(), module.target());
    let default = module.default_layout();
    let (text, source) = match module.env.layout_string.as_deref() {
        Some(text) if !text.is_empty() => (text, "file"),
        _ => (&*default, if target.is_known() { "triple" } else { "default" }),
    };
    out.write_record(&LayoutRecord::Layout {
        triple: &module.env.triple,
        layout: text,
        source,
        big_endian: layout.is_big_endian(),
        groups: layout.cast_groups(),
    })?;
    for specifier in layout::parse_specifiers(text).0 {
        out.write_record(&LayoutRecord::Specifier {
            meaning: specifier.value.explain(),
            text: &text[specifier.range],
        })?;
    }
    let mut spaces = layout.collect_address_spaces();
    spaces.extend(target.address_spaces().iter().map(|space| space.number));
    spaces.into_iter().try_for_each(|number| {
        let pointer = layout.get_pointer_layout(number);
        out.write_record(&LayoutRecord::AddressSpace {
            number,
            name: layout
                .get_space_name(number)
                .or(target.find_space(number).map(|space| space.name)),
            pointer_bits: pointer.bits,
            index_bits: pointer.index_bits,
            align: pointer.align.abi,
            non_integral: layout.is_non_integral(number),
        })
    })
}

fn write_types(
    document: &Document,
    section: ModuleSection,
    module: &Module,
    out: &mut ReportWriter,
) -> io::Result<()> {
    for chunk in section.chunks() {
        for definition in chunk.lowered().into_iter().flat_map(|lowered| &lowered.definitions) {
            let Symbol::Type(name) = definition.symbol else { continue };
            let ty = match module.get_type_def(name) {
                Some(&TypeDef::Alias(target)) => target,
                _ => Type::new(TypeKind::Named(name)),
            };
            out.write_record(&LayoutRecord::Type {
                name: definition.symbol.to_string(),
                line: document.get_line_number(chunk.start() + definition.range.start()),
                size: module.get_alloc_size(ty),
                align: module.get_abi_align(ty),
                description: describe_size(module, ty),
                fields: compute_field_layouts(module, ty),
            })?;
        }
    }
    Ok(())
}

impl fmt::Display for LayoutRecord<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            LayoutRecord::Layout { triple, layout, source, .. } => {
                let origin = match *source {
                    "file" => "from the file",
                    "triple" => "the triple's default",
                    _ => "LLVM's defaults",
                };
                let [triple, layout] = [triple, layout].map(|text| escape_controls(text));
                write!(f, "triple \"{triple}\"\nlayout \"{layout}\" ({origin})")
            }
            LayoutRecord::Specifier { text, meaning } => {
                write!(f, "  {:<18} {}", escape_controls(text), escape_controls(meaning))
            }
            LayoutRecord::AddressSpace {
                number,
                name,
                pointer_bits,
                index_bits,
                align,
                non_integral,
            } => {
                let name =
                    name.map(|name| format!(" ({})", escape_controls(name))).unwrap_or_default();
                let note = if *non_integral { ", non-integral" } else { "" };
                write!(
                    f,
                    "address space {number}{name}: {pointer_bits}-bit pointers, {index_bits}-bit offsets, aligned to {align}{note}"
                )
            }
            LayoutRecord::Type { name, description, fields, .. } => {
                let rows =
                    fields.iter().map(|FieldLayout { ty, offset, size, padding, .. }| {
                        let padding_row = (*padding > 0)
                            .then(|| format!("\n  {:>6}  ({padding} of padding)", offset + size));
                        format!("\n  {offset:>6}  {ty}{}", padding_row.unwrap_or_default())
                    });
                write!(f, "{name}: {description}{}", rows.format(""))
            }
        }
    }
}
