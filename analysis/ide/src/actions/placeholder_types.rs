//! Bodies for undefined types, with just the fields that the text's `getelementptr`s select.

use std::collections::BTreeMap;

use irlens_base::Name;
use irlens_llvm::{Inst, InstPayload, Module, Opcode, Type, TypeKind};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

/// A larger constant index selects an array element, so that a definition stays short.
const MAX_FIELD_INDEX: u64 = 1024;

#[derive(Default)]
struct InferredType {
    fields: BTreeMap<u64, InferredType>,
    /// Some index into it is not a constant `i32`.
    element: Option<Box<InferredType>>,
    /// The type that a load or store of it has.
    accessed_type: Option<Type>,
}

#[derive(Default)]
pub(super) struct PlaceholderTypes {
    types: FxHashMap<Name, InferredType>,
}

impl PlaceholderTypes {
    pub(super) fn from_module(module: &Module) -> PlaceholderTypes {
        let mut placeholders = PlaceholderTypes::default();
        for body in module.iter_globals().map(|global| &global.body) {
            let mut accessed_geps = FxHashSet::default();
            for (pointer, ty) in body.insts().filter_map(Inst::accessed_pointer_and_type) {
                if let Some(leaf) =
                    pointer.as_operator().and_then(|gep| placeholders.record_path(module, gep))
                {
                    leaf.accessed_type =
                        Some(ty).filter(|ty| !ty.is_aggregate() && !ty.is_unknown());
                    accessed_geps.insert(pointer.id);
                }
            }
            let others = body.values().filter(|value| !accessed_geps.contains(&value.id));
            for operator in others.filter_map(|value| value.as_operator()) {
                placeholders.record_path(module, operator);
            }
        }
        placeholders
    }

    /// Records the fields that `gep` selects inside an undefined type, and returns the last.
    fn record_path(&mut self, module: &Module, gep: Inst) -> Option<&mut InferredType> {
        let (Opcode::GetElementPtr, InstPayload::Gep { source: mut ty }) =
            (gep.opcode(), gep.payload())
        else {
            return None;
        };
        let mut indices = gep.uses().values().skip(2);
        let name = loop {
            ty = match *ty.kind() {
                TypeKind::Named(name) if module.get_type_def(name).is_none() => break name,
                TypeKind::Array(_, element) => indices.next().map(|_| element)?,
                _ => *module.get_struct_body(ty)?.fields.get(indices.next()?.as_uint()? as usize)?,
            };
        };
        let mut inferred = self.types.entry(name).or_default();
        for index in indices.take(irlens_syntax::MAX_NESTING / 2) {
            inferred = match index
                .as_uint()
                .filter(|&field| index.ty() == Type::I32 && field < MAX_FIELD_INDEX)
            {
                Some(field) => inferred.fields.entry(field).or_default(),
                None => inferred.element.get_or_insert_default(),
            };
        }
        Some(inferred)
    }

    /// The body of the struct `name`.
    pub(super) fn format_body(&self, name: Name) -> String {
        match self.types.get(&name).filter(|inferred| !inferred.fields.is_empty()) {
            Some(inferred) => inferred.format_struct(),
            None => "{ ptr }".to_owned(),
        }
    }
}

impl InferredType {
    fn format_type(&self) -> String {
        match &self.element {
            Some(element) => format!("[1 x {}]", element.format_type()),
            None if !self.fields.is_empty() => self.format_struct(),
            None => self.accessed_type.map_or("ptr".to_owned(), |ty| ty.to_string()),
        }
    }

    fn format_struct(&self) -> String {
        let last = self.fields.last_key_value().map_or(0, |(&index, _)| index);
        let mut fields = (0..=last)
            .map(|index| self.fields.get(&index).map_or("ptr".to_owned(), Self::format_type));
        format!("{{ {} }}", fields.join(", "))
    }
}
