//! The mangling of types in the names of overloaded intrinsics.

use itertools::Itertools;

use crate::{FloatKind, Type, TypeKind};

/// A type's suffix, without the dot: `v4i32`, `p1`, `sl_i8f32s`.
pub fn mangle(ty: Type) -> String {
    let mangle_all = |types: &[Type]| types.iter().map(|&ty| mangle(ty)).join("");
    match ty.kind() {
        TypeKind::Void => "isVoid".into(),
        TypeKind::Metadata => "Metadata".into(),
        TypeKind::X86Amx => "x86amx".into(),
        TypeKind::Float(FloatKind::BFloat) => "bf16".into(),
        TypeKind::Float(FloatKind::PpcFp128) => "ppcf128".into(),
        TypeKind::Float(kind) => format!("f{}", kind.bits()),
        TypeKind::Pointer(space) => format!("p{space}"),
        TypeKind::Array(count, element) => format!("a{count}{}", mangle(*element)),
        TypeKind::Vector { count, scalable, element } => {
            format!("{}v{count}{}", if *scalable { "nx" } else { "" }, mangle(*element))
        }
        TypeKind::Struct(body) => format!("sl_{}s", mangle_all(&body.fields)),
        TypeKind::Named(name) if name.number().is_some() => "s_s".into(),
        TypeKind::Named(name) => format!("s_{}s", name.unquoted()),
        TypeKind::Function(signature) => {
            let vararg_suffix = if signature.variadic { "vararg" } else { "" };
            format!(
                "f_{}{}{vararg_suffix}f",
                mangle(signature.result),
                mangle_all(&signature.parameters)
            )
        }
        TypeKind::Target(target) => {
            let types = target.types.iter().map(|&ty| mangle(ty));
            let parameters = types.chain(target.integers.iter().map(u32::to_string));
            format!(
                "t{}{}t",
                target.name,
                parameters.map(|parameter| format!("_{parameter}")).join("")
            )
        }
        TypeKind::Int(_)
        | TypeKind::Byte(_)
        | TypeKind::Label
        | TypeKind::Token
        | TypeKind::Unknown => ty.to_string(),
    }
}
