//! Flang's rules for `fir.declare` and `hlfir.declare`.

use irlens_base::{Diagnostics, TextRange};
use irlens_target::NOT_IN_LLVM;

use crate::{
    Attribute, Declare, Function, OpId, OpKind, ShapeKind, StorageClause, Type, TypeKind,
    codes::DECLARE,
};

const VARIABLE_ATTRIBUTES: [&str; 18] = [
    "None",
    "allocatable",
    "asynchronous",
    "bind_c",
    "contiguous",
    "intent_in",
    "intent_inout",
    "intent_out",
    "optional",
    "parameter",
    "pointer",
    "target",
    "value",
    "volatile",
    "host_assoc",
    "internal_assoc",
    "cray_pointer",
    "cray_pointee",
];

type CheckResult = Result<(), String>;

/// The kind of a declare's first operand.
#[derive(Clone, Copy, PartialEq)]
enum BaseKind {
    Address,
    Descriptor,
    DescriptorAddress,
}

struct DeclareChecker<'m, 'a> {
    function: Function<'m, 'a>,
    op: OpId,
    declare: &'a Declare,
}

pub(super) fn check_declare<'a>(
    function: Function<'_, 'a>,
    op: OpId,
    declare: &'a Declare,
    diagnostics: &mut Diagnostics,
) {
    let checker = DeclareChecker { function, op, declare };
    let mut report = |range: TextRange, result: CheckResult| {
        if let Err(message) = result {
            diagnostics.report(&DECLARE, range, message);
        }
    };
    report(
        function.get_op(op).name_range,
        checker.check_attributes().and_then(|()| checker.check_variable()),
    );
    let Some(clause) = &declare.storage else { return };
    report(clause.range, checker.check_storage(clause));
    if clause.is_proposed_syntax {
        diagnostics.report(
            &NOT_IN_LLVM,
            clause.range,
            "Flang spells this `storage(%base[offset])`; the `export` pass rewrites it",
        );
    }
}

/// Checks `fortran_attrs`, which operations other than declares can also have.
pub(super) fn check_variable_attributes(
    function: Function,
    op: OpId,
    diagnostics: &mut Diagnostics,
) {
    let Some(entry) = function.get_op(op).find_attribute("fortran_attrs") else { return };
    if let Some(attribute) = function
        .iter_variable_attributes(op)
        .find(|attribute| !VARIABLE_ATTRIBUTES.contains(attribute))
    {
        diagnostics.report(
            &DECLARE,
            entry.range,
            format!("`{attribute}` is not an attribute of a Fortran variable"),
        );
    }
}

fn ensure_condition(condition: bool, message: &str) -> CheckResult {
    condition.ok_or_else(|| message.to_owned())
}

fn is_resolved_type(ty: &TypeKind) -> bool {
    !matches!(ty, TypeKind::Alias(_) | TypeKind::Other(_))
}

impl<'a> DeclareChecker<'_, 'a> {
    fn resolve_operand_type(&self, index: usize) -> Option<&'a TypeKind> {
        Some(self.function.module.resolve_type(self.function.get_operand_type(self.op, index)?))
            .filter(|ty| is_resolved_type(ty))
    }

    fn check_attributes(&self) -> CheckResult {
        let (function, attributes) = (self.function, &self.function.get_op(self.op).attributes);
        let name = function.module.find_attribute(attributes, "uniq_name");
        ensure_condition(
            matches!(name, Some(Attribute::String(_) | Attribute::Alias(_))),
            "a declare needs `uniq_name = \"...\"`",
        )?;

        let offset = function
            .module
            .find_attribute(attributes, "storage_offset")
            .and_then(Attribute::as_integer);
        ensure_condition(
            self.declare.storage.is_some() || offset.unwrap_or(0) == 0,
            "`storage_offset` needs a storage operand",
        )
    }

    fn check_variable(&self) -> CheckResult {
        let module = self.function.module;
        let Some((_, results)) = self.function.get_signature(self.op) else { return Ok(()) };
        let is_hlfir = self.function.get_op(self.op).kind == OpKind::HlfirDeclare;
        match results {
            [_] if !is_hlfir => {}
            [_, _] if is_hlfir => {}
            _ if is_hlfir => return Err("`hlfir.declare` has two results".to_owned()),
            _ => return Err("`fir.declare` has one result".to_owned()),
        }
        let base = match self.resolve_operand_type(0) {
            None => return Ok(()),
            Some(TypeKind::Descriptor { .. }) => BaseKind::Descriptor,
            Some(TypeKind::Reference { pointee, .. }) => match module.resolve_type(pointee) {
                TypeKind::Descriptor { .. } => BaseKind::DescriptorAddress,
                _ => BaseKind::Address,
            },
            Some(TypeKind::Function { .. }) => return Ok(()),
            Some(other) => {
                return Err(format!("a declare takes a reference or a box, not `{other}`"));
            }
        };
        let scope = self.declare.dummy_scope.and_then(|scope| self.resolve_operand_type(scope));
        ensure_condition(
            scope.is_none(),
            "the operand of `dummy_scope` must have type `!fir.dscope`",
        )?;
        if is_hlfir && base != BaseKind::Descriptor {
            self.check_hlfir_results(base, &results[0], &results[1])?;
        }
        let element = match module.resolve_type(module.get_entity_type(&results[0])) {
            TypeKind::Array { extents, element } => {
                self.check_shape(base, extents.len())?;
                module.resolve_type(element)
            }
            scalar => scalar,
        };
        self.check_length_parameters(base, element)
    }

    fn check_length_parameters(&self, base: BaseKind, element: &TypeKind) -> CheckResult {
        let actual = self.declare.type_parameter_count;
        let expected = match element {
            TypeKind::Character { .. } | TypeKind::BoxChar { .. } => 1,
            // A reference to a derived type by name omits its length parameters.
            TypeKind::Record(record)
                if record.components.is_empty() && record.length_parameter_count == 0 =>
            {
                return Ok(());
            }
            TypeKind::Record(record) => record.length_parameter_count,
            TypeKind::Alias(_) => return Ok(()),
            _ => 0,
        };
        if actual == expected || (actual < expected && base != BaseKind::Address) {
            return Ok(());
        }
        Err(match expected {
            0 => format!("`{element}` has no length parameters, so `typeparams` is not allowed"),
            _ => format!(
                "`{element}` needs {expected} in `typeparams`, but this declare has {actual}"
            ),
        })
    }

    fn check_shape(&self, base: BaseKind, rank: usize) -> CheckResult {
        const MISSING_SHAPE_MESSAGE: &str =
            "an array at a raw address needs a `!fir.shape` or `!fir.shapeshift` operand";
        let Some(shape) = self.declare.shape else {
            return ensure_condition(base != BaseKind::Address, MISSING_SHAPE_MESSAGE);
        };
        ensure_condition(
            base != BaseKind::DescriptorAddress,
            "the address of a descriptor takes no shape operand",
        )?;
        match self.resolve_operand_type(shape) {
            None => Ok(()),
            Some(TypeKind::Shape { kind: ShapeKind::Bounds, .. }) if base == BaseKind::Address => {
                Err(MISSING_SHAPE_MESSAGE.to_owned())
            }
            Some(&TypeKind::Shape { rank: actual, .. }) if actual == rank => Ok(()),
            Some(TypeKind::Shape { rank: actual, .. }) => {
                Err(format!("the shape has rank {actual}, but the array has rank {rank}"))
            }
            Some(other) => {
                Err(format!("the shape operand has type `{other}`, which is not a shape type"))
            }
        }
    }

    /// Checks the result types. `first` must include the bounds and lengths that the address's type
    /// lacks; `second` is the address.
    fn check_hlfir_results(&self, base: BaseKind, first: &Type, second: &Type) -> CheckResult {
        let module = self.function.module;
        let Some(address) = self.function.get_operand_type(self.op, 0) else { return Ok(()) };
        let Some(pointee) = module.get_pointee(address) else { return Ok(()) };
        // Ignores `volatile`, which a declare may add or remove.
        let has_different_pointee = |result: &Type| {
            module.get_pointee(result).is_none_or(|inner| module.are_distinct_types(inner, pointee))
        };
        if is_resolved_type(module.resolve_type(second)) && has_different_pointee(second) {
            return Err(format!("the second result must have the operand's type, `{address}`"));
        }
        let (extents, element) = match module.resolve_type(pointee) {
            TypeKind::Array { extents, element } => (Some(extents), module.resolve_type(element)),
            scalar => (None, scalar),
        };
        let shape = self.declare.shape.and_then(|shape| self.resolve_operand_type(shape));
        let needs_descriptor = matches!(shape, Some(TypeKind::Shape { kind, .. }) if *kind != ShapeKind::Extents)
            || extents.is_some_and(|extents| extents.contains(&None))
            || matches!(element, TypeKind::Character { length: None, .. })
            || matches!(element, TypeKind::Record(record) if record.length_parameter_count > 0);
        let is_opaque_record =
            matches!(element, TypeKind::Record(record) if record.components.is_empty());
        let (is_valid, expected) = match (element, module.resolve_type(first)) {
            (TypeKind::Alias(_), _) | (_, TypeKind::Alias(_) | TypeKind::Other(_)) => return Ok(()),
            _ if is_opaque_record || extents.is_some_and(Vec::is_empty) => return Ok(()),
            (&TypeKind::Character { kind, length: None }, actual) if extents.is_none() => {
                (*actual == TypeKind::BoxChar { kind }, format!("!fir.boxchar<{kind}>"))
            }
            (_, actual) if needs_descriptor && base == BaseKind::Address => {
                let is_valid = matches!(actual, TypeKind::Descriptor { inner, .. } if !module.are_distinct_types(inner, pointee));
                (is_valid, format!("!fir.box<{pointee}>"))
            }
            _ if has_different_pointee(first) => (false, address.to_string()),
            _ => return Ok(()),
        };
        if is_valid {
            Ok(())
        } else {
            Err(format!("the first result must have type `{expected}` for this variable"))
        }
    }

    fn check_storage(&self, clause: &StorageClause) -> CheckResult {
        let Function { body, module, .. } = self.function;
        let Some(offset) = clause.offset else {
            return Err("the offset must fit an unsigned 64-bit integer".to_owned());
        };
        let Some(base) = body.get_operand(self.op, clause.operand) else { return Ok(()) };
        let declared = self.function.get_operand_type(self.op, clause.operand).cloned();
        let Some(ty) = declared.or_else(|| Some(self.function.type_of(base)?.into_owned())) else {
            return Ok(());
        };
        let Some(pointee) = module.get_pointee(&ty) else {
            return ensure_condition(
                !is_resolved_type(module.resolve_type(&ty)),
                "storage must be a reference",
            );
        };
        // The proposal allows any reference.
        let size = match module.get_byte_array_length(pointee) {
            Some(size) => size,
            None if clause.is_proposed_syntax => {
                self.function.size_of(pointee).map_or(u64::MAX, |size| size.bytes)
            }
            None if matches!(module.resolve_type(pointee), TypeKind::Alias(_)) => return Ok(()),
            None => {
                return Err(format!(
                    "storage must be a one-dimensional array of `i8` with a constant extent, not `{pointee}`"
                ));
            }
        };
        if offset <= size {
            Ok(())
        } else {
            Err(format!("offset {offset} is beyond the end of the storage, which has {size} bytes"))
        }
    }
}
