//! Lowers types.

use irlens_base::Name;
use irlens_syntax::fir::{Cursor, SyntaxKind as K};
use rustc_hash::FxHashMap;

use super::{LoweringContext, parse_number};
use crate::{PointerKind, Record, Type, TypeKind, codes::TYPE};

/// Lowered types by source text. FIR repeats the full type at every use.
pub(super) type TypeCache<'a> = FxHashMap<&'a str, Type>;

impl<'a> LoweringContext<'a> {
    pub(super) fn lower_type(&mut self, node: Cursor<'a>) -> Type {
        if let Some(cached) = self.types.get(node.text()) {
            return cached.clone();
        }
        let error_count = self.diagnostics.0.len();
        let ty = Type::new(
            self.lower_type_kind(node).unwrap_or_else(|| TypeKind::Other(node.text().into())),
        );
        if let Some(inner) = find_invalid_element(&ty) {
            let outer = node.text().split('<').next().unwrap_or_default();
            self.diagnostics.report(
                &TYPE,
                node.range(),
                format!("`{outer}` cannot contain `{inner}`"),
            );
        }
        // A type with an error is reported at each use.
        if error_count == self.diagnostics.0.len() {
            self.types.insert(node.text(), ty.clone());
        }
        ty
    }

    /// Lowers the types that are direct children of `node`.
    pub(super) fn lower_child_types(&mut self, node: Cursor<'a>) -> Vec<Type> {
        node.children()
            .filter(|child| child.kind().is_type())
            .map(|child| self.lower_type(child))
            .collect()
    }

    fn lower_type_kind(&mut self, node: Cursor<'a>) -> Option<TypeKind> {
        let first = node.children().next()?;
        if node.kind() == K::FunctionType {
            let last = node.children().nth(2)?;
            let results = if last.kind() == K::TypeList {
                self.lower_child_types(last)
            } else {
                vec![self.lower_type(last)]
            };
            return Some(TypeKind::Function { inputs: self.lower_child_types(first), results });
        }
        if first.kind() == K::TypeAliasUse {
            return Some(TypeKind::Alias(Name::new(first.text())));
        }
        if node.children().last()?.kind() != K::RAngle {
            return parse_scalar_type(node.text());
        }
        self.lower_parameterized_type(first.text(), node)
    }

    fn lower_parameterized_type(&mut self, name: &str, node: Cursor<'a>) -> Option<TypeKind> {
        let inner = node
            .children()
            .find(|child| child.kind().is_type())
            .map(|child| self.lower_type(child));
        let volatile = node.find_child(K::Word).is_some();
        let mut extents =
            node.children().filter(|child| matches!(child.kind(), K::Int | K::Question));
        Some(match name {
            "complex" => TypeKind::Complex(inner?),
            "tuple" => TypeKind::Tuple(self.lower_child_types(node)),
            "!fir.int" | "!fir.unsigned" | "!fir.logical" => {
                TypeKind::Kinded { name: Name::new(name), kind: parse_number(extents.next()?)? }
            }
            "!fir.char" => {
                let kind = parse_number(extents.next()?)?;
                let is_negative = node.find_child(K::Minus).is_some();
                let length =
                    if is_negative { None } else { extents.next().map_or(Some(1), parse_number) };
                TypeKind::Character { kind, length }
            }
            "!fir.boxchar" => TypeKind::BoxChar { kind: parse_number(extents.next()?)? },
            "!fir.array" => {
                TypeKind::Array { extents: extents.map(parse_number).collect(), element: inner? }
            }
            "!fir.vector" => {
                TypeKind::Vector { length: parse_number(extents.next()?)?, element: inner? }
            }
            "!fir.box" | "!fir.class" => TypeKind::Descriptor {
                polymorphic: name == "!fir.class",
                inner: inner?,
                volatile,
                corank: extents.next().map_or(Some(0), parse_number)?,
            },
            "!fir.type" => TypeKind::Record(self.lower_record(node)?),
            _ => match name.parse() {
                Ok(pointer) => TypeKind::Reference { pointer, pointee: inner?, volatile },
                Err(_) => TypeKind::Shape {
                    kind: name.parse().ok()?,
                    rank: parse_number(extents.next()?)?,
                },
            },
        })
    }

    fn lower_record(&mut self, node: Cursor<'a>) -> Option<Record> {
        let keys = |list: Cursor<'a>| list.children().filter(|child| child.kind() == K::Key);
        let components = node.find_child(K::Components).map_or_default(|list| {
            keys(list).map(|key| Name::new(key.text())).zip(self.lower_child_types(list)).collect()
        });
        Some(Record {
            name: Name::new(node.find_child(K::Word)?.text()),
            length_parameter_count: node
                .find_child(K::LengthParameters)
                .map_or(0, |list| keys(list).count()),
            components,
            packed: node.children().filter(|child| child.kind() == K::LAngle).count() > 1,
        })
    }
}

fn find_invalid_element(ty: &TypeKind) -> Option<&Type> {
    use TypeKind::*;
    let (Reference { pointer: PointerKind::Ref, pointee: inner, .. } | Descriptor { inner, .. }) =
        ty
    else {
        return None;
    };
    let is_plain_reference = matches!(**inner, Reference { pointer: PointerKind::Ref, .. });
    let is_forbidden = match (ty, &**inner) {
        (Descriptor { .. }, Descriptor { .. }) => true,
        (Descriptor { polymorphic: false, .. }, _) => false,
        (Descriptor { .. }, BoxChar { .. } | Function { .. } | Tuple(_) | Index)
        | (_, Shape { .. }) => true,
        _ => is_plain_reference,
    };
    is_forbidden.then_some(inner)
}

pub(super) fn parse_scalar_type(word: &str) -> Option<TypeKind> {
    let float = |bits| Some(TypeKind::Float { name: Name::new(word), bits });
    match word {
        "index" => Some(TypeKind::Index),
        "f16" | "bf16" => float(16),
        "f32" => float(32),
        "f64" => float(64),
        "f80" => float(80),
        "f128" => float(128),
        _ => ["i", "si", "ui"].into_iter().find_map(|prefix| {
            Some(TypeKind::Integer { prefix, bits: word.strip_prefix(prefix)?.parse().ok()? })
        }),
    }
}
