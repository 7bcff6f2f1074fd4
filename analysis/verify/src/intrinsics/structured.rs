//! `llvm.structured.alloca` and `llvm.structured.gep`.

use irlens_llvm::{AttrKind, AttributeIndex, TypeKind};

use super::call_site::CallSite;
use crate::error::{VerifierError, VerifierResult, bail, ensure};

pub(super) fn check_call(site: &CallSite) -> VerifierResult {
    match site.name {
        "structured.alloca" => ensure!(
            site.module()
                .find_call_attribute(site.call, AttributeIndex::Return, AttrKind::ElementType)
                .is_some(),
            "`llvm.structured.alloca` requires an `elementtype(...)` return attribute"
        ),
        "structured.gep" => return check_indices(site),
        _ => {}
    }
    Ok(())
}

fn check_indices(site: &CallSite) -> VerifierResult {
    let mut indexed = site.require_element_type(0)?.ok_or_else(VerifierError::already_reported)?;
    for index in 1..site.argument_count() {
        let range = site.get_argument_range(index);
        ensure!(site.get_argument_type(index).is_int(), at range, "invalid index type `{}`: expected an integer", site.get_argument_type(index));
        indexed = match (indexed.kind(), site.module().get_struct_body(indexed)) {
            (&TypeKind::Array(_, element) | &TypeKind::Vector { element, .. }, _) => element,
            (_, Some(body)) => {
                let field = site.get_argument(index).as_uint();
                let Some(&ty) =
                    field.and_then(|field| body.fields.get(usize::try_from(field).ok()?))
                else {
                    bail!(at range, "invalid index `{}` into `{indexed}`: expected a constant less than {}", site.get_argument(index), body.fields.len())
                };
                ty
            }
            (TypeKind::Unknown, _) => return Err(VerifierError::already_reported()),
            _ => bail!(at range, "`{indexed}` has no elements to index"),
        };
    }
    Ok(())
}
