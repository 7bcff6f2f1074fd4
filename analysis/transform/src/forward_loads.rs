//! `forward-loads`: replaces a load by the value of a dominating store or load, or by the
//! initializer of a constant global.

use irlens_llvm::{
    GlobalFlags, GlobalKind, Inst, Module, Opcode, Operand, Type, TypeKind, Value, ValueKind,
};
use irlens_memory::effects;
use irlens_syntax::ll::unescape;

use super::{
    accesses::{self, CanonicalAddress, get_accessed_value},
    rewrite::{CodeFragment, Rewrite, ValueRef, code},
};

/// The attachments that make a load poison when they are violated.
const POISON_GENERATING_METADATA: [&str; 4] = ["range", "nonnull", "align", "nofpclass"];

pub(super) fn run(rewrite: &mut Rewrite) {
    let (function, module) = (rewrite.function, rewrite.function.module);
    if rewrite.selected_inst().is_some_and(|focus| !effects::is_simple(focus)) {
        return rewrite.report_missed_optimization(|| "it is volatile or atomic".to_owned());
    }
    if !function.body.insts().any(|inst| inst.opcode() == Opcode::Load) {
        return;
    }
    accesses::visit_loads(function, |mut query| {
        let (load, ty) = (query.load, query.load.ty());
        if rewrite.is_in_scope(load)
            && let Some(constant) = fold_constant_load(module, query.address, ty)
        {
            return rewrite.replace(load, constant);
        }
        let source = match query
            .find_available_access(|value| value.ty() == ty || can_bitcast(module, value, ty))
        {
            Ok(source) => source,
            Err(failure) if rewrite.is_in_scope(load) => {
                return rewrite.report_missed_optimization(|| failure.format_reason());
            }
            Err(_) => return,
        };
        let value = get_accessed_value(source);
        if value.ty() == ty {
            query.record_loaded_value(value);
        }
        if !rewrite.is_in_scope(load) {
            return;
        }
        // The source may itself have been replaced by a load that dominates it.
        if source.opcode() == Opcode::Load
            && let ValueRef::Existing(kept) = rewrite.resolve_value(value)
            && let Some(kept) = kept.as_inst_with_opcode(Opcode::Load)
        {
            intersect_metadata(rewrite, kept, load);
        }
        if value.ty() == ty {
            rewrite.replace(load, value);
        } else {
            rewrite.replace_operation(
                load,
                code!["bitcast ", CodeFragment::from_typed_value(value), " to ", ty],
            );
            rewrite.drop_attachments(load, |attachment| attachment.kind() != "dbg");
        }
    });
}

/// Pointers and opaque types are never punned. A loaded value is not split into narrower lanes either,
/// since one poison byte in memory has made all of it poison.
fn can_bitcast(module: &Module, value: Value, to: Type) -> bool {
    let from = value.ty();
    let is_loaded = value.as_inst().is_some_and(|inst| inst.opcode() == Opcode::Load);
    let lane_bits =
        module.get_size_in_bits(from.scalar_type()).zip(module.get_size_in_bits(to.scalar_type()));
    let is_number = |ty: Type| ty.scalar_type().is_int() || ty.scalar_type().is_float();
    is_number(from)
        && is_number(to)
        && (!is_loaded || lane_bits.is_some_and(|(old, new)| new.is_multiple_of(old)))
        && module
            .get_size_in_bits(from)
            .is_some_and(|bits| module.get_size_in_bits(to) == Some(bits))
}

/// The users of `replaced` must not receive poison that only the metadata of `kept` produces.
fn intersect_metadata<'a>(rewrite: &mut Rewrite<'a>, kept: Inst<'a>, replaced: Inst<'a>) {
    if kept.get_attachment("noundef").is_some() {
        return;
    }
    rewrite.drop_attachments(kept, |attachment| {
        let other =
            replaced.get_attachment(attachment.kind()).filter(|_| replaced.ty() == kept.ty());
        POISON_GENERATING_METADATA.contains(&attachment.kind())
            && other.is_none_or(|other| other.text() != attachment.md().text())
    });
}

/// The element of a constant global at `address`, if its type is `ty`.
fn fold_constant_load<'a>(
    module: &Module<'a>,
    address: &CanonicalAddress<'a>,
    ty: Type,
) -> Option<ValueRef<'a>> {
    let global = module.get_global_with_body(address.root.as_global()?)?;
    let has_definitive_initializer = global.kind == GlobalKind::Variable
        && global.flags.contains(GlobalFlags::CONSTANT)
        && !global.flags.intersects(GlobalFlags::EXTERNALLY_INITIALIZED | GlobalFlags::BROKEN)
        && !module.is_interposable(global);
    let mut offset =
        u64::try_from(address.offset.as_constant().filter(|_| has_definitive_initializer)?).ok()?;
    let is_scalar = ty.is_int() || ty.is_float() || ty.is_pointer();
    let size = module.store_size(ty).filter(|_| is_scalar)?;
    let mut element_operand: Operand = global.initializer?;
    loop {
        let value = global.body.get_value(element_operand.value);
        if offset.checked_add(size)? > module.store_size(value.ty())?
            || module.find_target_type(value.ty()).is_some() && value.kind() == ValueKind::Zero
        {
            return None;
        }
        match (value.kind(), value.ty().kind()) {
            (ValueKind::Invalid, _) => return None,
            // A numbered block cannot be named after its function.
            _ if value.ty() == ty
                && global.body.text[element_operand.range].contains("blockaddress") =>
            {
                return None;
            }
            _ if value.ty() == ty => {
                return Some(ValueRef::Literal(ty, &global.body.text[element_operand.range]));
            }
            // A `zeroinitializer` may then mean either zero bytes or `null` pointers.
            (ValueKind::Zero, _) if module.layout().has_nonzero_null() => return None,
            (ValueKind::Zero, _) => return Some(ValueRef::zero(ty)),
            (ValueKind::Bytes(range), _) if ty == Type::I8 => {
                let byte = *unescape(&global.body.text[range]).get(offset as usize)?;
                return Some(ValueRef::Int(ty, (byte as i8).into()));
            }
            (ValueKind::Aggregate(_), &TypeKind::Array(_, element)) => {
                let stride = module.get_alloc_size(element)?;
                element_operand = value.elements().get(offset.checked_div(stride)? as usize)?;
                offset %= stride;
            }
            (ValueKind::Aggregate(_), TypeKind::Struct(_) | TypeKind::Named(_)) => {
                let (field, start) = module.find_field_at(value.ty(), offset)?;
                element_operand = value.elements().get(field)?;
                offset -= start;
            }
            _ => return None,
        }
    }
}
