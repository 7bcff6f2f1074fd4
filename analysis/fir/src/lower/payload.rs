//! Lowers the operation-specific [`OpPayload`].

use irlens_base::{Name, TextRange};
use irlens_syntax::fir::{Cursor, SyntaxKind as K, unquote};

use super::{LoweringContext, parse_number};
use crate::{
    AddressPath, Attribute, Declare, Op, OpKind, OpPayload, PathStep, StorageClause, TypeKind, Use,
};

pub(super) fn lower_payload<'a>(
    context: &mut LoweringContext<'a>,
    node: Cursor<'a>,
    op: &Op,
    operands: &[Use],
) -> OpPayload {
    let payload = match op.kind {
        OpKind::Constant => lower_constant(context, node, op).map(OpPayload::Integer),
        OpKind::Global | OpKind::Function => Some(OpPayload::Keywords(collect_keywords(node, op))),
        OpKind::Declare | OpKind::HlfirDeclare => {
            let declare = if op.is_generic {
                lower_generic_declare(node, op, operands)
            } else {
                lower_declare(node, operands)
            };
            declare.map(|declare| OpPayload::Declare(Box::new(declare)))
        }
        OpKind::CoordinateOf | OpKind::ArrayCoor | OpKind::Designate => {
            let path = if op.is_generic {
                lower_generic_path(op, operands)
            } else {
                lower_path(node, op.kind, operands)
            };
            path.map(|path| OpPayload::Path(Box::new(path)))
        }
        _ => None,
    };
    payload.unwrap_or(OpPayload::None)
}

/// Collects the keywords of a function or global, which the generic form stores as attributes.
fn collect_keywords(node: Cursor, op: &Op) -> Vec<Name> {
    let custom_keywords =
        node.children().filter(|child| child.kind() == K::Word).map(|word| Name::new(word.text()));
    let attributes =
        op.attributes.iter().filter_map(|entry| match (entry.key?.as_str(), &entry.value) {
            ("linkName" | "sym_visibility", Attribute::String(word)) => Some(Name::new(word)),
            ("constant" | "target", _) => entry.key,
            _ => None,
        });
    custom_keywords.chain(attributes).collect()
}

fn lower_constant<'a>(context: &mut LoweringContext<'a>, node: Cursor<'a>, op: &Op) -> Option<i64> {
    let value = if op.is_generic {
        op.find_attribute("value")?.value.as_integer()?
    } else {
        let children = node
            .children()
            .skip_while(|child| matches!(child.kind(), K::Results | K::OpName | K::Dictionary));
        context.lower_attribute(children).as_integer()?
    };
    let ty = match &**op.types.last()? {
        TypeKind::Function { results, .. } => results.first()?,
        _ => op.types.last()?,
    };
    // A literal may be written unsigned: `255 : i8` is -1.
    match **ty {
        TypeKind::Index => Some(value as i64),
        TypeKind::Integer { bits: bits @ 2..=64, .. } => {
            Some((value as i64) << (64 - bits) >> (64 - bits))
        }
        _ => None,
    }
}

/// The index in `operands` of the first value at or after the start of `node`.
fn find_operand_index(operands: &[Use], node: Cursor) -> usize {
    operands.partition_point(|operand| operand.range.start() < node.range().start())
}

fn find_last_operand_type(node: Cursor) -> Option<TextRange> {
    let inputs = node.find_child(K::FunctionType)?.find_child(K::TypeList)?;
    Some(inputs.children().filter(|child| child.kind().is_type()).last()?.range())
}

fn lower_declare(node: Cursor, operands: &[Use]) -> Option<Declare> {
    let find_clause_operand =
        |kind| Some(find_operand_index(operands, node.find_child(kind)?.find_child(K::ValueUse)?));
    let count_values =
        |clause: Cursor| clause.children().filter(|child| child.kind() == K::ValueUse).count();
    let storage = node.find_child(K::StorageClause).and_then(|clause| {
        let offset = clause.find_child(K::Int);
        Some(StorageClause {
            operand: find_clause_operand(K::StorageClause)?,
            offset: offset.and_then(parse_number),
            offset_range: offset.map(Cursor::range),
            range: clause.range(),
            is_proposed_syntax: clause.text().starts_with('('),
        })
    });
    let precedes_storage = |child: &Cursor| {
        matches!(
            child.kind(),
            K::ValueUse
                | K::ResultIndex
                | K::ShapeClause
                | K::TypeParamsClause
                | K::DummyScopeClause
        )
    };
    Some(Declare {
        shape: find_clause_operand(K::ShapeClause),
        type_parameter_count: node.find_child(K::TypeParamsClause).map_or(0, count_values),
        dummy_scope: find_clause_operand(K::DummyScopeClause),
        storage,
        storage_slot: node.children().filter(precedes_storage).last()?.range().end(),
        last_type: find_last_operand_type(node),
    })
}

/// The `operandSegmentSizes` of a generic operation, if they sum to the operand count.
fn get_segment_sizes(op: &Op, operands: &[Use]) -> Option<Vec<usize>> {
    let sizes = op.find_attribute("operandSegmentSizes")?.value.entries().iter();
    let sizes: Vec<_> = sizes
        .map(|size| Some(usize::from(u16::try_from(size.value.as_integer()?).ok()?)))
        .collect::<Option<_>>()?;
    (sizes.iter().sum::<usize>() == operands.len()).then_some(sizes)
}

fn lower_generic_declare(node: Cursor, op: &Op, operands: &[Use]) -> Option<Declare> {
    let sizes = get_segment_sizes(op, operands)?;
    let find_segment_start =
        |segment: usize| (*sizes.get(segment)? > 0).then(|| sizes[..segment].iter().sum::<usize>());
    let storage = find_segment_start(4).map(|operand| {
        let entry = op.find_attribute("storage_offset");
        let find_integer_token = |entry: TextRange| {
            node.descendants()
                .find(|token| token.kind() == K::Int && entry.contains_range(token.range()))
        };
        StorageClause {
            operand,
            offset: entry.map_or(Some(0), |entry| entry.value.as_integer()?.try_into().ok()),
            offset_range: entry
                .and_then(|entry| find_integer_token(entry.range))
                .map(Cursor::range),
            range: operands[operand].range,
            is_proposed_syntax: false,
        }
    });
    Some(Declare {
        shape: find_segment_start(1),
        type_parameter_count: *sizes.get(2)?,
        dummy_scope: find_segment_start(3),
        storage,
        storage_slot: node.find_child(K::RParen)?.range().start(),
        last_type: find_last_operand_type(node),
    })
}

/// `%base, %i, field`, `%base(%shape) %i, %j`, `%base (%i, %j)` or `%base{"field"}`.
fn lower_path(node: Cursor, kind: OpKind, operands: &[Use]) -> Option<AddressPath> {
    let mut path = AddressPath { shape: None, steps: Vec::new() };
    let operand = |value: Cursor| PathStep::Operand(find_operand_index(operands, value));
    for child in node.children().skip_while(|child| child.kind() != K::ValueUse).skip(1) {
        match (kind, child.kind()) {
            (_, K::Colon) => break,
            (_, K::Comma | K::ResultIndex) => {}
            (OpKind::CoordinateOf | OpKind::ArrayCoor, K::ValueUse) => {
                path.steps.push(operand(child))
            }
            (OpKind::CoordinateOf, K::Word | K::Type) => {
                path.steps.push(PathStep::Component(Name::new(child.text())))
            }
            (OpKind::ArrayCoor, K::Group) if child.text().starts_with('(') => {
                path.shape = Some(find_operand_index(operands, child))
            }
            (OpKind::Designate, K::Group)
                if path.steps.is_empty() && child.find_child(K::Colon).is_none() =>
            {
                path.steps.extend(
                    child.children().filter(|child| child.kind() == K::ValueUse).map(operand),
                );
            }
            (OpKind::Designate, K::Dictionary) if path.steps.is_empty() => {
                path.steps.push(PathStep::Component(Name::new(&unquote(
                    child.find_child(K::Entry)?.text(),
                ))));
            }
            (_, K::Word)
                if matches!(child.text(), "typeparams" | "shape")
                    && kind != OpKind::CoordinateOf =>
            {
                break;
            }
            _ => return None,
        }
    }
    Some(path)
}

fn lower_generic_path(op: &Op, operands: &[Use]) -> Option<AddressPath> {
    let steps = |range: std::ops::Range<usize>| range.map(PathStep::Operand).collect();
    match op.kind {
        OpKind::CoordinateOf if op.find_attribute("field_indices").is_none() => {
            Some(AddressPath { shape: None, steps: steps(1..operands.len()) })
        }
        OpKind::ArrayCoor => match get_segment_sizes(op, operands)?[..] {
            [1, 1, 0, subscripts, _] => {
                Some(AddressPath { shape: Some(1), steps: steps(2..2 + subscripts) })
            }
            _ => None,
        },
        _ => None,
    }
}
