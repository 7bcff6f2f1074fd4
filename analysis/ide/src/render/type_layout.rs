//! Renders a type's layout for the hover and for `analyze layout`.

use irlens_llvm::{Module, Type, TypeLayoutError};
use serde::Serialize;

/// All in bytes.
#[derive(Serialize)]
pub(crate) struct FieldLayout {
    pub(crate) index: usize,
    #[serde(rename = "type")]
    pub(crate) ty: String,
    pub(crate) offset: u64,
    pub(crate) size: u64,
    /// Before the next field, or the end.
    pub(crate) padding: u64,
}

/// The fields of a struct whose size is a constant; otherwise none.
pub(crate) fn compute_field_layouts(module: &Module, ty: Type) -> Vec<FieldLayout> {
    let (Some(body), Some(end)) = (module.get_struct_body(ty), module.get_alloc_size(ty)) else {
        return Vec::new();
    };
    let described = body.fields.iter().enumerate().filter_map(|(index, &field)| {
        let (offset, size) = (module.get_field_offset(ty, index)?, module.get_alloc_size(field)?);
        let next = module.get_field_offset(ty, index + 1).unwrap_or(end);
        Some(FieldLayout {
            index,
            ty: field.to_string(),
            offset,
            size,
            padding: next - offset - size,
        })
    });
    described.collect()
}

/// Such as "16 bytes, aligned to 8".
pub(crate) fn describe_size(module: &Module, ty: Type) -> String {
    let layout = match module.get_type_layout(ty) {
        Ok(layout) => layout,
        Err(TypeLayoutError::Unsized) => return "has no size".into(),
        Err(TypeLayoutError::TooLarge) => return "is too large to have a size in 64 bits".into(),
        Err(TypeLayoutError::Broken) => return "has no known size, because of an error".into(),
    };
    let scale = if layout.scalable { "vscale × " } else { "" };
    let unit = if layout.alloc_size == 1 && !layout.scalable { "byte" } else { "bytes" };
    let mut text = format!("{scale}{} {unit}, aligned to {}", layout.alloc_size, layout.align.abi);
    if layout.align.preferred != layout.align.abi {
        text += &format!(" (preferably {})", layout.align.preferred);
    }
    if layout.store_size != layout.alloc_size {
        text += &format!("; a store writes {scale}{} of them", layout.store_size);
    }
    text
}
