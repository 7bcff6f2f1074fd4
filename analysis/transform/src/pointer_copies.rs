//! `pointer-copies`: reads and copies a pointer as a pointer, where the code does so as an integer.
//!
//! Integers that are copied as pointers would lose the provenance that `inttoptr` gives them, so the
//! bytes must be known to hold a pointer.

use irlens_base::TextRange;
use irlens_llvm::{Inst, Module, Opcode, Type, Value, cfg::FunctionAnalyses};
use irlens_memory::{effects, speculation::LoadAccess, tbaa::TbaaGraph};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{
    accesses::{self, ForwardingFailure, get_accessed_value},
    rewrite::{CodeFragment, InsertPoint, Rewrite, code},
};

/// The attachments of a load that say nothing about its type.
const KEPT_ATTACHMENTS: [&str; 6] =
    ["dbg", "tbaa", "alias.scope", "noalias", "invariant.load", "noundef"];

/// The pointer that an integer represents.
#[derive(Clone, Copy)]
enum PointerBits<'a> {
    /// The bytes of a pointer of this type.
    Bytes(Type),
    /// The result of a `ptrtoint` of this pointer.
    Address(Value<'a>),
}

impl<'a> PointerBits<'a> {
    /// What a load of `bits` bits returns after `value` is stored.
    fn from_stored_value(module: &Module, value: Value<'a>, bits: u32) -> Option<Self> {
        let cast = value.as_operator().filter(|cast| cast.opcode() == Opcode::PtrToInt);
        let pointer = cast.map_or(Some(value), |cast| cast.get_operand(0))?;
        let space = pointer.ty().address_space()?;
        let has_pointer_width = module.layout().get_pointer_bits(space) == bits
            && !module.layout().is_non_integral(space);
        has_pointer_width.then(|| {
            cast.map_or(PointerBits::Bytes(pointer.ty()), |_| PointerBits::Address(pointer))
        })
    }
}

pub(super) fn run<'a>(rewrite: &mut Rewrite<'a>) {
    let (function, module) = (rewrite.function, rewrite.function.module);
    let selected_load = rewrite.selected_inst().map(|focus| {
        if focus.opcode() == Opcode::Load { Some(focus) } else { focus.get_operand(0)?.as_inst() }
    });
    let is_candidate = |inst: Inst| {
        matches!(inst.opcode(), Opcode::IntToPtr | Opcode::Store)
            && inst
                .get_operand(0)
                .and_then(Value::as_inst)
                .is_some_and(|load| load.opcode() == Opcode::Load && load.ty().is_int())
    };
    if !function.body.insts().any(is_candidate) {
        return;
    }
    let tbaa = TbaaGraph::new(module);
    let mut pointer_bits_by_load: FxHashMap<Value, PointerBits> = FxHashMap::default();
    accesses::visit_loads(function, |query| {
        let load = query.load;
        let Some(bits) = load.ty().int_bits() else { return };
        let classify_value = |value: Value<'a>| match value.as_inst_with_opcode(Opcode::Load) {
            // `load ptr` also succeeds on the bytes of an integer, and gives no provenance then.
            Some(earlier) if value.ty().is_pointer() && !has_pointer_tag(&tbaa, earlier) => None,
            _ => PointerBits::from_stored_value(module, value, bits)
                .or_else(|| pointer_bits_by_load.get(&value).copied()),
        };
        let available = query.find_available_access(|value| classify_value(value).is_some());
        let is_selected = selected_load.is_none_or(|selected_load| selected_load == Some(load));
        let pointer_bits = match available.and_then(|source| {
            classify_value(get_accessed_value(source)).ok_or(ForwardingFailure::NoAccess)
        }) {
            Ok(pointer_bits) => pointer_bits,
            Err(_) if let Some(ty) = get_declared_pointer_type(function, &tbaa, load) => {
                PointerBits::Bytes(ty)
            }
            Err(ForwardingFailure::NoAccess) if is_selected => {
                return rewrite.report_missed_optimization(|| {
                    "nothing shows that these bytes hold a pointer".to_owned()
                });
            }
            Err(failure) if is_selected => {
                return rewrite.report_missed_optimization(|| failure.format_reason());
            }
            Err(_) => return,
        };
        pointer_bits_by_load.insert(load.value(), pointer_bits);
        match pointer_bits {
            PointerBits::Bytes(ty) if is_selected => _ = copy_as_pointer(rewrite, load, ty),
            PointerBits::Address(pointer) if is_selected => fold_round_trip(rewrite, load, pointer),
            _ => {}
        }
    });
}

/// The pointer type that an integer load represents, if the front end declared that it reads a pointer: by
/// Clang's `!tbaa` tag for pointers, or in typed-pointer text by a `bitcast` of a `T**`.
fn get_declared_pointer_type<'a>(
    function: &FunctionAnalyses<'a>,
    tbaa: &TbaaGraph<'a>,
    load: Inst<'a>,
) -> Option<Type> {
    let cast = load.get_operand(0)?.as_operator().filter(|cast| cast.opcode() == Opcode::BitCast);
    let is_recast = cast.and_then(|cast| cast.uses().first()).is_some_and(|slot| {
        load.body.text[TextRange::new(slot.start, slot.range.start())].trim_end().ends_with("**")
    });
    let mut casts =
        function.iter_users(load.value()).filter(|user| user.opcode() == Opcode::IntToPtr);
    let ty = casts.next().map_or(Type::new_pointer(0), Inst::ty);
    let (layout, space) = (function.module.layout(), ty.address_space()?);
    let has_pointer_width = Some(layout.get_pointer_bits(space)) == load.ty().int_bits()
        && !layout.is_non_integral(space);
    (has_pointer_width && (has_pointer_tag(tbaa, load) || is_recast)).then_some(ty)
}

fn has_pointer_tag<'a>(tbaa: &TbaaGraph<'a>, load: Inst<'a>) -> bool {
    tbaa.get_inst_tag(load).is_some_and(|tag| {
        tbaa.iter_ancestors(tag.access).any(|ty| tbaa.get(ty).to_string() == "any pointer")
    })
}

/// Replaces each `inttoptr` of `load` by `pointer`, which loses access to every other exposed object.
fn fold_round_trip<'a>(rewrite: &mut Rewrite<'a>, load: Inst<'a>, pointer: Value<'a>) {
    if !rewrite.context.options.assume_same_object {
        return rewrite.report_missed_optimization(|| {
            format!(
                "its `inttoptr` may reach an exposed object other than that of `{pointer}`; \
                 `--assume-same-object` rules that out"
            )
        });
    }
    for cast in rewrite.function.iter_users(load.value()) {
        if cast.opcode() == Opcode::IntToPtr && cast.ty() == pointer.ty() {
            rewrite.replace(cast, pointer);
            rewrite.delete_if_unused(load);
        }
    }
}

/// Loads the pointer, and leaves a `ptrtoint` for the users that need the integer.
fn copy_as_pointer<'a>(rewrite: &mut Rewrite<'a>, load: Inst<'a>, ty: Type) -> Option<()> {
    let module = rewrite.function.module;
    let can_use_pointer = |user: &Inst| match user.opcode() {
        Opcode::IntToPtr => user.ty() == ty,
        Opcode::Store => effects::is_simple(*user),
        _ => false,
    };
    let users = rewrite.function.iter_users(load.value()).filter(can_use_pointer).collect_vec();
    users.first()?;
    // The default alignment depends on the type, so it is written out.
    let format_address = |access| {
        LoadAccess::from_access(module, access).map(|access| {
            code![
                CodeFragment::from_typed_value(access.pointer),
                format!(", align {}", access.align)
            ]
        })
    };
    let mut code = [code!["load ", ty, ", "], format_address(load)?].concat();
    for attachment in
        load.attachments().filter(|attachment| KEPT_ATTACHMENTS.contains(&attachment.kind()))
    {
        code.extend(code![", ", &load.body.text[attachment.range()]]);
    }
    let pointer = rewrite.insert_value(InsertPoint::Before(load), ty, (load.value(), "ptr"), code);
    for user in users {
        match format_address(user) {
            Some(destination) => rewrite.replace_operation(
                user,
                [code!["store ", pointer.typed(), ", "], destination].concat(),
            ),
            None => rewrite.replace(user, pointer),
        }
    }
    rewrite.replace_operation(load, code!["ptrtoint ", pointer.typed(), " to ", load.ty()]);
    rewrite.drop_attachments(load, |attachment| attachment.kind() != "dbg");
    rewrite.delete_if_unused(load);
    Some(())
}
