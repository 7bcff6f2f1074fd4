//! The attributes and metadata that constrain a value.

use irlens_llvm::{AttrArg, AttrKind, Attribute, Inst};

use crate::{
    access::AccessKind,
    failure::Result,
    machine::Machine,
    scalar::{Scalar, get_mask},
};

#[derive(Default)]
pub(crate) struct Constraints {
    is_noundef: bool,
    is_nonnull: bool,
    align: u64,
    dereferenceable_size: u64,
    dereferenceable_or_null_size: u64,
    /// Half-open, wrapping ranges, of which one must contain the value unless there are none.
    ranges: Vec<(u128, u128)>,
    /// The size and alignment of the copy that a `byval` argument points to.
    pub byval: Option<(u64, u64)>,
}

impl<'a> Machine<'a, '_> {
    pub(crate) fn collect_attributes(
        &self,
        attributes: impl Iterator<Item = &'a Attribute>,
    ) -> Result<Constraints> {
        let (mut constraints, mut byval_type) = (Constraints::default(), None);
        for attribute in attributes {
            let number = attribute.as_int().unwrap_or(0);
            match (attribute.kind(), attribute.argument()) {
                (Some(AttrKind::NoUndef), _) => constraints.is_noundef = true,
                (Some(AttrKind::NonNull), _) => constraints.is_nonnull = true,
                (Some(AttrKind::Alignment), _) => constraints.align = constraints.align.max(number),
                (Some(AttrKind::Dereferenceable), _) => constraints.dereferenceable_size = number,
                (Some(AttrKind::DereferenceableOrNull), _) => {
                    constraints.dereferenceable_or_null_size = number
                }
                (Some(AttrKind::ByVal), _) => byval_type = attribute.as_type(),
                (Some(AttrKind::Range), AttrArg::Ranges(ranges)) => {
                    let mask = get_mask(self.get_leaf(ranges.ty)?.width);
                    let convert = |bound| i128::try_from(bound).unwrap_or(0) as u128 & mask;
                    constraints.ranges = ranges
                        .bounds
                        .iter()
                        .map(|(start, end)| (convert(start), convert(end)))
                        .collect();
                }
                _ => {}
            }
        }
        if let Some(ty) = byval_type {
            let align = match std::mem::take(&mut constraints.align) {
                0 => self.module.get_abi_align(ty).unwrap_or(1),
                align => align,
            };
            constraints.byval = Some((self.get_size(ty)?, align));
        }
        Ok(constraints)
    }

    /// Returns the constraints of the metadata on `load`, if it has any.
    pub(crate) fn collect_metadata(&self, load: Inst<'a>) -> Option<Box<Constraints>> {
        let get_numbers = |kind| -> Option<Vec<u64>> {
            self.module
                .get_node(load.get_attachment(kind)?)?
                .operands()
                .map(|operand| operand.as_uint())
                .collect()
        };
        let get_number =
            |kind| get_numbers(kind).and_then(|numbers| numbers.first().copied()).unwrap_or(0);
        let bounds = get_numbers("range").unwrap_or_default();
        let kinds =
            ["noundef", "nonnull", "align", "dereferenceable", "dereferenceable_or_null", "range"];
        if crate::wide::is_wide(load.ty())
            || !load.attachments().any(|attachment| kinds.contains(&attachment.kind()))
        {
            return None;
        }
        Some(Box::new(Constraints {
            is_noundef: load.get_attachment("noundef").is_some(),
            is_nonnull: load.get_attachment("nonnull").is_some(),
            align: get_number("align"),
            dereferenceable_size: get_number("dereferenceable"),
            dereferenceable_or_null_size: get_number("dereferenceable_or_null"),
            ranges: bounds
                .as_chunks()
                .0
                .iter()
                .map(|&[start, end]| (start.into(), end.into()))
                .collect(),
            byval: None,
        }))
    }

    /// Returns `value`, or poison if it violates `constraints`. `role` describes it in a report.
    #[inline]
    pub(crate) fn constrain(
        &self,
        constraints: &Constraints,
        mut value: Scalar,
        role: &str,
    ) -> Result<Scalar> {
        let bits = value.bits;
        let contains =
            |&(start, end): &(u128, u128)| bits.wrapping_sub(start) < end.wrapping_sub(start);
        let is_violated = constraints.is_nonnull && bits == 0
            || constraints.align > 1 && bits as u64 & (constraints.align - 1) != 0
            || !constraints.ranges.is_empty() && !constraints.ranges.iter().any(contains);
        if is_violated && value.undefined == 0 {
            value = Scalar { provenance: self.site.into(), ..Scalar::POISON };
        }
        if constraints.is_noundef {
            value.require_defined(role)?;
        }
        let nullable_size = if bits == 0 { 0 } else { constraints.dereferenceable_or_null_size };
        let size = constraints.dereferenceable_size.max(nullable_size);
        if size > 0 {
            self.memory.resolve(value, size, 1, AccessKind::Dereference)?;
        }
        Ok(value)
    }
}
